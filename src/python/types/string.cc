#include "python/types/string.h"

#include "python/module_parts.h"
#include "python/wrapper.h"

namespace ferrule {
namespace {

struct StringObject {
  PyUnicodeObject base;
  TVMFFIObject* native;
  bool borrows;       // Whether the characters belong to `native` or `decoded`.
  PyObject* decoded;  // For text that is not ASCII.
};

// The fields of a `str` are written by hand only for the versions whose headers have been checked.
constexpr bool kCanShareText = PY_VERSION_HEX < 0x030F0000;

bool IsAscii(std::string_view text) {
  unsigned char all = 0;
  for (const char c : text) all |= static_cast<unsigned char>(c);
  return all < 0x80;
}

// An instance of a subclass keeps its characters apart from itself, so they need not be copied.
Ref ShareText(std::string_view utf8) {
  Ref decoded = IsAscii(utf8) ? Ref() : Decode(utf8);
  auto* string = Allocate<StringObject>(types.string);
  PyCompactUnicodeObject& compact = string->base._base;
  PyASCIIObject& head = compact._base;
  compact.utf8 = const_cast<char*>(utf8.data());
  compact.utf8_length = static_cast<Py_ssize_t>(utf8.size());
  head.length = decoded ? PyUnicode_GET_LENGTH(*decoded) : compact.utf8_length;
  head.hash = -1;
  head.state.kind = decoded ? static_cast<int>(PyUnicode_KIND(*decoded)) : PyUnicode_1BYTE_KIND;
  head.state.ascii = decoded ? 0 : 1;
#if PY_VERSION_HEX < 0x030C0000
  head.state.ready = 1;
#endif
  string->base.data.any = decoded ? PyUnicode_DATA(*decoded) : compact.utf8;
  string->borrows = true;
  string->decoded = decoded.release();
  return Ref(reinterpret_cast<PyObject*>(string));
}

void Dealloc(PyObject* self) {
  auto* string = reinterpret_cast<StringObject*>(self);
  PyTypeObject* type = Py_TYPE(self);
  TVMFFIObject* native = string->native;
  PyObject* decoded = string->decoded;
  if (string->borrows) string->base.data.any = string->base._base.utf8 = nullptr;
  PyUnicode_Type.tp_dealloc(self);
  ObjectUnsafe::DecRefObjectHandle(native);
  Py_XDECREF(decoded);
  Py_DECREF(type);
}

Ref Reduce(PyObject* self, PyObject* /*unused*/) {
  return Ref(Py_BuildValue("O(N)", &PyUnicode_Type, PyUnicode_FromObject(self)));
}

}  // namespace

Ref NativeString(Any text) {
  const std::string_view utf8 = OwnedText(RawOf(text));
  Ref string =
      kCanShareText ? ShareText(utf8) : Recast(&PyUnicode_Type, types.string, Decode(utf8));
  reinterpret_cast<StringObject*>(*string)->native = Disown(std::move(text)).v_obj;
  return string;
}

TVMFFIObject* NativeOf(PyObject* string) { return reinterpret_cast<StringObject*>(string)->native; }

void AddString(PyObject* module) {
  static PyMethodDef methods[] = {Method<Reduce>("__reduce__", METH_NOARGS), {}};
  types.string =
      AddType(module, "tvm_ffi.core.String", sizeof(StringObject), 0,
              {{Py_tp_dealloc, reinterpret_cast<void*>(Dealloc)}, {Py_tp_methods, methods}},
              &PyUnicode_Type);
}

}  // namespace ferrule
