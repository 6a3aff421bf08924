// Errors in both directions. A Python exception that crosses native code comes back as itself.
#ifndef FERRULE_PYTHON_TYPES_ERROR_H_
#define FERRULE_PYTHON_TYPES_ERROR_H_

#include "python/python.h"

namespace ferrule {

// Makes the error the pending Python exception. It does not throw.
void SetPythonError(const Error& error);

Error ToNativeError(PyObject* exception);
// The exception that such an error holds; null for any other object.
PyObject* HeldException(TVMFFIObject* handle);

// Moves the pending Python exception into the raised slot, and returns -1.
int RaiseNatively();

}  // namespace ferrule
#endif  // FERRULE_PYTHON_TYPES_ERROR_H_
