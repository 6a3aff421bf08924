#include <tvm/ffi/error.h>

TVM_FFI_STATIC_INIT_BLOCK() { TVM_FFI_THROW(ValueError) << "no driver was found"; }
