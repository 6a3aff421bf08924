// The base of tvm_ffi.Module: `module.name` is on the path of most calls, and `__getattr__` in a
// Python class would slow every look-up.
#include "python/module_parts.h"
#include "python/wrapper.h"

namespace ferrule {
namespace {

Ref GetAttribute(PyObject* self, PyObject* name) {
  PyObject* dict = AsWrapper<WrapperWithDict>(self)->dict;
  if (Ref cached = dict != nullptr ? FindItem(dict, name) : Ref()) return cached;
  PyObject* member = PyObject_GenericGetAttr(self, name);
  if (member != nullptr || PyErr_ExceptionMatches(PyExc_AttributeError) == 0 ||
      AsWrapper(self)->handle == nullptr || _PyType_Lookup(Py_TYPE(self), name) != nullptr) {
    return Ref(member);
  }
  PyErr_Clear();
  Ref function =
      CallObject(*Ref(PyObject_GenericGetAttr(self, FERRULE_NAME("get_function"))), name);
  Check(PyObject_GenericSetAttr(self, name, *function));
  return function;
}

}  // namespace

void AddModule(PyObject* module) {
  AddType(module, "tvm_ffi._core.ModuleBase", sizeof(WrapperWithDict), 0,
          {Slot<GetAttribute>(Py_tp_getattro)}, types.with_dict);
}

}  // namespace ferrule
