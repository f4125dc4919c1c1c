"""A character in generated corridors of steps, slopes, lifts and low ceilings."""

import math

import numpy as np
import pytest

from engine import Body, Transform, World, math3d
from engine.collision import Collider, CollisionMesh
from engine.content import Mesh, Part, register_mesh
from engine.physics import Character, Physics, RigidBody, static_triangles

LENGTH = 2.0  # of each stretch


class Corridor:
    """It runs along +X. Each stretch has a floor and a ceiling, which is `room` above it at the least."""

    def __init__(self, world, rng, room, pinch=None):
        self.world, self.slabs = world, []
        floor, stretches = 0.0, []
        for n in range(6):
            kind = rng.choice(["level", "step", "slope"]) if n else "level"
            start = floor + (rng.uniform(-0.33, 0.33) if kind == "step" else 0)
            floor = start + (LENGTH * math.tan(rng.uniform(-0.6, 0.6)) if kind == "slope" else 0)
            stretches.append((start, floor))
        for n, (start, end) in enumerate(stretches):
            self.slab((n * LENGTH, start), ((n + 1) * LENGTH, end), -1)
        # The least ceiling that fits: the capsule's top sweeps over the floor, raised wherever its foot rests on it.
        xs = np.linspace(0, 6 * LENGTH, 1201)
        ground = np.concatenate([np.linspace(*ends, 200, endpoint=False) for ends in stretches] + [[floor]])
        arc = np.sqrt(np.maximum(0.4**2 - (xs[:, None] - xs) ** 2, 0))
        near = arc > 0
        centres = np.where(near, ground + arc, -np.inf).max(axis=1)
        tops = np.where(near, centres + room - 0.8 + arc, -np.inf).max(axis=1)
        for n in range(1, 6):
            own = slice(200 * n, 200 * n + 201)
            slope = (stretches[n][1] - stretches[n][0]) / LENGTH * (rng.random() < 0.7)
            base = (tops[own] - slope * (xs[own] - xs[own][0])).max()
            if n == pinch:
                base, slope = stretches[n][0] + 0.9, (stretches[n][1] - stretches[n][0]) / LENGTH
                self.slab((n * LENGTH, base), (n * LENGTH, base + 3), -1)
            if n == pinch or rng.random() < 0.8:
                self.slab((n * LENGTH, base), ((n + 1) * LENGTH, base + slope * LENGTH), 1)

    def slab(self, start, end, side):
        along = np.subtract(end, start)
        angle, middle = math.atan2(along[1], along[0]), np.add(start, end) / 2
        centre = middle + side * 0.01 * np.array([-math.sin(angle), math.cos(angle)])
        self.slabs.append((np.array(start), np.array(end)))
        box = Collider(0, (np.hypot(*along) / 2, 0.01, 30))
        self.world.spawn(Transform((*centre, 0), math3d.euler(roll=angle)), box)

    def clearance(self, feet, height):
        """The least distance from the capsule's axis to a slab's face."""
        axis = feet[:2] + np.outer(np.linspace(0.4, height - 0.4, 20), (0, 1))
        least = np.inf
        for start, end in self.slabs:
            shares = np.clip((axis - start) @ (end - start) / ((end - start) ** 2).sum(), 0, 1)
            least = min(least, np.linalg.norm(axis - start - np.outer(shares, end - start), axis=1).min())
        return least


def walk(seed, room, pinch=None, crouch=False):
    world, rng = World(max_entities=64), np.random.default_rng(seed)
    world.add_plugins(Physics())
    corridor = Corridor(world, rng, room, pinch)
    if seed % 2:  # the same, as one mesh
        register_mesh("corridor", Mesh([Part.of(static_triangles(world))]))
        world.despawn(world.entities(Collider))
        world.spawn(Transform(), CollisionMesh("corridor"))
    speed = rng.choice([2.0, 5.0, 12.0])
    move = (speed, 0, speed * rng.uniform(-0.5, 0.5))
    world.spawn(pose := Transform((0.6, 0, 0)), walker := Character(move=move, crouch=crouch))
    for _ in range(round(60 * 16 / speed)):
        world.step()
        assert corridor.clearance(pose.position, walker.height) > 0.37
        if pose.position[0] > 5.7 * LENGTH:
            break
    return pose.position[0]


SEEDS = [*range(12), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(12, 300))]


@pytest.mark.parametrize("seed", SEEDS)
def test_it_passes_every_gap_that_it_fits_and_no_other(seed):
    assert walk(seed, room=1.85) > 5.7 * LENGTH
    assert walk(seed, room=1.15, crouch=True) > 5.7 * LENGTH
    assert walk(seed, room=1.85, pinch=3) < 3 * LENGTH


def test_it_stays_crouched_until_there_is_room(world, floor, run):
    world.spawn(Transform((3, 1.7, 0)), Collider(0, (1, 0.5, 3)))
    world.spawn(pose := Transform(), walker := Character(move=(3, 0, 0), crouch=True))
    run(1)
    walker.crouch = False
    run(0.2)
    assert (walker.height, pose.position[0]) == pytest.approx((1.1, 3.6), abs=0.01)
    run(0.5)
    assert (walker.height, walker.crouched_by) == (1.8, 0)


@pytest.mark.parametrize("thickness", [0.1, 1, 3])
def test_a_press_crushes_it_where_it_stands(world, floor, run, thickness):
    shape = Collider(0, (2, thickness / 2, 2)), RigidBody("kinematic")
    press = world.spawn(Transform((0, 2 + thickness / 2, 0)), body := Body(velocity=(0, -1, 0)), *shape)
    world.spawn(pose := Transform(), walker := Character())
    run(1.7)
    assert walker.crushed_by == press and pose.position == pytest.approx((0, 0, 0), abs=0.02)
    body.velocity = 0, 1, 0
    run(2)
    assert not walker.crushed_by and pose.position == pytest.approx((0, 0, 0), abs=0.02)


@pytest.mark.parametrize("crouch", [False, True])
def test_a_lift_does_not_push_it_through_a_ceiling(world, floor, run, crouch):
    world.spawn(Transform((0, 3.05, 0)), Collider(0, (3, 0.05, 3)))
    shape = Collider(0, (2, 0.1, 2)), RigidBody("kinematic")
    lift = world.spawn(Transform((0, 0.1, 0)), Body(velocity=(0, 1, 0)), *shape)
    world.spawn(pose := Transform((0, 0.2, 0)), walker := Character(crouch=crouch))
    crushers = set()
    for _ in range(160):
        world.step()
        crushers.add(walker.crushed_by)
        assert pose.position[1] + walker.height < 3.02
    assert lift in crushers
