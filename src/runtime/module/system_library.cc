// The module whose symbols were registered by code that is linked into the process.
#include <tvm/ffi/extra/c_env_api.h>

#include <unordered_map>

#include "runtime/module/library.h"

namespace ferrule {
namespace {

struct SystemLibrary {
  std::unordered_map<std::string, void*> symbols;
  std::unordered_map<std::string, Module> modules;  // By prefix.
};

void* FindSymbol(const std::string& name) {
  const auto held = Acquire(Lock::kModules);
  const auto& symbols = Immortal<SystemLibrary>().symbols;
  const auto found = symbols.find(name);
  return found == symbols.end() ? nullptr : found->second;
}

Module GetSystemLibrary(const std::string& prefix) {
  auto& modules = Immortal<SystemLibrary>().modules;
  {
    const auto held = Acquire(Lock::kModules);
    if (const auto found = modules.find(prefix); found != modules.end()) return found->second;
  }
  const Module module = CreateLibraryModule([prefix](std::string_view lead, std::string_view name) {
    void* prefixed = FindSymbol(Concat({lead, prefix, name}));
    return prefixed != nullptr ? prefixed : FindSymbol(Concat({lead, name}));
  });
  const auto held = Acquire(Lock::kModules);
  return modules.try_emplace(prefix, module).first->second;
}

}  // namespace

TVM_FFI_STATIC_INIT_BLOCK() {
  DefinePackedGlobal("ffi.SystemLib", [](PackedArgs args, Any* result) {
    *result = GetSystemLibrary(args.size() == 0 ? "" : args[0].cast<std::string>());
  });
}

extern "C" TVM_FFI_DLL int TVMFFIEnvModRegisterSystemLibSymbol(const char* name, void* symbol) {
  return Guard([&] {
    const auto held = Acquire(Lock::kModules);
    void*& slot = Immortal<SystemLibrary>().symbols[Required(name, "The name")];
    if (slot != nullptr && slot != symbol) {
      std::cerr << "tvm_ffi: the system library symbol " << name << " has been replaced\n";
    }
    slot = symbol;
  });
}

}  // namespace ferrule
