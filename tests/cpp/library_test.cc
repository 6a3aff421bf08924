// Loading the shared libraries of libraries/, and what their export macros emit.
#include <tvm/ffi/extra/c_env_api.h>
#include <tvm/ffi/extra/module.h>
#include <tvm/ffi/reflection/accessor.h>

#include <filesystem>

#include "support.h"

namespace ferrule_test {
namespace {

namespace fs = std::filesystem;

// Each test loads fresh copies, from a working folder of its own.
struct Library : testing::Test {
  Library() {
    std::string pattern = fs::temp_directory_path() / "ferrule-XXXXXX";
    folder = mkdtemp(pattern.data());
    fs::current_path(folder);
  }
  ~Library() override {
    fs::current_path(LIBRARY_DIR);
    fs::remove_all(folder);
  }
  static std::string Copy(const std::string& name, const std::string& to = "k.so") {
    fs::remove(to);
    fs::copy_file(fs::path(LIBRARY_DIR) / (name + ".so"), to);
    return to;
  }
  static Module Load(const std::string& name) { return Module::LoadFromFile(Copy(name)); }
  fs::path folder;
};

Function Get(const Module& module, const char* name) { return module->GetFunction(name).value(); }

TEST_F(Library, ExportsEveryFormOfCallable) {
  const Module module = Load("exports");
  EXPECT_EQ(Get(module, "twice")(4).cast<int>(), 8);
  EXPECT_EQ(Get(module, "by_address")(5).cast<int>(), 10);
  EXPECT_EQ(Get(module, "parenthesised")().cast<int>(), 3);
  EXPECT_RAISES(TypeError, "`twice(0: int) -> int`", Get(module, "twice")("x"));
  EXPECT_RAISES(InternalError, "not a std::exception", Get(module, "throw_int")());
  EXPECT_FALSE(module->ImplementsFunction("absent") || module->ImplementsFunction("_library_ctx"));
  EXPECT_RAISES(ValueError, "NUL", module->GetFunction(String("twice\0x", 7)));
}

TEST_F(Library, ExportsMetadataAndDocumentation) {
  const Module module = Load("exports");
  EXPECT_EQ(module->GetFunctionMetadata("twice").value(),
            R"({"type_schema":"{\"type\":\"ffi.Function\",)"
            R"(\"args\":[{\"type\":\"int\"},{\"type\":\"int\"}]}"})");
  EXPECT_EQ(module->GetFunctionDoc("twice").value(), "Doubles its argument.");
  EXPECT_FALSE(module->GetFunctionDoc("by_address").has_value());
}

TEST_F(Library, ReceivesItsContextSymbols) {
  static int shared = 0;
  ASSERT_EQ(TVMFFIEnvModRegisterContextSymbol("test_context_symbol", &shared), 0);
  const Module module = Load("exports");
  EXPECT_EQ(Get(module, "context_symbol")().cast<void*>(), &shared);
  EXPECT_EQ(Get(module, "library_context")().cast<void*>(), module.get());
  std::string names;
  Module::VisitContextSymbols([&names](const String& name, void*) { names += name.c_str(); });
  EXPECT_EQ(names, "test_context_symbol");
}

TEST_F(Library, ItsObjectsOutliveTheModule) {
  const Any closure = Get(Load("exports"), "make_closure")();
  EXPECT_EQ(closure.cast<Function>()(3).cast<int>(), 6);
}

TEST_F(Library, MayHaveAVersionOrAnotherSystemsExtension) {
  for (const char* name : {"libk.so.1", "libk.so.1.2", "k.dylib"}) {
    EXPECT_TRUE(Module::LoadFromFile(Copy("exports", name))->ImplementsFunction("twice")) << name;
  }
}

TEST_F(Library, ANewFileUnderTheOldNameIsLoaded) {
  EXPECT_TRUE(Load("exports")->ImplementsFunction("twice"));
  EXPECT_RAISES(RuntimeError, "no driver was found", Load("throws_at_load"));
  EXPECT_RAISES(RuntimeError, "no driver was found", Module::LoadFromFile("k.so"));
  EXPECT_TRUE(Load("exports")->ImplementsFunction("twice"));
}

TEST_F(Library, ADefectiveFileRaises) {
  EXPECT_RAISES(RuntimeError, "absent.so", Module::LoadFromFile("./absent.so"));
  EXPECT_RAISES(RuntimeError, "absent.so", Module::LoadFromFile("absent.so"));
  EXPECT_RAISES(RuntimeError, "MissingEverywhere", Load("unresolved"));
  for (const uintmax_t size : {0, 40, 100, 5000}) {
    fs::resize_file(Copy("exports"), size);
    EXPECT_RAISES(RuntimeError, "Cannot load the library `k.so`", Module::LoadFromFile("k.so"));
  }
}

TEST_F(Library, ADuplicateNameRefusesTheWholeLibrary) {
  Load("registers");
  EXPECT_NO_THROW(Module::LoadFromFile("k.so"));
  Function::RemoveGlobal("library.first");
  EXPECT_RAISES(RuntimeError, "`library.second` is already registered", Load("registers"));
  EXPECT_FALSE(Function::GetGlobal("library.first").has_value());
  EXPECT_EQ(CallGlobal("library.second").cast<int>(), 2);
}

TEST_F(Library, ADuplicateTypeIsRefusedAndTheFirstKeptWhole) {
  Load("describes_class");
  EXPECT_RAISES(RuntimeError, "type `library.Widget` is already registered",
                Load("describes_class"));
  const TypeInfo* type = TVMFFIGetTypeInfo(TypeKeyToIndex("library.Widget"));
  EXPECT_EQ(std::pair(type->num_fields, type->num_methods), std::pair(1, 2));
  const Any widget = reflection::GetMethod("library.Widget", "__ffi_init__")(3);
  EXPECT_EQ(reflection::FieldGetter(type->fields)(widget.cast<ObjectRef>()).cast<int>(), 3);
}

TEST_F(Library, ADuplicateTypeAttributeIsRefused) {
  Load("adds_attribute");
  EXPECT_RAISES(RuntimeError, "attribute `library.colour` of the type `ffi.Shape`",
                Load("adds_attribute"));
}

TEST_F(Library, ADuplicateGlobalDefinitionIsRefused) {
  Load("defines_global");
  EXPECT_RAISES(RuntimeError, "`library.defined` is already registered", Load("defines_global"));
  EXPECT_EQ(CallGlobal("library.defined").cast<int>(), 1);
}

}  // namespace
}  // namespace ferrule_test
