"""Dirt and dents. They only show: what a crash does to a car's handling is the kit's `CarDamage`."""

from dataclasses import dataclass, replace

from engine import Model, Transform, Vec3, World, math3d, system
from engine.content import Material, Mesh, meshes, per_mesh, register_mesh
from engine.ecs import Events, rgba
from engine.kits.racing import Car, CarDamage, Country, Crashed, Footing, Weather
from engine.scene import Parent

_DIRTY_AFTER = 1600.0  # metres of the dustiest road
_OFF_ROAD, _IN_RAIN = 5.0, 0.6  # how many times as fast the verge soils a car; and what rain adds to a road's dustiness
_WASH = 0.5  # dirt lost in each second of wading
_DENT = 0.045  # for each m/s of a hit
_FLANK = 0.63  # metres from the car's middle line, beyond which a hit is on a side
_CLEAR_WITHIN = 6.5  # radii of a car; further off, its windows are solid, and it takes one draw
_CAKED, _MUD = 0.55, 0.4  # multiply the colour of dust when it lies on a car, dry and wet


@dataclass
class Wear:
    """On a car's shell, for its shader. Each number is from 0 to 1."""

    soil: Vec3 = (0.5, 0.5, 0.5)  # the dirt's colour
    dirt: float = 0.0
    nose: float = 0.0
    tail: float = 0.0
    left: float = 0.0
    right: float = 0.0


@per_mesh
def _wearable(mesh: Mesh) -> Mesh:
    paint = Material(
        shader="rally/shaders/bodywork.glsl",
        values=Wear,
        textures={"grime": "rally/surfaces/grime.png"},
        on_low="coarse",
    )
    glass = replace(paint, blend=True, uniforms={"glass": 1.0})
    near = [replace(part, material=glass if part.material.blend else paint) for part in mesh.parts]
    return Mesh(near, [Mesh([replace(part, material=paint) for part in mesh.parts])])


def wearable(mesh: str) -> str:
    """Register a copy of a car's mesh that shows its `Wear`, and return its name."""
    return register_mesh(f"{mesh} with wear", _wearable(meshes(mesh)))


def shell_of(world: World, car: int) -> int:
    """The first of its parts that has a Model."""
    return next(part for part, (link, _) in world.query(Parent, Model) if link.entity == car)


def fit_wear(world: World, car: int, country: Country, weather: Weather) -> None:
    """It starts clean, and its dirt will have the colour of the country's dust."""
    shell = shell_of(world, car)
    model = world.get(shell, Model)
    model.mesh = wearable(model.mesh)
    model.detail = _CLEAR_WITHIN
    surface = country.road if country.road.dustiness else country.verge
    shade = _MUD if weather.spray else _CAKED
    red, green, blue, _ = rgba(surface.dust_color)
    world.add(shell, Wear(soil=(red * shade, green * green * shade, blue * blue * shade)))  # browner than in the air


def show_damage(world: World, car: int) -> None:
    """Give a car the dents of the damage that it brings from earlier stages."""
    damage, shell = world.get(car, CarDamage), shell_of(world, car)
    if world.has(shell, Wear):
        wear = world.get(shell, Wear)
        wear.nose = min(2 * damage.engine, 1.0)
        wear.tail = min(2 * damage.brakes, 1.0)
        wear.left = wear.right = min(2 * damage.steering, 1.0)


def soiling(country: Country, weather: Weather) -> float:
    """The dirt that a car gathers in each metre of this road."""
    return (0.15 + country.road.dustiness + (_IN_RAIN if weather.spray else 0.0)) / _DIRTY_AFTER


@system(phase="animation")
def gather_dirt(wear: Wear, mount: Parent, world: World, dt: float, per_metre: float) -> None:
    car, footing = world.get(mount.entity, Car), world.get(mount.entity, Footing)
    if footing.wading:
        wear.dirt = max(wear.dirt - _WASH * dt, 0.0)
    elif footing.grounded:
        rate = per_metre if footing.on_road else per_metre * _OFF_ROAD
        wear.dirt = min(wear.dirt + rate * abs(car.speed) * dt * (1 + abs(car.slide)), 1.0)


@system(phase="animation")
def dent_panels(wear: Wear, mount: Parent, crashes: Events[Crashed], world: World) -> None:
    for crash in crashes:
        if mount.entity in (crash.car, crash.other):
            pose = world.get(mount.entity, Transform)
            x, _, z = math3d.unrotate(pose.rotation, crash.position - pose.position)
            depth = _DENT * crash.speed
            if x < -_FLANK:
                wear.left = min(wear.left + depth, 1.0)
            elif x > _FLANK:
                wear.right = min(wear.right + depth, 1.0)
            elif z < 0:
                wear.nose = min(wear.nose + depth, 1.0)
            else:
                wear.tail = min(wear.tail + depth, 1.0)
