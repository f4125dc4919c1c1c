import numpy as np
import pytest

from engine import EngineError, Transform
from engine.collision import Slider, Walls
from engine.collision.sliding import move_sliders
from engine.navigation import Chaser, ChaserPlugin, FlowField


def gap_after(world, speed, seconds, stop=1.0):
    chaser = world.spawn(Transform((4.5, 0, 1.5)), Slider(0.9), Chaser(world.first(Transform), speed, stop))
    for _ in range(seconds * 60):
        world.step()
    return np.linalg.norm(world.get(chaser, Transform).position - (7.5, 0, 1.5))


@pytest.fixture
def divided(world):
    """A target behind a wall that has one gap, at its far end."""
    solid = np.zeros((12, 12), bool)
    solid[:, 6], solid[10, 6] = True, False
    world.set_resource(Walls(solid))
    world.set_systems([*ChaserPlugin().systems(), move_sliders])
    world.spawn(Transform((7.5, 0, 1.5)))
    return world


def test_a_chaser_goes_round_the_wall_and_stops_short(divided):
    assert gap_after(divided, 4, 6) == pytest.approx(1, abs=0.07)


def test_a_negative_speed_flees(divided):
    assert gap_after(divided, -4, 3) > 6


def test_a_change_to_the_walls_is_noticed(divided):
    gap_after(divided, 0, 1)
    divided.despawn(divided.first(Chaser))
    divided.resource(Walls).solid[1, 6] = False
    assert gap_after(divided, 4, 1) < 1.1


def test_each_chaser_follows_its_own_target(divided):
    targets = [divided.first(Transform), divided.spawn(Transform((10.5, 0, 8.5)))] * 2
    starts = [Transform((1.5 + n, 0, 1.5)) for n in range(4)]
    chasers = [divided.spawn(pose, Slider(mask=0), Chaser(target, 4, 0.5)) for pose, target in zip(starts, targets)]
    for _ in range(8 * 60):
        divided.step()
    for chaser, target in zip(chasers, targets):
        assert np.linalg.norm(divided.get(chaser, Transform).position - divided.get(target, Transform).position) < 0.6


def test_a_chaser_stops_as_far_off_as_it_is_told(world):
    world.set_resource(Walls(np.zeros((4, 30), bool)))
    world.set_systems([*ChaserPlugin().systems(), move_sliders])
    target = world.spawn(Transform((1.5, 0, 1.5)))
    world.spawn(pose := Transform((25.5, 0, 1.5)), Slider(0.9), Chaser(target, speed=6, stop=12))
    for _ in range(240):
        world.step()
    assert pose.position[0] - 1.5 == pytest.approx(12, abs=0.11)


@pytest.mark.parametrize("size", [(0.97, 0.97), (1.0, 1.0), (1.01, 1.01), (1.8, 0.6), (2.0, 2.0), (0.5, 2.4)])
def test_a_chaser_arrives_from_wherever_a_box_of_its_size_can(world, size):
    across, down = np.ceil(size).astype(int)
    solid = np.random.default_rng(1).random((20, 20)) < 0.2 / (across * down)
    solid[8:13, 8:13] = False
    fits = ~np.lib.stride_tricks.sliding_window_view(solid, (down, across)).any(axis=(2, 3))
    starts = np.argwhere(np.isfinite(FlowField(fits, (9, 9)).distance))[:, ::-1] + (across / 2, down / 2)
    world.set_resource(Walls(solid))
    world.set_systems([*ChaserPlugin().systems(), move_sliders])
    chaser = Chaser(world.spawn(Transform((10.5, 0, 10.5))), speed=6)
    world.spawn_batch(len(starts), Transform(np.insert(starts, 1, 0, axis=1)), Slider(size, mask=0), chaser)
    for _ in range(15 * 60):
        world.step()
    assert len(starts) > 150
    assert np.abs(world.columns(Transform).position[world.rows(Chaser), ::2] - 10.5).max() < 0.2


def test_a_wide_chaser_passes_over_a_gap_that_is_too_narrow(divided):
    solid = divided.resource(Walls).solid
    solid[1, 6] = solid[9, 6] = False
    divided.spawn(pose := Transform((3.0, 0, 1.5)), Slider(1.5), Chaser(divided.first(Transform), 5))
    for _ in range(8 * 60):
        divided.step()
    assert pose.position[0] > 7 and pose.position[2] < 2.5


def test_points_that_are_not_pairs_are_refused():
    with pytest.raises(EngineError, match=r"points are each \(x, y\)"):
        FlowField(np.ones((3, 3), bool), (0, 0)).directions([(1, 2, 3), (1, 2, 3)])
