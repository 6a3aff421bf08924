#include "python/wrapper.h"

#include "python/call.h"
#include "python/cycles.h"
#include "python/from_any.h"
#include "python/module_parts.h"
#include "python/tensor/loan.h"
#include "python/types/function.h"

namespace ferrule {

Types types{};

namespace {

// The runtime hands out no more.
constexpr int32_t kMaxTypes = 1 << 20;

// Classes are never released, so that readers need no lock. Untouched pages cost nothing.
std::atomic<PyTypeObject*> classes[kMaxTypes];

// Results are filled in by their native type, so their class needs that type's layout.
PyTypeObject* RequiredBase(int32_t index) {
  if (index == kTVMFFIFunction) return types.function;
  if (index == kTVMFFIArray || index == kTVMFFIList) return types.sequence;
  if (index == kTVMFFIMap || index == kTVMFFIDict) return types.table;
  return IsTensorIndex(index) ? types.tensor : types.wrapper;
}

PyTypeObject* RequireSubclass(PyTypeObject* type, PyTypeObject* base) {
  if (PyType_IsSubtype(type, base) == 0) {
    Raise(PyExc_TypeError, "%s must derive from %s", type->tp_name, base->tp_name);
  }
  Py_INCREF(type);
  return type;
}

void SetClass(PyObject* /*module*/, PyObject* args) {
  PyObject* key = nullptr;
  PyTypeObject* type = nullptr;
  ParseArgs(args, "UO!", &key, &PyType_Type, &type);
  SetClassOf(TypeKeyToIndex(Utf8Of(key)), type);
}

Ref FindClass(PyObject* /*module*/, PyObject* key) {
  PyTypeObject* type = FindClassOf(TypeKeyToIndex(Utf8Of(key)));
  return Ref(type != nullptr ? NewRef(type) : NewRef(Py_None));
}

void SetValueClass(PyObject* /*module*/, PyObject* args) {
  const char* role = nullptr;
  PyTypeObject* type = nullptr;
  ParseArgs(args, "sO!", &role, &PyType_Type, &type);
  const struct {
    std::string_view role;
    PyTypeObject** slot;
    PyTypeObject* base;
  } roles[] = {{"bytes", &types.bytes_class, &PyBytes_Type},
               {"shape", &types.shape_class, &PyTuple_Type},
               {"dtype", &types.dtype_class, types.data_type},
               {"device", &types.device_class, types.device},
               {"rvalue", &types.rvalue_class, &PyBaseObject_Type},
               {"convertible", &types.convertible_class, &PyBaseObject_Type}};
  for (const auto& row : roles) {
    if (row.role == role) return static_cast<void>(*row.slot = RequireSubclass(type, row.base));
  }
  Raise(PyExc_ValueError, "unknown role '%s'", role);
}

Ref Address(PyObject* self, void* /*unused*/) {
  return Ref(PyLong_FromVoidPtr(AsWrapper(self)->handle));
}

bool SameObject(PyObject* self, PyObject* other) {
  // Views have no handle, and must not all be equal.
  return self == other || (IsWrapper(other) && AsWrapper(self)->handle != nullptr &&
                           AsWrapper(self)->handle == AsWrapper(other)->handle);
}

Ref SameAs(PyObject* self, PyObject* other) {
  return Ref(PyBool_FromLong(static_cast<long>(SameObject(self, other))));
}

Ref RichCompare(PyObject* self, PyObject* other, int op) {
  // `object` derives `!=` from `==`, which is what a subclass that defines only `__eq__` expects.
  if (op != Py_EQ || !IsWrapper(other))
    return Ref(PyBaseObject_Type.tp_richcompare(self, other, op));
  return SameAs(self, other);
}

Ref CtypesHandle(PyObject* self, PyObject* /*unused*/) {
  return ToPython(Any(static_cast<void*>(AsWrapper(self)->handle)));
}

Py_hash_t Hash(PyObject* self) {
  return static_cast<Py_hash_t>(reinterpret_cast<uintptr_t>(AsWrapper(self)->handle) >> 4);
}

Ref Repr(PyObject* self) {
  TVMFFIObject* handle = AsWrapper(self)->handle;
  if (handle == nullptr) return Ref(PyUnicode_FromFormat("%s(null)", Py_TYPE(self)->tp_name));
  const PinScope pin(self);
  const Any text = Function::GetGlobalRequired("ffi.ReprPrint")(
      AnyView::CopyFromTVMFFIAny(TaggedObject(handle)));
  return Decode(ViewOf(text.cast<String>()), "backslashreplace");
}

void MoveHandleFrom(PyObject* self, PyObject* other) {
  if (!IsWrapper(other)) {
    Raise(PyExc_TypeError, "a %s has no handle to move", Py_TYPE(other)->tp_name);
  }
  RequireUnpinned(self);
  RequireUnpinned(other);
  TVMFFIObject* handle = std::exchange(AsWrapper(other)->handle, nullptr);
  ObjectUnsafe::DecRefObjectHandle(std::exchange(AsWrapper(self)->handle, handle));
}

void InitByConstructor(PyObject* self, PyObject* const* args, Py_ssize_t count) {
  if (count == 0 || PyObject_TypeCheck(args[0], types.function) == 0) {
    Raise(PyExc_TypeError, "the constructor must be a tvm_ffi.Function");
  }
  const PinScope pin(args[0]);
  Adopt(self, Construct(LiveObject<FunctionObj>(args[0]), args + 1, count - 1));
}

int ClearWrapper(PyObject* self) {
  TVMFFIObject* handle = std::exchange(AsWrapper(self)->handle, nullptr);
  if (handle == nullptr) return 0;
  if (TVM_FFI_PREDICT_TRUE(PyErr_Occurred() == nullptr)) {
    ReleaseStrong(handle);
  } else {  // A destructor may call Python.
    const ErrorStash stash;
    ReleaseStrong(handle);
  }
  return 0;
}

int TraverseWrapper(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  const Wrapper* wrapper = AsWrapper(self);
  return wrapper->handle == nullptr || wrapper->pins != 0 ? 0
                                                          : VisitOwned(wrapper->handle, visit, arg);
}

void DeallocWrapper(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  ClearWrapper(self);
  type->tp_free(self);
  Py_DECREF(type);
}

int ClearWithDict(PyObject* self) {
  Py_CLEAR(AsWrapper<WrapperWithDict>(self)->dict);
  return ClearWrapper(self);
}

int TraverseWithDict(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(AsWrapper<WrapperWithDict>(self)->dict);
  return TraverseWrapper(self, visit, arg);
}

void DeallocWithDict(PyObject* self) {
  PyObject_GC_UnTrack(self);
  if (AsWrapper<WrapperWithDict>(self)->weak_references != nullptr) PyObject_ClearWeakRefs(self);
  Py_CLEAR(AsWrapper<WrapperWithDict>(self)->dict);
  DeallocWrapper(self);
}

}  // namespace

void RaiseUnusable(PyObject* wrapper) {
  const char* name = Py_TYPE(wrapper)->tp_name;
  if (const TVMFFIObject* handle = AsWrapper(wrapper)->handle) {
    Raise(PyExc_TypeError, "this %s holds a %s", name,
          TypeIndexToTypeKey(handle->type_index).c_str());
  }
  Raise(PyExc_ValueError, "this %s is null: it was never initialised, or has been moved from%s",
        name,
        PyObject_TypeCheck(wrapper, types.tensor) != 0 ? ", or is a view whose call has returned"
                                                       : "");
}

void RequireUnpinned(PyObject* wrapper) {
  if (AsWrapper(wrapper)->pins == 0) return;
  Raise(PyExc_RuntimeError, "this %s cannot give up its object while a call is using it",
        Py_TYPE(wrapper)->tp_name);
}

void Adopt(PyObject* wrapper, Any object) {
  if (!HoldsObject(RawOf(object))) {
    Raise(PyExc_TypeError, "the constructor of %s returned %s, which is not an object",
          Py_TYPE(wrapper)->tp_name, object.GetTypeKey().c_str());
  }
  RequireUnpinned(wrapper);
  ObjectUnsafe::DecRefObjectHandle(
      std::exchange(AsWrapper(wrapper)->handle, Disown(std::move(object)).v_obj));
}

void SetClassOf(int32_t type_index, PyTypeObject* type) {
  classes[type_index] = RequireSubclass(type, RequiredBase(type_index));
}

PyTypeObject* FindClassOf(int32_t type_index) {
  return classes[type_index].load(std::memory_order_acquire);
}

PyTypeObject* ClassOf(int32_t type_index) {
  PyTypeObject* type = FindClassOf(type_index);
  if (TVM_FFI_PREDICT_TRUE(type != nullptr)) return type;
  if (type_index == ReadOnlyTensorIndex()) return classes[kTVMFFITensor];
  CallHelper("tvm_ffi._reflection", "class_of", *Decode(TypeIndexToTypeKey(type_index)));
  return Check(FindClassOf(type_index));
}

Ref Attach(Ref value, const Any& object) {
  const Ref holder(Allocate(types.wrapper));
  Adopt(*holder, object);
  Check(PyObject_SetAttr(*value, FERRULE_NAME("_native"), *holder));
  return value;
}

Any AttachedTo(PyObject* value) {
  const Ref holder(PyObject_GetAttr(value, FERRULE_NAME("_native")));
  return AnyView::CopyFromTVMFFIAny(
      TaggedObject(IsWrapper(*holder) ? AsWrapper(*holder)->handle : nullptr));
}

Ref Wrap(Any object) {
  PyTypeObject* type = ClassOf(object.type_index());
  Ref wrapper(object.type_index() == kTVMFFIFunction ? NewFunctionWrapper(type) : Allocate(type));
  AsWrapper(*wrapper)->handle = Disown(std::move(object)).v_obj;
  return wrapper;
}

void AddWrapper(PyObject* module) {
  static PyMethodDef methods[] = {
      Method<Address>("__chandle__", METH_NOARGS, "The address of the native object, or 0."),
      Method<SameAs>("same_as", METH_O, "Whether both hold the same native object."),
      Method<SameAs>("is_", METH_O),
      Method<MoveHandleFrom>("__move_handle_from__", METH_O),
      Method<InitByConstructor>("__init_handle_by_constructor__", METH_FASTCALL),
      Method<CtypesHandle>("__ctypes_handle__", METH_NOARGS),
      {}};
  static PyGetSetDef properties[] = {Getter<Address>("id_"), {}};
  types.wrapper =
      AddType(module, "tvm_ffi.core.CObject", sizeof(Wrapper), Py_TPFLAGS_HAVE_GC | kImmutable,
              {{Py_tp_new, reinterpret_cast<void*>(PyType_GenericNew)},
               {Py_tp_dealloc, reinterpret_cast<void*>(DeallocWrapper)},
               {Py_tp_traverse, reinterpret_cast<void*>(TraverseWrapper)},
               {Py_tp_clear, reinterpret_cast<void*>(ClearWrapper)},
               Slot<RichCompare>(Py_tp_richcompare),
               Slot<Hash>(Py_tp_hash),
               Slot<Repr>(Py_tp_repr),
               {Py_tp_methods, methods},
               {Py_tp_getset, properties}});
  static PyMemberDef offsets[] = {
      {"__dictoffset__", T_PYSSIZET, offsetof(WrapperWithDict, dict), READONLY, nullptr},
      {"__weaklistoffset__", T_PYSSIZET, offsetof(WrapperWithDict, weak_references), READONLY,
       nullptr},
      {}};
  static PyGetSetDef dict[] = {
      {"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict, nullptr, nullptr}, {}};
  types.with_dict = AddType(module, "tvm_ffi._core.CObjectWithDict", sizeof(WrapperWithDict),
                            Py_TPFLAGS_HAVE_GC | kImmutable,
                            {{Py_tp_dealloc, reinterpret_cast<void*>(DeallocWithDict)},
                             {Py_tp_traverse, reinterpret_cast<void*>(TraverseWithDict)},
                             {Py_tp_clear, reinterpret_cast<void*>(ClearWithDict)},
                             {Py_tp_members, offsets},
                             {Py_tp_getset, dict}},
                            types.wrapper);
  static PyMethodDef functions[] = {Method<SetClass>("set_class", METH_VARARGS),
                                    Method<FindClass>("find_class", METH_O),
                                    Method<SetValueClass>("set_value_class", METH_VARARGS),
                                    {}};
  Check(PyModule_AddFunctions(module, functions));
}

}  // namespace ferrule
