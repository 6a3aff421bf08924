#include "runtime/graph/walker.h"

namespace ferrule {

bool IsRecord(const TVMFFIAny& value) {
  if (value.type_index < kTVMFFIDynObjectBegin) return false;
  const TypeInfo* type = TVMFFIGetTypeInfo(value.type_index);
  if (reflection::ForEachFieldInfoWithEarlyStop(type, [](auto*) { return true; })) return true;
  // With no fields, a class is either empty or keeps its contents to itself.
  return type->metadata != nullptr && type->metadata->total_size == sizeof(Object);
}

bool Cursor::NextInTable(bool wants_key, Edge* edge) {
  if (position_ == kNoSlot) return false;
  const TableObj* table = TableIn(&node_.raw);
  if (!table->IsOccupied(position_)) Fail("RuntimeError", {"A Dict changed while it was visited"});
  const TableEntry& entry = table->EntryAt(position_);
  OwnedValue key = Retained(entry.key);
  if (wants_key) {
    edge->kind = Edge::kKey;
    edge->held = std::move(key);
    return true;
  }
  position_ = table->Next(position_);
  edge->kind = Edge::kValue;
  edge->held = Retained(entry.value);
  edge->key = std::move(key);
  return true;
}

bool Cursor::NextField(int64_t skipped, Edge* edge) {
  const TypeInfo* type = TVMFFIGetTypeInfo(node_.raw.type_index);
  for (; depth_ <= type->type_depth; ++depth_, position_ = 0) {
    const TypeInfo* owner = depth_ < type->type_depth ? type->type_ancestors[depth_] : type;
    while (position_ < static_cast<uint64_t>(owner->num_fields)) {
      edge->field = owner->fields + position_++;
      if ((edge->field->flags & skipped) != 0) continue;
      edge->kind = Edge::kField;
      edge->held = ReadField(node_.raw, edge->field);
      return true;
    }
  }
  return false;
}

}  // namespace ferrule
