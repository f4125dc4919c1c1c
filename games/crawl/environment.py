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
_ROLES = ("stairs", "chest", "item")  # of the fixtures that it is told of
_ROLE_COUNT = len(_ROLES)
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


@pure
@kernel
def _closest_known(rows: Array, columns: Any, sought: Array, x: float, y: float) -> _Table:
    """A row for each of the `_ROLES`, of the fixtures whose cells have been explored.

    `sought` has a row of kinds in rising order, and a row of the places of their roles.
    """
    kinds, position, explored = columns
    known, counts = np.empty((_ROLE_COUNT, len(rows)), np.int64), np.zeros(_ROLE_COUNT, np.int64)
    for row in rows:
        if explored[int(position[row, 2]), int(position[row, 0])] > 0:
            place = np.searchsorted(sought[0], kinds[row])
            if place < sought.shape[1] and sought[0, place] == kinds[row]:
                role = sought[1, place]
                known[role, counts[role]] = row
                counts[role] += 1
    seen = np.empty((_ROLE_COUNT, 3))
    for role in range(_ROLE_COUNT):
        seen[role, 0], seen[role, 1], seen[role, 2] = _closest(known[role, : counts[role]], position, x, y, 1)[0]
    return seen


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
        kinds = sorted((kind, place) for place, role in enumerate(_ROLES) for kind in game.rules.having(role))
        self._sought = np.array(kinds, np.int64).reshape(-1, 2).T.copy()

    def observe(self, world: World, player: int) -> list[ArrayLike]:
        hero = world.first(Hero)
        health = world.get(hero, Health)
        own = health.hull / health.max_hull, world.get(hero, Combatant).level / 10
        x, _, y = world.get(hero, Transform).position
        explored, position = world.resource(Darkness).explored, world.columns(Transform).position
        fixtures, columns = world.rows(Fixture), (world.columns(Fixture).kind, position, explored)
        return [
            own,
            _surroundings(explored, world.resource(Walls).solid, int(x), int(y)),
            _closest(array_of_foes(world, 0, (x, y), 8.0), position, x, y, 4),
            _closest_known(fixtures, columns, self._sought, x, y),
        ]

    def score(self, world: World, player: int) -> float:
        return world.stats["kills"] + world.stats["chests_opened"] / 2 + 10 * world.stats["maps_cleared"]
