// Element types.
#ifndef TVM_FFI_DTYPE_H_
#define TVM_FFI_DTYPE_H_

#include <tvm/ffi/function.h>

namespace tvm::ffi {

// Codes from here on are named by the global functions `dtype.get_custom_type_{code,name}`.
enum DLExtDataTypeCode { kDLExtCustomBegin = 129 };

namespace details {
inline DLDataType ParseDType(std::string_view text) {
  const TVMFFIByteArray bytes = ToByteArray(text);
  DLDataType dtype{};
  CheckStatus(TVMFFIDataTypeFromString(&bytes, &dtype));
  return dtype;
}
}  // namespace details

inline DLDataType StringToDLDataType(const String& text) {
  return details::ParseDType(details::ViewOf(text));
}

inline String DLDataTypeToString(DLDataType dtype) {
  TVMFFIAny text;
  details::CheckStatus(TVMFFIDataTypeToString(&dtype, &text));
  return TypeTraits<String>::MoveFromAnyAfterCheck(&text);
}

constexpr bool DTypeIsFloat(DLDataType dtype) {
  return dtype.code == kDLFloat || dtype.code == kDLBfloat ||
         (dtype.code >= kDLFloat8_e3m4 && dtype.code <= kDLFloat4_e2m1fn);
}
constexpr bool DTypeIsInt(DLDataType dtype) {
  return dtype.code == kDLInt || dtype.code == kDLUInt;
}
constexpr bool DTypeIsBool(DLDataType dtype) { return dtype.code == kDLBool; }

// The short spelling: `i32`, `u8`, `f16x4`, `bf16`, `f8_e4m3fn`.
inline std::string DTypeAbbrev(DLDataType dtype) {
  const String full = DLDataTypeToString(dtype);
  const std::string_view name = details::ViewOf(full);
  if (name.empty()) return details::Concat({"void"});
  if (!DTypeIsFloat(dtype) && !DTypeIsInt(dtype)) return full;
  return details::Concat({name.substr(0, dtype.code == kDLBfloat ? 2 : 1),
                          name.substr(name.find_first_of("0123456789"))});
}

template <>
struct TypeTraits<DLDataType> : details::ScalarTraits<DLDataType, kTVMFFIDataType> {
  static constexpr const char* Name() { return StaticTypeKey::kTVMFFIDataType; }
  static void CopyToAnyView(const DLDataType& dtype, TVMFFIAny* out) {
    uint64_t payload = 0;
    std::memcpy(&payload, &dtype, sizeof(dtype));
    *out = details::TaggedInt(kTVMFFIDataType, static_cast<int64_t>(payload));
  }
  static bool Accepts(const TVMFFIAny* source) {
    return CheckAnyStrict(source) || details::IsText(*source);
  }
  static DLDataType Convert(const TVMFFIAny* source) {
    return CheckAnyStrict(source) ? source->v_dtype : Parse(source);
  }

 private:
  TVM_FFI_NO_INLINE TVM_FFI_HIDDEN static DLDataType Parse(const TVMFFIAny* source) {
    return details::ParseDType(details::TextOf(*source));
  }
};

}  // namespace tvm::ffi

// DLDataType is global, so only global operators are found from every namespace.
constexpr bool operator==(const DLDataType& a, const DLDataType& b) {
  return a.code == b.code && a.bits == b.bits && a.lanes == b.lanes;
}
constexpr bool operator!=(const DLDataType& a, const DLDataType& b) { return !(a == b); }
inline std::ostream& operator<<(std::ostream& stream, DLDataType dtype) {
  return stream << ::tvm::ffi::DLDataTypeToString(dtype);
}

#endif  // TVM_FFI_DTYPE_H_
