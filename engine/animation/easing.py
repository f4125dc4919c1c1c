"""The usual easing curves. Each runs from 0 to 1 as its argument does."""

import math
from collections.abc import Callable

from engine import math3d
from engine.errors import EngineError, suggest


def _bounce(t: float) -> float:
    """The height of a ball that falls and bounces three times, each a quarter as high, played backward."""
    for width, height in ((1 / 11, 1 / 64), (2 / 11, 1 / 16), (4 / 11, 1 / 4)):
        if t < width:
            return 4 * height * t * (width - t) / (width * width)
        t -= width
    return t * (8 / 11 - t) * 121 / 16


_OVERSHOOT = 1.70158  # takes "back" a tenth past its end
_INWARD: dict[str, Callable[[float], float]] = {
    "sine": lambda t: 1 - math3d.cos(t * math.pi / 2),
    "quad": lambda t: t * t,
    "cubic": lambda t: t * t * t,
    "quart": lambda t: t * t * t * t,
    "quint": lambda t: t * t * t * t * t,
    "expo": lambda t: math3d.power(2.0, 10 * t - 10),
    "circ": lambda t: 1 - math.sqrt(1 - t * t),
    "back": lambda t: t * t * ((_OVERSHOOT + 1) * t - _OVERSHOOT),
    "elastic": lambda t: math3d.power(2.0, 10 * t - 10) * math3d.cos((1 - t) * 20 * math.pi / 3),
    "bounce": _bounce,
}
# The names of the curves that a tween can follow.
EASINGS = ("linear", *(f"{way}_{curve}" for curve in _INWARD for way in ("in", "out", "in_out")))


def eased(easing: str, t: float) -> float:
    """The share of the way that one of `EASINGS`, such as "out_back", has come at a share `t` of the time."""
    if easing not in EASINGS:
        raise EngineError(f"unknown easing {easing!r}: {suggest(easing, EASINGS)}")
    if easing == "linear" or not 0 < t < 1:
        return min(max(t, 0.0), 1.0)
    way, _, name = easing.rpartition("_")
    curve = _INWARD[name]
    if way == "in_out":
        return float(curve(2 * t) / 2 if t < 0.5 else 1 - curve(2 - 2 * t) / 2)
    return float(curve(t) if way == "in" else 1 - curve(1 - t))
