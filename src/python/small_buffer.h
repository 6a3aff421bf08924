#ifndef FERRULE_PYTHON_SMALL_BUFFER_H_
#define FERRULE_PYTHON_SMALL_BUFFER_H_

#include <tvm/ffi/base_details.h>

namespace ferrule {

// Uninitialised room for the arguments of a call: on the stack, unless there are very many.
template <typename T>
class SmallBuffer {
 public:
  explicit SmallBuffer(size_t size)
      : data_(TVM_FFI_PREDICT_TRUE(size <= kInlineSize) ? inline_ : new T[size]) {}
  SmallBuffer(const SmallBuffer&) = delete;
  SmallBuffer& operator=(const SmallBuffer&) = delete;
  ~SmallBuffer() {
    if (TVM_FFI_PREDICT_FALSE(data_ != inline_)) delete[] data_;
  }
  T* data() { return data_; }

 private:
  static constexpr size_t kInlineSize = 24;
  T* data_;
  T inline_[kInlineSize];
};

}  // namespace ferrule
#endif  // FERRULE_PYTHON_SMALL_BUFFER_H_
