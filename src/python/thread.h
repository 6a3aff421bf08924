// Taking and dropping the GIL from any thread, at any time up to and past the interpreter's exit.
#ifndef FERRULE_PYTHON_THREAD_H_
#define FERRULE_PYTHON_THREAD_H_

#include "python/python.h"

namespace ferrule {

// Ends this thread without unwinding it. Unwinding would abort in the first `noexcept` function or
// `catch (...)`, and merely blocking would hang whoever joins the thread.
[[noreturn]] TVM_FFI_COLD void RetireThread();

// For a `catch (...)`: CPython's way of ending a thread is not a C++ exception.
inline void RetireIfThreadIsEnding() {
  if (!std::current_exception()) RetireThread();
}

inline void RetakeGil(PyThreadState* state) {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    RetireThread();
  }
}

// Holds the GIL, unless the interpreter is gone for this thread.
class GilScope {
 public:
  GilScope();
  GilScope(const GilScope&) = delete;
  GilScope& operator=(const GilScope&) = delete;
  ~GilScope() {
    if (mode_ == Mode::kResumed) {
      PyEval_SaveThread();
    } else if (mode_ == Mode::kVisiting) {
      EndVisit();
    }
  }
  bool held() const { return mode_ != Mode::kGone; }

 private:
  enum class Mode { kAlreadyHeld, kResumed, kVisiting, kGone };
  void BeginVisit();
  static void EndVisit();
  Mode mode_ = Mode::kAlreadyHeld;
};

// Whether this is the thread that is shutting the interpreter down, or has done so.
bool IsExitingThread();

// Drops a reference from any thread. Once the interpreter is gone, it does nothing.
void ReleaseAnywhere(PyObject* object) noexcept;

// Raises RecursionError when the native stack is nearly full, whatever the recursion limit is.
void CheckStack();

// Whether the address is in this thread's stack.
bool IsOnStack(const void* address);

void WatchForExit();

}  // namespace ferrule
#endif  // FERRULE_PYTHON_THREAD_H_
