"""What a computer's pilot does in each state, and what makes him change it. The machine is in states.toml."""

from dataclasses import dataclass

import numpy as np

from engine import Array, Body, EngineError, System, Transform, World, math3d, system
from engine.ai import Brain, Condition, Evade, Match, StateMachine, Wander
from engine.ecs import NOBODY, code, row_of
from engine.kits.combat import Formation, Gunner, Health, Slot, Target, TargetPlugin
from engine.kits.flight import FlightPilot
from games.squad.data import Data, require
from games.squad.fleet import CensusSystem, Fighter, Squad, commands
from games.squad.vessels import Vessel

_SETTINGS = ("match", "weave", "evade", "aim")
_ABEAM = math3d.normalize((1.0, 0.4, 0.5))  # from a commander to his wingman
_RECALL = 1.6  # a pair comes back to the formation at this many times the range at which it left
_REJOIN = 0.6  # a pair on a leash may leave again within this share of it
_ARRIVED = 120.0  # metres from the point to which a squad was sent
_RUN_IN = 1.8  # gun ranges from its mark, within which a squad starts to fight
_GUARD = 90.0  # metres from what a squad guards


@dataclass
class Distances:
    """How far off the place to match lies in each state, in gun ranges."""

    wingman: float
    pursue: float
    attack: float
    lead: float


@system
def keep_on_leader(squad: Squad, pose: Transform, body: Body, world: World) -> None:
    """Without a leader, a squad drifts to rest. Its task ends with its mark."""
    if world.alive(squad.leader):
        leader = world.get(squad.leader, Transform)
        pose.position, pose.rotation = leader.position, leader.rotation
        body.velocity = world.get(squad.leader, Body).velocity
    if squad.task == "move" and math3d.length(squad.point - pose.position) < _ARRIVED:
        squad.task = "hold"
    if squad.mark != NOBODY and not world.alive(_ship_of(world, squad.mark)):
        squad.task, squad.mark = "", NOBODY


def _ship_of(world: World, mark: int) -> int:
    """What there is to shoot at in a squad or a vessel."""
    if not world.has(mark, Squad):
        return mark
    squad = world.get(mark, Squad)
    return squad.senior if squad.strength <= 1 or world.alive(squad.senior) else mark  # until the next census


@system(phase="ai", after=(TargetPlugin, CensusSystem), before=StateMachine)
def piloting(
    fighter: Fighter,
    brain: Brain,
    target: Target,
    gunner: Gunner,
    pilot: FlightPilot,
    match: Match,
    evade: Evade,
    pose: Transform,
    world: World,
    distances: Distances,
) -> None:
    """What a pilot sees, and where he makes for in each state but "lead"."""
    _watch(fighter, brain, target, gunner, pose, world)
    if brain.state == "formation":
        frame = world.get(fighter.squad, Formation).frame
        pilot.face = math3d.forward(frame)
        pilot.up = math3d.up(frame)
        pilot.engage = gunner.range
    elif brain.state == "assess":
        fighter.quarry = target.entity
    elif brain.state == "wingman":
        match.target, match.point = fighter.commander, _ABEAM * distances.wingman * fighter.range
    elif brain.state == "retreat":
        evade.target = target.entity
    elif brain.state == "pursue" or brain.state == "attack":
        match.target = fighter.quarry
        distance = (distances.pursue if brain.state == "pursue" else distances.attack) * fighter.range
        if world.has(fighter.quarry, Vessel):  # it has no tail to sit on: he stays on his own side of it
            away = math3d.normalize(pose.position - world.get(fighter.quarry, Transform).position)
            match.point = away * (distance + world.get(fighter.quarry, Vessel).bulk)
        elif world.alive(fighter.quarry):
            match.point = math3d.rotate(world.get(fighter.quarry, Transform).rotation, fighter.approach * distance)


def _watch(fighter: Fighter, brain: Brain, target: Target, gunner: Gunner, pose: Transform, world: World) -> None:
    """Whom his orders tell a pilot to shoot at, and whether they let him leave the formation."""
    squad, in_place = world.get(fighter.squad, Squad), brain.state == "formation"
    gunner.range = fighter.range * (squad.reach if in_place else 1.0)
    wanted = NOBODY
    within = gunner.range
    travelling = squad.task == "move"
    if squad.task == "attack" and world.alive(squad.mark):
        on_it = world.has(target.entity, Fighter) and world.get(target.entity, Fighter).squad == squad.mark
        wanted, within = target.entity if on_it else _ship_of(world, squad.mark), _RUN_IN * fighter.range
        travelling = math3d.length(world.get(squad.mark, Transform).position - pose.position) > _RECALL * within
    if in_place and squad.focus and world.alive(squad.leader):
        wanted, within = world.get(squad.leader, Target).entity, gunner.range
    if world.has(wanted, Health):
        distance = math3d.length(world.get(wanted, Transform).position - pose.position)
        if distance < within:
            target.entity, target.distance = wanted, distance

    if world.alive(fighter.commander):  # a wingman does as his commander does
        fighter.free = world.get(fighter.commander, Brain).state != "formation"
    else:
        strayed = math3d.length(world.get(fighter.squad, Transform).position - pose.position)
        near = target.distance < fighter.break_range * (1.0 if in_place else _RECALL)
        fighter.free = near and strayed < fighter.leash * (_REJOIN if in_place else 1.0) and not travelling


class TacticsSystem(StateMachine):
    """Changes each pilot's state, and sets the goals of those who have entered one."""

    def __init__(self, data: Data) -> None:
        conditions: dict[str, Condition] = {
            "free": _is_free,
            "in_range": _in_range,
            "new_target": _has_new_target,
            "paired": _paired,
            "shaken": _shaken,
        }
        try:
            super().__init__(data.states, {}, conditions)
        except EngineError as error:
            raise EngineError(f"squad/states.toml: {error}") from None
        for name in ("formation", "assess", "retreat", *Distances.__annotations__):
            require(name, data.states, "squad/states.toml")
        usual = data.ships[data.battle.player].range
        self.distances = Distances(*(self._value(name, "distance") / usual for name in Distances.__annotations__))
        names = sorted(data.states, key=code)
        self._state_codes = np.array([code(name) for name in names])
        self._settings = np.array([[self._value(name, key) for key in _SETTINGS] for name in names])

    def process(self, dt: float) -> None:
        super().process(dt)
        rows, brain = self.world.rows(Brain), self.world.columns(Brain)
        if len(new := rows[brain.age[rows] == 0]):
            self._take_up(self.world, new)
            if len(leaders := new[brain.state[new] == code("lead")]):
                self._lead(self.world, leaders)

    def _value(self, state: str, key: str) -> float:
        return self.states[state].values.get(key, 0.0)

    def _take_up(self, world: World, rows: Array) -> None:
        """Set the goals of the states that these have just entered."""
        state, pilot = world.columns(Brain).state[rows], world.columns(FlightPilot)
        *weights, aim = self._settings[np.searchsorted(self._state_codes, state)].T
        pilot.engage[rows] = aim * world.columns(Fighter).range[rows]
        for goal, weight in zip((Match, Wander, Evade), weights):
            world.columns(goal).weight[rows] = weight
        world.columns(Target).keep[rows] = state == code("attack")
        world.columns(Slot).held[rows] = held = state == code("formation")
        pilot.face[rows[~held]] = pilot.up[rows[~held]] = world.columns(Match).velocity[rows] = 0.0

    def _lead(self, world: World, rows: Array) -> None:
        """Pick each leader's next place: as his task says, or else as his place in the fleet does.

        With no task, an enemy makes for a random place near his rival, and an ally keeps station on the player or
        advances to the middle. In a mission there are no rivals and no middle, so both go for the nearest enemy.
        """
        squad, match, fighter, at = (world.columns(c) for c in (Squad, Match, Fighter, Transform))
        ids = fighter.squad[rows]
        here = at.position[rows]
        reach = self.distances.lead * fighter.range[rows, None]
        own, anywhere = row_of(ids), math3d.random_directions(world.rng, len(rows))
        stand_off = reach * squad.reach[own, None]
        task = squad.task[own]
        rival = squad.rival[own]
        station = squad.station[own]
        mark = np.where(squad.mark[own] != NOBODY, squad.mark[own], world.columns(Target).entity[rows])
        mark[~world.alive(mark)] = NOBODY
        away = np.where((mark != NOBODY)[:, None], here - at.position[row_of(mark)], 0.0)
        near_side = math3d.normalize(math3d.normalize(away) + 0.4 * anywhere)
        bulk = np.where(world.has(mark, Vessel), world.columns(Vessel).bulk[row_of(mark)], 0.0)[:, None]
        flagship = np.array([*(command.squad for command in commands(world)), NOBODY, NOBODY])[squad.side[own]]
        waiting = (flagship != NOBODY) & ~squad.advance[own]
        plans = [  # the first that applies: when, what to measure from, and the place from there
            ((task == code("move")) | (task == code("hold")), NOBODY, squad.point[own]),
            (task == code("guard"), mark, near_side * (_GUARD + bulk)),
            (task == code("attack"), mark, near_side * (stand_off + bulk / 2)),
            (waiting & (flagship == ids), NOBODY, here),
            (waiting, flagship, station),
            ((rival != NOBODY) & (flagship != NOBODY), NOBODY, station + anywhere * reach),
            (rival != NOBODY, rival, anywhere * reach),
            (mark != NOBODY, mark, near_side * (stand_off + bulk / 2)),
        ]
        match.target[rows], match.point[rows] = NOBODY, here
        for when, target, point in reversed(plans):
            match.target[rows] = np.where(when, target, match.target[rows])
            match.point[rows[when]] = point[when]


def pilot_systems(data: Data, pace: int) -> list[System]:
    """All that the pilots need of this game, deciding on one tick in `pace`."""
    tactics = TacticsSystem(data)
    minds = [piloting.given(distances=tactics.distances), tactics]
    return [*(mind.paced(pace) for mind in minds), keep_on_leader, CensusSystem().paced(6, offset=1)]


def _is_free(world: World, rows: Array) -> Array:
    return world.columns(Fighter).free[rows]


def _in_range(world: World, rows: Array) -> Array:
    return world.columns(Target).distance[rows] <= world.columns(Fighter).range[rows]


def _has_new_target(world: World, rows: Array) -> Array:
    return world.columns(Target).entity[rows] != world.columns(Fighter).quarry[rows]


def _shaken(world: World, rows: Array) -> Array:
    """Just hit, and with less hull left than his nerve can stand."""
    health, nerve = world.columns(Health), world.columns(Fighter).aggression[rows]
    return (health.since_hit[rows] < 0.1) & (health.hull[rows] < health.max_hull[rows] * (1 - nerve))


def _paired(world: World, rows: Array) -> Array:
    return world.alive(world.columns(Fighter).commander[rows])
