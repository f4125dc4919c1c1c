"""Things that move by themselves."""

import numpy as np

from engine.collision.bodies import Body, Character, RigidBody
from engine.ecs import Plugin, System, code
from engine.kernel import Array, in_parallel, kernel
from engine.math3d import compiled as m
from engine.scene.transform import Transform


@kernel(threads=True)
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
        rows = self.world.rows(Transform, Body, without=Character)
        if len(rigid := self.world.rows(RigidBody)):  # the dynamic ones are moved by `Physics`
            dynamic = rigid[self.world.columns(RigidBody).kind[rigid] == code("dynamic")]
            rows = rows[np.isin(rows, dynamic, invert=True, kind="table")]
            rows.flags.writeable = False  # as the world's own are, or the kernel would be compiled twice
        columns = pose.position, pose.rotation, body.velocity, body.spin, body.drag, body.gravity
        in_parallel(lambda part: _move(rows[part], *columns, dt), len(rows), 8192)


class MovementPlugin(Plugin):
    """Serves `Body`. Every app and game has it."""

    serves = {Body: MovementSystem}
