"""Tactics for armed hovercraft: a state machine whose states attack, evade, wander, circle and retreat."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from engine import Array, Body, EngineError, Entity, Transform, World, math3d, system
from engine.ai import Brain, State, check_states, think
from engine.collision import Collider, raycast
from engine.content import Positive, Share
from engine.ecs import row_of, stored
from engine.errors import suggest
from engine.kits.combat import Gunner, GunnerPlugin, Health, Target, TargetPlugin, Team
from engine.kits.flight import Hover, HoverPilot
from engine.physics import velocity_of

_CONDITIONS = ("tracking", "near", "far", "hurt")
_VALUES = ("throttle", "swerve")


@stored(formerly=["engine.ai.skirmish.Skirmisher"])
@dataclass
class Skirmisher:
    """A computer's craft. It also needs a Body, Brain, Target, Gunner, HoverPilot, Hover and Health."""

    stand_off: Positive = 50.0  # in attack, it halts this close if its shot is clear; "near" holds within it
    far: Positive = 150.0  # the condition "far" holds beyond this
    hurt: Share = 0.4  # the condition "hurt" holds just after a hit that leaves this share of its hull or less
    swerve: float = 0.0  # radians a second, drawn as it enters "turn"


def check_tactics(states: Mapping[str, State]) -> None:
    """Refuse states that `skirmish` could not follow."""
    for name, state in states.items():
        if unknown := sorted(state.values.keys() - _VALUES):
            value = unknown[0]
            raise EngineError(f"state {name!r} has the unknown value {value!r}: {suggest(value, _VALUES)}")
    check_states(states, _CONDITIONS)


@system(phase="ai", after=TargetPlugin, before=GunnerPlugin)
def skirmish(
    tactics: Skirmisher,
    brain: Brain,
    target: Target,
    gunner: Gunner,
    pilot: HoverPilot,
    hover: Hover,
    health: Health,
    pose: Transform,
    entity: Entity,
    world: World,
    dt: float,
    states: Mapping[str, State],
) -> None:
    """A state's values are `throttle`, and `swerve` in degrees. One that is not named here holds its course."""
    is_tracking = target.distance < math.inf

    def holds(condition: str) -> bool:
        match condition:
            case "near":
                return target.distance < tactics.stand_off
            case "far":
                return is_tracking and target.distance > tactics.far
            case "hurt":
                return health.since_hit < 0.1 and health.hull <= tactics.hurt * health.max_hull
        return is_tracking

    state = think(brain, states, holds, world.rng, dt)
    swerve = abs(math.radians(state.values.get("swerve", 0.0)))
    hover.throttle = state.values.get("throttle", 0.0)
    gunner.free = brain.state == "attack"
    match brain.state:
        case "attack" if is_tracking:
            hover.throttle = _closing_throttle(world, entity, tactics, target.distance, hover.throttle)
            pilot.heading = math3d.bearing(pursuit(world, entity, target.entity, target.distance))
        case "evade" | "retreat" if is_tracking:
            weave = swerve * math.sin(world.time * 1.5 + row_of(entity))
            pilot.heading = math3d.bearing(-gunner.aim) + weave
        case "random" if world.rng.random() < dt:  # about once a second
            pilot.heading = math3d.heading(pose.rotation) + world.rng.uniform(-swerve, swerve)
        case "turn":
            if brain.age == 0:
                tactics.swerve = world.rng.uniform(-swerve, swerve)
            pilot.heading += tactics.swerve * dt


def pursuit(world: World, craft: Entity, enemy: Entity, distance: float) -> Array:
    """The way to steer. A pilot trails a moving heading by its response time, so it is that far ahead of the aim."""
    drift = velocity_of(world, enemy) - world.get(craft, Body).velocity
    return world.get(craft, Gunner).aim * distance + drift * HoverPilot.RESPONSE


def _closing_throttle(world: World, craft: Entity, tactics: Skirmisher, distance: float, cruise: float) -> float:
    """It opens up when it is far, and slows to a halt at its stand-off if its shot is clear."""
    share = min(max(2 * (distance / tactics.stand_off - 1), 0.0), 1.0)
    if share < 1 and _is_screened(world, craft, distance):
        share = 1.0
    chase = min(max(2 * (distance / tactics.far - 1), 0.0), 1.0)
    return cruise * share + (1 - cruise) * chase


def _is_screened(world: World, craft: Entity, distance: float) -> bool:
    """Whether an obstacle is in its line of fire. Other craft do not count, since they move on."""
    here, aim = world.get(craft, Transform).position, world.get(craft, Gunner).aim
    radius, mask = world.get(craft, Collider).radius, world.get(craft, HoverPilot).mask
    hit = raycast(world, here, aim, max(distance - radius, 0.0), radius=radius / 2, mask=mask, ignore=craft)
    return hit is not None and not world.has(hit.entity, Team)
