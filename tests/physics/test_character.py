import math

import numpy as np
import pytest

from engine import Body, Camera, Transform, math3d
from engine.collision import Collider, CollisionMesh, Contact, overlap
from engine.content import register_mesh
from engine.physics import Character, FirstPersonCamera, PersonCameraPlugin, RigidBody, Terrain, ThirdPersonCamera
from tools.modelling import box

pytestmark = pytest.mark.usefixtures("floor")


@pytest.fixture(params=["boxes", "triangles"])
def block(world, request):
    def spawn(centre, half, turn=(0, 0, 0, 1)):
        if request.param == "boxes":
            return world.spawn(Transform(centre, turn), Collider(0, half), RigidBody("static"))
        shape = CollisionMesh(register_mesh("block", box(2, "red").mesh))
        return world.spawn(Transform(centre, turn, half), shape, RigidBody("static"))

    return spawn


def hero(world, place=(0, 0, 0), **settings):
    entity = world.spawn(Transform(place), Character(**settings))
    return world.get(entity, Character), world.get(entity, Transform).position


def ramp(block, degrees):
    """It rises from x = 2."""
    turn = math3d.euler(roll=math.radians(degrees))
    turn = turn if math3d.rotate(turn, (1, 0, 0))[1] > 0 else math3d.conjugate(turn)
    block(np.add((2, 0, 0), math3d.rotate(turn, (15, -0.5, 0))), (15, 0.5, 20), turn)


@pytest.mark.parametrize("move", [(3, 0, 0), (0.1, 0, 0), (-6, 0, 8)])
def test_it_falls_lands_and_walks_at_the_wanted_speed(world, floor, run, move):
    walker, feet = hero(world, (0, 2, 0))
    (landing,) = run(1, Contact)
    assert walker.grounded and walker.ground == landing.other == floor and landing.speed == pytest.approx(6.26, abs=0.2)
    walker.move = move
    run(2)
    assert feet == pytest.approx(np.multiply(move, 2), abs=0.005) and walker.velocity == pytest.approx(move, abs=0.1)


def test_it_jumps_to_the_height_of_its_speed_and_not_again_in_the_air(world, run):
    walker, feet = hero(world)
    run(0.1)
    heights = [(setattr(walker, "jump", 5), world.step(), feet[1])[2] for _ in range(55)]
    assert max(heights) == pytest.approx(25 / 2 / 9.81, abs=0.01) and not walker.grounded


def test_it_stops_at_a_ceiling(world, run, block):
    block((0, 2.8, 0), (3, 0.5, 3))
    walker, feet = hero(world)
    run(0.1)
    walker.jump = 8
    assert max((world.step(), feet[1])[1] for _ in range(27)) == pytest.approx(0.5, abs=0.01) and walker.grounded


@pytest.mark.parametrize("speed", [0.7, 3, 9])
@pytest.mark.parametrize(("height", "climbs"), [(0.1, True), (0.34, True), (0.4, False), (0.7, False)])
def test_it_climbs_a_step_and_no_more(world, run, block, height, climbs, speed):
    block((11, height / 2, 0), (10, height / 2, 9))
    walker, feet = hero(world, move=(speed, 0, 0))
    run(3 / speed)
    assert feet[:2] == pytest.approx((3, height) if climbs else (0.6, 0), abs=0.06)
    assert walker.grounded


@pytest.mark.parametrize("way", [1, -1])
def test_it_keeps_to_stairs_both_ways(world, block, way):
    for n in range(10):
        block((6 + 0.3 * n, 0.1 + 0.2 * n, 0), (5, 0.1, 9))
    walker, feet = hero(world, (0, 0, 0) if way > 0 else (5, 2, 0), move=(3 * way, 0, 0.5))
    assert all((world.step(), walker.grounded)[1] for _ in range(100))
    assert feet[:2] == pytest.approx((5, 2) if way > 0 else (0, 0), abs=0.05)


@pytest.mark.parametrize("degrees", [10, 30, 44])
def test_it_climbs_a_gentle_slope_stands_still_on_it_and_keeps_to_it_going_down(world, run, block, degrees):
    ramp(block, degrees)
    walker, feet = hero(world, move=(4, 0, 0))
    run(3)
    assert feet[:2] == pytest.approx((12, 10 * math.tan(math.radians(degrees))), abs=0.2)
    walker.move, stood = (0, 0, 0), feet.copy()
    run(3)
    assert feet == pytest.approx(stood, abs=0.003)
    walker.move = -9, 0, 0
    assert all((world.step(), walker.grounded)[1] for _ in range(90)) and feet[1] == pytest.approx(0, abs=0.005)


@pytest.mark.parametrize("degrees", [48, 60, 80])
def test_it_cannot_climb_a_steep_slope_even_by_jumping_and_slides_down_one(world, run, block, degrees):
    ramp(block, degrees)
    walker, feet = hero(world, move=(5, 0, 1))
    assert max((world.step(), feet[1])[1] for _ in range(120)) < 0.05 and feet[2] == pytest.approx(2, abs=0.05)
    assert max((setattr(walker, "jump", 4), world.step(), feet[1])[2] for _ in range(200)) < 0.95
    walker.move, feet[:] = (0, 0, 0), (2 + 4 / math.tan(math.radians(degrees)) - 0.6, 4.5, 0)
    run(3)
    assert walker.grounded and feet[1] < 0.05


def test_it_slides_along_a_wall_stops_in_a_corner_and_falls_off_a_ledge(world, run, block):
    block((2.5, 2, 0), (0.5, 2, 9)), block((0, 2, 6.5), (9, 2, 0.5)), block((-20, 1, 0), (1, 1, 1))
    (_, feet), (_, other) = hero(world, move=(300, 0, 2)), hero(world, (-20, 2, 0), move=(-2, 0, 0))
    run(2)
    assert feet == pytest.approx((1.6, 0, 4), abs=0.1) and other == pytest.approx((-24, 0, 0), abs=0.05)
    run(2)
    assert feet == pytest.approx((1.6, 0, 5.6), abs=0.02)


@pytest.mark.parametrize("motion", [Body((2, 0, 1)), Body((0, 3, 0)), Body((0, -3, 0)), Body(spin=(0, 1, 0))])
def test_it_rides_a_moving_platform(world, run, motion):
    deck = world.spawn(pose := Transform((0, 10, 0)), Collider(0, (2, 0.2, 2)), RigidBody("kinematic"))
    walker, feet = hero(world, (1, 10.2, 0))
    run(0.1)
    world.add(deck, motion)
    assert all((world.step(), walker.grounded)[1] for _ in range(150))
    assert math3d.unrotate(pose.rotation, feet - pose.position) == pytest.approx((1, 0.2, 0), abs=0.02)


def test_it_is_pushed_by_a_moving_wall_and_blocked_by_another_character(world, run):
    world.spawn(Transform((-2, 1, 0)), Collider(0, (0.5, 1, 2)), RigidBody("kinematic"), Body((2, 0, 0)))
    (_, feet), (_, runner), _ = hero(world), hero(world, (0, 0, 9), move=(3, 0, 0)), hero(world, (3, 0, 9))
    run(2)
    assert feet == pytest.approx((2.9, 0, 0), abs=0.05) and runner == pytest.approx((2.2, 0, 9), abs=0.05)


@pytest.mark.parametrize(("mass", "least", "most"), [(10, 5, 7.2), (2000, 1.99, 2.01)])
def test_it_pushes_a_crate_unless_that_is_too_heavy(world, run, mass, least, most):
    world.spawn(pose := Transform((2, 0.5, 0)), Collider(0, (0.5, 0.5, 0.5)), RigidBody(mass=mass))
    _, feet = hero(world, move=(2, 0, 0))
    run(3)
    assert least < pose.position[0] < most and pose.position[0] - feet[0] > 0.85 and feet[1] < 0.02


def test_it_keeps_to_rolling_terrain(world):
    x, z = np.meshgrid(np.linspace(0, 9, 50), np.linspace(0, 9, 50))
    (terrain := Terrain("downs", 3 + np.sin(x) * np.cos(z), 50)).spawn(world)
    walker, feet = hero(world, (-20, terrain.height_at(-20, -9) + 0.1, -9), move=(7, 0, 3))
    flying = sum((world.step(), not walker.grounded)[1] for _ in range(300))
    assert flying < 15 and feet == pytest.approx((15, terrain.height_at(15, 6), 6), abs=0.1)


def test_cameras_follow_and_never_enter_a_wall(world, run, block):
    world.add_plugins(PersonCameraPlugin())
    for x, z in ((3, 0), (-3, 0), (0, 3)):
        block((x, 2, z), (1, 2, 1))
    target = world.spawn(Transform(), Character())
    world.spawn(eye := Transform(), Camera(), FirstPersonCamera(target, pitch=9))
    world.spawn(pose := Transform(), Camera(), rig := ThirdPersonCamera(target))
    for rig.yaw, rig.pitch in zip(np.linspace(0, 12, 150), np.linspace(-0.5, 0.7, 150)):
        world.step()
        assert not len(overlap(world, pose.position, 0.24, ignore=target))
    rig.yaw, rig.pitch = math.pi, 0
    run(3)
    assert pose.position == pytest.approx((0, 1.4, -5), abs=0.01) and eye.position == pytest.approx(
        (0, 1.6, 0), abs=0.01
    )
    assert math3d.forward(eye.rotation)[1] == pytest.approx(math.sin(1.5))


@pytest.mark.parametrize("seed", range(2))
def test_a_random_run_among_clutter_never_ends_inside_anything(world, block, seed):
    rng = np.random.default_rng(seed)
    for x, z in ((9, 0), (-9, 0), (0, 9), (0, -9)):
        block((x, 20, z), (0.05 if x else 10, 20, 0.05 if z else 10))
    for centre, half in zip(rng.uniform((-8, -0.3, -8), (8, 1, 8), (25, 3)), rng.uniform(0.2, 1.2, (25, 3))):
        block(centre, half, math3d.euler(*rng.uniform(0, 3, 3) * (1, *rng.integers(2, size=2))))
    walker, feet = hero(world, (0, 5, 0))
    for tick in range(900):
        if tick % 20 == 0:
            walker.move, walker.jump = rng.normal(0, rng.choice([1, 4, 20]), 3) * (1, 0, 1), rng.choice([0, 6])
        world.step()
        inside = [overlap(world, feet + (0, y, 0), 0.37, ignore=world.first(Character)) for y in (0.4, 0.9, 1.4)]
        assert not any(map(len, inside)) and np.abs(feet[::2]).max() < 9 and feet[1] > -0.01
