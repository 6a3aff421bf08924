#include "python/types/data_type.h"

#include "python/module_parts.h"
#include "python/to_any.h"

namespace ferrule {
namespace {

// The start of PyArray_Descr, which NumPy's ABI fixes for both versions 1 and 2.
struct NumpyDType {
  PyObject_HEAD
  PyTypeObject* scalar_type;
  char kind;
  char letter;
  char byte_order;
  char unused;
  int number;
};
constexpr char kSwappedOrder = TVM_FFI_IO_NO_ENDIAN_SWAP ? '>' : '<';
constexpr int kFirstUserNumber = 256;

// Remembers a few objects, each with its dtype, and keeps them alive.
struct Remembered {
  PyObject* object;
  DLDataType dtype;
};
constexpr size_t kRememberedCount = 256;
size_t Place(uint64_t key) { return key * 0x9E3779B97F4A7C15 >> 56; }
void Remember(Remembered* place, PyObject* object, DLDataType dtype) {
  place->dtype = dtype;
  Py_XSETREF(place->object, NewRef(object));
}

// Frameworks spell their dtypes as we do, so the runtime's table serves them all.
DLDataType ParseForeign(std::string_view name, PyObject* dtype, PyObject* error_type) {
  const TVMFFIByteArray text = ToByteArray(name);
  DLDataType parsed{};
  const bool known = TVMFFIDataTypeFromString(&text, &parsed) == 0;
  if (known && parsed.code != kDLOpaqueHandle) return parsed;
  if (!known) MoveFromSafeCallRaised();
  Raise(error_type, "%R has no DLPack dtype", dtype);
}

TVM_FFI_COLD DLDataType ParseNumpy(PyObject* dtype, PyObject* error_type) {
  const auto* fields = reinterpret_cast<const NumpyDType*>(dtype);
  if (fields->byte_order == kSwappedOrder)
    Raise(error_type, "%R is not in the machine's byte order", dtype);
  // NumPy's float128 is the C long double, which is not IEEE's.
  const bool is_long =
      fields->number < kFirstUserNumber && (fields->letter == 'g' || fields->letter == 'G');
  const Ref name(PyObject_GetAttr(dtype, FERRULE_NAME("name")));
  return ParseForeign(is_long ? "" : Utf8Of(*name), dtype, error_type);
}

Ref Create(PyTypeObject* type, const Ref& spelling, DLDataType dtype) {
  Ref self = Recast(&PyUnicode_Type, type, spelling);
  reinterpret_cast<DataTypeObject*>(*self)->dtype = dtype;
  return self;
}

Ref New(PyTypeObject* type, PyObject* args, PyObject* kwargs) {
  PyObject* content = nullptr;
  ParseKeywords(args, kwargs, "O:dtype", {"content", nullptr}, &content);
  if (!PyUnicode_Check(content)) {  // Another framework's dtype keeps its meaning.
    TVMFFIAny converted;
    Frame frame;
    Borrow(content, &frame, &converted);
    if (converted.type_index == kTVMFFIDataType) {
      return Create(type, Decode(ViewOf(DLDataTypeToString(converted.v_dtype))), converted.v_dtype);
    }
  }
  const Ref spelling(PyObject_Str(content));
  return Create(type, spelling, ParseDType(Utf8Of(*spelling)));
}

Ref FromTripleMethod(PyObject* /*unused*/, PyObject* triple) {
  return NewDataType(FromTriple(triple));
}

}  // namespace

Ref NewDataType(DLDataType dtype) {
  static FERRULE_GIL_GUARDED Remembered recent[kRememberedCount];
  Remembered* place = recent + Place(Disown(dtype).v_uint64);
  if (place->object != nullptr && place->dtype == dtype &&
      Py_TYPE(place->object) == types.dtype_class) {
    return Ref::Borrow(place->object);
  }
  Ref object = Create(types.dtype_class, Decode(ViewOf(DLDataTypeToString(dtype))), dtype);
  if (dtype.code < kDLExtCustomBegin) Remember(place, *object, dtype);
  return object;
}

DLDataType FromTorchDType(PyObject* dtype) {
  static FERRULE_GIL_GUARDED Remembered recent[kRememberedCount];
  Remembered* place = recent + Place(reinterpret_cast<uintptr_t>(dtype));
  if (TVM_FFI_PREDICT_TRUE(place->object == dtype)) return place->dtype;
  const Ref text(PyObject_Str(dtype));
  const std::string_view name = Utf8Of(*text);
  const DLDataType parsed = ParseForeign(name.substr(name.find('.') + 1), dtype, PyExc_ValueError);
  Remember(place, dtype, parsed);
  return parsed;
}

DLDataType FromNumpyDType(PyObject* dtype, PyObject* error_type) {
  constexpr unsigned kNumbers = 2 * kFirstUserNumber;
  static FERRULE_GIL_GUARDED DLDataType by_number[kNumbers];
  const auto* fields = reinterpret_cast<const NumpyDType*>(dtype);
  const auto number = static_cast<unsigned>(fields->number);
  if (number >= kNumbers || fields->byte_order == kSwappedOrder)
    return ParseNumpy(dtype, error_type);
  if (by_number[number].lanes == 0) by_number[number] = ParseNumpy(dtype, error_type);
  return by_number[number];
}

DLDataType FromTriple(PyObject* triple) {
  const Ref parts(PySequence_Tuple(triple));
  if (PyTuple_GET_SIZE(*parts) != 3)
    Raise(PyExc_ValueError, "a dtype is (code, bits, lanes), not %R", triple);
  return {
      static_cast<uint8_t>(ToInteger(PyTuple_GET_ITEM(*parts, 0), 0, UINT8_MAX, "a dtype's code")),
      static_cast<uint8_t>(ToInteger(PyTuple_GET_ITEM(*parts, 1), 0, UINT8_MAX, "a dtype's bits")),
      static_cast<uint16_t>(
          ToInteger(PyTuple_GET_ITEM(*parts, 2), INT16_MIN, UINT16_MAX, "a dtype's lanes"))};
}

Ref FindScalarDType(PyObject* type) {
  const Ref numpy_dtype = FindLoaded("numpy", "dtype");
  if (!numpy_dtype) return {};
  // JAX's scalar types, such as `jax.numpy.float32`, are not NumPy's but have a metaclass.
  const Ref jax_scalar = FindLoaded("jax.numpy", "float32");
  const bool is_scalar =
      Check(PyObject_IsSubclass(type, *FindLoaded("numpy", "generic"))) != 0 ||
      (jax_scalar && Py_TYPE(type) == Py_TYPE(*jax_scalar) && Py_TYPE(type) != &PyType_Type);
  return is_scalar ? CallObject(*numpy_dtype, type) : Ref();
}

void AddDataType(PyObject* module) {
  constexpr Py_ssize_t kStart = offsetof(DataTypeObject, dtype);
  static PyMemberDef members[] = {
      {"type_code", T_UBYTE, kStart + offsetof(DLDataType, code), READONLY, nullptr},
      {"bits", T_UBYTE, kStart + offsetof(DLDataType, bits), READONLY, nullptr},
      {"lanes", T_SHORT, kStart + offsetof(DLDataType, lanes), READONLY, nullptr},
      {}};
  static PyMethodDef methods[] = {
      Method<FromTripleMethod>("from_dlpack_data_type", METH_O | METH_STATIC,
                               "The dtype with this (code, bits, lanes)."),
      {}};
  types.data_type = AddType(
      module, "tvm_ffi.core.DataType", sizeof(DataTypeObject), 0,
      {Slot<New>(Py_tp_new), {Py_tp_members, members}, {Py_tp_methods, methods}}, &PyUnicode_Type);
}

}  // namespace ferrule
