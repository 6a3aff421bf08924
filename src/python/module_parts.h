// Each of these adds one file's types and functions to the extension module.
#ifndef FERRULE_PYTHON_MODULE_PARTS_H_
#define FERRULE_PYTHON_MODULE_PARTS_H_

#include "python/python.h"

namespace ferrule {

void AddWrapper(PyObject* module);
void AddString(PyObject* module);
void AddDataType(PyObject* module);
void AddDevice(PyObject* module);
void AddError(PyObject* module);
void AddFunction(PyObject* module);
void AddTensor(PyObject* module);
void AddSequence(PyObject* module);
void AddTable(PyObject* module);
void AddModule(PyObject* module);
void AddReflection(PyObject* module);

}  // namespace ferrule
#endif  // FERRULE_PYTHON_MODULE_PARTS_H_
