// What a walk knows about the objects that it has met.
#ifndef FERRULE_RUNTIME_GRAPH_NODE_MAP_H_
#define FERRULE_RUNTIME_GRAPH_NODE_MAP_H_

#include <vector>

#include "runtime/core/common.h"

namespace ferrule {

// Maps objects to values by identity. It keeps them alive, so that no address is used twice.
template <typename Value>
class NodeMap {
 public:
  // The node's number. They count up from 0, and a new node's value is Value{}.
  size_t Number(TVMFFIObject* node) {
    if (entries_.size() < kSearchedInOrder) {
      for (size_t i = 0; i < entries_.size(); ++i) {
        if (HandleOf(entries_[i].node) == node) return i;
      }
      entries_.reserve(kSearchedInOrder);
      return Add(node);
    }
    if (2 * entries_.size() >= slots_.size()) Grow();
    uint32_t& slot = SlotOf(node);
    if (slot == 0) slot = static_cast<uint32_t>(Add(node)) + 1;
    return slot - 1;
  }

  // The references last until the next node is added.
  Value& At(size_t number) { return entries_[number].value; }
  Value& operator[](TVMFFIObject* node) { return At(Number(node)); }
  void Clear() { *this = {}; }

 private:
  static constexpr size_t kSearchedInOrder = 8;
  struct Entry {
    ObjectRef node;
    Value value;
  };

  size_t Add(TVMFFIObject* node) {
    if (entries_.size() >= INT32_MAX) Fail("MemoryError", {"The graph has too many nodes"});
    entries_.push_back({ObjectUnsafe::RefFromBorrowed<ObjectRef>(node), Value{}});
    return entries_.size() - 1;
  }
  uint32_t& SlotOf(const TVMFFIObject* node) {
    size_t at = reinterpret_cast<uintptr_t>(node) * 0x9E3779B97F4A7C15 >> 32;
    for (;; ++at) {
      uint32_t& slot = slots_[at & (slots_.size() - 1)];
      if (slot == 0 || HandleOf(entries_[slot - 1].node) == node) return slot;
    }
  }
  void Grow() {
    slots_.assign(slots_.empty() ? 8 * kSearchedInOrder : 4 * slots_.size(), 0);
    uint32_t number = 0;
    for (const Entry& entry : entries_) SlotOf(HandleOf(entry.node)) = ++number;
  }

  std::vector<Entry> entries_;
  std::vector<uint32_t> slots_;  // One more than a node's number, or 0 if free.
};

}  // namespace ferrule
#endif  // FERRULE_RUNTIME_GRAPH_NODE_MAP_H_
