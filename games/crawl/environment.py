"""What an agent in the dungeon observes, and what it is rewarded for."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine import Array, Transform, World
from engine.collision import Walls
from engine.ecs import row_of
from engine.gym import Task
from engine.kernel import kernel, pure
from engine.kits.combat import Health
from engine.kits.tiles import Darkness
from games.crawl.combat import Combatant, array_of_foes
from games.crawl.game import Crawl
from games.crawl.spawning import Fixture, Hero

_REACH = 5  # cells each way
_ROW_BITS = row_of(-1)  # those of an id
_Table = np.ndarray[tuple[int, int], np.dtype[np.float64]]


@pure
@kernel
def _surroundings(explored: Array, solid: Array, x: int, y: int) -> _Table:
    """For each cell round this one: 0 if it is unexplored, -1 if it is solid, and otherwise 1."""
    height, width = solid.shape
    left, top = min(max(x, 0), width - 1) - _REACH, min(max(y, 0), height - 1) - _REACH
    seen = np.zeros((2 * _REACH + 1, 2 * _REACH + 1))
    for row in range(max(top, 0), min(top + len(seen), height)):
        for column in range(max(left, 0), min(left + len(seen), width)):
            if explored[row, column] > 0:
                seen[row - top, column - left] = -1.0 if solid[row, column] else 1.0
    return seen


@pure
@kernel
def _closest(entities: Array, position: Array, x: float, y: float, count: int) -> _Table:
    """For each of the nearest, 1 and the way to it in tens of cells. Zeros stand for those that are lacking."""
    rows = entities & _ROW_BITS
    seen, squares = np.zeros((count, 3)), np.empty(len(rows))
    for n, row in enumerate(rows):
        squares[n] = ((position[row, 0] - x) / 10) ** 2 + ((position[row, 2] - y) / 10) ** 2
    for place in range(min(count, len(rows))):
        n = int(squares.argmin())
        seen[place, 0], seen[place, 1], seen[place, 2] = (
            1.0,
            (position[rows[n], 0] - x) / 10,
            (position[rows[n], 2] - y) / 10,
        )
        squares[n] = np.inf
    return seen


@kernel(lean=True)
def _is_among(kind: int, rising: Array) -> bool:
    place = np.searchsorted(rising, kind)
    return bool(place < len(rising) and rising[place] == kind)


@pure
@kernel
def _closest_known(rows: Array, columns: Any, wanted: Array, x: float, y: float) -> _Table:
    """Of the fixtures whose kinds are wanted, and whose cells have been explored."""
    kinds, position, explored = columns
    known, count = np.empty(len(rows), np.int64), 0
    for row in rows:
        if explored[int(position[row, 2]), int(position[row, 0])] > 0 and _is_among(kinds[row], wanted):
            known[count] = row
            count += 1
    return _closest(known[:count], position, x, y, 1)


class Delve(Task):
    """The reward is 1 for each monster slain, 0.5 for each chest, and 10 for each map cleared."""

    game_type = Crawl
    is_fixed = True
    axes = (("left", "right"), ("up", "down"))
    buttons = ("attack", "power", "dash", "drink")
    options = {"hero": "fighter"}
    seconds = 600.0

    def __init__(self, game: Crawl) -> None:
        super().__init__(game)
        self._sought = tuple(np.sort(game.rules.having(role)) for role in ("stairs", "chest", "item"))

    def observe(self, world: World, player: int) -> list[ArrayLike]:
        hero = world.first(Hero)
        health = world.get(hero, Health)
        own = health.hull / health.max_hull, world.get(hero, Combatant).level / 10
        x, _, y = world.get(hero, Transform).position
        explored, position = world.resource(Darkness).explored, world.columns(Transform).position
        fixtures, columns = world.rows(Fixture), (world.columns(Fixture).kind, position, explored)
        stairs, chests, items = self._sought
        return [
            own,
            _surroundings(explored, world.resource(Walls).solid, int(x), int(y)),
            _closest(array_of_foes(world, 0, (x, y), 8.0), position, x, y, 4),
            _closest_known(fixtures, columns, stairs, x, y),
            _closest_known(fixtures, columns, chests, x, y),
            _closest_known(fixtures, columns, items, x, y),
        ]

    def score(self, world: World, player: int) -> float:
        return world.stats["kills"] + world.stats["chests_opened"] / 2 + 10 * world.stats["maps_cleared"]
