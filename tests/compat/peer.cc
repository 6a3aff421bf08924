// One side of each exchange, built against every set of headers. PEER names the build, and
// PEER_PATCH is the last number of the release.
#include <tvm/ffi/container/array.h>
#include <tvm/ffi/container/map.h>
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/extra/c_env_api.h>
#include <tvm/ffi/extra/module.h>
#include <tvm/ffi/function.h>
#include <tvm/ffi/reflection/accessor.h>
#include <tvm/ffi/reflection/registry.h>
// It brings in the types that a release registers as its libraries load.
#if __has_include(<tvm/ffi/tvm_ffi.h>)
#include <tvm/ffi/tvm_ffi.h>
#endif
#if PEER_PATCH >= 9
#include <tvm/ffi/container/dict.h>
#include <tvm/ffi/container/list.h>
#endif

namespace {

using namespace tvm::ffi;  // NOLINT(google-build-using-namespace)

// ---- Containers. They are passed in a slot, so that the editor can be their only owner. ----

template <typename Sequence>
void Edit(Sequence& items, const String& action, const Any& where, const Any& value) {
  const auto at = where.cast<int64_t>();
  if (action == "add") items.insert(items.begin() + at, value);
  if (action == "set") items.Set(at, value);
  if (action == "erase") items.erase(items.begin() + at);
}

template <template <typename...> typename Table>
void EditTable(Table<Any, Any>& table, const String& action, const Any& key, const Any& value) {
  if (action == "add" || action == "set") table.Set(key, value);
  if (action == "erase") table.erase(key);
}

template <typename Container, typename Editor>
bool EditAs(Any& slot, const String& action, const Any& where, const Any& value, Editor edit) {
  if (!slot.as<Container>().has_value()) return false;
  auto container = std::move(slot).cast<Container>();
  if (action == "clear") container.clear();
  edit(container, action, where, value);
  slot = std::move(container);
  return true;
}

void EditContainer(void* address, String action, Any where, Any value) {
  Any& slot = *static_cast<Any*>(address);
  TVM_FFI_ICHECK((
#if PEER_PATCH >= 9
      EditAs<List<Any>>(slot, action, where, value, Edit<List<Any>>) ||
      EditAs<Dict<Any, Any>>(slot, action, where, value, EditTable<Dict>) ||
#endif
      EditAs<Array<Any>>(slot, action, where, value, Edit<Array<Any>>) ||
      EditAs<Map<Any, Any>>(slot, action, where, value, EditTable<Map>)));
}

Any MakeContainer(String kind) {
#if PEER_PATCH >= 9
  if (kind == "list") return List<Any>();
  if (kind == "dict") return Dict<Any, Any>();
#endif
  if (kind == "array") return Array<Any>();
  return Map<Any, Any>();
}

template <typename Sequence>
void VisitSequence(const Any& container, const Function& visit) {
  if (const auto items = container.as<Sequence>()) {
    int64_t index = 0;
    for (const Any& item : *items) visit(index++, item);
  }
}

template <typename Table>
void VisitTable(const Any& container, const Function& visit) {
  if (const auto table = container.as<Table>()) {
    for (const auto& entry : *table) visit(entry.first, table->at(entry.first));
  }
}

// Calls `visit(position or key, value)`.
void VisitContainer(Any container, Function visit) {
#if PEER_PATCH >= 9
  VisitSequence<List<Any>>(container, visit);
  VisitTable<Dict<Any, Any>>(container, visit);
#endif
  VisitSequence<Array<Any>>(container, visit);
  VisitTable<Map<Any, Any>>(container, visit);
}

void Drop(void* slot) { static_cast<Any*>(slot)->reset(); }

// ---- Errors ----

void Throw(String what) {
  if (what == "pending") throw EnvErrorAlreadySet();
  if (what == "standard") throw std::runtime_error("a standard exception");
  TVM_FFI_THROW(PeerError) << "thrown by " PEER;
}

// Exceptions leave this one as exceptions, and an exported function as a status.
Function MakeThrower() { return Function::FromTyped(Throw); }

void PassOn(Function thrower, String what) { thrower(what); }

String Catch(Function thrower) {
  try {
    thrower("error");
  } catch (const Error& error) {
    return error.kind() + ": " + error.message();
  }
  return "nothing was thrown";
}

// ---- Modules ----

class PeerModule : public ModuleObj {
 public:
  explicit PeerModule(Any witness) : witness_(std::move(witness)) {}
  const char* kind() const final { return PEER; }
  Optional<Function> GetFunction(const String& name) final {
    if (name != PEER) return std::nullopt;
    return Function::FromTyped([witness = witness_] { return witness; });
  }
  Optional<String> GetFunctionMetadata(const String& name) final { return String("of " + name); }
  Array<String> GetWriteFormats() const final { return {"peer"}; }
  Bytes SaveToBytes() const final { return Bytes(std::string("saved by " PEER)); }

 private:
  Any witness_;
};

Module MakeModule(Any witness) { return Module(make_object<PeerModule>(std::move(witness))); }

// Imports `other` into `root`, and calls its function through `root`.
Any UseModules(Module root, Module other) {
  const String name = other->kind();
  TVM_FFI_ICHECK(other->ImplementsFunction(name) && !root->ImplementsFunction(name, true));
  TVM_FFI_ICHECK_EQ(other->GetFunctionMetadata("f").value(), "of f");
  TVM_FFI_ICHECK(!other->GetFunctionDoc("f").has_value());
  TVM_FFI_ICHECK_EQ(other->GetWriteFormats()[0], "peer");
  TVM_FFI_ICHECK_EQ(std::string(other->SaveToBytes()), "saved by " + name);
  root->ImportModule(other);
  TVM_FFI_ICHECK_EQ(root->imports().size(), 1);
  return root->GetFunction(name, true).value()();
}

// ---- Tensors ----

struct Allocator {
  void AllocData(DLTensor* tensor) { tensor->data = new float[6]{1, 2, 3, 4, 5, 6}; }
  void FreeData(DLTensor* tensor) { delete[] static_cast<float*>(tensor->data); }
  Any witness;
};

Tensor MakeTensor(Shape shape, DLDataType dtype, Any witness) {
  return Tensor::FromNDAlloc(Allocator{std::move(witness)}, shape, dtype, {kDLCPU, 0});
}

Tensor ThroughDLPack(Tensor tensor) {
  return Tensor::FromDLPackVersioned(Tensor::FromDLPack(tensor.ToDLPack()).ToDLPackVersioned());
}

double SumFirstColumn(TensorView matrix) {
  TVM_FFI_ICHECK_EQ(DLDataTypeToString(matrix.dtype()), "float32");
  double sum = 0;
  for (int64_t row = 0; row < matrix.shape()[0]; ++row) {
    sum += static_cast<float*>(matrix.data_ptr())[row * matrix.strides()[0]];
  }
  return sum;
}

double SumThrough(Function sum, Tensor tensor) { return sum(TensorView(tensor)).cast<double>(); }

// ---- Classes ----

struct Point : Object {
  Point(int64_t x, String label) : x(x), label(std::move(label)) {}
  int64_t Scaled(int64_t factor) const { return x * factor; }
  int64_t x;
  String label;
  static constexpr bool _type_mutable = true;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("peer." PEER ".Point", Point, Object);
};

// Declares no constructor. From 0.1.10 on, one is generated.
struct Options : Object {
  Any payload;
  Optional<int64_t> limit;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("peer." PEER ".Options", Options, Object);
};

// A key that is equal by value, through raw hooks. Its hash is its value.
struct Key : Object {
  explicit Key(int64_t value) : value(value) {}
  int64_t value;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("peer." PEER ".Key", Key, Object);
};

ObjectRef MakeKey(int64_t value) { return ObjectRef(make_object<Key>(value)); }

template <typename T>
auto HookResult(T value) {
#if PEER_PATCH >= 15
  return AnyView(value).CopyToTVMFFIAny();
#else
  return value;
#endif
}
auto HashKey(const Any& key) { return HookResult(key.as<Key>()->value); }
auto SameKey(const Any& a, const Any& b) {
  return HookResult(a.as<Key>()->value == b.as<Key>()->value);
}

String Prefix() { return "peer." PEER "."; }

ObjectRef UsePoint(std::string key) {
  const auto point = reflection::GetMethod(key, "__ffi_init__")(3, "a label").cast<ObjectRef>();
  reflection::FieldSetter(key, "x")(point, 4);
  TVM_FFI_ICHECK_EQ(reflection::FieldGetter(key, "label")(point).cast<String>(), "a label");
  TVM_FFI_ICHECK_EQ(reflection::GetMethod(key, "scaled")(point, 5).cast<int>(), 20);
  return point;
}

TVM_FFI_STATIC_INIT_BLOCK() {
  reflection::GlobalDef().def("peer." PEER ".throw", Throw);
  reflection::ObjectDef<Point>()
      .def(reflection::init<int64_t, String>())
      .def_rw("x", &Point::x)
      .def_ro("label", &Point::label)
      .def("scaled", &Point::Scaled);
  reflection::TypeAttrDef<Key>()
      .attr("__any_hash__", reinterpret_cast<void*>(HashKey))
      .attr("__any_equal__", reinterpret_cast<void*>(SameKey));
  reflection::ObjectDef<Options>()
      .def_ro("payload", &Options::payload)
      .def_ro("limit", &Options::limit, reflection::DefaultValue(7));
}

}  // namespace

TVM_FFI_DLL_EXPORT_TYPED_FUNC(make_container, MakeContainer);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(edit_container, EditContainer);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(visit_container, VisitContainer);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(drop, Drop);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(throw_now, Throw);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(make_thrower, MakeThrower);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(pass_on, PassOn);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(catch_error, Catch);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(make_module, MakeModule);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(use_modules, UseModules);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(make_tensor, MakeTensor);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(through_dlpack, ThroughDLPack);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(sum_first_column, SumFirstColumn);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(sum_through, SumThrough);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(make_key, MakeKey);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(prefix, Prefix);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(use_point, UsePoint);
