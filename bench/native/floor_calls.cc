// The least that a binding's function object can do for three cases of calls.cc: vectorcall, with
// no type dispatch, streams or translation of errors. Only for timing: it trusts its arguments.
#include <Python.h>
#include <dlpack/dlpack.h>

#include <cstddef>
#include <cstdint>

namespace {

// Not a builtin function, as the interpreter has shortcuts for those that other types do not get.
struct Callable {
  PyObject base;
  vectorcallfunc call;
};

PyObject* Add(PyObject*, PyObject* const* args, size_t, PyObject*) {
  const int64_t a = PyLong_AsLongLong(args[0]);
  const int64_t b = PyLong_AsLongLong(args[1]);
  PyThreadState* thread = PyEval_SaveThread();
  const int64_t sum = a + b;
  PyEval_RestoreThread(thread);
  return PyLong_FromLongLong(sum);
}

PyObject* SumCalls(PyObject*, PyObject* const* args, size_t, PyObject*) {
  const int64_t count = PyLong_AsLongLong(args[1]);
  int64_t sum = 0;
  bool failed = false;
  PyThreadState* thread = PyEval_SaveThread();
  for (int64_t i = 0; i < count && !failed; ++i) {
    const PyGILState_STATE gil = PyGILState_Ensure();
    PyObject* argument = PyLong_FromLongLong(i);
    PyObject* result = PyObject_Vectorcall(args[0], &argument, 1, nullptr);
    failed = result == nullptr;
    if (!failed) sum += PyLong_AsLongLong(result);
    Py_XDECREF(result);
    Py_DECREF(argument);
    PyGILState_Release(gil);
  }
  PyEval_RestoreThread(thread);
  return failed ? nullptr : PyLong_FromLongLong(sum);
}

const DLPackExchangeAPI* ExchangeTable(PyObject* tensor) {
  PyObject* capsule = PyObject_GetAttrString(tensor, "__dlpack_c_exchange_api__");
  if (capsule == nullptr) return nullptr;
  void* table = PyCapsule_GetPointer(capsule, "dlpack_exchange_api");
  Py_DECREF(capsule);
  return static_cast<const DLPackExchangeAPI*>(table);
}

PyObject* EmptyLike(PyObject*, PyObject* const* args, size_t, PyObject*) {
  static const DLPackExchangeAPI* table = nullptr;
  if (table == nullptr) table = ExchangeTable(args[0]);
  if (table == nullptr) return nullptr;
  DLTensor prototype;
  if (table->dltensor_from_py_object_no_sync(args[0], &prototype) != 0) return nullptr;

  DLManagedTensorVersioned* allocated = nullptr;
  PyThreadState* thread = PyEval_SaveThread();
  const int status = table->managed_tensor_allocator(&prototype, &allocated, nullptr,
                                                     [](void*, const char*, const char*) {});
  PyEval_RestoreThread(thread);
  if (status != 0) return PyErr_NoMemory();

  void* result = nullptr;
  if (table->managed_tensor_to_py_object_no_sync(allocated, &result) != 0) return nullptr;
  return static_cast<PyObject*>(result);
}

PyTypeObject callable_type{};

bool AddCallable(PyObject* module, const char* name, vectorcallfunc call) {
  Callable* callable = PyObject_New(Callable, &callable_type);
  if (callable == nullptr) return false;
  callable->call = call;
  const int status = PyObject_SetAttrString(module, name, &callable->base);
  Py_DECREF(&callable->base);
  return status == 0;
}

}  // namespace

PyMODINIT_FUNC PyInit_floor_calls() {
  callable_type.ob_base = PyVarObject{PyObject_HEAD_INIT(nullptr) 0};
  callable_type.tp_name = "floor_calls.Callable";
  callable_type.tp_basicsize = sizeof(Callable);
  callable_type.tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL;
  callable_type.tp_vectorcall_offset = offsetof(Callable, call);
  callable_type.tp_call = PyVectorcall_Call;
  if (PyType_Ready(&callable_type) != 0) return nullptr;

  static PyModuleDef definition = {PyModuleDef_HEAD_INIT,
                                   "floor_calls",
                                   nullptr,
                                   -1,
                                   nullptr,
                                   nullptr,
                                   nullptr,
                                   nullptr,
                                   nullptr};
  PyObject* module = PyModule_Create(&definition);
  if (module == nullptr) return nullptr;
  if (AddCallable(module, "add", Add) && AddCallable(module, "sum_calls", SumCalls) &&
      AddCallable(module, "empty_like", EmptyLike)) {
    return module;
  }
  Py_DECREF(module);
  return nullptr;
}
