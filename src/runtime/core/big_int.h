// Integers of either width: kTVMFFIInt or kTVMFFIBigInt.
#ifndef FERRULE_RUNTIME_CORE_BIG_INT_H_
#define FERRULE_RUNTIME_CORE_BIG_INT_H_

#include "runtime/core/common.h"

namespace ferrule {

inline bool IsInteger(const TVMFFIAny& value) {
  return value.type_index == kTVMFFIInt || value.type_index == kTVMFFIBigInt;
}

// -1, 0 or 1.
int OrderIntegers(const TVMFFIAny& a, const TVMFFIAny& b);
// In decimal.
std::string IntegerText(const TVMFFIAny& integer);

}  // namespace ferrule
#endif  // FERRULE_RUNTIME_CORE_BIG_INT_H_
