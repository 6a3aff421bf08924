// What a kernel takes from its caller: the stream, the allocator, signals and linked functions.
#ifndef TVM_FFI_EXTRA_C_ENV_API_H_
#define TVM_FFI_EXTRA_C_ENV_API_H_

#include <tvm/ffi/c_api.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void* TVMFFIStreamHandle;

// Streams are recorded per thread and device. `previous` may be NULL.
TVM_FFI_DLL int TVMFFIEnvSetStream(int32_t device_type, int32_t device_id,
                                   TVMFFIStreamHandle stream, TVMFFIStreamHandle* previous);
// NULL if this thread has set none.
TVM_FFI_DLL TVMFFIStreamHandle TVMFFIEnvGetStream(int32_t device_type, int32_t device_id);

// Sets the thread's allocator, and on request the process's. `previous`, which may be NULL,
// receives the thread's.
TVM_FFI_DLL int TVMFFIEnvSetDLPackManagedTensorAllocator(DLPackManagedTensorAllocator allocator,
                                                         int for_process,
                                                         DLPackManagedTensorAllocator* previous);
// The thread's allocator, else the process's, else NULL.
TVM_FFI_DLL DLPackManagedTensorAllocator TVMFFIEnvGetDLPackManagedTensorAllocator(void);
// Allocates by the prototype's device, dtype and shape. With no allocator set, CPU tensors come
// from the heap, aligned to 64 bytes.
TVM_FFI_DLL int TVMFFIEnvTensorAlloc(DLTensor* prototype, TVMFFIObjectHandle* out);

// For a binding: `name` is PyErr_CheckSignals, PyGILState_Ensure or PyGILState_Release.
TVM_FFI_DLL int TVMFFIEnvRegisterCAPI(const char* name, void* symbol);
// -1 if the host language has a signal's exception pending. The raised slot is left alone: throw
// EnvErrorAlreadySet().
TVM_FFI_DLL int TVMFFIEnvCheckSignals(void);

// Searches the module's imports, then the global functions. The result is borrowed.
TVM_FFI_DLL int TVMFFIEnvModLookupFromImports(TVMFFIObjectHandle library_ctx, const char* name,
                                              TVMFFIObjectHandle* out);
// Libraries loaded afterwards get `symbol` stored in their variable `name`.
TVM_FFI_DLL int TVMFFIEnvModRegisterContextSymbol(const char* name, void* symbol);
TVM_FFI_DLL int TVMFFIEnvModRegisterSystemLibSymbol(const char* name, void* symbol);

#ifdef __cplusplus
}
#endif
#endif  // TVM_FFI_EXTRA_C_ENV_API_H_
