// What the tests of the core share.
#ifndef FERRULE_TESTS_CPP_SUPPORT_H_
#define FERRULE_TESTS_CPP_SUPPORT_H_

#include <gtest/gtest.h>
#include <tvm/ffi/function.h>

#include <string>

namespace ferrule_test {

using namespace tvm::ffi;  // NOLINT(google-build-using-namespace)

inline ::testing::AssertionResult IsError(const Error& error, const std::string& kind,
                                          const std::string& text) {
  if (error.kind() == kind && error.message().find(text) != std::string::npos) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "raised " << error.kind() << ": " << error.message();
}

inline ::testing::AssertionResult Raises(const std::function<void()>& action,
                                         const std::string& kind, const std::string& text) {
  try {
    action();
  } catch (const Error& error) {
    return IsError(error, kind, text);
  }
  return ::testing::AssertionFailure() << "raised nothing";
}

// The statement throws an Error of that kind, whose message contains `text`.
#define EXPECT_RAISES(Kind, text, ...) \
  EXPECT_TRUE(::ferrule_test::Raises([&] { __VA_ARGS__; }, #Kind, text))
// The same for a C function's status and the raised slot.
#define EXPECT_FAILS(Kind, text, ...) \
  EXPECT_RAISES(Kind, text, TVM_FFI_CHECK_SAFE_CALL(__VA_ARGS__))

// Text that converts to a `const TVMFFIByteArray*`, for the length of a call.
class Text {
 public:
  explicit Text(std::string_view text) : bytes_{text.data(), text.size()} {}
  operator const TVMFFIByteArray*() const { return &bytes_; }

 private:
  TVMFFIByteArray bytes_;
};

// Reads memory as another binary would: by offset.
template <typename T>
T FieldAt(const void* base, ptrdiff_t offset) {
  T value;
  std::memcpy(&value, static_cast<const char*>(base) + offset, sizeof(value));
  return value;
}

template <typename... Args>
Any CallGlobal(const char* name, Args&&... args) {
  return Function::GetGlobalRequired(name)(std::forward<Args>(args)...);
}

// Knows how many instances are alive.
struct Counted : Object {
  explicit Counted(int64_t value = 0) : value(value) { ++alive; }
  ~Counted() { --alive; }
  int64_t value;
  static inline int alive = 0;
  TVM_FFI_DECLARE_OBJECT_INFO("test.Counted", Counted, Object);
};

struct CountedRef : ObjectRef {
  TVM_FFI_DEFINE_OBJECT_REF_METHODS_NULLABLE(CountedRef, ObjectRef, Counted);
};

inline CountedRef NewCounted(int64_t value = 0) { return CountedRef(make_object<Counted>(value)); }

}  // namespace ferrule_test
#endif  // FERRULE_TESTS_CPP_SUPPORT_H_
