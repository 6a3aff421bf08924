// Integers wider than 64 bits, which libraries built with Apache's 0.1.16 headers may make.
#include "runtime/core/common.h"

namespace ferrule {
namespace {

// The words follow the object.
struct BigIntObj : Object {
  explicit BigIntObj(size_t count) : count(count) {}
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

}  // namespace

extern "C" {

TVM_FFI_DLL int TVMFFIBigIntFromByteArray(const TVMFFIByteArray* words, TVMFFIAny* out) {
  return Guard([&] { *out = NewInteger(*words); });
}

TVM_FFI_DLL TVMFFIByteArray TVMFFIBigIntGetContentByteArray(const TVMFFIAny* value) {
  if (value->type_index == kTVMFFIBigInt) return ToByteArray(BigIntBytes(*value));
  return {value->v_bytes, sizeof(value->v_int64)};
}

}  // extern "C"
}  // namespace ferrule
