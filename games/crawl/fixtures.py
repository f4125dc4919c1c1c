"""Doors, chests, shrines, traps, stairs and items, which all answer to the hero's touch."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import Array, Entity, Outcome, Transform, World, system
from engine.collision import Slider, Walls
from engine.ecs import Events, uncompiled
from engine.kits.combat import Energy, Health
from engine.kits.tiles import Darkness, Journal, on_map
from engine.navigation import ChaserPlugin
from engine.scene import Sprite
from games.crawl import aims
from games.crawl.battle import BAD, PLAIN, gain_levels, summary, tell
from games.crawl.combat import Blow, fly_shots, is_exposed
from games.crawl.dice import roll
from games.crawl.dungeon import Dungeon
from games.crawl.entries import Furniture
from games.crawl.gear import treasure
from games.crawl.hero import give
from games.crawl.inventory import Inventory
from games.crawl.rules import Rules, listed
from games.crawl.spawning import Fixture, Hero
from games.crawl.torches import kindle
from games.crawl.travel import destination, journey, travel, visited
from games.crawl.tricks import ambushing

SEALED = "Sealed while its master lives"
_HEARD, _BESIDE, _ON = 8.0, 0.9, 0.55  # cells between middles, on each axis


@dataclass
class Touched:
    """Event: the hero is beside a fixture that is ready, and this far from the middle of its cell."""

    fixture: Entity
    gap: float


@dataclass
class Won:
    """Event: the hero has taken the campaign's last stairs."""


def trap_frames(rules: Rules) -> dict[str, int]:
    """The frame that shows each kind of trap as set. The next shows it sprung."""
    return {name: rules.sheet.gid(name) - 1 for name, kind in rules.furniture.items() if kind.role == "trap"}


@system(phase="drive", after=ChaserPlugin, before=fly_shots)
def work_traps(
    fixture: Fixture, sprite: Sprite, entity: Entity, world: World, dt: float, rules: Rules, frames: Mapping[str, int]
) -> None:
    """Spring and set the traps, in a wave across the map. They harm only the hero, and not in a dash."""
    if fixture.kind not in frames:
        return
    at, hero = on_map(world, entity), world.first(Hero)
    rest, sprung = rules.numbers.trap
    age, gap = (world.time + at[0] * 0.2) % (rest + sprung), np.abs(at - on_map(world, hero)).max()
    sprite.frame = frames[fixture.kind] + (1 if age < sprung else 0)
    if age < dt and gap < _HEARD and world.resource(Darkness).explored[int(at[1]), int(at[0])]:
        tell(world, at + (0, 0.3), rules.furniture[fixture.kind].effect)
    if age < sprung and gap < _ON and fixture.wait <= 0 and is_exposed(world, hero):
        world.emit(Blow(rules.furniture[fixture.kind].attack, side=1, skill=3, target=hero))
        fixture.wait = 1.0


def _middle(world: World, entity: Entity) -> Array:
    return np.floor(on_map(world, entity)) + 0.5


@system(after=gain_levels)
def feel_touches(fixture: Fixture, entity: Entity, world: World, dt: float) -> None:
    hero = world.first(Hero)
    gap = np.abs(_middle(world, entity) - on_map(world, hero)).max()
    fixture.wait -= dt
    if gap < _BESIDE and fixture.wait <= 0 and world.has(hero, Slider):
        world.emit(Touched(entity, float(gap)))
    elif gap >= _BESIDE and fixture.wait == math.inf:
        fixture.wait = 0.0


@system(after=feel_touches)
def answer_touches(touches: Events[Touched], world: World, rules: Rules, dungeon: Dungeon) -> None:
    for touch in touches:
        hero, entity = world.first(Hero), touch.fixture
        fixture, at = world.get(entity, Fixture), _middle(world, entity)
        if (kind := rules.furniture.get(fixture.kind)) is None:
            _receive(world, rules, fixture.kind, at)
            world.remove(entity, Transform)  # at once, or stairs taken in this tick would put it away with the map
            world.despawn(entity)
        elif kind.key and not world.get(hero, Inventory).count(kind.key):
            _refuse(world, fixture, f"Needs the {rules.items[kind.key].label.lower()}", at)
        elif kind.role == "cold" and world.get(hero, Hero).torch == 0:
            _refuse(world, fixture, "Needs a burning torch", at)
        elif kind.role == "cold":
            _count_use(world, entity)
            tell(world, at, kind.effect)
            kindle(world, rules, entity)
        elif kind.solid and kind.role not in ("person", "prop"):
            _count_use(world, entity)
            _open(world, rules, entity, kind, at)
        elif kind.role == "stairs" and touch.gap < _ON and world.get(hero, Hero).drift.any():  # not for a shove
            _descend(world, rules, dungeon, fixture, at)
            break


def _receive(world: World, rules: Rules, name: str, at: Array) -> None:
    item, count = rules.items[name], roll(world.rng, rules.items[name].found)
    if give(world, rules, name, count):
        line = f"{item.label}. " + ("Compare it in your pack." if "+" in name else item.text)
        if name == "gold":
            tell(world, at, "coin", f"{count} gold")
        else:
            tell(world, at, "item", item.label, line)


def _count_use(world: World, entity: Entity) -> None:
    """Count it for quests, and spring its ambush."""
    fixture, hero = world.get(entity, Fixture), world.get(world.first(Hero), Hero)
    hero.used[fixture.kind] = hero.used.get(fixture.kind, 0) + 1
    if fixture.wakes:
        x, y = on_map(world, world.first(Hero)).tolist()
        world.start(ambushing, x, y, listed(fixture.wakes), owner=entity)


def _refuse(world: World, fixture: Fixture, words: str, at: Array) -> None:
    fixture.wait = 1.5
    tell(world, at, "locked", words, words, PLAIN)


@uncompiled
def _open(world: World, rules: Rules, entity: Entity, kind: Furniture, at: Array) -> None:
    hero, fixture = world.first(Hero), world.get(entity, Fixture)
    cell = (int(at[1]), int(at[0]))
    opened = "door" if kind.role == "door" else fixture.kind
    world.add(entity, rules.sheet.sprite(f"{opened}_open"))
    tell(world, at, kind.effect, "Refreshed" if kind.role == "shrine" else "")
    if kind.role in ("door", "chest"):
        world.stats[f"{kind.role}s_opened"] += 1
    if kind.role in ("door", "pot"):
        world.resource(Walls).solid[cell] = world.resource(Darkness).opaque[cell] = False
    if kind.role == "shrine":
        world.get(hero, Health).hull, world.get(hero, Energy).level = world.get(hero, Health).max_hull, 100
    lucky = kind.role == "chest" and world.rng.random() < rules.numbers.treasure[1]
    for name in [*listed(fixture.holds), *([treasure(world, rules)] if lucky else [])]:
        _receive(world, rules, name, at)
    world.remove(entity, Fixture)


@uncompiled
def _descend(world: World, rules: Rules, dungeon: Dungeon, fixture: Fixture, at: Array) -> None:
    entity, hero = world.each(Hero)[0]
    campaign = dungeon.campaign
    if tasks := aims.tasks(world, rules):
        _refuse(world, fixture, f"Sealed. {tasks[0]}", at)
        return
    if aims.master(world, rules):
        _refuse(world, fixture, SEALED, at)
        return
    following = destination(world, campaign, hero.map, fixture.link)
    unseen = following if following and not visited(world, campaign, following) else ""
    if reason := dungeon.lost or dungeon.closed.get(unseen):
        _refuse(world, fixture, "The way on is closed", at)
        Journal.write(world, reason, BAD)
        Journal.write(world, "Save, mend the campaign, and load again.", PLAIN)
        return
    world.stats["maps_cleared"] += hero.map not in journey(world).left
    fixture.taken += 1
    tell(world, at, "stairs")
    if following:
        travel(world, rules, dungeon, following)
    else:
        world.stats["campaigns_won"] += 1
        world.emit(Won())
        world.remove(entity, Slider)
        score = None if dungeon.is_trial else world.get(entity, Inventory).count("gold") + hero.experience
        world.set_resource(Outcome("Victory", True, score, dungeon.table, lines=summary(world), delay=2))
