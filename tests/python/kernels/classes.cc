// Reflected classes. Each test that registers a Python class has a type of its own.
#include <tvm/ffi/tvm_ffi.h>

namespace {

using namespace tvm::ffi;  // NOLINT(google-build-using-namespace)
namespace refl = tvm::ffi::reflection;

struct Base : Object {
  explicit Base(int32_t count) : count(count) {}
  int64_t Plus(int64_t step) const { return count + step; }
  int32_t count;
  String label = "base";
  static constexpr bool _type_mutable = true;
  TVM_FFI_DECLARE_OBJECT_INFO("test.Base", Base, Object);
};

struct Derived : Base {
  Derived(int32_t count, double scale) : Base(count), scale(scale) {}
  double scale;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Derived", Derived, Base);
};

struct Unseen : Base {
  Unseen() : Base(7) {}
  Array<int64_t> items{1, 2};
  TVM_FFI_DECLARE_OBJECT_INFO("test.Unseen", Unseen, Base);
};

struct UnseenChild : Unseen {
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.UnseenChild", UnseenChild, Unseen);
};

struct Sealed : Object {
  explicit Sealed(int /*unused*/) {}
  Sealed(const Sealed&) = delete;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Sealed", Sealed, Object);
};

struct Overloaded : Object {
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Overloaded", Overloaded, Object);
};

struct Options : Object {
  int64_t depth = 0;
  String name;
  List<Any> extras;
  bool verbose = false;
  static constexpr bool _type_mutable = true;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Options", Options, Object);
};

struct Point : Object {
  int64_t x = 0;
  int64_t y = 0;
  static constexpr bool _type_mutable = true;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Point", Point, Object);
};

}  // namespace

TVM_FFI_STATIC_INIT_BLOCK() {
  refl::ObjectDef<Base>()
      .def(refl::init<int32_t>())
      .def_rw("count", &Base::count, "How many.")
      .def_ro("label", &Base::label)
      .def("plus", &Base::Plus, "The count and a step.")
      .def("describe", [](const Base* /*self*/) { return "base"; })
      .def_static("twice", [](int64_t n) { return 2 * n; });
  refl::ObjectDef<Derived>()
      .def(refl::init<int32_t, double>())
      .def_ro("scale", &Derived::scale)
      .def("describe", [](const Derived* /*self*/) { return "derived"; });
  refl::ObjectDef<Unseen>().def_ro("items", &Unseen::items);
  refl::ObjectDef<Sealed>();
  refl::OverloadObjectDef<Overloaded>()
      .def("kind", [](const Overloaded* /*self*/, int64_t /*value*/) { return "int"; })
      .def("kind", [](const Overloaded* /*self*/, const String& /*value*/) { return "str"; });
  refl::ObjectDef<Options>()
      .def_rw("depth", &Options::depth, refl::default_value(3))
      .def_rw("name", &Options::name)
      .def_ro("extras", &Options::extras,
              refl::default_factory(Function::FromTyped([] { return List<Any>(); })))
      .def_rw("verbose", &Options::verbose, refl::default_value(false), refl::kw_only(true));
  refl::ObjectDef<Point>().def_rw("x", &Point::x).def_rw("y", &Point::y);
  refl::GlobalDef()
      .def("test.make_unseen", [] { return ObjectRef(make_object<UnseenChild>()); })
      .def("test.make_sealed", [] { return ObjectRef(make_object<Sealed>(0)); })
      .def("test.nested.skipped", [] {})
      .def("testXskipped", [] {});
}
