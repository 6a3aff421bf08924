// Passes boxes between builds of boxes.cc. It does not include box.h itself.
#include <dlfcn.h>

#include "driver.h"

namespace {

void Share(char** paths) {
  const Library maker(paths[0]);
  const Library reader(paths[1]);
  const Any image = maker["make_image"]("a name that is not short", Witness::Make());
  maker["touch_image"](image);
  TVM_FFI_ICHECK_EQ(reader["touch_image"](image).cast<String>(), "a name that is not short 2");
  reader["take"]("table", maker["make"]("table"));
}

// The first library makes one type and the second asks for another. Prints the error.
void Refuse(char** words) {
  const Library maker(words[0]);
  const Any box = maker["make"](String(words[2]));
  maker["take"](String(words[2]), box);
  const Error error = ErrorFrom(Library(words[1])["take"], String(words[3]), box);
  std::cout << error.kind() << ": " << error.message();
}

void Repr(char** paths) {
  const Any image = Library(paths[0])["make_image"]("", nullptr);
  std::cout << Function::GetGlobalRequired("ffi.ReprPrint")(Array<Any>{image}).cast<String>();
}

void OutliveDlclose(char** paths) {
  // Until it has made a box, the library does unload.
  dlclose(TVM_FFI_ICHECK_NOTNULL(dlopen(paths[0], RTLD_NOW)));
  TVM_FFI_ICHECK(dlopen(paths[0], RTLD_NOW | RTLD_NOLOAD) == nullptr);

  void* library = dlopen(paths[0], RTLD_NOW);
  const auto make = reinterpret_cast<TVMFFISafeCallType>(dlsym(library, "__tvm_ffi_make_image"));
  const Any image = Function::InvokeExternC(nullptr, make, "kept", Witness::Make());
  dlclose(library);
  TVM_FFI_ICHECK_EQ(Library(paths[1])["touch_image"](image).cast<String>(), "kept 1");
}

}  // namespace

int main(int /*argc*/, char** argv) {
  return Run({{"share", Share}, {"refuse", Refuse}, {"repr", Repr}, {"dlclose", OutliveDlclose}},
             argv);
}
