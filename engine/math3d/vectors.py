"""Vector and angle arithmetic over the last axis."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.kernel import Array
from engine.math3d.elementary import atan2, exp, normal
from engine.math3d.ufuncs import THREE, ufuncs

TINY = 1e-12


def floats(value: ArrayLike) -> Array:
    return np.asarray(value, dtype=np.float64)


def dot(a: ArrayLike, b: ArrayLike) -> Any:
    """The dot product."""
    return ufuncs().dot(a, b)


def cross(a: ArrayLike, b: ArrayLike) -> Array:
    """The cross product."""
    return ufuncs().cross(a, b, THREE)


def length(v: ArrayLike) -> Any:
    """The Euclidean length."""
    return ufuncs().length(v)


def normalize(v: ArrayLike) -> Array:
    """`v` at length one. A zero vector stays zero."""
    return ufuncs().resize(v, 1.0, 1.0)


def clamp_length(v: ArrayLike, limit: ArrayLike) -> Array:
    """`v`, shortened to `limit` where it is longer."""
    return ufuncs().resize(v, 0.0, limit)


def approach(value: ArrayLike, goal: ArrayLike, step: ArrayLike) -> Any:
    """`value` moved toward `goal` by at most `step`, number by number."""
    value, step = floats(value), floats(step)
    return value + np.minimum(np.maximum(floats(goal) - value, -step), step)


def ease(lag: ArrayLike, dt: float) -> Any:
    """The share of a gap to close in `dt`, so that 63% of it closes in `lag` seconds at any rate."""
    return 1.0 - exp(-dt / np.maximum(floats(lag), TINY))


def wrap_angle(angle: ArrayLike) -> Any:
    """The same angle within [-pi, pi)."""
    return (floats(angle) + np.pi) % (2 * np.pi) - np.pi


def bearing(direction: ArrayLike) -> Any:
    """The heading that faces along `direction`, seen from above."""
    direction = floats(direction)
    return atan2(-direction[..., 0], -direction[..., 2])


def random_directions(rng: np.random.Generator, count: int) -> Array:
    """`count` unit vectors, spread evenly over the sphere."""
    return normalize(normal(rng, size=(count, 3)))


def intercept(offset: ArrayLike, velocity: ArrayLike, speed: ArrayLike) -> Array:
    """Where to aim so that a shot at `speed` meets a target at `offset` that moves at `velocity`.

    Both are relative to the shooter, as is the result. A target that cannot be caught is aimed at directly.
    """
    return ufuncs().intercept(offset, velocity, speed)
