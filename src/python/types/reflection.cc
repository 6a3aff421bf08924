// What classes are built from: the description of a native type, and its fields and constructor.
#include "python/call.h"
#include "python/from_any.h"
#include "python/module_parts.h"
#include "python/to_any.h"

namespace ferrule {
namespace {

PyTypeObject* field_type = nullptr;

struct Field {
  PyObject_HEAD
  const TVMFFITypeInfo* owner;  // Null in an instance that was made from Python.
  TVMFFIFieldInfo info;
  char writable;
};

struct Constructor {
  WrapperWithDict base;  // Holds the function.
  vectorcallfunc vectorcall;
  int32_t type_index;
  bool runs_post_init;
};

Ref Text(TVMFFIByteArray bytes) { return Decode(ToStringView(bytes), "backslashreplace"); }

// ---- Fields ----

const Field& LiveField(PyObject* self) {
  const auto* field = reinterpret_cast<Field*>(self);
  if (TVM_FFI_PREDICT_FALSE(field->owner == nullptr))
    Raise(PyExc_TypeError, "this Field describes nothing");
  return *field;
}

// The offset means something only in an instance of the field's type.
TVM_FFI_INLINE void* AddressIn(PyObject* instance, const Field& field) {
  if (IsWrapper(instance)) {
    TVMFFIObject* handle = LiveHandle(instance);
    const TVMFFITypeInfo* owner = field.owner;
    const TVMFFITypeInfo* actual =
        handle->type_index == owner->type_index ? owner : TVMFFIGetTypeInfo(handle->type_index);
    if (actual == owner || (actual->type_depth > owner->type_depth &&
                            actual->type_ancestors[owner->type_depth] == owner)) {
      return reinterpret_cast<char*>(handle) + field.info.offset;
    }
  }
  Raise(PyExc_TypeError, "the field '%s' belongs to %s, not to this %s", field.info.name.data,
        field.owner->type_key.data, Py_TYPE(instance)->tp_name);
}

PyObject* GetField(PyObject* self, PyObject* instance, PyObject* /*owner*/) {
  if (instance == nullptr || instance == Py_None) return NewRef(self);
  const Field& field = LiveField(self);
  TVMFFIAny value{};
  CheckStatus(field.info.getter(AddressIn(instance, field), &value));
  return OwnedToPython(value, nullptr);
}

void Store(const Field& field, PyObject* instance, PyObject* value) {
  const Any native = ToOwned(value);
  void* address = AddressIn(instance, field);
  const PinScope pin(instance);
  TVMFFIAny args[] = {TaggedPtr(kTVMFFIOpaquePtr, address), RawOf(native)};
  OwnedValue ignored;
  const int status =
      (field.info.flags & kTVMFFIFieldFlagBitSetterIsFunctionObj) != 0
          ? TVMFFIFunctionCall(field.info.setter, args, 2, &ignored.raw)
          : reinterpret_cast<TVMFFIFieldSetter>(field.info.setter)(address, args + 1);
  if (status == 0) return;
  const Error cause = MoveFromSafeCallRaised();
  throw Error(cause.kind(),
              Concat({"Cannot set the field `", ToStringView(field.info.name), "` of `",
                      ToStringView(field.owner->type_key), "`: ", cause.message()}),
              cause.backtrace());
}

int SetField(PyObject* self, PyObject* instance, PyObject* value) {
  const Field& field = LiveField(self);
  if (value == nullptr || field.writable == 0 || field.info.setter == nullptr) {
    Raise(PyExc_AttributeError, "the field '%s' of %s %s", field.info.name.data,
          field.owner->type_key.data, value == nullptr ? "cannot be deleted" : "is read-only");
  }
  Store(field, instance, value);
  return 0;
}

void ForceField(PyObject* self, PyObject* args) {
  PyObject* instance = nullptr;
  PyObject* value = nullptr;
  ParseArgs(args, "OO:set", &instance, &value);
  if (LiveField(self).info.setter == nullptr)
    Raise(PyExc_AttributeError, "the field has no setter");
  Store(LiveField(self), instance, value);
}

template <TVMFFIByteArray TVMFFIFieldInfo::*kText>
Ref FieldText(PyObject* self, void* /*unused*/) {
  return Text(LiveField(self).info.*kText);
}
Ref FieldDefault(PyObject* self, void* /*unused*/) {
  return ToPython(AnyView::CopyFromTVMFFIAny(LiveField(self).info.default_value_or_factory));
}

// ---- Constructors ----

// A class that is registered for a subtype must not be built by its base's constructor.
TVM_FFI_COLD void CheckClass(Constructor* constructor, PyTypeObject* type) {
  const Ref info =
      FindAttribute(reinterpret_cast<PyObject*>(type), FERRULE_NAME("__tvm_ffi_type_info__"));
  if (PyType_IsSubtype(type, types.wrapper) == 0 || !info ||
      PyLong_AsLong(*Ref(PyObject_GetAttr(*info, FERRULE_NAME("type_index")))) !=
          constructor->type_index) {
    Raise(PyExc_TypeError, "the constructor of %s cannot initialise a %s",
          TypeIndexToTypeKey(constructor->type_index).c_str(), type->tp_name);
  }
}

void Initialise(PyObject* self, PyObject* const* args, size_t flagged_count, PyObject* keywords) {
  auto* constructor = reinterpret_cast<Constructor*>(self);
  const Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
  if (count == 0) Raise(PyExc_TypeError, "a constructor needs an instance");
  PyTypeObject* type = Py_TYPE(args[0]);
  if (type != FindClassOf(constructor->type_index)) CheckClass(constructor, type);
  const PinScope pin(self);
  Adopt(args[0], Construct(LiveObject<FunctionObj>(self), args + 1, count - 1, keywords));
  if (constructor->runs_post_init &&
      _PyType_Lookup(type, FERRULE_NAME("__post_init__")) != nullptr) {
    CallMethod(args[0], FERRULE_NAME("__post_init__"));
  }
}

Ref NewConstructor(PyTypeObject* type, PyObject* args, PyObject* /*kwargs*/) {
  PyObject* function = nullptr;
  PyObject* key = nullptr;
  int runs_post_init = 0;
  ParseArgs(args, "OUp:Constructor", &function, &key, &runs_post_init);
  auto* constructor = Allocate<Constructor>(type);
  Ref self(reinterpret_cast<PyObject*>(constructor));
  constructor->vectorcall = Entry<Initialise>::Call;
  constructor->type_index = TypeKeyToIndex(Utf8Of(key));
  constructor->runs_post_init = runs_post_init != 0;
  Adopt(*self, ToOwned(function).cast<Function>());
  return self;
}

// ---- Types ----

// (index, the parent's key or None, doc, fields, methods), or None for an unknown key.
Ref DescribeType(PyObject* /*module*/, PyObject* key) {
  const TVMFFIByteArray bytes = ToByteArray(Utf8Of(key));
  const int32_t index = TVMFFITypeGetOrAllocIndex(&bytes, -1, 0, 0, 0, /*parent_index=*/-2);
  if (index < 0) return Ref::Borrow(Py_None);
  const TVMFFITypeInfo* type = TVMFFIGetTypeInfo(index);
  const Ref fields(PyList_New(0));
  for (int32_t i = 0; i < type->num_fields; ++i) {
    auto* field = Allocate<Field>(field_type);
    const Ref holder(reinterpret_cast<PyObject*>(field));
    field->owner = type;
    field->info = type->fields[i];
    field->writable = static_cast<char>(field->info.flags & kTVMFFIFieldFlagBitMaskWritable);
    Check(PyList_Append(*fields, *holder));
  }
  const Ref methods(PyList_New(0));
  for (int32_t i = 0; i < type->num_methods; ++i) {
    const TVMFFIMethodInfo& method = type->methods[i];
    Check(PyList_Append(*methods,
                        *Ref(Py_BuildValue("OOOiO", *Text(method.name), *Text(method.doc),
                                           *Text(method.metadata), static_cast<int>(method.flags),
                                           *ToPython(AnyView::CopyFromTVMFFIAny(method.method))))));
  }
  const Ref parent = type->type_depth == 0
                         ? Ref::Borrow(Py_None)
                         : Text(type->type_ancestors[type->type_depth - 1]->type_key);
  const Ref doc = Text(type->metadata != nullptr ? type->metadata->doc : TVMFFIByteArray{"", 0});
  return Ref(Py_BuildValue("iOOOO", type->type_index, *parent, *doc, *fields, *methods));
}

Ref TypeKeyOf(PyObject* /*module*/, PyObject* value) { return Decode(ToOwned(value).GetTypeKey()); }

Ref TypeAttribute(PyObject* /*module*/, PyObject* args) {
  int index = 0;
  const char* name = nullptr;
  ParseArgs(args, "is", &index, &name);
  const TVMFFIAny* value = FindTypeAttr(FindColumn(name), index);
  return ToPython(value != nullptr ? AnyView::CopyFromTVMFFIAny(*value) : AnyView());
}

}  // namespace

void AddReflection(PyObject* module) {
  static PyMemberDef field_members[] = {
      {"flags", T_LONGLONG, offsetof(Field, info.flags), READONLY, nullptr},
      {"size", T_LONGLONG, offsetof(Field, info.size), READONLY, nullptr},
      {"offset", T_LONGLONG, offsetof(Field, info.offset), READONLY, nullptr},
      {"writable", T_BOOL, offsetof(Field, writable), 0, nullptr},
      {}};
  static PyGetSetDef field_properties[] = {
      Getter<FieldText<&TVMFFIFieldInfo::name>>("name"),
      Getter<FieldText<&TVMFFIFieldInfo::doc>>("doc"),
      Getter<FieldText<&TVMFFIFieldInfo::doc>>("__doc__"),
      Getter<FieldText<&TVMFFIFieldInfo::metadata>>("metadata_json"),
      Getter<FieldDefault>("default_or_factory"),
      {}};
  static PyMethodDef field_methods[] = {
      Method<ForceField>("set", METH_VARARGS, "Assigns the field even if it is read-only."), {}};
  field_type = AddType(module, "tvm_ffi._core.Field", sizeof(Field), 0,
                       {Slot<GetField>(Py_tp_descr_get),
                        Slot<SetField>(Py_tp_descr_set),
                        {Py_tp_members, field_members},
                        {Py_tp_getset, field_properties},
                        {Py_tp_methods, field_methods}});

  static PyMemberDef members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(Constructor, vectorcall), READONLY, nullptr},
      {}};
  AddType(module, "tvm_ffi._core.Constructor", sizeof(Constructor), kMethodFlags,
          {Slot<NewConstructor>(Py_tp_new),
           Slot<BindMethod>(Py_tp_descr_get),
           {Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
           {Py_tp_members, members}},
          types.with_dict);

  static PyMethodDef functions[] = {Method<DescribeType>("describe_type", METH_O),
                                    Method<TypeAttribute>("type_attribute", METH_VARARGS),
                                    Method<TypeKeyOf>("type_key_of", METH_O),
                                    {}};
  Check(PyModule_AddFunctions(module, functions));
}

}  // namespace ferrule
