"""Names that the code of a case can use. A framework is imported when a case first needs it."""

from __future__ import annotations

import functools
import traceback
from collections.abc import Callable
from types import ModuleType
from typing import Any


def tensors(
    framework: str,
    count: int,
    dtype: str = "float32",
    rank: int = 2,
    strided: bool = False,
    parameter: bool = False,
) -> list[Any]:
    """Make small CPU tensors that share no memory."""
    made = [_ones(framework, (3,) * rank, dtype) for _ in range(count)]
    if strided:
        made = [tensor[..., ::2] for tensor in made]
    if parameter:
        import torch

        made = [torch.nn.Parameter(tensor) for tensor in made]
    return made


def _ones(framework: str, shape: tuple[int, ...], dtype: str) -> Any:
    if framework == "torch":
        import torch

        return torch.ones(shape, dtype=getattr(torch, dtype))
    if framework == "NumPy":
        import ml_dtypes
        import numpy

        return numpy.ones(shape, getattr(ml_dtypes, dtype, dtype))
    if framework == "JAX":
        import jax

        return jax.numpy.ones(shape, dtype, device=jax.devices("cpu")[0]).block_until_ready()
    if framework == "Paddle":
        import paddle

        return paddle.ones(shape, dtype).cpu()
    raise ValueError(f"unknown framework {framework}")


def address(tensor: Any) -> int:
    """Where the tensor's own framework says that its data is."""
    if hasattr(tensor, "data_ptr"):
        return int(tensor.data_ptr())
    if hasattr(tensor, "unsafe_buffer_pointer"):
        return int(tensor.unsafe_buffer_pointer())
    return int(tensor.ctypes.data)


def gil_held(lib: Any, name: str) -> Any:
    if isinstance(lib, ModuleType):
        return getattr(lib, f"{name}_gil_held")
    function = lib.get_function(name)  # A wrapper of its own, so `lib.name` keeps the default.
    function.release_gil = False
    return function


def counter_class(lib: Any) -> Any:
    return lib.Counter if isinstance(lib, ModuleType) else _register_counter()


@functools.cache
def _register_counter() -> Any:
    import tvm_ffi

    @tvm_ffi.register_object("bench.Counter")
    class Counter(tvm_ffi.Object):
        pass

    return Counter


def caught(function: Callable[[], object]) -> ValueError | None:
    try:
        function()
    except ValueError as error:
        return error
    return None


def passes_through(error: BaseException, file_name: str) -> bool:
    frames = traceback.extract_tb(error.__traceback__)
    return any(frame.filename.endswith(file_name) for frame in frames)
