"""Prints the paths and flags for building against the installed package, one line an option."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path

from . import libinfo


def _library_folder() -> str:
    return str(Path(libinfo.find_libtvm_ffi()).parent)


def _include_flag() -> str:
    return "-I" + libinfo.find_include_path()


# In the order of the output.
_OPTIONS: dict[str, tuple[str, Callable[[], str]]] = {
    "includedir": ("the folder that holds tvm/ffi/", libinfo.find_include_path),
    "dlpack-includedir": ("the folder that holds dlpack/", libinfo.find_dlpack_include_path),
    "cmakedir": ("the folder of the CMake package", libinfo.find_cmake_path),
    "libdir": ("the folder of the runtime library", _library_folder),
    "libfiles": ("the runtime library", libinfo.find_libtvm_ffi),
    "sourcedir": ("the package's folder", libinfo.find_source_path),
    "cython-lib-path": ("the Python extension module", libinfo.find_cython_lib),
    "cxxflags": ("flags for the C++ compiler", lambda: _include_flag() + " -std=c++17"),
    "cflags": ("flags for the C compiler", _include_flag),
    "libs": ("libraries to link", lambda: "-ltvm_ffi"),
    "ldflags": ("flags for the linker", lambda: "-L" + _library_folder()),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="tvm-ffi-config", description=__doc__)
    for name, (description, _) in _OPTIONS.items():
        parser.add_argument("--" + name, dest=name, action="store_true", help=description)
    chosen = [name for name, given in vars(parser.parse_args()).items() if given]
    if not chosen:
        parser.print_help()
    for name, (_, value) in _OPTIONS.items():
        if name in chosen:
            print(value())


if __name__ == "__main__":
    main()
