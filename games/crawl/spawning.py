"""Crawl's own components, and the filling of a world from a map."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine import Array, Entity, Transform, World, system
from engine.ai import Brain
from engine.collision import Slider, Walls
from engine.ecs import NOBODY, Name, Vec2
from engine.kits.combat import Energy, Health, Team
from engine.kits.tiles import Darkness, ElasticCamera, Explorer, Figure, Held, above, overhead_camera
from engine.navigation import Chaser, FlowField
from engine.scene import Emitter, Jumped, Light, Sprite
from games.crawl import locales
from games.crawl.combat import Combatant
from games.crawl.dice import roll
from games.crawl.dungeon import Dungeon
from games.crawl.entries import ABILITIES, Challenge
from games.crawl.inventory import Inventory
from games.crawl.prowling import Prowler
from games.crawl.rules import Rules, listed

FLAT = -0.2  # the height of what lies on the floor, under all that stands
_LIQUIDS = {"lava": (Light("#ff7030", 0.8, 3.6), "embers"), "water": (Light("#50b8e8", 0.5, 3.6), "glints")}


@dataclass
class Hero:
    map: Name = ""
    arrived: float = 0.0  # the time at which it came to that map
    pace: int = 100  # per cent
    experience: int = 0
    since_dash: float = 9.0
    dash: Vec2 = (0.0, 0.0)
    walking: bool = False  # to `goal`, where the player clicked
    goal: Vec2 = (0.0, 0.0)
    quarry: Entity = NOBODY  # the monster that they clicked
    name: Name = ""
    feats: list[str] = field(default_factory=list)
    slain: dict[str, int] = field(default_factory=dict)  # of each kind of monster
    swiftness: int = 0  # per cent, from equipment and feats
    leech: int = 0  # hit points for each kill
    waiting: bool = False  # it has yet to move on this map, so nothing happens to it
    torch: float = 1.0  # the share that is left
    brand: Entity = NOBODY  # that torch's picture
    drift: Vec2 = (0.0, 0.0)  # its own velocity of the last tick, without any shove
    used: dict[str, int] = field(default_factory=dict)  # of each kind of furniture
    met: list[str] = field(default_factory=list)  # the kinds of monster that it has been told of, in order
    last_met: float = 0.0  # the time of the last of those


@dataclass
class Fire:
    """A torch can be lit here."""


@dataclass
class Risen:
    """A monster that was summoned, or came for a hero who loitered. There is nothing to be had from killing it."""


@dataclass
class Fixture:
    """Furniture that does something, or an item on the floor."""

    kind: Name
    holds: Name = ""
    link: Name = ""
    wait: float = 0.0  # seconds until it answers a touch; for ever, for stairs that the hero has yet to step off
    taken: int = 0  # how often the hero has come or gone by these stairs
    wakes: Name = ""  # the monsters that come when it is used, with commas between


@system
def fit_sprites(sprite: Sprite, image: str, rows: int) -> None:
    """A sprite from a save knows the sheet as it was then. Pictures are only ever added at its end."""
    if sprite.image == image:
        sprite.sheet[1] = rows


def places_round(world: World, at: Any, walk: float) -> Array:
    """The middles of the cells within a walk, in a random order, but for the nearest, which come last."""
    far = FlowField(~world.resource(Walls).solid, at, walk).distance
    cells = world.rng.permutation(np.argwhere(np.isfinite(far)))
    return cells[np.argsort(-np.minimum(far[tuple(cells.T)], 0.6 * walk), kind="stable"), ::-1] + 0.5


def places_of(world: World, rules: Rules, role: str) -> Array:
    """Where the fixtures with a role are, or the items on the floor."""
    rows = world.rows(Fixture)
    return world.columns(Transform).position[rows[rules.are(world.columns(Fixture).kind[rows], role)], ::2]


def spawn_creature(world: World, rules: Rules, kind: str, at: Any, holds: str = "") -> int:
    breed = rules.breeds[kind]
    is_hero = kind in rules.heroes
    look = rules.sheet.sprite(kind)
    look.size = np.multiply(look.size, breed.scale)
    life, place = max(roll(world.rng, breed.hit_points), 1), (at[0], 0, at[1])
    own = Combatant(kind, dict(zip(ABILITIES, breed.abilities)), breed.level, breed.armour, breed.attack, breed.power)
    own.guards, own.shrouded = breed.guards, breed.shrouded
    if is_hero:
        own.recoil = 3
    elif breed.boss or not breed.speed:
        own.recoil = 0
    pack = Inventory(dict.fromkeys(listed(holds), 1))
    if not is_hero and (challenge := world.find_resource(Challenge)):
        life, own.damage = max(round(life * challenge.hit_points), 1), int(challenge.damage * breed.level)
        own.magic, own.haste = challenge.magic, challenge.haste
    entity = world.spawn(
        Transform(place), look, Figure(look.frame), Slider(breed.size), own, pack, Team(int(not is_hero))
    )
    world.add(entity, Health(life, life, remains=is_hero))
    if breed.boss and not breed.shrouded:
        world.add(entity, Light(breed.color, 1.0, 6))
    if is_hero:
        world.add(entity, Hero(), Energy(recharge=rules.numbers.mana_recharge), Explorer(15), Light("#ffe0b8", 0.6, 7))
    else:
        prowler = Prowler(NOBODY, breed.speed, breed.sight, rules.attacks[breed.attack].reach, breed.flees)
        prowler.lurks = breed.lurks
        world.add(entity, Brain(), Chaser(), prowler)
    if breed.weapon:
        own.weapon = world.spawn(Transform(place), rules.sheet.sprite(breed.weapon), Held(entity))
    return entity


def spawn_item(world: World, rules: Rules, name: str, at: Any) -> None:
    item = world.spawn(Transform((at[0], 0, at[1])), rules.sprite(name), Fixture(name, wait=0.4))
    world.add(item, Light("#ffe8a0", 0.6, 1.8), Emitter("glints"))


def _spawn_furniture(world: World, rules: Rules, name: str, at: Any, given: dict[str, Any]) -> None:
    kind = rules.furniture[name]
    x, y = at
    look = rules.sheet.sprite(name)
    look.start = -0.37 * x
    entity = world.spawn(Transform((x, FLAT * (kind.role != "prop" and not kind.solid), y + 0.3 * kind.solid)), look)
    world.resource(Walls).solid[int(y), int(x)] |= kind.solid
    world.resource(Darkness).opaque[int(y), int(x)] |= kind.role == "door"
    if kind.role not in ("prop", "start"):
        holds, link = str(given.get("holds", kind.holds)), str(given.get("to", ""))
        world.add(entity, Fixture(name, holds, link, wakes=str(given.get("wakes", ""))))
    if kind.radius:
        in_front = 0.8 if kind.on_wall or kind.role == "door" else 0.0
        light = world.spawn(Transform((x, 0, y + in_front)), Light(kind.light, 1.25, kind.radius))
        if kind.is_fire:
            world.add(light, Fire())
    if kind.emitter:
        world.spawn(Transform(above(at, 0.6)), Emitter(kind.emitter, tint=kind.light, far=22))


def surroundings(world: World) -> Array:
    """Every entity but the hero and the weapon in its hand."""
    hero = world.first(Hero)
    return np.setdiff1d(world.entities(), (hero, world.get(hero, Combatant).weapon))


def enter(world: World, rules: Rules, dungeon: Dungeon, name: str, cell: tuple[int, int] | None = None) -> None:
    """Put the hero on a map as it was drawn, at its start unless a cell is given, in place of all else."""
    source, ground = dungeon.campaign.maps[name], dungeon.ground(name)
    world.despawn(surroundings(world))
    ground.lay(world)
    for found in (found for found in source.objects if found.kind):
        column, row = found.cell
        at = column + 0.5, row + 0.5
        if found.kind in rules.monsters:
            spawn_creature(world, rules, found.kind, at, str(found.properties.get("holds", "")))
        elif found.kind in rules.items:
            spawn_item(world, rules, found.kind, at)
        else:
            _spawn_furniture(world, rules, found.kind, at, found.properties)
    for kind, (light, effect) in _LIQUIDS.items():
        for place in ground.glows[kind]:
            world.spawn(Transform(above(place)), replace(light), Emitter(effect, far=22, tint=light.color))
    arrive(world, rules, name, cell or next(found.cell for found in source.objects if found.kind == "start"))


def arrive(world: World, rules: Rules, name: str, cell: tuple[int, int]) -> None:
    """Stand the hero on a cell of the map that the world now has, under a new camera."""
    (entity, hero), (x, y) = world.each(Hero)[0], np.add(cell, 0.5)
    world.get(entity, Transform).position = (x, 0, y)
    hero.map = name
    hero.arrived = world.time
    hero.waiting, hero.torch, hero.drift = True, 1.0, (0.0, 0.0)
    locales.survey(world)
    hero.walking, hero.quarry = False, NOBODY
    world.resource(Darkness).explore((x, y), world.get(entity, Explorer).reach)
    camera = world.get(overhead_camera(world, rules.numbers.view, (x, y), entity), ElasticCamera)
    camera.framing = 0.5
    camera.lag = 0.22
    camera.offset = (0, -0.2)
    world.emit(Jumped(entity))
