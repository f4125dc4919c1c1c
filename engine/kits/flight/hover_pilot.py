"""A pilot for hovercraft, who holds a heading and steers round whatever is in the way."""

import math
from dataclasses import dataclass

from engine import math3d
from engine.collision import Collider, radius_of, raycast
from engine.ecs import Entity, Plugin, With, World, system
from engine.kits.flight.hover import Hover, HoverPlugin
from engine.scene import Transform


@dataclass
class HoverPilot:
    """Turns a Hover toward `heading`, unless an obstacle lies within `look_ahead` metres."""

    RESPONSE = 0.3  # seconds in which it means to close an angle; any quicker and it would weave

    heading: float = 0.0
    look_ahead: float = 40.0
    mask: int = -1  # the collider layers to avoid


@system(phase="drive", before=HoverPlugin)
def pilot_hovercraft(
    pilot: HoverPilot, hover: Hover, _: With[Collider], pose: Transform, entity: Entity, world: World
) -> None:
    nose = math3d.forward(pose.rotation)
    radius = radius_of(world, entity)
    start, width = pose.position + nose * radius, radius * 1.3
    if hit := raycast(world, start, nose, pilot.look_ahead, radius=width, mask=pilot.mask, ignore=entity):
        away = math3d.wrap_angle(math3d.bearing(hit.normal) - math3d.bearing(nose))
        hover.steer = math.copysign(min(1.6 - 1.2 * hit.distance / max(pilot.look_ahead, 1e-9), 1.0), away)
    else:
        angle = math3d.wrap_angle(pilot.heading - math3d.bearing(nose))
        hover.steer = min(max(angle / max(hover.turn_rate * HoverPilot.RESPONSE, 1e-9), -1.0), 1.0)


class HoverPilotPlugin(Plugin):
    """Serves `HoverPilot`."""

    requires = (HoverPlugin,)
    serves = {HoverPilot: pilot_hovercraft}
