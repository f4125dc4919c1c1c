"""Crashes harm a car where they strike it, and it drives the worse for that."""

from dataclasses import dataclass

from engine import math3d
from engine.content import Share, Unsigned
from engine.ecs import System, World
from engine.kits.racing.car import Handling
from engine.kits.racing.contact import FELT, RADIUS, Crashed
from engine.scene import Emitter, Transform

# For each part, the share of some fields of Handling that its ruin takes away.
_LOSSES = {
    "engine": {"acceleration": 0.35, "top_speed": 0.18},
    "steering": {"steering": 0.3, "grip": 0.15},
    "brakes": {"braking": 0.45},
}
CAR_PARTS = tuple(_LOSSES)  # the names of the parts of a car that can be damaged
_HARM = 0.024  # for each m/s of a hit beyond `FELT`, to a car whose `impact` is 1
_FLANK = 0.7 * RADIUS  # a hit further from the car's middle line is on its side
_SMOKING = 0.25  # the damage from which an engine smokes


@dataclass
class CarDamage:
    """How badly each part of a car is harmed, from 0 to 1. Change it with `damage_car`.

    A hit on the nose harms the engine, one on a side the steering, and one on the tail the brakes.
    """

    engine: Share = 0.0
    steering: Share = 0.0
    brakes: Share = 0.0
    frailty: Unsigned = 1.0  # multiplies what a crash does


def damage_car(world: World, car: int, part: str, amount: float) -> None:
    """Harm one of the `CAR_PARTS`, or with a negative amount mend it. The car's `Handling` and `Emitter` follow."""
    damage, handling = world.get(car, CarDamage), world.get(car, Handling)
    before = getattr(damage, part)
    setattr(damage, part, after := min(max(before + amount, 0.0), 1.0))
    for field, loss in _LOSSES[part].items():
        setattr(handling, field, getattr(handling, field) * (1 - loss * after) / (1 - loss * before))
    if world.has(car, Emitter):
        world.get(car, Emitter).strength = damage.engine * (damage.engine >= _SMOKING)


class CarDamageSystem(System, phase="response"):
    """Turns each crash into `CarDamage`."""

    def process(self, dt: float) -> None:
        world = self.world
        for crash in world.events(Crashed):
            for car in (car for car in (crash.car, crash.other) if world.has(car, CarDamage)):
                pose, frailty = world.get(car, Transform), world.get(car, CarDamage).frailty
                x, _, z = math3d.unrotate(pose.rotation, crash.position - pose.position).tolist()
                part = "steering" if abs(x) > _FLANK else "engine" if z < 0 else "brakes"
                damage_car(world, car, part, _HARM * (crash.speed - FELT) * world.get(car, Handling).impact * frailty)
