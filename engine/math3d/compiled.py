"""The same arithmetic on tuples, for use inside kernels, where a small array would cost an allocation."""

import math

from engine.kernel import Array, kernel
from engine.math3d.series import (
    acos,
    asin,
    atan,
    atan2,
    cbrt,
    cos,
    cosh,
    exp,
    expm1,
    hypot,
    log,
    log1p,
    log2,
    log10,
    power,
    sin,
    sinh,
    tan,
    tanh,
)

__all__ = [
    "NOSE",
    "ZERO",
    "Q",
    "V",
    "acos",
    "add",
    "along",
    "asin",
    "atan",
    "atan2",
    "bearing",
    "cbrt",
    "clip",
    "cos",
    "cosh",
    "cross",
    "dot",
    "euler",
    "exp",
    "expm1",
    "hypot",
    "intercept",
    "length",
    "limit",
    "log",
    "log1p",
    "log2",
    "log10",
    "multiply",
    "power",
    "put",
    "put_quat",
    "quat",
    "rotate",
    "scale",
    "sin",
    "sinh",
    "sub",
    "tan",
    "tanh",
    "turn",
    "turn_between",
    "unit",
    "unit_quat",
    "unrotate",
    "vec",
]  # fmt: skip

V = tuple[float, float, float]  # a vector
Q = tuple[float, float, float, float]  # a quaternion, in the order xyzw
ZERO = (0.0, 0.0, 0.0)  # the vector with no length
NOSE = (0.0, 0.0, -1.0)  # forward, in an entity's own frame


@kernel(lean=True)
def vec(column: Array, row: int) -> V:
    """The vector in a row of a column."""
    return column[row, 0], column[row, 1], column[row, 2]


@kernel(lean=True)
def quat(column: Array, row: int) -> Q:
    """The quaternion in a row of a column."""
    return column[row, 0], column[row, 1], column[row, 2], column[row, 3]


@kernel(lean=True)
def put(column: Array, row: int, v: V) -> None:
    """Write a vector into a row of a column."""
    column[row, 0], column[row, 1], column[row, 2] = v


@kernel(lean=True)
def put_quat(column: Array, row: int, q: Q) -> None:
    """Write a quaternion into a row of a column."""
    column[row, 0], column[row, 1], column[row, 2], column[row, 3] = q


@kernel(lean=True)
def add(a: V, b: V) -> V:
    """a + b"""
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@kernel(lean=True)
def sub(a: V, b: V) -> V:
    """a - b"""
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel(lean=True)
def scale(a: V, k: float) -> V:
    """a * k"""
    return a[0] * k, a[1] * k, a[2] * k


@kernel(lean=True)
def along(a: V, b: V, k: float) -> V:
    """a + b * k"""
    return a[0] + b[0] * k, a[1] + b[1] * k, a[2] + b[2] * k


@kernel(lean=True)
def dot(a: V, b: V) -> float:
    """The dot product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel(lean=True)
def cross(a: V, b: V) -> V:
    """The cross product."""
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel(lean=True)
def length(a: V) -> float:
    """The length of a vector."""
    return math.sqrt(dot(a, a))


@kernel(lean=True)
def unit(a: V) -> V:
    """The vector at length 1; zero stays zero."""
    return scale(a, 1.0 / max(length(a), 1e-300))


@kernel(lean=True)
def limit(a: V, most: float) -> V:
    """The vector, shortened if it is longer than `most`."""
    size = length(a)
    return scale(a, most / size) if size > most else a


@kernel(lean=True)
def rotate(q: Q, v: V) -> V:
    """The vector, turned by `q`."""
    axis = (q[0], q[1], q[2])
    twice = scale(cross(axis, v), 2.0)
    return add(along(v, twice, q[3]), cross(axis, twice))


@kernel(lean=True)
def unrotate(q: Q, v: V) -> V:
    """The vector, turned by the opposite of `q`."""
    return rotate((-q[0], -q[1], -q[2], q[3]), v)


@kernel(lean=True)
def multiply(a: Q, b: Q) -> Q:
    """The rotation `b`, and then `a`."""
    return (
        a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
        a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
        a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
        a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
    )


@kernel(lean=True)
def unit_quat(q: Q) -> Q:
    """The quaternion at length 1."""
    square = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]
    if abs(square - 1.0) < 1e-14:  # as near as rounding lets it stay
        return q
    k = 1.0 / math.sqrt(square)
    return q[0] * k, q[1] * k, q[2] * k, q[3] * k


@kernel
def turn(q: Q, by: V) -> Q:
    """`q`, then a turn by the world-frame rotation vector `by`."""
    square = dot(by, by)
    if square == 0.0:
        return q
    if square < 1e-4:  # as in most ticks; the series of the last case need no root and no division
        k, w = 0.5 - square * (1 / 48 - square * (1 / 3840)), 1.0 - square * (1 / 8 - square * (1 / 384))
    elif square < 0.01:
        k = 0.5 - square * (1 / 48 - square * (1 / 3840 - square * (1 / 645120 - square * (1 / 185794560))))
        w = 1.0 - square * (1 / 8 - square * (1 / 384 - square * (1 / 46080 - square * (1 / 10321920))))
    else:
        angle = math.sqrt(square)
        k, w = sin(angle / 2) / angle, cos(angle / 2)
    return unit_quat(multiply((by[0] * k, by[1] * k, by[2] * k, w), q))


@kernel(lean=True)
def turn_between(a: Q, b: Q) -> V:
    """The shortest world-frame rotation vector by which `turn` takes `a` to `b`."""
    x, y, z, w = multiply(b, (-a[0], -a[1], -a[2], a[3]))
    return scale(unit((x, y, z)), math.copysign(2 * atan2(length((x, y, z)), abs(w)), w))


@kernel
def turned_toward(facing: Q, goal: V, most: float, share: float) -> Q:
    """`turn_toward` for one rotation, within a kernel."""
    nose = rotate(facing, NOSE)
    axis = cross(nose, goal)
    angle = atan2(length(axis), dot(nose, goal)) if goal != ZERO else 0.0
    if angle > math.pi - 1e-6:  # dead astern: go over the top
        axis = rotate(facing, (1.0, 0.0, 0.0))
    return turn(facing, scale(unit(axis), min(angle * share, most)))


@kernel
def euler(yaw: float, pitch: float, roll: float) -> Q:
    """The rotation with these angles. Positive yaw is left, and positive pitch is up."""
    sy, sp, sr = sin(yaw / 2), sin(pitch / 2), sin(roll / 2)
    cy, cp, cr = cos(yaw / 2), cos(pitch / 2), cos(roll / 2)
    x, y = cy * sp * cr + sy * cp * sr, sy * cp * cr - cy * sp * sr
    return x, y, cy * cp * sr - sy * sp * cr, cy * cp * cr + sy * sp * sr


@kernel(lean=True)
def bearing(direction: V) -> float:
    """The yaw that faces a direction."""
    return atan2(-direction[0], -direction[2])


@kernel(lean=True)
def clip(value: float, low: float, high: float) -> float:
    """The value, held between `low` and `high`."""
    return min(max(value, low), high)


@kernel(lean=True)
def time_to_meet(a: float, b: float, c: float) -> float:
    """The first root from 0 up of a t² + 2 b t + c, or 0 if there is none."""
    square = b * b - a * c
    divisor = math.sqrt(square) - b if square >= 0.0 else 0.0  # this form survives a == 0
    return c / divisor if divisor > 1e-12 else 0.0


@kernel(lean=True)
def intercept(offset: V, velocity: V, speed: float) -> V:
    """Where a shot at `speed` meets a target at `offset` with this velocity; or `offset`, if it never can."""
    time = time_to_meet(dot(velocity, velocity) - speed * speed, dot(offset, velocity), dot(offset, offset))
    return along(offset, velocity, time)
