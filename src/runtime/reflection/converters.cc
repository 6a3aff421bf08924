// The `__ffi_convert__` attribute of the builtin types.
#include <tvm/ffi/container/dict.h>
#include <tvm/ffi/container/list.h>
#include <tvm/ffi/container/tensor.h>

#include "runtime/core/common.h"

namespace ferrule {
namespace {

template <typename Ref>
void DefineConverter(int32_t type_index) {
  RegisterValueOrCallable<void>(type_index, reflection::type_attr::kConvert, Converter<Ref>());
}

}  // namespace

TVM_FFI_STATIC_INIT_BLOCK() {
  DefineConverter<ObjectRef>(kTVMFFIObject);
  DefineConverter<String>(kTVMFFIStr);
  DefineConverter<Bytes>(kTVMFFIBytes);
  DefineConverter<Error>(kTVMFFIError);
  DefineConverter<Function>(kTVMFFIFunction);
  DefineConverter<Shape>(kTVMFFIShape);
  DefineConverter<Tensor>(kTVMFFITensor);
  DefineConverter<Array<Any>>(kTVMFFIArray);
  DefineConverter<Map<Any, Any>>(kTVMFFIMap);
  DefineConverter<List<Any>>(kTVMFFIList);
  DefineConverter<Dict<Any, Any>>(kTVMFFIDict);
}

}  // namespace ferrule
