#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/function.h>

#include <cstdint>

#include "arguments.h"

namespace quickstart {

// y = x + 1
void AddOne(tvm::ffi::TensorView x, tvm::ffi::TensorView y) {
  CheckArguments(x, y, kDLCPU, "the CPU");
  const float* input = Elements(x);
  float* output = Elements(y);
  const int64_t count = x.numel();
  for (int64_t i = 0; i < count; ++i) output[i] = input[i] + 1.0f;
}

TVM_FFI_DLL_EXPORT_TYPED_FUNC(add_one, AddOne);

}  // namespace quickstart
