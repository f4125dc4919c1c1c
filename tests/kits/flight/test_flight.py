import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine import Body, Transform, World
from engine.kits.flight import Flight, FlightPlugin
from engine.physics.body import move_bodies

TILTED = Rotation.from_euler("xyz", (0.4, -1.1, 2.0))


def fly(flight, ticks, velocity=(0, 0, 0)):
    world = World(max_entities=4)
    world.set_systems([*FlightPlugin().systems(), move_bodies])
    pose, body = Transform(rotation=TILTED.as_quat()), Body(velocity)
    world.spawn(pose, body, flight)
    for _ in range(ticks):
        world.step()
    return pose, body


def test_each_axis_thrusts_up_to_its_own_cap_in_the_ships_frame():
    _, body = fly(Flight(thrust=(3, 5, 7), push=(0.5, 9, -9)), 120)
    assert body.velocity == pytest.approx(TILTED.apply((3, 10, -14)))


def test_a_turning_ship_coasts_straight_on():
    pose, _ = fly(Flight(turn=(1, -1, 1)), 60, velocity=(4, 5, 6))
    assert pose.position == pytest.approx((4, 5, 6))


@pytest.mark.parametrize("axis", range(3))
def test_it_turns_about_its_own_axes_no_faster_than_its_rates(axis):
    rates = np.array([0.5, 1.0, 1.5])
    pose, _ = fly(Flight(turn_rate=rates, turn_lag=0, turn=np.eye(3)[axis] * 4), 60)
    expected = TILTED * Rotation.from_rotvec(np.eye(3)[axis] * rates)
    assert (Rotation.from_quat(pose.rotation) * expected.inv()).magnitude() < 1e-9


def test_spin_builds_up_over_the_lag():
    _, body = fly(Flight(turn_rate=(2, 2, 2), turn_lag=0.5, turn=(0, 1, 0)), 30)
    assert np.linalg.norm(body.spin) == pytest.approx(2 * (1 - np.exp(-1)))


def test_a_full_stop_takes_as_long_as_the_thrust_needs():
    start = TILTED.apply((0, 0, -20))
    _, halfway = fly(Flight(thrust=(5, 5, 10), stop=True, push=(1, 1, 1), cruise=9), 60, start)
    _, stopped = fly(Flight(thrust=(5, 5, 10), stop=True, push=(1, 1, 1), cruise=9), 150, start)
    assert halfway.velocity == pytest.approx(start / 2)
    assert stopped.velocity == pytest.approx((0, 0, 0), abs=1e-12)


def test_thrust_ends_at_the_top_speed():
    _, body = fly(Flight(top_speed=12, push=(1, 1, -1)), 120)
    assert np.linalg.norm(body.velocity) == pytest.approx(12)


def test_assist_holds_the_cruise_on_axes_that_are_left_alone():
    _, body = fly(Flight(thrust=(20, 1, 40), assist=True, cruise=30, push=(0, 1, 0)), 120, TILTED.apply((15, 0, 5)))
    assert TILTED.inv().apply(body.velocity) == pytest.approx((0, 2, -30))
