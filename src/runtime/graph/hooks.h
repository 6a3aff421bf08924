// A type may take over a step of a walk with a hook, which gets a function to go on with.
#ifndef FERRULE_RUNTIME_GRAPH_HOOKS_H_
#define FERRULE_RUNTIME_GRAPH_HOOKS_H_

#include <memory>

#include "runtime/core/common.h"

namespace ferrule {

// Unlike the walk itself, hooks recurse on the stack.
constexpr int kMaxHookDepth = 500;

// One of the type attributes that hold hooks.
class HookColumn {
 public:
  explicit HookColumn(const char* name) : name_(name), column_(FindColumn(name)) {}
  bool Has(const TVMFFIAny& object) const {
    return FindTypeAttr(column_, object.type_index) != nullptr;
  }
  // Calls the hook of the first argument's type.
  Any Call(std::initializer_list<TVMFFIAny> args) const;

 private:
  const char* name_;
  const TVMFFITypeAttrColumn* column_;
};

// The function through which hooks go on with a walk. They may keep it, so it is disarmed when the
// walk ends. After an error, which the hook may swallow, the policy must `Forget` half-done nodes.
template <typename Policy>
class Resumer {
 public:
  explicit Resumer(Policy* policy) : policy_(policy) {}
  Resumer(const Resumer&) = delete;
  Resumer& operator=(const Resumer&) = delete;
  ~Resumer() {
    if (live_ != nullptr) *live_ = nullptr;
  }

  template <typename R, typename... Args>
  TVMFFIAny For(R (Policy::*resume)(Args...)) {
    if (live_ == nullptr) {
      live_ = std::make_shared<Policy*>(policy_);
      function_ = Function::FromTyped([live = live_, resume](Args... args) -> R {
        Policy* policy = *live;
        if (policy == nullptr) {
          Fail("RuntimeError", {"The function given to a hook was called after its walk ended"});
        }
        try {
          return (policy->*resume)(args...);
        } catch (...) {
          policy->Forget();
          throw;
        }
      });
    }
    return TaggedObject(HandleOf(function_));
  }

 private:
  Policy* policy_;
  std::shared_ptr<Policy*> live_;
  Function function_;
};

}  // namespace ferrule
#endif  // FERRULE_RUNTIME_GRAPH_HOOKS_H_
