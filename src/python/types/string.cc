#include "python/types/string.h"

#include "python/module_parts.h"
#include "python/wrapper.h"

namespace ferrule {
namespace {

struct StringObject {
  PyUnicodeObject base;
  TVMFFIObject* native;
};

// The fields of a `str` are written by hand only for the versions whose headers have been checked.
constexpr bool kCanShareText = PY_VERSION_HEX < 0x030F0000;

bool IsAscii(std::string_view text) {
  unsigned char all = 0;
  for (const char c : text) all |= static_cast<unsigned char>(c);
  return all < 0x80;
}

// An instance of a subclass keeps its characters apart from itself, so ASCII needs no copy.
Ref ShareAscii(std::string_view text) {
  auto* string = Allocate<PyUnicodeObject>(types.string);
  PyCompactUnicodeObject& compact = string->_base;
  PyASCIIObject& head = compact._base;
  head.length = compact.utf8_length = static_cast<Py_ssize_t>(text.size());
  head.hash = -1;
  head.state.kind = PyUnicode_1BYTE_KIND;
  head.state.ascii = 1;
#if PY_VERSION_HEX < 0x030C0000
  head.state.ready = 1;
#endif
  string->data.any = compact.utf8 = const_cast<char*>(text.data());
  return Ref(reinterpret_cast<PyObject*>(string));
}

void Dealloc(PyObject* self) {
  auto* string = reinterpret_cast<StringObject*>(self);
  PyTypeObject* type = Py_TYPE(self);
  TVMFFIObject* native = string->native;
  if (native != nullptr && string->base.data.any == TVMFFIBytesGetByteArrayPtr(native)->data) {
    string->base.data.any = string->base._base.utf8 = nullptr;
  }
  PyUnicode_Type.tp_dealloc(self);
  ObjectUnsafe::DecRefObjectHandle(native);
  Py_DECREF(type);
}

Ref Reduce(PyObject* self, PyObject* /*unused*/) {
  return Ref(Py_BuildValue("O(N)", &PyUnicode_Type, PyUnicode_FromObject(self)));
}

}  // namespace

Ref NativeString(Any text) {
  const std::string_view utf8 = OwnedText(RawOf(text));
  Ref string = kCanShareText && !utf8.empty() && IsAscii(utf8)
                   ? ShareAscii(utf8)
                   : Recast(&PyUnicode_Type, types.string, Decode(utf8));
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
