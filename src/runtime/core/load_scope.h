// A library registers its names from static constructors, where an exception would end the
// process. While a loader is running, a refused registration is recorded and reported as success,
// and the loader raises once the constructors are done.
#ifndef FERRULE_RUNTIME_CORE_LOAD_SCOPE_H_
#define FERRULE_RUNTIME_CORE_LOAD_SCOPE_H_

#include <functional>
#include <string>
#include <unordered_set>
#include <vector>

#include "runtime/core/common.h"

namespace ferrule {

class LoadScope {
 public:
  // `on_failure` hears of the first failure, as it happens.
  explicit LoadScope(std::function<void(std::string_view)> on_failure);
  LoadScope(const LoadScope&) = delete;
  LoadScope& operator=(const LoadScope&) = delete;
  // After a failure, takes back the global functions that the library added.
  ~LoadScope();

  // The innermost load on this thread, or null.
  static LoadScope* Current();
  // False if no load is running.
  static bool Report(std::string_view message);

  std::vector<std::string> added_functions;
  // Types that another library has described, and that this one must leave alone.
  std::unordered_set<int32_t> contested_types;

 private:
  std::function<void(std::string_view)> on_failure_;
  bool failed_ = false;
  LoadScope* outer_;
};

// As Guard, for a C function that registers something.
template <typename Body>
int GuardRegistration(const Body& body) {
  const int status = Guard(body);
  if (status == 0 || LoadScope::Current() == nullptr) return status;
  LoadScope::Report(MoveFromSafeCallRaised().message());
  return 0;
}

}  // namespace ferrule
#endif  // FERRULE_RUNTIME_CORE_LOAD_SCOPE_H_
