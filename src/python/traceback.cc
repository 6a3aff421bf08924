#include "python/traceback.h"

#include <frameobject.h>

#include <charconv>

namespace ferrule {
namespace {

constexpr Py_ssize_t kMaxCachedBacktraces = 256;
constexpr size_t kMaxPythonFrames = 512;

// An empty code object for `File "<file>", line <n>, in <function>`, or nothing for any other line.
Ref ParseFrame(std::string_view line) {
  constexpr std::string_view kFile = "File \"";
  constexpr std::string_view kLine = "\", line ";
  constexpr std::string_view kFunction = ", in ";
  const size_t start = line.find_first_not_of(" \t");
  const size_t file_end = line.find(kLine);
  if (start == line.npos || line.substr(start, kFile.size()) != kFile || file_end == line.npos ||
      file_end < start + kFile.size()) {
    return {};
  }
  int number = 0;
  const char* end = line.data() + line.size();
  const auto digits = std::from_chars(line.data() + file_end + kLine.size(), end, number);
  const std::string_view rest(digits.ptr, end - digits.ptr);
  if (digits.ec != std::errc() || number < 0 || rest.substr(0, kFunction.size()) != kFunction) {
    return {};
  }
  const std::string file(line.substr(start + kFile.size(), file_end - start - kFile.size()));
  const Ref function = Decode(rest.substr(kFunction.size()), "backslashreplace");
  return Ref(
      reinterpret_cast<PyObject*>(PyCode_NewEmpty(file.c_str(), Utf8Of(*function).data(), number)));
}

// Before 3.11 a frame holds the one that was running when it was made, so only its code is kept.
constexpr bool kFramesAreReusable = PY_VERSION_HEX >= 0x030B0000;

Ref NewFrame(PyObject* code) {
  static PyObject* const globals = PyDict_New();
  return Ref(reinterpret_cast<PyObject*>(
      PyFrame_New(PyThreadState_Get(), reinterpret_cast<PyCodeObject*>(code), globals, nullptr)));
}

// A list with a frame, or its code, for each line.
Ref FramesFor(std::string_view backtrace) {
  static PyObject* const cache = PyDict_New();
  const Ref key(
      PyBytes_FromStringAndSize(backtrace.data(), static_cast<Py_ssize_t>(backtrace.size())));
  if (Ref known = FindItem(cache, *key)) return known;
  Ref frames(PyList_New(0));
  while (!backtrace.empty()) {
    const std::string_view line = backtrace.substr(0, backtrace.find('\n'));
    backtrace.remove_prefix(std::min(line.size() + 1, backtrace.size()));
    if (const Ref code = ParseFrame(line))
      Check(PyList_Append(*frames, kFramesAreReusable ? *NewFrame(*code) : *code));
  }
  if (PyDict_Size(cache) >= kMaxCachedBacktraces) PyDict_Clear(cache);
  Check(PyDict_SetItem(cache, *key, *frames));
  return frames;
}

}  // namespace

void AddNativeFrames(std::string_view backtrace) {
  Ref frames;
  try {
    const ErrorStash stash;
    frames = FramesFor(backtrace);
    if (!kFramesAreReusable) {
      frames = Ref(PySequence_List(*frames));
      for (Py_ssize_t i = 0; i < PyList_GET_SIZE(*frames); ++i) {
        PyList_SetItem(*frames, i, NewFrame(PyList_GET_ITEM(*frames, i)).release());
      }
    }
  } catch (const PythonError&) {
    return;  // The stash has put the exception back, which matters more than its frames.
  }
  for (Py_ssize_t i = 0; i < PyList_GET_SIZE(*frames); ++i) {
    PyTraceBack_Here(reinterpret_cast<PyFrameObject*>(PyList_GET_ITEM(*frames, i)));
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
