"""Where things are. A `Transform` is always in the world's frame; a `Parent` keeps one in step with another."""

from dataclasses import dataclass

from engine.ecs import Entity, Quat, Vec3
from engine.ecs.fields import Size3


@dataclass
class Transform:
    """A position in metres, an xyzw rotation, and a scale for each axis (or one for all)."""

    position: Vec3 = (0.0, 0.0, 0.0)
    rotation: Quat = (0.0, 0.0, 0.0, 1.0)
    scale: Size3 = (1.0, 1.0, 1.0)


@dataclass
class Parent:
    """Holds this entity at a place in `entity`'s own frame, and despawns it with that entity."""

    entity: Entity
    position: Vec3 = (0.0, 0.0, 0.0)
    rotation: Quat = (0.0, 0.0, 0.0, 1.0)
    scale: Size3 = (1.0, 1.0, 1.0)


@dataclass
class Jumped:
    """Event: the entity was put somewhere else, so frames must not show it, or its descendants, on the way there."""

    entity: Entity


@dataclass
class Movable:
    """Beside a `Parent`, it keeps changes to the child's own Transform. Its fields are where it was last placed."""

    position: Vec3 = (0.0, 0.0, 0.0)
    rotation: Quat = (0.0, 0.0, 0.0, 1.0)
    scale: Size3 = (1.0, 1.0, 1.0)
    placed: bool = False


@dataclass
class Hidden:
    """Nothing of this entity or of its descendants is drawn, and they give no light."""


def has_jumped(entity: Entity, jumps: list[Jumped]) -> bool:
    return any(jump.entity == entity for jump in jumps)


@dataclass
class Away:
    """The entity's level has been left. It has this in place of its components until that comes back."""
