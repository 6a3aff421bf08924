"""Element types."""

from __future__ import annotations

from . import _core

TYPE_CHECKING = False
if TYPE_CHECKING:
    import builtins
    from typing import Any

_INT, _UINT, _FLOAT, _HANDLE, _BFLOAT, _BOOL = 0, 1, 2, 3, 4, 6
_SMALL_FLOATS = range(7, 18)


class dtype(_core.DataType):
    """An element type, from its name or from another framework's dtype. It is also that name."""

    __slots__ = ()
    __module__ = "tvm_ffi"

    @property
    def itemsize(self) -> int:
        """The bytes of one element, rounded up."""
        return (self.bits * abs(self.lanes) + 7) // 8

    @property
    def is_bool(self) -> builtins.bool:
        return self.type_code == _BOOL

    @property
    def is_integer(self) -> builtins.bool:
        return self.type_code in (_INT, _UINT)

    @property
    def is_float(self) -> builtins.bool:
        return self.type_code in (_FLOAT, _BFLOAT) or self.type_code in _SMALL_FLOATS

    @property
    def is_handle(self) -> builtins.bool:
        return self.type_code == _HANDLE

    @staticmethod
    def is_dtype(value: object) -> builtins.bool:
        return isinstance(value, dtype)

    def with_lanes(self, lanes: int) -> dtype:
        """The vector type with that many of this type's scalars."""
        return self.from_dlpack_data_type((self.type_code, self.bits, lanes))

    def __repr__(self) -> str:
        return f"dtype({str.__repr__(self)})"

    def __reduce__(self) -> tuple[type[dtype], tuple[str]]:
        return type(self), (str(self),)


def __getattr__(name: str) -> Any:
    if name != "DataTypeCode":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ._enums import DataTypeCode

    return DataTypeCode


_core.set_value_class("dtype", dtype)

bool = dtype("bool")
int8 = dtype("int8")
int16 = dtype("int16")
int32 = dtype("int32")
int64 = dtype("int64")
uint8 = dtype("uint8")
uint16 = dtype("uint16")
uint32 = dtype("uint32")
uint64 = dtype("uint64")
float16 = dtype("float16")
float32 = dtype("float32")
float64 = dtype("float64")
bfloat16 = dtype("bfloat16")
complex64 = dtype("complex64")
complex128 = dtype("complex128")
float8_e3m4 = dtype("float8_e3m4")
float8_e4m3 = dtype("float8_e4m3")
float8_e4m3b11fnuz = dtype("float8_e4m3b11fnuz")
float8_e4m3fn = dtype("float8_e4m3fn")
float8_e4m3fnuz = dtype("float8_e4m3fnuz")
float8_e5m2 = dtype("float8_e5m2")
float8_e5m2fnuz = dtype("float8_e5m2fnuz")
float8_e8m0fnu = dtype("float8_e8m0fnu")
float6_e2m3fn = dtype("float6_e2m3fn")
float6_e3m2fn = dtype("float6_e3m2fn")
float4_e2m1fn = dtype("float4_e2m1fn")
float4_e2m1fnx2 = dtype("float4_e2m1fnx2")
