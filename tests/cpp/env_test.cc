// Streams, allocators and signals, which a kernel takes from its caller.
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/extra/c_env_api.h>

#include <thread>

#include "support.h"

namespace ferrule_test {
namespace {

using SetError = void (*)(void*, const char*, const char*);

Tensor Allocate(ShapeView shape, DLDeviceType type = kDLCPU) {
  return Tensor::FromEnvAlloc(TVMFFIEnvTensorAlloc, shape, {kDLFloat, 32, 1}, {type, 0});
}

int loans_ended = 0;
float framework_memory[6];

int Lend(DLTensor* prototype, DLManagedTensorVersioned** out, void*, SetError) {
  const auto end = [](DLManagedTensorVersioned* self) {
    ++loans_ended;
    delete self;
  };
  *out = new DLManagedTensorVersioned{{1, 3}, nullptr, end, 0, *prototype};
  (*out)->dl_tensor.data = framework_memory;
  return 0;
}
int Refuse(DLTensor*, DLManagedTensorVersioned**, void* context, SetError set_error) {
  set_error(context, "MemoryError", "the framework is full");
  return -1;
}
int GiveNothing(DLTensor*, DLManagedTensorVersioned**, void*, SetError) { return 0; }

struct Env : testing::Test {
  ~Env() override { TVMFFIEnvSetDLPackManagedTensorAllocator(nullptr, 1, nullptr); }
};

TEST_F(Env, StreamsArePerThreadAndDevice) {
  int first = 0;
  int second = 0;
  TVMFFIStreamHandle previous = &previous;
  ASSERT_EQ(TVMFFIEnvSetStream(kDLCUDA, 1000, &first, &previous), 0);
  EXPECT_EQ(previous, nullptr);
  ASSERT_EQ(TVMFFIEnvSetStream(kDLCUDA, 1000, &second, &previous), 0);
  EXPECT_EQ(previous, &first);
  EXPECT_EQ(TVMFFIEnvGetStream(kDLCUDA, 1000), &second);
  EXPECT_EQ(TVMFFIEnvGetStream(kDLCUDA, 0), nullptr);
  EXPECT_EQ(TVMFFIEnvGetStream(kDLROCM, 1000), nullptr);
  std::thread([] { EXPECT_EQ(TVMFFIEnvGetStream(kDLCUDA, 1000), nullptr); }).join();
}

TEST_F(Env, TheThreadsAllocatorComesBeforeTheProcesss) {
  DLPackManagedTensorAllocator previous = Lend;
  TVMFFIEnvSetDLPackManagedTensorAllocator(Refuse, 1, &previous);
  EXPECT_EQ(previous, nullptr);
  TVMFFIEnvSetDLPackManagedTensorAllocator(Lend, 0, &previous);
  EXPECT_EQ(previous, &Refuse);
  EXPECT_EQ(TVMFFIEnvGetDLPackManagedTensorAllocator(), &Lend);
  std::thread([] { EXPECT_EQ(TVMFFIEnvGetDLPackManagedTensorAllocator(), &Refuse); }).join();
}

TEST_F(Env, TensorsComeFromTheAllocator) {
  TVMFFIEnvSetDLPackManagedTensorAllocator(Lend, 0, nullptr);
  Tensor tensor = Allocate({2, 3}, kDLCUDA);
  EXPECT_EQ(tensor.data_ptr(), framework_memory);
  EXPECT_EQ(tensor.stride(0), 3);
  tensor = Tensor();
  EXPECT_EQ(loans_ended, 1);
  TVMFFIEnvSetDLPackManagedTensorAllocator(Refuse, 0, nullptr);
  EXPECT_RAISES(MemoryError, "the framework is full", Allocate({1}));
  TVMFFIEnvSetDLPackManagedTensorAllocator(GiveNothing, 0, nullptr);
  EXPECT_RAISES(RuntimeError, "no tensor", Allocate({1}));
}

TEST_F(Env, WithNoAllocatorTheCpuUsesTheHeap) {
  for (int64_t size = 0; size < 40; ++size) {
    const Tensor tensor = Allocate({size});
    EXPECT_EQ(reinterpret_cast<uintptr_t>(tensor.data_ptr()) % 64, 0U);
    EXPECT_EQ(tensor.byte_offset(), 0U);
    std::memset(tensor.data_ptr(), 1, GetDataSize(tensor));
  }
  EXPECT_RAISES(RuntimeError, "cuda:0", Allocate({1}, kDLCUDA));
  EXPECT_RAISES(ValueError, "-1", Allocate({-1}));
  EXPECT_RAISES(MemoryError, "overflows", Allocate({INT64_MAX, 2}));
}

TEST_F(Env, SignalsAreCheckedUnderTheHostsLock) {
  static std::string steps;
  EXPECT_EQ(TVMFFIEnvCheckSignals(), 0);
  const auto hook = [](const char* name, auto* function) {
    return TVMFFIEnvRegisterCAPI(name, reinterpret_cast<void*>(function));
  };
  hook("PyGILState_Ensure", +[] { return steps += "lock ", 3; });
  hook("PyErr_CheckSignals", +[] { return steps += "check ", -1; });
  hook("PyGILState_Release", +[](int state) { steps += "unlock " + std::to_string(state); });
  EXPECT_EQ(TVMFFIEnvCheckSignals(), -1);
  EXPECT_EQ(steps, "lock check unlock 3");
  EXPECT_FAILS(ValueError, "Py_Other", TVMFFIEnvRegisterCAPI("Py_Other", nullptr));
}

}  // namespace
}  // namespace ferrule_test
