// Reference cycles that pass through native objects.
#ifndef FERRULE_PYTHON_CYCLES_H_
#define FERRULE_PYTHON_CYCLES_H_

#include "python/python.h"

namespace ferrule {

// Shows Python's collector the Python objects that `root` keeps alive, through native objects that
// nothing else holds.
int VisitOwned(TVMFFIObject* root, visitproc visit, void* arg);

// Called when `value` has been stored in a List or Dict. If the container now contains itself, it
// will be emptied by the first full collection that finds it unreachable.
void WatchForCycle(TVMFFIObject* container, const TVMFFIAny& value);

}  // namespace ferrule
#endif  // FERRULE_PYTHON_CYCLES_H_
