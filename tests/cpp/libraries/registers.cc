// Registers two names as it loads.
#include <tvm/ffi/function.h>

TVM_FFI_STATIC_INIT_BLOCK() {
  using tvm::ffi::Function;
  Function::SetGlobal("library.first", Function::FromTyped([] { return 1; }));
  Function::SetGlobal("library.second", Function::FromTyped([] { return 2; }));
}
