"""Lets a window go on answering while something is compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
_EVERY = 0.1  # seconds

_meanwhile: ContextVar[Callable[[str], object] | None] = ContextVar("meanwhile", default=None)


@contextmanager
def while_compiling(meanwhile: Callable[[str], object]) -> Iterator[None]:
    """Within the block, call `meanwhile` with the name of whatever is being compiled, ten times a second."""
    token = _meanwhile.set(meanwhile)
    try:
        yield
    finally:
        _meanwhile.reset(token)


def is_somebody_waiting() -> bool:
    """Whether a window would stand still while something is compiled."""
    return _meanwhile.get() is not None


def compiling(name: str, work: Callable[[], T]) -> T:
    if (meanwhile := _meanwhile.get()) is None:
        return work()
    from concurrent.futures import ThreadPoolExecutor, wait

    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(work)
        meanwhile(name)
        while wait([result], _EVERY).not_done:
            meanwhile(name)
    return result.result()
