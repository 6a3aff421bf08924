// Calls from Python to native functions.
#ifndef FERRULE_PYTHON_CALL_H_
#define FERRULE_PYTHON_CALL_H_

#include "python/python.h"

namespace ferrule {

// Runs on the stream and with the allocator that the arguments choose. It does not throw.
PyObject* Call(const FunctionObj* function, PyObject* const* args, size_t count, bool release_gil);

// Keeps the GIL, and sets neither stream nor allocator. The last values belong to `keywords`, a
// tuple of names, if that is not null.
Any Construct(const FunctionObj* function, PyObject* const* args, size_t count,
              PyObject* keywords = nullptr);

}  // namespace ferrule
#endif  // FERRULE_PYTHON_CALL_H_
