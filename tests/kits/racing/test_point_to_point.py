import numpy as np
import pytest

from engine import EngineError
from engine.kits.racing import Car, Crashed, Driver, Footing, Racer, grid_place, pace_notes
from engine.kits.racing.meshes import ground_chunks
from tests.kits.racing.rigs import circuit, on_road, oval, run, track

PIECES = "2" * 10 + "1" * 8 + "2" * 10
COURSE = oval(pieces=PIECES, loop=False)
ROAD = COURSE.road


def test_it_starts_at_the_origin_and_is_as_long_as_its_pieces():
    assert ROAD.at(ROAD.start) == pytest.approx((0, 0), abs=1.5)
    assert ROAD.lap == pytest.approx(200 + 8 * 4.5, abs=4) and ROAD.checkpoints[-1] == pytest.approx(
        ROAD.start + ROAD.lap
    )
    assert ROAD.heading(np.array([0.0, ROAD.length])) == pytest.approx((0, np.pi / 2))
    (note,) = pace_notes(COURSE)
    assert note.turn == pytest.approx(np.pi / 2, abs=0.1)


def test_nothing_joins_its_ends_and_there_is_no_road_beyond_them():
    corners = np.concatenate([mesh.triangles for _, mesh in ground_chunks(COURSE)])
    assert np.ptp(corners, axis=1).max() < 13 and np.ptp(COURSE.walls, axis=1).max() < 7
    along, aside = ROAD.locate(ROAD.points[-1:] + (-30, 0))
    assert (along[0], abs(aside[0])) == pytest.approx((ROAD.length, 30))


def test_drivers_finish_and_pull_up_before_the_end():
    world = circuit(COURSE)
    cars = [on_road(world, COURSE, *grid_place(ROAD, slot), 0.0, Racer(), Driver()) for slot in range(3)]
    crashes = run(world, 30, event=Crashed)
    assert all(world.get(car, Racer).finished and abs(world.get(car, Car).speed) < 1 for car in cars)
    assert all(crash.other for crash in crashes) and all(world.get(car, Footing).on_road for car in cars)


@pytest.mark.parametrize(
    ("pieces", "words"),
    [("2" * 19, "190 m long"), ("2" * 4 + "1" * 16 + "2" * 9 + "1" * 8, "the straight before the start comes within")],
)
def test_a_road_that_is_too_short_or_runs_over_its_own_grid_is_refused(pieces, words):
    with pytest.raises(EngineError, match=words):
        track(pieces=pieces, loop=False)
