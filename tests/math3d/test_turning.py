import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from engine.math3d import turn_toward

NOSE = (0, 0, -1)


def test_each_step_is_scipys_slerp_within_the_limit():
    rng = np.random.default_rng(0)
    starts, goals, limits, shares = Rotation.random(50, rng=rng), rng.normal(size=(50, 3)), *rng.random((2, 50))
    turned = Rotation.from_quat(turn_toward(starts.as_quat(), goals, limits, shares))
    for n in range(50):
        arc = Rotation.align_vectors(goals[n], starts[n].apply(NOSE))[0]
        path = Slerp([0, 1], Rotation.concatenate([starts[n], arc * starts[n]]))
        assert turned[n].approx_equal(path(min(shares[n], limits[n] / arc.magnitude())), atol=1e-7)


def test_a_goal_dead_astern_is_reached_and_no_goal_changes_nothing():
    assert Rotation.from_quat(turn_toward((0, 0, 0, 1), (0, 0, 7), 9)).apply(NOSE) == pytest.approx((0, 0, 1))
    assert turn_toward((0.6, 0, 0, 0.8), (0, 0, 0), 9) == pytest.approx((0.6, 0, 0, 0.8))
