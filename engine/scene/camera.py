"""A point of view."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.ecs.fields import Vec3, Vec4
from engine.kernel import Array
from engine.scene.transform import Transform
from engine.scene.visuals import MaybeImage


@dataclass
class Camera:
    """Looks along its Transform's -Z. Several can share the window, each in its own `viewport`."""

    fov: float = 60.0  # vertical, in degrees
    near: float = 0.1
    far: float = 1000.0
    height: float = 0.0  # above 0, the view is orthographic and this many metres tall
    viewport: Vec4 = (0.0, 0.0, 1.0, 1.0)  # left, top, width and height, as shares of the window
    order: int = 0  # higher is drawn later, and the lowest is where sound is heard
    layers: int = -1  # it sees what shares one of these bits
    magnify: float = 1.0  # models are drawn this many times their size
    active: bool = True
    target: MaybeImage = ""  # a `render_texture` to draw into, in place of the window
    player: int = 0  # in a network match, the only one who sees through it; 0 for all

    def ray(self, pose: Transform, point: ArrayLike) -> tuple[Array, Array]:
        """The origin and direction of the ray through a point, given right and up from the middle in half heights.

        Those are the units of the inputs "mouse:x+", "mouse:x-" and their like, so a system can aim by its actions.
        """
        x, y = np.asarray(point, np.float64).tolist()
        if self.height:
            offset = math3d.rotate(pose.rotation, (x * self.height / 2, y * self.height / 2, 0.0))
            return pose.position + offset, math3d.forward(pose.rotation)
        spread = math3d.tan(math.radians(self.fov) / 2)
        return np.array(pose.position, float), math3d.rotate(
            pose.rotation, math3d.normalize((x * spread, y * spread, -1.0))
        )


@dataclass
class PixelScale:
    """Beside an orthographic `Camera`: it shows a little more, so that the art's pixels scale by a whole number."""

    pixels_per_metre: float = 16.0


@dataclass
class CameraLimits:
    """Beside an orthographic `Camera`: the view is moved so that it shows nothing outside this box of the world."""

    low: Vec3
    high: Vec3
