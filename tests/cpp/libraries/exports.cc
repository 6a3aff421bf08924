// Every form that the export macros take.
#define TVM_FFI_DLL_EXPORT_INCLUDE_METADATA 1
#include <tvm/ffi/function.h>

extern "C" {
TVM_FFI_DLL_EXPORT void* __tvm_ffi__library_ctx = nullptr;
TVM_FFI_DLL_EXPORT void* test_context_symbol = nullptr;
}

namespace client {

// The macros must not be misled by these.
namespace details {}
namespace ffi {}

int Twice(int x) { return 2 * x; }
template <int kA, int kB>
struct Kernel {
  static int Run() { return kA + kB; }
};
const auto make_closure = [] { return tvm::ffi::Function::FromTyped(Twice); };
void ThrowInt() { throw 42; }
void* LibraryContext() { return __tvm_ffi__library_ctx; }
void* ContextSymbol() { return test_context_symbol; }

TVM_FFI_DLL_EXPORT_TYPED_FUNC(twice, Twice);
TVM_FFI_DLL_EXPORT_TYPED_FUNC_DOC(twice, "Doubles its argument.");
TVM_FFI_DLL_EXPORT_TYPED_FUNC(by_address, &Twice)
TVM_FFI_DLL_EXPORT_TYPED_FUNC(parenthesised, (Kernel<1, 2>::Run));
TVM_FFI_DLL_EXPORT_TYPED_FUNC(make_closure, make_closure);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(throw_int, ThrowInt);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(library_context, LibraryContext);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(context_symbol, ContextSymbol);

}  // namespace client
