"""The score, and for skirmishes and fleet battles the clock and fresh squads for lost ones."""

from dataclasses import dataclass

import numpy as np

from engine import Actions, Array, Body, Entity, Outcome, System, Transform, World, math3d, system
from engine.ecs import Events, Resource, row_of, uncompiled
from engine.input import Players
from engine.kits.combat import Destroyed, Fired, Formation, Health, Team
from engine.scene import ChaseCamera, Cue
from games.squad.commander import instruct
from games.squad.data import Battle, Data, Options
from games.squad.fleet import (
    ALLIES,
    ENEMIES,
    Command,
    Fighter,
    Squad,
    announce,
    commands,
    give_formation,
    give_order,
    give_task,
    player_of,
)
from games.squad.launching import launch
from games.squad.tactics import keep_on_leader
from games.squad.vessels import Vessel, launch_from

_LEFT_BEHIND = 1.1  # times the gap at the start: an enemy squad this far off is replaced by one that is near
_ADRIFT = 15.0  # more seconds for which a skirmish's enemy goes on without a leader


def score_table(name: str, options: Options) -> str:
    return name if options.difficulty == "normal" else f"{name}, {options.difficulty}"


@uncompiled
def end_round(world: World, title: str, table: str, *lines: tuple[str, str], won: bool) -> None:
    """With no `table`, the score is not entered among the best."""
    rows = {"Score": "score", "Enemies destroyed": "kills", "By your own guns": "own_kills", "Ships lost": "losses"}
    counts = [(label, f"{world.stats[name]:,}") for label, name in rows.items()]
    score = world.stats["score"] if table else None
    world.set_resource(Outcome(title, won, score, table, lines=[*lines, *counts]))
    world.resource(Command).ends = world.time


@system(before=keep_on_leader, formerly="ScoreSystem")
def keep_score(deaths: Events[Destroyed], shots: Events[Fired], world: World, data: Data) -> None:
    if world.find_resource(Outcome):
        return
    for death in deaths:
        _count_death(world, data, death.entity)
    gun = data.ships[data.battle.player].weapon
    for fired in shots:
        if fired.weapon == gun:
            world.stats["shots"] += len(fired.owners)
    for command in commands(world):
        _tell_player(world, command, deaths)


def _count_death(world: World, data: Data, dead: Entity) -> None:
    points = data.battle.points
    if world.has(dead, Vessel):
        points = data.vessels[world.get(dead, Vessel).type].points
        world.stats["vessels_destroyed"] += 1
    if world.get(dead, Team).side == ENEMIES:
        world.stats["kills"] += 1
        world.stats["score"] += points
    else:
        world.stats["losses"] += 1
        world.stats["score"] -= points


def _tell_player(world: World, command: Command, deaths: list[Destroyed]) -> None:
    """Of his own kills, of his ship's end, and of a hit on it."""
    ship = world.get(command.squad, Squad).leader
    if own_kills := sum(death.by == ship for death in deaths):
        world.stats["own_kills"] += own_kills
        command.kill_time = world.time
        world.emit(Cue("kill", player=command.number))
    if any(death.entity == ship for death in deaths):
        world.get(command.camera, ChaseCamera).target = command.squad
        world.get(ship, Body).velocity = (0, 0, 0)  # the camera stays with the wreck
        world.emit(Cue("downed", player=command.number))
    if world.alive(ship) and world.get(ship, Health).since_hit == 0:
        world.emit(Cue("hurt", player=command.number))


@system(after=keep_score)
def call_result(command: Resource[Command], world: World, table: str) -> None:
    """Ends a round when its time is up, or when the enemy has neither ship nor carrier left."""
    if world.find_resource(Outcome):
        return
    is_time_up = 0 < command.ends <= world.time
    if world.find_resource(Players):
        if is_time_up:
            _end_match(world)
    elif is_time_up:
        score = world.stats["score"]
        end_round(world, "Victory" if score > 0 else "Defeat" if score else "Draw", table, won=score > 0)
    elif world.stats["vessels_destroyed"] and not any(
        team.side == ENEMIES for _, (team, _) in world.query(Team, Health)
    ):
        end_round(world, "Victory", table, won=True)


@uncompiled
def _end_match(world: World) -> None:
    names, score = Players.of(world), world.stats["score"]
    lines = [(f"{names[n]} destroyed", f"{world.stats[name]:,}") for n, name in ((1, "kills"), (2, "losses"))]
    world.set_resource(Outcome(f"{names[1 + (score < 0)]} wins" if score else "Draw", bool(score), lines=lines))


@system(after=call_result)
def revive_squads(actions: Actions, world: World, data: Data) -> None:
    """Replaces a side's leaderless squads when asked to."""
    if actions.pressed("revive"):
        _warp_in(world, data, ALLIES, _leaderless(world, ALLIES))
    if actions.player(2).pressed("revive") if world.find_resource(Players) else actions.pressed("respawn"):
        _warp_in(world, data, ENEMIES, _leaderless(world, ENEMIES))


@uncompiled
def _leaderless(world: World, side: int) -> Array:
    squad, rows = world.columns(Squad), world.rows(Squad)
    return rows[(squad.side[rows] == side) & ~world.alive(squad.leader[rows])]


@dataclass
class Overdue:
    """Event: a squad has waited long enough to be replaced."""

    squad: Entity


@system(after=revive_squads)
def await_relief(squad: Squad, entity: Entity, world: World, dt: float, battle: Battle) -> None:
    """A squad with no ship left waits. So does a skirmish's enemy that is far off, or longer one with no leader."""
    is_out, is_adrift = squad.strength == 0, False
    is_skirmish = len(world.rows(Squad)) == 2 and not world.find_resource(Players)
    if is_skirmish and squad.side == ENEMIES:  # nobody wins by leaving, or by standing off
        apart = math3d.length(squad.centre - world.get(squad.rival, Squad).centre)
        is_out = is_out or apart > _LEFT_BEHIND * battle.gap
        is_adrift = not world.alive(squad.leader)
    squad.empty_for = squad.empty_for + dt if is_out or is_adrift else 0.0
    if squad.empty_for > battle.relief_delay + (0.0 if is_out else _ADRIFT):
        world.emit(Overdue(entity))


@system(after=await_relief)
def relieve_squads(overdue: Events[Overdue], world: World, data: Data) -> None:
    """In a fleet battle it takes a carrier to launch a new squad; only a player's own always comes back.

    When the player's own rival is replaced, the gaps in the player's squad are filled too.
    """
    if overdue:
        rows = row_of(np.array([event.squad for event in overdue]))
        for side in (ALLIES, ENEMIES):
            _relieve(world, data, side, rows[world.columns(Squad).side[rows] == side])


def relief_systems(data: Data) -> list[System]:
    return [await_relief.given(battle=data.battle).paced(15), relieve_squads.given(data=data).paced(15)]


@uncompiled
def _relieve(world: World, data: Data, side: int, rows: Array) -> None:
    carriers = world.entities(Vessel)
    if not len(carriers) and not world.stats["vessels_destroyed"]:  # a skirmish
        _warp_in(world, data, side, rows)
        return
    own = np.isin(world.ids[rows], [command.squad for command in commands(world)])
    _warp_in(world, data, side, rows[own])
    carriers = carriers[world.columns(Team).side[row_of(carriers)] == side]
    if len(carriers) and len(rows := rows[~own]):
        _renew_orders(world, data, side, world.ids[rows])
        berths = world.columns(Transform).position[row_of(carriers)]
        nearest = math3d.length(world.columns(Squad).station[rows, None] - berths).argmin(axis=1)
        launch_from(world, data, carriers[nearest], world.ids[rows])


@uncompiled
def _warp_in(world: World, data: Data, side: int, rows: Array) -> None:
    if not len(rows):
        return
    squad = world.columns(Squad)
    pose = world.columns(Transform)
    ships = world.entities(Fighter)
    squads = world.ids[rows]
    gap = data.battle.gap
    survivors = ships[np.isin(world.columns(Fighter).squad[row_of(ships)], squads)]
    world.emit(Cue("warp", pose.position[row_of(survivors)]))
    world.despawn(survivors)

    rivals = pose.position[row_of(squad.rival[rows])]
    homeward = (squad.station[rows] - rivals) / gap  # so that the battle does not wander off
    scatter = math3d.normal(world.rng, 0, 0.3, (len(rows), 3))
    away = math3d.normalize(scatter + (0, 0, 0.6 - 1.2 * side) + 2 * homeward)
    pose.position[rows], pose.rotation[rows] = rivals + away * gap * 0.55, math3d.look_rotation(-away)
    world.columns(Formation).frame[rows] = pose.rotation[rows]
    _renew_orders(world, data, side, squads)
    launch(world, data, squads)
    own = world.resource(Command).squad
    if side == ENEMIES and not Players.of(world) and own in squad.rival[rows] and world.alive(player_of(world)):
        launch(world, data, np.array([own]), ships[world.columns(Fighter).squad[row_of(ships)] == own])
        announce(world, "Reinforcements arrive on both sides")


def _renew_orders(world: World, data: Data, side: int, squads: Array) -> None:
    """They come with their commander's latest."""
    players = commands(world)
    give_task(world, squads, "")
    if side < len(players):
        give_order(world, data, squads, world.get(players[side].squad, Squad).order)
        give_formation(world, data, squads, world.get(players[side].squad, Formation).shape)
    else:
        instruct(world, data, squads)
