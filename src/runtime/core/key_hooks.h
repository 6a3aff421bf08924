#ifndef FERRULE_RUNTIME_CORE_KEY_HOOKS_H_
#define FERRULE_RUNTIME_CORE_KEY_HOOKS_H_

#include "runtime/core/common.h"

namespace ferrule {

// What to store for a type attribute: `value`, or a Function in place of a raw `__any_hash__` or
// `__any_equal__`. The caller holds Lock::kTypes.
Any WrapRawKeyHook(int32_t type_index, std::string_view attribute, AnyView value);

}  // namespace ferrule
#endif  // FERRULE_RUNTIME_CORE_KEY_HOOKS_H_
