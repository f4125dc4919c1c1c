"""Keeps what seldom happens out of the systems' machine code, which then compiles in a fraction of the time."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def rare(function: Callable[P, T]) -> Callable[P, T]:
    """A system that calls it runs as Python for that turn, since the compiler does not look into a `partial`."""
    return functools.update_wrapper(functools.partial(function), function)
