// Box within one binary. tests/compat/test_box.py passes boxes between libraries.
#include <tvm/ffi/box.h>
#include <tvm/ffi/container/map.h>

#include <mutex>

#include "support.h"

namespace ferrule_test {

struct Point {
  int x;
  int y;
};

namespace {

TEST(Box, HoldsTypesThatCannotBeCopiedOrMoved) {
  const Any pointer = Box<std::unique_ptr<int>>::Make(std::make_unique<int>(7));
  EXPECT_EQ(**pointer.cast<Box<std::unique_ptr<int>>>(), 7);
  const auto mutex = Box<std::mutex>::Make();
  ASSERT_TRUE(mutex->try_lock());
  mutex->unlock();
}

TEST(Box, PrefersAConstructorToBraces) {
  EXPECT_EQ(*Box<std::vector<int>>::Make(2, 9), (std::vector{9, 9}));
  EXPECT_EQ(Box<Point>::Make(1, 2)->y, 2);
  EXPECT_EQ(*Box<int>::Make(), 0);
}

TEST(Box, AlignsItsContents) {
  struct alignas(512) Wide {};
  EXPECT_EQ(reinterpret_cast<uintptr_t>(&*Box<Wide>::Make()) % 512, 0U);
}

TEST(Box, IsSharedAndDestroyedWithItsLastHolder) {
  Map<String, Any> values{{"counted", Box<Counted>::Make(1)}};
  values["counted"].cast<Box<Counted>>()->value = 5;
  EXPECT_EQ((Any(values).cast<Map<String, Optional<Box<Counted>>>>()["counted"].value()->value), 5);
  EXPECT_EQ(Counted::alive, 1);
  values.clear();
  EXPECT_EQ(Counted::alive, 0);
}

TEST(Box, AWrongTypeNamesBoth) {
  const Any point = Box<Point>::Make();
  EXPECT_RAISES(TypeError, "`Box<ferrule_test::Point>` to `Box<double>`",
                point.cast<Box<double>>());
  EXPECT_RAISES(TypeError, "`int` to `Box<int>`", Any(1).cast<Box<int>>());
  EXPECT_RAISES(TypeError, "`None` to `Box<int>`", Any().cast<Box<int>>());
  EXPECT_RAISES(TypeError, "`Box<int const>`", Any(Box<const int>::Make(1)).cast<Box<int>>());
  EXPECT_FALSE(point.cast<ObjectRef>().as<Box<int64_t>>().has_value());
}

TEST(Box, ANullOneRaisesOnUse) { EXPECT_RAISES(ValueError, "null Box", *Box<int>(UnsafeInit{})); }

}  // namespace
}  // namespace ferrule_test
