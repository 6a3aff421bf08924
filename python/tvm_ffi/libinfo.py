"""Where the package's files are, and how to find the libraries of other packages."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .module import Module

# In an editable install, the Python files and the built files are in different folders.
_FOLDERS = [Path(folder).absolute() for folder in sys.modules[__package__].__path__]
_PACKAGE = Path(__file__).absolute().parent


def _resolve_and_validate(
    paths: Iterable[Path | str], cond: Callable[[Path], bool | Path]
) -> str | None:
    """The first path for which `cond` is true, or the path that `cond` gives for it."""
    for path in paths:
        resolved = Path(path).resolve()
        verdict = cond(resolved)
        if verdict:
            return str(verdict if isinstance(verdict, Path) else resolved)
    return None


def _own(*parts: str) -> str:
    for folder in _FOLDERS:
        if folder.joinpath(*parts).exists():
            return str(folder.joinpath(*parts))
    raise RuntimeError(f"{_PACKAGE.joinpath(*parts)} is missing: reinstall ferrule-ffi")


def find_include_path() -> str:
    """The folder that holds `tvm/ffi/`."""
    return _own("include")


def find_dlpack_include_path() -> str:
    """The folder that holds `dlpack/`."""
    return find_include_path()


def include_paths() -> list[str]:
    return [find_include_path()]


def find_libtvm_ffi() -> str:
    return _own("lib", "libtvm_ffi.so")


def find_cmake_path() -> str:
    return _own("share", "cmake", "tvm_ffi")


def find_source_path() -> str:
    """The package's folder."""
    return _own()


def find_cython_lib() -> str:
    """The extension module. The name is Apache's; the module is C++."""
    from importlib.machinery import EXTENSION_SUFFIXES

    return _own("_core" + EXTENSION_SUFFIXES[0])


def _candidates(package: str, file_name: str, extra_folders: Sequence[Path]) -> Iterator[Path]:
    from importlib import metadata

    # Whatever distribution is named, a second runtime would have registries of its own.
    if file_name == "libtvm_ffi.so":
        yield Path(find_libtvm_ffi())
    try:
        recorded = metadata.files(package) or []
    except metadata.PackageNotFoundError:
        recorded = []
    yield from (Path(file.locate()) for file in recorded if file.name == file_name)
    folders = [*extra_folders]
    folders += [
        root / lib for root in (_PACKAGE, _PACKAGE.parent.parent) for lib in ("build/lib", "lib")
    ]
    for variable in ("LD_LIBRARY_PATH", "PATH"):
        folders += map(Path, filter(None, os.environ.get(variable, "").split(os.pathsep)))
    yield from (folder / file_name for folder in folders)


def _find_library(package: str, target_name: str, extra_lib_paths: Sequence[Path] | None) -> str:
    for folder in extra_lib_paths or ():
        if not isinstance(folder, Path):
            raise TypeError(f"extra_lib_paths must hold pathlib.Path objects, not {folder!r}")
    file_name = f"lib{target_name}.so"
    found = _resolve_and_validate(
        _candidates(package, file_name, extra_lib_paths or ()), os.path.isfile
    )
    if found is None:
        raise RuntimeError(
            f"Cannot find {file_name} in the distribution {package}, in extra_lib_paths, "
            "on LD_LIBRARY_PATH or on PATH"
        )
    return found


def load_lib_module(
    package: str,
    target_name: str,
    keep_module_alive: bool = True,
    extra_lib_paths: Sequence[Path] | None = None,
) -> Module:
    """Load `lib<target_name>.so` of the distribution `package` as a Module."""
    from .module import load_module

    return load_module(_find_library(package, target_name, extra_lib_paths), keep_module_alive)


def load_lib_ctypes(
    package: str, target_name: str, mode: str, extra_lib_paths: Sequence[Path] | None = None
) -> ctypes.CDLL:
    """Load it with ctypes. `mode` is "RTLD_GLOBAL" or "RTLD_LOCAL"."""
    if mode not in ("RTLD_GLOBAL", "RTLD_LOCAL"):
        raise ValueError(f'mode must be "RTLD_GLOBAL" or "RTLD_LOCAL", not {mode!r}')
    return ctypes.CDLL(_find_library(package, target_name, extra_lib_paths), getattr(ctypes, mode))
