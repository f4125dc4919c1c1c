import numpy as np
import pytest

from engine import Model, Transform
from engine.kits.racing import Car, Crashed, Driver, Footing, Ghost, GhostLap, Racer, drive
from engine.kits.racing.ghosts import drive_ghosts
from tests.kits.racing.rigs import circuit, on_road, oval, run

COURSE = oval()


def entrant(world, along, aside=0.0, speed=0.0, course=COURSE, **skill):
    car = on_road(world, course, along, aside, speed, Racer(), Driver(**skill))
    return car, world.get(car, Racer)


def test_a_driver_laps_on_the_road_and_a_bolder_one_faster():
    times = []
    for daring in (0.5, 1.0):
        world = circuit(COURSE)
        car, racer = entrant(world, -6.0, daring=daring)
        run(world, 60, lambda: racer.finished or not world.get(car, Footing).on_road)  # noqa: B023
        times += racer.lap_times
    assert len(times) == 2 and times[1] < times[0] - 1


def test_precision_finds_the_racing_line_and_an_erratic_driver_strays_from_it():
    def lap(**skill):
        world, gaps = circuit(COURSE), []
        car, racer = entrant(world, -6.0, speed=20.0, **skill)
        footing, road = world.get(car, Footing), COURSE.road
        run(world, 40, lambda: gaps.append(footing.aside - road.sample(road.line, footing.along)) or racer.finished)
        return racer.lap_times[0], np.abs(gaps).mean()

    (quick, near_line), (slow, off_line), (_, astray) = lap(), lap(precision=0.0), lap(erratic=0.5)
    assert quick < slow and near_line < min(off_line, astray)


def test_it_overtakes_without_touching():
    world = circuit(COURSE)
    (_, slow), (_, fast) = entrant(world, 10.0, speed=9.0, pace=0.2), entrant(world, -40.0, speed=25.0)
    assert not run(world, 4.5, event=Crashed)
    assert fast.progress > slow.progress + 10


@pytest.mark.parametrize(("aside", "turn"), [(6.5, -np.pi / 2), (0.0, np.pi), (25.0, 0.0)])
def test_it_recovers_from_a_wall_a_spin_or_the_wrong_side_of_a_barrier(aside, turn):
    course = oval(barriers="all")
    world = circuit(course)
    car, racer = entrant(world, 20.0, aside, course=course)
    world.get(car, Car).heading += turn
    run(world, 15, lambda: racer.splits)
    assert racer.splits


def test_asking_a_driver_changes_nothing_in_the_world():
    world = circuit(COURSE)
    car = on_road(world, COURSE, 0.0, 3.0, 10.0)
    before, command = world.state_hash(), drive(world, car, Driver(), COURSE.road, 1 / 60)
    assert command.throttle == 1 and world.state_hash() == before


def test_a_ghost_drives_the_best_lap_again():
    world = circuit(COURSE, drive_ghosts, laps=3)
    car, racer = entrant(world, -6.0)
    entity = world.spawn(Transform(), Model(), Ghost(car))
    ghost, path = world.get(entity, Ghost), []
    run(world, 60, lambda: path.append(world.get(car, Transform).position.copy()) or racer.lap_times)
    assert ghost.best.seconds == racer.lap_times[0]
    world.get(car, Driver).pace = 0.45
    run(world, 5)
    assert world.get(entity, Model).visible
    assert np.linalg.norm(world.get(entity, Transform).position - path[299]) < 0.7
    run(world, 60, lambda: len(racer.lap_times) == 2)
    assert ghost.best.seconds == racer.lap_times[0] and ghost.lead == pytest.approx(np.subtract(*racer.lap_times))


@pytest.mark.parametrize("poses", [b"", b"short", bytes(64), np.full(8, np.nan).tobytes()])
def test_a_damaged_ghost_is_refused(poses):
    with pytest.raises(ValueError, match=r"whole lap|damaged"):
        GhostLap([1.0] * 6, poses)
