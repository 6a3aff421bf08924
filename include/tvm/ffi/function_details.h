// Calls a typed C++ callable with packed arguments.
#ifndef TVM_FFI_FUNCTION_DETAILS_H_
#define TVM_FFI_FUNCTION_DETAILS_H_

#include <tvm/ffi/any.h>

#include <tuple>

namespace tvm::ffi::details {

// How a type appears in messages. A signature is a table of these, so that it costs no code.
struct TypeText {
  std::string (*name)();
  std::string (*describe_mismatch)(const TVMFFIAny*);
};

template <typename T>
constexpr TypeText TextFor() {
  if constexpr (std::is_void_v<T> || kIsAnyOrView<T>) {
    return {Type2Str<T>::v, nullptr};
  } else {
    static_assert(kConvertible<T>, "this type cannot cross the ABI: it has no TypeTraits");
    return {TypeTraits<T>::TypeStr, TypeTraits<T>::GetMismatchTypeInfo};
  }
}

// Every library compiles the messages below. Their temporaries live and die in these members, so
// that the messages themselves are a plain run of calls.
class TVM_FFI_HIDDEN CallMessage {
 public:
  CallMessage() = default;
  CallMessage(const CallMessage&) = delete;
  CallMessage& operator=(const CallMessage&) = delete;
  TVM_FFI_COLD ~CallMessage() {}

  TVM_FFI_COLD CallMessage& operator<<(const char* part) {
    text.append(part);
    return *this;
  }
  TVM_FFI_COLD CallMessage& operator<<(int32_t number) {
    text.append(Decimal(number));
    return *this;
  }
  TVM_FFI_COLD CallMessage& operator<<(const TypeText& type) {
    return *this << type.name().c_str();
  }
  // `types` holds the `arity` parameters, then the result.
  TVM_FFI_COLD CallMessage& Signature(const TypeText* types, int32_t arity) {
    *this << "(";
    for (int32_t i = 0; i < arity; ++i) *this << (i == 0 ? "" : ", ") << i << ": " << types[i];
    return *this << ") -> " << types[arity];
  }

  std::string text;
};

inline std::string SignatureText(const TypeText* types, int32_t arity) {
  return std::move(CallMessage().Signature(types, arity).text);
}

[[noreturn]] TVM_FFI_COLD TVM_FFI_HIDDEN inline void FailArity(const char* name,
                                                               const TypeText* types, int32_t arity,
                                                               int32_t given) {
  CallMessage message;
  message << "Mismatched number of arguments when calling: `" << name;
  message.Signature(types, arity) << "`. Expected " << arity << " but got " << given;
  Fail("TypeError", {message.text, " arguments"});
}

// Reports that argument `index` of a call does not convert.
struct ArgumentMismatch {
  [[noreturn]] TVM_FFI_COLD TVM_FFI_HIDDEN static void Throw(const char* name,
                                                             const TypeText* types, int32_t arity,
                                                             const TVMFFIAny* args, int32_t index) {
    CallMessage message;
    message << "Mismatched type on argument #" << index << " when calling: `" << name;
    message.Signature(types, arity) << "`. Expected `" << types[index] << "` but got `";
    FailMismatch(message.text, types[index].describe_mismatch(args + index), "`");
  }
  [[noreturn]] TVM_FFI_INLINE void operator()() const { Throw(name, types, arity, args, index); }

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
    if (TVM_FFI_PREDICT_FALSE(count != kArity)) FailArity(name, types, kArity, count);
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
