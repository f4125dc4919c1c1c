"""Between places on a map and places in the world."""

from typing import Any

from engine.ecs import World
from engine.kernel import Array
from engine.scene import Transform


def on_map(world: World, entity: int) -> Array:
    """An entity's x and y, as a view of its position."""
    return world.get(entity, Transform).position[::2]


def above(at: Any, height: float = 0.0) -> tuple[float, float, float]:
    """The position that an overhead camera sees this far above an (x, y), in front of all that stands there."""
    return at[0], 0.3, at[1] - height
