#include "python/from_any.h"

#include "python/tensor/export.h"
#include "python/tensor/loan.h"
#include "python/types/data_type.h"
#include "python/types/device.h"
#include "python/types/string.h"

namespace ferrule {
namespace {

Ref PlainBytes(const TVMFFIAny& value) {
  const std::string_view bytes = OwnedText(value);
  return Ref(PyBytes_FromStringAndSize(bytes.data(), static_cast<Py_ssize_t>(bytes.size())));
}

Ref VoidPointer(void* address) {
  // ctypes is imported only by those who meet a pointer.
  static std::atomic<PyObject*> type{nullptr};
  if (type == nullptr)
    type = Check(PyObject_GetAttrString(*Ref(PyImport_ImportModule("ctypes")), "c_void_p"));
  return CallObject(type.load(), *Ref(PyLong_FromVoidPtr(address)));
}

Ref FromObject(Any value, const DLPackExchangeAPI* framework) {
  TVMFFIObject* handle = RawOf(value).v_obj;
  switch (value.type_index()) {
    case kTVMFFIStr:
      return NativeString(std::move(value));
    case kTVMFFIBytes:
      return Attach(Recast(&PyBytes_Type, types.bytes_class, PlainBytes(RawOf(value))), value);
    case kTVMFFIShape: {
      const TVMFFIShapeCell* shape = TVMFFIShapeGetCellPtr(handle);
      return Attach(
          Recast(&PyTuple_Type, types.shape_class, IntegerTuple(shape->data, shape->size)), value);
    }
    case kTVMFFIOpaquePyObject:
      return Ref::Borrow(static_cast<PyObject*>(TVMFFIOpaqueObjectGetCellPtr(handle)->handle));
    case kTVMFFITensor:
      Loan::SecureIfLent(handle);
      if (Ref tensor = framework != nullptr ? ToFramework(handle, framework) : Ref()) return tensor;
      break;
    case kTVMFFIArray:
    case kTVMFFIList:
    case kTVMFFIMap:
    case kTVMFFIDict: {
      Ref container = Wrap(std::move(value));
      AsWrapper<ContainerWrapper>(*container)->framework = framework;
      return container;
    }
    default:
      break;
  }
  return Wrap(std::move(value));
}

Ref FromPlain(const TVMFFIAny& value) {
  switch (value.type_index) {
    case kTVMFFIBool:
      return Ref::Borrow(value.v_int64 != 0 ? Py_True : Py_False);
    case kTVMFFISmallStr:
      return Decode(OwnedText(value));
    case kTVMFFISmallBytes:
      return PlainBytes(value);
    case kTVMFFIOpaquePtr:
      return VoidPointer(value.v_ptr);
    case kTVMFFIDataType:
      return NewDataType(value.v_dtype);
    case kTVMFFIDevice:
      return NewDevice(value.v_device);
    case kTVMFFIDLTensorPtr:
      Raise(PyExc_ValueError,
            "native code has stored a borrowed view of a tensor, which may be gone");
    default:
      Raise(PyExc_ValueError, "a value with the type index %d is not owned, and has no Python form",
            value.type_index);
  }
}

}  // namespace

PyObject* NewView(void* tensor) {
  auto* wrapper = Allocate<TensorWrapper>(ClassOf(kTVMFFITensor));
  wrapper->view = static_cast<DLTensor*>(tensor);
  return reinterpret_cast<PyObject*>(wrapper);
}

PyObject* NonScalarToPython(TVMFFIAny value, const DLPackExchangeAPI* framework) {
  return (HoldsObject(value) ? FromObject(Own(value), framework) : FromPlain(value)).release();
}

}  // namespace ferrule
