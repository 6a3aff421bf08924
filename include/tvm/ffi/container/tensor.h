// Tensor keeps its memory alive. The views borrow it, for the length of a call.
#ifndef TVM_FFI_CONTAINER_TENSOR_H_
#define TVM_FFI_CONTAINER_TENSOR_H_

#include <tvm/ffi/container/array.h>
#include <tvm/ffi/container/shape.h>
#include <tvm/ffi/details/dl_tensor.h>
#include <tvm/ffi/device.h>
#include <tvm/ffi/dtype.h>

namespace tvm::ffi {

class TensorObj : public Object, public DLTensor {
 public:
  TVM_FFI_DECLARE_BUILTIN_OBJECT(kTVMFFITensor);
};

namespace details {

// Memory that must not be written has a Tensor's layout under a type of its own. So it is refused
// by every function that does not ask for it, those built with Apache's headers too.
struct ReadOnlyTensorType : Object {
  static constexpr const char* _type_key = "ffi.ReadOnlyTensor";
  static constexpr int32_t _type_depth = 1;
};
inline int32_t ReadOnlyTensorIndex() { return RegisteredIndex<ReadOnlyTensorType, Object>(-1); }
inline bool IsTensorIndex(int32_t index) {
  return index == kTVMFFITensor ||
         (index >= kTVMFFIDynObjectBegin && index == ReadOnlyTensorIndex());
}

// A Tensor that its framework treats as immutable, though every function accepts it, has this in
// the padding of its header.
constexpr uint32_t kImmutableTensorMark = 0x494d4d55;

inline bool IsWritableTensor(const TVMFFIObject* tensor) {
  return tensor->type_index == kTVMFFITensor && tensor->__padding != kImmutableTensorMark;
}

inline DLTensor Prototype(ShapeView shape, DLDataType dtype, DLDevice device) {
  const DLTensor prototype{nullptr,
                           device,
                           static_cast<int32_t>(shape.size()),
                           dtype,
                           const_cast<int64_t*>(shape.data()),
                           nullptr,
                           0};
  CheckShape(prototype);
  return prototype;
}

template <typename Allocator>
class AllocatedTensor : public TensorObj {
 public:
  template <typename... Extra>
  AllocatedTensor(Allocator&& allocator, const DLTensor& prototype, Extra&&... extra)
      : allocator_(std::move(allocator)) {
    CopyDescriptor(prototype, this, reinterpret_cast<int64_t*>(this + 1));
    allocator_.AllocData(static_cast<DLTensor*>(this), std::forward<Extra>(extra)...);
  }
  ~AllocatedTensor() { allocator_.FreeData(static_cast<DLTensor*>(this)); }

 private:
  Allocator allocator_;
};

}  // namespace details

class Tensor : public ObjectRef, public details::TensorReader<Tensor> {
 public:
  // Allocates from the caller's framework, when given TVMFFIEnvTensorAlloc.
  static Tensor FromEnvAlloc(int (*allocate)(DLTensor*, TVMFFIObjectHandle*), ShapeView shape,
                             DLDataType dtype, DLDevice device) {
    DLTensor prototype = details::Prototype(shape, dtype, device);
    return Receive(allocate, &prototype);
  }
  // `allocator.AllocData(DLTensor*, extra...)` sets `data`; `FreeData(DLTensor*)` ends its life.
  template <typename Allocator, typename... Extra>
  static Tensor FromNDAlloc(Allocator allocator, ShapeView shape, DLDataType dtype, DLDevice device,
                            Extra&&... extra) {
    return Allocate(std::move(allocator), details::Prototype(shape, dtype, device),
                    std::forward<Extra>(extra)...);
  }
  template <typename Allocator, typename... Extra>
  static Tensor FromNDAllocStrided(Allocator allocator, ShapeView shape, ShapeView strides,
                                   DLDataType dtype, DLDevice device, Extra&&... extra) {
    return Allocate(std::move(allocator),
                    details::Restride(details::Prototype(shape, dtype, device), shape, strides, 0),
                    std::forward<Extra>(extra)...);
  }

  // These take over `source` unless they throw.
  static Tensor FromDLPack(DLManagedTensor* source, size_t require_alignment = 0,
                           bool require_contiguous = false) {
    return Receive(TVMFFITensorFromDLPack, source, static_cast<int32_t>(require_alignment),
                   require_contiguous);
  }
  static Tensor FromDLPackVersioned(DLManagedTensorVersioned* source, size_t require_alignment = 0,
                                    bool require_contiguous = false) {
    if (source->version.major == DLPACK_MAJOR_VERSION &&
        (source->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
      details::Fail("ValueError",
                    {"FromDLPack: The source is read-only, and a Tensor is writable."});
    }
    return Receive(TVMFFITensorFromDLPackVersioned, source, static_cast<int32_t>(require_alignment),
                   require_contiguous);
  }
  DLManagedTensor* ToDLPack() const { return Lend(TVMFFITensorToDLPack); }
  DLManagedTensorVersioned* ToDLPackVersioned() const {
    return Lend(TVMFFITensorToDLPackVersioned);
  }

  const DLTensor* GetDLTensorPtr() const { return &descriptor(); }
  // A tensor over the same memory, which it keeps alive. Bounds are not checked.
  Tensor as_strided(ShapeView shape, ShapeView strides, details::ElementOffset offset = {}) const {
    const DLTensor prototype = details::Restride(descriptor(), shape, strides, offset.value);
    return Receive(TVMFFITensorCreateUnsafeView, details::HandleOf(*this), &prototype);
  }

  TVM_FFI_DEFINE_OBJECT_REF_METHODS_NULLABLE(Tensor, ObjectRef, TensorObj);

 private:
  friend class details::TensorReader<Tensor>;
  const DLTensor& descriptor() const {
    if (TVM_FFI_PREDICT_FALSE(!defined())) details::FailNull("Tensor");
    return *get();
  }
  template <typename Make, typename... Args>
  static Tensor Receive(Make make, Args... args) {
    TVMFFIObjectHandle handle = nullptr;
    details::CheckStatus(make(args..., &handle));
    return details::ObjectUnsafe::RefFromOwned<Tensor>(handle);
  }
  template <typename Managed>
  Managed* Lend(int (*lend)(TVMFFIObjectHandle, Managed**)) const {
    Managed* managed = nullptr;
    details::CheckStatus(lend(details::HandleOf(*this), &managed));
    return managed;
  }
  template <typename Allocator, typename... Extra>
  static Tensor Allocate(Allocator allocator, const DLTensor& prototype, Extra&&... extra) {
    return Tensor(make_inplace_array_object<details::AllocatedTensor<Allocator>, int64_t>(
        2 * static_cast<size_t>(prototype.ndim), std::move(allocator), prototype,
        std::forward<Extra>(extra)...));
  }
};

namespace details {

// A copy of the DLTensor struct that borrows the shape, the strides and the data.
template <typename Self, typename Data>
class BorrowedTensor : public TensorReader<Self, Data> {
 public:
  explicit BorrowedTensor(const DLTensor& tensor) : tensor_(tensor) { FoldByteOffset(&tensor_); }
  BorrowedTensor(const DLTensor* tensor) : BorrowedTensor(*NotNull(tensor)) {}
  BorrowedTensor(const Tensor& tensor) : BorrowedTensor(tensor.GetDLTensorPtr()) {}
  BorrowedTensor(Tensor&&) = delete;

  // Borrows `shape` and `strides` too.
  Self as_strided(ShapeView shape, ShapeView strides, ElementOffset offset = {}) const {
    const DLTensor view = Restride(tensor_, shape, strides, offset.value);
    return Self(&view);
  }
  const DLTensor& descriptor() const { return tensor_; }

 private:
  static const DLTensor* NotNull(const DLTensor* tensor) {
    if (TVM_FFI_PREDICT_FALSE(tensor == nullptr))
      Fail("InternalError", {"Cannot view a null DLTensor"});
    return tensor;
  }
  DLTensor tensor_;
};

template <typename View>
struct ViewTraits : DirectTraits<View> {
  static constexpr bool storage_enabled = false;
  static constexpr int32_t field_static_type_index = kTVMFFIDLTensorPtr;
  static constexpr const char* Name() { return StaticTypeKey::kTVMFFIDLTensorPtr; }
  static void CopyToAnyView(const View& view, TVMFFIAny* out) {
    *out = TaggedPtr(kTVMFFIDLTensorPtr, &view.descriptor());
  }
  static bool CheckAnyStrict(const TVMFFIAny* source) {
    return source->type_index == kTVMFFIDLTensorPtr && source->v_ptr != nullptr;
  }
  static bool Accepts(const TVMFFIAny* source) { return TypeTraits<DLTensor*>::Accepts(source); }
  static View Convert(const TVMFFIAny* source) {
    return View(*TypeTraits<DLTensor*>::Convert(source));
  }
  static View CopyFromAnyViewAfterCheck(const TVMFFIAny* source) { return Convert(source); }
};

}  // namespace details

// Says nothing about writing. It refuses read-only memory, and accepts a JAX array.
class TensorView : public details::BorrowedTensor<TensorView, void> {
 public:
  using BorrowedTensor::BorrowedTensor;
};

// Declares that the function writes. It also refuses immutable arrays, such as JAX's.
class MutableTensorView : public TensorView {
 public:
  using TensorView::TensorView;
};

// Declares that the function only reads. It accepts every tensor.
class ConstTensorView : public details::BorrowedTensor<ConstTensorView, const void> {
 public:
  using BorrowedTensor::BorrowedTensor;
  ConstTensorView(const TensorView& view) : BorrowedTensor(&view.descriptor()) {}
};

template <>
struct TypeTraits<TensorView> : details::ViewTraits<TensorView> {};

template <>
struct TypeTraits<MutableTensorView> : details::ViewTraits<MutableTensorView> {
  static bool Accepts(const TVMFFIAny* source) {
    return ViewTraits::Accepts(source) && !IsImmutable(source);
  }
  static std::string TypeStr() { return details::Concat({"writable DLTensor*"}); }
  static std::string GetMismatchTypeInfo(const TVMFFIAny* source) {
    if (IsImmutable(source)) return details::Concat({"an immutable tensor"});
    return ViewTraits::GetMismatchTypeInfo(source);
  }

 private:
  static bool IsImmutable(const TVMFFIAny* source) {
    return source->type_index == kTVMFFITensor && !details::IsWritableTensor(source->v_obj);
  }
};

template <>
struct TypeTraits<ConstTensorView> : details::ViewTraits<ConstTensorView> {
  // A DLTensor pointer is writable, so passing the view on would hand out read-only memory.
  static void CopyToAnyView(const ConstTensorView&, TVMFFIAny*) = delete;
  static bool Accepts(const TVMFFIAny* source) {
    return ViewTraits::Accepts(source) || details::IsTensorIndex(source->type_index);
  }
};

}  // namespace tvm::ffi
#endif  // TVM_FFI_CONTAINER_TENSOR_H_
