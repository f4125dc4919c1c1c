"""Once-a-frame camera matrices. They are for row vectors (`point @ matrix`) and upload untransposed."""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike

from engine.kernel import Array
from engine.math3d.quaternions import to_matrix


@functools.lru_cache(8)
def perspective(fov: float, aspect: float, near: float, far: float) -> Array:
    """A projection with a vertical field of view of `fov` degrees."""
    zoom = 1 / math.tan(math.radians(fov) / 2)  # portable: ignore
    matrix = np.zeros((4, 4))
    matrix[0, 0], matrix[1, 1], matrix[2, 2] = zoom / aspect, zoom, (far + near) / (near - far)
    matrix[2, 3], matrix[3, 2] = -1.0, 2 * far * near / (near - far)
    return matrix


@functools.lru_cache(8)
def orthographic(height: float, aspect: float, near: float, far: float) -> Array:
    """A parallel projection that shows `height` metres from bottom to top."""
    matrix = np.diag([2 / (height * aspect), 2 / height, 2 / (near - far), 1.0])
    matrix[3, 2] = (far + near) / (near - far)
    return matrix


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
