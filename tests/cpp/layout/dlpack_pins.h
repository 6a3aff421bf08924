// DLPack 1.3 on LP64. Include the dlpack.h under test first.
#ifndef FERRULE_TESTS_CPP_LAYOUT_DLPACK_PINS_H_
#define FERRULE_TESTS_CPP_LAYOUT_DLPACK_PINS_H_

#include "pin.h"

PIN_STRUCT(DLDeviceType, 4, 4);
PIN_STRUCT(DLPackVersion, 8, 4);
PIN_FIELD(DLPackVersion, major, 0, 4);
PIN_FIELD(DLPackVersion, minor, 4, 4);

PIN_STRUCT(DLDevice, 8, 4);
PIN_FIELD(DLDevice, device_type, 0, 4);
PIN_FIELD(DLDevice, device_id, 4, 4);

PIN_STRUCT(DLDataType, 4, 2);
PIN_FIELD(DLDataType, code, 0, 1);
PIN_FIELD(DLDataType, bits, 1, 1);
PIN_FIELD(DLDataType, lanes, 2, 2);

PIN_STRUCT(DLTensor, 48, 8);
PIN_FIELD(DLTensor, data, 0, 8);
PIN_FIELD(DLTensor, device, 8, 8);
PIN_FIELD(DLTensor, ndim, 16, 4);
PIN_FIELD(DLTensor, dtype, 20, 4);
PIN_FIELD(DLTensor, shape, 24, 8);
PIN_FIELD(DLTensor, strides, 32, 8);
PIN_FIELD(DLTensor, byte_offset, 40, 8);

PIN_STRUCT(DLManagedTensor, 64, 8);
PIN_FIELD(DLManagedTensor, dl_tensor, 0, 48);
PIN_FIELD(DLManagedTensor, manager_ctx, 48, 8);
PIN_FIELD(DLManagedTensor, deleter, 56, 8);

PIN_STRUCT(DLManagedTensorVersioned, 80, 8);
PIN_FIELD(DLManagedTensorVersioned, version, 0, 8);
PIN_FIELD(DLManagedTensorVersioned, manager_ctx, 8, 8);
PIN_FIELD(DLManagedTensorVersioned, deleter, 16, 8);
PIN_FIELD(DLManagedTensorVersioned, flags, 24, 8);
PIN_FIELD(DLManagedTensorVersioned, dl_tensor, 32, 48);

PIN_STRUCT(DLPackExchangeAPIHeader, 16, 8);
PIN_FIELD(DLPackExchangeAPIHeader, version, 0, 8);
PIN_FIELD(DLPackExchangeAPIHeader, prev_api, 8, 8);

PIN_STRUCT(DLPackExchangeAPI, 56, 8);
PIN_FIELD(DLPackExchangeAPI, header, 0, 16);
PIN_FIELD(DLPackExchangeAPI, managed_tensor_allocator, 16, 8);
PIN_FIELD(DLPackExchangeAPI, managed_tensor_from_py_object_no_sync, 24, 8);
PIN_FIELD(DLPackExchangeAPI, managed_tensor_to_py_object_no_sync, 32, 8);
PIN_FIELD(DLPackExchangeAPI, dltensor_from_py_object_no_sync, 40, 8);
PIN_FIELD(DLPackExchangeAPI, current_work_stream, 48, 8);

PIN_VALUE(DLPACK_MAJOR_VERSION, 1);
PIN_VALUE(DLPACK_FLAG_BITMASK_READ_ONLY, 1);
PIN_VALUE(DLPACK_FLAG_BITMASK_IS_COPIED, 2);
PIN_VALUE(DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED, 4);

PIN_VALUE(kDLCPU, 1);
PIN_VALUE(kDLCUDA, 2);
PIN_VALUE(kDLCUDAHost, 3);
PIN_VALUE(kDLOpenCL, 4);
PIN_VALUE(kDLVulkan, 7);
PIN_VALUE(kDLMetal, 8);
PIN_VALUE(kDLVPI, 9);
PIN_VALUE(kDLROCM, 10);
PIN_VALUE(kDLROCMHost, 11);
PIN_VALUE(kDLExtDev, 12);
PIN_VALUE(kDLCUDAManaged, 13);
PIN_VALUE(kDLOneAPI, 14);
PIN_VALUE(kDLWebGPU, 15);
PIN_VALUE(kDLHexagon, 16);
PIN_VALUE(kDLMAIA, 17);
PIN_VALUE(kDLTrn, 18);

PIN_VALUE(kDLInt, 0);
PIN_VALUE(kDLUInt, 1);
PIN_VALUE(kDLFloat, 2);
PIN_VALUE(kDLOpaqueHandle, 3);
PIN_VALUE(kDLBfloat, 4);
PIN_VALUE(kDLComplex, 5);
PIN_VALUE(kDLBool, 6);
PIN_VALUE(kDLFloat8_e3m4, 7);
PIN_VALUE(kDLFloat8_e4m3, 8);
PIN_VALUE(kDLFloat8_e4m3b11fnuz, 9);
PIN_VALUE(kDLFloat8_e4m3fn, 10);
PIN_VALUE(kDLFloat8_e4m3fnuz, 11);
PIN_VALUE(kDLFloat8_e5m2, 12);
PIN_VALUE(kDLFloat8_e5m2fnuz, 13);
PIN_VALUE(kDLFloat8_e8m0fnu, 14);
PIN_VALUE(kDLFloat6_e2m3fn, 15);
PIN_VALUE(kDLFloat6_e3m2fn, 16);
PIN_VALUE(kDLFloat4_e2m1fn, 17);

#endif  // FERRULE_TESTS_CPP_LAYOUT_DLPACK_PINS_H_
