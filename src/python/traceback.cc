#include "python/traceback.h"

#include <frameobject.h>

#include <charconv>

namespace ferrule {
namespace {

constexpr Py_ssize_t kMaxCachedLines = 4096;
constexpr size_t kMaxPythonFrames = 512;

// An empty code object for `File "<file>", line <n>, in <function>`, or None for any other line.
Ref ParseFrame(std::string_view line) {
  constexpr std::string_view kFile = "File \"";
  constexpr std::string_view kLine = "\", line ";
  constexpr std::string_view kFunction = ", in ";
  const size_t start = line.find_first_not_of(" \t");
  const size_t file_end = line.find(kLine);
  if (start == line.npos || line.substr(start, kFile.size()) != kFile || file_end == line.npos ||
      file_end < start + kFile.size()) {
    return Ref::Borrow(Py_None);
  }
  int number = 0;
  const char* end = line.data() + line.size();
  const auto digits = std::from_chars(line.data() + file_end + kLine.size(), end, number);
  const std::string_view rest(digits.ptr, end - digits.ptr);
  if (digits.ec != std::errc() || number < 0 || rest.substr(0, kFunction.size()) != kFunction) {
    return Ref::Borrow(Py_None);
  }
  const std::string file(line.substr(start + kFile.size(), file_end - start - kFile.size()));
  const Ref function = Decode(rest.substr(kFunction.size()), "backslashreplace");
  return Ref(
      reinterpret_cast<PyObject*>(PyCode_NewEmpty(file.c_str(), Utf8Of(*function).data(), number)));
}

// Before 3.11 a frame holds the one that was running when it was made, so only its code is kept.
constexpr bool kFramesAreReusable = PY_VERSION_HEX >= 0x030B0000;

Ref NewFrame(const Ref& code) {
  static PyObject* const globals = PyDict_New();
  return Ref(reinterpret_cast<PyObject*>(
      PyFrame_New(PyThreadState_Get(), reinterpret_cast<PyCodeObject*>(*code), globals, nullptr)));
}

Ref FrameFor(std::string_view line) {
  static PyObject* const cache = PyDict_New();
  const Ref key(PyBytes_FromStringAndSize(line.data(), static_cast<Py_ssize_t>(line.size())));
  Ref entry = FindItem(cache, *key);
  if (!entry) {
    if (PyDict_Size(cache) >= kMaxCachedLines) PyDict_Clear(cache);
    entry = ParseFrame(line);
    if (kFramesAreReusable && *entry != Py_None) entry = NewFrame(entry);
    Check(PyDict_SetItem(cache, *key, *entry));
  }
  if (*entry == Py_None) return {};
  return kFramesAreReusable ? std::move(entry) : NewFrame(entry);
}

}  // namespace

void AddNativeFrames(std::string_view backtrace) {
  while (!backtrace.empty()) {
    const std::string_view line = backtrace.substr(0, backtrace.find('\n'));
    backtrace.remove_prefix(std::min(line.size() + 1, backtrace.size()));
    Ref frame;
    try {
      const ErrorStash stash;
      frame = FrameFor(line);
    } catch (const PythonError&) {
      return;  // The stash has put the exception back, which matters more than its frames.
    }
    if (frame) PyTraceBack_Here(reinterpret_cast<PyFrameObject*>(*frame));
  }
}

std::string PythonFrames(PyObject* exception) {
  const Ref outermost = Ref::Maybe(PyException_GetTraceback(exception));
  std::vector<PyTracebackObject*> entries;
  for (auto* entry = reinterpret_cast<PyTracebackObject*>(*outermost); entry != nullptr;
       entry = entry->tb_next) {
    entries.push_back(entry);
  }
  std::string text;
  for (size_t i = 0; i < std::min(entries.size(), kMaxPythonFrames); ++i) {
    PyTracebackObject* entry = entries[entries.size() - 1 - i];
    const Ref code_object(reinterpret_cast<PyObject*>(PyFrame_GetCode(entry->tb_frame)));
    auto* code = reinterpret_cast<PyCodeObject*>(*code_object);
    const int line =
        entry->tb_lineno >= 0 ? entry->tb_lineno : PyCode_Addr2Line(code, entry->tb_lasti);
    text += Concat({"  File \"", EncodeLossily(code->co_filename), "\", line ",
                    Decimal(std::max(line, 0)), ", in ", EncodeLossily(code->co_name), "\n"});
  }
  return text;
}

std::string EncodeLossily(PyObject* text) {
  if (PyUnicode_IS_COMPACT_ASCII(text)) return std::string(Utf8Of(text));
  const Ref bytes(PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace"));
  return {PyBytes_AS_STRING(*bytes), static_cast<size_t>(PyBytes_GET_SIZE(*bytes))};
}

}  // namespace ferrule
