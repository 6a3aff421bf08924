"""Python classes for reflected native types."""

import copy
import pickle
import sys
import types

import pytest
import tvm_ffi
from tvm_ffi import core
from tvm_ffi.dataclasses import c_class


@pytest.fixture(scope="module", autouse=True)
def library(build):
    tvm_ffi.load_module(build("classes"))


@pytest.fixture
def classes():
    @tvm_ffi.register_object("test.Base")
    class Base(tvm_ffi.Object):
        pass

    @tvm_ffi.register_object("test.Derived")
    class Derived(Base):
        __slots__ = ("__dict__",)

        def __post_init__(self):
            self.ready = True

    return Base, Derived


def test_constructor_fields_and_methods(lib, classes):
    Base, Derived = classes
    value = Derived(3, 0.5)
    value.count += 1
    assert (value.count, value.label, value.scale, value.ready) == (4, "base", 0.5, True)
    assert (value.plus(2), Base.plus(value, 3), Base.twice(4), value.twice(5)) == (6, 7, 8, 10)
    assert (Base(1).describe(), value.describe()) == ("base", "derived")
    assert (Base.count.__doc__, Base.plus.__doc__) == ("How many.", "The count and a step.")
    assert type(lib.echo(value)) is Derived and lib.echo(value) == value != Derived(4, 0.5)
    assert repr(value) == 'test.Derived(count=4, label="base", scale=0.5)'


def test_misuse_raises(classes):
    Base, Derived = classes
    value = Base(1)
    pytest.raises(AttributeError, setattr, value, "label", "x").match("read-only")
    pytest.raises(AttributeError, setattr, value, "other", 1)
    pytest.raises(TypeError, setattr, value, "count", "x").match("`count` of `test.Base`")
    pytest.raises(OverflowError, setattr, value, "count", 2**31)
    pytest.raises(TypeError, Base).match("Expected 1 but got 0")
    pytest.raises(TypeError, Derived.scale.__get__, value).match("belongs to test.Derived")
    pytest.raises(TypeError, Base.__ffi_init__, Derived.__new__(Derived), 1)
    pytest.raises(ValueError, getattr, Base.__new__(Base), "count").match("is null")
    pytest.raises(TypeError, pickle.dumps, value)
    assert value.count == 1


def test_class_body_wins():
    @tvm_ffi.register_object("test.Base")
    class Custom(tvm_ffi.Object):
        label = "mine"

        def __init__(self, text):
            self.__ffi_init__(len(text))

    class Unregistered(Custom):
        pass

    assert (Unregistered("abc").count, Custom("").label) == (3, "mine")


def test_registration_errors(monkeypatch):
    cls = type("Absent", (tvm_ffi.Object,), {})
    pytest.raises(ValueError, tvm_ffi.register_object, cls).match("Absent")
    pytest.raises(TypeError, tvm_ffi.register_object("test.Base"), type("Plain", (), {}))
    monkeypatch.setattr(tvm_ffi.registry, "_SKIP_UNKNOWN_OBJECTS", True)
    assert tvm_ffi.register_object(cls) is cls


def test_classes_made_on_demand(classes):
    value = tvm_ffi.get_global_func("test.make_unseen")()
    assert [cls.__name__ for cls in type(value).__mro__[:3]] == ["UnseenChild", "Unseen", "Base"]
    assert (list(value.items), value.plus(1)) == ([1, 2], 8)
    sealed = tvm_ffi.get_global_func("test.make_sealed")()
    pytest.raises(TypeError, type(sealed)).match("no constructor")
    pytest.raises(TypeError, copy.copy, sealed).match("not copyable")


def test_overloads():
    value = tvm_ffi.register_object("test.Overloaded")(type("Overloaded", (tvm_ffi.Object,), {}))()
    assert (value.kind(1), value.kind("a")) == ("int", "str")
    pytest.raises(TypeError, value.kind, None).match("No matching overload")


def test_generated_constructor_and_copies():
    @c_class("test.Options", eq=True)
    class Options(tvm_ffi.Object):
        depth: int
        name: str
        extras: list
        verbose: bool

    first, second = Options("a", depth=core.MISSING), Options("b", 5, verbose=True)
    first.extras.append(1)
    assert (first.depth, list(second.extras), second.depth, second.verbose) == (3, [], 5, True)
    assert Options.__match_args__ == ("name", "depth", "extras")
    for bad in (
        Options,
        lambda: Options("a", 1, [], True),
        lambda: Options("a", other=1),
        lambda: Options("a", name="b"),
    ):
        pytest.raises(TypeError, bad)

    shallow, deep = copy.copy(first), copy.deepcopy(first)
    assert shallow == deep == first != second and not shallow.same_as(first)
    assert shallow.extras.same_as(first.extras) and not deep.extras.same_as(first.extras)
    assert list(first.__replace__(extras=[2]).extras) == [2]
    pytest.raises(TypeError, first.__replace__, other=1).match("other")
    assert hash(first) != hash(shallow)  # A class that can change still hashes by identity.


def test_frozen_ordered_class():
    with pytest.warns(UserWarning, match="test.Point: y"):

        @c_class("test.Point", frozen=True, eq=True, order=True, repr=False)
        class Point(tvm_ffi.Object):
            x: int

    assert Point(1, 2) < Point(1, 3) <= Point(1, 3) and Point(1, 2) != (1, 2)
    assert len({Point(1, 2), Point(1, 2)}) == 1 and "object at" in repr(Point(1, 2))
    pytest.raises(AttributeError, setattr, Point(1, 2), "x", 5)
    assert Point(1, 2).__replace__(x=5).x == 5


def test_c_class_without_a_constructor():
    cls = c_class("test.Overloaded", init=False)(type("Closed", (tvm_ffi.Object,), {}))
    pytest.raises(TypeError, cls).match("cannot be constructed")


def test_init_ffi_api_binds_one_level(monkeypatch):
    target = types.ModuleType("target")
    monkeypatch.setitem(sys.modules, "target", target)
    tvm_ffi.init_ffi_api("test", "target")
    assert {name for name in vars(target) if not name.startswith("__")} == {
        "make_sealed",
        "make_unseen",
    }
    assert "type_schema" in tvm_ffi.get_global_func_metadata("test.make_sealed")
