// Functions on tensors, and on the stream and allocator of the call.
#include <tvm/ffi/extra/c_env_api.h>
#include <tvm/ffi/tvm_ffi.h>

namespace {

using namespace tvm::ffi;  // NOLINT(google-build-using-namespace)

void AddOne(TensorView x, TensorView y) {
  for (int64_t i = 0; i < x.size(0); ++i) {
    static_cast<float*>(y.data_ptr())[i * y.stride(0)] =
        static_cast<float*>(x.data_ptr())[i * x.stride(0)] + 1;
  }
}

float First(ConstTensorView x) { return *static_cast<const float*>(x.data_ptr()); }
void SetFirst(MutableTensorView x, float value) { *static_cast<float*>(x.data_ptr()) = value; }

// The fields as a library with no help from our headers would read them.
Map<String, Any> Describe(DLTensor* x) {
  return {{"data", static_cast<int64_t>(reinterpret_cast<intptr_t>(x->data))},
          {"byte_offset", x->byte_offset},
          {"dtype", x->dtype},
          {"device", x->device},
          {"shape", Shape(x->shape, x->shape + x->ndim)},
          {"strides", Shape(x->strides, x->strides + x->ndim)}};
}

Tensor Allocate(AnyView /*like*/, const Shape& shape, DLDataType dtype, DLDevice device) {
  return Tensor::FromEnvAlloc(TVMFFIEnvTensorAlloc, shape, dtype, device);
}
Tensor Restride(const Tensor& x, const Shape& shape, const Shape& strides, int64_t offset) {
  return x.as_strided(shape, strides, offset);
}
Any Second(AnyView /*first*/, Any second) { return second; }
int Rank(const Tensor& x) { return x.ndim(); }

Any ApplyToView(const Function& f, TensorView x) { return f(x); }
Any ApplyBeside(AnyView /*tensors*/, const Function& f) { return f(); }

int64_t Stream(AnyView /*first*/, AnyView /*second*/, DLDevice device) {
  return reinterpret_cast<intptr_t>(TVMFFIEnvGetStream(device.device_type, device.device_id));
}
bool HasAllocator() { return TVMFFIEnvGetDLPackManagedTensorAllocator() != nullptr; }

}  // namespace

TVM_FFI_DLL_EXPORT_TYPED_FUNC(add_one, AddOne);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(first, First);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(set_first, SetFirst);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(describe, Describe);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(allocate, Allocate);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(restride, Restride);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(second, Second);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(rank, Rank);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(apply_to_view, ApplyToView);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(apply_beside, ApplyBeside);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(stream, Stream);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(has_allocator, HasAllocator);
