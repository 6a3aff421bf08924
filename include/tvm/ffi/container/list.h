// List<T>: a sequence whose holders all see each other's changes.
#ifndef TVM_FFI_CONTAINER_LIST_H_
#define TVM_FFI_CONTAINER_LIST_H_

#include <tvm/ffi/container/array.h>

namespace tvm::ffi {

// Other binaries swap in buffers from `operator new` and leave `data_deleter` as it is.
class ListObj : public details::SequenceObj {
 public:
  TVM_FFI_HIDDEN ListObj() : SequenceObj(nullptr, 0, FreeBuffer) {}

  static ObjectPtr<ListObj> Create(size_t room) {
    ObjectPtr<ListObj> list = make_object<ListObj>();
    if (room != 0) list->Reallocate(room);
    return list;
  }
  static ObjectPtr<ListObj> CreateRepeated(int64_t count, const Any& value) {
    return details::RepeatValue<ListObj>(count, value);
  }
  static ListObj* Writable(ObjectPtr<Object>* owner, size_t room) {
    if (TVM_FFI_PREDICT_FALSE(*owner == nullptr)) *owner = Create(room);
    auto* list = static_cast<ListObj*>(owner->get());
    list->Reserve(room);
    return list;
  }
  static void Clear(ObjectPtr<Object>* owner) {
    auto* list = static_cast<ListObj*>(owner->get());
    list->Erase(0, list->size());
  }
  void Reserve(size_t room) {
    if (TVM_FFI_PREDICT_FALSE(room > capacity()))
      Reallocate(details::GrownCapacity(capacity(), room));
  }

  TVM_FFI_DECLARE_BUILTIN_OBJECT(kTVMFFIList);

 private:
  TVM_FFI_HIDDEN static void FreeBuffer(void* buffer) { ::operator delete(buffer); }
  TVM_FFI_NO_INLINE TVM_FFI_HIDDEN void Reallocate(size_t room) {
    void* buffer = ::operator new(details::ArrayBytes(room, sizeof(Any)));
    Move(static_cast<TVMFFIAny*>(buffer), items(), size());
    data_deleter(data);
    data = buffer;
    data_deleter = FreeBuffer;
    static_cast<TVMFFISeqCell*>(this)->capacity = static_cast<int64_t>(room);
  }
};

template <typename T, typename = void>
class List : public details::SequenceRef<T, ListObj> {
  using Base = details::SequenceRef<T, ListObj>;

 public:
  using Base::Base;
  List() = default;
  template <typename U, details::When<type_subsumes_v<T, U>> = 0>
  List(List<U> other)
      : Base(details::ObjectUnsafe::ObjectPtrFromObjectRef<Object>(std::move(other))) {}

  ListObj* GetListObj() const { return this->object(); }
};

template <typename T>
inline constexpr bool use_default_type_traits_v<List<T>> = false;
template <typename To, typename From>
inline constexpr bool type_subsumes_v<List<To>, List<From>> = type_subsumes_v<To, From>;

template <typename T>
struct TypeTraits<List<T>> : details::SequenceTraits<List<T>, T> {};

}  // namespace tvm::ffi
#endif  // TVM_FFI_CONTAINER_LIST_H_
