"""Vector and angle arithmetic over the last axis."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.kernel import Array, column
from engine.math3d.elementary import normal
from engine.math3d.ufuncs import THREE, ufuncs


def floats(value: ArrayLike) -> Array:
    return np.asarray(value, dtype=np.float64)


def three_floats(vector: Any) -> tuple[float, float, float]:
    """For a kernel. One number stands for all three."""
    try:
        x, y, z = vector
        return float(x), float(y), float(z)
    except (TypeError, ValueError):
        x, y, z = column(vector, (1, 3))[0].tolist()
        return x, y, z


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
    return ufuncs().approach(value, goal, step)


def ease(lag: ArrayLike, dt: float) -> Any:
    """The share of a gap to close in `dt`, so that 63% of it closes in `lag` seconds at any rate."""
    return ufuncs().ease(lag, dt)


def wrap_angle(angle: ArrayLike) -> Any:
    """The same angle within [-pi, pi)."""
    return ufuncs().wrap_angle(angle)


def bearing(direction: ArrayLike) -> Any:
    """The heading that faces along `direction`, seen from above."""
    return ufuncs().bearing(direction, THREE)


def random_directions(rng: np.random.Generator, count: int) -> Array:
    """`count` unit vectors, spread evenly over the sphere."""
    return normalize(normal(rng, size=(count, 3)))


def intercept(offset: ArrayLike, velocity: ArrayLike, speed: ArrayLike) -> Array:
    """Where to aim so that a shot at `speed` meets a target at `offset` that moves at `velocity`.

    Both are relative to the shooter, as is the result. A target that cannot be caught is aimed at directly.
    """
    return ufuncs().intercept(offset, velocity, speed)
