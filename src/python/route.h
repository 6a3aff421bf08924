// How the instances of a Python class become ABI values. This is decided once for each class.
#ifndef FERRULE_PYTHON_ROUTE_H_
#define FERRULE_PYTHON_ROUTE_H_

#include "python/python.h"

namespace ferrule {

enum class Via : uint8_t {
  // Wrappers.
  kTensor,
  kContainer,
  kWrapper,
  // Other frameworks' tensors.
  kTorch,
  kTorchOwnTable,  // A subclass that brings a table of its own.
  kPaddle,
  kTable,
  kNumpy,
  kJax,
  kDLPack,
  kLegacyDLPack,
  kBuffer,
  // The rest.
  kRValue,
  kObjectProtocol,
  kCudaStream,
  kDriverStream,
  kBool,
  kInteger,
  kReal,
  kDataType,
  kDevice,
  kShape,
  kNativeString,
  kNativeBytes,
  kString,
  kBytes,
  kSequence,
  kDict,
  kVoidPointer,
  kPointerProtocol,
  kClass,
  kCallable,
  kTorchDType,
  kTorchDevice,
  kNumpyDType,
  kDTypeProtocol,
  kDeviceProtocol,
  kIntProtocol,
  kFloatProtocol,
  kValueProtocol,
  kException,
  kConvertible,
  kOpaque,
};

inline bool IsWrapperRoute(Via via) { return via <= Via::kWrapper; }
inline bool IsImportRoute(Via via) { return via >= Via::kTorch && via <= Via::kBuffer; }

struct Route {
  Via via;
  const DLPackExchangeAPI* framework;  // The class's exchange table, or null.
};

// Keyed by CPython's version tag as well as by address, so it keeps no class alive and notices when
// one is changed.
struct RouteCache {
  static constexpr size_t kSets = 256;
  static constexpr size_t kWays = 4;
  struct Entry {
    const PyTypeObject* type;
    unsigned version;
    Via via;
    const DLPackExchangeAPI* framework;
  };
  Entry entries[kSets][kWays];
};
extern FERRULE_GIL_GUARDED RouteCache route_cache;

inline unsigned VersionOf(PyTypeObject* type) {
#if PY_VERSION_HEX < 0x030B0000
  if (PyType_HasFeature(type, Py_TPFLAGS_VALID_VERSION_TAG) == 0) return 0;
#endif
  return type->tp_version_tag;
}

Route LearnRoute(PyTypeObject* type);
void RememberRoute(PyTypeObject* type, Route route);

inline Route RouteOf(PyObject* value) {
  PyTypeObject* type = Py_TYPE(value);
  const unsigned version = VersionOf(type);
  for (const RouteCache::Entry& entry : route_cache.entries[version % RouteCache::kSets]) {
    if (entry.type == type && entry.version == version) return {entry.via, entry.framework};
  }
  return LearnRoute(type);
}

// The class's exchange table at a version that we know, or null. Raises for a malformed attribute.
const DLPackExchangeAPI* FindExchangeTable(PyObject* type);

}  // namespace ferrule
#endif  // FERRULE_PYTHON_ROUTE_H_
