// `tvm_ffi::dtype_trait<T>::value` is the DLDataType of the C++ type T.
#ifndef TVM_FFI_EXTRA_DTYPE_H_
#define TVM_FFI_EXTRA_DTYPE_H_

#include <dlpack/dlpack.h>

#include <type_traits>

namespace tvm_ffi {

template <typename T>
struct dtype_trait {};
template <typename T>
struct dtype_trait<const T> : dtype_trait<T> {};
template <typename T>
struct dtype_trait<volatile T> : dtype_trait<T> {};
template <typename T>
struct dtype_trait<const volatile T> : dtype_trait<T> {};

}  // namespace tvm_ffi

#define TVM_FFI_DTYPE_TRAIT(T, code, bits, lanes)            \
  template <>                                                \
  struct tvm_ffi::dtype_trait<T> {                           \
    static constexpr DLDataType value = {code, bits, lanes}; \
  };
#define TVM_FFI_INTEGER_TRAITS(T)                         \
  TVM_FFI_DTYPE_TRAIT(signed T, kDLInt, 8 * sizeof(T), 1) \
  TVM_FFI_DTYPE_TRAIT(unsigned T, kDLUInt, 8 * sizeof(T), 1)
// Only declared, so that the vendors' headers are not needed.
#define TVM_FFI_VENDOR_TRAIT(T, code, bits, lanes) \
  struct T;                                        \
  TVM_FFI_DTYPE_TRAIT(T, code, bits, lanes)

// NOLINTBEGIN(google-runtime-int, bugprone-reserved-identifier)
TVM_FFI_INTEGER_TRAITS(char)
TVM_FFI_INTEGER_TRAITS(short)
TVM_FFI_INTEGER_TRAITS(int)
TVM_FFI_INTEGER_TRAITS(long)
TVM_FFI_INTEGER_TRAITS(long long)
TVM_FFI_DTYPE_TRAIT(float, kDLFloat, 32, 1)
TVM_FFI_DTYPE_TRAIT(double, kDLFloat, 64, 1)
TVM_FFI_DTYPE_TRAIT(bool, kDLBool, 8, 1)

TVM_FFI_VENDOR_TRAIT(__half, kDLFloat, 16, 1)
TVM_FFI_VENDOR_TRAIT(__nv_bfloat16, kDLBfloat, 16, 1)
TVM_FFI_VENDOR_TRAIT(__nv_fp8_e4m3, kDLFloat8_e4m3fn, 8, 1)
TVM_FFI_VENDOR_TRAIT(__nv_fp8_e5m2, kDLFloat8_e5m2, 8, 1)
TVM_FFI_VENDOR_TRAIT(__nv_fp8_e8m0, kDLFloat8_e8m0fnu, 8, 1)
TVM_FFI_VENDOR_TRAIT(__nv_fp4_e2m1, kDLFloat4_e2m1fn, 4, 1)
TVM_FFI_VENDOR_TRAIT(__nv_fp4x2_e2m1, kDLFloat4_e2m1fn, 4, 2)

TVM_FFI_VENDOR_TRAIT(__hip_bfloat16, kDLBfloat, 16, 1)
TVM_FFI_VENDOR_TRAIT(hip_bfloat16, kDLBfloat, 16, 1)
TVM_FFI_VENDOR_TRAIT(__hip_fp8_e4m3, kDLFloat8_e4m3fn, 8, 1)
TVM_FFI_VENDOR_TRAIT(__hip_fp8_e4m3_fnuz, kDLFloat8_e4m3fnuz, 8, 1)
TVM_FFI_VENDOR_TRAIT(__hip_fp8_e5m2, kDLFloat8_e5m2, 8, 1)
TVM_FFI_VENDOR_TRAIT(__hip_fp8_e5m2_fnuz, kDLFloat8_e5m2fnuz, 8, 1)
TVM_FFI_VENDOR_TRAIT(__hip_fp4_e2m1, kDLFloat4_e2m1fn, 4, 1)
TVM_FFI_VENDOR_TRAIT(__hip_fp4x2_e2m1, kDLFloat4_e2m1fn, 4, 2)
// NOLINTEND(google-runtime-int, bugprone-reserved-identifier)

#undef TVM_FFI_VENDOR_TRAIT
#undef TVM_FFI_INTEGER_TRAITS
#undef TVM_FFI_DTYPE_TRAIT
#endif  // TVM_FFI_EXTRA_DTYPE_H_
