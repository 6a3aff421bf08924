// The extension module, and its functions that belong to no type.
#include <dlfcn.h>
#include <tvm/ffi/extra/c_env_api.h>

#include "python/from_any.h"
#include "python/module_parts.h"
#include "python/route.h"
#include "python/thread.h"
#include "python/to_any.h"
#include "python/types/device.h"

namespace ferrule {
namespace {

// The wrapper form of a value. What has none, or is one, stays as it is.
Ref Convert(PyObject* /*module*/, PyObject* value) {
  constexpr Via kUnchanged[] = {Via::kTensor,         Via::kContainer,   Via::kWrapper,
                                Via::kRValue,         Via::kCudaStream,  Via::kDriverStream,
                                Via::kInteger,        Via::kReal,        Via::kDataType,
                                Via::kDevice,         Via::kShape,       Via::kNativeString,
                                Via::kNativeBytes,    Via::kVoidPointer, Via::kPointerProtocol,
                                Via::kDeviceProtocol, Via::kIntProtocol, Via::kFloatProtocol};
  if (std::count(std::begin(kUnchanged), std::end(kUnchanged), RouteOf(value).via) != 0)
    return Ref::Borrow(value);
  Any converted = ToOwned(value);
  const int32_t tag = converted.type_index();
  if (tag == kTVMFFIOpaquePyObject) return Wrap(std::move(converted));
  Ref result = ToPython(std::move(converted));
  if (tag == kTVMFFISmallStr) return Recast(&PyUnicode_Type, types.string, result);
  return tag == kTVMFFISmallBytes ? Recast(&PyBytes_Type, types.bytes_class, result)
                                  : std::move(result);
}

Ref RoundTrip(PyObject* /*module*/, PyObject* value) { return ToPython(ToOwned(value)); }

Ref GetGlobal(PyObject* /*module*/, PyObject* name) {
  return ToPython(Any(Optional<Function>(Function::GetGlobal(Utf8Of(name)))));
}

void SetGlobal(PyObject* /*module*/, PyObject* args) {
  PyObject* name = nullptr;
  PyObject* function = nullptr;
  int override = 0;
  ParseArgs(args, "UOp", &name, &function, &override);
  Function::SetGlobal(Utf8Of(name), ToOwned(function).cast<Function>(), override != 0);
}

Ref SwapStream(PyObject* /*module*/, PyObject* args) {
  PyObject* device_object = nullptr;
  PyObject* stream = nullptr;
  ParseArgs(args, "O!O", types.device, &device_object, &stream);
  const DLDevice device = DeviceOf(device_object);
  void* previous = nullptr;
  CheckStatus(
      TVMFFIEnvSetStream(device.device_type, device.device_id, ToAddress(stream), &previous));
  return Ref(PyLong_FromVoidPtr(previous));
}

Ref GetStream(PyObject* /*module*/, PyObject* value) {
  const auto device = ToOwned(value).cast<DLDevice>();
  return Ref(PyLong_FromVoidPtr(TVMFFIEnvGetStream(device.device_type, device.device_id)));
}

// Kernel libraries need not link the runtime: they find its symbols in the global scope.
void PublishRuntime() {
  Dl_info runtime{};
  dladdr(reinterpret_cast<void*>(TVMFFIGetVersion), &runtime);
  if (dlopen(runtime.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL) == nullptr) {
    Raise(PyExc_ImportError, "cannot make the runtime's symbols global: %s", dlerror());
  }
  CheckStatus(
      TVMFFIEnvRegisterCAPI("PyErr_CheckSignals", reinterpret_cast<void*>(PyErr_CheckSignals)));
  CheckStatus(
      TVMFFIEnvRegisterCAPI("PyGILState_Ensure", reinterpret_cast<void*>(PyGILState_Ensure)));
  CheckStatus(
      TVMFFIEnvRegisterCAPI("PyGILState_Release", reinterpret_cast<void*>(PyGILState_Release)));
}

Ref CreateModule() {
  static PyMethodDef functions[] = {Method<Convert>("convert", METH_O),
                                    Method<RoundTrip>("round_trip", METH_O),
                                    Method<GetGlobal>("get_global", METH_O),
                                    Method<SetGlobal>("set_global", METH_VARARGS),
                                    Method<SwapStream>("swap_stream", METH_VARARGS),
                                    Method<GetStream>("get_stream", METH_O),
                                    {}};
  // The native registries are the process's, so the module's state is too.
  static PyModuleDef definition{PyModuleDef_HEAD_INIT,
                                "tvm_ffi._core",
                                nullptr,
                                -1,
                                functions,
                                nullptr,
                                nullptr,
                                nullptr,
                                nullptr};
  Ref module(PyModule_Create(&definition));
#ifdef Py_GIL_DISABLED
  Check(PyUnstable_Module_SetGIL(*module, Py_MOD_GIL_NOT_USED));
#endif
  for (const auto add : {AddWrapper, AddString, AddDataType, AddDevice, AddError, AddFunction,
                         AddTensor, AddSequence, AddTable, AddModule, AddReflection}) {
    add(*module);
  }
  PublishRuntime();
  WatchForExit();
  return module;
}

}  // namespace
}  // namespace ferrule

PyMODINIT_FUNC PyInit__core() { return ferrule::Entry<ferrule::CreateModule>::Call(); }
