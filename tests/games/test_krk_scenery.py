import numpy as np
from scipy.spatial.distance import pdist

from engine import Model, Transform
from engine.collision import Collider
from games.krk.scenery import Scenery, strew


def test_solid_pieces_leave_lanes_and_nothing_stands_in_a_clear_circle(world):
    kinds = [Scenery("cube", 40, (1, 2), radius=3, height=8), Scenery("cone", 200)]
    strew(world, kinds, 150, [(20, -30, 50)], lane=10)
    solid, places = world.rows(Collider), world.columns(Transform).position
    radii = world.columns(Collider).radius[solid]
    assert (len(solid), len(world.rows(Model))) == (40, 240)
    assert (pdist(places[solid]) - pdist(radii[:, None], lambda a, b: a[0] + b[0]) >= 10).all()
    everything = places[world.rows(Model)]
    assert np.abs(everything).max() <= 150 and np.linalg.norm(everything - (20, 0, -30), axis=1).min() > 50


def test_crowded_ground_takes_fewer(world):
    strew(world, [Scenery("cube", 50, radius=20), Scenery("cone", 0)], 10)
    assert len(world) == 1
