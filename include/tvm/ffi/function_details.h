// Calls a typed C++ callable with packed arguments.
#ifndef TVM_FFI_FUNCTION_DETAILS_H_
#define TVM_FFI_FUNCTION_DETAILS_H_

#include <tvm/ffi/any.h>

#include <tuple>

namespace tvm::ffi::details {

// How a type appears in messages. A signature is a table of these, so that it costs no code.
struct TypeText {
  const char* fixed_name;                              // Null where the name has to be built.
  std::string (*build_name)();                         // Otherwise null.
  std::string (*describe_mismatch)(const TVMFFIAny*);  // Null where the value's type says it all.
};

template <auto kFirst, auto kSecond>
constexpr bool kIsSameFunction = false;
template <auto kFunction>
constexpr bool kIsSameFunction<kFunction, kFunction> = true;

template <typename T>
constexpr bool HasFixedName() {
  if constexpr (std::is_base_of_v<DirectTraits<T>, TypeTraits<T>>) {
    return kIsSameFunction<TypeTraits<T>::TypeStr, DirectTraits<T>::TypeStr>;
  } else {
    return false;
  }
}

template <typename T>
constexpr TypeText TextFor() {
  if constexpr (std::is_void_v<T> || kIsAnyOrView<T>) {
    return {kPlainName<T>, nullptr, nullptr};
  } else {
    static_assert(kConvertible<T>, "this type cannot cross the ABI: it has no TypeTraits");
    using Traits = TypeTraits<T>;
    constexpr auto kDescribe =
        kIsSameFunction<Traits::GetMismatchTypeInfo, TypeTraitsBase::GetMismatchTypeInfo>
            ? nullptr
            : Traits::GetMismatchTypeInfo;
    if constexpr (HasFixedName<T>()) {
      return {Traits::Name(), nullptr, kDescribe};
    } else {
      return {nullptr, Traits::TypeStr, kDescribe};
    }
  }
}

TVM_FFI_COLD TVM_FFI_HIDDEN inline std::ostream& PrintType(std::ostream& out,
                                                           const TypeText& type) {
  return type.fixed_name != nullptr ? out << type.fixed_name : out << type.build_name();
}

// `types` holds the `arity` parameters, then the result.
inline void PrintSignature(std::ostream& out, const TypeText* types, int32_t arity) {
  for (int32_t i = 0; i <= arity; ++i) {
    if (i < arity) out << (i == 0 ? "(" : ", ") << i << ": ";
    if (i == arity) out << (i == 0 ? "() -> " : ") -> ");
    PrintType(out, types[i]);
  }
}

TVM_FFI_COLD TVM_FFI_HIDDEN inline std::string SignatureText(const TypeText* types, int32_t arity) {
  ErrorStream text;
  PrintSignature(text.stream(), types, arity);
  return ErrorStream::TextOf(text.stream());
}

// Says that argument `index` does not convert or, with no `args`, that there were `index` of them.
// Returns the kind of the error.
TVM_FFI_COLD TVM_FFI_HIDDEN inline const char* PrintRefusal(std::ostream& out, const char* name,
                                                            const TypeText* types, int32_t arity,
                                                            const TVMFFIAny* args, int32_t index) {
  if (args == nullptr) out << "Mismatched number of arguments";
  if (args != nullptr) out << "Mismatched type on argument #" << index;
  PrintSignature(out << " when calling: `" << name, types, arity);
  if (args == nullptr) {
    out << "`. Expected " << arity << " but got " << index << " arguments";
    return "TypeError";
  }
  PrintType(out << "`. Expected `", types[index]) << "` but got `";
  if (types[index].describe_mismatch == nullptr) {
    out << TVMFFIGetTypeInfo(args[index].type_index)->type_key.data << "`";
    return "TypeError";
  }
  const std::string got = types[index].describe_mismatch(args + index);
  out << got << "`";
  return MismatchKind(got);
}

[[noreturn]] TVM_FFI_COLD TVM_FFI_HIDDEN inline void FailCall(const char* name,
                                                              const TypeText* types, int32_t arity,
                                                              const TVMFFIAny* args,
                                                              int32_t index) {
  ErrorStream message;
  const char* kind = PrintRefusal(message.stream(), name, types, arity, args, index);
  Thrower<false>(kind, nullptr, 0, nullptr) & message.stream();
}

// Reports that argument `index` of a call does not convert.
struct ArgumentMismatch {
  [[noreturn]] TVM_FFI_INLINE void operator()() const { FailCall(name, types, arity, args, index); }

  const char* name;
  const TypeText* types;
  int32_t arity;
  const TVMFFIAny* args;
  int32_t index;
};

template <typename R, typename... Args>
TVM_FFI_HIDDEN inline constexpr TypeText kSignature[] = {TextFor<Args>()..., TextFor<R>()};

template <typename Indices, typename R, typename... Args>
struct TypedCall;

template <size_t... kIndex, typename R, typename... Args>
struct TypedCall<std::index_sequence<kIndex...>, R, Args...> {
  using RetType = R;
  using ArgType = std::tuple<Args...>;
  static constexpr size_t num_args = sizeof...(Args);

  static std::string Sig() { return SignatureText(kSignature<Plain<R>, Plain<Args>...>, num_args); }
  static std::string TypeSchema() { return SchemaOf<R, Args...>(StaticTypeKey::kTVMFFIFunction); }

  template <typename F>
  TVM_FFI_INLINE static void Call(const char* name, F&& f, [[maybe_unused]] const TVMFFIAny* args,
                                  int32_t count, [[maybe_unused]] Any* result) {
    static_assert(
        ((!std::is_lvalue_reference_v<Args> || std::is_const_v<std::remove_reference_t<Args>>) &&
         ...),
        "a parameter must be T, const T& or T&&: the caller would not see a change");
    const TypeText* types = kSignature<Plain<R>, Plain<Args>...>;
    constexpr int32_t kArity = sizeof...(Args);
    if (TVM_FFI_PREDICT_FALSE(count != kArity)) FailCall(name, types, kArity, nullptr, count);
    if constexpr (std::is_void_v<R>) {
      f(CastOr<Plain<Args>>(args + kIndex, ArgumentMismatch{name, types, kArity, args, kIndex})...);
    } else {
      *result = f(CastOr<Plain<Args>>(args + kIndex,
                                      ArgumentMismatch{name, types, kArity, args, kIndex})...);
    }
  }
};

template <typename R, typename... Args>
using TypedCallOf = TypedCall<std::index_sequence_for<Args...>, R, Args...>;

// Only declared: they pick a signature out of a pointer to a function or a call operator.
template <typename R, typename... Args>
TypedCallOf<R, Args...> SignatureOf(R (*)(Args...));
template <typename R, typename Class, typename... Args>
TypedCallOf<R, Args...> SignatureOf(R (Class::*)(Args...));
template <typename R, typename Class, typename... Args>
TypedCallOf<R, Args...> SignatureOf(R (Class::*)(Args...) const);

template <typename F, bool kIsFunctor = std::is_class_v<F>>
struct FindSignature {
  using Type = decltype(SignatureOf(std::declval<F>()));
};
template <typename F>
struct FindSignature<F, true> {
  using Type = decltype(SignatureOf(&F::operator()));
};

// The signature of a function, or of a lambda or functor that is not generic.
template <typename F>
using FunctionInfo = typename FindSignature<std::decay_t<F>>::Type;

template <typename R, size_t... kIndex, typename F>
void unpack_call(std::index_sequence<kIndex...>, const std::string* name, const F& f,
                 const AnyView* args, int32_t count, Any* result) {
  FunctionInfo<F>::Call(name != nullptr ? name->c_str() : "", f,
                        reinterpret_cast<const TVMFFIAny*>(args), count, result);
}

// The body of an exported function that returns text.
TVM_FFI_COLD TVM_FFI_HIDDEN inline int ReturnText(std::string_view text, TVMFFIAny* result) {
  const TVMFFIByteArray bytes = ToByteArray(text);
  return TVMFFIStringFromByteArray(&bytes, result);
}

TVM_FFI_COLD TVM_FFI_HIDDEN inline int ReturnMetadata(std::string (*schema)(), TVMFFIAny* result) {
  TVM_FFI_SAFE_CALL_BEGIN();
  CheckStatus(ReturnText(Concat({R"({"type_schema":)", QuoteJSON(schema()), "}"}), result));
  TVM_FFI_SAFE_CALL_END();
}

}  // namespace tvm::ffi::details
#endif  // TVM_FFI_FUNCTION_DETAILS_H_
