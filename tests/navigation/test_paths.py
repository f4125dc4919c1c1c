import itertools
import math

import numpy as np
import pytest
from scipy.sparse import lil_array
from scipy.sparse.csgraph import dijkstra

from engine import EngineError
from engine.navigation import FlowField, are_alike, find_path


def length(walkable, path):
    for (ax, ay), (bx, by) in itertools.pairwise(path):
        assert max(abs(ax - bx), abs(ay - by)) == 1 and walkable[by, bx] and walkable[ay, bx] and walkable[by, ax]
    return sum(map(math.dist, path, path[1:]))


def distances(walkable, x, y):
    height, width = walkable.shape
    graph = lil_array((walkable.size, walkable.size))
    for (ay, ax), dx, dy in itertools.product(np.argwhere(walkable).tolist(), (-1, 0, 1), (0, 1)):
        bx, by = ax + dx, ay + dy
        if 0 <= bx < width and by < height and walkable[by, bx] and walkable[ay, bx] and walkable[by, ax]:
            graph[ay * width + ax, by * width + bx] = math.hypot(dx, dy)
    return dijkstra(graph.tocsr(), directed=False, indices=y * width + x).reshape(height, width)


@pytest.mark.parametrize("seed", range(16))
def test_paths_and_fields_are_as_short_as_dijkstras(seed):
    rng = np.random.default_rng(seed)
    walkable = rng.random(rng.integers(3, 26, 2)) > 0.03 * seed
    y, x = rng.choice(np.argwhere(walkable)).tolist()
    expected = distances(walkable, x, y)
    assert FlowField(walkable, (x, y)).distance == pytest.approx(expected)
    for (gy, gx), best in np.ndenumerate(expected):
        path = find_path(walkable, (x, y), (gx, gy))
        if math.isinf(best):
            assert path is None
        else:
            assert (path[0], path[-1], length(walkable, path)) == ((x, y), (gx, gy), pytest.approx(best))


@pytest.mark.parametrize("name", ["arena", "den520d"])
def test_every_length_of_the_public_benchmarks(testdata, name):
    rows = (testdata / "movingai" / f"{name}.map").read_text().splitlines()[4:]
    walkable = np.isin([list(row) for row in rows], list(".GS"))
    for line in (testdata / "movingai" / f"{name}.map.scen").read_text().strip().splitlines()[1:]:
        *ends, best = line.split()[4:]
        ax, ay, bx, by = map(int, ends)
        assert length(walkable, find_path(walkable, (ax, ay), (bx, by))) == pytest.approx(float(best), abs=0.01)


def test_ends_that_are_alike_shut_or_off_the_grid():
    grid = [[True, False], [False, True]]
    assert find_path(grid, (0, 0), (0, 0)) == [(0, 0)]
    assert [find_path(grid, (0, 0), goal) for goal in ((1, 1), (1, 0), (-1, -1), (2, 0))] == [None] * 4
    with pytest.raises(EngineError, match="rows of true and false"):
        find_path([True, True], (0, 0), (1, 0))


def test_a_field_stops_at_its_limit_and_points_both_ways():
    field = FlowField(np.ones((1, 9), bool), (0, 0), limit=5)
    assert field.distance[0].tolist() == [0, 1, 2, 3, 4, 5, *[math.inf] * 3]
    points = [(2.5, 0.5), (2.5, 0.5), (7.5, 0.5), (-3, 0)]
    assert field.directions(points, [False, True, False, False]).tolist() == [[-1, 0], [1, 0], [0, 0], [0, 0]]


def test_grids_are_compared_however_they_are_laid_out():
    grid = np.arange(12).reshape(3, 4) % 5 == 0
    assert are_alike(grid.T, grid.T.tolist()) and are_alike(grid[:, ::2], grid[:, ::2].copy())
    assert not are_alike(grid, grid[::-1]) and not are_alike(grid, grid.reshape(4, 3))
