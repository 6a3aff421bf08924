// NumPy arrays and Python buffers. NumPy's own export is slower than reading its struct, and
// refuses the dtypes of ml_dtypes.
#include "python/tensor/import.h"
#include "python/types/data_type.h"

namespace ferrule {
namespace {

// The start of PyArrayObject, which NumPy's ABI fixes for both versions 1 and 2.
struct NumpyArray {
  PyObject_HEAD
  char* data;
  int ndim;
  Py_ssize_t* shape;
  Py_ssize_t* strides;
  PyObject* base;
  PyObject* dtype;
  int flags;
};
constexpr int kNumpyWriteable = 0x400;

// The element size is a power of two. Strides are in bytes.
TVM_FFI_INLINE Loan* Lend(PyObject* owner, void* data, DLDataType dtype, int ndim,
                          const Py_ssize_t* shape, const Py_ssize_t* strides, bool writable,
                          Frame* frame) {
  Loan* loan = frame->NewLoan(ndim);
  loan->OwnObject(owner);
  loan->data = data;
  loan->device = {kDLCPU, 0};
  loan->dtype = dtype;
  const int64_t size = dtype.bits / 8;
  const int shift = __builtin_ctzll(size);
  for (int i = 0; i < ndim; ++i) {
    loan->shape[i] = shape[i];
    loan->strides[i] = strides[i] >> shift;
    if (TVM_FFI_PREDICT_FALSE((strides[i] & (size - 1)) != 0) && shape[i] > 1) {
      frame->Refuse(PyExc_BufferError,
                    {"the array's strides are not multiples of its element size"});
    }
  }
  if (!writable) loan->SetAccess(Access::kReadOnly);
  return loan;
}

// `format` is in the notation of the struct module.
DLDataType BufferDType(const Py_buffer& buffer, const Frame& frame) {
  std::string_view format = buffer.format;
  if (format.find_first_of(TVM_FFI_IO_NO_ENDIAN_SWAP ? "@=<" : "@=>!") == 0)
    format.remove_prefix(1);
  const auto of = [&buffer](DLDataTypeCode code) {
    return DLDataType{static_cast<uint8_t>(code), static_cast<uint8_t>(buffer.itemsize * 8), 1};
  };
  const auto among = [format](std::string_view letters) {
    return format.size() == 1 && letters.find(format[0]) != letters.npos;
  };
  if (among("bhilqn")) return of(kDLInt);
  if (among("BHILQNc")) return of(kDLUInt);
  if (among("efd")) return of(kDLFloat);
  if (format == "?") return of(kDLBool);
  if (format == "Zf" || format == "Zd") return of(kDLComplex);
  frame.Refuse(PyExc_BufferError, {"the buffer format '", buffer.format, "' has no DLPack dtype"});
}

}  // namespace

Loan* ImportNumpy(PyObject* array, Frame* frame) {
  const auto* fields = reinterpret_cast<const NumpyArray*>(array);
  const DLDataType dtype = FromNumpyDType(fields->dtype, PyExc_BufferError);
  if (TVM_FFI_PREDICT_FALSE(dtype.bits < 8)) {
    frame->Refuse(PyExc_BufferError,
                  {"NumPy gives each ", ViewOf(DLDataTypeToString(dtype)),
                   " a whole byte, but DLPack packs them: pack the values into uint8"});
  }
  return Lend(array, fields->data, dtype, fields->ndim, fields->shape, fields->strides,
              (fields->flags & kNumpyWriteable) != 0, frame);
}

Loan* ImportBuffer(PyObject* exporter, Frame* frame) {
  // A view of our own stops the exporter from resizing, even if the caller releases theirs.
  const Ref view(PyMemoryView_FromObject(exporter));
  const Py_buffer& buffer = *PyMemoryView_GET_BUFFER(*view);
  if (buffer.suboffsets != nullptr) frame->Refuse(PyExc_BufferError, {"the buffer is indirect"});
  return Lend(*view, buffer.buf, BufferDType(buffer, *frame), buffer.ndim, buffer.shape,
              buffer.strides, buffer.readonly == 0, frame);
}

}  // namespace ferrule
