// The standard containers as parameters, results, arguments and fields.
#include <tvm/ffi/extra/dataclass.h>
#include <tvm/ffi/extra/stl.h>
#include <tvm/ffi/tvm_ffi.h>

#include "support.h"

namespace ferrule_test {
namespace {

// Sends the value through a function and back, and gives the form in which it crossed.
template <typename T>
std::string Crossed(const T& value) {
  const Any returned = Function::FromTyped([](T given) { return given; })(value);
  EXPECT_TRUE(returned.cast<T>() == value);
  return ReprPrint(returned);
}

TEST(Stl, ValuesCrossAndComeBack) {
  using Words = std::vector<std::string>;
  EXPECT_EQ(Crossed(Words{"a", "longer than seven"}), R"(("a", "longer than seven"))");
  EXPECT_EQ(Crossed(std::vector<bool>{true}), "(True,)");
  EXPECT_EQ(Crossed(std::vector<std::array<int, 2>>{{1, 2}}), "((1, 2),)");
  EXPECT_EQ(Crossed(std::tuple<int, Words>(1, {})), "(1, ())");
  EXPECT_EQ(Crossed(std::tuple<Words>()), "((),)");
  EXPECT_EQ(Crossed(std::map<std::string, Words>{{"k", {"v"}}}), R"({"k": ("v",)})");
  EXPECT_EQ(Crossed(std::unordered_map<int, double>{{1, 0.5}}), "{1: 0.5}");
  EXPECT_EQ(Crossed(std::optional<int>()), "None");
  EXPECT_EQ(Crossed(std::optional<Words>(Words{"a"})), R"(("a",))");
  EXPECT_EQ(Crossed(std::variant<int, std::string>("a")), R"("a")");
  EXPECT_EQ(Crossed(std::variant<int, Words>(Words())), "()");
}

TEST(Stl, ElementsAreConverted) {
  EXPECT_EQ(Any(List<int>{1}).cast<std::vector<double>>(), std::vector<double>{1.0});
  EXPECT_EQ((Any(Dict<int, int>{{1, 2}}).cast<std::map<int, double>>().at(1)), 2.0);
  EXPECT_EQ((AnyView(1).cast<std::variant<double, int>>().index()), 0U);
  EXPECT_EQ((Any(1).as<std::variant<double, int>>()->index()), 1U);
  EXPECT_EQ(Any(Array<Any>{1, "a"}).cast<std::vector<Any>>()[1].cast<String>(), "a");
}

TEST(Stl, ABadElementIsAnOrdinaryMismatch) {
  const Any mixed = Array<Any>{1, "a"};
  EXPECT_FALSE(mixed.try_cast<std::vector<int>>().has_value());
  EXPECT_RAISES(TypeError, "`Array[index 1: ffi.SmallStr]` to `std::vector<int>`",
                mixed.cast<std::vector<int>>());
  EXPECT_RAISES(TypeError, "`Array[size=2]` to `std::array<int, 3>`",
                mixed.cast<std::array<int, 3>>());
  EXPECT_RAISES(TypeError, "index 1", mixed.cast<std::array<int, 2>>());
  EXPECT_RAISES(TypeError, "index 1", mixed.cast<std::tuple<int, int>>());
  EXPECT_RAISES(OverflowError, "300", Any(Array<int>{300}).cast<std::vector<uint8_t>>());
  EXPECT_RAISES(TypeError, "`Map[K, some value is ffi.Array]` to `std::map<int, int>`",
                Any(Map<int, Any>{{1, mixed}}).cast<std::map<int, int>>());
}

TEST(Stl, AnArgumentIsHeldForTheCallAlone) {
  DLTensor tensor{};
  const auto count = Function::FromTyped(
      [](const std::vector<CountedRef>& items, TensorView, const char*) { return items.size(); });
  EXPECT_EQ(count(std::vector{NewCounted()}, &tensor, "text").cast<int>(), 1);
  EXPECT_EQ(count.CallExpected<int>(std::vector{NewCounted()}, &tensor, "text").value(), 1);
  EXPECT_EQ(Counted::alive, 0);
}

TEST(Stl, AVectorMayHoldViews) {
  const auto count = Function::FromTyped([](std::vector<TensorView> all) { return all.size(); });
  EXPECT_EQ(count(Array<Tensor>()).cast<int>(), 0);
  EXPECT_RAISES(TypeError, "std::vector<DLTensor*>", count(Array<int>{1}));
}

TEST(Stl, OnlyOptionalAndVariantAreStored) {
  using Item = std::optional<std::variant<int, String>>;
  EXPECT_EQ((Array<Item>{Item(), Item(2)}[1]), Item(2));
  static_assert(!TypeTraits<std::optional<std::vector<int>>>::storage_enabled);
}

TEST(Stl, FunctionsCross) {
  using Step = std::function<int(int)>;
  const auto twice =
      Function::FromTyped([](Step step) { return Step([step](int n) { return step(step(n)); }); });
  EXPECT_EQ(twice(Step([](int n) { return 3 * n; })).cast<Step>()(1), 9);
  EXPECT_TRUE(Any(Step()) == nullptr && !Any().cast<Step>());
  EXPECT_RAISES(TypeError, "std::function<int(int)>", twice(1));
}

TEST(Stl, SchemasUseTheStandardNames) {
  EXPECT_EQ((TypeTraits<std::array<int, 3>>::TypeSchema()),
            R"({"type":"std::array","args":[{"type":"int"},3]})");
  EXPECT_EQ((TypeTraits<std::unordered_map<int, Any>>::TypeSchema()),
            R"({"type":"std::unordered_map","args":[{"type":"int"},{"type":"Any"}]})");
  EXPECT_EQ(TypeTraits<std::function<void(bool)>>::TypeSchema(),
            R"({"type":"std::function","args":[{"type":"None"},[{"type":"bool"}]]})");
}

struct Rows : Object {
  std::vector<List<int>> rows;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Rows", Rows, Object);
};

// Each read of such a field makes a new Array, which a walk must not take for an earlier one.
TEST(Stl, FieldsAreWalked) {
  reflection::ObjectDef<Rows>().def_ro("rows", &Rows::rows);
  const auto original = make_object<Rows>();
  original->rows.resize(2, List<int>{1});
  const auto copy = DeepCopy(original).cast<ObjectPtr<Rows>>();
  EXPECT_TRUE(RecursiveEq(original, copy));
  copy->rows[0].push_back(2);
  EXPECT_EQ(ReprPrint(Array<Any>{original, copy}),
            "(test.Rows(rows=([1], [1])), test.Rows(rows=([1, 2], [1, 2])))");
}

}  // namespace
}  // namespace ferrule_test
