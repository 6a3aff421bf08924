// The stable C ABI.
//
// A function that returns `int` gives 0, or -1 with an error in the thread's raised slot. Inputs
// are borrowed and outputs are owned, unless a comment says otherwise.
#ifndef TVM_FFI_C_API_H_
#define TVM_FFI_C_API_H_

#include <dlpack/dlpack.h>
#include <stdint.h>

// The level of Apache TVM FFI's API that these headers serve.
#define TVM_FFI_VERSION_MAJOR 0
#define TVM_FFI_VERSION_MINOR 1
#define TVM_FFI_VERSION_PATCH 14
// Defined by Ferrule's headers alone.
#define TVM_FFI_FERRULE 1

#ifdef _WIN32
#define TVM_FFI_DLL_EXPORT __declspec(dllexport)
#else
#define TVM_FFI_DLL_EXPORT __attribute__((visibility("default")))
#endif

#ifndef TVM_FFI_DLL
#if defined(_WIN32) && !defined(TVM_FFI_EXPORTS)
#define TVM_FFI_DLL __declspec(dllimport)
#else
#define TVM_FFI_DLL TVM_FFI_DLL_EXPORT
#endif
#endif

#ifdef _MSC_VER
#define TVM_FFI_WEAK __declspec(selectany)
#define TVM_FFI_ATTRIBUTE_PURE
#else
#define TVM_FFI_WEAK __attribute__((weak))
#define TVM_FFI_ATTRIBUTE_PURE __attribute__((pure))
#endif

#ifdef __cplusplus
#define TVM_FFI_INT32_ENUM(name) enum name : int32_t
extern "C" {
#else
#define TVM_FFI_INT32_ENUM(name) \
  typedef int32_t name;          \
  enum
#endif

// ---- Values ----

TVM_FFI_INT32_ENUM(TVMFFITypeIndex){
    kTVMFFIAny = -1,  // Describes fields; never tags a value.
    kTVMFFINone = 0,
    kTVMFFIInt = 1,
    kTVMFFIBool = 2,
    kTVMFFIFloat = 3,
    kTVMFFIOpaquePtr = 4,
    kTVMFFIDataType = 5,
    kTVMFFIDevice = 6,
    // The next four borrow, and belong in arguments only.
    kTVMFFIDLTensorPtr = 7,
    kTVMFFIRawStr = 8,
    kTVMFFIByteArrayPtr = 9,
    kTVMFFIObjectRValueRef = 10,  // Points to an owned handle that the callee may take.
    kTVMFFISmallStr = 11,
    kTVMFFISmallBytes = 12,
    kTVMFFIUnchanged = 13,  // A marker that only libraries built with Apache's headers use.
    // From here on, the payload is a handle that is not NULL.
    kTVMFFIStaticObjectBegin = 64,
    kTVMFFIObject = 64,
    kTVMFFIStr = 65,
    kTVMFFIBytes = 66,
    kTVMFFIError = 67,
    kTVMFFIFunction = 68,
    kTVMFFIShape = 69,
    kTVMFFITensor = 70,
    kTVMFFIArray = 71,
    kTVMFFIMap = 72,
    kTVMFFIModule = 73,
    kTVMFFIOpaquePyObject = 74,
    kTVMFFIList = 75,
    kTVMFFIDict = 76,
    kTVMFFIVisitInterrupt = 77,
    // An integer too wide for kTVMFFIInt. The cell is a `size_t` count and that many 64-bit words
    // of two's complement, lowest first and as few as possible.
    kTVMFFIBigInt = 78,
    kTVMFFIStaticObjectEnd,
    kTVMFFIDynObjectBegin = 128,
};

TVM_FFI_INT32_ENUM(TVMFFIObjectDeleterFlagBitMask){
    kTVMFFIObjectDeleterFlagBitMaskStrong = 1,  // Destroy the contents.
    kTVMFFIObjectDeleterFlagBitMaskWeak = 2,    // Free the memory.
    kTVMFFIObjectDeleterFlagBitMaskBoth = 3,
};

typedef void* TVMFFIObjectHandle;  // The address of a TVMFFIObject.

typedef struct {
  uint32_t major;
  uint32_t minor;
  uint32_t patch;
} TVMFFIVersion;

// Heads every object. The cell of a builtin type follows it.
typedef struct {
  // Strong count below, weak count above. The strong references together hold one weak one.
  uint64_t combined_ref_count;
  int32_t type_index;
  uint32_t __padding;
  union {
    void (*deleter)(void* self, int flags);
    int64_t __ensure_align;
  };
} TVMFFIObject;

// Unused bytes must be zero, because keys are hashed and compared as raw words.
typedef struct {
  int32_t type_index;
  union {
    uint32_t zero_padding;
    uint32_t small_str_len;
  };
  union {
    int64_t v_int64;
    uint64_t v_uint64;
    double v_float64;
    void* v_ptr;
    const char* v_c_str;
    TVMFFIObject* v_obj;
    DLDataType v_dtype;
    DLDevice v_device;
    char v_bytes[8];
  };
} TVMFFIAny;

typedef struct {
  const char* data;
  size_t size;
} TVMFFIByteArray;

typedef struct {
  const int64_t* data;
  size_t size;
} TVMFFIShapeCell;

typedef struct {
  void* data;  // Owned TVMFFIAny values.
  int64_t size;
  int64_t capacity;
  void (*data_deleter)(void*);  // NULL when `data` is part of the object.
} TVMFFISeqCell;

typedef struct {
  void* handle;
} TVMFFIOpaqueObjectCell;

// Precedes an object only if that object came from a TVMFFICustomAllocator.
typedef struct {
  void (*delete_space)(void* ptr);
} TVMFFIObjectAllocHeader;

typedef struct {
  void* (*allocate)(size_t size, size_t alignment, int32_t type_index, void* context);
  void* context;
} TVMFFICustomAllocator;

TVM_FFI_DLL void TVMFFIGetVersion(TVMFFIVersion* out);
TVM_FFI_DLL int TVMFFIObjectIncRef(TVMFFIObjectHandle object);
// Ignores NULL.
TVM_FFI_DLL int TVMFFIObjectDecRef(TVMFFIObjectHandle object);
// `type_index` must be kTVMFFIOpaquePyObject.
TVM_FFI_DLL int TVMFFIObjectCreateOpaque(void* handle, int32_t type_index, void (*deleter)(void*),
                                         TVMFFIObjectHandle* out);
// Only libraries built with Apache's 0.1.13 headers allocate through this hook.
TVM_FFI_DLL TVMFFICustomAllocator* TVMFFIGetCustomAllocator(void);
// Keeps the pointer. NULL restores the default.
TVM_FFI_DLL int TVMFFISetCustomAllocator(TVMFFICustomAllocator* allocator);
TVM_FFI_DLL int TVMFFIAnyViewToOwnedAny(const TVMFFIAny* view, TVMFFIAny* out);
TVM_FFI_DLL int TVMFFIStringFromByteArray(const TVMFFIByteArray* text, TVMFFIAny* out);
TVM_FFI_DLL int TVMFFIBytesFromByteArray(const TVMFFIByteArray* bytes, TVMFFIAny* out);
// From words as in kTVMFFIBigInt, of any number. The result is a kTVMFFIInt if it fits.
TVM_FFI_DLL int TVMFFIBigIntFromByteArray(const TVMFFIByteArray* words, TVMFFIAny* out);
// Borrows the words of a kTVMFFIInt or a kTVMFFIBigInt.
TVM_FFI_DLL TVMFFIByteArray TVMFFIBigIntGetContentByteArray(const TVMFFIAny* value);
TVM_FFI_DLL int TVMFFIDataTypeFromString(const TVMFFIByteArray* text, DLDataType* out);
// The result is always a kTVMFFIStr object.
TVM_FFI_DLL int TVMFFIDataTypeToString(const DLDataType* dtype, TVMFFIAny* out);
// Fills an empty slot by calling `init`, once however many threads ask. A failure can be retried.
TVM_FFI_DLL int TVMFFIHandleInitOnce(void** slot, int (*init)(void** result));
// Empties the slot, and calls `deinit` if it held something.
TVM_FFI_DLL int TVMFFIHandleDeinitOnce(void** slot, int (*deinit)(void* handle));

// ---- Errors ----

TVM_FFI_INT32_ENUM(TVMFFIBacktraceUpdateMode){
    kTVMFFIBacktraceUpdateModeReplace = 0,
    kTVMFFIBacktraceUpdateModeAppend = 1,
};

typedef struct {
  TVMFFIByteArray kind;
  TVMFFIByteArray message;
  // A line `  File "<path>", line <n>, in <function>` for each frame, innermost first.
  TVMFFIByteArray backtrace;
  void (*update_backtrace)(TVMFFIObjectHandle self, const TVMFFIByteArray* backtrace,
                           int32_t update_mode);
  TVMFFIObjectHandle cause_chain;    // An owned Error, or NULL.
  TVMFFIObjectHandle extra_context;  // An owned object, or NULL.
} TVMFFIErrorCell;

TVM_FFI_DLL void TVMFFIErrorSetRaised(TVMFFIObjectHandle error);
// Gives NULL if the slot is empty.
TVM_FFI_DLL void TVMFFIErrorMoveFromRaised(TVMFFIObjectHandle* out);
TVM_FFI_DLL void TVMFFIErrorSetRaisedFromCStr(const char* kind, const char* message);
// Joins the parts that are not NULL.
TVM_FFI_DLL void TVMFFIErrorSetRaisedFromCStrParts(const char* kind, const char** parts,
                                                   int32_t num_parts);
// These two fail only for lack of memory, and then leave the raised slot alone.
TVM_FFI_DLL int TVMFFIErrorCreate(const TVMFFIByteArray* kind, const TVMFFIByteArray* message,
                                  const TVMFFIByteArray* backtrace, TVMFFIObjectHandle* out);
TVM_FFI_DLL int TVMFFIErrorCreateWithCauseAndExtraContext(
    const TVMFFIByteArray* kind, const TVMFFIByteArray* message, const TVMFFIByteArray* backtrace,
    TVMFFIObjectHandle cause, TVMFFIObjectHandle context, TVMFFIObjectHandle* out);
// The current stack as text, valid until this thread asks again. `file`, `line` and `function`
// name the first frame, or are NULL.
TVM_FFI_DLL const TVMFFIByteArray* TVMFFIBacktrace(const char* file, int line, const char* function,
                                                   int cross_ffi_boundary);

// ---- Functions ----

// The caller sets `result` to None, and owns what it holds afterwards, on failure too.
typedef int (*TVMFFISafeCallType)(void* handle, const TVMFFIAny* args, int32_t num_args,
                                  TVMFFIAny* result);

typedef struct {
  TVMFFISafeCallType safe_call;
  void* cpp_call;  // The same parameters, but returns void and throws. May be NULL.
} TVMFFIFunctionCell;

TVM_FFI_DLL int TVMFFIFunctionCreate(void* self, TVMFFISafeCallType safe_call,
                                     void (*deleter)(void* self), TVMFFIObjectHandle* out);
TVM_FFI_DLL int TVMFFIFunctionCall(TVMFFIObjectHandle function, TVMFFIAny* args, int32_t num_args,
                                   TVMFFIAny* result);
// An unknown name succeeds and gives NULL.
TVM_FFI_DLL int TVMFFIFunctionGetGlobal(const TVMFFIByteArray* name, TVMFFIObjectHandle* out);
TVM_FFI_DLL int TVMFFIFunctionSetGlobal(const TVMFFIByteArray* name, TVMFFIObjectHandle function,
                                        int allow_override);

// ---- Tensors ----

// These two take over `from` on success only. A requirement of 0 is not checked.
TVM_FFI_DLL int TVMFFITensorFromDLPack(DLManagedTensor* from, int32_t require_alignment,
                                       int32_t require_contiguous, TVMFFIObjectHandle* out);
// A read-only tensor becomes an `ffi.ReadOnlyTensor`: the same cell under another type index.
TVM_FFI_DLL int TVMFFITensorFromDLPackVersioned(DLManagedTensorVersioned* from,
                                                int32_t require_alignment,
                                                int32_t require_contiguous,
                                                TVMFFIObjectHandle* out);
TVM_FFI_DLL int TVMFFITensorToDLPack(TVMFFIObjectHandle tensor, DLManagedTensor** out);
TVM_FFI_DLL int TVMFFITensorToDLPackVersioned(TVMFFIObjectHandle tensor,
                                              DLManagedTensorVersioned** out);
// A tensor described by `prototype` that keeps `source` alive. Bounds are not checked.
TVM_FFI_DLL int TVMFFITensorCreateUnsafeView(TVMFFIObjectHandle source, const DLTensor* prototype,
                                             TVMFFIObjectHandle* out);

// ---- Types and reflection ----

TVM_FFI_INT32_ENUM(TVMFFIFieldFlagBitMask){
    kTVMFFIFieldFlagBitMaskWritable = 0x1,
    kTVMFFIFieldFlagBitMaskHasDefault = 0x2,
    kTVMFFIFieldFlagBitMaskIsStaticMethod = 0x4,
    kTVMFFIFieldFlagBitMaskSEqHashIgnore = 0x8,
    kTVMFFIFieldFlagBitMaskSEqHashDefRecursive = 0x10,
    kTVMFFIFieldFlagBitMaskDefaultFromFactory = 0x20,
    kTVMFFIFieldFlagBitMaskReprOff = 0x40,
    kTVMFFIFieldFlagBitMaskCompareOff = 0x80,
    kTVMFFIFieldFlagBitMaskHashOff = 0x100,
    kTVMFFIFieldFlagBitMaskInitOff = 0x200,
    kTVMFFIFieldFlagBitMaskKwOnly = 0x400,
    kTVMFFIFieldFlagBitSetterIsFunctionObj = 0x800,
    kTVMFFIFieldFlagBitMaskSEqHashDefNonRecursive = 0x1000,
};

TVM_FFI_INT32_ENUM(TVMFFISEqHashKind){
    kTVMFFISEqHashKindUnsupported = 0,   kTVMFFISEqHashKindTreeNode = 1,
    kTVMFFISEqHashKindFreeVar = 2,       kTVMFFISEqHashKindDAGNode = 3,
    kTVMFFISEqHashKindConstTreeNode = 4, kTVMFFISEqHashKindUniqueInstance = 5,
};

TVM_FFI_INT32_ENUM(TVMFFIDefRegionKind){
    kTVMFFIDefRegionKindNone = 0,
    kTVMFFIDefRegionKindRecursive = 1,
    kTVMFFIDefRegionKindNonRecursive = 2,
};

// `field` is the handle plus the field's offset.
typedef int (*TVMFFIFieldGetter)(void* field, TVMFFIAny* result);
typedef int (*TVMFFIFieldSetter)(void* field, const TVMFFIAny* value);
// Makes a blank instance, whose fields the caller then sets.
typedef int (*TVMFFIObjectCreator)(TVMFFIObjectHandle* result);

typedef struct {
  TVMFFIByteArray name;
  TVMFFIByteArray doc;
  TVMFFIByteArray metadata;  // JSON.
  int64_t flags;
  int64_t size;
  int64_t alignment;
  int64_t offset;  // From the handle, which need not be the start of the C++ object.
  TVMFFIFieldGetter getter;
  void* setter;  // A TVMFFIFieldSetter, or a Function under ...SetterIsFunctionObj.
  TVMFFIAny default_value_or_factory;
  int32_t field_static_type_index;
} TVMFFIFieldInfo;

typedef struct {
  TVMFFIByteArray name;
  TVMFFIByteArray doc;
  TVMFFIByteArray metadata;  // JSON.
  int64_t flags;
  TVMFFIAny method;
} TVMFFIMethodInfo;

typedef struct {
  TVMFFIByteArray doc;
  TVMFFIObjectCreator creator;  // May be NULL.
  int32_t total_size;
  TVMFFISEqHashKind structural_eq_hash_kind;
} TVMFFITypeMetadata;

// The value for type t is data[t - begin_index]. None or out of range means absent.
typedef struct {
  const TVMFFIAny* data;
  int32_t size;
  int32_t begin_index;
} TVMFFITypeAttrColumn;

typedef struct TVMFFITypeInfo {
  int32_t type_index;
  int32_t type_depth;
  TVMFFIByteArray type_key;
  const struct TVMFFITypeInfo** type_ancestors;  // By depth, the root first.
  uint64_t type_key_hash;
  // The type's own members, without inherited ones.
  int32_t num_fields;
  int32_t num_methods;
  const TVMFFIFieldInfo* fields;
  const TVMFFIMethodInfo* methods;
  const TVMFFITypeMetadata* metadata;  // May be NULL.
} TVMFFITypeInfo;

// Returns the index. A negative `static_index` asks for a new one. A `parent_index` of -2 only
// looks, and returns -2 for an unknown key.
TVM_FFI_DLL int32_t TVMFFITypeGetOrAllocIndex(const TVMFFIByteArray* key, int32_t static_index,
                                              int32_t depth, int32_t child_slots,
                                              int32_t can_overflow, int32_t parent_index);
TVM_FFI_DLL int TVMFFITypeKeyToIndex(const TVMFFIByteArray* key, int32_t* out);
// The index must exist. The result stays at its address for good.
TVM_FFI_DLL TVM_FFI_ATTRIBUTE_PURE const TVMFFITypeInfo* TVMFFIGetTypeInfo(int32_t type_index);
TVM_FFI_DLL int TVMFFITypeRegisterField(int32_t type_index, const TVMFFIFieldInfo* field);
TVM_FFI_DLL int TVMFFITypeRegisterMethod(int32_t type_index, const TVMFFIMethodInfo* method);
TVM_FFI_DLL int TVMFFITypeRegisterMetadata(int32_t type_index, const TVMFFITypeMetadata* metadata);
// A `type_index` of 0 only creates the column.
TVM_FFI_DLL int TVMFFITypeRegisterAttr(int32_t type_index, const TVMFFIByteArray* name,
                                       const TVMFFIAny* value);
// NULL for an unknown name. The column stays at its address, but its `data` may move.
TVM_FFI_DLL const TVMFFITypeAttrColumn* TVMFFIGetTypeAttrColumn(const TVMFFIByteArray* name);
TVM_FFI_DLL int TVMFFIFunctionSetGlobalFromMethodInfo(const TVMFFIMethodInfo* info,
                                                      int allow_override);

#ifdef __cplusplus
}  // extern "C"

#define TVM_FFI_CELL_ACCESSOR(name, Cell)                                                  \
  inline Cell* name(TVMFFIObjectHandle object) {                                           \
    return static_cast<Cell*>(static_cast<void*>(static_cast<TVMFFIObject*>(object) + 1)); \
  }
TVM_FFI_CELL_ACCESSOR(TVMFFIBytesGetByteArrayPtr, TVMFFIByteArray)
TVM_FFI_CELL_ACCESSOR(TVMFFIErrorGetCellPtr, TVMFFIErrorCell)
TVM_FFI_CELL_ACCESSOR(TVMFFIFunctionGetCellPtr, TVMFFIFunctionCell)
TVM_FFI_CELL_ACCESSOR(TVMFFIOpaqueObjectGetCellPtr, TVMFFIOpaqueObjectCell)
TVM_FFI_CELL_ACCESSOR(TVMFFIShapeGetCellPtr, TVMFFIShapeCell)
TVM_FFI_CELL_ACCESSOR(TVMFFITensorGetDLTensorPtr, DLTensor)
#undef TVM_FFI_CELL_ACCESSOR

inline int32_t TVMFFIObjectGetTypeIndex(TVMFFIObjectHandle object) {
  return static_cast<TVMFFIObject*>(object)->type_index;
}

inline TVMFFIByteArray TVMFFISmallBytesGetContentByteArray(const TVMFFIAny* value) {
  return {value->v_bytes, value->small_str_len};
}

inline DLDevice TVMFFIDLDeviceFromIntPair(int32_t type, int32_t id) {
  return {static_cast<DLDeviceType>(type), id};
}
#endif

#undef TVM_FFI_INT32_ENUM
#endif  // TVM_FFI_C_API_H_
