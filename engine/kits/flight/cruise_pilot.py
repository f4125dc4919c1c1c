"""A pilot for arcade flight, who points the nose along the wanted velocity and leads what it chases."""

from dataclasses import dataclass

from engine.ai import Seek, StateMachine, Steering, SteeringPlugin, turned_toward
from engine.ecs import Plugin, System, row_with
from engine.kernel import Array, kernel
from engine.kits.flight.cruise import Cruise, CruisePlugin, CruiseSystem
from engine.math3d import compiled as m
from engine.physics import Body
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


@kernel(lean=True)
def _lead(rows: Array, ids: Array, columns: tuple[Array, ...]) -> None:
    placed, at, moving, velocity, target, point, shot_speed, reach = columns
    for row in rows:
        other = row_with(ids, placed, target[row])
        if other >= 0:
            gap = m.sub(m.vec(at, other), m.vec(at, row))
            drift = m.sub(
                m.vec(velocity, other) if moving[other] else m.ZERO, m.vec(velocity, row) if moving[row] else m.ZERO
            )
            share = m.clip((1 - m.length(gap) / max(reach[row], 1e-9)) / _FADE, 0.0, 1.0)
            m.put(point, row, m.scale(m.sub(m.intercept(gap, drift, shot_speed[row]), gap), share))


@kernel
def _pilot(rows: Array, columns: tuple[Array, ...], dt: float) -> None:
    response, wanted, rotation, turn_rate, turn, throttle, speed, acceleration = columns
    for row in rows:
        goal, share = m.vec(wanted, row), 1.0 - m.exp(-dt / max(response[row], 1e-12))
        facing = turned_toward(m.quat(rotation, row), goal, turn_rate[row, 0] * dt, share)
        m.put_quat(rotation, row, facing)
        turn[row, 2] = -m.dot(m.rotate(facing, (1.0, 0.0, 0.0)), goal) / max(m.length(goal), 1e-9)
        throttle[row] = (m.length(goal) - speed[row]) / max(acceleration[row] * dt, 1e-9)


class LeadSystem(System, phase="ai", after=StateMachine, before=SteeringPlugin):
    """Applies each `Lead` whose Seek has a target."""

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Lead, Seek, Transform)
        seek, lead = world.columns(Seek), world.columns(Lead)
        others = (
            world.present(Transform),
            world.columns(Transform).position,
            world.present(Body),
            world.columns(Body).velocity,
        )
        _lead(rows, world.ids, (*others, seek.target, seek.point, lead.shot_speed, lead.range))


class CruisePilotSystem(System, phase="drive", before=CruiseSystem):
    """Turns each piloted Cruise and sets its throttle."""

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(CruisePilot, Cruise, Steering, Transform)
        drive, rotation = world.columns(Cruise), world.columns(Transform).rotation
        own = world.columns(CruisePilot).response, world.columns(Steering).wanted, rotation
        _pilot(rows, (*own, drive.turn_rate, drive.turn, drive.throttle, drive.speed, drive.acceleration), dt)


class CruisePilotPlugin(Plugin):
    """Serves `CruisePilot`."""

    requires = (CruisePlugin, SteeringPlugin)
    serves = {CruisePilot: CruisePilotSystem}


class LeadPlugin(Plugin):
    """Serves `Lead`."""

    requires = (SteeringPlugin,)
    serves = {Lead: LeadSystem}
