// The back end of the builders in registry.h. A definition adds one small function to a library;
// all else is here, and is compiled once.
#ifndef TVM_FFI_REFLECTION_REGISTRY_DETAILS_H_
#define TVM_FFI_REFLECTION_REGISTRY_DETAILS_H_

#include <tvm/ffi/reflection/accessor.h>
#include <tvm/ffi/reflection/member_traits.h>

namespace tvm::ffi::details {

// ---- Functions ----

// One layout for every callable that can be copied as a few bytes. Its name follows it in memory.
struct PlainClosure : FunctionObj {
  static constexpr size_t kRoom = 2 * sizeof(void*);

  template <typename F>
  static F& CallableIn(const FunctionObj* function) {
    return *static_cast<F*>(static_cast<void*>(static_cast<const PlainClosure*>(function)->bytes));
  }
  template <typename F>
  TVM_FFI_HIDDEN static void Call(const FunctionObj* function, const AnyView* args, int32_t count,
                                  Any* result) {
    FunctionInfo<F>::Call(NameOf(function), CallableIn<F>(function),
                          reinterpret_cast<const TVMFFIAny*>(args), count, result);
  }
  static const char* NameOf(const FunctionObj* function) {
    return reinterpret_cast<const char*>(static_cast<const PlainClosure*>(function) + 1);
  }

  alignas(void*) mutable char bytes[kRoom];
};

// `owner.name`, or the name alone for a global function, whose owner is None.
TVM_FFI_COLD TVM_FFI_HIDDEN inline std::string QualifiedName(int32_t owner, const char* name) {
  if (owner == kTVMFFINone) return Concat({name});
  return Concat({ToStringView(TVMFFIGetTypeInfo(owner)->type_key), ".", name});
}

TVM_FFI_COLD TVM_FFI_HIDDEN inline TVMFFIObject* NewPlainClosure(int32_t owner, const char* name,
                                                                 FunctionObj::FCall call,
                                                                 const void* callable,
                                                                 size_t size) {
  const std::string qualified = QualifiedName(owner, name);
  auto* closure = NewObject<PlainClosure>(qualified.size() + 1);
  closure->safe_call = SafeCallThroughCpp;
  closure->cpp_call = reinterpret_cast<void*>(call);
  std::memcpy(closure->bytes, callable, size);
  std::memcpy(static_cast<void*>(closure + 1), qualified.c_str(), qualified.size() + 1);
  return HeaderOf(closure);
}

// An owned Function that calls `f`.
template <typename F>
TVM_FFI_INLINE TVMFFIObject* NewMemberFunction(int32_t owner, const char* name, F f) {
  if constexpr (std::is_trivially_copyable_v<F> && sizeof(F) <= PlainClosure::kRoom &&
                alignof(F) <= alignof(void*)) {
    const void* bytes = std::is_empty_v<F> ? static_cast<const void*>("") : &f;
    return NewPlainClosure(owner, name, PlainClosure::Call<F>, bytes, sizeof(F));
  } else {
    return ObjectUnsafe::MoveObjectRefToTVMFFIObjectPtr(
        Function::FromTyped(std::move(f), QualifiedName(owner, name)));
  }
}

// Calls a member function on its first argument, which is an object or a reference class.
template <typename Class, typename Method, typename R, typename... Args>
struct MethodCaller {
  static constexpr bool kIsObject = std::is_base_of_v<Object, Class>;
  R operator()(std::conditional_t<kIsObject, const Class*, Class> self, Args... args) const {
    if constexpr (kIsObject) {
      return (const_cast<Class*>(self)->*method)(std::forward<Args>(args)...);
    } else {
      return (self.*method)(std::forward<Args>(args)...);
    }
  }
  Method method;
};

// A base class of the type that is being defined need not be a type of its own.
template <typename Defined, typename Class>
using ReceiverOf = std::conditional_t<std::is_base_of_v<Class, Defined>, Defined, Class>;

// Turns a member function into a callable, and leaves any other as it is.
template <typename Defined, typename R, typename Class, typename... Args>
MethodCaller<ReceiverOf<Defined, Class>, R (Class::*)(Args...), R, Args...> AsCallable(
    R (Class::*method)(Args...)) {
  return {method};
}
template <typename Defined, typename R, typename Class, typename... Args>
MethodCaller<ReceiverOf<Defined, Class>, R (Class::*)(Args...) const, R, Args...> AsCallable(
    R (Class::*method)(Args...) const) {
  return {method};
}
template <typename Defined, typename F, When<!std::is_member_pointer_v<F>> = 0>
F AsCallable(F f) {
  return f;
}

template <typename T, typename... Args>
struct Constructor {
  ObjectRef operator()(Args... args) const {
    return ObjectUnsafe::RefFromOwned<ObjectRef>(
        HeaderOf(NewObject<T>(0, std::forward<Args>(args)...)));
  }
};

template <typename Ref>
struct Converter {
  Ref operator()(AnyView value) const { return value.template cast<Ref>(); }
};

// ---- Registration. These take over the functions that they are given. ----

TVM_FFI_COLD TVM_FFI_HIDDEN inline std::string MetadataText(SchemaMaker schema,
                                                            const MemberNotes& notes) {
  return Concat({R"({"type_schema":)", QuoteJSON(schema()),
                 notes.metadata != nullptr ? notes.metadata->c_str() : "", "}"});
}

TVM_FFI_COLD TVM_FFI_HIDDEN inline void RegisterAttr(int32_t owner, std::string_view name,
                                                     const TVMFFIAny& value) {
  const TVMFFIByteArray bytes = ToByteArray(name);
  CheckStatus(TVMFFITypeRegisterAttr(owner, &bytes, &value));
}

TVM_FFI_COLD TVM_FFI_HIDDEN inline void RegisterFunctionAttr(int32_t owner, const char* name,
                                                             TVMFFIObject* function) {
  RegisterAttr(owner, name, OwnedValue(TaggedObject(function)).raw);
}

// A method, or a global function if the owner is None.
TVM_FFI_COLD TVM_FFI_HIDDEN inline void RegisterFunction(int32_t owner, const char* name,
                                                         TVMFFIObject* function, SchemaMaker schema,
                                                         const MemberNotes& notes) {
  const OwnedValue held(TaggedObject(function));
  const std::string metadata = MetadataText(schema, notes);
  const TVMFFIMethodInfo info{ToByteArray(name), ToByteArray(notes.doc), ToByteArray(metadata),
                              notes.flags, held.raw};
  CheckStatus(owner == kTVMFFINone ? TVMFFIFunctionSetGlobalFromMethodInfo(&info, 0)
                                   : TVMFFITypeRegisterMethod(owner, &info));
}

template <typename F>
TVM_FFI_INLINE void RegisterCallable(int32_t owner, const char* name, F f,
                                     const MemberNotes& notes) {
  RegisterFunction(owner, name, NewMemberFunction(owner, name, std::move(f)),
                   FunctionInfo<F>::TypeSchema, notes);
}

// `value` is anything that an Any can hold, or a callable.
template <typename Defined, typename Value>
void RegisterValueOrCallable(int32_t owner, const char* name, Value value) {
  if constexpr (kConvertible<Value> || kIsAnyOrView<Value>) {
    RegisterAttr(owner, name, RawOf(Any(std::move(value))));
  } else {
    RegisterFunctionAttr(owner, name,
                         NewMemberFunction(owner, name, AsCallable<Defined>(std::move(value))));
  }
}

// ---- Fields ----

template <typename Field>
struct TVM_FFI_HIDDEN FieldAccess {
  static int Get(void* address, TVMFFIAny* result) {
    TVM_FFI_SAFE_CALL_BEGIN();
    if constexpr (std::is_same_v<Field, Any>) {
      RetainValue(*result = RawOf(*static_cast<const Field*>(address)));
    } else {
      TypeTraits<Field>::MoveToAny(*static_cast<const Field*>(address), result);
    }
    TVM_FFI_SAFE_CALL_END();
  }
  static int Set(void* address, const TVMFFIAny* value) {
    TVM_FFI_SAFE_CALL_BEGIN();
    *static_cast<Field*>(address) = CastValue<Field>(value);
    TVM_FFI_SAFE_CALL_END();
  }
  static constexpr int32_t StaticIndex() {
    if constexpr (std::is_same_v<Field, Any>) {
      return kTVMFFIAny;
    } else {
      return TypeTraits<Field>::field_static_type_index;
    }
  }
};

// What the type of a field decides.
struct FieldLayout {
  int32_t size;
  int32_t alignment;
  int32_t static_index;
  TVMFFIFieldGetter getter;
  TVMFFIFieldSetter setter;
  SchemaMaker schema;
};
template <typename Field>
TVM_FFI_HIDDEN inline constexpr FieldLayout kFieldLayout = {
    sizeof(Field),           alignof(Field),          FieldAccess<Field>::StaticIndex(),
    FieldAccess<Field>::Get, FieldAccess<Field>::Set, TypeSchema<Field>::v};

// A pointer to a data member is its offset in the class, in which the header need not be first.
template <typename T, typename Field>
int64_t OffsetFromHeader(Field T::*member) {
  std::conditional_t<sizeof(member) == sizeof(int64_t), int64_t, int32_t> in_class;
  static_assert(sizeof(in_class) == sizeof(member));
  std::memcpy(&in_class, &member, sizeof(member));
  constexpr uintptr_t kAnywhere = 1 << 16;
  const Object* header = reinterpret_cast<const T*>(kAnywhere);  // NOLINT(*-no-int-to-ptr)
  return in_class - static_cast<int64_t>(reinterpret_cast<uintptr_t>(header) - kAnywhere);
}

TVM_FFI_COLD TVM_FFI_HIDDEN inline void RegisterField(int32_t owner, const char* name,
                                                      int64_t offset, const FieldLayout& layout,
                                                      const MemberNotes& notes) {
  const std::string metadata = MetadataText(layout.schema, notes);
  const TVMFFIFieldInfo info{ToByteArray(name),
                             ToByteArray(notes.doc),
                             ToByteArray(metadata),
                             notes.flags,
                             layout.size,
                             layout.alignment,
                             offset,
                             layout.getter,
                             reinterpret_cast<void*>(layout.setter),
                             notes.default_value != nullptr ? *notes.default_value : TVMFFIAny{},
                             layout.static_index};
  CheckStatus(TVMFFITypeRegisterField(owner, &info));
}

// ---- Classes ----

template <typename T>
TVM_FFI_HIDDEN int CreateBlank(TVMFFIObjectHandle* result) {
  TVM_FFI_SAFE_CALL_BEGIN();
  if constexpr (std::is_default_constructible_v<T>) {
    *result = HeaderOf(NewObject<T>(0));
  } else {
    *result = HeaderOf(NewObject<T>(0, UnsafeInit{}));
  }
  TVM_FFI_SAFE_CALL_END();
}

template <typename T>
TVM_FFI_HIDDEN TVMFFIObject* CopyObject(TVMFFIObject* source) {
  return HeaderOf(NewObject<T>(0, *ObjectAt<const T>(source)));
}

// The callable of `__ffi_shallow_copy__`.
struct Copier {
  TVM_FFI_HIDDEN static void Call(const FunctionObj* function, const AnyView* views, int32_t count,
                                  Any* result) {
    const Copier& self = PlainClosure::CallableIn<Copier>(function);
    const auto* args = reinterpret_cast<const TVMFFIAny*>(views);
    // A subtype would be sliced.
    if (count != 1 || args->type_index != self.type_index) {
      Fail("TypeError", {"`", PlainClosure::NameOf(function), "` takes one object of that type"});
    }
    reinterpret_cast<OwnedValue*>(result)->Adopt(TaggedObject(self.copy(args->v_obj)));
  }
  TVMFFIObject* (*copy)(TVMFFIObject*);
  int32_t type_index;
};

TVM_FFI_COLD TVM_FFI_HIDDEN inline void RegisterCopier(Copier copier) {
  const char* name = reflection::type_attr::kShallowCopy;
  RegisterFunctionAttr(
      copier.type_index, name,
      NewPlainClosure(copier.type_index, name, Copier::Call, &copier, sizeof(copier)));
}

// The callable of `__ffi_new__`.
struct BlankMaker {
  TVM_FFI_HIDDEN static void Call(const FunctionObj* function, const AnyView*, int32_t count,
                                  Any* result) {
    if (count != 0) Fail("TypeError", {"`", PlainClosure::NameOf(function), "` takes nothing"});
    TVMFFIObjectHandle handle = nullptr;
    CheckStatus(PlainClosure::CallableIn<BlankMaker>(function).create(&handle));
    reinterpret_cast<OwnedValue*>(result)->Adopt(TaggedObject(static_cast<TVMFFIObject*>(handle)));
  }
  TVMFFIObjectCreator create;
};

TVM_FFI_COLD TVM_FFI_HIDDEN inline void RegisterBlankMaker(int32_t owner, BlankMaker maker,
                                                           bool generate_init) {
  const char* name = reflection::type_attr::kNew;
  RegisterFunctionAttr(owner, name,
                       NewPlainClosure(owner, name, BlankMaker::Call, &maker, sizeof(maker)));
  if (!generate_init) return;
  const TVMFFIByteArray global = ToByteArray("ffi._RegisterFFIInit");
  TVMFFIObjectHandle handle = nullptr;
  CheckStatus(TVMFFIFunctionGetGlobal(&global, &handle));
  if (handle == nullptr) return;  // Apache's runtime before 0.1.11.
  const OwnedValue generate(TaggedPtr(kTVMFFIFunction, handle));
  TVMFFIAny argument = TaggedInt(kTVMFFIInt, owner);
  TVMFFIAny none{};
  CheckStatus(TVMFFIFunctionCall(handle, &argument, 1, &none));
}

// A declared constructor is a static method, and the first is a type attribute too.
TVM_FFI_COLD TVM_FFI_HIDDEN inline void PublishConstructor(int32_t owner) {
  const TypeInfo* type = TVMFFIGetTypeInfo(owner);
  const char* name = reflection::type_attr::kInit;
  // The method is absent if the runtime is refusing this library.
  if (type->num_methods == 0 || FindTypeAttr(FindColumn(name), owner) != nullptr) return;
  const TVMFFIMethodInfo& last = type->methods[type->num_methods - 1];
  if (ToStringView(last.name) == name) RegisterAttr(owner, name, last.method);
}

// Picks the function or member function whose parameters start with Lead.
template <typename... Lead>
struct OverloadPicker {
  template <typename R, typename... Rest>
  constexpr auto operator()(R (*f)(Lead..., Rest...)) const noexcept {
    return f;
  }
  template <typename R, typename Class, typename... Rest>
  constexpr auto operator()(R (Class::*f)(Lead..., Rest...), std::false_type = {}) const noexcept {
    return f;
  }
  template <typename R, typename Class, typename... Rest>
  constexpr auto operator()(R (Class::*f)(Lead..., Rest...) const, std::true_type) const noexcept {
    return f;
  }
};

}  // namespace tvm::ffi::details
#endif  // TVM_FFI_REFLECTION_REGISTRY_DETAILS_H_
