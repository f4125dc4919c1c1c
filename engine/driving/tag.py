"""Tag: one car is "it", and passes that on by touching another."""

from dataclasses import dataclass

from engine.driving.car import Car
from engine.driving.contact import RADIUS, gap, spine
from engine.ecs import System
from engine.scene import Transform

_TOUCH = 2 * RADIUS + 0.15  # metres between two cars' spines
_TRUCE = 3.0  # seconds


@dataclass
class Tagger:
    """A car in a game of tag."""

    it: bool = False
    seconds: float = 0.0  # for which it has been "it"
    truce: float = 0.0  # seconds until it may tag another


@dataclass
class Tagged:
    """Event: this car has become "it"."""

    car: int


class Tagging(System):
    """Times whoever is "it", and passes that on. Run it after `Bumping`."""

    def process(self, dt: float) -> None:
        cars = [
            (entity, tagger, spine(pose.position[0], pose.position[2], car.heading))
            for entity, (tagger, car, pose) in self.world.query(Tagger, Car, Transform)
            if not car.held
        ]
        for _, chaser, outline in [car for car in cars if car[1].it]:
            chaser.seconds += dt
            chaser.truce = max(chaser.truce - dt, 0.0)
            for entity, runner, other in cars:
                if chaser.it and not (chaser.truce or runner.it) and gap(outline, other).distance < _TOUCH:
                    chaser.it, runner.it, runner.truce = False, True, _TRUCE
                    self.world.emit(Tagged(entity))
