"""A kernel does what its function does, whatever it is given and whatever it returns."""

import gc
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pytest

from engine.kernel import kernel, kernels
from engine.kernel.signatures import TupleType, accepts, joined, parsed, type_of
from engine.kernel.waiting import while_compiling


class Pair(NamedTuple):
    numbers: np.ndarray
    count: int


@kernel
def same(thing):
    return thing


@kernel
def total(numbers, start=0.0):
    for number in numbers.flat:
        start += number
    return start


def ran_without_numbas_dispatcher(function):
    return "_otherwise" not in vars(function)


def test_each_kind_of_value_comes_back_as_it_went_in():
    for value in (3, -(2**63), 2.5, True, None, (1, (2.0, False)), ()):
        assert repr(same(value)) == repr(value)
    scalars = np.int8(-3), np.uint64(2**64 - 1), np.float32(0.5), np.bool_(True), np.int64(7)
    assert same(scalars) == (-3, 2**64 - 1, 0.5, True, 7)
    back = same(Pair(np.arange(3, dtype=np.int32), 4))
    assert (type(back), back.numbers.dtype, back.numbers.tolist(), back.count) == (Pair, np.int32, [0, 1, 2], 4)
    assert ran_without_numbas_dispatcher(same)


def test_arrays_of_any_layout_are_read_right_and_keywords_work():
    grid = np.arange(24.0).reshape(4, 6)
    locked = np.broadcast_to(2.0, (4, 6))
    for numbers in (grid, grid.T, grid[::-2, 1::2], locked, grid.astype(np.uint8), grid[:0], grid):
        assert total(numbers) == numbers.sum()
    assert total(start=1.0, numbers=grid) == 277 and ran_without_numbas_dispatcher(total)


def test_an_array_that_is_read_only_is_not_written_to():
    @kernel
    def clear(numbers):
        numbers[0] = 0

    clear(numbers := np.ones(2))
    numbers[0], numbers.flags.writeable = 1, False
    with pytest.raises(Exception, match="readonly"):
        clear(numbers)
    assert numbers[0] == 1


def test_a_returned_array_keeps_its_memory_and_no_more():
    @kernel
    def parts(given):
        made = np.arange(6.0).reshape(2, 3)
        return made, made[1], given[1:]

    given = np.arange(4.0)
    watched, (made, row, view) = weakref.ref(given), parts(given)
    made[1, 0] = 9
    del given, made
    gc.collect()
    filler = [np.full(6, -1.0) for _ in range(100)]
    assert (row.tolist(), view.tolist(), len(filler)) == ([9, 4, 5], [1, 2, 3], 100) and watched() is not None
    del view
    assert watched() is None
    numbers = np.zeros(2)
    before = sys.getrefcount(numbers), sys.getrefcount(None)
    for _ in range(1000):
        parts(numbers), same(None)
    assert sys.getrefcount(numbers) == before[0] and abs(sys.getrefcount(None) - before[1]) < 100


@kernel
def counted_from(first, count):
    scratch = np.full(count, first)
    return scratch + np.arange(count)


def test_no_two_living_arrays_share_a_block_that_is_used_again():
    rng, living = np.random.default_rng(0), {}
    edges = [max((1 << power) // 8 - 14 + step, 0) for power in range(7, 19) for step in (-1, 0, 1)]
    for number in range(3000):
        living[number] = counted_from(number, int(rng.choice(edges)))
        if rng.random() < 0.01:
            assert all(np.array_equal(one, np.arange(len(one)) + first) for first, one in living.items())
            living = {first: one for first, one in living.items() if rng.random() < 0.2}


def test_what_a_kernel_raises_is_raised():
    @kernel
    def strict(number):
        if number < 0:
            raise ValueError("it is negative")
        if number > 9:
            raise IndexError(f"{number} is too large")
        return np.zeros(number - 1)

    for number, error, words in (
        (-1, ValueError, "it is negative"),
        (10, IndexError, "strict"),
        (0, ValueError, "dimen"),
    ):
        with pytest.raises(error, match=words):
            strict(number)
    assert len(strict(3)) == 2


def test_what_needs_numbas_own_runtime_still_works():
    @kernel
    def drawn(weights):
        np.random.seed(1)  # noqa: NPY002
        return [weight * np.random.random() for weight in weights]  # noqa: NPY002

    assert (
        drawn(np.array([0.0, 0.0])) == [0, 0] and same("text") == "text" and total(np.ones(2, ">f8").astype("f8")) == 2
    )


def test_with_no_numba_and_no_code_it_runs_as_python(monkeypatch):
    @kernel
    def halved(number):
        return number / 2.0625

    monkeypatch.setattr(kernels, "_has_numba", lambda: False)
    with pytest.warns(UserWarning, match="runs as Python"):
        assert halved(4.125) == 2


def test_a_window_is_kept_answering_while_one_compiles():
    @kernel
    def fresh(number):
        return number + 0.4375

    calls = []
    with while_compiling(lambda name: calls.append((name, threading.current_thread()))):
        assert fresh(1.0) == 1.4375
    assert set(calls) == {("fresh", threading.current_thread())}


def test_threads_that_make_the_first_call_together_share_one_code():
    @kernel(threads=True)
    def raced(number):
        return number + 0.8125

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(raced, [1.0, 2.0, 3.0, 4.0])) == [1.8125, 2.8125, 3.8125, 4.8125]
    assert "_otherwise" not in vars(raced)


def test_a_signature_is_read_as_it_is_written_and_accepts_what_is_narrower():
    loose, tight = (
        TupleType("", (type_of(Pair(numbers, 1)), type_of((None, 1.0))))
        for numbers in (np.broadcast_to(1.0, (2, 2)), np.ones((2, 2)))
    )
    assert str(tight) == f"({__name__}:Pair(float64[:, ::1], int64), (None, float64))"
    assert parsed(str(loose)) == loose and parsed(str(tight)) == tight
    assert accepts(loose, tight) and not accepts(tight, loose) and joined(loose, tight) is None
