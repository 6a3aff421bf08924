#include "python/cycles.h"

#include <tvm/ffi/container/dict.h>
#include <tvm/ffi/container/list.h>

#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "python/callback.h"

namespace ferrule {
namespace {

// Storing must not cost as much as the value is large, so the search for a cycle gives up here.
constexpr size_t kCycleSearchBudget = 4096;

bool IsContainer(const TVMFFIAny& value) {
  return SequenceIn(&value) != nullptr || TableIn(&value) != nullptr;
}

// Calls `visit` with each value in a container, keys too, for as long as it returns true.
template <typename Visit>
bool ForEachChild(TVMFFIObject* object, const Visit& visit) {
  const TVMFFIAny value = TaggedObject(object);
  if (const SequenceObj* sequence = SequenceIn(&value)) {
    return std::all_of(sequence->items(), sequence->items() + sequence->size(), visit);
  }
  if (const TableObj* table = TableIn(&value)) {
    for (uint64_t slot = table->First(); slot != kNoSlot; slot = table->Next(slot)) {
      if (!visit(table->EntryAt(slot).key) || !visit(table->EntryAt(slot).value)) return false;
    }
  }
  return true;
}

// Counts the references that lead to each container from `pending` on. False if over budget.
using Arrivals = std::unordered_map<TVMFFIObject*, uint64_t>;
bool CountArrivals(std::vector<TVMFFIObject*> pending, size_t budget, Arrivals* arrivals) {
  for (TVMFFIObject* root : pending) arrivals->try_emplace(root, 0);
  const auto arrive = [&](const TVMFFIAny& child) {
    if (IsContainer(child)) {
      const auto [entry, is_new] = arrivals->try_emplace(child.v_obj, 0);
      ++entry->second;
      if (is_new) pending.push_back(child.v_obj);
    }
    return --budget != 0;
  };
  while (!pending.empty()) {
    TVMFFIObject* container = pending.back();
    pending.pop_back();
    if (!ForEachChild(container, arrive)) return false;
  }
  return true;
}

// Weak references to the containers that have been seen to contain themselves.
std::unordered_set<TVMFFIObject*>& Cyclic() {
  static auto* const containers = new std::unordered_set<TVMFFIObject*>();
  return *containers;
}
std::mutex cyclic_mutex;

// Forgets the dead, and returns a strong reference to each of the living.
std::vector<ObjectRef> LiveCyclic() {
  std::vector<ObjectRef> live;
  const std::lock_guard<std::mutex> held(cyclic_mutex);
  for (auto it = Cyclic().begin(); it != Cyclic().end();) {
    if (TryRetainStrong(*it)) {
      live.push_back(ObjectUnsafe::RefFromOwned<ObjectRef>(*it++));
    } else {
      ReleaseWeak(*it);
      it = Cyclic().erase(it);
    }
  }
  return live;
}

// Trial deletion: a container is in use if it has a holder outside the graph, or lies under one.
void CollectCyclic(PyObject* /*self*/, PyObject* args) {
  const char* phase = nullptr;
  PyObject* details = nullptr;
  ParseArgs(args, "sO", &phase, &details);
  if (std::string_view(phase) != "stop" ||
      PyLong_AsLong(*Ref(PyMapping_GetItemString(details, "generation"))) != 2) {
    return;
  }
  const std::vector<ObjectRef> suspects = LiveCyclic();
  std::vector<TVMFFIObject*> roots(suspects.size());
  std::transform(suspects.begin(), suspects.end(), roots.begin(), HandleOf);
  Arrivals inside;
  CountArrivals(roots, SIZE_MAX, &inside);
  for (TVMFFIObject* root : roots) ++inside[root];

  std::vector<TVMFFIObject*> held_outside;
  for (const auto& [container, count] : inside) {
    if (StrongCount(container) != count) held_outside.push_back(container);
  }
  Arrivals in_use;
  CountArrivals(held_outside, SIZE_MAX, &in_use);
  for (TVMFFIObject* root : roots) {
    if (in_use.count(root) != 0) continue;
    if (root->type_index == kTVMFFIList) {
      ObjectUnsafe::RefFromBorrowed<List<Any>>(root).clear();
    } else {
      ObjectUnsafe::RefFromBorrowed<Dict<Any, Any>>(root).clear();
    }
  }
}

}  // namespace

int VisitOwned(TVMFFIObject* root, visitproc visit, void* arg) {
  // An object with any other holder, even a weak one, may be in use by another thread.
  if (SharedRef::count == 0 || LoadCount(root) != kSoleOwnerCount) return 0;
  if (PyObject* held = HeldObject(root)) return visit(held, arg);
  if (!IsContainer(TaggedObject(root))) return 0;

  std::vector<TVMFFIObject*> owned{root};
  Arrivals arrivals;
  const auto arrive = [&](const TVMFFIAny& child) {
    if (!HoldsObject(child) || (!IsContainer(child) && HeldObject(child.v_obj) == nullptr))
      return true;
    const uint64_t count = LoadCount(child.v_obj);
    if (count == kSoleOwnerCount || count == kOneWeakRef + ++arrivals[child.v_obj])
      owned.push_back(child.v_obj);
    return true;
  };
  while (!owned.empty()) {
    TVMFFIObject* object = owned.back();
    owned.pop_back();
    Py_VISIT(HeldObject(object));
    ForEachChild(object, arrive);
  }
  return 0;
}

void WatchForCycle(TVMFFIObject* container, const TVMFFIAny& value) {
  // In a cycle, the container has a holder besides the wrapper through which it is being edited.
  if (!IsContainer(value) || StrongCount(container) == 1) return;
  Arrivals reached;
  CountArrivals({value.v_obj}, kCycleSearchBudget, &reached);
  if (reached.count(container) == 0) return;
  {
    const std::lock_guard<std::mutex> held(cyclic_mutex);
    if (Cyclic().insert(container).second) RetainWeak(container);
  }
  static std::atomic<bool> hooked{false};
  if (hooked.exchange(true)) return;
  static PyMethodDef collect = Method<CollectCyclic>("_collect_cyclic_containers", METH_VARARGS);
  const Ref callbacks(PyObject_GetAttrString(*Ref(PyImport_ImportModule("gc")), "callbacks"));
  Check(PyList_Append(*callbacks, *Ref(PyCFunction_New(&collect, nullptr))));
}

}  // namespace ferrule
