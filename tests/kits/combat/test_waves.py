from dataclasses import dataclass

import pytest

from engine import EngineError
from engine.kits.combat import Arrival, Wave, WaveProgress
from engine.kits.combat.waves import WavePlugin

WAVES = [Wave(["a", "b", "c"], at_once=2), Wave(["d", "e"])]


@dataclass
class Member:
    pass


def play(world, ticks, kill_every, endless=False):
    """The tick, kind and `opening` of each arrival, when one member is killed every so many ticks."""
    world.set_systems([*WavePlugin(WAVES, Member, pause=1.0, interval=0.5).systems()])
    world.set_resource(WaveProgress(endless))
    seen = []
    for tick in range(ticks):
        if tick % kill_every == 0:
            world.despawn(world.entities(Member)[:1])
        world.step()
        for arrival in world.events(Arrival):
            world.spawn(Member())
            seen.append((tick, arrival.kind, arrival.opening))
    return seen


def test_members_come_in_order_as_room_is_made(world):
    seen = play(world, 600, 100)
    assert seen == [(0, "a", True), (0, "b", True), (129, "c", False), (359, "d", True), (359, "e", True)]
    assert world.resource(WaveProgress).beaten


def test_nothing_more_comes_while_the_field_is_full(world):
    assert len(play(world, 600, 1000)) == 2
    assert not world.resource(WaveProgress).beaten


def test_endless_waves_grow_by_one(world):
    assert "".join(kind for _, kind, _ in play(world, 400, 1, endless=True)).startswith("abc" + "de" + "ded" + "dede")
    assert not world.resource(WaveProgress).beaten


def test_emptiness_is_refused():
    with pytest.raises(EngineError, match="at least one wave"):
        WavePlugin([], Member)
    with pytest.raises(ValueError, match="at least one member"):
        Wave([])
