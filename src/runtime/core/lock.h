// The runtime's locks. They are all taken around fork(), so a child never inherits a held one.
#ifndef FERRULE_RUNTIME_CORE_LOCK_H_
#define FERRULE_RUNTIME_CORE_LOCK_H_

#include <mutex>

namespace ferrule {

// A thread that holds one may take only later ones. Client code never runs under any, and that
// includes releasing a value.
enum class Lock { kModules, kFunctions, kTypes, kSymbols, kCount };

[[nodiscard]] std::unique_lock<std::mutex> Acquire(Lock lock);

// The one T of the process. It is never destroyed, because clients call in from their destructors.
template <typename T>
T& Immortal() {
  static T* const instance = new T();
  return *instance;
}

}  // namespace ferrule
#endif  // FERRULE_RUNTIME_CORE_LOCK_H_
