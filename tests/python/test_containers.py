"""The containers, checked against `list` and `dict`."""

import copy
import pickle
from collections import abc

import numpy as np
import pytest
import tvm_ffi
from hypothesis import given, settings
from hypothesis import strategies as st
from tvm_ffi import Array, Dict, List, Map

values = st.integers(-3, 3) | st.sampled_from([None, "a", "a long string", b"a", 0.5])
keys = st.integers(0, 40) | st.text("ab", max_size=9) | st.none()
indices = st.integers(-8, 8)
bounds = st.none() | indices
slices = st.builds(slice, bounds, bounds, st.none() | st.integers(-3, 3))
lists = st.lists(values, max_size=8)
dicts = st.dictionaries(keys, values, max_size=30)


def calls(**methods):
    return st.one_of(st.tuples(st.just(name), st.tuples(*args)) for name, args in methods.items())


list_reads = calls(
    __getitem__=[indices | slices],
    __contains__=[values],
    index=[values],
    count=[values],
    __len__=[],
)
list_writes = calls(
    append=[values],
    insert=[indices, values],
    extend=[lists],
    pop=[indices],
    remove=[values],
    reverse=[],
    clear=[],
    __delitem__=[indices | slices],
    __setitem__=[indices, values],
) | calls(__setitem__=[slices, lists], pop=[])
dict_reads = calls(__getitem__=[keys], __contains__=[keys], get=[keys], __len__=[])
dict_writes = calls(
    __setitem__=[keys, values],
    __delitem__=[keys],
    pop=[keys],
    popitem=[],
    setdefault=[keys, values],
    update=[dicts],
    clear=[],
) | calls(pop=[keys, values])


def outcome(container, name, args):
    try:
        return getattr(container, name)(*args)
    except (IndexError, KeyError, ValueError) as error:
        return type(error)


def replay(ours, model, steps, contents):
    for name, args in steps:
        assert outcome(ours, name, args) == outcome(model, name, args)
        assert contents(ours) == contents(model)


@settings(max_examples=300)
@given(lists, st.lists(list_reads | list_writes, max_size=30))
def test_list_behaves_as_list(start, steps):
    replay(List(start), start, steps, list)


@given(lists, st.lists(list_reads, max_size=10))
def test_array_behaves_as_list(start, steps):
    replay(Array(iter(start)), start, steps, lambda items: list(reversed(items)))


def entries(table):
    return list(table), list(table.values()), list(table.items())


@settings(max_examples=300)
@given(dicts, st.lists(dict_reads | dict_writes, max_size=40))
def test_dict_behaves_as_dict(start, steps):
    replay(Dict(start), start, steps, entries)


@given(dicts, st.lists(dict_reads, max_size=10))
def test_map_behaves_as_dict(start, steps):
    replay(Map(start.items()), start, steps, entries)


def test_abstract_bases():
    for cls, base in (
        (Array, abc.Sequence),
        (List, abc.MutableSequence),
        (Map, abc.Mapping),
        (Dict, abc.MutableMapping),
    ):
        empty = cls([])
        assert isinstance(empty, base) and isinstance(empty, tvm_ffi.Object) and not empty
    assert not hasattr(Array([]), "__setitem__") and not hasattr(Map({}), "__setitem__")
    assert Array[int].__origin__ is Array
    pytest.raises(TypeError, Array([1]).__getitem__, "0")


def test_mutation_is_shared_with_native_holders(lib):
    items = List()
    other = lib.echo(items)
    lib.append(items, 1)
    items += [2]
    items.extend(items)
    items[1:3] = items
    assert list(other) == [1, 1, 2, 1, 2, 2]


def test_concatenation():
    left = (1,)
    for result, cls in (
        (Array([1]) + range(2, 3), Array),
        (left + Array([2]), Array),
        (list(left) + List([2]), List),
    ):
        assert (type(result), list(result)) == (cls, [1, 2])


def test_equality_and_hash():
    assert Array([1, [2]]) == [1, (2,)] and Array([1]) == List([1]) and Array([1]) != [1.0]
    assert Array(["a"]) != "a" and Array([1]) != [2**70]
    assert Map({1: 2, 3: 4}) == Map({3: 4, 1: 2}) != Dict({1: 2, 3: 4})
    assert len({Array([1, "x"]), Array([1, "x"]), Map({1: [2]}), Map({1: [2]})}) == 2
    assert len(Dict([(1, "int"), (1.0, "float"), (True, "bool")])) == 3


def test_tensors_and_functions_compare_by_identity():
    for make in (
        lambda: tvm_ffi.from_dlpack(np.zeros(3)),
        lambda: tvm_ffi.convert(len),
        lambda: tvm_ffi.convert({1}),
    ):
        value = make()
        assert Array([value]) == Array([value]) != Array([make()])


def test_shapes_and_opaque_objects_as_keys():
    shape, opaque = tvm_ffi.Shape([1, 2]), object()
    table = Dict({shape: 1, opaque: 2})
    assert (table[shape], table[opaque], dict(table)) == (1, 2, {(1, 2): 1, opaque: 2})
    assert Array([opaque]) == Array([opaque]) != Array([object()])
    assert hash(Array([opaque])) == hash(Array([opaque]))


def test_repr():
    items = List([Array([1, "a"]), Map({"k": None})])
    items.append(items)
    assert repr(items) == '[(1, "a"), {"k": None}, ...]'


def test_copies_share_tensors():
    tensor = tvm_ffi.from_dlpack(np.zeros(3))
    table = Dict({"items": List([tensor])})
    shallow, deep = copy.copy(table), copy.deepcopy(table)
    table["items"].append(1)
    table["new"] = 0
    assert (len(shallow), len(shallow["items"]), len(deep["items"])) == (1, 2, 1)
    assert deep["items"][0].same_as(tensor)


@pytest.mark.parametrize(
    "value",
    [
        Array([1e-310, "long text", b"\xff" * 9]),
        List([Map({1: tvm_ffi.float16})]),
        Dict([(1, 1), (True, 2)]),
    ],
)
def test_pickle(value):
    result = pickle.loads(pickle.dumps(value))
    assert type(result) is type(value) and result == value


@pytest.mark.parametrize("size", [3, 100])
def test_dict_changed_during_iteration(size):
    def replace_a_key(table, key):
        table[object()] = table.pop(key)

    for change in (
        lambda table, key: table.clear(),
        lambda table, key: table.update({-key - 1: 0}),
        replace_a_key,
    ):
        table = Dict(dict.fromkeys(range(size)))
        with pytest.raises(RuntimeError, match="during iteration"):
            for key in table:
                change(table, key)
    table = Dict(dict.fromkeys(range(size)))
    for key in table:
        table[key] = key
    assert list(table.values()) == list(range(size))


def test_finaliser_that_edits_the_container():
    class Meddler:
        def __init__(self, container):
            self.container = container

        def __del__(self):
            self.container.clear()

    items, table = List(), Dict()
    items.extend(Meddler(items) for _ in range(50))
    table.update((i, Meddler(table)) for i in range(50))
    del items[::2], table[7]
    assert not items and not table
