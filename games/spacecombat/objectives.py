"""Takes a mission of the campaign through its objectives, and calls its result."""

import numpy as np

from engine import Actions, Entity, Outcome, Transform, Vec3, World, math3d, system
from engine.ecs import Events, Resource, row_of, uncompiled
from engine.kits.combat import Arrival, Destroyed, Health, Selection
from engine.scene import Cue
from games.spacecombat import deployment, weak_points
from games.spacecombat.data import Data
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.helm import is_for_the_inset, work_weapons
from games.spacecombat.operations import Group, Objective, Operation
from games.spacecombat.rules import answer_deaths, end_round, refit
from games.spacecombat.spawning import Bounty, Player
from games.spacecombat.state import Beacon, Identity, MissionState, Unaware, Voyage, Ward, Wingman, marked, say
from games.spacecombat.victory import rout

OBJECTIVE_POINTS, WARD_POINTS = 250, 500
SPRING = 520.0  # metres from the hiding place at which an ambush is sprung
_ARRIVED = 150.0  # metres from the end of a voyage
_BREATH = 3.0  # seconds into an objective before a group may come early


def to_go(world: World, cls: type) -> list[float]:
    """How far each ship that has this component is from the end of its voyage."""
    return [
        max(math3d.length(voyage.end - pose.position) - _ARRIVED, 0.0)
        for ship, (voyage, pose) in world.query(Voyage, Transform)
        if world.has(ship, cls)
    ]


@system(phase="input", after=work_weapons)
def select_mission_target(
    _: Player,
    selection: Selection,
    entity: Entity,
    actions: Actions,
    state: Resource[MissionState],
    world: World,
    operation: Operation,
) -> None:
    """Selects the nearest of what the objective marks, or else the nearest enemy."""
    if not actions.pressed("mission_target") or is_for_the_inset(world, actions, "meshes"):
        return
    targets = marked(world, operation.objectives[state.objective])
    if not len(targets):
        targets = selection.candidates(world, entity)[0]
    if len(targets):
        at = world.columns(Transform).position
        selection.entity = targets[math3d.length(at[row_of(targets)] - at[row_of(entity)]).argmin()]
    world.emit(Cue("select"))


@system(after=answer_deaths, formerly="ObjectiveSystem")
def mourn(deaths: Events[Destroyed], state: Resource[MissionState], world: World, data: Data) -> None:
    for death in deaths:
        if world.has(death.entity, weak_points.Fitting):
            weak_points.break_off(world, data, death.entity, death.by)
        elif world.has(death.entity, Wingman):
            state.downed.append(name := world.get(death.entity, Identity).kind)
            say(world, f"{data.ships[name].label}: I'm hit! Ejecting!")
        elif world.has(death.entity, Ward):
            label = data.ships[world.get(death.entity, Identity).kind].label
            say(world, f"Control: We have lost a {label.lower()}.")


@system(after=mourn, formerly="ObjectiveSystem")
def bring_hunters(arrivals: Events[Arrival], world: World, data: Data) -> None:
    if not world.find_resource(Outcome):
        for hunter in arrivals:
            deployment.spawn_group(world, data, Group([hunter.kind], [(0, 200, 700)], "player", prey="player"))


@system(after=bring_hunters)
def pass_rings(state: Resource[MissionState], world: World, data: Data, operation: Operation) -> None:
    if state.objective < 0 or world.find_resource(Outcome) is not None:
        return
    objective = operation.objectives[state.objective]
    if objective.aim != "fly" or state.rings >= len(objective.places):
        return
    if _distance(world, objective.places[state.rings]) < objective.radius * 1.1:
        state.rings += 1
        state.deadline += objective.bonus * data.level.clock
        deployment.light_beacons(world, state.rings)
        world.emit(Cue("ring"))


def _distance(world: World, place: Vec3) -> float:
    return float(math3d.length(world.get(world.first(Player), Transform).position - place))


@system(after=pass_rings, formerly="ObjectiveSystem")
def judge_objective(
    deaths: Events[Destroyed], state: Resource[MissionState], world: World, data: Data, operation: Operation
) -> None:
    if world.find_resource(Outcome):
        return
    if state.is_won:
        if not len(world.rows(Dogfighter, Bounty)):
            _end(world, data, operation, "Mission complete", won=True)
        return
    if state.objective < 0:
        _begin(world, data, operation, state)
    if any(world.alive(death.entity) for death in deaths):  # the dead are still in the world until the tick ends
        return
    objective = operation.objectives[state.objective]
    _send(world, data, state, objective)
    if objective.aim in ("fly", "hide") or objective.optional:
        world.get(world.first(Player), Player).lull = 0.0  # nobody is asked to fight, so no hunters come
    if failure := _failure(world, operation, state, objective):
        _end(world, data, operation, failure, won=False)
    elif (done := _done(world, data, state, objective)) or world.time >= state.deadline:
        world.stats["score"] += OBJECTIVE_POINTS * done
        world.emit(Cue("cleared"))
        if state.objective + 1 < len(operation.objectives):
            _begin(world, data, operation, state)
        else:
            _win(world, data, state)


@uncompiled
def _win(world: World, data: Data, state: MissionState) -> None:
    state.is_won = True
    if len(world.rows(Dogfighter, Bounty)):
        say(world, "Control: That has done it. They are running!")
    rout(world, data)


@uncompiled
def _begin(world: World, data: Data, operation: Operation, state: MissionState) -> None:
    state.objective += 1
    state.began = world.time
    state.sent = 0
    state.rings = 0
    objective = operation.objectives[state.objective]
    seconds = objective.seconds * (1 if objective.aim == "hold" or objective.optional else data.level.clock)
    state.deadline = world.time + seconds if seconds else np.inf
    world.despawn(world.entities(Beacon))
    deployment.spawn_beacons(world, objective)
    weak_points.expose(world, data, objective.targets)
    if objective.refit:
        refit(world, data)
    say(world, objective.radio)


def _send(world: World, data: Data, state: MissionState, objective: Objective) -> None:
    """Bring on the next group when it is due; or sooner, if the player has only to destroy and nobody is left."""
    if state.sent < len(objective.groups):
        group = objective.groups[state.sent]
        age = world.time - state.began
        idle = objective.aim == "destroy" and age > _BREATH and not len(world.rows(Dogfighter, Bounty))
        if idle or age >= group.after:
            state.sent += 1
            deployment.spawn_group(world, data, group, unaware=objective.aim == "hide")
            weak_points.expose(world, data, objective.targets)
            say(world, group.radio)


def _failure(world: World, operation: Operation, state: MissionState, objective: Objective) -> str:
    if world.get(world.first(Player), Health).hull <= 0:
        return "Ship lost"
    if state.wards - len(world.rows(Ward)) > operation.may_lose:
        return "Convoy lost" if any(group.route for group in operation.wards) else "Station lost"
    if 0 in to_go(world, Bounty):
        return operation.escaped
    late = world.time >= state.deadline and not (objective.optional or objective.aim == "hold")
    return "Out of time" if late else ""


def _done(world: World, data: Data, state: MissionState, objective: Objective) -> bool:
    match objective.aim:
        case "fly":
            return state.rings == len(objective.places)
        case "escort":
            return not any(to_go(world, Ward))
        case "hold":
            return world.time >= state.deadline
        case "hide":
            return state.sent > 0 and _sprung(world, data, objective)
    left = len(marked(world, objective)) if objective.targets else len(world.rows(Dogfighter, Bounty))
    return not left and state.sent == len(objective.groups)


def _sprung(world: World, data: Data, objective: Objective) -> bool:
    """Whether the ambush is over: the raiders have come near, or have seen the player or been hit too soon."""
    lair = objective.places[0]
    near = any(math3d.length(world.get(ship, Transform).position - lair) < SPRING for ship in marked(world, objective))
    stung = any(health.since_hit < 1 for _, (health, _) in world.query(Health, Unaware))
    if not (near or stung or _distance(world, lair) > objective.radius):
        return False
    deployment.raise_alarm(world, data, shields=not near)
    say(world, "Control: Their shields are down. Now!" if near else "Control: You are seen, and their shields are up!")
    return True


@uncompiled
def _end(world: World, data: Data, operation: Operation, title: str, won: bool) -> None:
    state = world.resource(MissionState)
    lines = [("Objectives", f"{state.objective + won} of {len(operation.objectives)}")]
    if state.wards:
        lines.append(("Protected", f"{len(world.rows(Ward))} of {state.wards}"))
    if won:
        world.stats["score"] += WARD_POINTS * len(world.rows(Ward))
    end_round(world, title, won, lines, data.table(operation.title), delay=5.0 if won else 3.5)
