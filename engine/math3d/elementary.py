"""The elementary functions for a number or an array, with the same bits on every machine."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.math3d import series
from engine.math3d.ufuncs import ufuncs

_PLACES = {function: place for place, function in enumerate(series.FUNCTIONS)}
_PLAIN = (float, int)


def _apply(function: Any, x: Any, y: Any = 0.0) -> Any:
    if type(x) in _PLAIN and type(y) in _PLAIN:
        return series.evaluate(_PLACES[function], float(x), float(y))
    return ufuncs().elementary(_PLACES[function], x, y)


def sin(x: ArrayLike) -> Any:
    """The sine of an angle."""
    return _apply(series.sin, x)


def cos(x: ArrayLike) -> Any:
    """The cosine of an angle."""
    return _apply(series.cos, x)


def tan(x: ArrayLike) -> Any:
    """The tangent of an angle."""
    return _apply(series.tan, x)


def asin(x: ArrayLike) -> Any:
    """The angle, from -pi/2 to pi/2, that has this sine."""
    return _apply(series.asin, x)


def acos(x: ArrayLike) -> Any:
    """The angle, from 0 to pi, that has this cosine."""
    return _apply(series.acos, x)


def atan(x: ArrayLike) -> Any:
    """The angle, from -pi/2 to pi/2, that has this tangent."""
    return _apply(series.atan, x)


def exp(x: ArrayLike) -> Any:
    """e to the power of `x`."""
    return _apply(series.exp, x)


def expm1(x: ArrayLike) -> Any:
    """`exp(x) - 1`, accurate near zero."""
    return _apply(series.expm1, x)


def sinh(x: ArrayLike) -> Any:
    """The hyperbolic sine."""
    return _apply(series.sinh, x)


def cosh(x: ArrayLike) -> Any:
    """The hyperbolic cosine."""
    return _apply(series.cosh, x)


def tanh(x: ArrayLike) -> Any:
    """The hyperbolic tangent."""
    return _apply(series.tanh, x)


def log(x: ArrayLike) -> Any:
    """The natural logarithm."""
    return _apply(series.log, x)


def log2(x: ArrayLike) -> Any:
    """The logarithm to base 2."""
    return _apply(series.log2, x)


def log10(x: ArrayLike) -> Any:
    """The logarithm to base 10."""
    return _apply(series.log10, x)


def log1p(x: ArrayLike) -> Any:
    """`log(1 + x)`, accurate near zero."""
    return _apply(series.log1p, x)


def cbrt(x: ArrayLike) -> Any:
    """The cube root."""
    return _apply(series.cbrt, x)


def atan2(y: ArrayLike, x: ArrayLike) -> Any:
    """The angle, from -pi to pi, of the point (x, y)."""
    return _apply(series.atan2, y, x)


def power(x: ArrayLike, y: ArrayLike) -> Any:
    """`x` to the power of `y`."""
    return _apply(series.power, x, y)


def hypot(x: ArrayLike, y: ArrayLike) -> Any:
    """The distance of the point (x, y) from the origin."""
    return _apply(series.hypot, x, y)


def normal(rng: np.random.Generator, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Any = None) -> Any:
    """As `rng.normal`, whose rarest draws depend on the machine. `loc` is the mean, and `scale` the deviation."""
    if size is None and (np.ndim(loc) or np.ndim(scale)):
        size = np.broadcast_shapes(np.shape(loc), np.shape(scale))
    radius, angle = np.sqrt(-2 * log(1 - rng.random(size))), 2 * np.pi * rng.random(size)  # Box and Muller's way
    return loc + radius * cos(angle) * scale
