"""Goals that blend into one wanted velocity, which any drive can follow.

Each goal asks for a velocity, and `steer` takes their weighted mean. Flocking and avoidance then bend it.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.ai.states import StateMachine
from engine.ecs import NOBODY, Entity, Plugin, Vec3, World, row_of, system
from engine.kernel import Array
from engine.physics import Body, velocity_of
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

    def counts(self, world: World) -> bool:
        """Whether it has a weight, and any target that it has is still there."""
        return self.weight > 0 and (self.target == NOBODY or world.has(self.target, Transform))

    def gap(self, pose: Transform, world: World) -> Array:
        """From `pose` to the place."""
        gap = self.point - pose.position
        return gap + world.get(self.target, Transform).position if self.target else gap

    def drift(self, world: World) -> Array:
        """The velocity of the place."""
        return velocity_of(world, self.target)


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


@system(phase="ai", after=StateMachine)
def wander_by_chance(wander: Wander, rng: np.random.Generator, dt: float) -> None:
    if wander.weight > 0:
        nudge = np.array((math3d.normal(rng), math3d.normal(rng), math3d.normal(rng)))
        wander.direction = math3d.normalize(wander.direction + nudge * (wander.jitter * math.sqrt(dt / 2)))


@system(phase="ai", after=(StateMachine, wander_by_chance))
def steer(
    steering: Steering,
    body: Body,
    pose: Transform,
    wander: Wander | None,
    seek: Seek | None,
    pursue: Pursue | None,
    flee: Flee | None,
    evade: Evade | None,
    arrive: Arrive | None,
    match: Match | None,
    patrol: Patrol | None,
    world: World,
) -> None:
    """Set the wanted velocity from the goals."""
    total, weights = np.zeros(3), 0.0

    def ask(velocity: Array, weight: float) -> None:
        nonlocal total, weights
        total = total + velocity * weight
        weights += weight

    def at_top_speed(way: Array) -> Array:
        return math3d.normalize(way) * steering.top_speed

    if wander is not None and wander.weight > 0:
        ask(wander.direction * steering.top_speed, wander.weight)
    if seek is not None and seek.counts(world):
        ask(at_top_speed(seek.gap(pose, world)), seek.weight)
    if pursue is not None and pursue.counts(world):
        meeting = math3d.intercept(pursue.gap(pose, world), pursue.drift(world), steering.top_speed)
        ask(at_top_speed(meeting), pursue.weight)
    if flee is not None and flee.counts(world) and math3d.length(gap := flee.gap(pose, world)) <= flee.radius:
        ask(at_top_speed(-gap), flee.weight)
    if evade is not None and evade.counts(world) and math3d.length(gap := evade.gap(pose, world)) <= evade.radius:
        drift = evade.drift(world)
        seconds = math3d.length(gap) / max(2 * math3d.length(drift), 1e-9)
        ask(at_top_speed(-gap - drift * seconds), evade.weight)
    if arrive is not None and arrive.counts(world):
        ask(_closing(arrive.gap(pose, world), steering), arrive.weight)
    if match is not None and match.counts(world):
        ask(_closing(match.gap(pose, world), steering) + match.drift(world) + match.velocity, match.weight)
    if patrol is not None and patrol.counts(world):
        gap = patrol.gap(pose, world)
        following = world.get(patrol.target, Waypoint).next if world.has(patrol.target, Waypoint) else NOBODY
        ask(at_top_speed(gap) if following else _closing(gap, steering), patrol.weight)
        if following and math3d.length(gap) <= patrol.reach:
            patrol.target = following
    steering.wanted = math3d.clamp_length(total / weights if weights else body.velocity, steering.top_speed)


def _closing(gap: Array, steering: Steering) -> Array:
    """The fastest approach from which it can still stop: a braking curve that eases into the last metres."""
    brake, distance = BRAKING * steering.acceleration, math3d.length(gap)
    ease = brake * steering.response
    speed = min(math.sqrt(2 * brake * distance + ease * ease) - ease, 2 * steering.top_speed)
    return gap * (speed / max(distance, 1e-12))


class SteeringPlugin(Plugin):
    """Serves `Steering` and its goals."""

    serves = {Wander: wander_by_chance, Steering: steer}
