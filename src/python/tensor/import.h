// Other frameworks' tensors as native Tensors, without a copy.
#ifndef FERRULE_PYTHON_TENSOR_IMPORT_H_
#define FERRULE_PYTHON_TENSOR_IMPORT_H_

#include "python/frame.h"
#include "python/route.h"

namespace ferrule {

// The frame holds the result, and learns the tensor's framework and stream.
Loan* ImportTensor(PyObject* value, Route route, Frame* frame);

// Consumes a `dltensor` or `dltensor_versioned` capsule.
Loan* ImportCapsule(PyObject* capsule, Frame* frame);
// Asks for the versioned form, whose flags say what may be written. A class that does not know the
// request is not asked again.
Loan* ImportThroughMethod(PyObject* value, Via via, Frame* frame);
Loan* ImportThroughTable(PyObject* value, const DLPackExchangeAPI* table, Frame* frame);
Loan* ImportNumpy(PyObject* array, Frame* frame);
Loan* ImportBuffer(PyObject* exporter, Frame* frame);

// A container that a framework's call returned stands for that framework's tensors.
void UseFrameworkOf(PyObject* container, Frame* frame);

}  // namespace ferrule
#endif  // FERRULE_PYTHON_TENSOR_IMPORT_H_
