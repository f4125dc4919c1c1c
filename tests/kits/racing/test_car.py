import numpy as np
import pytest

from engine import Transform
from engine.kits.racing import Car, Footing, Handling
from engine.kits.racing.car import GEARS, Shifted
from tests.kits.racing.rigs import bare_car, pad, run


def driven(seconds, **settings):
    world = pad()
    entity = bare_car(world, **settings)
    run(world, seconds)
    return world, world.get(entity, Car), world.get(entity, Transform).position


def test_it_reaches_its_top_speed_and_no_more():
    _, car, place = driven(30, throttle=1.0, handling=Handling(top_speed=30))
    assert car.speed == pytest.approx(30, rel=0.01) and car.gear == len(GEARS)
    assert place[0] == 0 and place[2] < -600


def test_it_pulls_away_at_its_acceleration():
    assert driven(0.5, throttle=1.0, handling=Handling(acceleration=8))[1].speed == pytest.approx(4, rel=0.01)


@pytest.mark.parametrize("grip", [1.0, 0.5])
def test_the_braking_distance_is_the_closed_form_and_then_it_reverses(grip):
    world, car, place = driven(0, speed=30.0, brake=1.0, footing=Footing(braking=grip))
    run(world, 9, lambda: car.speed <= 0)
    assert -place[2] == pytest.approx(30**2 / (2 * Handling().braking * grip), rel=0.02)
    run(world, 6)
    assert car.speed == pytest.approx(-10, rel=0.02)


def test_left_lock_turns_left_and_the_other_way_in_reverse():
    _, forward, place = driven(1, speed=10.0, steer=1.0)
    _, backward, behind = driven(1.5, brake=1.0, steer=1.0)
    assert forward.heading > 0.5 and place[0] < -2
    assert backward.heading < -0.3 and behind[0] < 0 < behind[2]


@pytest.mark.parametrize("grip", [0.6, 1.0])
def test_full_lock_corners_at_the_limit_of_grip(grip):
    _, car, _ = driven(2, speed=30.0, steer=1.0, footing=Footing(grip=grip))
    assert car.yaw_rate * car.speed == pytest.approx(Handling().grip * grip, rel=0.04)


def test_a_slide_can_be_held_on_the_throttle_and_ended_with_opposite_lock():
    world, car, _ = driven(0.6, speed=25.0, steer=1.0, throttle=1.0, handbrake=True)
    car.handbrake = False
    run(world, 6, lambda: car.slip < 0.3)
    assert world.time > 6.5 and car.speed > 12
    car.steer = -0.4
    run(world, 0.6)
    assert car.slip < 0.05


def test_a_tap_of_a_key_moves_it_a_little_and_it_settles():
    world, car, _ = driven(0.1, speed=40.0, steer=1.0, throttle=1.0)
    car.steer = 0.0
    run(world, 1)
    assert 0.005 < car.heading < 0.06 and abs(car.yaw_rate) < 0.005


def test_no_use_of_the_keys_spins_it():
    rng = np.random.default_rng(0)
    world, car, _ = driven(0, speed=30.0, handling=Handling(oversteer=1.0), footing=Footing(looseness=0.25))
    for _ in range(120):
        car.steer, car.handbrake, car.throttle = rng.integers(-1, 2), rng.random() < 0.3, rng.random() < 0.9
        run(world, 0.3)
        assert abs(car.slip) < 0.85 and car.speed > 0


def test_a_manual_gear_holds_until_it_is_changed():
    world, car, _ = driven(6, throttle=1.0, manual=True)
    assert car.gear == 1 and car.speed == pytest.approx(GEARS[0] * Handling().top_speed, rel=0.02)
    car.shift = 1
    assert [shifted.up for shifted in run(world, 1 / 60, event=Shifted)] == [True]
    car.shift = 0
    run(world, 5)
    assert car.speed == pytest.approx(GEARS[1] * Handling().top_speed, rel=0.02)


def test_a_held_car_revs_and_stays_put():
    _, car, place = driven(1, throttle=1.0, held=True)
    assert car.revs > 0.8 and not place.any()
