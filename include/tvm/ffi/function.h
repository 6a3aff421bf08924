// Functions that any language can call, the global registry, and the export macros.
#ifndef TVM_FFI_FUNCTION_H_
#define TVM_FFI_FUNCTION_H_

#include <tvm/ffi/any.h>
#include <tvm/ffi/expected.h>
#include <tvm/ffi/function_details.h>

#include <functional>
#include <tuple>

// Set to 1 to export each function's schema and documentation beside it.
#ifndef TVM_FFI_DLL_EXPORT_INCLUDE_METADATA
#define TVM_FFI_DLL_EXPORT_INCLUDE_METADATA 0
#endif

namespace tvm::ffi {

class FunctionObj : public Object, public TVMFFIFunctionCell {
 public:
  using FCall = void (*)(const FunctionObj*, const AnyView*, int32_t, Any*);

  void CallPacked(const AnyView* args, int32_t count, Any* result) const {
    if (cpp_call != nullptr) return reinterpret_cast<FCall>(cpp_call)(this, args, count, result);
    // A C callee overwrites the result without releasing it.
    Any fresh;
    details::CheckStatus(safe_call(details::HeaderOf(this),
                                   reinterpret_cast<const TVMFFIAny*>(args), count,
                                   reinterpret_cast<TVMFFIAny*>(&fresh)));
    *result = std::move(fresh);
  }

  TVM_FFI_DECLARE_BUILTIN_OBJECT(kTVMFFIFunction);
};

// The arguments of a call, borrowed.
class PackedArgs {
 public:
  PackedArgs(const AnyView* data, int32_t size) : data_(data), size_(size) {}
  int size() const { return size_; }
  const AnyView* data() const { return data_; }
  TVM_FFI_HIDDEN AnyView operator[](int index) const { return data_[index]; }
  PackedArgs Slice(int begin, int end = -1) const {
    return {data_ + begin, (end == -1 ? size_ : end) - begin};
  }
  template <typename... Args>
  TVM_FFI_INLINE static void Fill([[maybe_unused]] AnyView* out, Args&&... args) {
    ((*out++ = AnyView(std::forward<Args>(args))), ...);
  }

 private:
  const AnyView* data_;
  int32_t size_;
};

namespace details {

TVM_FFI_HIDDEN inline int SafeCallThroughCpp(void* handle, const TVMFFIAny* args, int32_t count,
                                             TVMFFIAny* result) {
  TVM_FFI_SAFE_CALL_BEGIN();
  const auto* function = ObjectAt<FunctionObj>(handle);
  reinterpret_cast<FunctionObj::FCall>(function->cpp_call)(
      function, reinterpret_cast<const AnyView*>(args), count, reinterpret_cast<Any*>(result));
  TVM_FFI_SAFE_CALL_END();
}

// A function that owns a C++ callable. A typed one is followed in memory by its name.
template <typename F, bool kTyped>
class Closure : public FunctionObj {
 public:
  explicit Closure(F&& callable) : callable_(std::move(callable)) {
    safe_call = SafeCallThroughCpp;
    cpp_call = reinterpret_cast<void*>(&Call);
  }

 private:
  static void Call(const FunctionObj* function, const AnyView* args, int32_t count, Any* result) {
    const auto* self = static_cast<const Closure*>(function);
    if constexpr (kTyped) {
      FunctionInfo<F>::Call(reinterpret_cast<const char*>(self + 1), self->callable_,
                            reinterpret_cast<const TVMFFIAny*>(args), count, result);
    } else if constexpr (std::is_invocable_v<F&, const AnyView*, int32_t, Any*>) {
      self->callable_(args, count, result);
    } else {
      self->callable_(PackedArgs(args, count), result);
    }
  }
  mutable F callable_;
};

// An argument that is borrowed where it can be, and else is held for the length of the call.
struct HeldArgument : OwnedValue {
  HeldArgument() = default;
  template <typename T, When<!std::is_same_v<Plain<T>, HeldArgument>> = 0>
  explicit HeldArgument(T&& value) {
    if constexpr (kNeedsOwner<Plain<T>>) {
      TypeTraits<Plain<T>>::MoveToAny(std::forward<T>(value), &raw);
    } else {
      RetainValue(raw = AnyView(std::forward<T>(value)).CopyToTVMFFIAny());
    }
  }
};

template <typename... Args>
using ViewFor = std::conditional_t<(kNeedsOwner<Plain<Args>> || ...), HeldArgument, AnyView>;

[[noreturn]] TVM_FFI_COLD TVM_FFI_HIDDEN inline void FailNull(const char* type) {
  Fail("ValueError", {"Cannot use a null ", type});
}

}  // namespace details

class Function : public ObjectRef {
 public:
  Function(std::nullptr_t) {}
  template <typename F,
            details::When<!std::is_base_of_v<ObjectRef, F> &&
                          (std::is_invocable_v<F&, const AnyView*, int32_t, Any*> ||
                           std::is_invocable_v<F&, PackedArgs, Any*>)> = 0,
            typename = std::enable_if_t<!TypeTraits<F>::convert_enabled>>
  explicit Function(F packed) : Function(FromPacked(std::move(packed))) {}

  // `f` is void(const AnyView*, int32_t, Any*) or void(PackedArgs, Any*).
  template <typename F>
  static Function FromPacked(F f) {
    return Adopt(
        details::HeaderOf(details::NewObject<details::Closure<F, false>>(0, std::move(f))));
  }
  // `name` appears in the errors about arguments.
  template <typename F>
  static Function FromTyped(F f, std::string_view name = "") {
    auto* closure = details::NewObject<details::Closure<F, true>>(name.size() + 1, std::move(f));
    auto* text = reinterpret_cast<char*>(closure + 1);
    text[name.copy(text, name.size())] = '\0';
    return Adopt(details::HeaderOf(closure));
  }
  template <typename F, typename Name, details::When<std::is_same_v<Name, String>> = 0>
  static Function FromTyped(F f, const Name& name) {
    return FromTyped(std::move(f), details::ViewOf(name));
  }
  static Function FromExternC(void* self, TVMFFISafeCallType safe_call, void (*deleter)(void*)) {
    TVMFFIObjectHandle handle = nullptr;
    details::CheckStatus(TVMFFIFunctionCreate(self, safe_call, deleter, &handle));
    return Adopt(handle);
  }

  template <typename... Args>
  Any operator()(Args&&... args) const {
    using View = details::ViewFor<Args...>;
    const View views[sizeof...(Args) + 1] = {View(std::forward<Args>(args))...};
    Any result;
    const FunctionObj* function = Checked();
    if (function->cpp_call != nullptr) {
      function->CallPacked(reinterpret_cast<const AnyView*>(views), sizeof...(Args), &result);
    } else {
      CallSafely(details::HeaderOf(function), function->safe_call, views, sizeof...(Args), &result);
    }
    return result;
  }
  // An error that the callee raises or returns becomes the result's, and is not thrown.
  template <typename T = Any, typename... Args>
  Expected<T> CallExpected(Args&&... args) const {
    using View = details::ViewFor<Args...>;
    const View views[sizeof...(Args) + 1] = {View(std::forward<Args>(args))...};
    details::OwnedValue result;
    const int status =
        Checked()->safe_call(details::HandleOf(*this), reinterpret_cast<const TVMFFIAny*>(views),
                             sizeof...(Args), &result.raw);
    return details::ExpectResult<T>(status, &result.raw);
  }
  template <typename... Args>
  static Any InvokeExternC(void* handle, TVMFFISafeCallType safe_call, Args&&... args) {
    using View = details::ViewFor<Args...>;
    const View views[sizeof...(Args) + 1] = {View(std::forward<Args>(args))...};
    Any result;
    CallSafely(handle, safe_call, views, sizeof...(Args), &result);
    return result;
  }
  void CallPacked(const AnyView* args, int32_t count, Any* result) const {
    Checked()->CallPacked(args, count, result);
  }
  void CallPacked(PackedArgs args, Any* result) const {
    CallPacked(args.data(), args.size(), result);
  }

  // `Name` is a String, a std::string, a string_view or a C string.
  template <typename Name, typename Self = Function>
  static std::optional<Self> GetGlobal(const Name& name) {
    Function found = FindGlobal(details::ViewOf(name));
    if (found == nullptr) return std::nullopt;
    return found;
  }
  template <typename Name>
  static Function GetGlobalRequired(const Name& name) {
    Function found = FindGlobal(details::ViewOf(name));
    if (found == nullptr) {
      details::Fail("ValueError", {"Function ", details::ViewOf(name), " not found"});
    }
    return found;
  }
  static void SetGlobal(std::string_view name, const Function& function, bool override = false) {
    const TVMFFIByteArray bytes = details::ToByteArray(name);
    details::CheckStatus(TVMFFIFunctionSetGlobal(&bytes, details::HandleOf(function), override));
  }
  template <typename Name>
  static void RemoveGlobal(const Name& name) {
    GetGlobalRequired("ffi.FunctionRemoveGlobal")(String(name));
  }
  template <typename Name = String>
  static std::vector<Name> ListGlobalNames() {
    using Self = std::conditional_t<true, Function, Name>;
    const auto name_at =
        Self::GetGlobalRequired("ffi.FunctionListGlobalNamesFunctor")().template cast<Self>();
    std::vector<Name> names(name_at(-1).template cast<size_t>());
    for (size_t i = 0; i < names.size(); ++i) names[i] = name_at(i).template cast<Name>();
    return names;
  }

  using ObjectRef::operator==;
  using ObjectRef::operator!=;
  bool operator==(std::nullptr_t) const { return !defined(); }
  bool operator!=(std::nullptr_t) const { return defined(); }

  TVM_FFI_DEFINE_OBJECT_REF_METHODS_NULLABLE(Function, ObjectRef, FunctionObj);

 private:
  static Function Adopt(void* handle) {
    return details::ObjectUnsafe::RefFromOwned<Function>(handle);
  }
  static Function FindGlobal(std::string_view name) {
    const TVMFFIByteArray bytes = details::ToByteArray(name);
    TVMFFIObjectHandle handle = nullptr;
    details::CheckStatus(TVMFFIFunctionGetGlobal(&bytes, &handle));
    return Adopt(handle);
  }
  static void CallSafely(void* handle, TVMFFISafeCallType safe_call, const void* args,
                         int32_t count, Any* none) {
    details::CheckStatus(safe_call(handle, static_cast<const TVMFFIAny*>(args), count,
                                   reinterpret_cast<TVMFFIAny*>(none)));
  }
  const FunctionObj* Checked() const {
    if (TVM_FFI_PREDICT_FALSE(!defined())) details::FailNull("Function");
    return get();
  }
};

template <typename Signature>
class TypedFunction;

// A Function whose arguments and result have static types.
template <typename R, typename... Args>
class TypedFunction<R(Args...)> {
  // Conjunction stops before asking whether the class itself can be called.
  template <typename F>
  using WhenCallable =
      details::When<std::conjunction_v<std::negation<std::is_base_of<Function, F>>,
                                       std::negation<std::is_base_of<TypedFunction, F>>,
                                       std::is_invocable_r<R, F&, Args...>>>;

 public:
  TypedFunction() = default;
  TypedFunction(std::nullptr_t) {}
  TypedFunction(Function packed) : packed_(std::move(packed)) {}
  template <typename F, WhenCallable<F> = 0>
  TypedFunction(F f, std::string_view name = "")
      : packed_(Function::FromTyped([f = std::move(f)](Args... args) mutable
                                    -> R { return static_cast<R>(f(std::forward<Args>(args)...)); },
                                    name)) {}

  R operator()(Args... args) const {
    if constexpr (std::is_void_v<R>) {
      packed_(std::forward<Args>(args)...);
    } else {
      return packed_(std::forward<Args>(args)...).template cast<R>();
    }
  }

  const Function& packed() const& { return packed_; }
  Function&& packed() && { return std::move(packed_); }
  operator Function() const { return packed_; }
  bool operator==(std::nullptr_t) const { return packed_ == nullptr; }
  bool operator!=(std::nullptr_t) const { return packed_ != nullptr; }
  static std::string TypeSchema() { return details::TypedCallOf<R, Args...>::TypeSchema(); }

 private:
  Function packed_;
};

template <typename Signature>
struct TypeTraits<TypedFunction<Signature>> : details::DirectTraits<TypedFunction<Signature>> {
  using Typed = TypedFunction<Signature>;
  using Packed = TypeTraits<Function>;
  static constexpr int32_t field_static_type_index = kTVMFFIFunction;

  static void CopyToAnyView(const Typed& f, TVMFFIAny* out) {
    Packed::CopyToAnyView(f.packed(), out);
  }
  static void MoveToAny(Typed f, TVMFFIAny* out) { Packed::MoveToAny(std::move(f).packed(), out); }
  static bool Accepts(const TVMFFIAny* source) { return Packed::Accepts(source); }
  static bool CheckAnyStrict(const TVMFFIAny* source) { return Packed::Accepts(source); }
  static Typed Convert(const TVMFFIAny* source) { return Packed::Convert(source); }
  static Typed CopyFromAnyViewAfterCheck(const TVMFFIAny* source) { return Convert(source); }
  static Typed MoveFromAnyAfterCheck(TVMFFIAny* source) {
    return Packed::MoveFromAnyAfterCheck(source);
  }
  static std::string TypeStr() { return details::FunctionInfo<Signature>::Sig(); }
  static std::string TypeSchema() { return Typed::TypeSchema(); }
};

inline int32_t TypeKeyToIndex(std::string_view key) {
  const TVMFFIByteArray bytes = details::ToByteArray(key);
  int32_t index = 0;
  details::CheckStatus(TVMFFITypeKeyToIndex(&bytes, &index));
  return index;
}

}  // namespace tvm::ffi

// Opens the definition of an exported safe-call function.
#define TVM_FFI_EXPORTED_SYMBOL(symbol)                                                           \
  extern "C" TVM_FFI_DLL_EXPORT int symbol(void*, [[maybe_unused]] const TVMFFIAny* tvm_ffi_args, \
                                           [[maybe_unused]] int32_t tvm_ffi_count,                \
                                           TVMFFIAny* tvm_ffi_result)

#if TVM_FFI_DLL_EXPORT_INCLUDE_METADATA
#define TVM_FFI_EXPORT_METADATA(name, ...)                                                     \
  TVM_FFI_EXPORTED_SYMBOL(__tvm_ffi__metadata_##name) {                                        \
    return ::tvm::ffi::details::ReturnMetadata(                                                \
        ::tvm::ffi::details::FunctionInfo<decltype(__VA_ARGS__)>::TypeSchema, tvm_ffi_result); \
  }
#define TVM_FFI_DLL_EXPORT_TYPED_FUNC_DOC(name, text)             \
  TVM_FFI_EXPORTED_SYMBOL(__tvm_ffi__doc_##name) {                \
    return ::tvm::ffi::details::ReturnText(text, tvm_ffi_result); \
  }
#else
#define TVM_FFI_EXPORT_METADATA(name, ...)
#define TVM_FFI_DLL_EXPORT_TYPED_FUNC_DOC(name, text)
#endif

// Exports a function or functor as the module function `name`.
#define TVM_FFI_DLL_EXPORT_TYPED_FUNC(name, ...)                    \
  TVM_FFI_EXPORTED_SYMBOL(__tvm_ffi_##name) {                       \
    TVM_FFI_SAFE_CALL_BEGIN();                                      \
    ::tvm::ffi::details::FunctionInfo<decltype(__VA_ARGS__)>::Call( \
        #name, __VA_ARGS__, tvm_ffi_args, tvm_ffi_count,            \
        reinterpret_cast<::tvm::ffi::Any*>(tvm_ffi_result));        \
    TVM_FFI_SAFE_CALL_END();                                        \
  }                                                                 \
  TVM_FFI_EXPORT_METADATA(name, __VA_ARGS__)

#endif  // TVM_FFI_FUNCTION_H_
