import pickle
import traceback

import pytest
import tvm_ffi
from tvm_ffi import core


def raiser(exception):
    def callback(*args):
        raise exception

    return callback


def frames(caught):
    return traceback.extract_tb(caught.value.__traceback__)


@pytest.mark.parametrize(
    "cls",
    [
        RuntimeError,
        ValueError,
        TypeError,
        AttributeError,
        KeyError,
        IndexError,
        AssertionError,
        MemoryError,
    ],
)
def test_builtin_kinds(lib, cls):
    with pytest.raises(cls) as caught:
        lib.throw_kind(cls.__name__, "message", "")
    assert (caught.type, caught.value.args) == (cls, ("message",))
    assert list(lib.catch_error(raiser(cls("message"))))[:2] == [cls.__name__, "message"]


def test_unknown_kind_survives_a_passage_through_python(lib):
    def callback():
        lib.throw_kind("Strange", "message", "")

    assert pytest.raises(RuntimeError, callback).value.__tvm_ffi_error__.kind == "Strange"
    assert list(lib.catch_error(callback))[:2] == ["Strange", "message"]


def test_register_error(lib):
    @tvm_ffi.register_error
    class Bare(Exception):
        pass

    @tvm_ffi.register_error("TwoPartKind")
    class TwoParts(Exception):
        def __init__(self, first, second):
            super().__init__(first + second)

    pytest.raises(Bare, lib.throw_kind, "Bare", "message", "")
    pytest.raises(TwoParts, lib.throw_kind, "TwoPartKind", "message", "").match("^message$")
    assert lib.catch_error(raiser(type("Child", (TwoParts,), {})("a", "b")))[0] == "TwoPartKind"
    with pytest.raises(TypeError, match="not an exception class"):
        tvm_ffi.register_error("Kind", int)


def test_native_frames_are_in_the_traceback(lib):
    with pytest.raises(ValueError, match="^thrown 42$") as caught:
        lib.throw_below()
    innermost, *outer = reversed(frames(caught))
    assert "ThrowHere" in innermost.name and "TVM_FFI_THROW(ValueError)" in innermost.line
    assert not any("ThrowHere" in frame.name or "Py" in frame.name for frame in outer)
    assert any("throw_below" in frame.name or "ThrowBelow" in frame.name for frame in outer)


def test_one_throw_reached_in_two_ways(lib):
    for name in ("below", "below", "beside", "beside", "below"):
        text = pytest.raises(ValueError, lib["throw_" + name]).value.__tvm_ffi_error__.backtrace
        assert ("below" in text.lower(), "beside" in text.lower()) == (
            name == "below",
            name == "beside",
        )


def test_backtrace_text_becomes_frames(lib):
    text = b'  File "in\xff.cc", line 3, in f\xff(int, int)\n'
    text += b'noise\nFile "", line x\n  File "out.cc", line 9, in g\n'
    caught = pytest.raises(ValueError, lib.throw_kind, "ValueError", b"bad \xff", text)
    assert [(frame.lineno, frame.name) for frame in frames(caught)[-2:]] == [
        (9, "g"),
        (3, "f\\xff(int, int)"),
    ]
    assert str(caught.value) == "bad \\xff"


def test_traceback_limit(lib, monkeypatch):
    monkeypatch.setenv("TVM_TRACEBACK_LIMIT", "1")
    assert (
        pytest.raises(ValueError, lib.throw_below).value.__tvm_ffi_error__.backtrace.count("\n")
        == 1
    )


class Unprintable(Exception):
    def __str__(self):
        raise RuntimeError("no text")


@pytest.mark.parametrize(
    "exception",
    [
        KeyError("k"),
        KeyboardInterrupt(),
        SystemExit(3),
        StopIteration(),
        Unprintable(),
        ValueError("\ud800"),
        OSError(2, "gone"),
    ],
    ids=lambda exception: type(exception).__name__,
)
@pytest.mark.parametrize("through", ["apply", "apply_on_thread"])
def test_callbacks_exception_comes_back_itself(lib, exception, through):
    cause = exception.__cause__ = ArithmeticError()
    with pytest.raises(type(exception)) as caught:
        lib.apply(lambda _: lib[through](raiser(exception), None), None)
    assert caught.value is exception and exception.__cause__ is cause
    names = [frame.name for frame in frames(caught)]
    assert names.index("<lambda>") < names.index("callback")


def test_native_code_sees_the_python_frames(lib):
    kind, _, backtrace = lib.catch_error(raiser(ZeroDivisionError()))
    assert kind == "RuntimeError"
    line = raiser.__code__.co_firstlineno + 2
    assert backtrace.startswith(f'  File "{__file__}", line {line}, in callback\n')
    assert "atch" in backtrace.splitlines()[1]


def test_result_that_cannot_be_converted(lib):
    pytest.raises(OverflowError, lib.apply, lambda _: 2**64, None)


def test_native_cause_becomes_the_python_cause(lib):
    inner = ZeroDivisionError()
    assert pytest.raises(KeyError, lib.rewrap, raiser(inner)).value.__cause__ is inner


@pytest.mark.parametrize(
    ("name", "args", "message"),
    [
        ("throw_standard", (), "standard"),
        ("throw_integer", (), "not a std::exception"),
        ("throw_unguarded", (), "not a std::exception"),
        ("return_status", (-1,), "raised no error"),
        ("return_status", (7,), "status 7"),
    ],
)
def test_other_native_failures(lib, name, args, message):
    with pytest.raises(RuntimeError, match=message):
        lib[name](*args)


def test_errors_pickle(lib):
    copy = pickle.loads(pickle.dumps(pytest.raises(ValueError, lib.throw_below).value))
    assert (type(copy), str(copy)) == (ValueError, "thrown 42")
    assert "ThrowHere" in copy.__tvm_ffi_error__.backtrace


def test_error_as_a_value(lib):
    error = lib.echo(core.Error("IndexError", "message", ""))
    error.update_backtrace('File "a.cc", line 1, in f\n')
    exception = error.py_error()
    assert (type(exception), exception.args, error.extra_context) == (
        IndexError,
        ("message",),
        None,
    )
    assert traceback.extract_tb(exception.__traceback__)[0].filename == "a.cc"
