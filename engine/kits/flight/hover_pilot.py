"""A pilot for hovercraft, who holds a heading and steers round whatever is in the way."""

import math
from dataclasses import dataclass

import numpy as np

from engine.collision import Collider, prepare_sweeps, sweep
from engine.ecs import Plugin, System
from engine.kernel import Array, kernel
from engine.kits.flight.hover import Hover, HoverPlugin
from engine.math3d import compiled as m
from engine.scene import Transform


@dataclass
class HoverPilot:
    """Turns a Hover toward `heading`, unless an obstacle lies within `look_ahead` metres."""

    RESPONSE = 0.3  # seconds in which it means to close an angle; any quicker and it would weave

    heading: float = 0.0
    look_ahead: float = 40.0
    mask: int = -1  # the collider layers to avoid


@kernel(lean=True)
def _wrapped(angle: float) -> float:
    return (angle + math.pi) % (2 * math.pi) - math.pi


@kernel(lean=True)
def _hold_heading(rows: Array, columns: tuple[Array, ...], response: float, starts: Array, ahead: Array) -> None:
    """Steer for the heading, and give each pilot's line of sight."""
    position, rotation, radius, heading, look_ahead, turn_rate, steer = columns
    for n, row in enumerate(rows):
        nose = m.rotate(m.quat(rotation, row), m.NOSE)
        steer[row] = m.clip(_wrapped(heading[row] - m.bearing(nose)) / (turn_rate[row] * response), -1.0, 1.0)
        m.put(starts, n, m.along(m.vec(position, row), nose, radius[row]))
        m.put(ahead, n, m.scale(nose, look_ahead[row]))


@kernel(lean=True)
def _swerve(rows: Array, times: Array, normals: Array, rotation: Array, steer: Array) -> None:
    for n, row in enumerate(rows):
        away = _wrapped(m.bearing(m.vec(normals, n)) - m.bearing(m.rotate(m.quat(rotation, row), m.NOSE)))
        steer[row] = math.copysign(min(1.6 - 1.2 * times[n], 1.0), away)


class HoverPilotSystem(System, phase="drive", before=HoverPlugin):
    """Sets each piloted Hover's steering."""

    def prepare(self) -> None:
        prepare_sweeps(self.world)
        self._steer(self.world.rows(HoverPilot)[:0])

    def process(self, dt: float) -> None:
        if len(rows := self.world.rows(HoverPilot, Hover, Collider, Transform)):
            self._steer(rows)

    def _steer(self, rows: Array) -> None:
        world, (starts, ahead) = self.world, np.empty((2, len(rows), 3))
        pilot = world.columns(HoverPilot)
        hover = world.columns(Hover)
        pose = world.columns(Transform)
        radius, own = world.columns(Collider).radius, (pilot.heading, pilot.look_ahead, hover.turn_rate, hover.steer)
        _hold_heading(rows, (pose.position, pose.rotation, radius, *own), HoverPilot.RESPONSE, starts, ahead)
        hits = sweep(world, starts, ahead, radius[rows] * 1.3, mask=pilot.mask[rows], ignore=world.ids[rows])
        _swerve(rows[hits.sweep], hits.time.copy(), hits.normal.copy(), pose.rotation, hover.steer)


class HoverPilotPlugin(Plugin):
    """Serves `HoverPilot`."""

    requires = (HoverPlugin,)
    serves = {HoverPilot: HoverPilotSystem}
