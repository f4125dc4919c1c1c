"""The score, and for skirmishes and fleet battles the clock and fresh squads for lost ones."""

import numpy as np

from engine import Actions, Array, Body, Outcome, System, Transform, World, math3d
from engine.ecs import row_of
from engine.input import Players
from engine.kits.combat import Destroyed, Fired, Formation, Health, Team
from engine.scene import ChaseCamera, Cue
from games.squad.commander import instruct
from games.squad.data import Data, Options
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
    launch,
    player_of,
)
from games.squad.vessels import Vessel, launch_from

_RELIEF_EVERY = 15  # ticks
_LEFT_BEHIND = 1.1  # times the gap at the start: an enemy squad this far off is replaced by one that is near
_ADRIFT = 15.0  # more seconds for which a skirmish's enemy goes on without a leader


def score_table(name: str, options: Options) -> str:
    return name if options.difficulty == "normal" else f"{name}, {options.difficulty}"


def end_round(world: World, title: str, table: str, *lines: tuple[str, str], won: bool) -> None:
    rows = {"Score": "score", "Enemies destroyed": "kills", "By your own guns": "own_kills", "Ships lost": "losses"}
    counts = [(label, f"{world.stats[name]:,}") for label, name in rows.items()]
    world.set_resource(Outcome(title, won, world.stats["score"], table, lines=[*lines, *counts]))
    world.resource(Command).ends = world.time


class ScoreSystem(System):
    def __init__(self, data: Data) -> None:
        self.data = data

    def process(self, dt: float) -> None:
        world = self.world
        if world.find_resource(Outcome):
            return
        if deaths := world.events(Destroyed):
            self._count(*np.array([(death.entity, death.by) for death in deaths]).T)
        gun = self.data.ships[self.data.battle.player].weapon
        world.stats["shots"] += sum(len(fired.owners) for fired in world.events(Fired) if fired.weapon == gun)
        for command in commands(world):
            if world.alive(ship := player_of(world, command.side)) and world.get(ship, Health).since_hit == 0:
                world.emit(Cue("hurt", player=command.number))

    def _count(self, dead: Array, killers: Array) -> None:
        world, stats = self.world, self.world.stats
        won, points = world.columns(Team).side[row_of(dead)] == ENEMIES, np.full(len(dead), self.data.battle.points)
        for n in np.flatnonzero(world.has(dead, Vessel)):
            points[n] = self.data.vessels[world.get(int(dead[n]), Vessel).type].points
            stats["vessels_destroyed"] += 1
        stats.update(kills=int(won.sum()), losses=int((~won).sum()), score=int(np.where(won, points, -points).sum()))
        for command in commands(world):
            player = player_of(world, command.side)
            if own_kills := int(np.count_nonzero(killers == player)):
                stats["own_kills"] += own_kills
                command.kill_time = world.time
                world.emit(Cue("kill", player=command.number))
            if player in dead:
                world.get(command.camera, ChaseCamera).target = command.squad
                world.get(player, Body).velocity = (0, 0, 0)  # the camera stays with the wreck
                world.emit(Cue("downed", player=command.number))


class ClockSystem(System, after=ScoreSystem):
    """Ends a round when its time is up, or when the enemy has neither ship nor carrier left."""

    def __init__(self, options: Options) -> None:
        self.table = score_table(f"{options.ships} a side, {options.minutes} min", options)

    def process(self, dt: float) -> None:
        world, score = self.world, self.world.stats["score"]
        if world.find_resource(Outcome):
            return
        if names := Players.of(world):
            if 0 < world.resource(Command).ends <= world.time:
                lines = [
                    (f"{names[n]} destroyed", f"{world.stats[name]:,}") for n, name in ((1, "kills"), (2, "losses"))
                ]
                world.set_resource(
                    Outcome(f"{names[1 + (score < 0)]} wins" if score else "Draw", bool(score), lines=lines)
                )
        elif 0 < world.resource(Command).ends <= world.time:
            end_round(world, "Victory" if score > 0 else "Defeat" if score else "Draw", self.table, won=score > 0)
        elif world.stats["vessels_destroyed"] and not (world.columns(Team).side[world.rows(Health)] == ENEMIES).any():
            end_round(world, "Victory", self.table, won=True)


class ReliefSystem(System, after=ScoreSystem):
    """Replaces a leaderless squad when asked to, and one with no ship left by itself.

    In a fleet battle that takes a carrier, which launches it; only a player's own squad always comes back.
    When the player's own rival is replaced, the gaps in the player's squad are filled too.
    """

    def __init__(self, data: Data) -> None:
        self.data = data

    def process(self, dt: float) -> None:
        world, actions = self.world, self.world.resource(Actions)
        for_enemies = actions.player(2).pressed("revive") if Players.of(world) else actions.pressed("respawn")
        squad = world.columns(Squad)
        for side, asked in ((ALLIES, actions.pressed("revive")), (ENEMIES, for_enemies)):
            if asked:
                rows = world.rows(Squad)
                self._warp_in(side, rows[(squad.side[rows] == side) & ~world.alive(squad.leader[rows])])
        if world.tick % _RELIEF_EVERY == 0:
            rows = world.rows(Squad)
            out, delay = squad.strength[rows] == 0, self.data.battle.relief_delay
            adrift = np.zeros(len(rows), bool)
            if len(rows) == 2 and not Players.of(world):  # nobody wins a skirmish by leaving it, or by standing off
                apart = math3d.length(squad.centre[rows[0]] - squad.centre[rows[1]])
                out |= (squad.side[rows] == ENEMIES) & (apart > _LEFT_BEHIND * self.data.battle.gap)
                adrift = (squad.side[rows] == ENEMIES) & ~world.alive(squad.leader[rows])
            squad.empty_for[rows] = (squad.empty_for[rows] + dt * _RELIEF_EVERY) * (out | adrift)
            if len(overdue := rows[squad.empty_for[rows] > delay + _ADRIFT * ~out]):
                for side in (ALLIES, ENEMIES):
                    self._relieve(side, overdue[squad.side[overdue] == side])

    def _relieve(self, side: int, rows: Array) -> None:
        world, carriers = self.world, self.world.entities(Vessel)
        if not len(carriers) and not world.stats["vessels_destroyed"]:  # a skirmish
            self._warp_in(side, rows)
            return
        own = np.isin(world.ids[rows], [command.squad for command in commands(world)])
        self._warp_in(side, rows[own])
        carriers = carriers[world.columns(Team).side[row_of(carriers)] == side]
        if len(carriers) and len(rows := rows[~own]):
            self._renew_orders(side, world.ids[rows])
            berths = world.columns(Transform).position[row_of(carriers)]
            nearest = math3d.length(world.columns(Squad).station[rows, None] - berths).argmin(axis=1)
            launch_from(world, self.data, carriers[nearest], world.ids[rows])

    def _warp_in(self, side: int, rows: Array) -> None:
        if not len(rows):
            return
        world = self.world
        squad = self.world.columns(Squad)
        pose = self.world.columns(Transform)
        ships = world.entities(Fighter)
        squads = world.ids[rows]
        gap = self.data.battle.gap
        survivors = ships[np.isin(world.columns(Fighter).squad[row_of(ships)], squads)]
        world.emit(Cue("warp", pose.position[row_of(survivors)]))
        world.despawn(survivors)

        rivals = pose.position[row_of(squad.rival[rows])]
        homeward = (squad.station[rows] - rivals) / gap  # so that the battle does not wander off
        scatter = math3d.normal(world.rng, 0, 0.3, (len(rows), 3))
        away = math3d.normalize(scatter + (0, 0, 0.6 - 1.2 * side) + 2 * homeward)
        pose.position[rows], pose.rotation[rows] = rivals + away * gap * 0.55, math3d.look_rotation(-away)
        world.columns(Formation).frame[rows] = pose.rotation[rows]
        self._renew_orders(side, squads)
        launch(world, self.data, squads)
        own = world.resource(Command).squad
        if side == ENEMIES and not Players.of(world) and own in squad.rival[rows] and world.alive(player_of(world)):
            launch(world, self.data, np.array([own]), ships[world.columns(Fighter).squad[row_of(ships)] == own])
            announce(world, "Reinforcements arrive on both sides")

    def _renew_orders(self, side: int, squads: Array) -> None:
        """They come with their commander's latest."""
        world, players = self.world, commands(self.world)
        give_task(world, squads, "")
        if side < len(players):
            give_order(world, self.data, squads, world.get(players[side].squad, Squad).order)
            give_formation(world, self.data, squads, world.get(players[side].squad, Formation).shape)
        else:
            instruct(world, self.data, squads)
