// Backtrace text. An address is symbolised once, and an error after that costs only the unwinding.
#include "runtime/core/backtrace.h"

#include <unordered_map>

#include "runtime/core/common.h"
#include "runtime/platform/symbols.h"

namespace ferrule {
namespace {

constexpr int kDefaultFrameLimit = 512;

enum class Owner { kClient, kPlumbing, kBinding, kInterpreter };

struct Line {
  std::string function;  // Without its parameters.
  std::string text;
};

struct Frame {
  Owner owner = Owner::kClient;
  std::vector<Line> lines;
};

struct Symbols {
  uintptr_t binding = 0;
  uintptr_t interpreter = 0;
  std::unordered_map<const void*, Frame> frames;  // Entries are never changed or removed.
};

void AppendLine(std::string* text, std::string_view file, int line, std::string_view function) {
  text->append("  File \"").append(file.empty() ? "<unknown>" : file).append("\", line ");
  text->append(Decimal(line)).append(", in ").append(function) += '\n';
}

bool Contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

Owner OwnerOf(const void* address, const Symbols& symbols) {
  const Binary binary = BinaryAt(address);
  if (binary.id == 0) return Owner::kPlumbing;
  if (binary.id == symbols.interpreter) return Owner::kInterpreter;
  if (binary.id == symbols.binding) return Owner::kBinding;
  if (binary.id == BinaryAt(&kDefaultFrameLimit).id) return Owner::kPlumbing;
  for (const char* system : {"/libc.so", "/libpthread.so", "/libstdc++.so", "/libc++.so", "/ld-"}) {
    if (Contains(binary.path, system)) return Owner::kPlumbing;
  }
  return Owner::kClient;
}

// `name` is what precedes the parameters, so it may start with a template's return type.
bool IsPlumbing(const SourceLocation& location, std::string_view name) {
  if (Contains(location.file, "include/tvm/ffi/") || Contains(location.file, "include/c++/")) {
    return true;
  }
  const std::string_view scope = name.substr(0, name.find('<'));
  const std::string_view bare = scope.substr(scope.rfind(' ') + 1);
  return name.empty() || bare.rfind("tvm::ffi::", 0) == 0 || bare.rfind("std::", 0) == 0 ||
         name == "_start";
}

const Frame& FrameAt(const void* address) {
  const auto held = Acquire(Lock::kSymbols);
  auto& symbols = Immortal<Symbols>();
  const auto [entry, is_new] = symbols.frames.try_emplace(address);
  Frame& frame = entry->second;
  if (!is_new) return frame;
  frame.owner = OwnerOf(address, symbols);
  if (frame.owner != Owner::kClient) return frame;
  for (const SourceLocation& location : Symbolize(address)) {
    std::string_view name = location.function;
    constexpr std::string_view kAnonymous = "(anonymous namespace)::";
    if (const size_t at = name.find(kAnonymous); at != name.npos && at <= name.find('(')) {
      name.remove_prefix(at + kAnonymous.size());
    }
    name = name.substr(0, name.find('('));
    if (IsPlumbing(location, name)) continue;
    frame.lines.push_back({std::string(name), ""});
    AppendLine(&frame.lines.back().text, location.file, location.line, location.function);
  }
  return frame;
}

struct Capture {
  std::string* text;
  const char* first_function;  // Already in the text, until the walk has passed it.
  bool cross_boundary;
  int lines_left;
  bool saw_client = false;

  bool Add(const Frame& frame) {
    // The binding is also on top of the stack, when it reports a callback's exception.
    if (frame.owner == Owner::kInterpreter || (frame.owner == Owner::kBinding && saw_client)) {
      return cross_boundary;
    }
    saw_client |= frame.owner == Owner::kClient;
    for (const Line& line : frame.lines) {
      const char* named = std::exchange(first_function, nullptr);
      if (named != nullptr && Contains(named, line.function)) continue;
      if (lines_left-- <= 0) return false;
      text->append(line.text);
    }
    return true;
  }
};

// Errors are also raised from the destructors that run as a thread ends, after its own are done.
std::string* ThreadText() {
  static thread_local std::string* text = nullptr;
  static thread_local const struct Sweeper {
    ~Sweeper() { delete std::exchange(text, nullptr); }
  } sweeper;
  if (text == nullptr) text = new std::string();
  return text;
}

}  // namespace

void MarkHostLanguage(const void* in_binding, const void* in_interpreter) {
  const auto held = Acquire(Lock::kSymbols);
  Immortal<Symbols>().binding = BinaryAt(in_binding).id;
  Immortal<Symbols>().interpreter = BinaryAt(in_interpreter).id;
}

extern "C" TVM_FFI_DLL const TVMFFIByteArray* TVMFFIBacktrace(const char* file, int line,
                                                              const char* function,
                                                              int cross_ffi_boundary) {
  static thread_local TVMFFIByteArray result;
  const char* limit = std::getenv("TVM_TRACEBACK_LIMIT");
  const bool named = file != nullptr && function != nullptr;
  Capture capture{
      ThreadText(), named ? function : nullptr, cross_ffi_boundary != 0,
      limit != nullptr ? static_cast<int>(std::strtol(limit, nullptr, 10)) : kDefaultFrameLimit};
  capture.text->clear();
  if (named && capture.lines_left-- > 0) AppendLine(capture.text, file, line, function);
  WalkStack([](const void* address,
               void* context) { return static_cast<Capture*>(context)->Add(FrameAt(address)); },
            &capture);
  result = ToByteArray(*capture.text);
  return &result;
}

}  // namespace ferrule
