#include "python/types/error.h"

#include "python/callback.h"
#include "python/from_any.h"
#include "python/module_parts.h"
#include "python/thread.h"
#include "python/traceback.h"

namespace ferrule {
namespace {

constexpr int kMaxCauses = 32;

// Filled by `register_error`.
PyObject* class_by_kind = nullptr;
PyObject* kind_by_class = nullptr;

// An error that stands for a Python exception. Its texts are those of `inner_`.
class PythonException : public ErrorObj {
 public:
  PythonException(PyObject* value, Error inner, size_t python_frames_size)
      // NOLINTNEXTLINE(bugprone-throw-keyword-missing)
      : exception(value), inner_(std::move(inner)), python_frames_size_(python_frames_size) {
    static_cast<TVMFFIErrorCell&>(*this) = *inner_.get();
    update_backtrace = [](TVMFFIObjectHandle handle, const TVMFFIByteArray* text, int32_t mode) {
      auto* self = ObjectAt<PythonException>(handle);
      self->inner_.UpdateBacktrace(text, mode);
      self->backtrace = self->inner_->backtrace;
      if (mode == kTVMFFIBacktraceUpdateModeReplace) self->python_frames_size_ = text->size;
    };
  }
  ~PythonException() {
    ObjectUnsafe::DecRefObjectHandle(cause_chain);
    ObjectUnsafe::DecRefObjectHandle(extra_context);
  }

  void CopyLinks(const ErrorObj& source) {
    if (!HasCauseFields(source)) return;
    RetainValue(TaggedObject(static_cast<TVMFFIObject*>(cause_chain = source.cause_chain)));
    RetainValue(TaggedObject(static_cast<TVMFFIObject*>(extra_context = source.extra_context)));
  }
  // The frames that the exception's own traceback lacks.
  std::string_view NativeFrames() const {
    return ToStringView(backtrace).substr(python_frames_size_);
  }

  SharedRef exception;

 private:
  Error inner_;
  size_t python_frames_size_;
};

const PythonException* AsPythonException(const ErrorObj* error) {
  return HeldException(HeaderOf(error)) != nullptr ? static_cast<const PythonException*>(error)
                                                   : nullptr;
}

Ref Text(TVMFFIByteArray bytes) { return Decode(ToStringView(bytes), "backslashreplace"); }

// The kind of the nearest registered class.
std::string KindOf(PyObject* exception) {
  PyObject* bases = Py_TYPE(exception)->tp_mro;
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(bases); ++i) {
    if (const Ref kind = FindItem(kind_by_class, PyTuple_GET_ITEM(bases, i)))
      return EncodeLossily(*kind);
  }
  return "RuntimeError";
}

std::string MessageOf(PyObject* exception) {
  // `str` of a KeyError quotes its key, and would quote it again at each crossing.
  PyObject* args = reinterpret_cast<PyBaseExceptionObject*>(exception)->args;
  if (Py_TYPE(exception) == reinterpret_cast<PyTypeObject*>(PyExc_KeyError) && args != nullptr &&
      PyTuple_GET_SIZE(args) == 1 && PyUnicode_Check(PyTuple_GET_ITEM(args, 0))) {
    return EncodeLossily(PyTuple_GET_ITEM(args, 0));
  }
  if (const Ref text = Ref::Maybe(PyObject_Str(exception))) return EncodeLossily(*text);
  PyErr_Clear();
  return Concat({"<", Py_TYPE(exception)->tp_name, " whose str() failed>"});
}

// The native error that the exception was made from, if any. No method of the exception runs.
Optional<Error> OriginOf(PyObject* exception) {
  const Ref attributes(PyObject_GenericGetDict(exception, nullptr));
  const Ref origin = FindItem(*attributes, FERRULE_NAME("__tvm_ffi_error__"));
  if (!origin || !IsWrapper(*origin)) return std::nullopt;
  return AnyView::CopyFromTVMFFIAny(TaggedObject(AsWrapper(*origin)->handle)).as<Error>();
}

// An instance of the class registered for the error's kind.
Ref Instantiate(const ErrorObj& error) {
  const Ref kind = Text(error.kind);
  const Ref message = Text(error.message);
  const Ref type = FindItem(class_by_kind, *kind);
  if (!type) return CallObject(PyExc_RuntimeError, *message);
  Ref exception = Ref::Maybe(PyObject_CallOneArg(*type, *message));
  if (exception && PyExceptionInstance_Check(*exception)) return exception;
  // Its constructor wants something else, so make it without one.
  PyErr_Clear();
  const Ref args(PyTuple_Pack(1, *message));
  auto* base = reinterpret_cast<PyTypeObject*>(*type);
  while (PyType_HasFeature(base, Py_TPFLAGS_HEAPTYPE) != 0) base = base->tp_base;
  return Ref(base->tp_new(reinterpret_cast<PyTypeObject*>(*type), *args, nullptr));
}

void Throw(const Error& error, int causes_left);

// The exception, with the traceback that it would have if raised.
Ref ToException(const Error& error, int causes_left) {
  const ErrorStash stash;
  Throw(error, causes_left);
  return TakeException();
}

void Throw(const Error& error, int causes_left) {
  if (const PythonException* original = AsPythonException(error.get())) {
    RestoreException(Ref::Borrow(*original->exception));
    return AddNativeFrames(original->NativeFrames());
  }
  const Ref exception = Instantiate(*error.get());
  Check(PyObject_GenericSetAttr(*exception, FERRULE_NAME("__tvm_ffi_error__"), *Wrap(error)));
  if (const auto cause = error.cause_chain(); cause && causes_left > 0) {
    PyException_SetCause(*exception, ToException(*cause, causes_left - 1).release());
  }
  PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(*exception)), *exception);
  AddNativeFrames(ToStringView(error->backtrace));
}

int Init(PyObject* self, PyObject* args, PyObject* kwargs) {
  PyObject* parts[3] = {};
  ParseKeywords(args, kwargs, "UUU:Error", {"kind", "message", "backtrace", nullptr}, parts,
                parts + 1, parts + 2);
  Adopt(self, Error(EncodeLossily(parts[0]), EncodeLossily(parts[1]), EncodeLossily(parts[2])));
  return 0;
}

Error ErrorOf(PyObject* self) {
  return ObjectUnsafe::RefFromBorrowed<Error>(HeaderOf(LiveObject<ErrorObj>(self)));
}

template <TVMFFIByteArray TVMFFIErrorCell::*kField>
Ref GetText(PyObject* self, void* /*unused*/) {
  return Text(LiveObject<ErrorObj>(self)->*kField);
}

Ref GetContext(PyObject* self, void* /*unused*/) {
  return ToPython(Optional<ObjectRef>(ErrorOf(self).extra_context()));
}

void UpdateBacktrace(PyObject* self, PyObject* text) {
  const TVMFFIByteArray bytes = ToByteArray(Utf8Of(text));
  ErrorOf(self).UpdateBacktrace(&bytes, kTVMFFIBacktraceUpdateModeReplace);
}

Ref PyError(PyObject* self, PyObject* /*unused*/) { return ToException(ErrorOf(self), kMaxCauses); }

Ref Reduce(PyObject* self, PyObject* /*unused*/) {
  const ErrorObj* error = LiveObject<ErrorObj>(self);
  return Ref(Py_BuildValue("O(OOO)", Py_TYPE(self), *Text(error->kind), *Text(error->message),
                           *Text(error->backtrace)));
}

}  // namespace

void SetPythonError(const Error& error) {
  if (PyErr_Occurred() != nullptr) {
    if (ToStringView(error->kind) == "EnvErrorAlreadySet") return;
    PyErr_Clear();
  }
  try {
    Throw(error, kMaxCauses);
  } catch (const PythonError&) {  // NOLINT(bugprone-empty-catch): that exception is pending.
  }
}

void TranslateException() {
  RetireIfThreadIsEnding();
  try {
    throw;
  } catch (const PythonError&) {
    if (PyErr_Occurred() == nullptr)
      PyErr_SetString(PyExc_RuntimeError, "a callee failed but raised nothing");
  } catch (const Error& error) {
    SetPythonError(error);
  } catch (...) {
    RaiseForeignException();
    SetPythonError(MoveFromSafeCallRaised());
  }
}

PyObject* HeldException(TVMFFIObject* handle) {
  const bool is_ours = handle->deleter == DeleteObject<PythonException>;
  return is_ours ? *ObjectAt<PythonException>(handle)->exception : nullptr;
}

Error ToNativeError(PyObject* exception) {
  const Optional<Error> origin = OriginOf(exception);
  const std::string frames = PythonFrames(exception);
  Error inner(origin ? (*origin).kind() : KindOf(exception),
              origin ? (*origin).message() : MessageOf(exception),
              Concat({frames, ToStringView(*TVMFFIBacktrace(nullptr, 0, nullptr, 0))}));
  auto error = make_object<PythonException>(exception, std::move(inner), frames.size());
  if (origin) error->CopyLinks(*origin.get());
  return ObjectUnsafe::ObjectRefFromObjectPtr<Error>(std::move(error));
}

int RaiseNatively() {
  try {
    SetSafeCallRaised(ToNativeError(*TakeException()));
  } catch (...) {
    RetireIfThreadIsEnding();
    PyErr_Clear();
    TVMFFIErrorSetRaisedFromCStr("MemoryError", "A Python exception could not be converted");
  }
  return -1;
}

void AddError(PyObject* module) {
  static PyGetSetDef properties[] = {Getter<GetText<&TVMFFIErrorCell::kind>>("kind"),
                                     Getter<GetText<&TVMFFIErrorCell::message>>("message"),
                                     Getter<GetText<&TVMFFIErrorCell::backtrace>>("backtrace"),
                                     Getter<GetContext>("extra_context"),
                                     {}};
  static PyMethodDef methods[] = {
      Method<UpdateBacktrace>("update_backtrace", METH_O),
      Method<PyError>("py_error", METH_NOARGS, "The error as a Python exception."),
      Method<Reduce>("__reduce__", METH_NOARGS),
      {}};
  SetClassOf(kTVMFFIError,
             AddType(module, "tvm_ffi.core.Error", sizeof(Wrapper), 0,
                     {Slot<Init>(Py_tp_init), {Py_tp_getset, properties}, {Py_tp_methods, methods}},
                     types.wrapper));
  Check(PyObject_SetAttrString(module, "class_by_kind", class_by_kind = Check(PyDict_New())));
  Check(PyObject_SetAttrString(module, "kind_by_class", kind_by_class = Check(PyDict_New())));
}

}  // namespace ferrule
