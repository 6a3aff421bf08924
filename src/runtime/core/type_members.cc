// The fields, methods, metadata and attributes of registered types.
#include <deque>
#include <map>

#include "runtime/core/key_hooks.h"
#include "runtime/core/load_scope.h"
#include "runtime/core/type_table.h"

namespace ferrule {
namespace {

// A copy that lasts as long as the process.
TVMFFIByteArray Keep(TVMFFIByteArray text) {
  if (text.size == 0) return {nullptr, 0};
  return ToByteArray(Immortal<std::deque<std::string>>().emplace_back(ToStringView(text)));
}
TVMFFIAny Keep(const TVMFFIAny& view) { return Disown(AnyView::CopyFromTVMFFIAny(view)); }

template <typename Member>
Member KeepTexts(Member member) {
  member.name = Keep(member.name);
  member.doc = Keep(member.doc);
  member.metadata = Keep(member.metadata);
  return member;
}

bool IsContested(int32_t type_index) {
  const LoadScope* load = LoadScope::Current();
  return load != nullptr && load->contested_types.count(type_index) != 0;
}

struct Column : TVMFFITypeAttrColumn {
  PublishedArray<TVMFFIAny> storage;
};

struct Columns : std::map<std::string, Column, std::less<>> {
  // Clients look these up once and remember a NULL, so they exist before any client does.
  Columns() {
    for (const char* name : {"__ffi_new__",
                             "__ffi_init__",
                             "__ffi_shallow_copy__",
                             "__ffi_convert__",
                             "__ffi_convert_type_schema__",
                             "__ffi_repr__",
                             "__ffi_hash__",
                             "__ffi_eq__",
                             "__ffi_compare__",
                             "__any_hash__",
                             "__any_equal__",
                             "__s_equal__",
                             "__s_hash__",
                             "__s_visit__",
                             "__data_to_json__",
                             "__data_from_json__",
                             "__ffi_enum__",
                             "__ffi_enum_entries__",
                             "__ffi_enum_attrs__",
                             "__ffi_enum_value_entries__"}) {
      try_emplace(name);
    }
  }
};

}  // namespace

extern "C" {

TVM_FFI_DLL int TVMFFITypeRegisterField(int32_t type_index, const TVMFFIFieldInfo* field) {
  return GuardRegistration([&] {
    if (IsContested(type_index)) return;
    const auto held = Acquire(Lock::kTypes);
    TypeEntry& type = TypeAt(type_index);
    for (int32_t i = 0; i < type.num_fields; ++i) {
      if (ToStringView(type.fields[i].name) != ToStringView(field->name)) continue;
      Fail("InternalError",
           {"The type `", type.key, "` already has a field `", ToStringView(field->name), "`"});
    }
    TVMFFIFieldInfo kept = KeepTexts(*field);
    kept.default_value_or_factory = (kept.flags & kTVMFFIFieldFlagBitMaskHasDefault) != 0
                                        ? Keep(kept.default_value_or_factory)
                                        : TVMFFIAny{};
    if ((kept.flags & kTVMFFIFieldFlagBitSetterIsFunctionObj) != 0 && kept.setter != nullptr) {
      ObjectUnsafe::IncRefObjectHandle(kept.setter);
    }
    type.field_storage.Store(type.num_fields, kept, &type.fields, &type.num_fields);
  });
}

TVM_FFI_DLL int TVMFFITypeRegisterMethod(int32_t type_index, const TVMFFIMethodInfo* method) {
  return GuardRegistration([&] {
    if (IsContested(type_index)) return;
    const auto held = Acquire(Lock::kTypes);
    TypeEntry& type = TypeAt(type_index);
    TVMFFIMethodInfo kept = KeepTexts(*method);
    kept.method = Keep(kept.method);
    type.method_storage.Store(type.num_methods, kept, &type.methods, &type.num_methods);
  });
}

TVM_FFI_DLL int TVMFFITypeRegisterMetadata(int32_t type_index, const TVMFFITypeMetadata* metadata) {
  return GuardRegistration([&] {
    const auto held = Acquire(Lock::kTypes);
    TypeEntry& type = TypeAt(type_index);
    if (type.metadata != nullptr) {
      if (LoadScope* load = LoadScope::Current()) load->contested_types.insert(type_index);
      Fail("RuntimeError", {"The type `", type.key, "` is already registered"});
    }
    type.metadata_storage = *metadata;
    type.metadata_storage.doc = Keep(metadata->doc);
    __atomic_store_n(&type.metadata, &type.metadata_storage, __ATOMIC_RELEASE);
  });
}

TVM_FFI_DLL int TVMFFITypeRegisterAttr(int32_t type_index, const TVMFFIByteArray* name,
                                       const TVMFFIAny* value) {
  return GuardRegistration([&] {
    if (IsContested(type_index)) return;
    const auto held = Acquire(Lock::kTypes);
    Column& column = Immortal<Columns>()[std::string(ToStringView(*name))];
    if (type_index == kTVMFFINone) return;
    const TypeEntry& type = TypeAt(type_index);
    if (FindTypeAttr(&column, type_index) != nullptr) {
      Fail("RuntimeError", {"The attribute `", ToStringView(*name), "` of the type `", type.key,
                            "` is already registered"});
    }
    const TVMFFIAny kept =
        Disown(WrapRawKeyHook(type_index, ToStringView(*name), AnyView::CopyFromTVMFFIAny(*value)));
    column.storage.Store(type_index, kept, &column.data, &column.size);
  });
}

TVM_FFI_DLL const TVMFFITypeAttrColumn* TVMFFIGetTypeAttrColumn(const TVMFFIByteArray* name) {
  const auto held = Acquire(Lock::kTypes);
  const auto found = Immortal<Columns>().find(ToStringView(*name));
  return found == Immortal<Columns>().end() ? nullptr : &found->second;
}

}  // extern "C"
}  // namespace ferrule
