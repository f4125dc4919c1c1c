"""A point of view."""

from dataclasses import dataclass

from engine.ecs.fields import Vec4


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
