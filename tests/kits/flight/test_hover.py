import numpy as np
import pytest

from engine import Body, Transform, math3d
from engine.kits.flight import Hover
from engine.kits.flight.hover import drive_hovercraft
from engine.physics.body import move_bodies


def fly(world, seconds, velocity=(0, 0, 0), **settings):
    world.set_systems([drive_hovercraft, move_bodies])
    parts = Transform((0, 1, 0)), Body(velocity), Hover(**settings)
    world.spawn(*parts)
    for _ in range(round(seconds * 60)):
        world.step()
    return parts


@pytest.mark.parametrize(("throttle", "seconds", "speed"), [(1, 0.5, 10), (1, 3, 40), (9, 3, 40), (-0.5, 3, -20)])
def test_speed_rises_evenly_to_the_throttles_share_of_top_speed(world, throttle, seconds, speed):
    _, body, _ = fly(world, seconds, throttle=throttle, top_speed=40, acceleration=20)
    assert body.velocity == pytest.approx((0, 0, -speed))


def test_it_turns_left_at_its_rate_and_leans_into_the_turn(world):
    pose, _, _ = fly(world, 2, steer=1, turn_rate=1, bank=0.3)
    assert math3d.heading(pose.rotation) == pytest.approx(2 - Hover.TURN_LAG, abs=0.01)
    assert math3d.right(pose.rotation)[1] == pytest.approx(np.sin(0.3))


def test_sideways_drift_dies_exponentially(world):
    _, body, _ = fly(world, 1, velocity=(10, 0, 0), grip=2)
    assert body.velocity[0] == pytest.approx(10 * np.exp(-2))


def test_a_hop_reaches_the_ceiling_and_comes_down_without_touching_the_ground(world):
    pose, _, hover = fly(world, 5, lift=1, ceiling=10)
    assert pose.position[1] == pytest.approx(11, abs=0.01)
    hover.lift, heights = 0, []
    for _ in range(300):
        world.step()
        heights.append(pose.position[1])
    assert min(heights) == pytest.approx(1, abs=0.01)
    assert np.abs(np.diff(heights)).max() <= hover.climb_rate / 60
