// Tuple and Variant.
#include <tvm/ffi/tvm_ffi.h>

#include <unordered_set>

#include "support.h"

namespace ferrule_test {
namespace {

TEST(Tuple, ConvertsEachValueToItsType) {
  const auto [number, text, anything] = Tuple<double, String, Any>(1, "a", 2);
  EXPECT_EQ(std::tuple(number, text, anything.cast<int>()), std::tuple(1.0, "a", 2));
  EXPECT_EQ(Any(Tuple<double>(1)).cast<Array<Any>>()[0].type_index(), kTVMFFIFloat);
  EXPECT_EQ(get<1>(Tuple<int, String>()), "");
  static_assert(std::is_same_v<decltype(Tuple(1, text)), Tuple<int, String>>);
  static_assert(!std::is_constructible_v<Tuple<int, int>, int>);
}

TEST(Tuple, IsCopiedOnWrite) {
  Tuple<int> first(1);
  Tuple<int> second(first);
  EXPECT_TRUE(second.same_as(first));
  second.Set<0>(2);
  EXPECT_EQ(std::tuple(first.get<0>(), second.get<0>()), std::tuple(1, 2));
  const Object* storage = second.GetArrayObj();
  second.Set<0>(3);
  EXPECT_EQ(second.GetArrayObj(), storage);
}

TEST(Tuple, SharesStorageWithASubsumedTuple) {
  const Tuple<CountedRef> narrow(NewCounted());
  const Tuple<ObjectRef> wide = narrow;
  EXPECT_TRUE(wide.same_as(narrow) && Tuple<Any>(narrow).same_as(narrow));
  static_assert(!std::is_convertible_v<Tuple<ObjectRef>, Tuple<CountedRef>>);
}

TEST(Tuple, IsReadFromAnArrayOfItsLength) {
  using Pair = Tuple<double, String>;
  const Any loose = Array<Any>{1, "a"};
  EXPECT_FALSE(loose.as<Pair>().has_value());
  const Any exact = loose.cast<Pair>();
  EXPECT_TRUE(exact.same_as(exact.as<Pair>().value()));
  EXPECT_RAISES(TypeError, "`Array[size=1]` to `Tuple<float, str>`",
                Any(Array<int>{1}).cast<Pair>());
  EXPECT_RAISES(TypeError, "`Array[index 1: int]`", Any(Array<int>{1, 2}).cast<Pair>());
  EXPECT_RAISES(TypeError, "`None`", Any().cast<Tuple<>>());
  EXPECT_EQ(TypeTraits<Pair>::TypeSchema(),
            R"({"type":"Tuple","args":[{"type":"float"},{"type":"ffi.String"}]})");
}

TEST(Variant, HoldsOneAlternative) {
  Variant<int, CountedRef> value = 3;
  EXPECT_EQ(value.as<int>(), 3);
  EXPECT_FALSE(value.as<CountedRef>().has_value());
  value = NewCounted(4);
  EXPECT_EQ(value.as<Counted>()->value, 4);
  EXPECT_EQ(value.GetTypeKey(), "test.Counted");
  EXPECT_RAISES(TypeError, "to `int`", value.get<int>());
  const Variant<String, ObjectRef, int> wider = value;
  EXPECT_EQ(wider.get<CountedRef>().use_count(), 3);
  static_assert(sizeof(value) == sizeof(Any) && !std::is_constructible_v<decltype(value), String>);
}

TEST(Variant, PrefersAnExactMatchToAConversion) {
  using Number = Variant<double, int, String>;
  EXPECT_EQ(Any(1).cast<Number>().GetTypeKey(), "int");
  EXPECT_EQ(Any(true).cast<Number>().GetTypeKey(), "float");
  EXPECT_EQ(AnyView("borrowed text").cast<Number>().get<String>(), "borrowed text");
  EXPECT_RAISES(TypeError, "`Variant<float, int, str>`", Any().cast<Number>());
  EXPECT_EQ((Array<Number>{1, 2.5}[1].get<double>()), 2.5);
}

TEST(Variant, OfObjectsIsHashedByIdentity) {
  using Either = Variant<CountedRef, Shape>;
  const CountedRef counted = NewCounted();
  const std::unordered_set<Either, ObjectPtrHash, ObjectPtrEqual> set{counted, counted, Shape{1}};
  EXPECT_EQ(set.size(), 2U);
}

}  // namespace
}  // namespace ferrule_test
