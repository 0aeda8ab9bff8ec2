import numpy as np
import pytest

from brook import Stream
from support import assert_same, floats


@pytest.mark.parametrize(
    ("values", "name", "wanted"),
    [
        (np.array([0.5], np.float16), "float", [0.5]),
        (np.array([0.5], np.float32), "double", [0.5]),
        (np.array([-(1 << 31), 7]), "int", [-(1 << 31), 7]),
        (np.array([1 << 24, 1 << 40]), "float", [1 << 24, 1 << 40]),
        (np.array([True, False]), "uchar", [1, 0]),
        ([0.1, np.inf], "float", [np.float32(0.1), np.inf]),
        ([(1 << 64) - 1, 1], "ulong", [(1 << 64) - 1, 1]),
        ([1 << 70], "float", [1 << 70]),
        ([], "int", []),
    ],
)
def test_what_converts(values, name, wanted):
    assert Stream.from_numpy(values, name).numpy().tolist() == wanted


@pytest.mark.parametrize(
    ("values", "name", "error"),
    [
        (np.array([0.5]), "float", TypeError),
        (np.array([1], np.float32), "int", TypeError),
        (np.array([1j]), "double", TypeError),
        (np.array(["1"]), "int", TypeError),
        (np.ma.array([1], mask=[True]), "long", TypeError),
        (np.array([1 << 31]), "int", OverflowError),
        (np.array([-1], np.int8), "ulong", OverflowError),
        (np.array([2]), "bool", OverflowError),
        (np.array([(1 << 24) + 1]), "float", ValueError),
        (np.array([(1 << 63) - 1]), "double", ValueError),
        ([1.0], "int", TypeError),
        ([0.5], "fixed", TypeError),
        ([None], "float", TypeError),
        ([1e39], "float", OverflowError),
        ([1 << 64], "ulong", OverflowError),
        (np.zeros(1, [("x", "f8")]), [("x", "f4")], TypeError),
        (np.zeros(1, [("x", "f4"), ("y", "f4")]), [("x", "f4")], TypeError),
        (np.zeros(1, [("x", "f4", 3)]), [("x", "f4", 2)], ValueError),
    ],
)
def test_what_would_lose_something(values, name, error):
    with pytest.raises(error, match=r"Stream\.from_numpy"):
        Stream.from_numpy(values, name)


def test_doubles_do_not_pass_for_floats(k):
    doubles, stream = np.zeros(3), Stream(3)
    with pytest.raises(TypeError, match=r"'a'.*astype\(numpy.float32\)"):
        k.scale(1, doubles, stream)
    with pytest.raises(TypeError, match="'a': a stream of float is wanted, not one of double"):
        k.scale(1, Stream.from_numpy(doubles), stream)
    with pytest.raises(TypeError, match="'b': an output must hold float32, not float64"):
        k.scale(1, stream, doubles)
    with pytest.raises(TypeError, match="without loss"):
        stream[:] = doubles


@pytest.mark.parametrize("factor", [0.1, np.float64(0.1), np.float32(0.1), np.array(0.1)])
def test_a_constant_is_rounded(k, factor):
    b = floats(1)
    k.scale(factor, [1], b)
    assert_same(b, [np.float32(0.1)])


def test_constants_that_would_lose_something(k):
    a, vectors = Stream(1), Stream(1, "int3")
    for error, call in [
        (OverflowError, lambda: k.scale(1e39, a, a)),
        (TypeError, lambda: k.scale(1j, a, a)),
        (ValueError, lambda: k.scale((1,), a, a)),
        (TypeError, lambda: k.mirror(a, 1.5, a)),
        (OverflowError, lambda: k.mirror(a, 1 << 31, a)),
        (TypeError, lambda: k.shift((1, 2, 3.5), vectors, vectors)),
        (ValueError, lambda: k.shift((1, 2, 3, 4), vectors, vectors)),
    ]:
        with pytest.raises(error, match="kernel '"):
            call()
