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

Point = tuple[float, float]  # x and z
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


def _way(start: Point, end: Point) -> tuple[float, float, float, float, float]:
    """Its length, and its two ends."""
    return math3d.hypot(end[0] - start[0], end[1] - start[1]), *start, *end


def _nearest(segment: Segment, point: Point) -> Point:
    x, z = point
    ax, az, bx, bz = segment
    dx, dz = bx - ax, bz - az
    share = min(max(((x - ax) * dx + (z - az) * dz) / (dx * dx + dz * dz or 1.0), 0.0), 1.0)
    return ax + dx * share, az + dz * share


def gap(first: Segment, second: Segment) -> Gap:
    """For segments that do not cross, the shortest way has an end of one of them at one end."""
    distance, ax, az, bx, bz = min(
        _way(_nearest(first, second[:2]), second[:2]),
        _way(_nearest(first, second[2:]), second[2:]),
        _way(first[:2], _nearest(second, first[:2])),
        _way(first[2:], _nearest(second, first[2:])),
    )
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
