#ifndef FERRULE_PYTHON_TYPES_FUNCTION_H_
#define FERRULE_PYTHON_TYPES_FUNCTION_H_

#include "python/python.h"

namespace ferrule {

// A null instance of Function or of a subclass.
PyObject* NewFunctionWrapper(PyTypeObject* type);

}  // namespace ferrule
#endif  // FERRULE_PYTHON_TYPES_FUNCTION_H_
