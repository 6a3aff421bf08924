// The global functions on Array, List and Shape, for callers that have only the C ABI.
#include <tvm/ffi/container/list.h>
#include <tvm/ffi/container/shape.h>

#include "runtime/core/common.h"

namespace ferrule {
namespace {

using AnyList = List<Any>;

template <typename Sequence>
void DefineSequence(const std::string& prefix) {
  DefinePackedGlobal(prefix.c_str(), [](const AnyView* args, int32_t count, Any* result) {
    *result = Sequence(args, args + count);
  });
  DefineGlobal((prefix + "Size").c_str(), [](const Sequence& items) { return items.size(); });
  DefineGlobal((prefix + "GetItem").c_str(),
               [](const Sequence& items, int64_t index) -> Any { return items[index]; });
  DefineGlobal((prefix + "Contains").c_str(), [](const Sequence& items, const Any& value) {
    return std::any_of(items.begin(), items.end(),
                       [&value](const Any& item) { return AnyEqual()(item, value); });
  });
}

// Edits take the object itself: a List<Any> parameter would also accept an Array, and edit a copy.
AnyList Shared(const ListObj* list) {
  return ObjectUnsafe::RefFromBorrowed<AnyList>(HeaderOf(list));
}

AnyList::iterator Position(const AnyList& list, int64_t index) {
  if (static_cast<uint64_t>(index) > list.size())
    FailIndex(index, static_cast<int64_t>(list.size()));
  return list.begin() + index;
}

Any Pop(const ListObj* object, int64_t index) {
  AnyList list = Shared(object);
  Any item = list[index];
  list.erase(list.begin() + index);
  return item;
}

void ReplaceSlice(const ListObj* object, int64_t start, int64_t stop, const Array<Any>& items) {
  AnyList list = Shared(object);
  list.erase(Position(list, start), Position(list, stop));
  list.insert(list.begin() + start, items.begin(), items.end());
}

}  // namespace

TVM_FFI_STATIC_INIT_BLOCK() {
  DefineSequence<Array<Any>>("ffi.Array");
  DefineSequence<AnyList>("ffi.List");
  DefineGlobal("ffi.ListSetItem", [](const ListObj* list, int64_t index, Any value) {
    Shared(list).Set(index, std::move(value));
  });
  DefineGlobal("ffi.ListAppend",
               [](const ListObj* list, Any value) { Shared(list).push_back(std::move(value)); });
  DefineGlobal("ffi.ListInsert", [](const ListObj* list, int64_t index, Any value) {
    Shared(list).insert(Position(Shared(list), index), std::move(value));
  });
  DefineGlobal("ffi.ListPop", Pop);
  DefineGlobal("ffi.ListErase", [](const ListObj* list, int64_t index) { Pop(list, index); });
  DefineGlobal("ffi.ListReplaceSlice", ReplaceSlice);
  DefineGlobal("ffi.ListEraseRange", [](const ListObj* list, int64_t start, int64_t stop) {
    ReplaceSlice(list, start, stop, {});
  });
  DefineGlobal("ffi.ListReverse", [](const ListObj* list) {
    std::reverse(list->items(), list->items() + list->size());
  });
  DefineGlobal("ffi.ListClear", [](const ListObj* list) { Shared(list).clear(); });

  DefinePackedGlobal("ffi.Shape", [](const AnyView* args, int32_t count, Any* result) {
    const auto shape = Any(Array<Any>(args, args + count)).try_cast<Shape>();
    if (!shape) Fail("ValueError", {"The extents of a Shape must be integers"});
    *result = *shape;
  });
}

}  // namespace ferrule
