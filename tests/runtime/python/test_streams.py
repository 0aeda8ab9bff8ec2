import copy
import pickle

import numpy as np
import pytest

import brook
from brook import Stream
from support import assert_same, floats


@pytest.mark.parametrize(
    ("name", "base", "lanes"),
    [
        ("float", "float32", ()),
        ("double2", "float64", (2,)),
        ("char3", "int8", (3,)),
        ("ulong4", "uint64", (4,)),
        ("fixed4", "uint8", (4,)),
        ("bool", "bool", ()),
        ("int16", "int16", ()),
        (np.uint32, "uint32", ()),
        ((np.float32, 3), "float32", (3,)),
    ],
)
def test_a_new_stream_holds_zeros(name, base, lanes):
    stream = Stream((2, 5), name)
    assert (stream.shape, stream.size, len(stream)) == ((2, 5), 10, 2)
    assert stream.dtype == np.dtype((base, lanes))
    assert stream.numpy().dtype == base
    assert_same(stream, np.zeros((2, 5, *lanes)))


@pytest.mark.parametrize(
    "name", ["float5", "bool2", "half", "Particle", complex, ("f4", 5), object]
)
def test_unknown_types(name):
    with pytest.raises(TypeError):
        Stream(3, name)


@pytest.mark.parametrize("shape", [(), (1, 1, 1, 1, 1), -1, 1 << 64])
def test_impossible_shapes(shape):
    with pytest.raises(ValueError, match="a stream"):
        Stream(shape)


def test_a_stream_too_large_for_any_memory():
    with pytest.raises(brook.RunError, match="too large"):
        Stream((1 << 40, 1 << 40))


@pytest.mark.parametrize(
    "array",
    [floats(7), floats(2, 3, 4, 5), floats(4, 6).T, floats(9)[::-2], floats(3).astype(">f4"),
     floats(3, 0), np.broadcast_to(floats(3), (2, 3))],
)  # fmt: skip
def test_from_numpy_copies_any_layout(array):
    assert_same(Stream.from_numpy(array).numpy(), array)


def test_a_vector_takes_the_last_axis():
    assert Stream.from_numpy(floats(5, 4)).shape == (5, 4)
    assert Stream.from_numpy(floats(5, 4), "float4").shape == (5,)
    with pytest.raises(ValueError, match="float3 needs a last axis of 3"):
        Stream.from_numpy(floats(5, 4), "float3")


def test_numpy_fills_an_array():
    stream, out = Stream.from_numpy(floats(3)), np.zeros(6, np.float32)
    stream.numpy(out[:3])
    stream.numpy(out[:2:-1])
    assert_same(out, [0, 1, 2, 2, 1, 0])
    with pytest.raises(ValueError, match="shape"):
        stream.numpy(out)
    with pytest.raises(TypeError, match="float32"):
        stream.numpy(np.zeros(3))


KEYS = [
    np.s_[1:3], np.s_[:, 2:], np.s_[..., -3:-1], np.s_[1:99, ..., :2], np.s_[3:1], np.s_[2],
    np.s_[-1, 1:3], np.s_[1, 2], np.s_[1, 2, -1], np.s_[...],
]  # fmt: skip


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_indices_mean_what_they_do_in_numpy(key):
    array = floats(4, 5, 6)
    stream = Stream.from_numpy(array)
    assert_same(stream[key], array[key])
    stream[key] = array[key] = -array[key]
    assert_same(stream, array)
    stream[key] = array[key] = 0.5
    assert_same(stream, array)


@pytest.mark.parametrize(
    "key", [np.s_[::2], np.s_[:, 1], 4, (0, 0, 0), None, [0], True, (..., ...)]
)
def test_indices_that_are_no_domain(key):
    with pytest.raises(IndexError):
        Stream((4, 4))[key]


def test_domains_nest_and_outlive_their_stream(k):
    stream = Stream.from_numpy(floats(3, 6))
    part = stream[1:][1][2:5]
    k.scale(10, part, part)
    assert_same(stream[2], [12, 13, 140, 150, 160, 17])
    del stream
    assert_same(part, [140, 150, 160])


def test_assignments():
    stream = Stream.from_numpy(floats(5))
    stream[1:] = stream[:-1]
    assert_same(stream, [0, 0, 1, 2, 3])
    with pytest.raises(brook.RunError, match="differs"):
        stream[1:] = stream
    with pytest.raises(TypeError, match="not one of int"):
        stream[...] = Stream(5, "int")

    grid = Stream((2, 2), "int2")
    grid.fill((1, 2))
    grid[1] = 7
    grid[:, :1] = [[[3, 4]]]
    assert_same(grid, [[[3, 4], [1, 2]], [[3, 4], [7, 7]]])


@pytest.mark.parametrize(
    "duplicate", [Stream.copy, copy.copy, lambda s: pickle.loads(pickle.dumps(s))]
)
def test_copies_are_apart(duplicate):
    stream = Stream.from_numpy([[1, 2]], "fixed2")
    other = duplicate(stream)
    stream.fill(9)
    assert_same(other, [[1, 2]])
    assert repr(other) == "<brook.Stream (1,) of fixed2>"
