"""Props that cars knock flying. They tumble as balls over the ground, and come to rest on one of their sides."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ecs import Entity, World, system
from engine.kernel import Array
from engine.kits.racing.car import GRAVITY, Car, Handling
from engine.kits.racing.contact import HALF_SPINE, RADIUS, REACH
from engine.kits.racing.ground import HeightField
from engine.physics import Body, velocity_of
from engine.scene import Transform

_KICK, _LOFT = 1.25, 0.24  # the speed that a prop gains away from a car and upward, for each m/s of the hit
_BOUNCE, _FRICTION = 0.35, 5.0  # the share of its fall that it keeps; and per second, on the ground
_NUDGE, _STILL = 0.3, 0.4  # m/s: the slowest touch that moves one, and the speed below which it stops
_TOPPLE = 7.0  # how quickly a slow one falls on its nearest side, per second


@dataclass
class LooseProp:
    """Scenery that cars can knock over. Its mesh is centred, and it has a `Body` only while it moves."""

    radius: float = 0.4
    mass: float = 10.0  # kg


@dataclass
class Knocked:
    """Event: a car struck a `LooseProp`, closing at `speed`."""

    car: Entity
    prop: Entity
    speed: float


@system(phase="response")
def tumble_props(
    prop: LooseProp, body: Body, pose: Transform, entity: Entity, world: World, dt: float, ground: HeightField
) -> None:
    floor = ground.height_at(pose.position[0], pose.position[2]) + prop.radius
    if pose.position[1] > floor:
        return
    x, y, z = body.velocity
    kept = 1 - _FRICTION * dt if y > -1.0 else 0.7
    pose.position[1], body.velocity = floor, (x * kept, max(y, -_BOUNCE * y), z * kept)
    up = math3d.unrotate(pose.rotation, (0.0, 1.0, 0.0))
    side = np.where(np.abs(up) == np.abs(up).max(), np.sign(up), 0.0)
    righting = math3d.cross(math3d.rotate(pose.rotation, side), (0.0, 1.0, 0.0))
    body.spin = np.array((z, 0.0, -x)) * (0.6 * kept / prop.radius) + righting * _TOPPLE
    if math3d.length(body.velocity) < _STILL and math3d.length(righting) < 0.05:
        world.remove(entity, Body)


@system(phase="response", after=tumble_props)
def strike_props(car: Car, pose: Transform, _: Body, entity: Entity, world: World) -> None:
    at_x, at_y, at_z = pose.position
    for prop, (loose, place) in world.query(LooseProp, Transform):
        if abs(place.position[0] - at_x) >= 2 * (REACH + loose.radius):
            continue
        x, y, z = place.position - (at_x, at_y, at_z)
        if abs(x) + abs(z) < 2 * (REACH + loose.radius) and abs(y - 0.5) < 1.0:
            sin, cos = math3d.sin(car.heading), math3d.cos(car.heading)
            back = min(max(x * sin + z * cos, -HALF_SPINE), HALF_SPINE)
            away = np.array((x - sin * back, 0.0, z - cos * back))  # from the car's spine
            if 0 < math3d.length(away) < RADIUS + loose.radius:
                _knock(world, entity, prop, math3d.normalize(away))


def _knock(world: World, car: Entity, prop: Entity, away: Array) -> None:
    velocity, own = world.get(car, Body).velocity, velocity_of(world, prop)
    if (closing := float(math3d.dot(velocity - own, away))) < _NUDGE:
        return
    mass = world.get(prop, LooseProp).mass
    share = mass / (mass + world.get(car, Handling).mass)
    flight = own + away * closing * _KICK * (1 - share) + (0.0, _LOFT * closing, 0.0)
    spin = world.rng.uniform(-0.6, 0.6, 3) * min(closing, 25.0)
    velocity -= away * closing * _KICK * share
    world.add(prop, Body(flight, spin, drag=0.5, gravity=GRAVITY))
    world.emit(Knocked(car, prop, closing))
