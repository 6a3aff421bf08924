// The operating system's loader.
#ifndef FERRULE_RUNTIME_PLATFORM_SHARED_LIBRARY_H_
#define FERRULE_RUNTIME_PLATFORM_SHARED_LIBRARY_H_

#include <string>

namespace ferrule {

// Loads what the file holds now, or raises. A library is never unloaded: any object, function or
// error that it has made may still need its code.
void* OpenLibrary(const std::string& path);

void* FindLibrarySymbol(void* library, const std::string& name);

}  // namespace ferrule
#endif  // FERRULE_RUNTIME_PLATFORM_SHARED_LIBRARY_H_
