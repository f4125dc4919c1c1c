"""Goals that blend into one wanted velocity, which any drive can follow.

Each goal asks for a velocity, and `SteeringSystem` takes their weighted mean. Flocking and avoidance then bend it.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.ai.states import StateMachine
from engine.ecs import NOBODY, Entity, Plugin, System, Vec3, World, row_of, row_with
from engine.kernel import Array, in_parallel, kernel
from engine.math3d import compiled as m
from engine.physics import Body
from engine.scene import Transform

BRAKING = 0.5  # the share of its acceleration on which an arrival counts; the rest follows a goal that swerves


@dataclass
class Steering:
    """What the entity can do, and the velocity that it wants. With no goal it wants the one that it has."""

    top_speed: float = 10.0
    acceleration: float = 10.0  # what its drive can give in any direction
    response: float = 0.4  # seconds in which it closes 63% of a small gap
    wanted: Vec3 = (0.0, 0.0, 0.0)


@dataclass
class Goal:
    """A place: `point`, measured from `target` if there is one. It is ignored at no weight or with its target gone."""

    target: Entity = NOBODY
    point: Vec3 = (0.0, 0.0, 0.0)
    weight: float = 1.0


@dataclass
class Seek(Goal):
    """Head for the place at top speed."""


@dataclass
class Pursue(Goal):
    """Head at top speed for where the moving place can be met."""


@dataclass
class Flee(Goal):
    """Head away from the place at top speed, while it is within `radius`."""

    radius: float = math.inf


@dataclass
class Evade(Flee):
    """Flee from where the moving place will be, by the time that it could close half of the gap."""


@dataclass
class Arrive(Goal):
    """Come to rest at the place, without passing it."""


@dataclass
class Match(Goal):
    """Come alongside the place and keep its velocity: the target's, plus `velocity`."""

    velocity: Vec3 = (0.0, 0.0, 0.0)


@dataclass
class Patrol(Goal):
    """Follow a route from the waypoint `target` on, and arrive at its last. `lay_route` makes one."""

    reach: float = 1.0  # it makes for the next waypoint from this near


@dataclass
class Waypoint:
    """A point on a route, which leads to the `next`."""

    next: Entity = NOBODY


@dataclass
class Wander:
    """Fly at top speed along a `direction` that drifts by chance."""

    jitter: float = 1.0  # about how many radians it drifts in a second
    weight: float = 1.0
    direction: Vec3 = (0.0, 0.0, -1.0)


def lay_route(world: World, points: ArrayLike, loop: bool = True) -> Array:
    """Spawn a waypoint at each point and return their ids. Any of them will do as a `Patrol`'s first target."""
    places = np.reshape(points, (-1, 3))
    waypoints = world.spawn_batch(len(places), Transform(places), Waypoint())
    world.columns(Waypoint).next[row_of(waypoints)] = np.append(waypoints[1:], waypoints[:1] * loop)
    return waypoints


_GOALS: tuple[type[Any], ...] = (Seek, Pursue, Flee, Evade, Arrive, Match, Patrol)
_SEEK, _PURSUE, _FLEE, _EVADE, _ARRIVE, _MATCH, _PATROL = range(len(_GOALS))


@kernel(lean=True)
def _closing(gap: m.V, top_speed: float, acceleration: float, response: float) -> m.V:
    """The fastest approach from which it can still stop: a braking curve that eases into the last metres."""
    brake, distance = BRAKING * acceleration, m.length(gap)
    ease = brake * response
    speed = min(math.sqrt(2 * brake * distance + ease * ease) - ease, 2 * top_speed)
    return m.scale(gap, speed / max(distance, 1e-12))


@kernel(lean=True)
def _weigh_in(wanted: Array, total: Array, row: int, asked: m.V, weight: float) -> None:
    """A running mean, so the first goal replaces the velocity that it has."""
    total[row] += weight
    m.put(wanted, row, m.along(m.vec(wanted, row), m.sub(asked, m.vec(wanted, row)), weight / total[row]))


@kernel(lean=True, threads=True)
def _heed(kind: int, rows: Array, goal: tuple[Array, ...], movers: tuple[Array, ...], total: Array) -> None:
    """Weigh in one kind of goal. `reach` is a Flee's radius or a Patrol's reach, and `extra` a Match's velocity."""
    target, point, weight, reach, extra = goal
    ids, placed, at, moving, velocity, is_waypoint, following, top_speed, acceleration, response, wanted = movers
    for row in rows:
        other = row_with(ids, placed, target[row])
        if weight[row] <= 0 or (other < 0 and target[row] != NOBODY):
            continue
        gap = m.sub(m.vec(point, row), m.vec(at, row))
        drift = m.ZERO
        speed = top_speed[row]
        if other >= 0:
            gap, drift = m.add(gap, m.vec(at, other)), m.vec(velocity, other) if moving[other] else m.ZERO
        arrives, way = kind in (_ARRIVE, _MATCH), gap
        if kind == _PURSUE:
            way = m.intercept(gap, drift, speed)
        elif kind in (_FLEE, _EVADE):
            if m.length(gap) > reach[row]:
                continue
            seconds = m.length(gap) / max(2 * m.length(drift), 1e-9) if kind == _EVADE else 0.0
            way = m.scale(m.along(gap, drift, seconds), -1.0)
        elif kind == _PATROL:
            after = following[other] if other >= 0 and is_waypoint[other] else NOBODY
            arrives = after == NOBODY
            if not arrives and m.length(gap) <= reach[row]:
                target[row] = after
        asked = _closing(gap, speed, acceleration[row], response[row]) if arrives else m.scale(m.unit(way), speed)
        if kind == _MATCH:
            asked = m.add(m.add(asked, drift), m.vec(extra, row))
        _weigh_in(wanted, total, row, asked, weight[row])


@kernel(lean=True)
def _wander(
    rows: Array, nudges: Array, wander: tuple[Array, ...], top: Array, wanted: Array, total: Array, dt: float
) -> None:
    jitter, weight, direction = wander
    for n, row in enumerate(rows):
        way = m.unit(m.along(m.vec(direction, row), m.vec(nudges, n), jitter[row] * math.sqrt(dt / 2)))
        m.put(direction, row, way)
        _weigh_in(wanted, total, row, m.scale(way, top[row]), weight[row])


@kernel(lean=True)
def _copy_limited(rows: Array, source: Array, top: Array, limited: bool, wanted: Array) -> None:
    for row in rows:
        m.put(wanted, row, m.limit(m.vec(source, row), top[row] if limited else np.inf))


class SteeringSystem(System, phase="ai", after=StateMachine):
    """Sets each `Steering`'s wanted velocity from its goals."""

    def prepare(self) -> None:
        none, total = self.world.rows(Steering)[:0], np.zeros(0)
        self._heed(_SEEK, none, self._movers(), total)
        self._wander(none.copy(), total, 0.0)

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Steering, Body, Transform)
        steering = world.columns(Steering)
        movers = self._movers()
        total = np.zeros(rows[-1] + 1 if len(rows) else 0)
        _copy_limited(rows, world.columns(Body).velocity, steering.top_speed, False, steering.wanted)
        if len(own := self._having(Wander)):
            self._wander(own[world.columns(Wander).weight[own] > 0], total, dt)
        for kind, cls in enumerate(_GOALS):
            if len(own := self._having(cls)):
                self._heed(kind, own, movers, total)
        _copy_limited(rows, steering.wanted, steering.top_speed, True, steering.wanted)

    def _having(self, cls: type) -> Array:
        rows = self.world.rows(cls)  # this query seldom changes, while any spawn changes the one below
        return self.world.rows(cls, Steering, Body, Transform) if len(rows) else rows

    def _movers(self) -> tuple[Array, ...]:
        world, steering = self.world, self.world.columns(Steering)
        return (
            *(world.ids, world.present(Transform), world.columns(Transform).position),
            *(world.present(Body), world.columns(Body).velocity, world.present(Waypoint), world.columns(Waypoint).next),
            *(steering.top_speed, steering.acceleration, steering.response, steering.wanted),
        )

    def _heed(self, kind: int, rows: Array, movers: tuple[Array, ...], total: Array) -> None:
        goal = self.world.columns(_GOALS[kind])
        reach = goal.radius if kind in (_FLEE, _EVADE) else goal.reach if kind == _PATROL else goal.weight
        extra = goal.velocity if kind == _MATCH else goal.point
        own = goal.target, goal.point, goal.weight, reach, extra
        in_parallel(lambda part: _heed(kind, rows[part], own, movers, total), len(rows), 4096)

    def _wander(self, rows: Array, total: Array, dt: float) -> None:
        wander, steering = tuple(vars(self.world.columns(Wander)).values()), self.world.columns(Steering)
        nudges = math3d.normal(self.world.rng, size=(len(rows), 3)) if len(rows) else np.zeros((0, 3))
        _wander(rows, nudges, wander, steering.top_speed, steering.wanted, total, dt)


class SteeringPlugin(Plugin):
    """Serves `Steering` and its goals."""

    serves = {Steering: SteeringSystem}
