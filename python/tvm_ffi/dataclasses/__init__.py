"""Native types that behave as dataclasses do."""

from ._c_class import c_class

__all__ = ["c_class"]
