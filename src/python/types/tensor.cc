// tvm_ffi.Tensor and from_dlpack.
#include "python/module_parts.h"
#include "python/tensor/export.h"
#include "python/tensor/import.h"
#include "python/to_any.h"
#include "python/types/data_type.h"
#include "python/types/device.h"

namespace ferrule {
namespace {

TVMFFIObject* OwnedTensor(PyObject* self) {
  if (AsWrapper<TensorWrapper>(self)->view != nullptr) {
    Raise(PyExc_BufferError,
          "a borrowed view cannot be exported: its memory may not outlive the call");
  }
  if (!IsTensorIndex(LiveHandle(self)->type_index)) RaiseUnusable(self);
  return LiveHandle(self);
}

const DLTensor& Describe(PyObject* self) {
  const DLTensor* view = AsWrapper<TensorWrapper>(self)->view;
  return view != nullptr ? *view : *TVMFFITensorGetDLTensorPtr(OwnedTensor(self));
}
TensorView View(PyObject* self) { return &Describe(self); }

Ref Bool(bool value) { return Ref::Borrow(value ? Py_True : Py_False); }

Ref GetShape(PyObject* self, void* /*unused*/) {
  return IntegerTuple(Describe(self).shape, Describe(self).ndim);
}
Ref GetStrides(PyObject* self, void* /*unused*/) {
  const DLTensor& tensor = Describe(self);
  if (tensor.strides != nullptr) return IntegerTuple(tensor.strides, tensor.ndim);
  return IntegerTuple(Shape::StridesFromShape(View(self).shape()).data(), tensor.ndim);
}
Ref GetDType(PyObject* self, void* /*unused*/) { return NewDataType(Describe(self).dtype); }
Ref GetDevice(PyObject* self, void* /*unused*/) { return NewDevice(Describe(self).device); }
Ref GetNdim(PyObject* self, void* /*unused*/) { return Ref(PyLong_FromLong(Describe(self).ndim)); }
Ref GetWritable(PyObject* self, void* /*unused*/) {
  return Bool(AsWrapper<TensorWrapper>(self)->view != nullptr ||
              IsWritableTensor(OwnedTensor(self)));
}

Ref Numel(PyObject* self, PyObject* /*unused*/) {
  return Ref(PyLong_FromLongLong(View(self).numel()));
}
Ref Contiguous(PyObject* self, PyObject* /*unused*/) { return Bool(View(self).IsContiguous()); }
Ref DevicePair(PyObject* self, PyObject* /*unused*/) { return ToPair(Describe(self).device); }
Ref Size(PyObject* self, PyObject* index) {
  const int64_t dimension = ToInteger(index, INT64_MIN, INT64_MAX, "a dimension");
  return Ref(PyLong_FromLongLong(View(self).size(dimension)));
}
Ref DataPtr(PyObject* self, PyObject* /*unused*/) {
  const DLTensor& tensor = Describe(self);
  return Ref(
      PyLong_FromUnsignedLongLong(reinterpret_cast<uintptr_t>(tensor.data) + tensor.byte_offset));
}

Ref Repr(PyObject* self) {
  if (AsWrapper<TensorWrapper>(self)->view == nullptr) return Ref(types.wrapper->tp_repr(self));
  return Ref(PyUnicode_FromFormat("%S%R@%S", *GetDType(self, nullptr),
                                  *Ref(PySequence_List(*GetShape(self, nullptr))),
                                  *GetDevice(self, nullptr)));
}

Ref ToDLPack(PyObject* self, PyObject* args, PyObject* kwargs) {
  PyObject* stream = Py_None;
  PyObject* max_version = Py_None;
  PyObject* device = Py_None;
  PyObject* copy = Py_None;
  ParseKeywords(args, kwargs, "|$OOOO:__dlpack__",
                {"stream", "max_version", "dl_device", "copy", nullptr}, &stream, &max_version,
                &device, &copy);
  if (Check(PyObject_IsTrue(copy)) != 0)
    Raise(PyExc_BufferError, "a tvm_ffi.Tensor is never copied on export");
  if (device != Py_None && !SameBits(Disown(FromPair(device)), Disown(View(self).device()))) {
    Raise(PyExc_BufferError, "a tvm_ffi.Tensor cannot be exported to another device");
  }
  const bool versioned =
      max_version != Py_None &&
      ToInteger(*Ref(PySequence_GetItem(max_version, 0)), 0, INT32_MAX, "a version") >= 1;
  return ToCapsule(OwnedTensor(self), versioned);
}

Ref ToArray(PyObject* self, PyObject* args, PyObject* kwargs) {
  PyObject* dtype = Py_None;
  PyObject* copy = Py_None;
  ParseKeywords(args, kwargs, "|OO:__array__", {"dtype", "copy", nullptr}, &dtype, &copy);
  // The array holds a wrapper of its own, from which nobody can move the tensor.
  return CallHelper("tvm_ffi._numpy", "to_array",
                    *Wrap(AnyView::CopyFromTVMFFIAny(TaggedObject(OwnedTensor(self)))), dtype,
                    copy);
}

TVMFFIObject* Import(PyObject* source, Frame* frame) {
  const Route route = RouteOf(source);
  if (route.via == Via::kTensor) return OwnedTensor(source);
  if (!IsImportRoute(route.via)) {
    const bool has_method = _PyType_Lookup(Py_TYPE(source), FERRULE_NAME("__dlpack__")) != nullptr;
    if (!has_method) return HeaderOf(ImportCapsule(source, frame));
  } else {
    try {
      return HeaderOf(ImportTensor(source, route, frame));
    } catch (const PythonError&) {
      // A table may decline what `__dlpack__` can export.
      if (route.via != Via::kTable || PyErr_ExceptionMatches(PyExc_BufferError) == 0 ||
          _PyType_Lookup(Py_TYPE(source), FERRULE_NAME("__dlpack__")) == nullptr) {
        throw;
      }
      PyErr_Clear();
    }
  }
  return HeaderOf(ImportThroughMethod(source, route.via, frame));
}

Ref FromDLPack(PyObject* /*module*/, PyObject* args, PyObject* kwargs) {
  PyObject* source = nullptr;
  Py_ssize_t alignment = 0;
  int contiguous = 0;
  ParseKeywords(args, kwargs, "O|$np:from_dlpack",
                {"ext_tensor", "require_alignment", "require_contiguous", nullptr}, &source,
                &alignment, &contiguous);
  Frame frame;
  frame.stream_device.device_type =
      kDLExtDev;  // Nothing will run, so no stream is to be asked for.
  const Any tensor = AnyView::CopyFromTVMFFIAny(TaggedObject(Import(source, &frame)));
  CheckRequirements(*TVMFFITensorGetDLTensorPtr(RawOf(tensor).v_obj), alignment, contiguous != 0);
  frame.End();
  return Wrap(tensor);
}

}  // namespace

void AddTensor(PyObject* module) {
  static PyGetSetDef properties[] = {
      Getter<GetShape>("shape"),
      Getter<GetStrides>("strides", "In elements."),
      Getter<GetDType>("dtype"),
      Getter<GetDevice>("device"),
      Getter<GetNdim>("ndim"),
      Getter<GetWritable>("writable", "False for read-only memory and for a JAX array."),
      {}};
  static PyMethodDef methods[] = {
      Method<Numel>("numel", METH_NOARGS),
      Method<Size>("size", METH_O, "The extent of one dimension."),
      Method<DataPtr>("data_ptr", METH_NOARGS, "The address of the first element."),
      Method<Contiguous>("is_contiguous", METH_NOARGS),
      Method<DevicePair>("__dlpack_device__", METH_NOARGS),
      Method<ToDLPack>("__dlpack__", METH_VARARGS | METH_KEYWORDS),
      Method<ToArray>("__array__", METH_VARARGS | METH_KEYWORDS),
      {}};
  types.tensor = AddType(
      module, "tvm_ffi.core.Tensor", sizeof(TensorWrapper), 0,
      {{Py_tp_doc, const_cast<char*>(
                       "Memory with a shape, which any DLPack consumer can take without a copy.")},
       Slot<Repr>(Py_tp_repr),
       {Py_tp_getset, properties},
       {Py_tp_methods, methods}},
      types.wrapper);
  SetClassOf(kTVMFFITensor, types.tensor);
  static PyMethodDef functions[] = {
      Method<FromDLPack>(
          "from_dlpack", METH_VARARGS | METH_KEYWORDS,
          "from_dlpack(ext_tensor, *, require_alignment=0, require_contiguous=False)\n--\n\n"
          "A Tensor over the memory of a DLPack producer or capsule. It never copies."),
      {}};
  Check(PyModule_AddFunctions(module, functions));
}

}  // namespace ferrule
