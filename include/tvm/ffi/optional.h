// Optional<T>, in three layouts: one pointer for references, an Any for other types that containers
// can hold, and a std::optional for the rest.
#ifndef TVM_FFI_OPTIONAL_H_
#define TVM_FFI_OPTIONAL_H_

#include <tvm/ffi/any.h>

namespace tvm::ffi {

template <typename T, typename = void>
class Optional;

namespace details {

template <typename T>
constexpr bool kIsOptional = false;
template <typename T>
constexpr bool kIsOptional<Optional<T>> = true;

[[noreturn]] TVM_FFI_COLD TVM_FFI_HIDDEN inline void FailEmptyOptional() {
  Fail("RuntimeError", {"Back optional access: the Optional holds no value"});
}

// Each layout has `has_value`, `*`, and constructors from nothing and from a T.
template <typename T>
class OptionalInPlace {
 public:
  OptionalInPlace() = default;
  explicit OptionalInPlace(T value) : value_(std::move(value)) {}
  bool has_value() const noexcept { return value_.has_value(); }
  T& operator*() & { return *value_; }
  const T& operator*() const& { return *value_; }
  T&& operator*() && { return *std::move(value_); }

 private:
  std::optional<T> value_;
};

template <typename T>
class OptionalInAny {
 public:
  OptionalInAny() = default;
  explicit OptionalInAny(T value) : value_(std::move(value)) {}
  bool has_value() const noexcept { return value_ != nullptr; }
  T operator*() const& { return ReadExactly<T>(&RawOf(value_)); }
  T operator*() && { return AnyUnsafe::MoveFromAnyAfterCheck<T>(std::move(value_)); }
  template <typename U>
  auto as() const {
    return value_.as<U>();
  }
  bool same_as(const OptionalInAny& other) const { return value_.same_as(other.value_); }

 private:
  Any value_;
};

template <typename T>
class OptionalRef : public ObjectRef {
 public:
  using ContainerType = typename T::ContainerType;
  static constexpr bool _type_container_is_exact = T::_type_container_is_exact;
  OptionalRef() = default;
  explicit OptionalRef(T value) : ObjectRef(std::move(value)) {}
  bool has_value() const noexcept { return defined(); }
  T operator*() const& { return ObjectUnsafe::RefFromBorrowed<T>(HandleOf(*this)); }
  T operator*() && { return ObjectUnsafe::ObjectRefFromObjectPtr<T>(std::move(data_)); }
  const ContainerType* get() const { return static_cast<const ContainerType*>(data_.get()); }
};

// T is an ObjectPtr<Pointee>, or a class that derives from it and adds nothing.
template <typename T, typename Pointee = std::remove_pointer_t<decltype(std::declval<T>().get())>>
class OptionalPtr : public ObjectPtr<Pointee> {
 public:
  OptionalPtr() = default;
  explicit OptionalPtr(T value) : ObjectPtr<Pointee>(std::move(value)) {}
  bool has_value() const noexcept { return this->handle_ != nullptr; }
  T operator*() const {
    const TVMFFIAny view = TaggedObject(this->handle_);
    return ReadExactly<T>(&view);
  }
};

template <typename T>
auto ChooseOptionalLayout() {
  if constexpr (std::is_base_of_v<ObjectRef, T>) {
    return static_cast<OptionalRef<T>*>(nullptr);
  } else if constexpr (std::is_base_of_v<StrongHandle, T>) {
    return static_cast<OptionalPtr<T>*>(nullptr);
  } else if constexpr (TypeTraits<T>::storage_enabled) {
    return static_cast<OptionalInAny<T>*>(nullptr);
  } else {
    return static_cast<OptionalInPlace<T>*>(nullptr);
  }
}
template <typename T>
using OptionalLayout = std::remove_pointer_t<decltype(ChooseOptionalLayout<T>())>;

template <typename U>
constexpr bool kMeansEmpty = std::is_same_v<U, std::nullopt_t> || std::is_null_pointer_v<U>;

}  // namespace details

template <typename T, typename>
class Optional : public details::OptionalLayout<T> {
  using Layout = details::OptionalLayout<T>;
  template <typename U>
  using WhenValue =
      details::When<!details::kIsOptional<std::decay_t<U>> &&
                    !details::kMeansEmpty<std::decay_t<U>> && !std::is_same_v<std::decay_t<U>, T> &&
                    std::is_convertible_v<U, T>>;

 public:
  Optional() = default;
  Optional(std::nullopt_t) {}
  template <typename Null, details::When<std::is_null_pointer_v<Null>> = 0>
  Optional(Null) {}
  explicit Optional(UnsafeInit) {}
  Optional(T value) : Layout(std::move(value)) {}
  template <typename U, WhenValue<U> = 0>
  Optional(U&& value) : Optional(Implicitly(std::forward<U>(value))) {}
  template <typename U, details::When<std::is_same_v<U, T>> = 0>
  Optional(std::optional<U> value) : Optional(value ? Optional(*std::move(value)) : Optional()) {}
  template <typename U, details::When<!std::is_same_v<U, T> && type_subsumes_v<T, U>> = 0>
  Optional(Optional<U> value) : Optional(value ? Optional(T(*std::move(value))) : Optional()) {}

  explicit operator bool() const noexcept { return this->has_value(); }

  decltype(auto) value() & { return *Checked(); }
  decltype(auto) value() const& { return *const_cast<const Optional&>(Checked()); }
  decltype(auto) value() && { return *std::move(Checked()); }
  template <typename U = T>
  T value_or(U&& fallback) const {
    return this->has_value() ? T(**this) : T(std::forward<U>(fallback));
  }

  // `other` is an Optional, a value, nullopt or nullptr.
  template <typename U>
  bool operator==(const U& other) const {
    if constexpr (details::kMeansEmpty<U>) {
      return !this->has_value();
    } else if constexpr (details::kIsOptional<U>) {
      return other.has_value() ? *this == *other : !this->has_value();
    } else {
      return this->has_value() && **this == other;
    }
  }
  template <typename U>
  bool operator!=(const U& other) const {
    return !(this->operator==(other));
  }

 private:
  static T Implicitly(T value) { return value; }
  Optional& Checked() const {
    if (TVM_FFI_PREDICT_FALSE(!this->has_value())) details::FailEmptyOptional();
    return const_cast<Optional&>(*this);
  }
};

template <typename U, typename T, details::When<!details::kIsOptional<U>> = 0>
bool operator==(const U& other, const Optional<T>& optional) {
  return optional.operator==(other);
}
template <typename U, typename T, details::When<!details::kIsOptional<U>> = 0>
bool operator!=(const U& other, const Optional<T>& optional) {
  return optional.operator!=(other);
}

template <typename T>
inline constexpr bool use_default_type_traits_v<Optional<T>> = false;

template <typename To, typename From>
inline constexpr bool type_subsumes_v<Optional<To>, From> = type_subsumes_v<To, From>;
template <typename To, typename From>
inline constexpr bool type_subsumes_v<Optional<To>, Optional<From>> = type_subsumes_v<To, From>;

namespace details {

// Serves any `Maybe` that behaves as an optional T.
template <typename Maybe, typename T>
struct OptionalTraits : TypeTraitsBase {
  using DirectType = std::conditional_t<kHasDirectTraits<T>, Maybe, void>;
  static constexpr bool storage_enabled = TypeTraits<T>::storage_enabled;
  static constexpr bool needs_owner = kNeedsOwner<T>;

  static void CopyToAnyView(const Maybe& value, TVMFFIAny* out) {
    *out = TVMFFIAny{};
    if (value.has_value()) TypeTraits<T>::CopyToAnyView(*value, out);
  }
  static void MoveToAny(Maybe value, TVMFFIAny* out) {
    *out = TVMFFIAny{};
    if (value.has_value()) TypeTraits<T>::MoveToAny(*std::move(value), out);
  }
  static bool CheckAnyStrict(const TVMFFIAny* source) {
    return IsNone(source) || TypeTraits<T>::CheckAnyStrict(source);
  }
  static Maybe CopyFromAnyViewAfterCheck(const TVMFFIAny* source) {
    return IsNone(source) ? Maybe() : Maybe(TypeTraits<T>::CopyFromAnyViewAfterCheck(source));
  }
  static Maybe MoveFromAnyAfterCheck(TVMFFIAny* source) {
    return IsNone(source) ? Maybe() : Maybe(TypeTraits<T>::MoveFromAnyAfterCheck(source));
  }
  static bool Accepts(const TVMFFIAny* source) { return IsNone(source) || CanCast<T>(source); }
  static Maybe Convert(const TVMFFIAny* source) {
    return IsNone(source) ? Maybe() : Maybe(TypeTraits<T>::Convert(source));
  }
  static std::optional<Maybe> TryCastFromAnyView(const TVMFFIAny* source) {
    if (IsNone(source)) return std::optional<Maybe>(std::in_place);
    auto value = TypeTraits<T>::TryCastFromAnyView(source);
    if (!value) return std::nullopt;
    return std::optional<Maybe>(std::in_place, *std::move(value));
  }
  static std::string GetMismatchTypeInfo(const TVMFFIAny* source) {
    return TypeTraits<T>::GetMismatchTypeInfo(source);
  }

 private:
  static bool IsNone(const TVMFFIAny* source) { return source->type_index == kTVMFFINone; }
};

}  // namespace details

template <typename T>
struct TypeTraits<Optional<T>> : details::OptionalTraits<Optional<T>, T> {
  static std::string TypeStr() {
    return details::GenericName("Optional", {TypeTraits<T>::TypeStr()});
  }
  static std::string TypeSchema() {
    return details::MakeSchema("Optional", {TypeTraits<T>::TypeSchema()});
  }
};

}  // namespace tvm::ffi
#endif  // TVM_FFI_OPTIONAL_H_
