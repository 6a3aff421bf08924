// Array<T>: a sequence with value semantics, copied on write.
#ifndef TVM_FFI_CONTAINER_ARRAY_H_
#define TVM_FFI_CONTAINER_ARRAY_H_

#include <tvm/ffi/any.h>
#include <tvm/ffi/container/seq_base.h>
#include <tvm/ffi/optional.h>

#include <algorithm>
#include <iterator>

namespace tvm::ffi {

// The elements follow the object, so growing makes a new one.
class ArrayObj : public details::SequenceObj {
 public:
  explicit ArrayObj(size_t room) : SequenceObj(this + 1, room, nullptr) {}

  static ObjectPtr<ArrayObj> Create(size_t room) {
    return make_inplace_array_object<ArrayObj, Any>(room, room);
  }
  static ObjectPtr<ArrayObj> CreateRepeated(int64_t count, const Any& value) {
    return details::RepeatValue<ArrayObj>(count, value);
  }
  static ArrayObj* Writable(ObjectPtr<Object>* owner, size_t room) {
    auto* array = static_cast<ArrayObj*>(owner->get());
    const bool ready = array != nullptr && room <= array->capacity() && details::IsSoleOwner(array);
    return TVM_FFI_PREDICT_TRUE(ready) ? array : Replace(owner, room);
  }
  static void Clear(ObjectPtr<Object>* owner) {
    auto* array = static_cast<ArrayObj*>(owner->get());
    if (details::IsSoleOwner(array)) return array->Erase(0, array->size());
    *owner = Create(0);
  }

  TVM_FFI_DECLARE_BUILTIN_OBJECT(kTVMFFIArray);

 private:
  TVM_FFI_NO_INLINE TVM_FFI_HIDDEN static ArrayObj* Replace(ObjectPtr<Object>* owner, size_t room) {
    auto* old = static_cast<ArrayObj*>(owner->get());
    const size_t had = old != nullptr ? old->capacity() : 0;
    room = room <= had ? had : details::GrownCapacity(had, room);
    // Memory that these headers allocated can often grow where it is.
    if (old != nullptr && old->header_.deleter == details::DeleteObject<ArrayObj> &&
        details::IsSoleOwner(old)) {
      void* memory = std::realloc(static_cast<void*>(old),
                                  sizeof(ArrayObj) + details::ArrayBytes(room, sizeof(Any)));
      if (memory == nullptr) throw std::bad_alloc();
      auto* grown = static_cast<ArrayObj*>(memory);
      grown->data = grown + 1;
      static_cast<TVMFFISeqCell*>(grown)->capacity = static_cast<int64_t>(room);
      details::ObjectUnsafe::MoveObjectPtrToTVMFFIObjectPtr(std::move(*owner));
      *owner = details::ObjectUnsafe::ObjectPtrFromOwned<Object>(grown);
      return grown;
    }
    ObjectPtr<ArrayObj> fresh = Create(room);
    if (old != nullptr && details::IsSoleOwner(old)) {
      fresh->Splice(0, old);
    } else if (old != nullptr) {
      fresh->PushCopies(old->items(), old->size());
    }
    *owner = std::move(fresh);
    return static_cast<ArrayObj*>(owner->get());
  }
};

template <typename T, typename = void>
class Array : public details::SequenceRef<T, ArrayObj> {
  using Base = details::SequenceRef<T, ArrayObj>;

 public:
  using Base::Base;
  Array() = default;
  template <typename U, details::When<type_subsumes_v<T, U>> = 0>
  Array(Array<U> other)
      : Base(details::ObjectUnsafe::ObjectPtrFromObjectRef<Object>(std::move(other))) {}

  ArrayObj* CopyOnWrite() { return this->Writable(0); }
  ArrayObj* GetArrayObj() const { return this->object(); }

  // The results of `f`. If it changes no element, this same object.
  template <typename F, typename U = std::invoke_result_t<F, T>>
  Array<U> Map(F f) const {
    const size_t count = this->size();
    ObjectPtr<ArrayObj> mapped;
    for (size_t i = 0; i < count; ++i) {
      const TVMFFIAny* items = this->object()->items();
      Any result(f(details::ReadExactly<T>(items + i)));
      if (mapped == nullptr) {
        if (details::SameBits(details::RawOf(result), items[i])) continue;
        mapped = ArrayObj::Create(count);
        mapped->PushCopies(items, i);
      }
      mapped->PushOwned(details::Disown(std::move(result)));
    }
    return Array<U>(mapped != nullptr ? ObjectPtr<Object>(std::move(mapped)) : this->data_);
  }
  template <typename F>
  void MutateByApply(F f) {
    *this = Map<F, T>(std::move(f));
  }

  // Joins values and arrays of values.
  template <typename... Parts>
  static Array Agregate(Parts... parts) {
    Array joined;
    (joined.Append(parts), ...);
    return joined;
  }

 private:
  void Append(const T& value) { this->push_back(value); }
  void Append(const Array& values) { this->insert(this->end(), values.begin(), values.end()); }
};

template <typename T>
Array<T> Concat(Array<T> head, const Array<T>& tail) {
  head.insert(head.end(), tail.begin(), tail.end());
  return head;
}

template <typename T>
inline constexpr bool use_default_type_traits_v<Array<T>> = false;
template <typename To, typename From>
inline constexpr bool type_subsumes_v<Array<To>, Array<From>> = type_subsumes_v<To, From>;

template <typename T>
struct TypeTraits<Array<T>> : details::SequenceTraits<Array<T>, T> {};

}  // namespace tvm::ffi
#endif  // TVM_FFI_CONTAINER_ARRAY_H_
