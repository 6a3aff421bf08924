// Hash and equality of keys. Every binary computes them inline, so the values are ABI.
#ifndef TVM_FFI_DETAILS_KEY_HASH_H_
#define TVM_FFI_DETAILS_KEY_HASH_H_

#include <tvm/ffi/string.h>

namespace tvm::ffi::details {

inline bool SameBits(const TVMFFIAny& a, const TVMFFIAny& b) {
  return a.v_int64 == b.v_int64 && a.type_index == b.type_index && a.zero_padding == b.zero_padding;
}

inline uint64_t MixHash(uint64_t seed, uint64_t value) {
  return seed ^ (value + 0x9e3779b9 + (seed << 6) + (seed >> 2));
}

inline uint64_t FoldWord(uint64_t hash, uint64_t word) {
  if (!TVM_FFI_IO_NO_ENDIAN_SWAP) ByteSwap(&word, sizeof(word), 1);
  return (hash * 1099511628211 + word) % 2147483647;
}

inline uint64_t HashText(std::string_view text) {
  uint64_t hash = 0;
  for (; text.size() >= 8; text.remove_prefix(8)) {
    uint64_t word;
    std::memcpy(&word, text.data(), 8);
    hash = FoldWord(hash, word);
  }
  return text.empty() ? hash : FoldWord(hash, LoadShort(text.data(), text.size()));
}

// The value of a type attribute, or null.
inline const TVMFFIAny* FindTypeAttr(const TVMFFITypeAttrColumn* column, int32_t type_index) {
  if (column == nullptr) return nullptr;
  const int32_t at = type_index - column->begin_index;
  if (at < 0 || at >= column->size || column->data[at].type_index == kTVMFFINone) return nullptr;
  return column->data + at;
}

inline const TVMFFITypeAttrColumn* FindColumn(std::string_view name) {
  const TVMFFIByteArray bytes = ToByteArray(name);
  return TVMFFIGetTypeAttrColumn(&bytes);
}

// Takes over a hook's result: a number, or an Error to throw.
TVM_FFI_COLD TVM_FFI_HIDDEN inline int64_t KeyHookAnswer(TVMFFIAny result, const TVMFFIAny* keys) {
  if (IsIntOrBool(&result)) return result.v_int64;
  if (result.type_index == kTVMFFIError) ThrowOwned(result.v_obj);
  ReleaseValue(result);
  Fail("TypeError", {"A key hook of ", TypeIndexToTypeKey(keys->type_index), " returned ",
                     TypeIndexToTypeKey(result.type_index)});
}

// A raw hook takes one or two `const Any&`, each of which is passed as the address of the value.
TVM_FFI_COLD TVM_FFI_HIDDEN inline TVMFFIAny CallRawKeyHook(void* hook, const TVMFFIAny* keys,
                                                            int32_t count, bool returns_any) {
  using Key = const TVMFFIAny*;
  if (returns_any && count == 1) return reinterpret_cast<TVMFFIAny (*)(Key)>(hook)(keys);
  if (returns_any) return reinterpret_cast<TVMFFIAny (*)(Key, Key)>(hook)(keys, keys + 1);
  return TaggedInt(kTVMFFIInt, count == 1
                                   ? reinterpret_cast<int64_t (*)(Key)>(hook)(keys)
                                   : reinterpret_cast<bool (*)(Key, Key)>(hook)(keys, keys + 1));
}

TVM_FFI_COLD TVM_FFI_HIDDEN inline int64_t CallKeyHook(const TVMFFIAny& hook, TVMFFIAny* keys,
                                                       int32_t count) {
  OwnedValue result;
  if (HoldsObject(hook)) {
    CheckStatus(TVMFFIFunctionCall(hook.v_obj, keys, count, &result.raw));
  } else {  // Only Apache's runtime keeps raw hooks, and its version says what they return.
    TVMFFIVersion runtime;
    TVMFFIGetVersion(&runtime);
    result.raw = CallRawKeyHook(hook.v_ptr, keys, count, runtime.minor > 1 || runtime.patch >= 16);
  }
  return KeyHookAnswer(result.Take(), keys);
}

TVM_FFI_HIDDEN inline uint64_t HashObjectKey(TVMFFIAny key) {
  static const TVMFFITypeAttrColumn* const column = FindColumn("__any_hash__");
  const TVMFFIAny* hook = FindTypeAttr(column, key.type_index);
  return hook == nullptr ? key.v_int64 : CallKeyHook(*hook, &key, 1);
}

TVM_FFI_HIDDEN inline bool SameObjectKey(const TVMFFIAny& a, const TVMFFIAny& b) {
  static const TVMFFITypeAttrColumn* const column = FindColumn("__any_equal__");
  const TVMFFIAny* hook = FindTypeAttr(column, a.type_index);
  if (hook == nullptr) return false;
  TVMFFIAny keys[] = {a, b};
  return CallKeyHook(*hook, keys, 2) != 0;
}

// The tag that the inline and the heap form of a text share.
inline int32_t KeyTag(const TVMFFIAny& key) {
  if (key.type_index == kTVMFFISmallStr) return kTVMFFIStr;
  return key.type_index == kTVMFFISmallBytes ? kTVMFFIBytes : key.type_index;
}

inline uint64_t HashKey(const TVMFFIAny& key) {
  if (key.type_index < kTVMFFISmallStr) return MixHash(key.type_index, key.v_uint64);
  if (!HoldsObject(key)) return MixHash(KeyTag(key), FoldWord(0, key.v_uint64));
  const bool is_text = key.type_index == kTVMFFIStr || key.type_index == kTVMFFIBytes;
  return MixHash(key.type_index, is_text ? HashText(OwnedText(key)) : HashObjectKey(key));
}

inline bool SameKey(const TVMFFIAny& a, const TVMFFIAny& b) {
  if (SameBits(a, b)) return true;
  if (!HoldsObject(a) && !HoldsObject(b)) return false;
  const int32_t tag = KeyTag(a);
  if (tag != KeyTag(b)) return false;
  if (tag == kTVMFFIStr || tag == kTVMFFIBytes) return OwnedText(a) == OwnedText(b);
  return SameObjectKey(a, b);
}

}  // namespace tvm::ffi::details
#endif  // TVM_FFI_DETAILS_KEY_HASH_H_
