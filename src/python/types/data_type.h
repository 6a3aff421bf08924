// Element types, ours and other frameworks'.
#ifndef FERRULE_PYTHON_TYPES_DATA_TYPE_H_
#define FERRULE_PYTHON_TYPES_DATA_TYPE_H_

#include <tvm/ffi/dtype.h>

#include "python/python.h"

namespace ferrule {

struct DataTypeObject {
  PyUnicodeObject base;
  DLDataType dtype;
};

inline DLDataType DataTypeOf(PyObject* object) {
  return reinterpret_cast<DataTypeObject*>(object)->dtype;
}
// In its canonical spelling.
Ref NewDataType(DLDataType dtype);

DLDataType FromTorchDType(PyObject* dtype);
// Raises `error_type` if DLPack has no such type.
DLDataType FromNumpyDType(PyObject* dtype, PyObject* error_type = PyExc_ValueError);
// From (code, bits, lanes).
DLDataType FromTriple(PyObject* triple);
// The NumPy dtype that a class such as `numpy.float32` stands for, or nothing.
Ref FindScalarDType(PyObject* type);

}  // namespace ferrule
#endif  // FERRULE_PYTHON_TYPES_DATA_TYPE_H_
