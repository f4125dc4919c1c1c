"""Once-a-frame camera matrices. They are for row vectors (`point @ matrix`) and upload untransposed."""

import functools

import numpy as np
from numpy.typing import ArrayLike
from pyrr import matrix44

from engine.kernel import Array
from engine.math3d.quaternions import to_matrix


@functools.lru_cache(8)
def perspective(fov: float, aspect: float, near: float, far: float) -> Array:
    """A projection with a vertical field of view of `fov` degrees."""
    return matrix44.create_perspective_projection(fov, aspect, near, far, dtype=np.float64)


@functools.lru_cache(8)
def orthographic(height: float, aspect: float, near: float, far: float) -> Array:
    """A parallel projection that shows `height` metres from bottom to top."""
    x, y = height * aspect / 2, height / 2
    return matrix44.create_orthogonal_projection(-x, x, -y, y, near, far, dtype=np.float64)


def view(rotation: ArrayLike) -> Array:
    """The view of a camera at the origin: everything is drawn relative to the camera."""
    matrix = np.eye(4)
    matrix[:3, :3] = to_matrix(rotation)
    return matrix


def frustum_planes(view_projection: Array) -> Array:
    """Six rows (a, b, c, d), each giving the distance of a point inside that plane."""
    axes = view_projection.T
    planes = np.concatenate([axes[3] + axes[:3], axes[3] - axes[:3]])
    return np.ascontiguousarray(planes / np.linalg.norm(planes[:, :3], axis=1, keepdims=True))
