"""Cars push each other, the heavier the more."""

import itertools

import numpy as np

from engine import math3d
from engine.ecs import System
from engine.kits.racing.car import Car, Handling
from engine.kits.racing.contact import FELT, RADIUS, REACH, Crashed, Gap, gap, spine, twist
from engine.physics import Body
from engine.scene import Transform

_BOUNCE = 0.3
_CLEARANCE = 1.4  # metres; one that is further above another flies over it


class CarCollisionSystem(System, phase="collision"):
    """Parts cars that overlap."""

    def process(self, dt: float) -> None:
        cars = [(entity, car, pose.position.tolist()) for entity, (car, pose) in self.world.query(Car, Transform)]
        for (a, first, (ax, ay, az)), (b, second, (bx, by, bz)) in itertools.combinations(cars, 2):
            if abs(ax - bx) < 2 * REACH and abs(az - bz) < 2 * REACH and abs(ay - by) < _CLEARANCE:
                way = gap(spine(ax, az, first.heading), spine(bx, bz, second.heading))
                if way.distance < 2 * RADIUS:
                    self._push(a, b, way)

    def _push(self, a: int, b: int, way: Gap) -> None:
        world, normal = self.world, np.array([way.nx, way.nz])
        closing = float(math3d.dot((world.get(a, Body).velocity - world.get(b, Body).velocity)[::2], normal))
        mass_a, mass_b = world.get(a, Handling).mass, world.get(b, Handling).mass
        x, z = np.array([way.x, way.z]) - normal * way.distance / 2
        for entity, share in ((a, -mass_b / (mass_a + mass_b)), (b, mass_a / (mass_a + mass_b))):
            position, kick = world.get(entity, Transform).position, normal * share * max(closing, 0) * (1 + _BOUNCE)
            position[::2] += normal * share * (2 * RADIUS - way.distance)
            world.get(entity, Body).velocity[::2] += kick
            twist(world.get(entity, Car), x - position[0], z - position[2], *kick)
        if closing > FELT:
            world.emit(Crashed(a, b, (x, world.get(a, Transform).position[1] + 0.5, z), closing))
