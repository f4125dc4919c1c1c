import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine import Body, Transform
from engine.kits.flight import Cruise
from engine.kits.flight.cruise import drive_cruisers
from engine.physics.body import move_bodies


def ship(world, **drive):
    world.set_systems([drive_cruisers, move_bodies])
    parts = Transform(), Body(), Cruise(**drive)
    world.spawn(*parts)
    return parts


def run(world, ticks):
    for _ in range(ticks):
        world.step()


def test_the_throttle_changes_a_speed_that_holds_and_stays_within_its_limits(world):
    _, body, drive = ship(world, top_speed=80, acceleration=30, throttle=5)
    for throttle, ticks, speed in ((5, 60, 30), (0, 60, 30), (1, 200, 80), (-0.5, 60, 65), (-1, 200, 0)):
        drive.throttle = throttle
        run(world, ticks)
        assert body.velocity == pytest.approx((0, 0, -speed))


@pytest.mark.parametrize("axis", range(3))
def test_it_turns_at_its_rate_and_goes_where_it_points(world, axis):
    turn = np.eye(3)[axis]
    pose, body, drive = ship(world, speed=50, turn=turn * 3, turn_rate=(0.5, 1, 2), turn_lag=1e-6)
    run(world, 60)
    drive.turn = (0, 0, 0)
    run(world, 1)
    facing = Rotation.from_quat(np.array(pose.rotation))
    assert facing.as_rotvec() == pytest.approx(turn * (0.5, 1, 2))
    assert body.velocity == pytest.approx(facing.apply((0, 0, -50)))


def test_strafing_sets_in_by_its_grip_and_is_no_faster_on_a_diagonal(world):
    _, body, _ = ship(world, strafe=(1, 1), strafe_speed=20, grip=0.5)
    run(world, 30)
    assert body.velocity == pytest.approx(np.array([1, 1, 0]) * 20 / 2**0.5 * (1 - np.exp(-1)))


def test_a_knock_is_felt_and_dies_away(world):
    _, body, _ = ship(world, speed=40, grip=0.5)
    run(world, 1)
    body.velocity += (10, 0, 0)
    run(world, 60)
    assert body.velocity == pytest.approx((10 * np.exp(-2), 0, -40))
