"""Goals that blend into one wanted velocity, which any drive can follow.

Each goal asks for a velocity, and `SteeringSystem` takes their weighted mean. Flocking and avoidance then bend it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.ai.states import StateMachine
from engine.ecs import NOBODY, Entity, Plugin, System, Vec3, World, row_of
from engine.kernel import Array, kernel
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


class _Chase(NamedTuple):
    """The entities that have one kind of goal, and how it stands with each."""

    world: World
    rows: Array
    gap: Array  # from the entity to the place
    drift: Array  # the target's velocity
    speed: Array

    def along(self, direction: Array) -> Array:
        return math3d.normalize(direction) * self.speed[:, None]

    def closing(self) -> Array:
        """The fastest approach from which it can still stop: a braking curve that eases into the last metres."""
        steering = self.world.columns(Steering)
        brake, distance = BRAKING * steering.acceleration[self.rows], math3d.length(self.gap)
        ease = brake * steering.response[self.rows]
        speed = np.minimum(np.sqrt(2 * brake * distance + ease * ease) - ease, 2 * self.speed)
        return self.gap * (speed / np.maximum(distance, 1e-12))[:, None]


def _evade(chase: _Chase) -> Array:
    seconds = math3d.length(chase.gap) / np.maximum(2 * math3d.length(chase.drift), 1e-9)
    return chase.along(-chase.gap - chase.drift * seconds[:, None])


def _patrol(chase: _Chase) -> Array:
    world, rows, patrol = chase.world, chase.rows, chase.world.columns(Patrol)
    here = patrol.target[rows]
    after = world.columns(Waypoint).next[row_of(here)] * world.has(here, Waypoint)
    reached = (after != NOBODY) & (math3d.length(chase.gap) <= patrol.reach[rows])
    patrol.target[rows[reached]] = after[reached]
    return np.where((after == NOBODY)[:, None], chase.closing(), chase.along(chase.gap))


_VELOCITIES: dict[type, Callable[[_Chase], Array]] = {
    Seek: lambda chase: chase.along(chase.gap),
    Pursue: lambda chase: chase.along(math3d.intercept(chase.gap, chase.drift, chase.speed)),
    Flee: lambda chase: chase.along(-chase.gap),
    Evade: _evade,
    Arrive: _Chase.closing,
    Match: lambda chase: chase.closing() + chase.drift + chase.world.columns(Match).velocity.take(chase.rows, 0),
    Patrol: _patrol,
}


@kernel
def _sight(
    rows: Array, targets: Array, present: Array, moving: Array, point: Array, at: Array, velocity: Array
) -> tuple[Array, Array]:
    gap, drift = np.empty((len(rows), 3)), np.empty((len(rows), 3))
    for n, row in enumerate(rows):
        m.put(gap, n, m.along(m.sub(m.vec(point, row), m.vec(at, row)), m.vec(at, targets[n]), 1.0 * present[n]))
        m.put(drift, n, m.scale(m.vec(velocity, targets[n]), 1.0 * moving[n]))
    return gap, drift


@kernel
def _blend(
    rows: Array, members: Array, asked: Array, weights: Array, velocity: Array, top: Array, wanted: Array
) -> None:
    total = np.zeros(rows[-1] + 1 if len(rows) else 0)
    for row in rows:
        m.put(wanted, row, m.vec(velocity, row))
    for n, row in enumerate(members):  # a running mean, so the first goal replaces the velocity that it has
        total[row] += weights[n]
        mean = m.vec(wanted, row)
        m.put(wanted, row, m.along(mean, m.sub(m.vec(asked, n), mean), weights[n] / total[row]))
    for row in rows:
        m.put(wanted, row, m.limit(m.vec(wanted, row), top[row]))


class SteeringSystem(System, phase="ai", after=StateMachine):
    """Sets each `Steering`'s wanted velocity from its goals."""

    def prepare(self) -> None:
        self._chase(Seek, np.zeros(0, np.int64))

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Steering, Body, Transform)
        steering, asked = world.columns(Steering), [*self._wander(dt), *self._goals()]
        members, velocities, weights = map(np.concatenate, zip(*asked, (rows[:0], np.zeros((0, 3)), np.zeros(0))))
        _blend(rows, members, velocities, weights, world.columns(Body).velocity, steering.top_speed, steering.wanted)

    def _active(self, cls: type) -> Array:
        rows = self.world.rows(cls)  # this query seldom changes, while any spawn changes the one below
        if len(rows):
            rows = self.world.rows(cls, Steering, Body, Transform)
        return rows[self.world.columns(cls).weight[rows] > 0]

    def _goals(self) -> list[tuple[Array, Array, Array]]:
        chases = {cls: self._chase(cls, rows) for cls in _VELOCITIES if len(rows := self._active(cls))}
        return [(c.rows, _VELOCITIES[cls](c), self.world.columns(cls).weight[c.rows]) for cls, c in chases.items()]

    def _chase(self, cls: type[Any], rows: Array) -> _Chase:
        world, goal, at = self.world, self.world.columns(cls), self.world.columns(Transform).position
        targets = goal.target[rows]
        present, moving = world.has(targets, Transform), world.has(targets, Body)
        gap, drift = _sight(
            rows, row_of(targets) * present, present, moving, goal.point, at, world.columns(Body).velocity
        )
        heeded = present | (targets == NOBODY)
        if issubclass(cls, Flee):
            heeded &= math3d.length(gap) <= goal.radius[rows]
        if not heeded.all():
            rows, gap, drift = rows[heeded], gap.compress(heeded, 0), drift.compress(heeded, 0)
        return _Chase(world, rows, gap, drift, world.columns(Steering).top_speed[rows])

    def _wander(self, dt: float) -> list[tuple[Array, Array, Array]]:
        world, rows, wander = self.world, self._active(Wander), self.world.columns(Wander)
        if not len(rows):
            return []
        nudge = math3d.normal(world.rng, size=(len(rows), 3)) * (wander.jitter[rows] * math.sqrt(dt / 2))[:, None]
        wander.direction[rows] = direction = math3d.normalize(wander.direction.take(rows, 0) + nudge)
        return [(rows, direction * world.columns(Steering).top_speed[rows, None], wander.weight[rows])]


class SteeringPlugin(Plugin):
    """Serves `Steering` and its goals."""

    serves = {Steering: SteeringSystem}
