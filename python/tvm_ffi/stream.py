"""The stream that kernels run on, where no argument decides it. It is per thread and device."""

from __future__ import annotations

import sys

from . import _core
from .core import Device

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from ctypes import c_void_p
    from typing import Any

    from typing_extensions import Self

__all__ = ["StreamContext", "get_raw_stream", "use_raw_stream", "use_torch_stream"]


def _address(stream: int | c_void_p) -> int:
    if isinstance(stream, int):
        return stream
    if isinstance(stream, getattr(sys.modules.get("ctypes"), "c_void_p", ())):
        return stream.value or 0
    raise ValueError(f"a stream is an int or a ctypes.c_void_p, not {type(stream).__name__}")


class StreamContext:
    """Sets a device's stream on entry, and restores the previous one on exit."""

    def __init__(self, device: Device, stream: int | c_void_p) -> None:
        self.device = device if isinstance(device, Device) else Device(device)
        self.stream = _address(stream)
        self._outer: list[int] = []

    def __enter__(self) -> Self:
        self._outer.append(_core.swap_stream(self.device, self.stream))
        return self

    def __exit__(self, *exception: object) -> None:
        _core.swap_stream(self.device, self._outer.pop())


def use_raw_stream(device: Device, stream: int | c_void_p) -> StreamContext:
    """A context in which kernels on `device` run on the stream with that handle."""
    return StreamContext(device, stream)


def get_raw_stream(device: Device) -> int:
    """The handle of this thread's stream for `device`, or 0 if it has set none."""
    return _core.get_stream(device)


def use_torch_stream(
    context: AbstractContextManager[Any] | None = None,
) -> AbstractContextManager[None]:
    """A context in which kernels run on torch's current CUDA stream.

    `context`, such as `torch.cuda.stream(s)` or `torch.cuda.graph(g)`, is entered first.
    """
    from ._torch import stream_context

    return stream_context(context)
