#include "python/types/function.h"

#include "python/call.h"
#include "python/callback.h"
#include "python/module_parts.h"
#include "python/route.h"
#include "python/tensor/torch.h"
#include "python/wrapper.h"

namespace ferrule {
namespace {

struct FunctionWrapper {
  WrapperWithDict base;
  vectorcallfunc vectorcall;
  bool release_gil;
};

bool release_gil_by_default = true;

FunctionWrapper* AsFunction(PyObject* self) { return reinterpret_cast<FunctionWrapper*>(self); }

TVM_FFI_COLD PyObject* RefuseCall(PyObject* self) {
  LiveObject<FunctionObj>(self);
  Raise(PyExc_TypeError, "a tvm_ffi.Function takes no keyword arguments");
}

PyObject* Vectorcall(PyObject* self, PyObject* const* args, size_t flagged_count,
                     PyObject* keywords) {
  TVMFFIObject* handle = AsWrapper(self)->handle;
  if (TVM_FFI_PREDICT_FALSE(handle == nullptr || handle->type_index != kTVMFFIFunction ||
                            (keywords != nullptr && PyTuple_GET_SIZE(keywords) != 0))) {
    return Entry<RefuseCall>::Call(self);
  }
  const PinScope pin(self);
  return Call(ObjectAt<FunctionObj>(handle), args, PyVectorcall_NARGS(flagged_count),
              AsFunction(self)->release_gil);
}

PyObject* New(PyTypeObject* type, PyObject* /*args*/, PyObject* /*kwargs*/) {
  return NewFunctionWrapper(type);
}

Ref GetReleaseGil(PyObject* self, void* /*unused*/) {
  return Ref::Borrow(AsFunction(self)->release_gil ? Py_True : Py_False);
}

int SetReleaseGil(PyObject* self, PyObject* value, void* /*unused*/) {
  if (value == nullptr) Raise(PyExc_AttributeError, "release_gil cannot be deleted");
  AsFunction(self)->release_gil = Check(PyObject_IsTrue(value)) != 0;
  return 0;
}

void* ParseSymbol(PyObject* args, PyObject* kwargs, const char* name, PyObject** keep_alive) {
  PyObject* symbol = nullptr;
  ParseKeywords(args, kwargs, "O|$O", {name, "keep_alive_object", nullptr}, &symbol, keep_alive);
  void* address = ToAddress(symbol);
  if (address == nullptr) Raise(PyExc_ValueError, "%s is a null address", name);
  return address;
}

template <bool kMlir>
Ref FromSymbol(PyObject* /*unused*/, PyObject* args, PyObject* kwargs) {
  PyObject* keep_alive = Py_None;
  void* symbol = ParseSymbol(args, kwargs, kMlir ? "mlir_packed_symbol" : "c_symbol", &keep_alive);
  return Wrap(WrapSymbol(symbol, kMlir, keep_alive));
}

Ref ConvertFunc(PyObject* /*module*/, PyObject* args, PyObject* kwargs) {
  PyObject* callable = nullptr;
  PyObject* tensor_class = Py_None;
  ParseKeywords(args, kwargs, "O|O:convert_func", {"pyfunc", "tensor_cls", nullptr}, &callable,
                &tensor_class);
  if (PyCallable_Check(callable) == 0)
    Raise(PyExc_TypeError, "a %s is not callable", Py_TYPE(callable)->tp_name);
  const DLPackExchangeAPI* framework =
      tensor_class == Py_None ? nullptr : FindExchangeTable(tensor_class);
  if (framework == nullptr && tensor_class == *FindLoaded("torch", "Tensor"))
    framework = TorchFallbackTable();
  if (tensor_class != Py_None && framework == nullptr) {
    Raise(PyExc_TypeError, "tensor_cls must have __dlpack_c_exchange_api__, and %R does not",
          tensor_class);
  }
  return Wrap(WrapCallable(callable, framework));
}

}  // namespace

PyObject* NewFunctionWrapper(PyTypeObject* type) {
  PyObject* self = Allocate(type);
  AsFunction(self)->vectorcall = Vectorcall;
  AsFunction(self)->release_gil = release_gil_by_default;
  return self;
}

void AddFunction(PyObject* module) {
  const char* setting = std::getenv("TVM_FFI_RELEASE_GIL_BY_DEFAULT");
  release_gil_by_default = setting == nullptr || std::string_view(setting) != "0";

  static PyMemberDef members[] = {{"__vectorcalloffset__", T_PYSSIZET,
                                   offsetof(FunctionWrapper, vectorcall), READONLY, nullptr},
                                  {}};
  static PyGetSetDef properties[] = {
      {"release_gil", Entry<GetReleaseGil>::Call, Entry<SetReleaseGil>::Call,
       "Whether other Python threads run during a call through this object.", nullptr},
      {}};
  constexpr int kStatic = METH_VARARGS | METH_KEYWORDS | METH_STATIC;
  static PyMethodDef methods[] = {
      Method<FromSymbol<false>>("__from_extern_c__", kStatic),
      Method<FromSymbol<true>>("__from_mlir_packed_safe_call__", kStatic),
      {}};
  const PyType_Slot call{Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)};
  types.function = AddType(
      module, "tvm_ffi.core.Function", sizeof(FunctionWrapper),
      Py_TPFLAGS_HAVE_VECTORCALL | kImmutable,
      {{Py_tp_doc, const_cast<char*>("A function of any language. It takes positional arguments.")},
       Slot<New>(Py_tp_new),
       call,
       {Py_tp_members, members},
       {Py_tp_getset, properties},
       {Py_tp_methods, methods}},
      types.with_dict);
  SetClassOf(kTVMFFIFunction, types.function);

  // A Function that binds to instances, as a `def` in a class does.
  AddType(module, "tvm_ffi.core.Method", sizeof(FunctionWrapper), kMethodFlags,
          {Slot<BindMethod>(Py_tp_descr_get), call, {Py_tp_members, members}}, types.function);

  static PyMethodDef functions[] = {
      Method<ConvertFunc>(
          "convert_func", METH_VARARGS | METH_KEYWORDS,
          "A callable as a Function. With `tensor_cls`, tensors reach it as that class."),
      {}};
  Check(PyModule_AddFunctions(module, functions));
}

}  // namespace ferrule
