#include "python/callback.h"

#include "python/from_any.h"
#include "python/small_buffer.h"
#include "python/thread.h"
#include "python/to_any.h"
#include "python/types/error.h"

namespace ferrule {
namespace {

// The Python forms of a callback's arguments.
class Arguments {
 public:
  Arguments(const TVMFFIAny* native, PyObject** objects) : native_(native), objects_(objects) {}
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  TVM_FFI_INLINE ~Arguments() noexcept(false) {  // A finaliser may end the thread.
    if (TVM_FFI_PREDICT_FALSE(exiting.load(std::memory_order_relaxed))) RetireIfAbandoned();
    for (int32_t i = 0; i < size_; ++i) {
      // The callback may have kept a view, whose DLTensor is about to go.
      if (native_[i].type_index == kTVMFFIDLTensorPtr)
        AsWrapper<TensorWrapper>(objects_[i])->view = nullptr;
      Py_DECREF(objects_[i]);
    }
  }

  TVM_FFI_INLINE void ConvertNext(const DLPackExchangeAPI* framework) {
    const TVMFFIAny& value = native_[size_];
    objects_[size_] = value.type_index < kTVMFFIDLTensorPtr ? OwnedToPython(value, framework)
                                                            : Convert(value, framework);
    ++size_;
  }

 private:
  static PyObject* Convert(const TVMFFIAny& value, const DLPackExchangeAPI* framework) {
    if (value.type_index == kTVMFFIDLTensorPtr) return NewView(value.v_ptr);
    if (value.type_index == kTVMFFIRawStr) return Decode(TextOf(value)).release();
    if (value.type_index != kTVMFFIByteArrayPtr) {
      return ToPython(AnyView::CopyFromTVMFFIAny(value), framework).release();
    }
    const std::string_view bytes = TextOf(value);
    return Check(PyBytes_FromStringAndSize(bytes.data(), static_cast<Py_ssize_t>(bytes.size())));
  }
  const TVMFFIAny* native_;
  PyObject** objects_;
  int32_t size_ = 0;
};

class PythonFunction : public FunctionObj {
 public:
  PythonFunction(PyObject* function, const DLPackExchangeAPI* framework)
      : callable(function), framework_(framework) {
    safe_call = SafeCall;
    cpp_call = nullptr;
  }
  SharedRef callable;

 private:
  static int SafeCall(void* handle, const TVMFFIAny* args, int32_t count, TVMFFIAny* result) {
    const GilScope gil;
    if (TVM_FFI_PREDICT_FALSE(!gil.held())) return RefuseAfterExit();
    try {
      if (ObjectAt<PythonFunction>(handle)->Run(args, count, result)) return 0;
    } catch (...) {
      TranslateException();
    }
    return RaiseNatively();
  }

  TVM_FFI_INLINE bool Run(const TVMFFIAny* args, int32_t count, TVMFFIAny* result) const {
    CheckStack();
    SmallBuffer<PyObject*> buffer(count + 1);  // The first place is the callee's to use.
    Arguments arguments(args, buffer.data() + 1);
    for (int32_t i = 0; i < count; ++i) arguments.ConvertNext(framework_);
    const Ref value = Ref::Maybe(PyObject_Vectorcall(
        *callable, buffer.data() + 1, count | PY_VECTORCALL_ARGUMENTS_OFFSET, nullptr));
    if (value && !ReadScalar(*value, result)) *result = Disown(ToOwned(*value));
    return static_cast<bool>(value);
  }

  // Another thread may not catch the error, and would take the exiting process down with it.
  TVM_FFI_COLD static int RefuseAfterExit() {
    if (!IsExitingThread()) RetireThread();
    TVMFFIErrorSetRaisedFromCStr("RuntimeError",
                                 "Cannot call a Python function after the interpreter has exited");
    return -1;
  }

  const DLPackExchangeAPI* framework_;
};

// Calls `symbol` with the address of the object that it keeps alive, or with null.
class ExternFunction : public FunctionObj {
 public:
  ExternFunction(void* symbol, PyObject* owner, TVMFFISafeCallType entry)
      : keep_alive(owner), symbol_(symbol) {
    safe_call = entry;
    cpp_call = nullptr;
  }

  static int CallSafe(void* handle, const TVMFFIAny* args, int32_t count, TVMFFIAny* result) {
    const auto* self = ObjectAt<ExternFunction>(handle);
    void* context = *self->keep_alive == Py_None ? nullptr : *self->keep_alive;
    return reinterpret_cast<TVMFFISafeCallType>(self->symbol_)(context, args, count, result);
  }
  // MLIR's packed form takes the address of each argument, and then of the status.
  static int CallPackedMlir(void* handle, const TVMFFIAny* args, int32_t count, TVMFFIAny* result) {
    void* context = nullptr;
    int status = 0;
    void* addresses[] = {&context, &args, &count, &result, &status};
    reinterpret_cast<void (*)(void**)>(ObjectAt<ExternFunction>(handle)->symbol_)(addresses);
    return status;
  }

  SharedRef keep_alive;

 private:
  void* symbol_;
};

struct PythonOpaque : Object, TVMFFIOpaqueObjectCell {
  explicit PythonOpaque(PyObject* value) : TVMFFIOpaqueObjectCell{value}, object(value) {}
  SharedRef object;
  TVM_FFI_DECLARE_BUILTIN_OBJECT(kTVMFFIOpaquePyObject);
};

}  // namespace

std::atomic<size_t> SharedRef::count{0};

SharedRef::SharedRef(PyObject* object) : object_(NewRef(object)) {
  count.fetch_add(1, std::memory_order_relaxed);
}

SharedRef::~SharedRef() {
  count.fetch_sub(1, std::memory_order_relaxed);
  ReleaseAnywhere(object_);
}

Function WrapCallable(PyObject* callable, const DLPackExchangeAPI* framework) {
  return Function(make_object<PythonFunction>(callable, framework));
}

Function WrapSymbol(void* symbol, bool is_mlir_packed, PyObject* keep_alive) {
  return Function(make_object<ExternFunction>(
      symbol, keep_alive,
      is_mlir_packed ? ExternFunction::CallPackedMlir : ExternFunction::CallSafe));
}

ObjectRef WrapOpaque(PyObject* object) { return ObjectRef(make_object<PythonOpaque>(object)); }

PyObject* HeldObject(TVMFFIObject* handle) {
  if (handle->deleter == DeleteObject<PythonFunction>)
    return *ObjectAt<PythonFunction>(handle)->callable;
  if (handle->deleter == DeleteObject<PythonOpaque>) return *ObjectAt<PythonOpaque>(handle)->object;
  if (handle->deleter == DeleteObject<ExternFunction>)
    return *ObjectAt<ExternFunction>(handle)->keep_alive;
  return HeldException(handle);
}

}  // namespace ferrule
