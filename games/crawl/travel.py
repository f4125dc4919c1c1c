"""Going from map to map. One that is left is put away whole, and is as it was when the hero comes back."""

import copy
from dataclasses import dataclass, field

import numpy as np

from engine import Transform, World
from engine.ai import Brain
from engine.collision import Walls
from engine.ecs import NOBODY
from engine.kits.combat import Health
from engine.kits.tiles import Callout, Campaign, Darkness, ElasticCamera, Held, TileMap, on_map
from engine.navigation import Chaser
from games.crawl.bosses import Mark
from games.crawl.combat import Blow, Combatant
from games.crawl.dungeon import Dungeon
from games.crawl.inventory import Inventory
from games.crawl.prowling import Prowler
from games.crawl.rules import Rules
from games.crawl.spawning import Fixture, Hero, arrive, enter, surroundings

_GROUND = TileMap, Walls, Darkness  # the resources that belong to a map


@dataclass
class Journey:
    """A resource. A save from Centari 0.1.0 has none until its first stairs."""

    order: list[str] = field(default_factory=list)  # the campaign's maps, as they were listed at the last stairs
    left: dict[str, bytes] = field(default_factory=dict)  # for each map, a snapshot of a world with only that in it


@dataclass
class Departure:
    """A resource of a map that was left: where from, and the keys that the hero had for its gates."""

    cell: tuple[int, int]
    keys: dict[str, int]


@dataclass
class Arrived:
    """Event: the hero has taken stairs to another map."""


def journey(world: World) -> Journey:
    return world.find_resource(Journey) or world.set_resource(Journey())


def destination(world: World, campaign: Campaign, name: str, link: str) -> str | None:
    """Where stairs on a map lead, even if the campaign has lost that map since. None is the ending."""
    if here := campaign.named(name):
        return campaign.after(here, link)
    order = journey(world).order
    later = order[order.index(name) + 1 :] if name in order else list(campaign.maps)[int(world.stats["maps_cleared"]) :]
    return next(filter(None, map(campaign.named, [link, *later])), None)


def visited(world: World, campaign: Campaign, name: str) -> str | None:
    """The name under which a map was put away, if it was. Its file's ending may have changed since."""
    return next((old for old in journey(world).left if name in (old, campaign.named(old))), None)


def travel(world: World, rules: Rules, dungeon: Dungeon, name: str) -> None:
    """Put this map away, and go to another."""
    campaign, record, origin = dungeon.campaign, journey(world), world.each(Hero)[0][1].map
    record.order, record.left[origin] = list(campaign.maps), _put_away(world, rules)
    if (stored := visited(world, campaign, name)) is None:
        enter(world, rules, dungeon, name)
    else:
        _come_back(world, rules, campaign, name, origin, record.left[stored])
        record.left[name] = b""  # the world has it now
        if stored != name:
            del record.left[stored]
    world.emit(Arrived())


def _put_away(world: World, rules: Rules) -> bytes:
    hero, passing = world.first(Hero), (Blow, Callout, ElasticCamera, Mark)
    staying = [
        entity
        for entity in np.intersect1d(surroundings(world), world.entities(Transform, without=passing)).tolist()
        if not (world.has(entity, Health) and world.get(entity, Health).hull <= 0)
    ]
    store = World(max_entities=len(staying) + 1)
    pack = world.get(hero, Inventory)
    x, y = on_map(world, hero)
    _carry(world, store, staying)
    keys = {kind.key: pack.count(kind.key) for kind in rules.furniture.values() if pack.count(kind.key)}
    for key, count in keys.items():
        pack.take(key, count)
    store.set_resource(Departure((int(x), int(y)), keys))
    return store.snapshot()


def _come_back(world: World, rules: Rules, campaign: Campaign, name: str, origin: str, snapshot: bytes) -> None:
    """The hero stands on the stairs that lead to the map just left, or else on those by which this one was left."""
    store = World(max_entities=world.max_entities)
    store.restore(snapshot)
    departure = store.resource(Departure)
    world.despawn(surroundings(world))
    carried = _carry(store, world, store.entities().tolist())
    for key, count in departure.keys.items():
        world.get(world.first(Hero), Inventory).add(key, count)
    fixtures = {_cell(world, entity): world.get(entity, Fixture) for entity in carried if world.has(entity, Fixture)}
    stairs = {cell: fixture for cell, fixture in fixtures.items() if rules.role(fixture.kind) == "stairs"}
    back = (
        cell for cell in stairs if origin != name and destination(world, campaign, name, stairs[cell].link) == origin
    )
    if (cell := next(back, departure.cell)) in stairs:
        stairs[cell].wait, stairs[cell].taken = np.inf, stairs[cell].taken + 1
    arrive(world, rules, name, cell)


def _cell(world: World, entity: int) -> tuple[int, int]:
    x, y = on_map(world, entity)
    return int(x), int(y)


def _carry(source: World, target: World, entities: list[int]) -> list[int]:
    """Copy a map and some entities to another world, and return their ids there. The monsters forget their prey."""
    for resource in _GROUND:
        target.set_resource(copy.deepcopy(source.resource(resource)))
    ids = {
        old: target.spawn(*(copy.deepcopy(source.get(old, cls)) for cls in source.types_of(old))) for old in entities
    }
    for entity in ids.values():
        if target.has(entity, Held):
            target.get(entity, Held).holder = ids.get(target.get(entity, Held).holder, NOBODY)
        if target.has(entity, Prowler):
            target.get(entity, Combatant).weapon = ids.get(target.get(entity, Combatant).weapon, NOBODY)
            target.get(entity, Prowler).prey = NOBODY
            target.add(entity, Brain(), Chaser())
    return list(ids.values())
