// The classes and values that the tests of the graph functions share.
#ifndef FERRULE_TESTS_CPP_GRAPH_NODES_H_
#define FERRULE_TESTS_CPP_GRAPH_NODES_H_

#include <tvm/ffi/extra/dataclass.h>
#include <tvm/ffi/tvm_ffi.h>

#include "support.h"

namespace ferrule_test {

namespace refl = reflection;

struct Link : Object {
  Any left;
  Any right;
  TVM_FFI_DECLARE_OBJECT_INFO("test.Link", Link, Object);
};

struct Flagged : Link {
  int64_t unprinted = 0;
  int64_t uncompared = 0;
  int64_t unhashed = 0;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Flagged", Flagged, Link);
};

// Its hooks look at `left` alone, and reverse its order.
struct Hooked : Link {
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Hooked", Hooked, Link);
};

// Described, but with contents that are not reflected, and not copyable.
struct Private : Object {
  std::unique_ptr<int> contents;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Private", Private, Object);
};

TVM_FFI_STATIC_INIT_BLOCK() {
  refl::ObjectDef<Link>().def_ro("left", &Link::left).def_ro("right", &Link::right);
  refl::ObjectDef<Flagged>()
      .def_ro("unprinted", &Flagged::unprinted, refl::repr(false))
      .def_ro("uncompared", &Flagged::uncompared, refl::compare(false))
      .def_ro("unhashed", &Flagged::unhashed, refl::hash(false));
  refl::ObjectDef<Hooked>()
      .def_type_attr(refl::type_attr::kRepr,
                     [](const Hooked* self, const Function& repr) {
                       return "<" + repr(self->left).cast<String>() + ">";
                     })
      .def_type_attr(refl::type_attr::kHash,
                     [](const Hooked* self, const Function& hash) { return hash(self->left); })
      .def_type_attr(refl::type_attr::kCompare,
                     [](const Hooked* a, const Hooked* b, const Function& compare) {
                       return compare(b->left, a->left);
                     });
  refl::ObjectDef<Private>();
}

template <typename Node = Link>
ObjectPtr<Node> NewLink(Any left, Any right = nullptr) {
  auto node = make_object<Node>();
  node->left = std::move(left);
  node->right = std::move(right);
  return node;
}

template <typename... Values>
Array<Any> Items(Values... items) {
  return Array<Any>(std::vector<Any>{Any(items)...});
}

// `end`, under `depth` levels of objects, arrays and tables in turn.
inline Any Chain(int depth, Any end) {
  for (int i = 0; i < depth; ++i) {
    if (i % 3 == 0) end = NewLink(end);
    if (i % 3 == 1) end = Array<Any>(1, end);
    if (i % 3 == 2) end = Map<Any, Any>{{0, end}};
  }
  return end;
}

// Each level holds the next twice, so there are 2^depth paths to `end`.
template <typename Node = Link>
Any Diamonds(int depth, Any end) {
  for (int i = 0; i < depth; ++i) end = NewLink<Node>(Items(end, end));
  return end;
}

// A List whose last item is itself. The cycle is cut at the end of the scope.
struct Loop {
  explicit Loop(const Any& item) : list{item} { list.push_back(list); }
  ~Loop() { list.clear(); }
  List<Any> list;
};

inline Tensor NewTensor() {
  struct NoData {
    void AllocData(DLTensor*) {}
    void FreeData(DLTensor*) {}
  };
  return Tensor::FromNDAlloc(NoData(), {2, 3}, {kDLFloat, 32, 1}, {kDLCPU, 0});
}

// New objects, one of each kind that stands for itself.
inline std::vector<Any> Opaques() {
  const Tensor read_only = NewTensor();
  details::HandleOf(read_only)->type_index = details::ReadOnlyTensorIndex();
  return {NewTensor(),
          read_only,
          Function::FromTyped([] {}),
          Error("ValueError", "text", ""),
          make_object<Object>(),
          NewCounted()};
}

}  // namespace ferrule_test
#endif  // FERRULE_TESTS_CPP_GRAPH_NODES_H_
