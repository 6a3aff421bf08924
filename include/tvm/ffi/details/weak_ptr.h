// A reference that keeps an object's memory, but not its contents.
#ifndef TVM_FFI_DETAILS_WEAK_PTR_H_
#define TVM_FFI_DETAILS_WEAK_PTR_H_

#include <tvm/ffi/details/object_ref.h>

namespace tvm::ffi {

template <typename T>
class WeakObjectPtr {
  template <typename U>
  using WhenDerived = details::When<std::is_base_of_v<T, U>>;

 public:
  WeakObjectPtr() = default;
  WeakObjectPtr(std::nullptr_t) {}
  template <typename U, WhenDerived<U> = 0>
  WeakObjectPtr(const ObjectPtr<U>& strong) {
    Watch(details::HeaderOf(strong.get()));
  }
  WeakObjectPtr(const WeakObjectPtr& other) noexcept { Watch(other.handle_); }
  WeakObjectPtr(WeakObjectPtr&& other) noexcept { swap(other); }
  template <typename U, WhenDerived<U> = 0>
  WeakObjectPtr(WeakObjectPtr<U> other) noexcept {
    std::swap(handle_, other.handle_);
  }
  WeakObjectPtr& operator=(WeakObjectPtr other) noexcept {
    swap(other);
    return *this;
  }
  ~WeakObjectPtr() {
    if (handle_ != nullptr) details::ReleaseWeak(handle_);
  }

  // Null once the last strong reference has gone.
  ObjectPtr<T> lock() const {
    if (handle_ == nullptr || !details::TryRetainStrong(handle_)) return nullptr;
    return details::ObjectUnsafe::ObjectPtrFromOwned<T>(handle_);
  }
  // Counts strong references.
  int use_count() const {
    return handle_ != nullptr ? static_cast<int>(details::StrongCount(handle_)) : 0;
  }
  bool expired() const { return use_count() == 0; }
  void reset() { *this = nullptr; }
  void swap(WeakObjectPtr& other) noexcept { std::swap(handle_, other.handle_); }

 private:
  template <typename>
  friend class WeakObjectPtr;
  void Watch(TVMFFIObject* handle) {
    handle_ = handle;
    if (handle != nullptr) details::RetainWeak(handle);
  }
  TVMFFIObject* handle_ = nullptr;
};

}  // namespace tvm::ffi
#endif  // TVM_FFI_DETAILS_WEAK_PTR_H_
