import numpy as np
import pytest

from engine import Camera, Model, Transform, math3d
from engine.kits import racing as d
from engine.kits.racing.bodywork import (
    WHEEL_RADIUS,
    BrakeLight,
    Shell,
    Wheel,
    light_brake_lights,
    spring_shells,
    turn_wheels,
)
from engine.kits.racing.cameras import Director, adjust_car_cameras, direct_cameras
from engine.kits.racing.tyres import SkidMark, tyre_system
from engine.scene import AudioSource, ChaseCamera, Emitter, Parent, Sprite
from engine.scene.hierarchy import follow_parents
from engine.scene.rigs import place_chase_cameras
from tests.kits.racing.rigs import circuit, oval, run

COURSE, DRY = oval(), d.Weather()


def dressed(speed, weather=DRY):
    systems = (
        spring_shells,
        turn_wheels,
        light_brake_lights,
        follow_parents,
        tyre_system(COURSE, weather),
        adjust_car_cameras.given(course=COURSE),
        place_chase_cameras,
        direct_cameras.given(course=COURSE),
    )
    world = circuit(COURSE, *systems)
    entity = d.spawn_car(world, d.CarType("Box", "cube", "cylinder"), weather)
    d.fit_tyres(world, entity)
    d.put_on_road(world, entity, COURSE, -30.0, 0.0, speed)
    return world, entity, world.get(entity, d.Car)


def test_wheels_roll_the_distance_driven_and_the_front_pair_steer():
    world, entity, car = dressed(10.0)
    start = world.get(entity, Transform).position.copy()
    run(world, 1)
    driven = math3d.length(world.get(entity, Transform).position - start)
    assert [-wheel.angle * WHEEL_RADIUS for _, wheel in world.each(Wheel)] == pytest.approx([driven] * 4)
    car.steer = 1.0
    run(world, 0.3)
    for _, (_, link) in world.query(Wheel, Parent):
        assert (math3d.right(link.rotation)[2] < -0.2) == (link.position[2] < 0)


def test_the_shell_leans_out_of_a_bend_and_dives_on_the_brakes():
    world, _, car = dressed(25.0)
    car.steer = car.brake = 1.0
    run(world, 0.5)
    top = math3d.up(world.get(world.first(Shell), Parent).rotation)
    assert top[0] > 0.03 and top[2] < -0.03


def test_the_engine_note_rises_with_speed():
    world, _, car = dressed(0.0)
    car.throttle, pitches = 1.0, []
    for _ in range(3):
        run(world, 0.3)
        pitches.append(world.get(world.first(Shell), AudioSource).pitch)
    assert (np.diff(pitches) > 0.2).all()


@pytest.mark.parametrize(("weather", "lamps"), [(DRY, 2), (d.Weather(view=99, spray="spray"), 4)])
def test_brake_lights_come_on_and_a_wet_road_mirrors_them(weather, lamps):
    world, _, car = dressed(25.0, weather)
    glows = []
    for car.brake in (0.0, 1.0):
        world.step()
        glows.append([sprite.tint[3] for _, (_, sprite) in world.query(BrakeLight, Sprite)])
    assert np.shape(glows) == (2, lamps) and (np.diff(glows, axis=0) > 0.3).all()


def test_a_skid_raises_dust_and_leaves_marks_where_the_tyres_were():
    world, entity, car = dressed(25.0)
    rows, count = world.rows(SkidMark), len(world)
    run(world, 0.5)
    assert not world.columns(Model).visible[rows].any() and world.get(world.first(Emitter), Emitter).strength < 0.2
    car.handbrake, start = True, world.get(entity, Transform).position[2]
    run(world, 1)
    marks, pose = rows[world.columns(Model).visible[rows]], world.columns(Transform)
    assert pose.scale[marks, 2].sum() == pytest.approx(2 * (start - world.get(entity, Transform).position[2]), rel=0.1)
    assert np.abs(pose.position[marks, 0]) == pytest.approx(0.81, abs=0.01)
    assert world.get(world.first(Emitter), Emitter).strength == 1 and len(world) == count


def test_the_chase_camera_swings_with_the_steering_and_widens_with_speed():
    world, entity, car = dressed(30.0)
    camera = world.spawn(Transform(), Camera(52.0), ChaseCamera(entity, upright=True), d.CarCamera())
    run(world, 1)
    car.steer = 1.0
    run(world, 0.1)
    assert world.get(camera, ChaseCamera).swing > 0.03 and world.get(camera, Camera).fov > 56


def test_the_director_cuts_between_shots_and_never_loses_the_car():
    world, entity, _ = dressed(20.0)
    world.add(entity, d.Driver())
    camera, titles = world.spawn(Transform(), Camera(), Director(entity)), set()
    for _ in range(44):
        run(world, 0.5)
        pose = world.get(camera, Transform)
        toward = math3d.normalize(world.get(entity, Transform).position - pose.position)
        assert np.degrees(np.arccos(toward @ math3d.forward(pose.rotation))) < world.get(camera, Camera).fov / 2
        titles.add(world.get(camera, Director).title)
    assert len(titles) == 5
