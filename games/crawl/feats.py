"""The feat or spell that is chosen at each level."""

from engine import Actions, World
from engine.kits.combat import Health
from engine.kits.tiles import on_map
from games.crawl.battle import tell
from games.crawl.combat import Combatant
from games.crawl.gear import refit
from games.crawl.hero import HeroSystem, orders
from games.crawl.rules import Rule, Rules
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


class FeatSystem(Rule, phase="input", after=HeroSystem):
    """Answers the actions "learn:FEAT" and "ready:POWER"."""

    def process(self, dt: float) -> None:
        world, rules = self.world, self.rules
        for verb, what in orders(world.resource(Actions)):
            entity, hero = world.each(Hero)[0]
            own, health = world.get(entity, Combatant), world.get(entity, Health)
            if verb == "ready" and what in powers(world, rules):
                own.power = what
            elif verb == "learn" and health.hull > 0 and what in offered(world, rules):
                feat = rules.feats[what]
                hero.feats, own.power = [*hero.feats, what], feat.spell or own.power
                health.max_hull, health.hull = health.max_hull + feat.hit_points, health.hull + feat.hit_points
                refit(world, rules)
                tell(world, on_map(world, entity), "level", feat.label, f"Learnt: {feat.label}")
