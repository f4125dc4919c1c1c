"""A tick's paths of many shots against spheres, beside Bullet's ray tests."""

from typing import Any

import numpy as np

from benchmarks.trial import Trial
from engine import Array, Transform, World, math3d
from engine.collision import Collider, sweep


def _scene(shots: int, spheres: int) -> tuple[Array, ...]:
    """No shot starts inside a sphere, since Bullet would not count that as a hit."""
    rng = np.random.default_rng(0)
    centres, radii = rng.uniform(-200, 200, (spheres, 3)), rng.uniform(2, 6, spheres)
    starts = rng.uniform(-200, 200, (shots * 11 // 10, 3))
    starts = starts[[(math3d.length(centres - start) > radii + 0.1).all() for start in starts]][:shots]
    return centres, radii, starts, math3d.random_directions(rng, shots) * 15


def _work(hits: Any) -> list[float]:
    """How many shots hit, and the mean of which they were."""
    return [len(hits), float(np.mean(hits))]


def centari(shots: int, spheres: int) -> Trial:
    world, (centres, radii, starts, moves) = World(), _scene(shots, spheres)
    world.spawn_batch(spheres, Transform(centres), Collider(radii))  # type: ignore[arg-type]
    return Trial(lambda: sweep(world, starts, moves), lambda: _work(sweep(world, starts, moves).sweep))


def bullet(shots: int, spheres: int) -> Trial:
    from panda3d.bullet import BulletRigidBodyNode, BulletSphereShape, BulletWorld
    from panda3d.core import NodePath, Point3

    world, (centres, radii, starts, moves) = BulletWorld(), _scene(shots, spheres)
    for centre, radius in zip(centres, radii):
        node = BulletRigidBodyNode("sphere")
        node.addShape(BulletSphereShape(radius))
        NodePath(node).setPos(*centre)
        world.attach(node)
    world.doPhysics(1 / 60)
    rays = [(Point3(*start), Point3(*end)) for start, end in zip(starts, starts + moves)]

    def step() -> list[int]:
        return [n for n, (start, end) in enumerate(rays) if world.rayTestClosest(start, end).hasHit()]

    return Trial(step, lambda: _work(step()))
