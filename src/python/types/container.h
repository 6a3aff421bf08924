// What the Python forms of sequences and tables share.
#ifndef FERRULE_PYTHON_TYPES_CONTAINER_H_
#define FERRULE_PYTHON_TYPES_CONTAINER_H_

#include "python/from_any.h"

namespace ferrule {

// Makes one step on a List or Dict atomic among Python threads. Where there is a GIL, that does it
// already. No Python code may run meanwhile, so values are converted before, and released after.
class ContainerLock {
 public:
  ContainerLock(const ContainerLock&) = delete;
  ContainerLock& operator=(const ContainerLock&) = delete;
#ifdef Py_GIL_DISABLED
  // A container can have many wrappers, so the lock goes by its address.
  explicit ContainerLock(const Object* container) {
    static PyMutex mutexes[61];
    mutex_ = &mutexes[reinterpret_cast<uintptr_t>(container) % std::size(mutexes)];
    PyMutex_Lock(mutex_);
  }
  ~ContainerLock() { PyMutex_Unlock(mutex_); }

 private:
  PyMutex* mutex_;
#else
  explicit ContainerLock(const Object* /*container*/) {}
#endif
};

inline Any Copy(const TVMFFIAny& stored) { return reinterpret_cast<const Any&>(stored); }

inline const DLPackExchangeAPI* FrameworkOf(PyObject* container) {
  return AsWrapper<ContainerWrapper>(container)->framework;
}

// Gives `result` the framework of `source`, whose elements it holds.
inline Ref WrapLike(Any result, PyObject* source) {
  return ToPython(std::move(result), FrameworkOf(source));
}

inline PyMethodDef ClassGetItem() {
  return {"__class_getitem__", Py_GenericAlias, METH_O | METH_CLASS, nullptr};
}

// The start of both iterators.
struct ContainerIterator {
  PyObject_HEAD
  PyObject* container;
  bool exhausted;

  static int Traverse(PyObject* self, visitproc visit, void* arg) {
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(reinterpret_cast<ContainerIterator*>(self)->container);
    return 0;
  }
  static void Dealloc(PyObject* self) {
    PyTypeObject* type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    Py_XDECREF(reinterpret_cast<ContainerIterator*>(self)->container);
    type->tp_free(self);
    Py_DECREF(type);
  }
  static PyTypeObject* AddType(PyObject* module, const char* name, size_t size, PyType_Slot next) {
    return ferrule::AddType(module, name, size, Py_TPFLAGS_HAVE_GC,
                            {{Py_tp_iter, reinterpret_cast<void*>(PyObject_SelfIter)},
                             {Py_tp_traverse, reinterpret_cast<void*>(Traverse)},
                             {Py_tp_dealloc, reinterpret_cast<void*>(Dealloc)},
                             next});
  }
};

}  // namespace ferrule
#endif  // FERRULE_PYTHON_TYPES_CONTAINER_H_
