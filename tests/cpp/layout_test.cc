// The layouts that other binaries read inline. The C structs are pinned in layout/.
#include <tvm/ffi/container/dict.h>
#include <tvm/ffi/container/list.h>
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/extra/module.h>

#include "layout/c_abi_pins.h"
#include "support.h"

extern "C" int64_t CallFromC(TVMFFIObjectHandle function, int64_t value);

namespace ferrule_test {
namespace {

using details::HandleOf;

template <size_t kSize, typename... Types>
constexpr bool kAllHaveSize = ((sizeof(Types) == kSize) && ...);

static_assert(kAllHaveSize<16, Any, AnyView, String, Bytes, Error, Expected<int>, Expected<void>>);
static_assert(kAllHaveSize<8, ObjectRef, ObjectPtr<Object>, Arc<Object>, WeakObjectPtr<Object>,
                           Function, TypedFunction<int()>, Tensor, Shape, Array<int>, List<int>,
                           Map<int, int>, Dict<int, int>, Module>);
static_assert(kAllHaveSize<8, Optional<Function>, Optional<Array<int>>, Optional<Module>,
                           Optional<ObjectPtr<Object>>, Optional<Arc<Object>>>);
static_assert(
    kAllHaveSize<16, Optional<String>, Optional<Bytes>, Optional<bool>, Optional<int>,
                 Optional<DLDataType>, Optional<DLDevice>, Optional<TypedFunction<int()>>>);
static_assert(sizeof(Object) == 24 && sizeof(ErrorObj) == 96 && sizeof(TensorObj) == 72);
static_assert(kAllHaveSize<40, FunctionObj, ShapeObj> && kAllHaveSize<56, ArrayObj, ListObj>);
static_assert(kAllHaveSize<80, MapObj, DictObj> && sizeof(ModuleObj) == 48);
static_assert(sizeof(TensorView) == 48 && sizeof(Optional<TensorView>) == 56);
static_assert(std::is_trivially_copyable_v<AnyView> && !std::has_virtual_destructor_v<ModuleObj>);
// These come back from virtual methods through a hidden pointer.
static_assert(!std::is_trivially_destructible_v<Optional<Function>> &&
              !std::is_trivially_destructible_v<Optional<String>>);

template <int32_t kIndex, typename... Types>
constexpr bool kAllReflectAs = ((TypeTraits<Types>::field_static_type_index == kIndex) && ...);

static_assert(kAllReflectAs<1, int8_t, uint64_t, DLDeviceType> && kAllReflectAs<2, bool> &&
              kAllReflectAs<3, float, double> && kAllReflectAs<4, void*> &&
              kAllReflectAs<5, DLDataType> && kAllReflectAs<6, DLDevice>);
static_assert(kAllReflectAs<-1, String, Bytes, Optional<int>, Optional<Function>>);
static_assert(kAllReflectAs<68, TypedFunction<int()>> && kAllReflectAs<69, Shape> &&
              kAllReflectAs<71, Array<int>> && kAllReflectAs<75, List<int>>);
static_assert(kAllReflectAs<64, Map<int, int>, Dict<int, int>, Function, Tensor, Module>);

TEST(Layout, ACallerInCAgreesOnValues) {
  const Function twice = Function::FromTyped([](int64_t x) { return 2 * x; });
  EXPECT_EQ(CallFromC(HandleOf(twice), int64_t{1} << 40), int64_t{1} << 41);
}

TEST(Layout, ANewObjectHasOneStrongAndOneWeakUnit) {
  const CountedRef object = NewCounted();
  EXPECT_EQ(FieldAt<uint64_t>(HandleOf(object), 0), (uint64_t{1} << 32) + 1);
  EXPECT_EQ(FieldAt<int32_t>(HandleOf(object), 8), Counted::RuntimeTypeIndex());
  EXPECT_EQ(FieldAt<uint32_t>(HandleOf(object), 12), 0U);
}

TEST(Layout, CellsFollowTheHeader) {
  const Any text = String("more than seven bytes");
  EXPECT_STREQ(FieldAt<const char*>(details::RawOf(text).v_obj, 24), "more than seven bytes");
  EXPECT_EQ(FieldAt<size_t>(details::RawOf(text).v_obj, 32), 21U);

  const Shape shape{5, 6, 7};
  EXPECT_EQ(FieldAt<const int64_t*>(HandleOf(shape), 24)[2], 7);
  EXPECT_EQ(FieldAt<size_t>(HandleOf(shape), 32), 3U);

  const Function function = Function::FromTyped([] {});
  EXPECT_EQ(FieldAt<TVMFFISafeCallType>(HandleOf(function), 24), function->safe_call);
  EXPECT_EQ(FieldAt<void*>(HandleOf(function), 32), function->cpp_call);
}

TEST(Layout, AnArrayIsInlineAndAListIsNot) {
  const Array<int> array{1, 2, 3};
  const auto cell = FieldAt<TVMFFISeqCell>(HandleOf(array), 24);
  EXPECT_EQ(cell.data, reinterpret_cast<char*>(HandleOf(array)) + 56);
  EXPECT_EQ(cell.size, 3);
  EXPECT_EQ(cell.capacity, 3);
  EXPECT_EQ(cell.data_deleter, nullptr);
  EXPECT_NE(FieldAt<TVMFFISeqCell>(HandleOf(List<int>()), 24).data_deleter, nullptr);
}

TEST(Layout, AnErrorIsAnExceptionAndThenAHandle) {
  const Error error("Kind", "message", "trace");
  EXPECT_STREQ(typeid(Error).name(), "N3tvm3ffi5ErrorE");
  EXPECT_EQ(static_cast<const void*>(static_cast<const std::exception*>(&error)), &error);
  const auto* handle = FieldAt<TVMFFIObject*>(&error, 8);
  ASSERT_EQ(handle, HandleOf(error));
  EXPECT_EQ(ToStringView(FieldAt<TVMFFIByteArray>(handle, 24)), "Kind");
  EXPECT_STREQ(FieldAt<const char*>(handle, 40), "message");
  EXPECT_EQ(ToStringView(FieldAt<TVMFFIByteArray>(handle, 56)), "trace");
  EXPECT_EQ(FieldAt<void*>(handle, 80), nullptr);
  EXPECT_EQ(FieldAt<void*>(handle, 88), nullptr);
}

struct EmptyModule : ModuleObj {
  const char* kind() const override { return "empty"; }
  Optional<Function> GetFunction(const String&) override { return std::nullopt; }
};

TEST(Layout, AModuleHasItsVtableBeforeItsHeader) {
  const Module module(make_object<EmptyModule>());
  EXPECT_EQ(reinterpret_cast<char*>(module.get()) + 8, reinterpret_cast<char*>(HandleOf(module)));
  EXPECT_EQ(FieldAt<TVMFFIObject*>(HandleOf(module), 24), HandleOf(module->imports()));
  EXPECT_EQ(FieldAt<TVMFFIObject*>(HandleOf(module), 32)->type_index, kTVMFFIMap);
}

// The Itanium ABI stores a pointer to a virtual member as its offset in the vtable, with a flag in
// the low bit of one of its two words.
template <typename Method>
size_t SlotOf(Method ModuleObj::*method) {
  return FieldAt<size_t>(&method, 0) / sizeof(void*);
}

TEST(Layout, ModuleVirtualsKeepTheirSlots) {
  using Describe = Optional<String>(const String&);
  const std::vector<size_t> slots = {
      SlotOf(&ModuleObj::kind),
      SlotOf(&ModuleObj::GetPropertyMask),
      SlotOf<Optional<Function>(const String&)>(&ModuleObj::GetFunction),
      SlotOf<bool(const String&)>(&ModuleObj::ImplementsFunction),
      SlotOf<Describe>(&ModuleObj::GetFunctionDoc),
      SlotOf<Describe>(&ModuleObj::GetFunctionMetadata),
      SlotOf(&ModuleObj::WriteToFile),
      SlotOf(&ModuleObj::GetWriteFormats),
      SlotOf(&ModuleObj::SaveToBytes),
      SlotOf(&ModuleObj::InspectSource),
      SlotOf(&ModuleObj::ImportModule),
      SlotOf(&ModuleObj::ClearImports)};
  EXPECT_EQ(slots, (std::vector<size_t>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}));
}

}  // namespace
}  // namespace ferrule_test
