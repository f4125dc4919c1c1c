import math

import numpy as np
import pytest

from engine import EngineError
from engine.kits.racing import Road
from engine.kits.racing.track import STEP, STRAIGHT, Landmark, trace
from tests.kits.racing.rigs import OVAL, track

RADIUS = STEP / 2 / math.sin(math.pi / 32)


@pytest.mark.parametrize(("digit", "side"), [("1", -1), ("3", 1)])
def test_sixteen_turning_pieces_make_a_half_circle(digit, side):
    points = trace(digit * 32)
    assert points[16] == pytest.approx((side * 2 * RADIUS, 0))
    assert np.hypot(*(points - (side * RADIUS, 0)).T) == pytest.approx(RADIUS)


def test_straights_run_forward_and_spaces_mean_nothing():
    assert trace(OVAL)[10] == pytest.approx((0, -10 * STRAIGHT))
    assert np.array_equal(trace(" \r\n".join(OVAL)), trace(OVAL))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"pieces": "22 11\n1x1"}, r"piece 6 \(line 2, column 2 of the string\) is 'x'"),
        ({"pieces": OVAL + "222"}, r"ends 30.0 m from the start \(30.0 m past the line"),
        ({"pieces": OVAL.replace("1", "", 2)}, "22.5 degrees off a full turn; it needs 2 more of piece 1"),
        ({"pieces": ""}, "there are 0"),
        ({"pieces": "2" * 1_000_000}, "from 1 to 600"),
        ({"pieces": ("1" * 24 + "3" * 8 + "222") * 2}, "comes within"),
        ({"jumps": [73]}, r"jumps\[1\]: there is no piece 73; the last is 72"),
        ({"scenery": [Landmark("post", 1, 9)] * 201}, "over the limit"),
    ],
)
def test_a_mistake_is_reported_with_its_place_or_size(changes, words):
    with pytest.raises(EngineError, match=words):
        track(**changes)


def test_any_string_is_either_refused_or_a_loop():
    rng, loops = np.random.default_rng(0), 0
    for _ in range(150):
        half = "".join(rng.permutation(list("1" * 18 + "33" + "2" * int(rng.integers(12)))))
        try:
            road = Road(track(pieces=half + half[: int(rng.choice([5, 99]))]))
        except EngineError:
            continue
        loops += 1
        assert np.hypot(*(road.points - np.roll(road.points, 1, axis=0)).T) == pytest.approx(road.spacing, rel=0.01)
    assert 20 < loops < 130


def test_locate_undoes_at():
    road, rng = Road(track(origin=(1e5, -1e5))), np.random.default_rng(1)
    along, aside = rng.uniform(0, road.length, 500), rng.uniform(-8, 8, 500)
    found = road.locate(road.at(along, aside))
    assert np.abs(road.ahead(found[0], along)).max() < 0.15
    assert found[1] == pytest.approx(aside, abs=0.15)
    assert road.length == pytest.approx(40 * STRAIGHT + 32 * STEP, rel=0.01)


@pytest.mark.parametrize("margin", [0, 200])
def test_any_place_is_located_from_the_nearest_sample(margin):
    road, rng = Road(track()), np.random.default_rng(2)
    points = rng.uniform(road.bounds[0] - margin, road.bounds[1] + margin, (5000, 2))
    nearest = np.linalg.norm(points[:, None] - road.points, axis=2).argmin(axis=1)
    assert road.locate(points)[1] == pytest.approx(((points - road.points[nearest]) * road.rights[nearest]).sum(axis=1))


def test_the_racing_line_keeps_to_the_road_and_bends_less():
    road = Road(track())
    assert 1 < np.abs(road.line).max() < road.width / 2
    assert (road.line_curvatures**2).sum() < 0.9 * (road.curvatures**2).sum()
