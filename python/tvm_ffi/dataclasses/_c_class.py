"""`c_class`: `register_object`, with what the `dataclass` decorator would add."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

from .. import _core
from .._reflection import TypeInfo, refuse_construction
from ..core import Object, _recursive_hash, _runtime_holding_gil
from ..registry import register_object

_Class = TypeVar("_Class", bound=type)

_HAS_DEFAULT = 1 << 1
_NOT_IN_INIT = 1 << 9
_KEYWORD_ONLY = 1 << 10


def _comparison(name: str) -> Callable[[Object, object], Any]:
    compare = _runtime_holding_gil("Recursive" + name)

    def method(self: Object, other: object) -> Any:
        related = isinstance(other, type(self)) or isinstance(self, type(other))
        return compare(self, other) if related and isinstance(other, Object) else NotImplemented

    return method


def _hash(self: Object) -> int:
    return hash(_recursive_hash(self))


def _positional_names(info: TypeInfo) -> tuple[str, ...]:
    """In the order of the generated constructor, which puts required fields first."""
    fields = [f for f in info.all_fields() if not f.flags & (_NOT_IN_INIT | _KEYWORD_ONLY)]
    return tuple(field.name for field in sorted(fields, key=lambda f: f.flags & _HAS_DEFAULT))


def _annotated_names(cls: type) -> set[str]:
    if "__annotations__" in vars(cls) or not hasattr(inspect, "get_annotations"):
        return set(vars(cls).get("__annotations__", ()))
    try:
        return set(inspect.get_annotations(cls))
    except NameError:  # Since Python 3.14 they are evaluated here, and may refer forward.
        import annotationlib

        return set(annotationlib.get_annotations(cls, format=annotationlib.Format.STRING))


def c_class(
    type_key: str,
    *,
    frozen: bool = False,
    init: bool = True,
    repr: bool = True,
    eq: bool = False,
    order: bool = False,
    unsafe_hash: bool = False,
    match_args: bool = True,
) -> Callable[[_Class], _Class]:
    """Register a class for a native type, whose reflection gives the fields and their defaults.

    The options are those of `dataclasses.dataclass`. What the class body defines is kept.
    """

    def decorate(cls: _Class) -> _Class:
        body = set(vars(cls))
        register_object(type_key, init=init)(cls)
        info: TypeInfo | None = vars(cls).get("__tvm_ffi_type_info__")
        if info is None:  # Unknown types are being skipped.
            return cls
        annotated = _annotated_names(cls)
        if bare := [field.name for field in info.fields if field.name not in annotated]:
            warnings.warn(
                f"{cls.__name__} does not annotate these fields of {type_key}: {', '.join(bare)}",
                stacklevel=2,
            )

        members: dict[str, object] = {}
        if not init:
            members["__init__"] = refuse_construction(type_key)
        if frozen:
            for field in info.all_fields():
                if isinstance(inspect.getattr_static(cls, field.name), _core.Field):
                    field.writable = False
                    members[field.name] = field
        if not repr:
            members["__repr__"] = object.__repr__
        if eq:
            members["__eq__"] = _comparison("Eq")
        if order:
            for name in ("Lt", "Le", "Gt", "Ge"):
                members[f"__{name.lower()}__"] = _comparison(name)
        if unsafe_hash or (eq and frozen):
            members["__hash__"] = _hash
        if match_args:
            members["__match_args__"] = _positional_names(info)
        for name, member in members.items():
            if name not in body:
                setattr(cls, name, member)
        return cls

    return decorate
