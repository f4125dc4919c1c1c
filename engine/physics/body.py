"""Things that move by themselves."""

from dataclasses import dataclass

import numpy as np

from engine.ecs import Plugin, System, Vec3, World, row_of
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.scene.transform import Transform


@dataclass
class Body:
    """Velocity and spin, both in the world's frame. `drag` is per second, and `gravity` in m/s² downward."""

    velocity: Vec3 = (0.0, 0.0, 0.0)  # m/s
    spin: Vec3 = (0.0, 0.0, 0.0)  # rad/s about each axis
    drag: float = 0.0  # velocity falls to 37% in 1 / drag seconds
    gravity: float = 0.0  # m/s² downward


def velocity_of(world: World, entities: Array) -> Array:
    """Each entity's velocity; zero for one that is gone or has no Body."""
    return world.columns(Body).velocity.take(row_of(entities), 0) * world.has(entities, Body)[:, None]


@kernel
def _move(
    rows: Array, position: Array, rotation: Array, velocity: Array, spin: Array, drag: Array, gravity: Array, dt: float
) -> None:
    for row in rows.view(np.uint64):  # unsigned, so that no index is checked for counting from the end
        if gravity[row] != 0.0:
            velocity[row, 1] -= gravity[row] * dt
        if drag[row] != 0.0:
            m.put(velocity, row, m.scale(m.vec(velocity, row), m.exp(-drag[row] * dt)))
        for axis in range(3):
            position[row, axis] += velocity[row, axis] * dt
        if spin[row, 0] != 0.0 or spin[row, 1] != 0.0 or spin[row, 2] != 0.0:
            m.put_quat(rotation, row, m.turn(m.quat(rotation, row), m.scale(m.vec(spin, row), dt)))


class MovementSystem(System, phase="movement"):
    """Moves every Body. Afterwards, `position - velocity * dt` is where it came from: sweeps rely on that."""

    def process(self, dt: float) -> None:
        pose, body = self.world.columns(Transform), self.world.columns(Body)
        rows = self.world.rows(Transform, Body)
        _move(rows, pose.position, pose.rotation, body.velocity, body.spin, body.drag, body.gravity, dt)


class MovementPlugin(Plugin):
    """Serves `Body`. Every app and game has it."""

    serves = {Body: MovementSystem}
