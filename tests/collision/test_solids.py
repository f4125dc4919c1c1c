import numpy as np
import pytest

from engine import Body, Transform
from engine.collision import Collider, Contact, Solid
from engine.collision.solid_system import block_solids
from engine.physics.body import move_bodies


@pytest.fixture(autouse=True)
def systems(world):
    world.set_systems([move_bodies, block_solids])


def ball(world, position, velocity, mass=1.0, bounce=0.0):
    world.spawn(pose := Transform(position), body := Body(velocity), Collider(0.5), Solid(mass, bounce))
    return pose, body


def test_a_wall_stops_one_axis_and_the_other_slides(world):
    wall = world.spawn(Transform((3, 0, 0)), Collider(0, (0.5, 50, 50)), Solid())
    pose, body = ball(world, (0, 0, 0), (180, 0, 60))
    world.step()
    assert pose.position == pytest.approx((2, 0, 1), abs=1e-3) and body.velocity == pytest.approx((0, 0, 60))
    (contact,) = world.events(Contact)
    assert (contact.other, contact.speed, *contact.normal) == (wall, pytest.approx(180), -1, 0, 0)


def test_nothing_leaves_a_room_of_thin_walls_at_any_speed(world):
    rng = np.random.default_rng(0)
    for axis in (*np.eye(3), *-np.eye(3)):
        world.spawn(Transform(axis * 5), Collider(0, 6 - 5.99 * np.abs(axis)), Solid())
    balls = [ball(world, (x, 0, 0), (0, 0, 0)) for x in (-2, 0, 2)]
    for _ in range(300):
        for _, body in balls:
            body.velocity = rng.normal(size=3) * 10 ** rng.uniform(0, 6)
        world.step()
        assert max(np.abs(pose.position).max() for pose, _ in balls) < 4.5


def test_an_elastic_collision_keeps_momentum_and_energy(world):
    (_, light), (_, heavy) = ball(world, (0, 0, 0), (6, 0, 0), 1, 1), ball(world, (2, 0, 0), (0, 0, 0), 2, 1)
    for _ in range(30):
        world.step()
    assert (light.velocity[0], heavy.velocity[0]) == pytest.approx((-2, 4))


def test_a_mover_that_starts_inside_is_put_out(world):
    world.spawn(Transform(), Collider(2), Solid())
    pose, _ = ball(world, (1, 0, 0), (0, 0, 0))
    world.step()
    assert pose.position == pytest.approx((2.5, 0, 0), abs=1e-3)


@pytest.mark.parametrize("motion", [Body((0, 0, -6)), Body(spin=(0, 2, 0))])
def test_a_moving_or_turning_wall_bats_a_still_ball_away(world, motion):
    wall = world.spawn(Transform(), motion, Collider(0, (5, 1, 0.1)), Solid(bounce=1))
    _, body = ball(world, (3, 0, -0.61), (0, 0, 0))
    world.step()
    assert [contact.other for contact in world.events(Contact)] == [wall]
    assert body.velocity[2] == pytest.approx(-12, rel=0.02)
