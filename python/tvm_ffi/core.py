"""The basic classes: the extension's own, and those that are simpler to write in Python."""

from __future__ import annotations

import operator
from abc import ABCMeta

from . import _core
from ._core import (
    CObject,
    DataType,
    Device,
    Error,
    Function,
    Method,
    String,
    Tensor,
    convert,
    convert_func,
    from_dlpack,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, SupportsIndex

    from typing_extensions import Self

    from ._reflection import TypeInfo

__all__ = [
    "KWARGS",
    "MISSING",
    "Bytes",
    "CObject",
    "DataType",
    "Device",
    "Error",
    "Function",
    "Method",
    "Object",
    "ObjectConvertible",
    "ObjectRValueRef",
    "OpaquePyObject",
    "Shape",
    "String",
    "Tensor",
    "convert",
    "convert_func",
    "device",
    "from_dlpack",
]

__dlpack_version__ = (1, 3)


def _runtime(name: str) -> Function:
    """The runtime's global function `ffi.<name>`."""
    function = _core.get_global("ffi." + name)
    if function is None:
        raise RuntimeError(f"the loaded libtvm_ffi has no function ffi.{name}")
    return function


def _runtime_holding_gil(name: str) -> Function:
    """For a function that reads Lists and Dicts, which other Python threads may be editing."""
    function = _runtime(name)
    function.release_gil = False
    return function


_deep_copy = _runtime_holding_gil("DeepCopy")
_recursive_eq = _runtime_holding_gil("RecursiveEq")
_recursive_hash = _runtime_holding_gil("RecursiveHash")


class _ObjectMeta(ABCMeta):
    """Gives no instance a `__dict__` unasked: its contents would not survive a native call."""

    def __new__(
        cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **kwargs: Any
    ) -> _ObjectMeta:
        return super().__new__(cls, name, bases, {"__slots__": (), **namespace}, **kwargs)


class Object(CObject, metaclass=_ObjectMeta):
    """A native object. Wrappers compare and hash by the object's identity."""

    if TYPE_CHECKING:
        __tvm_ffi_type_info__: TypeInfo

    def _move(self) -> ObjectRValueRef:
        """As an argument, lets the callee take the object and leave this wrapper null."""
        return ObjectRValueRef(self)

    def __copy__(self) -> Self:
        from ._reflection import shallow_copy

        return shallow_copy(self)

    def __deepcopy__(self, memo: dict[int, object] | None = None) -> Self:
        copy: Self = _deep_copy(self)
        return copy

    def __replace__(self, /, **changes: object) -> Self:
        from ._reflection import replace

        return replace(self, changes)


class ObjectRValueRef:
    """An argument whose object the callee may take."""

    __slots__ = ("obj",)

    def __init__(self, obj: CObject) -> None:
        self.obj = obj


class ObjectConvertible:
    """The base of Python classes that stand for a native object."""

    def asobject(self) -> Object:
        """The object to pass in place of this one."""
        raise NotImplementedError


class OpaquePyObject(CObject):
    """A Python object that native code can hold, but not look into."""

    __slots__ = ()

    def pyobject(self) -> Any:
        return _core.round_trip(self)


class Bytes(bytes):
    """Bytes that keep their native object, so that passing them back copies nothing."""

    _native: CObject | None = None

    def __reduce__(self) -> tuple[type[bytes], tuple[bytes]]:
        return bytes, (bytes(self),)


class Shape(tuple[int, ...]):
    """A tuple of integers that native code receives as a Shape."""

    _native: CObject | None = None

    def __new__(cls, content: Iterable[SupportsIndex]) -> Self:
        try:
            return super().__new__(cls, map(operator.index, content))
        except TypeError as error:
            raise ValueError(f"a Shape is a sequence of integers: {error}") from None

    def __reduce__(self) -> tuple[type[Self], tuple[tuple[int, ...]]]:
        return type(self), (tuple(self),)


def device(device_type: object, index: object = None) -> Device:
    """A device, from a DLPack code, a name such as `cuda:1`, or another framework's device."""
    return _device_class(device_type, index)


def _set_class_device(cls: type[Device]) -> None:
    global _device_class
    _core.set_value_class("device", cls)
    _device_class = cls


def _set_class_tensor(cls: type[Tensor]) -> None:
    _core.set_class("ffi.Tensor", cls)


_device_class = Device
_core.set_class("ffi.Object", Object)
_core.set_class("ffi.OpaquePyObject", OpaquePyObject)
_core.set_value_class("bytes", Bytes)
_core.set_value_class("shape", Shape)
_core.set_value_class("rvalue", ObjectRValueRef)
_core.set_value_class("convertible", ObjectConvertible)

MISSING: Object = _runtime("GetInvalidObject")()
KWARGS: Object = _runtime("GetKwargsObject")()
