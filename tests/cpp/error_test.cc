// The Error class, the check macros, and exceptions at a boundary.
#include <pthread.h>
#include <tvm/ffi/dtype.h>

#include <thread>

#include "support.h"

namespace ferrule_test {
namespace {

TEST(Error, FormatsItsBacktraceOutermostFirst) {
  Error error("ValueError", "bad", "inner\n\nmiddle\n");
  error.UpdateBacktrace(Text("outer\n"), kTVMFFIBacktraceUpdateModeAppend);
  EXPECT_STREQ(error.what(), "bad");
  EXPECT_EQ(error.FullMessage(),
            "Traceback (most recent call last):\nouter\nmiddle\ninner\nValueError: bad\n");
  error.UpdateBacktrace(Text("only\n"), kTVMFFIBacktraceUpdateModeReplace);
  EXPECT_EQ(error.backtrace(), "only\n");
}

TEST(Error, KeepsItsCauseAndContext) {
  const Error cause("KeyError", "cause", "");
  const Error error("ValueError", "effect", "", cause, NewCounted(3));
  EXPECT_TRUE(error.cause_chain()->same_as(cause));
  EXPECT_EQ(error.extra_context()->as<Counted>()->value, 3);
  EXPECT_FALSE(cause.cause_chain().has_value());
}

constexpr int kThrowLine = __LINE__ + 1;
TVM_FFI_NO_INLINE int Inner() { TVM_FFI_THROW(OwnKind) << "n = " << std::hex << 255; }
TVM_FFI_NO_INLINE int Outer() { return Inner() + 1; }

TEST(Throw, RecordsKindTextAndPlace) {
  const Error error = Function::FromTyped(Outer).CallExpected().error();
  EXPECT_TRUE(IsError(error, "OwnKind", "n = ff"));
  const std::string first_line = error.backtrace().substr(0, error.backtrace().find('\n'));
  EXPECT_NE(first_line.find("error_test.cc\", line " + std::to_string(kThrowLine)),
            std::string::npos);
  EXPECT_NE(first_line.find("Inner"), std::string::npos);
  EXPECT_EQ(error.backtrace().find("tvm::ffi::details"), std::string::npos) << error.backtrace();
}

TEST(Throw, CanAlsoLog) {
  testing::internal::CaptureStderr();
  EXPECT_RAISES(ValueError, "logged", TVM_FFI_LOG_AND_THROW(ValueError) << "logged");
  EXPECT_NE(testing::internal::GetCapturedStderr().find("ValueError: logged"), std::string::npos);
}

TEST(Throw, LetsAnOperandThrowFirst) {
  EXPECT_RAISES(OwnKind, "ff", TVM_FFI_THROW(ValueError) << Inner());
}

TEST(Check, NamesTheConditionAndTheOperands) {
  const int x = 3;
  const DLDataType half{kDLFloat, 16, 1};
  const DLDataType byte{kDLUInt, 8, 1};
  EXPECT_RAISES(KeyError, "Check failed: (x < 0) is false: why",
                TVM_FFI_CHECK(x < 0, KeyError) << "why");
  EXPECT_RAISES(InternalError, "Check failed: x == 4 (3 vs. 4) : why",
                TVM_FFI_ICHECK_EQ(x, 4) "why");
  EXPECT_RAISES(TypeError, "(float16 vs. uint8)", TVM_FFI_CHECK_EQ(half, byte, TypeError));
  EXPECT_RAISES(InternalError, "x != 3", TVM_FFI_ICHECK_NE(x, 3));
  EXPECT_RAISES(InternalError, "x < 3", TVM_FFI_ICHECK_LT(x, 3));
  EXPECT_RAISES(InternalError, "x <= 2", TVM_FFI_ICHECK_LE(x, 2));
  EXPECT_RAISES(InternalError, "x > 3", TVM_FFI_ICHECK_GT(x, 3));
  EXPECT_RAISES(InternalError, "x >= 4", TVM_FFI_ICHECK_GE(x, 4));
  const int* missing = nullptr;
  EXPECT_RAISES(InternalError, "Check not null: missing", TVM_FFI_ICHECK_NOTNULL(missing));
  EXPECT_EQ(TVM_FFI_ICHECK_NOTNULL(&x), &x);
}

TEST(Check, EvaluatesOperandsOnceAndTheTextOnlyOnFailure) {
  int operands = 0;
  int texts = 0;
  TVM_FFI_ICHECK_LE(++operands, 1) << ++texts;
  TVM_FFI_ICHECK(++operands) << ++texts;
  EXPECT_RAISES(InternalError, "(3 vs. 0)", TVM_FFI_ICHECK_EQ(++operands, 0) << ++texts);
  EXPECT_EQ(std::pair(operands, texts), std::pair(3, 1));
}

TEST(Check, ComparesMixedSignsByValue) {
  TVM_FFI_ICHECK_LT(-1, size_t{0});
  EXPECT_RAISES(InternalError, "", TVM_FFI_ICHECK_EQ(SIZE_MAX, -1));
}

TEST(Check, DebugChecksRunUnlessNdebug) {
  int runs = 0;
  TVM_FFI_DCHECK_EQ(++runs, 1);
#ifdef NDEBUG
  EXPECT_EQ(runs, 0);
#else
  EXPECT_EQ(runs, 1);
#endif
}

template <typename Exception>
int SafelyThrow(const Exception& exception) {
  TVM_FFI_SAFE_CALL_BEGIN();
  throw exception;
  TVM_FFI_SAFE_CALL_END();
}

TEST(Boundary, EveryExceptionBecomesAnError) {
  EXPECT_FAILS(KeyError, "ours", SafelyThrow(Error("KeyError", "ours", "")));
  EXPECT_FAILS(InternalError, "standard", SafelyThrow(std::runtime_error("standard")));
  EXPECT_FAILS(MemoryError, "", SafelyThrow(std::bad_alloc()));
  EXPECT_FAILS(InternalError, "not a std::exception", SafelyThrow(42));
  EXPECT_FAILS(EnvErrorAlreadySet, "", SafelyThrow(EnvErrorAlreadySet()));
}

TEST(Boundary, AThreadMayExitThroughIt) {
  bool returned = false;
  std::thread([&returned] {
    Function::FromTyped([] { pthread_exit(nullptr); }).CallExpected();
    returned = true;
  }).join();
  EXPECT_FALSE(returned);
}

}  // namespace
}  // namespace ferrule_test
