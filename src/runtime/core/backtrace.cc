// Backtrace text. An address is symbolised once, and a stack that recurs is unwound once.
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

// The return addresses of one walk, by their place on the stack. Unwinding costs as much as the
// throw itself, and an error that repeats finds the same addresses in the same places.
class Trail {
 public:
  // `base` is the frame address of TVMFFIBacktrace.
  void Add(StackFrame frame, uintptr_t base) {
    const auto slot = reinterpret_cast<uintptr_t>(frame.slot);
    if (slot != 0 && slot < base) return;  // The walk's own frames.
    const uintptr_t previous = steps_.empty() ? 0 : steps_.back().offset;
    reliable_ &= slot != 0 && slot - base - previous <= kMaxFrameBytes;
    steps_.push_back({slot - base, frame.return_address});
  }
  // A frame may have shrunk since. Reading on for one small frame stays within the stack only if
  // a host language's frames lie beyond.
  void EndAtHost() { complete_ = reliable_; }

  __attribute__((no_sanitize("address"))) bool IsOnStack(uintptr_t base) const {
    for (const Step& step : steps_) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      if (!complete_ || *reinterpret_cast<const void* const*>(base + step.offset) != step.address)
        return false;
    }
    return complete_;
  }

 private:
  static constexpr uintptr_t kMaxFrameBytes = 2048;
  struct Step {
    uintptr_t offset;
    const void* address;
  };
  std::vector<Step> steps_;
  bool reliable_ = true;
  bool complete_ = false;
};

// The frames below one place that throws.
struct Walk {
  const char* first_function = nullptr;  // It is in the first line, and is not to be repeated.
  int limit = 0;
  Trail trail;
  std::string text;
};

struct Capture {
  Walk* walk;
  uintptr_t base;
  bool cross_boundary;
  const char* first_function = walk->first_function;
  int lines_left = walk->limit;
  bool saw_client = false;

  bool Add(StackFrame place) {
    walk->trail.Add(place, base);
    const Frame& frame = FrameAt(static_cast<const char*>(place.return_address) - 1);
    // The binding is also on top of the stack, when it reports a callback's exception.
    if (frame.owner == Owner::kInterpreter || (frame.owner == Owner::kBinding && saw_client)) {
      if (!cross_boundary) walk->trail.EndAtHost();
      return cross_boundary;
    }
    saw_client |= frame.owner == Owner::kClient;
    for (const Line& line : frame.lines) {
      const char* named = std::exchange(first_function, nullptr);
      if (named != nullptr && Contains(named, line.function)) continue;
      if (lines_left-- <= 0) return false;
      walk->text.append(line.text);
    }
    return true;
  }
};

struct ThreadState {
  Walk recent[16];  // By the line that throws.
  std::string text;
  TVMFFIByteArray result;
};

// Errors are also raised from the destructors that run as a thread ends, after its own are done.
ThreadState& CurrentThread() {
  static thread_local ThreadState* state = nullptr;
  static thread_local const struct Sweeper {
    ~Sweeper() { delete std::exchange(state, nullptr); }
  } sweeper;
  if (state == nullptr) state = new ThreadState();
  return *state;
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
  const char* setting = std::getenv("TVM_TRACEBACK_LIMIT");
  int limit =
      setting != nullptr ? static_cast<int>(std::strtol(setting, nullptr, 10)) : kDefaultFrameLimit;
  ThreadState& thread = CurrentThread();
  thread.text.clear();
  if (file == nullptr) function = nullptr;
  if (function != nullptr && limit-- > 0) AppendLine(&thread.text, file, line, function);

  const auto base = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  Walk& walk = thread.recent[static_cast<unsigned>(line) % std::size(thread.recent)];
  if (cross_ffi_boundary != 0 || walk.first_function != function || walk.limit != limit ||
      !walk.trail.IsOnStack(base)) {
    walk = {function, limit, {}, {}};
    Capture capture{&walk, base, cross_ffi_boundary != 0};
    WalkStack(
        [](StackFrame frame, void* state) { return static_cast<Capture*>(state)->Add(frame); },
        &capture);
  }
  thread.result = ToByteArray(thread.text.append(walk.text));
  return &thread.result;
}

}  // namespace ferrule
