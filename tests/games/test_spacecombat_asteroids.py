import numpy as np
import pytest
from scipy.spatial.distance import cdist

from engine import Transform
from engine.collision import Collider, SolidMesh, sizes_of
from games.spacecombat.asteroids import Asteroids, headroom, register_rocks, strew_asteroids


def test_rocks_fill_the_disc_but_keep_out_of_clearings_and_earlier_colliders(world):
    world.spawn(Transform((-400, 0, 0)), Collider(200.0))
    register_rocks([kind := Asteroids("sphere", 600, (5, 40), 50)])
    strew_asteroids(world, kind, 1000, [(400, 0, 0, 300)])
    rows = world.rows(SolidMesh)
    places, radii = world.columns(Transform).position[rows], sizes_of(world, rows)[0]
    assert 450 < len(rows) < 580 and 5 <= radii.min() < radii.max() <= 40
    assert 950 < np.hypot(*places[:, ::2].T).max() <= 1000 and places[:, 1].std() == pytest.approx(50, rel=0.15)
    assert (cdist(places, [(-400, 0, 0), (400, 0, 0)]) > radii[:, None] + (200, 300)).all()


def test_headroom_is_the_gap_to_the_nearest_sphere(world):
    assert headroom(world, (0, 0, 0)) == [np.inf]
    world.spawn_batch(2, Transform([(10, 0, 0), (0, 30, 0)]), Collider(np.array([2.0, 25.0])))
    assert headroom(world, [(0, 0, 0), (9, 0, 0)]) == pytest.approx([5, -1])
