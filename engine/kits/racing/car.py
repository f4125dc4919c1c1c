"""An arcade car. The wheel asks for a share of the tyres' grip, and the nose swings to the slip angle that gives it.

A slide widens that angle and tightens the turn, at a cost in speed. So a car can hang sideways but never spins out.
"""

import math
from dataclasses import dataclass
from typing import Annotated

from engine import math3d
from engine.content import Range, Share
from engine.ecs import Entity, Vec3, World, system
from engine.physics import Body
from engine.scene import Transform

GRAVITY = 17.0  # m/s²; more than the real thing, or jumps would float
GEARS = (0.27, 0.45, 0.63, 0.82, 1.04)  # the share of top speed at which each runs out of revs
_PULLS = (1.0, 0.86, 0.72, 0.62, 0.56)
_SHIFT_SECONDS = 0.14
_REVERSE_SPEED = 10.0  # m/s
_ROLLING = 1.4  # m/s² lost with no throttle
_TIGHTEST = 5.5  # the turning circle's radius in metres, for `steering` 1
_SLIDE_ANGLE, _SLIDE_GRIP = 0.44, 0.42  # what a full slide adds to the slip angle, and to the cornering force
_SCRUB = 0.48  # the share of a sideways tyre's force that slows the car
_SHARED = 0.55  # the share of the engine's pull that tyres at their limit in a bend cannot pass on
_SETTLE = 0.12  # rad/s at which the nose comes back by itself
_YAW_LAG, _SWING = 0.075, 4.2  # seconds; and how hard the nose seeks its slip angle, per second


@dataclass
class Handling:
    """What makes one car differ from another."""

    top_speed: Annotated[float, Range(5, 120)] = 46.0  # m/s
    acceleration: Annotated[float, Range(1, 40)] = 12.0  # m/s² in first gear
    steering: Annotated[float, Range(0.3, 3)] = 1.0  # how quickly and how tightly it turns in
    grip: Annotated[float, Range(3, 40)] = 19.5  # m/s² in a bend
    braking: Annotated[float, Range(2, 60)] = 20.0  # m/s²
    impact: Share = 0.5  # the share of its speed that a square hit takes, beyond the bounce
    oversteer: Share = 0.6  # how far power alone swings the tail out
    mass: Annotated[float, Range(100, 20_000)] = 1000.0  # kg, for pushing other cars


@dataclass
class Car:
    """A driver sets the fields down to `rescue`. The rest are the car's own."""

    throttle: float = 0.0  # 0 to 1
    brake: float = 0.0  # 0 to 1; from rest, it reverses
    steer: float = 0.0  # -1 to 1; positive is left
    handbrake: bool = False
    manual: bool = False
    shift: int = 0  # 1 or -1 changes a manual gear
    rescue: bool = False  # asks to be put back on the road
    held: bool = False  # it revs but stays put, as on the grid
    heading: float = 0.0
    yaw_rate: float = 0.0
    wheel: float = 0.0  # `steer`, as far as the wheel has turned
    speed: float = 0.0  # negative in reverse
    slip: float = 0.0  # how far the nose points left of the way that it moves
    slide: float = 0.0  # -1 to 1; positive in a left turn
    surge: float = 0.0  # m/s² forward
    sway: float = 0.0  # m/s² to the left
    gear: int = 1
    revs: float = 0.0  # 1 is the limit
    shifting: float = 0.0  # seconds until the clutch is in
    before: Vec3 = (0.0, 0.0, 0.0)  # its x, z and heading at the start of the tick
    scraped: bool = False  # it has touched a barrier since its driver last steered


@dataclass
class Footing:
    """What a car stands on, and where on the road. The `CarPlugin` keeps it up to date."""

    grip: float = 1.0
    braking: float = 1.0
    looseness: float = 0.12
    drag: float = 0.0
    grounded: bool = True
    pitch: float = 0.0
    roll: float = 0.0
    on_road: bool = True
    wading: bool = False
    along: float = 0.0
    aside: float = 0.0


@dataclass
class Shifted:
    """Event: a car changed gear, up or down."""

    car: Entity
    up: bool


def clamp(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


def cornering(car: Car, handling: Handling, footing: Footing) -> float:
    """The most that the tyres can push sideways, in m/s²."""
    return handling.grip * footing.grip * (1 + _SLIDE_GRIP * abs(car.slide))


def turn_rate(car: Car, handling: Handling, footing: Footing) -> float:
    """How fast full lock bends the car's path, in rad/s."""
    speed = max(abs(car.speed), 3.0 * max(car.throttle, car.brake), 1e-6)  # power can pivot it off a wall
    return min(speed * handling.steering / _TIGHTEST, cornering(car, handling, footing) / speed)


@system(phase="drive")
def drive_cars(
    car: Car, handling: Handling, footing: Footing, body: Body, pose: Transform, entity: Entity, world: World, dt: float
) -> None:
    """Turn the controls into the car's heading and its Body's velocity."""
    car.before = pose.position[0], pose.position[2], car.heading
    _turn_wheel(car, handling, dt)
    if shift := _change_gear(car, handling, dt):
        world.emit(Shifted(entity, shift > 0))
    if car.held:
        body.velocity[::2] = 0.0
    elif footing.grounded:
        _hold_slide(car, handling, footing, dt)
        x, _, z = body.velocity.tolist()
        body.velocity[::2] = _roll(car, handling, footing, x, z, dt)
        _yaw(car, handling, footing, dt)
    else:
        car.yaw_rate += (0.5 * car.wheel - car.yaw_rate) * 4 * dt
    car.heading += car.yaw_rate * dt


def _change_gear(car: Car, handling: Handling, dt: float) -> int:
    """Returns the number of gears by which it went up."""
    share, gear = abs(car.speed) / handling.top_speed, car.gear
    if car.manual:
        gear = min(max(gear + car.shift, 1), len(GEARS))
    elif gear < len(GEARS) and share > 0.96 * GEARS[gear - 1]:
        gear += 1
    elif gear > 1 and share < 0.8 * GEARS[gear - 2]:
        gear -= 1
    if shift := gear - car.gear:
        car.gear, car.shifting = gear, _SHIFT_SECONDS
    car.shifting = max(car.shifting - dt, 0.0)
    revs = 0.85 * car.throttle if car.held else share / GEARS[gear - 1] + 0.15 * abs(car.slide) * car.throttle
    car.revs += (min(revs, 1.05) - car.revs) * 12 * dt
    return shift


def _turn_wheel(car: Car, handling: Handling, dt: float) -> None:
    """A key turns the wheel gradually, and it comes back faster than it goes."""
    car.scraped = car.scraped and not car.steer
    gap = clamp(car.steer, 1.0) - car.wheel
    car.wheel += clamp(gap, (9.0 if gap * car.wheel < 0 else 5.0 * handling.steering) * dt)


def _hold_slide(car: Car, handling: Handling, footing: Footing, dt: float) -> None:
    """The handbrake or hard power starts a slide. Throttle and lock hold it; opposite lock or lifting ends it."""
    wheel, slide = car.wheel, car.slide
    provoked = min(max(abs(wheel) - 0.35, 0.0) * 2.4, 1.0) * max(car.throttle, car.brake)
    power = math.copysign(provoked, wheel) * min(handling.oversteer * (0.55 + 2.2 * footing.looseness), 1.0)
    if car.speed < 7.0:
        goal, rate = 0.0, 4.0
    elif car.handbrake:
        goal, rate = clamp(2 * wheel, 1.0), 7.0
    elif wheel * slide < -0.02:
        goal, rate = power, 1.5 + 4.0 * abs(wheel)
    elif abs(power) > abs(slide):
        goal, rate = power, 2.2
    else:
        goal, rate = 0.0, 2.2 - 2.1 * car.throttle * min(0.45 + abs(wheel), 1.0)
    car.slide = slide + (goal - slide) * rate * dt


def _widest_slip(car: Car, footing: Footing) -> float:
    return footing.looseness + _SLIDE_ANGLE * abs(car.slide)


def _roll(car: Car, handling: Handling, footing: Footing, x: float, z: float, dt: float) -> tuple[float, float]:
    """The velocity after the tyres have bent it toward the nose, and the engine and brakes have had their say."""
    sin, cos = math3d.sin(car.heading), math3d.cos(car.heading)
    ahead, aside = -sin * x - cos * z, cos * x - sin * z
    way = -1.0 if ahead < 0 else 1.0
    speed, slip = math3d.hypot(ahead, aside), math3d.atan2(aside * way, abs(ahead))
    force = cornering(car, handling, footing) * clamp(slip / _widest_slip(car, footing), 1.0)
    slip -= clamp(force * dt / max(speed, 1e-6), abs(slip))
    scrub = force * math3d.sin(slip) * (_SCRUB if abs(slip) < 1.0 else 1.0)  # knocked broadside, it digs in

    push, resistance = _pedals(car, handling, footing, way * speed)
    slope = GRAVITY * 0.4 * math3d.sin(footing.pitch)
    free = way * speed + (push - slope) * dt
    after = free - clamp(free, (resistance + scrub) * dt)
    car.surge = (after - way * speed) / dt
    car.sway = force * way
    car.speed = after
    car.slip = slip
    return -after * math3d.sin(car.heading - slip), -after * math3d.cos(car.heading - slip)


def _pedals(car: Car, handling: Handling, footing: Footing, speed: float) -> tuple[float, float]:
    """The engine's push and the resistance to motion, in m/s²."""
    stop = handling.braking * footing.braking
    resistance = footing.drag * abs(speed) + 0.22 * stop * car.handbrake
    if speed > 0.3 and car.brake > 0:
        return 0.0, max(stop * car.brake, resistance)
    if speed < -0.3 and car.throttle > 0:
        return 0.0, max(stop * car.throttle, resistance)
    if car.brake > car.throttle:
        return -0.7 * handling.acceleration * car.brake * (1 + speed / _REVERSE_SPEED), resistance
    share = speed / handling.top_speed
    revs = share / GEARS[car.gear - 1]
    torque = 1.0 if car.gear == 1 else min(0.25 + 1.4 * revs, 1.0)  # too high a gear labours
    pull = _PULLS[car.gear - 1] * torque * (1 - share * share * share) * (0.4 if car.shifting or car.handbrake else 1.0)
    pull *= 1 - _SHARED * math3d.power(car.sway / cornering(car, handling, footing), 2)
    if revs >= 1:
        return 0.0, resistance + _ROLLING * revs * revs
    return handling.acceleration * car.throttle * pull, resistance + _ROLLING * (1 - car.throttle)


def _yaw(car: Car, handling: Handling, footing: Footing, dt: float) -> None:
    demand = car.wheel + 0.3 * car.slide * (1 - abs(car.wheel))  # a slide carries on with the wheel straight
    reversing = car.speed < -0.3 or (car.speed < 0.3 and car.brake > car.throttle)
    rate = demand * turn_rate(car, handling, footing) * (-1 if reversing else 1)
    wanted = _widest_slip(car, footing) * rate * abs(car.speed) / cornering(car, handling, footing)
    swing = _SWING * handling.steering * min(abs(car.speed) / 8, 1.0) * clamp(wanted - car.slip, 0.5)
    if car.scraped:
        swing = 0.0  # or its nose would follow the barrier round a bend by itself
    goal, side = rate + swing, math.copysign(1.0, car.slip)
    if car.speed > 7.0 and abs(car.slip) < 0.8:
        # Let go, and the path comes round to the nose. Only opposite lock swings the nose back to the path.
        goal = side * max(side * goal, -_SETTLE + 2.6 * min(side * car.wheel, 0.0))
    car.yaw_rate += (goal - car.yaw_rate) * min(dt / _YAW_LAG, 1.0)
