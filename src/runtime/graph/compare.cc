// Equality and order, field by field.
#include <tvm/ffi/extra/dataclass.h>

#include <algorithm>
#include <cmath>

#include "runtime/core/big_int.h"
#include "runtime/graph/hooks.h"
#include "runtime/graph/node_map.h"
#include "runtime/graph/walker.h"

namespace ferrule {
namespace {

template <typename T>
int Order(const T& a, const T& b) {
  return a < b ? -1 : static_cast<int>(b < a);
}

int OrderShapes(const TVMFFIShapeCell& a, const TVMFFIShapeCell& b) {
  const auto [left, right] = std::mismatch(a.data, a.data + a.size, b.data, b.data + b.size);
  return left != a.data + a.size && right != b.data + b.size ? Order(*left, *right)
                                                             : Order(a.size, b.size);
}

// The sets of nodes that are equal unless the comparison is about to end. Remembering pairs
// instead would be quadratic for two graphs that share differently.
class EqualSets {
 public:
  // False if the two were in one set already.
  bool Join(TVMFFIObject* a, TVMFFIObject* b) {
    size_t kept = Root(a);
    size_t merged = Root(b);
    if (kept == merged) return false;
    if (links_.At(kept).rank < links_.At(merged).rank) std::swap(kept, merged);
    if (links_.At(kept).rank == links_.At(merged).rank) ++links_.At(kept).rank;
    links_.At(merged).parent = static_cast<int32_t>(kept);
    return true;
  }
  void Clear() { links_.Clear(); }

 private:
  struct Link {
    int32_t parent = -1;
    int32_t rank = 0;
  };
  size_t Root(TVMFFIObject* node) {
    size_t at = links_.Number(node);
    while (links_.At(at).parent >= 0) at = links_.At(at).parent;
    return at;
  }
  NodeMap<Link> links_;
};

// Walks the left value, and keeps the matching node of the right one beside each open node.
class Comparer {
 public:
  struct State {
    OwnedValue right;
    bool wants_order = false;  // Else any difference counts as 1.
  };
  static constexpr int64_t kSkippedFields = kTVMFFIFieldFlagBitMaskCompareOff;
  static constexpr bool kVisitsKeys = false;

  int Compare(const Any& a, const Any& b, bool wants_order) {
    State outer{Retained(RawOf(b)), wants_order};
    Walk(*this, RawOf(a), outer);
    const int outcome = std::exchange(outcome_, 0);
    if (std::exchange(differs_in_table_, false) && wants_order) {
      Fail("TypeError", {"Cannot order Map/Dict values that are not equal"});
    }
    // A hook may go on after a difference, which disproves what was assumed on the way to it.
    if (outcome != 0) Forget();
    return outcome;
  }
  void Forget() { equal_.Clear(); }

  Step Enter(const Edge& edge, State& parent, State* opened) {
    if (!FindCounterpart(edge, parent, &opened->right)) return Conclude(1, parent);
    const TVMFFIAny& a = edge.value();
    const TVMFFIAny& b = opened->right.raw;
    const bool wants_order = parent.wants_order;
    if (a.type_index != kTVMFFIFloat && SameBits(a, b)) return Step::kContinue;
    if (KeyTag(a) != KeyTag(b) && !(IsSequence(a) && IsSequence(b))) {
      return Conclude(wants_order ? OrderTypes(a, b) : 1, parent);
    }
    const bool is_hooked = HoldsObject(a) && (CompareHooks().Has(a) || EqHooks().Has(a));
    const bool has_children = IsSequence(a) || IsTable(a) || IsRecord(a);
    if (!is_hooked && !has_children) return Conclude(CompareAtoms(a, b, wants_order), parent);

    if ((edge.IsShared() || IsShared(opened->right)) && !equal_.Join(a.v_obj, b.v_obj)) {
      return Step::kContinue;
    }
    if (is_hooked && !wants_order && EqHooks().Has(a)) {
      const Any same = EqHooks().Call({a, b, eq_resumer_.For(&Comparer::ResumeEq)});
      return Conclude(same.cast<bool>() ? 0 : 1, parent);
    }
    if (is_hooked && CompareHooks().Has(a)) {
      const Any order = CompareHooks().Call({a, b, order_resumer_.For(&Comparer::ResumeOrder)});
      return Conclude(Order<int64_t>(order.cast<int64_t>(), 0), parent);
    }
    if (!has_children) return Conclude(CompareAtoms(a, b, wants_order), parent);
    // Tables have no order, so under one only equality matters.
    opened->wants_order = wants_order && !IsTable(a);
    return !opened->wants_order && SizeOf(a) != SizeOf(b) ? Conclude(1, *opened) : Step::kDescend;
  }

  Step Leave(const TVMFFIAny& node, const State& closed, State& /*parent*/) {
    return Conclude(Order(SizeOf(node), SizeOf(closed.right.raw)), closed);
  }

 private:
  static const HookColumn& EqHooks() {
    static const HookColumn hooks(reflection::type_attr::kEq);
    return hooks;
  }
  static const HookColumn& CompareHooks() {
    static const HookColumn hooks(reflection::type_attr::kCompare);
    return hooks;
  }

  static size_t SizeOf(const TVMFFIAny& node) {
    if (IsTable(node)) return TableIn(&node)->size();
    return IsSequence(node) ? SequenceIn(&node)->size() : 0;
  }

  static bool FindCounterpart(const Edge& edge, State& parent, OwnedValue* out) {
    const TVMFFIAny& holder = parent.right.raw;
    if (edge.kind == Edge::kItem) {
      if (edge.index >= SequenceIn(&holder)->size()) return false;
      *out = Retained(SequenceIn(&holder)->items()[edge.index]);
    } else if (edge.kind == Edge::kValue) {
      const uint64_t slot = TableIn(&holder)->Find(edge.key.raw);
      if (slot == kNoSlot) return false;
      *out = Retained(TableIn(&holder)->EntryAt(slot).value);
    } else {
      *out = edge.kind == Edge::kField ? ReadField(holder, edge.field) : std::move(parent.right);
    }
    return true;
  }

  static int OrderTypes(const TVMFFIAny& a, const TVMFFIAny& b) {
    if (IsInteger(a) && IsInteger(b)) return OrderIntegers(a, b);
    if (a.type_index == kTVMFFINone) return -1;
    if (b.type_index == kTVMFFINone) return 1;
    Fail("TypeError", {"Cannot compare values of different types: ", TypeIndexToTypeKey(KeyTag(a)),
                       " vs ", TypeIndexToTypeKey(KeyTag(b))});
  }

  // The two have one type. Unless they are floats, their bits differ.
  static int CompareAtoms(const TVMFFIAny& a, const TVMFFIAny& b, bool wants_order) {
    switch (KeyTag(a)) {
      case kTVMFFIInt:
      case kTVMFFIBool:
        return Order(a.v_int64, b.v_int64);
      case kTVMFFIBigInt:
        return OrderIntegers(a, b);
      case kTVMFFIFloat:
        if (!std::isunordered(a.v_float64, b.v_float64)) return Order(a.v_float64, b.v_float64);
        if (wants_order) Fail("TypeError", {"Cannot order NaN values"});
        return std::isnan(a.v_float64) && std::isnan(b.v_float64) ? 0 : 1;
      case kTVMFFIDataType:
        return Order(std::tuple(a.v_dtype.code, a.v_dtype.bits, a.v_dtype.lanes),
                     std::tuple(b.v_dtype.code, b.v_dtype.bits, b.v_dtype.lanes));
      case kTVMFFIDevice:
        return Order(std::pair(a.v_device.device_type, a.v_device.device_id),
                     std::pair(b.v_device.device_type, b.v_device.device_id));
      case kTVMFFIStr:
      case kTVMFFIBytes:
        return Order(OwnedText(a).compare(OwnedText(b)), 0);
      case kTVMFFIShape:
        return OrderShapes(*TVMFFIShapeGetCellPtr(a.v_obj), *TVMFFIShapeGetCellPtr(b.v_obj));
      default:
        if (!wants_order) return 1;
        Fail("TypeError", {"Cannot order values of type ", TypeIndexToTypeKey(a.type_index)});
    }
  }

  Step Conclude(int outcome, const State& where) {
    if (outcome == 0) return Step::kContinue;
    outcome_ = outcome;
    differs_in_table_ = !where.wants_order;
    return Step::kStop;
  }

  bool ResumeEq(const Any& a, const Any& b) { return Compare(a, b, false) == 0; }
  int ResumeOrder(const Any& a, const Any& b) { return Compare(a, b, true); }

  EqualSets equal_;
  int outcome_ = 0;
  bool differs_in_table_ = false;
  Resumer<Comparer> eq_resumer_{this};
  Resumer<Comparer> order_resumer_{this};
};

int OrderValues(const Any& a, const Any& b) { return Comparer().Compare(a, b, true); }

}  // namespace

TVM_FFI_STATIC_INIT_BLOCK() {
  DefineGlobal("ffi.RecursiveEq", RecursiveEq);
  DefineGlobal("ffi.RecursiveLt", RecursiveLt);
  DefineGlobal("ffi.RecursiveLe", RecursiveLe);
  DefineGlobal("ffi.RecursiveGt", RecursiveGt);
  DefineGlobal("ffi.RecursiveGe", RecursiveGe);
}

}  // namespace ferrule

namespace tvm::ffi {

bool RecursiveEq(const Any& a, const Any& b) {
  return ferrule::Comparer().Compare(a, b, false) == 0;
}
bool RecursiveLt(const Any& a, const Any& b) { return ferrule::OrderValues(a, b) < 0; }
bool RecursiveLe(const Any& a, const Any& b) { return ferrule::OrderValues(a, b) <= 0; }
bool RecursiveGt(const Any& a, const Any& b) { return ferrule::OrderValues(a, b) > 0; }
bool RecursiveGe(const Any& a, const Any& b) { return ferrule::OrderValues(a, b) >= 0; }

}  // namespace tvm::ffi
