"""Tensors of the real frameworks."""

import array
import gc
import weakref

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import paddle
import pytest
import torch
import tvm_ffi
from building import run_python
from hypothesis import given
from hypothesis import strategies as st
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.testing._internal.two_tensor import TwoTensor

OLD_TORCH = torch.__version__ < "2.10"  # The last ones for Python 3.9 have no exchange table.
MAKERS = {
    "numpy": np.array,
    "torch": torch.tensor,
    "paddle": paddle.to_tensor,
    "tvm_ffi": lambda a: tvm_ffi.from_dlpack(a.copy()),
}
COMMON = [
    "bool",
    "int8",
    "int16",
    "int32",
    "uint8",
    "float16",
    "bfloat16",
    "float32",
    "complex64",
    "float8_e4m3fn",
    "float8_e5m2",
]


def floats(count=4):
    return np.arange(count, dtype=np.float32)


def address(x):
    if isinstance(x, np.ndarray):
        return x.ctypes.data
    return x.unsafe_buffer_pointer() if isinstance(x, jax.Array) else x.data_ptr()


@pytest.mark.parametrize("source", [*MAKERS, "jax"])
@pytest.mark.parametrize("target", MAKERS)
def test_kernel_reads_and_writes_in_place(kernels, source, target):
    x = MAKERS.get(source, jnp.array)(floats())
    y = MAKERS[target](floats())
    kernels.add_one(x, y)
    assert np.from_dlpack(y).tolist() == [1, 2, 3, 4]
    assert kernels.describe(x)["data"] == address(x)


@pytest.mark.parametrize("name", [*COMMON, "float64", "int64", "complex128"])
def test_dtypes_of_numpy_torch_and_paddle(kernels, name):
    if name.startswith("float8") and OLD_TORCH:
        pytest.skip("this torch cannot export float8")
    tensors = (
        np.zeros((2, 3), name),
        torch.empty(2, 3, dtype=getattr(torch, name)),
        paddle.zeros([2, 3]).astype(name),
    )
    for x in tensors * 2:
        seen = kernels.describe(x)
        assert (seen["dtype"], seen["shape"], seen["strides"], seen["data"]) == (
            name,
            (2, 3),
            (3, 1),
            address(x),
        )


@pytest.mark.parametrize("name", [*COMMON, "float4_e2m1fn"])
def test_dtypes_of_jax(kernels, name):
    if name.startswith(("float8", "float4")) and jax.__version_info__ < (0, 7):
        pytest.skip("this JAX cannot export the small floats")
    x = jnp.zeros((2, 4), name)
    seen = kernels.describe(x)
    assert (seen["dtype"], seen["shape"], seen["data"]) == (name, (2, 4), address(x))


@pytest.mark.skipif(OLD_TORCH, reason="this torch cannot export float4")
def test_packed_float4(lib):
    x = torch.empty(3, dtype=torch.float4_e2m1fn_x2)
    assert tvm_ffi.from_dlpack(x).dtype == "float4_e2m1fnx2"
    assert lib.echo(x).dtype == x.dtype
    with pytest.raises(BufferError, match="whole byte"):
        lib.echo(np.zeros(4, ml_dtypes.float4_e2m1fn))


@given(
    st.data(),
    st.lists(st.integers(0, 3), max_size=10),
    st.sampled_from([torch.int8, torch.float32, torch.complex128]),
)
def test_torch_views_match_torchs_own_account(kernels, data, shape, dtype):
    strides = data.draw(st.tuples(*[st.integers(0, 9)] * len(shape)))
    x = torch.empty(300, dtype=dtype).as_strided(shape, strides, data.draw(st.integers(0, 50)))
    for _ in range(2):  # The second time, the tensor's kind is known.
        seen = kernels.describe(x)
        assert (seen["data"], seen["shape"]) == (x.data_ptr(), x.shape)
        # Older exports normalise the strides that are never used.
        assert all(a == b or n < 2 for a, b, n in zip(seen["strides"], x.stride(), shape))
        assert seen["dtype"] == tvm_ffi.dtype(dtype)


def test_known_kinds_of_torch_tensor_skip_the_python_checks(kernels, monkeypatch):
    x = torch.ones(3)
    kernels.describe(x)
    monkeypatch.delattr("tvm_ffi._torch.find_defect")
    assert kernels.describe(x)["data"] == x.data_ptr()


def with_storage(tensor, size):
    tensor.untyped_storage().resize_(size)
    return tensor


def fake():
    with FakeTensorMode():
        return torch.ones(5000)[4000:]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: torch.ones(3, dtype=torch.complex64).conj(), "conjugate"),
        (lambda: torch.ones(3, dtype=torch.complex64).conj().imag, "negative"),
        (lambda: torch.ones(3, device="meta"), "meta"),
        (fake, "fake"),
        (lambda: TwoTensor(torch.ones(3), torch.ones(3))[1:], "no memory"),
        (lambda: torch._to_functional_tensor(torch.ones(3)), "no memory"),
        (lambda: torch._efficientzerotensor(3), "no memory|meta"),
        (lambda: with_storage(torch.ones(5000)[4000:], 0), "freed"),
        (lambda: with_storage(torch.ones(8), 28), "needs 32 bytes"),
        (lambda: torch.ones(3).to_sparse(), "not strided"),
        (lambda: torch.nested.nested_tensor([torch.ones(1)]), "not strided"),
    ],
)
def test_torch_tensors_whose_memory_is_not_their_values(lib, make, cause):
    lib.echo([torch.ones(3), torch.ones(3, dtype=torch.complex64), torch.ones(6)[::2]])
    for use in (lib.type_key, lib.type_key, tvm_ffi.from_dlpack, lambda x: lib.echo([x])):
        with pytest.raises(BufferError, match=cause):
            use(make())


def test_torch_vmap_is_refused(lib):
    with pytest.raises(BufferError, match="vmap"):
        torch.vmap(lib.echo)(torch.ones(2, 3))


def test_writing_a_lazy_clone_leaves_the_original(kernels):
    for _ in range(3):
        x = torch.zeros(2)
        clone = torch._lazy_clone(x)
        kernels.set_first(clone, 5)
        assert (x[0], clone[0]) == (0, 5)


def test_tensors_that_require_grad(kernels):
    assert kernels.first(torch.nn.Parameter(torch.full((2,), 3.0))) == 3
    assert kernels.first(torch.ones(2, requires_grad=True) * 4) == 4
    assert kernels.first(paddle.to_tensor([5.0], stop_gradient=False)) == 5


@pytest.mark.parametrize("name", ["torch", "paddle"])
def test_results_belong_to_the_callers_framework(lib, kernels, name):
    x = MAKERS[name](floats())
    same = lib.echo(x)
    assert (type(same), same.data_ptr()) == (type(x), x.data_ptr())
    new = kernels.allocate(x, [2, 3], "int16", "cpu")
    assert (type(new), list(new.shape), tvm_ffi.dtype(new.dtype)) == (type(x), [2, 3], "int16")
    assert kernels.apply_beside(x, kernels.has_allocator) or (name == "torch" and OLD_TORCH)
    assert not kernels.has_allocator()


@pytest.mark.parametrize("like", [floats(), jnp.ones(1), None], ids=["numpy", "jax", "none"])
def test_allocation_with_no_framework_allocator(kernels, like):
    for size in (0, 1, 1000):
        tensor = kernels.allocate(like, [size, 3], "float32", "cpu")
        assert (type(tensor), tensor.data_ptr() % 64, tensor.strides) == (tvm_ffi.Tensor, 0, (3, 1))
        np.asarray(tensor)[:] = 1
    with pytest.raises(RuntimeError, match="cuda:0"):
        kernels.allocate(like, [1], "float32", "cuda")
    with pytest.raises(MemoryError):
        kernels.allocate(like, [2**40, 2**40], "float32", "cpu")
    with pytest.raises(ValueError, match="-1"):
        kernels.allocate(like, [-1], "float32", "cpu")


@pytest.mark.parametrize("name", ["torch", "paddle"])
def test_results_that_a_framework_cannot_represent(kernels, name):
    x = MAKERS[name](floats())
    reversed_ = kernels.restride(x, [4], [-1], 3)
    assert (type(reversed_), np.asarray(reversed_).tolist()) == (tvm_ffi.Tensor, [3, 2, 1, 0])
    exotic = np.zeros(2, ml_dtypes.float8_e3m4)
    reference = weakref.ref(exotic)
    assert type(kernels.second(x, exotic)) is tvm_ffi.Tensor
    del exotic
    assert reference() is None


def test_containers_remember_the_framework(lib):
    x = torch.ones(2)
    table = lib.echo({"a": [x], "b": x})
    elements = [
        table["a"][0],
        table.get("b"),
        list(table.values())[1],
        dict(table.items())["b"],
        (table["a"] + [1])[0],
        table["a"][:][0],
        lib.echo(table)["b"],
    ]
    assert all(type(element) is torch.Tensor for element in elements)
    assert torch.ones(1) in lib.echo([torch.ones(1)])
    assert type(tvm_ffi.Array([x])[0]) is tvm_ffi.Tensor


@pytest.mark.parametrize("name", ["numpy", "torch", "paddle", "jax"])
def test_a_kept_tensor_keeps_its_memory(lib, name):
    lib.keep(MAKERS.get(name, jnp.array)(floats(1 << 20)))
    gc.collect()
    assert np.array_equal(lib.keep(None), floats(1 << 20))


def test_a_kept_tensor_survives_changes_to_its_source():
    sources = x, a, j, p = (
        torch.tensor(floats(1 << 20)),
        floats(1 << 20),
        jnp.array(floats(1 << 20)),
        paddle.to_tensor(floats(1 << 20)),
    )
    kept = [tvm_ffi.from_dlpack(source) for source in sources]
    x.unsqueeze_(0)
    x.data = torch.zeros(1, 2, 3, 4, 5, 6)
    a.shape = (2, -1)
    j.delete()
    p._clear_data()
    for tensor in kept:
        assert np.array_equal(tensor, floats(1 << 20))


def test_callback_that_changes_the_source(lib):
    x, p = torch.full([1 << 24], 7.0), paddle.full([1 << 24], 7.0)
    assert lib.apply(lambda kept: setattr(x, "data", torch.zeros(1)) or kept, x)[-1] == 7
    assert lib.apply(lambda kept: p._clear_data() or kept, p)[-1] == 7


def test_paddle_tensors_without_memory(lib):
    assert lib.echo(paddle.ones([0, 2])).shape == [0, 2]
    for clear in ("_clear_data", "_clear_dataptr"):
        x = paddle.ones([4])
        getattr(x, clear)()
        pytest.raises((RuntimeError, ValueError), lib.echo, x)


def test_arguments_are_released_when_the_call_ends(lib):
    for make in (floats, lambda: torch.ones(2)):
        for call in (
            lib.type_key,
            lambda x: lib.type_key([{1: x}]),
            lambda x: pytest.raises(TypeError, lib.add, x, x),
        ):
            x = make()
            reference = weakref.ref(x)
            call(x)
            del x
            gc.collect()
            assert reference() is None


def test_read_only_memory_is_never_handed_out_as_writable(lib, kernels, tmp_path):
    np.save(tmp_path / "weights.npy", floats() + 5)
    mapped = np.load(tmp_path / "weights.npy", mmap_mode="r")
    tensor = tvm_ffi.from_dlpack(mapped)
    for x in (
        mapped,
        tensor,
        lib.echo([mapped])[0],
        kernels.second(torch.ones(1), mapped),
        memoryview(mapped),
    ):
        assert kernels.first(x) == 5
        for write in (
            lambda x: kernels.set_first(x, 0),
            lambda x: kernels.add_one(floats(), x),
            kernels.rank,
        ):
            with pytest.raises(TypeError, match="ReadOnlyTensor"):
                write(x)
    assert not (tensor.writable or np.asarray(tensor).flags.writeable)
    assert not tvm_ffi.from_dlpack(tensor.__dlpack__(max_version=(1, 0))).writable
    with pytest.raises(BufferError, match="read-only"):
        tensor.__dlpack__()


def test_jax_arrays_are_refused_where_the_callee_writes(kernels):
    x = jnp.ones(2)
    for view in (x, tvm_ffi.from_dlpack(x), kernels.restride(x, [1], [1], 1)):
        assert kernels.first(view) == 1
        with pytest.raises(TypeError, match="immutable"):
            kernels.set_first(view, 0)


def test_jax_arrays_that_have_no_single_buffer(tensors_path):
    run_python(
        """
        import sys, jax, pytest, tvm_ffi
        from jax.sharding import Mesh, NamedSharding, PartitionSpec
        first = tvm_ffi.load_module(sys.argv[1]).first
        x = jax.numpy.ones(4)
        sharding = NamedSharding(Mesh(jax.devices(), ("x",)), PartitionSpec("x"))
        pytest.raises(BufferError, first, jax.device_put(x, sharding)).match("2 devices")
        pytest.raises(jax.errors.ConcretizationTypeError, jax.jit(first), x)
        x.delete()
        pytest.raises(RuntimeError, first, x).match("deleted")
        """,
        tensors_path,
        env={"XLA_FLAGS": "--xla_force_host_platform_device_count=2"},
    )


def test_numpy_layouts(kernels):
    base = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    for x in (base.T, base[:, ::-1, 1::2], base[0, 0, 0, ...], base[:0], np.ones((1,) * 12)):
        tensor = tvm_ffi.from_dlpack(x)
        assert (tensor.shape, tensor.numel(), tensor.is_contiguous()) == (
            x.shape,
            x.size,
            x.flags.c_contiguous,
        )
        assert np.array_equal(tensor, x)
    for bad in (np.zeros(3, "i4,i1")["f0"], np.zeros(3, ">f4"), np.zeros(3, object)):
        with pytest.raises(BufferError):
            kernels.describe(bad)


def test_buffers(kernels):
    numbers = array.array("f", [1, 2, 3, 4])
    kernels.add_one(memoryview(numbers)[::2], memoryview(numbers)[1::2])
    assert numbers.tolist() == [1, 2, 3, 4]
    kernels.add_one(numbers, numbers)
    assert numbers.tolist() == [2, 3, 4, 5]
    kept = tvm_ffi.from_dlpack(numbers)
    with pytest.raises(BufferError):
        numbers.append(0)
    assert (kept.dtype, tvm_ffi.from_dlpack(memoryview(b"ab")).dtype) == ("float32", "uint8")


@pytest.mark.parametrize("name", ["float32", "bool", "bfloat16", "float8_e5m2", "complex64"])
def test_asarray_shares_memory(name):
    x = np.ones((2, 3), name).T
    result = np.asarray(tvm_ffi.from_dlpack(x))
    assert (result.dtype, result.ctypes.data, result.strides) == (x.dtype, x.ctypes.data, x.strides)
    assert not np.shares_memory(np.array(tvm_ffi.from_dlpack(x)), x)


def test_frameworks_import_our_tensors(kernels):
    tensor = kernels.allocate(None, [4], "float32", "cpu")
    for consume in (np.from_dlpack, torch.from_dlpack, jnp.from_dlpack, paddle.from_dlpack):
        assert address(consume(tensor)) == tensor.data_ptr()


def test_tensor_members():
    tensor = tvm_ffi.from_dlpack(np.ones((2, 3), np.float32))
    assert (tensor.ndim, tensor.size(-1), tensor.strides, tensor.device) == (
        2,
        3,
        (3, 1),
        tvm_ffi.device("cpu"),
    )
    assert (repr(tensor), tensor.__dlpack_device__()) == ("float32[2, 3]@cpu:0", (1, 0))
    assert '"dltensor"' in repr(tensor.__dlpack__(max_version=(0, 8)))
    assert '"dltensor_versioned"' in repr(
        tensor.__dlpack__(max_version=(1, 0), dl_device=(1, 0), stream=1)
    )
    for request in ({"copy": True}, {"dl_device": (2, 0)}):
        with pytest.raises(BufferError):
            tensor.__dlpack__(max_version=(1, 0), **request)
    with pytest.raises(IndexError):
        tensor.size(2)


def test_torch_without_its_exchange_table(values_path):
    run_python(
        """
        import sys, pytest, torch, tvm_ffi
        from tvm_ffi import _torch
        exported = []
        _torch.to_capsule = lambda x, export=_torch.to_capsule: exported.append(1) or export(x)
        echo = tvm_ffi.load_module(sys.argv[1]).echo
        x = torch.ones(3, requires_grad=True)
        for _ in range(2):
            assert (type(echo(x)), echo(x).data_ptr()) == (torch.Tensor, x.data_ptr())
        assert exported
        pytest.raises(BufferError, echo, torch._neg_view(x))
        """,
        values_path,
        env={"TVM_FFI_SKIP_DLPACK_C_EXCHANGE_API": "1"},
    )


def test_torch_with_an_unknown_layout(values_path):
    run_python(
        """
        import sys, pytest, torch, tvm_ffi
        from tvm_ffi import _torch
        probes = _torch.layout_probes()
        _torch.layout_probes = lambda: tuple((*p[:5], p[5] + 1, *p[6:]) for p in probes)
        echo = tvm_ffi.load_module(sys.argv[1]).echo
        x = torch.ones(3)
        assert echo(x).data_ptr() == x.data_ptr()
        _torch.find_defect = lambda tensor: "checked again"
        pytest.raises(BufferError, echo, x).match("checked again")
        """,
        values_path,
    )
