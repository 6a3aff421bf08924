// Key hashes and the table format, read by offset as another binary would.
#include <tvm/ffi/container/dict.h>
#include <tvm/ffi/container/map.h>
#include <tvm/ffi/device.h>
#include <tvm/ffi/dtype.h>

#include <algorithm>
#include <random>
#include <set>

#include "support.h"

namespace ferrule_test {
namespace {

constexpr uint64_t kNil = UINT64_MAX;

uint64_t JumpDistance(int j) {
  // clang-format off
  constexpr uint64_t kFar[] = {
      8515, 19110, 42778, 96141, 216153, 486591, 1092981, 2458653, 5532801, 12442566, 27993903,
      62983476, 141717030, 318844378, 717352503, 1614057336, 3631522476, 8170957530, 18384510628,
      41364789378, 93070452520, 209408356380, 471168559170, 1060128894105, 2385289465695,
      5366898840628, 12075518705635, 27169915244790, 61132312065111, 137547689707000,
      309482283181501, 696335127828753, 1566753995631385, 3525196511162271, 7931691992677701,
      17846306936293605, 40154190677507445, 90346928918121501, 203280589587557251,
      457381325854679626, 1029107982097042876, 2315492959180353330, 5209859154120846435};
  // clang-format on
  return j <= 15 ? j : j <= 82 ? (j - 10) * (j - 9) / 2 : kFar[j - 83];
}

uint64_t Home(const Any& key, uint32_t shift) {
  return AnyHash()(key) * 0x9E3779B97F4A7C15 >> shift;
}

struct RawTable {
  const char* data;
  uint64_t size;
  uint64_t slots;
  void (*data_deleter)(void*);
  uint32_t shift;
  uint64_t first;
  uint64_t last;

  static RawTable Of(const ObjectRef& table) {
    return FieldAt<RawTable>(details::HandleOf(table), 24);
  }
  uint8_t Control(uint64_t slot) const { return data[784 * (slot / 16) + slot % 16]; }
  const char* Item(uint64_t slot) const { return data + 784 * (slot / 16) + 16 + 48 * (slot % 16); }
  const Any& Key(uint64_t slot) const { return *reinterpret_cast<const Any*>(Item(slot)); }
};

void CheckChains(const RawTable& table) {
  std::set<uint64_t> chained;
  uint64_t occupied = 0;
  for (uint64_t head = 0; head < std::max<uint64_t>(table.slots, 16); ++head) {
    ASSERT_NE(table.Control(head), 0xFE);
    occupied += table.Control(head) != 0xFF;
    if (table.Control(head) >= 0x80) continue;
    for (uint64_t slot = head;;) {
      ASSERT_EQ(Home(table.Key(slot), table.shift), head);
      ASSERT_TRUE(chained.insert(slot).second);
      const int jump = table.Control(slot) & 0x7F;
      if (jump == 0) break;
      slot = (slot + JumpDistance(jump)) % table.slots;
      ASSERT_TRUE(table.Control(slot) >= 0x80 && table.Control(slot) < 0xFE);
    }
  }
  ASSERT_EQ(occupied, table.size);
  ASSERT_EQ(chained.size(), table.size);
}

void CheckOrder(const RawTable& table) {
  uint64_t previous = kNil;
  uint64_t count = 0;
  for (uint64_t slot = table.first; slot != kNil; slot = FieldAt<uint64_t>(table.Item(slot), 40)) {
    ASSERT_NE(table.Control(slot), 0xFF);
    ASSERT_EQ(FieldAt<uint64_t>(table.Item(slot), 32), std::exchange(previous, slot));
    ASSERT_LE(++count, table.size);
  }
  ASSERT_EQ(table.last, previous);
  ASSERT_EQ(count, table.size);
}

void CheckFormat(const ObjectRef& ref) {
  const RawTable table = RawTable::Of(ref);
  if (table.slots >> 63 != 0) {
    const uint64_t capacity = table.slots << 1 >> 1;
    ASSERT_TRUE(table.size <= capacity && capacity <= 4);
    return;
  }
  ASSERT_EQ(table.slots, uint64_t{1} << (64 - table.shift));
  ASSERT_NE(table.data_deleter, nullptr);
  CheckChains(table);
  CheckOrder(table);
}

TEST(KeyHash, MatchesTheValuesThatOtherBinariesCompute) {
  const std::pair<Any, uint64_t> rows[] = {{nullptr, 0x9e3779b9},
                                           {0, 0x9e3779f8},
                                           {1, 0x9e3779fb},
                                           {-1, 0x9e3779f9},
                                           {true, 0x9e377a38},
                                           {1.5, 0x3ff800009e377a7a},
                                           {DLDataType{kDLFloat, 32, 1}, 0x9e389af9},
                                           {DLDevice{kDLCUDA, 1}, 0x19e377b3a},
                                           {"", 0x9e378a48},
                                           {"a", 0x9e378a2b},
                                           {"abcdefg", 0x10369b975},
                                           {"abcdefgh", 0xd369b977},
                                           {"hello, world", 0xefa7e246},
                                           {"the quick brown fox jumps", 0xbf6f3392},
                                           {Bytes("a", 1), 0x9e378ae8},
                                           {Bytes(std::string(9, '\xff')), 0x9e379623}};
  for (const auto& [key, hash] : rows) EXPECT_EQ(AnyHash()(key), hash) << key.GetTypeKey();
  EXPECT_EQ(Home("abcdefgh", 54), 463U);
}

TEST(KeyHash, TextIsOneKeyInlineOrOnTheHeap) {
  const Any heap = DLDataTypeToString({kDLInt, 8, 1});
  ASSERT_EQ(heap.type_index(), kTVMFFIStr);
  EXPECT_EQ(AnyHash()(heap), AnyHash()("int8"));
  EXPECT_TRUE(AnyEqual()(heap, "int8"));
  EXPECT_FALSE(AnyEqual()(heap, Bytes("int8", 4)));
}

TEST(KeyHash, ScalarsAreKeysByTheirBits) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const Map<Any, int> map{{1, 0}, {1.0, 0}, {true, 0}, {0.0, 0}, {-0.0, 0}, {nan, 0}, {nan, 1}};
  EXPECT_EQ(map.size(), 6U);
  EXPECT_EQ(map[nan], 1);
}

// Equal by value, with so few hashes that the chains are long.
struct Colliding : Counted {
  using Counted::Counted;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Colliding", Colliding, Counted);
};

TVM_FFI_STATIC_INIT_BLOCK() {
  const Any hash = Function::FromTyped([](const Colliding* key) { return key->value % 7; });
  bool (*equal)(const Any&, const Any&) = [](const Any& a, const Any& b) {
    return a.as<Colliding>()->value == b.as<Colliding>()->value;
  };
  const Any raw_hook = reinterpret_cast<void*>(equal);
  TVMFFITypeRegisterAttr(Colliding::_type_index, Text("__any_hash__"), &details::RawOf(hash));
  TVMFFITypeRegisterAttr(Colliding::_type_index, Text("__any_equal__"), &details::RawOf(raw_hook));
}

struct Unhashable : Object {
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Unhashable", Unhashable, Object);
};

TEST(KeyHash, ARawHookOfTheNewerFormMayReturnAnError) {
  const auto define = [](const char* name, auto* hook) {
    const Any address = reinterpret_cast<void*>(hook);
    TVMFFITypeRegisterAttr(Unhashable::_type_index, Text(name), &details::RawOf(address));
  };
  define(
      "__any_hash__", +[](const Any&) { return details::Disown(Error("KeyError", "hash", "")); });
  define(
      "__any_equal__",
      +[](const Any&, const Any&) { return details::Disown(Error("KeyError", "equal", "")); });
  EXPECT_RAISES(KeyError, "hash", AnyHash()(make_object<Unhashable>()));
  EXPECT_RAISES(KeyError, "equal",
                AnyEqual()(make_object<Unhashable>(), make_object<Unhashable>()));
}

TEST(DenseTable, TheJumpsAreThoseOfTheFormat) {
  for (int j = 0; j < 126; ++j) EXPECT_EQ(details::kJumps.distance[j], JumpDistance(j)) << j;
}

// Each slot as `control:position of its key`.
std::string SlotsAfterInserting(const std::vector<Any>& keys, uint64_t first, uint64_t last) {
  Dict<Any, int64_t> dict;
  for (const Any& key : keys) dict.Set(key, dict.size());
  const RawTable table = RawTable::Of(dict);
  EXPECT_EQ(std::tuple(table.slots, table.shift, table.first, table.last),
            std::tuple(8U, 61U, first, last));
  std::ostringstream text;
  for (uint64_t slot = 0; slot < 8; ++slot) {
    text << (slot == 0 ? "" : " ") << std::hex << int{table.Control(slot)};
    if (table.Control(slot) != 0xFF) text << ':' << dict[table.Key(slot)];
  }
  return text.str();
}

TEST(DenseTable, MatchesTheReferenceSlotForSlot) {
  EXPECT_EQ(SlotsAfterInserting({"a", "b", "c", "d", "e", "f"}, 0, 7),
            "0:0 ff 0:2 ff 2:1 0:3 80:4 0:5");
  EXPECT_EQ(SlotsAfterInserting({1, 4, 9, 16, 25}, 7, 6), "0:3 80:2 ff ff 0:1 ff 0:4 2:0");
}

using Model = std::vector<std::pair<int64_t, int64_t>>;

Any KeyFor(int64_t id) {
  if (id % 4 == 0) return id;
  if (id % 4 == 1) return make_object<Colliding>(id);
  return (id % 4 == 2 ? "" : "a key on the heap ") + std::to_string(id);
}

template <typename Table>
void CheckAgainst(const Table& table, const Model& model) {
  CheckFormat(table);
  ASSERT_EQ(table.size(), model.size());
  auto at = table.begin();
  for (const auto& [id, value] : model) {
    ASSERT_TRUE(AnyEqual()((*at).first, KeyFor(id)));
    ASSERT_EQ((*at).second->value, value);
    ASSERT_TRUE(table.find(KeyFor(id)) == at++);
  }
  ASSERT_TRUE(at == table.end());
  for (size_t i = model.size(); i-- != 0;) ASSERT_EQ((*--at).second->value, model[i].second);
}

template <typename Table>
void EditAtRandom(unsigned seed, int64_t key_count) {
  SCOPED_TRACE(seed);
  constexpr bool kIsValue = std::is_same_v<Table, Map<Any, CountedRef>>;
  std::mt19937 random(seed);
  Table table;
  Model model;
  Table alias = table;
  Model alias_model;
  for (int64_t step = 0; step < 1500 && !testing::Test::HasFailure(); ++step) {
    const auto id = static_cast<int64_t>(random() % key_count);
    const auto found =
        std::find_if(model.begin(), model.end(), [id](const auto& e) { return e.first == id; });
    ASSERT_EQ(table.count(KeyFor(id)), found != model.end() ? 1U : 0U);
    if (const auto action = random() % 1000; action < 600) {
      table.Set(KeyFor(id), NewCounted(step));
      (found != model.end() ? *found : model.emplace_back(id, 0)).second = step;
    } else if (action < 980) {
      table.erase(KeyFor(id));
      if (found != model.end()) model.erase(found);
    } else if (action < 998) {
      CheckAgainst(alias, kIsValue ? alias_model : model);
      alias = table;
      alias_model = model;
    } else {
      table.clear();
      model.clear();
    }
    if (model.size() < 20 || step % 16 == 0) CheckAgainst(table, model);
  }
}

TEST(Table, RandomEditsMatchAListOfPairs) {
  for (const int64_t key_count : {3, 6, 12, 30, 120, 1000}) {
    EditAtRandom<Map<Any, CountedRef>>(key_count, key_count);
    EditAtRandom<Dict<Any, CountedRef>>(key_count + 1, key_count);
  }
  EXPECT_EQ(Counted::alive, 0);
}

TEST(Table, ALargeTableStaysValid) {
  Map<int64_t, int64_t> map;
  for (int64_t i = 0; i < 50000; ++i) map.Set(i * 1024, i);
  for (int64_t i = 0; i < 50000; i += 2) map.erase(i * 1024);
  CheckFormat(map);
  EXPECT_EQ(map.size(), 25000U);
  EXPECT_EQ(map[1024 * 49999], 49999);
}

}  // namespace
}  // namespace ferrule_test
