"""The global functions, and the Python classes of native types."""

from __future__ import annotations

import sys

from . import _core
from ._typing import overload
from .core import Function, _runtime

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, Literal, TypeVar

    _Class = TypeVar("_Class", bound=type)


@overload
def register_object(type_key: _Class, *, init: bool = True) -> _Class: ...
@overload
def register_object(
    type_key: str | None = None, *, init: bool = True
) -> Callable[[_Class], _Class]: ...


def register_object(type_key: Any = None, *, init: bool = True) -> Any:
    """Make a class the Python form of a native type, with its fields, methods and constructor.

    The key defaults to the class's name. What the class body defines is left as it is.
    """
    if isinstance(type_key, type):
        return register_object(init=init)(type_key)

    def decorate(cls: type) -> type:
        from ._reflection import bind_class

        key = cls.__name__ if type_key is None else type_key
        if not bind_class(cls, key, init=init) and not _SKIP_UNKNOWN_OBJECTS:
            raise ValueError(f"Cannot find the object type {key}: load its library first")
        return cls

    return decorate


# A client that may be built without some of its types sets this.
_SKIP_UNKNOWN_OBJECTS = False


@overload
def register_global_func(
    func_name: Callable[..., Any], f: None = None, override: bool = False
) -> Function: ...
@overload
def register_global_func(
    func_name: str, f: Callable[..., Any], override: bool = False
) -> Function: ...
@overload
def register_global_func(
    func_name: str, f: None = None, override: bool = False
) -> Callable[[Callable[..., Any]], Function]: ...


def register_global_func(func_name: Any, f: Any = None, override: bool = False) -> Any:
    """Give a callable a name that every language can look up. Also works as a decorator."""
    if callable(func_name):
        func_name, f = func_name.__name__, func_name
    if not isinstance(func_name, str):
        raise ValueError(f"a global function's name is a str, not {func_name!r}")
    if f is None:
        return lambda decorated: register_global_func(func_name, decorated, override)
    function = f if isinstance(f, Function) else _core.convert_func(f)
    _core.set_global(func_name, function, override)
    return function


@overload
def get_global_func(name: str, allow_missing: Literal[False] = False) -> Function: ...
@overload
def get_global_func(name: str, allow_missing: bool) -> Function | None: ...


def get_global_func(name: str, allow_missing: bool = False) -> Function | None:
    """Raises ValueError for an unknown name, unless `allow_missing`."""
    function = _core.get_global(name)
    if function is None and not allow_missing:
        raise ValueError(f"Cannot find global function {name}")
    return function


def remove_global_func(name: str) -> None:
    """Does nothing for an unknown name."""
    _runtime("FunctionRemoveGlobal")(name)


def get_global_func_metadata(name: str) -> dict[str, Any]:
    import json

    return dict(json.loads(_runtime("GetGlobalFuncMetadata")(name) or "{}"))


def list_global_func_names() -> list[str]:
    name_at = _runtime("FunctionListGlobalNamesFunctor")()
    return [str(name_at(position)) for position in range(name_at(-1))]


def get_registered_type_keys() -> Sequence[str]:
    keys: Sequence[str] = _runtime("GetRegisteredTypeKeys")()
    return keys


def init_ffi_api(namespace: str, target_module_name: str | None = None) -> None:
    """Make each global function `<namespace>.<name>` the attribute `name` of a module."""
    target = sys.modules[target_module_name or namespace]
    prefix = namespace.removeprefix("tvm.")
    for name in list_global_func_names():
        scope, _, leaf = name.rpartition(".")
        if scope == prefix and (function := _core.get_global(name)) is not None:
            function.__name__ = leaf
            setattr(target, leaf, function)
