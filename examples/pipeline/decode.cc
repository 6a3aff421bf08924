#include <opencv2/imgcodecs.hpp>

#include "frame.h"

namespace pipeline {

Frame Decode(const std::string& path) {
  return Launch([path] {
    cv::Mat image = cv::imread(path, cv::IMREAD_COLOR);
    if (image.empty()) TVM_FFI_THROW(ValueError) << "Cannot decode " << path;
    return image;
  });
}

TVM_FFI_DLL_EXPORT_TYPED_FUNC(decode, Decode);

}  // namespace pipeline
