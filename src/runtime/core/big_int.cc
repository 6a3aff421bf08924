// Integers wider than 64 bits, which libraries built with Apache's 0.1.16 headers may make.
#include "runtime/core/big_int.h"

#include <algorithm>

namespace ferrule {
namespace {

// The words follow the object.
struct BigIntObj : Object {
  explicit BigIntObj(size_t count) : count(count) {}
  std::string_view bytes() const {
    return {reinterpret_cast<const char*>(this + 1), count * sizeof(int64_t)};
  }
  size_t count;
  TVM_FFI_DECLARE_BUILTIN_OBJECT(kTVMFFIBigInt);
};

TVMFFIAny NewInteger(TVMFFIByteArray bytes) {
  if (bytes.size % sizeof(int64_t) != 0) {
    Fail("ValueError", {"A BigInt is whole 64-bit words, not ", Decimal(bytes.size), " bytes"});
  }
  const auto word = [bytes](size_t index) {
    int64_t value = 0;
    std::memcpy(&value, bytes.data + index * sizeof(value), sizeof(value));
    return value;
  };
  size_t count = bytes.size / sizeof(int64_t);
  while (count > 1 && word(count - 1) == (word(count - 2) < 0 ? -1 : 0)) --count;
  if (count <= 1) return TaggedInt(kTVMFFIInt, count == 0 ? 0 : word(0));
  auto* object = NewObject<BigIntObj>(count * sizeof(int64_t), count);
  std::memcpy(static_cast<void*>(object + 1), bytes.data, count * sizeof(int64_t));
  return TaggedObject(HeaderOf(object));
}

std::vector<uint64_t> WordsOf(const TVMFFIAny& integer) {
  const TVMFFIByteArray bytes = TVMFFIBigIntGetContentByteArray(&integer);
  std::vector<uint64_t> words(bytes.size / sizeof(uint64_t));
  std::memcpy(words.data(), bytes.data, bytes.size);
  return words;
}

bool IsNegative(const std::vector<uint64_t>& words) { return words.back() >> 63 != 0; }

uint64_t HashAsKey(const BigIntObj* key) { return HashText(key->bytes()); }
bool EqualAsKeys(const BigIntObj* a, const BigIntObj* b) { return a->bytes() == b->bytes(); }

template <typename Hook>
void DefineKeyHook(std::string_view attribute, Hook* hook) {
  const TVMFFIByteArray name = ToByteArray(attribute);
  const Any function = Function::FromTyped(hook);
  CheckStatus(TVMFFITypeRegisterAttr(kTVMFFIBigInt, &name, &RawOf(function)));
}

}  // namespace

TVM_FFI_STATIC_INIT_BLOCK() {
  DefineKeyHook("__any_hash__", HashAsKey);
  DefineKeyHook("__any_equal__", EqualAsKeys);
}

int OrderIntegers(const TVMFFIAny& a, const TVMFFIAny& b) {
  const std::vector<uint64_t> left = WordsOf(a);
  const std::vector<uint64_t> right = WordsOf(b);
  if (IsNegative(left) != IsNegative(right)) return IsNegative(left) ? -1 : 1;
  if (left.size() != right.size()) return (left.size() < right.size()) != IsNegative(left) ? -1 : 1;
  const auto [x, y] = std::mismatch(left.rbegin(), left.rend(), right.rbegin());
  return x == left.rend() ? 0 : *x < *y ? -1 : 1;
}

std::string IntegerText(const TVMFFIAny& integer) {
  std::vector<uint64_t> words = WordsOf(integer);
  const bool negative = IsNegative(words);
  bool carry = true;
  for (size_t i = 0; negative && i < words.size(); ++i) {
    words[i] = ~words[i] + (carry ? 1 : 0);
    carry = carry && words[i] == 0;
  }
  std::string text;
  while (!words.empty()) {
    // Long division by ten, in half words so that nothing overflows.
    uint64_t rest = 0;
    for (auto word = words.rbegin(); word != words.rend(); ++word) {
      const uint64_t high = rest << 32 | *word >> 32;
      const uint64_t low = high % 10 << 32 | (*word & UINT32_MAX);
      *word = high / 10 << 32 | low / 10;
      rest = low % 10;
    }
    text += static_cast<char>('0' + rest);
    while (!words.empty() && words.back() == 0) words.pop_back();
  }
  if (negative) text += '-';
  return {text.rbegin(), text.rend()};
}

extern "C" {

TVM_FFI_DLL int TVMFFIBigIntFromByteArray(const TVMFFIByteArray* words, TVMFFIAny* out) {
  return Guard([&] { *out = NewInteger(*words); });
}

TVM_FFI_DLL TVMFFIByteArray TVMFFIBigIntGetContentByteArray(const TVMFFIAny* value) {
  if (value->type_index == kTVMFFIBigInt)
    return ToByteArray(ObjectAt<BigIntObj>(value->v_obj)->bytes());
  return {value->v_bytes, sizeof(value->v_int64)};
}

}  // extern "C"
}  // namespace ferrule
