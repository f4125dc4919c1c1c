"""Marks that tell the compiler of systems how it may treat one of the engine's functions or methods.

A function with no mark is compiled in place of its call, and a kernel with none is called.
"""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
Mark = Literal["pure", "steady", "later", "in place", "uncompiled"]


def pure(function: F) -> F:
    """It changes nothing, so machine code may call it, and Python call it again if the entity bails out."""
    return _marked(function, "pure")


def steady(function: F) -> F:
    """It is pure, and its answer holds while no entity gains or loses a component. It is asked once for each run."""
    return _marked(function, "steady")


def later(function: F) -> F:
    """It gives nothing, and nothing in a tick depends on it, so it can wait until the entity is done."""
    return _marked(function, "later")


def in_place(kernel: F) -> F:
    """It is a small kernel whose Python means just what numba makes of it, so it is compiled in place of its calls."""
    return _marked(kernel, "in place")


def uncompiled(function: F) -> F:
    """Mark a long helper that systems seldom call. A turn that calls it runs as Python, and compiling is quicker."""
    return _marked(function, "uncompiled")


def mark_of(function: object) -> Mark | None:
    return getattr(function, "_mark", None) if callable(function) else None


def _marked(function: F, mark: Mark) -> F:
    function._mark = mark  # type: ignore[attr-defined]
    return function
