#include "python/types/device.h"

#include "python/module_parts.h"
#include "python/to_any.h"

namespace ferrule {
namespace {

int32_t ToIndex(PyObject* index) {
  if (index == Py_None) return 0;
  const Ref item = PyIndex_Check(index) ? Ref() : FindAttribute(index, FERRULE_NAME("item"));
  const Ref number = item ? CallObject(*item) : Ref::Borrow(index);
  return static_cast<int32_t>(ToInteger(*number, INT32_MIN, INT32_MAX, "a device index"));
}

DLDeviceType ToType(PyObject* code) {
  return static_cast<DLDeviceType>(ToInteger(code, 0, INT32_MAX, "a device type"));
}

// Names are looked up in the class, because subclasses add their own.
DLDevice Parse(PyObject* self, PyObject* text, PyObject* index) {
  DeviceSpelling spelling;
  const bool well_formed = SplitDevice(Utf8Of(text), &spelling);
  const Ref names(PyObject_GetAttr(self, FERRULE_NAME("_DEVICE_NAME_TO_TYPE")));
  const Ref name = Decode(spelling.name);
  if (!well_formed || Check(PySequence_Contains(*names, *name)) == 0)
    Raise(PyExc_ValueError, "unknown device %R", text);
  return {ToType(*Ref(PyObject_GetItem(*names, *name))),
          spelling.index >= 0 ? spelling.index : ToIndex(index)};
}

int Init(PyObject* self, PyObject* args, PyObject* kwargs) {
  PyObject* kind = nullptr;
  PyObject* index = Py_None;
  ParseKeywords(args, kwargs, "O|O:device", {"device_type", "index", nullptr}, &kind, &index);
  DLDevice& device = reinterpret_cast<DeviceObject*>(self)->device;
  if (PyUnicode_Check(kind)) {
    device = Parse(self, kind, index);
  } else if (PyIndex_Check(kind)) {
    device = {ToType(kind), ToIndex(index)};
  } else {  // Another framework's device.
    device = ToOwned(kind).cast<DLDevice>();
    if (index != Py_None) device.device_id = ToIndex(index);
  }
  return 0;
}

Ref TypeName(PyObject* self, PyObject* /*unused*/) {
  const Ref names(PyObject_GetAttr(self, FERRULE_NAME("_DEVICE_TYPE_TO_NAME")));
  const Ref code(PyLong_FromLong(DeviceOf(self).device_type));
  return Ref(Check(PySequence_Contains(*names, *code)) != 0 ? PyObject_GetItem(*names, *code)
                                                            : PyObject_Str(*code));
}

Ref Type(PyObject* self, void* /*unused*/) {
  return CallMethod(self, FERRULE_NAME("__device_type_name__"));
}
Ref TypeCode(PyObject* self, PyObject* /*unused*/) {
  return Ref(PyLong_FromLong(DeviceOf(self).device_type));
}
Ref Str(PyObject* self) {
  return Ref(PyUnicode_FromFormat("%S:%d", *Type(self, nullptr), DeviceOf(self).device_id));
}
Ref Repr(PyObject* self) {
  return Ref(PyUnicode_FromFormat("device(type=%R, index=%d)", *Type(self, nullptr),
                                  DeviceOf(self).device_id));
}
Ref Reduce(PyObject* self, PyObject* /*unused*/) {
  return Ref(PyTuple_Pack(2, Py_TYPE(self), *ToPair(DeviceOf(self))));
}

Py_hash_t Hash(PyObject* self) { return Disown(DeviceOf(self)).v_int64 & PY_SSIZE_T_MAX; }

Ref Compare(PyObject* self, PyObject* other, int op) {
  if ((op != Py_EQ && op != Py_NE) || PyObject_TypeCheck(other, types.device) == 0)
    return Ref::Borrow(Py_NotImplemented);
  return Ref::Borrow(SameBits(Disown(DeviceOf(self)), Disown(DeviceOf(other))) == (op == Py_EQ)
                         ? Py_True
                         : Py_False);
}

}  // namespace

Ref NewDevice(DLDevice device) {
  auto* object = Allocate<DeviceObject>(types.device_class);
  object->device = device;
  return Ref(reinterpret_cast<PyObject*>(object));
}

DLDevice FromPair(PyObject* pair) {
  const Ref parts(PySequence_Tuple(pair));
  if (PyTuple_GET_SIZE(*parts) != 2)
    Raise(PyExc_ValueError, "a device is (type, index), not %R", pair);
  return {ToType(PyTuple_GET_ITEM(*parts, 0)), ToIndex(PyTuple_GET_ITEM(*parts, 1))};
}

Ref ToPair(DLDevice device) {
  return Ref(Py_BuildValue("(ii)", device.device_type, device.device_id));
}

void AddDevice(PyObject* module) {
  static PyMemberDef members[] = {
      {"index", T_INT, offsetof(DeviceObject, device.device_id), READONLY, nullptr}, {}};
  static PyGetSetDef properties[] = {Getter<Type>("type", "The name of the kind of device."), {}};
  static PyMethodDef methods[] = {Method<TypeCode>("dlpack_device_type", METH_NOARGS),
                                  Method<TypeName>("__device_type_name__", METH_NOARGS),
                                  Method<Reduce>("__reduce__", METH_NOARGS),
                                  {}};
  types.device_class = types.device = AddType(
      module, "tvm_ffi.core.Device", sizeof(DeviceObject), 0,
      {{Py_tp_doc, const_cast<char*>("A device, from a DLPack code, a name or `name:index`.")},
       {Py_tp_new, reinterpret_cast<void*>(PyType_GenericNew)},
       Slot<Init>(Py_tp_init),
       Slot<Str>(Py_tp_str),
       Slot<Repr>(Py_tp_repr),
       Slot<Hash>(Py_tp_hash),
       Slot<Compare>(Py_tp_richcompare),
       {Py_tp_members, members},
       {Py_tp_getset, properties},
       {Py_tp_methods, methods}});
  const Ref by_name(PyDict_New());
  const Ref by_type(PyDict_New());
  for (const DeviceName& row : kDeviceNames) {
    const Ref code(PyLong_FromLong(row.type));
    Check(PyDict_SetItem(*by_name, *Decode(row.name), *code));
    Check(PyDict_SetDefault(*by_type, *code, *Decode(row.name)));
  }
  auto* type = reinterpret_cast<PyObject*>(types.device);
  Check(PyObject_SetAttrString(type, "_DEVICE_NAME_TO_TYPE", *by_name));
  Check(PyObject_SetAttrString(type, "_DEVICE_TYPE_TO_NAME", *by_type));
}

}  // namespace ferrule
