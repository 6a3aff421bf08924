#ifndef FERRULE_PYTHON_TYPES_DEVICE_H_
#define FERRULE_PYTHON_TYPES_DEVICE_H_

#include <tvm/ffi/device.h>

#include "python/python.h"

namespace ferrule {

struct DeviceObject {
  PyObject_HEAD
  DLDevice device;
};

inline DLDevice DeviceOf(PyObject* object) {
  return reinterpret_cast<DeviceObject*>(object)->device;
}
Ref NewDevice(DLDevice device);

// From and to (type, index).
DLDevice FromPair(PyObject* pair);
Ref ToPair(DLDevice device);

}  // namespace ferrule
#endif  // FERRULE_PYTHON_TYPES_DEVICE_H_
