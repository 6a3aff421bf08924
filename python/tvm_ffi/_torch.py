"""What the DLPack protocols do not tell about torch. It is imported at the first torch value."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
import torch.utils.dlpack

from .core import Device
from .stream import StreamContext

_DEVICE_NAMES = {"cuda": "rocm" if torch.version.hip else "cuda", "xpu": "oneapi"}
_GPU = Device(_DEVICE_NAMES["cuda"]).dlpack_device_type()


def is_plain(tensor: torch.Tensor) -> bool:
    return not torch._C._dispatch_keys(tensor).has(torch._C.DispatchKey.Python)


def find_defect(tensor: torch.Tensor) -> str | None:
    """Why the tensor's memory does not hold its values; None if it does."""
    with torch._C.DisableTorchFunction():
        if tensor.is_conj():
            return "the tensor is a conjugate view: pass tensor.resolve_conj()"
        if tensor.is_neg():
            return "the tensor is a negative view: pass tensor.resolve_neg()"
        if tensor.layout != torch.strided or tensor.is_nested:
            return f"a {'nested' if tensor.is_nested else tensor.layout} tensor is not strided"
        name = type(tensor).__name__
        if not torch._C._has_storage(tensor):
            return f"this {name} has no memory of its own, as under vmap"
        try:
            storage = tensor.untyped_storage()
            if storage.device.type == "meta":
                return f"this {name} is a meta or fake tensor, which has no memory"
            address = storage.data_ptr()
        except RuntimeError:
            return f"this {name} only wraps other tensors, and has no memory of its own"
        if tensor.numel() == 0:
            return None
        last = sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride()))
        needed = (tensor.storage_offset() + last + 1) * tensor.element_size()
        if address == 0:
            return f"this {name} has no memory: its storage has been freed, or it never had one"
        if storage.nbytes() < needed:
            return f"the tensor needs {needed} bytes, but its storage has {storage.nbytes()}"
    return None


def layout_probes() -> tuple[tuple[object, ...], ...]:
    """Tensors with the values that the extension should find in them; none if torch hides these."""
    # The numbers are c10::ScalarType's.
    recipes = ((torch.float32, 6, (2, 3, 5)), (torch.int64, 4, (2, 3, 1, 5, 2, 7)))
    probes = []
    try:
        with (
            torch._C.DisableTorchFunction(),
            torch._C._DisableTorchDispatch(),
            torch._C._DisableFuncTorch(),
        ):
            for dtype, scalar_type, shape in recipes:
                strides = tuple(range(len(shape) + 10, 10, -1))
                tensor = torch.empty(997, dtype=dtype, device="cpu").as_strided(shape, strides, 37)
                storage = tensor.untyped_storage()
                keys = torch._C._dispatch_keys(tensor).raw_repr()
                addresses = (tensor._cdata, storage._cdata, keys, storage.data_ptr())
                counts = (storage.nbytes(), tensor.storage_offset(), tensor.numel(), scalar_type)
                probes.append((tensor, *addresses, *counts, shape, strides))
    except (AttributeError, RuntimeError):
        return ()
    return tuple(probes)


def dlpack_device(device: torch.device) -> tuple[int, int]:
    """A device with no index is the current one, as in torch."""
    index = device.index
    if index is None and device.type == "cuda" and torch.cuda.is_initialized():
        index = torch.cuda.current_device()
    converted = Device(_DEVICE_NAMES.get(device.type, device.type), index)
    return converted.dlpack_device_type(), converted.index


def to_capsule(tensor: torch.Tensor) -> object:
    return torch.utils.dlpack.to_dlpack(tensor)


def from_capsule(capsule: object) -> torch.Tensor:
    return torch.utils.dlpack.from_dlpack(capsule)


def current_stream(device_type: int, index: int) -> int:
    if device_type != _GPU:
        raise NotImplementedError("torch gives the handles of CUDA and ROCm streams only")
    return int(torch.cuda.current_stream(index).cuda_stream)


@contextmanager
def stream_context(context: AbstractContextManager[Any] | None) -> Iterator[None]:
    with context if context is not None else nullcontext():
        stream = torch.cuda.current_stream()
        with StreamContext(Device(stream.device), stream.cuda_stream):
            yield
