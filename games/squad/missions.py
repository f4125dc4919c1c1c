"""A mission in play: who arrives when, and how its aims stand."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from engine import Actions, Array, Body, Entity, Outcome, System, Transform, World, math3d
from engine.ai import Brain, Steering
from engine.ecs import NOBODY, code, row_of
from engine.kits.combat import Health, Team
from engine.scene import Cue
from games.squad.commander import instruct
from games.squad.data import Data, Options
from games.squad.field import seat_players, stations
from games.squad.fleet import (
    ALLIES,
    ENEMIES,
    Command,
    Fighter,
    Squad,
    announce,
    battle_time,
    form_squads,
    give_formation,
    give_task,
    launch,
    player_of,
)
from games.squad.mission_data import Aim, MissionPlan, PlannedSquad, PlannedVessel, Wing
from games.squad.rules import ScoreSystem, end_round, score_table
from games.squad.vessels import Vessel, commission, launch_from, moor

_EVERY = 15  # ticks between looks at how things stand
_PROMOTION = 5.0  # seconds for which a squad is without a leader
_WING_SPACING = 1.5  # times a fleet's
_MOST_SQUADS = 10  # of one side; its carriers wait while so many are out


@dataclass
class Mission:
    """A resource."""

    name: str
    wings: list[Entity]  # the player's squads that go on to the next mission
    vessels: list[Entity]  # as the plan lists them
    spare_ships: int
    arrived: int = 0  # how many of the plan's squads
    delivered: list[Entity] = field(default_factory=list)


def begin(world: World, data: Data, options: Options, name: str, wings: list[Wing]) -> None:
    plan, ahead = data.missions[name], math3d.euler(0.0)
    places = stations(len(wings), _WING_SPACING * data.battle.squad_spacing)
    sizes, skills = [wing.ships for wing in wings], [1 + data.battle.rank * wing.rank for wing in wings]
    squads = form_squads(world, data, Squad(ALLIES, sizes, station=places, skill=skills), places + plan.start, ahead)  # type: ignore[arg-type]
    world.columns(Squad).kind[row_of(squads)] = [code(wing.kind) for wing in wings]
    seat_players(world, data, options, squads[:1].tolist(), plan.seconds, crowd=False)
    launch(world, data, squads)
    vessels = [_place_vessel(world, data, planned, number) for number, planned in enumerate(plan.vessels)]
    spare_ships = data.levels[options.difficulty].spare_ships + plan.spare_ships
    world.set_resource(Mission(name, squads.tolist(), vessels, spare_ships))
    announce(world, plan.aims[0].text)


def _place_vessel(world: World, data: Data, planned: PlannedVessel, number: int) -> int:
    kind, side = data.vessels[planned.type], ENEMIES if planned.enemy else ALLIES
    course = None if planned.to is None else math3d.normalize(np.subtract(planned.to, planned.at))
    facing = math3d.euler(np.radians(planned.heading)) if course is None else math3d.look_rotation(course)
    hull = moor(world, kind, side, Transform(planned.at, facing))
    commission(world, data, hull, planned.type, side, planned.name)
    world.get(hull, Vessel).planned, health = number, world.get(hull, Health)
    health.hull = health.max_hull = kind.hull * planned.hull
    if course is not None:
        world.get(hull, Body).velocity = course * kind.speed
    return hull


def group_of(world: World, plan: MissionPlan, group: str) -> list[int]:
    """The vessels of a group, whether or not they are still there."""
    return [hull for hull, planned in zip(world.resource(Mission).vessels, plan.vessels) if planned.group == group]


def _enemy_squads(world: World) -> int:
    rows = world.rows(Squad)
    return int(np.count_nonzero(world.columns(Squad).side[rows] == ENEMIES))


def standing(world: World, plan: MissionPlan, aim: Aim) -> tuple[Literal["open", "met", "failed"], str]:
    """How an aim stands, and a figure to show beside it. One to protect is met for as long as it has not failed."""
    mission = world.resource(Mission)
    if aim.goal == "survive":
        return "met" if battle_time(world) >= plan.seconds else "open", ""
    if aim.goal == "sweep":
        left = _enemy_squads(world) + len(plan.squads) - mission.arrived
        return "open" if left else "met", f"{left} left"
    group = group_of(world, plan, aim.group)
    afloat, safe = sum(world.alive(hull) for hull in group), sum(hull in mission.delivered for hull in group)
    if aim.goal == "destroy":
        return "failed" if safe else "open" if afloat else "met", f"{len(group) - afloat - safe} of {len(group)}"
    if afloat + safe < aim.count:
        return "failed", ""
    if aim.goal == "protect":
        return "met", f"{afloat + safe} left" if len(group) > 1 else ""
    return "met" if safe >= aim.count else "open", f"{safe} of {aim.count}"


class MissionSystem(System, after=ScoreSystem):
    def __init__(self, data: Data, options: Options) -> None:
        self.data, self.options = data, options

    def process(self, dt: float) -> None:
        world, mission = self.world, self.world.resource(Mission)
        if world.find_resource(Outcome):
            return
        if world.resource(Actions).pressed("revive") and mission.spare_ships and not world.alive(player_of(world)):
            self._revive(mission)
        if world.tick % _EVERY == 0:
            plan = self.data.missions[mission.name]
            self._muster(dt * _EVERY)
            self._work_vessels(mission, plan)
            self._bring_squads(mission, plan)
            self._judge(mission, plan)

    def _revive(self, mission: Mission) -> None:
        """A new ship for the player alone: the pilots that he has lost stay lost."""
        world = self.world
        own = self.world.resource(Command).squad
        ships = self.world.entities(Fighter)
        mission.spare_ships -= 1
        squad = world.get(own, Squad)
        size, squad.size = squad.size, 1
        launch(world, self.data, np.array([own]), ships[world.columns(Fighter).squad[row_of(ships)] == own])
        squad.size = size

    def _muster(self, dt: float) -> None:
        """Strike off the squads that are gone, and give a new leader to those that have long been without."""
        world = self.world
        squad = self.world.columns(Squad)
        ids = self.world.entities(Squad)
        ids = ids[ids != world.resource(Command).squad]
        rows = row_of(ids)
        world.despawn(ids[squad.strength[rows] == 0])
        squad.empty_for[rows] = (squad.empty_for[rows] + dt) * ~world.alive(squad.leader[rows])
        if not len(rows := rows[(squad.empty_for[rows] > _PROMOTION) & world.alive(squad.senior[rows])]):
            return
        squad.leader[rows] = seniors = squad.senior[rows]
        fighter = world.columns(Fighter)
        ships = world.rows(Fighter)
        promoted = row_of(seniors)
        fighter.commander[ships[np.isin(fighter.commander[ships], seniors)]] = NOBODY
        fighter.number[promoted], world.columns(Brain).state[promoted] = 0, code("lead")
        world.columns(Steering).top_speed[promoted] *= 0.75  # so that the rest can keep up

    def _work_vessels(self, mission: Mission, plan: MissionPlan) -> None:
        world = self.world
        for hull, (vessel, pose, body) in world.query(Vessel, Transform, Body):
            planned, side = plan.vessels[vessel.planned], world.get(hull, Team).side
            if planned.to is not None and math3d.dot(planned.to - pose.position, body.velocity) < 0:
                mission.delivered.append(hull)
                announce(world, f"{vessel.name} has jumped")
                world.emit(Cue("warp", pose.position, scale=8))
                world.despawn(hull)
            elif planned.launches and battle_time(world) > (vessel.launched + 0.5) * planned.every:
                kind = planned.launches[vessel.launched % len(planned.launches)]
                vessel.launched += 1
                if np.count_nonzero(world.columns(Squad).side[world.rows(Squad)] == side) < _MOST_SQUADS:
                    place = stations(
                        len(mission.wings) + vessel.launched, _WING_SPACING * self.data.battle.squad_spacing
                    )
                    squads = self._form(Squad(side, planned.ships, station=place[-1], kind=kind), pose.position)
                    launch_from(world, self.data, np.array([hull]), squads)
                    announce(world, f"{vessel.name} launches {self.data.kinds[kind].label.lower()}")

    def _bring_squads(self, mission: Mission, plan: MissionPlan) -> None:
        """With no enemy left the next ones come at once, unless the point is to hold out."""
        waiting, now = plan.squads[mission.arrived :], battle_time(self.world)
        if waiting and not _enemy_squads(self.world) and any(aim.goal == "sweep" for aim in plan.aims):
            now = max(now, waiting[0].after)
        for planned in (planned for planned in waiting if planned.after <= now):
            self._bring(plan, planned, mission.arrived)
            mission.arrived += 1

    def _bring(self, plan: MissionPlan, planned: PlannedSquad, number: int) -> None:
        world = self.world
        squad = Squad(ENEMIES, planned.ships, planned.order, kind=planned.kind, steady=bool(planned.order))
        squad.skill = planned.guns
        squads = self._form(squad, np.array(planned.at, float))
        if planned.formation:
            give_formation(world, self.data, squads, planned.formation)
        launch(world, self.data, squads)
        marks = [hull for hull in group_of(world, plan, planned.attacks) if planned.attacks and world.alive(hull)]
        if marks:
            give_task(world, squads, "attack", mark=marks[number % len(marks)])
        elif planned.holds:
            give_task(world, squads, "hold", point=planned.at)
        if planned.news:
            announce(world, planned.news)
            world.emit(Cue("alert"))

    def _form(self, squad: Squad, place: Array) -> Array:
        world, own = self.world, self.world.resource(Command).squad
        if squad.side == ENEMIES:
            squad.skill *= self.data.levels[self.options.difficulty].guns
        else:
            squad.order = world.get(own, Squad).order
        facing = math3d.look_rotation(world.get(own, Transform).position - place)
        squads = form_squads(world, self.data, squad, place[None].copy(), facing)
        if squad.side == ENEMIES:
            instruct(world, self.data, squads)
        return squads

    def _judge(self, mission: Mission, plan: MissionPlan) -> None:
        world, table = self.world, score_table(plan.title, self.options)
        states = [standing(world, plan, aim)[0] for aim in plan.aims]
        if "failed" in states:
            cause = "Failed", plan.aims[states.index("failed")].text
        elif "open" not in states:
            return end_round(world, "Mission complete", table, won=True)
        elif not mission.spare_ships and not world.alive(player_of(world)):
            cause = "Failed", "You have no ship left"
        elif battle_time(world) >= plan.seconds:
            cause = "Failed", "The time is up"
        else:
            return None
        return end_round(world, "Mission failed", table, cause, won=False)
