// All that the stages agree on. Neither cv::Mat nor the event is registered anywhere.
#ifndef PIPELINE_FRAME_H_
#define PIPELINE_FRAME_H_

#include <tvm/ffi/box.h>
#include <tvm/ffi/container/map.h>

#include <future>
#include <opencv2/core.hpp>

namespace pipeline {

using tvm::ffi::Box;
using Event = std::shared_future<void>;
// "image" is a Box<cv::Mat>, which may be read once the Box<Event> under "ready" has fired.
using Frame = tvm::ffi::Map<tvm::ffi::String, tvm::ffi::Any>;

// A frame whose image `produce()` makes on another thread.
template <typename Produce>
Frame Launch(Produce produce) {
  const auto image = Box<cv::Mat>::Make();
  auto done = std::async(std::launch::async, [image, produce] { *image = produce(); });
  return {{"image", image}, {"ready", Box<Event>::Make(std::move(done))}};
}

// Throws whatever the producer threw.
inline const cv::Mat& Await(const Frame& frame) {
  frame["ready"].cast<Box<Event>>()->get();
  return *frame["image"].cast<Box<cv::Mat>>();
}

}  // namespace pipeline
#endif  // PIPELINE_FRAME_H_
