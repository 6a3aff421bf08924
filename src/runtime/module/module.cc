// What all modules share: imports, look-up through them, and the choice of a loader.
#include <tvm/ffi/extra/c_env_api.h>

#include <unordered_set>

#include "runtime/module/library.h"

namespace ferrule {
namespace {

using Internal = ModuleObj::InternalUnsafe;

Array<Any> ImportsOf(ModuleObj* module) {
  const auto held = Acquire(Lock::kModules);
  return module->imports();
}

// The first true answer from the modules under `root`, depth first. Embedded modules can form
// cycles, so each is asked once.
template <typename Ask>
auto SearchImports(ModuleObj* root, const Ask& ask) -> decltype(ask(root)) {
  std::vector<Module> pending;
  std::unordered_set<ObjectRef, ObjectPtrHash, ObjectPtrEqual> seen;
  for (ModuleObj* module = root;;) {
    const Array<Any> imports = ImportsOf(module);
    for (auto it = imports.rbegin(); it != imports.rend(); ++it)
      pending.push_back((*it).cast<Module>());
    while (!pending.empty() && !seen.insert(pending.back()).second) pending.pop_back();
    if (pending.empty()) return {};
    module = pending.back().get();
    pending.pop_back();
    if (auto answer = ask(module)) return answer;
  }
}

template <typename Answer>
Answer Query(ModuleObj* root, Answer (ModuleObj::*method)(const String&), const String& name,
             bool query_imports) {
  const auto ask = [&](ModuleObj* module) { return (module->*method)(name); };
  Answer answer = ask(root);
  return answer || !query_imports ? answer : SearchImports(root, ask);
}

// The module keeps the result alive.
TVMFFIObject* LookUpLinked(ModuleObj* module, const String& name) {
  {
    const auto held = Acquire(Lock::kModules);
    if (const auto cached = Internal::LookupCache(module).Get(name)) return HandleOf(*cached);
  }
  Optional<Function> found =
      SearchImports(module, [&name](ModuleObj* import) { return import->GetFunction(name); });
  if (!found) found = Function::GetGlobal(name);
  if (!found) {
    Fail("RuntimeError", {"Cannot find function `", ViewOf(name),
                          "` in the imported modules or the global registry"});
  }
  const auto held = Acquire(Lock::kModules);
  Map<String, Function>& cache = Internal::LookupCache(module);
  if (cache.count(name) == 0) cache.Set(name, *found);
  return HandleOf(cache.at(name));
}

// The extension of the file's name, looking past a version such as that of `libk.so.1.2`.
std::string_view FormatOf(std::string_view path) {
  const std::string_view name = path.substr(path.find_last_of("/\\") + 1);
  if (name.find('.') == name.npos) {
    Fail("RuntimeError", {"Cannot tell the format of `", path, "`: its name has no extension"});
  }
  const std::string_view unversioned = name.substr(0, name.find_last_not_of(".0123456789") + 1);
  const std::string_view format = name.substr(name.rfind('.') + 1);
  const bool is_shared = unversioned.size() >= 3 &&
                         unversioned.substr(unversioned.size() - 3) == ".so" &&
                         name.substr(unversioned.size(), 1) == ".";
  return is_shared || format == "dll" || format == "dylib" || format == "dso" ? "so" : format;
}

using PinnedModules = std::unordered_set<ObjectRef, ObjectPtrHash, ObjectPtrEqual>;

}  // namespace

void PinModule(const Module& module) {
  const auto held = Acquire(Lock::kModules);
  Immortal<PinnedModules>().insert(module);
}

TVM_FFI_STATIC_INIT_BLOCK() {
  // A path need not be UTF-8, so it may come as bytes.
  DefineGlobal("ffi.ModuleLoadFromFile",
               [](const std::string& path) { return Module::LoadFromFile(path); });
  DefineGlobal("ffi.ModuleGetFunction", [](const Module& m, const String& name, bool imports) {
    return m->GetFunction(name, imports);
  });
  DefineGlobal("ffi.ModuleImplementsFunction",
               [](const Module& m, const String& name, bool imports) {
                 return m->ImplementsFunction(name, imports);
               });
  DefineGlobal("ffi.ModuleGetFunctionDoc", [](const Module& m, const String& name, bool imports) {
    return m->GetFunctionDoc(name, imports);
  });
  DefineGlobal("ffi.ModuleGetFunctionMetadata",
               [](const Module& m, const String& name, bool imports) {
                 return m->GetFunctionMetadata(name, imports);
               });
  DefineGlobal("ffi.ModuleGetKind", [](const Module& m) { return String(m->kind()); });
  DefineGlobal("ffi.ModuleGetPropertyMask", [](const Module& m) { return m->GetPropertyMask(); });
  DefineGlobal("ffi.ModuleGetWriteFormats", [](const Module& m) { return m->GetWriteFormats(); });
  DefineGlobal("ffi.ModuleWriteToFile", [](const Module& m, const String& path,
                                           const String& format) { m->WriteToFile(path, format); });
  DefineGlobal("ffi.ModuleInspectSource",
               [](const Module& m, const String& format) { return m->InspectSource(format); });
  DefineGlobal("ffi.ModuleGetImports", [](const Module& m) { return ImportsOf(m.get()); });
  DefineGlobal("ffi.ModuleImportModule",
               [](const Module& m, const Module& other) { m->ImportModule(other); });
  DefineGlobal("ffi.ModuleClearImports", [](const Module& m) { m->ClearImports(); });
  DefineGlobal("ffi.ModuleGlobalsAdd", PinModule);
  DefineGlobal("ffi.ModuleGlobalsRemove", [](const Module& m) {
    const auto held = Acquire(Lock::kModules);
    Immortal<PinnedModules>().erase(m);
  });
}

extern "C" TVM_FFI_DLL int TVMFFIEnvModLookupFromImports(TVMFFIObjectHandle library_ctx,
                                                         const char* name,
                                                         TVMFFIObjectHandle* out) {
  return Guard([&] {
    // The context is the address of the C++ object, which precedes its header.
    *out = LookUpLinked(static_cast<ModuleObj*>(Required(library_ctx, "The library context")),
                        Required(name, "The name"));
  });
}

}  // namespace ferrule

namespace tvm::ffi {

Optional<Function> ModuleObj::GetFunction(const String& name, bool query_imports) {
  return ferrule::Query<Optional<Function>>(this, &ModuleObj::GetFunction, name, query_imports);
}
bool ModuleObj::ImplementsFunction(const String& name, bool query_imports) {
  return ferrule::Query<bool>(this, &ModuleObj::ImplementsFunction, name, query_imports);
}
Optional<String> ModuleObj::GetFunctionDoc(const String& name, bool query_imports) {
  return ferrule::Query<Optional<String>>(this, &ModuleObj::GetFunctionDoc, name, query_imports);
}
Optional<String> ModuleObj::GetFunctionMetadata(const String& name, bool query_imports) {
  return ferrule::Query<Optional<String>>(this, &ModuleObj::GetFunctionMetadata, name,
                                          query_imports);
}

void ModuleObj::ImportModule(const Module& other) {
  const auto is_this = [this](const ModuleObj* module) { return module == this; };
  if (is_this(other.get()) || ferrule::SearchImports(other.get(), is_this)) {
    details::Fail("RuntimeError", {"Cyclic dependency detected during import"});
  }
  const auto held = ferrule::Acquire(ferrule::Lock::kModules);
  imports_.push_back(other);
}

void ModuleObj::ClearImports() {
  Array<Any> dropped;
  const auto held = ferrule::Acquire(ferrule::Lock::kModules);
  std::swap(dropped, imports_);
}

Module Module::LoadFromFile(const String& path) {
  ferrule::RefuseNul(details::ViewOf(path), "The path");
  const String format(details::ToByteArray(ferrule::FormatOf(details::ViewOf(path))));
  const String loader_name = "ffi.Module.load_from_file." + format;
  const auto loader = Function::GetGlobal(loader_name);
  if (!loader) {
    details::Fail("RuntimeError", {"Cannot load `", details::ViewOf(path), "`: no loader `",
                                   details::ViewOf(loader_name), "` is registered"});
  }
  return (*loader)(path, format).cast<Module>();
}

}  // namespace tvm::ffi
