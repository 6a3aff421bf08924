// Counted objects: the classes of details/object_ref.h, and how they cross the ABI.
#ifndef TVM_FFI_OBJECT_H_
#define TVM_FFI_OBJECT_H_

#include <tvm/ffi/details/object_ref.h>
#include <tvm/ffi/details/weak_ptr.h>
#include <tvm/ffi/type_traits.h>

namespace tvm::ffi {

// Set this to false for a reference class that has traits of its own.
template <typename Ref>
inline constexpr bool use_default_type_traits_v = true;

template <typename Ref>
struct ObjectRefTypeTraitsBase : TypeTraitsBase {
  using ContainerType = typename Ref::ContainerType;
  static constexpr int32_t field_static_type_index = kTVMFFIObject;

  static void CopyToAnyView(const Ref& value, TVMFFIAny* out) {
    *out = details::TaggedObject(details::HandleOf(value));
  }
  static void MoveToAny(Ref value, TVMFFIAny* out) {
    *out = details::TaggedObject(
        details::ObjectUnsafe::MoveObjectRefToTVMFFIObjectPtr(std::move(value)));
  }
  static bool CheckAnyStrict(const TVMFFIAny* source) {
    return details::IsSubtype<ContainerType>(source->type_index) ||
           (Ref::_type_is_nullable && source->type_index == kTVMFFINone);
  }
  static Ref CopyFromAnyViewAfterCheck(const TVMFFIAny* source) {
    return details::ObjectUnsafe::RefFromBorrowed<Ref>(details::HandleIn(*source));
  }
  static Ref MoveFromAnyAfterCheck(TVMFFIAny* source) {
    TVMFFIObject* handle = details::HandleIn(*source);
    *source = TVMFFIAny{};
    return details::ObjectUnsafe::RefFromOwned<Ref>(handle);
  }
  static std::optional<Ref> TryCastFromAnyView(const TVMFFIAny* source) {
    if (!CheckAnyStrict(source)) return std::nullopt;
    return CopyFromAnyViewAfterCheck(source);
  }
  static std::string TypeStr() { return details::Concat({ContainerType::_type_key}); }
  static std::string TypeSchema() { return details::MakeSchema(ContainerType::_type_key); }
};

template <typename Ref>
struct TypeTraits<
    Ref, std::enable_if_t<std::is_base_of_v<ObjectRef, Ref> && use_default_type_traits_v<Ref>>>
    : ObjectRefTypeTraitsBase<Ref> {
  using DirectType = Ref;
  static bool Accepts(const TVMFFIAny* source) { return TypeTraits::CheckAnyStrict(source); }
  static Ref Convert(const TVMFFIAny* source) {
    return TypeTraits::CopyFromAnyViewAfterCheck(source);
  }
};

// Traits for a reference class that can also be read from `Fallbacks`.
template <typename Ref, typename... Fallbacks>
struct ObjectRefWithFallbackTraitsBase : ObjectRefTypeTraitsBase<Ref> {
  static std::optional<Ref> TryCastFromAnyView(const TVMFFIAny* source) {
    if (auto exact = ObjectRefTypeTraitsBase<Ref>::TryCastFromAnyView(source)) return exact;
    return FallbackOnlyTraitsBase<Ref, Fallbacks...>::TryCastFromAnyView(source);
  }
};

// `const T*` borrows an object; `T*` needs `T::_type_mutable`.
template <typename T>
struct TypeTraits<T*, std::enable_if_t<std::is_base_of_v<Object, T>>> : details::DirectTraits<T*> {
  static constexpr bool storage_enabled = false;
  static constexpr int32_t field_static_type_index = kTVMFFIObject;
  static constexpr const char* Name() { return T::_type_key; }
  static void CopyToAnyView(T* value, TVMFFIAny* out) {
    *out = details::TaggedObject(details::HeaderOf(value));
  }
  static void MoveToAny(T* value, TVMFFIAny* out) {
    CopyToAnyView(value, out);
    details::RetainValue(*out);
  }
  static bool Accepts(const TVMFFIAny* source) { return details::IsSubtype<T>(source->type_index); }
  static bool CheckAnyStrict(const TVMFFIAny* source) { return Accepts(source); }
  static T* Convert(const TVMFFIAny* source) {
    static_assert(std::is_const_v<T> || T::_type_mutable,
                  "take the object as `const T*`, or set T::_type_mutable");
    return details::ObjectAt<T>(source->v_obj);
  }
  static T* CopyFromAnyViewAfterCheck(const TVMFFIAny* source) { return Convert(source); }
};

namespace details {

// `Ptr` is ObjectPtr<T> or Arc<T>.
template <typename Ptr, typename T>
struct PointerTraits : DirectTraits<Ptr> {
  static constexpr bool kNullable = std::is_same_v<Ptr, ObjectPtr<T>>;
  static constexpr int32_t field_static_type_index = kTVMFFIObject;
  static constexpr const char* Name() { return T::_type_key; }
  static std::string TypeSchema() {
    return kNullable ? MakeSchema("Optional", {MakeSchema(Name())}) : MakeSchema(Name());
  }
  static void CopyToAnyView(const Ptr& value, TVMFFIAny* out) {
    *out = TaggedObject(HeaderOf(value.get()));
  }
  static void MoveToAny(Ptr value, TVMFFIAny* out) {
    *out = TaggedObject(ObjectUnsafe::MoveObjectPtrToTVMFFIObjectPtr(std::move(value)));
  }
  static bool Accepts(const TVMFFIAny* source) {
    return (kNullable && source->type_index == kTVMFFINone) || IsSubtype<T>(source->type_index);
  }
  static bool CheckAnyStrict(const TVMFFIAny* source) { return Accepts(source); }
  static Ptr Convert(const TVMFFIAny* source) {
    TVMFFIAny copy = *source;
    RetainValue(copy);
    return MoveFromAnyAfterCheck(&copy);
  }
  static Ptr CopyFromAnyViewAfterCheck(const TVMFFIAny* source) { return Convert(source); }
  static Ptr MoveFromAnyAfterCheck(TVMFFIAny* source) {
    ObjectPtr<T> owned = ObjectUnsafe::ObjectPtrFromOwned<T>(HandleIn(*source));
    *source = TVMFFIAny{};
    if constexpr (kNullable) {
      return owned;
    } else {
      return {UnsafeInit{}, std::move(owned)};
    }
  }
};

}  // namespace details

template <typename T>
struct TypeTraits<ObjectPtr<T>> : details::PointerTraits<ObjectPtr<T>, T> {};
template <typename T>
struct TypeTraits<Arc<T>> : details::PointerTraits<Arc<T>, T> {};

template <typename To, typename From>
inline constexpr bool type_subsumes_v<ObjectPtr<To>, ObjectPtr<From>> = std::is_base_of_v<To, From>;
template <typename To, typename From>
inline constexpr bool type_subsumes_v<ObjectPtr<To>, Arc<From>> = std::is_base_of_v<To, From>;
template <typename To, typename From>
inline constexpr bool type_subsumes_v<Arc<To>, Arc<From>> = std::is_base_of_v<To, From>;

namespace details {

template <typename T>
T StrictOrThrow(const TVMFFIAny* source) {
  if (!TypeTraits<T>::CheckAnyStrict(source)) {
    FailMismatch("Cannot treat type `", TypeTraits<T>::GetMismatchTypeInfo(source),
                 Concat({"` as type `", TypeTraits<T>::TypeStr(), "`"}));
  }
  return TypeTraits<T>::CopyFromAnyViewAfterCheck(source);
}

// The object behind a reference, a pointer, or anything else that converts to one.
template <typename T>
const void* IdentityOf(const T& value) {
  TVMFFIAny view;
  TypeTraits<T>::CopyToAnyView(value, &view);
  return HandleIn(view);
}

}  // namespace details

struct ObjectPtrHash {
  template <typename T>
  size_t operator()(const T& value) const {
    return reinterpret_cast<uintptr_t>(details::IdentityOf(value));
  }
};

struct ObjectPtrEqual {
  template <typename A, typename B>
  bool operator()(const A& a, const B& b) const {
    return details::IdentityOf(a) == details::IdentityOf(b);
  }
};

}  // namespace tvm::ffi
#endif  // TVM_FFI_OBJECT_H_
