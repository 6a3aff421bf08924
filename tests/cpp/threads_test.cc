// The registries and the counts, under several threads.
#include <sys/wait.h>
#include <tvm/ffi/container/array.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "support.h"

namespace ferrule_test {
namespace {

constexpr int kThreads = 8;
constexpr int kRounds = 300;

// Calls `work(thread, round)`.
void InParallel(const std::function<void(int, int)>& work) {
  std::atomic<int> waiting{kThreads};
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&, thread] {
      for (--waiting; waiting != 0;) std::this_thread::yield();
      for (int round = 0; round < kRounds; ++round) work(thread, round);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

std::string NameOf(int thread, int round) {
  return "threads." + std::to_string(thread) + "." + std::to_string(round);
}

TEST(Threads, LoseNoGlobalFunction) {
  const size_t before = Function::ListGlobalNames().size();
  InParallel([](int thread, int round) {
    const Function f = Function::FromTyped([round] { return round; });
    Function::SetGlobal(NameOf(thread, round), f);
    Function::SetGlobal("threads.contested", f, true);
    EXPECT_LT(CallGlobal("threads.contested").cast<int>(), kRounds);
    EXPECT_EQ(CallGlobal(NameOf(thread, round).c_str()).cast<int>(), round);
    if (round % 2 == 0) Function::RemoveGlobal(NameOf(thread, round));
  });
  EXPECT_EQ(Function::ListGlobalNames().size(), before + kThreads * kRounds / 2 + 1);
}

TEST(Threads, AgreeOnTypesAndLoseNoMember) {
  static int32_t shared[kThreads][kRounds];
  InParallel([](int thread, int round) {
    const auto declare = [](const std::string& key) {
      return TVMFFITypeGetOrAllocIndex(Text(key), -1, 1, 0, 1, kTVMFFIObject);
    };
    shared[thread][round] = declare(NameOf(-1, round));
    const TVMFFIMethodInfo method{{"f", 1}, {}, {}, 0, {}};
    EXPECT_EQ(TVMFFITypeRegisterMethod(shared[thread][round], &method), 0);
    const int32_t own = declare(NameOf(thread, round));
    const TVMFFIAny value = details::TaggedInt(kTVMFFIInt, own);
    EXPECT_EQ(TVMFFITypeRegisterAttr(own, Text("index"), &value), 0);
    EXPECT_EQ(TypeIndexToTypeKey(own), NameOf(thread, round));
  });
  const TVMFFITypeAttrColumn* column = TVMFFIGetTypeAttrColumn(Text("index"));
  for (int thread = 0; thread < kThreads; ++thread) {
    for (int round = 0; round < kRounds; ++round) {
      ASSERT_EQ(shared[thread][round], shared[0][round]);
      ASSERT_EQ(TVMFFIGetTypeInfo(shared[0][round])->num_methods, kThreads);
      const int32_t own = TypeKeyToIndex(NameOf(thread, round));
      ASSERT_EQ(column->data[own].v_int64, own);
    }
  }
}

TEST(Threads, InitialiseAHandleOnce) {
  static std::atomic<int> calls{0};
  static void* slots[kRounds];
  InParallel([](int, int round) {
    TVMFFIHandleInitOnce(slots + round, [](void** result) {
      std::this_thread::yield();
      ++calls;
      *result = &calls;
      return 0;
    });
  });
  EXPECT_EQ(calls, kRounds);
}

TEST(Threads, EditTheirOwnCopiesOfOneArray) {
  const Array<CountedRef> shared{NewCounted()};
  const WeakObjectPtr<Object> weak = details::ObjectUnsafe::ObjectPtrFromObjectRef<Object>(shared);
  InParallel([&](int, int) {
    Array<CountedRef> copy(weak.lock());
    copy.push_back(copy[0]);
    EXPECT_EQ(copy.size(), 2U);
  });
  EXPECT_EQ(shared.use_count(), 1);
  EXPECT_EQ(shared[0].use_count(), 2);
}

TEST(Threads, AChildCanRaiseAfterAForkInTheMiddleOfErrors) {
  const auto fails = [] { return Raises([] { CallGlobal("absent"); }, "ValueError", "absent"); };
  std::atomic<bool> done{false};
  std::thread raiser([&] {
    while (!done) EXPECT_TRUE(fails());
  });
  for (int i = 0; i < 50; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);  // Turns a deadlock into a failure.
      _exit(fails() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    if (status != 0) break;
  }
  done = true;
  raiser.join();
}

}  // namespace
}  // namespace ferrule_test
