// The counting protocol of the C ABI, which every binary performs inline.
#ifndef TVM_FFI_DETAILS_REF_COUNT_H_
#define TVM_FFI_DETAILS_REF_COUNT_H_

#include <tvm/ffi/base_details.h>

namespace tvm::ffi::details {

constexpr uint64_t kOneWeakRef = uint64_t{1} << 32;
// The count of an object that has one strong reference and no weak ones.
constexpr uint64_t kSoleOwnerCount = kOneWeakRef + 1;

#ifdef _MSC_VER
inline volatile __int64* CountAddress(const TVMFFIObject* object) {
  return reinterpret_cast<volatile __int64*>(const_cast<uint64_t*>(&object->combined_ref_count));
}
inline uint64_t LoadCount(const TVMFFIObject* object) { return *CountAddress(object); }
inline void AddCount(TVMFFIObject* object, uint64_t n) {
  _InterlockedExchangeAdd64(CountAddress(object), static_cast<__int64>(n));
}
inline uint64_t SubtractCount(TVMFFIObject* object, uint64_t n) {
  return _InterlockedExchangeAdd64(CountAddress(object), -static_cast<__int64>(n));
}
inline bool ExchangeCount(TVMFFIObject* object, uint64_t from, uint64_t to) {
  return _InterlockedCompareExchange64(CountAddress(object), to, from) ==
         static_cast<__int64>(from);
}
#else
inline uint64_t LoadCount(const TVMFFIObject* object) {
  return __atomic_load_n(&object->combined_ref_count, __ATOMIC_ACQUIRE);
}
inline void AddCount(TVMFFIObject* object, uint64_t n) {
  __atomic_fetch_add(&object->combined_ref_count, n, __ATOMIC_RELAXED);
}
inline uint64_t SubtractCount(TVMFFIObject* object, uint64_t n) {
  return __atomic_fetch_sub(&object->combined_ref_count, n, __ATOMIC_ACQ_REL);
}
inline bool ExchangeCount(TVMFFIObject* object, uint64_t from, uint64_t to) {
  return __atomic_compare_exchange_n(&object->combined_ref_count, &from, to, false,
                                     __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}
#endif

inline uint32_t StrongCount(const TVMFFIObject* object) {
  return static_cast<uint32_t>(LoadCount(object));
}

inline void CallDeleter(TVMFFIObject* object, int flags) {
  if (object->deleter != nullptr) object->deleter(object, flags);
}

inline void RetainStrong(TVMFFIObject* object) { AddCount(object, 1); }
inline void RetainWeak(TVMFFIObject* object) { AddCount(object, kOneWeakRef); }

inline void ReleaseWeak(TVMFFIObject* object) {
  if (SubtractCount(object, kOneWeakRef) == kOneWeakRef) {
    CallDeleter(object, kTVMFFIObjectDeleterFlagBitMaskWeak);
  }
}

TVM_FFI_NO_INLINE TVM_FFI_HIDDEN inline void FinishLastStrong(TVMFFIObject* object,
                                                              uint64_t count_before) noexcept {
  if (count_before == kSoleOwnerCount) {
    CallDeleter(object, kTVMFFIObjectDeleterFlagBitMaskBoth);
  } else {
    CallDeleter(object, kTVMFFIObjectDeleterFlagBitMaskStrong);
    ReleaseWeak(object);
  }
}

inline void ReleaseStrong(TVMFFIObject* object) noexcept {
  const uint64_t before = SubtractCount(object, 1);
  if (static_cast<uint32_t>(before) == 1) FinishLastStrong(object, before);
}

// Takes a strong reference through a weak one, unless the contents are gone.
inline bool TryRetainStrong(TVMFFIObject* object) {
  for (uint64_t count = LoadCount(object); static_cast<uint32_t>(count) != 0;
       count = LoadCount(object)) {
    if (ExchangeCount(object, count, count + 1)) return true;
  }
  return false;
}

inline bool HoldsObject(const TVMFFIAny& value) {
  return value.type_index >= kTVMFFIStaticObjectBegin;
}
inline TVMFFIObject* HandleIn(const TVMFFIAny& value) {
  return HoldsObject(value) ? value.v_obj : nullptr;
}
inline void RetainValue(const TVMFFIAny& value) {
  if (HoldsObject(value)) RetainStrong(value.v_obj);
}
inline void ReleaseValue(const TVMFFIAny& value) noexcept {
  if (HoldsObject(value)) ReleaseStrong(value.v_obj);
}

// A value that was just built in parts stalls the processor if it is copied whole, through memory.
// Written and copied field by field, it stays in registers.
inline void StoreValue(const TVMFFIAny& value, TVMFFIAny* out) {
  const int32_t tag = value.type_index;
  const uint32_t length = value.zero_padding;
  const int64_t payload = value.v_int64;
  out->type_index = tag;
  out->zero_padding = length;
  out->v_int64 = payload;
}
inline TVMFFIAny LoadValue(const TVMFFIAny& value) {
  TVMFFIAny copy;
  StoreValue(value, &copy);
  return copy;
}

// An integer or a pointer under a tag, with every other byte zero.
inline TVMFFIAny TaggedInt(int32_t tag, int64_t payload) {
  TVMFFIAny value;
  value.type_index = tag;
  value.zero_padding = 0;
  value.v_int64 = payload;
  return value;
}
inline TVMFFIAny TaggedPtr(int32_t tag, const void* payload) {
  TVMFFIAny value = TaggedInt(tag, 0);
  value.v_ptr = const_cast<void*>(payload);
  return value;
}
// A null handle is None. The count does not change.
inline TVMFFIAny TaggedObject(const TVMFFIObject* object) {
  return TaggedPtr(object != nullptr ? object->type_index : kTVMFFINone, object);
}

}  // namespace tvm::ffi::details
#endif  // TVM_FFI_DETAILS_REF_COUNT_H_
