#include "python/python.h"

#include <cstdarg>

namespace ferrule {

void Raise(PyObject* type, const char* format, ...) {
  va_list args;
  va_start(args, format);
  PyErr_FormatV(type, format, args);
  va_end(args);
  throw PythonError();
}

void ThrowPending() { throw PythonError(); }

Ref TakeException() {
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  if (traceback != nullptr) PyException_SetTraceback(value, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return Ref::Maybe(value);
}

void RestoreException(Ref exception) {
  PyObject* value = exception.release();
  PyErr_Restore(NewRef(Py_TYPE(value)), value, PyException_GetTraceback(value));
}

PyTypeObject* AddType(PyObject* module, const char* name, size_t size, unsigned flags,
                      std::initializer_list<PyType_Slot> slots, PyTypeObject* base) {
  std::vector<PyType_Slot> terminated(slots);
  terminated.push_back({0, nullptr});
  flags |= Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE;
  PyType_Spec spec{name, static_cast<int>(size), 0, flags, terminated.data()};
  const Ref bases(PyTuple_Pack(1, base != nullptr ? base : &PyBaseObject_Type));
  Ref type(PyType_FromSpecWithBases(&spec, *bases));
  Check(PyObject_SetAttrString(module, std::strrchr(name, '.') + 1, *type));
  return reinterpret_cast<PyTypeObject*>(type.release());
}

Ref FindAttribute(PyObject* object, PyObject* name) {
  PyObject* value = PyObject_GetAttr(object, name);
  if (value != nullptr || PyErr_ExceptionMatches(PyExc_AttributeError) == 0) return Ref(value);
  PyErr_Clear();
  return {};
}

Ref FindItem(PyObject* dict, PyObject* key) {
#if PY_VERSION_HEX >= 0x030D0000
  PyObject* value = nullptr;
  Check(PyDict_GetItemRef(dict, key, &value));
  return Ref::Maybe(value);
#else
  PyObject* value = PyDict_GetItemWithError(dict, key);
  return value == nullptr && PyErr_Occurred() == nullptr ? Ref() : Ref::Borrow(value);
#endif
}

Ref FindLoaded(const char* module, const char* name) {
  const Ref loaded = FindItem(PyImport_GetModuleDict(), *Decode(module));
  return loaded ? FindAttribute(*loaded, *Decode(name)) : Ref();
}

int64_t ToInteger(PyObject* number, int64_t low, int64_t high, const char* what) {
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(*Ref(PyNumber_Index(number)), &overflow);
  if (overflow != 0 || value < low || value > high) {
    Raise(PyExc_OverflowError, "%s must be from %lld to %lld", what, static_cast<long long>(low),
          static_cast<long long>(high));
  }
  return value;
}

void* ToAddress(PyObject* number) {
  void* address = PyLong_AsVoidPtr(*Ref(PyNumber_Index(number)));
  if (address == nullptr && PyErr_Occurred() != nullptr) throw PythonError();
  return address;
}

Ref IntegerTuple(const int64_t* values, size_t count) {
  Ref tuple(PyTuple_New(static_cast<Py_ssize_t>(count)));
  for (size_t i = 0; i < count; ++i)
    PyTuple_SET_ITEM(*tuple, i, Check(PyLong_FromLongLong(values[i])));
  return tuple;
}

}  // namespace ferrule
