// Defines a global function with metadata as it loads.
#include <tvm/ffi/reflection/registry.h>

TVM_FFI_STATIC_INIT_BLOCK() {
  tvm::ffi::reflection::GlobalDef().def("library.defined", [] { return 1; });
}
