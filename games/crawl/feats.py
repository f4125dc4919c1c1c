"""The feat or spell that is chosen at each level."""

from engine import World
from engine.ecs import uncompiled
from engine.kits.combat import Health
from engine.kits.tiles import on_map
from games.crawl.battle import tell
from games.crawl.combat import Combatant
from games.crawl.gear import refit
from games.crawl.rules import Rules
from games.crawl.spawning import Hero


def owed(world: World) -> int:
    """How many the hero has yet to choose."""
    entity, hero = world.each(Hero)[0]
    return max(world.get(entity, Combatant).level - 1 - len(hero.feats), 0)


def offered(world: World, rules: Rules) -> list[str]:
    entity, hero = world.each(Hero)[0]
    own, feats = world.get(entity, Combatant), rules.feats if owed(world) else {}
    return [
        name
        for name, feat in feats.items()
        if feat.user in ("", own.kind) and feat.level <= own.level and hero.feats.count(name) < feat.most
    ]


def powers(world: World, rules: Rules) -> list[str]:
    """The class's own, and each spell that has been learnt."""
    entity, hero = world.each(Hero)[0]
    spells = [rules.feats[name].spell for name in hero.feats]
    return [power for power in (rules.heroes[world.get(entity, Combatant).kind].power, *spells) if power]


@uncompiled
def make_ready(world: World, rules: Rules, power: str) -> None:
    """Nothing comes of one that the hero does not know."""
    if power in powers(world, rules):
        world.get(world.first(Hero), Combatant).power = power


@uncompiled
def learn(world: World, rules: Rules, name: str) -> None:
    """Nothing comes of one that is not on offer."""
    entity, hero = world.each(Hero)[0]
    own, health = world.get(entity, Combatant), world.get(entity, Health)
    if health.hull > 0 and name in offered(world, rules):
        feat = rules.feats[name]
        hero.feats = [*hero.feats, name]
        own.power = feat.spell or own.power
        health.max_hull += feat.hit_points
        health.hull += feat.hit_points
        refit(world, rules)
        tell(world, on_map(world, entity), "level", feat.label, f"Learnt: {feat.label}")
