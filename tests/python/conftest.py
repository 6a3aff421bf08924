from pathlib import Path

import pytest
import tvm_ffi
from building import compile_library
from hypothesis import settings

# The same examples on every run, and no test is timed.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    def build(name):
        source = Path(__file__).parent / "kernels" / f"{name}.cc"
        output = tmp_path_factory.mktemp("kernels") / f"{name}.so"
        return compile_library(source, output, "-O1", "-g", "-pthread")

    return build


@pytest.fixture(scope="session")
def values_path(build):
    return build("values")


@pytest.fixture(scope="session")
def tensors_path(build):
    return build("tensors")


@pytest.fixture(scope="session")
def lib(values_path):
    return tvm_ffi.load_module(values_path)


@pytest.fixture(scope="session")
def kernels(tensors_path):
    return tvm_ffi.load_module(tensors_path)
