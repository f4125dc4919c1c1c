"""Things that move by themselves."""

from engine import math3d
from engine.collision.bodies import Body, Character, RigidBody
from engine.ecs import Plugin, Without, system
from engine.scene.transform import Transform


@system(phase="movement")
def move_bodies(body: Body, pose: Transform, rigid: RigidBody | None, _: Without[Character], dt: float) -> None:
    """Afterwards, `position - velocity * dt` is where it came from: sweeps rely on that."""
    if rigid is not None and rigid.kind == "dynamic":  # `Physics` moves those
        return
    if body.gravity:
        body.velocity[1] -= body.gravity * dt
    if body.drag:
        body.velocity *= math3d.exp(-body.drag * dt)
    if body.velocity.any():
        pose.position += body.velocity * dt
    if body.spin.any():
        pose.rotation = math3d.turn(pose.rotation, body.spin * dt)


class MovementPlugin(Plugin):
    """Serves `Body`. Every app and game has it."""

    serves = {Body: move_bodies}
