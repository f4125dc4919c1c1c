import numpy as np
import pytest

from engine import EngineError, Transform
from engine.collision import Slider, Walls, slide_box
from engine.collision.sliding import move_sliders


def run(world, ticks):
    world.set_systems([move_sliders])
    for _ in range(ticks):
        world.step()


def test_a_slider_turns_into_a_doorway_of_its_own_width(world):
    solid = np.zeros((8, 12), bool)
    solid[2], solid[2, 3] = True, False
    world.set_resource(Walls(solid))
    walker = world.spawn(Transform((0.5, 0, 1.5)), Slider(1.0, (3.7, 3.7)))
    run(world, 300)
    assert world.get(walker, Transform).position == pytest.approx((11.5, 0, 7.5))  # the edge of the grid stops it


def test_only_the_layers_in_its_mask_stop_it(world):
    world.spawn(Transform((3, 0, 0)), Slider(1.0, layer=2))
    ghost = world.spawn(Transform((0, 0, 0.3)), Slider(0.5, (6, 0), mask=0))
    walker = world.spawn(Transform((0, 0, -0.3)), Slider(0.5, (6, 0), mask=2))
    run(world, 60)
    assert [world.get(each, Transform).position[0] for each in (ghost, walker)] == pytest.approx([6, 2.25])


def test_a_crowd_never_overlaps_itself_or_the_walls(world):
    rng = np.random.default_rng(3)
    solid = rng.random((20, 20)) < 0.2
    world.set_resource(Walls(solid))
    cells = rng.permutation(np.argwhere(~solid))[:150, ::-1] + 0.5
    sizes = rng.uniform(0.3, 1, (150, 2))
    world.spawn_batch(150, Transform(np.insert(cells, 1, 0, axis=1)), Slider(sizes))
    walls = np.argwhere(solid)[:, ::-1] + 0.5
    for _ in range(30):
        world.columns(Slider).velocity[:150] = rng.normal(0, 20, (150, 2))
        run(world, 4)
        places = world.columns(Transform).position[:150, ::2]
        apart = (np.abs(places[:, None] - places) - (sizes[:, None] + sizes) / 2).max(axis=2) + np.eye(150)
        assert apart.min() > -1e-9
        assert (np.abs(places[:, None] - walls) - (sizes[:, None] + 1) / 2).max(axis=2).min() > -1e-9
    assert np.abs(places - cells).mean() > 1


@pytest.mark.parametrize("count", [80, 400])
@pytest.mark.parametrize(("spread", "speed"), [(12, 5), (12, 300), (3000, 5), (1e9, 5)])
def test_each_goes_as_it_would_slide_among_all_the_others_and_the_walls(world, count, spread, speed):
    rng, shape = np.random.default_rng(4), (count, 2)
    places = rng.uniform(-6, 6, shape) + rng.integers(0, 3, shape) * spread + 7
    sizes, velocities = rng.uniform(0.2, 2, shape), rng.normal(0, speed, shape) * rng.integers(0, 2, shape)
    sizes[count // 2], walls = (9, 0.3), np.zeros((0, 4))
    if spread < 100:
        solid = world.set_resource(Walls(rng.random((38, 38)) < 0.1)).solid
        cells = np.argwhere(np.pad(solid, 1, constant_values=True))[:, ::-1] - 1
        walls = np.hstack([cells, np.ones_like(cells)])
    world.spawn_batch(count, Transform(np.insert(places, 1, 0, axis=1)), Slider(sizes, velocities))
    boxes = np.hstack([places - sizes / 2, sizes])
    for n in range(count):
        others = np.vstack([walls, np.delete(boxes, n, axis=0)])
        boxes[n, :2] = slide_box(boxes[n], velocities[n] / 60, others).position
    run(world, 1)
    ends = boxes[:, :2] + sizes / 2
    assert world.columns(Transform).position[:count, ::2] == pytest.approx(ends, abs=1e-9 + spread * 1e-14)


@pytest.mark.parametrize("speed", [1e15, 1e21, -1e300])
def test_a_move_too_long_to_work_out_is_refused(world, speed):
    world.set_resource(Walls(np.zeros((8, 8), bool)))
    world.spawn(pose := Transform((3.5, 0, 3.5)), Slider(0.5, (speed, speed)))
    with pytest.raises(EngineError, match="under 1e12"):
        run(world, 1)
    assert pose.position.tolist() == [3.5, 0, 3.5]


@pytest.mark.parametrize("size", [0, (0.8, 0)])
def test_a_slider_with_no_width_does_not_slip_between_two_cells(world, size):
    world.set_resource(Walls(np.tile(np.arange(10) == 7, (10, 1))))
    world.spawn(pose := Transform((5, 0, 5)), Slider(size, (6, 0)))
    run(world, 60)
    assert pose.position[0] == pytest.approx(7 - np.max(size) / 2, abs=1e-5)


def test_a_negative_size_is_refused(world):
    world.spawn(Transform(), Slider(-1))
    with pytest.raises(EngineError, match="must not be negative"):
        run(world, 1)
