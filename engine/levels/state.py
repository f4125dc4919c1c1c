"""What a world holds of its levels."""

import hashlib
import math
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Self

import cachetools

from engine.content.data import Positive, Unsigned
from engine.ecs import Name, World
from engine.errors import EngineError, suggest
from engine.kernel import Array
from engine.navigation import NavMesh
from engine.physics import static_triangles
from engine.scene import Node
from engine.scene.blueprints import matching


@dataclass
class CarriedOver:
    """The entity, with all that is under it, stays in the world when the level changes."""


@dataclass
class InLevel:
    """The entity leaves and comes back with this level. Those of a level's file have it."""

    level: Name


@dataclass
class LevelEntered:
    """Event: a level has been added or changed to. `is_new` unless it was found as it had been left."""

    level: str
    is_new: bool


@dataclass(frozen=True)
class NavigationSettings:
    """A level's `[navigation]`: the arguments of `NavMesh.bake`, but that the slope is in degrees."""

    radius: Unsigned = 0.4
    height: Positive = 1.8
    step: Unsigned = 0.35
    max_slope: Unsigned = 45.0

    def baked(self, world: World) -> NavMesh:
        """The mesh for this world's static bodies and lone shapes."""
        return _baked(self, static_triangles(world))


@cachetools.cached(
    cachetools.LRUCache(2), key=lambda settings, triangles: (settings, hashlib.sha256(triangles).digest())
)
def _baked(settings: NavigationSettings, triangles: Array) -> NavMesh:
    """It is kept, since a level is often come back to, and each world of a match enters it."""
    shape = {"radius": settings.radius, "height": settings.height, "step": settings.step}
    return NavMesh.bake(triangles, max_slope=math.radians(settings.max_slope), **shape)


@dataclass(frozen=True)
class LevelRequest:
    what: Literal["change", "add", "drop"]
    level: str
    remember: bool = False
    at: str = ""
    tick: int = -1  # in which it was made, if in any


@dataclass(frozen=True, eq=False)
class PutAway:
    """By entity, components of a level that is away, to which nothing else in the world refers.

    They never change, so checkpoints share them. They were hashed before they left, and are again when they are back.
    """

    components: dict[int, list[Any]]
    _not_hashed: ClassVar[tuple[str, ...]] = ("components",)

    def __deepcopy__(self, _: object) -> Self:
        return self


@dataclass
class Levels:
    """A resource. `current` is the level that was last changed to, and `present` has those that were added too."""

    current: str = ""
    present: dict[str, NavigationSettings | None] = field(default_factory=dict)
    # Of each level that is away, those components that may be referred to. The entities stay, so their ids are good.
    remembered: dict[str, dict[int, list[Any]]] = field(default_factory=dict)
    requests: list[LevelRequest] = field(default_factory=list)  # for the start of the next tick
    put_away: dict[str, PutAway] = field(default_factory=dict)  # the rest of the components of those levels


def find_in_level(world: World, name: str) -> int:
    """The entity that has this name in a level that is present, or a path such as "inn/door"."""
    nodes = [(entity, node) for entity, (node, _) in world.query(Node, InLevel)]
    found = matching((node.path for _, node in nodes), name)
    if not found:
        raise EngineError(f"no entity of a level is called {name!r}: {suggest(name, {node.name for _, node in nodes})}")
    entity, _ = nodes[found[0]]
    return entity
