"""The dead rise against a hero who loiters, so that no corner of the dungeon is safe for ever."""

from dataclasses import dataclass

import numpy as np

from engine import Array, math3d
from engine.ai import Brain
from engine.collision import Slider, Walls
from engine.kits.combat import Health
from engine.kits.tiles import Journal, on_map
from engine.navigation import FlowField
from games.crawl.battle import BAD, AftermathSystem, tell
from games.crawl.combat import Combatant
from games.crawl.prowling import Prowler
from games.crawl.rules import Challenge, Rule
from games.crawl.spawning import Hero, Risen, spawn_creature

WARNING, RISING = "The dead stir beneath you. Move on!", "The dead rise!"
_EVERY = 30  # ticks between looks
_WALK = 5.0  # cells from the hero at which they rise, if there is that much room
_MOST = 12  # at one time


@dataclass
class Vigil:
    """A resource: where and since when the hero has loitered, and what has come of it."""

    map: str
    x: float
    y: float
    since: float
    warned: bool = False
    bands: int = 0


class LoiterSystem(Rule, after=AftermathSystem):
    """To move on, or to wound one of the map's own monsters, starts the count again."""

    def process(self, dt: float) -> None:
        world, hero = self.world, self.world.first(Hero)
        if world.tick % _EVERY or not world.has(hero, Slider):
            return
        rule = self.rules.numbers.risen
        vigil = world.find_resource(Vigil)
        x, y = on_map(world, hero).tolist()
        here, natives = world.get(hero, Hero).map, world.rows(Prowler, Health, without=Risen)
        fighting = (world.columns(Health).since_hit[natives] < _EVERY * dt).any()
        if vigil is None or fighting or vigil.map != here or math3d.hypot(x - vigil.x, y - vigil.y) > rule.roam:
            world.set_resource(Vigil(here, x, y, world.time))
            return
        overdue = world.time - vigil.since - (world.find_resource(Challenge) or Challenge()).patience
        if overdue >= -rule.warning and not vigil.warned:
            vigil.warned = True
            tell(world, (x, y), "notice", "Move on!", WARNING, BAD)
        if overdue >= vigil.bands * rule.every:
            vigil.bands += 1
            self._raise(hero, vigil.bands)

    def _raise(self, hero: int, band: int) -> None:
        """The band's number is added to its size and its rolls. Those who are up already grow as strong."""
        world, level = self.world, self.world.get(hero, Combatant).level
        Journal.write(world, RISING, BAD)
        for at in self._graves(on_map(world, hero))[: min(band + 1, _MOST - len(world.rows(Risen)))]:
            entity = spawn_creature(world, self.rules, self.rules.numbers.risen.monster, at)
            world.add(entity, Risen(), Brain("notice"))
            world.get(entity, Prowler).prey = hero
            world.get(entity, Health).hull = world.get(entity, Health).max_hull = world.get(entity, Health).hull * band
            tell(world, at, "death")
        world.columns(Combatant).magic[world.rows(Risen, Combatant)] = band + level // 2

    def _graves(self, at: Array) -> Array:
        """The middles of the cells that can be walked to, in a random order, but for the nearest, which come last."""
        far = FlowField(~self.world.resource(Walls).solid, at, _WALK).distance
        cells = self.world.rng.permutation(np.argwhere(np.isfinite(far)))
        return cells[np.argsort(-np.minimum(far[tuple(cells.T)], _WALK - 2), kind="stable"), ::-1] + 0.5
