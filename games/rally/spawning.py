"""The grid of a race, and the scenes behind the menus."""

from collections.abc import Callable
from dataclasses import replace

from engine import Camera, Model, Transform, World
from engine.input import Players
from engine.kits.racing import (
    Car,
    Director,
    Driver,
    Ghost,
    Race,
    Racer,
    fit_tyres,
    grid_place,
    put_on_road,
    spawn_car,
    spawn_course,
)
from engine.scene import AudioSource
from games.rally.data import Catalogue, Options
from games.rally.rules import Livery, Player
from games.rally.tag import Tagger
from games.rally.views import set_view

Scene = Callable[[World, Catalogue, Options], None]
_HEAD_START = 30.0  # metres, in tag
_PLAYER_COLORS = ("#ffffff", "#ff8ad8", "#7ad8ff", "#b6ff7a", "#ffa34a", "#b49aff", "#7affd8", "#fff27a")
_MENU_ROOM = 0.29  # the share of the view by which a backdrop's subject is moved to the right


def _car(world: World, data: Catalogue, options: Options, name: str, place: tuple[float, ...], *parts: object) -> int:
    kind = data.cars[name]
    car = spawn_car(world, kind, data.weather(options), Livery(kind.name, kind.color), *parts)
    fit_tyres(world, car)
    put_on_road(world, car, data.course(options), *place)
    return car


def _camera(world: World, data: Catalogue, options: Options, *rig: object, seat: int = 0, seats: int = 1) -> int:
    weather = data.weather(options)
    far = min(2.3 * weather.view, 520.0) if weather.view else 520.0  # beyond that, the air hides everything
    lens = Camera(52.0 if seats == 1 else 36.0, 0.4, far, viewport=(0, seat / seats, 1, 1 / seats), order=seat)
    return world.spawn(Transform(), lens, AudioSource(weather.sound, 0.3 * (seat == 0)), *rig)


def spawn_race(world: World, data: Catalogue, options: Options) -> None:
    if Players.of(world):
        return _spawn_match(world, data, options)
    road, seats = data.course(options).road, len(options.cars)
    spawn_course(world, data.course(options), data.weather(options))
    world.set_resource(Race(options.laps))
    opponents = data.opponents if options.mode == "arcade" else {}
    spare = world.rng.permutation([name for name in data.cars if name != options.car] or [options.car]).tolist()
    for slot, (name, driver) in enumerate(opponents.items()):
        _car(world, data, options, spare[slot % len(spare)], grid_place(road, slot), Racer(name), replace(driver))
    for seat, name in enumerate(options.cars):
        along, aside = grid_place(road, len(opponents))
        role: object = Racer("You" if seats == 1 else f"Player {seat + 1}")
        if options.mode == "tag":
            role, along = Tagger(it=seat == 1), along + _HEAD_START * (seat == 0)
        car = _car(world, data, options, name, (along, -aside if seat else aside), Player(seat), role)
        world.get(car, Car).manual = options.gears == "manual"
        set_view(world, _camera(world, data, options, seat=seat, seats=seats), car, options.camera, split=seats > 1)
        if options.mode == "trial":
            look = Model(data.cars[name].mesh, "#a0e0ff80", 0.35, visible=False, shadow=False)
            world.spawn(Transform(), look, Ghost(car, options.ghost))
    return None


def _spawn_match(world: World, data: Catalogue, options: Options) -> None:
    """Over a network all drive the host's kind of car. In a race, opponents fill the grid up to its usual four."""
    course, names, tag = data.course(options), Players.of(world), options.mode == "tag"
    spawn_course(world, course, data.weather(options))
    world.set_resource(Race(options.laps))
    opponents = [] if tag else list(data.opponents.items())[len(names) - 1 :]
    spare = [name for name in data.cars if name != options.car] or [options.car]
    for slot, (name, driver) in enumerate(opponents):
        place = grid_place(course.road, slot)
        _car(world, data, options, spare[slot % len(spare)], place, Racer(name), replace(driver))
    for seat, name in enumerate(names.values()):
        it = tag and seat == len(names) - 1
        along, aside = grid_place(course.road, len(opponents) + seat)
        role = Tagger(it) if tag else Racer(name)
        car = _car(world, data, options, options.car, (along - _HEAD_START * it, aside), Player(seat), role)
        world.get(car, Car).manual, world.get(car, Livery).color = options.gears == "manual", _PLAYER_COLORS[seat]
        eye = _camera(world, data, options)
        world.get(eye, Camera).player, world.get(eye, AudioSource).volume = seat + 1, 0.3 / len(names)
        set_view(world, eye, car, options.camera, split=False)


def spawn_parade(world: World, data: Catalogue, options: Options) -> None:
    """Every car at speed, filmed by a director."""
    spawn_course(world, data.course(options), data.weather(options))
    world.set_resource(Race(start=0.0))
    cars = [
        _car(world, data, options, name, (75.0 - 9 * slot, 2.0 - 4 * (slot % 2), 22.0), Driver(1.05 - 0.03 * slot, 0.8))
        for slot, name in enumerate(data.cars)
    ]
    _camera(world, data, options, Director(cars[0], _MENU_ROOM))


def spawn_showroom(world: World, data: Catalogue, options: Options, seat: int) -> None:
    """A player's chosen car, waiting before the start line."""
    spawn_course(world, data.course(options), data.weather(options))
    world.set_resource(Race(start=float("inf")))
    car = _car(world, data, options, options.cars[seat], (-22.0, 0.0))
    _camera(world, data, options, Director(car, _MENU_ROOM, circling=0.3))
