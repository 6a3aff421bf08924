"""A Tensor as a NumPy array. NumPy's DLPack import would refuse the dtypes of ml_dtypes."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import numpy as np

from .core import Tensor

_HOST_DEVICES = ("cpu", "cuda_host", "rocm_host", "cuda_managed")


class _Memory:
    """Describes the tensor's memory to NumPy, and keeps it alive."""

    def __init__(self, tensor: Tensor, size: int) -> None:
        lanes = tensor.dtype.lanes
        # The lanes of a vector type become a last dimension.
        shape = (*tensor.shape, lanes) if lanes > 1 else tensor.shape
        strides = (*(stride * lanes * size for stride in tensor.strides), size)
        self.tensor = tensor
        self.__array_interface__ = {
            "version": 3,
            "typestr": f"|V{size}",
            "shape": shape,
            "strides": strides[: len(shape)],
            # An empty tensor may have no address, which NumPy would take for no data.
            "data": (tensor.data_ptr() or size, not tensor.writable),
        }


def _scalar_type(tensor: Tensor) -> np.dtype[Any]:
    name = str(tensor.dtype.with_lanes(1))
    if tensor.dtype.bits >= 8 and name != "float128":
        home = np if name in np.sctypeDict else import_module("ml_dtypes")
        if home is np or hasattr(home, name):
            return np.dtype(name)
    raise TypeError(f"NumPy has no dtype that is stored as {tensor.dtype} is")


def to_array(tensor: Tensor, dtype: Any, copy: bool | None) -> np.ndarray[Any, Any]:
    if tensor.device.type not in _HOST_DEVICES:
        raise TypeError(f"NumPy cannot read a tensor on {tensor.device}")
    scalar = _scalar_type(tensor)
    array = np.asarray(_Memory(tensor, scalar.itemsize)).view(scalar)
    if dtype is not None and np.dtype(dtype) != scalar:
        if copy is False:
            raise ValueError(f"converting {scalar} to {np.dtype(dtype)} needs a copy")
        return array.astype(dtype)
    return array.copy() if copy else array
