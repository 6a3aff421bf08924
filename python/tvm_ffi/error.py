"""Which Python exception stands for which kind of native error."""

from __future__ import annotations

from . import _core
from ._typing import overload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    _Class = TypeVar("_Class", bound=type[BaseException])


@overload
def register_error(name_or_cls: _Class, cls: None = None) -> _Class: ...
@overload
def register_error(name_or_cls: str, cls: _Class) -> _Class: ...
@overload
def register_error(
    name_or_cls: str | None = None, cls: None = None
) -> Callable[[_Class], _Class]: ...


def register_error(name_or_cls: Any = None, cls: Any = None) -> Any:
    """Raise `cls` for native errors of a kind, and give that kind to its instances.

    Call it with a kind and a class, or use it as a decorator. The kind defaults to the class's
    name.
    """
    if isinstance(name_or_cls, type):
        name_or_cls, cls = None, name_or_cls
    if cls is None:
        return lambda decorated: register_error(name_or_cls, decorated)
    if not (isinstance(cls, type) and issubclass(cls, BaseException)):
        raise TypeError(f"{cls!r} is not an exception class")
    kind = cls.__name__ if name_or_cls is None else name_or_cls
    if not isinstance(kind, str):
        raise TypeError(f"an error's kind is a str, not {kind!r}")
    _core.class_by_kind[kind] = cls
    _core.kind_by_class[cls] = kind
    return cls


class IntegerOverflowError(OverflowError, RuntimeError):
    """An integer does not fit its native type. Apache's package raises RuntimeError for this."""


for _builtin in (
    RuntimeError,
    ValueError,
    TypeError,
    AttributeError,
    KeyError,
    IndexError,
    AssertionError,
    MemoryError,
    BufferError,
    RecursionError,
):
    register_error(_builtin)
register_error(OverflowError)
register_error("OverflowError", IntegerOverflowError)
