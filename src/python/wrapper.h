// The Python objects that hold a native object, and the class that each native type gets.
#ifndef FERRULE_PYTHON_WRAPPER_H_
#define FERRULE_PYTHON_WRAPPER_H_

#include "python/python.h"

namespace ferrule {

struct Wrapper {
  PyObject_HEAD
  TVMFFIObject* handle;  // Owned, or null.
  // The calls that are borrowing the handle. While there is one, the handle cannot be replaced,
  // and the collector must not look inside it, because native code may be taking references.
#ifdef Py_GIL_DISABLED
  std::atomic<int> pins;
#else
  int pins;
#endif
};

struct WrapperWithDict {
  Wrapper base;
  PyObject* dict;
  PyObject* weak_references;
};

struct ContainerWrapper : Wrapper {
  const DLPackExchangeAPI* framework;  // Whose tensors the elements become; may be null.
};

struct TensorWrapper : Wrapper {
  DLTensor* view;  // In place of a handle, for as long as the callback that received it runs.
};

// The types that the extension defines, and the classes that the package adds.
struct Types {
  PyTypeObject* wrapper;
  PyTypeObject* with_dict;
  PyTypeObject* function;
  PyTypeObject* tensor;
  PyTypeObject* sequence;
  PyTypeObject* table;
  PyTypeObject* string;
  PyTypeObject* data_type;
  PyTypeObject* device;

  PyTypeObject* bytes_class;
  PyTypeObject* shape_class;
  PyTypeObject* dtype_class;
  PyTypeObject* device_class;
  PyTypeObject* rvalue_class;
  PyTypeObject* convertible_class;
};
extern Types types;

template <typename T = Wrapper>
T* AsWrapper(PyObject* object) {
  return reinterpret_cast<T*>(object);
}
inline bool IsWrapper(PyObject* object) { return PyObject_TypeCheck(object, types.wrapper) != 0; }

// Raises for a wrapper that is null, or that holds something else than its class expects.
[[noreturn]] TVM_FFI_COLD void RaiseUnusable(PyObject* wrapper);

inline TVMFFIObject* LiveHandle(PyObject* wrapper) {
  TVMFFIObject* handle = AsWrapper(wrapper)->handle;
  if (TVM_FFI_PREDICT_FALSE(handle == nullptr)) RaiseUnusable(wrapper);
  return handle;
}
template <typename Obj>
Obj* LiveObject(PyObject* wrapper) {
  TVMFFIObject* handle = LiveHandle(wrapper);
  if (TVM_FFI_PREDICT_FALSE(handle->type_index != Obj::_type_index)) RaiseUnusable(wrapper);
  return ObjectAt<Obj>(handle);
}

class PinScope {
 public:
  explicit PinScope(PyObject* wrapper) : wrapper_(AsWrapper(wrapper)) { ++wrapper_->pins; }
  PinScope(const PinScope&) = delete;
  PinScope& operator=(const PinScope&) = delete;
  ~PinScope() { --wrapper_->pins; }

 private:
  Wrapper* wrapper_;
};

// Raises if a call is using the wrapper.
void RequireUnpinned(PyObject* wrapper);
// Makes `object` the wrapper's, and releases what it held.
void Adopt(PyObject* wrapper, Any object);

void SetClassOf(int32_t type_index, PyTypeObject* type);
// Null for a type that has none.
PyTypeObject* FindClassOf(int32_t type_index);
// Made on demand for a type that has none.
PyTypeObject* ClassOf(int32_t type_index);
// Bytes and Shape derive from builtins of variable size, so they keep their object in an attribute.
Ref Attach(Ref value, const Any& object);
// None if there is none.
Any AttachedTo(PyObject* value);

// A new wrapper of the object's class.
Ref Wrap(Any object);

}  // namespace ferrule
#endif  // FERRULE_PYTHON_WRAPPER_H_
