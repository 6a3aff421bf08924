// Type indices and the keys that name them.
#ifndef TVM_FFI_DETAILS_TYPE_KEY_H_
#define TVM_FFI_DETAILS_TYPE_KEY_H_

#include <tvm/ffi/base_details.h>

namespace tvm::ffi {

using TypeIndex = TVMFFITypeIndex;
using TypeInfo = TVMFFITypeInfo;

// The keys of the builtin types.
struct StaticTypeKey {
#define TVM_FFI_KEY(name, key) static constexpr const char* kTVMFFI##name = key;
  TVM_FFI_KEY(Any, "Any")
  TVM_FFI_KEY(None, "None")
  TVM_FFI_KEY(Int, "int")
  TVM_FFI_KEY(Bool, "bool")
  TVM_FFI_KEY(Float, "float")
  TVM_FFI_KEY(OpaquePtr, "void*")
  TVM_FFI_KEY(DataType, "DataType")
  TVM_FFI_KEY(Device, "Device")
  TVM_FFI_KEY(DLTensorPtr, "DLTensor*")
  TVM_FFI_KEY(RawStr, "const char*")
  TVM_FFI_KEY(ByteArrayPtr, "TVMFFIByteArray*")
  TVM_FFI_KEY(ObjectRValueRef, "ObjectRValueRef")
  TVM_FFI_KEY(SmallStr, "ffi.SmallStr")
  TVM_FFI_KEY(SmallBytes, "ffi.SmallBytes")
  TVM_FFI_KEY(Unchanged, "ffi.Unchanged")
  TVM_FFI_KEY(Object, "ffi.Object")
  TVM_FFI_KEY(Str, "ffi.String")
  TVM_FFI_KEY(Bytes, "ffi.Bytes")
  TVM_FFI_KEY(Error, "ffi.Error")
  TVM_FFI_KEY(Function, "ffi.Function")
  TVM_FFI_KEY(Shape, "ffi.Shape")
  TVM_FFI_KEY(Tensor, "ffi.Tensor")
  TVM_FFI_KEY(Array, "ffi.Array")
  TVM_FFI_KEY(Map, "ffi.Map")
  TVM_FFI_KEY(Module, "ffi.Module")
  TVM_FFI_KEY(OpaquePyObject, "ffi.OpaquePyObject")
  TVM_FFI_KEY(List, "ffi.List")
  TVM_FFI_KEY(Dict, "ffi.Dict")
  TVM_FFI_KEY(VisitInterrupt, "ffi.VisitInterrupt")
  TVM_FFI_KEY(BigInt, "ffi.BigInt")
#undef TVM_FFI_KEY
};

inline std::string_view ToStringView(TVMFFIByteArray bytes) { return {bytes.data, bytes.size}; }

TVM_FFI_COLD inline std::string TypeIndexToTypeKey(int32_t type_index) {
  return details::Concat({ToStringView(TVMFFIGetTypeInfo(type_index)->type_key)});
}

namespace details {

inline TVMFFIByteArray ToByteArray(std::string_view text) { return {text.data(), text.size()}; }

// Hidden, so that two libraries whose classes share a C++ name keep their own indices.
template <typename T, typename Parent>
TVM_FFI_HIDDEN inline int32_t RegisteredIndex(int32_t static_index) {
  static const int32_t index = [static_index] {
    const TVMFFIByteArray key = ToByteArray(T::_type_key);
    return TVMFFITypeGetOrAllocIndex(&key, static_index, T::_type_depth, T::_type_child_slots,
                                     T::_type_child_slots_can_overflow,
                                     Parent::_GetOrAllocRuntimeTypeIndex());
  }();
  return index;
}

// Whether the object type `index` is T or derives from it.
template <typename T>
bool IsSubtype(int32_t index) {
  if constexpr (T::_type_depth == 0) {
    return index >= kTVMFFIStaticObjectBegin;
  } else if constexpr (T::_type_final) {
    return index == T::RuntimeTypeIndex();
  } else {
    const int32_t target = T::RuntimeTypeIndex();
    if (index < target) return false;
    if (index - target <= static_cast<int32_t>(T::_type_child_slots)) return true;
    if (!T::_type_child_slots_can_overflow) return false;
    const TypeInfo* info = TVMFFIGetTypeInfo(index);
    return info->type_depth > T::_type_depth &&
           info->type_ancestors[T::_type_depth]->type_index == target;
  }
}

}  // namespace details
}  // namespace tvm::ffi

#define TVM_FFI_DECLARE_OBJECT_LINEAGE(T, Parent, static_index)           \
  static_assert(!Parent::_type_final, "the parent type is final");        \
  static constexpr int32_t _type_depth = Parent::_type_depth + 1;         \
  static int32_t _GetOrAllocRuntimeTypeIndex() {                          \
    return ::tvm::ffi::details::RegisteredIndex<T, Parent>(static_index); \
  }

// For a class that defines `_type_key` itself.
#define TVM_FFI_DECLARE_OBJECT_INFO_PREDEFINED_TYPE_KEY(T, Parent)            \
  TVM_FFI_DECLARE_OBJECT_LINEAGE(T, Parent, -1)                               \
  static int32_t RuntimeTypeIndex() { return _GetOrAllocRuntimeTypeIndex(); } \
  [[maybe_unused]] static inline const int32_t _type_index = _GetOrAllocRuntimeTypeIndex()

// Makes T an object type named `key`, registered when its library loads.
#define TVM_FFI_DECLARE_OBJECT_INFO(key, T, Parent) \
  static constexpr const char* _type_key = key;     \
  TVM_FFI_DECLARE_OBJECT_INFO_PREDEFINED_TYPE_KEY(T, Parent)

#define TVM_FFI_DECLARE_OBJECT_INFO_FINAL(key, T, Parent)           \
  [[maybe_unused]] static constexpr bool _type_final = true;        \
  [[maybe_unused]] static constexpr uint32_t _type_child_slots = 0; \
  TVM_FFI_DECLARE_OBJECT_INFO(key, T, Parent)

// For a class that defines a constant `_type_index`.
#define TVM_FFI_DECLARE_OBJECT_INFO_STATIC(key, T, Parent)            \
  TVM_FFI_DECLARE_OBJECT_LINEAGE(T, Parent, T::_type_index)           \
  static constexpr int32_t RuntimeTypeIndex() { return _type_index; } \
  static constexpr const char* _type_key = key

// For the types that the runtime registers before any client runs.
#define TVM_FFI_DECLARE_BUILTIN_OBJECT(tag)                              \
  [[maybe_unused]] static constexpr bool _type_final = true;             \
  [[maybe_unused]] static constexpr int32_t _type_depth = 1;             \
  [[maybe_unused]] static constexpr int32_t _type_index = tag;           \
  static constexpr int32_t RuntimeTypeIndex() { return tag; }            \
  static constexpr int32_t _GetOrAllocRuntimeTypeIndex() { return tag; } \
  [[maybe_unused]] static constexpr const char* _type_key = ::tvm::ffi::StaticTypeKey::tag

#endif  // TVM_FFI_DETAILS_TYPE_KEY_H_
