// Devices and their names. DLDevice has no `==` or `<<` here, because clients declare their own.
#ifndef TVM_FFI_DEVICE_H_
#define TVM_FFI_DEVICE_H_

#include <tvm/ffi/any.h>

namespace tvm::ffi {
namespace details {

struct DeviceName {
  DLDeviceType type;
  std::string_view name;
};

// A type's first row gives its printed name.
TVM_FFI_HIDDEN inline constexpr DeviceName kDeviceNames[] = {
    {kDLCPU, "cpu"},
    {kDLCUDA, "cuda"},
    {kDLCUDAHost, "cuda_host"},
    {kDLOpenCL, "opencl"},
    {kDLVulkan, "vulkan"},
    {kDLMetal, "metal"},
    {kDLMetal, "mps"},
    {kDLVPI, "vpi"},
    {kDLROCM, "rocm"},
    {kDLROCMHost, "rocm_host"},
    {kDLExtDev, "ext_dev"},
    {kDLCUDAManaged, "cuda_managed"},
    {kDLOneAPI, "oneapi"},
    {kDLWebGPU, "webgpu"},
    {kDLWebGPU, "wgpu"},
    {kDLHexagon, "hexagon"},
    {kDLMAIA, "maia"},
    {kDLTrn, "trn"},
};

// The name, or the number of a type that has none.
inline std::string DeviceTypeText(int32_t type) {
  for (const DeviceName& row : kDeviceNames) {
    if (row.type == type) return Concat({row.name});
  }
  return Concat({Decimal(type)});
}

// `cuda:0`.
inline std::string DeviceText(DLDevice device) {
  return Concat({DeviceTypeText(device.device_type), ":", Decimal(device.device_id)});
}

// A device's text in its parts. `index` is -1 if there is none.
struct DeviceSpelling {
  std::string_view name;
  int32_t index = -1;
};

// Splits `name` or `name:digits`, ignoring whatever follows a space.
TVM_FFI_HIDDEN inline bool SplitDevice(std::string_view text, DeviceSpelling* out) {
  text = {text.data(), text.find(' ') == text.npos ? text.size() : text.find(' ')};
  const size_t colon = text.find(':');
  out->name = {text.data(), colon == text.npos ? text.size() : colon};
  if (colon == text.npos) return true;
  text.remove_prefix(colon + 1);
  int64_t index = 0;
  for (const char digit : text) {
    index = index * 10 + (digit - '0');
    if (digit < '0' || digit > '9' || index > INT32_MAX) return false;
  }
  out->index = static_cast<int32_t>(index);
  return !text.empty();
}

TVM_FFI_NO_INLINE TVM_FFI_HIDDEN inline bool ParseDevice(std::string_view text, DLDevice* out) {
  DeviceSpelling spelling;
  if (!SplitDevice(text, &spelling)) return false;
  for (const DeviceName& row : kDeviceNames) {
    if (row.name != spelling.name) continue;
    *out = {row.type, spelling.index < 0 ? 0 : spelling.index};
    return true;
  }
  return false;
}

}  // namespace details

template <>
struct TypeTraits<DLDevice> : details::ScalarTraits<DLDevice, kTVMFFIDevice> {
  static constexpr const char* Name() { return StaticTypeKey::kTVMFFIDevice; }
  static void CopyToAnyView(const DLDevice& device, TVMFFIAny* out) {
    *out = details::TaggedInt(kTVMFFIDevice, 0);
    out->v_device = device;
  }
  static bool Accepts(const TVMFFIAny* source) {
    DLDevice device;
    return CheckAnyStrict(source) || (TypeTraits<String>::Accepts(source) &&
                                      details::ParseDevice(details::TextOf(*source), &device));
  }
  static DLDevice Convert(const TVMFFIAny* source) {
    if (CheckAnyStrict(source)) return source->v_device;
    DLDevice device{};
    details::ParseDevice(details::TextOf(*source), &device);
    return device;
  }
};

}  // namespace tvm::ffi
#endif  // TVM_FFI_DEVICE_H_
