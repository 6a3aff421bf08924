"""The corners of DLPack, and streams, through a hand-made producer."""

import ctypes
import threading

import numpy as np
import pytest
import tvm_ffi
from producer import (
    COPIED,
    CUDA,
    OPENCL,
    PADDED,
    READ_ONLY,
    LegacyProducer,
    Producer,
    Source,
    framework,
)

GPU = tvm_ffi.device("cuda:1")
ON_GPU = {"device": (CUDA, 1)}


@pytest.mark.parametrize("cls", [Producer, LegacyProducer, framework()])
def test_each_loan_ends_once(lib, kernels, cls):
    x = cls((2, 3))
    assert kernels.describe(x)["strides"] == (3, 1)
    pytest.raises(TypeError, lib.add, x, x)
    pytest.raises(OverflowError, lib.add, [x], 2**70)
    assert x.ended == x.lent == 4
    lib.keep(x)
    assert x.ended == 4
    lib.keep(None)
    assert x.ended == x.lent == 5


def test_no_deleter(kernels):
    assert kernels.first(Producer(has_deleter=False)) == 0


@pytest.mark.parametrize("cls", [Producer, LegacyProducer, framework()])
def test_byte_offset_is_folded_where_pointers_are_addresses(kernels, cls):
    assert kernels.first(cls(byte_offset=8)) == 2
    for kind, folded in ((CUDA, 8), (OPENCL, 0)):
        x = cls(byte_offset=8, device=(kind, 0))
        seen = kernels.describe(x)
        assert (seen["data"] - ctypes.addressof(x.memory), seen["byte_offset"]) == (
            folded,
            8 - folded,
        )


def test_shape_at_conversion_holds():
    x = Producer((2, 3), strides=(3, 1))
    tensor = tvm_ffi.from_dlpack(x)
    x.shape[0] = x.strides[0] = 9
    assert (tensor.shape, tensor.strides) == ((2, 3), (3, 1))


@pytest.mark.parametrize("flag", [READ_ONLY, COPIED])
@pytest.mark.parametrize("cls", [Producer, framework()])
def test_memory_that_must_not_be_written(kernels, cls, flag):
    assert kernels.first(cls(flags=flag)) == 0
    with pytest.raises(TypeError, match="ReadOnlyTensor"):
        kernels.add_one(cls(), cls(flags=flag))


@pytest.mark.parametrize(
    ("defect", "cause"),
    [
        ({"version": (2, 0)}, "version 2"),
        ({"flags": PADDED}, "padded"),
        ({"shape": (-1,)}, "extent -1"),
        ({"has_data": False}, "no memory"),
        ({"has_data": False, "byte_offset": 8}, "no memory"),
    ],
)
def test_malformed_tensors_are_refused_and_returned(lib, defect, cause):
    x = Producer(**defect)
    with pytest.raises((RuntimeError, ValueError), match=cause):
        lib.echo(x)
    assert x.ended == 1


def test_empty_tensor_needs_no_memory():
    assert np.asarray(tvm_ffi.from_dlpack(Producer((0, 2), has_data=False))).shape == (0, 2)


@pytest.mark.parametrize(
    "triple",
    [
        (0, 4, 1),
        (2, 32, 4),
        (5, 32, 1),
        *[(code, 8, 1) for code in range(7, 15)],
        (15, 6, 1),
        (16, 6, 1),
        (17, 4, 1),
    ],
)
def test_every_dtype_passes(kernels, triple):
    dtype = kernels.describe(Producer(dtype=triple))["dtype"]
    assert (dtype.type_code, dtype.bits, dtype.lanes) == triple


@pytest.mark.parametrize("versioned", [True, False])
def test_capsule_is_consumed_once(versioned):
    capsule = Source().capsule(versioned)
    assert tvm_ffi.from_dlpack(capsule).shape == (4,)
    assert "used_dltensor" in repr(capsule)
    for bad in (capsule, [1.0]):
        with pytest.raises(TypeError, match="DLPack"):
            tvm_ffi.from_dlpack(bad)


def test_requirements():
    for x, request in (
        (Producer(byte_offset=4), {"require_alignment": 8}),
        (Producer(strides=(2,)), {"require_contiguous": True}),
    ):
        with pytest.raises(RuntimeError, match="not aligned|not contiguous"):
            tvm_ffi.from_dlpack(x, **request)
        assert x.ended == 1


@pytest.mark.parametrize("attribute", ["__dlpack_c_exchange_api__", "__c_dlpack_exchange_api__"])
@pytest.mark.parametrize("as_capsule", [True, False])
def test_exchange_table_in_every_form(kernels, attribute, as_capsule):
    cls = framework(attribute=attribute, as_capsule=as_capsule)
    result = kernels.allocate(cls(), [2], "float32", "cpu")
    assert (type(result), list(result.shape), cls.allocations) == (cls, [2], 1)
    with pytest.raises(MemoryError, match="too large for this framework"):
        kernels.allocate(cls(), [100], "float32", "cpu")


def test_table_version_is_checked(lib):
    older = framework()
    assert type(lib.echo(framework(version=(2, 0), previous=older)())) is older
    assert type(lib.echo(framework(version=(2, 0), base=Producer)())) is tvm_ffi.Tensor
    with pytest.raises(BufferError, match="version 2.0"):
        lib.echo(framework(version=(2, 0))())


@pytest.mark.parametrize("value", ["table", 0, Source().capsule()], ids=["text", "null", "capsule"])
def test_malformed_table_attribute(lib, value):
    with pytest.raises(ValueError, match="capsule named"):
        lib.echo(type("Bad", (), {"__dlpack_c_exchange_api__": value})())


def test_result_that_the_framework_declines(lib):
    x = framework(accepts_results=False)()
    assert type(lib.echo(x)) is tvm_ffi.Tensor
    assert x.ended == 1


def test_which_argument_chooses_the_framework(kernels):
    first, second = framework(), framework()
    assert type(kernels.second(first(), second())) is second
    assert type(kernels.second(first(), [second()])[0]) is first


def test_kernel_runs_on_the_first_device_tensors_stream(lib, kernels):
    cls, other = framework(), framework(stream=lambda kind, index: 0x2000)
    assert kernels.stream(cls(), other(**ON_GPU), GPU) == 0x2000
    assert kernels.stream(cls(**ON_GPU), other(**ON_GPU), GPU) == 0x1001
    assert kernels.stream({"a": [cls(**ON_GPU)]}, None, GPU) == 0x1001
    assert kernels.stream(lib.echo([cls(), {"a": cls(**ON_GPU)}]), None, GPU) == 0x1001
    assert kernels.stream(cls(**ON_GPU), None, "cuda:0") == 0
    assert kernels.stream(tvm_ffi.from_dlpack(cls(**ON_GPU)), None, GPU) == 0


def test_env_stream_method(kernels):
    class WithStream(Producer):
        def __tvm_ffi_env_stream__(self):
            assert self.tensor.device[0] == CUDA
            return 0x3000

    assert kernels.stream(WithStream(), WithStream(**ON_GPU), GPU) == 0x3000
    assert kernels.stream(framework()(**ON_GPU), WithStream(**ON_GPU), GPU) == 0x1001


def test_framework_that_cannot_give_its_stream(kernels):
    cls = framework(stream=lambda kind, index: None)
    with pytest.raises(RuntimeError, match="stream for cuda:1"):
        kernels.stream(cls(**ON_GPU), None, GPU)
    assert kernels.stream(cls(device=(OPENCL, 0)), None, "opencl") == 0


def test_stream_is_seen_by_callbacks_and_restored(kernels):
    x = framework()(**ON_GPU)
    with tvm_ffi.use_raw_stream(GPU, ctypes.c_void_p(0x50)):
        assert kernels.apply_beside(x, lambda: tvm_ffi.get_raw_stream(GPU)) == 0x1001
        pytest.raises(ZeroDivisionError, kernels.apply_beside, x, lambda: 1 / 0)
        assert kernels.stream(None, None, GPU) == 0x50
        assert not kernels.has_allocator()
    assert tvm_ffi.get_raw_stream(GPU) == 0


def test_raw_streams_nest_and_belong_to_their_thread():
    seen = []
    context = tvm_ffi.StreamContext(GPU, 2**63)
    with context, tvm_ffi.use_raw_stream(GPU, 2):
        with context:
            thread = threading.Thread(target=lambda: seen.append(tvm_ffi.get_raw_stream(GPU)))
            thread.start()
            thread.join()
            seen.append(tvm_ffi.get_raw_stream(GPU))
        seen.append(tvm_ffi.get_raw_stream(GPU))
    assert (seen, tvm_ffi.get_raw_stream(GPU)) == ([0, 2**63, 2], 0)
    with pytest.raises(ValueError, match="int or a ctypes"):
        tvm_ffi.use_raw_stream(GPU, "stream")
