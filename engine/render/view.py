"""One camera's numbers for one frame."""

from dataclasses import dataclass

import numpy as np
from PIL.Image import Image

from engine import math3d
from engine.kernel import Array
from engine.math3d import matrices
from engine.scene import Camera

# Each run is its picture (None for plain colour), the picture's style, and its quads: (n, 4, 12).
Overlay = list[tuple[Image | None, str, Array]]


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

    def from_sun(self, sun: Array, distance: float, size: int) -> tuple[Array, float]:
        """The matrix for a shadow map that covers `distance` ahead, and the size of its texels."""
        radius = distance * 0.6
        texel, turn = 2 * radius / size, matrices.view(math3d.look_rotation(-sun))
        centre = (self.eye + self.forward * distance * 0.42) @ turn[:3, :3]
        turn[3, :3] = self.eye @ turn[:3, :3] - np.round(centre / texel) * texel  # whole texels, or edges crawl
        return turn @ matrices.orthographic(2 * radius, 1.0, -3 * radius, 3 * radius), texel
