// Allocation and destruction of objects.
#ifndef TVM_FFI_MEMORY_H_
#define TVM_FFI_MEMORY_H_

#include <tvm/ffi/object.h>

#include <cstdlib>
#include <new>

namespace tvm::ffi {
namespace details {

// Destructors release members, which run destructors. Past a fixed depth, an object waits in a
// list until the stack has unwound, so a chain of any length can be freed.
class TVM_FFI_HIDDEN Teardown {
 public:
  // Null if `object` has been put off.
  TVM_FFI_NO_INLINE static Teardown* Enter(TVMFFIObject* object, int flags) noexcept {
    static thread_local Teardown state;
    if (state.depth_ >= kMaxDepth) {
      if (auto* entry = static_cast<Waiting*>(std::malloc(sizeof(Waiting)))) {
        // The caller is about to drop the weak unit that keeps the memory.
        if (flags == kTVMFFIObjectDeleterFlagBitMaskStrong) RetainWeak(object);
        *entry = {object, flags, state.waiting_};
        state.waiting_ = entry;
        return nullptr;
      }
    }
    ++state.depth_;
    return &state;
  }

  void Leave() noexcept {
    if (TVM_FFI_PREDICT_FALSE(waiting_ != nullptr) && depth_ == 1) Drain();
    --depth_;
  }

 private:
  static constexpr int kMaxDepth = 64;
  struct Waiting {
    TVMFFIObject* object;
    int flags;
    Waiting* next;
  };

  TVM_FFI_COLD void Drain() noexcept {
    while (waiting_ != nullptr) {
      const Waiting entry = *waiting_;
      std::free(waiting_);
      waiting_ = entry.next;
      CallDeleter(entry.object, entry.flags);
      if (entry.flags == kTVMFFIObjectDeleterFlagBitMaskStrong) ReleaseWeak(entry.object);
    }
  }

  int depth_;
  Waiting* waiting_;
};

template <size_t kAlignment>
void* AllocateStorage(size_t bytes) {
  if constexpr (kAlignment > alignof(std::max_align_t)) {
    return ::operator new(bytes, std::align_val_t{kAlignment});
  } else {
    void* storage = std::malloc(bytes);
    if (TVM_FFI_PREDICT_FALSE(storage == nullptr)) throw std::bad_alloc();
    return storage;
  }
}

template <size_t kAlignment>
void FreeStorage(void* storage) noexcept {
  if constexpr (kAlignment > alignof(std::max_align_t)) {
    ::operator delete(storage, std::align_val_t{kAlignment});
  } else {
    std::free(storage);
  }
}

// A class with this member can spare itself the Teardown.
template <typename T>
auto DropIfFlat(T* object, int) -> decltype(object->DropIfFlat()) {
  return object->DropIfFlat();
}
inline bool DropIfFlat(const void*, long) { return false; }

template <typename T>
TVM_FFI_HIDDEN void DeleteObject(void* handle, int flags) noexcept {
  T* object = ObjectAt<T>(handle);
  if constexpr (!std::is_trivially_destructible_v<T>) {
    if (flags & kTVMFFIObjectDeleterFlagBitMaskStrong) {
      Teardown* teardown = nullptr;
      if (!DropIfFlat(object, 0)) {
        teardown = Teardown::Enter(static_cast<TVMFFIObject*>(handle), flags);
        if (teardown == nullptr) return;
      }
      object->T::~T();
      if (teardown != nullptr) teardown->Leave();
    }
  }
  if (flags & kTVMFFIObjectDeleterFlagBitMaskWeak) FreeStorage<alignof(T)>(object);
}

// A new T with one strong reference, followed by `extra_bytes` of room.
template <typename T, typename... Args>
T* NewObject(size_t extra_bytes, Args&&... args) {
  struct Storage {
    void* bytes;
    ~Storage() {
      if (bytes != nullptr) FreeStorage<alignof(T)>(bytes);
    }
  } storage{AllocateStorage<alignof(T)>(sizeof(T) + extra_bytes)};
  T* object = new (storage.bytes) T(std::forward<Args>(args)...);
  storage.bytes = nullptr;
  TVMFFIObject* header = HeaderOf(object);
  header->combined_ref_count = kSoleOwnerCount;
  header->type_index = T::RuntimeTypeIndex();
  header->deleter = DeleteObject<T>;
  return object;
}

// `count * size`, refused well before it could wrap.
inline size_t ArrayBytes(size_t count, size_t size) {
  if (TVM_FFI_PREDICT_FALSE(count > PTRDIFF_MAX / size)) {
    Fail("MemoryError", {"Cannot allocate ", Decimal(count), " elements"});
  }
  return count * size;
}

}  // namespace details

template <typename T, typename... Args>
TVM_FFI_HIDDEN ObjectPtr<T> make_object(Args&&... args) {
  return details::ObjectUnsafe::ObjectPtrFromOwned<T>(
      details::NewObject<T>(0, std::forward<Args>(args)...));
}

template <typename T, typename... Args>
Arc<T> make_arc(Args&&... args) {
  return {UnsafeInit{}, make_object<T>(std::forward<Args>(args)...)};
}

// Leaves uninitialised room for `count` elements directly after the T.
template <typename T, typename Element, typename... Args>
ObjectPtr<T> make_inplace_array_object(size_t count, Args&&... args) {
  static_assert(alignof(T) % alignof(Element) == 0, "the elements would be misaligned");
  return details::ObjectUnsafe::ObjectPtrFromOwned<T>(details::NewObject<T>(
      details::ArrayBytes(count, sizeof(Element)), std::forward<Args>(args)...));
}

}  // namespace tvm::ffi
#endif  // TVM_FFI_MEMORY_H_
