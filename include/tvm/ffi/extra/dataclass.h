// Printing, copying, comparing and hashing of any value, through containers and reflected fields.
//
// Graphs may be of any depth, and may share nodes or have cycles. Tensors, functions and other
// objects whose contents are not reflected stand for themselves.
#ifndef TVM_FFI_EXTRA_DATACLASS_H_
#define TVM_FFI_EXTRA_DATACLASS_H_

#include <tvm/ffi/container/variant.h>
#include <tvm/ffi/extra/base.h>
#include <tvm/ffi/optional.h>

namespace tvm::ffi {

// A copy with the same sharing and cycles. A described class must be copyable.
TVM_FFI_EXTRA_CXX_API Any DeepCopy(const Any& value);
// Text in the style of Python.
TVM_FFI_EXTRA_CXX_API String ReprPrint(const Any& value);
// Equal values hash alike.
TVM_FFI_EXTRA_CXX_API int64_t RecursiveHash(const Any& value);
// Values of different types are unequal, except that an Array may equal a List.
TVM_FFI_EXTRA_CXX_API bool RecursiveEq(const Any& a, const Any& b);
// The order is lexicographic, with None first. Values that have no order raise TypeError.
TVM_FFI_EXTRA_CXX_API bool RecursiveLt(const Any& a, const Any& b);
TVM_FFI_EXTRA_CXX_API bool RecursiveLe(const Any& a, const Any& b);
TVM_FFI_EXTRA_CXX_API bool RecursiveGt(const Any& a, const Any& b);
TVM_FFI_EXTRA_CXX_API bool RecursiveGe(const Any& a, const Any& b);

// A template, or it would take every type that converts to an Any.
template <typename Value, details::When<std::is_same_v<Value, Any>> = 0>
std::ostream& operator<<(std::ostream& stream, const Value& value) {
  return stream << ReprPrint(value);
}
inline std::ostream& operator<<(std::ostream& stream, const ObjectRef& value) {
  return stream << ReprPrint(value);
}
template <typename... V>
std::ostream& operator<<(std::ostream& stream, const Variant<V...>& value) {
  return stream << ReprPrint(value);
}
template <typename T>
std::ostream& operator<<(std::ostream& stream, const Optional<T>& value) {
  return stream << ReprPrint(value);
}

}  // namespace tvm::ffi
#endif  // TVM_FFI_EXTRA_DATACLASS_H_
