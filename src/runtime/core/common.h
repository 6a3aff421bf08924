// What every file of the runtime uses.
#ifndef FERRULE_RUNTIME_CORE_COMMON_H_
#define FERRULE_RUNTIME_CORE_COMMON_H_

#include <tvm/ffi/function.h>
#include <tvm/ffi/reflection/registry.h>

#include "runtime/core/lock.h"

namespace ferrule {

using namespace tvm::ffi;           // NOLINT(google-build-using-namespace)
using namespace tvm::ffi::details;  // NOLINT(google-build-using-namespace)

// The body of a C function: 0, or -1 with the exception raised.
template <typename Body>
int Guard(const Body& body) {
  TVM_FFI_SAFE_CALL_BEGIN();
  body();
  TVM_FFI_SAFE_CALL_END();
}

template <typename T>
T* Required(T* pointer, const char* what) {
  if (pointer == nullptr) Fail("ValueError", {what, " is NULL"});
  return pointer;
}

// Names reach dlsym and the file system as C strings, where a NUL would cut them short.
inline void RefuseNul(std::string_view text, const char* what) {
  if (text.find('\0') == text.npos) return;
  Fail("ValueError", {what, " contains a NUL character: ", QuoteJSON(text)});
}

template <typename F>
void DefineGlobal(const char* name, F function) {
  reflection::GlobalDef().def(name, std::move(function));
}
template <typename F>
void DefinePackedGlobal(const char* name, F function) {
  reflection::GlobalDef().def_packed(name, std::move(function));
}

// The singleton that stands for an absent value.
const ObjectRef& Missing();
// The singleton after which a constructor's arguments are names and values.
const ObjectRef& KeywordMarker();

// An owned kTVMFFIStr or kTVMFFIBytes object, however short the text.
TVMFFIAny NewHeapText(int32_t tag, std::string_view text);

}  // namespace ferrule
#endif  // FERRULE_RUNTIME_CORE_COMMON_H_
