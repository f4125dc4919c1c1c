"""What is seen and heard of a car: a shell that leans, wheels that turn, lamps, and the engine's note."""

from dataclasses import dataclass, field, replace

import numpy as np

from engine import math3d
from engine.content import Positive
from engine.ecs import Color, Entity, System, Vec3, World, row_of
from engine.kernel import Array, kernel
from engine.kits.racing.car import GRAVITY, Car, Footing, Handling
from engine.kits.racing.suspension import WHEELS, Landed
from engine.kits.racing.weather import Weather
from engine.math3d import compiled as m
from engine.physics import Body
from engine.scene import AudioSource, BlobShadow, MaybeSound, MeshName, Model, Parent, Sprite, Transform

WHEEL_RADIUS = 0.36
_SPRING, _DAMPER = 110.0, 11.0  # of the shell on its wheels: about 1.7 Hz, and one overshoot
_UNTURNED = 0.0, 0.0, 0.0, 1.0
_RED = "#ff2010"
_LYING = math3d.euler(pitch=-np.pi / 2)  # turns a card face up


@dataclass
class CarType:
    """An entry in a catalogue of cars. Its meshes stand on y = 0, and the wheel's axle is X."""

    name: str
    mesh: MeshName
    wheel: MeshName
    about: str = ""
    color: Color = "#ffffff"  # stands for it on a map
    tail_lamp: Vec3 = (0.6, 0.7, 2.0)  # the right one
    sound: MaybeSound = ""
    pitch: Positive = 1.0
    handling: Handling = field(default_factory=Handling)


@dataclass
class Shell:
    """The sprung body of its parent car."""

    pitch: float = 1.0  # of its engine's note
    lean: Vec3 = (0.0, 0.0, 0.0)  # pitch, roll and lift
    rate: Vec3 = (0.0, 0.0, 0.0)


@dataclass
class Wheel:
    """A wheel of its parent car."""

    steered: bool = False
    angle: float = 0.0


@dataclass
class BrakeLight:
    """A Sprite whose opacity rises from `dim` to `bright` as `car` brakes."""

    car: Entity
    dim: float = 0.0
    bright: float = 1.0


def spawn_car(world: World, kind: CarType, weather: Weather, *components: object) -> int:
    """Spawn a car with all its parts, and these components too. `put_on_road` then gives it a place."""
    shadow = BlobShadow((1.7, 3.2), 0.9, grounded=True, opacity=0.4)
    car = world.spawn(Transform(), Body(gravity=GRAVITY), Car(), replace(kind.handling), Footing(), shadow, *components)
    beneath = Sprite("blob", (2.8, 5.2), "#00000098", facing="fixed")  # without it, a low sun leaves the car floating
    world.spawn(Transform(), Parent(car, (0.0, 0.05, 0.0), _LYING), beneath)
    shell = world.spawn(
        Transform(), Parent(car), Model(kind.mesh), Shell(kind.pitch), AudioSource(kind.sound, 0.0, reach=9.0)
    )
    for x, z in WHEELS:
        world.spawn(Transform(), Parent(car, (x, WHEEL_RADIUS, z)), Model(kind.wheel, far=150.0), Wheel(z < 0))
    dim = 0.45 if weather.view else 0.0
    for side in (-1, 1):
        x, y, z = np.multiply(kind.tail_lamp, (side, 1, 1))
        glow = Sprite("glow", 1.15, _RED, 1.5, blend="add")
        world.spawn(Transform(), Parent(shell, (x, y, z + 0.15)), glow, BrakeLight(car, dim))
        if weather.spray:
            streak = Sprite("glow", (1.1, 4.2), _RED, facing="fixed", blend="add")
            on_road = Parent(car, (x, 0.1, z + 0.9), _LYING)
            world.spawn(Transform(), on_road, streak, BrakeLight(car, 0.35, 0.85))
    return car


@kernel
def _lean_shells(
    rows: Array, cars: Array, lean: Array, rate: Array, position: Array, rotation: Array,
    surge: Array, sway: Array, grounded: Array, dt: float,
) -> None:  # fmt: skip
    for n, row in enumerate(rows):
        car = cars[n]
        rest = (surge[car] * 0.003, sway[car] * -0.0048, 0.0) if grounded[car] else (0.0, 0.0, 0.12)  # the wheels hang
        for axis in range(3):
            rate[row, axis] += ((rest[axis] - lean[row, axis]) * _SPRING - rate[row, axis] * _DAMPER) * dt
            lean[row, axis] += rate[row, axis] * dt
        position[row, 1] = lean[row, 2]
        m.put_quat(rotation, row, m.turn(m.turn(_UNTURNED, (0.0, 0.0, lean[row, 1])), (lean[row, 0], 0.0, 0.0)))


@kernel
def _sound_engines(
    rows: Array, cars: Array, tuning: Array, pitch: Array, volume: Array,
    revs: Array, speed: Array, throttle: Array, shifting: Array, dt: float,
) -> None:  # fmt: skip
    for n, row in enumerate(rows):
        car = cars[n]
        pitch[row] = tuning[row] * (0.55 + 1.15 * revs[car] + 0.006 * abs(speed[car]))
        volume[row] += (0.24 + 0.2 * throttle[car] * (shifting[car] == 0) - volume[row]) * 14 * dt


@kernel
def _turn_wheels(
    rows: Array, cars: Array, steered: Array, angle: Array, rotation: Array,
    speed: Array, handbrake: Array, wheel: Array, slip: Array, slide: Array, dt: float,
) -> None:  # fmt: skip
    for n, row in enumerate(rows):
        car = cars[n]
        if steered[row] or not handbrake[car]:
            angle[row] -= speed[car] * dt / WHEEL_RADIUS
        lock = min(max(0.45 * wheel[car] - 1.3 * slip[car] * abs(slide[car]), -0.6), 0.6) * steered[row]
        m.put_quat(rotation, row, m.turn(m.turn(_UNTURNED, (angle[row], 0.0, 0.0)), (0.0, lock, 0.0)))


@kernel
def _light_lamps(
    rows: Array, cars: Array, dim: Array, bright: Array, tint: Array, brake: Array, handbrake: Array, held: Array
) -> None:
    for n, row in enumerate(rows):
        tint[row, 3] = bright[row] if brake[cars[n]] > 0.05 or handbrake[cars[n]] or held[cars[n]] else dim[row]


class BodyworkSystem(System, phase="animation"):
    """Moves and lights the parts that `spawn_car` made."""

    def process(self, dt: float) -> None:
        world = self.world
        car = world.columns(Car)
        link = world.columns(Parent)
        shell = world.columns(Shell)
        hum = world.columns(AudioSource)
        rows, grounded = world.rows(Shell, Parent, AudioSource), world.columns(Footing).grounded
        for landed in world.events(Landed):
            shell.rate[rows[link.entity[rows] == landed.car], 2] -= min(0.35 * landed.speed, 2.2)
        cars = row_of(link.entity[rows])
        _lean_shells(
            rows, cars, shell.lean, shell.rate, link.position, link.rotation, car.surge, car.sway, grounded, dt
        )
        _sound_engines(
            rows, cars, shell.pitch, hum.pitch, hum.volume, car.revs, car.speed, car.throttle, car.shifting, dt
        )

        rows, wheel = world.rows(Wheel, Parent), world.columns(Wheel)
        motion = car.speed, car.handbrake, car.wheel, car.slip, car.slide
        _turn_wheels(rows, row_of(link.entity[rows]), wheel.steered, wheel.angle, link.rotation, *motion, dt)

        rows = world.rows(BrakeLight, Sprite)
        lamp = world.columns(BrakeLight)
        tint = world.columns(Sprite).tint
        _light_lamps(rows, row_of(lamp.car[rows]), lamp.dim, lamp.bright, tint, car.brake, car.handbrake, car.held)
