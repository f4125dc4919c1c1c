"""Boxes that fall into a heap, with their places read back each step, beside Panda3D's Bullet."""

import numpy as np

from benchmarks.trial import Trial
from engine import Array, Transform, World
from engine.collision import Collider
from engine.physics import Physics, RigidBody

STEPS = 180  # three seconds: the fall, and the crash


def _places(count: int) -> Array:
    n = np.arange(count)
    grid = np.column_stack([n % 10, n // 100, n // 10 % 10]) * 1.5 + (-7, 2, -7)
    return grid + np.random.default_rng(0).uniform(-0.2, 0.2, (count, 3))


def _work(places: Array) -> list[float]:
    return [len(places), float(np.mean(places[:, 1] < 11))]  # all have come down, and none is lost


def centari(count: int, asleep: bool = False) -> Trial:
    """With `asleep`, they lie side by side and have come to rest."""
    world, places = World(), _places(count)
    if asleep:
        places = np.column_stack(
            [np.arange(count) % 100 * 2 - 99, np.full(count, 0.5), np.arange(count) // 100 * 2 - 99]
        )
    world.add_plugins(Physics())
    world.spawn(Transform((0, -0.5, 0)), Collider(0, (200, 0.5, 200)), RigidBody("static"))
    world.spawn_batch(count, Transform(places), Collider(0, (0.5, 0.5, 0.5)), RigidBody())
    for _ in range(300 * asleep):
        world.step()
    return Trial(world.step, lambda: _work(world.columns(Transform).position[1 : count + 1]), STEPS)


def sleeping(count: int) -> Trial:
    return centari(count, asleep=True)


def bullet(count: int) -> Trial:
    from panda3d.bullet import BulletBoxShape, BulletRigidBodyNode, BulletWorld
    from panda3d.core import NodePath

    world, shape, nodes = BulletWorld(), BulletBoxShape((0.5, 0.5, 0.5)), []
    world.setGravity(0, -9.81, 0)
    for n, place in enumerate([(0, -0.5, 0), *_places(count).tolist()]):
        body = BulletRigidBodyNode("box")
        body.addShape(shape if n else BulletBoxShape((200, 0.5, 200)))
        body.setMass(1.0 if n else 0.0)
        nodes.append(NodePath(body))
        nodes[-1].setPos(*place)
        world.attach(body)
    positions, rotations = np.zeros((count, 3)), np.zeros((count, 4))

    def step() -> None:
        world.doPhysics(1 / 60, 0)
        positions[:] = [tuple(node.getPos()) for node in nodes[1:]]
        rotations[:] = [tuple(node.getQuat()) for node in nodes[1:]]

    return Trial(step, lambda: _work(positions), STEPS)
