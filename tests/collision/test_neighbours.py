import numpy as np
import pytest
from scipy.spatial import KDTree

from engine import Transform
from engine.collision import Neighbours
from engine.ecs import NOBODY

LAYOUTS = {
    "even": lambda rng: rng.uniform(-50, 50, (500, 3)),
    "clustered": lambda rng: rng.normal(0, 1e-3, (500, 3)),
    "far apart": lambda rng: rng.uniform(-1e9, 1e9, (500, 3)),
    "one stray": lambda rng: np.vstack([rng.normal(size=(499, 3)), [1e8, 0, 0]]),
    "flat": lambda rng: rng.uniform(-50, 50, (500, 3)) * (1, 0, 1),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_it_matches_a_kd_tree(world, layout):
    points = LAYOUTS[layout](np.random.default_rng(0))
    ids = world.spawn_batch(500, Transform(points))
    index, tree = Neighbours(world, world.rows(Transform)), KDTree(points)
    distances, nearest = tree.query(points, 2)
    assert index.nearest(points, ignore=ids).tolist() == ids[nearest[:, 1]].tolist()
    limit = np.median(distances[:, 1])
    assert ((index.nearest(points, limit, ignore=ids) != NOBODY) == (distances[:, 1] <= limit)).all()
    assert set(index.within(points[0], 4 * limit)) == set(ids[tree.query_ball_point(points[0], 4 * limit)])


def test_masks_and_an_empty_index(world):
    assert Neighbours(world, world.rows(Transform)).nearest((0, 0, 0)).tolist() == [NOBODY]
    ids = world.spawn_batch(2, Transform([(1, 0, 0), (90, 0, 0)]))
    index = Neighbours(world, world.rows(Transform), [1, 2])
    assert index.nearest(np.zeros((3, 3)), mask=[1, 2, 4]).tolist() == [*ids, NOBODY]
