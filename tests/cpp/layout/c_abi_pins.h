// The C ABI on LP64. A change here breaks every library that has been built.
#ifndef FERRULE_TESTS_CPP_LAYOUT_C_ABI_PINS_H_
#define FERRULE_TESTS_CPP_LAYOUT_C_ABI_PINS_H_

#include <tvm/ffi/c_api.h>
#include <tvm/ffi/extra/c_env_api.h>

#include "dlpack_pins.h"
#include "pin.h"

PIN_STRUCT(TVMFFITypeIndex, 4, 4);
PIN_STRUCT(TVMFFIObjectDeleterFlagBitMask, 4, 4);
PIN_STRUCT(TVMFFIBacktraceUpdateMode, 4, 4);
PIN_STRUCT(TVMFFIFieldFlagBitMask, 4, 4);
PIN_STRUCT(TVMFFISEqHashKind, 4, 4);
PIN_STRUCT(TVMFFIDefRegionKind, 4, 4);
PIN_STRUCT(TVMFFIVersion, 12, 4);
PIN_FIELD(TVMFFIVersion, major, 0, 4);
PIN_FIELD(TVMFFIVersion, minor, 4, 4);
PIN_FIELD(TVMFFIVersion, patch, 8, 4);

PIN_STRUCT(TVMFFIObject, 24, 8);
PIN_FIELD(TVMFFIObject, combined_ref_count, 0, 8);
PIN_FIELD(TVMFFIObject, type_index, 8, 4);
PIN_FIELD(TVMFFIObject, __padding, 12, 4);
PIN_FIELD(TVMFFIObject, deleter, 16, 8);
PIN_FIELD(TVMFFIObject, __ensure_align, 16, 8);

PIN_STRUCT(TVMFFIAny, 16, 8);
PIN_FIELD(TVMFFIAny, type_index, 0, 4);
PIN_FIELD(TVMFFIAny, zero_padding, 4, 4);
PIN_FIELD(TVMFFIAny, small_str_len, 4, 4);
PIN_FIELD(TVMFFIAny, v_int64, 8, 8);
PIN_FIELD(TVMFFIAny, v_uint64, 8, 8);
PIN_FIELD(TVMFFIAny, v_float64, 8, 8);
PIN_FIELD(TVMFFIAny, v_ptr, 8, 8);
PIN_FIELD(TVMFFIAny, v_c_str, 8, 8);
PIN_FIELD(TVMFFIAny, v_obj, 8, 8);
PIN_FIELD(TVMFFIAny, v_dtype, 8, 4);
PIN_FIELD(TVMFFIAny, v_device, 8, 8);
PIN_FIELD(TVMFFIAny, v_bytes, 8, 8);

PIN_STRUCT(TVMFFIByteArray, 16, 8);
PIN_FIELD(TVMFFIByteArray, data, 0, 8);
PIN_FIELD(TVMFFIByteArray, size, 8, 8);

PIN_STRUCT(TVMFFIShapeCell, 16, 8);
PIN_FIELD(TVMFFIShapeCell, data, 0, 8);
PIN_FIELD(TVMFFIShapeCell, size, 8, 8);

PIN_STRUCT(TVMFFISeqCell, 32, 8);
PIN_FIELD(TVMFFISeqCell, data, 0, 8);
PIN_FIELD(TVMFFISeqCell, size, 8, 8);
PIN_FIELD(TVMFFISeqCell, capacity, 16, 8);
PIN_FIELD(TVMFFISeqCell, data_deleter, 24, 8);

PIN_STRUCT(TVMFFIErrorCell, 72, 8);
PIN_FIELD(TVMFFIErrorCell, kind, 0, 16);
PIN_FIELD(TVMFFIErrorCell, message, 16, 16);
PIN_FIELD(TVMFFIErrorCell, backtrace, 32, 16);
PIN_FIELD(TVMFFIErrorCell, update_backtrace, 48, 8);
PIN_FIELD(TVMFFIErrorCell, cause_chain, 56, 8);
PIN_FIELD(TVMFFIErrorCell, extra_context, 64, 8);

PIN_STRUCT(TVMFFIFunctionCell, 16, 8);
PIN_FIELD(TVMFFIFunctionCell, safe_call, 0, 8);
PIN_FIELD(TVMFFIFunctionCell, cpp_call, 8, 8);

PIN_STRUCT(TVMFFIOpaqueObjectCell, 8, 8);
PIN_FIELD(TVMFFIOpaqueObjectCell, handle, 0, 8);

PIN_STRUCT(TVMFFIObjectAllocHeader, 8, 8);
PIN_FIELD(TVMFFIObjectAllocHeader, delete_space, 0, 8);

PIN_STRUCT(TVMFFICustomAllocator, 16, 8);
PIN_FIELD(TVMFFICustomAllocator, allocate, 0, 8);
PIN_FIELD(TVMFFICustomAllocator, context, 8, 8);

PIN_STRUCT(TVMFFIFieldInfo, 120, 8);
PIN_FIELD(TVMFFIFieldInfo, name, 0, 16);
PIN_FIELD(TVMFFIFieldInfo, doc, 16, 16);
PIN_FIELD(TVMFFIFieldInfo, metadata, 32, 16);
PIN_FIELD(TVMFFIFieldInfo, flags, 48, 8);
PIN_FIELD(TVMFFIFieldInfo, size, 56, 8);
PIN_FIELD(TVMFFIFieldInfo, alignment, 64, 8);
PIN_FIELD(TVMFFIFieldInfo, offset, 72, 8);
PIN_FIELD(TVMFFIFieldInfo, getter, 80, 8);
PIN_FIELD(TVMFFIFieldInfo, setter, 88, 8);
PIN_FIELD(TVMFFIFieldInfo, default_value_or_factory, 96, 16);
PIN_FIELD(TVMFFIFieldInfo, field_static_type_index, 112, 4);

PIN_STRUCT(TVMFFIMethodInfo, 72, 8);
PIN_FIELD(TVMFFIMethodInfo, name, 0, 16);
PIN_FIELD(TVMFFIMethodInfo, doc, 16, 16);
PIN_FIELD(TVMFFIMethodInfo, metadata, 32, 16);
PIN_FIELD(TVMFFIMethodInfo, flags, 48, 8);
PIN_FIELD(TVMFFIMethodInfo, method, 56, 16);

PIN_STRUCT(TVMFFITypeMetadata, 32, 8);
PIN_FIELD(TVMFFITypeMetadata, doc, 0, 16);
PIN_FIELD(TVMFFITypeMetadata, creator, 16, 8);
PIN_FIELD(TVMFFITypeMetadata, total_size, 24, 4);
PIN_FIELD(TVMFFITypeMetadata, structural_eq_hash_kind, 28, 4);

PIN_STRUCT(TVMFFITypeAttrColumn, 16, 8);
PIN_FIELD(TVMFFITypeAttrColumn, data, 0, 8);
PIN_FIELD(TVMFFITypeAttrColumn, size, 8, 4);
PIN_FIELD(TVMFFITypeAttrColumn, begin_index, 12, 4);

PIN_STRUCT(TVMFFITypeInfo, 72, 8);
PIN_FIELD(TVMFFITypeInfo, type_index, 0, 4);
PIN_FIELD(TVMFFITypeInfo, type_depth, 4, 4);
PIN_FIELD(TVMFFITypeInfo, type_key, 8, 16);
PIN_FIELD(TVMFFITypeInfo, type_ancestors, 24, 8);
PIN_FIELD(TVMFFITypeInfo, type_key_hash, 32, 8);
PIN_FIELD(TVMFFITypeInfo, num_fields, 40, 4);
PIN_FIELD(TVMFFITypeInfo, num_methods, 44, 4);
PIN_FIELD(TVMFFITypeInfo, fields, 48, 8);
PIN_FIELD(TVMFFITypeInfo, methods, 56, 8);
PIN_FIELD(TVMFFITypeInfo, metadata, 64, 8);

PIN_VALUE(DLPACK_MINOR_VERSION, 3);

PIN_VALUE(kTVMFFIAny, -1);
PIN_VALUE(kTVMFFINone, 0);
PIN_VALUE(kTVMFFIInt, 1);
PIN_VALUE(kTVMFFIBool, 2);
PIN_VALUE(kTVMFFIFloat, 3);
PIN_VALUE(kTVMFFIOpaquePtr, 4);
PIN_VALUE(kTVMFFIDataType, 5);
PIN_VALUE(kTVMFFIDevice, 6);
PIN_VALUE(kTVMFFIDLTensorPtr, 7);
PIN_VALUE(kTVMFFIRawStr, 8);
PIN_VALUE(kTVMFFIByteArrayPtr, 9);
PIN_VALUE(kTVMFFIObjectRValueRef, 10);
PIN_VALUE(kTVMFFISmallStr, 11);
PIN_VALUE(kTVMFFISmallBytes, 12);
PIN_VALUE(kTVMFFIUnchanged, 13);
PIN_VALUE(kTVMFFIStaticObjectBegin, 64);
PIN_VALUE(kTVMFFIObject, 64);
PIN_VALUE(kTVMFFIStr, 65);
PIN_VALUE(kTVMFFIBytes, 66);
PIN_VALUE(kTVMFFIError, 67);
PIN_VALUE(kTVMFFIFunction, 68);
PIN_VALUE(kTVMFFIShape, 69);
PIN_VALUE(kTVMFFITensor, 70);
PIN_VALUE(kTVMFFIArray, 71);
PIN_VALUE(kTVMFFIMap, 72);
PIN_VALUE(kTVMFFIModule, 73);
PIN_VALUE(kTVMFFIOpaquePyObject, 74);
PIN_VALUE(kTVMFFIList, 75);
PIN_VALUE(kTVMFFIDict, 76);
PIN_VALUE(kTVMFFIVisitInterrupt, 77);
PIN_VALUE(kTVMFFIBigInt, 78);
PIN_VALUE(kTVMFFIStaticObjectEnd, 79);
PIN_VALUE(kTVMFFIDynObjectBegin, 128);

PIN_VALUE(kTVMFFIObjectDeleterFlagBitMaskStrong, 1);
PIN_VALUE(kTVMFFIObjectDeleterFlagBitMaskWeak, 2);
PIN_VALUE(kTVMFFIObjectDeleterFlagBitMaskBoth, 3);
PIN_VALUE(kTVMFFIBacktraceUpdateModeReplace, 0);
PIN_VALUE(kTVMFFIBacktraceUpdateModeAppend, 1);

PIN_VALUE(kTVMFFISEqHashKindUnsupported, 0);
PIN_VALUE(kTVMFFISEqHashKindTreeNode, 1);
PIN_VALUE(kTVMFFISEqHashKindFreeVar, 2);
PIN_VALUE(kTVMFFISEqHashKindDAGNode, 3);
PIN_VALUE(kTVMFFISEqHashKindConstTreeNode, 4);
PIN_VALUE(kTVMFFISEqHashKindUniqueInstance, 5);
PIN_VALUE(kTVMFFIDefRegionKindNone, 0);
PIN_VALUE(kTVMFFIDefRegionKindRecursive, 1);
PIN_VALUE(kTVMFFIDefRegionKindNonRecursive, 2);

PIN_VALUE(kTVMFFIFieldFlagBitMaskWritable, 1);
PIN_VALUE(kTVMFFIFieldFlagBitMaskHasDefault, 2);
PIN_VALUE(kTVMFFIFieldFlagBitMaskIsStaticMethod, 4);
PIN_VALUE(kTVMFFIFieldFlagBitMaskSEqHashIgnore, 8);
PIN_VALUE(kTVMFFIFieldFlagBitMaskSEqHashDefRecursive, 16);
PIN_VALUE(kTVMFFIFieldFlagBitMaskDefaultFromFactory, 32);
PIN_VALUE(kTVMFFIFieldFlagBitMaskReprOff, 64);
PIN_VALUE(kTVMFFIFieldFlagBitMaskCompareOff, 128);
PIN_VALUE(kTVMFFIFieldFlagBitMaskHashOff, 256);
PIN_VALUE(kTVMFFIFieldFlagBitMaskInitOff, 512);
PIN_VALUE(kTVMFFIFieldFlagBitMaskKwOnly, 1024);
PIN_VALUE(kTVMFFIFieldFlagBitSetterIsFunctionObj, 2048);
PIN_VALUE(kTVMFFIFieldFlagBitMaskSEqHashDefNonRecursive, 4096);

#endif  // FERRULE_TESTS_CPP_LAYOUT_C_ABI_PINS_H_
