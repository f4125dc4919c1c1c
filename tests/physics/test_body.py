import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine import Body, Transform, math3d
from engine.physics.body import move_bodies


def after_two_seconds(world, body, **pose):
    world.add_system(move_bodies)
    world.spawn(transform := Transform(**pose), body)
    for _ in range(120):
        world.step()
    return transform


def test_with_no_forces_it_coasts(world):
    assert after_two_seconds(world, Body((1, -2, 3))).position == pytest.approx((2, -4, 6))


def test_gravity_gives_a_parabola(world):
    assert after_two_seconds(world, Body(gravity=10)).position[1] == pytest.approx(-10 * 2**2 / 2, rel=0.01)


def test_drag_is_exponential(world):
    after_two_seconds(world, body := Body((8, 0, 0), drag=1.5))
    assert body.velocity[0] == pytest.approx(8 * np.exp(-3))


def test_spin_is_about_the_worlds_axes(world):
    start = math3d.euler(0.3, 1.0)
    pose = after_two_seconds(world, Body(spin=(0.5, 2, -1)), rotation=start)
    assert Rotation.from_quat(pose.rotation).approx_equal(Rotation.from_rotvec((1, 4, -2)) * Rotation.from_quat(start))
