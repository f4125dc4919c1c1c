"""What the hero's equipment and feats add up to, how one piece compares with another, and what treasure turns up."""

from dataclasses import fields

from engine import World
from engine.kits.combat import Energy, Health
from games.crawl.combat import Combatant
from games.crawl.dice import modifier
from games.crawl.entries import ABILITIES, Bonus, Breed, Item
from games.crawl.inventory import Inventory
from games.crawl.rules import Rules
from games.crawl.spawning import Hero

HIT_POINTS = 4  # at the first level, for each point of the constitution modifier
_WORDS = {
    "armour": "armour class {:+}", "magic": "all rolls {:+}", "damage": "damage {:+}", "haste": "attacks {:+}%",
    "speed": "walking {:+}%", "mana_rate": "mana {:+} a second", "leech": "hit points {:+} for each kill",
}  # fmt: skip


def edge(breed: Breed, abilities: dict[str, int], ability: str) -> int:
    """How much better a hero's modifier is than that of the class's usual score, which its numbers allow for."""
    return modifier(abilities[ability]) - modifier(breed.abilities[ABILITIES.index(ability)])


def shape_hero(world: World, rules: Rules, name: str, scores: list[int]) -> None:
    """Give a new hero its name, and any abilities in place of the class's."""
    entity, hero = world.each(Hero)[0]
    own = world.get(entity, Combatant)
    health = world.get(entity, Health)
    hero.name = name
    own.abilities |= dict(zip(ABILITIES, scores))
    health.hull = health.max_hull = max(
        health.hull + HIT_POINTS * edge(rules.heroes[own.kind], own.abilities, "con"), 1
    )
    refit(world, rules)


def refit(world: World, rules: Rules) -> None:
    """Work out the hero's numbers from its class, abilities, equipment and feats."""
    entity, hero = world.each(Hero)[0]
    own, worn = world.get(entity, Combatant), world.get(entity, Inventory).worn
    breed = rules.heroes[own.kind]
    total = Bonus.total([*(rules.items[name] for name in worn.values()), *(rules.feats[name] for name in hero.feats)])
    own.armour = breed.armour + edge(breed, own.abilities, "dex") + total.armour
    own.magic = total.magic
    own.damage = total.damage
    own.haste = total.haste
    hero.swiftness, hero.leech = total.speed, total.leech
    mana_rate = rules.numbers.mana_recharge + edge(breed, own.abilities, "wis") + total.mana_rate
    world.get(entity, Energy).recharge = max(mana_rate, 1)
    if "weapon" in worn:
        own.attack = rules.items[worn["weapon"]].attack or breed.attack
        world.add(own.weapon, rules.sprite(worn["weapon"]))


def gains(new: Bonus, old: Bonus | None = None) -> list[tuple[str, int]]:
    """Each number that differs, in words and as the difference."""
    changes = {f.name: getattr(new, f.name) - getattr(old or Bonus(), f.name) for f in fields(Bonus)}
    return [(_WORDS[name].format(change).capitalize(), change) for name, change in changes.items() if change]


def compared(rules: Rules, new: Item, old: Item | None) -> list[tuple[str, int]]:
    """What putting on one item in place of another would change. The sign says whether it is for the better."""
    lines = gains(new, old)
    if old and new.attack and old.attack and new.attack != old.attack:
        before, after = rules.attacks[old.attack], rules.attacks[new.attack]
        told = [attack.dice + (f" ×{attack.count}" if attack.count > 1 else "") for attack in (before, after)]
        lines.insert(0, (f"Dice {told[1]}, from {told[0]}", 1 if after.average > before.average else -1))
    return lines


def suits(rules: Rules, name: str, own: Combatant, levels_ahead: int = 0) -> bool:
    """Whether an item is for this class, and is found by this level."""
    return rules.items[name].user in ("", own.kind) and rules.items[name].level <= own.level + levels_ahead


def treasure(world: World, rules: Rules) -> str:
    """A piece of equipment with a quality, of the best make for its slot that is found at the hero's level."""
    own = world.get(world.first(Hero), Combatant)
    fitting = {name: item for name, item in rules.items.items() if "+" in name and suits(rules, name, own)}
    best = {item.slot: item.level for item in sorted(fitting.values(), key=lambda item: item.level)}
    found = [name for name, item in fitting.items() if item.level == best[item.slot]]
    return found[world.rng.integers(len(found))] if found else "gold"
