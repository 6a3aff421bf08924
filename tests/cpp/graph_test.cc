// Printing, comparing, hashing and copying of object graphs.
#include <random>
#include <set>

#include "graph_nodes.h"

namespace ferrule_test {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

void ExpectEqual(const Any& a, const Any& b) {
  EXPECT_TRUE(RecursiveEq(a, b) && RecursiveEq(b, a));
  EXPECT_EQ(RecursiveHash(a), RecursiveHash(b));
}

void ExpectBefore(const Any& a, const Any& b) {
  EXPECT_TRUE(RecursiveLt(a, b) && RecursiveLe(a, b) && RecursiveGt(b, a) && RecursiveGe(b, a));
  EXPECT_FALSE(RecursiveEq(a, b) || RecursiveGe(a, b) || RecursiveLe(b, a));
}

TEST(Repr, PrintsEachKindOfValue) {
  EXPECT_EQ(ReprPrint(Items(nullptr, true, -3, 0.5, 1e20)), "(None, True, -3, 0.5, 1e+20)");
  EXPECT_EQ(ReprPrint(Items(DLDataType{kDLInt, 8, 1}, DLDevice{kDLCUDA, 1})), "(int8, cuda:1)");
  EXPECT_EQ(ReprPrint("a\n\x01\"\xc3\xa9\xf0\x9f\x98\x80\xc3"),
            R"("a\n\x01\"\u00e9\U0001f600\xc3")");
  EXPECT_EQ(ReprPrint(Bytes("a\n\xff")), R"(b"a\x0a\xff")");
  EXPECT_EQ(ReprPrint(Items(Items(), Items(1), List<int>{1})), "((), (1,), [1])");
  EXPECT_EQ(ReprPrint(Dict<Any, Any>{{"k", 1}, {Items(2), Shape{2, 3}}}),
            R"({"k": 1, (2,): Shape(2, 3)})");
  EXPECT_EQ(ReprPrint(Array<Any>(Opaques())),
            "(float32[2, 3]@cpu:0, float32[2, 3]@cpu:0, ffi.Function, ffi.Error, ffi.Object, "
            "test.Counted)");
  EXPECT_EQ(ReprPrint(CallGlobal("ffi.GetInvalidObject")), "<MISSING>");
  EXPECT_EQ(ReprPrint(NewLink<Flagged>(1, NewLink<Hooked>("x"))),
            R"(test.Flagged(left=1, right=<"x">, uncompared=0, unhashed=0))");
}

TEST(Repr, RepeatsSharedNodesAndMarksCycles) {
  const Loop loop(1);
  EXPECT_EQ(ReprPrint(loop.list), "[1, ...]");
  EXPECT_EQ(ReprPrint(Diamonds<Hooked>(2, 0)), "<(<(0, 0)>, <(0, 0)>)>");
  const String huge = ReprPrint(Diamonds(200, 0));
  EXPECT_LT(huge.size(), 20'000'000U);
  EXPECT_TRUE(huge.ends_with("...), right=None)"));
}

TEST(Repr, AddsAddressesOnRequest) {
  const List<int> list{1};
  std::ostringstream expected;
  expected << "[1]@" << static_cast<const void*>(list.get());
  setenv("TVM_FFI_REPR_WITH_ADDR", "1", 1);
  EXPECT_EQ(ReprPrint(list), expected.str());
  unsetenv("TVM_FFI_REPR_WITH_ADDR");
}

TEST(Repr, ServesStreams) {
  std::ostringstream text;
  text << Any(1) << Items(2) << Variant<int, String>(3) << Optional<int>() << Optional<Shape>()
       << String("s") << Shape{4};
  EXPECT_EQ(text.str(), "1(2,)3NoneNones[4]");
}

TEST(Compare, OrdersValuesOfOneType) {
  ExpectBefore(nullptr, -1);
  ExpectBefore(false, true);
  ExpectBefore(-0.5, 0.0);
  ExpectBefore("abc", "abcdefghij");
  ExpectBefore(DLDataType{kDLInt, 64, 1}, DLDataType{kDLFloat, 16, 1});
  ExpectBefore(DLDevice{kDLCPU, 1}, DLDevice{kDLCUDA, 0});
  ExpectBefore(Shape{1}, Shape{1, 0});
  ExpectBefore(Items(1), Items(1, nullptr));
  ExpectBefore(Items(1, 9, 9), List<int>{2});
  ExpectBefore(NewLink(1, 9), NewLink(2, 0));
  ExpectBefore(Items(Map<int, double>{{1, kNaN}}, 1), Items(Map<int, double>{{1, kNaN}}, 2));
}

TEST(Compare, TreatsWideIntegersAsNumbers) {
  const auto wide = [](int64_t high, int64_t low) {
    const int64_t words[] = {low, high};
    const TVMFFIByteArray bytes{reinterpret_cast<const char*>(words), sizeof(words)};
    TVMFFIAny value;
    TVM_FFI_CHECK_SAFE_CALL(TVMFFIBigIntFromByteArray(&bytes, &value));
    return details::Own(value);
  };
  const Array<Any> rising = Items(wide(-64, 0), wide(-2, -1), -1, 1, wide(1, 1), wide(1, -1));
  EXPECT_EQ(ReprPrint(rising),
            "(-1180591620717411303424, -18446744073709551617, -1, 1, 18446744073709551617, "
            "36893488147419103231)");
  for (int i = 1; i < 6; ++i) ExpectBefore(rising[i - 1], rising[i]);
  ExpectEqual(wide(1, 1), wide(1, 1));
}

TEST(Compare, RefusesWhatHasNoOrder) {
  const std::pair<Any, Any> other_types[] = {{1, 1.0},
                                             {1, true},
                                             {"a", Bytes("a")},
                                             {Map<int, int>(), Dict<int, int>()},
                                             {Shape{1}, Items(1)},
                                             {NewLink(1), NewLink<Flagged>(1)}};
  for (const auto& pair : other_types) {
    EXPECT_FALSE(RecursiveEq(pair.first, pair.second));
    EXPECT_RAISES(TypeError, "different types", RecursiveLt(pair.first, pair.second));
  }
  EXPECT_RAISES(TypeError, "NaN", RecursiveLe(kNaN, kNaN));
  using Table = Map<int, int>;
  for (const Table& other : {Table{}, Table{{1, 3}}, Table{{2, 2}}}) {
    EXPECT_FALSE(RecursiveEq(Table{{1, 2}}, other));
    EXPECT_RAISES(TypeError, "Map/Dict", RecursiveLt(Table{{1, 2}}, other));
  }
}

TEST(Compare, EqualValuesHashAlike) {
  ExpectEqual(kNaN, -kNaN);
  ExpectEqual(0.0, -0.0);
  ExpectEqual(DLDataTypeToString({kDLInt, 8, 1}), "int8");
  ExpectEqual(Shape{2, 3}, Shape{2, 3});
  ExpectEqual(Items(1, 2), List<int>{1, 2});
  ExpectEqual(Map<int, int>{{1, 2}, {3, 4}}, Map<int, int>{{3, 4}, {1, 2}});
}

TEST(Compare, HashSeparatesSmallValues) {
  std::set<int64_t> hashes;
  for (int i = 0; i < 100 * 100; ++i) {
    hashes.insert(RecursiveHash(Items(i / 100, i % 100)));
    hashes.insert(RecursiveHash(Map<int, int>{{0, i / 100}, {1, i % 100}}));
  }
  EXPECT_EQ(hashes.size(), 2U * 100 * 100);
}

TEST(Compare, OpaqueObjectsStandForThemselves) {
  const std::vector<Any> ours = Opaques();
  const std::vector<Any> theirs = Opaques();
  for (size_t i = 0; i < ours.size(); ++i) {
    ExpectEqual(Items(ours[i]), Items(ours[i]));
    EXPECT_FALSE(RecursiveEq(Items(ours[i]), Items(theirs[i]))) << i;
    EXPECT_NE(RecursiveHash(ours[i]), RecursiveHash(theirs[i])) << i;
    EXPECT_RAISES(TypeError, "Cannot order", RecursiveLt(ours[i], theirs[i]));
    EXPECT_TRUE(DeepCopy(Items(ours[i])).cast<Array<Any>>()[0].same_as(ours[i])) << i;
  }
  EXPECT_FALSE(RecursiveEq(make_object<Private>(), make_object<Private>()));
}

TEST(Compare, HonoursFieldFlags) {
  const auto plain = NewLink<Flagged>(1);
  const auto other = NewLink<Flagged>(1);
  other->uncompared = 1;
  ExpectEqual(plain, other);
  other->unhashed = 1;
  ExpectBefore(plain, other);
  EXPECT_EQ(RecursiveHash(plain), RecursiveHash(other));
  other->unprinted = 1;
  EXPECT_NE(RecursiveHash(plain), RecursiveHash(other));
}

TEST(Compare, CyclesOfDifferentLengthsCanBeEqual) {
  const Loop loop(1);
  const Loop same(1);
  ExpectEqual(loop.list, List<Any>{1, List<Any>{1, same.list}});
  const Loop other(2);
  ExpectBefore(loop.list, List<Any>{1, other.list});
  EXPECT_NE(RecursiveHash(loop.list), RecursiveHash(other.list));
}

// Two lists are equal when no path of indices tells them apart.
TEST(Compare, AgreesWithPartitionRefinementOnRandomGraphs) {
  constexpr int kNodes = 12;
  std::mt19937 random(7);
  for (int round = 0; round < 100; ++round) {
    std::vector<List<Any>> nodes(kNodes);
    std::vector<std::vector<int>> children(kNodes);
    for (int i = 0; i < kNodes; ++i) {
      children[i].resize(random() % 3);
      for (int& child : children[i]) nodes[i].push_back(nodes[child = random() % kNodes]);
    }
    bool differ[kNodes][kNodes] = {};
    for (int step = 0; step < kNodes * kNodes * kNodes; ++step) {
      const int a = step / kNodes % kNodes;
      const int b = step % kNodes;
      differ[a][b] |= children[a].size() != children[b].size();
      for (size_t k = 0; !differ[a][b] && k < children[a].size(); ++k) {
        differ[a][b] = differ[children[a][k]][children[b][k]];
      }
    }
    for (int pair = 0; pair < kNodes * kNodes; ++pair) {
      const int a = pair / kNodes;
      const int b = pair % kNodes;
      ASSERT_EQ(RecursiveEq(nodes[a], nodes[b]), !differ[a][b]) << round;
      ASSERT_TRUE(differ[a][b] || RecursiveHash(nodes[a]) == RecursiveHash(nodes[b])) << round;
    }
    for (List<Any>& node : nodes) node.clear();
  }
}

TEST(Copy, KeepsSharingAndSharesText) {
  const List<int> shared{1};
  const String text("longer than seven bytes");
  const Any original = NewLink<Flagged>(Items(shared, text), Map<Any, Any>{{shared, shared}});
  const auto copy = DeepCopy(original).cast<ObjectPtr<Flagged>>();
  EXPECT_EQ(ReprPrint(copy), ReprPrint(original));
  const auto items = copy->left.cast<Array<Any>>();
  EXPECT_FALSE(items[0].same_as(shared));
  EXPECT_TRUE(items[1].same_as(text));
  EXPECT_TRUE((copy->right.cast<Map<Any, Any>>().at(items[0]).same_as(items[0])));
  EXPECT_RAISES(RuntimeError, "test.Private", DeepCopy(Items(make_object<Private>())));
}

TEST(Copy, KeepsCyclesThroughEveryContainer) {
  const auto node = NewLink(nullptr);
  const Any root = Items(Map<int, Any>{{0, List<Any>{Dict<int, Any>{{0, node}}}}});
  node->left = root;
  const Any copy = DeepCopy(root);
  const Any dict = copy.cast<Array<Any>>()[0].cast<Map<int, Any>>()[0].cast<List<Any>>()[0];
  const auto copied_node = dict.cast<Dict<int, ObjectPtr<Link>>>()[0];
  EXPECT_NE(copied_node, node);
  EXPECT_TRUE(copied_node->left.same_as(copy));
  ExpectEqual(root, copy);
  node->left = copied_node->left = nullptr;
}

TEST(Walker, VisitsSharedNodesOnce) {
  for (const auto make : {Diamonds<Link>, Diamonds<Hooked>}) {
    ExpectEqual(make(200, 1), DeepCopy(make(200, 1)));
    EXPECT_FALSE(RecursiveEq(Items(make(200, 1), 1), Items(make(200, 1), 2)));
  }
}

TEST(Walker, TakesAChainAMillionDeep) {
  const Any chain = Chain(1'000'000, 1);
  const Any copy = DeepCopy(chain);
  EXPECT_TRUE(RecursiveLe(chain, copy));
  EXPECT_EQ(RecursiveHash(chain), RecursiveHash(copy));
  EXPECT_NE(ReprPrint(copy).find("left=1,"), String::npos);
  EXPECT_FALSE(RecursiveEq(chain, Chain(1'000'000, 2)));
}

TEST(Walker, IsPublishedAsGlobalFunctions) {
  EXPECT_EQ(CallGlobal("ffi.ReprPrint", CallGlobal("ffi.DeepCopy", "a")).cast<String>(), "\"a\"");
  EXPECT_EQ(CallGlobal("ffi.RecursiveHash", 1).cast<int64_t>(), RecursiveHash(1));
  std::string answers;
  for (const std::string relation : {"Eq", "Lt", "Le", "Gt", "Ge"}) {
    for (const int left : {0, 1, 2}) {
      answers += CallGlobal(("ffi.Recursive" + relation).c_str(), left, 1).cast<bool>() ? 'y' : '-';
    }
  }
  EXPECT_EQ(answers, "-y-y--yy---y-yy");
}

// ---- Hooks ----

// Equal if `left` is, or else if `right` is.
struct Either : Link {
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Either", Either, Link);
};
// Prints as what the function in `left` returns.
struct Scripted : Link {
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Scripted", Scripted, Link);
};

TVM_FFI_STATIC_INIT_BLOCK() {
  refl::TypeAttrDef<Either>().def("__ffi_eq__", [](const Link* a, const Link* b, Function eq) {
    return eq(a->left, b->left).cast<bool>() || eq(a->right, b->right).cast<bool>();
  });
  refl::TypeAttrDef<Scripted>().def("__ffi_repr__", [](const Link* self, Function repr) {
    return self->left.cast<Function>()(repr);
  });
}

template <typename F>
Any NewScripted(F script) {
  return NewLink<Scripted>(Function::FromTyped(script));
}

TEST(Hooks, DecideOrderAndEquality) {
  ExpectEqual(NewLink<Hooked>(1, 2), NewLink<Hooked>(1, 3));
  ExpectBefore(NewLink<Hooked>(2), NewLink<Hooked>(1));
  EXPECT_TRUE(RecursiveEq(NewLink<Either>(1, 5), NewLink<Either>(2, 5)));
  EXPECT_TRUE(RecursiveLt(NewLink<Either>(1, 5), NewLink<Either>(2, 5)));
  EXPECT_RAISES(ValueError, "not __ffi_hash__", RecursiveHash(NewLink<Either>(1)));
}

TEST(Hooks, MayGoOnAfterADifference) {
  const Any one = Items(1);
  const Any two = Items(2);
  EXPECT_FALSE(RecursiveEq(NewLink<Either>(one, one), NewLink<Either>(two, two)));
}

TEST(Hooks, EndCycles) {
  const auto a = NewLink<Hooked>(nullptr);
  const auto b = NewLink<Hooked>(NewLink<Hooked>(a));
  a->left = a;
  EXPECT_EQ(ReprPrint(b), "<<<...>>>");
  ExpectEqual(a, b);
  a->left = nullptr;
}

TEST(Hooks, RaisePastTheirDepthLimit) {
  Any chain = 1;
  for (int i = 0; i < 500; ++i) chain = NewLink<Hooked>(chain);
  const Any deeper = NewLink<Hooked>(chain);
  EXPECT_RAISES(RecursionError, "500", ReprPrint(deeper));
  EXPECT_RAISES(RecursionError, "test.Hooked.__ffi_hash__", RecursiveHash(deeper));
  EXPECT_RAISES(RecursionError, "500", RecursiveEq(deeper, DeepCopy(deeper)));
  EXPECT_EQ(ReprPrint(chain).size(), 1001U);
}

TEST(Hooks, CannotResumeAWalkThatHasEnded) {
  Function kept;
  ReprPrint(NewScripted([&kept](Function repr) { return (kept = repr)(1); }));
  EXPECT_RAISES(RuntimeError, "after its walk ended", kept(1));
}

TEST(Hooks, MaySwallowAnError) {
  int calls = 0;
  const Any flaky = Items(NewScripted([&calls](Function) { return calls++ ? Any("ok") : Any(0); }));
  EXPECT_EQ(ReprPrint(NewScripted([&flaky](Function repr) {
              EXPECT_RAISES(TypeError, "to `str`", repr(flaky));
              return repr(flaky);
            })),
            "(ok,)");
}

TEST(Hooks, MayEditTheContainerBeingVisited) {
  List<Any> list;
  Dict<int, Any> dict;
  const Any clear = NewScripted([&](Function) {
    list.clear();
    dict.clear();
    return String("gone");
  });
  list = {clear, 1};
  EXPECT_EQ(ReprPrint(list), "[gone]");
  dict = {{0, clear}, {1, 1}};
  EXPECT_RAISES(RuntimeError, "Dict changed", ReprPrint(dict));
}

}  // namespace
}  // namespace ferrule_test
