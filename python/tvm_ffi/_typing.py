"""What is needed of `typing` at run time, without the milliseconds that importing it takes."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import overload
else:

    def overload(function):
        return function


__all__ = ["overload"]
