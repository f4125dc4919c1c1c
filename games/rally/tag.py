"""Tag: one car is "it", and passes that on by touching another."""

from dataclasses import dataclass

from engine import Entity, Transform, World, system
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


@system(phase="response")
def time_the_chaser(tagger: Tagger, car: Car, dt: float) -> None:
    if tagger.it and not car.held:
        tagger.seconds += dt
        tagger.truce = max(tagger.truce - dt, 0.0)


@system(phase="response", after=time_the_chaser)
def tag_runners(chaser: Tagger, car: Car, pose: Transform, world: World) -> None:
    if not chaser.it or chaser.truce or car.held:
        return
    for entity, (runner, other, place) in world.query(Tagger, Car, Transform):
        if not (runner.it or other.held) and clearance(pose, car.heading, place, other.heading) < _TOUCH:
            chaser.it = False
            runner.it = True
            runner.truce = _TRUCE
            world.emit(Tagged(entity))
            return
