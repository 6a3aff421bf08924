// Expected<T>: a value or an Error, for callers that would rather not catch.
#ifndef TVM_FFI_EXPECTED_H_
#define TVM_FFI_EXPECTED_H_

#include <tvm/ffi/any.h>

namespace tvm::ffi {

// Marks an error on its way into an Expected.
template <typename E = Error>
class Unexpected {
  static_assert(std::is_base_of_v<Error, E>, "an Expected can only fail with an Error");

 public:
  explicit Unexpected(E error) : error_(std::move(error)) {}
  const E& error() const& noexcept { return error_; }
  E&& error() && noexcept { return std::move(error_); }

 private:
  E error_;
};

// One Any. Returned from a function, its Error is an ordinary result and is not raised.
template <typename T>
class Expected {
  static_assert(!std::is_same_v<T, Error>,
                "an Expected<Error> could not tell success from failure");
  using Value = std::conditional_t<std::is_void_v<T>, std::nullptr_t, T>;
  template <typename U>
  using WhenValue =
      details::When<std::conjunction_v<std::negation<std::is_same<std::decay_t<U>, Expected>>,
                                       std::negation<std::is_base_of<Error, std::decay_t<U>>>,
                                       std::is_convertible<U, Value>>>;

 public:
  template <typename U = T, details::When<std::is_void_v<U>> = 0>
  Expected() {}  // NOLINT(modernize-use-equals-default): a template cannot be defaulted.
  template <typename U = Value, WhenValue<U> = 0>
  Expected(U&& value) : data_(static_cast<Value>(std::forward<U>(value))) {}
  Expected(Error error) : data_(std::move(error)) {}
  template <typename E>
  Expected(Unexpected<E> failure) : data_(std::move(failure).error()) {}

  bool is_err() const noexcept { return type_index() == kTVMFFIError; }
  bool is_ok() const noexcept { return !is_err(); }
  bool has_value() const noexcept { return is_ok(); }
  int32_t type_index() const noexcept { return data_.type_index(); }

  // Throws the error, if that is what is held.
  T value() const& { return Expected(*this).value(); }
  T value() && {
    if (TVM_FFI_PREDICT_FALSE(is_err())) throw error();
    if constexpr (details::kStorable<T>) {
      return details::AnyUnsafe::MoveFromAnyAfterCheck<T>(std::move(data_));
    } else if constexpr (!std::is_void_v<T>) {
      return data_.cast<T>();
    }
  }
  template <typename U = Value>
  Value value_or(U&& fallback) const {
    return is_ok() ? value() : Value(std::forward<U>(fallback));
  }
  Error error() const {
    if (is_ok()) details::Fail("RuntimeError", {"Bad expected access: contains value, not error"});
    return details::ObjectUnsafe::RefFromBorrowed<Error>(details::RawOf(data_).v_obj);
  }

 private:
  friend struct TypeTraits<Expected>;
  Expected(UnsafeInit, Any data) : data_(std::move(data)) {}
  Any data_;
};

template <typename T>
struct TypeTraits<Expected<T>> : TypeTraitsBase {
  using Value = typename Expected<T>::Value;

  static void CopyToAnyView(const Expected<T>& source, TVMFFIAny* out) {
    *out = details::RawOf(source.data_);
  }
  static void MoveToAny(Expected<T> source, TVMFFIAny* out) {
    *out = details::Disown(std::move(source.data_));
  }
  static bool CheckAnyStrict(const TVMFFIAny* source) {
    return source->type_index == kTVMFFIError || details::IsExactly<Value>(source);
  }
  static Expected<T> CopyFromAnyViewAfterCheck(const TVMFFIAny* source) {
    return {UnsafeInit{}, AnyView::CopyFromTVMFFIAny(*source)};
  }
  static Expected<T> MoveFromAnyAfterCheck(TVMFFIAny* source) {
    return {UnsafeInit{}, details::AnyUnsafe::MoveTVMFFIAnyToAny(source)};
  }
  static std::optional<Expected<T>> TryCastFromAnyView(const TVMFFIAny* source) {
    if (source->type_index == kTVMFFIError) return CopyFromAnyViewAfterCheck(source);
    auto value = details::TryCastValue<Value>(source);
    if (!value) return std::nullopt;
    return Expected<T>(UnsafeInit{}, Any(*std::move(value)));
  }
  static std::string GetMismatchTypeInfo(const TVMFFIAny* source) {
    return details::DescribeMismatch<Value>(source);
  }
  static std::string TypeStr() {
    return details::GenericName("Expected", {details::Type2Str<T>::v()});
  }
  static std::string TypeSchema() {
    return details::MakeSchema("Expected", {details::TypeSchema<T>::v(),
                                            details::MakeSchema(StaticTypeKey::kTVMFFIError)});
  }
};

namespace details {

// The outcome of a safe call, as an Expected.
template <typename T>
Expected<T> ExpectResult(int status, const TVMFFIAny* result) {
  if (status != 0) return ObjectUnsafe::RefFromOwned<Error>(TakeRaised(status));
  if (auto outcome = TryCastValue<Expected<T>>(result)) return *std::move(outcome);
  return ObjectUnsafe::RefFromOwned<Error>(
      NewErrorHere("TypeError", {"CallExpected: result type mismatch, expected ", Type2Str<T>::v(),
                                 ", but got ", DescribeMismatch<Expected<T>>(result)}));
}

}  // namespace details
}  // namespace tvm::ffi
#endif  // TVM_FFI_EXPECTED_H_
