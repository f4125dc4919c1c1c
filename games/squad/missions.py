"""A mission in play: who arrives when, and how its aims stand."""

from dataclasses import dataclass, field, replace

import numpy as np

from engine import Actions, Array, Body, Entity, Outcome, System, Transform, World, math3d, system
from engine.ai import Brain, Steering
from engine.ecs import NOBODY, Resource, code, row_of, uncompiled
from engine.kits.combat import Health, Team
from engine.kits.missions import ObjectiveState, ObjectiveStatus, mission_state
from engine.scene import Cue
from games.squad.commander import instruct
from games.squad.data import Data, Level, Options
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
    player_of,
)
from games.squad.launching import launch
from games.squad.mission_data import Aim, MissionPlan, PlannedSquad, PlannedVessel, Wing
from games.squad.rocks import strew_rocks
from games.squad.rules import end_round, keep_score, score_table
from games.squad.vessels import Vessel, commission, launch_from, moor

_PROMOTION = 5.0  # seconds for which a squad is without a leader
_WING_SPACING = 1.5  # times a fleet's
WARNING = 10.0  # seconds before a squad arrives, for which its place is shown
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
    for rocks in plan.rocks:
        strew_rocks(world, rocks)
    world.set_resource(replace(data.skies[plan.sky]))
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


def _count_squads(world: World, side: int) -> int:
    return sum(squad.side == side for _, squad in world.each(Squad))


def incoming(world: World, plan: MissionPlan) -> list[PlannedSquad]:
    """The enemy's squads that are about to arrive."""
    waiting = plan.squads[world.resource(Mission).arrived :]
    return [planned for planned in waiting if 0 < planned.after - battle_time(world) < WARNING]


def statuses(world: World, plan: MissionPlan) -> list[ObjectiveStatus]:
    return [ObjectiveStatus(aim.text, *_standing(world, plan, aim)) for aim in plan.aims]


def _standing(world: World, plan: MissionPlan, aim: Aim) -> tuple[ObjectiveState, str]:
    """How an aim stands, and a figure to show beside it."""
    mission = world.resource(Mission)
    if aim.goal == "survive":
        return "met" if battle_time(world) >= plan.seconds else "open", ""
    if aim.goal == "sweep":
        here = sum(squad.strength for _, squad in world.each(Squad) if squad.side == ENEMIES)
        to_come = sum(planned.ships for planned in plan.squads[mission.arrived :])
        figure = f"{here} here, {to_come} to come" if to_come else f"{here} left"
        return "open" if here or to_come else "met", figure
    group = group_of(world, plan, aim.group)
    afloat, safe = sum(world.alive(hull) for hull in group), sum(hull in mission.delivered for hull in group)
    if aim.goal == "destroy":
        return "failed" if safe else "open" if afloat else "met", f"{len(group) - afloat - safe} of {len(group)}"
    if afloat + safe < aim.count:
        return "failed", ""
    if aim.goal == "protect":
        return "met", f"{afloat + safe} left" if len(group) > 1 else ""
    return "met" if safe >= aim.count else "open", f"{safe} of {aim.count}"


@system(after=keep_score)
def revive_player(actions: Actions, mission: Resource[Mission], world: World, data: Data) -> None:
    """A new ship for the player alone: the pilots that he has lost stay lost."""
    if not actions.pressed("revive") or not mission.spare_ships or world.find_resource(Outcome) is not None:
        return
    own, ships = world.resource(Command).squad, world.entities(Fighter)
    squad = world.get(own, Squad)
    if not world.alive(squad.leader):
        mission.spare_ships -= 1
        size, squad.size = squad.size, 1
        launch(world, data, np.array([own]), ships[world.columns(Fighter).squad[row_of(ships)] == own])
        squad.size = size


@system(after=revive_player)
def muster_squads(squad: Squad, entity: Entity, command: Resource[Command], world: World, dt: float) -> None:
    """Strikes off a squad that is gone, and gives a new leader to one that has long been without."""
    if entity == command.squad or world.find_resource(Outcome) is not None:
        return
    if squad.strength == 0:
        world.despawn(entity)
    squad.empty_for = 0.0 if world.alive(squad.leader) else squad.empty_for + dt
    if squad.empty_for > _PROMOTION and world.alive(squad.senior):
        squad.leader = squad.senior
        for _, fighter in world.each(Fighter):
            if fighter.commander == squad.leader:
                fighter.commander = NOBODY
        world.get(squad.leader, Fighter).number = 0
        world.get(squad.leader, Brain).state = "lead"
        world.get(squad.leader, Steering).top_speed *= 0.75  # so that the rest can keep up


@system(after=muster_squads)
def work_vessels(
    vessel: Vessel,
    team: Team,
    pose: Transform,
    body: Body,
    entity: Entity,
    mission: Resource[Mission],
    world: World,
    data: Data,
    level: Level,
) -> None:
    """A vessel jumps when it has passed its place, and launches its squads as they fall due."""
    if world.find_resource(Outcome):
        return
    planned = data.missions[mission.name].vessels[vessel.planned]
    if planned.to is not None and math3d.dot(planned.to - pose.position, body.velocity) < 0:
        mission.delivered.append(entity)
        announce(world, f"{vessel.name} has jumped")
        world.emit(Cue("warp", pose.position, scale=8))
        world.despawn(entity)
    elif planned.launches and battle_time(world) > (vessel.launched + 0.5) * planned.every:
        kind = planned.launches[vessel.launched % len(planned.launches)]
        vessel.launched += 1
        if _count_squads(world, team.side) < _MOST_SQUADS:
            places = stations(len(mission.wings) + vessel.launched, _WING_SPACING * data.battle.squad_spacing)
            squad = Squad(team.side, planned.ships, station=places[-1], kind=kind)
            launch_from(world, data, np.array([entity]), _form(world, data, level, squad, pose.position))
            announce(world, f"{vessel.name} launches {data.kinds[kind].label.lower()}")


@system(after=work_vessels)
def bring_squads(mission: Resource[Mission], world: World, data: Data, level: Level) -> None:
    """With no enemy left the next ones come at once, unless the point is to hold out."""
    plan = data.missions[mission.name]
    if mission.arrived >= len(plan.squads) or world.find_resource(Outcome) is not None:
        return
    now = battle_time(world)
    if not _count_squads(world, ENEMIES) and _has_goal(plan, "sweep") and not _has_goal(plan, "survive"):
        now = max(now, plan.squads[mission.arrived].after)
    while mission.arrived < len(plan.squads) and plan.squads[mission.arrived].after <= now:
        _bring(world, data, level, plan, mission.arrived)
        mission.arrived += 1


def _has_goal(plan: MissionPlan, goal: str) -> bool:
    return any(aim.goal == goal for aim in plan.aims)


@uncompiled
def _bring(world: World, data: Data, level: Level, plan: MissionPlan, number: int) -> None:
    planned = plan.squads[number]
    squad = Squad(ENEMIES, planned.ships, planned.order, kind=planned.kind, steady=bool(planned.order))
    squad.skill = planned.guns
    squads = _form(world, data, level, squad, np.array(planned.at, float))
    if planned.formation:
        give_formation(world, data, squads, planned.formation)
    launch(world, data, squads)
    marks = [hull for hull in group_of(world, plan, planned.attacks) if planned.attacks and world.alive(hull)]
    if marks:
        give_task(world, squads, "attack", mark=marks[number % len(marks)])
    elif planned.holds:
        give_task(world, squads, "hold", point=planned.at)
    if planned.news:
        announce(world, planned.news)
        world.emit(Cue("alert"))


@uncompiled
def _form(world: World, data: Data, level: Level, squad: Squad, place: Array) -> Array:
    own = world.resource(Command).squad
    if squad.side == ENEMIES:
        squad.skill *= level.guns
    else:
        squad.order = world.get(own, Squad).order
    facing = math3d.look_rotation(world.get(own, Transform).position - place)
    squads = form_squads(world, data, squad, place[None].copy(), facing)
    if squad.side == ENEMIES:
        instruct(world, data, squads)
    return squads


@system(after=bring_squads)
def judge_mission(mission: Resource[Mission], world: World, data: Data, options: Options) -> None:
    if world.find_resource(Outcome):
        return
    plan = data.missions[mission.name]
    aims = statuses(world, plan)
    state = mission_state(aims)
    if state == "failed":
        cause = next(aim.text for aim in aims if aim.state == "failed")
    elif state == "met":
        end_round(world, "Mission complete", score_table(plan.title, options), won=True)
        return
    elif not mission.spare_ships and not world.alive(player_of(world)):
        cause = "You have no ship left"
    elif battle_time(world) >= plan.seconds:
        cause = "The time is up"
    else:
        return
    end_round(world, "Mission failed", "", ("Failed", cause), won=False)


def mission_systems(data: Data, options: Options) -> list[System]:
    level = data.levels[options.difficulty]
    checks = [
        muster_squads,
        work_vessels.given(data=data, level=level),
        bring_squads.given(data=data, level=level),
        judge_mission.given(data=data, options=options),
    ]
    return [revive_player.given(data=data), *(check.paced(15) for check in checks)]
