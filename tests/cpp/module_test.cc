// Module subclasses, imports, the system library and embedded modules.
#include <tvm/ffi/extra/c_env_api.h>
#include <tvm/ffi/extra/module.h>

#include "support.h"

namespace ferrule_test {
namespace {

// Has one function, named after it, and `who`. Both return its name.
class NamedModule : public ModuleObj {
 public:
  explicit NamedModule(std::string name) : name_(std::move(name)) {}
  const char* kind() const override { return name_.c_str(); }
  Optional<Function> GetFunction(const String& name) override {
    if (name != name_ && name != "who") return std::nullopt;
    return Function::FromTyped([answer = name_] { return answer; });
  }
  Optional<String> GetFunctionDoc(const String& name) override {
    return name == name_ ? Optional<String>("about " + name_) : std::nullopt;
  }

 private:
  std::string name_;
  CountedRef witness_ = NewCounted();
};

Module Named(const std::string& name) { return Module(make_object<NamedModule>(name)); }

std::string Call(const Module& module, const char* name) {
  return module->GetFunction(name, true).value()().cast<std::string>();
}

std::string CallLinked(void* context, const char* name) {
  TVMFFIObjectHandle function = nullptr;
  TVM_FFI_CHECK_SAFE_CALL(TVMFFIEnvModLookupFromImports(context, name, &function));
  return details::ObjectUnsafe::RefFromBorrowed<Function>(function)().cast<std::string>();
}

TEST(Module, ASubclassGetsTheDefaultsAndItsOwnDestructor) {
  const int alive = Counted::alive;
  {
    const Module module = Named("a");
    EXPECT_EQ(CallGlobal("ffi.ModuleGetKind", module).cast<String>(), "a");
    EXPECT_TRUE(module->ImplementsFunction("a") && !module->ImplementsFunction("b"));
    EXPECT_TRUE(module->GetWriteFormats().empty() && module->InspectSource("").empty());
    EXPECT_FALSE(module->GetFunctionMetadata("a").has_value());
    EXPECT_RAISES(RuntimeError, "Module[a] does not support SaveToBytes", module->SaveToBytes());
    EXPECT_RAISES(RuntimeError, "WriteToFile", CallGlobal("ffi.ModuleWriteToFile", module, "", ""));
  }
  EXPECT_EQ(Counted::alive, alive);
}

TEST(Module, ImportsAreSearchedDepthFirstOnRequest) {
  const Module root = Named("root");
  const Module left = Named("left");
  const Module leaf = Named("leaf");
  left->ImportModule(leaf);
  root->ImportModule(left);
  root->ImportModule(Named("right"));
  EXPECT_EQ(Call(root, "leaf"), "leaf");
  EXPECT_EQ(Call(root, "who"), "root");
  EXPECT_EQ(root->GetFunctionDoc("right", true).value(), "about right");
  EXPECT_FALSE(root->ImplementsFunction("leaf", false));
  EXPECT_RAISES(RuntimeError, "Cyclic dependency", leaf->ImportModule(root));
  EXPECT_RAISES(RuntimeError, "Cyclic dependency", leaf->ImportModule(leaf));

  Function::SetGlobal("test.global", Function::FromTyped([] { return String("global"); }));
  EXPECT_EQ(CallLinked(root.get(), "who"), "left");
  EXPECT_EQ(CallLinked(root.get(), "test.global"), "global");
  EXPECT_RAISES(RuntimeError, "`root`", CallLinked(root.get(), "root"));
  root->ClearImports();
  EXPECT_FALSE(root->ImplementsFunction("leaf", true));
}

TEST(Module, TheExtensionChoosesTheLoader) {
  Function::SetGlobal("ffi.Module.load_from_file.txt",
                      Function::FromTyped([](const String& path, const String& format) {
                        return Named(format + " " + path);
                      }));
  EXPECT_STREQ(Module::LoadFromFile("a.so.txt")->kind(), "txt a.so.txt");
  EXPECT_RAISES(RuntimeError, "load_from_file.xyz", Module::LoadFromFile("a.xyz"));
  EXPECT_RAISES(RuntimeError, "no extension", Module::LoadFromFile("a.b/c"));
}

template <char kLetter>
int ReturnLetter(void*, const TVMFFIAny*, int32_t, TVMFFIAny* result) {
  return TVMFFIStringFromByteArray(Text(std::string{kLetter}), result);
}

template <typename T>
void Link(const std::string& name, T* address) {
  ASSERT_EQ(TVMFFIEnvModRegisterSystemLibSymbol(name.c_str(), reinterpret_cast<void*>(address)), 0);
}

Module SystemLibrary(const std::string& prefix) {
  return CallGlobal("ffi.SystemLib", prefix).cast<Module>();
}

TEST(SystemLibrary, PrefersThePrefixedSymbol) {
  Link("__tvm_ffi_f", ReturnLetter<'f'>);
  Link("__tvm_ffi_g", ReturnLetter<'g'>);
  Link("__tvm_ffi_own_f", ReturnLetter<'F'>);
  const Module own = SystemLibrary("own_");
  EXPECT_EQ(Call(own, "f") + Call(own, "g") + Call(SystemLibrary(""), "f"), "Fgf");
  EXPECT_TRUE(own.same_as(SystemLibrary("own_")));
  EXPECT_STREQ(own->kind(), "library");
  EXPECT_EQ(own->GetPropertyMask(), 3);
}

// The encoding of `__tvm_ffi__library_bin`.
std::string Word(uint64_t value) { return {reinterpret_cast<const char*>(&value), sizeof(value)}; }
std::string Sized(const std::string& bytes) { return Word(bytes.size()) + bytes; }
std::string Words(std::initializer_list<uint64_t> values) {
  std::string bytes = Word(values.size());
  for (const uint64_t value : values) bytes += Word(value);
  return bytes;
}

Module Unpack(const std::string& prefix, const std::string& contents) {
  std::string blob = Sized(contents);
  Link(prefix + symbol::tvm_ffi_library_bin, blob.data());
  return SystemLibrary(prefix);
}

TEST(EmbeddedModules, AreBuiltByTheirLoadersAndLinked) {
  Function::SetGlobal("ffi.Module.load_from_bytes.named",
                      Function::FromTyped([](const Bytes& payload) { return Named(payload); }));
  static void* context = nullptr;
  Link("tree_" + std::string(symbol::tvm_ffi_library_ctx), &context);
  const Module root =
      Unpack("tree_", Words({0, 1, 2, 2}) + Words({1, 2}) + Sized("named") + Sized("root") +
                          Sized("_lib") + Sized("named") + Sized("device"));
  EXPECT_STREQ(root->kind(), "root");
  EXPECT_EQ(root->imports()[0].cast<Module>().get(), context);
  EXPECT_EQ(CallLinked(context, "device"), "device");
  EXPECT_STREQ(Unpack("least_", Words({0, 0}) + Words({}) + Sized("_lib"))->kind(), "library");
}

TEST(EmbeddedModules, ThatAreMalformedRaise) {
  const std::string one_module = Words({0, 0}) + Words({});
  EXPECT_RAISES(RuntimeError, "ends early", Unpack("short_", one_module + Word(99)));
  EXPECT_RAISES(RuntimeError, "ends early", Unpack("huge_", Word(UINT64_MAX)));
  EXPECT_RAISES(RuntimeError, "no module", Unpack("none_", Words({0}) + Words({})));
  EXPECT_RAISES(RuntimeError, "out of range",
                Unpack("wild_", Words({0, 1}) + Words({1}) + Sized("_lib")));
  EXPECT_RAISES(RuntimeError, "load_from_bytes.odd",
                Unpack("odd_", one_module + Sized("odd") + Sized("")));
}

}  // namespace
}  // namespace ferrule_test
