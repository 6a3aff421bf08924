// From ABI values to Python values. Results, callbacks, fields and containers all come through
// here.
#ifndef FERRULE_PYTHON_FROM_ANY_H_
#define FERRULE_PYTHON_FROM_ANY_H_

#include "python/wrapper.h"

namespace ferrule {

// Takes over `value`. Tensors become `framework`'s, if there is one, and containers remember it.
PyObject* NonScalarToPython(TVMFFIAny value, const DLPackExchangeAPI* framework);

// As above. The result is a new reference, and never null.
TVM_FFI_INLINE PyObject* OwnedToPython(const TVMFFIAny& value, const DLPackExchangeAPI* framework) {
  if (value.type_index == kTVMFFINone) return NewRef(Py_None);
  if (value.type_index == kTVMFFIInt) return Check(PyLong_FromLongLong(value.v_int64));
  if (value.type_index == kTVMFFIFloat) return Check(PyFloat_FromDouble(value.v_float64));
  return NonScalarToPython(value, framework);
}

// A Tensor wrapper that borrows a DLTensor.
PyObject* NewView(void* tensor);

inline Ref ToPython(Any value, const DLPackExchangeAPI* framework = nullptr) {
  return Ref(OwnedToPython(Disown(std::move(value)), framework));
}

}  // namespace ferrule
#endif  // FERRULE_PYTHON_FROM_ANY_H_
