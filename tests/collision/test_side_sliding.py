import numpy as np
import pytest

from engine import EngineError, Transform
from engine.collision import Platforms, SideSlider, SideSliderPlugin

LEVEL = [
    "...........#....",
    "................",
    "..==............",
    "......./##L.....",
    "....../####L..#.",
    "################",
]


@pytest.fixture
def box(world):
    cells = np.array([list(line) for line in LEVEL])
    world.set_resource(Platforms(cells == "#", cells == "=", np.dstack([cells == "L", cells == "/"]) * 1.0))
    world.add_plugins(SideSliderPlugin())

    def spawn(x, y, **settings):
        world.spawn(pose := Transform((x, y, 0)), slider := SideSlider(**settings))
        return pose.position, slider

    return spawn


def run(world, ticks):
    for _ in range(ticks):
        world.step()


@pytest.mark.parametrize("speed", [1.5, 6, 40])
@pytest.mark.parametrize("way", [1, -1])
def test_it_keeps_to_a_hill_both_ways_and_stops_at_a_wall(world, box, speed, way):
    position, slider = box(8.5 - 4.5 * way, 1)
    run(world, 2)
    while not slider.wall:
        slider.velocity[0] = speed * way
        world.step()
        assert slider.grounded and position[1] == pytest.approx(
            np.interp(position[0], (6, 8, 10, 12), (1, 3, 3, 1)), abs=1e-5
        )
    assert (position[0], slider.wall) == pytest.approx((13.6 if way > 0 else 0.4, way))


def test_it_jumps_through_a_one_way_platform_lands_on_it_and_drops_again(world, box):
    position, slider = box(3, 1, velocity=(0, 15))
    assert max((world.step(), position[1])[1] for _ in range(60)) == pytest.approx(1 + 15**2 / 60, abs=0.01)
    assert slider.grounded and position[1] == 4
    slider.drop = True
    run(world, 40)
    assert position[1] == 1


def test_nothing_is_passed_at_any_speed(world, box):
    (fallen, _), (risen, slider) = box(8.5, 50, velocity=(0, -900)), box(11.5, 2, velocity=(0, 900))
    world.step()
    assert slider.hit_ceiling and risen[1] == pytest.approx(5 - 0.9)
    run(world, 5)
    assert fallen[1] == 3


@pytest.mark.parametrize(("start", "floor"), [((1.5, 0.999), 1), ((1.5, 0.2), 1), ((6.5, 1.1), 1.5)])
def test_one_that_is_put_into_the_ground_stands_on_it(world, box, start, floor):
    position, slider = box(*start)
    run(world, 10)
    assert position[1] == pytest.approx(floor) and slider.grounded


@pytest.mark.parametrize("velocity", [(0, -1e15), (1e300, 0)])
def test_a_move_too_long_to_work_out_is_refused(world, box, velocity):
    box(1.5, 3, velocity=velocity)
    with pytest.raises(EngineError, match="under 1e7"):
        run(world, 1)
