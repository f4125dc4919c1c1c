"""What follows from a fight: the telling of each roll, loot, experience and levels."""

from dataclasses import dataclass
from typing import Any

from engine import Array, Outcome, Transform, World
from engine.ai import Brain
from engine.collision import Slider
from engine.ecs import Lifetime, code
from engine.kernel import kernel
from engine.kits.combat import Destroyed, Health
from engine.kits.tiles import Callout, Figure, Journal, above, on_map
from engine.scene import Cue, Sprite
from games.crawl.combat import Attacked, Combatant, Rolled, foes_in_sight
from games.crawl.dice import modifier, roll
from games.crawl.gear import treasure
from games.crawl.inventory import Inventory
from games.crawl.prowling import Prowler
from games.crawl.rules import Rule
from games.crawl.spawning import FLAT, Hero, Risen, spawn_creature, spawn_item

GOOD, BAD, GOLD, PLAIN = "#c4f0a8", "#ff8578", "#ffd66e", "#c9c2d4"
_DEAD = 7  # a figure's frame
_LYING = 10.0  # seconds for which a monster's corpse does


@dataclass
class Corpse:
    """It darkens at once and then fades away, so that it is never taken for a monster, nor one for it."""

    age: float = 0.0


@kernel(lean=True)
def _decay(rows: Array, age: Array, tint: Array, dt: float) -> None:
    for row in rows:
        age[row] += dt
        darkened, left = min(age[row] / 0.4, 1.0), min(max((_LYING - age[row]) / 3, 0.0), 1.0)
        tint[row, 0] = tint[row, 1] = tint[row, 2] = 1 - 0.6 * darkened
        tint[row, 3] = (1 - 0.4 * darkened) * left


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
    lines |= {"Maps cleared": world.stats["maps_cleared"], "Gold": world.get(hero, Inventory).count("gold")}
    return [*((label, str(value)) for label, value in lines.items()), ("Time", f"{minutes}:{seconds:02}")]


class AftermathSystem(Rule):
    def process(self, dt: float) -> None:
        world, (entity, hero) = self.world, self.world.each(Hero)[0]
        rows, brain = world.rows(Brain), world.columns(Brain)
        for monster in world.ids[rows[(brain.age[rows] == 0) & (brain.state[rows] == code("notice"))]].tolist():
            tell(world, on_map(world, monster), "notice", "!", color=BAD)
        for event in world.events(Attacked):
            if not world.alive(event.entity):
                continue
            breed, at = self.rules.breeds[world.get(event.entity, Combatant).kind], on_map(world, event.entity)
            if breed.summons and event.attack == breed.power and len(foes_in_sight(world, 0, at, 12)) < 5:
                world.get(spawn_creature(world, self.rules, breed.summons, at), Prowler).prey = entity
        for rolled in world.events(Rolled):
            self._narrate(rolled)
        for dead in world.events(Destroyed):
            self._bury(dead.entity, dead.entity == entity, hero)
        self._grow(entity, hero, world.get(entity, Combatant), world.get(entity, Health))
        _decay(world.rows(Corpse), world.columns(Corpse).age, world.columns(Sprite).tint, dt)

    def _narrate(self, rolled: Rolled) -> None:
        blow = rolled.blow
        check = rolled.check
        damage = rolled.damage
        breeds = self.rules.breeds
        attack, victim = self.rules.attacks[blow.attack], breeds[self.world.get(rolled.victim, Combatant).kind]
        color, effect = (PLAIN, "miss") if not damage else (BAD, "hurt") if blow.side else (GOOD, "hit")
        if attack.is_saved_against:
            line = (
                f"{victim.label} {'saves against' if check.passed else 'takes'} {attack.label}: {attack.save.upper()}"
            )
        else:
            verb, color = ("crits", GOLD) if check.natural == 20 else ("hits" if damage else "misses", color)
            line = f"{breeds[blow.by].label if blow.by else attack.label} {verb} {victim.label}:"
        line += f" {check}" + (f", {damage} damage" if damage else "")
        tell(self.world, on_map(self.world, rolled.victim), effect, str(damage or "miss"), line, color, victim.color)

    def _bury(self, entity: int, is_hero: bool, hero: Hero) -> None:
        world = self.world
        kind = self.world.get(entity, Combatant).kind
        x, y = on_map(self.world, entity)
        breed, corpse = self.rules.breeds[kind], self.rules.sheet.sprite(kind)
        earned = 0 if world.has(entity, Risen) else breed.experience
        corpse.frame, hero.experience = corpse.frame + _DEAD, hero.experience + earned
        world.spawn(Transform((x, FLAT / 2, y)), corpse, *([] if is_hero else [Corpse(), Lifetime(_LYING)]))
        line = f"{breed.label} falls" + (f": {earned} experience" if earned else "")
        tell(world, (x, y), "downfall" if breed.boss or is_hero else "death", "", line, tint=breed.color)
        if is_hero:
            world.remove(entity, Slider, Figure, Sprite)
            world.set_resource(world.find_resource(Outcome) or Outcome("Slain", lines=summary(world)))
        if is_hero or world.has(entity, Risen):
            return
        world.stats["kills"] += 1
        hero.slain[kind], health = hero.slain.get(kind, 0) + 1, world.get(world.first(Hero), Health)
        health.hull = min(health.hull + hero.leech * (health.hull > 0), health.max_hull)
        drops = sorted(world.get(entity, Inventory).items) + [n for n, odds in breed.drops if world.rng.random() < odds]
        if breed.boss or world.rng.random() < self.rules.numbers.treasure[0]:
            drops.append(treasure(world, self.rules))
        for name in drops:
            spawn_item(world, self.rules, name, (x, y))

    def _grow(self, entity: int, hero: Hero, own: Combatant, health: Health) -> None:
        while health.hull > 0 and own.level <= sum(hero.experience >= step for step in self.rules.numbers.experience):
            gain = max(roll(self.world.rng, self.rules.heroes[own.kind].hit_die) + modifier(own.abilities["con"]), 1)
            own.level = own.level + 1
            health.hull = health.max_hull + gain
            health.max_hull = health.max_hull + gain
            word = f"Level {own.level}"
            tell(self.world, on_map(self.world, entity), "level", word, f"{word}: {gain} more hit points")
