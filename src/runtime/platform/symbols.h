// From a code address to the binary, the function and the source line.
#ifndef FERRULE_RUNTIME_PLATFORM_SYMBOLS_H_
#define FERRULE_RUNTIME_PLATFORM_SYMBOLS_H_

#include <cstdint>
#include <string>
#include <vector>

namespace ferrule {

struct SourceLocation {
  std::string file;  // Empty without debug data.
  int line = 0;
  std::string function;
};

struct Binary {
  uintptr_t id = 0;  // Distinct for each loaded binary; 0 if the address is in none.
  std::string path;
};

Binary BinaryAt(const void* address);

// The functions at `address`, the innermost inlined one first. It reads the symbols of that one
// binary only. The caller holds Lock::kSymbols.
std::vector<SourceLocation> Symbolize(const void* address);

struct StackFrame {
  const void* return_address;
  const void* const* slot;  // Where the stack holds that address; null if that is not known.
};

// Calls `visit` with each frame, innermost first, until it returns false.
void WalkStack(bool (*visit)(StackFrame frame, void* context), void* context);

}  // namespace ferrule
#endif  // FERRULE_RUNTIME_PLATFORM_SYMBOLS_H_
