// Makes objects of a type that is known only at run time.
#ifndef TVM_FFI_REFLECTION_CREATOR_H_
#define TVM_FFI_REFLECTION_CREATOR_H_

#include <tvm/ffi/container/map.h>
#include <tvm/ffi/reflection/accessor.h>

namespace tvm::ffi {
namespace details {

inline TVMFFIObjectCreator NativeCreator(const TypeInfo* type) {
  return type->metadata != nullptr ? type->metadata->creator : nullptr;
}

TVM_FFI_HIDDEN inline const TVMFFIAny* CreatorAttr(const TypeInfo* type) {
  static const TVMFFITypeAttrColumn* const column = FindColumn(reflection::type_attr::kNew);
  const TVMFFIAny* attr = FindTypeAttr(column, type->type_index);
  return attr != nullptr && attr->type_index == kTVMFFIFunction ? attr : nullptr;
}

[[noreturn]] TVM_FFI_COLD TVM_FFI_HIDDEN inline void FailNoCreator(const TypeInfo* type) {
  Fail("RuntimeError", {"Type `", ToStringView(type->type_key),
                        "` does not support reflection creation: it cannot be made blank"});
}

// The owned result of the type's `__ffi_new__`.
TVM_FFI_NO_INLINE TVM_FFI_HIDDEN inline TVMFFIObject* CreateThroughAttr(const TypeInfo* type) {
  const TVMFFIAny* create = CreatorAttr(type);
  if (create == nullptr) FailNoCreator(type);
  OwnedValue blank;
  CheckStatus(TVMFFIFunctionCall(create->v_obj, nullptr, 0, &blank.raw));
  if (blank.raw.type_index != type->type_index) {
    Fail("TypeError", {"`__ffi_new__` of `", ToStringView(type->type_key), "` returned `",
                       TypeIndexToTypeKey(blank.raw.type_index), "`"});
  }
  return blank.Take().v_obj;
}

}  // namespace details

inline bool HasCreator(const TypeInfo* type) {
  return details::NativeCreator(type) != nullptr || details::CreatorAttr(type) != nullptr;
}

// A blank instance, whose fields the caller then sets.
inline ObjectPtr<Object> CreateEmptyObject(const TypeInfo* type) {
  TVMFFIObjectHandle handle = nullptr;
  if (const TVMFFIObjectCreator create = details::NativeCreator(type)) {
    details::CheckStatus(create(&handle));
  } else {
    handle = details::CreateThroughAttr(type);
  }
  return details::ObjectUnsafe::ObjectPtrFromOwned<Object>(static_cast<TVMFFIObject*>(handle));
}

namespace reflection {

class ObjectCreator {
 public:
  explicit ObjectCreator(std::string_view type_key)
      : ObjectCreator(TVMFFIGetTypeInfo(TypeKeyToIndex(type_key))) {}
  explicit ObjectCreator(const TypeInfo* type) : type_(type) {
    if (!HasCreator(type)) details::FailNoCreator(type);
  }

  // Sets each field from `values`, or else to its default. A template, so that only its users
  // compile the Map.
  template <typename Name = String>
  Any operator()(const Map<std::common_type_t<Name>, Any>& values) const {
    const std::string_view type_key = ToStringView(type_->type_key);
    for (const auto& entry : values) {
      const std::string_view name = details::ViewOf(entry.first);
      const auto has_name = [name](auto* field) { return ToStringView(field->name) == name; };
      if (ForEachFieldInfoWithEarlyStop(type_, has_name)) continue;
      details::Fail("TypeError", {"Type `", type_key, "` does not have field `", name, "`"});
    }
    ObjectRef object(CreateEmptyObject(type_));
    ForEachFieldInfo(type_, [&](const TVMFFIFieldInfo* field) {
      if (const auto value = values.Get(Name(field->name))) {
        FieldSetter{field}(object, *value);
      } else if ((field->flags & kTVMFFIFieldFlagBitMaskHasDefault) != 0) {
        SetFieldToDefault(field, details::FieldAddress(field, object.get()));
      } else {
        details::Fail("TypeError", {"Required field `", ToStringView(field->name),
                                    "` not set in type `", type_key, "`"});
      }
    });
    return object;
  }

 private:
  const TypeInfo* type_;
};

}  // namespace reflection
}  // namespace tvm::ffi
#endif  // TVM_FFI_REFLECTION_CREATOR_H_
