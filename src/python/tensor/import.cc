#include "python/tensor/import.h"

#include "python/tensor/torch.h"

namespace ferrule {
namespace {

// Takes over `managed`, on failure too.
template <typename Managed>
Loan* Adopt(Managed* managed, Frame* frame) {
  const DLTensor& source = managed->dl_tensor;
  Access access = Access::kWritable;
  try {
    if constexpr (std::is_same_v<Managed, DLManagedTensorVersioned>) {
      CheckVersionAndFlags(*managed);
      // Writes to a copy would be lost.
      if ((managed->flags & (DLPACK_FLAG_BITMASK_READ_ONLY | DLPACK_FLAG_BITMASK_IS_COPIED)) != 0) {
        access = Access::kReadOnly;
      }
    }
    CheckDescriptor(source);
  } catch (...) {
    if (managed->deleter != nullptr) managed->deleter(managed);
    throw;
  }
  Loan* loan = frame->NewLoan(source.ndim);
  loan->OwnManaged(managed);
  loan->Describe(source);
  loan->SetAccess(access);
  return loan;
}

DLManagedTensorVersioned* ExportThroughTable(PyObject* value, const DLPackExchangeAPI* table) {
  DLManagedTensorVersioned* managed = nullptr;
  if (table->managed_tensor_from_py_object_no_sync(value, &managed) == 0 && managed != nullptr)
    return managed;
  if (PyErr_Occurred() != nullptr) throw PythonError();
  Raise(PyExc_BufferError, "the DLPack exchange table of %s gave no tensor",
        Py_TYPE(value)->tp_name);
}

Loan* ImportPaddle(PyObject* value, const DLPackExchangeAPI* table, Frame* frame) {
  // The table crashes on a tensor that has lost its memory, which `__dlpack__` refuses.
  if (*CallMethod(value, FERRULE_NAME("_is_initialized")) != Py_True) {
    return ImportThroughMethod(value, Via::kPaddle, frame);
  }
  DLTensor source;
  if (table->dltensor_from_py_object_no_sync(value, &source) != 0) throw PythonError();
  CheckDescriptor(source);
  Loan* loan = frame->NewLoan(source.ndim);
  loan->Describe(source);
  loan->OwnObject(value, [](Loan* kept) {
    kept->OwnManaged(ExportThroughTable(kept->source(), Check(RouteOf(kept->source()).framework)));
  });
  return loan;
}

// JAX's `__dlpack__` spends most of its time in Python, checking that the array is on one device.
// Where that is evident, jaxlib's exporter is called directly.
Loan* ImportJax(PyObject* array, Frame* frame) {
  struct Shortcut {
    PyObject* exporter;
    PyObject* single_device;
  };
  static FERRULE_GIL_GUARDED Shortcut shortcut{};
  if (TVM_FFI_PREDICT_FALSE(shortcut.single_device == nullptr)) {
    shortcut = {FindLoaded("jaxlib._jax", "buffer_to_dlpack_managed_tensor").release(),
                FindLoaded("jax.sharding", "SingleDeviceSharding").release()};
  }
  Ref capsule;
  if (shortcut.exporter != nullptr) {
    const Ref sharding(PyObject_GetAttr(array, FERRULE_NAME("sharding")));
    if (reinterpret_cast<PyObject*>(Py_TYPE(*sharding)) == shortcut.single_device) {
      // Like `__dlpack__`, export an alias: jaxlib aborts if an exported array is deleted.
      const Ref alias =
          Ref::Maybe(PyObject_CallMethodNoArgs(array, FERRULE_NAME("_fully_replicated_shard")));
      if (alias) capsule = Ref::Maybe(PyObject_CallOneArg(shortcut.exporter, *alias));
      if (!capsule) PyErr_Clear();  // The public method will say why, or do better.
    }
  }
  Loan* loan =
      capsule ? ImportCapsule(*capsule, frame) : ImportThroughMethod(array, Via::kJax, frame);
  // JAX has no way to say in its export that arrays never change.
  HeaderOf(loan)->type_index = kTVMFFITensor;
  loan->SetAccess(Access::kImmutable);
  return loan;
}

void UseTableStream(const DLPackExchangeAPI* table, DLDevice device, Frame* frame) {
  if (table->current_work_stream == nullptr) return;
  if (table->current_work_stream(device.device_type, device.device_id, &frame->stream) == 0) {
    frame->stream_device = device;
    return;
  }
  // Other devices may have no streams. On these, running on the wrong one would be a race.
  if (device.device_type != kDLCUDA && device.device_type != kDLROCM) return PyErr_Clear();
  if (PyErr_Occurred() != nullptr) throw PythonError();
  frame->Refuse(PyExc_RuntimeError,
                {"the framework did not give its stream for ", DeviceText(device)});
}

TVM_FFI_NO_INLINE void ChooseStream(PyObject* value, const DLPackExchangeAPI* table,
                                    DLDevice device, Frame* frame) {
  if (table != nullptr) return UseTableStream(table, device, frame);
  PyObject* method = FERRULE_NAME("__tvm_ffi_env_stream__");
  if (_PyType_Lookup(Py_TYPE(value), method) == nullptr) return;
  frame->stream = ToAddress(*CallMethod(value, method));
  frame->stream_device = device;
}

TVM_FFI_INLINE Loan* Import(PyObject* value, Route route, Frame* frame) {
  switch (route.via) {
    case Via::kTorch:
      return ImportTorch(value, route.framework, frame);
    case Via::kNumpy:
      return ImportNumpy(value, frame);
    case Via::kTorchOwnTable:
      CheckTorchTensor(value, *frame);
      [[fallthrough]];
    case Via::kTable:
      return ImportThroughTable(value, route.framework, frame);
    case Via::kPaddle:
      return ImportPaddle(value, route.framework, frame);
    case Via::kJax:
      return ImportJax(value, frame);
    case Via::kBuffer:
      return ImportBuffer(value, frame);
    default:
      return ImportThroughMethod(value, route.via, frame);
  }
}

}  // namespace

Loan* ImportTensor(PyObject* value, Route route, Frame* frame) {
  Loan* loan = Import(value, route, frame);
  if (route.framework != nullptr) frame->framework = route.framework;
  if (loan->device.device_type != kDLCPU && !frame->has_stream()) {
    ChooseStream(value, route.framework, loan->device, frame);
  }
  return loan;
}

Loan* ImportThroughTable(PyObject* value, const DLPackExchangeAPI* table, Frame* frame) {
  return Adopt(ExportThroughTable(value, table), frame);
}

Loan* ImportThroughMethod(PyObject* value, Via via, Frame* frame) {
  PyObject* method = FERRULE_NAME("__dlpack__");
  if (via != Via::kLegacyDLPack) {
    static PyObject* const version =
        Py_BuildValue("(ii)", DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION);
    static PyObject* const keywords = PyTuple_Pack(1, FERRULE_NAME("max_version"));
    PyObject* args[] = {value, version};
    PyObject* capsule = PyObject_VectorcallMethod(method, args, 1, keywords);
    if (capsule != nullptr || PyErr_ExceptionMatches(PyExc_TypeError) == 0)
      return ImportCapsule(*Ref(capsule), frame);
    PyErr_Clear();
  }
  const Ref capsule = CallMethod(value, method);
  if (via == Via::kDLPack) RememberRoute(Py_TYPE(value), {Via::kLegacyDLPack, nullptr});
  return ImportCapsule(*capsule, frame);
}

Loan* ImportCapsule(PyObject* capsule, Frame* frame) {
  if (PyCapsule_IsValid(capsule, "dltensor_versioned") != 0) {
    void* managed = PyCapsule_GetPointer(capsule, "dltensor_versioned");
    PyCapsule_SetName(capsule, "used_dltensor_versioned");
    return Adopt(static_cast<DLManagedTensorVersioned*>(managed), frame);
  }
  if (PyCapsule_IsValid(capsule, "dltensor") != 0) {
    void* managed = PyCapsule_GetPointer(capsule, "dltensor");
    PyCapsule_SetName(capsule, "used_dltensor");
    return Adopt(static_cast<DLManagedTensor*>(managed), frame);
  }
  frame->Refuse(
      PyExc_TypeError,
      {"expected a DLPack producer or an unused DLPack capsule, but got a ",
       PyCapsule_CheckExact(capsule) ? "used or foreign capsule" : Py_TYPE(capsule)->tp_name});
}

void UseFrameworkOf(PyObject* container, Frame* frame) {
  const DLPackExchangeAPI* framework = AsWrapper<ContainerWrapper>(container)->framework;
  if (framework == nullptr) return;
  if (frame->framework == nullptr) frame->framework = framework;
  if (frame->has_stream()) return;
  static const auto* const find =
      new Function(Function::GetGlobalRequired("ffi.ContainerFindFirstNonCPUDevice"));
  const auto device =
      (*find)(AnyView::CopyFromTVMFFIAny(TaggedObject(LiveHandle(container)))).cast<DLDevice>();
  if (device.device_type != kDLCPU) UseTableStream(framework, device, frame);
}

}  // namespace ferrule
