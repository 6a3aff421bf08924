#include "python/tensor/export.h"

#include <tvm/ffi/container/tensor.h>

namespace ferrule {
namespace {

template <typename Managed>
constexpr const char* kCapsuleName =
    std::is_same_v<Managed, DLManagedTensor> ? "dltensor" : "dltensor_versioned";

template <typename Managed>
Ref MakeCapsule(TVMFFIObject* tensor, int (*lend)(TVMFFIObjectHandle, Managed**)) {
  Managed* managed = nullptr;
  CheckStatus(lend(tensor, &managed));
  PyObject* capsule = PyCapsule_New(managed, kCapsuleName<Managed>, [](PyObject* self) {
    if (PyCapsule_IsValid(self, kCapsuleName<Managed>) == 0) return;  // A consumer has renamed it.
    const ErrorStash stash;
    auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(self, kCapsuleName<Managed>));
    unused->deleter(unused);
  });
  if (capsule == nullptr) managed->deleter(managed);
  return Ref(capsule);
}

// DLPack does not say who ends the loan when a framework refuses it, and frameworks differ. So
// this one reports whether it has been ended.
struct Offer : DLManagedTensorVersioned {
  bool* ended;
};

void EndOffer(DLManagedTensorVersioned* managed) {
  auto* offer = static_cast<Offer*>(managed);
  if (offer->ended != nullptr) *offer->ended = true;
  ObjectUnsafe::DecRefObjectHandle(offer->manager_ctx);
  delete offer;
}

}  // namespace

Ref ToFramework(TVMFFIObject* tensor, const DLPackExchangeAPI* framework) {
  const DLTensor& source = *TVMFFITensorGetDLTensorPtr(tensor);
  if (framework->managed_tensor_to_py_object_no_sync == nullptr || !IsWritableTensor(tensor))
    return {};
  // torch aborts on a negative stride.
  for (int32_t i = 0; i < source.ndim; ++i) {
    if (source.strides[i] < 0) return {};
  }
  bool ended = false;
  auto* offer = new Offer{
      {{DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION}, tensor, EndOffer, 0, source}, &ended};
  RetainStrong(tensor);
  FoldByteOffset(&offer->dl_tensor);
  void* result = nullptr;
  if (framework->managed_tensor_to_py_object_no_sync(offer, &result) == 0 && result != nullptr) {
    if (!ended) offer->ended = nullptr;
    return Ref(static_cast<PyObject*>(result));
  }
  PyErr_Clear();
  if (!ended) EndOffer(offer);
  return {};
}

Ref ToCapsule(TVMFFIObject* tensor, bool versioned) {
  return versioned ? MakeCapsule(tensor, TVMFFITensorToDLPackVersioned)
                   : MakeCapsule(tensor, TVMFFITensorToDLPack);
}

}  // namespace ferrule
