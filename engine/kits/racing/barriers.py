"""Barriers are line segments with a facing. Bounding boxes pick a few; then the car's outline is swept against them."""

import itertools

import numpy as np

from engine import math3d
from engine.ecs import NOBODY, System
from engine.kernel import Array, kernel
from engine.kits.racing.car import Car, Handling
from engine.kits.racing.collisions import CarCollisionSystem
from engine.kits.racing.contact import FELT, HALF_SPINE, RADIUS, REACH, Crashed, Gap, gap, spine, twist
from engine.physics import Body
from engine.scene import Transform

_STRIDE = 0.4  # metres; under half of RADIUS, so no step of a sweep can take the spine across a barrier
_BOUNCE = 0.2
_SCRAPE = 0.34  # the sine of the widest angle between a car and a barrier at which a hit is only a scrape: 20°
_FRICTION = 1.2  # the speed along a barrier that a car loses for each m/s with which it grinds into it
_NUDGE = 1.0  # m/s; a car that is steered off a barrier under power is turned along it as if by a hit this hard
_TRIES = 4  # pushes to get clear, before a step is given up

Pose = tuple[float, float, float]  # x, z and heading


class Barriers:
    """Segments from `starts` to `ends`, each `radii` thick. One faces right as it runs, and stops what is on that side.

    A wall that is solid both ways is two of them. One of no length is a post.
    """

    def __init__(self, starts: Array, ends: Array, radii: Array) -> None:
        self.rows = np.column_stack([starts, ends, radii])
        self._low = np.ascontiguousarray(np.minimum(starts, ends).T - radii)
        self._high = np.ascontiguousarray(np.maximum(starts, ends).T + radii)

    def near(self, x: float, z: float, reach: float) -> Array:
        """The rows whose bounding boxes come within `reach` of a place, on both axes."""
        (left, back), (right, front) = self._low, self._high
        return self.rows[
            ((left < x + reach) & (right > x - reach) & (back < z + reach) & (front > z - reach)).nonzero()
        ]


@kernel
def _close_to(rows: Array, before: Array, position: Array, segments: Array, widest: float) -> Array:
    """Whether each car may have touched a segment in this tick. They are sorted by their least x, which comes first."""
    close = np.zeros(len(rows), np.bool_)
    for n, row in enumerate(rows):
        x, z = before[row, 0], before[row, 1]
        travel = abs(position[row, 0] - x) + abs(position[row, 2] - z)
        reach = REACH + travel
        low = 0
        high = len(segments)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if segments[middle, 0] < x - reach - widest else (low, middle)
        while low < len(segments) and segments[low, 0] < x + reach and not close[n]:
            ax, az = segments[low, 1] - x, segments[low, 2] - z
            dx, dz = segments[low, 3] - segments[low, 1], segments[low, 4] - segments[low, 2]
            share = min(max(-(ax * dx + az * dz) / max(dx * dx + dz * dz, 1e-12), 0.0), 1.0)
            ax = ax + dx * share
            az = az + dz * share
            least = reach + segments[low, 5]
            close[n], low = ax * ax + az * az < least * least, low + 1
    return close


def _deepest(rows: list[list[float]], x: float, z: float, heading: float) -> tuple[float, Gap] | None:
    """The barrier that reaches furthest into a car here, and by how much."""
    car, found = spine(x, z, heading), []
    for ax, az, bx, bz, radius in rows:
        if (bx - ax) * (z - az) - (bz - az) * (x - ax) >= 0:
            way = gap((ax, az, bx, bz), car)
            found.append((RADIUS + radius - way.distance, way))
    return max((hit for hit in found if hit[0] > 1e-6), default=None)


class BarrierSystem(System, phase="collision", after=CarCollisionSystem):
    """Stops cars at barriers.

    A barrier turns a car along itself while the driver steers that way. It also forgives a scrape, but no second one
    until the driver has steered. Otherwise it only drags, so nobody gets round a bend by leaning on it.
    """

    def __init__(self, barriers: Barriers) -> None:
        self.barriers = barriers
        (left, _), (right, _) = barriers._low, barriers._high
        self._by_x = np.column_stack([left, barriers.rows])[np.argsort(left, kind="stable")]
        self._widest = float((right - left).max(initial=0.0))

    def process(self, dt: float) -> None:
        world = self.world
        before, position = world.columns(Car).before, world.columns(Transform).position
        close = _close_to(world.rows(Car, Transform), before, position, self._by_x, self._widest)
        for entity, (car, pose) in itertools.compress(world.query(Car, Transform), close.tolist()):
            (x, z, heading), (to_x, _, to_z) = car.before.tolist(), pose.position.tolist()
            move = to_x - x, to_z - z, car.heading - heading
            travel = math3d.hypot(*move[:2]) + abs(move[2]) * HALF_SPINE
            if rows := self.barriers.near(x, z, REACH + travel + _STRIDE).tolist():
                steps = int(travel / _STRIDE) + 1
                pose.position[0], pose.position[2], car.heading = self._sweep(
                    entity, rows, (x, z, heading), move, steps
                )

    def _sweep(self, entity: int, rows: list[list[float]], clear: Pose, move: Pose, steps: int) -> Pose:
        """Where the car ends up. `clear` is always a pose in which it touches nothing."""
        dx, dz, turn = (part / steps for part in move)
        for _ in range(steps):
            x = clear[0] + dx
            z = clear[1] + dz
            heading = clear[2] + turn
            for _ in range(_TRIES):
                if not (hit := _deepest(rows, x, z, heading)):
                    break
                depth, way = hit
                self._bounce(entity, way, x, z)
                x, z = x + way.nx * min(depth + 1e-3, _STRIDE), z + way.nz * min(depth + 1e-3, _STRIDE)
                inward = min(dx * way.nx + dz * way.nz, 0.0)
                dx, dz = dx - way.nx * inward, dz - way.nz * inward
            else:
                self.world.get(entity, Body).velocity[::2] *= 0.5  # pinched between two, so it goes no further
                break
            clear = x, z, heading
        return clear

    def _bounce(self, entity: int, way: Gap, x: float, z: float) -> None:
        world = self.world
        velocity, normal = world.get(entity, Body).velocity[::2], np.array([way.nx, way.nz])
        if (closing := -float(math3d.dot(velocity, normal))) <= 0:
            return
        squareness = closing / math3d.hypot(*velocity)
        velocity += normal * closing * (1 + _BOUNCE)
        car = world.get(entity, Car)
        arm_x, arm_z = way.x - x, way.z - z
        steered = car.wheel * (arm_z * way.nx - arm_x * way.nz) > 0  # the way that the barrier would turn it
        angle = abs(way.nx * math3d.sin(car.heading) + way.nz * math3d.cos(car.heading))
        if steered or (closing > FELT and angle < _SCRAPE and not car.scraped):
            twist(car, arm_x, arm_z, *normal * max(closing, _NUDGE * car.throttle))
        elif closing <= FELT:
            along = velocity - normal * closing * _BOUNCE
            velocity -= math3d.clamp_length(along, _FRICTION * closing)
        car.scraped = True
        if closing > FELT:
            velocity *= 1 - world.get(entity, Handling).impact * squareness
            height = world.get(entity, Transform).position[1] + 0.5
            world.emit(Crashed(entity, NOBODY, (way.x - way.nx * RADIUS, height, way.z - way.nz * RADIUS), closing))
