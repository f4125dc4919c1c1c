"""Fighter tactics: patrol, make attack passes, break away, and jink when the target turns to aim."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import Array, EngineError, System, Transform, Vec3, World, math3d, system
from engine.ai import Brain, Flee, Patrol, Pursue, Seek, State, Steering, SteeringPlugin, check_states, think
from engine.ecs import NOBODY, stored
from engine.kits.combat import Gunner, GunnerPlugin, Health, Target, TargetPlugin
from engine.kits.flight import LeadPlugin

_STATES = ("patrol", "attack", "break away", "jink")
_CONDITIONS = ("tracking", "close", "clear", "faced")
_FACED = 0.97  # the cosine of the angle within which it feels aimed at
_JINK = 400.0  # metres to the place for which it jinks


@stored(formerly=["engine.ai.dogfight.Dogfighter"])
@dataclass
class Dogfighter:
    """Sets the weights of its entity's Patrol, Seek, Flee and Pursue. It needs a Brain, a Target and Health too."""

    top_speed: float = 100.0
    break_off: float = 100.0  # it ends an attack pass this near to its target
    regroup: float = 300.0  # and turns for the next this far away
    bounds: Vec3 = (1e9, 1e9, 1e9)  # on the run beyond these radii, it is drawn back toward the origin
    patience: float = np.inf  # seconds on patrol, after which it finds its enemy at any range


@system(phase="ai", after=TargetPlugin, before=(GunnerPlugin, LeadPlugin, SteeringPlugin))
def dogfight(
    fighter: Dogfighter,
    brain: Brain,
    target: Target,
    health: Health,
    pose: Transform,
    patrol: Patrol,
    seek: Seek,
    flee: Flee,
    pursue: Pursue,
    steering: Steering | None,
    gunner: Gunner | None,
    world: World,
    rng: np.random.Generator,
    dt: float,
    states: Mapping[str, State],
) -> None:
    def holds(condition: str) -> bool:
        if condition == "tracking":
            return math.isfinite(target.distance)
        if condition == "close":
            return target.distance < fighter.break_off
        if condition == "clear":
            return target.distance > fighter.regroup
        return _is_faced(world, target, pose)

    think(brain, states, holds, rng, dt)
    patrol.weight = seek.weight = flee.weight = pursue.weight = 0.0
    if brain.state == "patrol":
        patrol.weight = 1.0
        is_stung = health.since_hit < 0.1  # nobody is sniped at leisure
        if (is_stung or brain.age > fighter.patience) and target.range > 0:
            target.range = math.inf
    elif brain.state == "attack":
        seek.weight, seek.target, seek.point = 1.0, target.entity, (0.0, 0.0, 0.0)
    elif brain.state == "break away":
        flee.weight, flee.target = 1.0, target.entity
    elif brain.state == "jink":
        seek.weight = 1.0
        if brain.age == 0:
            anywhere = math3d.normalize(np.array((math3d.normal(rng), math3d.normal(rng), math3d.normal(rng))))
            seek.target, seek.point = NOBODY, pose.position + (_bearing(world, target, pose) * 0.6 + anywhere) * _JINK
    if brain.state in ("break away", "jink"):
        pursue.weight = np.clip(3 * (math3d.length(pose.position / fighter.bounds) - 1), 0.0, 1.5)
    if steering is not None:
        steering.top_speed = fighter.top_speed * (0.55 if brain.state == "patrol" else 1.0)
    if gunner is not None:
        gunner.free = brain.state == "attack"


def _bearing(world: World, target: Target, pose: Transform) -> Array:
    """The direction from a fighter's target to it, or zero if it has none."""
    if not world.alive(target.entity):
        return np.zeros(3)
    return math3d.normalize(pose.position - world.get(target.entity, Transform).position)


def _is_faced(world: World, target: Target, pose: Transform) -> bool:
    if not world.alive(target.entity):
        return False
    nose = math3d.forward(world.get(target.entity, Transform).rotation)
    return math3d.dot(nose, _bearing(world, target, pose)) > _FACED


def dogfight_by(states: Mapping[str, State]) -> System:
    """`dogfight` with this table of states, which is checked."""
    check_states(states, _CONDITIONS)
    if missing := [name for name in _STATES if name not in states]:
        raise EngineError(f"a dogfighter needs the state {missing[0]!r}")
    return dogfight.given(states=states)
