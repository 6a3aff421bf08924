import pickle

import jax.numpy as jnp
import ml_dtypes
import numpy as np
import paddle
import pytest
import torch
import tvm_ffi
from tvm_ffi._dtype import DataTypeCode


def triple(dtype):
    return dtype.type_code, dtype.bits, dtype.lanes


@pytest.mark.parametrize(
    ("text", "expected", "canonical"),
    [
        ("float", (2, 32, 1), "float32"),
        ("bool", (6, 8, 1), "bool"),
        ("u4x2", (1, 4, 2), "uint4x2"),
        ("void", (3, 0, 0), ""),
        ("int32xvscalex4", (0, 32, -4), "int32xvscalex4"),
        ("complex64", (5, 64, 1), "complex64"),
        ("float4_e2m1fn_x2", (17, 4, 2), "float4_e2m1fnx2"),
    ],
)
def test_dtype_keeps_its_spelling_until_it_crosses(lib, text, expected, canonical):
    dtype = tvm_ffi.dtype(text)
    assert (dtype, triple(dtype), repr(dtype)) == (text, expected, f"dtype('{text}')")
    assert lib.echo(dtype) == lib.echo_dtype(text) == canonical
    assert triple(pickle.loads(pickle.dumps(dtype))) == expected


@pytest.mark.parametrize("text", ["int0", "float32\0junk", "int256", "fp16", "int32x0", "Float32"])
def test_bad_dtype(text):
    with pytest.raises(ValueError, match="unknown dtype"):
        tvm_ffi.dtype(text)


def test_dtype_members():
    assert tvm_ffi.float16.with_lanes(4) == "float16x4"
    assert (tvm_ffi.float4_e2m1fn.itemsize, tvm_ffi.dtype("int16x4").itemsize) == (1, 8)
    assert tvm_ffi.bfloat16.is_float and tvm_ffi.uint8.is_integer and tvm_ffi.bool.is_bool
    assert not tvm_ffi.complex64.is_float
    assert tvm_ffi.dtype.from_dlpack_data_type((4, 16, 1)) == "bfloat16"
    for code in DataTypeCode:
        if code.name.startswith("Float"):
            name = code.name.lower()
            assert getattr(tvm_ffi, f"{name[:6]}_{name[6:]}").type_code == code


@pytest.mark.parametrize(
    ("foreign", "name"),
    [
        (torch.float16, "float16"),
        (torch.bool, "bool"),
        (torch.complex64, "complex64"),
        (torch.float8_e4m3fn, "float8_e4m3fn"),
        (torch.float4_e2m1fn_x2, "float4_e2m1fnx2"),
        (paddle.float16, "float16"),
        (paddle.bfloat16, "bfloat16"),
        (np.dtype("bool"), "bool"),
        (np.dtype("complex128"), "complex128"),
        (np.dtype("q"), "int64"),
        (np.float32, "float32"),
        (jnp.bfloat16, "bfloat16"),
        (np.dtype(ml_dtypes.int4), "int4"),
        (np.dtype(ml_dtypes.float6_e2m3fn), "float6_e2m3fn"),
    ],
    ids=repr,
)
def test_foreign_dtypes_pass_as_they_are(lib, foreign, name):
    for _ in range(2):
        assert lib.echo_dtype(foreign) == name
    assert tvm_ffi.dtype(foreign) == name


@pytest.mark.parametrize(
    "foreign",
    [torch.qint8, np.dtype(">f4"), np.dtype("O"), np.dtype("V"), np.dtype("M8[s]"), np.dtype("g")],
    ids=repr,
)
def test_foreign_dtypes_that_dlpack_lacks(lib, foreign):
    with pytest.raises(ValueError, match="no DLPack dtype|byte order"):
        lib.echo(foreign)


@pytest.mark.parametrize(
    ("foreign", "text"),
    [
        (torch.device("cpu"), "cpu:0"),
        (torch.device("cuda:3"), "cuda:3"),
        (torch.device("mps"), "metal:0"),
        (paddle.CPUPlace(), "cpu:0"),
        (paddle.ones([1]).place, "cpu:0"),
        ("rocm:2", "rocm:2"),
    ],
    ids=repr,
)
def test_foreign_devices_pass_as_they_are(lib, foreign, text):
    assert str(lib.echo_device(foreign)) == str(tvm_ffi.device(foreign)) == text


def test_device():
    device = tvm_ffi.device("cuda:1 ignored", 5)
    assert (device.type, device.index, device.dlpack_device_type()) == ("cuda", 1, 2)
    assert repr(device) == "device(type='cuda', index=1)"
    assert device == tvm_ffi.Device(2, np.array(1)) == pickle.loads(pickle.dumps(device))
    assert len({device, tvm_ffi.device("cuda", 1), tvm_ffi.device("cuda")}) == 2
    assert str(tvm_ffi.Device(99, 1)) == "99:1"
    for code in tvm_ffi.DLDeviceType:
        assert tvm_ffi.device(str(tvm_ffi.Device(code))).dlpack_device_type() == code


@pytest.mark.parametrize(
    "text", ["gpu", "cuda:", "cuda:x", "cuda:-1", "cuda:99999999999", "cpu\0", torch.device("meta")]
)
def test_bad_device(text):
    with pytest.raises(ValueError, match="unknown device"):
        tvm_ffi.device(text)


def test_bad_device_index():
    with pytest.raises(TypeError):
        tvm_ffi.device("cuda", "1")
    with pytest.raises(OverflowError):
        tvm_ffi.device("cuda", 2**32)
