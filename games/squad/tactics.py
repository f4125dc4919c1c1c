"""What a computer's pilot does in each state, and what makes him change it. The machine is in states.toml."""

from collections.abc import Callable
from functools import partial

import numpy as np

from engine import Array, Body, EngineError, Transform, World, math3d, system
from engine.ai import Brain, Condition, Evade, Match, StateMachine, Wander
from engine.ecs import NOBODY, code, row_of
from engine.kits.combat import Formation, Health, Slot, Target
from engine.kits.flight import FlightPilot
from games.squad.data import Data
from games.squad.fleet import Fighter, Squad, commands
from games.squad.rules import ReliefSystem

_SETTINGS = ("aim", "match", "weave", "evade")
_ABEAM = math3d.normalize((1.0, 0.4, 0.5))  # from a commander to his wingman
_RECALL = 1.6  # a pair comes back to the formation at this many times the range at which it left


@system(after=ReliefSystem)
def keep_on_leader(squad: Squad, pose: Transform, body: Body, world: World) -> None:
    """Without a leader, a squad drifts to rest."""
    if world.alive(squad.leader):
        leader = world.get(squad.leader, Transform)
        pose.position, pose.rotation = leader.position, leader.rotation
        body.velocity = world.get(squad.leader, Body).velocity


class TacticsSystem(StateMachine):
    def __init__(self, data: Data) -> None:
        self.data = data
        actions: dict[str, Callable[[World, Array], None]] = {
            "formation": _keep_slot, "assess": _assess, "wingman": self._cover, "retreat": _retreat, "lead": self._lead,
            "pursue": partial(self._line_up, "pursue"), "attack": partial(self._line_up, "attack"),
        }  # fmt: skip
        conditions: dict[str, Condition] = {
            "free": _is_free,
            "in_range": self._in_range,
            "new_target": _has_new_target,
            "paired": _paired,
            "shaken": _shaken,
        }
        try:
            super().__init__(data.states, actions, conditions)
        except EngineError as error:
            raise EngineError(f"squad/states.toml: {error}") from None
        names = sorted(data.states, key=code)
        self._codes = np.array([code(name) for name in names])
        self._settings = np.array([[self._value(name, key) for key in _SETTINGS] for name in names])

    def process(self, dt: float) -> None:
        rows = self.world.rows(Brain)
        self.world.columns(Fighter).free[rows] = _free(self.world, rows)
        super().process(dt)
        if len(new := rows[self.world.columns(Brain).age[rows] == 0]):
            self._take_up(self.world, new)

    def _take_up(self, world: World, rows: Array) -> None:
        """Set the goals of the states that these have just entered."""
        state, pilot = world.columns(Brain).state[rows], world.columns(FlightPilot)
        aim, *weights = self._settings[np.searchsorted(self._codes, state)].T
        pilot.engage[rows] = aim * self.data.battle.gun_range
        for goal, weight in zip((Match, Wander, Evade), weights):
            world.columns(goal).weight[rows] = weight
        world.columns(Target).keep[rows] = state == code("attack")
        world.columns(Slot).held[rows] = held = state == code("formation")
        pilot.face[rows[~held]] = pilot.up[rows[~held]] = world.columns(Match).velocity[rows] = 0.0

    def _in_range(self, world: World, rows: Array) -> Array:
        return world.columns(Target).distance[rows] <= self.data.battle.gun_range

    def _value(self, state: str, key: str) -> float:
        return self.states[state].values.get(key, 0.0)

    def _line_up(self, state: str, world: World, rows: Array) -> None:
        fighter, match = world.columns(Fighter), world.columns(Match)
        match.target[rows] = targets = fighter.quarry[rows]
        facing = world.columns(Transform).rotation.take(row_of(targets), 0)
        facing[~world.alive(targets)] = (0, 0, 0, 1)  # what a dead ship's row holds is no part of the state
        match.point[rows] = math3d.rotate(facing, fighter.approach.take(rows, 0) * self._value(state, "distance"))

    def _cover(self, world: World, rows: Array) -> None:
        match = world.columns(Match)
        match.target[rows] = world.columns(Fighter).commander[rows]
        match.point[rows] = _ABEAM * self._value("wingman", "distance")

    def _lead(self, world: World, rows: Array) -> None:
        """An enemy makes for a random place near his rival. An ally keeps station on the player, or advances."""
        if not len(rows := rows[world.columns(Brain).age[rows] == 0]):
            return
        squad, match, own = world.columns(Squad), world.columns(Match), row_of(world.columns(Fighter).squad[rows])
        advances = [code(name) for name, order in self.data.orders.items() if order.advance]
        offsets = math3d.random_directions(world.rng, len(rows)) * self._value("lead", "distance")
        led = [command.squad for command in commands(world)]  # by the side
        allied = squad.side[own] < len(led)
        waiting = allied & ~np.isin(squad.order[own], advances)
        match.target[rows] = np.select(
            [waiting, allied], [np.take(led, squad.side[own], mode="clip"), NOBODY], squad.rival[own]
        )
        match.point[rows] = squad.station[own] * allied[:, None] + offsets * ~waiting[:, None]


def _keep_slot(world: World, rows: Array) -> None:
    squads, pilot = world.rows(Squad), world.columns(FlightPilot)
    axes = math3d.rotate(world.columns(Formation).frame[squads, None], [(0, 0, -1), (0, 1, 0)])
    own = axes.take(np.searchsorted(squads, row_of(world.columns(Fighter).squad[rows])), 0)
    pilot.face[rows], pilot.up[rows] = own[:, 0], own[:, 1]


def _assess(world: World, rows: Array) -> None:
    world.columns(Fighter).quarry[rows] = world.columns(Target).entity[rows]


def _retreat(world: World, rows: Array) -> None:
    world.columns(Evade).target[rows] = world.columns(Target).entity[rows]


def _is_free(world: World, rows: Array) -> Array:
    return world.columns(Fighter).free[rows]


def _has_new_target(world: World, rows: Array) -> Array:
    return world.columns(Target).entity[rows] != world.columns(Fighter).quarry[rows]


def _shaken(world: World, rows: Array) -> Array:
    """Just hit, and with less hull left than his nerve can stand."""
    health, nerve = world.columns(Health), world.columns(Fighter).aggression[rows]
    return (health.since_hit[rows] < 0.1) & (health.hull[rows] < health.max_hull[rows] * (1 - nerve))


def _paired(world: World, rows: Array) -> Array:
    return world.alive(world.columns(Fighter).commander[rows])


def _free(world: World, rows: Array) -> Array:
    """Whether the orders let him leave the formation. A wingman does as his commander does."""
    fighter, state = world.columns(Fighter), world.columns(Brain).state
    reach = fighter.break_range[rows] * np.where(state[rows] == code("formation"), 1.0, _RECALL)
    follows = state[row_of(fighter.commander[rows])] != code("formation")
    return np.where(_paired(world, rows), follows, world.columns(Target).distance[rows] < reach)
