// Variant<V...>: a value of one of several types, held as an Any.
#ifndef TVM_FFI_CONTAINER_VARIANT_H_
#define TVM_FFI_CONTAINER_VARIANT_H_

#include <tvm/ffi/any.h>
#include <tvm/ffi/container/container_details.h>
#include <tvm/ffi/optional.h>

namespace tvm::ffi {

template <typename... V>
class Variant {
  static_assert((TypeTraits<V>::storage_enabled && ...), "a Variant cannot hold this type");

 public:
  template <typename T, details::When<type_subsumes_v<Variant, T>> = 0>
  Variant(T value) : value_(std::move(value)) {}

  // A std::optional<T>, or a pointer if T is an object class. Nothing is converted.
  template <typename T>
  auto as() const {
    return value_.template as<T>();
  }
  template <typename T>
  T get() const& {
    return value_.template cast<T>();
  }
  template <typename T>
  T get() && {
    return std::move(value_).template cast<T>();
  }
  std::string GetTypeKey() const { return value_.GetTypeKey(); }
  bool same_as(const Variant& other) const { return value_.same_as(other.value_); }

 private:
  friend struct TypeTraits<Variant>;
  Variant(UnsafeInit, Any value) : value_(std::move(value)) {}
  Any value_;
};

template <typename... V, typename From>
inline constexpr bool type_subsumes_v<Variant<V...>, From> = (type_subsumes_v<V, From> || ...);
template <typename... V, typename... From>
inline constexpr bool type_subsumes_v<Variant<V...>, Variant<From...>> =
    (type_subsumes_v<Variant<V...>, From> && ...);

template <typename... V>
struct TypeTraits<Variant<V...>> : TypeTraitsBase {
  using Self = Variant<V...>;

  static void CopyToAnyView(const Self& value, TVMFFIAny* out) {
    *out = details::RawOf(value.value_);
  }
  static void MoveToAny(Self value, TVMFFIAny* out) {
    *out = details::Disown(std::move(value.value_));
  }
  static bool CheckAnyStrict(const TVMFFIAny* source) {
    return (TypeTraits<V>::CheckAnyStrict(source) || ...);
  }
  static Self CopyFromAnyViewAfterCheck(const TVMFFIAny* source) {
    return {UnsafeInit{}, details::ReadExactly<Any>(source)};
  }
  static Self MoveFromAnyAfterCheck(TVMFFIAny* source) {
    return {UnsafeInit{}, details::AnyUnsafe::MoveTVMFFIAnyToAny(source)};
  }
  static std::optional<Self> TryCastFromAnyView(const TVMFFIAny* source) {
    if (CheckAnyStrict(source)) return CopyFromAnyViewAfterCheck(source);
    details::OwnedValue converted;
    if (!(details::ConvertElement<V>(source, &converted) || ...)) return std::nullopt;
    return MoveFromAnyAfterCheck(&converted.raw);
  }
  static std::string TypeStr() {
    return details::GenericName("Variant", {TypeTraits<V>::TypeStr()...});
  }
  static std::string TypeSchema() { return details::SchemaOf<V...>("Variant"); }
};

}  // namespace tvm::ffi
#endif  // TVM_FFI_CONTAINER_VARIANT_H_
