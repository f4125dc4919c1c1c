"""One camera's numbers for one frame."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL.Image import Image

from engine.content.mesh import to_linear
from engine.ecs import rgba
from engine.kernel import Array, column, kernel
from engine.math3d import compiled as m
from engine.math3d import matrices
from engine.scene import Camera, Transform

# Each run is its picture (None for plain colour), the picture's style, and its quads: (n, 4, 12).
Overlay = list[tuple[Image | None, str, Array]]
CLIP = "clip"  # the style of a run that is not drawn: the runs after it show only within its last quad


def light(color: Any) -> Array:
    """A Color as linear RGB, which is not to be changed."""
    return _linear(rgba(color)[:3])


_linear = functools.lru_cache(64)(to_linear)


@kernel(lean=True)
def _look(rotation: Array, projection: Array, numbers: Array) -> None:
    """Fill rows with the view's right, up and back; its matrix; and the six planes round what it sees."""
    turn = rotation[0], rotation[1], rotation[2], rotation[3]
    axes = numbers[:3]
    matrix = numbers[3:7]
    planes = numbers[7:]
    for n, axis in enumerate(((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))):
        m.put(axes, n, m.rotate(turn, axis))
    for k in range(4):
        for n in range(3):
            matrix[n, k] = axes[0, n] * projection[0, k] + axes[1, n] * projection[1, k] + axes[2, n] * projection[2, k]
        matrix[3, k] = projection[3, k]
    for n in range(6):
        for k in range(4):
            planes[n, k] = matrix[k, 3] + matrix[k, n % 3] * (1 if n < 3 else -1)
        size = m.length(m.vec(planes, n))
        for k in range(4):
            planes[n, k] /= size


@kernel(lean=True)
def in_view(planes: Array, offset: m.V, radius: float) -> bool:
    inside = True
    for n in range(6):
        inside &= m.dot(m.vec(planes, n), offset) + planes[n, 3] >= -radius
    return inside


@kernel(lean=True)
def _project(points: Array, eye: m.V, numbers: Array, area: m.Q, flat: Array, depth: Array) -> None:
    matrix = numbers[3:7]
    for n in range(len(points)):
        x, y, z = m.sub(m.vec(points, n), eye)
        across = x * matrix[0, 0] + y * matrix[1, 0] + z * matrix[2, 0] + matrix[3, 0]
        up = x * matrix[0, 1] + y * matrix[1, 1] + z * matrix[2, 1] + matrix[3, 1]
        w = x * matrix[0, 3] + y * matrix[1, 3] + z * matrix[2, 3] + matrix[3, 3]
        flat[n, 0] = area[0] + area[2] * (0.5 + 0.5 * across / max(abs(w), 1e-9))
        flat[n, 1] = area[1] + area[3] * (0.5 - 0.5 * up / max(abs(w), 1e-9))
        depth[n] = -m.dot((x, y, z), m.vec(numbers, 2))


@dataclass
class View:
    """One camera in one frame."""

    camera: Camera
    eye: Array
    rotation: Array
    pixels: tuple[int, int, int, int]  # left, top, width and height in the window
    now: float
    alpha: float  # how far through the last tick
    index: int = 0
    changes: dict[str, Any] | None = None  # of the Environment, for this camera

    def __post_init__(self) -> None:
        camera, aspect = self.camera, self.pixels[2] / self.pixels[3]
        if camera.height > 0:
            projection = matrices.orthographic(camera.height, aspect, camera.near, camera.far)
        else:
            projection = matrices.perspective(camera.fov, aspect, camera.near, camera.far)
        numbers = self._numbers = np.zeros((13, 4))
        _look(column(self.rotation, (4,)), column(projection, (4, 4)), numbers)
        self.right = numbers[0, :3]
        self.up = numbers[1, :3]
        self.forward = -numbers[2, :3]
        self.matrix, self.planes = numbers[3:7], numbers[7:]
        self.origin = float(self.eye[0]), float(self.eye[1]), float(self.eye[2])  # as kernels take it

    def cut_below(self, height: float) -> None:
        """Make a level plane its near one, so that nothing lower is drawn."""
        plane = np.array([0.0, 1.0, 0.0, self.eye[1] - height])
        clipped = np.linalg.solve(self.matrix, plane)
        corner = np.array([np.sign(clipped[0]), np.sign(clipped[1]), 1.0, 1.0])
        self.matrix[:, 2] = plane * (2 / (clipped @ corner)) - self.matrix[:, 3]
        self.planes[2] = plane

    def sees(self, offsets: Array, radii: Array) -> Array:
        """Which spheres, placed relative to the eye, reach into the view."""
        return (self.planes[:, :3] @ offsets.T + self.planes[:, 3:]).min(axis=0) >= -radii

    def project(self, points: Array, scale: float = 1.0) -> tuple[Array, Array]:
        """Pixels from the window's top left, and the distance ahead. Behind the eye, sides are kept true."""
        shape, (left, top, width, height) = np.shape(points)[:-1], self.pixels
        flat, depth = np.empty((*shape, 2)), np.empty(shape)
        area = left / scale, top / scale, width / scale, height / scale
        places = np.array(points, np.float64, order="C").reshape(-1, 3)
        _project(places, self.origin, self._numbers, area, flat.reshape(-1, 2), depth.reshape(-1))
        return flat, depth[()]

    def distance_at(self, depth: Array) -> Array:
        """How far ahead of the camera these values of a depth buffer are."""
        near, far = self.camera.near, self.camera.far
        return near + depth * (far - near) if self.camera.height > 0 else near * far / (far - depth * (far - near))

    def ray(self, pixel: Any) -> tuple[Array, Array]:
        """The origin and direction of the ray through a pixel of the window."""
        left, top, width, height = self.pixels
        point = (2 * (pixel[0] - left) - width) / height, 1 - 2 * (pixel[1] - top) / height
        return self.camera.ray(Transform(self.eye, self.rotation), point)
