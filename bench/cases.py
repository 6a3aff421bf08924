"""The table of cases. To add one, add a row here, and a kernel under native/ if it needs one."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from model import (
    FLOOR,
    NANOBIND,
    PYBIND11,
    Call,
    Case,
    Compilation,
    FreshProcess,
    GoogleBenchmark,
    Growth,
)

BINDERS = (NANOBIND, PYBIND11)
NOT_SLOWER = 1.0
MEGABYTE = 1e6
SIZES = (10, 1_000, 100_000)
# Apache reads a returned Array of tensors in quadratic time, so 100,000 would outlast the run.
SMALLER_SIZES = {"echo_tensors": (10, 1_000, 10_000)}


def call(
    name: str, goal: float | None, setup: str, expression: str, check: str, **options: Any
) -> Call:
    return Call(name, goal, setup=setup, expression=expression, check=check, **options)


# Tensors

TENSOR_GOALS = {"torch": 2.0, "NumPy": 4.0, "JAX": 2.5, "Paddle": NOT_SLOWER}


def three_tensors(framework: str, variant: str = "", **layout: object) -> Call:
    is_buffer = framework in ("NumPy", "JAX")
    return call(
        f"three {framework} {'arrays' if is_buffer else 'tensors'}{variant and ', '}{variant}",
        TENSOR_GOALS[framework],
        f"f = lib.three_tensors; x, y, z = tensors({framework!r}, 3, **{layout!r})",
        "f(x, y, z)",
        "result == 3 * x.ndim and lib.address(x) == address(x)",
        peers=BINDERS if is_buffer else (NANOBIND,),
        refusable=bool(variant),
    )


TORCH_TENSORS = three_tensors("torch")
NUMPY_ARRAYS = three_tensors("NumPy")
NEW_TENSOR = call(
    "torch tensor in, newly allocated tensor out",
    1.25,
    "f = lib.empty_like; (x,) = tensors('torch', 1)",
    "f(x)",
    "(type(result), result.shape, result.dtype) == (type(x), x.shape, x.dtype)"
    " and address(result) != address(x)",
    peers=(NANOBIND, FLOOR),
)
TENSORS = [
    TORCH_TENSORS,
    call(
        "six torch tensors, None and three scalars",
        2.5,
        "f = lib.ten_arguments; q, k, v, x, y, z = tensors('torch', 6)",
        "f(q, k, v, x, y, z, None, 100, 20.5, True)",
        "result == 6 * x.ndim + 121",
        peers=(NANOBIND,),
    ),
    NUMPY_ARRAYS,
    three_tensors("JAX"),
    three_tensors("Paddle"),
    NEW_TENSOR,
]

# Scalars, callbacks and errors


def add(name: str, goal: float, setup: str, function: str, *peers: str) -> Call:
    return call(name, goal, setup, f"{function}(1, 2)", "result == 3", peers=(*BINDERS, *peers))


def dtype_argument(name: str, module: str, dtype: str, bits: int, refusable: bool = False) -> Call:
    setup = f"import {module}; f = lib.dtype_bits; dtype = {dtype}"
    return call(name, 1.7, setup, "f(dtype)", f"result == {bits}", refusable=refusable)


def string(name: str, text: str) -> Call:
    setup = f"f = lib.echo; text = {text!r}"
    return call(name, 3, setup, "f(text)", "result == text", peers=BINDERS)


def calls_from_cpp(name: str, goal: float, caller: str, callee: str, *peers: str) -> Call:
    count = 100 if peers else 10_000  # Enough to hide the one call from Python.
    setup = f"f = {caller}; callee = {callee}"
    check = f"result == sum(range({count}))"
    return call(name, goal, setup, f"f(callee, {count})", check, operations=count, peers=peers)


STRING = string("a 30-byte string there and back", "thirty bytes of ordinary text.")
ERROR = call(
    "a C++ error caught in Python, backtrace included",
    10,
    "f = lib.fail",
    "caught(f)",
    "str(result) == 'failed on purpose' and passes_through(result, 'calls.cc')",
)
SCALARS = [
    add("two integers", 1.4, "f = lib.add", "f", FLOOR),
    add("two integers, GIL held", 2, "f = gil_held(lib, 'add')", "f"),
    add("two integers, as `mod.name(...)`", NOT_SLOWER, "", "lib.add"),
    dtype_argument("a dtype argument, torch", "torch", "torch.float16", 16),
    dtype_argument("a dtype argument, NumPy", "numpy", "numpy.dtype('float16')", 16),
    dtype_argument("a dtype argument, tvm_ffi", "tvm_ffi", "tvm_ffi.dtype('float16')", 16),
    STRING,
    calls_from_cpp(
        "a Python callback, each of 100", 1.3, "lib.sum_calls", "lambda i: i", *BINDERS, FLOOR
    ),
    calls_from_cpp(
        "a Python callback, each of 100, GIL held",
        1.7,
        "gil_held(lib, 'sum_calls')",
        "lambda i: i",
        *BINDERS,
    ),
    ERROR,
    calls_from_cpp(
        "C++ to C++, `Function::FromTyped`", NOT_SLOWER, "lib.sum_calls", "lib.make_identity()"
    ),
    calls_from_cpp("C++ to C++, a module's export", NOT_SLOWER, "lib.sum_calls", "lib.identity"),
]

# Importing, compiling and memory


def growth(name: str, case: Call, calls: int = 1_000_000) -> Growth:
    return Growth(
        f"memory growth over {calls:,} calls: {name}",
        limit=MEGABYTE,
        setup=case.setup,
        expression=case.expression,
        check=case.check,
        calls=calls,
    )


IMPORT_MEMORY = FreshProcess("", limit=5 * MEGABYTE, unit="B", probe="import-memory")
ONE_CALLBACK = call("", None, "f = lib.sum_calls", "f(lambda i: i + 1000, 1)", "result == 1000")
PROCESS = [
    FreshProcess("`import tvm_ffi`, torch installed", 50, probe="import", with_frameworks=True),
    FreshProcess("`import tvm_ffi`, no framework", 4, probe="import"),
    replace(IMPORT_MEMORY, name="memory added by import, torch installed", with_frameworks=True),
    replace(IMPORT_MEMORY, name="memory added by import, no framework"),
    FreshProcess("the first error of a process", limit=0.01, probe="first-error"),
    Compilation("compiling a small library", 2, source="small_library"),
    growth("torch tensors", TORCH_TENSORS),
    growth("NumPy arrays", NUMPY_ARRAYS),
    growth("a new tensor", NEW_TENSOR),
    growth("a string", STRING),
    growth("a new callback", ONE_CALLBACK),
    growth("an error", ERROR, 100_000),  # A million would take Apache a good part of the run.
]

# The same goals on other inputs

VARIANTS = [
    *(
        three_tensors(framework, dtype, dtype=dtype)
        for framework in ("torch", "NumPy", "JAX")
        for dtype in ("bfloat16", "complex64", "int8")
    ),
    *(
        three_tensors(framework, f"rank {rank}", rank=rank)
        for framework in ("torch", "NumPy", "JAX")
        for rank in (0, 4, 7)
    ),
    three_tensors("torch", "non-contiguous", strided=True),
    three_tensors("NumPy", "non-contiguous", strided=True),
    three_tensors("torch", "`nn.Parameter`", parameter=True),
    string("a 30-byte string there and back, Latin-1", "déjà vu à Genève, un été"),
    string("a 30-byte string there and back, CJK", "三十字节的普通中文字"),
    dtype_argument("a dtype argument, torch bfloat16", "torch", "torch.bfloat16", 16),
    dtype_argument("a dtype argument, torch complex64", "torch", "torch.complex64", 64, True),
    dtype_argument("a dtype argument, NumPy int8", "numpy", "numpy.dtype('int8')", 8),
]

# Containers and classes

INTEGERS = "list(range(n))"
STRINGS = "[f'element {i}' for i in range(n)]"
ITEMS = "{f'element {i}': i for i in range(n)}"
TENSOR_LIST = "tensors('torch', n)"
IS_SUM = "result == sum(range(n))"
IS_ECHO = "result == x"
IS_COUNTER = "type(result) is Counter and result.value == 3"

# fmt: off
SIZED = [
    # name, goal, kernel, argument, expression, check, peers
    ("a list of integers in", 3, "sum_integers", INTEGERS, "f(x)", IS_SUM, BINDERS),
    ("a dict with string keys in", 3, "sum_values", ITEMS, "f(x)", IS_SUM, BINDERS),
    ("a returned Array read into a list", 15, "iota", "n", "list(f(x))",
     f"result == {INTEGERS}", BINDERS),
    ("a list of strings in", NOT_SLOWER, "sum_lengths", STRINGS, "f(x)",
     "result == sum(map(len, x))", BINDERS),
    ("a list of strings there and back", NOT_SLOWER, "echo_strings", STRINGS, "list(f(x))",
     IS_ECHO, BINDERS),
    ("a list of torch tensors in", NOT_SLOWER, "sum_ranks", TENSOR_LIST, "f(x)",
     "result == n * x[0].ndim", (NANOBIND,)),
    ("a list of torch tensors there and back", NOT_SLOWER, "echo_tensors", TENSOR_LIST,
     "list(f(x))", "[(type(t), address(t)) for t in result] == [(type(t), address(t)) for t in x]",
     ()),
    ("a list of floats in", None, "sum_floats", "list(map(float, range(n)))", "f(x)", IS_SUM,
     BINDERS),
    ("a list of lists in", None, "sum_rows", "[list(range(i, i + 10)) for i in range(0, n, 10)]",
     "f(x)", IS_SUM, BINDERS),
    ("a dict there and back", None, "echo_map", ITEMS, "dict(f(x).items())", IS_ECHO, BINDERS),
]
COUNTER = [
    # name, goal, setup, expression, check
    ("constructing an object", 6, "", "Counter(3)", IS_COUNTER),
    ("a method call", 1.4, "", "x.plus(4)", "result == 7"),
    ("a field read", 1.2, "", "x.value", "result == 3"),
    ("an object in", None, "f = lib.counter_value", "f(x)", "result == 3"),
    ("an object out", None, "f = lib.make_counter", "f(3)", IS_COUNTER),
]
# fmt: on
OBJECTS = [
    *(
        call(
            f"{name}, {size:,} elements",
            goal,
            f"f = lib.{kernel}; n = {size}; x = {argument}",
            expression,
            check,
            source="objects",
            peers=peers,
        )
        for name, goal, kernel, argument, expression, check, peers in SIZED
        for size in SMALLER_SIZES.get(kernel, SIZES)
    ),
    *(
        call(
            name,
            goal,
            f"Counter = counter_class(lib); x = Counter(3); {setup}",
            expression,
            check,
            source="objects",
            peers=BINDERS,
        )
        for name, goal, setup, expression, check in COUNTER
    ),
    Compilation("compiling a library of a dozen functions and a class", 2, source="objects"),
]

CPP_OPERATIONS = [
    "Array push_back",
    "Array from a vector",
    "Array iteration",
    "Array indexing",
    "Array copy on write",
    "Array cast from Any",
    "List push_back",
    "Map insertion, integer keys",
    "Map insertion, string keys",
    "Map look-up, integer keys",
    "Map look-up, string keys",
    "Map iteration",
    "Map copy and erasure",
    "Dict insertion, string keys",
]
CPP_CONTAINERS = [
    GoogleBenchmark(f"C++ {name}, {size:,} elements", NOT_SLOWER, benchmark=f"{name}/{size}")
    for name in CPP_OPERATIONS
    for size in SIZES
]

# Growth runs before the large containers, whose freed memory could hide a leak.
GROUPS: dict[str, list[Case]] = {
    "core": [*TENSORS, *SCALARS, *PROCESS],
    "variants": [*VARIANTS],
    "objects": [*OBJECTS],
    "cpp-containers": [*CPP_CONTAINERS],
}
