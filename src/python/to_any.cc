#include "python/to_any.h"

#include <tvm/ffi/container/map.h>
#include <tvm/ffi/container/shape.h>

#include <unordered_map>

#include "python/callback.h"
#include "python/route.h"
#include "python/tensor/import.h"
#include "python/text_slab.h"
#include "python/thread.h"
#include "python/types/data_type.h"
#include "python/types/device.h"
#include "python/types/error.h"
#include "python/types/string.h"

namespace ferrule {
namespace {

constexpr int kMaxNesting = 1000;
// From this depth on, a container that appears twice is converted once. Otherwise a few shared
// lists could stand for more values than memory holds.
constexpr int kShareFromDepth = 3;

TVMFFIAny Retained(const TVMFFIAny& value) {
  RetainValue(value);
  return value;
}

TVMFFIAny Pointer(PyObject* number) { return TaggedPtr(kTVMFFIOpaquePtr, ToAddress(number)); }

TVMFFIAny Text(PyObject* text) {
  const std::string_view utf8 = Utf8Of(text);
  return CopyText(kTVMFFISmallStr, utf8.data(), utf8.size());
}

TVMFFIAny CopyBytes(PyObject* bytes) {
  return PyBytes_Check(bytes)
             ? CopyText(kTVMFFISmallBytes, PyBytes_AS_STRING(bytes), PyBytes_GET_SIZE(bytes))
             : CopyText(kTVMFFISmallBytes, PyByteArray_AS_STRING(bytes),
                        PyByteArray_GET_SIZE(bytes));
}

TVMFFIAny Real(PyObject* number) {
  const double value = PyFloat_AsDouble(number);
  if (value == -1 && PyErr_Occurred() != nullptr) throw PythonError();
  return Disown(value);
}

// Every method returns an owned value.
class Converter {
 public:
  explicit Converter(Frame* frame) : frame_(frame) {}

  TVM_FFI_INLINE TVMFFIAny Convert(PyObject* value) {
    TVMFFIAny scalar;
    if (ReadScalar(value, &scalar)) return LoadValue(scalar);
    if (PyUnicode_CheckExact(value)) return texts_.Copy(Utf8Of(value));
    // Python code may now run, and take the value out of its container.
    const Ref keep = Ref::Borrow(value);
    return Convert(value, RouteOf(value));
  }

  TVMFFIAny Convert(PyObject* value, Route route) {
    switch (route.via) {
      case Via::kContainer:
        UseFrameworkOf(value, frame_);
        [[fallthrough]];
      case Via::kTensor:
      case Via::kWrapper:
        return Handle(value);
      case Via::kTorch:
      case Via::kTorchOwnTable:
      case Via::kPaddle:
      case Via::kTable:
      case Via::kNumpy:
      case Via::kJax:
      case Via::kDLPack:
      case Via::kLegacyDLPack:
      case Via::kBuffer:
        return Retained(TaggedObject(HeaderOf(ImportTensor(value, route, frame_))));
      case Via::kRValue:
        return Provided(value, Ref(PyObject_GetAttr(value, FERRULE_NAME("obj"))));
      case Via::kObjectProtocol:
        return Provided(value, CallMethod(value, FERRULE_NAME("__tvm_ffi_object__")));
      case Via::kConvertible:
        return Provided(value, CallMethod(value, FERRULE_NAME("asobject")));
      case Via::kCudaStream:
        return Pointer(
            *Ref(PySequence_GetItem(*CallMethod(value, FERRULE_NAME("__cuda_stream__")), 1)));
      case Via::kDriverStream:
        return Pointer(*Ref(PyNumber_Long(value)));
      case Via::kVoidPointer: {
        const Ref address(PyObject_GetAttr(value, FERRULE_NAME("value")));
        return *address == Py_None ? TaggedPtr(kTVMFFIOpaquePtr, nullptr) : Pointer(*address);
      }
      case Via::kPointerProtocol:
        return Pointer(*CallMethod(value, FERRULE_NAME("__tvm_ffi_opaque_ptr__")));
      case Via::kBool:
        return TaggedInt(kTVMFFIBool, Check(PyObject_IsTrue(value)));
      case Via::kInteger:
        return Integer(value);
      case Via::kIntProtocol:
        return Integer(*CallMethod(value, FERRULE_NAME("__tvm_ffi_int__")));
      case Via::kReal:
        return Real(value);
      case Via::kFloatProtocol:
        return Real(*CallMethod(value, FERRULE_NAME("__tvm_ffi_float__")));
      case Via::kDataType:
        return Disown(DataTypeOf(value));
      case Via::kTorchDType:
        return Disown(FromTorchDType(value));
      case Via::kNumpyDType:
        return Disown(FromNumpyDType(value));
      case Via::kDTypeProtocol:
        return Disown(FromTriple(*CallMethod(value, FERRULE_NAME("__dlpack_data_type__"))));
      case Via::kDevice:
        return Disown(DeviceOf(value));
      case Via::kTorchDevice:
        return Disown(FromPair(*CallHelper("tvm_ffi._torch", "dlpack_device", value)));
      case Via::kDeviceProtocol:
        return Disown(FromPair(*CallMethod(value, FERRULE_NAME("__dlpack_device__"))));
      case Via::kShape:
        // As a key, a Shape counts by identity, so it has to cross as one object every time.
        if (AttachedTo(value) == nullptr)
          Attach(Ref::Borrow(value), Own(Sequence(value)).cast<Shape>());
        return Disown(AttachedTo(value));
      case Via::kNativeString:
        return NativeOf(value) != nullptr ? Retained(TaggedObject(NativeOf(value))) : Text(value);
      case Via::kString:
        return Text(value);
      case Via::kNativeBytes:
        if (Any native = AttachedTo(value); native != nullptr) return Disown(std::move(native));
        [[fallthrough]];
      case Via::kBytes:
        return CopyBytes(value);
      case Via::kSequence:
      case Via::kDict:
      case Via::kValueProtocol:
        return Nested(value, route.via);
      case Via::kClass:
        if (const Ref dtype = FindScalarDType(value)) return Disown(FromNumpyDType(*dtype));
        [[fallthrough]];
      case Via::kCallable:
        return Disown(WrapCallable(value, nullptr));
      case Via::kException:
        return Disown(ToNativeError(value));
      case Via::kOpaque:
        break;
    }
    return Disown(WrapOpaque(value));
  }

  // `items` is a list or a tuple.
  TVMFFIAny Sequence(PyObject* items) {
#ifdef Py_GIL_DISABLED
    const Ref snapshot(PyList_Check(items) ? PyList_AsTuple(items) : NewRef(items));
    items = *snapshot;
#endif
    const Py_ssize_t size = Py_SIZE(items);
    ObjectPtr<ArrayObj> array = ArrayObj::Create(size);
    for (Py_ssize_t i = 0; i < size;) {
      // Scalars cannot change the list, so a run of them needs no further checks.
      PyObject* const* values = PySequence_Fast_ITEMS(items);
      TVMFFIAny* out = array->items();
      const Py_ssize_t start = i;
      while (i < size && ReadScalar(values[i], out + i)) ++i;
      array->ExtendOver(i - start);
      if (i == size) break;
      array->PushOwned(Convert(values[i++]));
      if (Py_SIZE(items) != size)
        frame_->Refuse(PyExc_RuntimeError, {"the list changed size during conversion"});
    }
    return Disown(std::move(array));
  }

  TVMFFIAny Table(PyObject* mapping, int32_t type_index) {
#ifdef Py_GIL_DISABLED
    const bool in_place = false;
#else
    const bool in_place = PyDict_CheckExact(mapping);  // An OrderedDict has an order of its own.
#endif
    if (!in_place) {
      const bool is_mapping = static_cast<bool>(FindAttribute(mapping, FERRULE_NAME("items")));
      return TableOfPairs(*Ref(is_mapping ? PyMapping_Items(mapping) : PySequence_List(mapping)),
                          type_index);
    }
    const Py_ssize_t size = PyDict_GET_SIZE(mapping);
    ObjectPtr<TableObj> table = TableObj::Create(type_index, size);
    PyObject* key = nullptr;
    PyObject* value = nullptr;
    for (Py_ssize_t position = 0; PyDict_Next(mapping, &position, &key, &value) != 0;) {
      Put(table.get(), key, *Ref::Borrow(value));
      if (PyDict_GET_SIZE(mapping) != size)
        frame_->Refuse(PyExc_RuntimeError, {"the dict changed size during conversion"});
    }
    return Disown(ObjectRef(std::move(table)));
  }

  TVMFFIAny Nested(PyObject* value, Via via) {
    const Ancestor self{value, ancestors_, ancestors_ != nullptr ? ancestors_->depth + 1 : 1};
    CheckNesting(self);
    const bool shares =
        self.depth > kShareFromDepth && via != Via::kValueProtocol && Py_REFCNT(value) > 2;
    if (shares && shared_ == nullptr) shared_ = std::make_unique<Shared>();
    if (shares && shared_->count(value) != 0) return Retained(RawOf(shared_->at(value)));

    // The elements of a container choose the framework only if no earlier argument has.
    const DLPackExchangeAPI* chosen = frame_->framework;
    ancestors_ = &self;
    const TVMFFIAny result = via == Via::kSequence ? Sequence(value)
                             : via == Via::kDict
                                 ? Table(value, kTVMFFIMap)
                                 : Convert(*CallMethod(value, FERRULE_NAME("__tvm_ffi_value__")));
    ancestors_ = self.parent;
    if (chosen != nullptr && via != Via::kValueProtocol) frame_->framework = chosen;
    if (shares) Share(value, result);
    return result;
  }

 private:
  // The containers that are being converted, innermost first.
  struct Ancestor {
    PyObject* container;
    const Ancestor* parent;
    int depth;
  };

  TVMFFIAny TableOfPairs(PyObject* pairs, int32_t type_index) {
    ObjectPtr<TableObj> table = TableObj::Create(type_index, PyList_GET_SIZE(pairs));
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(pairs); ++i) {
      const Ref pair(PySequence_Tuple(PyList_GET_ITEM(pairs, i)));
      PyObject* key = nullptr;
      PyObject* value = nullptr;
      ParseArgs(*pair, "OO;an item must be a key and a value", &key, &value);
      Put(table.get(), key, value);
    }
    return Disown(ObjectRef(std::move(table)));
  }

  TVM_FFI_INLINE void Put(TableObj* table, PyObject* key, PyObject* value) {
    OwnedValue stored_key(Convert(key));
    OwnedValue stored_value(Convert(value));
    table->Put(&stored_key, &stored_value);
  }

  TVM_FFI_COLD void Share(PyObject* container, const TVMFFIAny& converted) {
    Any owned = Own(converted);            // In case there is no memory for the rest.
    frame_->Hold(Ref::Borrow(container));  // Its address is the key.
    shared_->emplace(container, owned);
    Disown(std::move(owned));
  }

  void CheckNesting(const Ancestor& self) const {
    if (self.parent == nullptr) return;
    for (const Ancestor* outer = self.parent; outer != nullptr; outer = outer->parent) {
      if (outer->container != self.container) continue;
      frame_->Refuse(PyExc_ValueError, {"cannot convert a ", Py_TYPE(self.container)->tp_name,
                                        " that contains itself"});
    }
    if (self.depth > kMaxNesting) {
      frame_->Refuse(PyExc_RecursionError,
                     {"cannot convert a value nested more than ", Decimal(kMaxNesting), " deep"});
    }
    CheckStack();
  }

  TVMFFIAny Handle(PyObject* wrapper) const {
    if (AsWrapper(wrapper)->handle == nullptr && PyObject_TypeCheck(wrapper, types.tensor) != 0 &&
        AsWrapper<TensorWrapper>(wrapper)->view != nullptr) {
      frame_->Refuse(PyExc_ValueError,
                     {"a borrowed view of a tensor cannot be stored or returned"});
    }
    return Retained(TaggedObject(LiveHandle(wrapper)));
  }

  TVMFFIAny Provided(PyObject* provider, const Ref& object) const {
    if (IsWrapper(*object)) return Handle(*object);
    frame_->Refuse(PyExc_TypeError, {"a ", Py_TYPE(provider)->tp_name, " provided a ",
                                     Py_TYPE(*object)->tp_name, " in place of a tvm_ffi object"});
  }

  TVMFFIAny Integer(PyObject* number) const {
    const Ref exact(PyLong_Check(number)    ? NewRef(number)
                    : PyIndex_Check(number) ? PyNumber_Index(number)
                                            : PyNumber_Long(number));
    int overflow = 0;
    const int64_t value = PyLong_AsLongLongAndOverflow(*exact, &overflow);
    if (overflow != 0)
      frame_->Refuse(PyExc_OverflowError, {"the integer is out of range for int64"});
    return TaggedInt(kTVMFFIInt, value);
  }

  using Shared = std::unordered_map<PyObject*, Any>;
  Frame* frame_;
  TextSlab texts_;
  const Ancestor* ancestors_ = nullptr;
  std::unique_ptr<Shared> shared_;
};

TVMFFIAny BorrowWrapper(PyObject* wrapper, Via via, Frame* frame) {
  if (via == Via::kTensor && AsWrapper(wrapper)->handle == nullptr) {
    if (DLTensor* view = AsWrapper<TensorWrapper>(wrapper)->view)
      return TaggedPtr(kTVMFFIDLTensorPtr, view);
  }
  frame->Pin(wrapper);
  if (via == Via::kContainer) UseFrameworkOf(wrapper, frame);
  return TaggedObject(LiveHandle(wrapper));
}

// The callee may take the object out of the wrapper.
TVMFFIAny BorrowSlot(PyObject* rvalue, Frame* frame) {
  Ref object(PyObject_GetAttr(rvalue, FERRULE_NAME("obj")));
  PyObject* wrapper = *object;
  if (!IsWrapper(wrapper)) frame->Refuse(PyExc_TypeError, {"only a tvm_ffi object can be moved"});
  LiveHandle(wrapper);
  RequireUnpinned(wrapper);
  frame->Hold(std::move(object));
  frame->Pin(wrapper);
  return TaggedPtr(kTVMFFIObjectRValueRef, &AsWrapper(wrapper)->handle);
}

template <typename Body>
Any WithFrame(const Body& body) {
  Frame frame;
  Any value = Own(body(Converter(&frame)));
  frame.End();
  return value;
}

}  // namespace

TVMFFIAny BorrowNonScalar(PyObject* value, Frame* frame) {
  if (PyUnicode_CheckExact(value)) return frame->Hold(Text(value));
  const Route route = RouteOf(value);
  if (route.via == Via::kNumpy) return TaggedObject(HeaderOf(ImportNumpy(value, frame)));
  if (IsImportRoute(route.via)) return TaggedObject(HeaderOf(ImportTensor(value, route, frame)));
  if (IsWrapperRoute(route.via)) return BorrowWrapper(value, route.via, frame);
  if (route.via == Via::kDataType) return Disown(DataTypeOf(value));
  if (route.via == Via::kSequence) return frame->Hold(Converter(frame).Nested(value, route.via));
  if (route.via == Via::kRValue) return BorrowSlot(value, frame);
  return frame->Hold(Converter(frame).Convert(value, route));
}

Any ToOwned(PyObject* value) {
  if (TVMFFIAny scalar; ReadScalar(value, &scalar)) return Own(scalar);
  if (PyUnicode_CheckExact(value)) return Own(Text(value));
  return WithFrame([value](Converter converter) { return converter.Convert(value); });
}

Any ToOwnedArray(PyObject* iterable) {
  const bool in_place = PyList_CheckExact(iterable) || PyTuple_CheckExact(iterable);
  const Ref items(in_place ? NewRef(iterable) : PySequence_List(iterable));
  return WithFrame([&items](Converter converter) { return converter.Sequence(*items); });
}

Any ToOwnedTable(PyObject* mapping, int32_t type_index) {
  return WithFrame([=](Converter converter) { return converter.Table(mapping, type_index); });
}

}  // namespace ferrule
