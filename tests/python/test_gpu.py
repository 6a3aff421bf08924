import pytest
import torch
import tvm_ffi

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def test_kernel_runs_on_torchs_stream(kernels):
    x = torch.ones(4, device="cuda")
    side = torch.cuda.Stream()
    for _ in range(2):
        with torch.cuda.stream(side):
            assert kernels.stream(x, None, x.device) == side.cuda_stream
        assert kernels.stream(x, None, x.device) == torch.cuda.current_stream().cuda_stream


def test_use_torch_stream(lib):
    side = torch.cuda.Stream()
    with tvm_ffi.use_torch_stream(torch.cuda.stream(side)):
        assert tvm_ffi.get_raw_stream(side.device) == side.cuda_stream == lib.echo(side).value
    assert tvm_ffi.get_raw_stream(side.device) == 0


def test_output_comes_from_torchs_allocator(kernels):
    x = torch.ones(4, device="cuda")[1:]
    for _ in range(2):
        seen = kernels.describe(x)
        assert (seen["data"], seen["device"]) == (x.data_ptr(), tvm_ffi.device(x.device))
    before = torch.cuda.memory_allocated()
    result = kernels.allocate(x, [1 << 20], "float32", x.device)
    assert result.is_cuda and torch.cuda.memory_allocated() >= before + (4 << 20)
