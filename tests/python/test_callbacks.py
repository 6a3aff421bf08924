"""Functions, callbacks and the GIL."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import tvm_ffi
from building import run_python


def test_values_pass_both_ways(lib):
    assert lib.apply(lambda items: {"n": len(items)}, [1, 2])["n"] == 2
    assert lib.apply_to_borrowed_text(lambda *args: repr(args)) == "('text', b'a\\x00b')"
    assert lib.apply(lambda n: lambda: n, 5)() == 5
    assert tvm_ffi.convert(lambda *args: sum(args))(*range(100)) == 4950


def test_callback_on_a_thread_that_python_has_not_seen(lib):
    assert lib.apply_on_thread(lambda _: threading.get_ident(), None) != threading.get_ident()


def test_tensor_class_of_a_callback(lib):
    x = torch.ones(2)
    assert lib.apply(lambda t: type(t).__module__, x) == "tvm_ffi.core"
    as_torch = tvm_ffi.convert_func(lambda items: items[0].sum().item(), tensor_cls=torch.Tensor)
    assert lib.apply(as_torch, [np.ones(3)]) == 3
    with pytest.raises(TypeError, match="__dlpack_c_exchange_api__"):
        tvm_ffi.convert_func(len, tensor_cls=np.ndarray)


def test_callback_keeps_no_reference_to_its_arguments(lib):
    tensor = tvm_ffi.from_dlpack(np.ones(3))
    assert lib.apply(lambda t: np.from_dlpack(t).sum(), tensor) == 3
    assert lib.use_count(tensor) == 1


def test_view_ends_with_its_callback(lib, kernels):
    kept, stored = [], tvm_ffi.List()

    def callback(view):
        kept.extend([view, lib.echo(view)])
        assert (view.shape, view.__chandle__(), kernels.first(view)) == ((3,), 0, 1)
        assert repr(view) == "float32[3]@cpu:0"
        pytest.raises(BufferError, np.from_dlpack, view)
        pytest.raises(ValueError, tvm_ffi.List, [view])
        lib.append(stored, view)
        lib.keep(view)

    kernels.apply_to_view(callback, np.ones(3, np.float32))
    assert len(kept) == 2
    pytest.raises(ValueError, stored.pop).match("borrowed view")
    pytest.raises(ValueError, lib.keep, None).match("view whose call has returned")
    pytest.raises(ValueError, kernels.apply_to_view, lambda view: view, np.ones(1)).match(
        "borrowed view"
    )
    for view in kept:
        for use in (kernels.first, lambda view: view.shape):
            with pytest.raises(ValueError, match="view whose call has returned"):
                use(view)


def test_gil_is_released_by_default(lib):
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lib.meet, [60, 60])) == [True, True]


def test_gil_can_be_kept(values_path):
    program = """
        import sys, tvm_ffi
        from concurrent.futures import ThreadPoolExecutor
        lib = tvm_ffi.load_module(sys.argv[1])
        has_gil = getattr(sys, "_is_gil_enabled", lambda: True)()
        met = any(ThreadPoolExecutor(2).map(lib.meet, [0.1, 0.1]))
        print(lib.meet.release_gil, met and has_gil, lib.apply(abs, -1))
    """
    assert (
        run_python(program, values_path, env={"TVM_FFI_RELEASE_GIL_BY_DEFAULT": "0"})
        == "False False 1"
    )


def test_release_gil_belongs_to_the_wrapper(lib):
    add = lib["add"]
    add.release_gil = False
    assert (add(1, 2), add.release_gil, lib["add"].release_gil) == (3, False, True)


def test_function_attributes_and_subclasses(lib):
    class Plain:
        def __init__(self, offset):
            self.offset = offset

    class Shifted(tvm_ffi.Function, Plain):
        def __call__(self, a):
            return tvm_ffi.Function.__call__(self, a, self.offset)

    shifted = Shifted(10)
    assert shifted.__chandle__() == 0
    shifted.__move_handle_from__(lib["add"])
    shifted.__doc__ = "Adds ten."
    assert (shifted(1), shifted.__doc__) == (11, "Adds ten.")
    assert not isinstance(shifted, tvm_ffi.Object)


@pytest.mark.parametrize("packed", [False, True])
def test_function_from_an_address(lib, packed):
    make = (
        tvm_ffi.Function.__from_mlir_packed_safe_call__
        if packed
        else tvm_ffi.Function.__from_extern_c__
    )
    owner = np.ones(1)
    reference = weakref.ref(owner)
    function = make(lib.subtract_address(packed).value, keep_alive_object=owner)
    del owner
    assert function(5, 3) == 2 and reference() is not None
    del function
    assert reference() is None
    with pytest.raises(ValueError, match="null"):
        make(0)


class Holder:
    def method(self):
        return self


@pytest.mark.parametrize(
    "close",
    [
        lambda h: tvm_ffi.convert(h.method),
        lambda h: tvm_ffi.Array([[h]]),
        lambda h: tvm_ffi.List([h.method]),
        lambda h: tvm_ffi.Dict({"a": {"b": h}}),
        lambda h: tvm_ffi.Array([tvm_ffi.convert(h.method)] * 2),
        tvm_ffi.convert,
        lambda h: tvm_ffi.convert(ValueError(h)),
        lambda h: tvm_ffi.Function.__from_extern_c__(1, keep_alive_object=h),
    ],
)
def test_cycles_through_native_objects_are_collected(lib, close):
    holder = Holder()
    holder.native = close(holder)
    reference = weakref.ref(holder)
    lib.keep(holder.native)
    del holder
    gc.collect()
    assert hasattr(reference(), "native")
    lib.keep(None)
    gc.collect()
    assert reference() is None


def test_containers_that_contain_themselves_are_collected():
    holder = Holder()
    reference = weakref.ref(holder)
    outer, inner = tvm_ffi.List([holder]), tvm_ffi.Dict()
    outer.append(inner)
    inner["outer"] = [outer]
    del holder, outer
    gc.collect()
    assert inner["outer"][0][0] is reference()
    del inner
    gc.collect()
    assert reference() is None
