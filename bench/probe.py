"""Take one measurement in a fresh process, and print it.

Usage: python probe.py MEASUREMENT PACKAGE_FILE with-frameworks|no-framework [LIBRARY]

Nothing is imported here that the interpreter has not loaded already, or tvm_ffi would get it free.
The clock starts once the interpreter is up, so its start-up is left out.
"""

import os
import sys
import time


def resident_bytes() -> int:
    with open("/proc/self/statm", "rb") as statm:
        return int(statm.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def check_implementation(package_file: str) -> None:
    """Raise unless this process runs the given tvm_ffi package, on that package's runtime alone."""
    import tvm_ffi.libinfo

    if not os.path.samefile(tvm_ffi.__file__, package_file):
        raise RuntimeError(f"imported {tvm_ffi.__file__} in place of {package_file}")
    with open("/proc/self/maps") as maps:
        loaded = {line.split(None, 5)[5].strip() for line in maps if "/libtvm_ffi.so" in line}
    if loaded != {os.path.realpath(tvm_ffi.libinfo.find_libtvm_ffi())}:
        raise RuntimeError(f"{package_file} runs on {sorted(loaded)}, not on its own runtime")


def check_frameworks(expected: bool) -> None:
    from importlib.util import find_spec

    found = [name for name in ("torch", "numpy", "jax", "paddle") if find_spec(name)]
    if expected and "torch" not in found:
        raise RuntimeError("torch is not installed")
    if found and not expected:
        raise RuntimeError(f"expected no framework, but found {found}")


def import_seconds() -> float:
    start = time.perf_counter()
    __import__("tvm_ffi")
    return time.perf_counter() - start


def import_bytes() -> float:
    before = resident_bytes()
    __import__("tvm_ffi")
    return resident_bytes() - before


def first_error_seconds() -> float:
    import tvm_ffi

    fail = tvm_ffi.load_module(sys.argv[4]).fail
    start = time.perf_counter()
    try:
        fail()
    except ValueError:
        return time.perf_counter() - start
    raise RuntimeError("the kernel raised no error")


if __name__ == "__main__":
    measurements = {
        "import": import_seconds,
        "import-memory": import_bytes,
        "first-error": first_error_seconds,
    }
    figure = measurements[sys.argv[1]]()
    check_implementation(sys.argv[2])
    check_frameworks(sys.argv[3] == "with-frameworks")
    print(figure)
