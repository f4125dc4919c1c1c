"""What follows from a fight: the telling of each roll, loot, experience and levels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine import Array, Entity, Outcome, Transform, World, system
from engine.ai import Brain
from engine.collision import Slider
from engine.ecs import Events, Lifetime, uncompiled
from engine.kits.combat import Destroyed, Health
from engine.kits.tiles import Callout, Figure, Journal, above, on_map
from engine.scene import Cue, Sprite
from games.crawl.combat import Attacked, Combatant, Rolled, foes_in_sight
from games.crawl.dice import modifier, roll
from games.crawl.gear import treasure
from games.crawl.inventory import Inventory
from games.crawl.prowling import Prowler
from games.crawl.rules import Rules
from games.crawl.spawning import FLAT, Hero, Risen, spawn_creature, spawn_item

GOOD, BAD, GOLD, PLAIN = "#c4f0a8", "#ff8578", "#ffd66e", "#c9c2d4"
_DEAD = 7  # a figure's frame
_LYING = 10.0  # seconds for which a monster's corpse does


@dataclass
class Corpse:
    """It darkens at once and then fades away, so that it is never taken for a monster, nor one for it."""

    age: float = 0.0


@system
def decay(corpse: Corpse, sprite: Sprite, dt: float) -> None:
    corpse.age += dt
    darkened, left = min(corpse.age / 0.4, 1.0), min(max((_LYING - corpse.age) / 3, 0.0), 1.0)
    shade = 1 - 0.6 * darkened
    sprite.tint = shade, shade, shade, (1 - 0.4 * darkened) * left


def tell(
    world: World, at: Any, effect: str, word: str = "", line: str = "", color: str = GOLD, tint: Any = "white"
) -> None:
    """Answer an action with an effect, a word over the place and a line in the log."""
    world.emit(Cue(effect, above(at, 0.4), tint=tint))
    if word:
        Callout.spawn(world, word, color, above(at, 1.1), (0, 0, -3))
    if line:
        Journal.write(world, line, color)


def summary(world: World) -> list[tuple[str, str]]:
    hero, (minutes, seconds) = world.first(Hero), divmod(int(world.time), 60)
    lines = {"Level": world.get(hero, Combatant).level, "Monsters slain": world.stats["kills"]}
    lines |= {"Maps cleared": world.stats["maps_cleared"], "Quests done": world.stats["quests_done"]}
    lines |= {"Gold": world.get(hero, Inventory).count("gold")}
    return [*((label, str(value)) for label, value in lines.items()), ("Time", f"{minutes}:{seconds:02}")]


@system
def cry_out(brain: Brain, entity: Entity, world: World, rules: Rules) -> None:
    if brain.state == "notice" and brain.age == 0:
        tell(world, on_map(world, entity), "notice", "!", color=BAD)
        _introduce(world, rules, entity)


def _introduce(world: World, rules: Rules, entity: Entity) -> None:
    """Tell of a kind of monster when the first of it notices the hero."""
    hero, kind = world.get(world.first(Hero), Hero), world.get(entity, Combatant).kind
    if rules.breeds[kind].text and kind not in hero.met:
        hero.met = [*hero.met, kind]
        hero.last_met = world.time


@system(after=cry_out, formerly="AftermathSystem")
def settle_fights(
    attacked: Events[Attacked], rolls: Events[Rolled], deaths: Events[Destroyed], world: World, rules: Rules
) -> None:
    for event in attacked:
        if world.alive(event.entity):
            breed = rules.breeds[world.get(event.entity, Combatant).kind]
            if breed.summons and event.attack == breed.power:
                summon(world, rules, breed.summons, on_map(world, event.entity))
    for rolled in rolls:
        _narrate(world, rules, rolled)
    for death in deaths:
        _bury(world, rules, death.entity)


@uncompiled
def summon(world: World, rules: Rules, kind: str, at: Array) -> None:
    """None comes to a crowd. Since there is no end to them, they are worth nothing."""
    if len(foes_in_sight(world, 0, at, 12)) < 5:
        entity = spawn_creature(world, rules, kind, at)
        world.add(entity, Risen())
        world.get(entity, Prowler).prey = world.first(Hero)


def _narrate(world: World, rules: Rules, rolled: Rolled) -> None:
    blow = rolled.blow
    check = rolled.check
    damage = rolled.damage
    attack, victim = rules.attacks[blow.attack], rules.breeds[world.get(rolled.victim, Combatant).kind]
    color, effect = (PLAIN, "miss") if not damage else (BAD, "hurt") if blow.side else (GOOD, "hit")
    if attack.is_saved_against:
        line = f"{victim.label} {'saves against' if check.passed else 'takes'} {attack.label}: {attack.save.upper()}"
    else:
        verb, color = ("crits", GOLD) if check.natural == 20 else ("hits" if damage else "misses", color)
        line = f"{rules.breeds[blow.by].label if blow.by else attack.label} {verb} {victim.label}:"
    line += f" {check}" + (f", {damage} damage" if damage else "")
    word = str(damage or "miss")
    if rolled.foiled:
        word, line, color, effect = rolled.foiled, f"{line} ({rolled.foiled.lower()})", PLAIN, "miss"
    tell(world, on_map(world, rolled.victim), effect, word, line, color, victim.color)


def _bury(world: World, rules: Rules, entity: Entity) -> None:
    kind, is_hero = world.get(entity, Combatant).kind, world.has(entity, Hero)
    breed, corpse = rules.breeds[kind], rules.sheet.sprite(kind)
    hero, health = world.get(world.first(Hero), Hero), world.get(world.first(Hero), Health)
    x, y = on_map(world, entity)
    earned = 0 if world.has(entity, Risen) else breed.experience
    corpse.frame += _DEAD
    corpse.size = np.multiply(corpse.size, breed.scale)
    hero.experience += earned
    body = world.spawn(Transform((x, FLAT / 2, y)), corpse)
    if not is_hero:
        world.add(body, Corpse(), Lifetime(_LYING))
    line = f"{breed.label} falls" + (f": {earned} experience" if earned else "")
    tell(world, (x, y), "downfall" if breed.boss or is_hero else "death", "", line, tint=breed.color)
    if is_hero:
        world.remove(entity, Slider, Figure, Sprite)
        world.set_resource(world.find_resource(Outcome) or Outcome("Slain", lines=summary(world)))
    if is_hero or world.has(entity, Risen):
        return
    world.stats["kills"] += 1
    hero.slain[kind] = hero.slain.get(kind, 0) + 1
    if health.hull > 0:
        health.hull = min(health.hull + hero.leech, health.max_hull)
    drops = sorted(world.get(entity, Inventory).items) + [n for n, odds in breed.drops if world.rng.random() < odds]
    if breed.boss or world.rng.random() < rules.numbers.treasure[0]:
        drops.append(treasure(world, rules))
    for name in drops:
        spawn_item(world, rules, name, (x, y))


@system(after=settle_fights)
def gain_levels(hero: Hero, own: Combatant, health: Health, entity: Entity, world: World, rules: Rules) -> None:
    while health.hull > 0 and own.level <= sum(hero.experience >= step for step in rules.numbers.experience):
        gain = max(roll(world.rng, rules.heroes[own.kind].hit_die) + modifier(own.abilities["con"]), 1)
        own.level += 1
        health.max_hull += gain
        health.hull = health.max_hull
        word = f"Level {own.level}"
        tell(world, on_map(world, entity), "level", word, f"{word}: {gain} more hit points")
