from collections import Counter

import pytest

from engine import Transform
from engine.scene import Jumped
from games.krk.teleporters import Teleported, Teleporter, Traveller, teleport


def pads(world, *places):
    world.set_systems([teleport])
    for x in places:
        world.spawn(Transform((x, 0, 0)), Teleporter(5))


def test_a_traveller_keeps_its_offset_and_must_leave_before_it_goes_again(world):
    pads(world, 0, 100)
    traveller = world.spawn(pose := Transform((1, 2, 0)), Traveller())
    world.step()
    (event,) = world.events(Teleported)
    assert (event.origin.tolist(), event.destination.tolist()) == ([1, 2, 0], [101, 2, 0])
    assert world.events(Jumped) == [Jumped(traveller)]
    for x, expected in ((101, 101), (110, 110), (102, 2)):
        pose.position[0] = x
        world.step()
        assert pose.position[0] == expected


def test_the_other_pads_are_equally_likely(world):
    pads(world, 0, 100, 200, 300)
    for _ in range(600):
        world.spawn(Transform(), Traveller())
    world.step()
    arrivals = Counter(event.destination[0] for event in world.events(Teleported))
    assert arrivals == pytest.approx({100: 200, 200: 200, 300: 200}, abs=45)


@pytest.mark.parametrize("places", [(), (0,), (0, 1)])
def test_with_nowhere_else_to_go_it_stays(world, places):
    pads(world, *places)
    world.spawn(pose := Transform(), Traveller())
    world.step()
    assert not pose.position.any()
