"""The commonest operations as compiled numpy ufuncs, which broadcast as usual.

A turn of one vector is a dozen numpy calls and takes ten times as long as one of these, and most columns in a
game are that short. An argument named for a size is there only to make numpy check, or make, an axis that long.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from engine.kernel import Array, kernel
from engine.kernel.kernels import Export
from engine.math3d import compiled as m
from engine.math3d.series import FUNCTIONS, evaluate

TINY = 1e-12
THREE, FOUR = np.zeros(3), np.zeros(4)


def _elementary(which: float, x: float, y: float, out: Array) -> None:
    out[0] = evaluate(int(which), x, y)


def _dot(a: Array, b: Array, out: Array) -> None:
    total = 0.0
    for n in range(len(a)):
        total += a[n] * b[n]
    out[0] = total


def _length(v: Array, out: Array) -> None:
    square = 0.0
    for n in range(len(v)):
        square += v[n] * v[n]
    out[0] = math.sqrt(square)


def _resize(v: Array, least: float, most: float, out: Array) -> None:
    square = 0.0
    for n in range(len(v)):
        square += v[n] * v[n]
    size = math.sqrt(square)
    gain = min(max(size, least), most) / size if size > 0.0 else 0.0
    for n in range(len(v)):
        out[n] = v[n] * gain


def _cross(a: Array, b: Array, three: Array, out: Array) -> None:
    out[0], out[1], out[2] = m.cross((a[0], a[1], a[2]), (b[0], b[1], b[2]))


def _rotate(q: Array, v: Array, way: float, four: Array, three: Array, out: Array) -> None:
    out[0], out[1], out[2] = m.rotate((q[0], q[1], q[2], q[3] * way), (v[0], v[1], v[2]))


def _multiply(a: Array, b: Array, four: Array, out: Array) -> None:
    out[0], out[1], out[2], out[3] = m.multiply((a[0], a[1], a[2], a[3]), (b[0], b[1], b[2], b[3]))


def _euler(yaw: float, pitch: float, roll: float, four: Array, out: Array) -> None:
    out[0], out[1], out[2], out[3] = m.euler(yaw, pitch, roll)


def _slerp(a: Array, b: Array, t: float, four: Array, out: Array) -> None:
    start, end = (a[0], a[1], a[2], a[3]), (b[0], b[1], b[2], b[3])
    turned = m.turn(start, m.scale(m.turn_between(start, end), t)) if t and start != end else start
    out[0], out[1], out[2], out[3] = m.unit_quat(turned)


def _turn(q: Array, by: Array, four: Array, three: Array, out: Array) -> None:
    out[0], out[1], out[2], out[3] = m.turn((q[0], q[1], q[2], q[3]), (by[0], by[1], by[2]))


def _turn_between(a: Array, b: Array, four: Array, three: Array, out: Array) -> None:
    out[0], out[1], out[2] = m.turn_between((a[0], a[1], a[2], a[3]), (b[0], b[1], b[2], b[3]))


def _turn_toward(q: Array, goal: Array, most: float, share: float, four: Array, three: Array, out: Array) -> None:
    out[0], out[1], out[2], out[3] = m.turned_toward((q[0], q[1], q[2], q[3]), (goal[0], goal[1], goal[2]), most, share)


@kernel(lean=True)
def _normalized(v: m.V) -> m.V:
    """To the bit as `_resize` gives it."""
    size = m.length(v)
    return m.scale(v, 1.0 / size if size > 0.0 else 0.0)


def _axis_angle(axis: Array, angle: float, three: Array, four: Array, out: Array) -> None:
    out[0], out[1], out[2] = m.scale(_normalized((axis[0], axis[1], axis[2])), m.sin(angle / 2))
    out[3] = m.cos(angle / 2)


def _look_rotation(forward: Array, up: Array, three: Array, four: Array, out: Array) -> None:
    nose = _normalized((forward[0], forward[1], forward[2]))
    level = m.hypot(nose[0], nose[2])
    aimed = m.euler(m.bearing(nose) if level > TINY else 0.0, m.atan2(nose[1], level), 0.0)
    top = m.rotate((aimed[0], aimed[1], aimed[2], -aimed[3]), _normalized((up[0], up[1], up[2])))
    roll = m.atan2(-top[0], top[1]) if m.hypot(top[0], top[1]) > 1e-9 else 0.0
    out[0], out[1], out[2], out[3] = m.multiply(aimed, m.euler(0.0, 0.0, roll))


def _bearing(direction: Array, three: Array, out: Array) -> None:
    out[0] = m.bearing((direction[0], direction[1], direction[2]))


def _approach(value: float, goal: float, step: float, out: Array) -> None:
    gap = goal - value
    gap = -step if gap < -step or math.isnan(step) else gap
    out[0] = value + (step if gap > step else gap)


def _ease(lag: float, dt: float, out: Array) -> None:
    out[0] = 1.0 - m.exp(-dt / (TINY if lag < TINY else lag))


def _wrap_angle(angle: float, out: Array) -> None:
    out[0] = (angle + math.pi) % (2 * math.pi) - math.pi


def _intercept(offset: Array, velocity: Array, speed: float, out: Array) -> None:
    a = b = c = 0.0
    for n in range(len(offset)):
        a, b, c = a + velocity[n] * velocity[n], b + offset[n] * velocity[n], c + offset[n] * offset[n]
    time = m.time_to_meet(a - speed * speed, b, c)
    for n in range(len(offset)):
        out[n] = offset[n] + velocity[n] * time


LAYOUTS: dict[Callable[..., None], str] = {
    _elementary: "(),(),()->()",
    _dot: "(n),(n)->()",
    _length: "(n)->()",
    _resize: "(n),(),()->(n)",
    _cross: "(v),(v),(v)->(v)",
    _rotate: "(q),(v),(),(q),(v)->(v)",
    _multiply: "(q),(q),(q)->(q)",
    _euler: "(),(),(),(q)->(q)",
    _axis_angle: "(v),(),(v),(q)->(q)",
    _look_rotation: "(v),(v),(v),(q)->(q)",
    _bearing: "(v),(v)->()",
    _approach: "(),(),()->()",
    _ease: "(),()->()",
    _wrap_angle: "()->()",
    _intercept: "(n),(n),()->(n)",
    _slerp: "(q),(q),(),(q)->(q)",
    _turn: "(q),(v),(q),(v)->(q)",
    _turn_between: "(q),(q),(q),(v)->(v)",
    _turn_toward: "(q),(v),(),(),(q),(v)->(q)",
}


EXPORTS = {function.__name__[1:]: Export(function, layout) for function, layout in LAYOUTS.items()}
ELEMENTARY = {function.__name__: Export(function) for function in FUNCTIONS}  # for compiled systems to call
EXPORTS |= ELEMENTARY


class _Ufuncs:
    """Each is loaded when it is first asked for."""

    def __getattr__(self, name: str) -> Any:
        if name not in EXPORTS:
            raise AttributeError(name)
        setattr(self, name, loaded := EXPORTS[name].ufunc())
        return loaded


@functools.cache
def ufuncs() -> _Ufuncs:
    """All of them, by name."""
    return _Ufuncs()
