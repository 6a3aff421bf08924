// AnyView borrows a value of any convertible type, and Any owns one.
#ifndef TVM_FFI_ANY_H_
#define TVM_FFI_ANY_H_

#include <tvm/ffi/details/key_hash.h>
#include <tvm/ffi/string.h>

#include <limits>

namespace tvm::ffi {
namespace details {

struct AnyUnsafe;

template <typename T>
constexpr bool kConvertible = TypeTraits<T>::convert_enabled;
// Whether a container can hold a T.
template <typename T>
constexpr bool kStorable = std::is_same_v<T, Any> || TypeTraits<T>::storage_enabled;

[[noreturn]] TVM_FFI_COLD TVM_FFI_HIDDEN inline void FailCast(
    const TVMFFIAny* source, std::string (*describe)(const TVMFFIAny*), std::string (*target)()) {
  FailMismatch("Cannot convert from type `", describe(source), Concat({"` to `", target(), "`"}));
}

template <typename T>
T CastValue(const TVMFFIAny* source);
template <typename T>
std::optional<T> TryCastValue(const TVMFFIAny* source);

// The readers of Any and AnyView, both of which start with the raw value.
template <typename Self>
class ValueReader {
 public:
  int32_t type_index() const noexcept { return raw()->type_index; }
  std::string GetTypeKey() const { return TypeIndexToTypeKey(type_index()); }
  bool operator==(std::nullptr_t) const noexcept { return type_index() == kTVMFFINone; }
  bool operator!=(std::nullptr_t) const noexcept { return type_index() != kTVMFFINone; }

  // Converts as a function's argument would.
  template <typename T>
  std::optional<T> try_cast() const {
    return TryCastValue<T>(raw());
  }

 protected:
  const TVMFFIAny* raw() const {
    return reinterpret_cast<const TVMFFIAny*>(static_cast<const Self*>(this));
  }
};

}  // namespace details

// Hide any function that takes or returns one by value. Under Apache's headers before 0.1.12 it was
// not passed in registers, and the dynamic linker could swap their function for ours.
class AnyView : public details::ValueReader<AnyView> {
 public:
  AnyView() = default;
  template <typename T, details::When<details::kConvertible<T>> = 0>
  AnyView(const T& value) {
    TypeTraits<T>::CopyToAnyView(value, &data_);
  }

  template <typename T>
  T cast() const {
    return details::CastValue<T>(&data_);
  }
  // Succeeds only where no conversion is needed.
  template <typename T, details::When<details::kConvertible<T>> = 0>
  std::optional<T> as() const {
    if (!TypeTraits<T>::CheckAnyStrict(&data_)) return std::nullopt;
    return TypeTraits<T>::CopyFromAnyViewAfterCheck(&data_);
  }
  template <typename T, details::When<std::is_base_of_v<Object, T>> = 0>
  const T* as() const {
    return details::IsSubtype<T>(data_.type_index) ? details::ObjectAt<T>(data_.v_obj) : nullptr;
  }

  void reset() { data_ = TVMFFIAny{}; }
  void swap(AnyView& other) noexcept { std::swap(data_, other.data_); }
  TVMFFIAny CopyToTVMFFIAny() const { return data_; }
  TVM_FFI_HIDDEN static AnyView CopyFromTVMFFIAny(TVMFFIAny raw) {
    AnyView view;
    view.data_ = raw;
    return view;
  }

 private:
  TVMFFIAny data_{};
};

class Any : public details::ValueReader<Any> {
 public:
  Any() = default;
  Any(const AnyView& view) : data_(view.CopyToTVMFFIAny()) {
    if (data_.raw.type_index >= kTVMFFIRawStr && data_.raw.type_index <= kTVMFFIObjectRValueRef) {
      const TVMFFIAny borrowed = data_.Take();
      details::CheckStatus(TVMFFIAnyViewToOwnedAny(&borrowed, &data_.raw));
    } else {
      details::RetainValue(data_.raw);
    }
  }
  template <typename T, details::When<details::kConvertible<T>> = 0>
  Any(T value) {
    TypeTraits<T>::MoveToAny(std::move(value), &data_.raw);
  }
  TVM_FFI_HIDDEN operator AnyView() const { return AnyView::CopyFromTVMFFIAny(data_.raw); }

  template <typename T>
  T cast() const& {
    return details::CastValue<T>(&data_.raw);
  }
  template <typename T>
  T cast() && {
    if constexpr (std::is_same_v<T, Any>) {
      return std::move(*this);
    } else {
      if constexpr (details::kStorable<T>) {
        if (TypeTraits<T>::CheckAnyStrict(&data_.raw)) {
          return TypeTraits<T>::MoveFromAnyAfterCheck(&data_.raw);
        }
      }
      return details::CastValue<T>(&data_.raw);
    }
  }

  // Succeeds only where no conversion is needed.
  template <typename T, details::When<details::kConvertible<T> || std::is_same_v<T, Any>> = 0>
  std::optional<T> as() const& {
    if constexpr (std::is_same_v<T, Any>) {
      return *this;
    } else {
      return AnyView(*this).as<T>();
    }
  }
  template <typename T, details::When<details::kStorable<T>> = 0>
  std::optional<T> as() && {
    if constexpr (std::is_same_v<T, Any>) {
      return std::move(*this);
    } else {
      if (!TypeTraits<T>::CheckAnyStrict(&data_.raw)) return std::nullopt;
      return TypeTraits<T>::MoveFromAnyAfterCheck(&data_.raw);
    }
  }
  template <typename T, details::When<std::is_base_of_v<Object, T>> = 0>
  const T* as() const& {
    return AnyView(*this).as<T>();
  }
  template <typename T>
  T as_or_throw() const {
    if constexpr (std::is_same_v<T, Any>) {
      return *this;
    } else {
      return details::StrictOrThrow<T>(&data_.raw);
    }
  }

  bool same_as(const Any& other) const noexcept {
    return details::SameBits(data_.raw, other.data_.raw);
  }
  bool same_as(const ObjectRef& other) const noexcept {
    return details::SameBits(data_.raw, details::TaggedObject(details::HandleOf(other)));
  }
  void reset() { data_.Adopt(TVMFFIAny{}); }
  void swap(Any& other) noexcept { std::swap(data_.raw, other.data_.raw); }

 private:
  friend struct details::AnyUnsafe;
  details::OwnedValue data_;
};

namespace details {

template <typename T>
std::optional<T> TryCastValue(const TVMFFIAny* source) {
  if constexpr (kIsAnyOrView<T>) {
    return T(AnyView::CopyFromTVMFFIAny(*source));
  } else {
    return TypeTraits<T>::TryCastFromAnyView(source);
  }
}

// The T that `source` converts to. Otherwise calls `fail`, which does not return.
template <typename T, typename OnMismatch>
TVM_FFI_INLINE T CastOr(const TVMFFIAny* source, const OnMismatch& fail) {
  if constexpr (kIsAnyOrView<T>) {
    return AnyView::CopyFromTVMFFIAny(*source);
  } else if constexpr (kHasDirectTraits<T>) {
    if (TVM_FFI_PREDICT_FALSE(!TypeTraits<T>::Accepts(source))) fail();
    return TypeTraits<T>::Convert(source);
  } else {
    static_assert(kConvertible<T>, "this type cannot cross the ABI: it has no TypeTraits");
    auto value = TypeTraits<T>::TryCastFromAnyView(source);
    if (TVM_FFI_PREDICT_FALSE(!value)) fail();
    return *std::move(value);
  }
}

template <typename T>
T CastValue(const TVMFFIAny* source) {
  return CastOr<T>(source, [=] {
    if constexpr (kConvertible<T>) {
      FailCast(source, TypeTraits<T>::GetMismatchTypeInfo, TypeTraits<T>::TypeStr);
    }
  });
}

// The strict test and read, for a T that may also be Any.
template <typename T>
bool IsExactly([[maybe_unused]] const TVMFFIAny* source) {
  if constexpr (std::is_same_v<T, Any>) {
    return true;
  } else {
    return TypeTraits<T>::CheckAnyStrict(source);
  }
}
template <typename T>
T ReadExactly(const TVMFFIAny* source) {
  if constexpr (std::is_same_v<T, Any>) {
    return *reinterpret_cast<const Any*>(source);
  } else {
    return TypeTraits<T>::CopyFromAnyViewAfterCheck(source);
  }
}

template <typename T>
bool CanCast([[maybe_unused]] const TVMFFIAny* source) {
  if constexpr (kIsAnyOrView<T>) {
    return true;
  } else if constexpr (kHasDirectTraits<T>) {
    return TypeTraits<T>::Accepts(source);
  } else {
    return TypeTraits<T>::TryCastFromAnyView(source).has_value();
  }
}

template <typename T>
std::string DescribeMismatch(const TVMFFIAny* source) {
  if constexpr (kIsAnyOrView<T>) {
    return TypeTraitsBase::GetMismatchTypeInfo(source);
  } else {
    return TypeTraits<T>::GetMismatchTypeInfo(source);
  }
}

struct AnyUnsafe {
  static const TVMFFIAny* TVMFFIAnyPtrFromAny(const Any& value) { return &value.data_.raw; }
  static TVMFFIAny MoveAnyToTVMFFIAny(Any&& value) { return value.data_.Take(); }
  static Any MoveTVMFFIAnyToAny(TVMFFIAny* owned) {
    Any value;
    StoreValue(*owned, &value.data_.raw);
    *owned = TVMFFIAny{};
    return value;
  }
  template <typename T>
  static bool CheckAnyStrict(const Any& value) {
    return IsExactly<T>(&value.data_.raw);
  }
  template <typename T>
  static T CopyFromAnyViewAfterCheck(const Any& value) {
    return ReadExactly<T>(&value.data_.raw);
  }
  template <typename T>
  static T MoveFromAnyAfterCheck(Any&& value) {
    if constexpr (std::is_same_v<T, Any>) {
      return std::move(value);
    } else {
      return TypeTraits<T>::MoveFromAnyAfterCheck(&value.data_.raw);
    }
  }
  template <typename T>
  static std::string GetMismatchTypeInfo(const Any& value) {
    return DescribeMismatch<T>(&value.data_.raw);
  }
};

inline const TVMFFIAny& RawOf(const Any& value) { return *AnyUnsafe::TVMFFIAnyPtrFromAny(value); }
inline TVMFFIAny Disown(Any value) { return AnyUnsafe::MoveAnyToTVMFFIAny(std::move(value)); }
inline Any Own(TVMFFIAny owned) { return AnyUnsafe::MoveTVMFFIAnyToAny(&owned); }

}  // namespace details

// Hash and equality of keys: text by content, objects by identity or their type's hooks, and the
// rest by bits.
struct AnyHash {
  uint64_t operator()(const Any& key) const { return details::HashKey(details::RawOf(key)); }
};
struct AnyEqual {
  bool operator()(const Any& a, const Any& b) const {
    return details::SameKey(details::RawOf(a), details::RawOf(b));
  }
};

}  // namespace tvm::ffi

namespace tvm {
using ffi::Any;
using ffi::AnyView;
}  // namespace tvm

#endif  // TVM_FFI_ANY_H_
