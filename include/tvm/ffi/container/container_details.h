// What the containers share.
#ifndef TVM_FFI_CONTAINER_CONTAINER_DETAILS_H_
#define TVM_FFI_CONTAINER_CONTAINER_DETAILS_H_

#include <tvm/ffi/any.h>

#include <iterator>

namespace tvm::ffi::details {

template <typename Iterator>
using CategoryOf = typename std::iterator_traits<Iterator>::iterator_category;

// The length of a range, or 0 if finding out would consume it.
template <typename Iterator>
size_t LengthHint(const Iterator& first, const Iterator& last) {
  if constexpr (std::is_base_of_v<std::forward_iterator_tag, CategoryOf<Iterator>>) {
    return static_cast<size_t>(std::distance(first, last));
  } else {
    return 0;
  }
}

// Whether nothing else can see the object, so that a value may be edited in place.
inline bool IsSoleOwner(const Object* object) {
  return LoadCount(HeaderOf(object)) == kSoleOwnerCount;
}

// Moves an element, after any conversion to its type, into a place that holds nothing yet.
template <typename T>
void StoreAs(T value, TVMFFIAny* out) {
  static_assert(kStorable<T>, "a container cannot hold this type");
  if constexpr (std::is_same_v<T, Any>) {
    StoreValue(AnyUnsafe::MoveAnyToTVMFFIAny(std::move(value)), out);
  } else {
    TypeTraits<T>::MoveToAny(std::move(value), out);
  }
}

// Fills the empty `out` with a copy of `source` that is exactly a T. False if it does not convert.
template <typename T>
bool ConvertElement(const TVMFFIAny* source, OwnedValue* out) {
  if (IsExactly<T>(source)) {
    RetainValue(*source);
    out->Adopt(*source);
    return true;
  }
  auto converted = TryCastValue<T>(source);
  if (!converted) return false;
  StoreAs<T>(*std::move(converted), &out->raw);
  return true;
}

}  // namespace tvm::ffi::details
#endif  // TVM_FFI_CONTAINER_CONTAINER_DETAILS_H_
