"""Barriers are line segments with a facing. Bounding boxes pick a few; then the car's outline is swept against them."""

import numpy as np

from engine import math3d
from engine.ecs import NOBODY, Entity, World, system
from engine.kernel import Array, kernel, pure, unsigned
from engine.kits.racing.car import Car, Handling
from engine.kits.racing.collisions import part_cars
from engine.kits.racing.contact import FELT, HALF_SPINE, RADIUS, REACH, Crashed, Gap, gap, spine, twist
from engine.physics import Body
from engine.scene import Transform

_STRIDE = 0.4  # metres; under half of RADIUS, so no step of a sweep can take the spine across a barrier
_BOUNCE = 0.2
_SCRAPE = 0.34  # the sine of the widest angle between a car and a barrier at which a hit is only a scrape: 20°
_FRICTION = 1.2  # the speed along a barrier that a car loses for each m/s with which it grinds into it
_NUDGE = 1.0  # m/s; a car that is steered off a barrier under power is turned along it as if by a hit this hard
_TRIES = 4  # pushes to get clear, before a step is given up


class Barriers:
    """Segments from `starts` to `ends`, each `radii` thick. One faces right as it runs, and stops what is on that side.

    A wall that is solid both ways is two of them. One of no length is a post.
    """

    def __init__(self, starts: Array, ends: Array, radii: Array) -> None:
        self.rows = np.column_stack([starts, ends, radii])
        boxes = np.hstack([np.minimum(starts, ends) - radii[:, None], np.maximum(starts, ends) + radii[:, None]])
        order = np.argsort(boxes[:, 0], kind="stable")
        furthest = np.maximum.accumulate(boxes[order, 2])  # to which any of those so far reaches in x
        self._rows_by_x, self._boxes_by_x = self.rows[order], np.column_stack([boxes[order], furthest]).T.copy()

    def near(self, x: float, z: float, reach: float) -> Array:
        """The rows whose bounding boxes come within `reach` of a place, on both axes."""
        return _near(self._rows_by_x, self._boxes_by_x, float(x), float(z), float(reach))

    def _is_any_near(self, x: float, z: float, reach: float) -> bool:
        return _count_near(self._boxes_by_x, float(x), float(z), float(reach)) > 0


@kernel(lean=True)
def _level_with(boxes: Array, x: float, reach: float) -> range:
    """A stretch of the boxes, which has all those that come near in x, and in which none begins beyond."""
    return range(unsigned(np.searchsorted(boxes[4], x - reach)), unsigned(np.searchsorted(boxes[0], x + reach)))


@kernel(lean=True)
def _is_near(boxes: Array, n: int, x: float, z: float, reach: float) -> bool:
    near: bool = (boxes[2, n] > x - reach) & (boxes[1, n] < z + reach) & (boxes[3, n] > z - reach)
    return near


@pure
@kernel(lean=True)
def _count_near(boxes: Array, x: float, z: float, reach: float) -> int:
    """The processor takes several at a time."""
    count = 0
    for n in _level_with(boxes, x, reach):
        count += _is_near(boxes, n, x, z, reach)
    return count


@pure
@kernel
def _near(
    rows: Array, boxes: Array, x: float, z: float, reach: float
) -> np.ndarray[tuple[int, int], np.dtype[np.float64]]:
    found, count = np.empty((_count_near(boxes, x, z, reach), rows.shape[1])), 0
    for n in _level_with(boxes, x, reach):
        if _is_near(boxes, n, x, z, reach):
            for column in range(rows.shape[1]):
                found[count, column] = rows[n, column]
            count += 1
    return found


@system(phase="collision", after=part_cars)
def stop_cars_at_barriers(car: Car, pose: Transform, entity: Entity, world: World, barriers: Barriers) -> None:
    """A barrier turns a car along itself while the driver steers that way.

    It also forgives a scrape, but no second one until the driver has steered. Otherwise it only drags, so nobody gets
    round a bend by leaning on it.
    """
    x, z, heading = car.before
    dx, dz, turn = pose.position[0] - x, pose.position[2] - z, car.heading - heading
    travel = math3d.hypot(dx, dz) + abs(turn) * HALF_SPINE
    if not barriers._is_any_near(x, z, REACH + travel + _STRIDE):
        return
    rows = barriers.near(x, z, REACH + travel + _STRIDE)
    steps = int(travel / _STRIDE) + 1
    dx, dz, turn = dx / steps, dz / steps, turn / steps
    clear = x, z, heading  # always a pose in which it touches nothing
    for _ in range(steps):
        x, z, heading = clear[0] + dx, clear[1] + dz, clear[2] + turn
        for _ in range(_TRIES):
            depth, way = _deepest(rows, x, z, heading)
            if depth <= 1e-6:
                break
            _bounce(world, entity, way, x, z)
            x, z = x + way.nx * min(depth + 1e-3, _STRIDE), z + way.nz * min(depth + 1e-3, _STRIDE)
            inward = min(dx * way.nx + dz * way.nz, 0.0)
            dx, dz = dx - way.nx * inward, dz - way.nz * inward
        else:
            world.get(entity, Body).velocity[::2] *= 0.5  # pinched between two, so it goes no further
            break
        clear = x, z, heading
    pose.position[0], pose.position[2], car.heading = clear


def _deepest(rows: Array, x: float, z: float, heading: float) -> tuple[float, Gap]:
    """How far any barrier reaches into a car here, and the way from the one that reaches furthest."""
    car, depth, deepest = spine(x, z, heading), 0.0, Gap(0.0, 0.0, 0.0, 0.0, 0.0)
    for ax, az, bx, bz, radius in rows:
        if (bx - ax) * (z - az) - (bz - az) * (x - ax) >= 0:
            way = gap((ax, az, bx, bz), car)
            if RADIUS + radius - way.distance > depth:
                depth, deepest = RADIUS + radius - way.distance, way
    return depth, deepest


def _bounce(world: World, entity: Entity, way: Gap, x: float, z: float) -> None:
    velocity, normal = world.get(entity, Body).velocity[::2], np.array([way.nx, way.nz])
    if (closing := -math3d.dot(velocity, normal)) <= 0:
        return
    squareness = closing / math3d.length(velocity)
    velocity += normal * closing * (1 + _BOUNCE)
    car = world.get(entity, Car)
    arm_x, arm_z = way.x - x, way.z - z
    steered = car.wheel * (arm_z * way.nx - arm_x * way.nz) > 0  # the way that the barrier would turn it
    angle = abs(way.nx * math3d.sin(car.heading) + way.nz * math3d.cos(car.heading))
    if steered or (closing > FELT and angle < _SCRAPE and not car.scraped):
        kick = max(closing, _NUDGE * car.throttle)
        twist(car, arm_x, arm_z, way.nx * kick, way.nz * kick)
    elif closing <= FELT:
        along = velocity - normal * closing * _BOUNCE
        velocity -= math3d.clamp_length(along, _FRICTION * closing)
    car.scraped = True
    if closing > FELT:
        velocity *= 1 - world.get(entity, Handling).impact * squareness
        height = world.get(entity, Transform).position[1] + 0.5
        world.emit(Crashed(entity, NOBODY, (way.x - way.nx * RADIUS, height, way.z - way.nz * RADIUS), closing))
