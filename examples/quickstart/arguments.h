// What the CPU and CUDA kernels require of their arguments.
#ifndef QUICKSTART_ARGUMENTS_H_
#define QUICKSTART_ARGUMENTS_H_

#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/error.h>

#include <algorithm>

namespace quickstart {

inline void CheckTensor(const char* name, tvm::ffi::TensorView tensor, DLDeviceType device_type,
                        const char* device_name) {
  if (tensor.device().device_type != device_type) {
    TVM_FFI_THROW(ValueError) << "add_one: " << name << " must be on " << device_name;
  }
  const DLDataType float32{kDLFloat, 32, 1};
  if (tensor.dtype() != float32) {
    TVM_FFI_THROW(TypeError) << "add_one: " << name << " must be float32, not " << tensor.dtype();
  }
  if (!tensor.IsContiguous()) {
    TVM_FFI_THROW(ValueError) << "add_one: " << name << " must be contiguous";
  }
}

inline void CheckArguments(tvm::ffi::TensorView x, tvm::ffi::TensorView y, DLDeviceType device_type,
                           const char* device_name) {
  CheckTensor("x", x, device_type, device_name);
  CheckTensor("y", y, device_type, device_name);
  if (x.device().device_id != y.device().device_id) {
    TVM_FFI_THROW(ValueError) << "add_one: x is on device " << x.device().device_id
                              << " but y is on device " << y.device().device_id;
  }
  const tvm::ffi::ShapeView x_shape = x.shape();
  const tvm::ffi::ShapeView y_shape = y.shape();
  if (!std::equal(x_shape.begin(), x_shape.end(), y_shape.begin(), y_shape.end())) {
    TVM_FFI_THROW(ValueError) << "add_one: x has shape " << x_shape << " but y has " << y_shape;
  }
}

// A C or C++ caller may pass a DLTensor with a byte offset, which data_ptr() leaves out.
inline float* Elements(tvm::ffi::TensorView tensor) {
  return reinterpret_cast<float*>(static_cast<char*>(tensor.data_ptr()) + tensor.byte_offset());
}

}  // namespace quickstart

#endif  // QUICKSTART_ARGUMENTS_H_
