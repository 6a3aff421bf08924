// What the programs that load test libraries share. They are built with Ferrule's headers.
#ifndef FERRULE_TESTS_COMPAT_DRIVER_H_
#define FERRULE_TESTS_COMPAT_DRIVER_H_

#include <tvm/ffi/extra/module.h>
#include <tvm/ffi/function.h>

#include <map>

using namespace tvm::ffi;  // NOLINT(google-build-using-namespace, google-global-names-in-headers)

class Library {
 public:
  explicit Library(const char* path) : module_(Module::LoadFromFile(path)) {}
  Function operator[](const char* name) const { return module_->GetFunction(name).value(); }

 private:
  Module module_;
};

// An object that shows whether the libraries have let go of it.
struct Witness : Object {
  Witness() { ++alive; }
  ~Witness() { --alive; }
  static Any Make() { return make_object<Witness>(); }
  static inline int alive = 0;
};

template <typename... Args>
Error ErrorFrom(const Function& function, Args&&... args) {
  return function.CallExpected(std::forward<Args>(args)...).error();
}

using Scenarios = std::map<std::string, void (*)(char** paths)>;

// The command line is a scenario's name and its libraries. A failed check ends the program.
inline int Run(const Scenarios& scenarios, char** argv) {
  try {
    scenarios.at(argv[1])(argv + 2);
    TVM_FFI_ICHECK_EQ(Witness::alive, 0);
    return 0;
  } catch (const Error& error) {
    std::cerr << error.FullMessage();
    return 1;
  }
}

#endif  // FERRULE_TESTS_COMPAT_DRIVER_H_
