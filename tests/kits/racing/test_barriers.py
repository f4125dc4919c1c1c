import numpy as np
import pytest
from scipy.spatial.distance import cdist

from engine import Body, Transform
from engine.kits.racing import Car, Crashed, Handling
from engine.kits.racing.barriers import Barriers, stop_cars_at_barriers
from engine.kits.racing.collisions import part_cars
from engine.kits.racing.contact import RADIUS, REACH, gap
from tests.kits.racing.rigs import bare_car, oval, pad, run


def walls(*corners, closed=False):
    points = np.array([*corners, *corners[:closed]], float)
    return stop_cars_at_barriers.given(barriers=Barriers(points[:-1], points[1:], np.zeros(len(points) - 1)))


ACROSS = (-500, -10), (500, -10)  # it faces a car at the origin


def inside(polygon, point):
    angles = np.unwrap(np.arctan2(*(np.array([*polygon, polygon[0]]) - point).T))
    return abs(angles[-1] - angles[0]) > 3


def test_the_gap_between_segments_is_the_least_between_their_points():
    for a, b in np.random.default_rng(0).uniform(0, 3, (40, 2, 2, 2)):
        b += (3.1, 0)
        least = cdist(np.linspace(*a, 300), np.linspace(*b, 300)).min()
        assert gap(tuple(a.ravel()), tuple(b.ravel())).distance == pytest.approx(least, abs=0.01)


def test_those_are_near_whose_bounding_boxes_are():
    rng = np.random.default_rng(5)
    starts, radii = rng.uniform(-100, 100, (300, 2)), rng.uniform(0, 2, 300)
    ends = starts + rng.normal(0, 1, (300, 2)) * rng.choice((0, 3, 60), (300, 1))
    barriers = Barriers(starts, ends, radii)
    low, high = np.minimum(starts, ends) - radii[:, None], np.maximum(starts, ends) + radii[:, None]
    for place, reach in zip(rng.uniform(-300, 300, (200, 2)), rng.uniform(0, 30, 200)):
        expected = barriers.rows[((low < place + reach) & (high > place - reach)).all(axis=1)]
        assert sorted(barriers.near(*place, reach).tolist()) == sorted(expected.tolist())


def test_bounding_boxes_leave_out_what_is_far():
    barriers = oval().barriers
    near = barriers.near(0.0, 0.0, 12.0)
    close = barriers.rows[np.hypot(*barriers.rows[:, :2].T) < 12]
    assert 0 < len(close) <= len(near) < len(barriers.rows) / 10
    assert {tuple(row) for row in close} <= {tuple(row) for row in near}


@pytest.mark.parametrize(("corners", "stopped"), [(ACROSS, True), (ACROSS[::-1], False)])
def test_a_barrier_stops_only_what_it_faces(corners, stopped):
    world = pad(walls(*corners))
    car = bare_car(world, speed=30.0, throttle=1.0)
    run(world, 2)
    assert (world.get(car, Transform).position[2] >= -10 + REACH - 0.01) == stopped


@pytest.mark.parametrize("impact", [0.0, 0.4, 0.8])
def test_a_hit_pushes_the_car_off_and_costs_speed_by_its_impact(impact):
    world = pad(walls(*ACROSS))
    car = bare_car(world, speed=30.0, heading=np.pi / 3, handling=Handling(impact=impact))
    (crash,) = run(world, 2, lambda: world.events(Crashed), Crashed)
    x, _, z = world.get(car, Body).velocity
    assert crash.position[2] == pytest.approx(-10, abs=0.3) and z > 0
    assert -x == pytest.approx(crash.speed * np.sqrt(3) * (1 - impact / 2))


def test_no_crash_at_any_speed_or_angle_gets_through():
    rng, hits = np.random.default_rng(2), 0
    for _ in range(60):
        angles, radii = np.arange(14) * np.pi / 7, rng.uniform(7, 22, 14)  # a star, with sharp corners both ways
        star = np.column_stack([np.cos(angles), np.sin(angles)]) * radii[:, None]
        world = pad(part_cars, walls(*star, closed=True))
        cars = [
            bare_car(
                world,
                (x, 0),
                rng.choice([8, 50, 400]),
                rng.uniform(0, 7),
                throttle=1.0,
                steer=rng.uniform(-1, 1),
                yaw_rate=rng.normal(0, 3),
            )
            for x in (-2.2, 2.2)
        ]
        for _ in range(12):
            hits += len(run(world, 0.1, event=Crashed))
            assert all(inside(star, world.get(car, Transform).position[::2]) for car in cars)
    assert hits > 100


def test_a_post_is_solid_from_every_side():
    post = stop_cars_at_barriers.given(barriers=Barriers(np.zeros((1, 2)), np.zeros((1, 2)), np.array([0.3])))
    for heading in np.arange(7.0):
        world = pad(post)
        car = bare_car(world, 8 * np.array([np.sin(heading), np.cos(heading)]), 200.0, heading)
        assert run(world, 0.1, event=Crashed)
        assert np.hypot(*world.get(car, Transform).position[::2]) > RADIUS + 0.3


@pytest.mark.parametrize("heading", [0.15, 0.5, -0.6])
def test_a_car_that_leans_on_a_barrier_stays_there_until_it_is_steered_off(heading):
    world = pad(walls(*ACROSS))
    car = world.get(bare_car(world, (0, -7.5), 0.0, heading, throttle=1.0), Car)
    run(world, 3)
    assert car.speed < 2 and car.heading == pytest.approx(heading, abs=0.2)
    car.steer = np.sign(heading)
    run(world, 2, lambda: abs(car.heading) > np.pi / 2)
    car.steer = 0.0
    run(world, 3)
    assert car.speed > 15


def test_a_scrape_costs_little_and_sends_the_car_along_the_barrier():
    world = pad(walls(*ACROSS))
    car = world.get(bare_car(world, (0, -7), 30.0, np.pi / 2 - 0.2, throttle=1.0), Car)
    assert len(run(world, 1.5, event=Crashed)) == 1
    assert car.speed > 28 and car.heading == pytest.approx(np.pi / 2, abs=0.1)


@pytest.mark.parametrize("radius", [25, 80, 250])
def test_no_bend_is_wide_enough_to_be_taken_by_leaning_on_its_barrier(radius):
    angles = np.linspace(0, 2 * np.pi, 2 * radius, endpoint=False)
    world = pad(walls(*np.column_stack([np.cos(angles), np.sin(angles)]) * radius, closed=True))
    handling = Handling(acceleration=14.5, impact=0.3)
    car = world.get(bare_car(world, (radius - 3, 0), 30.0, handling=handling, throttle=1.0), Car)
    run(world, 25)
    assert abs(car.speed) < 2


def test_a_car_reverses_out_of_a_wedge():
    world = pad(walls((-3, 0), (0, -30), (3, 0)))
    entity = bare_car(world, speed=60.0, throttle=1.0)
    run(world, 2)
    assert -21 < world.get(entity, Transform).position[2] < -15
    world.get(entity, Car).throttle, world.get(entity, Car).brake = 0.0, 1.0
    run(world, 4)
    assert world.get(entity, Transform).position[2] > 0
