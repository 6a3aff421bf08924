// Objects, the pointers to them, and their destruction.
#include <tvm/ffi/cast.h>
#include <tvm/ffi/container/dict.h>
#include <tvm/ffi/container/list.h>
#include <tvm/ffi/container/map.h>

#include "support.h"

namespace ferrule_test {
namespace {

struct Animal : Counted {
  static constexpr uint32_t _type_child_slots = 1;
  TVM_FFI_DECLARE_OBJECT_INFO("test.Animal", Animal, Counted);
};
struct Cat : Animal {
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Cat", Cat, Animal);
};
// Does not fit in its parent's block.
struct Dog : Animal {
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Dog", Dog, Animal);
};

TEST(Object, KnowsItsAncestorsInsideAndOutsideTheirBlocks) {
  for (const ObjectRef& pet : {ObjectRef(make_object<Cat>()), ObjectRef(make_object<Dog>())}) {
    EXPECT_TRUE(pet->IsInstance<Object>() && pet->IsInstance<Counted>() && pet.as<Animal>());
    EXPECT_NE(pet->IsInstance<Cat>(), pet->IsInstance<Dog>());
    EXPECT_TRUE(pet.as_or_throw<CountedRef>().same_as(pet));
  }
  EXPECT_EQ(make_object<Dog>()->GetTypeKey(), "test.Dog");
  EXPECT_EQ(NewCounted().as<Animal>(), nullptr);
  EXPECT_TRUE(ObjectRef().as<CountedRef>().has_value());
  EXPECT_RAISES(TypeError, "`test.Counted` as type `ffi.Function`",
                NewCounted().as_or_throw<Function>());
}

TEST(Object, MayHaveVirtualsAndAnyAlignment) {
  struct alignas(256) Wide : Counted {
    virtual int Answer() const { return 42; }
  };
  Any value = make_object<Wide>();
  const auto* wide = static_cast<const Wide*>(value.as<Counted>());
  EXPECT_EQ(reinterpret_cast<uintptr_t>(wide) % 256, 0U);
  EXPECT_EQ(wide->Answer(), 42);
  EXPECT_EQ(GetRef<CountedRef>(wide).use_count(), 2);
  value.reset();
  EXPECT_EQ(Counted::alive, 0);
}

TEST(Object, AConstructorMayThrow) {
  struct Refusing : Counted {
    Refusing() { TVM_FFI_THROW(ValueError) << "no"; }
  };
  EXPECT_RAISES(ValueError, "no", make_object<Refusing>());
  EXPECT_EQ(Counted::alive, 0);
}

TEST(WeakObjectPtr, OutlivesTheContents) {
  ObjectPtr<Cat> strong = make_object<Cat>();
  const WeakObjectPtr<Cat> weak = strong;
  WeakObjectPtr<Animal> base = weak;
  EXPECT_EQ(base.lock().get(), strong.get());
  EXPECT_EQ(weak.use_count(), 1);
  strong.reset();
  EXPECT_EQ(Counted::alive, 0);
  EXPECT_TRUE(weak.expired() && base.lock() == nullptr);
  base = make_object<Dog>();
  EXPECT_TRUE(base.expired() && WeakObjectPtr<Cat>().expired());
}

TEST(Arc, IsAPointerThatRefusesNone) {
  static_assert(!std::is_default_constructible_v<Arc<Cat>> &&
                !std::is_constructible_v<Arc<Cat>, std::nullptr_t> &&
                !std::is_constructible_v<Arc<Cat>, ObjectPtr<Cat>>);
  const Arc<Animal> animal = make_arc<Cat>();
  EXPECT_TRUE(ObjectPtrEqual()(Any(animal).cast<Arc<Cat>>(), animal));
  EXPECT_TRUE(Any().cast<ObjectPtr<Cat>>() == nullptr);
  EXPECT_RAISES(TypeError, "`None` to `test.Cat`", Any().cast<Arc<Cat>>());
  EXPECT_EQ(TypeTraits<Arc<Cat>>::TypeSchema(), R"({"type":"test.Cat"})");
  const Array<Arc<Animal>> animals{animal};
  EXPECT_TRUE(Array<ObjectPtr<Counted>>(animals).same_as(animals));
}

struct Link : Object {
  explicit Link(Any next) : next(std::move(next)) {}
  Any next;
};

// Wraps a Counted a million times, and lets go.
void FreeChain(const std::function<Any(Any)>& wrap) {
  Any chain = NewCounted();
  for (int i = 0; i < 1000000; ++i) chain = wrap(std::move(chain));
  ASSERT_EQ(Counted::alive, 1);
  chain.reset();
  EXPECT_EQ(Counted::alive, 0);
}

TEST(DeepChain, OfObjects) {
  FreeChain([](Any inner) { return make_object<Link>(std::move(inner)); });
}
TEST(DeepChain, OfSequences) {
  FreeChain([](Any inner) { return Array<Any>{inner}; });
  FreeChain([](Any inner) { return List<Any>{inner}; });
}
TEST(DeepChain, OfTables) {
  FreeChain([](Any inner) { return Map<int, Any>{{0, inner}}; });
  FreeChain([](Any inner) { return Dict<Any, int>{{inner, 0}}; });
}
TEST(DeepChain, OfClosures) {
  FreeChain([](Any inner) { return Function::FromTyped([inner] { return inner; }); });
}
TEST(DeepChain, OfErrors) {
  FreeChain([](Any inner) { return Error("E", "", "", std::nullopt, inner.cast<ObjectRef>()); });
}
TEST(DeepChain, WithWeakReferences) {
  std::vector<WeakObjectPtr<Link>> watchers;
  FreeChain([&watchers](Any inner) {
    ObjectPtr<Link> link = make_object<Link>(std::move(inner));
    watchers.emplace_back(link);
    return link;
  });
  EXPECT_TRUE(std::all_of(watchers.begin(), watchers.end(), [](auto& w) { return w.expired(); }));
}

}  // namespace
}  // namespace ferrule_test
