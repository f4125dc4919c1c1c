import itertools
import math

import numpy as np
import pytest

from engine.collision import slide_box
from engine.navigation import find_path, line_of_sight, smooth_path


@pytest.mark.parametrize("size", [0.0, 0.6])
def test_a_line_is_clear_when_no_wall_lies_across_it(size):
    rng = np.random.default_rng(4)
    clear = rng.random((14, 17)) > 0.1
    starts, ends = rng.uniform(0.5, 13.5, (2, 600, 2))
    walls, half = np.argwhere(~clear)[:, ::-1] + 0.5, (1 + size) / 2
    times = np.sort([(walls + side - starts[:, None]) / (ends - starts)[:, None] for side in (-half, half)], axis=0)
    crossed = np.maximum(times[0].max(axis=2), 0) < np.minimum(times[1].min(axis=2), 1)
    assert (line_of_sight(clear, starts, ends, size) == ~crossed.any(axis=1)).all()


def test_sight_does_not_slip_between_diagonal_walls_but_a_box_fits_its_corridor():
    assert not line_of_sight(np.eye(2), (0.5, 0.5), (1.5, 1.5))
    assert line_of_sight(np.ones((1, 5)), (0.5, 0.5), (4.5, 0.5), 1.0)
    assert not line_of_sight(np.ones((1, 5)), (0.5, 0.5), (5.5, 0.5))


@pytest.mark.parametrize("size", [0.3, 1.0])
def test_a_box_walks_a_smoothed_path_without_touching(size):
    walkable = np.random.default_rng(5).random((30, 30)) > 0.15
    walkable[:2, :2] = walkable[-2:, -2:] = True
    path = find_path(walkable, (0, 0), (29, 29))
    points = smooth_path(walkable, path, size)
    walls = [(x, y, 1, 1) for y, x in np.argwhere(~walkable)]
    assert (points[0], points[-1]) == ((0.5, 0.5), (29.5, 29.5)) and len(points) < len(path) / 2
    assert sum(map(math.dist, points, points[1:])) <= sum(map(math.dist, path, path[1:]))
    for a, b in itertools.pairwise(np.array(points) - size / 2):
        assert slide_box((*a, size, size), b - a, walls).position == pytest.approx(b)
