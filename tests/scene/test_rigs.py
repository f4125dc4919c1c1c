import numpy as np
import pytest

from engine import Transform, math3d
from engine.scene import ChaseCamera, OrbitCamera
from engine.scene.rigs import place_chase_cameras, place_orbit_cameras


def test_a_chase_camera_keeps_its_distance_and_lags_in_a_turn(world):
    world.add_system(place_chase_cameras)
    ship = world.spawn(target := Transform((5, 0, 0)))
    world.spawn(pose := Transform(), ChaseCamera(ship, (0, 0, 10), (0, 0, 0), lag=0.5))
    world.step()
    assert pose.position == pytest.approx((5, 0, 10))
    target.position, target.rotation = (900, 0, 0), math3d.euler(1.0)
    for _ in range(30):
        world.step()
    assert math3d.heading(pose.rotation) == pytest.approx(1 - np.exp(-1))
    assert pose.position + 10 * math3d.forward(pose.rotation) == pytest.approx(target.position)


def test_an_orbit_camera_circles_its_target_and_stays_when_that_is_gone(world):
    world.add_system(place_orbit_cameras)
    ship = world.spawn(Transform((0, 2, 0)))
    world.spawn(pose := Transform(), OrbitCamera(ship, 10, pitch=0, turn_rate=np.pi / 2))
    for _ in range(60):
        world.step()
    world.despawn(ship)
    world.step()
    assert pose.position == pytest.approx((10, 2, 0))
