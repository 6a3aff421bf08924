#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <cstdlib>
#include <unordered_map>

#include "runtime/core/lock.h"
#include "runtime/platform/symbols.h"

#if FERRULE_HAVE_LIBBACKTRACE
#include <backtrace.h>
#endif

namespace ferrule {
namespace {

// dl_iterate_phdr, unlike dladdr, does not wait for a thread that is running static constructors.
dl_phdr_info ImageAt(const void* address) {
  struct Search {
    uintptr_t address;
    dl_phdr_info found;
  } search{reinterpret_cast<uintptr_t>(address), {}};
  dl_iterate_phdr(
      [](dl_phdr_info* image, size_t, void* context) {
        auto* wanted = static_cast<Search*>(context);
        for (int i = 0; i < image->dlpi_phnum; ++i) {
          const auto& segment = image->dlpi_phdr[i];
          if (segment.p_type == PT_LOAD &&
              wanted->address - (image->dlpi_addr + segment.p_vaddr) < segment.p_memsz) {
            wanted->found = *image;
            return 1;
          }
        }
        return 0;
      },
      &search);
  return search.found;
}

std::string Demangle(const char* symbol) {
  char* demangled = abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
  // A short C name can also be read as a mangled type.
  std::string name = demangled != nullptr && symbol[0] == '_' ? demangled : symbol;
  std::free(demangled);
  name = name.substr(0, name.find(" [clone "));
  return demangled != nullptr ? name : name.substr(0, name.find('.'));
}

#if FERRULE_HAVE_LIBBACKTRACE
// libbacktrace loads the debug data of every binary that dl_iterate_phdr shows it, which takes
// seconds in a process with a framework. The link wraps that call, and while this is set it is the
// only binary shown.
thread_local dl_phdr_info* only_image = nullptr;

void IgnoreError(void* /*context*/, const char* /*message*/, int /*code*/) {}
#endif

}  // namespace

#if FERRULE_HAVE_LIBBACKTRACE
extern "C" {
using ImageVisitor = int (*)(dl_phdr_info*, size_t, void*);
int __real_dl_iterate_phdr(ImageVisitor visit, void* context);
int __wrap_dl_iterate_phdr(ImageVisitor visit, void* context) {
  if (only_image == nullptr) return __real_dl_iterate_phdr(visit, context);
  return visit(only_image, sizeof(*only_image), context);
}
}

std::vector<SourceLocation> Symbolize(const void* address) {
  dl_phdr_info image = ImageAt(address);
  if (image.dlpi_phdr == nullptr) return {};
  backtrace_state*& state =
      Immortal<std::unordered_map<const void*, backtrace_state*>>()[image.dlpi_phdr];
  if (state == nullptr) {
    const char* path = image.dlpi_name[0] != '\0' ? image.dlpi_name : nullptr;
    state = backtrace_create_state(path, /*threaded=*/0, IgnoreError, nullptr);
  }
  if (state == nullptr) return {};

  using Locations = std::vector<SourceLocation>;
  Locations locations;
  const auto pc = reinterpret_cast<uintptr_t>(address);
  only_image = &image;
  backtrace_pcinfo(
      state, pc,
      [](void* out, uintptr_t, const char* file, int line, const char* function) {
        if (file == nullptr && function == nullptr) return 0;
        static_cast<Locations*>(out)->push_back(
            {file != nullptr ? file : "", line, function != nullptr ? Demangle(function) : ""});
        return 0;
      },
      IgnoreError, &locations);
  if (locations.empty()) locations.emplace_back();
  // The symbol table qualifies the names that debug data leaves bare, such as a local function's.
  backtrace_syminfo(
      state, pc,
      [](void* out, uintptr_t, const char* symbol, uintptr_t, uintptr_t) {
        if (symbol != nullptr) static_cast<Locations*>(out)->back().function = Demangle(symbol);
      },
      IgnoreError, &locations);
  only_image = nullptr;
  return locations;
}
#else
std::vector<SourceLocation> Symbolize(const void* address) {
  Dl_info info;
  if (dladdr(address, &info) == 0 || info.dli_sname == nullptr) return {};
  return {{"", 0, Demangle(info.dli_sname)}};
}
#endif

Binary BinaryAt(const void* address) {
  const dl_phdr_info image = ImageAt(address);
  return {reinterpret_cast<uintptr_t>(image.dlpi_phdr),
          image.dlpi_name != nullptr ? image.dlpi_name : ""};
}

void WalkStack(bool (*visit)(StackFrame frame, void* context), void* context) {
  struct Walk {
    bool (*visit)(StackFrame, void*);
    void* context;
  } walk{visit, context};
  _Unwind_Backtrace(
      [](_Unwind_Context* unwinder, void* state) {
        // NOLINTBEGIN(performance-no-int-to-ptr)
        StackFrame frame{reinterpret_cast<const void*>(_Unwind_GetIP(unwinder)), nullptr};
#ifdef __x86_64__
        frame.slot = reinterpret_cast<const void* const*>(_Unwind_GetCFA(unwinder)) - 1;
#endif
        // NOLINTEND(performance-no-int-to-ptr)
        const auto* self = static_cast<Walk*>(state);
        const bool go_on = frame.return_address != nullptr && self->visit(frame, self->context);
        return go_on ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
}

}  // namespace ferrule
