"""Levels that are dropped while they are away."""

from engine.levels import InLevel, change_level, drop_level, find_in_level
from tests.test_levels import Lever, app  # noqa: F401


def test_a_level_that_is_forgotten_while_away_loses_its_entities_and_is_spawned_anew(app):  # noqa: F811
    world = app.world
    hall = world.entities(InLevel)
    world.get(find_in_level(world, "lever"), Lever).pulled_by.append(7)
    change_level(world, "yard.toml")
    yard = world.entities(InLevel)
    world.step()
    assert world.alive(hall).tolist() == [True] * 5  # floor, start, lever, knob and wall
    drop_level(world, "hall.toml", remember=False)
    world.step()
    assert not world.alive(hall).any() and world.alive(yard).tolist() == [True] * 4
    change_level(world, "hall.toml")
    anew = set(world.entities(InLevel).tolist())
    assert len(anew) == 5 and anew.isdisjoint(hall.tolist())
    assert world.get(find_in_level(world, "lever"), Lever).pulled_by == []
