// A `str` that keeps the native string it came from, so that passing it back copies nothing.
#ifndef FERRULE_PYTHON_TYPES_STRING_H_
#define FERRULE_PYTHON_TYPES_STRING_H_

#include "python/python.h"

namespace ferrule {

Ref NativeString(Any text);
// Null for an instance that was made in Python.
TVMFFIObject* NativeOf(PyObject* string);

}  // namespace ferrule
#endif  // FERRULE_PYTHON_TYPES_STRING_H_
