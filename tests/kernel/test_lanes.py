"""Lanes in machine code give what numpy gives for the same lines."""

import numpy as np
import pytest

from engine.kernel import kernel, lanes

ODD = [0.0, -0.0, np.inf, -np.inf, np.nan, 1e-30, -2.5, 2.5]


def floats(seed, *shape):
    return np.random.default_rng(seed).uniform(-100, 100, shape).astype(np.float32)


def wholes(seed, most, *shape):
    return np.random.default_rng(seed).integers(0, most, shape, np.int32)


def assert_alike(function, *arrays):
    own, numpys = ([array.copy() for array in arrays] for _ in range(2))
    with np.errstate(all="ignore"):
        assert function(*own) == function.py_func(*numpys)
    assert not all(np.array_equal(after, before, equal_nan=True) for after, before in zip(own, arrays))
    for ours, theirs in zip(own, numpys):
        np.testing.assert_array_equal(ours, theirs)


@kernel(lean=True)
def work_on_floats(first, second, out):
    a, b = lanes.load(first, 1), lanes.load(second, 0)
    total = a
    total = total + 0.1
    total *= b
    fine = lanes.doubles(a) * lanes.doubles(b) - lanes.doubles(a * b)
    results = (
        a + b, a - b, a * b, a / b, 3 - a, 1 / a, -a, abs(a), total, lanes.singles(fine),
        lanes.sqrt(a), lanes.floor(a), lanes.ceil(a), lanes.minimum(a, b), lanes.maximum(a, 2), lanes.maximum(2, a),
        lanes.where(a < b, a, 7), lanes.where((a >= 2.5) | ~(b <= 0), 0.5, b), lanes.spread(0.3),
    )  # fmt: skip
    for n, result in enumerate(results):
        lanes.store(out, 8 * n, result)
    return lanes.flags(a > b), lanes.flags(a == b), lanes.flags(a != b), lanes.flags(lanes.bits_of(a) < 0)


@pytest.mark.parametrize("seed", range(8))
def test_floats(seed):
    first, second = floats(seed, 9), floats(seed + 8, 8)
    if seed % 2:
        first[1:], second[:] = ODD, np.roll(ODD, seed // 2)
    assert_alike(work_on_floats, first, second, np.zeros(19 * 8, np.float32))


@kernel(lean=True)
def work_on_wholes(first, second, out):
    a, b = lanes.load(first, 0) - 500, lanes.load(second, 0)
    results = (
        a + b, 2 - a, a * b, a & b, a | 5, a ^ b, ~a, a << 3, a >> 2, lanes.minimum(a, b), lanes.maximum(a, 0),
        lanes.wholes(lanes.singles(a) * 0.37), lanes.counting() + lanes.spread(4), lanes.true_ones(a > b - 500)[0],
    )  # fmt: skip
    for n, result in enumerate(results):
        lanes.store(out, 8 * n, result)
    return lanes.flags((a < 0) & (b >= 300)), lanes.true_ones(a > b - 500)[1]


@pytest.mark.parametrize("seed", range(4))
def test_whole_numbers(seed):
    first, second, out = wholes(seed, 1000, 8), wholes(seed + 4, 1000, 8), np.zeros(14 * 8, np.int32)
    count = work_on_wholes(first, second, out)[1]
    assert out[-8:][:count].tolist() == np.flatnonzero(first > second).tolist()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lanes, "true_ones", lanes.true_ones.py_func)
        assert_alike(work_on_wholes, first, second, out * 0)


@kernel(lean=True)
def move_rows(table, places, column, out):
    rows = lanes.load(places, 0)
    lanes.store_rows(out, 1, 2, lanes.gather_rows(table, rows, 3))
    a, b, c, d = lanes.load_rows(table, 5, 1)
    lanes.store_rows(out, 9, 0, (d, a, lanes.gather(column, rows), b + c))


@pytest.mark.parametrize("table", [floats(0, 20, 7), wholes(0, 99, 20, 9)])
def test_rows(table):
    assert_alike(move_rows, table, wholes(1, 20, 8), table[:, 0].copy(), np.zeros((18, 6), table.dtype))


@kernel(lean=True)
def read_past_the_end(numbers, truths, out):
    for first in range(14):
        found = lanes.load_or_zeros(numbers[:11], first) + lanes.singles(lanes.load_or_zeros(truths[:9], first))
        lanes.store(out, 8 * first, found)
    return lanes.total(lanes.load(numbers, 3))


def test_there_are_zeros_past_the_end():
    truths = wholes(0, 4, 30) > 0
    assert_alike(read_past_the_end, floats(0, 30), truths, np.zeros(14 * 8, np.float32))


@pytest.mark.parametrize("numbers", [np.zeros(8), np.zeros(16, np.float32)[::2], np.zeros((1, 8), np.float32)])
def test_an_array_that_does_not_hold_lanes_is_refused(numbers):
    @kernel(lean=True)
    def any_positive(numbers):
        return lanes.flags(lanes.load(numbers, 0) > 0)

    with pytest.raises(Exception, match="No implementation"):
        any_positive(numbers)
