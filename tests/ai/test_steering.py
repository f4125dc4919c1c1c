import numpy as np
import pytest

from engine import Body, Transform, World
from engine.ai import Arrive, Boid, Evade, Flee, Match, Patrol, Pursue, Seek, Steering, Wander, lay_route
from engine.ai.flocking import drive_boids
from engine.ai.steering import steer, wander_by_chance
from engine.physics.body import move_bodies


@pytest.fixture
def world():
    world = World(seed=1, max_entities=1024)
    world.set_systems([wander_by_chance, steer, drive_boids, move_bodies])
    return world


def boid(world, *goals, velocity=(0, 0, 0), acceleration=10.0):
    return world.spawn(Transform(), Body(velocity), Steering(10.0, acceleration), Boid(), *goals)


def wanted(world, entity):
    world.step()
    return world.get(entity, Steering).wanted


def path(world, entity, ticks):
    return np.array([world.step() or world.get(entity, Transform).position.copy() for _ in range(ticks)])


def test_seek_and_flee_are_opposite_and_at_top_speed(world):
    assert wanted(world, boid(world, Seek(point=(30, 40, 0)))) == pytest.approx((6, 8, 0))
    assert wanted(world, boid(world, Flee(point=(30, 40, 0)))) == pytest.approx((-6, -8, 0))


def test_goals_blend_by_weight(world):
    entity = boid(world, Seek(point=(5, 0, 0), weight=3), Flee(point=(0, 5, 0), weight=1), velocity=(0, 0, 7))
    assert wanted(world, entity) == pytest.approx((7.5, -2.5, 0))


def test_a_goal_that_is_weightless_far_or_gone_leaves_the_velocity_alone(world):
    gone = world.spawn(Transform((9, 9, 9)))
    world.despawn(gone)
    goals = Seek(point=(1, 0, 0), weight=0), Flee(point=(9, 0, 0), radius=8), Pursue(gone), Match(gone)
    assert wanted(world, boid(world, *goals, velocity=(0, 3, 0))) == pytest.approx((0, 3, 0))


def test_pursuit_meets_a_crossing_target_at_the_earliest_point(world):
    target = world.spawn(Transform((0, 0, -40)), Body((6, 0, 0)))
    flown = path(world, boid(world, Pursue(target), acceleration=1e6), 300)  # a 30, 40, 50 triangle
    assert flown[-1] == pytest.approx((30, 0, -40), abs=1e-6)


def test_evasion_turns_from_where_the_threat_will_be(world):
    threat = world.spawn(Transform((0, 0, -40)), Body((6, 0, 0)))
    assert wanted(world, boid(world, Evade(threat))) == pytest.approx(np.array([-20, 0, 40]) / np.hypot(20, 40) * 10)


@pytest.mark.parametrize("distance", [0.5, 8, 60])
def test_arrival_stops_on_the_spot_without_passing_it(world, distance):
    flown = path(world, boid(world, Arrive(point=(distance, 0, 0))), 720)
    assert flown[:, 0].max() <= distance
    assert flown[-1] == pytest.approx((distance, 0, 0), abs=1e-3)


def test_match_takes_up_both_the_place_and_the_velocity(world):
    target = world.spawn(Transform((20, 0, 0)), Body((0, 4, 3)))
    entity = boid(world, Match(target, (0, 0, 5)))
    flown = path(world, entity, 720)
    assert flown[-1] == pytest.approx((20, 48, 41), abs=1e-3)
    assert world.get(entity, Body).velocity == pytest.approx((0, 4, 3), abs=1e-3)


@pytest.mark.parametrize(("loop", "order"), [(True, [0, 1, 2, 0, 1]), (False, [0, 1, 2])])
def test_a_patrol_visits_its_waypoints_in_order(world, loop, order):
    points = np.array([(20, 0, 0), (20, 20, 0), (0, 20, 10)])
    flown = path(world, boid(world, Patrol(lay_route(world, points, loop)[0], reach=2), acceleration=40), 780)
    visits = np.nonzero(np.linalg.norm(flown[:, None] - points, axis=2) < 2)[1]
    assert visits[np.diff(visits, prepend=-1) != 0].tolist() == order


def test_wandering_drifts_about_as_far_as_its_jitter(world):
    world.spawn_batch(1000, Transform(), Body(), Steering(), Wander(jitter=0.2))
    for _ in range(60):
        world.step()
    velocities = world.columns(Steering).wanted[:1000]
    assert np.linalg.norm(velocities, axis=1) == pytest.approx(10)
    assert np.sqrt(np.mean(np.arccos(-velocities[:, 2] / 10) ** 2)) == pytest.approx(0.2, rel=0.1)
