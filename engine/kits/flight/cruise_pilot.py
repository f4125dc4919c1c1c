"""A pilot for arcade flight, who points the nose along the wanted velocity and leads what it chases."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ai import Seek, StateMachine, Steering, SteeringPlugin
from engine.ecs import Entity, Plugin, World, system
from engine.kits.flight.cruise import Cruise, CruisePlugin
from engine.physics import velocity_of
from engine.scene import Transform

_FADE = 0.2  # the share of its range over which a lead sets in, so that the nose does not jump at the edge


@dataclass
class CruisePilot:
    """Flies a Cruise by its Steering. It turns by slerp, no faster than the drive can pitch, and banks as it does."""

    response: float = 0.08  # seconds in which it closes 63% of a small angle; longer makes a worse shot


@dataclass
class Lead:
    """Within `range`, moves the point of a Seek to allow for the velocities of both the seeker and its target."""

    shot_speed: float = 500.0  # relative to the seeker
    range: float = 500.0


@system(phase="ai", after=StateMachine, before=SteeringPlugin)
def lead_targets(lead: Lead, seek: Seek, pose: Transform, entity: Entity, world: World) -> None:
    if world.has(seek.target, Transform):
        gap = world.get(seek.target, Transform).position - pose.position
        drift = velocity_of(world, seek.target) - velocity_of(world, entity)
        share = np.clip((1 - math3d.length(gap) / max(lead.range, 1e-9)) / _FADE, 0.0, 1.0)
        seek.point = (math3d.intercept(gap, drift, lead.shot_speed) - gap) * share


@system(phase="drive", before=CruisePlugin)
def pilot_cruisers(pilot: CruisePilot, drive: Cruise, steering: Steering, pose: Transform, dt: float) -> None:
    goal, speed = steering.wanted, math3d.length(steering.wanted)
    pose.rotation = math3d.turn_toward(pose.rotation, goal, drive.turn_rate[0] * dt, math3d.ease(pilot.response, dt))
    drive.turn[2] = -math3d.dot(math3d.right(pose.rotation), goal) / max(speed, 1e-9)
    drive.throttle = (speed - drive.speed) / max(drive.acceleration * dt, 1e-9)


class CruisePilotPlugin(Plugin):
    """Serves `CruisePilot`."""

    requires = (CruisePlugin, SteeringPlugin)
    serves = {CruisePilot: pilot_cruisers}


class LeadPlugin(Plugin):
    """Serves `Lead`."""

    requires = (SteeringPlugin,)
    serves = {Lead: lead_targets}
