// Tensor, its three views, and DLPack exchange.
#include <tvm/ffi/container/map.h>
#include <tvm/ffi/container/tensor.h>

#include "support.h"

namespace ferrule_test {
namespace {

constexpr DLDataType kFloat32{kDLFloat, 32, 1};
constexpr DLDevice kCpu{kDLCPU, 0};

static_assert(!std::is_constructible_v<TensorView, Tensor&&>);
static_assert(!std::is_constructible_v<TensorView, ConstTensorView>);
static_assert(std::is_same_v<decltype(std::declval<ConstTensorView>().data_ptr()), const void*>);

// A framework's 2 x 3 tensor, with no strides.
struct Producer : testing::Test {
  template <typename Managed>
  static void End(Managed* loan) {
    ++static_cast<Producer*>(loan->manager_ctx)->loans_ended;
  }
  Any Import() {
    TVMFFIObjectHandle handle = nullptr;
    TVM_FFI_CHECK_SAFE_CALL(TVMFFITensorFromDLPackVersioned(&loan, 0, 0, &handle));
    return details::ObjectUnsafe::RefFromOwned<ObjectRef>(handle);
  }

  alignas(64) float memory[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  int64_t shape[2] = {2, 3};
  int loans_ended = 0;
  DLManagedTensorVersioned loan{
      {1, 3}, this, End, 0, {memory, kCpu, 2, kFloat32, shape, nullptr, 0}};
  DLTensor& source = loan.dl_tensor;
};

TEST_F(Producer, AnImportHasItsOwnShapeAndStrides) {
  const Tensor tensor = Tensor::FromDLPackVersioned(&loan, 64, true);
  shape[0] = 99;
  EXPECT_EQ(tensor.data_ptr(), memory);
  EXPECT_EQ(tensor.numel(), 6);
  EXPECT_EQ(std::pair(tensor.size(-2), tensor.stride(0)), (std::pair<int64_t, int64_t>(2, 3)));
  EXPECT_EQ(GetDataSize(tensor), 24U);
  EXPECT_RAISES(IndexError, "Index -3 out of bounds for tensor with 2 dimensions", tensor.size(-3));
}

TEST_F(Producer, TheLoanEndsWithTheLastExportOrView) {
  DLManagedTensor legacy{source, this, End};
  Tensor tensor = Tensor::FromDLPack(&legacy);
  DLManagedTensor* plain = tensor.ToDLPack();
  DLManagedTensorVersioned* versioned = tensor.ToDLPackVersioned();
  EXPECT_EQ(std::pair(versioned->version.major, versioned->version.minor), std::pair(1U, 3U));
  EXPECT_EQ(versioned->flags, 0U);
  tensor = tensor.as_strided({3}, {2}, 1);
  plain->deleter(plain);
  versioned->deleter(versioned);
  EXPECT_EQ(loans_ended, 0);
  EXPECT_EQ(tensor.data_ptr(), memory + 1);
  EXPECT_FALSE(tensor.IsContiguous());
  tensor = Tensor();
  EXPECT_EQ(loans_ended, 1);
}

TEST_F(Producer, ARefusedLoanStaysWithItsOwner) {
  int64_t transposed[] = {1, 2};
  source.strides = transposed;
  source.byte_offset = 4;
  EXPECT_RAISES(RuntimeError, "not aligned to 8 bytes", Tensor::FromDLPackVersioned(&loan, 8));
  EXPECT_RAISES(RuntimeError, "not contiguous", Tensor::FromDLPackVersioned(&loan, 0, true));
  source.data = nullptr;
  EXPECT_RAISES(ValueError, "no memory", Import());
  shape[1] = -3;
  EXPECT_RAISES(ValueError, "-3", Import());
  loan.flags = DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED;
  EXPECT_RAISES(RuntimeError, "padded", Import());
  loan.version.major = 2;
  EXPECT_RAISES(RuntimeError, "version 2", Import());
  EXPECT_EQ(loans_ended, 0);
}

TEST_F(Producer, TheByteOffsetIsFoldedWhereDataIsAnAddress) {
  source.byte_offset = 8;
  EXPECT_EQ(Import().cast<Tensor>().data_ptr(), memory + 2);
  EXPECT_EQ(TensorView(&source).data_ptr(), memory + 2);
  EXPECT_EQ(TensorView(&source).byte_offset(), 0U);
  source.device.device_type = kDLOpenCL;
  const auto buffer = Import().cast<Tensor>();
  EXPECT_EQ(buffer.data_ptr(), memory);
  EXPECT_EQ(buffer.as_strided({1}, {1}, 1).byte_offset(), 12U);
}

// Which of Tensor, DLTensor*, TensorView, MutableTensorView and ConstTensorView take the value.
std::string TakenBy(AnyView value) {
  return {value.try_cast<Tensor>() ? 'T' : '-', value.try_cast<DLTensor*>() ? 'D' : '-',
          value.try_cast<TensorView>() ? 'V' : '-', value.try_cast<MutableTensorView>() ? 'M' : '-',
          value.try_cast<ConstTensorView>() ? 'C' : '-'};
}

TEST_F(Producer, EachViewTakesWhatItMayUse) {
  EXPECT_EQ(TakenBy(&source), "-DVMC");
  EXPECT_EQ(TakenBy(Array<int>()), "-----");
  const auto tensor = Import().cast<Tensor>();
  EXPECT_EQ(TakenBy(tensor), "TDVMC");
  details::HandleOf(tensor)->__padding = details::kImmutableTensorMark;
  EXPECT_EQ(TakenBy(tensor), "TDV-C");
  EXPECT_EQ(TakenBy(tensor.as_strided({1}, {1})), "TDV-C");
  EXPECT_RAISES(TypeError, "an immutable tensor", Any(tensor).cast<MutableTensorView>());
}

TEST_F(Producer, ReadOnlyMemoryIsNeverHandedOutAsWritable) {
  loan.flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  EXPECT_RAISES(ValueError, "read-only", Tensor::FromDLPackVersioned(&loan));
  const Any tensor = Import();
  EXPECT_EQ(tensor.GetTypeKey(), "ffi.ReadOnlyTensor");
  EXPECT_EQ(TakenBy(tensor), "----C");
  EXPECT_EQ(tensor.cast<ConstTensorView>().data_ptr(), memory);

  void* handle = details::RawOf(tensor).v_obj;
  DLManagedTensor* plain = nullptr;
  EXPECT_FAILS(BufferError, "read-only", TVMFFITensorToDLPack(handle, &plain));
  DLManagedTensorVersioned* versioned = nullptr;
  ASSERT_EQ(TVMFFITensorToDLPackVersioned(handle, &versioned), 0);
  EXPECT_EQ(versioned->flags, DLPACK_FLAG_BITMASK_READ_ONLY);
  versioned->deleter(versioned);
}

TEST_F(Producer, AViewBorrows) {
  const TensorView view(&source);
  EXPECT_TRUE(view.IsContiguous());
  EXPECT_RAISES(InternalError, "no strides", view.strides());
  const Function width = Function::FromTyped([](TensorView x) { return x.size(-1); });
  EXPECT_EQ(width(view).cast<int>(), 3);
  EXPECT_EQ(width(view.as_strided({3, 2}, {1, 3})).cast<int>(), 2);
  EXPECT_RAISES(ValueError, "strides", view.as_strided({3, 2}, {1}));
  EXPECT_RAISES(ValueError, "negative", view.as_strided({1}, {1}, -1));
  EXPECT_RAISES(RuntimeError, "cannot be kept", Any{&source});
}

TEST_F(Producer, TheFirstDeviceThatIsNotTheCpuIsFound) {
  const Any on_cpu = Import();
  source.device = {kDLCUDA, 3};
  const Array<Any> nested{on_cpu, Map<int, Any>{{0, Import()}}};
  EXPECT_EQ(CallGlobal("ffi.ContainerFindFirstNonCPUDevice", nested).cast<DLDevice>().device_id, 3);
}

TEST(Tensor, ANullOneRaisesOnUse) {
  const Tensor null;
  EXPECT_RAISES(ValueError, "null Tensor", null.data_ptr());
  EXPECT_RAISES(ValueError, "null Tensor", null.ToDLPack());
  EXPECT_RAISES(ValueError, "null Tensor", TensorView{null});
}

TEST(Tensor, AnAllocatorSeesTheDescriptorAndFreesOnce) {
  struct Allocator {
    void AllocData(DLTensor* tensor, int fill) {
      tensor->data = std::memset(new char[GetDataSize(*tensor)], fill, GetDataSize(*tensor));
    }
    void FreeData(DLTensor* tensor) {
      delete[] static_cast<char*>(tensor->data);
      ++*frees;
    }
    int* frees;
  };
  int frees = 0;
  Tensor tensor = Tensor::FromNDAlloc(Allocator{&frees}, {2, 5}, kFloat32, kCpu, 7);
  EXPECT_EQ(static_cast<char*>(tensor.data_ptr())[39], 7);
  EXPECT_EQ(tensor.use_count(), 1);
  tensor = Tensor::FromNDAllocStrided(Allocator{&frees}, {2, 5}, {1, 2}, kFloat32, kCpu, 0);
  EXPECT_EQ(tensor.stride(1), 2);
  EXPECT_EQ(frees, 1);
}

TEST(Tensor, ContiguityIgnoresUnitExtentsAndEmptyTensors) {
  const auto is_contiguous = [](std::vector<int64_t> shape, std::vector<int64_t> strides) {
    return IsContiguous({nullptr, kCpu, 3, kFloat32, shape.data(), strides.data(), 0});
  };
  EXPECT_TRUE(is_contiguous({2, 1, 3}, {3, 99, 1}));
  EXPECT_TRUE(is_contiguous({0, 2, 3}, {5, 5, 5}));
  EXPECT_FALSE(is_contiguous({2, 1, 3}, {4, 3, 1}));
  EXPECT_EQ(GetDataSize(9, {kDLFloat4_e2m1fn, 4, 1}), 5U);
}

}  // namespace
}  // namespace ferrule_test
