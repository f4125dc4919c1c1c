"""The players, their controls, and how the race stands."""

import math
from dataclasses import dataclass

from engine import Actions, Color, World, system
from engine.input import Players
from engine.kits.racing import Car, Race, Racer
from games.rally.data import LATENESS

_SLOWEST = 15.0  # m/s
_GRACE = 30.0  # seconds


@dataclass
class Player:
    seat: int = 0

    @property
    def number(self) -> int:
        return self.seat + 1


@dataclass
class Livery:
    model: str
    color: Color


@dataclass
class Lateness:
    """A resource: the seconds by which a player may trail the last opponent home, if that does not go by the laps."""

    seconds: float


def ordinal(place: int) -> str:
    return {1: "1st", 2: "2nd", 3: "3rd"}.get(place, f"{place}th")


def standings(world: World) -> list[tuple[int, Racer, float]]:
    """Each car in order, with the seconds by which it trails the first: an estimate, until it finishes."""
    order, now = sorted(world.each(Racer), key=lambda entry: entry[1].place), world.resource(Race).clock(world)
    first = order[0][1]

    def level(racer: Racer) -> float:
        """When it gets to where the first is, at its average speed."""
        speed = max(racer.progress / max(now, 1.0), _SLOWEST)
        return racer.splits[-1] if racer.finished else now + (first.progress - racer.progress) / speed

    return [(car, racer, level(racer) - level(first)) for car, racer in order]


def time_left(world: World) -> float:
    """The seconds that the player has in which to finish. The limit starts once every opponent is home.

    In a network match it starts with the first car home.
    """
    race = world.resource(Race)
    if Players.of(world):
        home = [racer.splits[-1] for _, racer in world.each(Racer) if racer.finished]
        return min(home, default=math.inf) + _GRACE - race.clock(world)
    opponents = [racer for car, racer in world.each(Racer) if not world.has(car, Player)]
    if not opponents or not all(racer.finished for racer in opponents):
        return math.inf
    lateness = world.find_resource(Lateness) or Lateness(LATENESS * race.laps)
    return max(racer.splits[-1] for racer in opponents) + lateness.seconds - race.clock(world)


@system(phase="input")
def control_cars(player: Player, car: Car, world: World) -> None:
    actions = actions_of(world, player)
    car.throttle = min(actions.value("accelerate"), 1.0)
    car.brake = min(actions.value("brake"), 1.0)
    car.steer = min(actions.value("left"), 1.0) - min(actions.value("right"), 1.0)
    car.shift = actions.pressed("gear_up") - actions.pressed("gear_down")
    car.handbrake = actions.held("handbrake")
    car.rescue = actions.pressed("rescue")


def actions_of(world: World, player: Player) -> Actions:
    """One who is alone may use the second seat's keys too."""
    actions = world.resource(Actions)
    if len(world.rows(Player)) > 1:
        return actions.player(player.number)
    if 2 in actions.others:
        return _together(actions, actions.player(2))
    return actions


def _together(a: Actions, b: Actions) -> Actions:
    """Each action at the stronger of its two strengths."""
    now, before = (
        {name: max(x.get(name, 0.0), y.get(name, 0.0)) for name in x | y}
        for x, y in ((a.now, b.now), (a.before, b.before))
    )
    return Actions(now, before)
