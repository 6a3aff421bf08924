// Kernels that do almost nothing, so that their time is the cost of the call.
#include <tvm/ffi/extra/c_env_api.h>
#include <tvm/ffi/tvm_ffi.h>

#include <cstdint>

namespace {

namespace ffi = tvm::ffi;
using ffi::TensorView;

int64_t Address(TensorView x) { return reinterpret_cast<intptr_t>(x.data_ptr()) + x.byte_offset(); }

int64_t ThreeTensors(TensorView x, TensorView y, TensorView z) {
  return x.ndim() + y.ndim() + z.ndim();
}

int64_t TenArguments(TensorView a, TensorView b, TensorView c, TensorView d, TensorView e,
                     TensorView f, ffi::Optional<TensorView> absent, int64_t count, double scale,
                     bool flag) {
  return ThreeTensors(a, b, c) + ThreeTensors(d, e, f) + absent.has_value() + count +
         static_cast<int64_t>(scale) + flag;
}

ffi::Tensor EmptyLike(TensorView x) {
  return ffi::Tensor::FromEnvAlloc(TVMFFIEnvTensorAlloc, x.shape(), x.dtype(), x.device());
}

int64_t Add(int64_t a, int64_t b) { return a + b; }

int64_t DtypeBits(DLDataType dtype) { return dtype.bits; }

ffi::String Echo(ffi::String text) { return text; }

int64_t Identity(int64_t value) { return value; }

ffi::Function MakeIdentity() {
  return ffi::Function::FromTyped([](int64_t value) { return value; });
}

int64_t SumCalls(ffi::Function function, int64_t count) {
  int64_t sum = 0;
  for (int64_t i = 0; i < count; ++i) sum += function(i).cast<int64_t>();
  return sum;
}

void Fail() { TVM_FFI_THROW(ValueError) << "failed on purpose"; }

}  // namespace

TVM_FFI_DLL_EXPORT_TYPED_FUNC(address, Address);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(three_tensors, ThreeTensors);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(ten_arguments, TenArguments);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(empty_like, EmptyLike);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(add, Add);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(dtype_bits, DtypeBits);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(echo, Echo);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(identity, Identity);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(make_identity, MakeIdentity);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(sum_calls, SumCalls);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(fail, Fail);
