// Function, TypedFunction, Expected and RValueRef.
#include <tvm/ffi/container/map.h>
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/rvalue_ref.h>

#include "support.h"

namespace ferrule_test {
namespace {

int Add(int a, const int& b) noexcept { return a + b; }

TEST(Function, WrapsEveryKindOfCallable) {
  EXPECT_EQ(Function::FromTyped(Add)(1, 2).cast<int>(), 3);
  const Function counter =
      Function::FromTyped([n = std::make_unique<int>()]() mutable { return ++*n; });
  counter();
  EXPECT_EQ(counter().cast<int>(), 2);
  const Function last([](PackedArgs args, Any* result) { *result = args.Slice(1)[1]; });
  EXPECT_EQ(last(1, 2, "three").cast<String>(), "three");
  const Function count =
      Function::FromPacked([](const AnyView*, int32_t size, Any* result) { *result = size; });
  EXPECT_EQ(count(nullptr, 1.5).cast<int>(), 2);
  EXPECT_TRUE(Function::FromTyped([](String&&, AnyView, const Any&) {})("", 1, 2) == nullptr);
}

TEST(Function, BadCallsNameTheSignatureAndTheArgument) {
  const Function f = Function::FromTyped([](uint8_t, const std::string&) {}, "f");
  const std::string call = "when calling: `f(0: int, 1: std::string) -> void`. Expected ";
  EXPECT_RAISES(TypeError, "Mismatched number of arguments " + call + "2 but got 1", f(1));
  EXPECT_RAISES(TypeError, "argument #1 " + call + "`std::string` but got `float`", f(1, 2.0));
  EXPECT_RAISES(OverflowError, "argument #0 " + call + "`int` but got `int 300", f(300, ""));
  EXPECT_RAISES(ValueError, "null Function", Function()());
}

TEST(Function, CallPackedReleasesTheOldResult) {
  const Function in_c = Function::FromExternC(
      nullptr, [](void*, const TVMFFIAny*, int32_t, TVMFFIAny*) { return 0; }, nullptr);
  for (const Function& f : {in_c, Function::FromTyped([] { return 1; })}) {
    Any result = NewCounted();
    f.CallPacked(nullptr, 0, &result);
    EXPECT_EQ(Counted::alive, 0);
  }
}

TEST(Function, TheRegistryListsAndRemoves) {
  const auto is_listed = [] {
    const std::vector<String> names = Function::ListGlobalNames();
    return std::count(names.begin(), names.end(), "test.add") == 1;
  };
  Function::SetGlobal("test.add", Function::FromTyped(Add));
  EXPECT_TRUE(is_listed() && Function::GetGlobal(String("test.add")).has_value());
  Function::RemoveGlobal("test.add");
  EXPECT_FALSE(is_listed() || Function::GetGlobal(std::string("test.add")).has_value());
  EXPECT_RAISES(ValueError, "Function test.add not found", CallGlobal("test.add"));
}

TEST(TypedFunction, ConvertsBothWays) {
  TypedFunction<double(int, int)> add;
  EXPECT_TRUE(add == nullptr);
  add = Add;
  EXPECT_EQ(add(1, 2), 3.0);
  const Function apply = Function::FromTyped([](TypedFunction<int(int)> f) { return f(2); });
  EXPECT_EQ(apply(TypedFunction<int(int)>([](int x) { return x * x; })).cast<int>(), 4);
  EXPECT_RAISES(TypeError, "`ffi.SmallStr` to `int`",
                apply(Function::FromTyped([](int) { return String("x"); })));
}

TEST(TypedFunction, HasASchema) {
  using Typed = TypedFunction<void(TensorView, Optional<String>, Map<int, Array<Any>>)>;
  EXPECT_EQ(Typed::TypeSchema(),
            R"({"type":"ffi.Function","args":[{"type":"None"},{"type":"DLTensor*"},)"
            R"({"type":"Optional","args":[{"type":"ffi.String"}]},{"type":"ffi.Map","args":[)"
            R"({"type":"int"},{"type":"ffi.Array","args":[{"type":"Any"}]}]}]})");
}

Expected<int> Halve(int x) {
  TVM_FFI_CHECK_GE(x, 0, ValueError);
  if (x % 2 != 0) return Unexpected(Error("KeyError", "odd", ""));
  return x / 2;
}

TEST(Expected, HoldsAValueOrAnError) {
  EXPECT_TRUE(Halve(4).is_ok() && Halve(4).has_value() && Halve(3).is_err());
  EXPECT_EQ(Halve(4).value(), 2);
  EXPECT_EQ(Halve(3).value_or(7), 7);
  EXPECT_RAISES(KeyError, "odd", Halve(3).value());
  EXPECT_RAISES(RuntimeError, "Bad expected access", Halve(4).error());
  const Expected<std::string> text = "not stored";
  EXPECT_EQ(text.value(), "not stored");
  EXPECT_TRUE(Expected<void>().is_ok());
  EXPECT_RAISES(KeyError, "odd", Expected<void>(Halve(3).error()).value());
}

TEST(Expected, CrossesTheAbiAsItsContents) {
  EXPECT_EQ(Function::FromTyped(Halve)(3).type_index(), kTVMFFIError);
  EXPECT_EQ(Any(Halve(4)).cast<Expected<double>>().value(), 2.0);
  EXPECT_TRUE(Array<Expected<int>>{Halve(3)}[0].is_err());
  EXPECT_RAISES(TypeError, "`float` to `Expected<int>`", Any(0.5).cast<Expected<int>>());
  EXPECT_EQ(TypeTraits<Expected<int>>::TypeSchema(),
            R"({"type":"Expected","args":[{"type":"int"},{"type":"ffi.Error"}]})");
}

TEST(Expected, CallExpectedThrowsNothing) {
  const Function halve = Function::FromTyped(Halve);
  EXPECT_EQ(halve.CallExpected<int>(8).value(), 4);
  EXPECT_EQ(halve.CallExpected(8).value().cast<int>(), 4);
  EXPECT_TRUE(IsError(halve.CallExpected<int>(3).error(), "KeyError", "odd"));
  EXPECT_TRUE(IsError(halve.CallExpected(-2).error(), "ValueError", "x >= 0"));
  EXPECT_TRUE(IsError(halve.CallExpected<String>(8).error(), "TypeError",
                      "CallExpected: result type mismatch, expected str, but got int"));
  EXPECT_TRUE(Function::FromTyped([] {}).CallExpected<void>().is_ok());
  EXPECT_TRUE(Function::FromTyped([] { throw 42; }).CallExpected().is_err());
}

TEST(RValueRef, HandsItsReferenceToTheCallee) {
  const Function owners =
      Function::FromTyped([](RValueRef<Array<double>> a) { return (*std::move(a)).use_count(); });
  Array<double> array{1.0};
  EXPECT_EQ(owners(array).cast<int>(), 2);
  EXPECT_EQ(owners(RValueRef(std::move(array))).cast<int>(), 1);
  EXPECT_EQ(owners(RValueRef(Array<int>{1})).cast<int>(), 1);

  RValueRef wrong(NewCounted());
  EXPECT_RAISES(TypeError, "`RValueRef<Array<float>>` but got `RValueRef<test.Counted>`",
                owners(wrong));
  EXPECT_EQ(Any(AnyView(wrong)).as<Counted>()->use_count(), 1U);
  EXPECT_EQ(Counted::alive, 0);
}

}  // namespace
}  // namespace ferrule_test
