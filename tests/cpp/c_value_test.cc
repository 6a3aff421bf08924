// The C functions on objects, values, functions and errors.
#include <thread>

#include "support.h"

namespace ferrule_test {
namespace {

using details::HandleOf;
using details::ObjectUnsafe;
using details::Own;
using details::TaggedPtr;

void Increment(void* counter) { ++*static_cast<int*>(counter); }

TEST(CValue, ReportsTheVersionOfItsHeaders) {
  TVMFFIVersion version;
  TVMFFIGetVersion(&version);
  EXPECT_EQ(std::tuple(version.major, version.minor, version.patch), std::tuple(0U, 1U, 14U));
}

TEST(CValue, AnOpaqueObjectReleasesItsHandleOnce) {
  int released = 0;
  TVMFFIObjectHandle object = nullptr;
  EXPECT_FAILS(RuntimeError, "64", TVMFFIObjectCreateOpaque(&released, 64, Increment, &object));
  ASSERT_EQ(TVMFFIObjectCreateOpaque(&released, kTVMFFIOpaquePyObject, Increment, &object), 0);
  EXPECT_EQ(TVMFFIOpaqueObjectGetCellPtr(object)->handle, &released);
  TVMFFIObjectIncRef(object);
  TVMFFIObjectDecRef(object);
  EXPECT_EQ(released, 0);
  TVMFFIObjectDecRef(object);
  EXPECT_EQ(released, 1);
  EXPECT_EQ(TVMFFIObjectDecRef(nullptr), 0);
}

TEST(CValue, TheDeleterHearsWhichCountsEnded) {
  static std::vector<int> flags;
  TVMFFIObject object{details::kSoleOwnerCount, kTVMFFIObject, 0, {}};
  object.deleter = [](void*, int flag) { flags.push_back(flag); };
  TVMFFIObjectDecRef(&object);
  object.combined_ref_count = details::kSoleOwnerCount + details::kOneWeakRef;
  TVMFFIObjectDecRef(&object);
  EXPECT_EQ(flags, (std::vector{3, 1}));
  details::ReleaseWeak(&object);
  EXPECT_EQ(flags, (std::vector{3, 1, 2}));
}

TEST(CValue, TextIsInlineUpToSevenBytesWithAZeroTail) {
  for (size_t size = 0; size <= 9; ++size) {
    const std::string_view text("abc\0efghi", size);
    TVMFFIAny string;
    TVMFFIAny bytes;
    std::memset(&string, 0xAB, sizeof(string));
    ASSERT_EQ(TVMFFIStringFromByteArray(Text(text), &string), 0);
    ASSERT_EQ(TVMFFIBytesFromByteArray(Text(text), &bytes), 0);
    EXPECT_EQ(string.type_index, size < 8 ? kTVMFFISmallStr : kTVMFFIStr);
    EXPECT_EQ(bytes.type_index, size < 8 ? kTVMFFISmallBytes : kTVMFFIBytes);
    for (size_t i = size; i < 8; ++i) EXPECT_EQ(string.v_bytes[i], 0);
    EXPECT_EQ(Own(string).cast<std::string>(), text);
    EXPECT_EQ(Own(bytes).cast<Bytes>().size(), size);
  }
}

TEST(CValue, BorrowedValuesBecomeOwned) {
  const auto own = [](const TVMFFIAny& view) {
    TVMFFIAny owned;
    TVM_FFI_CHECK_SAFE_CALL(TVMFFIAnyViewToOwnedAny(&view, &owned));
    return Own(owned);
  };
  EXPECT_EQ(own(TaggedPtr(kTVMFFIRawStr, "borrowed text")).as<String>(), "borrowed text");
  EXPECT_EQ(own(TaggedPtr(kTVMFFIByteArrayPtr, Text("ab"))).as<Bytes>()->size(), 2U);

  TVMFFIObject* slot = ObjectUnsafe::MoveObjectRefToTVMFFIObjectPtr(NewCounted(4));
  const Any taken = own(TaggedPtr(kTVMFFIObjectRValueRef, &slot));
  EXPECT_EQ(slot, nullptr);
  EXPECT_EQ(taken.as<Counted>()->use_count(), 1U);
  EXPECT_EQ(own(details::RawOf(taken)).as<Counted>()->use_count(), 2U);
  EXPECT_RAISES(InternalError, "moved", own(TaggedPtr(kTVMFFIObjectRValueRef, &slot)));
}

TEST(CValue, ABigIntHasAsFewWordsAsPossibleAndIsAKeyByValue) {
  using Words = std::vector<int64_t>;
  const auto make = [](const Words& words) {
    const TVMFFIByteArray bytes{reinterpret_cast<const char*>(words.data()), 8 * words.size()};
    TVMFFIAny value;
    TVM_FFI_CHECK_SAFE_CALL(TVMFFIBigIntFromByteArray(&bytes, &value));
    return Own(value);
  };
  const std::pair<Words, Words> rows[] = {{{}, {0}},
                                          {{5, 0, 0}, {5}},
                                          {{INT64_MIN, -1}, {INT64_MIN}},
                                          {{-1, 0, 0}, {-1, 0}},
                                          {{0, -1, -1}, {0, -1}}};
  for (const auto& [given, kept] : rows) {
    const Any value = make(given);
    EXPECT_EQ(value.type_index(), kept.size() == 1 ? kTVMFFIInt : kTVMFFIBigInt);
    const TVMFFIByteArray bytes = TVMFFIBigIntGetContentByteArray(&details::RawOf(value));
    const auto* words = reinterpret_cast<const int64_t*>(bytes.data);
    EXPECT_EQ(Words(words, words + bytes.size / 8), kept);
    EXPECT_TRUE(AnyEqual()(value, make(kept)));
  }
  EXPECT_EQ(AnyHash()(make({5, 7, -9})), 0x9e7c12bbU);
  EXPECT_FALSE(AnyEqual()(make({0, 1}), make({0, 2})));
  TVMFFIAny unused;
  EXPECT_FAILS(ValueError, "3 bytes", TVMFFIBigIntFromByteArray(Text("abc"), &unused));
}

TEST(CValue, TheDefaultAllocatorWritesAHeaderBeforeTheBody) {
  TVMFFICustomAllocator* standard = TVMFFIGetCustomAllocator();
  void* body = standard->allocate(40, 16, kTVMFFIObject, standard->context);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(body) % 16, 0U);
  std::memset(body, 0, 40);
  FieldAt<TVMFFIObjectAllocHeader>(body, -8).delete_space(body);

  TVMFFICustomAllocator custom{};
  TVMFFISetCustomAllocator(&custom);
  EXPECT_EQ(TVMFFIGetCustomAllocator(), &custom);
  TVMFFISetCustomAllocator(nullptr);
  EXPECT_EQ(TVMFFIGetCustomAllocator(), standard);
}

TEST(CValue, AHandleIsInitialisedOnceAndAFailureCanBeRetried) {
  static int calls = 0;
  const auto init = [](void** result) { return Increment(*result = &calls), 0; };
  void* slot = nullptr;
  EXPECT_EQ(TVMFFIHandleInitOnce(&slot, [](void**) { return 7; }), 7);
  EXPECT_FAILS(RuntimeError, "NULL", TVMFFIHandleInitOnce(&slot, [](void**) { return 0; }));
  EXPECT_EQ(TVMFFIHandleInitOnce(&slot, init), 0);
  EXPECT_EQ(TVMFFIHandleInitOnce(&slot, init), 0);
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(slot, &calls);
  EXPECT_EQ(TVMFFIHandleDeinitOnce(&slot, [](void*) { return 5; }), 5);
  EXPECT_EQ(TVMFFIHandleDeinitOnce(&slot, [](void*) { return 5; }), 0);
}

int ReturnHandle(void* handle, const TVMFFIAny*, int32_t, TVMFFIAny* result) {
  *result = TaggedPtr(kTVMFFIOpaquePtr, handle);
  return 0;
}

TEST(CFunction, TheCallbackGetsItsStateOrElseTheFunction) {
  int released = 0;
  Function with_state = Function::FromExternC(&released, ReturnHandle, Increment);
  EXPECT_EQ(with_state().cast<void*>(), &released);
  EXPECT_EQ(with_state->cpp_call, nullptr);
  with_state = nullptr;
  EXPECT_EQ(released, 1);
  const Function bare = Function::FromExternC(nullptr, ReturnHandle, nullptr);
  EXPECT_EQ(bare().cast<void*>(), HandleOf(bare));
}

TEST(CFunction, StatusesPassThroughAndBecomeErrors) {
  const Function old = Function::FromExternC(
      nullptr, [](void*, const TVMFFIAny*, int32_t, TVMFFIAny*) { return -2; }, nullptr);
  TVMFFIAny result{};
  EXPECT_EQ(TVMFFIFunctionCall(HandleOf(old), nullptr, 0, &result), -2);
  EXPECT_RAISES(EnvErrorAlreadySet, "", old());
  EXPECT_FAILS(InternalError, "raised no error", -1);
  EXPECT_FAILS(ValueError, "null Function", TVMFFIFunctionCall(nullptr, nullptr, 0, &result));
}

TEST(CFunction, TheRegistryKeepsMetadataAndRefusesASecondName) {
  const Function first = Function::FromTyped([] { return 1; });
  const Function second = Function::FromTyped([] { return 2; });
  TVMFFIObjectHandle found = &found;
  EXPECT_EQ(TVMFFIFunctionGetGlobal(Text("c.one"), &found), 0);
  EXPECT_EQ(found, nullptr);

  const TVMFFIMethodInfo info{{"c.one", 5}, {}, {"{}", 2}, 0, AnyView(first).CopyToTVMFFIAny()};
  ASSERT_EQ(TVMFFIFunctionSetGlobalFromMethodInfo(&info, 0), 0);
  EXPECT_EQ(CallGlobal("ffi.GetGlobalFuncMetadata", "c.one").cast<String>(), "{}");
  EXPECT_FAILS(RuntimeError, "c.one", TVMFFIFunctionSetGlobal(Text("c.one"), HandleOf(second), 0));
  EXPECT_EQ(CallGlobal("c.one").cast<int>(), 1);
  ASSERT_EQ(TVMFFIFunctionSetGlobal(Text("c.one"), HandleOf(second), 1), 0);
  EXPECT_EQ(CallGlobal("c.one").cast<int>(), 2);
  EXPECT_EQ(first.use_count(), 1);
  EXPECT_FAILS(TypeError, "c.two",
               TVMFFIFunctionSetGlobal(Text("c.two"), HandleOf(NewCounted()), 0));
}

TEST(CError, TheSlotHoldsOneReferenceAndBelongsToItsThread) {
  const Error error("ValueError", "first", "");
  TVMFFIErrorSetRaised(HandleOf(error));
  EXPECT_EQ(error.use_count(), 2);
  std::thread([&error] {
    TVMFFIObjectHandle other = &other;
    TVMFFIErrorMoveFromRaised(&other);
    EXPECT_EQ(other, nullptr);
    TVMFFIErrorSetRaised(HandleOf(error));
  }).join();
  EXPECT_EQ(error.use_count(), 2);
  TVMFFIErrorSetRaisedFromCStr("KeyError", "second");
  EXPECT_EQ(error.use_count(), 1);
  EXPECT_FAILS(KeyError, "second", -1);
}

TEST(CError, PartsAreJoinedWithoutTheNullOnes) {
  const char* parts[] = {"a", nullptr, "bc"};
  TVMFFIErrorSetRaisedFromCStrParts("TypeError", parts, 3);
  EXPECT_EQ(details::MoveFromSafeCallRaised().message(), "abc");
}

TEST(CError, AnErrorReleasesWhateverContextItHoldsAtTheEnd) {
  const Error cause("KeyError", "cause", "");
  const CountedRef context = NewCounted();
  TVMFFIObjectHandle error = nullptr;
  ASSERT_EQ(TVMFFIErrorCreateWithCauseAndExtraContext(Text("K"), Text("m"), Text(""),
                                                      HandleOf(cause), nullptr, &error),
            0);
  EXPECT_EQ(cause.use_count(), 2);
  TVMFFIObjectIncRef(TVMFFIErrorGetCellPtr(error)->extra_context = HandleOf(context));
  TVMFFIObjectDecRef(error);
  EXPECT_EQ(cause.use_count(), 1);
  EXPECT_EQ(context.use_count(), 1);
}

TEST(CError, AnEightyByteErrorIsCopiedIntoAFullOne) {
  struct {
    TVMFFIObject header{details::kSoleOwnerCount, kTVMFFIError, 0, {}};
    TVMFFIByteArray texts[3]{};
    void* update_backtrace = nullptr;
    std::string kind = "ValueError";
  } old;
  old.texts[0] = details::ToByteArray(old.kind);
  old.texts[1] = {"old", 3};
  EXPECT_FALSE(ObjectUnsafe::RefFromBorrowed<Error>(&old).extra_context().has_value());
  TVMFFIErrorSetRaised(&old);
  const Error raised = details::MoveFromSafeCallRaised();
  EXPECT_TRUE(IsError(raised, "ValueError", "old"));
  EXPECT_EQ(raised->cause_chain, nullptr);
}

TEST(CError, ABacktraceStartsWithTheGivenFrame) {
  const std::string text(ToStringView(*TVMFFIBacktrace("a.cc", 12, "f()", 0)));
  EXPECT_EQ(text.rfind("  File \"a.cc\", line 12, in f()\n", 0), 0U) << text;
  EXPECT_EQ(text.back(), '\n');
  setenv("TVM_TRACEBACK_LIMIT", "1", 1);
  EXPECT_EQ(ToStringView(*TVMFFIBacktrace("a.cc", 1, "g", 0)), "  File \"a.cc\", line 1, in g\n");
  unsetenv("TVM_TRACEBACK_LIMIT");
}

}  // namespace
}  // namespace ferrule_test
