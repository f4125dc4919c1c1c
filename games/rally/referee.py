"""How a round ends."""

import math

from engine import Entity, Outcome, World, system
from engine.ecs import With, Without, uncompiled
from engine.input import Players
from engine.kits.racing import CAR_PARTS, CarDamage, Driver, Race, Racer
from engine.scene import Cue
from engine.ui.widgets import clock
from games.rally.announcer import announce_checkpoints
from games.rally.championship import YOU, Progress, StageResult
from games.rally.data import TAG_SECONDS, Catalogue, Options
from games.rally.medals import verdict
from games.rally.rules import Livery, Player, ordinal, standings, time_left
from games.rally.tag import Tagger


@system(after=announce_checkpoints)
def referee_race(world: World, options: Options, data: Catalogue) -> None:
    if world.find_resource(Outcome) is None and _is_decided(world):
        world.set_resource(_outcome(world, options, data))


@system(after=announce_checkpoints)
def referee_tag(race: Race, world: World) -> None:
    if world.find_resource(Outcome) is not None or race.clock(world) < TAG_SECONDS:
        return
    names = Players.of(world) or {1: "Player 1", 2: "Player 2"}
    times = [(names[player.number], tagger.seconds) for _, (player, tagger) in world.query(Player, Tagger)]
    (best, least), (_, second) = sorted(times, key=lambda entry: entry[1])[:2]
    lines = [(f"{name} was it for", clock(seconds)) for name, seconds in times]
    world.set_resource(Outcome("A draw" if math.isclose(least, second) else f"{best} wins", True, lines=lines))
    world.emit(Cue("finish"))


@system(after=(referee_race, referee_tag))
def relieve_players(_: With[Player], __: Without[Driver], racer: Racer | None, entity: Entity, world: World) -> None:
    """A player's car drives on by itself once it is home, or the round is over."""
    if world.find_resource(Outcome) is not None or (racer is not None and racer.finished):
        world.add(entity, Driver(0.6, 0.55))


def _is_decided(world: World) -> bool:
    """A network match waits for every player, and any other race for one."""
    if not any(racer.finished for _, racer in world.each(Racer)):
        return False
    home = sum(racer.finished for _, (_, racer) in world.query(Player, Racer))
    return home >= max(len(Players.of(world)), 1) or time_left(world) <= 0


@uncompiled
def _outcome(world: World, options: Options, data: Catalogue) -> Outcome:
    if Players.of(world):
        return Outcome(f"{standings(world)[0][1].name} wins", True, lines=_order(world))
    home = [racer for _, (_, racer) in world.query(Player, Racer) if racer.finished]
    if options.progress:
        return _end_stage(world, options.progress, data)
    if not home:
        return Outcome("Out of time", False, lines=_order(world))
    racer, venue = min(home, key=lambda racer: racer.place), data.venue(options)
    best = min(racer.lap_times)
    if options.mode == "trial":
        laps = [(f"Lap {n}", clock(time)) for n, time in enumerate(racer.lap_times, 1)]
        return Outcome("Time Trial", True, best, f"{venue} lap", True, laps + verdict(data.stage(options).medals, best))
    lines = [*_order(world), ("Best lap", clock(best))]
    if options.mode == "versus":
        return Outcome(f"{racer.name} wins", True, lines=lines)
    level = "" if options.difficulty == "normal" else f" {options.difficulty}"
    table = f"{venue} {len(racer.lap_times)} laps{' against a rival' if options.rival else level}"
    return Outcome(f"{ordinal(racer.place)} place", racer.place == 1, racer.splits[-1], table, True, lines)


def stage_result(world: World, *, has_failed: bool) -> StageResult:
    """As things stand. A player who has failed is left out of the order."""
    damage = world.get(world.first(Player), CarDamage)
    order = [racer.name for _, racer, _ in standings(world) if not (has_failed and racer.name == YOU)]
    return StageResult(order, {part: round(getattr(damage, part), 2) for part in CAR_PARTS})


def _end_stage(world: World, progress: Progress, data: Catalogue) -> Outcome:
    """A stage is driven once. Out of time, the player scores nothing, and keeps the damage.

    Rivals who are still out when the player finishes keep the places that they hold.
    """
    championship, racer = data.championship, world.get(world.first(Player), Racer)
    result = world.set_resource(stage_result(world, has_failed=not racer.finished))
    before, after = progress.points.get(YOU, 0), championship.after(progress, result)
    lines = [*_order(world), ("Points", f"+{after.points[YOU] - before}")]
    lines.append(("Championship", f"{ordinal(championship.place(after))}, on {after.points[YOU]}"))
    new = [car for car in championship.unlocked(after.points[YOU]) if car not in championship.unlocked(before)]
    lines += [("New car", data.cars[car].name) for car in new]
    return Outcome(f"{ordinal(racer.place)} place" if racer.finished else "Out of time", racer.finished, lines=lines)


def _order(world: World) -> list[tuple[str, str]]:
    """A line of the results for each car."""
    lines = []
    for car, racer, gap in standings(world):
        result = f"+{gap:.1f}" if racer.place > 1 else clock(racer.splits[-1])
        if not racer.finished and time_left(world) <= 0:
            result = "Did not finish"
        lines.append((f"{racer.place}.  {racer.name}, {world.get(car, Livery).model}", result))
    return lines
