"""Plain dataclasses in numpy columns, under esper."""

from engine.ecs.checkpoint import Checkpoint
from engine.ecs.differences import differences
from engine.ecs.entities import NOBODY, per_world, row_of, row_with
from engine.ecs.fields import Color, Entity, Label, Name, Quat, Size2, Size3, Vec2, Vec3, Vec4, code, name_of, rgba
from engine.ecs.functions import FunctionSystem, system
from engine.ecs.lifetime import Lifetime, LifetimePlugin
from engine.ecs.parameters import Events, Resource, With, Without
from engine.ecs.plugin import Plugin
from engine.ecs.processor import System
from engine.ecs.schedule import Phase
from engine.ecs.state import TICK
from engine.ecs.store import Columns
from engine.ecs.stored import stored
from engine.ecs.time_scale import TimeScale
from engine.ecs.world import World
from engine.kernel.marks import uncompiled

__all__ = [
    "NOBODY", "TICK", "Checkpoint", "Color", "Columns", "Entity", "Events", "FunctionSystem", "Label", "Lifetime",
    "LifetimePlugin", "Name", "Phase", "Plugin", "Quat", "Resource", "Size2", "Size3", "System", "TimeScale", "Vec2",
    "Vec3", "Vec4", "With", "Without", "World", "code", "differences", "name_of", "per_world", "rgba",
    "row_of", "row_with", "stored", "system", "uncompiled",
]  # fmt: skip
