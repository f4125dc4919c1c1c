"""A pose as a file has it, and as a handle has it."""

import math
from typing import Any

import numpy as np

from engine import math3d
from engine.kernel import Array
from engine.scene import Transform


def plain(numbers: Any, places: int = 4) -> list[float | int]:
    """Rounded, and with no decimal point where none is needed."""
    return [int(one) if one.is_integer() else one for one in np.round(np.asarray(numbers, float), places).tolist()]


def angles_of(rotation: Array) -> list[float | int]:
    """The degrees of yaw, pitch and roll that give this rotation."""
    m = math3d.to_matrix(rotation)
    pitch = math.asin(min(max(-m[1, 2], -1), 1))
    if abs(m[1, 2]) > 1 - 1e-9:  # straight up or down, where yaw and roll are one
        return plain(np.degrees([math.atan2(-m[2, 0], m[0, 0]), pitch, 0]), 3)
    return plain(np.degrees([math.atan2(m[0, 2], m[2, 2]), pitch, math.atan2(m[1, 0], m[1, 1])]), 3)


def within(parent: Transform, pose: Transform) -> Transform:
    """The pose in the parent's own frame."""
    scale = np.where(parent.scale == 0, 1, parent.scale)
    position = math3d.unrotate(parent.rotation, pose.position - parent.position) / scale
    return Transform(position, math3d.multiply(math3d.conjugate(parent.rotation), pose.rotation), pose.scale / scale)


def matrix_of(pose: Transform) -> Array:
    """Its rows are the three axes, scaled, and the position. Mirroring is left out."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[3, :3] = (math3d.to_matrix(pose.rotation) * np.abs(pose.scale)).T, pose.position
    return matrix


def pose_of(matrix: Array) -> Transform:
    return Transform(matrix[3, :3], math3d.look_rotation(-matrix[2, :3], matrix[1, :3]), math3d.length(matrix[:3, :3]))


def moved_with(pose: Transform, before: Transform, after: Transform) -> Transform:
    """As if it were fixed to a handle that has gone from `before` to `after`."""
    turn, growth = math3d.multiply(after.rotation, math3d.conjugate(before.rotation)), after.scale / before.scale
    offset = math3d.rotate(after.rotation, math3d.unrotate(before.rotation, pose.position - before.position) * growth)
    return Transform(after.position + offset, math3d.multiply(turn, pose.rotation), pose.scale * growth)
