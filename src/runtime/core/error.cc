// Error objects and the thread's raised slot.
#include "runtime/core/common.h"

namespace ferrule {
namespace {

class OwnedError : public ErrorObj {
 public:
  // The kind and the message follow the object, each with a NUL.
  OwnedError(std::string_view kind_text, std::string_view message_text,
             std::string_view backtrace_text, TVMFFIObjectHandle cause, TVMFFIObjectHandle context)
      : backtrace_(backtrace_text) {
    auto* storage = reinterpret_cast<char*>(this + 1);
    kind = Store(kind_text, storage);
    message = Store(message_text, storage + kind_text.size() + 1);
    backtrace = ToByteArray(backtrace_);
    update_backtrace = UpdateBacktrace;
    cause_chain = cause;
    extra_context = context;
    if (cause != nullptr) ObjectUnsafe::IncRefObjectHandle(cause);
    if (context != nullptr) ObjectUnsafe::IncRefObjectHandle(context);
  }
  ~OwnedError() {
    ObjectUnsafe::DecRefObjectHandle(cause_chain);
    ObjectUnsafe::DecRefObjectHandle(extra_context);
  }

 private:
  static TVMFFIByteArray Store(std::string_view text, char* storage) {
    storage[text.copy(storage, text.size())] = '\0';
    return {storage, text.size()};
  }
  static void UpdateBacktrace(TVMFFIObjectHandle handle, const TVMFFIByteArray* text,
                              int32_t mode) {
    auto* self = ObjectAt<OwnedError>(handle);
    if (mode == kTVMFFIBacktraceUpdateModeReplace) {
      self->backtrace_.assign(ToStringView(*text));
    } else {
      self->backtrace_.append(ToStringView(*text));
    }
    self->backtrace = ToByteArray(self->backtrace_);
  }
  std::string backtrace_;
};

// Plain data, so that it still works from the destructors that run as a thread ends.
thread_local TVMFFIObjectHandle raised = nullptr;

void Raise(TVMFFIObjectHandle owned) {
  static thread_local const struct Sweeper {
    ~Sweeper() { ObjectUnsafe::DecRefObjectHandle(std::exchange(raised, nullptr)); }
  } sweeper;
  // Releasing the old error can run any code, which may use the slot in turn.
  while (raised != nullptr) ObjectUnsafe::DecRefObjectHandle(std::exchange(raised, nullptr));
  raised = owned;
}

void RaiseText(const char* kind, std::string_view message) {
  const TVMFFIByteArray text[] = {ToByteArray(kind != nullptr ? kind : "RuntimeError"),
                                  ToByteArray(message)};
  TVMFFIObjectHandle error = nullptr;
  TVMFFIErrorCreate(text, text + 1, TVMFFIBacktrace(nullptr, 0, nullptr, 0), &error);
  Raise(error);
}

}  // namespace

extern "C" {

TVM_FFI_DLL int TVMFFIErrorCreateWithCauseAndExtraContext(
    const TVMFFIByteArray* kind, const TVMFFIByteArray* message, const TVMFFIByteArray* backtrace,
    TVMFFIObjectHandle cause, TVMFFIObjectHandle context, TVMFFIObjectHandle* out) {
  try {
    *out = HeaderOf(NewObject<OwnedError>(kind->size + message->size + 2, ToStringView(*kind),
                                          ToStringView(*message), ToStringView(*backtrace), cause,
                                          context));
    return 0;
  } catch (const std::bad_alloc&) {
    return -1;
  }
}

TVM_FFI_DLL int TVMFFIErrorCreate(const TVMFFIByteArray* kind, const TVMFFIByteArray* message,
                                  const TVMFFIByteArray* backtrace, TVMFFIObjectHandle* out) {
  return TVMFFIErrorCreateWithCauseAndExtraContext(kind, message, backtrace, nullptr, nullptr, out);
}

TVM_FFI_DLL void TVMFFIErrorSetRaised(TVMFFIObjectHandle error) {
  if (error == nullptr) return Raise(nullptr);
  const TVMFFIErrorCell* cell = TVMFFIErrorGetCellPtr(error);
  TVMFFIObjectHandle owned = nullptr;
  if (HasCauseFields(*cell)) {
    ObjectUnsafe::IncRefObjectHandle(owned = error);
  } else {  // Whoever takes it may read the fields that it lacks.
    TVMFFIErrorCreate(&cell->kind, &cell->message, &cell->backtrace, &owned);
  }
  Raise(owned);
}

TVM_FFI_DLL void TVMFFIErrorMoveFromRaised(TVMFFIObjectHandle* out) {
  *out = std::exchange(raised, nullptr);
}

TVM_FFI_DLL void TVMFFIErrorSetRaisedFromCStr(const char* kind, const char* message) {
  RaiseText(kind, message != nullptr ? message : "");
}

TVM_FFI_DLL void TVMFFIErrorSetRaisedFromCStrParts(const char* kind, const char** parts,
                                                   int32_t num_parts) {
  std::string message;
  for (int32_t i = 0; i < num_parts; ++i) {
    if (parts[i] != nullptr) message += parts[i];
  }
  RaiseText(kind, message);
}

}  // extern "C"
}  // namespace ferrule
