"""One camera's numbers for one frame."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL.Image import Image

from engine.content.mesh import to_linear
from engine.ecs import rgba
from engine.kernel import Array
from engine.math3d import matrices
from engine.scene import Camera, Transform

# Each run is its picture (None for plain colour), the picture's style, and its quads: (n, 4, 12).
Overlay = list[tuple[Image | None, str, Array]]


def light(color: Any) -> Array:
    """A Color as linear RGB, which is not to be changed."""
    return _linear(rgba(color)[:3])


_linear = functools.lru_cache(64)(to_linear)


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

    def __post_init__(self) -> None:
        camera, aspect = self.camera, self.pixels[2] / self.pixels[3]
        turn = matrices.view(self.rotation)
        self.right, self.up, self.forward = turn[:3, 0], turn[:3, 1], -turn[:3, 2]
        if camera.height > 0:
            self.matrix = turn @ matrices.orthographic(camera.height, aspect, camera.near, camera.far)
        else:
            self.matrix = turn @ matrices.perspective(camera.fov, aspect, camera.near, camera.far)
        self.planes = matrices.frustum_planes(self.matrix)

    def sees(self, offsets: Array, radii: Array) -> Array:
        """Which spheres, placed relative to the eye, reach into the view."""
        return (self.planes[:, :3] @ offsets.T + self.planes[:, 3:]).min(axis=0) >= -radii

    def project(self, points: Array) -> tuple[Array, Array]:
        """Pixels from the window's top left, and the distance ahead. Behind the eye, sides are kept true."""
        offsets = points - self.eye
        clip = offsets @ self.matrix[:3] + self.matrix[3]
        flat = clip[..., :2] / np.maximum(np.abs(clip[..., 3:]), 1e-9)
        return (flat * (0.5, -0.5) + 0.5) * self.pixels[2:] + self.pixels[:2], offsets @ self.forward

    def ray(self, pixel: Any) -> tuple[Array, Array]:
        """The origin and direction of the ray through a pixel of the window."""
        left, top, width, height = self.pixels
        point = (2 * (pixel[0] - left) - width) / height, 1 - 2 * (pixel[1] - top) / height
        return self.camera.ray(Transform(self.eye, self.rotation), point)
