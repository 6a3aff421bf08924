// The names of element types and devices.
#include <tvm/ffi/device.h>
#include <tvm/ffi/dtype.h>
#include <tvm/ffi/extra/dtype.h>

#include "support.h"

namespace ferrule_test {
namespace {

using tvm_ffi::dtype_trait;

static_assert(dtype_trait<int8_t>::value == DLDataType{kDLInt, 8, 1});
static_assert(dtype_trait<const uint64_t>::value == DLDataType{kDLUInt, 64, 1});
static_assert(dtype_trait<bool>::value == DLDataType{kDLBool, 8, 1});
static_assert(dtype_trait<__nv_bfloat16>::value == DLDataType{kDLBfloat, 16, 1});
static_assert(dtype_trait<__nv_fp4x2_e2m1>::value == DLDataType{kDLFloat4_e2m1fn, 4, 2});

TEST(DType, SpellingsParseAndPrint) {
  const struct {
    const char* text;
    DLDataType dtype;
    const char* printed;
  } rows[] = {{"", {3, 0, 0}, ""},
              {"void", {3, 0, 0}, ""},
              {"int", {0, 32, 1}, "int32"},
              {"u4x2", {1, 4, 2}, "uint4x2"},
              {"bf16", {4, 16, 1}, "bfloat16"},
              {"bool8", {6, 8, 1}, "bool"},
              {"bool1", {6, 1, 1}, "bool1"},
              {"boolx4", {6, 8, 4}, "boolx4"},
              {"handlex4", {3, 64, 4}, "handle"},
              {"complex64", {5, 64, 1}, "complex64"},
              {"complex128", {5, 128, 1}, "complex128"},
              {"float32xvscalex4", {2, 32, 65532}, "float32xvscalex4"},
              {"f8_e5m2", {12, 8, 1}, "float8_e5m2"},
              {"float8_e4m3fnuzx4", {11, 8, 4}, "float8_e4m3fnuzx4"},
              {"fp6_e3m2fn", {16, 6, 1}, "float6_e3m2fn"},
              {"fp4_e2m1fn_x2", {17, 4, 2}, "float4_e2m1fnx2"}};
  for (const auto& row : rows) {
    EXPECT_EQ(StringToDLDataType(row.text), row.dtype) << row.text;
    EXPECT_EQ(DLDataTypeToString(row.dtype), row.printed);
  }
}

TEST(DType, TheNarrowFloatsHaveTheirCodesInOrder) {
  std::istringstream names(
      "8_e3m4 8_e4m3 8_e4m3b11fnuz 8_e4m3fn 8_e4m3fnuz 8_e5m2 8_e5m2fnuz 8_e8m0fnu 6_e2m3fn "
      "6_e3m2fn 4_e2m1fn");
  int code = 7;
  for (std::string name; names >> name; ++code) {
    const DLDataType dtype = StringToDLDataType("float" + name);
    EXPECT_EQ(dtype.code, code);
    EXPECT_EQ(dtype.bits, name[0] - '0');
    EXPECT_EQ(DLDataTypeToString(dtype), "float" + name);
    EXPECT_TRUE(DTypeIsFloat(dtype));
  }
}

TEST(DType, MalformedNamesRaise) {
  for (const char* text : {"int0", "int32x0", "int256", "Int32", "int32 ", "fp16", "i", "int32x",
                           "int32x99999999999", "float8_e4m3fn_x2", "float8_e4m3fnxvscalex4"}) {
    EXPECT_RAISES(ValueError, std::string("unknown dtype `") + text, StringToDLDataType(text));
  }
  EXPECT_RAISES(ValueError, "NUL", StringToDLDataType(String("int32\0x", 7)));
  EXPECT_RAISES(ValueError, "99", DLDataTypeToString({99, 8, 1}));
}

TEST(DType, TheCFunctionAlwaysGivesAHeapString) {
  const DLDataType dtype{kDLInt, 8, 1};
  TVMFFIAny text;
  ASSERT_EQ(TVMFFIDataTypeToString(&dtype, &text), 0);
  EXPECT_EQ(details::Own(text).type_index(), kTVMFFIStr);
}

TEST(DType, CustomNamesComeFromTheClient) {
  EXPECT_RAISES(ValueError, "get_custom_type_code", StringToDLDataType("custom[posit]16"));
  Function::SetGlobal("dtype.get_custom_type_code",
                      Function::FromTyped([](const String& name) { return 125 + name.size(); }));
  Function::SetGlobal("dtype.get_custom_type_name",
                      Function::FromTyped([](int) { return String("posit"); }));
  EXPECT_EQ(StringToDLDataType("custom[posit]16x2"), (DLDataType{130, 16, 2}));
  EXPECT_EQ(DLDataTypeToString({130, 16, 2}), "custom[posit]16x2");
}

TEST(DType, Abbreviations) {
  for (const char* brief : {"i32", "u8", "f16x4", "bf16", "f8_e4m3fn", "bool", "handle", "void"}) {
    EXPECT_EQ(DTypeAbbrev(StringToDLDataType(brief)), brief);
  }
}

TEST(DType, TextConvertsButIsNotADType) {
  EXPECT_EQ(AnyView("float16").cast<DLDataType>(), (DLDataType{kDLFloat, 16, 1}));
  EXPECT_FALSE(Any("float16").as<DLDataType>().has_value());
  EXPECT_RAISES(ValueError, "unknown dtype `x`", Any("x").try_cast<DLDataType>());
}

TEST(Device, TextConverts) {
  const auto parse = [](const char* text) {
    const std::optional<DLDevice> device = AnyView(text).try_cast<DLDevice>();
    return device ? std::pair<int, int>(device->device_type, device->device_id) : std::pair(0, 0);
  };
  EXPECT_EQ(parse("cpu"), std::pair(1, 0));
  EXPECT_EQ(parse("cuda:12 -arch=sm_80"), std::pair(2, 12));
  EXPECT_EQ(parse("mps:1"), std::pair(8, 1));
  for (const char* bad : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:4294967296"}) {
    EXPECT_EQ(parse(bad), std::pair(0, 0)) << bad;
  }
}

}  // namespace
}  // namespace ferrule_test
