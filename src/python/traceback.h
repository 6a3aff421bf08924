// Between the text of native backtraces and Python's traceback objects.
#ifndef FERRULE_PYTHON_TRACEBACK_H_
#define FERRULE_PYTHON_TRACEBACK_H_

#include "python/python.h"

namespace ferrule {

// Adds a frame for each line of `backtrace` to the pending exception, outside those that it has.
void AddNativeFrames(std::string_view backtrace);

// The exception's frames as backtrace text.
std::string PythonFrames(PyObject* exception);

// UTF-8, with escapes for lone surrogates.
std::string EncodeLossily(PyObject* text);

}  // namespace ferrule
#endif  // FERRULE_PYTHON_TRACEBACK_H_
