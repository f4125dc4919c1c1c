import numpy as np
import pytest

from engine import Body, Transform
from engine.kits.racing import Car, Crashed, Handling
from engine.kits.racing.collisions import part_cars
from games.rally.tag import Tagged, Tagger, tag_runners, time_the_chaser
from tests.kits.racing.rigs import bare_car, pad, run


def test_a_shunt_keeps_momentum_and_throws_the_lighter_car():
    world = pad(part_cars)
    heavy, light = bare_car(world, speed=20.0, handling=Handling(mass=3000)), bare_car(world, (0, -8))
    (crash,) = run(world, 2, lambda: world.events(Crashed), Crashed)
    speeds = [-world.get(car, Body).velocity[2] for car in (heavy, light)]
    assert np.dot(speeds, (3000, 1000)) == pytest.approx(3000 * crash.speed)
    assert speeds[1] > speeds[0] > 10


def test_a_knock_on_the_tail_turns_a_car():
    world = pad(part_cars)
    struck = bare_car(world)
    bare_car(world, (6, 1.1), 15.0, np.pi / 2)
    run(world, 0.6)
    assert world.get(struck, Car).heading < -0.05 and world.get(struck, Transform).position[0] < -0.5


def test_one_car_can_fly_over_another():
    world = pad(part_cars)
    bare_car(world, (0, -8))
    world.get(bare_car(world, speed=20.0), Transform).position[1] = 2
    assert not run(world, 1, event=Crashed)


def test_a_touch_passes_it_on_and_it_cannot_come_straight_back():
    world = pad(part_cars, time_the_chaser, tag_runners)
    chaser, runner = bare_car(world, speed=10.0, throttle=0.3), bare_car(world, (0, -14))
    world.add(chaser, Tagger(it=True))
    world.add(runner, Tagger())
    assert [tagged.car for tagged in run(world, 3.5, event=Tagged)] == [runner]
    first, second = (world.get(car, Tagger).seconds for car in (chaser, runner))
    assert first + second == pytest.approx(3.5) and first == pytest.approx(0.9, abs=0.1)
