"""Where things are. A `Transform` is always in the world's frame; a `Parent` keeps one in step with another."""

from dataclasses import dataclass

import numpy as np

from engine.ecs import Quat, System, Vec3
from engine.ecs.fields import Size3
from engine.ecs.world import ROW_MASK
from engine.errors import EngineError
from engine.kernel import Array, kernel
from engine.math3d import compiled as m


@dataclass
class Transform:
    """A position in metres, an xyzw rotation, and a scale for each axis (or one for all)."""

    position: Vec3 = (0.0, 0.0, 0.0)
    rotation: Quat = (0.0, 0.0, 0.0, 1.0)
    scale: Size3 = (1.0, 1.0, 1.0)


@dataclass
class Parent:
    """Holds this entity at a place in `entity`'s own frame, and despawns it with that entity."""

    entity: int
    position: Vec3 = (0.0, 0.0, 0.0)
    rotation: Quat = (0.0, 0.0, 0.0, 1.0)
    scale: Size3 = (1.0, 1.0, 1.0)


@dataclass
class Jumped:
    """Event: the entity was put somewhere else, so frames must not show it on the way there."""

    entity: int


@kernel
def _follow(rows: Array, ids: Array, parents: Array, local: tuple[Array, ...], pose: tuple[Array, ...]) -> Array:
    """Place parents before their children. For each of `rows`: 0 placed, 1 orphaned, 2 in a loop."""
    position, rotation, scale = pose
    state = np.full(len(rows), 2, np.int8)
    progress = True
    while progress:
        progress = False
        for n, row in enumerate(rows):
            if state[n] != 2:
                continue
            above = parents[row] & ROW_MASK
            gone = parents[row] == 0 or above >= len(ids) or ids[above] != parents[row]
            place = np.searchsorted(rows, above)
            above_state = state[place] if not gone and place < len(rows) and rows[place] == above else 0
            if above_state == 2:
                continue
            progress = True
            state[n] = 1 if gone else above_state
            if state[n] == 0:
                turn, size, at = m.quat(rotation, above), m.vec(scale, above), m.vec(local[0], row)
                offset = m.rotate(turn, (at[0] * size[0], at[1] * size[1], at[2] * size[2]))
                m.put(position, row, m.add(m.vec(position, above), offset))
                m.put_quat(rotation, row, m.multiply(turn, m.quat(local[1], row)))
                for axis in range(3):
                    scale[row, axis] = size[axis] * local[2][row, axis]
    return state


class Hierarchy(System):
    """Moves children with their parents."""

    late = True

    def prepare(self) -> None:
        self._place(self.world.rows(Parent, Transform))

    def process(self, dt: float) -> None:
        rows = self.world.rows(Parent, Transform)
        if len(rows):
            state = self._place(rows)
            if state.any():
                if (state == 2).any():
                    raise EngineError(f"entity {self.world.ids[rows[state == 2][0]]} has a loop of parents")
                self.world.despawn(self.world.ids[rows[state == 1]])

    def _place(self, rows: Array) -> Array:
        link, pose = self.world.columns(Parent), self.world.columns(Transform)
        local = link.position, link.rotation, link.scale
        return _follow(rows, self.world.ids, link.entity, local, (pose.position, pose.rotation, pose.scale))
