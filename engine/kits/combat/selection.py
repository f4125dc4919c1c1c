"""A target that a player picks: the next one, or the nearest enemy."""

from dataclasses import dataclass

from engine import math3d
from engine.ecs import NOBODY, Entity, Plugin, World, row_of, system
from engine.kernel import Array
from engine.kits.combat.health import Health, Team
from engine.kits.combat.targeting import is_trackable, trackable
from engine.scene import Transform


@dataclass
class Selection:
    """Set `next` or `nearest` for a tick to change `entity`. When that is lost, the nearest enemy follows it."""

    entity: Entity = NOBODY
    range: float = float("inf")
    next: bool = False
    nearest: bool = False

    def candidates(self, world: World, owner: int) -> tuple[Array, Array]:
        """The enemies that `owner` can select, in a steady order, and how far away each is."""
        at, others = world.columns(Transform).position, world.entities(Team, Health, Transform)
        distance, side = math3d.length(at[row_of(others)] - at[row_of(owner)]), world.columns(Team).side
        open_ = trackable(world, others) & (side[row_of(others)] != side[row_of(owner)]) & (distance <= self.range)
        return others[open_], distance[open_]


@system(phase="ai")
def select_enemies(selection: Selection, team: Team, pose: Transform, world: World) -> None:
    def distance_to(other: Entity) -> float:
        return math3d.length(world.get(other, Transform).position - pose.position)

    def can_select(other: Entity) -> bool:
        is_enemy = world.has(other, Team) and world.get(other, Team).side != team.side
        is_seen = is_enemy and world.has(other, Transform) and is_trackable(world, other)
        return is_seen and distance_to(other) <= selection.range

    if selection.next or selection.nearest or not can_select(selection.entity):
        enemies = [other for other, _ in world.query(Team, Health, Transform) if can_select(other)]
        if not enemies:
            selection.entity = NOBODY
        elif selection.nearest or selection.entity not in enemies:
            selection.entity = min(enemies, key=distance_to)
        else:
            selection.entity = enemies[(enemies.index(selection.entity) + 1) % len(enemies)]
        selection.next = selection.nearest = False


class SelectionPlugin(Plugin):
    """Serves `Selection`."""

    serves = {Selection: select_enemies}
