import numpy as np
import pytest

from engine.collision import slide_box
from engine.navigation.walking import into_opening, way_to
from games.crawl.locks import within_reach

WALKABLE = np.array([[cell == "." for cell in row] for row in (".....", "###.#", ".....", ".###.")])
WALLS = [(x, y, 1, 1) for y, x in np.argwhere(~WALKABLE)]


def walked(steer, start):
    at = np.array(start)
    for _ in range(200):
        at = np.add(slide_box((*at - 0.3, 0.6, 0.6), steer(at) * 0.08, WALLS).position, 0.3)
    return at


def test_a_box_is_led_to_a_point_or_up_against_a_solid_cell():
    assert (
        np.abs(walked(lambda at: way_to(WALKABLE, at, np.array([0.6, 3.4]), 0.6), (0.5, 0.5)) - (0.6, 3.4)).max() < 0.15
    )
    assert (
        np.abs(walked(lambda at: way_to(WALKABLE, at, np.array([2.5, 3.5]), 0.6), (0.5, 0.5)) - (2.5, 3.5)).max() < 0.82
    )
    assert not way_to(WALKABLE, np.array([0.5, 0.5]), np.array([-4.0, 2.0]), 0.6).any()


@pytest.mark.parametrize("inverted", [False, True])
def test_a_straight_push_is_eased_into_an_opening_but_not_along_a_wall(inverted):
    def down(at):
        return into_opening(WALKABLE ^ inverted, at, np.array([0.0, 1.0]), 0.6, inverted=inverted)

    assert walked(down, (3.05, 0.5))[1] > 2.5
    assert np.allclose(walked(down, (1.5, 0.5)), (1.5, 0.7))


def test_a_lock_opens_only_to_a_key_on_this_side():
    assert within_reach(WALKABLE, (0, 0), {(3, 1): "brass"}, [((4, 0), "brass")])[3, 0]
    assert not within_reach(WALKABLE, (0, 0), {(3, 1): "brass"}, [((4, 3), "brass"), ((4, 0), "iron")])[3, 0]
