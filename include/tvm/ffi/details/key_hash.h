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

TVM_FFI_COLD TVM_FFI_HIDDEN inline int64_t CallKeyHook(const TVMFFIAny& hook, TVMFFIAny* args,
                                                       int32_t count) {
  OwnedValue result;
  CheckStatus(TVMFFIFunctionCall(hook.v_obj, args, count, &result.raw));
  if (!IsIntOrBool(&result.raw)) {
    Fail("TypeError", {"A key hook of ", TypeIndexToTypeKey(args->type_index), " returned ",
                       TypeIndexToTypeKey(result.raw.type_index)});
  }
  return result.raw.v_int64;
}

// Read inline, so that tables do not need a runtime that knows the type.
inline std::string_view BigIntBytes(const TVMFFIAny& value) {
  const auto* count = reinterpret_cast<const size_t*>(value.v_obj + 1);
  return {reinterpret_cast<const char*>(count + 1), *count * sizeof(int64_t)};
}

// A raw hook takes `const Any&`, which is passed as the address of the value.
TVM_FFI_HIDDEN inline uint64_t HashObjectKey(TVMFFIAny key) {
  if (key.type_index == kTVMFFIBigInt) return HashText(BigIntBytes(key));
  static const TVMFFITypeAttrColumn* const column = FindColumn("__any_hash__");
  const TVMFFIAny* hook = FindTypeAttr(column, key.type_index);
  if (hook == nullptr) return key.v_uint64;
  if (HoldsObject(*hook)) return CallKeyHook(*hook, &key, 1);
  return reinterpret_cast<int64_t (*)(const TVMFFIAny&)>(hook->v_ptr)(key);
}

TVM_FFI_HIDDEN inline bool SameObjectKey(const TVMFFIAny& a, const TVMFFIAny& b) {
  if (a.type_index == kTVMFFIBigInt) return BigIntBytes(a) == BigIntBytes(b);
  static const TVMFFITypeAttrColumn* const column = FindColumn("__any_equal__");
  const TVMFFIAny* hook = FindTypeAttr(column, a.type_index);
  if (hook == nullptr) return false;
  TVMFFIAny args[] = {a, b};
  if (HoldsObject(*hook)) return CallKeyHook(*hook, args, 2) != 0;
  return reinterpret_cast<bool (*)(const TVMFFIAny&, const TVMFFIAny&)>(hook->v_ptr)(a, b);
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
