#include "runtime/module/library.h"

#include <tvm/ffi/extra/c_env_api.h>

#include "runtime/module/blob.h"

namespace ferrule {
namespace {

using ContextSymbols = std::vector<std::pair<String, void*>>;

class LibraryFunction : public FunctionObj {
 public:
  LibraryFunction(TVMFFISafeCallType symbol, ObjectRef module)
      : symbol_(symbol), module_(std::move(module)) {
    safe_call = [](void* handle, const TVMFFIAny* args, int32_t count, TVMFFIAny* result) {
      return ObjectAt<LibraryFunction>(handle)->symbol_(nullptr, args, count, result);
    };
    cpp_call = nullptr;
  }

 private:
  TVMFFISafeCallType symbol_;
  ObjectRef module_;  // The code may call into the module's imports.
};

class LibraryModule final : public ModuleObj {
 public:
  explicit LibraryModule(SymbolFinder find) : find_(std::move(find)) {}

  const char* kind() const override { return "library"; }
  int GetPropertyMask() const override { return Module::kBinarySerializable | Module::kRunnable; }

  Optional<Function> GetFunction(const String& name) override {
    const TVMFFISafeCallType entry = FindEntry(symbol::tvm_ffi_symbol_prefix, name);
    if (entry == nullptr) return std::nullopt;
    return Function(make_object<LibraryFunction>(
        entry, ObjectUnsafe::RefFromBorrowed<ObjectRef>(HeaderOf(this))));
  }
  Optional<String> GetFunctionDoc(const String& name) override {
    return ReadText(symbol::tvm_ffi_doc_prefix, name);
  }
  Optional<String> GetFunctionMetadata(const String& name) override {
    return ReadText(symbol::tvm_ffi_metadata_prefix, name);
  }

 private:
  TVMFFISafeCallType FindEntry(const char* lead, const String& name) const {
    RefuseNul(ViewOf(name), "The function name");
    // These two are data, though they are spelt like functions.
    const std::string spelling = Concat({lead, ViewOf(name)});
    if (spelling == symbol::tvm_ffi_library_ctx || spelling == symbol::tvm_ffi_library_bin)
      return nullptr;
    return reinterpret_cast<TVMFFISafeCallType>(find_(lead, ViewOf(name)));
  }
  Optional<String> ReadText(const char* lead, const String& name) const {
    const TVMFFISafeCallType entry = FindEntry(lead, name);
    if (entry == nullptr) return std::nullopt;
    return Function::InvokeExternC(nullptr, entry).cast<Optional<String>>();
  }
  SymbolFinder find_;
};

Module Unpack(const char* blob, const Module& library) {
  const std::vector<EmbeddedModule> records = ParseBlob(blob);
  std::vector<Module> modules;
  for (const EmbeddedModule& record : records) {
    if (record.kind == kOwnLibraryKind) {
      modules.push_back(library);
      continue;
    }
    const std::string loader_name = Concat({"ffi.Module.load_from_bytes.", record.kind});
    const auto loader = Function::GetGlobal(loader_name);
    if (!loader) {
      Fail("RuntimeError", {"The library embeds a module of kind `", record.kind,
                            "`, and no loader `", loader_name, "` is registered"});
    }
    modules.push_back((*loader)(Bytes(ToByteArray(record.payload))).cast<Module>());
  }
  const auto held = Acquire(Lock::kModules);
  for (size_t i = 0; i < records.size(); ++i) {
    for (const uint64_t import : records[i].imports) {
      ModuleObj::InternalUnsafe::Imports(modules[i].get()).push_back(modules[import]);
    }
  }
  return modules.front();
}

}  // namespace

Module CreateLibraryModule(SymbolFinder find) {
  const Module library(make_object<LibraryModule>(find));
  Module::VisitContextSymbols([&find](const String& name, void* value) {
    if (auto* slot = static_cast<void**>(find("", ViewOf(name)))) *slot = value;
  });
  const auto* blob = static_cast<const char*>(find("", symbol::tvm_ffi_library_bin));
  Module root = blob != nullptr ? Unpack(blob, library) : library;
  if (auto* context = static_cast<ModuleObj**>(find("", symbol::tvm_ffi_library_ctx))) {
    // The variable holds no reference, and the code that reads it is never unloaded.
    PinModule(library);
    *context = library.get();
  }
  return root;
}

extern "C" TVM_FFI_DLL int TVMFFIEnvModRegisterContextSymbol(const char* name, void* symbol) {
  return Guard([&] {
    const auto held = Acquire(Lock::kModules);
    Immortal<ContextSymbols>().emplace_back(Required(name, "The name"), symbol);
  });
}

}  // namespace ferrule

void tvm::ffi::Module::VisitContextSymbols(const TypedFunction<void(String, void*)>& visit) {
  auto held = ferrule::Acquire(ferrule::Lock::kModules);
  const ferrule::ContextSymbols symbols = ferrule::Immortal<ferrule::ContextSymbols>();
  held.unlock();
  for (const auto& [name, value] : symbols) visit(name, value);
}
