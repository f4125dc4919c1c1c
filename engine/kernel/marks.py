"""Marks that tell the compiler of systems how it may treat a function or a method.

A function with no mark is compiled in place of its call, and a kernel with none is called.
"""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
Mark = Literal["pure", "steady", "settled", "lasting", "repeatable", "later", "in place", "uncompiled"]


def pure(function: F) -> F:
    """Mark a function that changes nothing. A system then has Python run it, and stays in machine code."""
    return _marked(function, "pure")


def steady(function: F) -> F:
    """It is pure, and its answer holds while no entity gains or loses a component. It is asked once for each run."""
    return _marked(function, "steady")


def settled(function: F) -> F:
    """It is steady, and its answer is the same in all the ticks and worlds of one game.

    Where its arguments are not known beforehand, it is compiled as if it had no mark.
    """
    return _marked(function, "settled")


def lasting(function: F) -> F:
    """It takes a world alone, and gives an object that the world holds for good. It is asked once for each world."""
    return _marked(function, "lasting")


def repeatable(kernel: F) -> F:
    """Mark a kernel that, if it is called again, writes just the same. A system then need not undo what it writes."""
    return _marked(kernel, "repeatable")


def later(function: F) -> F:
    """Mark a function that returns nothing, and that can wait until a compiled system has done the present entity."""
    return _marked(function, "later")


def in_place(kernel: F) -> F:
    """Mark a small kernel whose Python means just what numba makes of it. Systems compile it in place."""
    return _marked(kernel, "in place")


def uncompiled(function: F) -> F:
    """Mark a long helper that systems seldom call. A turn that calls it runs as Python, and compiling is quicker."""
    return _marked(function, "uncompiled")


def mark_of(function: object) -> Mark | None:
    return getattr(function, "_mark", None) if callable(function) else None


def _marked(function: F, mark: Mark) -> F:
    function._mark = mark  # type: ignore[attr-defined]
    return function
