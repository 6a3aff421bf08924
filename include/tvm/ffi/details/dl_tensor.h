// Questions about a DLTensor, and the readers that every tensor class has.
#ifndef TVM_FFI_DETAILS_DL_TENSOR_H_
#define TVM_FFI_DETAILS_DL_TENSOR_H_

#include <tvm/ffi/container/shape.h>

namespace tvm::ffi {

// Whether `data` is an address, and not a handle to a buffer.
inline bool IsDirectAddressDevice(const DLDevice& device) {
  constexpr uint32_t kDirect = 1U << kDLCPU | 1U << kDLCUDA | 1U << kDLCUDAHost | 1U << kDLROCM |
                               1U << kDLROCMHost | 1U << kDLCUDAManaged;
  const auto type = static_cast<uint32_t>(device.device_type);
  return type < 32 && (kDirect >> type & 1) != 0;
}

// Row-major with no gaps. Extents of 1 may have any stride, and an empty tensor is contiguous.
inline bool IsContiguous(const DLTensor& tensor) {
  if (tensor.strides == nullptr) return true;
  bool packed = true;
  uint64_t expected = 1;
  for (int32_t i = tensor.ndim; i-- > 0; expected *= tensor.shape[i]) {
    if (tensor.shape[i] == 0) return true;
    packed &= tensor.shape[i] == 1 || static_cast<uint64_t>(tensor.strides[i]) == expected;
  }
  return packed;
}

inline bool IsAligned(const DLTensor& tensor, size_t alignment) {
  const auto base =
      IsDirectAddressDevice(tensor.device) ? reinterpret_cast<uintptr_t>(tensor.data) : 0;
  return alignment == 0 || (base + tensor.byte_offset) % alignment == 0;
}

// Bytes, with elements narrower than a byte packed.
inline size_t GetDataSize(size_t numel, DLDataType dtype) {
  const size_t bits = size_t{dtype.bits} * dtype.lanes;
  return numel / 8 * bits + (numel % 8 * bits + 7) / 8;
}
inline size_t GetDataSize(const DLTensor& tensor) {
  return GetDataSize(ShapeView(tensor.shape, tensor.ndim).Product(), tensor.dtype);
}

namespace details {

// Kernels read `data` alone, so the offset is added to it wherever it can be.
inline void FoldByteOffset(DLTensor* tensor) {
  if (TVM_FFI_PREDICT_FALSE(tensor->byte_offset != 0) && IsDirectAddressDevice(tensor->device)) {
    tensor->data = static_cast<char*>(tensor->data) + tensor->byte_offset;
    tensor->byte_offset = 0;
  }
}

// Copies `source` into `tensor`, with its shape and strides in `storage`.
inline void CopyDescriptor(const DLTensor& source, DLTensor* tensor, int64_t* storage) {
  *tensor = source;
  tensor->shape = storage;
  tensor->strides = storage + source.ndim;
  for (int32_t i = 0; i < source.ndim; ++i) {
    storage[i] = source.shape[i];
    if (source.strides != nullptr) tensor->strides[i] = source.strides[i];
  }
  if (source.strides == nullptr) {
    FillStridesFromShape({storage, static_cast<size_t>(source.ndim)}, tensor->strides);
  }
  FoldByteOffset(tensor);
}

constexpr int32_t kMaxDimensions = 1 << 16;

TVM_FFI_HIDDEN inline ShapeView CheckShape(const DLTensor& tensor) {
  if (tensor.ndim < 0 || tensor.ndim > kMaxDimensions ||
      (tensor.ndim > 0 && tensor.shape == nullptr)) {
    Fail("ValueError", {"A tensor cannot have ", Decimal(tensor.ndim), " dimensions",
                        tensor.shape == nullptr ? " and no shape" : ""});
  }
  const ShapeView shape(tensor.shape, tensor.ndim);
  for (const int64_t extent : shape) {
    if (extent < 0) Fail("ValueError", {"A tensor cannot have the extent ", Decimal(extent)});
  }
  return shape;
}

// Refuses what a producer describes but no kernel could read.
TVM_FFI_HIDDEN inline void CheckDescriptor(const DLTensor& tensor) {
  const ShapeView shape = CheckShape(tensor);
  if (tensor.data != nullptr || !IsDirectAddressDevice(tensor.device)) return;
  for (const int64_t extent : shape) {
    if (extent == 0) return;
  }
  Fail("ValueError", {"The tensor has elements but no memory"});
}

TVM_FFI_HIDDEN inline void CheckVersionAndFlags(const DLManagedTensorVersioned& managed) {
  if (managed.version.major != DLPACK_MAJOR_VERSION) {
    Fail("RuntimeError", {"FromDLPack: The tensor has DLPack version ",
                          Decimal(managed.version.major), ", and only version 1 is known."});
  }
  if ((managed.flags & DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED) != 0) {
    Fail("RuntimeError", {"Subbyte type padded is not yet supported"});
  }
}

TVM_FFI_HIDDEN inline void CheckRequirements(const DLTensor& tensor, int64_t alignment,
                                             bool contiguous) {
  if (alignment < 0 || !IsAligned(tensor, alignment)) {
    Fail("RuntimeError", {"FromDLPack: Data is not aligned to ", Decimal(alignment), " bytes."});
  }
  if (contiguous && !IsContiguous(tensor))
    Fail("RuntimeError", {"FromDLPack: Tensor is not contiguous."});
}

// `base` with another shape and other strides, which it borrows.
inline DLTensor Restride(DLTensor base, ShapeView shape, ShapeView strides,
                         int64_t element_offset) {
  const int64_t offset_bits = element_offset * base.dtype.bits * base.dtype.lanes;
  if (shape.size() != strides.size()) {
    Fail("ValueError", {"A shape of ", Decimal(shape.size()), " dimensions cannot have ",
                        Decimal(strides.size()), " strides"});
  }
  if (element_offset < 0 || offset_bits % 8 != 0) {
    Fail("ValueError", {"The element offset ", Decimal(element_offset),
                        " is negative or not a whole number of bytes"});
  }
  base.ndim = static_cast<int32_t>(shape.size());
  base.shape = const_cast<int64_t*>(shape.data());
  base.strides = const_cast<int64_t*>(strides.data());
  base.byte_offset += offset_bits / 8;
  FoldByteOffset(&base);
  return base;
}

// An optional offset, without the cost of compiling std::optional.
struct ElementOffset {
  ElementOffset(int64_t offset = 0) : value(offset) {}
  ElementOffset(std::nullopt_t) {}
  template <typename Int>
  ElementOffset(const std::optional<Int>& offset) : value(offset.value_or(0)) {}
  int64_t value = 0;
};

[[noreturn]] TVM_FFI_COLD TVM_FFI_HIDDEN inline void FailDimension(int64_t index, int32_t ndim) {
  Fail("IndexError",
       {"Index ", Decimal(index), " out of bounds for tensor with ", Decimal(ndim), " dimensions"});
}

// `Self::descriptor()` gives the DLTensor.
template <typename Self, typename Data = void>
class TensorReader {
 public:
  Data* data_ptr() const { return dl().data; }
  DLDevice device() const { return dl().device; }
  DLDataType dtype() const { return dl().dtype; }
  int32_t ndim() const { return dl().ndim; }
  int32_t dim() const { return ndim(); }
  uint64_t byte_offset() const { return dl().byte_offset; }
  int64_t numel() const { return shape().Product(); }
  ShapeView shape() const { return {dl().shape, static_cast<size_t>(ndim())}; }
  ShapeView sizes() const { return shape(); }
  // In elements.
  ShapeView strides() const {
    if (TVM_FFI_PREDICT_FALSE(dl().strides == nullptr && ndim() > 0)) FailNoStrides();
    return {dl().strides, static_cast<size_t>(ndim())};
  }
  // A negative index counts from the end.
  int64_t size(int64_t index) const { return shape()[Dimension(index)]; }
  int64_t stride(int64_t index) const { return strides()[Dimension(index)]; }
  bool IsContiguous() const { return ffi::IsContiguous(dl()); }
  bool is_contiguous() const { return IsContiguous(); }
  bool IsAligned(size_t alignment) const { return ffi::IsAligned(dl(), alignment); }

 private:
  const DLTensor& dl() const { return static_cast<const Self*>(this)->descriptor(); }
  [[noreturn]] TVM_FFI_COLD static void FailNoStrides() {
    Fail("InternalError", {"The DLTensor has no strides"});
  }
  size_t Dimension(int64_t index) const {
    const int64_t dimension = index < 0 ? index + ndim() : index;
    if (TVM_FFI_PREDICT_FALSE(dimension < 0 || dimension >= ndim())) FailDimension(index, ndim());
    return static_cast<size_t>(dimension);
  }
};

}  // namespace details

template <typename Self, typename Data>
size_t GetDataSize(const details::TensorReader<Self, Data>& tensor) {
  return GetDataSize(tensor.numel(), tensor.dtype());
}

}  // namespace tvm::ffi
#endif  // TVM_FFI_DETAILS_DL_TENSOR_H_
