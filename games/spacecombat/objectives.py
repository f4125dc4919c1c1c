"""Takes a mission of the campaign through its objectives, and calls its result."""

import numpy as np

from engine import Actions, Outcome, System, Transform, World, math3d
from engine.ecs import row_of
from engine.kits.combat import Arrival, Destroyed, Health, Selection
from engine.scene import Cue
from games.spacecombat import deployment, weak_points
from games.spacecombat.data import Data
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.operations import Group, Objective, Operation
from games.spacecombat.rules import TallySystem, end_round, refit
from games.spacecombat.spawning import Bounty, Player
from games.spacecombat.state import Beacon, Identity, MissionState, Unaware, Voyage, Ward, Wingman, marked, say

OBJECTIVE_POINTS, WARD_POINTS = 250, 500
SPRING = 520.0  # metres from the hiding place at which an ambush is sprung
_ARRIVED = 150.0  # metres from the end of a voyage
_BREATH = 3.0  # seconds into an objective before a group may come early


def to_go(world: World, cls: type) -> list[float]:
    """How far each ship that has this component is from the end of its voyage."""
    rows = world.rows(Voyage, cls)
    gaps = world.columns(Voyage).end[rows] - world.columns(Transform).position[rows]
    return list(np.maximum(math3d.length(gaps) - _ARRIVED, 0.0))


class MissionTargetSystem(System, phase="input"):
    """Selects the nearest of what the objective marks, or else the nearest enemy."""

    def __init__(self, operation: Operation) -> None:
        self.operation = operation

    def process(self, dt: float) -> None:
        world = self.world
        if world.resource(Actions).pressed("mission_target"):
            ship, at = world.first(Player), world.columns(Transform).position
            selection = world.get(ship, Selection)
            if len(targets := marked(world, self.operation.objectives[world.resource(MissionState).objective])):
                selection.entity = targets[math3d.length(at[row_of(targets)] - at[row_of(ship)]).argmin()]
            elif len(enemies := selection.candidates(world, ship)[0]):
                selection.entity = enemies[math3d.length(at[row_of(enemies)] - at[row_of(ship)]).argmin()]
            world.emit(Cue("select"))


class ObjectiveSystem(System, after=TallySystem):
    def __init__(self, data: Data, operation: Operation) -> None:
        self.data, self.operation = data, operation

    def process(self, dt: float) -> None:
        world, state = self.world, self.world.resource(MissionState)
        deaths = world.events(Destroyed)
        for death in deaths:
            self._mourn(state, death)
        if world.find_resource(Outcome):
            return
        if state.objective < 0:
            self._begin(state)
        for hunter in world.events(Arrival):
            deployment.spawn_group(world, self.data, Group([hunter.kind], [(0, 200, 700)], "player", prey="player"))
        objective = self.operation.objectives[state.objective]
        if objective.aim == "fly":
            self._fly(state, objective)
        if world.tick % 6 == 0 and not deaths:  # the dead are still in the world until the tick ends
            self._judge(state, objective)

    def _mourn(self, state: MissionState, death: Destroyed) -> None:
        world = self.world
        if world.has(death.entity, weak_points.Fitting):
            weak_points.break_off(world, self.data, death.entity, death.by)
        elif world.has(death.entity, Wingman):
            state.downed.append(name := world.get(death.entity, Identity).kind)
            say(world, f"{self.data.ships[name].label}: I'm hit! Ejecting!")
        elif world.has(death.entity, Ward):
            say(
                world,
                f"Control: We have lost a {self.data.ships[world.get(death.entity, Identity).kind].label.lower()}.",
            )

    def _begin(self, state: MissionState) -> None:
        world, objective = self.world, self.operation.objectives[state.objective + 1]
        state.objective = state.objective + 1
        state.began = world.time
        state.sent = 0
        state.rings = 0
        seconds = objective.seconds * (1 if objective.aim == "hold" or objective.optional else self.data.level.clock)
        state.deadline = world.time + seconds if seconds else np.inf
        world.despawn(world.entities(Beacon))
        deployment.spawn_beacons(world, objective)
        weak_points.expose(world, self.data, objective.targets)
        if objective.refit:
            refit(world, self.data)
        say(world, objective.radio)

    def _fly(self, state: MissionState, objective: Objective) -> None:
        world = self.world
        if (
            state.rings < len(objective.places)
            and self._distance(objective.places[state.rings]) < objective.radius * 1.1
        ):
            state.rings, state.deadline = state.rings + 1, state.deadline + objective.bonus * self.data.level.clock
            deployment.light_beacons(world, state.rings)
            world.emit(Cue("ring"))

    def _distance(self, place: object) -> float:
        return float(math3d.length(self.world.get(self.world.first(Player), Transform).position - place))

    def _judge(self, state: MissionState, objective: Objective) -> None:
        world = self.world
        self._send(state, objective)
        if objective.aim in ("fly", "hide") or objective.optional:
            world.get(world.first(Player), Player).lull = 0.0  # nobody is asked to fight, so no hunters come
        if failure := self._failure(state, objective):
            self._end(state, failure, won=False)
        elif (done := self._done(state, objective)) or world.time >= state.deadline:
            world.stats["score"] += OBJECTIVE_POINTS * done
            world.emit(Cue("cleared"))
            if state.objective + 1 < len(self.operation.objectives):
                self._begin(state)
            else:
                self._end(state, "Mission complete", won=True)

    def _send(self, state: MissionState, objective: Objective) -> None:
        """Bring on the next group when it is due; or sooner, if the player has only to destroy and nobody is left."""
        if state.sent < len(objective.groups):
            world = self.world
            group = objective.groups[state.sent]
            age = self.world.time - state.began
            idle = objective.aim == "destroy" and age > _BREATH and not len(world.rows(Dogfighter, Bounty))
            if idle or age >= group.after:
                state.sent += 1
                deployment.spawn_group(world, self.data, group, unaware=objective.aim == "hide")
                weak_points.expose(world, self.data, objective.targets)
                say(world, group.radio)

    def _failure(self, state: MissionState, objective: Objective) -> str:
        world = self.world
        if world.get(world.first(Player), Health).hull <= 0:
            return "Ship lost"
        if state.wards - len(world.rows(Ward)) > self.operation.may_lose:
            return "Convoy lost" if any(group.route for group in self.operation.wards) else "Station lost"
        if 0 in to_go(world, Bounty):
            return self.operation.escaped
        late = world.time >= state.deadline and not (objective.optional or objective.aim == "hold")
        return "Out of time" if late else ""

    def _done(self, state: MissionState, objective: Objective) -> bool:
        world = self.world
        match objective.aim:
            case "fly":
                return state.rings == len(objective.places)
            case "escort":
                return not any(to_go(world, Ward))
            case "hold":
                return world.time >= state.deadline
            case "hide":
                return state.sent > 0 and self._sprung(objective)
        left = marked(world, objective) if objective.targets else world.rows(Dogfighter, Bounty)
        return not len(left) and state.sent == len(objective.groups)

    def _sprung(self, objective: Objective) -> bool:
        """Whether the ambush is over: the raiders have come near, or have seen the player or been hit too soon."""
        world, at = self.world, self.world.columns(Transform).position
        near = (math3d.length(at[row_of(marked(world, objective))] - objective.places[0]) < SPRING).any()
        stung = (world.columns(Health).since_hit[world.rows(Unaware, Health)] < 1).any()
        if not (near or stung or self._distance(objective.places[0]) > objective.radius):
            return False
        deployment.raise_alarm(world, self.data, shields=not near)
        say(
            world,
            "Control: Their shields are down. Now!" if near else "Control: You are seen, and their shields are up!",
        )
        return True

    def _end(self, state: MissionState, title: str, won: bool) -> None:
        world, steps = self.world, len(self.operation.objectives)
        lines = [("Objectives", f"{state.objective + won} of {steps}")]
        if state.wards:
            lines.append(("Protected", f"{len(world.rows(Ward))} of {state.wards}"))
        if won:
            world.stats["score"] += WARD_POINTS * len(world.rows(Ward))
        end_round(world, title, won, lines, self.data.table(self.operation.title), delay=5.0 if won else 3.5)
