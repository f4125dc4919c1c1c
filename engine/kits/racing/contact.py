"""A car's outline from above: two straight sides and round bumpers, all one `RADIUS` from its spine."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from engine import math3d
from engine.ecs import Entity
from engine.kits.racing.car import Car, clamp
from engine.scene import Transform

RADIUS, HALF_SPINE = 0.92, 1.15  # metres
REACH = RADIUS + HALF_SPINE
FELT = 2.0  # m/s; a gentler touch is no crash

Segment = tuple[float, float, float, float]  # the x and z of its start, and of its end


@dataclass
class Crashed:
    """Event: a car hit another, or with `other` as `NOBODY` a barrier, closing at `speed`."""

    car: Entity
    other: Entity
    position: Any
    speed: float


class Gap(NamedTuple):
    """The shortest way from one segment to another: its length, direction, and where it meets the second."""

    distance: float
    nx: float
    nz: float
    x: float
    z: float


def spine(x: float, z: float, heading: float) -> Segment:
    dx, dz = HALF_SPINE * math3d.sin(heading), HALF_SPINE * math3d.cos(heading)
    return x - dx, z - dz, x + dx, z + dz


def _nearest(segment: Segment, x: float, z: float) -> tuple[float, float]:
    ax, az, bx, bz = segment
    dx, dz = bx - ax, bz - az
    share = min(max(((x - ax) * dx + (z - az) * dz) / (dx * dx + dz * dz or 1.0), 0.0), 1.0)
    return ax + dx * share, az + dz * share


def gap(first: Segment, second: Segment) -> Gap:
    """For segments that do not cross, the shortest way has an end of one of them at one end."""
    ways = [(*_nearest(first, *end), *end) for end in (second[:2], second[2:])]
    ways += [(*end, *_nearest(second, *end)) for end in (first[:2], first[2:])]
    distance, ax, az, bx, bz = min((math3d.hypot(bx - ax, bz - az), ax, az, bx, bz) for ax, az, bx, bz in ways)
    if distance < 1e-9:
        return Gap(0.0, 1.0, 0.0, bx, bz)
    return Gap(distance, (bx - ax) / distance, (bz - az) / distance, bx, bz)


def clearance(a: Transform, a_heading: float, b: Transform, b_heading: float) -> float:
    """The metres between two cars' outlines, seen from above."""
    first, second = spine(a.position[0], a.position[2], a_heading), spine(b.position[0], b.position[2], b_heading)
    return gap(first, second).distance - 2 * RADIUS


def twist(car: Car, arm_x: float, arm_z: float, kick_x: float, kick_z: float) -> None:
    """Turn a car that was given a change of velocity this far from its middle."""
    car.yaw_rate = clamp(car.yaw_rate + 0.45 * (arm_z * kick_x - arm_x * kick_z), 4.0)
