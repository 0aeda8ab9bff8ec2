import copy
import pickle
import re

import numpy as np
import pytest

import brook
from brook import Stream
from support import assert_same, floats

PARTICLE = np.dtype(
    {
        "names": ["kind", "mass", "position", "range"],
        "formats": ["i1", "f8", ("f4", 3), [("low", "i2"), ("high", "i2", 2)]],
        "offsets": [0, 8, 16, 28],
        "itemsize": 40,
    }
)


def test_streams(k):
    a, b = Stream.from_numpy(floats(3, 17)), Stream((3, 17), "float")
    assert k.scale(2.0, a, b) is None
    assert_same(b.numpy(), 2 * floats(3, 17))
    k.scale(3, b=b, a=a)
    assert_same(b.numpy(), 3 * floats(3, 17))


@pytest.mark.parametrize("source", [np.s_[:3, :4], np.s_[::2, ::-2], np.s_[1:4, 4:]], ids=str)
@pytest.mark.parametrize("order", "CF")
def test_strided_arrays(k, source, order):
    a, whole = floats(6, 8)[source], np.full((3, 8), -1, np.float32, order)
    wanted = whole.copy()
    wanted[:, 1::2] = 2 * a
    k.scale(2, a, whole[:, 1::2])
    assert_same(whole, wanted)


def test_odd_arrays(k):
    unaligned = np.zeros(13, np.uint8)[1:].view(np.float32)
    k.scale(2, np.frombuffer(floats(3).tobytes(), np.float32), unaligned)
    swapped = np.zeros(3, ">f4")
    k.scale(2, unaligned, swapped)
    assert_same(swapped, [0, 4, 8])
    k.scale(2, floats(0), floats(0))


@pytest.mark.once
@pytest.mark.parametrize("start", [1, 4, 13])
def test_large_outputs_that_start_within_a_cache_line(k, start):
    n = 3_000_001
    whole = np.full(n + 20, -1, np.float32)
    k.mirror(floats(n), n - 1, whole[start : start + n])
    assert np.array_equal(whole, np.r_[[-1] * start, floats(n)[::-1], [-1] * (20 - start)])

    a = np.arange(n - 1, dtype=np.int32).reshape(-1, 3)
    b = np.zeros_like(a)
    k.shift(1, a[start:], b[start:])
    assert np.array_equal(b[start:], a[start:] + 1)
    assert not b[:start].any()


@pytest.mark.parametrize("step", [1, 2])
def test_an_output_keeps_what_is_not_written(k, step):
    low, high = (np.full(3 * step, 9, np.float32)[::step] for _ in range(2))
    k.split([-1, 2, -3], low, high)
    assert_same([low, high], [[-1, 9, -3], [9, 2, 9]])
    bins = np.ones(3 * step, np.uint32)[::step]
    k.histogram(np.array([2, 0, 2, 200], np.uint8), bins)
    assert_same(bins, [2, 1, 3])


def test_inputs_are_read_as_they_were(k):
    n = 1000
    a = floats(n)
    k.scale(2, a, a)
    assert_same(a, 2 * floats(n))
    k.mirror(a, n - 1, a)
    assert_same(a, 2 * floats(n)[::-1])
    a = floats(n)
    k.scale(1, a[:-1], a[1:])
    assert_same(a[1:], floats(n - 1))


def test_outputs_may_interleave_but_not_overlap(k):
    both = np.zeros(4, np.float32)
    k.split([-1, 2], both[::2], both[1::2])
    assert_same(both, [-1, 0, 0, 2])
    with pytest.raises(ValueError, match="'high': the array overlaps"):
        k.split([-1, 2], both[:2], both[1:3])


@pytest.mark.parametrize("by", [(1, 2, 3), [1, 2, 3], np.arange(1, 4), 5])
def test_vectors(k, by):
    a = np.arange(12, dtype=np.int32).reshape(4, 3)
    b = np.empty_like(a)
    k.shift(by, a, b)
    assert_same(b, a + by)


def test_structs_have_the_layout_of_c(k):
    assert k.dtype("Particle") == PARTICLE
    with pytest.raises(KeyError, match="Particle"):
        k.dtype("Planet")


@pytest.mark.parametrize(
    "other",
    [
        (7, 0.5, (1, 1, 1), (100, 0)),
        {"mass": 0.5, "kind": 7, "position": 1, "range": {"low": 100, "high": [0, 0]}},
        np.array([(7, 0.5, 1, (100, 0))], PARTICLE)[0],
    ],
)
def test_structs(k, other):
    packed = np.dtype([(name, PARTICLE[name]) for name in PARTICLE.names])
    p = np.array([(1, 2.0, (3, 4, 5), (6, (7, 8)))] * 2, packed)
    wanted = np.array([(7, 2.5, (4, 5, 6), (6, (7, 108)))] * 2, PARTICLE)
    stream = Stream(2, k.dtype("Particle"))
    k.merge(other, Stream.from_numpy(p), stream)
    assert (stream.numpy() == wanted).all()
    k.merge(other, p, p)
    assert (p.astype(PARTICLE) == wanted).all()


def test_another_struct_of_the_same_size_is_refused(k):
    impostor = Stream(1, [("values", "f8", 5)])
    with pytest.raises(TypeError, match=re.escape("not one of struct {double values[5]}")):
        k.merge((0, 0, 0, (0, 0)), impostor, Stream(1, PARTICLE))


@pytest.mark.parametrize("table", [floats(2, 3), floats(6), range(6)])
def test_sized_gathers_and_iterators(k, table):
    positions, b = Stream.iterator((2, 3), (0, 0), (3, 2)), Stream((2, 3))
    k.look_up(table, positions, b)
    assert_same(b, floats(2, 3))
    with pytest.raises(ValueError, match=re.escape("must be (2, 3), not (3, 2)")):
        k.look_up(floats(3, 2), positions, b)


def test_reductions(k):
    total = k.sum(Stream.from_numpy(floats(100)))
    assert (type(total), total) == (np.float32, 4950)
    assert k.sum(a=floats(10)[::3]) == 18
    assert_same(k.most([[1, 5, 3], [4, 2, -6]]), [4, 5, 3])

    rows, columns, alone = Stream((2, 1)), np.empty(3, np.float32), np.empty((), np.float32)
    for target in rows, columns, alone:
        assert k.sum(floats(2, 3), target) is None
    assert_same(rows, [[3], [12]])
    assert_same(columns, [3, 5, 7])
    assert alone == 15


@pytest.mark.parametrize("shape", [(), (1,), (3,), (2, 1), (1, 3), (1, 2, 3), (2, 3)])
def test_an_array_broadcasts(k, shape):
    a, b = np.full(shape, 10, np.float32).cumsum().reshape(shape), floats(2, 3)
    for result in np.empty((2, 3), np.float32), Stream((2, 3)):
        k.add(a, b, result)
        assert_same(result, (a + b).reshape(2, 3))


@pytest.mark.parametrize("shape", [(2,), (8,), (0,), (4, 2), (2, 2, 4)])
def test_only_a_stream_is_stretched_or_thinned(k, shape):
    for a in np.ones(shape, np.float32), np.ones(shape).tolist():
        for result in np.empty((2, 4), np.float32), Stream((2, 4)):
            with pytest.raises(ValueError, match=r"'a': .* does not broadcast to \(2, 4\)"):
                k.scale(1, a, result)
    result = np.empty(4, np.float32)
    k.scale(1, Stream.from_numpy(floats(2)), result)
    assert_same(result, [0, 0, 1, 1])


def test_inputs_broadcast_together_where_there_is_no_output(k):
    for by in np.int32([[1], [10]]), Stream.from_numpy(np.int32([[1], [10]])):
        bins = np.zeros(2, np.int32)
        k.weigh([0, 1, 1], by, bins)
        assert_same(bins, [11, 22])
    with pytest.raises(ValueError, match="does not broadcast"):
        k.weigh([0, 1, 1, 0], [1, 2], bins)
    with pytest.raises(ValueError, match="does not broadcast"):
        k.weigh(Stream(1, "int"), [1, 2], bins)


def test_the_shapes_of_written_arrays(k):
    with pytest.raises(ValueError, match=r"'high': the shape must be \(4,\)"):
        k.split(floats(4), floats(4), floats(2))
    with pytest.raises(ValueError, match="give it every axis"):
        k.sum(floats(2, 4), floats(2))


def test_vout_resizes_its_stream(k):
    found = Stream(0)
    k.positives([3, -1, 0, 4, 5], found)
    assert_same(found, [3, 4, 5])
    k.positives([-1], found)
    assert found.shape == (0,)
    with pytest.raises(TypeError, match="to be resized"):
        k.positives([1], floats(1))


def test_vout_knows_its_padding(k):
    found = Stream((1, 1))
    k.positives([[3, -1], [4, 5]], found)
    assert (found.size, found.pushed) == (4, 3)
    assert k.sum(found) == 12
    for twin in found.copy(), copy.deepcopy(found), pickle.loads(pickle.dumps(found)):
        assert (twin.pushed, k.sum(twin)) == (3, 12)


def test_reductions_of_terms(k):
    a, b = floats(300, 200) % 7, floats(200) % 5
    assert k.dot(a, b) == k.dot(b, a) == (a * b).sum(dtype=np.float64)
    assert k.dot(a[:0], b) == 0
    assert_same(brook.scan([[3, 4], [1, 2]], k.norms), np.float64([25, 30]))
    with pytest.raises(ValueError, match="does not broadcast"):
        k.dot(a, b[:100])


def test_scans(k):
    a = floats(2, 50)
    stream = brook.scan(Stream.from_numpy(a), k.sum)
    assert isinstance(stream, Stream)
    assert_same(stream, a.cumsum(axis=1))
    assert_same(brook.scan(a.T, k.sum), a.T.cumsum(axis=1))
    wanted = 10 + a.cumsum(axis=1) - a
    assert brook.scan(a, k.sum, a, first=10) is a
    assert_same(a, wanted)
    with pytest.raises(TypeError, match="must be a reduction"):
        brook.scan(a, k.scale)


def test_sorts():
    keys = np.random.default_rng(1).integers(0, 50, 300).astype(np.float32)
    order = keys.argsort(kind="stable")
    stream, positions = Stream.from_numpy(keys), Stream.from_numpy(range(300), "int")
    brook.sort(stream, positions)
    assert_same(stream, keys[order])
    assert_same(positions, order)

    table = np.column_stack([keys, floats(300, 3)])
    wanted = table[order]
    brook.sort(table[:, 0], table[:, 1:])
    assert_same(table, wanted)

    numbers = np.array([3, 1, 2], np.uint32)
    brook.sort(numbers)
    assert_same(numbers, [1, 2, 3])
    with pytest.raises(brook.RunError):
        brook.sort(keys, floats(5))
    with pytest.raises(TypeError, match="object"):
        brook.sort(keys, keys.astype(object))


def test_misfitting_arguments(k):
    a = Stream(4)
    for call in (
        lambda: k.scale(1, a),
        lambda: k.scale(1, a, a, a),
        lambda: k.scale(1, a, a=a),
        lambda: k.scale(1, a, c=a),
    ):
        with pytest.raises(TypeError, match=re.escape("scale(float k, float a<>, out float b<>)")):
            call()
    for arguments in (a, a, a), (1, 1, a), (1, None, a), (1, a, [0]), ("1", a, a), (None, a, a):
        with pytest.raises(TypeError, match="kernel 'scale', argument"):
            k.scale(*arguments)
    with pytest.raises(ValueError, match="read-only"):
        k.scale(1, a, np.broadcast_to(floats(1), 4))
    with pytest.raises(ValueError, match="at most 4"):
        k.scale(1, floats(1, 1, 1, 1, 1), a)
    with pytest.raises(AttributeError, match=r"no kernel 'scael'.*'scale'"):
        k.scael()


def test_a_masked_array_is_not_written(k):
    masked = np.ma.array(np.float32([3, 1, 2]), mask=[True, False, False])
    for write in brook.sort, lambda array: k.scale(2, floats(3), array):
        with pytest.raises(TypeError, match="mask"):
            write(masked)
    assert masked.tolist() == [None, 1, 2]


def test_a_field_named_mask_is_no_mask():
    records = np.rec.fromrecords([(1, 2)], dtype=[("mask", "i4"), ("bits", "i4")])
    assert Stream.from_numpy(records).numpy().tolist() == [(1, 2)]


def test_a_run_time_error_names_the_call_and_changes_nothing(k):
    target = floats(3)
    text = r"test_calls.py:\d+: error: kernel 'sum': target 'total' .* does not evenly divide"
    with pytest.raises(brook.RunError, match=text):
        k.sum(floats(4), target)
    assert_same(target, floats(3))
    assert k.sum(target) == 3


def test_a_failed_assert(k):
    with pytest.raises(brook.RunError, match=r"kernels.br:\d+: .*assertion 'a != 13' fails"):
        k.shout([13])
