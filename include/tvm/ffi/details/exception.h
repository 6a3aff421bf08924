// The Error exception, and its passage through the thread's raised slot.
#ifndef TVM_FFI_DETAILS_EXCEPTION_H_
#define TVM_FFI_DETAILS_EXCEPTION_H_

#include <tvm/ffi/details/object_ref.h>

#include <exception>
#include <new>
#include <typeinfo>

namespace tvm::ffi {

class ErrorObj : public Object, public TVMFFIErrorCell {
 public:
  TVM_FFI_DECLARE_BUILTIN_OBJECT(kTVMFFIError);
};

namespace details {

// Errors made with Apache's headers before 0.1.8 end before `cause_chain`. A string of the
// creator's lies there, whose first word is the address of the kind.
inline bool HasCauseFields(const TVMFFIErrorCell& cell) {
  return cell.cause_chain != cell.kind.data || cell.cause_chain == nullptr;
}

TVM_FFI_COLD TVM_FFI_HIDDEN inline TVMFFIObject* NewError(std::string_view kind,
                                                          std::string_view message,
                                                          std::string_view backtrace) {
  const TVMFFIByteArray text[] = {ToByteArray(kind), ToByteArray(message), ToByteArray(backtrace)};
  TVMFFIObjectHandle handle = nullptr;
  if (TVMFFIErrorCreate(text, text + 1, text + 2, &handle) != 0) throw std::bad_alloc();
  return static_cast<TVMFFIObject*>(handle);
}

}  // namespace details

// Libraries catch this class from each other, so its name, bases and layout are part of the ABI.
class TVM_FFI_VISIBLE Error : public ObjectRef, public std::exception {
 public:
  Error(const std::string& kind, const std::string& message, const std::string& backtrace)
      : Error(details::NewError(kind, message, backtrace)) {}
  Error(const std::string& kind, const std::string& message, const TVMFFIByteArray* backtrace)
      : Error(details::NewError(kind, message, ToStringView(*backtrace))) {}
  // The members that use std::optional are templates, so that only their users compile it.
  template <typename Cause = Error, typename Context = ObjectRef>
  Error(const std::string& kind, const std::string& message, const std::string& backtrace,
        std::optional<std::common_type_t<Cause>> cause,
        std::optional<std::common_type_t<Context>> context)
      : ObjectRef(UnsafeInit{}) {
    const TVMFFIByteArray text[] = {details::ToByteArray(kind), details::ToByteArray(message),
                                    details::ToByteArray(backtrace)};
    TVMFFIObjectHandle handle = nullptr;
    if (TVMFFIErrorCreateWithCauseAndExtraContext(
            text, text + 1, text + 2, cause ? details::HandleOf(*cause) : nullptr,
            context ? details::HandleOf(*context) : nullptr, &handle) != 0) {
      throw std::bad_alloc();
    }
    data_ = details::ObjectUnsafe::ObjectPtrFromOwned<Object>(static_cast<TVMFFIObject*>(handle));
  }
  template <typename Cause = Error, typename Context = ObjectRef>
  Error(const std::string& kind, const std::string& message, const TVMFFIByteArray* backtrace,
        std::optional<std::common_type_t<Cause>> cause,
        std::optional<std::common_type_t<Context>> context)
      : Error(kind, message, Text(*backtrace), std::move(cause), std::move(context)) {}

  std::string kind() const { return Text(get()->kind); }
  std::string message() const { return Text(get()->message); }
  std::string backtrace() const { return Text(get()->backtrace); }
  const char* what() const noexcept override { return get()->message.data; }

  template <typename Ref = Error>
  std::optional<Ref> cause_chain() const {
    return Linked<Ref>(&TVMFFIErrorCell::cause_chain);
  }
  template <typename Ref = ObjectRef>
  std::optional<Ref> extra_context() const {
    return Linked<Ref>(&TVMFFIErrorCell::extra_context);
  }

  std::string TracebackMostRecentCallLast() const {
    std::string reversed;
    for (std::string_view rest = ToStringView(get()->backtrace); !rest.empty();) {
      const size_t start = rest.rfind('\n') + 1;
      if (start < rest.size()) reversed.append(rest.data() + start, rest.size() - start) += '\n';
      rest = {rest.data(), start == 0 ? 0 : start - 1};
    }
    return reversed;
  }
  std::string FullMessage() const {
    return details::Concat({"Traceback (most recent call last):\n", TracebackMostRecentCallLast(),
                            kind(), ": ", message(), "\n"});
  }
  void UpdateBacktrace(const TVMFFIByteArray* backtrace, int32_t mode) {
    get()->update_backtrace(details::HandleOf(*this), backtrace, mode);
  }

  TVM_FFI_DEFINE_OBJECT_REF_METHODS_NOTNULLABLE(Error, ObjectRef, ErrorObj);

 private:
  explicit Error(TVMFFIObject* owned)
      : ObjectRef(details::ObjectUnsafe::ObjectPtrFromOwned<Object>(owned)) {}
  static std::string Text(TVMFFIByteArray bytes) { return details::Concat({ToStringView(bytes)}); }
  template <typename Ref>
  std::optional<Ref> Linked(TVMFFIObjectHandle TVMFFIErrorCell::*field) const {
    if (!details::HasCauseFields(*get()) || get()->*field == nullptr) return std::nullopt;
    return details::ObjectUnsafe::RefFromBorrowed<Ref>(get()->*field);
  }
};

// Says that the host language already has an exception pending.
inline Error EnvErrorAlreadySet() {
  return details::ObjectUnsafe::RefFromOwned<Error>(
      details::NewError("EnvErrorAlreadySet", "", ""));
}

namespace details {

// The error behind a non-zero `status`. Old libraries answer -2 and leave the slot empty.
TVM_FFI_COLD TVM_FFI_HIDDEN inline TVMFFIObject* TakeRaised(int status) {
  if (status == -2) return NewError("EnvErrorAlreadySet", "", "");
  TVMFFIObjectHandle handle = nullptr;
  TVMFFIErrorMoveFromRaised(&handle);
  if (handle != nullptr) return static_cast<TVMFFIObject*>(handle);
  return NewError("InternalError",
                  Concat({"A function returned status ", Decimal(status), " but raised no error"}),
                  "");
}

inline Error MoveFromSafeCallRaised() { return ObjectUnsafe::RefFromOwned<Error>(TakeRaised(-1)); }
inline void SetSafeCallRaised(const Error& error) { TVMFFIErrorSetRaised(HandleOf(error)); }

[[noreturn]] TVM_FFI_COLD TVM_FFI_HIDDEN inline void ThrowOwned(TVMFFIObject* error) {
  throw ObjectUnsafe::RefFromOwned<Error>(error);
}

TVM_FFI_COLD TVM_FFI_HIDDEN inline TVMFFIObject* NewErrorHere(
    const char* kind, std::initializer_list<std::string_view> parts) {
  return NewError(kind, Concat(parts), ToStringView(*TVMFFIBacktrace(nullptr, 0, nullptr, 0)));
}

// How the headers throw. Unlike the macros, it needs no stream.
[[noreturn]] TVM_FFI_COLD TVM_FFI_HIDDEN inline void Fail(
    const char* kind, std::initializer_list<std::string_view> parts) {
  throw ObjectUnsafe::RefFromOwned<Error>(NewErrorHere(kind, parts));
}

inline void CheckStatus(int status) {
  if (TVM_FFI_PREDICT_FALSE(status != 0)) ThrowOwned(TakeRaised(status));
}

// Moves the exception in flight, which is not an Error, into the raised slot.
TVM_FFI_COLD TVM_FFI_HIDDEN inline void RaiseForeignException() {
  if (!std::current_exception()) throw;  // Thread cancellation has to go on unwinding.
  try {
    throw;
  } catch (const std::bad_alloc& error) {
    TVMFFIErrorSetRaisedFromCStr("MemoryError", error.what());
  } catch (const std::exception& error) {
    // Apache's headers before 0.1.9 throw a class of this name in place of an Error.
    bool already_set = false;
#if defined(__GXX_RTTI) || defined(_CPPRTTI)
    already_set = std::string_view(typeid(error).name()) == "N3tvm3ffi18EnvErrorAlreadySetE";
#endif
    TVMFFIErrorSetRaisedFromCStr(already_set ? "EnvErrorAlreadySet" : "InternalError",
                                 already_set ? "" : error.what());
  } catch (...) {
    TVMFFIErrorSetRaisedFromCStr("InternalError",
                                 "C++ code threw an exception that is not a std::exception");
  }
}

}  // namespace details
}  // namespace tvm::ffi

// The code between these two makes its function return 0, or -1 with the exception raised.
#define TVM_FFI_SAFE_CALL_BEGIN() \
  try {                           \
  (void)0
#define TVM_FFI_SAFE_CALL_END()                            \
  return 0;                                                \
  }                                                        \
  catch (const ::tvm::ffi::Error& tvm_ffi_error) {         \
    ::tvm::ffi::details::SetSafeCallRaised(tvm_ffi_error); \
    return -1;                                             \
  }                                                        \
  catch (...) {                                            \
    ::tvm::ffi::details::RaiseForeignException();          \
    return -1;                                             \
  }                                                        \
  TVM_FFI_UNREACHABLE()

// Throws the raised error if `call` returns a failure.
#define TVM_FFI_CHECK_SAFE_CALL(call) \
  { ::tvm::ffi::details::CheckStatus(call); }

#endif  // TVM_FFI_DETAILS_EXCEPTION_H_
