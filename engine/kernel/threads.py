"""Shares a large loop among the processor's cores."""

import functools
import itertools
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from engine.errors import EngineError

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

T = TypeVar("T")
VARIABLE = "CENTARI_THREADS"
_MOST = 8  # beyond this, memory sets the pace


@functools.cache
def thread_count() -> int:
    if given := os.environ.get(VARIABLE, "").strip():
        if not given.isdecimal() or not 1 <= int(given) <= 256:
            raise EngineError(f"{VARIABLE} must be a whole number from 1 to 256, not {given!r}")
        return int(given)
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, _MOST)


@functools.cache
def _pool() -> "ThreadPoolExecutor":
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(max(thread_count() - 1, 1), "centari")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child has none of its parent's threads


def behind(work: Callable[..., T], *arguments: Any) -> "Future[T]":
    """Start it on another thread."""
    return _pool().submit(work, *arguments)


def in_parallel(work: Callable[[slice], T], count: int, least: int = 2048) -> list[T]:
    """Call `work` with slices that cover `range(count)`, each at least `least` long, and return its results in order.

    The results are the same on any number of cores as long as no slice reads what another writes.
    """
    if count < 2 * least or (parts := min(thread_count(), count // least)) == 1:
        return [work(slice(0, count))]
    first, *others = itertools.starmap(slice, itertools.pairwise(count * n // parts for n in range(parts + 1)))
    waiting = [_pool().submit(work, part) for part in others]
    try:
        own = work(first)
    finally:
        results = [future.result() for future in waiting]
    return [own, *results]
