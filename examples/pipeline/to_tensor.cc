#include <tvm/ffi/container/tensor.h>

#include "frame.h"

namespace pipeline {

// Lends a Mat's pixels. Copies of a Mat share them, and the last one frees them.
struct MatLender {
  void AllocData(DLTensor* tensor) const { tensor->data = image.data; }
  void FreeData(DLTensor* /*tensor*/) { image.release(); }
  cv::Mat image;
};

// Rows, columns and channels, in the image's own memory.
tvm::ffi::Tensor ToTensor(const Frame& frame) {
  const cv::Mat& image = Await(frame);
  TVM_FFI_CHECK_EQ(image.depth(), CV_8U, TypeError) << "the image must have 8-bit channels";
  return tvm::ffi::Tensor::FromNDAllocStrided(
      MatLender{image}, {image.rows, image.cols, image.channels()},
      {static_cast<int64_t>(image.step[0]), image.channels(), 1}, {kDLUInt, 8, 1}, {kDLCPU, 0});
}

TVM_FFI_DLL_EXPORT_TYPED_FUNC(to_tensor, ToTensor);

}  // namespace pipeline
