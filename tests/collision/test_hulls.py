import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine import Body, Transform
from engine.collision import Collider, CollisionMesh, Contact, Solid, SolidMesh, SolidMeshSystem
from engine.content import register_mesh
from engine.physics import MovementSystem
from tools.modelling import box

TURN = Rotation.from_euler("xyz", (0.5, 1.0, -0.7))


def gateposts(world, velocity=(0, 0, 0)):
    """Two blocks, 10 m apart, whose near faces are at z = 2 in the frame TURN."""
    shape = CollisionMesh(register_mesh("gateposts", box((10, 20, 2), "white").moved(7.5).paired().mesh))
    world.set_systems([MovementSystem(), SolidMeshSystem()])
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
