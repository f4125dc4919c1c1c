"""Path search beside python-tcod and scipy, and a horde that chases through a maze of rooms."""

import itertools
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.trial import Skipped, Trial
from engine import Array, Transform, World
from engine.collision import Slider, Walls
from engine.collision.sliding import move_sliders
from engine.navigation import Chaser, ChaserPlugin, find_path

Cell = tuple[int, int]


def _searches(search: Callable[[Array], Callable[[Cell, Cell], float]], exact: bool = True) -> Trial:
    """Every tenth problem of Moving AI's den520d. `search(walkable)` may prepare, untimed, and gives lengths."""
    path = Path(os.environ.get("CENTARI_TESTDATA", "")) / "movingai" / "den520d.map"
    if not path.is_file():
        raise Skipped("CENTARI_TESTDATA has no movingai/den520d.map")
    walkable = np.array([[cell in ".GS" for cell in line] for line in path.read_text().split()[7:]])
    rows = np.loadtxt(f"{path}.scen", skiprows=1, usecols=range(4, 9))[::10]
    length, ends = search(walkable), rows[:, :4].astype(int).tolist()

    def step() -> list[float]:
        return [length((x, y), (to_x, to_y)) for x, y, to_x, to_y in ends]

    if exact and not np.allclose(step(), rows[:, 4], atol=0.01, rtol=0):
        raise RuntimeError("a path is not of its listed length")
    return Trial(step, lambda: sum(step()), 3)


def _length(cells: Any) -> float:
    return sum(math.dist(a, b) for a, b in itertools.pairwise(cells))


def centari() -> Trial:
    return _searches(lambda walkable: lambda start, goal: _length(find_path(walkable, start, goal)))


def tcod_astar() -> Trial:
    """Its paths may cut corners, so they come out slightly shorter."""
    import tcod.path

    def prepare(walkable: Array) -> Callable[[Cell, Cell], float]:
        finder = tcod.path.AStar(walkable.T.astype(np.int8), diagonal=math.sqrt(2))
        return lambda start, goal: _length([start, *finder.get_path(*start, *goal)])

    return _searches(prepare, exact=False)


def scipy_dijkstra() -> Trial:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import dijkstra

    def prepare(walkable: Array) -> Callable[[Cell, Cell], float]:
        free, (y, x), edges = np.pad(walkable, 1), np.nonzero(walkable), []
        number = np.cumsum(walkable).reshape(walkable.shape) - 1
        for dx, dy in set(itertools.product((-1, 0, 1), repeat=2)) - {(0, 0)}:
            open_ = free[y + 1 + dy, x + 1 + dx] & free[y + 1 + dy, x + 1] & free[y + 1, x + 1 + dx]
            ends = number[y[open_], x[open_]], number[y[open_] + dy, x[open_] + dx]
            edges.append((np.full(open_.sum(), math.hypot(dx, dy)), *ends))
        costs, starts, goals = map(np.concatenate, zip(*edges))
        graph = coo_array((costs, (starts, goals))).tocsr()
        return lambda start, goal: dijkstra(graph, indices=number[start[::-1]])[number[goal[::-1]]]

    return _searches(prepare)


def horde(count: int) -> Trial:
    """A second of play on 256 by 256 cells, in which the quarry runs and so the flow field is often made anew."""
    world, (y, x) = World(), np.mgrid[:256, :256]
    solid = ((x % 16 == 0) & (abs(y % 16 - 8) > 1)) | ((y % 16 == 0) & (abs(x % 16 - 8) > 1))
    world.set_resource(Walls(solid))
    world.set_systems([*ChaserPlugin().systems(), move_sliders])
    quarry = world.spawn(Transform((40.5, 0, 120.5)), Slider(velocity=(5, 0), mask=0))
    cells = world.rng.choice(np.argwhere(~solid), count, replace=False)[:, ::-1] + 0.5
    world.spawn_batch(count, Transform(np.insert(cells, 1, 0, axis=1)), Slider(), Chaser(quarry))

    def step() -> None:
        for _ in range(60):
            world.step()

    return Trial(step, lambda: len(world), 10)
