"""Gives Python classes the fields, methods and constructors of native types."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, NoReturn, TypeVar, cast

from . import _core
from .core import CObject, Function, Method, Object, _ObjectMeta

_Instance = TypeVar("_Instance", bound=Object)

_STATIC_METHOD = 1 << 2

# Two threads that meet a new type must end up with one class.
_class_lock = threading.RLock()


class TypeMethod(NamedTuple):
    """A method of a native type."""

    name: str
    doc: str
    metadata_json: str
    flags: int
    func: Function

    @property
    def is_static(self) -> bool:
        return bool(self.flags & _STATIC_METHOD)

    @property
    def metadata(self) -> dict[str, Any]:
        return dict(json.loads(self.metadata_json or "{}"))


class TypeInfo:
    """A native type. `fields` and `methods` are its own, without inherited ones."""

    def __init__(self, type_key: str, description: _core.TypeDescription) -> None:
        self.type_key = type_key
        self.type_index, parent_key, self.doc, self.fields, methods = description
        self.methods = [TypeMethod(*method) for method in methods]
        self.parent_type_info = None if parent_key is None else describe(parent_key)

    @property
    def type_cls(self) -> type[CObject] | None:
        return _core.find_class(self.type_key)

    def lineage(self) -> Iterator[TypeInfo]:
        """The ancestors from the root down, then the type itself."""
        if self.parent_type_info is not None:
            yield from self.parent_type_info.lineage()
        yield self

    def all_fields(self) -> list[_core.Field]:
        return [field for info in self.lineage() for field in info.fields]

    def find_function(self, name: str) -> Function | None:
        """Libraries record a hook as a method or as a type attribute, depending on their age."""
        for method in self.methods:
            if method.name == name:
                return method.func
        function: Function | None = _core.type_attribute(self.type_index, name)
        return function


def describe(type_key: str) -> TypeInfo | None:
    description = _core.describe_type(type_key)
    return None if description is None else TypeInfo(type_key, description)


def _members(info: TypeInfo) -> Iterator[tuple[str, object]]:
    for field in info.fields:
        yield field.name, field
    for method in info.methods:
        if method.name == "__ffi_init__":
            continue
        function = Function() if method.is_static else Method()
        function.__move_handle_from__(_core.round_trip(method.func))
        function.__name__ = method.name
        function.__qualname__ = f"{info.type_key}.{method.name}"
        function.__doc__ = method.doc or None
        yield method.name, staticmethod(function) if method.is_static else function


def refuse_construction(type_key: str) -> Callable[..., NoReturn]:
    def __init__(self: Object, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError(
            f"{type(self).__name__} cannot be constructed: {type_key} has no constructor here"
        )

    return __init__


def _constructors(info: TypeInfo, *, init: bool) -> Iterator[tuple[str, object]]:
    function = info.find_function("__ffi_init__")
    if function is not None:
        yield "__ffi_init__", _core.Constructor(function, info.type_key, False)
    if init and function is not None:
        yield "__init__", _core.Constructor(function, info.type_key, True)
    elif init:
        yield "__init__", refuse_construction(info.type_key)


def bind_class(cls: type, type_key: str, *, init: bool) -> bool:
    """False if no native type has the key."""
    info = describe(type_key)
    if info is None:
        return False
    if not issubclass(cls, CObject):
        raise TypeError(f"{cls.__name__} must derive from tvm_ffi.Object")
    # A class may be registered again, and is then given what its new type has.
    body = {
        name
        for name, value in vars(cls).items()
        if not isinstance(value, (_core.Field, _core.Constructor, Method))
    }
    for name, member in (*_members(info), *_constructors(info, init=init)):
        if name not in body:
            setattr(cls, name, member)
    # The Python bases need not mirror the native ones.
    for ancestor in reversed(list(info.lineage())[:-1]):
        for name, member in _members(ancestor):
            if not hasattr(cls, name):
                setattr(cls, name, member)
    cls.__tvm_ffi_type_info__ = info  # type: ignore[attr-defined]
    _core.set_class(type_key, cls)
    return True


def class_of(type_key: str) -> type[CObject]:
    """The type's class, made now if none is registered."""
    with _class_lock:
        cls = _core.find_class(type_key)
        if cls is None:
            info = describe(type_key)
            assert info is not None and info.parent_type_info is not None
            module, _, name = type_key.rpartition(".")
            base = class_of(info.parent_type_info.type_key)
            namespace = {"__module__": module or "tvm_ffi", "__doc__": info.doc or None}
            cls = cast("type[CObject]", _ObjectMeta(name, (base,), namespace))
            bind_class(cls, type_key, init=True)
        return cls


def _info_of(instance: Object) -> TypeInfo:
    info = describe(_core.type_key_of(instance))
    assert info is not None
    return info


def shallow_copy(instance: _Instance) -> _Instance:
    info = _info_of(instance)
    copy = info.find_function("__ffi_shallow_copy__")
    if copy is None:
        raise TypeError(f"{info.type_key} cannot be copied: its C++ class is not copyable")
    result = CObject.__new__(type(instance))
    result.__init_handle_by_constructor__(copy, instance)
    getattr(result, "__dict__", {}).update(getattr(instance, "__dict__", {}))
    return result


def replace(instance: _Instance, changes: Mapping[str, object]) -> _Instance:
    """A shallow copy with some fields set, read-only ones too."""
    info = _info_of(instance)
    fields = {field.name: field for field in info.all_fields()}
    if unknown := changes.keys() - fields.keys():
        raise TypeError(f"{info.type_key} has no field {min(unknown)!r}")
    result = shallow_copy(instance)
    for name, value in changes.items():
        fields[name].set(result, value)
    return result
