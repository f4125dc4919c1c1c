"""Cars push each other, the heavier the more."""

import numpy as np

from engine import math3d
from engine.ecs import Entity, World, row_of, system
from engine.kits.racing.car import Car, Handling
from engine.kits.racing.contact import FELT, RADIUS, REACH, Crashed, Gap, gap, spine, twist
from engine.physics import Body
from engine.scene import Transform

_BOUNCE = 0.3
_CLEARANCE = 1.4  # metres; one that is further above another flies over it


@system(phase="collision")
def part_cars(car: Car, pose: Transform, entity: Entity, world: World) -> None:
    for other, (other_car, other_pose) in world.query(Car, Transform):
        (x, y, z), (other_x, other_y, other_z) = pose.position, other_pose.position
        is_near = abs(x - other_x) < 2 * REACH and abs(z - other_z) < 2 * REACH and abs(y - other_y) < _CLEARANCE
        if is_near and row_of(other) > row_of(entity):
            way = gap(spine(x, z, car.heading), spine(other_x, other_z, other_car.heading))
            if way.distance < 2 * RADIUS:
                _push(world, entity, other, way)


def _push(world: World, a: Entity, b: Entity, way: Gap) -> None:
    normal = np.array([way.nx, way.nz])
    closing = math3d.dot((world.get(a, Body).velocity - world.get(b, Body).velocity)[::2], normal)
    mass_a, mass_b = world.get(a, Handling).mass, world.get(b, Handling).mass
    x, z = np.array([way.x, way.z]) - normal * way.distance / 2
    for entity, share in ((a, -mass_b / (mass_a + mass_b)), (b, mass_a / (mass_a + mass_b))):
        position, kick = world.get(entity, Transform).position, normal * share * max(closing, 0) * (1 + _BOUNCE)
        position[::2] += normal * share * (2 * RADIUS - way.distance)
        world.get(entity, Body).velocity[::2] += kick
        twist(world.get(entity, Car), x - position[0], z - position[2], kick[0], kick[1])
    if closing > FELT:
        world.emit(Crashed(a, b, (x, world.get(a, Transform).position[1] + 0.5, z), closing))
