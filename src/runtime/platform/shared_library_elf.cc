#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <map>

#include "runtime/core/load_scope.h"
#include "runtime/platform/shared_library.h"

namespace ferrule {
namespace {

// A file that has been loaded, or is being loaded.
struct LoadedFile {
  void* handle = nullptr;
  off_t size = 0;
  timespec modified{};
  std::string dynamic_section;
  std::string failure;  // Its constructors run only once, so their verdict is kept.
};

// A mapped file keeps its inode, so the key cannot pass to another file. Under Lock::kModules.
using LoadedFiles = std::map<std::pair<dev_t, ino_t>, LoadedFile>;

[[noreturn]] void Refuse(const std::string& path, std::string_view reason) {
  Fail("RuntimeError", {"Cannot load the library `", path, "`: ", reason});
}

// The loader maps segments without checking that the file holds them, and then dies of SIGBUS.
void CheckComplete(const std::string& path, uint64_t file_size) {
  std::ifstream file(path, std::ios::binary);
  ElfW(Ehdr) header{};
  file.read(reinterpret_cast<char*>(&header), sizeof(header));
  // The loader has its own words for the other defects.
  if (!file || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_phentsize != sizeof(ElfW(Phdr))) {
    return;
  }
  file.seekg(static_cast<std::streamoff>(header.e_phoff));
  for (int i = 0; i < header.e_phnum; ++i) {
    ElfW(Phdr) segment{};
    file.read(reinterpret_cast<char*>(&segment), sizeof(segment));
    if (!file || segment.p_offset > file_size || segment.p_filesz > file_size - segment.p_offset) {
      Refuse(path, "the file is truncated");
    }
  }
}

// The start of the dynamic section, as relocated. Overwriting the file discards relocated pages.
std::string DynamicSection(void* handle) {
  link_map* image = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, &image);
  const ElfW(Dyn)* end = image->l_ld;
  while (end - image->l_ld < 32 && end->d_tag != DT_NULL) ++end;
  return {reinterpret_cast<const char*>(image->l_ld), reinterpret_cast<const char*>(end)};
}

bool WasOverwritten(const LoadedFile& loaded, const struct stat& now) {
  if (now.st_size != loaded.size) return true;
  const bool same_time = now.st_mtim.tv_sec == loaded.modified.tv_sec &&
                         now.st_mtim.tv_nsec == loaded.modified.tv_nsec;
  return !same_time && DynamicSection(loaded.handle) != loaded.dynamic_section;
}

// An overwritten library's destructors would crash, and cannot be taken off the list. Handlers run
// newest first, so this one ends the process before them.
void SkipDestructorsAtExit() {
  on_exit(
      [](int status, void* /*unused*/) {
        static_cast<void>(std::fflush(nullptr));
        std::_Exit(status);
      },
      nullptr);
}

// The loader matches by name before it looks at the file, and would give the code that was there
// last time. So each load spells the path anew: its serial number is written in `./` and `.//`.
std::string FreshSpelling(const std::string& path, uint64_t serial) {
  const std::filesystem::path absolute = std::filesystem::absolute(path);
  std::string spelling = absolute.parent_path().string() + "/";
  for (; serial != 0; serial /= 2) spelling += serial % 2 != 0 ? "./" : ".//";
  return spelling + absolute.filename().string();
}

void* Open(const std::string& path, const std::string& spelling,
           const std::function<void(std::string_view)>& on_failure) {
  const LoadScope scope(on_failure);
  void* handle = dlopen(spelling.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle != nullptr) return handle;
  const std::string_view reason = dlerror();
  Refuse(path, reason.substr(reason.rfind(spelling + ": ", 0) == 0 ? spelling.size() + 2 : 0));
}

// A bare name that is not in the working folder is left to the loader's search path.
void* OpenByName(const std::string& name) {
  using Failures = std::map<std::string, std::string>;
  void* handle = Open(name, name, [&name](std::string_view failure) {
    const auto held = Acquire(Lock::kModules);
    Immortal<Failures>()[name] = failure;
  });
  const auto held = Acquire(Lock::kModules);
  const auto failure = Immortal<Failures>().find(name);
  if (failure != Immortal<Failures>().end()) Refuse(name, failure->second);
  return handle;
}

}  // namespace

void* OpenLibrary(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    if (errno == ENOENT && path.find('/') == path.npos) return OpenByName(path);
    Refuse(path, std::generic_category().message(errno));
  }
  if (!S_ISREG(status.st_mode)) Refuse(path, "it is not a regular file");

  auto held = Acquire(Lock::kModules);
  LoadedFile& file = Immortal<LoadedFiles>()[{status.st_dev, status.st_ino}];
  if (file.handle == nullptr) {
    static uint64_t loads = 0;
    const uint64_t serial = ++loads;
    held.unlock();
    CheckComplete(path, status.st_size);
    void* handle = Open(path, FreshSpelling(path, serial), [&file](std::string_view failure) {
      const auto held_again = Acquire(Lock::kModules);
      file.failure = failure;
    });
    held.lock();
    file = {handle, status.st_size, status.st_mtim, DynamicSection(handle), file.failure};
  } else if (WasOverwritten(file, status)) {
    SkipDestructorsAtExit();
    Refuse(path,
           "the file was overwritten in place, which damages the copy that this process has "
           "loaded. Write a new file and rename it, as a linker does");
  }
  if (!file.failure.empty()) Refuse(path, file.failure);
  return file.handle;
}

void* FindLibrarySymbol(void* library, const std::string& name) {
  return dlsym(library, name.c_str());
}

}  // namespace ferrule
