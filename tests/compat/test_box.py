"""Boxes between separately built libraries, on either runtime."""

from __future__ import annotations

import functools
import shutil

import pytest

each_pair = pytest.mark.parametrize(
    ("maker", "reader"),
    [("g++", "clang++"), ("clang++", "g++"), ("g++", "g++"), ("clang++", "clang++")],
)


@pytest.fixture(scope="session")
def boxes(package, require, tmp_path_factory):
    folder = tmp_path_factory.mktemp("boxes")

    @functools.cache
    def build(compiler: str, variant: int, visibility: str = "hidden"):
        require(shutil.which(compiler), f"{compiler} is not installed")
        options = [f"-DVARIANT={variant}", f"-fvisibility={visibility}", "-Wall", "-Wextra"]
        if (compiler, visibility) == ("g++", "hidden"):
            # Unique symbols would keep the library loaded with no help from the box.
            options.append("-fno-gnu-unique")
        output = folder / f"{compiler}-{variant}-{visibility}.so"
        return package("ferrule").build("boxes.cc", output, *options, "-Werror", compiler=compiler)

    return build


@pytest.fixture(scope="session")
def box_driver(package, tmp_path_factory):
    return package("ferrule").build("box_driver.cc", tmp_path_factory.mktemp("driver") / "driver")


@each_pair
def test_a_box_is_shared_between_libraries(runtime, box_driver, boxes, maker, reader):
    runtime.run(box_driver, "share", boxes(maker, 1), boxes(reader, 2))


REFUSALS = [
    ("resized", "realigned", "from type `Box<vendor::Resized>` to `Box<vendor::Realigned>`"),
    ("resized", "resized", "`Box<vendor::Resized> of size 8 and alignment 1, not 16 and 1`"),
    ("realigned", "realigned", "of size 16 and alignment 8, not 16 and 16`"),
    ("private", "private", "`Box<(anonymous namespace)::Private> of another source file`"),
    ("local", "local", "::Local> of another source file`"),
    ("lambda", "lambda", "Cannot convert from type `Box<"),
]


@each_pair
@pytest.mark.parametrize(("made", "wanted", "text"), REFUSALS, ids=[r[1] for r in REFUSALS])
def test_another_type_is_refused(runtime, box_driver, boxes, maker, reader, made, wanted, text):
    error = runtime.run(box_driver, "refuse", boxes(maker, 1), boxes(reader, 2), made, wanted)
    assert error.startswith("TypeError: ")
    assert text in error


def test_another_size_is_refused_with_default_visibility(runtime, box_driver, boxes):
    """g++ then shares the statics of inline functions between all libraries."""
    maker, reader = boxes("g++", 1, "default"), boxes("g++", 2, "default")
    assert "of size 8" in runtime.run(box_driver, "refuse", maker, reader, "resized", "resized")


def test_the_repr_names_the_type(runtime, box_driver, boxes):
    assert runtime.run(box_driver, "repr", boxes("g++", 1)) == "(Box<vendor::Image>,)"


@pytest.mark.parametrize("maker", ["g++", "clang++"])
def test_a_box_outlives_dlclose(runtime, box_driver, boxes, maker):
    runtime.run(box_driver, "dlclose", boxes(maker, 1), boxes("g++", 2))


THROUGH_PYTHON = """
import sys, tvm_ffi
maker, reader = map(tvm_ffi.load_module, sys.argv[1:])
image = maker.make_image("cat", None)
print(repr(image), reader.touch_image(tvm_ffi.convert({"image": image})["image"]))
try:
    reader.take("resized", image)
except TypeError as error:
    print(error)
"""


def test_a_box_passes_through_python(runtime, boxes):
    assert runtime.run_python(THROUGH_PYTHON, boxes("g++", 1), boxes("clang++", 2)).split("\n") == [
        "Box<vendor::Image> cat 1",
        "Cannot convert from type `Box<vendor::Image>` to `Box<vendor::Resized>`",
    ]
