#ifndef FERRULE_RUNTIME_CORE_BACKTRACE_H_
#define FERRULE_RUNTIME_CORE_BACKTRACE_H_

namespace ferrule {

// Backtraces end where a host language called in. Each argument is an address in that binary.
void MarkHostLanguage(const void* in_binding, const void* in_interpreter);

}  // namespace ferrule
#endif  // FERRULE_RUNTIME_CORE_BACKTRACE_H_
