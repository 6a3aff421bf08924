// A framework's tensor as a native Tensor. Most are dropped when their call returns, so they come
// from a pool and at first hold only their source. One that a callee keeps then gets a firmer hold.
#ifndef FERRULE_PYTHON_TENSOR_LOAN_H_
#define FERRULE_PYTHON_TENSOR_LOAN_H_

#include <tvm/ffi/container/tensor.h>

#include "python/python.h"

namespace ferrule {

enum class Access { kWritable, kImmutable, kReadOnly };

class Loan : public TensorObj {
 public:
  // Replaces the hold on the source by one on its memory. May throw.
  using Secure = void (*)(Loan*);

  // With room for the shape and the strides, which the caller fills in along with the rest.
  static Loan* Create(int32_t ndim);

  void SetAccess(Access access) {
    if (access == Access::kImmutable) header_.__padding = kImmutableTensorMark;
    if (access == Access::kReadOnly) header_.type_index = ReadOnlyTensorIndex();
  }
  void Describe(const DLTensor& source) { CopyDescriptor(source, this, Storage()); }

  // The owners, of which there is one at a time. The caller holds the GIL.
  void OwnObject(PyObject* object, Secure secure = nullptr) {
    Own(NewRef(object), nullptr);
    secure_.store(secure, std::memory_order_relaxed);
  }
  template <typename Managed>
  void OwnManaged(Managed* managed) {
    Own(managed, [](void* owner) {
      auto* self = static_cast<Managed*>(owner);
      if (self->deleter != nullptr) self->deleter(self);
    });
  }
  // Only while the owner is a Python object.
  PyObject* source() const { return static_cast<PyObject*>(owner_); }

  // For a tensor that reaches Python while its call is running: Python may then change the source.
  static void SecureIfLent(TVMFFIObject* tensor) {
    if (tensor->deleter == Delete) ObjectAt<Loan>(tensor)->SecureOnce();
  }

  // Drops the creator's reference, with the GIL held.
  void Settle() {
    if (TVM_FFI_PREDICT_FALSE(LoadCount(&header_) != kSoleOwnerCount)) return SettleKept();
    Own(nullptr, nullptr);
    if (TVM_FFI_PREDICT_FALSE(room_ != kPooledDimensions || pool_.size == kPoolLimit))
      return std::free(this);
    next_ = std::exchange(pool_.first, this);
    ++pool_.size;
  }

 private:
  static constexpr int32_t kPooledDimensions = 8;
  static constexpr int kPoolLimit = 256;
  struct Pool {
    Loan* first = nullptr;
    int size = 0;
#ifdef Py_GIL_DISABLED
    ~Pool() {
      while (first != nullptr) std::free(std::exchange(first, first->next_));
    }
#endif
  };

  int64_t* Storage() { return reinterpret_cast<int64_t*>(this + 1); }
  void Own(void* owner, void (*release)(void*)) {
    void* old = std::exchange(owner_, owner);
    if (const auto release_old = std::exchange(release_, release)) {
      release_old(old);
    } else {
      Py_XDECREF(static_cast<PyObject*>(old));
    }
  }
  static Loan* Allocate(int32_t room);
  static void Delete(void* handle, int flags) noexcept;
  void SecureOnce();
  void SettleKept();

  static FERRULE_GIL_GUARDED Pool pool_;
  void* owner_ = nullptr;
  void (*release_)(void*) = nullptr;  // Null when the owner is a Python object.
  std::atomic<Secure> secure_{nullptr};
  Loan* next_ = nullptr;
  int32_t room_ = 0;
};

inline Loan* Loan::Create(int32_t ndim) {
  Loan* loan = pool_.first;
  if (TVM_FFI_PREDICT_TRUE(loan != nullptr && ndim <= kPooledDimensions)) {
    pool_.first = loan->next_;
    --pool_.size;
  } else {
    loan = Allocate(std::max(ndim, kPooledDimensions));
  }
  loan->header_.type_index = kTVMFFITensor;
  loan->header_.__padding = 0;
  loan->secure_.store(nullptr, std::memory_order_relaxed);
  loan->ndim = ndim;
  loan->shape = loan->Storage();
  loan->strides = loan->Storage() + ndim;
  loan->byte_offset = 0;
  return loan;
}

}  // namespace ferrule
#endif  // FERRULE_PYTHON_TENSOR_LOAN_H_
