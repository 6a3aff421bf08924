"""Arguments and results that are not tensors."""

import collections
import ctypes
import enum
import fractions
import gc
import pickle
import sys
import weakref

import ml_dtypes
import numpy as np
import pytest
import tvm_ffi
from hypothesis import given
from hypothesis import strategies as st
from tvm_ffi import core


def provider(**methods):
    return type(
        "Provider", (), {name: lambda self, v=value: v for name, value in methods.items()}
    )()


class Colour(enum.IntEnum):
    RED = 3


@given(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats(allow_nan=False)
    | st.text()
    | st.binary()
)
def test_plain_values_come_back_equal(lib, value):
    result = lib.echo(value)
    assert result == value
    assert isinstance(result, type(value))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.int8(-5), -5),
        (np.uint64(2**63 - 1), 2**63 - 1),
        (Colour.RED, 3),
        (np.float32(0.5), 0.5),
        (fractions.Fraction(1, 4), 0.25),
        (np.bool_(True), True),
        (ml_dtypes.bfloat16(1.5), 1.5),
        (ml_dtypes.int4(-3), -3),
        (bytearray(b"ab"), b"ab"),
        (provider(__tvm_ffi_int__=7), 7),
        (provider(__tvm_ffi_float__=1.5), 1.5),
        (provider(__tvm_ffi_value__=provider(__tvm_ffi_value__="deep")), "deep"),
    ],
)
def test_values_become_plain(lib, value, expected):
    result = lib.echo(value)
    assert (result, type(result)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("value", "key"),
    [
        ("1234567", "ffi.SmallStr"),
        ("12345678", "ffi.String"),
        (b"1234567", "ffi.SmallBytes"),
        (b"12345678", "ffi.Bytes"),
        ((1, 2), "ffi.Array"),
        ([1], "ffi.Array"),
        ({}, "ffi.Map"),
        (tvm_ffi.Shape([1]), "ffi.Shape"),
        (tvm_ffi.float32, "DataType"),
        (len, "ffi.Function"),
        (dict, "ffi.Function"),
        (ValueError("x"), "ffi.Error"),
        (ctypes.c_void_p(), "void*"),
        ({1}, "ffi.OpaquePyObject"),
        (1j, "ffi.OpaquePyObject"),
        (provider(__index__=1), "ffi.OpaquePyObject"),
    ],
)
def test_native_type(lib, value, key):
    assert lib.type_key(value) == key


@pytest.mark.parametrize("address", [0, 16, 2**63, 2**64 - 1])
def test_pointers_keep_all_their_bits(lib, address):
    sources = (
        ctypes.c_void_p(address),
        provider(__tvm_ffi_opaque_ptr__=address),
        provider(__cuda_stream__=(0, address)),
    )
    for source in sources:
        result = lib.echo(source)
        assert type(result) is ctypes.c_void_p
        assert (result.value or 0) == address


def test_driver_stream(lib):
    from cuda.bindings.driver import CUstream

    assert lib.echo(CUstream(0x40)).value == 0x40


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("echo_int32", 2**32 + 5),
        ("echo_uint8", 300),
        ("echo_int8", -129),
        ("echo_uint64", -1),
        ("echo", 2**63),
        ("echo", [[-(2**63) - 1]]),
        ("echo", np.uint64(2**63)),
        ("echo_uint8_array", [1, 300]),
        ("echo_int32_map", {"a": 2**31}),
    ],
)
def test_no_integer_changes_value(lib, name, value):
    with pytest.raises(OverflowError, match=r"argument #0.*out of range"):
        lib[name](value)


def test_unsigned_result_that_does_not_fit(lib):
    with pytest.raises(OverflowError, match="18446744073709551615") as caught:
        lib.largest_unsigned()
    assert isinstance(caught.value, RuntimeError)


def test_wrong_arguments_show_the_signature(lib):
    with pytest.raises(
        TypeError, match=r"#1 when calling: `add\(0: int, 1: int\) -> int`.*`float`"
    ):
        lib.add(1, 2.0)
    with pytest.raises(TypeError, match="Expected 2 but got 1"):
        lib.add(1)
    with pytest.raises(TypeError, match="keyword"):
        lib.add(1, b=2)


@pytest.mark.parametrize("count", [1, 24, 25, 1000])
def test_many_arguments(lib, count):
    assert (
        lib.last(*[f"argument number {i}" for i in range(count)]) == f"argument number {count - 1}"
    )


@pytest.mark.parametrize("value", ["a\0b" * 5, "é" * 20, "\U0001f600" * 3, b"\0\xff" * 9])
def test_long_text_keeps_its_native_object(lib, value):
    result = lib.echo(value)
    assert type(result) is (core.String if isinstance(value, str) else core.Bytes)
    assert lib.same(result, result)
    assert not lib.same(value, value)
    assert (result + value, hash(result)) == (value * 2, hash(value))
    assert type(pickle.loads(pickle.dumps(result))) is type(value)


def test_strings_outlive_the_container_that_brought_them(lib):
    texts = ["x" * size for size in range(200)] * 3
    array = lib.echo(texts)
    kept = array[::7]
    del array
    lib.echo(["y" * size for size in range(200)])
    assert kept == texts[::7]


def test_bad_text(lib):
    with pytest.raises(UnicodeEncodeError):
        lib.echo("\ud800")
    for data in (b"\xff", b"\xff" * 20):
        with pytest.raises(UnicodeDecodeError):
            lib.as_string(data)
    with pytest.raises(ValueError, match="not owned"):
        lib.return_raw_text()


def test_opaque_object_comes_back_itself(lib):
    value = {1, 2}
    assert lib.echo(value) is value
    assert lib.echo([value])[0] is value
    assert tvm_ffi.convert(value).pyobject() is value


def test_every_result_is_a_new_wrapper(lib):
    array = tvm_ffi.Array([1])
    result = lib.echo(array)
    assert result is not array
    assert result.same_as(array) and not result.same_as([1])
    assert lib.use_count(array) == 2
    del result
    assert lib.use_count(array) == 1


def test_object_providers(lib):
    array = tvm_ffi.Array([1])

    class Convertible(tvm_ffi.ObjectConvertible):
        def asobject(self):
            return array

    assert lib.same(provider(__tvm_ffi_object__=array), array)
    assert lib.same(Convertible(), array)
    with pytest.raises(TypeError, match="provided a NoneType"):
        lib.echo(provider(__tvm_ffi_object__=None))


def test_move(lib):
    array = tvm_ffi.Array([1])
    assert lib.take(array._move()) == [1]
    assert array.__chandle__() == 0
    with pytest.raises(ValueError, match="moved from"):
        lib.take(array._move())


def test_null_wrappers_raise(lib):
    for use in (
        tvm_ffi.Function(),
        lambda: lib.echo(tvm_ffi.Object()),
        lambda: tvm_ffi.Tensor().shape,
        lambda: lib.echo([tvm_ffi.Tensor()]),
        lambda: len(tvm_ffi.Array.__new__(tvm_ffi.Array)),
    ):
        with pytest.raises(ValueError, match="is null"):
            use()


def test_wrapper_of_the_wrong_kind_raises():
    function = tvm_ffi.Function()
    function.__move_handle_from__(tvm_ffi.Array([]))
    with pytest.raises(TypeError, match="holds a ffi.Array"):
        function()


def test_handle_cannot_be_taken_during_a_call(lib):
    array = tvm_ffi.Array([1])
    with pytest.raises(RuntimeError, match="while a call is using it"):
        lib.apply(lambda _: tvm_ffi.Array([]).__move_handle_from__(array), array)


def test_replacing_a_handle_releases_the_old_one(lib):
    array = tvm_ffi.Array([1])
    first, second = lib.echo(array), lib.echo(array)
    first.__move_handle_from__(tvm_ffi.Array([]))
    second.__init_handle_by_constructor__(lib.echo, [2])
    assert (lib.use_count(array), list(second)) == (1, [2])


def test_mapping_subclass_keeps_its_own_order(lib):
    ordered = collections.OrderedDict(a=1, b=2)
    ordered.move_to_end("a")
    assert list(lib.echo(ordered)) == ["b", "a"]


def test_container_changed_while_it_is_converted(lib):
    items = []
    items += [type("Clearer", (), {"__tvm_ffi_int__": lambda self: items.clear() or 1})(), 2]
    if getattr(sys, "abiflags", "").endswith("t"):  # Without a GIL, a snapshot is converted.
        assert lib.echo(items) == [1, 2]
    else:
        pytest.raises(RuntimeError, lib.echo, items).match("changed size")


def test_class_changed_after_first_use(lib):
    cls = type("Late", (), {})
    assert lib.type_key(cls()) == "ffi.OpaquePyObject"
    cls.__tvm_ffi_int__ = lambda self: 1
    assert lib.echo(cls()) == 1


def test_argument_classes_are_not_kept_alive(lib):
    classes = []
    for number in range(3000):
        value = provider(__tvm_ffi_int__=number)
        assert lib.echo(value) == number
        classes.append(weakref.ref(type(value)))
    del value
    gc.collect()
    assert not any(cls() for cls in classes)


def test_convert():
    kept = [
        None,
        1,
        1.5,
        True,
        tvm_ffi.Shape([1]),
        tvm_ffi.float32,
        tvm_ffi.device("cpu"),
        ctypes.c_void_p(1),
        tvm_ffi.convert(len),
        tvm_ffi.from_dlpack(np.ones(1)),
        core.Error("A", "b", ""),
        provider(__tvm_ffi_int__=1),
    ]
    for value in kept:
        assert tvm_ffi.convert(value) is value
    converted = [
        ([1], tvm_ffi.Array),
        ({1: 2}, tvm_ffi.Map),
        ("a", core.String),
        (b"a", core.Bytes),
        (len, tvm_ffi.Function),
        (np.ones(1), tvm_ffi.Tensor),
        (np.dtype("int8"), tvm_ffi.dtype),
        (KeyError(), core.Error),
        (provider(__tvm_ffi_value__=[1]), tvm_ffi.Array),
        (object(), core.OpaquePyObject),
    ]
    for value, cls in converted:
        assert type(tvm_ffi.convert(value)) is cls


def test_shape(lib):
    shape = lib.echo_shape([2, 3])
    assert (type(shape), shape) == (tvm_ffi.Shape, (2, 3))
    assert type(pickle.loads(pickle.dumps(shape))) is tvm_ffi.Shape
    with pytest.raises(ValueError, match="integers"):
        tvm_ffi.Shape([1.5])
