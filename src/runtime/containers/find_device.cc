// Finds the device whose stream a call on a container of tensors should use.
#include <tvm/ffi/container/map.h>
#include <tvm/ffi/container/tensor.h>

#include <unordered_set>

#include "runtime/core/common.h"

namespace ferrule {
namespace {

DLDevice FirstNonCpuDevice(const Any& root) {
  std::vector<const TVMFFIAny*> pending{&RawOf(root)};
  std::unordered_set<const void*> seen;
  const auto push = [&pending](const TVMFFIAny& value) {
    if (HoldsObject(value)) pending.push_back(&value);
  };
  while (!pending.empty()) {
    const TVMFFIAny* value = pending.back();
    pending.pop_back();
    if (IsTensorIndex(value->type_index)) {
      const DLDevice device = TVMFFITensorGetDLTensorPtr(value->v_obj)->device;
      if (device.device_type != kDLCPU) return device;
    } else if (const SequenceObj* sequence = SequenceIn(value)) {
      if (!seen.insert(sequence).second) continue;
      for (size_t i = sequence->size(); i-- != 0;) push(sequence->items()[i]);
    } else if (const TableObj* table = TableIn(value)) {
      if (!seen.insert(table).second) continue;
      for (uint64_t slot = table->Previous(kNoSlot); slot != kNoSlot;
           slot = table->Previous(slot)) {
        push(table->EntryAt(slot).value);
      }
    }
  }
  return {kDLCPU, 0};
}

}  // namespace

TVM_FFI_STATIC_INIT_BLOCK() {
  DefineGlobal("ffi.ContainerFindFirstNonCPUDevice", FirstNonCpuDevice);
}

}  // namespace ferrule
