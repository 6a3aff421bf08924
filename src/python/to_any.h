// From Python values to ABI values. Calls, callbacks, fields and containers all come through here.
#ifndef FERRULE_PYTHON_TO_ANY_H_
#define FERRULE_PYTHON_TO_ANY_H_

#include "python/frame.h"

namespace ferrule {

// None, a bool, a float or a small int: these own nothing and run no Python code.
TVM_FFI_INLINE bool ReadScalar(PyObject* value, TVMFFIAny* out) {
  if (PyLong_CheckExact(value)) {
    auto* number = reinterpret_cast<PyLongObject*>(value);
#if PY_VERSION_HEX >= 0x030C0000
    if (PyUnstable_Long_IsCompact(number) == 0) return false;
    *out = TaggedInt(kTVMFFIInt, PyUnstable_Long_CompactValue(number));
#else
    const Py_ssize_t digits = Py_SIZE(value);
    if (digits < -1 || digits > 1) return false;
    *out = TaggedInt(kTVMFFIInt, digits == 0 ? 0 : digits * int64_t{number->ob_digit[0]});
#endif
  } else if (PyFloat_CheckExact(value)) {
    TypeTraits<double>::CopyToAnyView(PyFloat_AS_DOUBLE(value), out);
  } else if (value == Py_None) {
    *out = TVMFFIAny{};
  } else if (PyBool_Check(value)) {
    *out = TaggedInt(kTVMFFIBool, static_cast<int64_t>(value == Py_True));
  } else {
    return false;
  }
  return true;
}

TVMFFIAny BorrowNonScalar(PyObject* value, Frame* frame);

// Valid while both `value` and the frame last.
TVM_FFI_INLINE void Borrow(PyObject* value, Frame* frame, TVMFFIAny* out) {
  if (!ReadScalar(value, out)) *out = BorrowNonScalar(value, frame);
}

// A value that may be kept. A view of a tensor is refused.
Any ToOwned(PyObject* value);
// The items of an iterable, in an Array that nothing else holds.
Any ToOwnedArray(PyObject* iterable);
// The items of a mapping or an iterable of pairs, in a Map or Dict that nothing else holds.
Any ToOwnedTable(PyObject* mapping, int32_t type_index);

}  // namespace ferrule
#endif  // FERRULE_PYTHON_TO_ANY_H_
