#include <opencv2/imgproc.hpp>

#include "frame.h"

namespace pipeline {

Frame Resize(const Frame& frame, int width, int height) {
  return Launch([=] {
    cv::Mat resized;
    cv::resize(Await(frame), resized, {width, height}, 0, 0, cv::INTER_AREA);
    return resized;
  });
}

TVM_FFI_DLL_EXPORT_TYPED_FUNC(resize, Resize);

}  // namespace pipeline
