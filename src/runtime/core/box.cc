// Gives boxes their repr before any library can, so that two that load at once do not both try.
#include <tvm/ffi/box.h>

TVM_FFI_STATIC_INIT_BLOCK() { tvm::ffi::details::DefineBoxRepr(); }
