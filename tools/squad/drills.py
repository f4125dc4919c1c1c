"""Prints the tables in docs/games/squad.md: `python -m tools.squad.drills`.

A bout is one squad against one, both flown by the computer, each keeping its order. All the bouts of a seed are
fought at once, far apart in one world, which costs a small part of what fighting them in turn would.
"""

import argparse
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine import Array, Transform, World, math3d
from engine.kits.combat import Health, Target
from engine.runner import Runner, default_plugins
from games.squad import SquadCommander
from games.squad.data import Data
from games.squad.fleet import ALLIES, ENEMIES, Squad, form_squads, give_formation, give_task, launch
from games.squad.mission_data import SQUAD_SIZE
from games.squad.vessels import commission, moor
from games.squad.wiring import battle_systems

SECONDS = 30
_APART, _SIGHT = 4000.0, 1500.0  # metres


class Drill(NamedTuple):
    """What one squad does in a bout."""

    order: str = "escort"
    formation: str = "claw"
    kind: str = "fighter"
    holds: bool = False  # its leader waits where he is
    vessel: str = ""  # in place of a squad; it counts for its points in proportion to the hull that it loses


class MotionTable(NamedTuple):
    title: str
    answers: dict[str, Drill]
    situations: dict[str, Drill]


def tables(data: Data) -> list[MotionTable]:
    orders = {order.label: Drill(name, "x") for name, order in data.orders.items()}
    shapes = {shape.label: Drill("tight", name) for name, shape in data.formations.items()}
    kinds = {kind.label: Drill("escort", "x", name) for name, kind in data.kinds.items()}
    threats = {
        "A wall of fighters": Drill("tight", "claw"),
        "A full attack": Drill("attack", "x"),
        "Bombers that hold": Drill("tight", "x", "bomber", holds=True),
        "A freighter": Drill(vessel="freighter"),
    }
    return [
        MotionTable("Order", orders, orders),
        MotionTable("Formation", shapes, threats),
        MotionTable("Kind", kinds, kinds),
    ]


def fight(data: Data, bouts: Sequence[tuple[Drill, Drill]], seed: int) -> Array:
    """The first squad's score in each bout."""
    world = World(seed, 1 << 15)
    middles = np.array([(n % 8, n // 8 % 8, n // 64) for n in range(len(bouts))]) * _APART
    pairs = np.array(
        [[_field(world, data, bout[side], side, at) for side in (ALLIES, ENEMIES)] for bout, at in zip(bouts, middles)]
    )
    for pieces in pairs.T:
        launch(world, data, pieces[world.has(pieces, Squad)])
    world.columns(Target).range[world.rows(Target)] = _SIGHT
    world.add_plugins(*battle_systems(data, SQUAD_SIZE), defaults=default_plugins())
    for _ in range(SECONDS * 60):
        world.step()
    return np.array(
        [
            _lost(world, data, other, theirs) - _lost(world, data, own, ours)
            for (own, other), (ours, theirs) in zip(bouts, pairs.tolist())
        ]
    )


def _field(world: World, data: Data, drill: Drill, side: int, middle: Array) -> int:
    facing = math3d.euler(side * np.pi)
    place = middle - math3d.forward(facing) * data.battle.gap / 2
    if drill.vessel:
        hull = moor(world, data.vessels[drill.vessel], side, Transform(place, facing))
        commission(world, data, hull, drill.vessel, side, drill.vessel)
        return hull
    squads = form_squads(world, data, Squad(side, order=drill.order, kind=drill.kind), place[None], facing)
    give_formation(world, data, squads, drill.formation)
    if drill.holds:
        give_task(world, squads, "hold", point=place)
    return int(squads[0])


def _lost(world: World, data: Data, drill: Drill, piece: int) -> float:
    """In points."""
    if not drill.vessel:
        return (SQUAD_SIZE - world.get(piece, Squad).strength) * data.battle.points
    kind = data.vessels[drill.vessel]
    return kind.points * (1 - (world.get(piece, Health).hull if world.alive(piece) else 0.0) / kind.hull)


def measure(data: Data, chosen: Sequence[MotionTable], seeds: int) -> list[Array]:
    """For each table, the scores by seed, answer and situation."""
    bouts = [(own, other) for t in chosen for own in t.answers.values() for other in t.situations.values()]
    scores = np.array([fight(data, bouts, seed) for seed in range(seeds)])
    parts = np.split(scores, np.cumsum([len(t.answers) * len(t.situations) for t in chosen])[:-1], axis=1)
    return [part.reshape(seeds, len(table.answers), -1) for table, part in zip(chosen, parts)]


def markdown(table: MotionTable, scores: Array) -> str:
    """Mean scores with their standard errors. The best answer to each situation is bold."""
    means, errors = scores.mean(axis=0), scores.std(axis=0, ddof=1) / np.sqrt(len(scores))
    lines = [f"| {table.title}, against | {' | '.join(table.situations)} |", "|---" * (len(table.situations) + 1) + "|"]
    for label, row, spread in zip(table.answers, means, errors):
        cells = [f"{round(mean):+} ± {error:.0f}" for mean, error in zip(row, spread)]
        cells = [f"**{cell}**" if mean == best else cell for cell, mean, best in zip(cells, row, means.max(axis=0))]
        lines.append(f"| {label} | {' | '.join(cells)} |")
    return "\n".join(lines)


def load() -> Data:
    Runner(game := SquadCommander())
    return game.data


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.squad.drills", description=__doc__)
    parser.add_argument("--seeds", type=int, default=20, help="at least 2 (default 20)")
    if (seeds := parser.parse_args().seeds) < 2:
        parser.error("--seeds must be at least 2")
    data = load()
    for table, scores in zip(tables(data), measure(data, tables(data), seeds)):
        print(markdown(table, scores), end="\n\n")


if __name__ == "__main__":
    main()
