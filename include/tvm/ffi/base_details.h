// Compiler macros, and the few helpers that every other header needs.
//
// Libraries built with Apache's headers share a process with ours, and the dynamic linker may swap
// inline functions of one name. So internals carry names of their own, and whatever holds state is
// TVM_FFI_HIDDEN.
#ifndef TVM_FFI_BASE_DETAILS_H_
#define TVM_FFI_BASE_DETAILS_H_

#include <tvm/ffi/c_api.h>
#include <tvm/ffi/endian.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#ifdef _MSC_VER
#include <intrin.h>
#define TVM_FFI_INLINE __forceinline
#define TVM_FFI_NO_INLINE __declspec(noinline)
#define TVM_FFI_COLD __declspec(noinline)
#define TVM_FFI_UNREACHABLE() __assume(false)
#define TVM_FFI_FUNC_SIG __FUNCSIG__
#define TVM_FFI_PREDICT_TRUE(condition) static_cast<bool>(condition)
#define TVM_FFI_PREDICT_FALSE(condition) static_cast<bool>(condition)
#define TVM_FFI_OWN_ABI
#else
#define TVM_FFI_INLINE [[gnu::always_inline]] inline
#define TVM_FFI_NO_INLINE [[gnu::noinline]]
// For failure paths: compiled once, for size.
#define TVM_FFI_COLD [[gnu::noinline, gnu::cold]]
#define TVM_FFI_UNREACHABLE() __builtin_unreachable()
#define TVM_FFI_FUNC_SIG __PRETTY_FUNCTION__
#define TVM_FFI_PREDICT_TRUE(condition) __builtin_expect(static_cast<bool>(condition), 1)
#define TVM_FFI_PREDICT_FALSE(condition) __builtin_expect(static_cast<bool>(condition), 0)
// For a class that public functions return, where Apache's layout may differ: it renames them.
#define TVM_FFI_OWN_ABI __attribute__((abi_tag("ferrule")))
#endif

#ifdef _WIN32
#define TVM_FFI_HIDDEN
#define TVM_FFI_VISIBLE
#else
#define TVM_FFI_HIDDEN __attribute__((visibility("hidden")))
#define TVM_FFI_VISIBLE __attribute__((visibility("default")))
#endif

// nvcc warns when a hidden template is given a class from an anonymous namespace.
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#pragma nv_diag_suppress 1407
#endif

#define TVM_FFI_STR_CONCAT_TOKENS(a, b) a##b
#define TVM_FFI_STR_CONCAT(a, b) TVM_FFI_STR_CONCAT_TOKENS(a, b)

#define TVM_FFI_DEFINE_DEFAULT_COPY_MOVE_AND_ASSIGN(T) \
  T(const T&) = default;                               \
  T(T&&) noexcept = default;                           \
  T& operator=(const T&) = default;                    \
  T& operator=(T&&) noexcept = default;

// The block that follows runs when the library loads. If it throws, `load_module` raises.
#define TVM_FFI_STATIC_INIT_BLOCK() \
  TVM_FFI_STATIC_INIT_NAMED(TVM_FFI_STR_CONCAT(tvm_ffi_static_init_, __COUNTER__))
#define TVM_FFI_STATIC_INIT_NAMED(name)                                \
  static void name();                                                  \
  [[maybe_unused]] static const bool TVM_FFI_STR_CONCAT(name, _done) = \
      ::tvm::ffi::details::RunAtLoad(name);                            \
  static void name()

namespace tvm::ffi::details {

template <bool kCondition>
using When = std::enable_if_t<kCondition, int>;

template <typename T>
using Plain = std::remove_cv_t<std::remove_reference_t<T>>;

// Calls `f(index, arg)` for each argument.
template <typename F, typename... Args>
void for_each(const F& f, Args&&... args) {
  [[maybe_unused]] size_t index = 0;
  (f(index++, std::forward<Args>(args)), ...);
}

// Messages and type names are built here and not with `+`, which is slow to compile.
TVM_FFI_COLD TVM_FFI_HIDDEN inline std::string Concat(
    std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) text.append(part.data(), part.size());
  return text;
}

// An integer as a part for Concat.
class Decimal {
 public:
  template <typename Int>
  explicit Decimal(Int value) {
    const bool negative = std::is_signed_v<Int> && static_cast<int64_t>(value) < 0;
    const auto bits = static_cast<uint64_t>(value);
    Fill(negative ? 0 - bits : bits, negative);
  }
  operator std::string_view() const { return {digits_ + start_, sizeof(digits_) - start_}; }

 private:
  TVM_FFI_COLD void Fill(uint64_t magnitude, bool negative) {
    do {
      digits_[--start_] = static_cast<char>('0' + magnitude % 10);
    } while ((magnitude /= 10) != 0);
    if (negative) digits_[--start_] = '-';
  }
  char digits_[24];
  size_t start_ = sizeof(digits_);
};

// Offers a failure to the loader, if one is running on this thread. Apache's runtime has none.
TVM_FFI_COLD TVM_FFI_HIDDEN inline bool ReportLoadFailure(const char* message) {
  constexpr std::string_view kHook = "ffi.ReportLoadFailure";
  const TVMFFIByteArray name{kHook.data(), kHook.size()};
  TVMFFIObjectHandle hook = nullptr;
  if (TVMFFIFunctionGetGlobal(&name, &hook) != 0 || hook == nullptr) return false;
  TVMFFIAny text{};
  TVMFFIAny taken{};
  text.type_index = kTVMFFIRawStr;
  text.v_c_str = message;
  TVMFFIFunctionCall(hook, &text, 1, &taken);
  TVMFFIObjectDecRef(hook);
  return taken.v_int64 != 0;
}

TVM_FFI_COLD TVM_FFI_HIDDEN inline bool RunAtLoad(void (*block)()) {
  try {
    block();
  } catch (const std::exception& error) {
    if (!ReportLoadFailure(error.what())) throw;
  } catch (...) {
    if (!ReportLoadFailure("an exception that is not a std::exception")) throw;
  }
  return true;
}

}  // namespace tvm::ffi::details
#endif  // TVM_FFI_BASE_DETAILS_H_
