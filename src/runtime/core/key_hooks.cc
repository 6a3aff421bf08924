// Raw key hooks return an int64_t or a bool up to Apache's 0.1.14, and a TVMFFIAny after it, with
// nothing to say which. Every release can call a Function, so the runtime stores one instead.
//
// The wrappers tell the two apart by the result. On x86-64 and AArch64, a TVMFFIAny comes back in
// two registers, with its tag in the one that would hold the plain result.
#include "runtime/core/key_hooks.h"

#include <atomic>
#include <map>

namespace ferrule {
namespace {

// A bool is 0 or 1 in the low byte, and the tags of a bool and of an Error are larger.
bool IsPlainBool(const TVMFFIAny& result) { return (result.type_index & 0xFF) <= 1; }

bool CallEqual(void* hook, const TVMFFIAny* keys) {
  const TVMFFIAny result = CallRawKeyHook(hook, keys, 2, true);
  return (IsPlainBool(result) ? result.type_index & 1 : KeyHookAnswer(result, keys)) != 0;
}

// A plain hash can look like a tag. The type's other hook then settles it.
int64_t CallHash(void* hook, void* equal_hook, const TVMFFIAny& key) {
  const TVMFFIAny result = CallRawKeyHook(hook, &key, 1, true);
  int64_t plain = 0;
  std::memcpy(&plain, &result, sizeof(plain));
  if ((plain != kTVMFFIInt && plain != kTVMFFIError) || equal_hook == nullptr) return plain;
  const TVMFFIAny keys[] = {key, key};
  const TVMFFIAny probe = CallRawKeyHook(equal_hook, keys, 2, true);
  if (IsPlainBool(probe)) return plain;
  ReleaseValue(probe);
  return KeyHookAnswer(result, &key);
}

}  // namespace

Any WrapRawKeyHook(int32_t type_index, std::string_view attribute, AnyView value) {
  const bool is_hash = attribute == "__any_hash__";
  if (value.type_index() != kTVMFFIOpaquePtr || (!is_hash && attribute != "__any_equal__")) {
    return value;
  }
  void* hook = value.cast<void*>();
  std::atomic<void*>& equal_hook = Immortal<std::map<int32_t, std::atomic<void*>>>()[type_index];
  if (is_hash) {
    return Function::FromTyped(
        [hook, &equal_hook](const Any& key) { return CallHash(hook, equal_hook, RawOf(key)); });
  }
  equal_hook = hook;
  return Function::FromTyped([hook](const Any& a, const Any& b) {
    const TVMFFIAny keys[] = {RawOf(a), RawOf(b)};
    return CallEqual(hook, keys);
  });
}

}  // namespace ferrule
