"""What an agent in the dungeon observes, and what it is rewarded for."""

import numpy as np
from numpy.typing import ArrayLike

from engine import Array, Transform, World
from engine.collision import Walls
from engine.ecs import row_of
from engine.gym import Task
from engine.kits.combat import Health
from engine.kits.tiles import Darkness, on_map
from games.crawl.combat import Combatant, foes_in_sight
from games.crawl.game import Crawl
from games.crawl.spawning import Hero, places_of

_REACH = 5  # cells each way


def _around(grid: Array, at: Array, beyond: float) -> Array:
    x, y = np.clip(at.astype(int), 0, np.subtract(grid.shape[::-1], 1))
    return np.pad(grid, _REACH, constant_values=beyond)[y : y + 2 * _REACH + 1, x : x + 2 * _REACH + 1]


def _closest(places: Array, at: Array, count: int) -> Array:
    """For each of the nearest, 1 and the way to it in tens of cells. Zeros stand for those that are lacking."""
    seen, offsets = np.zeros((count, 3)), (places - at) / 10
    offsets = offsets[np.argsort((offsets * offsets).sum(axis=1), kind="stable")[:count]]
    seen[: len(offsets)] = np.insert(offsets, 0, 1.0, axis=1)
    return seen


class Delve(Task):
    """The reward is 1 for each monster slain, 0.5 for each chest, and 10 for each map cleared."""

    game_type = Crawl
    axes = (("left", "right"), ("up", "down"))
    buttons = ("attack", "power", "dash", "drink")
    options = {"hero": "fighter"}
    seconds = 600.0

    def observe(self, world: World, player: int) -> list[ArrayLike]:
        hero, explored = world.first(Hero), world.resource(Darkness).explored > 0
        at, health = on_map(world, hero), world.get(hero, Health)
        foes = row_of(np.array(foes_in_sight(world, 0, at, 8.0), np.int64))
        places = [places_of(world, self.game.rules, role) for role in ("stairs", "chest", "item")]
        return [
            (health.hull / health.max_hull, world.get(hero, Combatant).level / 10),
            np.where(_around(explored, at, 0), np.where(_around(world.resource(Walls).solid, at, 1), -1, 1), 0),
            _closest(world.columns(Transform).position[foes, ::2], at, 4),
            *(_closest(some[explored[tuple(some.astype(int).T[::-1])]], at, 1) for some in places),
        ]

    def score(self, world: World, player: int) -> float:
        return world.stats["kills"] + world.stats["chests_opened"] / 2 + 10 * world.stats["maps_cleared"]
