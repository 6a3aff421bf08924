// Defining classes and global functions, and using them through their descriptions.
#include <tvm/ffi/tvm_ffi.h>

#include "support.h"

namespace ferrule_test {
namespace {

namespace refl = reflection;

struct Named {
  String name;
  String Greet(const String& greeting) const noexcept { return greeting + name; }
};

// Its header is not at its start, and one of its bases is not an object type.
struct Account : Named, Object {
  explicit Account(int32_t balance) : balance(balance) {}
  virtual ~Account() = default;
  virtual void Add(int32_t amount) { balance += amount; }
  int Which(int) { return 1; }
  int Which(int) const { return 2; }
  int Which(String, int) const { return 3; }

  int32_t balance;
  Optional<Array<int>> history;
  static constexpr bool _type_mutable = true;
  static constexpr TVMFFISEqHashKind _type_s_eq_hash_kind = kTVMFFISEqHashKindTreeNode;
  TVM_FFI_DECLARE_OBJECT_INFO("test.Account", Account, Object);
};

struct AccountRef : ObjectRef {
  int Doubled() const { return 2 * get()->balance; }
  TVM_FFI_DEFINE_OBJECT_REF_METHODS_NOTNULLABLE(AccountRef, ObjectRef, Account);
};

struct Point : Object {
  int64_t y = 0;
  int64_t x = 0;
  TVM_FFI_DECLARE_OBJECT_INFO("test.Point", Point, Object);
};

struct Marker : Point {
  explicit Marker(UnsafeInit) {}
  String label;
  List<int> tags{UnsafeInit{}};
  double weight = 0;
  int64_t untouched = 7;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Marker", Marker, Point);
};

struct Sealed : Object {
  std::unique_ptr<int> contents;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Sealed", Sealed, Object);
};

struct Overloaded : Object {
  explicit Overloaded(int value) : value(value) {}
  Overloaded(const String& text, int scale) : value(static_cast<int>(text.size()) * scale) {}
  int value;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Overloaded", Overloaded, Object);
};

TVM_FFI_STATIC_INIT_BLOCK() {
  refl::ObjectDef<Account>("An account.")
      .def(refl::init<int32_t>(), "Opens one.")
      .def_rw("balance", &Account::balance, "In cents.",
              refl::Metadata{{"unit", "c\"t"}, {"scale", 100}, {"signed", true}})
      .def_ro("name", &Account::name, refl::AttachFieldFlag::SEqHashIgnore())
      .def_ro("history", &Account::history)
      .def("add", &Account::Add)
      .def("greet", &Account::Greet)
      .def("doubled", &AccountRef::Doubled)
      .def("mutable", refl::overload_cast<int>(&Account::Which))
      .def("const", refl::overload_cast<int>(&Account::Which, refl::const_))
      .def("prefix", refl::overload_cast<String>(&Account::Which, refl::const_))
      .def("tagged", [tag = std::string(40, 't')](Account*) { return tag; })
      .def_static("next", [count = 0]() mutable { return ++count; })
      .def_type_attr("test.limit", 5)
      .def_convert<AccountRef>();
  // The child is described before its parent.
  refl::ObjectDef<Marker>()
      .def_ro("label", &Marker::label, refl::kw_only(true))
      .def_ro("tags", &Marker::tags,
              refl::default_factory(Function::FromTyped([] { return List<int>(); })))
      .def_ro("weight", &Marker::weight, refl::init(false), refl::DefaultValue(2))
      .def_ro("untouched", &Marker::untouched, refl::init(false));
  refl::ObjectDef<Point>().def_ro("y", &Point::y, refl::default_value(-1)).def_ro("x", &Point::x);
  refl::ObjectDef<Sealed>(refl::init(false));
  refl::OverloadObjectDef<Overloaded>()
      .def(refl::init<int>())
      .def(refl::init<String, int>())
      .def_ro("value", &Overloaded::value)
      .def("kind", [](const Overloaded*, int8_t) { return 1; })
      .def("kind", [](const Overloaded*, double) { return 2; })
      .def("kind", [](const Overloaded*) { return 3; });
}

template <typename T>
AnyView Attr(const char* name) {
  return refl::TypeAttrColumn(name)[T::RuntimeTypeIndex()];
}
template <typename T, typename... Args>
ObjectPtr<T> Construct(const Args&... args) {
  return Attr<T>("__ffi_init__").template cast<Function>()(args...).template cast<ObjectPtr<T>>();
}
Function Method(const char* name) { return refl::GetMethod("test.Account", name); }

TEST(ObjectDef, DescribesTheClass) {
  const TVMFFITypeMetadata* metadata = TVMFFIGetTypeInfo(Account::RuntimeTypeIndex())->metadata;
  EXPECT_EQ(ToStringView(metadata->doc), "An account.");
  EXPECT_EQ(metadata->total_size, static_cast<int>(sizeof(Account)));
  EXPECT_EQ(metadata->structural_eq_hash_kind, kTVMFFISEqHashKindTreeNode);
  EXPECT_EQ(metadata->creator, nullptr);
  EXPECT_EQ(Attr<Account>("test.limit").cast<int>(), 5);
  EXPECT_TRUE(Attr<Point>("test.limit") == nullptr && Attr<Account>("__ffi_new__") == nullptr);
  EXPECT_RAISES(RuntimeError, "already registered", refl::ObjectDef<Point>());
}

TEST(ObjectDef, DescribesFields) {
  const TVMFFIFieldInfo* balance = refl::GetFieldInfo("test.Account", "balance");
  EXPECT_EQ(ToStringView(balance->doc), "In cents.");
  EXPECT_EQ(ToStringView(balance->metadata),
            R"({"type_schema":"{\"type\":\"int\"}","unit":"c\"t","scale":100,"signed":true})");
  EXPECT_EQ(std::tuple(balance->flags, balance->size, balance->field_static_type_index),
            std::tuple(kTVMFFIFieldFlagBitMaskWritable, 4, kTVMFFIInt));
  EXPECT_EQ(refl::GetFieldInfo("test.Account", "name")->flags,
            kTVMFFIFieldFlagBitMaskSEqHashIgnore);
  EXPECT_RAISES(RuntimeError, "`x` in test.Marker", refl::GetFieldInfo("test.Marker", "x"));
  EXPECT_RAISES(TypeError, "`ratio`", refl::Metadata{{"ratio", 0.5}});
}

TEST(ObjectDef, FieldsAreReadAndWritten) {
  const auto account = Construct<Account>(3);
  refl::FieldSetter("test.Account", "name")(account.get(), "Ada");
  refl::FieldSetter("test.Account", "history")(account.get(), List<int>{4});
  EXPECT_EQ(account->name, "Ada");
  EXPECT_EQ(account->history.value()[0], 4);
  const refl::FieldGetter balance("test.Account", "balance");
  EXPECT_RAISES(OverflowError, "int32",
                refl::FieldSetter("test.Account", "balance")(account.get(), int64_t{1} << 40));
  EXPECT_EQ(balance(account.get()).cast<int>(), 3);
  EXPECT_RAISES(ValueError, "null", balance(ObjectRef()));
}

TEST(ObjectDef, MethodsTakeEveryFormOfCallable) {
  const Any account = Method("__ffi_init__")(3);
  Method("add")(account, 4);
  EXPECT_EQ(Method("doubled")(account).cast<int>(), 14);
  EXPECT_EQ(Method("greet")(account, "hi").cast<String>(), "hi");
  EXPECT_EQ(Method("mutable")(account, 0).cast<int>(), 1);
  EXPECT_EQ(Method("const")(account, 0).cast<int>(), 2);
  EXPECT_EQ(Method("prefix")(account, "", 0).cast<int>(), 3);
  EXPECT_EQ(Method("tagged")(account).cast<String>().size(), 40U);
  const int first = Method("next")().cast<int>();
  EXPECT_EQ(Method("next")().cast<int>(), first + 1);
  EXPECT_EQ(refl::GetMethodInfo("test.Account", "next")->flags,
            kTVMFFIFieldFlagBitMaskIsStaticMethod);
  EXPECT_RAISES(TypeError, "`test.Account.add(0: test.Account, 1: int) -> void`",
                Method("add")(nullptr, 1));
  EXPECT_RAISES(TypeError, "`test.Account.tagged(", Method("tagged")());
}

TEST(ObjectDef, AddsCopyingAndBlankInstancesWherePossible) {
  const auto copy = Attr<Account>("__ffi_shallow_copy__").cast<Function>();
  const auto original = Construct<Account>(3);
  const auto copied = copy(original).cast<ObjectPtr<Account>>();
  EXPECT_TRUE(copied != original && copied->balance == 3 && copied.unique());
  EXPECT_RAISES(TypeError, "test.Account.__ffi_shallow_copy__", copy(make_object<Point>()));
  EXPECT_EQ(Attr<Sealed>("__ffi_new__").cast<Function>()().GetTypeKey(), "test.Sealed");
  EXPECT_TRUE(Attr<Sealed>("__ffi_shallow_copy__") == nullptr);
  EXPECT_TRUE(Attr<Sealed>("__ffi_init__") == nullptr);
}

TEST(GeneratedInit, PutsRequiredFieldsFirstAndFillsDefaults) {
  const Any keywords = CallGlobal("ffi.GetKwargsObject");
  const auto marker = Construct<Marker>(1, keywords, "label", "a");
  EXPECT_EQ(std::tuple(marker->x, marker->y, marker->label, marker->weight, marker->untouched),
            std::tuple(1, -1, "a", 2.0, 7));
  const auto named = Construct<Marker>(keywords, "label", "b", "y", 2, "x", 3);
  EXPECT_EQ(std::tuple(named->x, named->y), std::tuple(3, 2));
  EXPECT_TRUE(named->tags.defined() && !named->tags.same_as(marker->tags));
  EXPECT_EQ(Construct<Point>(4, 5)->y, 5);
}

TEST(GeneratedInit, RefusesBadArguments) {
  const Any keywords = CallGlobal("ffi.GetKwargsObject");
  EXPECT_RAISES(TypeError, "missing required argument: 'x'", Construct<Point>());
  EXPECT_RAISES(TypeError, "keyword-only argument: 'label'", Construct<Marker>(1));
  EXPECT_RAISES(TypeError, "at most 3 positional", Construct<Marker>(1, 2, 3, 4));
  EXPECT_RAISES(TypeError, "even number", Construct<Point>(1, keywords, "y"));
  EXPECT_RAISES(TypeError, "multiple values for argument 'x'",
                Construct<Point>(1, keywords, "x", 1));
  EXPECT_RAISES(TypeError, "unexpected keyword argument 'weight'",
                Construct<Marker>(1, keywords, "weight", 1));
  EXPECT_RAISES(TypeError, "keyword of type `int`", Construct<Point>(1, keywords, 1, 1));
  try {
    Construct<Point>(1, "two");
    ADD_FAILURE() << "raised nothing";
  } catch (const Error& error) {
    EXPECT_TRUE(IsError(error, "TypeError", "test.Point.__ffi_init__() field 'y'"));
    EXPECT_TRUE(IsError(error.cause_chain().value(), "TypeError", "to `int`"));
  }
}

// As a class defined in another language: no creator, and setters that are Functions.
TEST(GeneratedInit, ServesAWideTypeDescribedThroughTheCAbi) {
  struct Wide : Object {
    int64_t cells[40] = {};
  };
  static const int32_t index = TVMFFITypeGetOrAllocIndex(Text("test.Wide"), -1, 1, 0, 1, 64);
  const auto set = Function::FromTyped([](void* at, int64_t n) { *static_cast<int64_t*>(at) = n; });
  for (int i = 0; i < 40; ++i) {
    const std::string name = "cell" + std::to_string(i);
    TVMFFIFieldInfo field{};
    field.name = details::ToByteArray(name);
    field.flags = kTVMFFIFieldFlagBitSetterIsFunctionObj | kTVMFFIFieldFlagBitMaskHasDefault;
    field.offset = sizeof(Object) + i * sizeof(int64_t);
    field.setter = details::HandleOf(set);
    field.default_value_or_factory = details::TaggedInt(kTVMFFIInt, i);
    ASSERT_EQ(TVMFFITypeRegisterField(index, &field), 0);
  }
  details::RegisterValueOrCallable<void>(index, "__ffi_new__", [] {
    auto blank = make_object<Wide>();
    details::HeaderOf(blank.get())->type_index = index;
    return ObjectRef(blank);
  });
  CallGlobal("ffi._RegisterFFIInit", index);
  const Any made = refl::TypeAttrColumn("__ffi_init__")[index].cast<Function>()(
      -1, CallGlobal("ffi.GetKwargsObject"), "cell39", -2);
  const int64_t* cells = static_cast<const Wide*>(made.as<Object>())->cells;
  EXPECT_EQ(std::tuple(cells[0], cells[38], cells[39]), std::tuple(-1, 38, -2));
}

TEST(ObjectCreator, SetsFieldsByName) {
  const auto make = Function::GetGlobalRequired("ffi.MakeObjectFromPackedArgs");
  EXPECT_EQ(refl::ObjectCreator("test.Point")({{"x", 4}}).cast<ObjectPtr<Point>>()->x, 4);
  const auto point = make(Point::RuntimeTypeIndex(), "x", 4).cast<ObjectPtr<Point>>();
  EXPECT_EQ(std::tuple(point->x, point->y), std::tuple(4, -1));
  EXPECT_RAISES(TypeError, "Required field `x`", make("test.Point"));
  EXPECT_RAISES(TypeError, "does not have field `z`", make("test.Point", "x", 1, "z", 1));
  EXPECT_RAISES(TypeError, "`x` is repeated", make("test.Point", "x", 1, "x", 1));
  EXPECT_RAISES(TypeError, "a value for each name", make("test.Point", "x"));
  EXPECT_RAISES(RuntimeError, "`test.Account` does not support", make("test.Account"));
  EXPECT_RAISES(ValueError, "No type has the index", make(99999));
}

TEST(Accessors, VisitAncestorsFirst) {
  std::string names;
  EXPECT_TRUE(refl::ForEachFieldInfoWithEarlyStop(
      TVMFFIGetTypeInfo(Marker::RuntimeTypeIndex()), [&names](const TVMFFIFieldInfo* field) {
        return names.append(field->name.data).back() == 's';
      }));
  EXPECT_EQ(names, "yxlabeltags");
}

TEST(TypeAttr, HoldsValuesAndCallables) {
  EXPECT_RAISES(RuntimeError, "test.late", refl::TypeAttrColumn("test.late"));
  refl::EnsureTypeAttrColumn("test.late");
  EXPECT_TRUE(Attr<Point>("test.late") == nullptr);
  refl::TypeAttrDef<Point>().attr("test.late", "text").def("test.f", [](int n) { return -n; });
  EXPECT_EQ(Attr<Point>("test.late").cast<String>(), "text");
  EXPECT_EQ(Attr<Point>("test.f").cast<Function>()(1).cast<int>(), -1);
  EXPECT_RAISES(RuntimeError, "`test.late`", refl::TypeAttrDef<Point>().attr("test.late", 1));
}

TEST(TypeAttr, ConvertersCast) {
  EXPECT_EQ(Attr<ShapeObj>("__ffi_convert__").cast<Function>()(Array<int>{1}).type_index(),
            kTVMFFIShape);
  EXPECT_EQ(Attr<ListObj>("__ffi_convert__").cast<Function>()(Array<int>{1}).type_index(),
            kTVMFFIList);
  EXPECT_RAISES(TypeError, "test.Account", Attr<Account>("__ffi_convert__").cast<Function>()(1));
}

TEST(GlobalDef, RegistersFunctionsWithMetadata) {
  refl::GlobalDef()
      .def(
          "test.negate", [](int n) { return -n; }, "Negates.", refl::Metadata{{"pure", true}})
      .def_packed("test.count", [](PackedArgs args, Any* result) { *result = args.size(); })
      .def_method("test.doubled", &AccountRef::Doubled)
      .def_method("test.add", &Account::Add);
  const auto account = Construct<Account>(1);
  CallGlobal("test.add", account, CallGlobal("test.negate", CallGlobal("test.count", 0, 0, 0)));
  EXPECT_EQ(CallGlobal("test.doubled", account).cast<int>(), -4);
  EXPECT_EQ(CallGlobal("ffi.GetGlobalFuncMetadata", "test.negate").cast<String>(),
            R"({"type_schema":"{\"type\":\"ffi.Function\",\"args\":[{\"type\":\"int\"},)"
            R"({\"type\":\"int\"}]}","pure":true})");
  EXPECT_EQ(CallGlobal("ffi.GetGlobalFuncMetadata", "ffi.Array").cast<String>(),
            R"({"type_schema":"{\"type\":\"ffi.Function\"}"})");
  EXPECT_RAISES(RuntimeError, "`test.negate`", refl::GlobalDef().def("test.negate", [] {}));
}

TEST(Overloads, RunTheFirstThatFits) {
  EXPECT_EQ(Construct<Overloaded>("abc", 2)->value, 6);
  const auto object = Construct<Overloaded>(1);
  const Function kind = refl::GetMethod("test.Overloaded", "kind");
  EXPECT_EQ(kind(object, 1).cast<int>(), 1);
  EXPECT_EQ(kind(object, 300).cast<int>(), 2);
  EXPECT_EQ(kind(object).cast<int>(), 3);
  EXPECT_EQ(TVMFFIGetTypeInfo(Overloaded::RuntimeTypeIndex())->num_methods, 5);
  for (const char* part :
       {"No matching overload found when calling: `test.Overloaded.kind` with 2 arguments",
        "Overload #1: Mismatched type on argument #1", "Expected `float` but got `None`",
        "Overload #2: Mismatched number"}) {
    EXPECT_RAISES(TypeError, part, kind(object, nullptr));
  }
}

}  // namespace
}  // namespace ferrule_test
