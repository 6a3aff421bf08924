// Type indices, and the C functions that describe a type.
#include <tvm/ffi/container/array.h>

#include "support.h"

namespace ferrule_test {
namespace {

int32_t NewType(const std::string& key, int32_t parent = kTVMFFIObject, int32_t slots = 0,
                bool can_overflow = true) {
  return TVMFFITypeGetOrAllocIndex(Text(key), -1, TVMFFIGetTypeInfo(parent)->type_depth + 1, slots,
                                   can_overflow, parent);
}

TEST(TypeTable, EveryStaticIndexHasItsKeyAndDepth) {
  std::string keys;
  for (int32_t index = 0; index <= 78; index = index == 13 ? 64 : index + 1) {
    const TypeInfo* info = TVMFFIGetTypeInfo(index);
    EXPECT_EQ(info->type_index, index);
    ASSERT_EQ(info->type_depth, index > 64 ? 1 : 0);
    EXPECT_TRUE(index <= 64 || info->type_ancestors[0]->type_index == 64);
    EXPECT_EQ(TypeKeyToIndex(ToStringView(info->type_key)), index);
    keys.append(info->type_key.data) += ',';
  }
  EXPECT_EQ(keys,
            "None,int,bool,float,void*,DataType,Device,DLTensor*,const char*,TVMFFIByteArray*,"
            "ObjectRValueRef,ffi.SmallStr,ffi.SmallBytes,ffi.Unchanged,"
            "ffi.Object,ffi.String,ffi.Bytes,ffi.Error,"
            "ffi.Function,ffi.Shape,ffi.Tensor,ffi.Array,ffi.Map,ffi.Module,ffi.OpaquePyObject,"
            "ffi.List,ffi.Dict,ffi.VisitInterrupt,ffi.BigInt,");
  EXPECT_EQ(TVMFFIGetTypeInfo(kTVMFFIObject)->metadata->total_size, 24);
#ifdef __GLIBCXX__
  EXPECT_EQ(TVMFFIGetTypeInfo(kTVMFFIObject)->type_key_hash, 0x33a211b274fa0106U);
#endif
}

TEST(TypeTable, DescendantsArePackedIntoTheParentsBlockWhileTheyFit) {
  const int32_t a = NewType("block.A", kTVMFFIObject, 4);
  EXPECT_GE(a, kTVMFFIDynObjectBegin);
  EXPECT_EQ(NewType("block.B", a, 2), a + 1);
  EXPECT_EQ(NewType("block.C", a + 1), a + 2);
  EXPECT_EQ(NewType("block.D", a, 1), a + 5);
  EXPECT_EQ(NewType("block.E", a), a + 4);
  EXPECT_EQ(NewType("block.Unrelated"), a + 7);
  const TypeInfo* c = TVMFFIGetTypeInfo(a + 2);
  ASSERT_EQ(c->type_depth, 3);
  EXPECT_EQ(c->type_ancestors[1]->type_index, a);
  EXPECT_EQ(c->type_ancestors[2]->type_index, a + 1);
}

TEST(TypeTable, AKnownKeyKeepsItsIndexAndAQueryAllocatesNothing) {
  EXPECT_EQ(TVMFFITypeGetOrAllocIndex(Text("query.T"), -1, 1, 0, 1, -2), -2);
  EXPECT_RAISES(InternalError, "query.T", TypeKeyToIndex("query.T"));
  const int32_t index = NewType("query.T");
  EXPECT_EQ(TVMFFITypeGetOrAllocIndex(Text("query.T"), 100, 9, 9, 0, -2), index);
  EXPECT_EQ(TVMFFITypeGetOrAllocIndex(Text("query.Static"), 100, 1, 0, 1, kTVMFFIObject), 100);
  EXPECT_EQ(CallGlobal("ffi.GetRegisteredTypeKeys").cast<Array<String>>().back(), "query.T");
}

TEST(TypeTableDeathTest, ViolationsEndTheProcessWithTheirReason) {
  const int32_t closed = NewType("closed.Parent", kTVMFFIObject, 1, false);
  const int32_t child = NewType("closed.Child", closed);
  EXPECT_DEATH(NewType("closed.Second", closed), "closed.Second.*no child slots");
  EXPECT_DEATH(NewType("closed.Grandchild", child), "no child slots");
  EXPECT_DEATH(NewType("closed.Array", kTVMFFIArray), "no child slots");
  EXPECT_DEATH(TVMFFITypeGetOrAllocIndex(Text("bad.Depth"), -1, 3, 0, 1, 64), "depth");
  EXPECT_DEATH(TVMFFITypeGetOrAllocIndex(Text("bad.Index"), 70, 1, 0, 1, 64), "not free");
  EXPECT_DEATH(TypeIndexToTypeKey(63), "No type has the index 63");
}

TEST(TypeMembers, FieldsAreCopiedAndTheirValuesRetained) {
  const int32_t type = NewType("members.Fields");
  const CountedRef fallback = NewCounted();
  std::string name = "first";
  TVMFFIFieldInfo field{};
  field.name = details::ToByteArray(name);
  field.default_value_or_factory = AnyView(fallback).CopyToTVMFFIAny();
  ASSERT_EQ(TVMFFITypeRegisterField(type, &field), 0);
  EXPECT_FAILS(InternalError, "first", TVMFFITypeRegisterField(type, &field));
  name[0] = 'F';
  field.flags = kTVMFFIFieldFlagBitMaskHasDefault;
  ASSERT_EQ(TVMFFITypeRegisterField(type, &field), 0);

  const TypeInfo* info = TVMFFIGetTypeInfo(type);
  ASSERT_EQ(info->num_fields, 2);
  EXPECT_STREQ(info->fields[0].name.data, "first");
  EXPECT_EQ(info->fields[0].doc.data, nullptr);
  EXPECT_EQ(info->fields[0].default_value_or_factory.type_index, kTVMFFINone);
  EXPECT_EQ(fallback.use_count(), 2);
}

TEST(TypeMembers, MethodsMayRepeatAndMayPointIntoTheirOwnTable) {
  const int32_t type = NewType("members.Methods");
  const Function body = Function::FromTyped([] {});
  const TVMFFIMethodInfo method{{"f", 1}, {}, {}, 0, AnyView(body).CopyToTVMFFIAny()};
  ASSERT_EQ(TVMFFITypeRegisterMethod(type, &method), 0);
  const TypeInfo* info = TVMFFIGetTypeInfo(type);
  for (int i = 0; i < 40; ++i) ASSERT_EQ(TVMFFITypeRegisterMethod(type, info->methods + i), 0);
  EXPECT_EQ(info->num_methods, 41);
  EXPECT_STREQ(info->methods[40].name.data, "f");
  EXPECT_EQ(body.use_count(), 42);
}

TEST(TypeMembers, MetadataIsRegisteredOnce) {
  const int32_t type = NewType("members.Metadata");
  EXPECT_EQ(TVMFFIGetTypeInfo(type)->metadata, nullptr);
  const TVMFFITypeMetadata metadata{{"doc", 3}, nullptr, 48, kTVMFFISEqHashKindTreeNode};
  ASSERT_EQ(TVMFFITypeRegisterMetadata(type, &metadata), 0);
  EXPECT_EQ(TVMFFIGetTypeInfo(type)->metadata->total_size, 48);
  EXPECT_FAILS(RuntimeError, "members.Metadata", TVMFFITypeRegisterMetadata(type, &metadata));
  EXPECT_FAILS(ValueError, "63", TVMFFITypeRegisterMetadata(63, &metadata));
}

TEST(TypeMembers, AnAttributeColumnStaysAtItsAddress) {
  const TVMFFIAny value = AnyView("borrowed text").CopyToTVMFFIAny();
  EXPECT_EQ(TVMFFIGetTypeAttrColumn(Text("colour")), nullptr);
  ASSERT_EQ(TVMFFITypeRegisterAttr(0, Text("colour"), nullptr), 0);
  const TVMFFITypeAttrColumn* column = TVMFFIGetTypeAttrColumn(Text("colour"));
  ASSERT_NE(column, nullptr);
  const int32_t type = NewType("members.Attribute");
  ASSERT_EQ(TVMFFITypeRegisterAttr(type, Text("colour"), &value), 0);
  EXPECT_EQ(column->begin_index, 0);
  ASSERT_GT(column->size, type);
  EXPECT_EQ(column->data[type].type_index, kTVMFFIStr);
  EXPECT_EQ(column->data[kTVMFFIObject].type_index, kTVMFFINone);
  EXPECT_FAILS(RuntimeError, "colour", TVMFFITypeRegisterAttr(type, Text("colour"), &value));
}

TEST(TypeMembers, TheColumnsThatClientsCacheExistFromTheStart) {
  std::istringstream names(
      "ffi_new ffi_init ffi_shallow_copy ffi_convert ffi_convert_type_schema ffi_repr ffi_hash "
      "ffi_eq ffi_compare any_hash any_equal s_equal s_hash s_visit data_to_json data_from_json "
      "ffi_enum ffi_enum_entries ffi_enum_attrs ffi_enum_value_entries");
  for (std::string name; names >> name;) {
    EXPECT_NE(TVMFFIGetTypeAttrColumn(Text("__" + name + "__")), nullptr) << name;
  }
}

}  // namespace
}  // namespace ferrule_test
