from dataclasses import replace

import numpy as np
import pytest

from engine import Body, Transform, math3d
from engine.kits.racing import Car, Course, Footing, Weather
from engine.kits.racing.car import GRAVITY
from engine.kits.racing.suspension import Landed
from engine.kits.racing.track import Lake
from engine.kits.racing.weather import raindrops
from engine.scene import Environment, Panorama
from tests.kits.racing.rigs import COUNTRY, PROPS, circuit, on_road, oval, run, track


def test_a_car_lies_flat_on_a_slope():
    course = Course(track(), COUNTRY, PROPS)
    course.ground.heights[:] = course.ground.points @ (0.1, -0.15)
    world = circuit(course)
    pose = world.get(on_road(world, course, 20.0, 0.0, 10.0), Transform)
    run(world, 1)
    assert pose.position[1] == pytest.approx(pose.position[::2] @ (0.1, -0.15))
    assert math3d.up(pose.rotation) == pytest.approx(math3d.normalize((-0.1, 1, 0.15)), abs=0.005)


@pytest.mark.parametrize(("speed", "flies"), [(12.0, False), (42.0, True)])
def test_a_fast_car_leaves_a_crest_and_falls_freely(speed, flies):
    course = Course(track(jumps=[5]), COUNTRY, PROPS)
    world = circuit(course)
    car, climbs = on_road(world, course, 0.0, 0.0, speed), []
    world.get(car, Car).throttle = 0.3

    def note():
        if not world.get(car, Footing).grounded:
            climbs.append(world.get(car, Body).velocity[1])
        return world.get(car, Footing).along > 95

    assert len(run(world, 8, note, Landed)) == flies == (len(climbs) > 15)
    assert np.diff(climbs) == pytest.approx(-GRAVITY / 60)


def test_grip_comes_from_the_surface_and_the_weather():
    world = circuit(oval(), weather=Weather(grip=0.8, braking=0.5))
    road, verge = (world.get(on_road(world, oval(), 50.0, aside), Footing) for aside in (0, -8))
    world.step()
    assert (road.on_road, road.grip, road.braking, road.drag) == (True, 0.8, 0.5, 0.0)
    assert (verge.on_road, verge.grip, verge.braking, verge.drag) == (False, 0.4, 0.25, 0.4)


def test_a_lake_is_shallow_and_slow():
    course = Course(track(lakes=[Lake(5, 50, 30)]), COUNTRY, PROPS)
    world = circuit(course)
    car = on_road(world, course, 40.0, 50.0)
    world.step()
    assert world.get(car, Footing).drag == 0.9 and 0 < course.water - world.get(car, Transform).position[1] < 0.5


def test_fog_takes_the_sun_and_the_horizon():
    clear = Environment(flare=1.0, sun_size=0.03, panoramas=[Panorama("disc")])
    fog = Weather(view=40, veil=1.0, air="gray")
    assert Weather().over(clear) == clear
    assert replace(fog, veil=0.5).over(clear).panoramas[0].haze == 0.5
    foggy = fog.over(clear)
    assert (foggy.flare, foggy.sun_size, foggy.panoramas, foggy.haze_distance) == (0, 0, [], 40)


def test_rain_falls_in_three_layers_and_leans():
    starts, ends, widths, _ = raindrops(3.0, -0.4)
    fallen = raindrops(3.001, -0.4)[0][:, 1] - starts[:, 1]
    speeds = [np.median(fallen[widths == width]) for width in np.unique(widths)]
    assert len(speeds) == 3 and 0 < speeds[0] < speeds[1] < speeds[2]
    assert np.divide(*(ends - starts).T) == pytest.approx(-0.4)
