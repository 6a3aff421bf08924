// From a raw object pointer back to a counted reference.
#ifndef TVM_FFI_CAST_H_
#define TVM_FFI_CAST_H_

#include <tvm/ffi/any.h>
#include <tvm/ffi/optional.h>

namespace tvm::ffi {

template <typename Ref, typename T>
Ref GetRef(const T* object) {
  static_assert(std::is_base_of_v<typename Ref::ContainerType, T>,
                "the object is not of the reference's type");
  if (!Ref::_type_is_nullable && object == nullptr) {
    details::Fail("ValueError", {"GetRef: a reference to ", T::_type_key, " cannot be null"});
  }
  return details::ObjectUnsafe::RefFromBorrowed<Ref>(details::HeaderOf(object));
}

template <typename Base, typename T>
ObjectPtr<Base> GetObjectPtr(T* object) {
  static_assert(std::is_base_of_v<Base, T>, "the object is not of the pointer's type");
  return details::ObjectUnsafe::ObjectPtrFromUnowned<Base>(details::HeaderOf(object));
}

}  // namespace tvm::ffi
#endif  // TVM_FFI_CAST_H_
