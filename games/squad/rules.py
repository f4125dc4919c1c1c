"""The score, fresh squads for lost ones, and the clock."""

import numpy as np

from engine import Actions, Array, Body, Outcome, System, Transform, math3d
from engine.ecs import row_of
from engine.input import Players
from engine.kits.combat import Destroyed, Fired, Formation, Hit, Team
from engine.scene import ChaseCamera, Cue
from games.squad.data import Data, Options
from games.squad.fleet import ALLIES, ENEMIES, Command, Fighter, Squad, announce, commands, launch, player_of


class ScoreSystem(System):
    def __init__(self, data: Data, options: Options) -> None:
        self.points, self.table = data.battle.points, f"{options.ships} a side, {options.minutes} min"

    def process(self, dt: float) -> None:
        world, stats, ends = self.world, self.world.stats, self.world.resource(Command).ends
        if world.find_resource(Outcome):
            return
        for death in world.events(Destroyed):
            won = world.columns(Team).side[row_of(death.entity)] == ENEMIES
            stats.update({"kills" if won else "losses": 1, "score": self.points if won else -self.points})
        for command in commands(world):
            self._answer(command, player_of(world, command.side))
        if 0 < ends <= world.time:
            world.set_resource(self._outcome(stats["score"]))

    def _answer(self, command: Command, player: int) -> None:
        world, stats = self.world, self.world.stats
        stats["shots"] += sum(fired.owners.count(player) for fired in world.events(Fired))
        if any(hit.target == player for hit in world.events(Hit)):
            world.emit(Cue("hurt", player=command.number))
        for death in world.events(Destroyed):
            if death.by == player:
                stats["own_kills"] += 1
                command.kill_time = world.time
                world.emit(Cue("kill", player=command.number))
            if death.entity == player:
                world.get(command.camera, ChaseCamera).target = command.squad
                world.get(player, Body).velocity = (0, 0, 0)  # the camera stays with the wreck
                world.emit(Cue("downed", player=command.number))

    def _outcome(self, score: int) -> Outcome:
        stats = self.world.stats
        if names := Players.of(self.world):
            lines = [(f"{names[n]} destroyed", f"{stats[name]:,}") for n, name in ((1, "kills"), (2, "losses"))]
            return Outcome(f"{names[1 + (score < 0)]} wins" if score else "Draw", bool(score), lines=lines)
        rows = {"Score": "score", "Enemies destroyed": "kills", "By your own guns": "own_kills", "Ships lost": "losses"}
        lines = [(label, f"{stats[name]:,}") for label, name in rows.items()]
        title = "Victory" if score > 0 else "Defeat" if score else "Draw"
        return Outcome(title, score > 0, score, self.table, lines=lines)


class ReliefSystem(System, after=ScoreSystem):
    """Replaces a leaderless squad when asked to, and one with no ship left by itself.

    When the player's own rival is replaced, the gaps in the player's squad are filled too.
    """

    def __init__(self, data: Data) -> None:
        self.data = data

    def process(self, dt: float) -> None:
        world, rows, squad = self.world, self.world.rows(Squad), self.world.columns(Squad)
        manned = (
            np.bincount(row_of(world.columns(Fighter).squad[world.rows(Fighter)]), minlength=rows[-1] + 1)[rows] > 0
        )
        squad.empty_for[rows] = (squad.empty_for[rows] + dt) * ~manned
        overdue = squad.empty_for[rows] > self.data.battle.relief_delay
        actions = world.resource(Actions)
        for_enemies = actions.player(2).pressed("revive") if Players.of(world) else actions.pressed("respawn")
        for side, asked in ((ALLIES, actions.pressed("revive")), (ENEMIES, for_enemies)):
            due = overdue | ~world.alive(squad.leader[rows]) if asked else overdue
            if len(chosen := rows[due & (squad.side[rows] == side)]):
                self._replace(side, chosen)

    def _replace(self, side: int, rows: Array) -> None:
        world, squad, pose = self.world, self.world.columns(Squad), self.world.columns(Transform)
        ships, squads = world.entities(Fighter), world.ids[rows]
        survivors = ships[np.isin(world.columns(Fighter).squad[row_of(ships)], squads)]
        world.emit(Cue("warp", pose.position[row_of(survivors)]))
        world.despawn(survivors)

        rivals = pose.position[row_of(squad.rival[rows])]
        homeward = (squad.station[rows] - rivals) / self.data.battle.gap  # so that the battle does not wander off
        away = math3d.normalize(
            math3d.normal(world.rng, 0, 0.3, (len(rows), 3)) + (0, 0, 0.6 - 1.2 * side) + 2 * homeward
        )
        pose.position[rows], pose.rotation[rows] = (
            rivals + away * self.data.battle.gap * 0.55,
            math3d.look_rotation(-away),
        )
        world.columns(Formation).frame[rows] = pose.rotation[rows]
        for command in commands(world)[side : side + 1]:  # they come with their player's latest orders
            first = row_of(command.squad)
            squad.order[rows], shapes = squad.order[first], world.columns(Formation).shape
            shapes[rows] = shapes[first]
        launch(world, self.data, side, squads)
        own = world.resource(Command).squad
        if side == ENEMIES and not Players.of(world) and own in squad.rival[rows] and world.alive(player_of(world)):
            launch(world, self.data, ALLIES, np.array([own]), ships[world.columns(Fighter).squad[row_of(ships)] == own])
            announce(world, "Reinforcements arrive on both sides")
