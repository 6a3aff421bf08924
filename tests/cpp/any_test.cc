// Any, AnyView and Optional.
#include <tvm/ffi/container/array.h>
#include <tvm/ffi/container/tensor.h>

#include "support.h"

namespace ferrule_test {
namespace {

template <typename Int>
void CheckRange() {
  using Limits = std::numeric_limits<Int>;
  const auto low = static_cast<int64_t>(Limits::min());
  const auto high = static_cast<int64_t>(std::min<uint64_t>(Limits::max(), INT64_MAX));
  EXPECT_EQ(Any(Any(low).cast<Int>()).template cast<int64_t>(), low);
  EXPECT_EQ(Any(Any(high).cast<Int>()).template cast<int64_t>(), high);
  for (const int64_t outside : {low == INT64_MIN ? 0 : low - 1, high == INT64_MAX ? 0 : high + 1}) {
    if (outside == 0) continue;
    EXPECT_RAISES(OverflowError, std::to_string(outside), Any(outside).cast<Int>());
    EXPECT_FALSE(Any(outside).as<Int>().has_value());
    EXPECT_FALSE(AnyView(outside).try_cast<Int>().has_value());
  }
}

TEST(Any, NoIntegerChangesItsValue) {
  CheckRange<int8_t>();
  CheckRange<uint8_t>();
  CheckRange<int16_t>();
  CheckRange<uint16_t>();
  CheckRange<int32_t>();
  CheckRange<uint32_t>();
  CheckRange<int64_t>();
  CheckRange<uint64_t>();
  EXPECT_RAISES(OverflowError, "18446744073709551615 is too large", AnyView{UINT64_MAX});
  enum class Small : uint8_t { kOne = 1 };
  EXPECT_EQ(Any(1).cast<Small>(), Small::kOne);
  EXPECT_RAISES(OverflowError, "uint8", Any(257).cast<Small>());
}

TEST(Any, CastConvertsAndAsDoesNot) {
  EXPECT_EQ(Any(true).cast<int>(), 1);
  EXPECT_EQ(Any(3).cast<double>(), 3.0);
  EXPECT_TRUE(Any(3).cast<bool>());
  EXPECT_EQ(Any().cast<void*>(), nullptr);
  EXPECT_FALSE(Any(true).as<int>() || Any(3).as<double>() || Any(3).as<bool>());
  EXPECT_FALSE(Any(1).try_cast<StrictBool>().has_value());
  EXPECT_RAISES(TypeError, "Cannot convert from type `float` to `int`", Any(1.0).cast<int>());
  EXPECT_RAISES(TypeError, "Cannot treat type `int` as type `float`", Any(1).as_or_throw<double>());
}

TEST(Any, UnusedBytesAreZero) {
  Any value = -1;
  value = DLDataType{kDLInt, 8, 1};
  EXPECT_EQ(details::RawOf(value).v_uint64, 0x10800U);
  value = "seven!!";
  value = false;
  EXPECT_EQ(FieldAt<uint64_t>(&value, 0), uint64_t{kTVMFFIBool});
  EXPECT_EQ(FieldAt<uint64_t>(&value, 8), 0U);
}

TEST(Any, AViewBorrowsAndAnAnyOwns) {
  const CountedRef object = NewCounted();
  const AnyView view = object;
  EXPECT_EQ(object.use_count(), 1);
  Any owner = view;
  EXPECT_EQ(object.use_count(), 2);
  EXPECT_TRUE(owner.same_as(object));
  const CountedRef taken = std::move(owner).cast<CountedRef>();
  EXPECT_EQ(object.use_count(), 2);
  EXPECT_TRUE(owner == nullptr);  // NOLINT(bugprone-use-after-move)
  EXPECT_TRUE(Any(CountedRef()) == nullptr);
}

TEST(Any, CanBeAssignedWhatItAloneKeepsAlive) {
  Any value = Array<Any>{NewCounted(5)};
  value = value.as<ArrayObj>()->at(0);
  EXPECT_EQ(value.cast<const Counted*>()->value, 5);
}

TEST(Any, BorrowedTextIsCopiedByAnAny) {
  std::string text = "text that is not short";
  const AnyView view = text;
  EXPECT_EQ(view.cast<const char*>(), text.c_str());
  EXPECT_FALSE(view.as<String>().has_value());
  const Any owner = view;
  text[0] = 'T';
  EXPECT_EQ(owner.as<String>(), "text that is not short");
  EXPECT_FALSE(owner.try_cast<Bytes>().has_value());
  EXPECT_EQ(Any(Bytes("a\0b", 3)).cast<std::string>().size(), 3U);
  EXPECT_RAISES(ValueError, "NUL", AnyView{std::string("a\0b", 3)});
}

struct Celsius {
  double degrees;
};

}  // namespace
}  // namespace ferrule_test

template <>
struct tvm::ffi::TypeTraits<ferrule_test::Celsius>
    : FallbackOnlyTraitsBase<ferrule_test::Celsius, double, String> {
  static ferrule_test::Celsius ConvertFallbackValue(double degrees) { return {degrees}; }
  static ferrule_test::Celsius ConvertFallbackValue(const String& text) {
    return {std::stod(text)};
  }
  static std::string TypeStr() { return "Celsius"; }
};

namespace ferrule_test {
namespace {

TEST(Any, AClientCanAddAType) {
  const Function read = Function::FromTyped([](Celsius c) { return c.degrees; });
  EXPECT_EQ(read(3).cast<double>(), 3.0);
  EXPECT_EQ(read("4.5").cast<double>(), 4.5);
  EXPECT_RAISES(TypeError, "Expected `Celsius` but got `None`", read(nullptr));
}

template <typename T>
void CheckOptional(const T& value, const T& other) {
  Optional<T> optional;
  EXPECT_TRUE(!optional && optional == std::nullopt && std::nullopt == optional);
  EXPECT_RAISES(RuntimeError, "Back optional access", optional.value());
  EXPECT_TRUE(optional.value_or(other) == other);
  EXPECT_TRUE(Any(optional) == nullptr);
  optional = value;
  EXPECT_TRUE(optional == value && value == optional && optional != other);
  EXPECT_TRUE(optional.value() == value && *optional == value);
  EXPECT_TRUE(Any(optional).cast<Optional<T>>() == optional);
  EXPECT_TRUE(AnyView(optional).cast<Optional<T>>() == Optional<T>(std::optional<T>(value)));
  EXPECT_FALSE(Any().cast<Optional<T>>().has_value());
  optional = std::nullopt;
  EXPECT_FALSE(optional.has_value());
}

TEST(Optional, BehavesAlikeInEveryLayout) {
  CheckOptional(0, 1);
  CheckOptional(false, true);
  CheckOptional<String>("", "text that is not short");
  CheckOptional<std::string>("in place", "other");
  CheckOptional(NewCounted(), NewCounted());
  CheckOptional(make_object<Counted>(), make_object<Counted>());
  CheckOptional(make_arc<Counted>(), make_arc<Counted>());
  EXPECT_EQ(Counted::alive, 0);
}

TEST(Optional, ConvertsAsItsValueDoes) {
  EXPECT_FALSE(Optional<CountedRef>(CountedRef()).has_value());
  EXPECT_EQ(Any(2).cast<Optional<double>>().value(), 2.0);
  EXPECT_EQ(Optional<String>("literal").value(), "literal");
  EXPECT_RAISES(TypeError, "`float` to `Optional<int>`", Any(0.5).cast<Optional<int>>());
  EXPECT_RAISES(OverflowError, "", Any(-1).cast<Optional<unsigned>>());
  EXPECT_FALSE(Any().cast<Optional<TensorView>>().has_value());
  const Array<Optional<int>> holes{1, std::nullopt};
  EXPECT_TRUE(holes[0] == 1 && !holes[1]);
}

}  // namespace
}  // namespace ferrule_test
