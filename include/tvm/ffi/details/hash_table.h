// The hash table behind Map and Dict. Its layout is ABI: other binaries read and edit it inline.
//
// A small table is up to four entries, searched in order. A dense one is open-addressed. The keys
// that share a home slot form a chain that starts in that slot, and each slot's control byte gives
// the jump to the next member. A separate doubly linked list keeps the order of insertion.
#ifndef TVM_FFI_DETAILS_HASH_TABLE_H_
#define TVM_FFI_DETAILS_HASH_TABLE_H_

#include <tvm/ffi/any.h>

namespace tvm::ffi::details {

struct TableEntry {
  TVMFFIAny key;
  TVMFFIAny value;
};

constexpr uint64_t kNoSlot = UINT64_MAX;

// Jumps 0 to 15 are linear, the next 67 are triangular numbers, and the rest grow geometrically.
struct JumpTable {
  static constexpr int kCount = 126;
  uint64_t distance[kCount];
};
constexpr JumpTable MakeJumpTable() {
  // Each far jump is the triangular number n(n + 1) / 2 of one of these.
  constexpr uint64_t kFar[] = {
      130,        195,        292,       438,       657,       986,       1478,      2217,
      3326,       4988,       7482,      11223,     16835,     25252,     37877,     56816,
      85223,      127835,     191752,    287627,    431440,    647160,    970740,    1456110,
      2184165,    3276247,    4914370,   7371555,   11057333,  16585999,  24878998,  37318497,
      55977745,   83966618,   125949926, 188924889, 283387334, 425081001, 637621501, 956432251,
      1434648376, 2151972564, 3227958845};
  JumpTable table{};
  for (int j = 0; j < JumpTable::kCount; ++j) {
    const uint64_t n = j < 83 ? j - 10 : kFar[j - 83];
    table.distance[j] = j < 16 ? j : n * (n + 1) / 2;
  }
  return table;
}
TVM_FFI_HIDDEN inline constexpr JumpTable kJumps = MakeJumpTable();

// The fields from offset 24 on. In a small table, the inline entries start at `shift_`.
class HashTable {
 public:
  static constexpr uint64_t kSmallCapacity = 4;  // Other binaries drop writes to a larger one.

  bool is_small() const { return (slots_ & kSmallFlag) != 0; }
  uint64_t count() const { return size_; }
  // Whether a new key fits with no change of layout. A dense table grows by itself.
  bool HasRoom() const { return !is_small() || size_ < (slots_ & ~kSmallFlag); }

  // Slots in the order of insertion; kNoSlot lies beyond both ends.
  uint64_t First() const { return size_ == 0 ? kNoSlot : is_small() ? 0 : first_; }
  uint64_t Next(uint64_t slot) const {
    if (!is_small()) return ItemAt(slot).next;
    return slot + 1 < size_ ? slot + 1 : kNoSlot;
  }
  uint64_t Previous(uint64_t slot) const {
    if (is_small()) return (slot == kNoSlot ? size_ : slot) - 1;
    return slot == kNoSlot ? last_ : ItemAt(slot).previous;
  }
  TableEntry& EntryAt(uint64_t slot) const {
    return is_small() ? static_cast<TableEntry*>(data_)[slot] : ItemAt(slot).entry;
  }
  // For a slot that was found before the table may have changed.
  bool IsOccupied(uint64_t slot) const {
    return is_small() ? slot < size_ : slot < slots_ && ControlAt(slot) != kEmpty;
  }

  uint64_t Find(const TVMFFIAny& key) const {
    if (size_ == 0) return kNoSlot;
    return is_small() ? FindSmall(key) : FindInChain(key, Home(key));
  }

  // Needs HasRoom, unless the key is present. A new entry takes over both values. Otherwise the
  // entry keeps its place, and `value` receives what it held.
  void Assign(OwnedValue* key, OwnedValue* value) {
    const uint64_t home = is_small() ? 0 : Home(key->raw);
    const uint64_t slot = is_small() ? FindSmall(key->raw) : FindInChain(key->raw, home);
    if (slot != kNoSlot) return std::swap(EntryAt(slot).value, value->raw);
    const TableEntry entry{LoadValue(key->raw), LoadValue(value->raw)};
    if (is_small()) {
      static_cast<TableEntry*>(data_)[size_++] = entry;
    } else if (size_ >= MaxLoad(slots_) || !TryAppend(entry, home)) {
      Rebuild(2 * slots_, &entry);
    }
    key->Take();
    value->Take();
  }

  // The caller owns the entry.
  TableEntry Remove(uint64_t slot) {
    const TableEntry entry = EntryAt(slot);
    if (is_small()) {
      std::memmove(&EntryAt(slot), &EntryAt(slot) + 1, (size_ - slot - 1) * sizeof(TableEntry));
    } else {
      RemoveDense(slot);
    }
    --size_;
    return entry;
  }

  // Drops every entry without releasing it.
  void Forget() {
    size_ = 0;
    if (is_small()) return;
    first_ = last_ = kNoSlot;
    for (uint64_t slot = 0; slot < slots_; slot += kBlockSlots) {
      std::memset(&ControlAt(slot), kEmpty, kBlockSlots);
    }
  }

  // Whether `test` holds for every entry. It goes in order of address, which spares a large table
  // the cache misses of following the order of insertion.
  template <typename Test>
  bool AllEntries(const Test& test) const {
    if (is_small() || size_ < slots_ / 8) {
      uint64_t slot = First();
      while (slot != kNoSlot && test(EntryAt(slot))) slot = Next(slot);
      return slot == kNoSlot;
    }
    for (uint64_t start = 0; start < slots_; start += kGroupSlots) {
      const Item* items = &ItemAt(start);
      for (uint64_t occupied = OccupiedIn(start); occupied != 0; occupied &= occupied - 1) {
        if (!test(items[LowestByte(occupied)].entry)) return false;
      }
    }
    return true;
  }

  void ReleaseEntries() {
    AllEntries([](const TableEntry& entry) {
      ReleaseValue(entry.key);
      ReleaseValue(entry.value);
      return true;
    });
  }

  // Turns the table dense, in the same object, with room for `expected` entries.
  void MakeDense(uint64_t expected) {
    uint64_t slots = 8;
    while (slots < (uint64_t{1} << 56) && slots - slots / 8 < expected) slots *= 2;
    Rebuild(slots, nullptr);
  }

 protected:
  void InitSmall() {
    data_ = &shift_;
    slots_ = kSmallFlag | kSmallCapacity;
  }
  // For a new, small table.
  TVM_FFI_NO_INLINE TVM_FFI_HIDDEN void CopyFrom(const HashTable& source) {
    if (source.is_small()) {
      std::memcpy(data_, source.data_, source.size_ * sizeof(TableEntry));
      size_ = source.size_;
    } else {
      void* blocks = AllocateStorage<alignof(Block)>(BlockBytes(source.slots_));
      std::memcpy(blocks, source.data_, BlockBytes(source.slots_));
      *this = source;
      data_ = blocks;
      data_deleter_ = FreeBlocks;
    }
    AllEntries([](const TableEntry& entry) {
      RetainValue(entry.key);
      RetainValue(entry.value);
      return true;
    });
  }
  void FreeData() {
    if (data_deleter_ != nullptr) data_deleter_(data_);
  }
  static constexpr size_t kInlineOverhang =
      kSmallCapacity * sizeof(TableEntry) - 3 * sizeof(uint64_t);

 private:
  static constexpr uint64_t kSmallFlag = uint64_t{1} << 63;
  static constexpr uint64_t kBlockSlots = 16;
  static constexpr uint64_t kGroupSlots = 8;  // Control bytes that are tested as one word.
  static constexpr uint8_t kEmpty = 0xFF;
  static constexpr uint8_t kReserved = 0xFE;
  static constexpr uint8_t kNotHead = 0x80;  // The other seven bits index kJumps; 0 ends a chain.

  struct Item {
    TableEntry entry;
    uint64_t previous;
    uint64_t next;
  };
  struct Block {
    uint8_t control[kBlockSlots];
    Item items[kBlockSlots];
  };

  TVM_FFI_HIDDEN static void FreeBlocks(void* blocks) { FreeStorage<alignof(Block)>(blocks); }
  static size_t BlockBytes(uint64_t slots) {
    return ArrayBytes((slots + kBlockSlots - 1) / kBlockSlots, sizeof(Block));
  }
  static uint64_t MaxLoad(uint64_t slots) { return slots - 1 - slots / 128; }
  Block& BlockOf(uint64_t slot) const { return static_cast<Block*>(data_)[slot / kBlockSlots]; }
  uint8_t& ControlAt(uint64_t slot) const { return BlockOf(slot).control[slot % kBlockSlots]; }
  Item& ItemAt(uint64_t slot) const { return BlockOf(slot).items[slot % kBlockSlots]; }
  // Bit 8i + 7 is set if slot `start + i` is occupied. A branch for each slot would be
  // mispredicted.
  uint64_t OccupiedIn(uint64_t start) const {
    constexpr uint64_t kLowBits = 0x7F7F7F7F7F7F7F7F;
    uint64_t word;
    std::memcpy(&word, &ControlAt(start), sizeof(word));
    if (!TVM_FFI_IO_NO_ENDIAN_SWAP) ByteSwap(&word, sizeof(word), 1);
    return (((~word & kLowBits) + kLowBits) | ~word) & ~kLowBits;
  }
  static uint64_t LowestByte(uint64_t bits) {
    return ((bits & (0 - bits)) >> 7) * 0x0001020304050607 >> 56;
  }
  uint64_t Home(const TVMFFIAny& key) const { return HashKey(key) * 0x9E3779B97F4A7C15 >> shift_; }
  uint64_t Jump(uint64_t slot, int jump) const {
    return (slot + kJumps.distance[jump]) & (slots_ - 1);
  }
  uint64_t NextInChain(uint64_t slot) const {
    const int jump = ControlAt(slot) & ~kNotHead;
    return jump == 0 ? kNoSlot : Jump(slot, jump);
  }
  uint64_t LastInChain(uint64_t slot) const {
    while (NextInChain(slot) != kNoSlot) slot = NextInChain(slot);
    return slot;
  }
  uint64_t PreviousInChain(uint64_t slot) const {
    uint64_t before = Home(ItemAt(slot).entry.key);
    while (before != kNoSlot && NextInChain(before) != slot) before = NextInChain(before);
    if (before == kNoSlot)
      Fail("RuntimeError", {"The hash of a key changed while it was in a table"});
    return before;
  }

  uint64_t FindSmall(const TVMFFIAny& key) const {
    for (uint64_t slot = 0; slot < size_; ++slot) {
      if (SameKey(static_cast<TableEntry*>(data_)[slot].key, key)) return slot;
    }
    return kNoSlot;
  }
  uint64_t FindInChain(const TVMFFIAny& key, uint64_t slot) const {
    if ((ControlAt(slot) & kNotHead) != 0) return kNoSlot;
    while (slot != kNoSlot && !SameKey(ItemAt(slot).entry.key, key)) slot = NextInChain(slot);
    return slot;
  }

  // Adds an empty slot to the chain that ends at `last`, if one is within a jump.
  uint64_t ExtendChain(uint64_t last) {
    for (int jump = 1; jump < JumpTable::kCount; ++jump) {
      const uint64_t slot = Jump(last, jump);
      if (ControlAt(slot) != kEmpty) continue;
      ControlAt(last) = static_cast<uint8_t>((ControlAt(last) & kNotHead) | jump);
      ControlAt(slot) = kNotHead;
      return slot;
    }
    return kNoSlot;
  }

  // The links of the order that point at `item` from before and from after it.
  uint64_t& LinkFromBefore(const Item& item) {
    return item.previous == kNoSlot ? first_ : ItemAt(item.previous).next;
  }
  uint64_t& LinkFromAfter(const Item& item) {
    return item.next == kNoSlot ? last_ : ItemAt(item.next).previous;
  }
  void Place(const Item& item, uint64_t slot) {
    ItemAt(slot) = item;
    LinkFromBefore(item) = slot;
    LinkFromAfter(item) = slot;
  }

  // Moves a member of another chain, and those after it, out of `home`. On failure the chains are
  // broken but the order is whole, which is all that Rebuild needs.
  bool Evict(uint64_t home) {
    uint64_t last = PreviousInChain(home);
    for (uint64_t slot = home; slot != kNoSlot;) {
      const uint64_t following = NextInChain(slot);
      last = ExtendChain(last);
      if (last == kNoSlot) return false;
      Place(ItemAt(slot), last);
      ControlAt(slot) = slot == home ? kReserved : kEmpty;
      slot = following;
    }
    return true;
  }

  bool TryAppend(const TableEntry& entry, uint64_t home) {
    uint64_t slot = home;
    if ((ControlAt(home) & kNotHead) == 0) {
      slot = ExtendChain(LastInChain(home));
      if (slot == kNoSlot) return false;
    } else {
      if (ControlAt(home) != kEmpty && !Evict(home)) return false;
      ControlAt(home) = 0;
    }
    Place({entry, last_, kNoSlot}, slot);
    ++size_;
    return true;
  }

  // The last member of the chain fills the slot.
  void RemoveDense(uint64_t slot) {
    const uint64_t last = LastInChain(slot);
    if ((ControlAt(last) & kNotHead) != 0) ControlAt(PreviousInChain(last)) &= kNotHead;
    const Item& item = ItemAt(slot);
    LinkFromBefore(item) = item.next;
    LinkFromAfter(item) = item.previous;
    if (last != slot) Place(ItemAt(last), slot);
    ControlAt(last) = kEmpty;
  }

  // Moves the entries, then `extra` if given, into new blocks of at least `slots` slots.
  TVM_FFI_NO_INLINE TVM_FFI_HIDDEN void Rebuild(uint64_t slots, const TableEntry* extra) {
    for (;; slots *= 2) {
      struct Scratch : HashTable {
        ~Scratch() { FreeData(); }
      } fresh{};
      fresh.data_ = AllocateStorage<alignof(Block)>(BlockBytes(slots));
      fresh.data_deleter_ = FreeBlocks;
      fresh.slots_ = slots;
      for (fresh.shift_ = 64; (uint64_t{1} << (64 - fresh.shift_)) < slots;) --fresh.shift_;
      fresh.Forget();
      const auto append = [&fresh](const TableEntry& entry) {
        return fresh.TryAppend(entry, fresh.Home(entry.key));
      };
      uint64_t slot = First();
      while (slot != kNoSlot && append(EntryAt(slot))) slot = Next(slot);
      if (slot != kNoSlot || (extra != nullptr && !append(*extra))) continue;
      FreeData();
      *this = fresh;
      fresh.data_deleter_ = nullptr;
      return;
    }
  }

  void* data_ = nullptr;
  uint64_t size_ = 0;
  uint64_t slots_ = 0;
  void (*data_deleter_)(void*) = nullptr;
  uint32_t shift_ = 0;
  uint64_t first_ = 0;
  uint64_t last_ = 0;
};

}  // namespace tvm::ffi::details
#endif  // TVM_FFI_DETAILS_HASH_TABLE_H_
