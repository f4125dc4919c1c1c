"""What an agent in the dungeon observes, and what it is rewarded for."""

import numpy as np
from numpy.typing import ArrayLike

from engine import Array, Transform, World
from engine.collision import Walls
from engine.ecs import row_of
from engine.gym import Task
from engine.kernel import kernel, pure
from engine.kits.combat import Health
from engine.kits.tiles import Darkness, on_map
from games.crawl.combat import Combatant, foes_in_sight
from games.crawl.game import Crawl
from games.crawl.rules import Rules
from games.crawl.spawning import Hero, places_of

_REACH = 5  # cells each way


@kernel
def _surroundings(explored: Array, solid: Array, x: int, y: int) -> Array:
    """For each cell round this one: 0 if it is unexplored, -1 if it is solid, and otherwise 1."""
    height, width = solid.shape
    left, top = min(max(x, 0), width - 1) - _REACH, min(max(y, 0), height - 1) - _REACH
    seen = np.zeros((2 * _REACH + 1, 2 * _REACH + 1))
    for row in range(max(top, 0), min(top + len(seen), height)):
        for column in range(max(left, 0), min(left + len(seen), width)):
            if explored[row, column] > 0:
                seen[row - top, column - left] = -1.0 if solid[row, column] else 1.0
    return seen


def _closest(places: list[list[float]], x: float, y: float, count: int) -> list[float]:
    """For each of the nearest, 1 and the way to it in tens of cells. Zeros stand for those that are lacking."""
    offsets = [((across - x) / 10, (down - y) / 10) for across, down in places]
    offsets.sort(key=lambda offset: offset[0] * offset[0] + offset[1] * offset[1])
    seen = [part for offset in offsets[:count] for part in (1.0, *offset)]
    return seen + [0.0] * (3 * count - len(seen))


@pure
def _dungeon_round(world: World, hero: int, rules: Rules) -> Array:
    explored, at = world.resource(Darkness).explored, on_map(world, hero)
    x, y = at.tolist()
    foes = row_of(np.array(foes_in_sight(world, 0, at, 8.0), np.int64))
    things = _closest(world.columns(Transform).position[foes, ::2].tolist(), x, y, 4)
    for role in ("stairs", "chest", "item"):
        places = places_of(world, rules, role).tolist()
        things += _closest([place for place in places if explored[int(place[1]), int(place[0])] > 0], x, y, 1)
    return np.append(_surroundings(explored, world.resource(Walls).solid, int(x), int(y)), things)


class Delve(Task):
    """The reward is 1 for each monster slain, 0.5 for each chest, and 10 for each map cleared."""

    game_type = Crawl
    is_fixed = True
    axes = (("left", "right"), ("up", "down"))
    buttons = ("attack", "power", "dash", "drink")
    options = {"hero": "fighter"}
    seconds = 600.0

    def observe(self, world: World, player: int) -> list[ArrayLike]:
        hero = world.first(Hero)
        health = world.get(hero, Health)
        own = health.hull / health.max_hull, world.get(hero, Combatant).level / 10
        return [own, _dungeon_round(world, hero, self.game.rules)]

    def score(self, world: World, player: int) -> float:
        return world.stats["kills"] + world.stats["chests_opened"] / 2 + 10 * world.stats["maps_cleared"]
