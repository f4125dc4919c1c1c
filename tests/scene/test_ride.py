import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine import Body, Transform, math3d
from engine.physics.body import move_bodies
from engine.scene import Jumped, RideCamera
from engine.scene.ride import place_ride_cameras


def mount(world, speed=0, heading=0.0):
    world.set_systems([move_bodies, place_ride_cameras])
    target = world.spawn(Transform((10, 0, 0), math3d.euler(heading)), Body((0, 0, -speed)))
    ride = RideCamera(target, (0, 2, -1), pitch=-0.2, bump=0.5, bump_speed=40)
    return target, world.spawn(Transform(), ride)


def test_at_rest_it_sits_at_its_offset_and_stays_when_the_target_goes(world):
    target, camera = mount(world, heading=np.pi / 2)
    world.step()
    world.despawn(target)
    world.step()
    pose = world.get(camera, Transform)
    assert pose.position == pytest.approx((9, 2, 0))
    assert pose.rotation == pytest.approx(Rotation.from_euler("YX", (np.pi / 2, -0.2)).as_quat())


@pytest.mark.parametrize(("speed", "bump"), [(0, 0), (20, 0.25), (40, 0.5), (70, 0.5)])
def test_bumps_grow_with_speed_up_to_a_limit(world, speed, bump):
    pose = world.get(mount(world, speed)[1], Transform)
    assert max(world.step() or abs(pose.position[1] - 2) for _ in range(400)) == pytest.approx(bump, rel=0.05)


def test_it_jumps_with_its_target(world):
    target, camera = mount(world)
    world.step()
    world.get(target, Transform).position = 500, 0, 0
    world.emit(Jumped(target))
    world.step()
    assert Jumped(camera) in world.events(Jumped)
    assert world.get(camera, Transform).position == pytest.approx((500, 2, -1))
