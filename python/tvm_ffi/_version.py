"""Ferrule's own version, and the one that clients see."""

FERRULE_VERSION = "0.1.0"

# The level of Apache TVM FFI's API that is served. The local tag keeps build caches apart.
__version__ = f"0.1.14+ferrule.{FERRULE_VERSION}"
__version_tuple__ = (0, 1, 14, f"ferrule.{FERRULE_VERSION}")
