"""The public headers under each compiler that clients use."""

from __future__ import annotations

import importlib.util
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "include"
API = INCLUDE / "tvm" / "ffi"
PUBLIC = sorted(
    path.relative_to(API).as_posix()
    for path in API.rglob("*.h")
    if "details" not in path.relative_to(API).parts
)
WARNINGS = ["-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter", "-Woverloaded-virtual"]
NVCC_WARNINGS = ["-Werror", "all-warnings", "-Xcompiler", ",".join(WARNINGS)]

each_standard = pytest.mark.parametrize("standard", ["c++17", "c++20"])
each_compiler = pytest.mark.parametrize("compiler", ["g++", "clang++", "nvcc"], indirect=True)


@pytest.fixture
def compiler(request, require) -> str:
    require(shutil.which(request.param), f"{request.param} is not installed")
    return request.param


def run(command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [*command, f"-I{INCLUDE}"], cwd=folder, capture_output=True, text=True, check=False
    )


def complaints(command: list[str], folder: Path) -> str:
    done = run(command, folder)
    return done.stderr or (f"exit status {done.returncode}" if done.returncode else "")


def including(header: str, folder: Path) -> str:
    source = folder / (header.replace("/", "-") + ".cc")
    source.write_text(f"#include <tvm/ffi/{header}>\n")
    return source.name


@each_standard
@each_compiler
def test_each_header_compiles_alone(compiler, standard, tmp_path):
    # nvcc has no syntax-only mode for host code, but --cuda stops before the host compiler.
    options = (
        ["-x", "cu", "--cuda", *NVCC_WARNINGS]
        if compiler == "nvcc"
        else ["-fsyntax-only", *WARNINGS]
    )
    command = [compiler, f"-std={standard}", *options]
    sources = [including(header, tmp_path) for header in PUBLIC]
    assert "tvm_ffi.h.cc" in sources
    with ThreadPoolExecutor(2) as pool:
        halves = pool.map(lambda i: complaints(command + sources[i::2], tmp_path), range(2))
    assert "".join(halves) == ""


@each_standard
@each_compiler
def test_the_common_templates_compile(compiler, standard, tmp_path):
    # Some warnings come only from the optimiser.
    options = ["-x", "cu", *NVCC_WARNINGS] if compiler == "nvcc" else ["-O2", *WARNINGS]
    command = [compiler, f"-std={standard}", *options, "-c", str(HERE / "client.cc")]
    assert complaints(command, tmp_path) == ""


@pytest.mark.parametrize("compiler", ["gcc", "clang"], indirect=True)
@pytest.mark.parametrize("header", ["c_api.h", "extra/c_env_api.h"])
def test_the_c_headers_are_c11(compiler, header, tmp_path):
    options = ["-x", "c", "-std=c11", "-pedantic", "-Wall", "-Wextra", "-fsyntax-only"]
    assert complaints([compiler, *options, including(header, tmp_path)], tmp_path) == ""


# What clients use without including it. A name with no `.h` is a standard header.
SUPPLIED = {
    "error.h": "c_api.h base_details.h endian.h type_traits.h object.h memory.h cstdint cstdlib "
    "cstring iostream memory optional sstream string type_traits utility vector",
    "string.h": "error.h cctype iomanip string_view",
    "any.h": "string.h limits",
    "function.h": "any.h expected.h function_details.h functional tuple",
    "dtype.h": "function.h",
    "container/array.h": "any.h optional.h algorithm iterator",
    "container/tensor.h": "dtype.h device.h container/shape.h container/array.h",
    "container/map.h": "any.h optional.h unordered_map",
    "container/dict.h": "any.h optional.h unordered_map",
    "container/variant.h": "any.h optional.h",
    "container/tuple.h": "container/array.h",
    "container/list.h": "container/array.h",
    "container/shape.h": "container/array.h",
    "reflection/registry.h": "function.h container/map.h container/variant.h "
    "reflection/accessor.h reflection/creator.h",
    "extra/module.h": "function.h container/array.h container/map.h",
    "extra/stl.h": "function.h container/array.h container/list.h container/map.h "
    "array map variant",
}


def included_by(header: str, folder: Path) -> set[str]:
    done = run(["g++", "-std=c++17", "-M", including(header, folder)], folder)
    assert done.returncode == 0, done.stderr
    paths = [Path(word) for word in done.stdout.split()]
    ours = {path.relative_to(API).as_posix() for path in paths if API in path.parents}
    return ours | {path.name for path in paths if not path.suffix}


@pytest.mark.parametrize("compiler", ["g++"], indirect=True)
@pytest.mark.parametrize("header", SUPPLIED)
def test_a_header_supplies_what_clients_rely_on(compiler, header, tmp_path):
    assert set(SUPPLIED[header].split()) - included_by(header, tmp_path) == set()


@pytest.mark.parametrize("compiler", ["g++"], indirect=True)
def test_the_umbrella_header_has_everything_outside_extra(compiler, tmp_path):
    wanted = {name for name in PUBLIC if not name.startswith("extra/")} - {"box.h"}
    assert included_by("tvm_ffi.h", tmp_path) & set(PUBLIC) == wanted


# Each mistake, and what the compiler's first error says about it.
MISTAKES = {
    "Function::FromTyped([](int&) {});": "a parameter must be T, const T& or T&&",
    "Function::FromTyped([](Plain) {});": "it has no TypeTraits",
    "Any().cast<Plain>();": "it has no TypeTraits",
    "Any().cast<Leaf*>();": "take the object as `const T*`",
    "Array<std::string>{std::string()};": "a container cannot hold this type",
    "Array<std::string>().push_back(std::string());": "a container cannot hold this type",
    "Map<int, std::string>().Set(0, std::string());": "a container cannot hold this type",
    "Map<int, int>().begin()->first;": "write (*it).first",
    "TensorView view = Tensor();": "deleted",
    "String text = nullptr;": "deleted",
    "sizeof(Expected<Error>);": "could not tell success from failure",
    "sizeof(FallbackOnlyTraitsBase<Plain, bool>);": "use StrictBool",
}
PREAMBLE = """
#include <tvm/ffi/container/map.h>
#include <tvm/ffi/container/tensor.h>
using namespace tvm::ffi;
struct Plain {};
struct Leaf : Object { TVM_FFI_DECLARE_OBJECT_INFO_FINAL("Leaf", Leaf, Object); };
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++"], indirect=True)
@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_has_a_readable_error(compiler, mistake, tmp_path):
    (tmp_path / "mistake.cc").write_text(f"{PREAMBLE}void Try() {{ {mistake} }}\n")
    output = complaints([compiler, "-std=c++17", "-fsyntax-only", "-w", "mistake.cc"], tmp_path)
    first_error = next((line for line in output.splitlines() if "error:" in line), "")
    assert MISTAKES[mistake] in first_error, output


@pytest.mark.parametrize("compiler", ["g++"], indirect=True)
@pytest.mark.parametrize("first", ["ours", "torch"])
def test_dlpack_agrees_with_the_copy_in_torch(compiler, first, require, tmp_path):
    torch = importlib.util.find_spec("torch")
    require(torch, "torch is not installed")
    copies = [INCLUDE / "dlpack/dlpack.h", Path(torch.origin).parent / "include/ATen/dlpack.h"]
    # They share an include guard, so the first is the one that the pins and our headers see.
    headers = [*(copies if first == "ours" else reversed(copies)), API / "tvm_ffi.h"]
    headers.append(HERE.parent / "cpp/layout/dlpack_pins.h")
    (tmp_path / "both.cc").write_text("".join(f'#include "{path}"\n' for path in headers))
    command = [compiler, "-std=c++17", "-fsyntax-only", *WARNINGS, "both.cc"]
    assert complaints(command, tmp_path) == ""
