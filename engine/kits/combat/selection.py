"""A target that a player picks: the next one, or the nearest enemy."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ecs import NOBODY, Entity, Plugin, System, World, row_of
from engine.kernel import Array
from engine.kits.combat.health import Health, Team
from engine.kits.combat.targeting import trackable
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


class SelectionSystem(System, phase="ai"):
    """Keeps each `Selection` on a living enemy in range, if there is one."""

    def process(self, dt: float) -> None:
        for owner, (selection, _, _) in self.world.query(Selection, Team, Transform):
            if not (selection.next or selection.nearest) and self._still_open(owner, selection):
                continue
            enemies, distance = selection.candidates(self.world, owner)
            order = enemies.tolist()
            if not order:
                selection.entity = NOBODY
            elif selection.nearest or selection.entity not in order:
                selection.entity = order[distance.argmin()]
            elif selection.next:
                selection.entity = order[(order.index(selection.entity) + 1) % len(order)]
            selection.next = selection.nearest = False

    def _still_open(self, owner: int, selection: Selection) -> bool:
        """Whether it is among the candidates, without listing them all."""
        world, other = self.world, selection.entity
        if not (world.has(other, Team) and world.has(other, Transform) and trackable(world, np.array(other))):
            return False
        at, side = world.columns(Transform).position, world.columns(Team).side
        near = math3d.length(at[row_of(other)] - at[row_of(owner)]) <= selection.range
        return bool(near and side[row_of(other)] != side[row_of(owner)])


class SelectionPlugin(Plugin):
    """Serves `Selection`."""

    serves = {Selection: SelectionSystem}
