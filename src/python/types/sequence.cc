// The bases of tvm_ffi.Array and tvm_ffi.List.
#include <tvm/ffi/container/list.h>

#include "python/cycles.h"
#include "python/module_parts.h"
#include "python/to_any.h"
#include "python/types/container.h"

namespace ferrule {
namespace {

PyTypeObject* iterator_type = nullptr;

struct Iterator {
  ContainerIterator base;
  size_t position;
};

// Fetch it after any conversion: Python code can replace a wrapper's handle.
const SequenceObj* Items(PyObject* self) {
  const TVMFFIAny value = TaggedObject(LiveHandle(self));
  const SequenceObj* items = SequenceIn(&value);
  if (TVM_FFI_PREDICT_FALSE(items == nullptr)) RaiseUnusable(self);
  return items;
}

Py_ssize_t SizeOf(const SequenceObj* items) { return static_cast<Py_ssize_t>(items->size()); }

Py_ssize_t ToPosition(PyObject* self, PyObject* index) {
  if (PyIndex_Check(index) == 0) {
    Raise(PyExc_TypeError, "%s indices must be integers or slices, not %s", Py_TYPE(self)->tp_name,
          Py_TYPE(index)->tp_name);
  }
  const Py_ssize_t position = PyNumber_AsSsize_t(index, PyExc_IndexError);
  if (position == -1 && PyErr_Occurred() != nullptr) throw PythonError();
  return position;
}

size_t Resolve(const SequenceObj* items, Py_ssize_t position) {
  const Py_ssize_t size = SizeOf(items);
  if (position < -size || position >= size) {
    Raise(PyExc_IndexError, "index %zd is out of range for a sequence of length %zd", position,
          size);
  }
  return position < 0 ? position + size : position;
}

struct Slice {
  explicit Slice(PyObject* slice) { Check(PySlice_Unpack(slice, &start, &stop, &step)); }
  Py_ssize_t Fit(const SequenceObj* items) {
    return PySlice_AdjustIndices(SizeOf(items), &start, &stop, step);
  }
  Py_ssize_t start = 0;
  Py_ssize_t stop = 0;
  Py_ssize_t step = 0;
};

// False past the end.
TVM_FFI_INLINE bool ReadAt(PyObject* self, size_t position, TVMFFIAny* owned) {
  const SequenceObj* items = Items(self);
  const ContainerLock lock(items);
  if (position >= items->size()) return false;
  RetainValue(*owned = items->items()[position]);
  return true;
}

Py_ssize_t Length(PyObject* self) { return SizeOf(Items(self)); }

Ref GetItem(PyObject* self, Py_ssize_t position) {
  const SequenceObj* items = Items(self);
  Any item;
  {
    const ContainerLock lock(items);
    item = Copy(items->items()[Resolve(items, position)]);
  }
  return WrapLike(std::move(item), self);
}

// CPython has already added the length to a negative index.
Ref GetAdjustedItem(PyObject* self, Py_ssize_t position) {
  return GetItem(self, position < 0 ? position - Length(self) : position);
}

ObjectPtr<ArrayObj> Snapshot(PyObject* self, Slice slice) {
  const SequenceObj* items = Items(self);
  const ContainerLock lock(items);
  const Py_ssize_t count = slice.Fit(items);
  ObjectPtr<ArrayObj> copy = ArrayObj::Create(count);
  for (Py_ssize_t i = 0; i < count; ++i)
    copy->PushCopies(items->items() + slice.start + i * slice.step, 1);
  return copy;
}

Ref Subscript(PyObject* self, PyObject* index) {
  if (!PySlice_Check(index)) return GetItem(self, ToPosition(self, index));
  const ObjectPtr<ArrayObj> part = Snapshot(self, Slice(index));
  Ref list(PyList_New(SizeOf(part.get())));
  for (Py_ssize_t i = 0; i < SizeOf(part.get()); ++i) {
    PyList_SET_ITEM(*list, i,
                    OwnedToPython(std::exchange(part->items()[i], {}), FrameworkOf(self)));
  }
  return list;
}

// Finds the first element that is `value` or equals it as Python sees them, and gives it.
Py_ssize_t Find(PyObject* self, PyObject* value, Any* found) {
  const bool is_plain = PyLong_CheckExact(value) || PyUnicode_CheckExact(value);
  TVMFFIAny plain{};
  if (is_plain && !ReadScalar(value, &plain) && PyUnicode_Check(value) &&
      PyUnicode_IS_COMPACT_ASCII(value)) {
    plain.type_index = kTVMFFIStr;
  }
  TVMFFIAny owned;
  for (Py_ssize_t position = 0; ReadAt(self, position, &owned); ++position) {
    *found = Own(owned);
    const TVMFFIAny& item = RawOf(*found);
    bool equal;
    if (plain.type_index == kTVMFFIInt && item.type_index == kTVMFFIInt) {
      equal = item.v_int64 == plain.v_int64;
    } else if (plain.type_index == kTVMFFIStr && IsOwnedString(item)) {
      equal = OwnedText(item) == Utf8Of(value);
    } else {
      equal = Check(PyObject_RichCompareBool(*WrapLike(*found, self), value, Py_EQ)) != 0;
    }
    if (equal) return position;
  }
  return -1;
}

int Contains(PyObject* self, PyObject* value) {
  Any found;
  return static_cast<int>(Find(self, value, &found) >= 0);
}

Ref Iterate(PyObject* self) {
  auto* iterator = Allocate<Iterator>(iterator_type);
  iterator->base.container = NewRef(self);
  return Ref(reinterpret_cast<PyObject*>(iterator));
}

PyObject* Next(PyObject* self) {
  auto* iterator = reinterpret_cast<Iterator*>(self);
  PyObject* container = iterator->base.container;
  TVMFFIAny owned;
  if (container != nullptr && !iterator->base.exhausted &&
      ReadAt(container, iterator->position++, &owned)) {
    return OwnedToPython(owned, FrameworkOf(container));
  }
  iterator->base.exhausted = true;
  return nullptr;
}

// The items of an iterable, in an Array of their own. Ours are copied as they are stored.
ObjectPtr<ArrayObj> Collect(PyObject* iterable) {
  if (PyObject_TypeCheck(iterable, types.sequence) == 0)
    return ToOwnedArray(iterable).cast<ObjectPtr<ArrayObj>>();
  return Snapshot(iterable, Slice(*Ref(PySlice_New(nullptr, nullptr, nullptr))));
}

template <typename Obj>
Any Join(ArrayObj* head, ArrayObj* tail = nullptr) {
  ObjectPtr<Obj> joined = Obj::Create(head->size() + (tail != nullptr ? tail->size() : 0));
  joined->Splice(0, head);
  if (tail != nullptr) joined->Splice(joined->size(), tail);
  return joined;
}

// Either side may be any iterable. The result is of the kind of the side that is ours.
Ref Add(PyObject* left, PyObject* right) {
  const bool ours_is_left = PyObject_TypeCheck(left, types.sequence) != 0;
  PyObject* ours = ours_is_left ? left : right;
  PyObject* other = ours_is_left ? right : left;
  if (Py_TYPE(other)->tp_iter == nullptr && PySequence_Check(other) == 0)
    return Ref::Borrow(Py_NotImplemented);
  const auto join = Items(ours)->type_index() == kTVMFFIList ? Join<ListObj> : Join<ArrayObj>;
  const ObjectPtr<ArrayObj> head = Collect(left);
  return WrapLike(join(head.get(), Collect(right).get()), ours);
}

template <typename Obj>
int Init(PyObject* self, PyObject* args, PyObject* kwargs) {
  PyObject* iterable = nullptr;
  ParseKeywords(args, kwargs, "|O", {"input_list", nullptr}, &iterable);
  ObjectPtr<ArrayObj> items = iterable != nullptr ? Collect(iterable) : ArrayObj::Create(0);
  Adopt(self, std::is_same_v<Obj, ArrayObj> ? Any(std::move(items)) : Join<Obj>(items.get()));
  if (iterable != nullptr && PyObject_TypeCheck(iterable, types.sequence) != 0) {
    AsWrapper<ContainerWrapper>(self)->framework = FrameworkOf(iterable);
  }
  return 0;
}

// ---- List ----

// Runs `edit` as one step. It moves `incoming` into the list, and the values that it displaces into
// what it returns, to be released afterwards.
template <typename Edit>
auto Mutate(PyObject* self, const TVMFFIAny* incoming, size_t count, const Edit& edit) {
  ListObj* list = LiveObject<ListObj>(self);
  for (size_t i = 0; i < count; ++i) WatchForCycle(HeaderOf(list), incoming[i]);
  const ContainerLock lock(list);
  return edit(list);
}

Any TakeAt(ListObj* list, size_t position) {
  Any item = Own(list->items()[position]);
  list->CloseGap(position, position + 1);
  return item;
}

void InsertAt(PyObject* self, Py_ssize_t position, PyObject* value) {
  OwnedValue item(Disown(ToOwned(value)));
  Mutate(self, &item.raw, 1, [&](ListObj* list) {
    const Py_ssize_t size = SizeOf(list);
    list->Reserve(size + 1);
    list->InsertOwned(std::clamp<Py_ssize_t>(position < 0 ? position + size : position, 0, size),
                      &item.raw, 1);
    item.Take();
  });
}

// With no `values`, deletes the slice.
void AssignSlice(PyObject* self, Slice slice, ArrayObj* values) {
  const Py_ssize_t added = values != nullptr ? SizeOf(values) : 0;
  Mutate(self, values != nullptr ? values->items() : nullptr, added, [&](ListObj* list) {
    const Py_ssize_t count = slice.Fit(list);
    if (slice.step != 1 && values != nullptr) {
      if (added != count) {
        Raise(PyExc_ValueError,
              "attempt to assign a sequence of size %zd to an extended slice of size %zd", added,
              count);
      }
      for (Py_ssize_t i = 0; i < count; ++i)
        std::swap(values->items()[i], list->items()[slice.start + i * slice.step]);
      return ObjectPtr<ArrayObj>();
    }
    ObjectPtr<ArrayObj> removed = ArrayObj::Create(count);
    list->Reserve(list->size() - count + added);
    const Py_ssize_t stride = std::abs(slice.step);
    const Py_ssize_t first =
        slice.step > 0 || count == 0 ? slice.start : slice.start + (count - 1) * slice.step;
    if (count != 0) {
      const Py_ssize_t end = first + (count - 1) * stride + 1;
      Py_ssize_t kept = first;
      for (Py_ssize_t i = first; i < end; ++i) {
        if ((i - first) % stride == 0) {
          removed->PushOwned(list->items()[i]);
        } else {
          list->items()[kept++] = list->items()[i];
        }
      }
      list->CloseGap(kept, end);
    }
    if (values != nullptr) list->Splice(first, values);
    return removed;
  });
}

int Assign(PyObject* self, PyObject* index, PyObject* value) {
  if (PySlice_Check(index)) {
    const Slice slice(index);
    AssignSlice(self, slice, value != nullptr ? Collect(value).get() : nullptr);
    return 0;
  }
  const Py_ssize_t position = ToPosition(self, index);
  OwnedValue item(value != nullptr ? Disown(ToOwned(value)) : TVMFFIAny{});
  Mutate(self, &item.raw, 1, [&](ListObj* list) {
    const size_t at = Resolve(list, position);
    std::swap(list->items()[at], item.raw);
    if (value == nullptr) list->CloseGap(at, at + 1);
  });
  return 0;
}

void Append(PyObject* self, PyObject* value) { InsertAt(self, PY_SSIZE_T_MAX, value); }

void Insert(PyObject* self, PyObject* args) {
  Py_ssize_t position = 0;
  PyObject* value = nullptr;
  ParseArgs(args, "nO:insert", &position, &value);
  InsertAt(self, position, value);
}

void Extend(PyObject* self, PyObject* iterable) {
  const Ref end(PyLong_FromSsize_t(PY_SSIZE_T_MAX));
  Assign(self, *Ref(PySlice_New(*end, nullptr, nullptr)), iterable);
}

Ref ExtendInPlace(PyObject* self, PyObject* iterable) {
  Extend(self, iterable);
  return Ref::Borrow(self);
}

void Clear(PyObject* self, PyObject* /*unused*/) {
  Assign(self, *Ref(PySlice_New(nullptr, nullptr, nullptr)), nullptr);
}

Ref Pop(PyObject* self, PyObject* args) {
  Py_ssize_t position = -1;
  ParseArgs(args, "|n:pop", &position);
  return WrapLike(Mutate(self, nullptr, 0,
                         [=](ListObj* list) { return TakeAt(list, Resolve(list, position)); }),
                  self);
}

void Remove(PyObject* self, PyObject* value) {
  // Comparing runs Python code, during which another thread may move the element.
  for (bool removed = false; !removed;) {
    Any found;
    const Py_ssize_t position = Find(self, value, &found);
    if (position < 0) Raise(PyExc_ValueError, "%R is not in the List", value);
    Mutate(self, nullptr, 0, [&](ListObj* list) {
      removed = position < SizeOf(list) && SameBits(list->items()[position], RawOf(found));
      return removed ? TakeAt(list, position) : Any();
    });
  }
}

void Reverse(PyObject* self, PyObject* /*unused*/) {
  Mutate(self, nullptr, 0,
         [](ListObj* list) { std::reverse(list->items(), list->items() + list->size()); });
}

}  // namespace

void AddSequence(PyObject* module) {
  iterator_type = ContainerIterator::AddType(module, "tvm_ffi._core.SequenceIterator",
                                             sizeof(Iterator), Slot<Next>(Py_tp_iternext));
  static PyMethodDef generic[] = {ClassGetItem(), {}};
  types.sequence = AddType(module, "tvm_ffi._core.SequenceBase", sizeof(ContainerWrapper), 0,
                           {Slot<Init<ArrayObj>>(Py_tp_init),
                            Slot<Length>(Py_sq_length),
                            Slot<Length>(Py_mp_length),
                            Slot<GetAdjustedItem>(Py_sq_item),
                            Slot<Subscript>(Py_mp_subscript),
                            Slot<Contains>(Py_sq_contains),
                            Slot<Iterate>(Py_tp_iter),
                            Slot<Add>(Py_nb_add),
                            {Py_tp_methods, generic}},
                           types.wrapper);
  static PyMethodDef methods[] = {
      Method<Append>("append", METH_O),        Method<Insert>("insert", METH_VARARGS),
      Method<Extend>("extend", METH_O),        Method<Pop>("pop", METH_VARARGS),
      Method<Remove>("remove", METH_O),        Method<Clear>("clear", METH_NOARGS),
      Method<Reverse>("reverse", METH_NOARGS), {}};
  AddType(module, "tvm_ffi._core.ListBase", sizeof(ContainerWrapper), 0,
          {Slot<Init<ListObj>>(Py_tp_init),
           Slot<Assign>(Py_mp_ass_subscript),
           Slot<ExtendInPlace>(Py_nb_inplace_add),
           {Py_tp_methods, methods}},
          types.sequence);
}

}  // namespace ferrule
