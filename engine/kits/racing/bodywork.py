"""What is seen and heard of a car: a shell that leans, wheels that turn, lamps, and the engine's note."""

from dataclasses import dataclass, field, replace

import numpy as np

from engine import math3d
from engine.content import Positive
from engine.ecs import Color, Entity, Events, Vec3, World, system
from engine.kits.racing.car import GRAVITY, Car, Footing, Handling, clamp
from engine.kits.racing.suspension import WHEELS, Landed
from engine.kits.racing.weather import Weather
from engine.physics import Body
from engine.scene import AudioSource, BlobShadow, Light, MaybeSound, MeshName, Model, Parent, Sprite, Transform

WHEEL_RADIUS = 0.36
_SPRING, _DAMPER = 110.0, 11.0  # of the shell on its wheels: about 1.7 Hz, and one overshoot
_RED = "#ff2010"
_WARM = "#ffe9c0"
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
    head_lamp: Vec3 = (0.5, 0.66, -2.2)  # the right one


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
    beneath = Sprite("blob", (2.6, 4.8), "#00000098", facing="fixed")  # without it, a low sun leaves the car floating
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


def fit_headlights(world: World, car: int, kind: CarType, strength: float) -> None:
    """One light stands for both. It is above the car, since from the bumper's height it would only graze the road."""
    beam = Light(_WARM, intensity=strength, radius=85.0, cone=0.62, softness=0.75)
    world.spawn(Transform(), Parent(car, (0.0, 3.0, -0.5), math3d.euler(pitch=-0.2)), beam)
    for side in (-1, 1):
        place = Parent(car, np.multiply(kind.head_lamp, (side, 1, 1)))
        world.spawn(Transform(), place, Sprite("glow", 0.85, _WARM, 1.5, blend="add"))


@system(phase="animation", formerly="BodyworkSystem")
def spring_shells(
    shell: Shell, mount: Parent, hum: AudioSource, landings: Events[Landed], world: World, dt: float
) -> None:
    """Lean the shell on its wheels, and sound the engine."""
    if not world.has(mount.entity, Car):
        return
    car = world.get(mount.entity, Car)
    for landed in landings:
        if landed.car == mount.entity:
            shell.rate[2] -= min(0.35 * landed.speed, 2.2)
    is_grounded = world.get(mount.entity, Footing).grounded
    rest = (car.surge * 0.003, car.sway * -0.0048, 0.0) if is_grounded else (0.0, 0.0, 0.12)  # the wheels hang
    shell.rate += ((rest - shell.lean) * _SPRING - shell.rate * _DAMPER) * dt
    shell.lean += shell.rate * dt
    pitch, roll, mount.position[1] = shell.lean
    mount.rotation = math3d.euler(pitch=pitch, roll=roll)

    hum.pitch = shell.pitch * (0.55 + 1.15 * car.revs + 0.006 * abs(car.speed))
    hum.volume += (0.24 + (0.0 if car.shifting else 0.2 * car.throttle) - hum.volume) * 14 * dt


@system(phase="animation")
def turn_wheels(wheel: Wheel, mount: Parent, world: World, dt: float) -> None:
    if not world.has(mount.entity, Car):
        return
    car = world.get(mount.entity, Car)
    if wheel.steered or not car.handbrake:
        wheel.angle -= car.speed * dt / WHEEL_RADIUS
    lock = clamp(0.45 * car.wheel - 1.3 * car.slip * abs(car.slide), 0.6) if wheel.steered else 0.0
    mount.rotation = math3d.euler(lock, wheel.angle)


@system(phase="animation")
def light_brake_lights(lamp: BrakeLight, sprite: Sprite, world: World) -> None:
    if world.has(lamp.car, Car):
        car = world.get(lamp.car, Car)
        sprite.tint[3] = lamp.bright if car.brake > 0.05 or car.handbrake or car.held else lamp.dim
