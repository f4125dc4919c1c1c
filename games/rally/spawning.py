"""The grid of a race, and the scenes behind the menus."""

from collections.abc import Callable

from engine import Camera, Color, Model, Transform, World
from engine.input import Players
from engine.kits.racing import (
    CAR_PARTS,
    Car,
    CarDamage,
    Director,
    Driver,
    Ghost,
    Race,
    Racer,
    damage_car,
    fit_headlights,
    fit_tyres,
    grid_place,
    put_on_road,
    spawn_car,
    spawn_course,
)
from engine.scene import AudioSource, Emitter, Light
from games.rally.championship import YOU, Progress
from games.rally.data import LONG_LATENESS, STAGE_LATENESS, Catalogue, Options
from games.rally.rival import Trained
from games.rally.rules import Lateness, Livery, Player
from games.rally.see_through import layers_of, spawn_twin
from games.rally.tag import Tagger
from games.rally.views import BONNET, View, set_view
from games.rally.wear import fit_wear, shell_of, show_damage

Scene = Callable[[World, Catalogue, Options], None]
_HEAD_START = 30.0  # metres, in tag
_PLAYER_COLORS = ("#ffffff", "#ff8ad8", "#7ad8ff", "#b6ff7a", "#ffa34a", "#b49aff", "#7affd8", "#fff27a")
_DIPPED = 0.25  # the strength of an opponent's headlights, so that a pack does not dazzle
_MENU_ROOM = -0.33  # the share of the view by which a backdrop's subject is moved to the right


def _car(world: World, data: Catalogue, options: Options, name: str, place: tuple[float, ...], *parts: object) -> int:
    kind = data.cars[name]
    car = spawn_car(world, kind, data.weather(options), Livery(kind.name, kind.color), *parts)
    fit_tyres(world, car)
    country, weather = data.course(options).country, data.weather(options)
    if options.wear:
        fit_wear(world, car, country, weather)
    if weather.night:
        fit_headlights(world, car, kind, country.headlights * (1.0 if world.has(car, Player) else _DIPPED))
    spawn_twin(world, car, kind.mesh)
    put_on_road(world, car, data.course(options), *place)
    return car


def spawn_camera(world: World, data: Catalogue, options: Options, *rig: object, seat: int = 0, seats: int = 1) -> int:
    weather = data.weather(options)
    far = min(1.75 * weather.view, 520.0) if weather.view else 520.0  # beyond that, the air hides everything
    lens = Camera(52.0 if seats == 1 else 36.0, 0.4, far, viewport=(0, seat / seats, 1, 1 / seats), order=seat)
    lens.layers = layers_of(seat)
    return world.spawn(Transform(), lens, AudioSource(weather.sound, 0.3 * (seat == 0)), *rig)


def spawn_race(world: World, data: Catalogue, options: Options) -> None:
    spawn_course(world, data.course(options), data.weather(options))
    world.set_resource(Race(options.laps))
    if not data.course(options).road.loop:
        world.set_resource(Lateness(LONG_LATENESS))
    if Players.of(world):
        _spawn_match(world, data, options)
    elif options.progress:
        _spawn_stage(world, data, options, options.progress)
    else:
        _spawn_single_race(world, data, options)


def _spare_cars(data: Catalogue, options: Options) -> list[str]:
    """Those that opponents drive."""
    return [name for name in data.cars if name not in (options.car, *data.championship.prizes)] or [options.car]


def _take_seat(world: World, options: Options, car: int, eye: int, split: bool = False) -> None:
    world.get(car, Car).manual = options.gears == "manual"
    set_view(world, eye, car, View(options.camera, options.mirror), split)


def _spawn_single_race(world: World, data: Catalogue, options: Options) -> None:
    road = data.course(options).road
    seats = len(options.cars)
    level = data.levels[options.difficulty]
    has_rival = options.mode == "arcade" and options.rival is not None
    opponents = data.opponents if options.mode == "arcade" and not has_rival else {}
    if has_rival:
        _car(world, data, options, options.car, grid_place(road, 0), Racer("Rival"), Trained())
    spare = world.rng.permutation(_spare_cars(data, options)).tolist() if opponents else []
    for slot, (name, driver) in enumerate(opponents.items()):
        place = grid_place(road, slot)
        _car(world, data, options, spare[slot % len(spare)], place, Racer(name), level.opponent(driver))
    for seat, name in enumerate(options.cars):
        along, aside = grid_place(road, 1 if has_rival else len(opponents))
        role: object = Racer(YOU if seats == 1 else f"Player {seat + 1}")
        if options.mode == "tag":
            role, along = Tagger(it=seat == 1), along + _HEAD_START * (seat == 0)
        car = _car(world, data, options, name, (along, -aside if seat else aside), Player(seat), role)
        _take_seat(world, options, car, spawn_camera(world, data, options, seat=seat, seats=seats), split=seats > 1)
        if options.mode == "trial":
            look = Model(data.cars[name].mesh, "#a0e0ff80", 0.35, visible=False, shadow=False)
            world.spawn(Transform(), look, Ghost(car, options.ghost))


def _paint(world: World, car: int, color: Color) -> None:
    world.get(car, Livery).color = color
    world.get(shell_of(world, car), Model).tint = color


def spawn_entrant(
    world: World, data: Catalogue, options: Options, name: str, place: tuple[float, ...], *parts: object
) -> int:
    """The car in which a rival or the player drives this stage. The player's is as the last service left it."""
    progress, level = options.progress, data.levels[options.difficulty]
    assert progress
    if rival := data.championship.rivals.get(name):
        model = rival.cars[progress.stage + 1 >= level.upgrade]
        car = _car(world, data, options, model, place, CarDamage(), *parts)
        if rival.paint and model == rival.cars[0]:
            _paint(world, car, rival.paint)
        return car
    car = _car(world, data, options, progress.car, place, CarDamage(frailty=level.frailty), *parts)
    world.get(car, Livery).color = _PLAYER_COLORS[0]
    for part in CAR_PARTS:
        damage_car(world, car, part, progress.harm(part))
    show_damage(world, car)
    return car


def _spawn_stage(world: World, data: Catalogue, options: Options, progress: Progress) -> None:
    championship, course = data.championship, data.course(options)
    level = data.levels[options.difficulty]
    world.set_resource(Lateness(STAGE_LATENESS))
    for slot, name in enumerate(championship.grid(progress)):
        smoke = Emitter("engine_smoke", 0.0, BONNET, far=90.0)
        seat = [Player()] if name == YOU else []
        car = spawn_entrant(world, data, options, name, grid_place(course.road, slot), Racer(name), smoke, *seat)
        if rival := championship.rivals.get(name):
            is_at_home = rival.is_at_home(course.track.country, options.weather)
            driver = championship.on_the_day(rival, progress.stage, world.rng.uniform(-1, 1), is_at_home=is_at_home)
            world.add(car, level.opponent(driver))
        else:
            _take_seat(world, options, car, spawn_camera(world, data, options))


def _spawn_match(world: World, data: Catalogue, options: Options) -> None:
    """Each player drives the car that they chose. In a race, opponents fill the grid up to its usual four."""
    course = data.course(options)
    names = Players.of(world)
    tag = options.mode == "tag"
    opponents = [] if tag else list(data.opponents.items())[len(names) - 1 :]
    spare, level = _spare_cars(data, options), data.levels[options.difficulty]
    for slot, (name, driver) in enumerate(opponents):
        place = grid_place(course.road, slot)
        _car(world, data, options, spare[slot % len(spare)], place, Racer(name), level.opponent(driver))
    for seat, name in enumerate(names.values()):
        it = tag and seat == len(names) - 1
        along, aside = grid_place(course.road, len(opponents) + seat)
        role = Tagger(it) if tag else Racer(name)
        kind = Players.choices(world, seat + 1).get("car", options.car)
        car = _car(world, data, options, kind, (along - _HEAD_START * it, aside), Player(seat), role)
        world.get(car, Livery).color = _PLAYER_COLORS[seat]
        eye = spawn_camera(world, data, options)
        lens, world.get(eye, AudioSource).volume = world.get(eye, Camera), 0.3 / len(names)
        lens.player, lens.layers = seat + 1, layers_of(seat)
        _take_seat(world, options, car, eye)


def spawn_parade(world: World, data: Catalogue, options: Options) -> None:
    """Every car that needs no unlocking, at speed and filmed by a director."""
    spawn_course(world, data.course(options), data.weather(options))
    world.set_resource(Race(start=0.0))
    names = [name for name in data.cars if name not in data.championship.prizes]
    along = data.course(options).road.start + 75
    cars = [
        _car(
            world, data, options, name, (along - 9 * slot, 2.0 - 4 * (slot % 2), 22.0), Driver(1.05 - 0.03 * slot, 0.8)
        )
        for slot, name in enumerate(names)
    ]
    spawn_camera(world, data, options, Director(cars[0], _MENU_ROOM))


def spawn_showroom(world: World, data: Catalogue, options: Options, seat: int) -> None:
    """A player's chosen car, waiting before the start line."""
    spawn_course(world, data.course(options), data.weather(options))
    world.set_resource(Race(start=float("inf")))
    place = data.course(options).road.start - 22, 0.0
    if options.progress:
        car = spawn_entrant(world, data, options, YOU, place)
    else:
        car = _car(world, data, options, options.cars[seat], place)
    eye = spawn_camera(world, data, options, Director(car, _MENU_ROOM, circling=0.3))
    if data.weather(options).night:
        world.add(eye, Light("#fff0d8", intensity=1.6, radius=30.0))
