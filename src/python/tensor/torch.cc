// Checking a tensor through torch's Python methods costs microseconds, so its TensorImpl is read
// directly where that is known to be right. Nothing about torch's layout is taken on trust:
//
// - The offsets are found in probe tensors with known contents. If that fails, nothing is read.
// - The first tensor of each kind takes the slow way, through the checks and the exchange table.
//   The kind is recorded only if reading it directly gives the same tensor.
#include "python/tensor/torch.h"

#include "python/tensor/export.h"
#include "python/tensor/import.h"

namespace ferrule {
namespace {

constexpr const char* kHelpers = "tvm_ffi._torch";

// The run of c10::TensorImpl that starts at its sizes.
struct Geometry {
  static constexpr int kInlineDimensions = 5;
  int64_t ndim;
  union {
    const int64_t* outside;  // Sizes, then strides.
    int64_t inside[2 * kInlineDimensions];
  };
  int64_t storage_offset;
  int64_t numel;
  uint64_t format;  // The dtype, the device and the flags.
  uint64_t dispatch_keys;

  const int64_t* sizes() const { return ndim <= kInlineDimensions ? inside : outside; }
  const int64_t* strides() const {
    return ndim <= kInlineDimensions ? inside + kInlineDimensions : outside + ndim;
  }
};

// The run of c10::StorageImpl that starts at its data.
struct Memory {
  char* data;
  uint64_t deleter[2];  // A function and its context, in an order that the C++ library decides.
  uint64_t device;
  int64_t bytes;
  uint64_t flags;  // Bools, one of which says that the memory is copied on write.
};

// Offsets, each from the start of its object.
struct Layout {
  size_t impl;      // In the Python object.
  size_t storage;   // In the TensorImpl.
  size_t geometry;  // In the TensorImpl.
  size_t memory;    // In the StorageImpl.
  int deleter;      // In Memory::deleter.
};

// Everything but sizes and addresses that decides how a tensor is exported, and whether it may be.
struct Signature {
  uint64_t impl_class;
  uint64_t format;
  uint64_t dispatch_keys;
  uint64_t deleter;
  uint64_t memory_flags;

  bool operator==(const Signature& other) const {
    return ((impl_class ^ other.impl_class) | (format ^ other.format) |
            (dispatch_keys ^ other.dispatch_keys) | (deleter ^ other.deleter) |
            (memory_flags ^ other.memory_flags)) == 0;
  }
};

struct Kind {
  Signature signature;
  DLDevice device;
  DLDataType dtype;
  int32_t element_bytes;
};

constexpr size_t kKindSets = 128;
constexpr size_t kKindWays = 4;

struct Reader {
  enum class State { kUntried, kUsable, kUnusable } state;
  Layout layout;
  Kind kinds[kKindSets][kKindWays];
};
FERRULE_GIL_GUARDED Reader reader;

template <typename T>
const T& At(const void* base, size_t offset) {
  return *reinterpret_cast<const T*>(static_cast<const char*>(base) + offset);
}

struct Parts {
  const Geometry* geometry;
  const Memory* memory;
  Signature signature;
};

TVM_FFI_INLINE bool ReadParts(PyObject* tensor, const Layout& layout, Parts* parts) {
  const void* impl = At<const void*>(tensor, layout.impl);
  const void* storage = impl != nullptr ? At<const void*>(impl, layout.storage) : nullptr;
  if (storage == nullptr) return false;
  parts->geometry = &At<Geometry>(impl, layout.geometry);
  parts->memory = &At<Memory>(storage, layout.memory);
  parts->signature = {At<uint64_t>(impl, 0), parts->geometry->format,
                      parts->geometry->dispatch_keys, parts->memory->deleter[layout.deleter],
                      parts->memory->flags & 0x0101010101010101};
  return true;
}

auto& SetOf(const Signature& signature) {
  const uint64_t mixed =
      (signature.format ^ signature.dispatch_keys ^ signature.deleter) * 0x9E3779B97F4A7C15;
  return reader.kinds[(mixed >> 40) % kKindSets];
}

// Fills in `out`, whose shape and strides have room. False if the memory is absent or too small.
TVM_FFI_INLINE bool Describe(const Parts& parts, const Kind& kind, DLTensor* out) {
  const Geometry& geometry = *parts.geometry;
  const int64_t* sizes = geometry.sizes();
  const int64_t* strides = geometry.strides();
  int64_t last = geometry.storage_offset;
  for (int64_t i = 0; i < geometry.ndim; ++i) {
    out->shape[i] = sizes[i];
    out->strides[i] = strides[i];
    last += (sizes[i] - 1) * strides[i];
  }
  out->device = kind.device;
  out->dtype = kind.dtype;
  out->data = nullptr;
  if (geometry.numel == 0) return true;
  if (parts.memory->data == nullptr || (last + 1) * kind.element_bytes > parts.memory->bytes)
    return false;
  out->data = parts.memory->data + geometry.storage_offset * kind.element_bytes;
  return true;
}

// The offset of the first word that is `value`, or 0.
size_t FindWord(const void* object, size_t limit, uint64_t value) {
  for (size_t offset = 8; offset < limit; offset += 8) {
    if (At<uint64_t>(object, offset) == value) return offset;
  }
  return 0;
}

// `probe` is a tuple from `layout_probes`.
bool FindLayout(PyObject* probe, Layout* layout) {
  PyObject* tensor = nullptr;
  PyObject* sizes = nullptr;
  PyObject* strides = nullptr;
  unsigned long long impl, storage, keys, data, bytes, offset, numel, scalar_type;  // NOLINT
  ParseArgs(probe, "OKKKKKKKKOO", &tensor, &impl, &storage, &keys, &data, &bytes, &offset, &numel,
            &scalar_type, &sizes, &strides);
  layout->impl = FindWord(tensor, 40, impl);
  if (layout->impl == 0) return false;
  const void* impl_object = At<const void*>(tensor, layout->impl);
  layout->storage = FindWord(impl_object, 48, storage);
  if (layout->storage == 0) return false;
  layout->memory = FindWord(At<const void*>(impl_object, layout->storage), 40, data);
  const size_t keys_offset = FindWord(impl_object, 208, keys);
  if (layout->memory == 0 || keys_offset < offsetof(Geometry, dispatch_keys)) return false;
  layout->geometry = keys_offset - offsetof(Geometry, dispatch_keys);

  const auto& geometry = At<Geometry>(impl_object, layout->geometry);
  const auto& memory = At<Memory>(At<const void*>(impl_object, layout->storage), layout->memory);
  layout->deleter = memory.deleter[0] == data ? 1 : 0;
  constexpr uint64_t kCpuDevice = 0x01FF00;  // Type 0, index -1, present.
  const auto same = [&](const int64_t* values, PyObject* expected) {
    return PyObject_RichCompareBool(*IntegerTuple(values, geometry.ndim), expected, Py_EQ) == 1;
  };
  return memory.deleter[1 - layout->deleter] == data &&
         static_cast<uint64_t>(memory.bytes) == bytes &&
         static_cast<uint64_t>(geometry.storage_offset) == offset &&
         static_cast<uint64_t>(geometry.numel) == numel &&
         (geometry.format & 0xFFFFFFFFFF) == (kCpuDevice << 16 | scalar_type) &&
         geometry.ndim == PyTuple_Size(sizes) && same(geometry.sizes(), sizes) &&
         same(geometry.strides(), strides);
}

void Calibrate() {
  const Ref probes = CallHelper(kHelpers, "layout_probes");
  bool usable = PyTuple_GET_SIZE(*probes) != 0;
  Layout layout{};
  for (Py_ssize_t i = 0; usable && i < PyTuple_GET_SIZE(*probes); ++i) {
    usable = FindLayout(PyTuple_GET_ITEM(*probes, i), &layout);
  }
  reader.layout = layout;
  reader.state = usable ? Reader::State::kUsable : Reader::State::kUnusable;
}

// Records the tensor's kind, if reading it directly gives what torch has exported.
void Learn(PyObject* tensor, Loan* exported) {
  if (reader.state == Reader::State::kUntried) Calibrate();
  Parts parts{};
  if (reader.state != Reader::State::kUsable || !IsDirectAddressDevice(exported->device) ||
      !IsWritableTensor(HeaderOf(exported)) || !ReadParts(tensor, reader.layout, &parts) ||
      parts.geometry->ndim != exported->ndim) {
    return;
  }
  const Kind kind{parts.signature, exported->device, exported->dtype,
                  exported->dtype.bits * exported->dtype.lanes / 8};
  std::vector<int64_t> shape(exported->ndim);
  std::vector<int64_t> strides(exported->ndim);
  DLTensor read{nullptr, {}, exported->ndim, {}, shape.data(), strides.data(), 0};
  if (kind.element_bytes == 0 || !Describe(parts, kind, &read) || read.data != exported->data)
    return;
  for (int32_t i = 0; i < read.ndim; ++i) {
    if (shape[i] != exported->shape[i] || (shape[i] > 1 && strides[i] != exported->strides[i]))
      return;
  }
  auto& set = SetOf(kind.signature);
  std::copy_backward(std::begin(set), std::end(set) - 1, std::end(set));
  set[0] = kind;
}

// `x.data = y` and `x.set_(y)` would free the memory under a tensor that held only `x`.
void HoldStorage(Loan* loan) {
  loan->OwnObject(*CallMethod(loan->source(), FERRULE_NAME("untyped_storage")));
}

TVM_FFI_COLD Loan* ImportSlowly(PyObject* tensor, const DLPackExchangeAPI* table, Frame* frame) {
  const bool is_plain = CheckTorchTensor(tensor, *frame);
  Loan* loan = ImportThroughTable(tensor, table, frame);
  if (is_plain) {
    Learn(tensor, loan);
    loan->OwnObject(tensor, HoldStorage);
  }
  return loan;
}

int FallbackExport(void* tensor, DLManagedTensorVersioned** out) {
  Frame frame;
  const Ref capsule = CallHelper(kHelpers, "to_capsule", static_cast<PyObject*>(tensor));
  CheckStatus(TVMFFITensorToDLPackVersioned(HeaderOf(ImportCapsule(*capsule, &frame)), out));
  return 0;
}

int FallbackImport(DLManagedTensorVersioned* managed, void** out) {
  const Tensor tensor = Tensor::FromDLPackVersioned(managed);
  *out = CallHelper(kHelpers, "from_capsule", *ToCapsule(HandleOf(tensor), false)).release();
  return 0;
}

int FallbackStream(DLDeviceType type, int32_t index, void** out) {
  *out = ToAddress(*CallHelper(kHelpers, "current_stream", *Ref(PyLong_FromLong(type)),
                               *Ref(PyLong_FromLong(index))));
  return 0;
}

}  // namespace

bool CheckTorchTensor(PyObject* tensor, const Frame& frame) {
  const Ref defect = CallHelper(kHelpers, "find_defect", tensor);
  if (*defect != Py_None) frame.Refuse(PyExc_BufferError, {Utf8Of(*defect)});
  return *CallHelper(kHelpers, "is_plain", tensor) == Py_True;
}

Loan* ImportTorch(PyObject* tensor, const DLPackExchangeAPI* table, Frame* frame) {
  Parts parts;
  if (TVM_FFI_PREDICT_TRUE(reader.state == Reader::State::kUsable &&
                           ReadParts(tensor, reader.layout, &parts))) {
    for (const Kind& kind : SetOf(parts.signature)) {
      if (!(kind.signature == parts.signature)) continue;
      Loan* loan = frame->NewLoan(static_cast<int32_t>(parts.geometry->ndim));
      if (!Describe(parts, kind, loan)) break;
      loan->OwnObject(tensor, HoldStorage);
      return loan;
    }
  }
  return ImportSlowly(tensor, table, frame);
}

const DLPackExchangeAPI* TorchFallbackTable() {
  static const DLPackExchangeAPI table{{{DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION}, nullptr},
                                       nullptr,
                                       Entry<FallbackExport>::Call,
                                       Entry<FallbackImport>::Call,
                                       nullptr,
                                       Entry<FallbackStream>::Call};
  return &table;
}

}  // namespace ferrule
