#include "runtime/core/lock.h"

#include <pthread.h>

namespace ferrule {
namespace {

std::mutex mutexes[static_cast<int>(Lock::kCount)];

void LockAll() {
  for (std::mutex& mutex : mutexes) mutex.lock();
}
void UnlockAll() {
  for (std::mutex& mutex : mutexes) mutex.unlock();
}

[[maybe_unused]] const int kForkHandlers = pthread_atfork(LockAll, UnlockAll, UnlockAll);

}  // namespace

std::unique_lock<std::mutex> Acquire(Lock lock) {
  return std::unique_lock<std::mutex>(mutexes[static_cast<int>(lock)]);
}

}  // namespace ferrule
