"""Ferrule: load a kernel library, and call it on any framework's tensors without a copy.

Importing is quick because it loads no framework, and none of the slower standard modules such as
`typing`, `enum` and `ctypes`. Keep it so in every module that is imported from here.
"""

from __future__ import annotations

import os
import sys

from ._version import __version__, __version_tuple__

TYPE_CHECKING = False
if TYPE_CHECKING:
    import builtins
    from typing import Any

    from ._enums import DLDeviceType

__all__ = [
    "Array",
    "DLDeviceType",
    "Device",
    "Dict",
    "Function",
    "List",
    "Map",
    "Module",
    "Object",
    "ObjectConvertible",
    "Shape",
    "StreamContext",
    "Tensor",
    "__version__",
    "__version_tuple__",
    "bfloat16",
    "bool",
    "complex64",
    "complex128",
    "convert",
    "convert_func",
    "device",
    "dtype",
    "float4_e2m1fn",
    "float4_e2m1fnx2",
    "float6_e2m3fn",
    "float6_e3m2fn",
    "float8_e3m4",
    "float8_e4m3",
    "float8_e4m3b11fnuz",
    "float8_e4m3fn",
    "float8_e4m3fnuz",
    "float8_e5m2",
    "float8_e5m2fnuz",
    "float8_e8m0fnu",
    "float16",
    "float32",
    "float64",
    "from_dlpack",
    "get_global_func",
    "get_global_func_metadata",
    "get_raw_stream",
    "init_ffi_api",
    "int8",
    "int16",
    "int32",
    "int64",
    "load_module",
    "register_error",
    "register_global_func",
    "register_object",
    "remove_global_func",
    "system_lib",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "use_raw_stream",
    "use_torch_stream",
]


def _is_config_command() -> builtins.bool:
    """Build systems ask for paths where the runtime may not load, as when cross-compiling."""
    program = os.path.basename(next(iter(getattr(sys, "argv", ())), ""))
    if program == "-m":
        command = getattr(sys, "orig_argv", ())
        return len(command) > len(sys.argv) and command[-len(sys.argv)] == "tvm_ffi.config"
    return program == "tvm-ffi-config"


if not _is_config_command():
    from ._dtype import (
        bfloat16,
        bool,
        complex64,
        complex128,
        dtype,
        float4_e2m1fn,
        float4_e2m1fnx2,
        float6_e2m3fn,
        float6_e3m2fn,
        float8_e3m4,
        float8_e4m3,
        float8_e4m3b11fnuz,
        float8_e4m3fn,
        float8_e4m3fnuz,
        float8_e5m2,
        float8_e5m2fnuz,
        float8_e8m0fnu,
        float16,
        float32,
        float64,
        int8,
        int16,
        int32,
        int64,
        uint8,
        uint16,
        uint32,
        uint64,
    )
    from .container import Array, Dict, List, Map
    from .core import (
        Device,
        Function,
        Object,
        ObjectConvertible,
        Shape,
        Tensor,
        convert,
        convert_func,
        device,
        from_dlpack,
    )
    from .error import register_error
    from .module import Module, load_module, system_lib
    from .registry import (
        get_global_func,
        get_global_func_metadata,
        init_ffi_api,
        register_global_func,
        register_object,
        remove_global_func,
    )
    from .stream import StreamContext, get_raw_stream, use_raw_stream, use_torch_stream


def __getattr__(name: str) -> Any:
    from importlib import import_module

    if name in ("_ffi_api", "dataclasses", "libinfo"):
        return import_module(f"{__name__}.{name}")
    if name == "DLDeviceType":
        return import_module(f"{__name__}._enums").DLDeviceType
    if name == "LIB":
        return __getattr__("libinfo").load_lib_ctypes("ferrule-ffi", "tvm_ffi", "RTLD_GLOBAL")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
