import numpy as np
import pytest

from engine import EngineError, Transform
from engine.kits.tiles import Darkness, Explorer, ExplorerPlugin


def explorer_in(world, darkness):
    world.set_resource(darkness)
    world.add_plugins(ExplorerPlugin())
    return world.get(world.spawn(Transform((2.5, 0, 4.5)), Explorer(20)), Transform)


def run(world, ticks=24):
    for _ in range(ticks):
        world.step()


def test_the_veil_lifts_beyond_a_door_once_that_opens(world):
    opaque = np.zeros((9, 20), bool)
    opaque[:, 6:12] = True
    opaque[4, 7:12] = False
    explorer_in(world, darkness := Darkness(opaque))
    run(world)
    assert darkness.explored[:, :6].min() == 1 and not darkness.explored[:, 9:].any()
    opaque[4, 6] = False
    run(world)
    assert darkness.explored[4, :18].min() == 1


def test_a_new_map_of_the_same_size_is_seen_afresh(world):
    explorer_in(world, Darkness(np.zeros((9, 20), bool)))
    run(world)
    opaque = np.zeros((9, 20), bool)
    opaque[:, 5:] = True
    darkness = world.set_resource(Darkness(opaque))
    run(world)
    assert darkness.explored[:, :5].min() == 1 and not darkness.explored[:, 8:].any()


def test_one_who_walks_about_and_off_the_map_explores_as_single_looks_do(world):
    rng = np.random.default_rng(0)
    opaque = rng.random((60, 70)) < 0.35
    pose, looked = explorer_in(world, darkness := Darkness(opaque)), Darkness(opaque)
    for x, y in rng.uniform(-30, 100, (20, 2)).tolist() * 2:
        pose.position = x, 0, y
        run(world)
        looked.explore((x, y), 20)
    assert 0 < looked.explored.mean() < 1 and np.array_equal(darkness.explored, looked.explored)


def test_too_small_a_veil_is_refused():
    with pytest.raises(EngineError, match="shape"):
        Darkness(np.zeros((9, 9), bool), explored=np.zeros((4, 9), np.float32)).explore((2, 2), 5)


def test_an_endless_reach_explores_all():
    darkness = Darkness(np.zeros((9, 20), bool))
    darkness.explore((2, 2), np.inf)
    assert darkness.explored.min() == 1
