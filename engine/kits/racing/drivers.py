"""Computer drivers. They work a car's own controls to follow the racing line, overtake, and get out of trouble."""

import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from engine import math3d
from engine.content import Range, Share
from engine.ecs import NOBODY, Entity, System, World, system
from engine.kernel import Array, kernel
from engine.kits.racing.car import Car, Footing, Handling, clamp, turn_rate
from engine.kits.racing.race import Racer
from engine.kits.racing.road import Road
from engine.scene import Transform

_REACTION = 3  # ticks from one decision to the next
_FORESIGHT = 48  # samples of road that are looked over for bends
_ELBOW_ROOM = 2.7  # metres between the middles of cars side by side
_STALLED, _BACKING, _GIVE_UP = 0.9, 1.1, 6.0  # seconds
_POUNCE = 18.0  # metres; a nearer quarry is driven at directly
_STOP_SHORT = 25.0  # metres before the end of a road that is no loop
_RETHINK = 120  # ticks for which a driver's error lasts
_STRAY = 5.0  # metres by which the greatest error takes a driver off its line


@dataclass
class Driver:
    """Drives its entity's car. `daring` is the share of the car's grip that it uses, and `pace` of its top speed.

    With less `precision` it keeps nearer the middle of the road than the racing line. One that is `erratic` misjudges
    its line and its speed in bends by up to that share, anew every two seconds.
    """

    daring: Annotated[float, Range(0.2, 1.3)] = 0.9
    pace: Annotated[float, Range(0.2, 1)] = 1.0
    quarry: Entity = NOBODY  # a car to ram
    dodge: float = 0.0  # how far right of the racing line it is keeping
    stalled: float = 0.0  # seconds for which it has not moved
    backing: float = 0.0  # seconds of reversing left
    troubled: float = 0.0  # rises while it is slow or off the road
    precision: Share = 1.0
    erratic: Annotated[float, Range(0, 0.5)] = 0.0
    misjudged: float = 0.0  # its present error, within `erratic` either way


class Command(NamedTuple):
    """What a driver does with the controls of the same names in `Car`."""

    throttle: float = 0.0
    brake: float = 0.0
    steer: float = 0.0
    handbrake: bool = False
    rescue: bool = False


def drive(world: World, entity: int, driver: Driver, road: Road, dt: float) -> Command:
    """The next `dt` seconds of driving. It changes `driver` but not the world, so a bot can use it too."""
    car = world.get(entity, Car)
    handling = world.get(entity, Handling)
    footing = world.get(entity, Footing)
    if car.held:
        return Command(throttle=1.0)
    if not road.loop and footing.along > road.length - _STOP_SHORT:
        return Command(brake=float(car.speed > 0.5), handbrake=True)
    speed, position = car.speed, world.get(entity, Transform).position
    along = footing.along + 7.0 + 0.42 * abs(speed)
    line = driver.precision * road.sample_one(road.line, along) + _STRAY * driver.misjudged
    lane, limit = _through_traffic(world, entity, driver, road, line)
    driver.dodge += clamp(lane - line - driver.dodge, 4.5 * dt)
    aside = clamp(line + driver.dodge, road.width / 2 - 1.2)
    x, z = (road.sample_one(road.points, along) + road.sample_one(road.rights, along) * aside - position[::2]).tolist()
    if driver.quarry:
        to_x, _, to_z = (world.get(driver.quarry, Transform).position - position).tolist()
        if math3d.hypot(to_x, to_z) < _POUNCE:
            x, z = to_x, to_z

    error = math3d.atan2(-x, -z) - car.heading + 0.6 * car.slip * min(abs(speed) / 10, 1.0)
    error = (error + math.pi) % math.tau - math.pi
    rate = 2.2 * max(speed, 4.0) * clamp(error, 1.0) / max(math3d.hypot(x, z), 4.0)
    steer = clamp(rate / max(turn_rate(car, handling, footing), 0.2), 1.0)
    if _gives_up(world, entity, driver, dt):
        return Command(rescue=True)
    if driver.backing:
        return Command(brake=1.0, steer=-math.copysign(1.0, error))
    limit = min(limit, _safe_speed(driver, handling, footing, road), 9.0 if abs(error) > 0.9 else math.inf)
    spare = limit - speed
    flick = abs(steer) == 1 and speed > 13 and abs(car.slide) < 0.55 and driver.daring > 0.85
    return Command(min(max(0.7 + spare, 0.0), 1.0), min(max(-0.5 * spare - 0.4, 0.0), 1.0), steer, flick)


def _safe_speed(driver: Driver, handling: Handling, footing: Footing, road: Road) -> float:
    """The speed from which it can still slow down for every bend ahead, and for the end of the road."""
    first = int(footing.along / road.spacing) + 1
    slowing = 2 * 0.72 * min(driver.daring, 1.0) * handling.braking * footing.braking
    grip = driver.daring * (1 + driver.misjudged) * handling.grip * footing.grip
    last = first + _FORESIGHT if road.loop else min(first + _FORESIGHT, len(road.curvatures))
    square = _slowest(
        road.line_curvatures, road.curvatures, first, last, driver.precision, grip, slowing * road.spacing
    )
    if not road.loop and footing.along > road.start + road.lap:
        square = min(square, 0.5 * slowing * (road.length - _STOP_SHORT - footing.along) + 25.0)
    return min(math.sqrt(square), driver.pace * handling.top_speed)


@kernel
def _slowest(best: Array, middle: Array, first: int, last: int, precision: float, grip: float, gain: float) -> float:
    """The least square of a speed that suits a sample ahead. Braking takes `gain` off it with each sample."""
    least = math.inf
    for n in range(first, last):
        k = n % len(best)
        bend = abs(best[k] + (middle[k] - best[k]) * (1 - precision)) + 1e-4
        least = min(least, grip / bend + gain * (n - first))
    return least


def _through_traffic(world: World, entity: int, driver: Driver, road: Road, line: float) -> tuple[float, float]:
    """How far aside to drive so as to pass the nearest car in the way, and a speed that will not ram it."""
    mine, speed = world.get(entity, Footing), world.get(entity, Car).speed
    lead = math.inf
    aside = 0.0
    its_speed = 0.0
    for other, (car, footing) in world.query(Car, Footing):
        gap = road.ahead(footing.along, mine.along)
        near = -5.0 < gap < 8.0 + 1.3 * max(speed - car.speed, 0.0)
        if near and abs(gap) < abs(lead) and other not in (entity, driver.quarry):
            lead = gap
            aside = footing.aside
            its_speed = car.speed
    if lead == math.inf:
        return line, math.inf
    side = math.copysign(1.0, mine.aside - aside)
    if lead > 4.5 and side * aside + _ELBOW_ROOM > road.width / 2 - 1.0:
        side = -side  # there is no room on this side
    lane = side * max(side * line, side * aside + _ELBOW_ROOM)
    blocked = lead > 3.0 and abs(mine.aside - aside) < 1.9
    return lane, max(its_speed + 1.2 * (lead - 5.0), 5.0) if blocked else math.inf


def _gives_up(world: World, entity: int, driver: Driver, dt: float) -> bool:
    """It backs away from whatever has stopped it. If that fails, or it has missed a checkpoint, it wants a rescue."""
    car, footing = world.get(entity, Car), world.get(entity, Footing)
    astray = car.speed < 4.0 or not (footing.on_road or driver.quarry)
    driver.troubled = max(driver.troubled + (dt if astray else -2 * dt), 0.0)
    driver.stalled = driver.stalled + dt if abs(car.speed) < 1.5 else 0.0
    if driver.troubled > _GIVE_UP or (world.has(entity, Racer) and world.get(entity, Racer).missed):
        driver.troubled = driver.stalled = driver.backing = 0.0
        return True
    driver.backing = _BACKING if driver.stalled > _STALLED and not driver.backing else max(driver.backing - dt, 0.0)
    return False


@system(phase="ai")
def misjudge_the_road(driver: Driver, world: World) -> None:
    """It is not paced, since the state would then hold every event for as long."""
    if driver.erratic and world.tick % _RETHINK == 0:
        driver.misjudged = world.rng.uniform(-driver.erratic, driver.erratic)


@system(phase="ai", after=misjudge_the_road)
def take_the_wheel(driver: Driver, car: Car, entity: Entity, world: World, dt: float, road: Road) -> None:
    car.throttle, car.brake, car.steer, car.handbrake, car.rescue = drive(world, entity, driver, road, dt)
    car.manual = False


def driver_systems(road: Road) -> list[System]:
    return [misjudge_the_road, take_the_wheel.given(road=road).paced(_REACTION)]
