// Functions over C callbacks, and the global registry.
#include <memory>
#include <unordered_map>

#include "runtime/core/common.h"
#include "runtime/core/load_scope.h"

namespace ferrule {
namespace {

class CFunction : public FunctionObj {
 public:
  CFunction(void* self, TVMFFISafeCallType callback, void (*release)(void*))
      : self_(self), callback_(callback), release_(release) {
    safe_call = self == nullptr && release == nullptr ? callback : Forward;
    cpp_call = nullptr;
  }
  ~CFunction() {
    if (release_ != nullptr) release_(self_);
  }

 private:
  static int Forward(void* handle, const TVMFFIAny* args, int32_t count, TVMFFIAny* result) {
    const auto* function = ObjectAt<CFunction>(handle);
    return function->callback_(function->self_, args, count, result);
  }
  void* self_;
  TVMFFISafeCallType callback_;
  void (*release_)(void*);
};

struct Global {
  std::string name;
  Function function;
  std::string metadata;
};

// The keys point into the entries.
using Registry = std::unordered_map<std::string_view, std::unique_ptr<Global>>;

// The caller drops the entry once it has let go of the lock.
std::unique_ptr<Global> Extract(Registry& registry, std::string_view name) {
  auto node = registry.extract(name);
  return node.empty() ? nullptr : std::move(node.mapped());
}

void SetGlobal(std::string_view name, TVMFFIObjectHandle function, std::string_view metadata,
               bool allow_override) {
  if (function == nullptr || TVMFFIObjectGetTypeIndex(function) != kTVMFFIFunction) {
    Fail("TypeError", {"The global function `", name, "` must be a Function"});
  }
  auto entry = std::make_unique<Global>(Global{
      std::string(name), ObjectUnsafe::RefFromBorrowed<Function>(function), std::string(metadata)});
  std::unique_ptr<Global> replaced;
  const auto held = Acquire(Lock::kFunctions);
  auto& registry = Immortal<Registry>();
  if (!allow_override && registry.count(name) != 0) {
    Fail("RuntimeError", {"Global Function `", name, "` is already registered"});
  }
  replaced = Extract(registry, name);
  const std::string_view key = entry->name;
  registry.emplace(key, std::move(entry));
  if (LoadScope::Current() != nullptr && replaced == nullptr) {
    LoadScope::Current()->added_functions.emplace_back(name);
  }
}

bool RemoveGlobal(const String& name) {
  std::unique_ptr<Global> removed;
  const auto held = Acquire(Lock::kFunctions);
  removed = Extract(Immortal<Registry>(), ViewOf(name));
  return removed != nullptr;
}

String GlobalMetadata(const String& name) {
  const auto held = Acquire(Lock::kFunctions);
  const auto found = Immortal<Registry>().find(ViewOf(name));
  if (found == Immortal<Registry>().end()) {
    Fail("RuntimeError", {"Global Function `", ViewOf(name), "` is not registered"});
  }
  return found->second->metadata;
}

// Gives the count for -1, and a name for its position.
Function SnapshotNames() {
  std::vector<String> names;
  const auto held = Acquire(Lock::kFunctions);
  for (const auto& entry : Immortal<Registry>()) names.emplace_back(ToByteArray(entry.first));
  return Function::FromTyped([names = std::move(names)](int64_t index) -> Any {
    if (index < 0) return names.size();
    if (index >= static_cast<int64_t>(names.size())) {
      Fail("IndexError", {"There is no global function at position ", Decimal(index)});
    }
    return names[index];
  });
}

}  // namespace

TVM_FFI_STATIC_INIT_BLOCK() {
  DefineGlobal("ffi.FunctionRemoveGlobal", RemoveGlobal);
  DefineGlobal("ffi.GetGlobalFuncMetadata", GlobalMetadata);
  DefineGlobal("ffi.FunctionListGlobalNamesFunctor", SnapshotNames);
  DefineGlobal("ffi.FunctionFromExternC", [](void* self, void* safe_call, void* deleter) {
    return Function::FromExternC(self, reinterpret_cast<TVMFFISafeCallType>(safe_call),
                                 reinterpret_cast<void (*)(void*)>(deleter));
  });
}

extern "C" {

TVM_FFI_DLL int TVMFFIFunctionCreate(void* self, TVMFFISafeCallType safe_call,
                                     void (*deleter)(void*), TVMFFIObjectHandle* out) {
  return Guard([&] {
    *out = HeaderOf(NewObject<CFunction>(0, self, Required(safe_call, "The callback"), deleter));
  });
}

TVM_FFI_DLL int TVMFFIFunctionCall(TVMFFIObjectHandle function, TVMFFIAny* args, int32_t num_args,
                                   TVMFFIAny* result) {
  if (TVM_FFI_PREDICT_FALSE(function == nullptr)) return Guard([] { FailNull("Function"); });
  return TVMFFIFunctionGetCellPtr(function)->safe_call(function, args, num_args, result);
}

TVM_FFI_DLL int TVMFFIFunctionGetGlobal(const TVMFFIByteArray* name, TVMFFIObjectHandle* out) {
  const auto held = Acquire(Lock::kFunctions);
  const auto found = Immortal<Registry>().find(ToStringView(*name));
  *out = found == Immortal<Registry>().end()
             ? nullptr
             : ObjectUnsafe::MoveObjectRefToTVMFFIObjectPtr(Function(found->second->function));
  return 0;
}

TVM_FFI_DLL int TVMFFIFunctionSetGlobal(const TVMFFIByteArray* name, TVMFFIObjectHandle function,
                                        int allow_override) {
  return GuardRegistration(
      [&] { SetGlobal(ToStringView(*name), function, "", allow_override != 0); });
}

TVM_FFI_DLL int TVMFFIFunctionSetGlobalFromMethodInfo(const TVMFFIMethodInfo* info,
                                                      int allow_override) {
  return GuardRegistration([&] {
    SetGlobal(ToStringView(info->name), HandleIn(info->method), ToStringView(info->metadata),
              allow_override != 0);
  });
}

}  // extern "C"
}  // namespace ferrule
