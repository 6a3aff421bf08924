// How C++ types turn into ABI values and back, and the rules for scalars.
#ifndef TVM_FFI_TYPE_TRAITS_H_
#define TVM_FFI_TYPE_TRAITS_H_

#include <tvm/ffi/details/exception.h>

#include <cstring>
#include <optional>
#include <string>
#include <type_traits>

namespace tvm::ffi {

// Specialise this, deriving from TypeTraitsBase, to let a type cross the ABI.
template <typename, typename>
struct TypeTraits {
  static constexpr bool convert_enabled = false;
  static constexpr bool storage_enabled = false;  // Whether containers can hold the type.
};

struct TypeTraitsBase {
  static constexpr bool convert_enabled = true;
  static constexpr bool storage_enabled = true;
  static constexpr int32_t field_static_type_index = kTVMFFIAny;
  // Describes a value that was refused.
  static std::string GetMismatchTypeInfo(const TVMFFIAny* source) {
    return TypeIndexToTypeKey(source->type_index);
  }
};

// A bool that does not accept integers.
class StrictBool {
 public:
  StrictBool(bool value) : value_(value) {}
  operator bool() const { return value_; }

 private:
  bool value_;
};

namespace details {

// Marks the description of a value that has the right type but does not fit.
constexpr const char* kOutOfRange = ", which is out of range for ";

inline const char* MismatchKind(const std::string& got) {
  return std::strstr(got.c_str(), kOutOfRange) == nullptr ? "TypeError" : "OverflowError";
}

// Raises for a refused value: `{lead}{got}{tail}`.
[[noreturn]] TVM_FFI_COLD TVM_FFI_HIDDEN inline void FailMismatch(std::string_view lead,
                                                                  const std::string& got,
                                                                  std::string_view tail) {
  Fail(MismatchKind(got), {lead, got, tail});
}

// `lead`, the items with `separator` between them, then `tail`.
TVM_FFI_COLD TVM_FFI_HIDDEN inline std::string Join(std::string_view lead,
                                                    std::initializer_list<std::string_view> items,
                                                    const char* separator, const char* tail) {
  std::string text = Concat({lead});
  for (const std::string_view& item : items) {
    if (&item != items.begin()) text.append(separator);
    text.append(item.data(), item.size());
  }
  text.append(tail);
  return text;
}

// `Name<A, B>`.
TVM_FFI_COLD TVM_FFI_HIDDEN inline std::string GenericName(
    const char* name, std::initializer_list<std::string_view> args) {
  return Join(Concat({name, "<"}), args, ", ", ">");
}

// The JSON schema of a type whose arguments have the schemas `args`.
TVM_FFI_COLD TVM_FFI_HIDDEN inline std::string MakeSchema(
    const char* type, std::initializer_list<std::string_view> args = {}) {
  if (args.size() == 0) return Concat({R"({"type":")", type, R"("})"});
  return Join(Concat({R"({"type":")", type, R"(","args":[)"}), args, ",", "]}");
}

// Completes traits that are written as a test and a conversion, `Accepts` and `Convert`. Calls use
// these two directly, because every std::optional<T> costs compile time.
template <typename T>
struct DirectTraits : TypeTraitsBase {
  using DirectType = T;
  // Traits give either a Name, or their own TypeStr and TypeSchema.
  static constexpr const char* Name() { return ""; }
  static std::optional<T> TryCastFromAnyView(const TVMFFIAny* source) {
    if (!TypeTraits<T>::Accepts(source)) return std::nullopt;
    return TypeTraits<T>::Convert(source);
  }
  static std::string TypeStr() { return Concat({TypeTraits<T>::Name()}); }
  static std::string TypeSchema() { return MakeSchema(TypeTraits<T>::Name()); }
};

// The same, for a type that owns nothing and has the tag `kTag`.
template <typename T, int32_t kTag>
struct ScalarTraits : DirectTraits<T> {
  static constexpr int32_t field_static_type_index = kTag;
  static void MoveToAny(T value, TVMFFIAny* out) { TypeTraits<T>::CopyToAnyView(value, out); }
  static bool CheckAnyStrict(const TVMFFIAny* source) { return source->type_index == kTag; }
  static bool Accepts(const TVMFFIAny* source) { return source->type_index == kTag; }
  static T CopyFromAnyViewAfterCheck(const TVMFFIAny* source) {
    return TypeTraits<T>::Convert(source);
  }
  static T MoveFromAnyAfterCheck(TVMFFIAny* source) { return TypeTraits<T>::Convert(source); }
};

template <typename T, typename = void>
constexpr bool kHasDirectTraits = false;
template <typename T>
constexpr bool kHasDirectTraits<T, std::void_t<typename TypeTraits<T>::DirectType>> =
    std::is_same_v<typename TypeTraits<T>::DirectType, T>;

// Whether a T has no borrowed form, so that a caller has to hold an Any of it.
template <typename T, typename = void>
constexpr bool kNeedsOwner = false;
template <typename T>
constexpr bool kNeedsOwner<T, std::enable_if_t<TypeTraits<T>::needs_owner>> = true;

template <typename T>
constexpr bool kIsAnyOrView = std::is_same_v<T, Any> || std::is_same_v<T, AnyView>;

// The names of void, Any and AnyView, which have no traits.
template <typename T>
constexpr const char* kPlainName = std::is_void_v<T>        ? "void"
                                   : std::is_same_v<T, Any> ? "Any"
                                                            : "AnyView";

template <typename T>
struct Type2Str {
  static std::string v() {
    if constexpr (std::is_void_v<T> || kIsAnyOrView<Plain<T>>) {
      return Concat({kPlainName<Plain<T>>});
    } else {
      return TypeTraits<Plain<T>>::TypeStr();
    }
  }
};

template <typename T>
struct TypeSchema {
  static std::string v() {
    if constexpr (std::is_void_v<T>) {
      return MakeSchema("None");
    } else if constexpr (kIsAnyOrView<Plain<T>>) {
      return MakeSchema("Any");
    } else {
      return TypeTraits<Plain<T>>::TypeSchema();
    }
  }
};

using SchemaMaker = std::string (*)();

// `args` ends with a null.
TVM_FFI_COLD TVM_FFI_HIDDEN inline std::string MakeSchemaFrom(const char* type,
                                                              const SchemaMaker* args) {
  if (*args == nullptr) return MakeSchema(type);
  std::string list = (*args)();
  while (*++args != nullptr) list.append(",").append((*args)());
  return MakeSchema(type, {list});
}

// The schema of a type with the arguments Args, as a table that costs no code.
template <typename... Args>
TVM_FFI_INLINE std::string SchemaOf(const char* type) {
  const SchemaMaker args[] = {TypeSchema<Plain<Args>>::v..., nullptr};
  return MakeSchemaFrom(type, args);
}

inline bool IsIntOrBool(const TVMFFIAny* value) {
  return value->type_index == kTVMFFIInt || value->type_index == kTVMFFIBool;
}

TVM_FFI_COLD TVM_FFI_HIDDEN inline std::string DescribeNonInteger(const TVMFFIAny* source,
                                                                  bool is_signed, size_t bytes) {
  if (source->type_index != kTVMFFIInt) return TypeIndexToTypeKey(source->type_index);
  return Concat({"int ", Decimal(source->v_int64), kOutOfRange, is_signed ? "int" : "uint",
                 Decimal(bytes * 8)});
}

// T is stored as the integer type Int. No conversion changes a value.
template <typename T, typename Int>
struct IntegerTraits : ScalarTraits<T, kTVMFFIInt> {
  static_assert(sizeof(Int) <= sizeof(int64_t), "integers cross the ABI in 64 bits");
  static constexpr const char* Name() { return StaticTypeKey::kTVMFFIInt; }
  static void CopyToAnyView(const T& value, TVMFFIAny* out) {
    const auto wide = static_cast<int64_t>(value);
    if constexpr (std::is_unsigned_v<Int> && sizeof(Int) == sizeof(int64_t)) {
      if (wide < 0) {
        Fail("OverflowError", {"Integer value ", Decimal(static_cast<Int>(value)),
                               " is too large to fit in int64_t."});
      }
    }
    *out = TaggedInt(kTVMFFIInt, wide);
  }
  static bool Fits(int64_t value) {
    return static_cast<int64_t>(static_cast<Int>(value)) == value &&
           (std::is_signed_v<Int> || value >= 0);
  }
  static bool CheckAnyStrict(const TVMFFIAny* source) {
    return source->type_index == kTVMFFIInt && Fits(source->v_int64);
  }
  static bool Accepts(const TVMFFIAny* source) {
    return IsIntOrBool(source) && Fits(source->v_int64);
  }
  static T Convert(const TVMFFIAny* source) { return static_cast<T>(source->v_int64); }
  static std::string GetMismatchTypeInfo(const TVMFFIAny* source) {
    return DescribeNonInteger(source, std::is_signed_v<Int>, sizeof(Int));
  }
};

}  // namespace details

template <>
struct TypeTraits<std::nullptr_t> : details::ScalarTraits<std::nullptr_t, kTVMFFINone> {
  static constexpr const char* Name() { return StaticTypeKey::kTVMFFINone; }
  static void CopyToAnyView(std::nullptr_t, TVMFFIAny* out) { *out = TVMFFIAny{}; }
  static std::nullptr_t Convert(const TVMFFIAny*) { return nullptr; }
};

template <>
struct TypeTraits<bool> : details::ScalarTraits<bool, kTVMFFIBool> {
  static constexpr const char* Name() { return StaticTypeKey::kTVMFFIBool; }
  static void CopyToAnyView(bool value, TVMFFIAny* out) {
    *out = details::TaggedInt(kTVMFFIBool, value ? 1 : 0);
  }
  static bool Accepts(const TVMFFIAny* source) { return details::IsIntOrBool(source); }
  static bool Convert(const TVMFFIAny* source) { return source->v_int64 != 0; }
};

template <>
struct TypeTraits<StrictBool> : details::ScalarTraits<StrictBool, kTVMFFIBool> {
  static constexpr const char* Name() { return StaticTypeKey::kTVMFFIBool; }
  static void CopyToAnyView(StrictBool value, TVMFFIAny* out) {
    TypeTraits<bool>::CopyToAnyView(value, out);
  }
  static StrictBool Convert(const TVMFFIAny* source) { return source->v_int64 != 0; }
};

template <typename T>
struct TypeTraits<T, std::enable_if_t<std::is_integral_v<T>>> : details::IntegerTraits<T, T> {};

template <typename T>
struct TypeTraits<T, std::enable_if_t<std::is_enum_v<T>>>
    : details::IntegerTraits<T, std::underlying_type_t<T>> {};

template <typename T>
struct TypeTraits<T, std::enable_if_t<std::is_floating_point_v<T>>>
    : details::ScalarTraits<T, kTVMFFIFloat> {
  static constexpr const char* Name() { return StaticTypeKey::kTVMFFIFloat; }
  static void CopyToAnyView(T value, TVMFFIAny* out) {
    *out = details::TaggedInt(kTVMFFIFloat, 0);
    out->v_float64 = static_cast<double>(value);
  }
  static bool Accepts(const TVMFFIAny* source) {
    return source->type_index == kTVMFFIFloat || details::IsIntOrBool(source);
  }
  static T Convert(const TVMFFIAny* source) {
    return source->type_index == kTVMFFIFloat ? static_cast<T>(source->v_float64)
                                              : static_cast<T>(source->v_int64);
  }
};

template <>
struct TypeTraits<void*> : details::ScalarTraits<void*, kTVMFFIOpaquePtr> {
  static constexpr const char* Name() { return StaticTypeKey::kTVMFFIOpaquePtr; }
  static void CopyToAnyView(void* value, TVMFFIAny* out) {
    *out = details::TaggedPtr(kTVMFFIOpaquePtr, value);
  }
  static bool Accepts(const TVMFFIAny* source) {
    return source->type_index == kTVMFFIOpaquePtr || source->type_index == kTVMFFINone;
  }
  static void* Convert(const TVMFFIAny* source) {
    return source->type_index == kTVMFFINone ? nullptr : source->v_ptr;
  }
};

template <>
struct TypeTraits<DLTensor*> : details::DirectTraits<DLTensor*> {
  static constexpr bool storage_enabled = false;
  static constexpr int32_t field_static_type_index = kTVMFFIDLTensorPtr;
  static constexpr const char* Name() { return StaticTypeKey::kTVMFFIDLTensorPtr; }
  static void CopyToAnyView(DLTensor* value, TVMFFIAny* out) {
    *out = details::TaggedPtr(value != nullptr ? kTVMFFIDLTensorPtr : kTVMFFINone, value);
  }
  static void MoveToAny(DLTensor*, TVMFFIAny*) {
    details::Fail("RuntimeError", {"A DLTensor* owns nothing, so it cannot be kept in an Any. "
                                   "Use a Tensor."});
  }
  static bool CheckAnyStrict(const TVMFFIAny* source) {
    return source->type_index == kTVMFFIDLTensorPtr;
  }
  static bool Accepts(const TVMFFIAny* source) {
    return source->type_index == kTVMFFITensor ||
           (CheckAnyStrict(source) && source->v_ptr != nullptr);
  }
  static DLTensor* Convert(const TVMFFIAny* source) {
    return CheckAnyStrict(source) ? static_cast<DLTensor*>(source->v_ptr)
                                  : TVMFFITensorGetDLTensorPtr(source->v_obj);
  }
  static DLTensor* CopyFromAnyViewAfterCheck(const TVMFFIAny* source) { return Convert(source); }
};

// Traits that read a T from the first of `Fallbacks` that fits, through the specialisation's
// `ConvertFallbackValue`.
template <typename T, typename... Fallbacks>
struct FallbackOnlyTraitsBase : TypeTraitsBase {
  static_assert((!std::is_same_v<Fallbacks, bool> && ...),
                "bool would also take integers: use StrictBool as the fallback");
  static constexpr bool storage_enabled = false;
  static std::optional<T> TryCastFromAnyView(const TVMFFIAny* source) {
    std::optional<T> result;
    static_cast<void>((TryFallback<Fallbacks>(source, &result) || ...));
    return result;
  }

 private:
  template <typename Fallback>
  static bool TryFallback(const TVMFFIAny* source, std::optional<T>* result) {
    auto value = TypeTraits<Fallback>::TryCastFromAnyView(source);
    if (!value) return false;
    result->emplace(TypeTraits<T>::ConvertFallbackValue(*std::move(value)));
    return true;
  }
};

// Whether every `From` is a `To` as it stands, so that containers of them can share storage.
template <typename To, typename From>
inline constexpr bool type_subsumes_v =
    std::is_same_v<To, From> || std::is_same_v<To, Any> || std::is_base_of_v<To, From>;

}  // namespace tvm::ffi

#endif  // TVM_FFI_TYPE_TRAITS_H_
