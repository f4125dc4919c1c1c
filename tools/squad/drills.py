"""Prints the tables in docs/games/squad.md: `python -m tools.squad.drills`.

A bout is one squad against one, both flown by the computer, with no commander. All the bouts of a seed are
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
from games.squad.fleet import ALLIES, ENEMIES, Fighter, Squad, form_squads, give_formation, give_order, give_task
from games.squad.launching import launch
from games.squad.mission_data import SQUAD_SIZE
from games.squad.vessels import commission, moor, training_guns
from games.squad.wiring import battle_systems

SECONDS = 45
_APART, _SIGHT = 8000.0, 1800.0  # metres


class Drill(NamedTuple):
    """What one squad does in a bout."""

    order: str = "escort"
    formation: str = "delta"
    kind: str = "fighter"
    holds: bool = False  # it digs in where it is
    side: float | None = None  # it is sent round to this many degrees from the other's nose
    waits_for: float | None = None  # it keeps Tight until the other is this near
    gap: float = 700.0  # metres at the start; the second squad's counts
    vessel: str = ""  # in place of a squad; it counts for its points in proportion to the hull that it loses


class Table(NamedTuple):
    title: str
    answers: dict[str, Drill]
    situations: dict[str, Drill]


def tables(data: Data) -> list[Table]:
    sides = {label: Drill("tight", side=side) for label, side in (("Ahead", 0), ("The side", 90), ("Behind", 180))}
    posts = {f"{kind.label} dug in": Drill("tight", kind=name, holds=True) for name, kind in data.kinds.items()}
    raids = {label: drill._replace(kind="bomber", formation="claw") for label, drill in sides.items()}
    times = {"At once": Drill("envelop"), "At 250 m": Drill("envelop", waits_for=250), "Never": Drill("tight")}
    far_off = {
        "Fighters dug in": Drill("tight", holds=True, gap=1500),
        "Fighters in Claw": Drill("tight", "claw", gap=1500),
        "A full attack": Drill("attack", gap=1500),
    }
    orders = {order.label: Drill(name, waits_for=300) for name, order in data.orders.items()}
    shapes = {shape.label: Drill("tight", name) for name, shape in data.formations.items()}
    threats = {
        "Fighters in X": Drill("tight", "x"),
        "Fighters in Delta": Drill("tight"),
        "Envelop": Drill("envelop", waits_for=300),
        "Lancers in Broad": Drill("tight", "broad", "lancer"),
        "Bombers dug in": Drill("tight", "x", "bomber", holds=True),
    }
    kinds = {
        "Fighters": Drill("envelop", waits_for=330),
        "Lancers": Drill("tight", "broad", "lancer"),
        "Bombers": Drill("tight", "x", "bomber"),
    }
    return [
        Table("Sent to", sides, posts),
        Table("Envelop", times, far_off),
        Table("Order", orders, threats),
        Table("Formation", shapes, threats),
        Table("Kind", kinds, kinds),
        Table("Bombers sent to", raids, {"A carrier": Drill(vessel="carrier")}),
    ]


def fight(data: Data, bouts: Sequence[tuple[Drill, Drill]], seed: int) -> Array:
    """The first squad's score in each bout."""
    world = World(seed, 1 << 15)
    middles = np.array([(n % 8, n // 8 % 8, n // 64) for n in range(len(bouts))]) * _APART
    pairs = np.array([_field_both(world, data, bout, middle) for bout, middle in zip(bouts, middles)])
    for pieces in pairs.T:
        launch(world, data, pieces[world.has(pieces, Squad)])
    world.columns(Target).range[world.rows(Target, Fighter)] = _SIGHT
    world.add_plugins(*battle_systems(data, SQUAD_SIZE), training_guns, defaults=default_plugins())
    waiting = [
        (drill, own, other)
        for bout, pair in zip(bouts, pairs.tolist())
        for drill, own, other in zip(bout, pair, pair[::-1])
        if drill.waits_for
    ]
    for tick in range(SECONDS * 60):
        world.step()
        if tick % 15 == 0:
            waiting = [one for one in waiting if not _break_if_near(world, data, *one)]
    return np.array(
        [
            _lost(world, data, other, theirs) - _lost(world, data, own, ours)
            for (own, other), (ours, theirs) in zip(bouts, pairs.tolist())
        ]
    )


def _break_if_near(world: World, data: Data, drill: Drill, own: int, other: int) -> bool:
    if not world.alive(other):
        return True
    offset = world.get(own, Transform).position - world.get(other, Transform).position
    if math3d.length(offset) > (drill.waits_for or 0):
        return False
    give_order(world, data, np.array([own]), drill.order)
    return True


def _field_both(world: World, data: Data, bout: tuple[Drill, Drill], middle: Array) -> list[int]:
    own, other = (_field(world, data, bout[side], side, middle, bout[ENEMIES].gap) for side in (ALLIES, ENEMIES))
    if (degrees := bout[ALLIES].side) is not None:
        side = math3d.forward(math3d.euler(np.pi + np.radians(degrees)))
        give_task(world, np.array([own]), "flank", mark=other, point=side)
    return [own, other]


def _field(world: World, data: Data, drill: Drill, side: int, middle: Array, gap: float) -> int:
    facing = math3d.euler(side * np.pi)
    place = middle - math3d.forward(facing) * gap / 2
    if drill.vessel:
        hull = moor(world, data.vessels[drill.vessel], side, Transform(place, facing))
        commission(world, data, hull, drill.vessel, side, drill.vessel)
        return hull
    order = "tight" if drill.waits_for else drill.order
    squads = form_squads(world, data, Squad(side, order=order, kind=drill.kind), place[None], facing)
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


def measure(data: Data, chosen: Sequence[Table], seeds: int) -> list[Array]:
    """For each table, the scores by seed, answer and situation."""
    bouts = [(own, other) for t in chosen for own in t.answers.values() for other in t.situations.values()]
    scores = np.array([fight(data, bouts, seed) for seed in range(seeds)])
    parts = np.split(scores, np.cumsum([len(t.answers) * len(t.situations) for t in chosen])[:-1], axis=1)
    return [part.reshape(seeds, len(table.answers), -1) for table, part in zip(chosen, parts)]


def markdown(table: Table, scores: Array) -> str:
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
