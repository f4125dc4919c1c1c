"""What is left of a craft: a green ghost, and pieces that tumble over the ground and burn."""

from dataclasses import dataclass, replace

import numpy as np

from engine import Body, Model, Transform, World, math3d, system
from engine.ecs import Lifetime, uncompiled
from engine.kits.combat import Dissolve, shatter
from engine.physics import Terrain
from engine.scene import Emitter
from games.krk.riding import height_at

_PIECES = {"body": 0.0, "left": -1.0, "right": 1.0}  # the nodes of a wreck's model, and the side to which each flies
_SECONDS, _SINKING = 6.0, 1.5


@dataclass
class Debris:
    """It bounces on the ground, comes to rest, and sinks from sight."""

    clearance: float = 1.5  # metres from its middle to the ground, at rest
    bounce: float = 0.45


@system(phase="collision")
def tumble(
    debris: Debris, pose: Transform, body: Body, life: Lifetime, world: World, dt: float, floor: Terrain
) -> None:
    if life.seconds < _SINKING:
        debris.clearance -= 5 * dt
    rest = height_at(world, floor, pose.position) + debris.clearance
    if pose.position[1] < rest and body.velocity[1] < 0:
        pose.position[1] = rest
        body.velocity[1] *= -debris.bounce
        body.velocity[0] *= 0.7
        body.velocity[2] *= 0.7
        body.spin[0] = 0.3 * body.spin[0] + 0.15 * body.velocity[2]  # the ground sets it rolling
        body.spin[1] *= 0.6
        body.spin[2] = 0.3 * body.spin[2] - 0.15 * body.velocity[0]


@uncompiled
def wreck(world: World, entity: int, model: str, pieces: str = "") -> None:
    """`pieces` is a model with the nodes "body", "left" and "right"."""
    pose, velocity = world.get(entity, Transform), world.get(entity, Body).velocity
    for wireframe, seconds in ((False, 0.3), (True, 0.7)):  # its skin burns away before its frame
        drift = Body(velocity / 2, (0, 0.6, 0.4), drag=2)
        ghost = Model(model, shadow=False, wireframe=wireframe), Dissolve(seconds, "#38ff58", 0.6 + wireframe)
        world.spawn(replace(pose), drift, *ghost)
    shatter(world, entity, "krk/fragment.glb", 9 if pieces else 14, speed=30, gravity=24, trail="ember_trail")
    if pieces:
        for node, side in _PIECES.items():
            out, lift = math3d.right(pose.rotation) * side, world.rng.uniform(12, 24)
            thrown = Body(velocity * 0.7 + out * 16 + np.array([0, lift, 0]), world.rng.uniform(-5, 5, 3), 0.2, 30)
            look = Model(f"{pieces}#{node}", "#7a6c6c"), Emitter("ember_trail" if side else "smoke", 0.6)
            world.spawn(Transform(pose.position + out * 2, pose.rotation), thrown, *look, Debris(), Lifetime(_SECONDS))
