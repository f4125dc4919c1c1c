"""Doors, chests, shrines, traps, stairs and items, which all answer to the hero's touch."""

from typing import Any

import numpy as np

from engine import Array, Outcome, Transform
from engine.collision import Slider, Walls
from engine.ecs import code
from engine.kernel import kernel
from engine.kits.combat import Energy, Health
from engine.kits.tiles import Darkness, Journal, on_map
from engine.scene import Sprite
from games.crawl.battle import BAD, PLAIN, AftermathSystem, summary, tell
from games.crawl.combat import Blow, Combatant, CombatSystem
from games.crawl.dice import roll
from games.crawl.dungeon import Dungeon
from games.crawl.gear import treasure
from games.crawl.hero import give
from games.crawl.inventory import Inventory
from games.crawl.rules import Furniture, Rule, Rules, listed
from games.crawl.spawning import Fixture, Hero
from games.crawl.travel import destination, journey, travel, visited

SEALED = "Sealed while its master lives"
_HEARD, _BESIDE, _ON = 8.0, 0.9, 0.55  # cells between middles, on each axis


@kernel(lean=True)
def _work_traps(rows: Array, columns: Any, trap: Any, timing: Any, hero: Any, dt: float, found: Array) -> int:
    """Show each trap of a kind as set or sprung. Lists those that spring near the hero or are sprung under it."""
    kinds, position, frames = columns
    kind, frame = trap
    time, rest, sprung = timing
    count = 0
    for row in rows:
        if kinds[row] == kind:
            age = (time + position[row, 0] * 0.2) % (rest + sprung)
            gap = max(abs(position[row, 0] - hero[0]), abs(position[row, 2] - hero[1]))
            frames[row] = frame + (age < sprung)
            springs, strikes = age < dt and gap < _HEARD, age < sprung and gap < _ON
            if springs or strikes:
                found[count, 0], found[count, 1], found[count, 2], count = row, springs, strikes, count + 1
    return count


class TrapSystem(Rule, phase="drive", before=CombatSystem):
    """Springs and sets the traps, in a wave across the map. They harm only the hero, and not in a dash."""

    def __init__(self, rules: Rules) -> None:
        traps = {name: kind for name, kind in rules.furniture.items() if kind.role == "trap"}
        self.rules, self._traps = rules, [((code(n), rules.sheet.gid(n) - 1), kind) for n, kind in traps.items()]

    def process(self, dt: float) -> None:
        world = self.world
        hero = self.world.first(Hero)
        rest, sprung = self.rules.numbers.trap
        rows = world.rows(Fixture)
        fixture = world.columns(Fixture)
        position = world.columns(Transform).position
        columns, timing = (fixture.kind, position, world.columns(Sprite).frame), (world.time, rest, sprung)
        at, found = tuple(on_map(world, hero).tolist()), np.empty((len(rows), 3), np.int64)
        for trap, kind in self._traps:
            for row, springs, strikes in found[: _work_traps(rows, columns, trap, timing, at, dt, found)].tolist():
                if springs and world.resource(Darkness).explored[int(position[row, 2]), int(position[row, 0])]:
                    tell(world, position[row, ::2] + (0, 0.3), kind.effect)
                if strikes and fixture.wait[row] <= 0 and world.has(hero, Slider) and world.get(hero, Slider).mask:
                    world.emit(Blow(kind.attack, side=1, skill=3, target=hero))
                    fixture.wait[row] = 1.0


@kernel(lean=True)
def _any_touched(rows: Array, wait: Array, position: Array, x: float, y: float, dt: float) -> bool:
    """Let each fixture's wait run down, and say whether one that is ready is beside a place."""
    touched = False
    for row in rows:
        wait[row] -= dt
        if max(abs(position[row, 0] // 1 + 0.5 - x), abs(position[row, 2] // 1 + 0.5 - y)) < _BESIDE:
            touched |= wait[row] <= 0
        elif wait[row] == np.inf:
            wait[row] = 0.0
    return touched


class FixtureSystem(Rule, after=AftermathSystem):
    def __init__(self, rules: Rules, dungeon: Dungeon) -> None:
        self.rules, self.dungeon = rules, dungeon

    def process(self, dt: float) -> None:
        world = self.world
        hero = self.world.first(Hero)
        rows = self.world.rows(Fixture)
        wait = world.columns(Fixture).wait
        position = world.columns(Transform).position
        at = on_map(world, hero)
        if not (_any_touched(rows, wait, position, at[0], at[1], dt) and world.has(hero, Slider)):
            return
        middles = np.floor(position[rows, ::2]) + 0.5
        gaps = np.abs(middles - at).max(axis=1)
        for n in np.flatnonzero((gaps < _BESIDE) & (wait[rows] <= 0)):
            fixture = world.get(entity := world.ids.item(rows[n]), Fixture)
            if (kind := self.rules.furniture.get(fixture.kind)) is None:
                self._receive(fixture.kind, middles[n])
                world.remove(entity, Transform)  # at once, or stairs taken in this tick would put it away with the map
                world.despawn(entity)
            elif kind.key and not world.get(hero, Inventory).count(kind.key):
                self._refuse(fixture, f"Needs the {self.rules.items[kind.key].label.lower()}", middles[n])
            elif kind.solid and kind.role != "person":
                self._open(hero, entity, fixture, kind, middles[n])
            elif kind.role == "stairs" and gaps[n] < _ON:
                self._descend(hero, fixture, middles[n])
                break

    def _receive(self, name: str, at: Array) -> None:
        item, count = self.rules.items[name], roll(self.world.rng, self.rules.items[name].found)
        if give(self.world, self.rules, name, count):
            line = f"{item.label}. " + ("Compare it in your pack." if "+" in name else item.text)
            words = ("coin", f"{count} gold") if name == "gold" else ("item", item.label, line)
            tell(self.world, at, *words)

    def _refuse(self, fixture: Fixture, words: str, at: Array) -> None:
        fixture.wait = 1.5
        tell(self.world, at, "locked", words, words, PLAIN)

    def _open(self, hero: int, entity: int, fixture: Fixture, kind: Furniture, at: Array) -> None:
        world = self.world
        cell = (int(at[1]), int(at[0]))
        opened = "door" if kind.role == "door" else fixture.kind
        world.add(entity, self.rules.sheet.sprite(f"{opened}_open"))
        tell(world, at, kind.effect, "Refreshed" if kind.role == "shrine" else "")
        if kind.role in ("door", "chest"):
            world.stats[f"{kind.role}s_opened"] += 1
        if kind.role in ("door", "pot"):
            world.resource(Walls).solid[cell] = world.resource(Darkness).opaque[cell] = False
        if kind.role == "shrine":
            world.get(hero, Health).hull, world.get(hero, Energy).level = world.get(hero, Health).max_hull, 100
        lucky = kind.role == "chest" and world.rng.random() < self.rules.numbers.treasure[1]
        for name in [*listed(fixture.holds), *([treasure(world, self.rules)] if lucky else [])]:
            self._receive(name, at)
        world.remove(entity, Fixture)

    def _descend(self, entity: int, fixture: Fixture, at: Array) -> None:
        world = self.world
        hero = self.world.get(entity, Hero)
        campaign = self.dungeon.campaign
        if any(self.rules.breeds[own.kind].boss for _, own in world.each(Combatant)):
            self._refuse(fixture, SEALED, at)
            return
        following = destination(world, campaign, hero.map, fixture.link)
        unseen = following if following and not visited(world, campaign, following) else ""
        if reason := self.dungeon.lost or self.dungeon.closed.get(unseen):
            self._refuse(fixture, "The way on is closed", at)
            Journal.write(world, reason, BAD)
            Journal.write(world, "Save, mend the campaign, and load again.", PLAIN)
            return
        world.stats["maps_cleared"] += hero.map not in journey(world).left
        fixture.taken += 1
        tell(world, at, "stairs")
        if following:
            travel(world, self.rules, campaign, following)
        else:
            world.stats["campaigns_won"] += 1
            world.remove(entity, Slider)
            score, delay = world.get(entity, Inventory).count("gold") + hero.experience, 8 if campaign.ending else 2
            world.set_resource(Outcome("Victory", True, score, self.dungeon.table, lines=summary(world), delay=delay))
