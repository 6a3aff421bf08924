#include "python/thread.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <thread>

namespace ferrule {

std::atomic<bool> exiting{false};

namespace {

constexpr size_t kStackReserve = size_t{256} << 10;

// Set by our `atexit` function.
std::thread::id exit_thread;
// Threads unknown to Python that are in it, or on their way in.
std::atomic<int> visitors{0};

PyThreadState* RunningState() {
#if PY_VERSION_HEX >= 0x030D0000
  return PyThreadState_GetUnchecked();
#else
  return _PyThreadState_UncheckedGet();
#endif
}

bool IsRunning(PyThreadState* own) { return own != nullptr && own == RunningState(); }

// `atexit` drops its functions after it has run them all. That is the last moment before the
// interpreter is torn down, and by then nobody's exit function still needs a callback.
void BeginExit(PyObject* /*capsule*/) {
  if (exit_thread != std::this_thread::get_id()) return;  // The functions were only cleared.
  exiting = true;
  if (visitors == 0) return;
  // A visitor may be making its thread state, which must not meet a half-destroyed interpreter.
  PyThreadState* state = PyEval_SaveThread();
  for (int waited = 0; visitors != 0 && waited < 500; ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  PyEval_RestoreThread(state);
}

void NoteExitThread(PyObject* /*self*/, PyObject* /*capsule*/) {
  exit_thread = std::this_thread::get_id();
}

struct StackEnd {
  uintptr_t lowest;
  size_t reserve;
  size_t size;
};

TVM_FFI_COLD StackEnd FindStackEnd() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {1, 0, 0};
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<uintptr_t>(lowest), std::min(kStackReserve, size / 4), size};
}

}  // namespace

void RetireThread() {
  for (;;) syscall(SYS_exit, 0);
}

bool IsExitingThread() { return exiting && exit_thread == std::this_thread::get_id(); }

void RetireIfAbandoned() {
  if (!IsExitingThread() && Py_IsInitialized() == 0) RetireThread();
}

GilScope::GilScope() {
  PyThreadState* own = PyGILState_GetThisThreadState();
  if (own == nullptr) {
    BeginVisit();
  } else if (IsRunning(own)) {
    mode_ = Mode::kAlreadyHeld;
  } else if (TVM_FFI_PREDICT_FALSE(exiting.load(std::memory_order_relaxed)) && !IsExitingThread()) {
    mode_ = Mode::kGone;
  } else {
    RetakeGil(own);
    mode_ = Mode::kResumed;
  }
}

void GilScope::BeginVisit() {
  ++visitors;
  if (exiting) {
    --visitors;
    mode_ = Mode::kGone;
    return;
  }
  try {
    PyGILState_Ensure();
  } catch (...) {
    RetireThread();
  }
  mode_ = Mode::kVisiting;
}

void GilScope::EndVisit() {
  PyGILState_Release(PyGILState_UNLOCKED);
  --visitors;
}

void ReleaseAnywhere(PyObject* object) noexcept {
  const GilScope gil;
  try {
    if (gil.held()) Py_DECREF(object);
  } catch (...) {
    RetireThread();
  }
}

void CheckStack() {
  static thread_local StackEnd end{};
  if (TVM_FFI_PREDICT_FALSE(end.lowest == 0)) end = FindStackEnd();
  // A fibre's stack lies elsewhere, and so passes.
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - end.lowest < end.reserve) {
    Raise(PyExc_RecursionError, "maximum recursion depth exceeded: the native stack is full");
  }
}

bool IsOnStack(const void* address) {
  const StackEnd end = FindStackEnd();
  return reinterpret_cast<uintptr_t>(address) - end.lowest < end.size;
}

void WatchForExit() {
  static PyMethodDef note = Method<NoteExitThread>("_note_exit", METH_O);
  CallHelper("atexit", "register", *Ref(PyCFunction_New(&note, nullptr)),
             *Ref(PyCapsule_New(&exiting, nullptr, BeginExit)));
  pthread_atfork(nullptr, nullptr, [] { visitors = 0; });
}

}  // namespace ferrule
