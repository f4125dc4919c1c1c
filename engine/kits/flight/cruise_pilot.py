"""A pilot for arcade flight, who points the nose along the wanted velocity and leads what it chases."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ai import Seek, StateMachine, Steering, SteeringPlugin, SteeringSystem, turn_toward
from engine.ecs import Plugin, System, row_of
from engine.kits.flight.cruise import Cruise, CruisePlugin, CruiseSystem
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


class LeadSystem(System, phase="ai", after=StateMachine, before=SteeringSystem):
    """Applies each `Lead` whose Seek has a target."""

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Lead, Seek, Transform)
        seek, lead, at = world.columns(Seek), world.columns(Lead), world.columns(Transform).position
        rows = rows[world.has(seek.target[rows], Transform)]
        if not len(rows):
            return
        targets = seek.target[rows]
        gap, drift = at[row_of(targets)] - at[rows], velocity_of(world, targets) - velocity_of(world, world.ids[rows])
        share = np.clip((1 - math3d.length(gap) / np.maximum(lead.range[rows], 1e-9)) / _FADE, 0, 1)
        seek.point[rows] = (math3d.intercept(gap, drift, lead.shot_speed[rows]) - gap) * share[:, None]


class CruisePilotSystem(System, phase="drive", before=CruiseSystem):
    """Turns each piloted Cruise and sets its throttle."""

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(CruisePilot, Cruise, Steering, Transform)
        drive, rotation = world.columns(Cruise), world.columns(Transform).rotation
        wanted, share = world.columns(Steering).wanted[rows], math3d.ease(world.columns(CruisePilot).response[rows], dt)
        rotation[rows] = facing = turn_toward(rotation[rows], wanted, drive.turn_rate[rows, 0] * dt, share)
        speed = math3d.length(wanted)
        drive.turn[rows, 2] = -math3d.dot(math3d.right(facing), wanted) / np.maximum(speed, 1e-9)
        drive.throttle[rows] = (speed - drive.speed[rows]) / np.maximum(drive.acceleration[rows] * dt, 1e-9)


class CruisePilotPlugin(Plugin):
    """Serves `CruisePilot`."""

    requires = (CruisePlugin, SteeringPlugin)
    serves = {CruisePilot: CruisePilotSystem}


class LeadPlugin(Plugin):
    """Serves `Lead`."""

    requires = (SteeringPlugin,)
    serves = {Lead: LeadSystem}
