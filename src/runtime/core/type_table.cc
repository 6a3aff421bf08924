#include "runtime/core/type_table.h"

#include <tvm/ffi/container/array.h>

#include <atomic>
#include <cstdio>
#include <unordered_map>

#include "runtime/core/load_scope.h"

namespace ferrule {
namespace {

constexpr int32_t kMaxTypes = 1 << 20;
constexpr int32_t kQueryOnly = -2;

// Pages that are never touched cost nothing, and a cast needs only one load.
std::atomic<TypeEntry*> types_by_index[kMaxTypes];

TypeEntry* FindType(int32_t index) {
  if (index < 0 || index >= kMaxTypes) return nullptr;
  return types_by_index[index].load(std::memory_order_acquire);
}

// The two functions that end here have no way to return an error.
[[noreturn]] void Fatal(const std::string& message) {
  static_cast<void>(std::fprintf(stderr, "tvm_ffi: %s\n", message.c_str()));
  std::exit(-1);
}

class TypeTable {
 public:
  TypeTable() {
#define FERRULE_ROOT(tag) Add(StaticTypeKey::tag, tag, nullptr, 1, true)
#define FERRULE_OBJECT(tag) Add(StaticTypeKey::tag, tag, FindType(kTVMFFIObject), 1, false)
    FERRULE_ROOT(kTVMFFINone);
    FERRULE_ROOT(kTVMFFIInt);
    FERRULE_ROOT(kTVMFFIBool);
    FERRULE_ROOT(kTVMFFIFloat);
    FERRULE_ROOT(kTVMFFIOpaquePtr);
    FERRULE_ROOT(kTVMFFIDataType);
    FERRULE_ROOT(kTVMFFIDevice);
    FERRULE_ROOT(kTVMFFIDLTensorPtr);
    FERRULE_ROOT(kTVMFFIRawStr);
    FERRULE_ROOT(kTVMFFIByteArrayPtr);
    FERRULE_ROOT(kTVMFFIObjectRValueRef);
    FERRULE_ROOT(kTVMFFISmallStr);
    FERRULE_ROOT(kTVMFFISmallBytes);
    FERRULE_ROOT(kTVMFFIUnchanged);
    FERRULE_ROOT(kTVMFFIObject);
    FERRULE_OBJECT(kTVMFFIStr);
    FERRULE_OBJECT(kTVMFFIBytes);
    FERRULE_OBJECT(kTVMFFIError);
    FERRULE_OBJECT(kTVMFFIFunction);
    FERRULE_OBJECT(kTVMFFIShape);
    FERRULE_OBJECT(kTVMFFITensor);
    FERRULE_OBJECT(kTVMFFIArray);
    FERRULE_OBJECT(kTVMFFIMap);
    FERRULE_OBJECT(kTVMFFIModule);
    FERRULE_OBJECT(kTVMFFIOpaquePyObject);
    FERRULE_OBJECT(kTVMFFIList);
    FERRULE_OBJECT(kTVMFFIDict);
    FERRULE_OBJECT(kTVMFFIVisitInterrupt);
    FERRULE_OBJECT(kTVMFFIBigInt);
#undef FERRULE_ROOT
#undef FERRULE_OBJECT
    TypeEntry* object = FindType(kTVMFFIObject);
    object->metadata_storage.total_size = sizeof(Object);
    object->metadata = &object->metadata_storage;
  }

  const TypeEntry* Find(std::string_view key) const {
    const auto found = by_key_.find(key);
    return found == by_key_.end() ? nullptr : found->second;
  }

  // Clients test `IsInstance` by index ranges, so a block holds nothing but descendants.
  int32_t Register(std::string_view key, int32_t index, int32_t depth, int32_t child_slots,
                   bool can_overflow, int32_t parent_index) {
    const auto refuse = [key](const char* reason) {
      Fail("RuntimeError", {"Cannot register the type `", key, "`: ", reason});
    };
    TypeEntry* parent = FindType(parent_index);
    if (parent == nullptr && (parent_index != -1 || index < 0)) refuse("its parent is unknown");
    if (depth != (parent != nullptr ? parent->type_depth + 1 : 0)) {
      refuse("its depth is not one more than its parent's");
    }
    if (child_slots < 0 || child_slots >= kMaxTypes - next_index_ || index >= kMaxTypes) {
      refuse("the type indices have run out");
    }
    const int32_t block_size = child_slots + 1;
    if (index >= 0) {
      if (FindType(index) != nullptr || index <= parent_index) refuse("its index is not free");
    } else if (block_size <= parent->block_size - parent->block_used) {
      index = parent->type_index + parent->block_used;
      parent->block_used += block_size;
    } else {
      if (!parent->can_overflow) refuse("its parent has no child slots left");
      index = std::exchange(next_index_, next_index_ + block_size);
    }
    Add(key, index, parent, block_size,
        can_overflow && (parent == nullptr || parent->can_overflow));
    return index;
  }

  Array<String> Keys() const {
    Array<String> keys;
    for (int32_t index = 0; index < next_index_; ++index) {
      if (const TypeEntry* type = FindType(index)) keys.push_back(type->key);
    }
    return keys;
  }

 private:
  void Add(std::string_view key, int32_t index, const TypeEntry* parent, int32_t block_size,
           bool can_overflow) {
    auto* type = new TypeEntry();
    type->key = key;
    if (parent != nullptr) {
      type->ancestors = parent->ancestors;
      type->ancestors.push_back(parent);
    }
    type->block_size = block_size;
    type->can_overflow = can_overflow;
    type->type_index = index;
    type->type_depth = static_cast<int32_t>(type->ancestors.size());
    type->type_key = ToByteArray(type->key);
    type->type_ancestors = type->ancestors.data();
    type->type_key_hash = std::hash<std::string_view>()(key);
    by_key_.emplace(type->key, type);
    next_index_ = std::max(next_index_, index + block_size);
    types_by_index[index].store(type, std::memory_order_release);
  }

  std::unordered_map<std::string_view, const TypeEntry*> by_key_;
  int32_t next_index_ = kTVMFFIDynObjectBegin;
};

// Static constructors of the runtime itself may ask before the builtin types are in.
TVM_FFI_COLD TypeEntry* FindTypeAfterSetup(int32_t index) {
  Immortal<TypeTable>();
  return FindType(index);
}

}  // namespace

TypeEntry& TypeAt(int32_t type_index) {
  TypeEntry* type = FindTypeAfterSetup(type_index);
  if (type == nullptr) Fail("ValueError", {"No type has the index ", Decimal(type_index)});
  return *type;
}

TVM_FFI_STATIC_INIT_BLOCK() {
  DefineGlobal("ffi.GetRegisteredTypeKeys", [] {
    const auto held = Acquire(Lock::kTypes);
    return Immortal<TypeTable>().Keys();
  });
}

extern "C" {

TVM_FFI_DLL int32_t TVMFFITypeGetOrAllocIndex(const TVMFFIByteArray* key, int32_t static_index,
                                              int32_t depth, int32_t child_slots,
                                              int32_t can_overflow, int32_t parent_index) {
  auto held = Acquire(Lock::kTypes);
  auto& table = Immortal<TypeTable>();
  if (const TypeEntry* known = table.Find(ToStringView(*key))) return known->type_index;
  if (parent_index == kQueryOnly) return kQueryOnly;
  try {
    return table.Register(ToStringView(*key), static_index, depth, child_slots, can_overflow != 0,
                          parent_index);
  } catch (const Error& error) {
    held.unlock();
    if (!LoadScope::Report(error.message())) Fatal(error.message());
    held.lock();
    // The library will be refused, but its constructors need an index to run to their end.
    const std::string stand_in = Concat({"ffi.Refused.", ToStringView(*key)});
    const TypeEntry* known = table.Find(stand_in);
    return known != nullptr ? known->type_index
                            : table.Register(stand_in, -1, 1, 0, true, kTVMFFIObject);
  }
}

TVM_FFI_DLL int TVMFFITypeKeyToIndex(const TVMFFIByteArray* key, int32_t* out) {
  return Guard([&] {
    *out = TVMFFITypeGetOrAllocIndex(key, -1, 0, 0, 0, kQueryOnly);
    if (*out < 0) Fail("InternalError", {"Cannot find type `", ToStringView(*key), "`"});
  });
}

TVM_FFI_DLL const TVMFFITypeInfo* TVMFFIGetTypeInfo(int32_t type_index) {
  const TypeEntry* type = FindType(type_index);
  if (TVM_FFI_PREDICT_FALSE(type == nullptr)) type = FindTypeAfterSetup(type_index);
  if (type == nullptr) Fatal(Concat({"No type has the index ", Decimal(type_index)}));
  return type;
}

}  // extern "C"
}  // namespace ferrule
