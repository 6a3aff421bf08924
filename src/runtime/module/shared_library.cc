// The loader of `.so` files.
#include "runtime/platform/shared_library.h"

#include "runtime/module/library.h"

namespace ferrule {

TVM_FFI_STATIC_INIT_BLOCK() {
  DefineGlobal("ffi.Module.load_from_file.so",
               [](const std::string& path, const String& /*format*/) {
                 RefuseNul(path, "The path");
                 return CreateLibraryModule(
                     [library = OpenLibrary(path)](std::string_view lead, std::string_view name) {
                       return FindLibrarySymbol(library, Concat({lead, name}));
                     });
               });
}

}  // namespace ferrule
