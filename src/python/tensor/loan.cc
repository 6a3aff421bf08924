#include "python/tensor/loan.h"

#include "python/thread.h"

namespace ferrule {

FERRULE_GIL_GUARDED Loan::Pool Loan::pool_;

Loan* Loan::Allocate(int32_t room) {
  Loan* loan = NewObject<Loan>(2 * sizeof(int64_t) * room);
  loan->header_.deleter = Delete;
  loan->room_ = room;
  return loan;
}

void Loan::Delete(void* handle, int flags) noexcept {
  auto* loan = ObjectAt<Loan>(handle);
  if ((flags & kTVMFFIObjectDeleterFlagBitMaskStrong) != 0 && loan->owner_ != nullptr) {
    // Tensors can pass to and fro between frameworks, each time holding the one before.
    Teardown* teardown = Teardown::Enter(static_cast<TVMFFIObject*>(handle), flags);
    if (teardown == nullptr) return;
    if (loan->release_ == nullptr) {
      ReleaseAnywhere(loan->source());
    } else if (!exiting) {  // A producer's deleter may need the interpreter.
      loan->release_(loan->owner_);
    }
    teardown->Leave();
  }
  if ((flags & kTVMFFIObjectDeleterFlagBitMaskWeak) != 0) std::free(loan);
}

void Loan::SecureOnce() {
  try {
    if (const Secure secure = secure_.exchange(nullptr)) secure(this);
  } catch (const PythonError&) {
    PyErr_Clear();  // The source is still held, which is all that its own export would do.
  }
}

void Loan::SettleKept() {
  SecureOnce();
  ReleaseStrong(&header_);
}

}  // namespace ferrule
