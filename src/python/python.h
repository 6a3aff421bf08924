// A small RAII layer over the CPython API. Inside the extension, failures are C++ exceptions.
#ifndef FERRULE_PYTHON_PYTHON_H_
#define FERRULE_PYTHON_PYTHON_H_

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>
#include <tvm/ffi/function.h>
#include <tvm/ffi/optional.h>

#include <atomic>

// Caches and pools that the GIL guards belong to each thread where there is no GIL.
#ifdef Py_GIL_DISABLED
#define FERRULE_GIL_GUARDED thread_local
#else
#define FERRULE_GIL_GUARDED
#endif

// An interned string, made once.
#define FERRULE_NAME(text)                                          \
  ([] {                                                             \
    static PyObject* const name = PyUnicode_InternFromString(text); \
    return name;                                                    \
  }())

namespace ferrule {

using namespace tvm::ffi;           // NOLINT(google-build-using-namespace)
using namespace tvm::ffi::details;  // NOLINT(google-build-using-namespace)

// Says that a Python exception is pending.
struct PythonError {};

// Raises `type` with a message in the format of PyUnicode_FromFormat.
[[noreturn]] TVM_FFI_COLD void Raise(PyObject* type, const char* format, ...);

// Makes the C++ exception in flight the pending Python exception.
TVM_FFI_COLD void TranslateException();

// Set once the interpreter has begun to shut down.
extern std::atomic<bool> exiting;
// CPython ends a daemon thread at shutdown by unwinding it, without the GIL. A destructor that
// would touch Python objects calls this first, and such a thread goes no further.
TVM_FFI_COLD void RetireIfAbandoned();

[[noreturn]] TVM_FFI_COLD void ThrowPending();

template <typename T>
TVM_FFI_INLINE T* Check(T* result) {
  if (TVM_FFI_PREDICT_FALSE(result == nullptr)) ThrowPending();
  return result;
}
TVM_FFI_INLINE Py_ssize_t Check(Py_ssize_t status) {
  if (TVM_FFI_PREDICT_FALSE(status < 0)) ThrowPending();
  return status;
}

template <typename T>
PyObject* NewRef(T* object) {
  Py_INCREF(object);
  return reinterpret_cast<PyObject*>(object);
}

// One strong reference, or none.
class Ref {
 public:
  Ref() = default;
  // Takes over the result of a call that fails with NULL.
  explicit Ref(PyObject* result) : object_(Check(result)) {}
  static Ref Maybe(PyObject* owned) { return owned != nullptr ? Ref(owned) : Ref(); }
  static Ref Borrow(PyObject* object) { return Ref(NewRef(Check(object))); }
  Ref(Ref&& other) noexcept : object_(other.release()) {}
  Ref& operator=(Ref&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  TVM_FFI_INLINE ~Ref() noexcept(false) {  // A finaliser may end the thread.
    if (object_ == nullptr) return;
    if (TVM_FFI_PREDICT_FALSE(exiting.load(std::memory_order_relaxed))) RetireIfAbandoned();
    Py_DECREF(object_);
  }

  PyObject* operator*() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }
  PyObject* release() { return std::exchange(object_, nullptr); }

 private:
  PyObject* object_ = nullptr;
};

// Sets the pending exception aside, for code that must run whether or not there is one.
class ErrorStash {
 public:
  ErrorStash() { PyErr_Fetch(&type_, &value_, &traceback_); }
  ErrorStash(const ErrorStash&) = delete;
  ErrorStash& operator=(const ErrorStash&) = delete;
  ~ErrorStash() { PyErr_Restore(type_, value_, traceback_); }

 private:
  PyObject* type_;
  PyObject* value_;
  PyObject* traceback_;
};

// Removes the pending exception and returns it, with its traceback attached.
Ref TakeException();
// Makes `exception` pending, with the traceback that it has.
void RestoreException(Ref exception);

// Makes a function that throws into one that CPython can call.
template <auto kFunction>
struct Entry;
template <typename R, typename... Args, R (*kFunction)(Args...)>
struct Entry<kFunction> {
  using Result = std::conditional_t<std::is_same_v<R, Ref> || std::is_void_v<R>, PyObject*, R>;

  static Result Call(Args... args) {
    try {
      if constexpr (std::is_same_v<R, Ref>) {
        return kFunction(args...).release();
      } else if constexpr (std::is_void_v<R>) {
        kFunction(args...);
        return NewRef(Py_None);
      } else {
        return kFunction(args...);
      }
    } catch (...) {
      TranslateException();
    }
    if constexpr (std::is_pointer_v<Result>) {
      return nullptr;
    } else {
      return -1;
    }
  }
};

template <auto kFunction>
PyType_Slot Slot(int id) {
  return {id, reinterpret_cast<void*>(&Entry<kFunction>::Call)};
}
template <auto kFunction>
PyMethodDef Method(const char* name, int flags, const char* doc = nullptr) {
  void (*function)() = reinterpret_cast<void (*)()>(&Entry<kFunction>::Call);
  return {name, reinterpret_cast<PyCFunction>(function), flags, doc};
}
template <auto kGet>
PyGetSetDef Getter(const char* name, const char* doc = nullptr) {
  return {name, &Entry<kGet>::Call, nullptr, doc, nullptr};
}

template <typename... Outputs>
void ParseArgs(PyObject* args, const char* format, Outputs*... outputs) {
  if (PyArg_ParseTuple(args, format, outputs...) == 0) throw PythonError();
}
template <typename... Outputs>
void ParseKeywords(PyObject* args, PyObject* kwargs, const char* format,
                   const char* const (&names)[sizeof...(Outputs) + 1], Outputs*... outputs) {
  if (PyArg_ParseTupleAndKeywords(args, kwargs, format, const_cast<char**>(names), outputs...) ==
      0) {
    throw PythonError();
  }
}

#ifdef Py_TPFLAGS_IMMUTABLETYPE
constexpr unsigned kImmutable = Py_TPFLAGS_IMMUTABLETYPE;
#else
constexpr unsigned kImmutable = 0;
#endif
// For a type whose instances are methods. CPython calls them without making a bound method, and
// specialises the look-up if the type cannot change.
constexpr unsigned kMethodFlags =
    Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_METHOD_DESCRIPTOR | kImmutable;

// The `__get__` of a type with kMethodFlags.
inline Ref BindMethod(PyObject* self, PyObject* instance, PyObject* /*owner*/) {
  return instance == nullptr || instance == Py_None ? Ref::Borrow(self)
                                                    : Ref(PyMethod_New(self, instance));
}

// Adds a subclassable type to the module, under the last part of `name`.
PyTypeObject* AddType(PyObject* module, const char* name, size_t size, unsigned flags,
                      std::initializer_list<PyType_Slot> slots, PyTypeObject* base = nullptr);

template <typename T = PyObject>
T* Allocate(PyTypeObject* type) {
  return reinterpret_cast<T*>(Check(type->tp_alloc(type, 0)));
}

// An instance of a subclass of an immutable builtin, without running the subclass's `__new__`.
inline Ref Recast(PyTypeObject* base, PyTypeObject* subclass, const Ref& value) {
  return Ref(base->tp_new(subclass, *Ref(PyTuple_Pack(1, *value)), nullptr));
}

template <typename... Args>
Ref CallObject(PyObject* callable, Args*... args) {
  PyObject* stack[] = {nullptr, args...};
  return Ref(PyObject_Vectorcall(callable, stack + 1,
                                 sizeof...(Args) | PY_VECTORCALL_ARGUMENTS_OFFSET, nullptr));
}
inline Ref CallMethod(PyObject* object, PyObject* name) {
  return Ref(PyObject_VectorcallMethod(name, &object, 1, nullptr));
}
// Calls a function of the package's Python half.
template <typename... Args>
Ref CallHelper(const char* module, const char* name, Args*... args) {
  return CallObject(*Ref(PyObject_GetAttrString(*Ref(PyImport_ImportModule(module)), name)),
                    args...);
}

// `module.name` if that module has been imported, else nothing. It never imports.
Ref FindLoaded(const char* module, const char* name);
// The attribute, or nothing if there is none.
Ref FindAttribute(PyObject* object, PyObject* name);
Ref FindItem(PyObject* dict, PyObject* key);

// The bytes live as long as `text`.
inline std::string_view Utf8Of(PyObject* text) {
  if (PyUnicode_Check(text) && PyUnicode_IS_COMPACT_ASCII(text)) {
    return {static_cast<const char*>(PyUnicode_DATA(text)),
            static_cast<size_t>(PyUnicode_GET_LENGTH(text))};
  }
  Py_ssize_t size = 0;
  const char* data = Check(PyUnicode_AsUTF8AndSize(text, &size));
  return {data, static_cast<size_t>(size)};
}
inline Ref Decode(std::string_view text, const char* errors = nullptr) {
  return Ref(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), errors));
}

// An object with `__index__`, as an integer from `low` to `high`.
int64_t ToInteger(PyObject* number, int64_t low, int64_t high, const char* what);
void* ToAddress(PyObject* number);
Ref IntegerTuple(const int64_t* values, size_t count);

}  // namespace ferrule
#endif  // FERRULE_PYTHON_PYTHON_H_
