"""The dead rise against a hero who loiters, so that no corner of the dungeon is safe for ever."""

from dataclasses import dataclass

from engine import Entity, World, math3d, system
from engine.ai import Brain
from engine.collision import Slider
from engine.ecs import With, uncompiled
from engine.kits.combat import Health
from engine.kits.tiles import Journal, on_map
from games.crawl.battle import BAD, tell
from games.crawl.combat import Combatant
from games.crawl.entries import Challenge
from games.crawl.fixtures import answer_touches
from games.crawl.prowling import Prowler
from games.crawl.rules import Rules
from games.crawl.spawning import Hero, Risen, places_round, spawn_creature

WARNING, RISING = "The dead stir beneath you. Move on!", "The dead rise!"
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


@system(after=answer_touches)
def punish_loitering(hero: Hero, _: With[Slider], entity: Entity, world: World, dt: float, rules: Rules) -> None:
    """To move on, or to wound one of the map's own monsters, starts the count again. A newcomer is left in peace."""
    rule, vigil = rules.numbers.risen, world.find_resource(Vigil)
    x, y = on_map(world, entity).tolist()
    fighting = any(health.since_hit < dt for _, (_, health) in world.query(Prowler, Health, without=Risen))
    is_excused = fighting or hero.waiting
    if vigil is None or is_excused or vigil.map != hero.map or math3d.hypot(x - vigil.x, y - vigil.y) > rule.roam:
        world.set_resource(Vigil(hero.map, x, y, world.time))
        return
    overdue = world.time - vigil.since - (world.find_resource(Challenge) or Challenge()).patience
    if overdue >= -rule.warning and not vigil.warned:
        vigil.warned = True
        tell(world, (x, y), "notice", "Move on!", WARNING, BAD)
    if overdue >= vigil.bands * rule.every:
        vigil.bands += 1
        _raise(world, rules, entity, vigil.bands)


@uncompiled
def _raise(world: World, rules: Rules, hero: Entity, band: int) -> None:
    """The band's number is added to its size and its rolls. Those who are up already grow as strong."""
    Journal.write(world, RISING, BAD)
    for at in places_round(world, on_map(world, hero), _WALK)[: max(min(band + 1, _MOST - len(world.rows(Risen))), 0)]:
        entity = spawn_creature(world, rules, rules.numbers.risen.monster, at)
        world.add(entity, Risen(), Brain("notice"))
        world.get(entity, Prowler).prey = hero
        health = world.get(entity, Health)
        health.hull = health.max_hull = health.hull * band
        tell(world, at, "death")
    for _, (_, own) in world.query(Risen, Combatant):
        own.magic = band + world.get(hero, Combatant).level // 2
