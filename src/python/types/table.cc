// The bases of tvm_ffi.Map and tvm_ffi.Dict.
#include <tvm/ffi/container/dict.h>

#include "python/cycles.h"
#include "python/module_parts.h"
#include "python/to_any.h"
#include "python/types/container.h"

namespace ferrule {
namespace {

PyTypeObject* iterator_type = nullptr;

enum class Part { kKeys, kValues, kItems };

// Entries move when a table is edited, so the iterator checks that it finds the key it expects.
struct Iterator {
  ContainerIterator base;
  Part part;
  uint64_t slot;
  TVMFFIAny expected_key;  // Only compared, never followed.
  size_t size;
  size_t remaining;
};

// Fetch it after any conversion: Python code can replace a wrapper's handle.
const TableObj* Entries(PyObject* self) {
  const TVMFFIAny value = TaggedObject(LiveHandle(self));
  const TableObj* table = TableIn(&value);
  if (TVM_FFI_PREDICT_FALSE(table == nullptr)) RaiseUnusable(self);
  return table;
}

[[noreturn]] void RaiseMissing(PyObject* key) {
  PyErr_SetObject(PyExc_KeyError, *Ref(PyTuple_Pack(1, key)));
  throw PythonError();
}

Py_ssize_t Length(PyObject* self) { return static_cast<Py_ssize_t>(Entries(self)->size()); }

bool Lookup(PyObject* self, PyObject* key, Any* value) {
  const Any native_key = ToOwned(key);
  const TableObj* table = Entries(self);
  const ContainerLock lock(table);
  const uint64_t slot = table->Find(RawOf(native_key));
  if (slot != kNoSlot) *value = Copy(table->EntryAt(slot).value);
  return slot != kNoSlot;
}

Ref Subscript(PyObject* self, PyObject* key) {
  Any value;
  if (!Lookup(self, key, &value)) RaiseMissing(key);
  return WrapLike(std::move(value), self);
}

int Contains(PyObject* self, PyObject* key) {
  Any value;
  return static_cast<int>(Lookup(self, key, &value));
}

Ref Get(PyObject* self, PyObject* args, PyObject* kwargs) {
  PyObject* key = nullptr;
  PyObject* fallback = Py_None;
  ParseKeywords(args, kwargs, "O|O:get", {"key", "default", nullptr}, &key, &fallback);
  Any value;
  return Lookup(self, key, &value) ? WrapLike(std::move(value), self) : Ref::Borrow(fallback);
}

void MoveTo(Iterator* iterator, const TableObj* table, uint64_t slot) {
  iterator->slot = slot;
  if (slot != kNoSlot) iterator->expected_key = table->EntryAt(slot).key;
}

template <Part kPart>
Ref Iterate(PyObject* self) {
  auto* iterator = Allocate<Iterator>(iterator_type);
  Ref result(reinterpret_cast<PyObject*>(iterator));
  iterator->base.container = NewRef(self);
  iterator->part = kPart;
  const TableObj* table = Entries(self);
  const ContainerLock lock(table);
  iterator->size = iterator->remaining = table->size();
  MoveTo(iterator, table, table->First());
  return result;
}
template <Part kPart>
Ref IterateMethod(PyObject* self, PyObject* /*unused*/) {
  return Iterate<kPart>(self);
}

Ref Pair(Any key, Any value, PyObject* container) {
  const Ref first = WrapLike(std::move(key), container);
  return Ref(PyTuple_Pack(2, *first, *WrapLike(std::move(value), container)));
}

Ref Next(PyObject* self) {
  auto* iterator = reinterpret_cast<Iterator*>(self);
  PyObject* container = iterator->base.container;
  if (container == nullptr || iterator->base.exhausted) return {};
  Any key;
  Any value;
  {
    const TableObj* table = Entries(container);
    const ContainerLock lock(table);
    if (table->size() != iterator->size)
      Raise(PyExc_RuntimeError, "Dict changed size during iteration");
    const uint64_t slot = iterator->slot;
    iterator->base.exhausted = slot == kNoSlot && iterator->remaining == 0;
    if (iterator->base.exhausted) return {};
    if (iterator->remaining == 0 || !table->IsOccupied(slot) ||
        !SameBits(table->EntryAt(slot).key, iterator->expected_key)) {
      Raise(PyExc_RuntimeError, "Dict keys changed during iteration");
    }
    if (iterator->part != Part::kValues) key = Copy(table->EntryAt(slot).key);
    if (iterator->part != Part::kKeys) value = Copy(table->EntryAt(slot).value);
    --iterator->remaining;
    MoveTo(iterator, table, table->Next(slot));
  }
  if (iterator->part == Part::kItems) return Pair(std::move(key), std::move(value), container);
  return WrapLike(std::move(iterator->part == Part::kKeys ? key : value), container);
}

// The entries of a mapping or of an iterable of pairs, in a table of their own. Ours are copied as
// they are stored.
Any Collect(PyObject* source, int32_t type_index) {
  if (source == Py_None) return ObjectRef(TableObj::Create(type_index, 0));
  if (PyObject_TypeCheck(source, types.table) == 0) return ToOwnedTable(source, type_index);
  const ContainerLock lock(Entries(source));
  return ObjectRef(Entries(source)->CopyAs(type_index));
}

template <int32_t kTypeIndex>
int Init(PyObject* self, PyObject* args, PyObject* kwargs) {
  PyObject* source = Py_None;
  ParseKeywords(args, kwargs, "|O", {"input_dict", nullptr}, &source);
  Adopt(self, Collect(source, kTypeIndex));
  if (PyObject_TypeCheck(source, types.table) != 0)
    AsWrapper<ContainerWrapper>(self)->framework = FrameworkOf(source);
  return 0;
}

// ---- Dict ----

// Gives the value that the key has afterwards.
Any Store(PyObject* self, Any key, Any value, bool replace) {
  Any result = value;
  OwnedValue stored_key(Disown(std::move(key)));
  OwnedValue stored_value(Disown(std::move(value)));
  DictObj* dict = LiveObject<DictObj>(self);
  WatchForCycle(HeaderOf(dict), stored_key.raw);
  WatchForCycle(HeaderOf(dict), stored_value.raw);
  const ContainerLock lock(dict);
  const uint64_t slot = replace ? kNoSlot : dict->Find(stored_key.raw);
  if (slot != kNoSlot) return Copy(dict->EntryAt(slot).value);
  dict->Put(&stored_key, &stored_value);
  return result;
}

// Removes the entry in the slot that `choose` gives, if any.
template <typename Choose>
bool Extract(PyObject* self, const Choose& choose, Any* key, Any* value) {
  DictObj* dict = LiveObject<DictObj>(self);
  const ContainerLock lock(dict);
  const uint64_t slot = choose(dict);
  if (slot == kNoSlot) return false;
  const TableEntry entry = dict->Remove(slot);
  *key = Own(entry.key);
  *value = Own(entry.value);
  return true;
}

bool ExtractKey(PyObject* self, PyObject* key, Any* value) {
  const Any wanted = ToOwned(key);
  Any stored_key;
  return Extract(
      self, [&](const DictObj* dict) { return dict->Find(RawOf(wanted)); }, &stored_key, value);
}

int Assign(PyObject* self, PyObject* key, PyObject* value) {
  Any other;
  if (value != nullptr) {
    other = ToOwned(key);
    Store(self, std::move(other), ToOwned(value), true);
  } else if (!ExtractKey(self, key, &other)) {
    RaiseMissing(key);
  }
  return 0;
}

Ref Pop(PyObject* self, PyObject* args, PyObject* kwargs) {
  PyObject* key = nullptr;
  PyObject* fallback = nullptr;
  ParseKeywords(args, kwargs, "O|O:pop", {"key", "default", nullptr}, &key, &fallback);
  Any value;
  if (ExtractKey(self, key, &value)) return WrapLike(std::move(value), self);
  if (fallback == nullptr) RaiseMissing(key);
  return Ref::Borrow(fallback);
}

Ref PopItem(PyObject* self, PyObject* /*unused*/) {
  Any key;
  Any value;
  const auto last = [](const DictObj* dict) {
    return dict->size() == 0 ? kNoSlot : dict->Previous(kNoSlot);
  };
  if (!Extract(self, last, &key, &value)) Raise(PyExc_KeyError, "popitem(): the Dict is empty");
  return Pair(std::move(key), std::move(value), self);
}

Ref SetDefault(PyObject* self, PyObject* args, PyObject* kwargs) {
  PyObject* key = nullptr;
  PyObject* fallback = Py_None;
  ParseKeywords(args, kwargs, "O|O:setdefault", {"key", "default", nullptr}, &key, &fallback);
  Any native_key = ToOwned(key);
  return WrapLike(Store(self, std::move(native_key), ToOwned(fallback), false), self);
}

void Update(PyObject* self, PyObject* args, PyObject* kwargs) {
  PyObject* positional = Py_None;
  ParseArgs(args, "|O:update", &positional);
  for (PyObject* source : {positional, kwargs != nullptr ? kwargs : Py_None}) {
    const Any entries = Collect(source, kTVMFFIMap);
    for (const auto& [key, value] : *TableIn(&RawOf(entries))) Store(self, key, value, true);
  }
}

void Clear(PyObject* self, PyObject* /*unused*/) {
  DictObj* dict = LiveObject<DictObj>(self);
  ObjectPtr<TableObj> removed;
  const ContainerLock lock(dict);
  removed = dict->CopyAs(kTVMFFIMap);  // So that no value meets its end under the lock.
  dict->ReleaseEntries();
  dict->Forget();
}

}  // namespace

void AddTable(PyObject* module) {
  constexpr int kKeywords = METH_VARARGS | METH_KEYWORDS;
  iterator_type = ContainerIterator::AddType(module, "tvm_ffi._core.TableIterator",
                                             sizeof(Iterator), Slot<Next>(Py_tp_iternext));
  static PyMethodDef readers[] = {ClassGetItem(),
                                  Method<Get>("get", kKeywords),
                                  Method<IterateMethod<Part::kValues>>("_iter_values", METH_NOARGS),
                                  Method<IterateMethod<Part::kItems>>("_iter_items", METH_NOARGS),
                                  {}};
  types.table = AddType(module, "tvm_ffi._core.TableBase", sizeof(ContainerWrapper), 0,
                        {Slot<Init<kTVMFFIMap>>(Py_tp_init),
                         Slot<Length>(Py_mp_length),
                         Slot<Subscript>(Py_mp_subscript),
                         Slot<Contains>(Py_sq_contains),
                         Slot<Iterate<Part::kKeys>>(Py_tp_iter),
                         {Py_tp_methods, readers}},
                        types.wrapper);
  static PyMethodDef writers[] = {Method<Pop>("pop", kKeywords),
                                  Method<PopItem>("popitem", METH_NOARGS),
                                  Method<SetDefault>("setdefault", kKeywords),
                                  Method<Update>("update", kKeywords),
                                  Method<Clear>("clear", METH_NOARGS),
                                  {}};
  AddType(module, "tvm_ffi._core.DictBase", sizeof(ContainerWrapper), 0,
          {Slot<Init<kTVMFFIDict>>(Py_tp_init),
           Slot<Assign>(Py_mp_ass_subscript),
           {Py_tp_methods, writers}},
          types.table);
}

}  // namespace ferrule
