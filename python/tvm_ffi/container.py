"""Native containers. Elements are converted each time that they are read."""

from __future__ import annotations

from collections.abc import (
    ItemsView,
    Iterator,
    Mapping,
    MutableMapping,
    MutableSequence,
    Sequence,
    ValuesView,
)

from . import _core
from .core import Object, Shape, _recursive_eq, _recursive_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from typing_extensions import Self

    T = TypeVar("T")
    K = TypeVar("K")
    V = TypeVar("V")
else:
    T = K = V = object

__all__ = ["Array", "Dict", "List", "Map", "Shape"]


class _Container(Object):
    """Compares and hashes by content."""

    def __hash__(self) -> int:
        return hash(_recursive_hash(self))

    def __copy__(self) -> Self:
        return type(self)(self)  # type: ignore[call-arg]


class _Sequence(_Container):
    __hash__ = _Container.__hash__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, (str, bytes, bytearray)) or not isinstance(other, Sequence):
            return NotImplemented
        try:
            items = other if isinstance(other, _Sequence) else Array(other)
        except (OverflowError, UnicodeError):  # No native value is like it.
            return False
        return bool(_recursive_eq(self, items))


class Array(_core.SequenceBase[T], _Sequence, Sequence[T]):
    """An immutable sequence, made from any iterable."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (list(self),)


class List(_core.ListBase[T], _Sequence, MutableSequence[T]):
    """A sequence whose holders, in any language, all see each other's changes."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (list(self),)


class _Values(ValuesView[V]):
    __slots__ = ()
    _mapping: _core.TableBase[Any, V]

    def __iter__(self) -> Iterator[V]:
        return self._mapping._iter_values()


class _Items(ItemsView[K, V]):
    __slots__ = ()
    _mapping: _core.TableBase[K, V]

    def __iter__(self) -> Iterator[tuple[K, V]]:
        return self._mapping._iter_items()


class _Table(_Container, Mapping[K, V]):
    __hash__ = _Container.__hash__

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Dict if isinstance(self, Dict) else Map):
            return NotImplemented
        return bool(_recursive_eq(self, other))

    def values(self) -> ValuesView[V]:
        return _Values(self)

    def items(self) -> ItemsView[K, V]:
        return _Items(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (list(self.items()),)


class Map(_core.TableBase[K, V], _Table[K, V]):
    """An immutable mapping in insertion order, made from a mapping or from pairs."""


class Dict(_core.DictBase[K, V], _Table[K, V], MutableMapping[K, V]):
    """A mapping in insertion order whose holders, in any language, all see each other's changes."""


for _class in (Array, List, Map, Dict):
    _core.set_class("ffi." + _class.__name__, _class)
