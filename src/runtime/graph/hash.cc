// The hash that goes with RecursiveEq.
//
// Equal graphs may close their cycles at different nodes. Whether a value leads to a cycle is the
// same in both, so every child that does counts as one constant.
#include <tvm/ffi/extra/dataclass.h>

#include <cmath>

#include "runtime/graph/hooks.h"
#include "runtime/graph/node_map.h"
#include "runtime/graph/walker.h"

namespace ferrule {
namespace {

// MixHash alone collides on small sequences of small numbers.
uint64_t Fold(uint64_t seed, uint64_t value) {
  const uint64_t mixed = MixHash(seed, value) * 0x9E3779B97F4A7C15;
  return mixed ^ (mixed >> 32);
}

uint64_t HashAtom(TVMFFIAny value) {
  if (value.type_index == kTVMFFIShape) {
    const TVMFFIShapeCell* shape = TVMFFIShapeGetCellPtr(value.v_obj);
    uint64_t hash = kTVMFFIShape;
    for (size_t i = 0; i < shape->size; ++i) hash = Fold(hash, shape->data[i]);
    return hash;
  }
  if (value.type_index == kTVMFFIFloat) {
    if (std::isnan(value.v_float64)) value.v_float64 = std::numeric_limits<double>::quiet_NaN();
    if (value.v_float64 == 0) value.v_float64 = 0;
  }
  return value.type_index < kTVMFFIDynObjectBegin ? HashKey(value) : value.v_uint64;
}

struct Hashed {
  uint64_t AsChild() const { return is_endless ? 0 : hash; }
  uint64_t hash;
  bool is_endless;  // Whether the value leads to a cycle.
};

class Hasher {
 public:
  struct State {
    uint64_t hash = 0;
    uint64_t key_hash = 0;  // In a table, that of the entry being visited.
    bool is_table = false;
    bool is_shared = false;
    bool is_endless = false;
  };
  static constexpr int64_t kSkippedFields =
      kTVMFFIFieldFlagBitMaskCompareOff | kTVMFFIFieldFlagBitMaskHashOff;
  static constexpr bool kVisitsKeys = false;

  Hashed Hash(const Any& value) {
    State outer;
    Walk(*this, RawOf(value), outer);
    return last_;
  }
  void Forget() { known_.Clear(); }

  Step Enter(const Edge& edge, State& parent, State* opened) {
    static const HookColumn hooks(reflection::type_attr::kHash);
    // Equality looks keys up in the other table, so they hash as keys.
    if (edge.kind == Edge::kValue) parent.key_hash = HashKey(edge.key.raw);
    const TVMFFIAny& value = edge.value();
    const bool is_hooked = HoldsObject(value) && hooks.Has(value);
    if (!is_hooked && value.type_index >= kTVMFFIDynObjectBegin) RefuseCustomEquality(value);
    if (!is_hooked && !IsSequence(value) && !IsTable(value) && !IsRecord(value)) {
      return Deliver({HashAtom(value), false}, parent);
    }
    opened->is_shared = edge.IsShared();
    if (opened->is_shared) {
      std::optional<Hashed>& known = known_[value.v_obj];
      if (known) return Deliver(*known, parent);
      known = {0, true};  // To meet it before it is done is to have found a cycle.
    }
    if (is_hooked) {
      const bool outer_met_cycle = std::exchange(hook_met_cycle_, false);
      opened->hash = hooks.Call({value, resumer_.For(&Hasher::Resume)}).cast<int64_t>();
      opened->is_endless = std::exchange(hook_met_cycle_, outer_met_cycle);
      return Leave(value, *opened, parent);
    }
    opened->is_table = IsTable(value);
    opened->hash =
        TVMFFIGetTypeInfo(IsSequence(value) ? kTVMFFIArray : value.type_index)->type_key_hash;
    return Step::kDescend;
  }

  Step Leave(const TVMFFIAny& node, const State& closed, State& parent) {
    const Hashed hashed{closed.hash, closed.is_endless};
    if (closed.is_shared) known_[node.v_obj] = hashed;
    return Deliver(hashed, parent);
  }

 private:
  static void RefuseCustomEquality(const TVMFFIAny& object) {
    static const HookColumn equal(reflection::type_attr::kEq);
    static const HookColumn compare(reflection::type_attr::kCompare);
    if (!equal.Has(object) && !compare.Has(object)) return;
    Fail("ValueError", {"RecursiveHash: type '", TypeIndexToTypeKey(object.type_index),
                        "' defines __ffi_eq__ or __ffi_compare__ but not __ffi_hash__, so equal "
                        "values could hash differently"});
  }

  Step Deliver(Hashed child, State& parent) {
    last_ = child;
    parent.is_endless |= child.is_endless;
    // A sum, because the order of a table's entries does not matter.
    parent.hash = parent.is_table ? parent.hash + Fold(Fold(0, parent.key_hash), child.AsChild())
                                  : Fold(parent.hash, child.AsChild());
    return Step::kContinue;
  }

  int64_t Resume(const Any& value) {
    const Hashed hashed = Hash(value);
    hook_met_cycle_ |= hashed.is_endless;
    return static_cast<int64_t>(hashed.AsChild());
  }

  NodeMap<std::optional<Hashed>> known_;
  Hashed last_{};
  bool hook_met_cycle_ = false;
  Resumer<Hasher> resumer_{this};
};

}  // namespace

TVM_FFI_STATIC_INIT_BLOCK() { DefineGlobal("ffi.RecursiveHash", RecursiveHash); }

}  // namespace ferrule

int64_t tvm::ffi::RecursiveHash(const Any& value) {
  return static_cast<int64_t>(ferrule::Hasher().Hash(value).hash);
}
