"""Plain dataclasses in numpy columns, under esper."""

from engine.ecs.fields import Color, Name, Quat, Vec2, Vec3, code, name_of
from engine.ecs.lifetime import Expiry, Lifetime
from engine.ecs.system import System
from engine.ecs.world import NOBODY, World, row_of

__all__ = [
    "NOBODY", "Color", "Expiry", "Lifetime", "Name", "Quat", "System", "Vec2", "Vec3", "World", "code",
    "name_of", "row_of",
]  # fmt: skip
