"""Props that cars knock flying. They tumble as balls over the ground, and come to rest on one of their sides."""

import math
from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ecs import Entity, World, system
from engine.kernel import Array, kernel
from engine.kits.racing.car import GRAVITY, Car, Handling
from engine.kits.racing.contact import HALF_SPINE, RADIUS, REACH
from engine.kits.racing.each import EachSystem
from engine.kits.racing.ground import HeightField
from engine.math3d import compiled as m
from engine.physics import Body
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


@kernel
def _touches(cars: Array, props: Array, position: Array, heading: Array, radius: Array) -> Array:
    """For each prop that a car overlaps: the two rows, and the (x, z) direction from the car's outline to it."""
    found, count = np.empty((len(cars), 4)), 0
    for car in cars:
        for prop in props:
            x, z = position[prop, 0] - position[car, 0], position[prop, 2] - position[car, 2]
            if abs(x) + abs(z) < 2 * (REACH + radius[prop]) and abs(position[prop, 1] - position[car, 1] - 0.5) < 1.0:
                sin, cos = m.sin(heading[car]), m.cos(heading[car])
                back = min(max(x * sin + z * cos, -HALF_SPINE), HALF_SPINE)
                x, z = x - sin * back, z - cos * back
                distance = math.sqrt(x * x + z * z)
                if 0 < distance < RADIUS + radius[prop] and count < len(found):
                    found[count, 0], found[count, 1] = car, prop
                    found[count, 2], found[count, 3], count = x / distance, z / distance, count + 1
    return found[:count]


@system
def _tumble(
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


class LoosePropSystem(EachSystem, phase="response"):
    """Lets cars strike each `LooseProp`, and bounces those that are moving."""

    def __init__(self, ground: HeightField) -> None:
        self.steps = (_tumble.given(ground=ground),)

    def process(self, dt: float) -> None:
        world = self.world
        if len(world.rows(LooseProp, Body)):
            super().process(dt)
        cars, props = world.rows(Car, Body, Transform), world.rows(LooseProp, Transform)
        position, heading = world.columns(Transform).position, world.columns(Car).heading
        for car, prop, x, z in _touches(cars, props, position, heading, world.columns(LooseProp).radius).tolist():
            self._knock(world.ids.item(int(car)), world.ids.item(int(prop)), np.array([x, 0.0, z]))

    def _knock(self, car: int, prop: int, away: Array) -> None:
        world = self.world
        velocity = world.get(car, Body).velocity
        own = world.get(prop, Body).velocity.copy() if world.has(prop, Body) else np.zeros(3)
        if (closing := float(math3d.dot(velocity - own, away))) < _NUDGE:
            return
        mass = world.get(prop, LooseProp).mass
        share = mass / (mass + world.get(car, Handling).mass)
        flight = own + away * closing * _KICK * (1 - share) + (0.0, _LOFT * closing, 0.0)
        spin = world.rng.uniform(-0.6, 0.6, 3) * min(closing, 25.0)
        world.add(prop, Body(flight, spin, drag=0.5, gravity=GRAVITY))
        velocity -= away * closing * _KICK * share
        world.emit(Knocked(car, prop, closing))
