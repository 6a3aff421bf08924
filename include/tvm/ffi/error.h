// The macros that throw and check. The Error class is in details/exception.h.
#ifndef TVM_FFI_ERROR_H_
#define TVM_FFI_ERROR_H_

#include <tvm/ffi/memory.h>
#include <tvm/ffi/object.h>

// Clients count on getting all of these.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#ifndef TVM_FFI_ALWAYS_LOG_BEFORE_THROW
#define TVM_FFI_ALWAYS_LOG_BEFORE_THROW 0
#endif

namespace tvm::ffi::details {

// Keeps the stream's constructor and destructor out of line.
class TVM_FFI_HIDDEN ErrorStream {
 public:
  TVM_FFI_COLD ErrorStream() {}
  TVM_FFI_COLD ~ErrorStream() {}
  std::ostream& stream() { return stream_; }
  TVM_FFI_COLD static std::string TextOf(std::ostream& stream) {
    return static_cast<std::ostringstream&>(stream).str();
  }

 private:
  std::ostringstream stream_;
};

// `Thrower(...) & stream << a << b` throws the stream's text, as `&` binds more loosely than `<<`.
// An operand that throws first passes through, which it could not if a destructor did the throwing.
template <bool kLog>
class TVM_FFI_HIDDEN Thrower {
 public:
  Thrower(const char* kind, const char* file, int line, const char* function)
      : kind_(kind), file_(file), function_(function), line_(line) {}

  // Inlined, because unwinding is most of what an error costs, and grows with each frame.
  [[noreturn]] TVM_FFI_INLINE void operator&(std::ostream& stream) const { throw Finish(stream); }

 private:
  TVM_FFI_COLD Error Finish(std::ostream& stream) const {
    const std::string_view backtrace = ToStringView(*TVMFFIBacktrace(file_, line_, function_, 0));
    auto error =
        ObjectUnsafe::RefFromOwned<Error>(NewError(kind_, ErrorStream::TextOf(stream), backtrace));
    if constexpr (kLog) std::cerr << error.FullMessage();
    return error;
  }

  const char* kind_;
  const char* file_;
  const char* function_;
  int line_;
};

// The text of the operands of a failed comparison; empty if it held.
class OperandText {
 public:
  OperandText() = default;
  explicit OperandText(std::string* text) : text_(text) {}
  OperandText(const OperandText&) = delete;
  OperandText& operator=(const OperandText&) = delete;
  ~OperandText() {
    if (TVM_FFI_PREDICT_FALSE(text_ != nullptr)) Free();
  }
  explicit operator bool() const { return TVM_FFI_PREDICT_FALSE(text_ != nullptr); }
  const std::string& operator*() const { return *text_; }

 private:
  TVM_FFI_COLD void Free() { delete text_; }
  std::string* text_ = nullptr;
};

template <typename X, typename Y>
TVM_FFI_COLD std::string* FormatOperands(const X& x, const Y& y) {
  ErrorStream text;
  text.stream() << " (" << x << " vs. " << y << ") ";
  return new std::string(ErrorStream::TextOf(text.stream()));
}

template <typename X, typename Y>
constexpr bool kMixedSigns =
    std::is_integral_v<X> && std::is_integral_v<Y> && std::is_signed_v<X> != std::is_signed_v<Y>;

// Orders integers of mixed signedness by value, where the language would let -1 wrap.
template <typename X, typename Y>
int CompareMixed(X x, Y y) {
  if (std::is_signed_v<X> && static_cast<int64_t>(x) < 0) return -1;
  if (std::is_signed_v<Y> && static_cast<int64_t>(y) < 0) return 1;
  const auto a = static_cast<uint64_t>(x);
  const auto b = static_cast<uint64_t>(y);
  return a < b ? -1 : static_cast<int>(a > b);
}

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
#endif
#define TVM_FFI_DEFINE_COMPARISON(name, op)          \
  template <typename X, typename Y>                  \
  OperandText Unless##name(const X& x, const Y& y) { \
    if constexpr (kMixedSigns<X, Y>) {               \
      if (CompareMixed(x, y) op 0) return {};        \
    } else {                                         \
      if (x op y) return {};                         \
    }                                                \
    return OperandText(FormatOperands(x, y));        \
  }
TVM_FFI_DEFINE_COMPARISON(EQ, ==)
TVM_FFI_DEFINE_COMPARISON(NE, !=)
TVM_FFI_DEFINE_COMPARISON(LT, <)
TVM_FFI_DEFINE_COMPARISON(LE, <=)
TVM_FFI_DEFINE_COMPARISON(GT, >)
TVM_FFI_DEFINE_COMPARISON(GE, >=)
#undef TVM_FFI_DEFINE_COMPARISON
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

template <typename T>
T&& NotNull(T&& value, const char* kind, const char* text, const char* file, int line,
            const char* function) {
  if (value == nullptr) {
    ThrowOwned(NewError(kind, Concat({"Check not null: ", text, " "}),
                        ToStringView(*TVMFFIBacktrace(file, line, function, 0))));
  }
  return std::forward<T>(value);
}

}  // namespace tvm::ffi::details

#define TVM_FFI_ERROR_STREAM(kind, log)                                           \
  ::tvm::ffi::details::Thrower<log>(kind, __FILE__, __LINE__, TVM_FFI_FUNC_SIG) & \
      ::tvm::ffi::details::ErrorStream().stream()

// `TVM_FFI_THROW(ValueError) << "text"` throws an Error of that kind.
#define TVM_FFI_THROW(Kind) TVM_FFI_ERROR_STREAM(#Kind, TVM_FFI_ALWAYS_LOG_BEFORE_THROW != 0)
#define TVM_FFI_LOG_AND_THROW(Kind) TVM_FFI_ERROR_STREAM(#Kind, true)

// The checks end in a string literal, because clients follow them with another and no `<<`. They
// are loops so that they cannot take a following `else`; the body never completes.
#define TVM_FFI_CHECK(condition, Kind)        \
  while (TVM_FFI_PREDICT_FALSE(!(condition))) \
  TVM_FFI_THROW(Kind) << "Check failed: (" #condition ") is false: "

#define TVM_FFI_CHECK_BINARY(name, op, x, y, Kind)                              \
  while (const auto tvm_ffi_operands = ::tvm::ffi::details::Unless##name(x, y)) \
  TVM_FFI_THROW(Kind) << "Check failed: " #x " " #op " " #y << *tvm_ffi_operands << ": "

#define TVM_FFI_CHECK_EQ(x, y, Kind) TVM_FFI_CHECK_BINARY(EQ, ==, x, y, Kind)
#define TVM_FFI_CHECK_NE(x, y, Kind) TVM_FFI_CHECK_BINARY(NE, !=, x, y, Kind)
#define TVM_FFI_CHECK_LT(x, y, Kind) TVM_FFI_CHECK_BINARY(LT, <, x, y, Kind)
#define TVM_FFI_CHECK_LE(x, y, Kind) TVM_FFI_CHECK_BINARY(LE, <=, x, y, Kind)
#define TVM_FFI_CHECK_GT(x, y, Kind) TVM_FFI_CHECK_BINARY(GT, >, x, y, Kind)
#define TVM_FFI_CHECK_GE(x, y, Kind) TVM_FFI_CHECK_BINARY(GE, >=, x, y, Kind)
#define TVM_FFI_CHECK_NOTNULL(x, Kind) \
  ::tvm::ffi::details::NotNull((x), #Kind, #x, __FILE__, __LINE__, TVM_FFI_FUNC_SIG)

#define TVM_FFI_ICHECK(condition) TVM_FFI_CHECK(condition, InternalError)
#define TVM_FFI_ICHECK_EQ(x, y) TVM_FFI_CHECK_EQ(x, y, InternalError)
#define TVM_FFI_ICHECK_NE(x, y) TVM_FFI_CHECK_NE(x, y, InternalError)
#define TVM_FFI_ICHECK_LT(x, y) TVM_FFI_CHECK_LT(x, y, InternalError)
#define TVM_FFI_ICHECK_LE(x, y) TVM_FFI_CHECK_LE(x, y, InternalError)
#define TVM_FFI_ICHECK_GT(x, y) TVM_FFI_CHECK_GT(x, y, InternalError)
#define TVM_FFI_ICHECK_GE(x, y) TVM_FFI_CHECK_GE(x, y, InternalError)
#define TVM_FFI_ICHECK_NOTNULL(x) TVM_FFI_CHECK_NOTNULL(x, InternalError)

// Under NDEBUG these are compiled but not run.
#ifdef NDEBUG
#define TVM_FFI_IF_DEBUG while (false)
#define TVM_FFI_DCHECK_NOTNULL(x) (x)
#else
#define TVM_FFI_IF_DEBUG
#define TVM_FFI_DCHECK_NOTNULL(x) TVM_FFI_ICHECK_NOTNULL(x)
#endif
#define TVM_FFI_DCHECK(condition) TVM_FFI_IF_DEBUG TVM_FFI_ICHECK(condition)
#define TVM_FFI_DCHECK_EQ(x, y) TVM_FFI_IF_DEBUG TVM_FFI_ICHECK_EQ(x, y)
#define TVM_FFI_DCHECK_NE(x, y) TVM_FFI_IF_DEBUG TVM_FFI_ICHECK_NE(x, y)
#define TVM_FFI_DCHECK_LT(x, y) TVM_FFI_IF_DEBUG TVM_FFI_ICHECK_LT(x, y)
#define TVM_FFI_DCHECK_LE(x, y) TVM_FFI_IF_DEBUG TVM_FFI_ICHECK_LE(x, y)
#define TVM_FFI_DCHECK_GT(x, y) TVM_FFI_IF_DEBUG TVM_FFI_ICHECK_GT(x, y)
#define TVM_FFI_DCHECK_GE(x, y) TVM_FFI_IF_DEBUG TVM_FFI_ICHECK_GE(x, y)

#endif  // TVM_FFI_ERROR_H_
