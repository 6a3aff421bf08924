// The global functions on Map and Dict, for callers that have only the C ABI.
#include <tvm/ffi/container/dict.h>
#include <tvm/ffi/container/map.h>

#include "runtime/core/common.h"

namespace ferrule {
namespace {

using AnyDict = Dict<Any, Any>;

// Called with 0 it gives the key, with 1 the value, and with 2 it advances. It reads a snapshot.
Function MakeCursor(const Map<Any, Any>& table) {
  return Function::FromTyped([table, at = table.begin()](int64_t command) mutable -> Any {
    if (command == 2) {
      if (at != table.end()) ++at;
      return at != table.end();
    }
    if (at == table.end()) Fail("IndexError", {"The cursor has passed the last entry"});
    return command == 0 ? (*at).first : (*at).second;
  });
}

template <typename Table>
void DefineTable(const std::string& prefix) {
  DefinePackedGlobal(prefix.c_str(), [](const AnyView* args, int32_t count, Any* result) {
    if (count % 2 != 0) Fail("InternalError", {"A table needs a value for each key"});
    Table table;
    for (int32_t i = 0; i < count; i += 2) table.Set(args[i], args[i + 1]);
    *result = std::move(table);
  });
  DefineGlobal((prefix + "Size").c_str(), [](const Table& table) { return table.size(); });
  DefineGlobal((prefix + "Count").c_str(),
               [](const Table& table, const Any& key) { return table.count(key); });
  DefineGlobal((prefix + "GetItem").c_str(),
               [](const Table& table, const Any& key) -> Any { return table.at(key); });
  DefineGlobal((prefix + "GetItemOrMissing").c_str(), [](const Table& table, const Any& key) {
    return table.Get(key).value_or(Missing());
  });
  DefineGlobal((prefix + "ForwardIterFunctor").c_str(), MakeCursor);
}

// Edits take the object itself: a Dict parameter would also accept a Map, and edit a copy.
AnyDict Shared(const DictObj* dict) {
  return ObjectUnsafe::RefFromBorrowed<AnyDict>(HeaderOf(dict));
}

}  // namespace

TVM_FFI_STATIC_INIT_BLOCK() {
  DefineTable<Map<Any, Any>>("ffi.Map");
  DefineTable<AnyDict>("ffi.Dict");
  DefineGlobal("ffi.DictSetItem", [](const DictObj* dict, Any key, Any value) {
    Shared(dict).Set(std::move(key), std::move(value));
  });
  DefineGlobal("ffi.DictErase",
               [](const DictObj* dict, const Any& key) { Shared(dict).erase(key); });
  DefineGlobal("ffi.DictClear", [](const DictObj* dict) { Shared(dict).clear(); });
}

}  // namespace ferrule
