// torch needs more than its exchange table. That exports conjugate and negative views with the
// wrong sign, and tensors whose memory is absent or too small as if it were there.
#ifndef FERRULE_PYTHON_TENSOR_TORCH_H_
#define FERRULE_PYTHON_TENSOR_TORCH_H_

#include "python/frame.h"

namespace ferrule {

Loan* ImportTorch(PyObject* tensor, const DLPackExchangeAPI* table, Frame* frame);

// Raises unless the tensor's memory holds its values. True for a plain tensor, as against a
// subclass that intercepts operations.
bool CheckTorchTensor(PyObject* tensor, const Frame& frame);

// Stands in for the table of a torch that has none. It has no allocator.
const DLPackExchangeAPI* TorchFallbackTable();

}  // namespace ferrule
#endif  // FERRULE_PYTHON_TENSOR_TORCH_H_
