#include <cuda_runtime.h>
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/extra/c_env_api.h>
#include <tvm/ffi/function.h>

#include <algorithm>
#include <cstdint>

#include "arguments.h"

namespace quickstart {
namespace {

constexpr int64_t kThreadsPerBlock = 256;
constexpr int64_t kMaxBlocks = 65535;

void CheckCuda(cudaError_t status) {
  if (status != cudaSuccess) {
    TVM_FFI_THROW(RuntimeError) << "add_one: " << cudaGetErrorString(status);
  }
}

// The caller's current device need not be the one that holds the tensors.
class ScopedDevice {
 public:
  explicit ScopedDevice(int device) {
    CheckCuda(cudaGetDevice(&previous_));
    CheckCuda(cudaSetDevice(device));
  }
  ScopedDevice(const ScopedDevice&) = delete;
  ScopedDevice& operator=(const ScopedDevice&) = delete;
  ~ScopedDevice() { cudaSetDevice(previous_); }

 private:
  int previous_ = 0;
};

__global__ void AddOneKernel(const float* input, float* output, int64_t count) {
  const int64_t step = int64_t{gridDim.x} * blockDim.x;
  for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += step) {
    output[i] = input[i] + 1.0f;
  }
}

}  // namespace

// y = x + 1, queued on the caller's stream.
void AddOne(tvm::ffi::TensorView x, tvm::ffi::TensorView y) {
  CheckArguments(x, y, kDLCUDA, "a CUDA device");
  const int64_t count = x.numel();
  if (count == 0) return;  // CUDA refuses an empty grid.

  const DLDevice device = x.device();
  const ScopedDevice scoped_device(device.device_id);
  auto stream = static_cast<cudaStream_t>(TVMFFIEnvGetStream(device.device_type, device.device_id));
  const auto blocks =
      static_cast<unsigned>(std::min((count - 1) / kThreadsPerBlock + 1, kMaxBlocks));
  AddOneKernel<<<blocks, kThreadsPerBlock, 0, stream>>>(Elements(x), Elements(y), count);
  CheckCuda(cudaGetLastError());
}

TVM_FFI_DLL_EXPORT_TYPED_FUNC(add_one, AddOne);

}  // namespace quickstart
