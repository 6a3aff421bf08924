// Native Tensors as other frameworks', without a copy.
#ifndef FERRULE_PYTHON_TENSOR_EXPORT_H_
#define FERRULE_PYTHON_TENSOR_EXPORT_H_

#include "python/python.h"

namespace ferrule {

// Nothing, if the framework cannot represent the tensor.
Ref ToFramework(TVMFFIObject* tensor, const DLPackExchangeAPI* framework);

Ref ToCapsule(TVMFFIObject* tensor, bool versioned);

}  // namespace ferrule
#endif  // FERRULE_PYTHON_TENSOR_EXPORT_H_
