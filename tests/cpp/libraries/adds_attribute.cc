// Gives a type that it does not own an attribute as it loads.
#include <tvm/ffi/container/shape.h>
#include <tvm/ffi/reflection/registry.h>

TVM_FFI_STATIC_INIT_BLOCK() {
  tvm::ffi::reflection::TypeAttrDef<tvm::ffi::ShapeObj>().attr("library.colour", "red");
}
