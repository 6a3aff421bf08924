// Reads and writes the fields, methods and attributes of a type that is known only at run time.
#ifndef TVM_FFI_REFLECTION_ACCESSOR_H_
#define TVM_FFI_REFLECTION_ACCESSOR_H_

#include <tvm/ffi/function.h>

namespace tvm::ffi {
namespace details {

// `table` and `size` name the fields or the methods of a TypeInfo.
template <typename Member>
const Member* FindMember(std::string_view type_key, std::string_view name, const char* what,
                         const Member* TypeInfo::*table, int32_t TypeInfo::*size) {
  const TypeInfo* type = TVMFFIGetTypeInfo(TypeKeyToIndex(type_key));
  for (int32_t i = 0; i < type->*size; ++i) {
    if (ToStringView((type->*table)[i].name) == name) return type->*table + i;
  }
  Fail("RuntimeError", {"Cannot find ", what, " `", name, "` in ", type_key});
}

inline void* FieldAddress(const TVMFFIFieldInfo* field, const void* handle) {
  if (TVM_FFI_PREDICT_FALSE(handle == nullptr)) FailNull("object");
  return static_cast<char*>(const_cast<void*>(handle)) + field->offset;
}

}  // namespace details

namespace reflection {

// The names of the type attributes that have a meaning.
namespace type_attr {
constexpr const char* kNew = "__ffi_new__";
constexpr const char* kInit = "__ffi_init__";
constexpr const char* kConvert = "__ffi_convert__";
constexpr const char* kConvertTypeSchema = "__ffi_convert_type_schema__";
constexpr const char* kShallowCopy = "__ffi_shallow_copy__";
constexpr const char* kRepr = "__ffi_repr__";
constexpr const char* kHash = "__ffi_hash__";
constexpr const char* kEq = "__ffi_eq__";
constexpr const char* kCompare = "__ffi_compare__";
constexpr const char* kEnumState = "__ffi_enum__";
constexpr const char* kAnyHash = "__any_hash__";
constexpr const char* kAnyEqual = "__any_equal__";
constexpr const char* kSHash = "__s_hash__";
constexpr const char* kSEqual = "__s_equal__";
constexpr const char* kStructuralVisit = "__s_visit__";
constexpr const char* kDataToJson = "__data_to_json__";
constexpr const char* kDataFromJson = "__data_from_json__";
}  // namespace type_attr

// These three find the type's own members, not inherited ones.
inline const TVMFFIFieldInfo* GetFieldInfo(std::string_view type_key, const char* name) {
  return details::FindMember(type_key, name, "field", &TypeInfo::fields, &TypeInfo::num_fields);
}
inline const TVMFFIMethodInfo* GetMethodInfo(std::string_view type_key, const char* name) {
  return details::FindMember(type_key, name, "method", &TypeInfo::methods, &TypeInfo::num_methods);
}
inline Function GetMethod(std::string_view type_key, const char* name) {
  return details::ObjectUnsafe::RefFromBorrowed<Function>(
      details::HandleIn(GetMethodInfo(type_key, name)->method));
}

// Calls either kind of setter, and returns its status.
inline int CallFieldSetter(const TVMFFIFieldInfo* field, void* address, const TVMFFIAny* value) {
  if (TVM_FFI_PREDICT_FALSE(field->setter == nullptr)) {
    const char* parts[] = {"The field `", field->name.data, "` has no setter"};
    TVMFFIErrorSetRaisedFromCStrParts("AttributeError", parts, 3);
    return -1;
  }
  if ((field->flags & kTVMFFIFieldFlagBitSetterIsFunctionObj) == 0) {
    return reinterpret_cast<TVMFFIFieldSetter>(field->setter)(address, value);
  }
  TVMFFIAny args[] = {details::TaggedPtr(kTVMFFIOpaquePtr, address), *value};
  details::OwnedValue ignored;
  return TVMFFIFunctionCall(field->setter, args, 2, &ignored.raw);
}

// For a field that has a default or a factory.
inline int CallFieldSetterToDefault(const TVMFFIFieldInfo* field, void* address) {
  const TVMFFIAny& given = field->default_value_or_factory;
  if ((field->flags & kTVMFFIFieldFlagBitMaskDefaultFromFactory) == 0) {
    return CallFieldSetter(field, address, &given);
  }
  details::OwnedValue made;
  const int status = TVMFFIFunctionCall(details::HandleIn(given), nullptr, 0, &made.raw);
  return status != 0 ? status : CallFieldSetter(field, address, &made.raw);
}
inline void SetFieldToDefault(const TVMFFIFieldInfo* field, void* address) {
  details::CheckStatus(CallFieldSetterToDefault(field, address));
}

// The two accessors trust their caller that the object has the field.
class FieldGetter {
 public:
  explicit FieldGetter(const TVMFFIFieldInfo* field) : field_(field) {}
  FieldGetter(std::string_view type_key, const char* name) : field_(GetFieldInfo(type_key, name)) {}

  Any operator()(const Object* object) const {
    Any value;
    details::CheckStatus(field_->getter(details::FieldAddress(field_, object),
                                        reinterpret_cast<TVMFFIAny*>(&value)));
    return value;
  }
  Any operator()(const ObjectPtr<Object>& object) const { return (*this)(object.get()); }
  Any operator()(const ObjectRef& object) const { return (*this)(object.get()); }

 private:
  const TVMFFIFieldInfo* field_;
};

class FieldSetter {
 public:
  explicit FieldSetter(const TVMFFIFieldInfo* field) : field_(field) {}
  FieldSetter(std::string_view type_key, const char* name) : field_(GetFieldInfo(type_key, name)) {}

  TVM_FFI_HIDDEN void operator()(const Object* object, AnyView value) const {
    const TVMFFIAny raw = value.CopyToTVMFFIAny();
    details::CheckStatus(CallFieldSetter(field_, details::FieldAddress(field_, object), &raw));
  }
  TVM_FFI_HIDDEN void operator()(const ObjectPtr<Object>& object, AnyView value) const {
    (*this)(object.get(), value);
  }
  TVM_FFI_HIDDEN void operator()(const ObjectRef& object, AnyView value) const {
    (*this)(object.get(), value);
  }

 private:
  const TVMFFIFieldInfo* field_;
};

// One attribute, for all types.
class TypeAttrColumn {
 public:
  explicit TypeAttrColumn(std::string_view name) : column_(details::FindColumn(name)) {
    if (column_ == nullptr) details::Fail("RuntimeError", {"Cannot find type attribute ", name});
  }
  // None for a type that lacks it. Attributes are not inherited.
  TVM_FFI_HIDDEN AnyView operator[](int32_t type_index) const {
    const TVMFFIAny* value = details::FindTypeAttr(column_, type_index);
    return value != nullptr ? AnyView::CopyFromTVMFFIAny(*value) : AnyView();
  }

 private:
  const TVMFFITypeAttrColumn* column_;
};

// Visits the ancestors' fields and then the type's own, until `visit` returns true.
template <typename Visit>
bool ForEachFieldInfoWithEarlyStop(const TypeInfo* type, Visit visit) {
  for (int32_t depth = 1; depth <= type->type_depth; ++depth) {
    const TypeInfo* owner = depth < type->type_depth ? type->type_ancestors[depth] : type;
    for (int32_t i = 0; i < owner->num_fields; ++i) {
      if (visit(owner->fields + i)) return true;
    }
  }
  return false;
}

template <typename Visit>
void ForEachFieldInfo(const TypeInfo* type, Visit visit) {
  ForEachFieldInfoWithEarlyStop(type, [&visit](const TVMFFIFieldInfo* field) {
    visit(field);
    return false;
  });
}

}  // namespace reflection
}  // namespace tvm::ffi
#endif  // TVM_FFI_REFLECTION_ACCESSOR_H_
