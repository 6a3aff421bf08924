"""Libraries built with one side's headers, called from the other side's Python package."""

from __future__ import annotations

import numpy as np
import pytest
import tvm_ffi
from toolchain import NEWEST, ODD_MODULES, RELEASES


@pytest.fixture(params=RELEASES)
def library(request, peer):
    return tvm_ffi.load_module(peer(request.param, "-O2"))


def test_tensors_pass_both_ways(library):
    assert library.sum_first_column(np.arange(6, dtype=np.float32).reshape(2, 3).T) == 3
    made = np.from_dlpack(library.make_tensor((3, 2), "float32", None))
    assert made.tolist() == [[1, 2], [3, 4], [5, 6]]


def test_a_dict_is_read_in_order(library):
    entries = {f"key number {i}": i for i in range(40)}
    seen = []
    library.visit_container(entries, lambda key, value: seen.append((key, value)))
    assert seen == list(entries.items())


def test_errors_keep_their_identity(library):
    with pytest.raises(RuntimeError, match="thrown by"):
        library.make_thrower()("error")
    interrupt = KeyboardInterrupt()

    def callback(_):
        raise interrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        library.pass_on(callback, "")
    assert caught.value is interrupt


def test_a_class_has_its_fields_and_methods(library):
    point = library.use_point(library.prefix() + "Point")
    point.x += 1
    assert (point.x, point.label, point.scaled(2)) == (5, "a label", 10)


@pytest.mark.parametrize("library", [r for r in RELEASES if r != ODD_MODULES], indirect=True)
def test_a_module_subclass_is_a_module(library):
    module = library.make_module(42)
    assert module[module.kind]() == 42


ON_APACHE = """
import sys, numpy, tvm_ffi
library = tvm_ffi.load_module(sys.argv[1])
print(tvm_ffi.__version__)
print(library.sum_first_column(numpy.ones((5, 2), "float32")))
print(library.catch_error(lambda what: int(what)).partition(":")[0])
print(library.use_point(library.prefix() + "Point").scaled(2))
"""


def test_our_library_runs_in_apaches_package(package, peer):
    output = package(NEWEST).run_python(ON_APACHE, peer("ferrule", "-O2"))
    assert output.split() == [NEWEST, "5.0", "ValueError", "8"]
