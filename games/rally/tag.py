"""Tag: one car is "it", and passes that on by touching another."""

from dataclasses import dataclass

from engine import Entity, System, Transform
from engine.ecs import stored
from engine.kits.racing import Car, clearance

_TOUCH = 0.15  # metres between two cars
_TRUCE = 3.0  # seconds


@stored(formerly=["engine.driving.tag.Tagger"])
@dataclass
class Tagger:
    """A car in a game of tag."""

    it: bool = False
    seconds: float = 0.0  # for which it has been "it"
    truce: float = 0.0  # seconds until it may tag another


@stored(formerly=["engine.driving.tag.Tagged"])
@dataclass
class Tagged:
    """Event: this car has become "it"."""

    car: Entity


class TagSystem(System, phase="response"):
    """Times whoever is "it", and passes that on."""

    def process(self, dt: float) -> None:
        cars = [
            (entity, tagger, (pose, car.heading))
            for entity, (tagger, car, pose) in self.world.query(Tagger, Car, Transform)
            if not car.held
        ]
        for _, chaser, outline in [car for car in cars if car[1].it]:
            chaser.seconds += dt
            chaser.truce = max(chaser.truce - dt, 0.0)
            for entity, runner, other in cars:
                if chaser.it and not (chaser.truce or runner.it) and clearance(*outline, *other) < _TOUCH:
                    chaser.it = False
                    runner.it = True
                    runner.truce = _TRUCE
                    self.world.emit(Tagged(entity))
