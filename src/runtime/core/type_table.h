// The registered types. Readers take no lock, so nothing that they can reach is moved or freed.
#ifndef FERRULE_RUNTIME_CORE_TYPE_TABLE_H_
#define FERRULE_RUNTIME_CORE_TYPE_TABLE_H_

#include <algorithm>
#include <memory>
#include <vector>

#include "runtime/core/common.h"

namespace ferrule {

// An array that readers see through a raw pointer and a count. Growing leaves the old storage in
// place for those who still hold it; doubling keeps the waste within the final size.
template <typename T>
class PublishedArray {
 public:
  // Sets one element, extending the array with zeroes as needed, and then updates the readers'.
  void Store(int32_t index, const T& value, const T** data, int32_t* size) {
    if (index >= capacity_) {
      capacity_ = std::max(2 * capacity_, index + 4);
      auto grown = std::make_unique<T[]>(capacity_);
      std::copy_n(*data, *size, grown.get());
      generations_.push_back(std::move(grown));
    }
    generations_.back()[index] = value;
    __atomic_store_n(data, generations_.back().get(), __ATOMIC_RELEASE);
    __atomic_store_n(size, std::max(*size, index + 1), __ATOMIC_RELEASE);
  }

 private:
  std::vector<std::unique_ptr<T[]>> generations_;
  int32_t capacity_ = 0;
};

// Changes are made under Lock::kTypes.
struct TypeEntry : TVMFFITypeInfo {
  std::string key;
  std::vector<const TVMFFITypeInfo*> ancestors;
  int32_t block_size = 1;  // The indices reserved for the type and its descendants.
  int32_t block_used = 1;
  bool can_overflow = true;
  PublishedArray<TVMFFIFieldInfo> field_storage;
  PublishedArray<TVMFFIMethodInfo> method_storage;
  TVMFFITypeMetadata metadata_storage{};
};

// Raises if the index is not registered.
TypeEntry& TypeAt(int32_t type_index);

}  // namespace ferrule
#endif  // FERRULE_RUNTIME_CORE_TYPE_TABLE_H_
