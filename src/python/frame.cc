#include "python/frame.h"

#include <algorithm>

#include "python/thread.h"

namespace ferrule {
namespace {

// Most temporaries have no other holder, and then need no atomic step.
void ReleaseTemporary(TVMFFIObject* object) {
  if (LoadCount(object) != kSoleOwnerCount) return ReleaseStrong(object);
  object->combined_ref_count = kOneWeakRef;
  CallDeleter(object, kTVMFFIObjectDeleterFlagBitMaskBoth);
}

}  // namespace

void Frame::Refuse(PyObject* type, std::initializer_list<std::string_view> message) const {
  const std::string lead = argument < 0 ? "" : Concat({"argument #", Decimal(argument), ": "});
  Raise(type, "%s%s", lead.c_str(), Concat(message).c_str());
}

void Frame::Grow() {
  const size_t size = top_ - bottom_;
  auto* grown = new Held[4 * size];
  std::copy(bottom_, top_, grown);
  if (bottom_ != inline_holds_) delete[] bottom_;
  bottom_ = grown;
  top_ = grown + size;
  limit_ = grown + 4 * size;
}

// Last in, first out: a container lets go of its tensors before they are checked for other holders.
void Frame::ReleaseHolds() {
  for (const Held* held = top_; held != bottom_;) {
    --held;
    if (held->kind == Kind::kLoan) {
      static_cast<Loan*>(held->pointer)->Settle();
    } else if (held->kind == Kind::kPin) {
      --static_cast<Wrapper*>(held->pointer)->pins;
    } else if (held->kind == Kind::kOwned) {
      ReleaseTemporary(static_cast<TVMFFIObject*>(held->pointer));
    } else {
      Py_DECREF(static_cast<PyObject*>(held->pointer));
    }
  }
  if (TVM_FFI_PREDICT_FALSE(bottom_ != inline_holds_)) {
    delete[] bottom_;
    bottom_ = inline_holds_;
    limit_ = inline_holds_ + kInlineHolds;
  }
  top_ = inline_holds_;
}

void Frame::Abandon() {
  if (exiting) RetireIfAbandoned();
  const ErrorStash stash;
  try {
    ReleaseHolds();
  } catch (...) {
    RetireThread();
  }
}

}  // namespace ferrule
