// Tensors to and from DLPack, views, and allocation through the environment.
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/extra/c_env_api.h>

#include "runtime/core/common.h"

namespace ferrule {
namespace {

constexpr size_t kHeapAlignment = 64;

// A tensor with its own shape and strides. `release(owner)` lets go of the memory.
class OwnedTensor : public TensorObj {
 public:
  OwnedTensor(const DLTensor& source, void* owner, void (*release)(void*))
      : owner_(owner), release_(release) {
    CopyDescriptor(source, this, reinterpret_cast<int64_t*>(this + 1));
  }
  ~OwnedTensor() { release_(owner_); }

  static TVMFFIObject* Create(const DLTensor& source, void* owner, void (*release)(void*)) {
    return HeaderOf(
        NewObject<OwnedTensor>(2 * sizeof(int64_t) * source.ndim, source, owner, release));
  }

 private:
  void* owner_;
  void (*release_)(void*);
};

template <typename Managed>
void EndLoan(void* loan) {
  auto* managed = static_cast<Managed*>(loan);
  if (managed->deleter != nullptr) managed->deleter(managed);
}

template <typename Managed>
TVMFFIObject* Import(Managed* managed, int32_t alignment, int32_t contiguous) {
  const DLTensor& source = managed->dl_tensor;
  CheckDescriptor(source);
  CheckRequirements(source, alignment, contiguous != 0);
  return OwnedTensor::Create(source, managed, EndLoan<Managed>);
}

TVMFFIObject* ImportVersioned(DLManagedTensorVersioned* managed, int32_t alignment,
                              int32_t contiguous) {
  CheckVersionAndFlags(*managed);
  TVMFFIObject* tensor = Import(managed, alignment, contiguous);
  if ((managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
    tensor->type_index = ReadOnlyTensorIndex();
  }
  return tensor;
}

TVMFFIObject* RequireTensor(TVMFFIObjectHandle handle) {
  if (handle == nullptr) FailNull("Tensor");
  const int32_t index = TVMFFIObjectGetTypeIndex(handle);
  if (!IsTensorIndex(index))
    Fail("TypeError", {"Expected a Tensor but got ", TypeIndexToTypeKey(index)});
  return static_cast<TVMFFIObject*>(handle);
}

template <typename Managed>
Managed* Export(TVMFFIObject* tensor) {
  auto* managed = new Managed();
  managed->dl_tensor = *TVMFFITensorGetDLTensorPtr(tensor);
  managed->manager_ctx = tensor;
  managed->deleter = [](Managed* self) {
    ObjectUnsafe::DecRefObjectHandle(self->manager_ctx);
    delete self;
  };
  RetainStrong(tensor);
  return managed;
}

// The bytes of a contiguous tensor. Frameworks do not all check that this fits.
size_t CheckedDataSize(const DLTensor& prototype) {
  const ShapeView shape = CheckShape(prototype);
  if (std::find(shape.begin(), shape.end(), 0) != shape.end()) return 0;
  int64_t bits = int64_t{prototype.dtype.bits} * prototype.dtype.lanes;
  for (const int64_t extent : shape) {
    if (__builtin_mul_overflow(bits, extent, &bits)) {
      Fail("MemoryError", {"Cannot allocate a tensor whose size overflows 64 bits"});
    }
  }
  return (static_cast<size_t>(bits) + 7) / 8;
}

TVMFFIObject* AllocateOnHeap(const DLTensor& prototype, size_t bytes) {
  if (prototype.device.device_type != kDLCPU) {
    Fail("RuntimeError", {"Cannot allocate a tensor on ", DeviceText(prototype.device),
                          ": no argument of the call belongs to a framework with an allocator"});
  }
  const auto release = [](void* block) { std::free(block); };
  // Aligning by hand is several times faster than aligned_alloc.
  std::unique_ptr<void, void (*)(void*)> block(std::malloc(bytes + kHeapAlignment), release);
  if (block == nullptr)
    Fail("MemoryError", {"Cannot allocate a tensor of ", Decimal(bytes), " bytes"});
  DLTensor source = prototype;
  source.data = block.get();
  source.strides = nullptr;
  source.byte_offset = -reinterpret_cast<uintptr_t>(block.get()) % kHeapAlignment;
  TVMFFIObject* tensor = OwnedTensor::Create(source, block.get(), release);
  static_cast<void>(block.release());
  return tensor;
}

TVMFFIObject* Allocate(DLTensor* prototype) {
  const size_t bytes = CheckedDataSize(*Required(prototype, "The prototype"));
  const DLPackManagedTensorAllocator allocator = TVMFFIEnvGetDLPackManagedTensorAllocator();
  if (allocator == nullptr) return AllocateOnHeap(*prototype, bytes);

  DLManagedTensorVersioned* managed = nullptr;
  CheckStatus(
      allocator(prototype, &managed, nullptr, [](void*, const char* kind, const char* message) {
        TVMFFIErrorSetRaisedFromCStr(kind, message);
      }));
  if (managed == nullptr) Fail("RuntimeError", {"The framework's allocator returned no tensor"});
  std::unique_ptr<void, void (*)(void*)> loan(managed, EndLoan<DLManagedTensorVersioned>);
  TVMFFIObject* tensor = ImportVersioned(managed, 0, 0);
  static_cast<void>(loan.release());
  return tensor;
}

}  // namespace

extern "C" {

TVM_FFI_DLL int TVMFFITensorFromDLPack(DLManagedTensor* from, int32_t require_alignment,
                                       int32_t require_contiguous, TVMFFIObjectHandle* out) {
  return Guard([&] {
    *out = Import(Required(from, "The managed tensor"), require_alignment, require_contiguous);
  });
}

TVM_FFI_DLL int TVMFFITensorFromDLPackVersioned(DLManagedTensorVersioned* from,
                                                int32_t require_alignment,
                                                int32_t require_contiguous,
                                                TVMFFIObjectHandle* out) {
  return Guard([&] {
    *out = ImportVersioned(Required(from, "The managed tensor"), require_alignment,
                           require_contiguous);
  });
}

TVM_FFI_DLL int TVMFFITensorToDLPack(TVMFFIObjectHandle tensor, DLManagedTensor** out) {
  return Guard([&] {
    if (RequireTensor(tensor)->type_index != kTVMFFITensor) {
      Fail("BufferError", {"A read-only tensor can only be exported with a DLPack version of 1 or "
                           "more, which can say that it is read-only"});
    }
    *out = Export<DLManagedTensor>(RequireTensor(tensor));
  });
}

TVM_FFI_DLL int TVMFFITensorToDLPackVersioned(TVMFFIObjectHandle tensor,
                                              DLManagedTensorVersioned** out) {
  return Guard([&] {
    TVMFFIObject* source = RequireTensor(tensor);
    *out = Export<DLManagedTensorVersioned>(source);
    (*out)->version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    (*out)->flags = IsWritableTensor(source) ? 0 : DLPACK_FLAG_BITMASK_READ_ONLY;
  });
}

TVM_FFI_DLL int TVMFFITensorCreateUnsafeView(TVMFFIObjectHandle source, const DLTensor* prototype,
                                             TVMFFIObjectHandle* out) {
  return Guard([&] {
    TVMFFIObject* base = RequireTensor(source);
    CheckShape(*Required(prototype, "The prototype"));
    if (prototype->strides == nullptr && prototype->ndim > 0) {
      Fail("InternalError", {"The prototype of a view needs strides"});
    }
    TVMFFIObject* view = OwnedTensor::Create(*prototype, base, ObjectUnsafe::DecRefObjectHandle);
    RetainStrong(base);
    view->type_index = base->type_index;
    view->__padding = base->__padding == kImmutableTensorMark ? kImmutableTensorMark : 0;
    *out = view;
  });
}

TVM_FFI_DLL int TVMFFIEnvTensorAlloc(DLTensor* prototype, TVMFFIObjectHandle* out) {
  return Guard([&] { *out = Allocate(prototype); });
}

}  // extern "C"
}  // namespace ferrule
