"""Crashes harm a car where they strike it, and it drives the worse for that."""

from dataclasses import dataclass

from engine import math3d
from engine.content import Share, Unsigned
from engine.ecs import Events, World, system
from engine.errors import EngineError, suggest
from engine.kits.racing.car import Handling
from engine.kits.racing.contact import FELT, RADIUS, Crashed
from engine.scene import Emitter, Transform

CAR_PARTS = ("engine", "steering", "brakes")  # the names of the parts of a car that can be damaged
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

    def worse(before: float) -> float:
        return min(max(before + amount, 0.0), 1.0)

    def left(before: float, loss: float) -> float:
        """What remains of a field of Handling, of which the part's ruin takes away a share `loss`."""
        return (1 - loss * worse(before)) / (1 - loss * before)

    if part == "engine":
        handling.acceleration *= left(damage.engine, 0.35)
        handling.top_speed *= left(damage.engine, 0.18)
        damage.engine = worse(damage.engine)
    elif part == "steering":
        handling.steering *= left(damage.steering, 0.3)
        handling.grip *= left(damage.steering, 0.15)
        damage.steering = worse(damage.steering)
    elif part == "brakes":
        handling.braking *= left(damage.brakes, 0.45)
        damage.brakes = worse(damage.brakes)
    else:
        raise EngineError(f"a car has no part {part!r}: {suggest(part, CAR_PARTS)}")
    if world.has(car, Emitter):
        world.get(car, Emitter).strength = damage.engine if damage.engine >= _SMOKING else 0.0


@system(phase="response", formerly="CarDamageSystem")
def damage_cars(crashes: Events[Crashed], world: World) -> None:
    for crash in crashes:
        for car in (crash.car, crash.other):
            if world.has(car, CarDamage):
                pose, frailty = world.get(car, Transform), world.get(car, CarDamage).frailty
                x, _, z = math3d.unrotate(pose.rotation, crash.position - pose.position)
                part = "steering" if abs(x) > _FLANK else "engine" if z < 0 else "brakes"
                damage_car(world, car, part, _HARM * (crash.speed - FELT) * world.get(car, Handling).impact * frailty)
