import numpy as np
import pytest

from engine import Body, Transform, World
from engine.ai import Avoid, Boid, Seek, Steering
from engine.ai.avoidance import avoid_obstacles
from engine.ai.flocking import drive_boids
from engine.ai.steering import steer, wander_by_chance
from engine.collision import Collider
from engine.physics import Trigger
from engine.physics.body import move_bodies


def course(rock_at, rock_velocity=(0, 0, 0), mask=-1, more=()):
    """The least distance to a rock of radius 10 on the way to z = -200, and where the boid ends."""
    world, pose, rock = World(max_entities=4), Transform(), Transform(rock_at)
    world.warn_of_unserved = False
    world.set_systems([wander_by_chance, steer, avoid_obstacles, drive_boids, move_bodies])
    world.spawn(rock, Body(rock_velocity), Collider(10, layers=2), *more)
    rules = Seek(point=(0, 0, -200)), Avoid(2.0, 2.0, mask)
    world.spawn(pose, Body((0, 0, -20)), Collider(1), Steering(20, 25), Boid(), *rules)
    return min(world.step() or np.linalg.norm(pose.position - rock.position) for _ in range(480)), pose.position


@pytest.mark.parametrize(
    ("at", "velocity"),
    [((0, 0, -70), (0, 0, 0)), ((4, -3, -70), (0, 0, 0)), ((0, 0, -140), (0, 0, 20)), ((60, 0, -60), (-20, 0, 0))],
)
def test_it_passes_close_round_a_rock_and_goes_on(at, velocity):
    nearest, end = course(at, velocity)
    assert 11 < nearest < 20
    assert end[2] < -120


def test_a_rock_off_the_path_or_the_mask_or_a_trigger_changes_nothing():
    assert course((0, 0, -70), more=[Trigger()])[1] == pytest.approx((0, 0, -160))
    assert course((13, 0, -70))[1] == pytest.approx((0, 0, -160))
    assert course((0, 0, -70), mask=1)[1] == pytest.approx((0, 0, -160))
