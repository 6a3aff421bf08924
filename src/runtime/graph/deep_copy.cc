// Copies a graph, with its sharing and its cycles.
//
// A node's copy starts out with the original's children, which are then replaced. So when a cycle
// leads back to it, it already passes the type check of the field that receives it.
#include <tvm/ffi/container/list.h>
#include <tvm/ffi/extra/dataclass.h>

#include "runtime/graph/hooks.h"
#include "runtime/graph/node_map.h"
#include "runtime/graph/walker.h"

namespace ferrule {
namespace {

const HookColumn& CopyHooks() {
  static const HookColumn hooks(reflection::type_attr::kShallowCopy);
  return hooks;
}

// Nothing is known about an object whose type was never described, so the copy shares it.
bool NeedsCopy(const TVMFFIAny& value) {
  if (value.type_index < kTVMFFIDynObjectBegin) return IsSequence(value) || IsTable(value);
  const TVMFFITypeMetadata* metadata = TVMFFIGetTypeInfo(value.type_index)->metadata;
  if (metadata == nullptr) return IsRecord(value) || CopyHooks().Has(value);
  return metadata->structural_eq_hash_kind != kTVMFFISEqHashKindUniqueInstance;
}

template <typename Obj>
ObjectRef CopySequence(const SequenceObj* source) {
  ObjectPtr<Obj> copy = Obj::Create(source->size());
  copy->PushCopies(source->items(), source->size());
  return ObjectRef(std::move(copy));
}

// A table starts out empty, because its keys are about to change.
ObjectRef StartCopy(const TVMFFIAny& node) {
  if (node.type_index == kTVMFFIArray) return CopySequence<ArrayObj>(SequenceIn(&node));
  if (node.type_index == kTVMFFIList) return CopySequence<ListObj>(SequenceIn(&node));
  if (IsTable(node)) return ObjectRef(TableObj::Create(node.type_index, TableIn(&node)->size()));
  if (!CopyHooks().Has(node)) {
    Fail("RuntimeError", {"Cannot deep copy object of type \"", TypeIndexToTypeKey(node.type_index),
                          "\" because it is not copy-constructible"});
  }
  Any copy = CopyHooks().Call({node});
  if (copy.type_index() != node.type_index) {
    Fail("TypeError", {"`", QualifiedName(node.type_index, reflection::type_attr::kShallowCopy),
                       "` returned `", copy.GetTypeKey(), "`"});
  }
  return std::move(copy).cast<ObjectRef>();
}

class GraphCopier {
 public:
  struct State {
    Object* copy = nullptr;
    // Where the child being visited belongs.
    Edge::Kind kind = Edge::kRoot;
    size_t index = 0;
    const TVMFFIFieldInfo* field = nullptr;
    OwnedValue kept;  // The copy of a table's key, or of the root.
  };
  static constexpr int64_t kSkippedFields = 0;
  static constexpr bool kVisitsKeys = true;

  Any Copy(const Any& value) {
    State outer;
    Walk(*this, RawOf(value), outer);
    return Own(outer.kept.Take());
  }

  Step Enter(const Edge& edge, State& parent, State* opened) {
    parent.kind = edge.kind;
    parent.index = edge.index;
    parent.field = edge.field;
    if (!NeedsCopy(edge.value())) {
      const bool is_in_place = edge.kind == Edge::kItem || edge.kind == Edge::kField;
      return is_in_place ? Step::kContinue : Deliver(edge.value(), parent);
    }
    // Every node is looked up: the copies hold the originals too, so all of them look shared.
    ObjectRef& copy = copies_[edge.value().v_obj];
    if (copy.defined()) return Deliver(TaggedObject(HandleOf(copy)), parent);
    copy = StartCopy(edge.value());
    opened->copy = ObjectAt<Object>(HandleOf(copy));
    // A class may answer that it is its own copy, and then it must stay as it is.
    if (HandleOf(copy) == edge.value().v_obj) return Deliver(edge.value(), parent);
    return Step::kDescend;
  }

  static Step Leave(const TVMFFIAny& /*node*/, const State& closed, State& parent) {
    return Deliver(TaggedObject(HeaderOf(closed.copy)), parent);
  }

 private:
  static Step Deliver(const TVMFFIAny& child, State& parent) {
    OwnedValue owned = Retained(child);
    if (parent.kind == Edge::kItem) {
      static_cast<SequenceObj*>(parent.copy)
          ->SetItem(static_cast<int64_t>(parent.index), Own(owned.Take()));
    } else if (parent.kind == Edge::kField) {
      reflection::FieldSetter{parent.field}(parent.copy, AnyView::CopyFromTVMFFIAny(child));
    } else if (parent.kind == Edge::kValue) {
      static_cast<TableObj*>(parent.copy)->Put(&parent.kept, &owned);
    } else {
      parent.kept = std::move(owned);
    }
    return Step::kContinue;
  }

  NodeMap<ObjectRef> copies_;
};

}  // namespace

TVM_FFI_STATIC_INIT_BLOCK() { DefineGlobal("ffi.DeepCopy", DeepCopy); }

}  // namespace ferrule

tvm::ffi::Any tvm::ffi::DeepCopy(const Any& value) {
  return details::HoldsObject(details::RawOf(value)) ? ferrule::GraphCopier().Copy(value) : value;
}
