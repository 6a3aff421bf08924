// What the arguments of one call leave behind: temporaries, a framework and a stream.
#ifndef FERRULE_PYTHON_FRAME_H_
#define FERRULE_PYTHON_FRAME_H_

#include "python/tensor/loan.h"
#include "python/wrapper.h"

namespace ferrule {

class Frame {
 public:
  Frame() = default;
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame() {
    if (TVM_FFI_PREDICT_FALSE(top_ != inline_holds_)) Abandon();
  }

  // Keeps an owned value until the frame ends.
  TVMFFIAny Hold(const TVMFFIAny& owned) {
    if (HoldsObject(owned)) Push(owned.v_obj, Kind::kOwned);
    return owned;
  }
  void Hold(Ref object) { Push(object.release(), Kind::kPython); }
  Loan* NewLoan(int32_t ndim) {
    Loan* loan = Loan::Create(ndim);
    Push(loan, Kind::kLoan);
    return loan;
  }
  // The caller keeps the wrapper alive.
  void Pin(PyObject* wrapper) {
    ++AsWrapper(wrapper)->pins;
    Push(wrapper, Kind::kPin);
  }

  // Lets go of everything. With no exception pending, this is quicker than the destructor.
  TVM_FFI_INLINE void End() {
    if (top_ != inline_holds_) ReleaseHolds();
  }

  bool has_stream() const { return stream_device.device_type != kDLCPU; }

  // Raises `type`, naming the argument that is being converted.
  [[noreturn]] TVM_FFI_COLD void Refuse(PyObject* type,
                                        std::initializer_list<std::string_view> message) const;

  const DLPackExchangeAPI* framework = nullptr;
  DLDevice stream_device{kDLCPU, 0};
  int argument = -1;
  void* stream;  // Set along with stream_device.

 private:
  enum class Kind { kOwned, kPython, kLoan, kPin };
  struct Held {
    void* pointer;
    Kind kind;
  };
  static constexpr size_t kInlineHolds = 24;

  // There is always room for one more, so that a value is held before anything can fail.
  void Push(void* pointer, Kind kind) {
    *top_++ = {pointer, kind};
    if (TVM_FFI_PREDICT_FALSE(top_ == limit_)) Grow();
  }
  void Grow();
  void ReleaseHolds();
  void Abandon();

  Held* bottom_ = inline_holds_;
  Held* top_ = inline_holds_;
  Held* limit_ = inline_holds_ + kInlineHolds;
  Held inline_holds_[kInlineHolds];
};

}  // namespace ferrule
#endif  // FERRULE_PYTHON_FRAME_H_
