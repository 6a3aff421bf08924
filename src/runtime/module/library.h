// Modules over a table of symbols: a shared library, or the system library.
#ifndef FERRULE_RUNTIME_MODULE_LIBRARY_H_
#define FERRULE_RUNTIME_MODULE_LIBRARY_H_

#include <tvm/ffi/extra/module.h>

#include <functional>

#include "runtime/core/common.h"

namespace ferrule {

// The address of `lead + name`, or null. The system library puts its prefix between the two.
using SymbolFinder = std::function<void*(std::string_view lead, std::string_view name)>;

// Fills in the library's context symbols and unpacks the modules that it embeds.
Module CreateLibraryModule(SymbolFinder find);

// Keeps a module for the life of the process.
void PinModule(const Module& module);

}  // namespace ferrule

// A module's imports and look-up cache are read and written under Lock::kModules.
struct tvm::ffi::ModuleObj::InternalUnsafe {
  static Array<Any>& Imports(ModuleObj* module) { return module->imports_; }
  static Map<String, Function>& LookupCache(ModuleObj* module) {
    return module->import_lookup_cache_;
  }
};

#endif  // FERRULE_RUNTIME_MODULE_LIBRARY_H_
