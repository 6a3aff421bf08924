// Functions on plain values, containers, callbacks and errors.
#define TVM_FFI_DLL_EXPORT_INCLUDE_METADATA 1
#include <tvm/ffi/extra/c_env_api.h>
#include <tvm/ffi/tvm_ffi.h>

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>

namespace {

using namespace tvm::ffi;  // NOLINT(google-build-using-namespace)

template <typename T>
T Echo(T value) {
  return value;
}

int64_t Add(int64_t a, int64_t b) { return a + b; }
uint64_t LargestUnsigned() { return UINT64_MAX; }
String TypeKey(AnyView value) { return value.GetTypeKey(); }
int UseCount(AnyView value) { return static_cast<int>(value.as<Object>()->use_count()); }
bool Same(const Any& a, const Any& b) { return a.same_as(b); }
String AsString(const Bytes& bytes) { return {bytes.data(), bytes.size()}; }
Any Take(RValueRef<ObjectRef> object) { return *std::move(object); }
void Append(List<Any> list, Any value) { list.push_back(std::move(value)); }

Any Apply(const Function& f, Any argument) { return f(std::move(argument)); }

Any ApplyToBorrowedText(const Function& f) {
  TVMFFIByteArray bytes{"a\0b", 3};
  return f("text", &bytes);
}

Any ApplyOnThread(const Function& f, Any argument) {
  Any result;
  std::exception_ptr failure;
  std::thread([&] {
    try {
      result = f(argument);
    } catch (...) {
      failure = std::current_exception();
    }
  }).join();
  if (failure) std::rethrow_exception(failure);
  return result;
}

// The kind, the message and the backtrace that C++ sees.
Array<String> Catch(const Function& f) {
  try {
    f();
  } catch (const Error& error) {
    return {error.kind(), error.message(), error.backtrace()};
  }
  return {};
}

void Rewrap(const Function& f) {
  try {
    f();
  } catch (const Error& cause) {
    throw Error("KeyError", "outer", "", cause, std::nullopt);
  }
}

TVM_FFI_NO_INLINE void ThrowHere() { TVM_FFI_THROW(ValueError) << "thrown " << 42; }
TVM_FFI_NO_INLINE void ThrowBelow() {
  ThrowHere();
  std::abort();
}
TVM_FFI_NO_INLINE void ThrowBeside() {
  ThrowHere();
  std::exit(1);
}
void ThrowKind(const std::string& kind, const std::string& message, const std::string& backtrace) {
  throw Error(kind, message, backtrace);
}
void ThrowStandard() { throw std::out_of_range("standard"); }
void ThrowInteger() { throw 42; }  // NOLINT(hicpp-exception-baseclass)

void Sleep(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

void WaitForSignal() {
  while (TVMFFIEnvCheckSignals() == 0) Sleep(0.001);
  throw EnvErrorAlreadySet();
}

// True if two threads are in here at once, which needs the GIL to have been released.
bool Meet(double seconds) {
  static std::atomic<int> inside{0};
  static std::atomic<int> meetings{0};
  const int before = meetings;
  if (++inside == 2) ++meetings;
  for (double waited = 0; meetings == before && waited < seconds; waited += 0.001) Sleep(0.001);
  --inside;
  return meetings != before;
}

Any Keep(Any value) {
  static Any kept;
  return std::exchange(kept, std::move(value));
}

void CallForever(const Function& f) {
  std::thread([f] {
    for (;;) f();
  }).detach();
}

void CallUntilJoinedAtExit(const Function& f) {
  static struct Worker {
    std::atomic<bool> stop{false};
    std::thread thread;
    ~Worker() {
      stop = true;
      thread.join();
    }
  } worker;
  worker.thread = std::thread([f] {
    while (!worker.stop) f();
  });
}

void CallAtExit(const Function& f) {
  static struct Late {
    Function f;
    ~Late() {
      try {
        f();
      } catch (const Error& error) {
        std::cout << error.what() << '\n';
      }
    }
  } late;
  late.f = f;
}

int SubtractInC(void* /*handle*/, const TVMFFIAny* args, int32_t /*count*/, TVMFFIAny* result) {
  result->type_index = kTVMFFIInt;
  result->v_int64 = args[0].v_int64 - args[1].v_int64;
  return 0;
}
void SubtractPacked(void** addresses) {
  *static_cast<int*>(addresses[4]) =
      SubtractInC(*static_cast<void**>(addresses[0]), *static_cast<TVMFFIAny**>(addresses[1]),
                  *static_cast<int32_t*>(addresses[2]), *static_cast<TVMFFIAny**>(addresses[3]));
}
void* SubtractAddress(bool packed) {
  return packed ? reinterpret_cast<void*>(SubtractPacked) : reinterpret_cast<void*>(SubtractInC);
}

}  // namespace

// As a library in C would write them.
extern "C" {
TVM_FFI_DLL_EXPORT int __tvm_ffi_return_status(void*, const TVMFFIAny* args, int32_t, TVMFFIAny*) {
  return static_cast<int>(args[0].v_int64);
}
TVM_FFI_DLL_EXPORT int __tvm_ffi_return_raw_text(void*, const TVMFFIAny*, int32_t,
                                                 TVMFFIAny* result) {
  *result = AnyView("raw").CopyToTVMFFIAny();
  return 0;
}
TVM_FFI_DLL_EXPORT int __tvm_ffi_throw_unguarded(void*, const TVMFFIAny*, int32_t, TVMFFIAny*) {
  ThrowInteger();
  return 0;
}
TVM_FFI_DLL_EXPORT int __tvm_ffi_last(void*, const TVMFFIAny* args, int32_t count,
                                      TVMFFIAny* result) {
  return TVMFFIAnyViewToOwnedAny(args + count - 1, result);
}
}

TVM_FFI_DLL_EXPORT_TYPED_FUNC(main, Add);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(add, Add);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(echo, Echo<Any>);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(echo_int8, Echo<int8_t>);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(echo_uint8, Echo<uint8_t>);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(echo_int32, Echo<int32_t>);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(echo_uint64, Echo<uint64_t>);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(echo_uint8_array, Echo<Array<uint8_t>>);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(echo_int32_map, (Echo<Map<String, int32_t>>));
TVM_FFI_DLL_EXPORT_TYPED_FUNC(echo_dtype, Echo<DLDataType>);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(echo_device, Echo<DLDevice>);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(echo_shape, Echo<Shape>);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(largest_unsigned, LargestUnsigned);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(type_key, TypeKey);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(use_count, UseCount);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(same, Same);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(as_string, AsString);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(take, Take);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(append, Append);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(apply, Apply);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(apply_to_borrowed_text, ApplyToBorrowedText);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(apply_on_thread, ApplyOnThread);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(catch_error, Catch);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(rewrap, Rewrap);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(throw_below, ThrowBelow);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(throw_beside, ThrowBeside);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(throw_kind, ThrowKind);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(throw_standard, ThrowStandard);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(throw_integer, ThrowInteger);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(sleep, Sleep);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(wait_for_signal, WaitForSignal);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(meet, Meet);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(keep, Keep);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(call_forever, CallForever);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(call_until_joined_at_exit, CallUntilJoinedAtExit);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(call_at_exit, CallAtExit);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(subtract_address, SubtractAddress);
TVM_FFI_DLL_EXPORT_TYPED_FUNC_DOC(add, "The sum.");
