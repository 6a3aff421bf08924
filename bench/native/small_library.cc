// The small library whose compilation is timed.
#include <tvm/ffi/tvm_ffi.h>

#include <cstdint>

namespace {

void AddOne(tvm::ffi::TensorView x, tvm::ffi::TensorView y) {
  const DLDataType float32{kDLFloat, 32, 1};
  TVM_FFI_CHECK(x.dtype() == float32 && y.dtype() == float32, TypeError) << "expected float32";
  TVM_FFI_CHECK(x.IsContiguous() && y.IsContiguous(), ValueError) << "expected contiguous tensors";
  TVM_FFI_ICHECK_EQ(x.numel(), y.numel());
  const auto* input = static_cast<const float*>(x.data_ptr());
  auto* output = static_cast<float*>(y.data_ptr());
  for (int64_t i = 0; i < x.numel(); ++i) output[i] = input[i] + 1.0f;
}

}  // namespace

TVM_FFI_DLL_EXPORT_TYPED_FUNC(add_one, AddOne);
