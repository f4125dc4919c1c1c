from dataclasses import replace

import numpy as np
import pytest

from engine import Body, Transform, World, math3d
from engine.kits.racing import Car, Course, Knocked, LooseProp, Prop, Weather, spawn_course
from engine.kits.racing.loose import strike_props, tumble_props
from tests.kits.racing.rigs import COUNTRY, PROPS, circuit, on_road, oval, run, track


@pytest.mark.parametrize(("speed", "aside"), [(8.0, 0.0), (30.0, 0.0), (30.0, 0.8)])
def test_a_struck_prop_takes_the_momentum_that_the_car_loses_and_comes_to_rest_on_a_side(speed, aside):
    course = oval()
    world = circuit(course, tumble_props.given(ground=course.ground), strike_props)
    car = on_road(world, course, -60.0, 0.0, speed)
    prop = world.spawn(Transform(course.ground.place(course.road.at(-56.0, aside), 0.4)), LooseProp(0.4, 50.0))
    (knock,) = run(world, 1, lambda: world.events(Knocked), Knocked)
    pushed = 1000 * world.get(car, Body).velocity[2] + 50 * world.get(prop, Body).velocity[2]
    assert knock.prop == prop and -pushed == pytest.approx(1000 * world.get(car, Car).speed, rel=1e-3)
    world.despawn(car)
    pose = world.get(prop, Transform)
    run(world, 10, lambda: not world.has(prop, Body))
    assert not world.has(prop, Body) and pose.position[1] == pytest.approx(
        course.ground.height(pose.position[::2]) + 0.4
    )
    assert np.abs(math3d.unrotate(pose.rotation, (0, 1, 0))).max() > 0.99


def test_markers_line_tight_bends_and_are_no_barriers():
    course = Course(track(), replace(COUNTRY, marker="bin"), PROPS | {"bin": Prop("cube", radius=0.5, mass=9)})
    world = World(0, 4096)
    spawn_course(world, course, Weather())
    along, aside = course.road.locate(world.columns(Transform).position[world.rows(LooseProp), ::2])
    assert len(along) > 20 and (np.abs(course.road.sample(course.road.curvatures, along)) > 0.02).all()
    assert np.abs(aside) == pytest.approx(5.7, abs=0.05) and len(course.barriers.rows) == len(oval().barriers.rows)
