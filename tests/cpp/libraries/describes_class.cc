// Describes a class as it loads.
#include <tvm/ffi/reflection/overload.h>

namespace {

struct Widget : tvm::ffi::Object {
  explicit Widget(int size = 0) : size(size) {}
  int size;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("library.Widget", Widget, tvm::ffi::Object);
};

}  // namespace

TVM_FFI_STATIC_INIT_BLOCK() {
  namespace refl = tvm::ffi::reflection;
  refl::OverloadObjectDef<Widget>()
      .def(refl::init<>())
      .def(refl::init<int>())
      .def_ro("size", &Widget::size);
}
