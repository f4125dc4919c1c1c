import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine import Body, Transform
from engine.collision import Collider, CollisionMesh, Contact, Solid, SolidMesh, SolidMeshPlugin
from engine.content import register_mesh
from engine.physics import MovementPlugin
from tools.modelling import box

TURN = Rotation.from_euler("xyz", (0.5, 1.0, -0.7))


def gateposts(world, velocity=(0, 0, 0)):
    """Two blocks, 10 m apart, whose near faces are at z = 2 in the frame TURN."""
    shape = CollisionMesh(register_mesh("gateposts", box((10, 20, 2), "white").moved(7.5).paired().mesh))
    world.add_plugins(MovementPlugin(), SolidMeshPlugin())
    pose, body = Transform(rotation=TURN.as_quat(), scale=2), Body(TURN.apply(velocity))
    return world.spawn(pose, body, Collider(shape.reach * 2), shape, SolidMesh())


def fly(world, start, velocity, ticks, **solid):
    ball = world.spawn(Transform(TURN.apply(start)), Body(TURN.apply(velocity)), Collider(3.0), Solid(1.0, **solid))
    contacts = []
    for _ in range(ticks):
        world.step()
        contacts += world.events(Contact)
    state = world.get(ball, Transform).position, world.get(ball, Body).velocity
    return *TURN.inv().apply(np.array(state)), contacts


@pytest.mark.parametrize("speed", [20, 300, 1e5])
def test_it_stops_a_radius_from_the_face_at_any_speed(world, speed):
    wall = gateposts(world)
    place, velocity, contacts = fly(world, (15, 1, 12), (0, 0, -speed), 40)
    assert place == pytest.approx((15, 1, 5), abs=1e-6) and velocity == pytest.approx((0, 0, 0), abs=1e-6)
    assert (contacts[0].other, contacts[0].speed) == (wall, pytest.approx(speed))
    assert TURN.inv().apply([contacts[0].point, contacts[0].normal]) == pytest.approx(np.array([(15, 1, 2), (0, 0, 1)]))


@pytest.mark.parametrize(("mask", "end"), [(1, 5), (2, -28)])
def test_with_no_collider_it_stops_those_whose_mask_has_its_layer(world, mask, end):
    world.remove(gateposts(world), Collider)
    assert fly(world, (15, 1, 12), (0, 0, -60), 40, mask=mask)[0] == pytest.approx((15, 1, end), abs=1e-6)


def test_a_glancing_blow_bounces_like_a_mirror(world):
    gateposts(world)
    assert fly(world, (15, -5, 12), (0, 10, -30), 30, bounce=0.5)[1] == pytest.approx((0, 10, 15))


@pytest.mark.parametrize(("across", "mask"), [(1.9, -1), (15, 2)])
def test_it_passes_through_a_gap_or_a_layer_that_it_ignores(world, across, mask):
    gateposts(world)
    place, _, contacts = fly(world, (across, 0, 12), (0, 0, -30), 60, mask=mask)
    assert place == pytest.approx((across, 0, -18)) and not contacts


def test_a_moving_hull_pushes_what_is_in_its_way(world):
    gateposts(world, (0, 0, 10))
    place, velocity, _ = fly(world, (15, 0, 8), (0, 0, 0), 60)
    assert place[2] == pytest.approx(15) and velocity == pytest.approx((0, 0, 10))


@pytest.mark.parametrize("speed", [300, 1e5])
def test_it_cannot_skip_through_a_gap_that_is_narrower_than_itself(world, speed):
    gateposts(world)
    ball = world.spawn(Transform(TURN.apply((0, 0, 12))), Body(TURN.apply((0, 0, -speed))), Collider(6.0), Solid(1.0))
    for _ in range(20):
        world.step()
    assert TURN.inv().apply(world.get(ball, Transform).position) == pytest.approx((0, 0, 2 + 11**0.5), abs=1e-3)


def test_no_solid_of_any_size_or_speed_gets_out_of_a_closed_mesh(world):
    rng = np.random.default_rng(0)
    world.add_plugins(MovementPlugin(), SolidMeshPlugin())
    world.spawn(
        Transform(rotation=TURN.as_quat(), scale=(20, 8, 14)), Collider(15.0), CollisionMesh("cube"), SolidMesh()
    )
    velocities, radii = rng.normal(size=(12, 3)) * 10 ** rng.uniform(1, 5, (12, 1)), 10 ** rng.uniform(-3, 0.2, 12)
    balls = world.spawn_batch(
        12, Transform(rng.uniform(-1, 1, (12, 3))), Body(velocities), Collider(radii), Solid(1, 1)
    )
    for _ in range(30):
        world.step()
        assert (np.abs(TURN.inv().apply([world.get(b, Transform).position for b in balls])) < (10, 4, 7)).all()
