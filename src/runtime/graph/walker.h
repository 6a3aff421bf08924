// The one walk over object graphs. Its stack is on the heap, so depth is not limited.
//
// A policy gives the walk its meaning. It has these members:
//
//   State                      what it keeps for each node whose children are being visited
//   kSkippedFields             the field flags that hide a field
//   kVisitsKeys                whether the keys of a table are children, each before its value
//   Step Enter(const Edge&, State& parent, State* opened)
//   Step Leave(const TVMFFIAny& node, State& closed, State& parent)
//
// `Enter` meets every value, and `Leave` those for which it answered kDescend. A policy ends cycles
// and repeats by keeping the nodes that `Edge::IsShared` in a NodeMap.
#ifndef FERRULE_RUNTIME_GRAPH_WALKER_H_
#define FERRULE_RUNTIME_GRAPH_WALKER_H_

#include <tvm/ffi/container/map.h>
#include <tvm/ffi/container/seq_base.h>

#include <vector>

#include "runtime/core/common.h"

namespace ferrule {

enum class Step { kContinue, kDescend, kStop };

inline bool IsSequence(const TVMFFIAny& value) { return SequenceIn(&value) != nullptr; }
inline bool IsTable(const TVMFFIAny& value) { return TableIn(&value) != nullptr; }

// Whether the object is of a client's type, and has no contents but its reflected fields. Other
// objects than these, containers, text and shapes stand for themselves.
bool IsRecord(const TVMFFIAny& value);

inline OwnedValue Retained(const TVMFFIAny& value) {
  RetainValue(value);
  return OwnedValue(value);
}

inline OwnedValue ReadField(const TVMFFIAny& record, const TVMFFIFieldInfo* field) {
  OwnedValue value;
  CheckStatus(field->getter(FieldAddress(field, record.v_obj), &value.raw));
  return value;
}

// For an object that the walk holds once. Beyond that, one holder means one way to reach it.
inline bool IsShared(const OwnedValue& object) { return StrongCount(object.raw.v_obj) > 2; }

// A value, and where its parent holds it. The walk owns what it visits, since a hook may drop it.
struct Edge {
  enum Kind { kRoot, kItem, kField, kKey, kValue };

  bool IsShared() const { return ferrule::IsShared(held); }
  const TVMFFIAny& value() const { return held.raw; }

  Kind kind = kRoot;
  OwnedValue held;
  size_t index = 0;                        // How many children came before.
  const TVMFFIFieldInfo* field = nullptr;  // For kField.
  OwnedValue key;                          // For kValue.
};

// A position among the children of a sequence, a table, or an object with fields.
class Cursor {
 public:
  explicit Cursor(OwnedValue node) : node_(std::move(node)) {
    if (const TableObj* table = TableIn(&node_.raw)) position_ = table->First();
  }
  const TVMFFIAny& node() const { return node_.raw; }

  template <typename Policy>
  bool Next(Edge* edge) {
    edge->index = count_++;
    if (const SequenceObj* sequence = SequenceIn(&node_.raw)) {
      if (edge->index >= sequence->size()) return false;
      edge->kind = Edge::kItem;
      edge->held = Retained(sequence->items()[edge->index]);
      return true;
    }
    return IsTable(node_.raw) ? NextInTable(Policy::kVisitsKeys && edge->index % 2 == 0, edge)
                              : NextField(Policy::kSkippedFields, edge);
  }

 private:
  bool NextInTable(bool wants_key, Edge* edge);
  bool NextField(int64_t skipped, Edge* edge);

  OwnedValue node_;
  size_t count_ = 0;
  uint64_t position_ = 0;  // A slot, or a field of the ancestor at `depth_`.
  int32_t depth_ = 1;
};

// `outer` stands as the parent of the root.
template <typename Policy>
void Walk(Policy& policy, const TVMFFIAny& root, typename Policy::State& outer) {
  using State = typename Policy::State;
  struct Frame {
    Cursor children;
    State state;
  };
  std::vector<Frame> open;
  State* parent = &outer;
  Edge edge;
  edge.held = Retained(root);
  for (;;) {
    State opened{};
    const Step step = policy.Enter(edge, *parent, &opened);
    if (step == Step::kStop) return;
    if (step == Step::kDescend) {
      if (open.capacity() == 0) open.reserve(8);
      open.push_back({Cursor(std::move(edge.held)), std::move(opened)});
    }
    while (!open.empty() && !open.back().children.template Next<Policy>(&edge)) {
      Frame& done = open.back();
      State& above = open.size() > 1 ? open[open.size() - 2].state : outer;
      if (policy.Leave(done.children.node(), done.state, above) == Step::kStop) return;
      open.pop_back();
    }
    if (open.empty()) return;
    parent = &open.back().state;
  }
}

}  // namespace ferrule
#endif  // FERRULE_RUNTIME_GRAPH_WALKER_H_
