#include "python/route.h"

#include <algorithm>

#include "python/tensor/torch.h"
#include "python/wrapper.h"

namespace ferrule {

FERRULE_GIL_GUARDED RouteCache route_cache;

namespace {

// The table has had this layout since DLPack 1.2.
constexpr uint32_t kFirstTableMinor = 2;
constexpr int kMaxTableChain = 64;

// Looks at the class as its instances would: not at its metaclass.
PyObject* Member(PyTypeObject* type, const char* name) {
  PyObject* member = _PyType_Lookup(type, *Ref(PyUnicode_InternFromString(name)));
  return member == Py_None ? nullptr : member;
}

// A framework that has not been imported has no instances.
bool DerivesFrom(PyTypeObject* type, const char* module, const char* name) {
  const Ref base = FindLoaded(module, name);
  return base && PyType_Check(*base) &&
         Check(PyObject_IsSubclass(reinterpret_cast<PyObject*>(type), *base)) != 0;
}

bool KeepsDLPackOf(PyTypeObject* type, const char* module, const char* name) {
  return DerivesFrom(type, module, name) &&
         Member(type, "__dlpack__") ==
             Member(reinterpret_cast<PyTypeObject*>(*FindLoaded(module, name)), "__dlpack__");
}

bool TablesAreSkipped() {
  const char* setting = std::getenv("TVM_FFI_SKIP_DLPACK_C_EXCHANGE_API");
  return setting != nullptr && std::string_view(setting) == "1";
}

Route TorchRoute(const DLPackExchangeAPI* table) {
  if (table == nullptr) return {Via::kTorch, TorchFallbackTable()};
  const bool is_torchs = table == FindExchangeTable(*FindLoaded("torch", "Tensor"));
  return {is_torchs ? Via::kTorch : Via::kTorchOwnTable, table};
}

// The first test that holds decides.
Via ChooseWithoutTable(PyTypeObject* type) {
  const auto is = [type](PyTypeObject* base) { return PyType_IsSubtype(type, base) != 0; };
  const auto has = [type](const char* name) { return Member(type, name) != nullptr; };
  if (has("__cuda_stream__")) return Via::kCudaStream;
  if (DerivesFrom(type, "cuda.bindings.driver", "CUstream")) return Via::kDriverStream;
  if (KeepsDLPackOf(type, "numpy", "ndarray")) return Via::kNumpy;
  if (KeepsDLPackOf(type, "jax._src.array", "ArrayImpl")) return Via::kJax;
  // NumPy's scalars are numbers, though newer ones can export themselves as tensors.
  const bool is_scalar = DerivesFrom(type, "numpy", "generic");
  if (has("__dlpack__") && !is_scalar) return Via::kDLPack;
  const auto named = [=](std::string_view start) {
    return is_scalar && std::string_view(type->tp_name).rfind(start, 0) == 0;
  };
  if (named("ml_dtypes.int") || named("ml_dtypes.uint")) return Via::kInteger;
  if (named("ml_dtypes.float") || named("ml_dtypes.bfloat")) return Via::kReal;
  if (is(&PyBool_Type) || DerivesFrom(type, "numpy", "bool_")) return Via::kBool;
  if (is(&PyLong_Type) || DerivesFrom(type, "numbers", "Integral")) return Via::kInteger;
  if (is(&PyFloat_Type) || DerivesFrom(type, "numbers", "Real")) return Via::kReal;
  if (is(types.data_type)) return Via::kDataType;
  if (is(types.device)) return Via::kDevice;
  if (is(types.shape_class)) return Via::kShape;
  if (is(types.string)) return Via::kNativeString;
  if (is(types.bytes_class)) return Via::kNativeBytes;
  if (is(&PyUnicode_Type)) return Via::kString;
  if (is(&PyBytes_Type) || is(&PyByteArray_Type)) return Via::kBytes;
  if (is(&PyTuple_Type) || is(&PyList_Type)) return Via::kSequence;
  if (is(&PyDict_Type)) return Via::kDict;
  if (DerivesFrom(type, "ctypes", "c_void_p")) return Via::kVoidPointer;
  if (has("__tvm_ffi_opaque_ptr__")) return Via::kPointerProtocol;
  if (is(&PyType_Type)) return Via::kClass;
  if (type->tp_call != nullptr) return Via::kCallable;
  if (DerivesFrom(type, "torch", "dtype")) return Via::kTorchDType;
  if (DerivesFrom(type, "torch", "device")) return Via::kTorchDevice;
  if (DerivesFrom(type, "numpy", "dtype")) return Via::kNumpyDType;
  if (has("__dlpack_data_type__")) return Via::kDTypeProtocol;
  if (has("__dlpack_device__")) return Via::kDeviceProtocol;
  if (has("__tvm_ffi_int__")) return Via::kIntProtocol;
  if (has("__tvm_ffi_float__")) return Via::kFloatProtocol;
  if (has("__tvm_ffi_value__")) return Via::kValueProtocol;
  if (is(reinterpret_cast<PyTypeObject*>(PyExc_Exception))) return Via::kException;
  if (is(types.convertible_class)) return Via::kConvertible;
  if (is(&PyMemoryView_Type) || DerivesFrom(type, "array", "array")) return Via::kBuffer;
  return Via::kOpaque;
}

Route Choose(PyTypeObject* type) {
  const auto is = [type](PyTypeObject* base) { return PyType_IsSubtype(type, base) != 0; };
  if (is(types.tensor)) return {Via::kTensor, nullptr};
  if (is(types.sequence) || is(types.table)) return {Via::kContainer, nullptr};
  if (is(types.wrapper)) return {Via::kWrapper, nullptr};
  if (is(types.rvalue_class)) return {Via::kRValue, nullptr};
  if (Member(type, "__tvm_ffi_object__") != nullptr) return {Via::kObjectProtocol, nullptr};

  const DLPackExchangeAPI* table =
      TablesAreSkipped() ? nullptr : FindExchangeTable(reinterpret_cast<PyObject*>(type));
  if (DerivesFrom(type, "torch", "Tensor")) return TorchRoute(table);
  if (table == nullptr) return {ChooseWithoutTable(type), nullptr};
  // The borrowing entry is quicker but has no flags, so it serves only a framework that is known
  // to have no read-only tensors.
  const bool borrows =
      table->dltensor_from_py_object_no_sync != nullptr && DerivesFrom(type, "paddle", "Tensor");
  return {borrows ? Via::kPaddle : Via::kTable, table};
}

}  // namespace

const DLPackExchangeAPI* FindExchangeTable(PyObject* type) {
  Ref attribute = FindAttribute(type, FERRULE_NAME("__dlpack_c_exchange_api__"));
  if (!attribute) attribute = FindAttribute(type, FERRULE_NAME("__c_dlpack_exchange_api__"));
  if (!attribute || *attribute == Py_None) return nullptr;

  void* address = nullptr;
  if (PyCapsule_IsValid(*attribute, "dlpack_exchange_api") != 0) {
    address = PyCapsule_GetPointer(*attribute, "dlpack_exchange_api");
  } else if (PyLong_CheckExact(*attribute)) {
    address = ToAddress(*attribute);
  }
  if (address == nullptr) {
    Raise(PyExc_ValueError,
          "the DLPack exchange table of %R must be a capsule named 'dlpack_exchange_api' or an "
          "address, not %R",
          type, *attribute);
  }
  const auto* header = static_cast<const DLPackExchangeAPIHeader*>(address);
  const DLPackVersion offered = header->version;
  for (int i = 0; header != nullptr && i < kMaxTableChain; header = header->prev_api, ++i) {
    if (header->version.major != DLPACK_MAJOR_VERSION || header->version.minor < kFirstTableMinor)
      continue;
    const auto* table = reinterpret_cast<const DLPackExchangeAPI*>(header);
    if (table->managed_tensor_from_py_object_no_sync != nullptr) return table;
  }
  if (FindAttribute(type, FERRULE_NAME("__dlpack__"))) return nullptr;
  Raise(
      PyExc_BufferError,
      "the DLPack exchange table of %R has version %u.%u, and there is no usable one of version 1",
      type, offered.major, offered.minor);
}

void RememberRoute(PyTypeObject* type, Route route) {
  Member(type, "__class__");  // A look-up gives the class a version if it has none.
  const unsigned version = VersionOf(type);
  if (version == 0) return;
  auto& set = route_cache.entries[version % RouteCache::kSets];
  std::copy_backward(std::begin(set), std::end(set) - 1, std::end(set));
  set[0] = {type, version, route.via, route.framework};
}

Route LearnRoute(PyTypeObject* type) {
  const Route route = Choose(type);
  RememberRoute(type, route);
  return route;
}

}  // namespace ferrule
