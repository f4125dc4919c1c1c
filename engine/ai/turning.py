"""Turning a nose toward a direction by slerp. No step passes the goal, so it settles and never shakes."""

import math

import numpy as np
from numpy.typing import ArrayLike

from engine.kernel import Array, column, kernel
from engine.math3d import compiled as m


@kernel
def turned_toward(facing: m.Q, goal: m.V, most: float, share: float) -> m.Q:
    """`turn_toward` for one rotation, within a kernel."""
    nose = m.rotate(facing, m.NOSE)
    axis = m.cross(nose, goal)
    angle = m.atan2(m.length(axis), m.dot(nose, goal)) if goal != m.ZERO else 0.0
    if angle > math.pi - 1e-6:  # dead astern: go over the top
        axis = m.rotate(facing, (1.0, 0.0, 0.0))
    return m.turn(facing, m.scale(m.unit(axis), min(angle * share, most)))


@kernel
def _slerp_toward(rotations: Array, directions: Array, most: Array, shares: Array) -> None:
    for n in range(len(rotations)):
        m.put_quat(rotations, n, turned_toward(m.quat(rotations, n), m.vec(directions, n), most[n], shares[n]))


def turn_toward(rotations: ArrayLike, directions: ArrayLike, most: ArrayLike, share: ArrayLike = 1.0) -> Array:
    """Each rotation slerped a `share` of the shortest way to face its direction, by at most `most` radians.

    A zero direction leaves it as it is.
    """
    count = np.size(rotations) // 4
    turned = column(rotations, (count, 4))
    _slerp_toward(turned, column(directions, (count, 3)), column(most, (count,)), column(share, (count,)))
    return turned.reshape(np.shape(rotations))
