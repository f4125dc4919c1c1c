"""A pilot for hovercraft, who holds a heading and steers round whatever is in the way."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.collision import Collider, prepare_sweeps, sweep
from engine.ecs import Plugin, System
from engine.kits.flight.hover import Hover, HoverPlugin, HoverSystem
from engine.scene import Transform


@dataclass
class HoverPilot:
    """Turns a Hover toward `heading`, unless an obstacle lies within `look_ahead` metres."""

    heading: float = 0.0
    look_ahead: float = 40.0
    mask: int = -1  # the collider layers to avoid


class HoverPilotSystem(System, phase="drive", before=HoverSystem):
    """Sets each piloted Hover's steering."""

    RESPONSE = 0.3  # seconds in which it means to close the angle; any quicker and it would weave

    def prepare(self) -> None:
        prepare_sweeps(self.world)

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(HoverPilot, Hover, Collider, Transform)
        if not len(rows):
            return
        pilot, hover, pose = world.columns(HoverPilot), world.columns(Hover), world.columns(Transform)
        nose, radii = math3d.forward(pose.rotation[rows]), world.columns(Collider).radius[rows]
        heading = math3d.bearing(nose)
        steer = math3d.wrap_angle(pilot.heading[rows] - heading) / (hover.turn_rate[rows] * self.RESPONSE)
        steer = steer.clip(-1, 1)
        starts, ahead = pose.position[rows] + nose * radii[:, None], nose * pilot.look_ahead[rows, None]
        hits = sweep(world, starts, ahead, radii * 1.3, mask=pilot.mask[rows], ignore=world.ids[rows])
        away = math3d.wrap_angle(math3d.bearing(hits.normal) - heading[hits.sweep])
        steer[hits.sweep] = np.copysign(np.minimum(1.6 - 1.2 * hits.time, 1.0), away)
        hover.steer[rows] = steer


class HoverPilotPlugin(Plugin):
    """Serves `HoverPilot`."""

    requires = (HoverPlugin,)
    serves = {HoverPilot: HoverPilotSystem}
