"""Where things are. A `Transform` is always in the world's frame; a `Parent` keeps one in step with another."""

from dataclasses import dataclass

import numpy as np

from engine.ecs import Entity, Plugin, Quat, System, Vec3
from engine.ecs.entities import ROW_MASK
from engine.ecs.fields import Size3
from engine.errors import EngineError
from engine.kernel import Array, kernel
from engine.math3d import compiled as m

_PLACED, _ORPHANED, _LOOPED, _WAITING = range(4)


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
    """Event: the entity was put somewhere else, so frames must not show it on the way there."""

    entity: Entity


@kernel
def _follow(rows: Array, ids: Array, parents: Array, local: tuple[Array, ...], pose: tuple[Array, ...]) -> Array:
    """Place parents before their children. For each of `rows`: whether it is placed, orphaned or in a loop."""
    position, rotation, scale = pose
    index = np.full(rows[-1] + 1 if len(rows) else 0, -1, np.int32)  # where each row is in `rows`
    for n, row in enumerate(rows):
        index[row] = n
    state, chain = np.full(len(rows), _WAITING, np.int8), np.empty(len(rows), np.int32)
    for start in range(len(rows)):
        n, depth = start, 0
        while n >= 0 and state[n] == _WAITING:  # climb until an ancestor is settled, or is met again
            state[n], chain[depth], depth = _LOOPED, n, depth + 1
            above = parents[rows[n]] & ROW_MASK
            if parents[rows[n]] == 0 or above >= len(ids) or ids[above] != parents[rows[n]]:
                state[n] = _ORPHANED
            else:
                n = index[above] if above < len(index) else -1
        result = _PLACED if n < 0 else state[n]
        for link in chain[:depth][::-1]:
            state[link], row = result, rows[link]
            if result == _PLACED:
                above = parents[row] & ROW_MASK
                turn, size, at = m.quat(rotation, above), m.vec(scale, above), m.vec(local[0], row)
                offset = m.rotate(turn, (at[0] * size[0], at[1] * size[1], at[2] * size[2]))
                m.put(position, row, m.add(m.vec(position, above), offset))
                m.put_quat(rotation, row, m.multiply(turn, m.quat(local[1], row)))
                for axis in range(3):
                    scale[row, axis] = size[axis] * local[2][row, axis]
    return state


class HierarchySystem(System, phase="transform"):
    """Moves children with their parents."""

    late = True

    def prepare(self) -> None:
        self._place(self.world.rows(Parent, Transform))

    def process(self, dt: float) -> None:
        rows = self.world.rows(Parent, Transform)
        if len(rows):
            state = self._place(rows)
            if state.any():
                if (state == _LOOPED).any():
                    raise EngineError(f"entity {self.world.ids[rows[state == _LOOPED][0]]} has a loop of parents")
                self.world.despawn(self.world.ids[rows[state == _ORPHANED]])

    def _place(self, rows: Array) -> Array:
        link, pose = self.world.columns(Parent), self.world.columns(Transform)
        local = link.position, link.rotation, link.scale
        return _follow(rows, self.world.ids, link.entity, local, (pose.position, pose.rotation, pose.scale))


class HierarchyPlugin(Plugin):
    """Serves `Parent`. Every app and game has it."""

    serves = {Parent: HierarchySystem}
