// Builders that publish global functions, and the fields, methods and attributes of classes.
//
// Each is used as a temporary. The `extra` arguments are doc strings and the traits of
// member_traits.h.
#ifndef TVM_FFI_REFLECTION_REGISTRY_H_
#define TVM_FFI_REFLECTION_REGISTRY_H_

#include <tvm/ffi/container/map.h>
#include <tvm/ffi/container/variant.h>
#include <tvm/ffi/function.h>
#include <tvm/ffi/reflection/accessor.h>
#include <tvm/ffi/reflection/creator.h>
#include <tvm/ffi/reflection/registry_details.h>

namespace tvm::ffi {
namespace details {

// The builder of the class T. `Self::AddMethod` decides what a repeated name means.
template <typename T, typename Self>
class ClassDef {
  static constexpr bool kHasBlank =
      std::is_default_constructible_v<T> || std::is_constructible_v<T, UnsafeInit>;

 public:
  template <typename... Extra>
  explicit ClassDef(const Extra&... extra) : type_index_(T::_GetOrAllocRuntimeTypeIndex()) {
    const Notes<Extra...> notes(0, extra...);
    TVMFFITypeMetadata metadata{ToByteArray(notes.doc), nullptr, static_cast<int32_t>(sizeof(T)),
                                T::_type_s_eq_hash_kind};
    if constexpr (kHasBlank) metadata.creator = CreateBlank<T>;
    generate_init_ = (notes.flags & kTVMFFIFieldFlagBitMaskInitOff) == 0;
    CheckStatus(TVMFFITypeRegisterMetadata(type_index_, &metadata));
  }
  ClassDef(const ClassDef&) = delete;
  ClassDef& operator=(const ClassDef&) = delete;
  // Adds what the definition has left unsaid.
  TVM_FFI_COLD ~ClassDef() noexcept(false) {
    if (std::uncaught_exceptions() != exceptions_at_start_) return;
    if constexpr (std::is_copy_constructible_v<T>) RegisterCopier({CopyObject<T>, type_index_});
    if constexpr (kHasBlank) RegisterBlankMaker(type_index_, {CreateBlank<T>}, generate_init_);
  }

  template <typename Field, typename Class, typename... Extra>
  Self& def_ro(const char* name, Field Class::*field, const Extra&... extra) {
    return AddField<Field>(name, field, Notes<Extra...>(0, extra...));
  }
  template <typename Field, typename Class, typename... Extra>
  Self& def_rw(const char* name, Field Class::*field, const Extra&... extra) {
    static_assert(T::_type_mutable, "a writable field needs `_type_mutable` in its class");
    return AddField<Field>(name, field, Notes<Extra...>(kTVMFFIFieldFlagBitMaskWritable, extra...));
  }

  // `f` is a member function, or a callable whose first parameter is the object.
  template <typename F, typename... Extra>
  Self& def(const char* name, F f, const Extra&... extra) {
    Self::AddMethod(type_index_, name, AsCallable<T>(std::move(f)), Notes<Extra...>(0, extra...));
    return self();
  }
  template <typename F, typename... Extra>
  Self& def_static(const char* name, F f, const Extra&... extra) {
    Self::AddMethod(type_index_, name, std::move(f),
                    Notes<Extra...>(kTVMFFIFieldFlagBitMaskIsStaticMethod, extra...));
    return self();
  }
  template <typename... Args, typename... Extra>
  Self& def(reflection::init<Args...>, const Extra&... extra) {
    generate_init_ = false;
    def_static(reflection::type_attr::kInit, Constructor<T, Args...>(), extra...);
    PublishConstructor(type_index_);
    return self();
  }

  // `value` may be a callable.
  template <typename Value>
  Self& def_type_attr(const char* name, Value value) {
    RegisterValueOrCallable<T>(type_index_, name, std::move(value));
    return self();
  }
  // Lets other languages turn a value into this type as a cast to Ref would.
  template <typename Ref>
  Self& def_convert() {
    return def_type_attr(reflection::type_attr::kConvert, Converter<Ref>());
  }

 private:
  Self& self() { return static_cast<Self&>(*this); }
  template <typename Field>
  Self& AddField(const char* name, Field T::*field, const MemberNotes& notes) {
    RegisterField(type_index_, name, OffsetFromHeader(field), kFieldLayout<Plain<Field>>, notes);
    return self();
  }

  int32_t type_index_;
  int exceptions_at_start_ = std::uncaught_exceptions();
  bool generate_init_;
};

}  // namespace details

namespace reflection {

// Registers global functions. A name that is taken is an error.
class GlobalDef {
 public:
  template <typename F, typename... Extra>
  GlobalDef& def(const char* name, F f, const Extra&... extra) {
    details::RegisterCallable(kTVMFFINone, name, std::move(f),
                              details::Notes<Extra...>(0, extra...));
    return *this;
  }
  // `f` is as for Function::FromPacked.
  template <typename F, typename... Extra>
  GlobalDef& def_packed(const char* name, F f, const Extra&... extra) {
    const details::Notes<Extra...> notes(0, extra...);
    details::RegisterFunction(
        kTVMFFINone, name,
        details::ObjectUnsafe::MoveObjectRefToTVMFFIObjectPtr(Function::FromPacked(std::move(f))),
        TypeTraits<Function>::TypeSchema, notes);
    return *this;
  }
  // The object becomes the first parameter.
  template <typename F, typename... Extra>
  GlobalDef& def_method(const char* name, F f, const Extra&... extra) {
    return def(name, details::AsCallable<void>(std::move(f)), extra...);
  }
};

// Describes the class T. Unless it declares a constructor or is given `init(false)`, a class that
// can be made blank gets a constructor over its fields.
template <typename T>
class ObjectDef : public details::ClassDef<T, ObjectDef<T>> {
  using Base = details::ClassDef<T, ObjectDef>;
  friend Base;

 public:
  template <typename... Extra>
  explicit ObjectDef(const Extra&... extra) : Base(extra...) {}

 private:
  template <typename F>
  static void AddMethod(int32_t owner, const char* name, F f, const details::MemberNotes& notes) {
    details::RegisterCallable(owner, name, std::move(f), notes);
  }
};

// Adds attributes to the class T, which may be described elsewhere.
template <typename T>
class TypeAttrDef {
 public:
  // `value` may be a callable.
  template <typename Value>
  TypeAttrDef& def(const char* name, Value value) {
    details::RegisterValueOrCallable<T>(T::_GetOrAllocRuntimeTypeIndex(), name, std::move(value));
    return *this;
  }
  template <typename Value>
  TypeAttrDef& attr(const char* name, Value value) {
    return def(name, Any(std::move(value)));
  }
  template <typename Ref>
  TypeAttrDef& def_convert() {
    return def(type_attr::kConvert, details::Converter<Ref>());
  }
};

// Makes the attribute known before any type has it.
inline void EnsureTypeAttrColumn(std::string_view name) {
  details::RegisterAttr(kTVMFFINone, name, TVMFFIAny{});
}

// `overload_cast<int>(&f)` is the overload of f whose parameters start with an int. For a const
// member function, add `const_` as a second argument.
template <typename... Lead>
inline constexpr details::OverloadPicker<Lead...> overload_cast{};
inline constexpr std::true_type const_{};

}  // namespace reflection
}  // namespace tvm::ffi
#endif  // TVM_FFI_REFLECTION_REGISTRY_H_
