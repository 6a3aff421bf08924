// Native objects that hold a Python object.
#ifndef FERRULE_PYTHON_CALLBACK_H_
#define FERRULE_PYTHON_CALLBACK_H_

#include "python/python.h"

namespace ferrule {

// A strong reference that native code may drop on any thread.
class SharedRef {
 public:
  explicit SharedRef(PyObject* object);
  SharedRef(const SharedRef&) = delete;
  SharedRef& operator=(const SharedRef&) = delete;
  ~SharedRef();
  PyObject* operator*() const { return object_; }

  // How many there are. While there is none, the collector has nothing to look for.
  static std::atomic<size_t> count;

 private:
  PyObject* object_;
};

// The callable receives tensors as `framework`'s, if there is one.
Function WrapCallable(PyObject* callable, const DLPackExchangeAPI* framework);
// A function at a raw address.
Function WrapSymbol(void* symbol, bool is_mlir_packed, PyObject* keep_alive);
ObjectRef WrapOpaque(PyObject* object);

// The Python object that a native one holds in a SharedRef, or null.
PyObject* HeldObject(TVMFFIObject* handle);

}  // namespace ferrule
#endif  // FERRULE_PYTHON_CALLBACK_H_
