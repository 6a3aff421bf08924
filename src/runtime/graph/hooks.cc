#include "runtime/graph/hooks.h"

namespace ferrule {

Any HookColumn::Call(std::initializer_list<TVMFFIAny> args) const {
  // Counted per thread, because a hook may also start a walk of its own.
  static thread_local int depth = 0;
  const int32_t type_index = args.begin()->type_index;
  const TVMFFIAny* hook = FindTypeAttr(column_, type_index);
  if (hook->type_index != kTVMFFIFunction) {
    Fail("TypeError", {"`", QualifiedName(type_index, name_), "` is not a function"});
  }
  if (depth >= kMaxHookDepth) {
    Fail("RecursionError", {"Hooks are nested more than ", Decimal(kMaxHookDepth), " deep, at `",
                            QualifiedName(type_index, name_), "`"});
  }
  struct Level {
    Level() { ++depth; }
    ~Level() { --depth; }
  } const level;
  Any result;
  ObjectAt<FunctionObj>(hook->v_obj)
      ->CallPacked(reinterpret_cast<const AnyView*>(args.begin()),
                   static_cast<int32_t>(args.size()), &result);
  return result;
}

}  // namespace ferrule
