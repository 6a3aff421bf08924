// Array, List, Map, Dict and Shape. The table's format is in hash_table_test.cc.
#include <tvm/ffi/container/dict.h>
#include <tvm/ffi/container/list.h>
#include <tvm/ffi/container/map.h>
#include <tvm/ffi/container/shape.h>

#include <random>

#include "support.h"

namespace ferrule_test {
namespace {

using Ints = std::vector<int64_t>;

template <typename Sequence>
Ints IntsOf(const Sequence& items) {
  return Ints(items.begin(), items.end());
}

template <typename Sequence>
Ints ValuesOf(const Sequence& items) {
  Ints values;
  for (const CountedRef& item : items) values.push_back(item.defined() ? item->value : 0);
  return values;
}

template <typename Sequence>
void EditOnce(Sequence& items, Ints& model, int64_t value, std::mt19937& random) {
  const auto size = static_cast<int64_t>(model.size());
  const auto from = static_cast<int64_t>(random() % (size + 1));
  const auto to = from + static_cast<int64_t>(random() % (size - from + 1));
  const Ints range(model.begin() + from, model.begin() + to);
  switch (random() % 12) {
    case 0:
      items.insert(items.begin() + from, NewCounted(value));
      model.insert(model.begin() + from, value);
      break;
    case 1:  // From the sequence into itself.
      items.insert(items.begin() + to, items.begin() + from, items.begin() + to);
      model.insert(model.begin() + to, range.begin(), range.end());
      break;
    case 2:
      items.erase(items.begin() + from, items.begin() + to);
      model.erase(model.begin() + from, model.begin() + to);
      break;
    case 3:
      if (from == size) break;
      items.Set(from, NewCounted(value));
      model[from] = value;
      break;
    case 4:
      if (size == 0) break;
      items.pop_back();
      model.pop_back();
      break;
    case 5:
      items.resize(to + 2);
      model.resize(to + 2);
      break;
    case 6:
      items.reserve(size + from);
      ASSERT_GE(items.capacity(), static_cast<size_t>(size + from));
      break;
    case 7:
      if (value % 8 != 0) break;
      items.Assign(items.begin() + from, items.begin() + to);
      model = range;
      break;
    default:
      items.push_back(NewCounted(value));
      model.push_back(value);
  }
}

template <typename Sequence>
void EditAtRandom(unsigned seed) {
  std::mt19937 random(seed);
  Sequence items;
  Ints model;
  Sequence alias = items;
  Ints snapshot;
  for (int64_t step = 1; step < 2000; ++step) {
    EditOnce(items, model, step, random);
    ASSERT_EQ(ValuesOf(items), model) << "seed " << seed << ", step " << step;
    ASSERT_EQ(ValuesOf(alias), (std::is_same_v<Sequence, List<CountedRef>> ? model : snapshot));
    if (random() % 10 == 0) std::tie(alias, snapshot) = std::pair(items, model);
  }
}

TEST(Sequence, RandomEditsMatchAVector) {
  for (unsigned seed = 0; seed < 5; ++seed) {
    EditAtRandom<Array<CountedRef>>(seed);
    EditAtRandom<List<CountedRef>>(seed);
  }
  EXPECT_EQ(Counted::alive, 0);
}

TEST(Sequence, Constructors) {
  const int64_t raw[] = {4, 5, 6};
  std::istringstream stream("7 8");
  using Reader = std::istream_iterator<int64_t>;
  EXPECT_EQ(IntsOf(Array<int64_t>(raw, raw + 3)), (Ints{4, 5, 6}));
  EXPECT_EQ(IntsOf(Array<int64_t>(2, 9)), (Ints{9, 9}));
  EXPECT_EQ(IntsOf(Array<int64_t>(Reader(stream), Reader())), (Ints{7, 8}));
  EXPECT_EQ(IntsOf(List<int64_t>(Ints{1, 2})), (Ints{1, 2}));
  const Array<CountedRef> objects{NewCounted()};
  EXPECT_TRUE(Array<ObjectRef>(objects).same_as(objects));
  EXPECT_TRUE(Array<Any>(objects).same_as(objects));
}

TEST(Sequence, BadPositionsRaise) {
  Array<int> array{1, 2};
  EXPECT_RAISES(IndexError, "Index 2 out of bounds 2", array[2]);
  EXPECT_RAISES(IndexError, "Index -1 out of bounds 2", array.Set(-1, 0));
  EXPECT_RAISES(IndexError, "", array.erase(array.end()));
  EXPECT_RAISES(IndexError, "", List<int>().pop_back());
  EXPECT_RAISES(IndexError, "", Array<int>().front());
  EXPECT_RAISES(ValueError, "-1", array.resize(-1));
  EXPECT_RAISES(MemoryError, "", array.reserve(INT64_MAX));
  EXPECT_EQ(IntsOf(array), (Ints{1, 2}));
}

TEST(Array, IsEditedInPlaceOnlyByItsSoleOwner) {
  Array<int> array{1, 2};
  const Object* before = array.get();
  array.Set(0, 3);
  EXPECT_EQ(array.get(), before);
  const Array<int> shared = array;
  array.Set(0, 4);
  EXPECT_EQ(shared[0], 3);
}

TEST(Array, MapsAndJoins) {
  Array<int> array{1, 2, 3};
  EXPECT_TRUE(array.Map([](int x) { return x; }).same_as(array));
  EXPECT_EQ(array.Map([](int x) { return String(std::to_string(x)); })[2], "3");
  array.MutateByApply([](int x) { return x == 2 ? 20 : x; });
  EXPECT_EQ(IntsOf(Concat(array, array)), (Ints{1, 20, 3, 1, 20, 3}));
  EXPECT_EQ(IntsOf(Array<int>::Agregate(0, array, 4)), (Ints{0, 1, 20, 3, 4}));
  EXPECT_EQ(Ints(array.rbegin(), array.rend()), (Ints{3, 20, 1}));
}

TEST(Sequence, ACastSharesExactElementsAndCopiesTheRest) {
  const Array<Any> array{1, 2};
  EXPECT_TRUE(Any(array).cast<Array<int>>().same_as(array));
  EXPECT_FALSE(Any(array).as<Array<double>>().has_value());
  EXPECT_EQ(Any(array).cast<Array<double>>()[1], 2.0);
  EXPECT_EQ(IntsOf(Any(array).cast<List<int>>()), (Ints{1, 2}));
  EXPECT_RAISES(TypeError, "from type `Array[index 1: ffi.SmallStr]` to `Array<int>`",
                Any(Array<Any>{1, "x"}).cast<Array<int>>());
  EXPECT_RAISES(OverflowError, "index 0: int 300", Any(List<int>{300}).cast<Array<uint8_t>>());
  EXPECT_RAISES(TypeError, "None", Any().cast<Array<int>>());
}

TEST(Table, LooksUpAndMerges) {
  const Map<String, int> map{{"a", 1}, {"b", 2}};
  EXPECT_EQ(map.Get("b"), 2);
  EXPECT_EQ(map.Get("c"), std::nullopt);
  EXPECT_RAISES(KeyError, "key is not in Map", map.at("c"));
  const Map<String, int> merged = Merge(map, Map<String, int>{{"a", 3}, {"c", 4}});
  Ints values;
  for (const auto& [key, value] : merged) values.push_back(value);
  EXPECT_EQ(values, (Ints{3, 2, 4}));
  EXPECT_EQ(map["a"], 1);
  EXPECT_EQ((Dict<int, int>(std::unordered_map<int, int>{{5, 6}})[5]), 6);
  EXPECT_EQ(map.as<MapObj>()->begin()->second.cast<int>(), 1);
}

TEST(Table, ACastSharesExactEntriesAndCopiesTheRest) {
  const Map<Any, Any> map{{"a", 1}};
  EXPECT_TRUE((Any(map).cast<Map<String, int>>().same_as(map)));
  EXPECT_EQ((Any(map).cast<Dict<String, double>>()["a"]), 1.0);
  EXPECT_RAISES(TypeError, "Map[some key is ffi.SmallStr, V]", Any(map).cast<Map<int, int>>());
  EXPECT_RAISES(TypeError, "Map[K, some value is int]", Any(map).cast<Map<String, String>>());
}

TEST(Shape, ReadsAndConverts) {
  const Shape shape{2, 3, 4};
  EXPECT_EQ(shape.Product(), 24);
  EXPECT_EQ(Shape().Product(), 1);
  EXPECT_EQ(Shape{7}.front(), 7);
  EXPECT_EQ(IntsOf(Shape::StridesFromShape(shape)), (Ints{12, 4, 1}));
  EXPECT_EQ((std::ostringstream() << shape).str(), "[2, 3, 4]");
  EXPECT_RAISES(IndexError, "indexing 3 on a Shape of size 3", shape.at(3));
  EXPECT_EQ(IntsOf(Any(List<int>{5, 6}).cast<Shape>()), (Ints{5, 6}));
  EXPECT_EQ(IntsOf(Shape(Array<int64_t>{5, 6})), IntsOf(Shape(Ints{5, 6})));
  EXPECT_FALSE(Any(Array<double>{1.0}).try_cast<Shape>().has_value());
}

TEST(GlobalFunctions, EditAList) {
  const auto list = CallGlobal("ffi.List", 1, 2, 3).cast<List<int>>();
  CallGlobal("ffi.ListAppend", list, 4);
  CallGlobal("ffi.ListInsert", list, 0, 0);
  CallGlobal("ffi.ListSetItem", list, 1, 9);
  EXPECT_EQ(CallGlobal("ffi.ListPop", list, 2).cast<int>(), 2);
  CallGlobal("ffi.ListReplaceSlice", list, 1, 3, list);
  EXPECT_EQ(IntsOf(list), (Ints{0, 0, 9, 3, 4, 4}));
  CallGlobal("ffi.ListEraseRange", list, 0, 2);
  CallGlobal("ffi.ListReverse", list);
  EXPECT_EQ(IntsOf(list), (Ints{4, 4, 3, 9}));
  EXPECT_TRUE(CallGlobal("ffi.ListContains", list, 9).cast<bool>());
  EXPECT_RAISES(IndexError, "", CallGlobal("ffi.ListInsert", list, 5, 0));
  EXPECT_RAISES(TypeError, "ffi.Array", CallGlobal("ffi.ListAppend", Array<int>(), 0));
  EXPECT_RAISES(ValueError, "integers", CallGlobal("ffi.Shape", 1, "x"));
}

TEST(GlobalFunctions, ReadAndEditADict) {
  const Any dict = CallGlobal("ffi.Dict", "a", 1, "b", 2, "a", 3);
  CallGlobal("ffi.DictSetItem", dict, "c", 4);
  CallGlobal("ffi.DictErase", dict, "b");
  const auto cursor = CallGlobal("ffi.DictForwardIterFunctor", dict).cast<Function>();
  EXPECT_EQ(cursor(1).cast<int>(), 3);
  EXPECT_TRUE(cursor(2).cast<bool>());
  EXPECT_EQ(cursor(0).cast<String>(), "c");
  EXPECT_FALSE(cursor(2).cast<bool>());
  EXPECT_TRUE(CallGlobal("ffi.DictGetItemOrMissing", dict, "b")
                  .same_as(CallGlobal("ffi.GetInvalidObject")));
  EXPECT_RAISES(KeyError, "", CallGlobal("ffi.DictGetItem", dict, "b"));
  EXPECT_RAISES(InternalError, "", CallGlobal("ffi.Map", "a"));
}

}  // namespace
}  // namespace ferrule_test
