"""Modules: named functions, usually from a shared library."""

from __future__ import annotations

import os

from . import _core
from .core import Function, Object, _runtime

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

__all__ = ["Module", "load_module", "system_lib"]

_get_function = _runtime("ModuleGetFunction")


class Module(_core.ModuleBase, Object):
    """Named functions. `module.name` finds one and remembers it."""

    entry_name = "main"

    def get_function(self, name: str, query_imports: bool = False) -> Function:
        """Raises AttributeError if there is none. Use it for a name that Module itself has."""
        function: Function | None = _get_function(self, name, query_imports)
        if function is None:
            raise AttributeError(f"Module has no function '{name}'")
        function.__name__ = name
        return function

    def __getitem__(self, name: str) -> Function:
        if not isinstance(name, str):
            raise ValueError(f"a function's name is a str, not {type(name).__name__}")
        return self.get_function(name)

    def __call__(self, *args: object) -> Any:
        return getattr(self, self.entry_name)(*args)

    def implements_function(self, name: str, query_imports: bool = False) -> bool:
        return bool(_runtime("ModuleImplementsFunction")(self, name, query_imports))

    def get_function_metadata(
        self, name: str, query_imports: bool = False
    ) -> dict[str, Any] | None:
        """None unless the library was built with TVM_FFI_DLL_EXPORT_INCLUDE_METADATA=1."""
        import json

        text = _runtime("ModuleGetFunctionMetadata")(self, name, query_imports)
        return None if text is None else dict(json.loads(text))

    def get_function_doc(self, name: str, query_imports: bool = False) -> str | None:
        """None unless the library was built with TVM_FFI_DLL_EXPORT_INCLUDE_METADATA=1."""
        text = _runtime("ModuleGetFunctionDoc")(self, name, query_imports)
        return None if text is None else str(text)

    @property
    def kind(self) -> str:
        return str(_runtime("ModuleGetKind")(self))

    @property
    def imports(self) -> Sequence[Module]:
        modules: Sequence[Module] = _runtime("ModuleGetImports")(self)
        return modules

    imports_ = imports

    def import_module(self, module: Module) -> None:
        _runtime("ModuleImportModule")(self, module)

    def clear_imports(self) -> None:
        _runtime("ModuleClearImports")(self)

    def inspect_source(self, fmt: str = "") -> str:
        return str(_runtime("ModuleInspectSource")(self, fmt))

    def get_write_formats(self) -> Sequence[str]:
        formats: Sequence[str] = _runtime("ModuleGetWriteFormats")(self)
        return formats

    def write_to_file(self, file_name: str | os.PathLike[str], fmt: str = "") -> None:
        _runtime("ModuleWriteToFile")(self, os.fspath(file_name), fmt)

    def get_property_mask(self) -> int:
        """The bits of `ModulePropertyMask`."""
        return int(_runtime("ModuleGetPropertyMask")(self))

    def _has_property(self, name: str) -> bool:
        return bool(self.get_property_mask() & __getattr__("ModulePropertyMask")[name])

    def is_binary_serializable(self) -> bool:
        return self._has_property("BINARY_SERIALIZABLE")

    def is_runnable(self) -> bool:
        return self._has_property("RUNNABLE")

    def is_compilation_exportable(self) -> bool:
        return self._has_property("COMPILATION_EXPORTABLE")


def load_module(path: str | os.PathLike[str], keep_module_alive: bool = True) -> Module:
    """Load a module by its file's extension.

    With `keep_module_alive`, the module lasts as long as the process. A shared library's code
    always does.
    """
    module: Module = _runtime("ModuleLoadFromFile")(os.fsencode(path))
    if keep_module_alive:
        _runtime("ModuleGlobalsAdd")(module)
    return module


def system_lib(symbol_prefix: str = "") -> Module:
    """The module of the functions that code in this process has registered as system symbols."""
    module: Module = _runtime("SystemLib")(symbol_prefix)
    return module


def __getattr__(name: str) -> Any:
    if name != "ModulePropertyMask":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ._enums import ModulePropertyMask

    return ModulePropertyMask


_core.set_class("ffi.Module", Module)
