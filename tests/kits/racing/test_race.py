import pytest

from engine import Transform
from engine.kits.racing import Car, Footing, Passed, Race, Racer, put_on_road
from tests.kits.racing.rigs import circuit, on_road, oval, run

COURSE = oval()


def cross(world, car, gate, aside=0.0, backward=False):
    """Drive through a gate, from a few metres before it."""
    along = COURSE.road.checkpoints[gate - 1]
    put_on_road(world, car, COURSE, along + (3 if backward else -3), aside, -20.0 if backward else 20.0)
    return run(world, 0.3, event=Passed)


@pytest.fixture
def racing():
    world = circuit(COURSE, laps=2)
    car = on_road(world, COURSE, -6.0, 0.0, 0.0, Racer())
    return world, car, world.get(car, Racer)


def test_six_checkpoints_in_order_make_a_lap_and_the_last_lap_finishes(racing):
    world, car, racer = racing
    passed = [event for gate in [*range(1, 7)] * 2 + [1] for event in cross(world, car, gate)]
    assert [event.lap for event in passed] == ([False] * 5 + [True]) * 2
    assert [event.finished for event in passed] == [False] * 11 + [True]
    assert racer.lap_times == pytest.approx([5 * 0.3 + 3 / 20, 6 * 0.3], abs=0.004)


def test_a_skipped_checkpoint_gives_no_lap(racing):
    world, car, racer = racing
    for gate in (1, 2, 4):
        cross(world, car, gate)
    assert racer.missed
    for gate in (5, 6):
        cross(world, car, gate)
    assert racer.checkpoint == 3 and not racer.lap_times


def test_a_checkpoint_taken_backward_or_passed_beside_does_not_count(racing):
    world, car, racer = racing
    for gate in [*range(1, 7), *range(6, 0, -1)]:
        cross(world, car, gate, backward=True)
    cross(world, car, 1, aside=16.0)
    assert not racer.splits


def test_places_change_between_checkpoints(racing):
    world, _, standing = racing
    passer = world.get(on_road(world, COURSE, -20.0, 3.0, 20.0, Racer()), Racer)
    world.step()
    assert (standing.place, passer.place) == (1, 2)
    run(world, 1.2)
    assert (standing.place, passer.place) == (2, 1) and not passer.splits


def test_the_wrong_way_is_noticed(racing):
    world, car, racer = racing
    world.get(car, Car).brake = 1.0
    run(world, 2)
    assert racer.wrong_way > 1


def test_cars_wait_for_the_start(racing):
    world, car, _ = racing
    world.resource(Race).start, world.get(car, Car).throttle = 1.0, 1.0
    run(world, 5, lambda: world.get(car, Car).speed > 0)
    assert world.time == pytest.approx(1.0, abs=0.02)


def test_a_rescue_goes_back_to_where_the_car_left_the_road_and_clear_of_others(racing):
    world, car, _ = racing
    put_on_road(world, car, COURSE, 50.0, 0.0)
    world.step()
    put_on_road(world, car, COURSE, 85.0, 40.0)
    other = on_road(world, COURSE, 50.0)
    world.step()
    world.get(car, Car).rescue = True
    world.step()
    footing = world.get(car, Footing)
    assert footing.on_road and 40 < footing.along < 46
    assert world.get(other, Transform).position[::2] == pytest.approx(COURSE.road.at(50.0))


def test_a_second_rescue_with_little_headway_goes_back_to_the_same_place():
    course = oval(pieces="2" * 60 + "1" * 16 + "2" * 80 + "1" * 16 + "2" * 20)
    world = circuit(course)
    car, places = on_road(world, course, 0.0, 0.0, 0.0, Racer()), []
    for along in (20.0, 60.0, 110.0, 130.0):
        put_on_road(world, car, course, along, 0.0)
        world.step()
        world.get(car, Car).rescue = True
        world.step()
        places.append(world.get(car, Footing).along)
    assert places == pytest.approx([20, 20, 20, 130], abs=0.1)
