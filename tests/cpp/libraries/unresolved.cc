#include <tvm/ffi/c_api.h>

extern "C" int MissingEverywhere();
extern "C" TVM_FFI_DLL_EXPORT int CallMissing() { return MissingEverywhere(); }
