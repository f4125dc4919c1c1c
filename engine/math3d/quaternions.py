"""Rotations as xyzw unit quaternions, over the last axis."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.kernel import Array
from engine.math3d.ufuncs import FOUR, THREE, ufuncs
from engine.math3d.vectors import bearing, floats, length


def multiply(a: ArrayLike, b: ArrayLike) -> Array:
    """The rotation that does `b`, then `a`."""
    return ufuncs().multiply(a, b, FOUR)


def conjugate(q: ArrayLike) -> Array:
    """The rotation that undoes `q`."""
    return floats(q) * (-1.0, -1.0, -1.0, 1.0)


def rotate(q: ArrayLike, v: ArrayLike) -> Array:
    """`v` turned by `q`: from the object's own frame into the world's."""
    return ufuncs().rotate(q, v, 1.0, FOUR, THREE)


def unrotate(q: ArrayLike, v: ArrayLike) -> Array:
    """`v` turned back by `q`: from the world's frame into the object's own."""
    return ufuncs().rotate(q, v, -1.0, FOUR, THREE)


def forward(q: ArrayLike) -> Array:
    """Where the nose (-Z) points."""
    return rotate(q, (0.0, 0.0, -1.0))


def right(q: ArrayLike) -> Array:
    """Where the right side (+X) points."""
    return rotate(q, (1.0, 0.0, 0.0))


def up(q: ArrayLike) -> Array:
    """Where the top (+Y) points."""
    return rotate(q, (0.0, 1.0, 0.0))


def heading(q: ArrayLike) -> Any:
    """The nose's angle about +Y, seen from above."""
    return bearing(forward(q))


def axis_angle(axis: ArrayLike, angle: ArrayLike) -> Array:
    """A right-handed turn of `angle` radians about `axis`."""
    return ufuncs().axis_angle(axis, angle, THREE, FOUR)


def euler(yaw: ArrayLike = 0.0, pitch: ArrayLike = 0.0, roll: ArrayLike = 0.0) -> Array:
    """Turn left by `yaw`, then raise the nose by `pitch`, then raise the right wing by `roll`."""
    return ufuncs().euler(yaw, pitch, roll, FOUR)


def from_rotation_vector(v: ArrayLike) -> Array:
    """A turn about `v` by as many radians as it is long."""
    return axis_angle(v, length(v))


def to_rotation_vector(q: ArrayLike) -> Array:
    """The axis of `q`, as long as its angle the short way round."""
    return turn_between((0.0, 0.0, 0.0, 1.0), q)


def turn(q: ArrayLike, by: ArrayLike) -> Array:
    """`q`, and then a turn about `by`, in the world's frame, of as many radians as that is long."""
    return ufuncs().turn(q, by, FOUR, THREE)


def turn_between(a: ArrayLike, b: ArrayLike) -> Array:
    """The shortest vector by which `turn` takes rotation `a` to `b`."""
    return ufuncs().turn_between(a, b, FOUR, THREE)


def turn_toward(rotations: ArrayLike, directions: ArrayLike, most: ArrayLike, share: ArrayLike = 1.0) -> Array:
    """Each rotation slerped a `share` of the shortest way to face its direction, by at most `most` radians.

    It never passes the goal, so it settles and never shakes. A zero direction leaves it as it is.
    """
    return ufuncs().turn_toward(rotations, directions, most, share, FOUR, THREE)


def angle_between(a: ArrayLike, b: ArrayLike) -> Any:
    """The smallest angle that turns rotation `a` into `b`."""
    return length(turn_between(a, b))


def slerp(a: ArrayLike, b: ArrayLike, t: ArrayLike) -> Array:
    """The unit quaternion a share `t` of the way from `a` to `b`, the short way round."""
    return ufuncs().slerp(a, b, t, FOUR)


def look_rotation(forward: ArrayLike, up: ArrayLike = (0, 1, 0)) -> Array:
    """The unit quaternion that turns -Z to `forward`, with its top as near to `up` as can be.

    Where the two are parallel, it is a pitch straight from level. A zero `forward` means -Z.
    """
    return ufuncs().look_rotation(forward, up, THREE, FOUR)


def to_matrix(q: ArrayLike) -> Array:
    """The 3x3 matrix `m` for which `m @ v` is `rotate(q, v)`."""
    return np.swapaxes(rotate(floats(q)[..., None, :], np.eye(3)), -1, -2)
