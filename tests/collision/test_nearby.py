import numpy as np
import pytest

from engine.collision.nearby import near_box


@pytest.mark.parametrize("share", [0.0, 0.01, 0.3, 0.6, 1.0])
@pytest.mark.parametrize("dt", [0.0, 0.5])
def test_the_first_pass_keeps_all_that_can_reach_the_box_and_few_others(share, dt):
    rng, count = np.random.default_rng(3), 3000
    position, scale, velocity = (
        rng.uniform(-60, 60, (count, 3)),
        rng.uniform(-2, 2, (count, 3)),
        rng.normal(0, 3, (count, 3)),
    )
    radius, box = rng.uniform(0, 2, count), rng.uniform(0, 1, (count, 3))
    rows = np.flatnonzero((rng.random(count) < share) & (np.arange(count) // 500 != 2))
    low, high = (-20.0, 0.0, 5.0), (10.0, 25.0, 30.0)
    near = near_box(rows, (position, scale, radius, box), velocity, dt, low, high)

    reach = radius * np.abs(scale).max(axis=1) + np.linalg.norm(box * scale, axis=1)
    places = [position - velocity * time for time in np.linspace(0, dt, 9)]
    gaps = np.min([np.linalg.norm(place - place.clip(low, high), axis=1) for place in places], axis=0) - reach
    assert set(rows[gaps[rows] <= 0]) <= set(near) <= set(rows[gaps[rows] <= 20])
    assert near.tolist() == sorted(set(near))
