// Modules: named functions, usually from a shared library.
#ifndef TVM_FFI_EXTRA_MODULE_H_
#define TVM_FFI_EXTRA_MODULE_H_

#include <tvm/ffi/container/array.h>
#include <tvm/ffi/container/map.h>
#include <tvm/ffi/extra/base.h>
#include <tvm/ffi/function.h>

namespace tvm::ffi {

class Module;

// Other binaries derive from this class. The order of its virtuals, its fields and its lack of a
// virtual destructor are ABI.
class TVM_FFI_EXTRA_CXX_API ModuleObj : public Object {
 public:
  virtual const char* kind() const = 0;
  virtual int GetPropertyMask() const { return 0; }
  virtual Optional<Function> GetFunction(const String& name) = 0;
  virtual bool ImplementsFunction(const String& name) { return GetFunction(name).has_value(); }
  virtual Optional<String> GetFunctionDoc(const String& /*name*/) { return std::nullopt; }
  virtual Optional<String> GetFunctionMetadata(const String& /*name*/) { return std::nullopt; }
  virtual void WriteToFile(const String& /*file*/, const String& /*format*/) const {
    Unsupported("WriteToFile");
  }
  virtual Array<String> GetWriteFormats() const { return {}; }
  virtual Bytes SaveToBytes() const { Unsupported("SaveToBytes"); }
  virtual String InspectSource(const String& /*format*/) const { return {}; }
  virtual void ImportModule(const Module& other);
  virtual void ClearImports();

  // These ask the module and then, on request, its imports, depth first.
  Optional<Function> GetFunction(const String& name, bool query_imports);
  bool ImplementsFunction(const String& name, bool query_imports);
  Optional<String> GetFunctionDoc(const String& name, bool query_imports);
  Optional<String> GetFunctionMetadata(const String& name, bool query_imports);

  const Array<Any>& imports() const { return imports_; }

  struct InternalUnsafe;
  static constexpr bool _type_mutable = true;
  TVM_FFI_DECLARE_BUILTIN_OBJECT(kTVMFFIModule);

 protected:
  Array<Any> imports_;

 private:
  [[noreturn]] void Unsupported(const char* operation) const {
    details::Fail("RuntimeError", {"Module[", kind(), "] does not support ", operation});
  }
  Map<String, Function> import_lookup_cache_;
};

class Module : public ObjectRef {
 public:
  enum ModulePropertyMask : int {
    kBinarySerializable = 1,
    kRunnable = 2,
    kCompilationExportable = 4,
  };

  explicit Module(const ObjectPtr<ModuleObj>& module) : ObjectRef(module) {
    if (module == nullptr) details::FailNull("Module");
  }
  // Calls the global function `ffi.Module.load_from_file.<extension>`.
  TVM_FFI_EXTRA_CXX_API static Module LoadFromFile(const String& path);
  // Visits what TVMFFIEnvModRegisterContextSymbol has recorded.
  TVM_FFI_EXTRA_CXX_API static void VisitContextSymbols(
      const TypedFunction<void(String, void*)>& visit);

  TVM_FFI_DEFINE_OBJECT_REF_METHODS_NOTNULLABLE(Module, ObjectRef, ModuleObj);
};

// The symbols that a library exports.
namespace symbol {
constexpr const char* tvm_ffi_symbol_prefix = "__tvm_ffi_";
constexpr const char* tvm_ffi_main = "__tvm_ffi_main";
constexpr const char* tvm_ffi_library_ctx = "__tvm_ffi__library_ctx";
constexpr const char* tvm_ffi_library_bin = "__tvm_ffi__library_bin";
constexpr const char* tvm_ffi_metadata_prefix = "__tvm_ffi__metadata_";
constexpr const char* tvm_ffi_doc_prefix = "__tvm_ffi__doc_";
}  // namespace symbol

}  // namespace tvm::ffi
#endif  // TVM_FFI_EXTRA_MODULE_H_
