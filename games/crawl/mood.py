"""How things stand for the hero, for the music and the lessons."""

from engine import World
from engine.ai import Brain
from engine.ecs import code
from engine.kits.combat import Health
from engine.kits.tiles import TileMap, on_map
from games.crawl import people
from games.crawl.combat import Combatant, foes_in_sight
from games.crawl.inventory import Inventory
from games.crawl.rules import Rules
from games.crawl.spawning import Fixture, Hero

CALM, BATTLE = "crawl/dungeon.ogg", "crawl/battle.ogg"
_MOODS = {"wilds": "crawl/wilds.ogg", "night": "crawl/night.ogg"}  # by a map's property `mood`
AT_PEACE = code(""), code("rest"), code("wander")
_NEAR = 6.0  # cells


def _roused(world: World) -> list[int]:
    """The kind of each monster that is after the hero."""
    rows = world.rows(Brain, Combatant)
    states, kinds = world.columns(Brain).state[rows].tolist(), world.columns(Combatant).kind[rows].tolist()
    return [kind for state, kind in zip(states, kinds) if state not in AT_PEACE]


def music(world: World, rules: Rules) -> str:
    """One rat is not a battle."""
    roused = _roused(world)
    if len(roused) > 1 or rules.bosses.keys() & roused:
        return BATTLE
    return _MOODS.get(str(world.resource(TileMap).properties.get("mood")), CALM)


def lesson_fits(name: str, world: World, rules: Rules) -> bool:
    """None does while a boss fights."""
    hero = world.first(Hero)
    health, roused = world.get(hero, Health), _roused(world)
    if health.hull <= 0 or rules.bosses.keys() & roused:
        return False
    foes = len(foes_in_sight(world, 0, on_map(world, hero), _NEAR)) if roused else 0
    hurt = health.hull < health.max_hull / 2 and world.get(hero, Inventory).count("potion") > 0
    fits = {"move": not foes, "attack": foes > 0, "power": foes > 1, "drink": hurt}
    if name == "talk":
        person = people.within_earshot(world, rules)
        return not foes and person is not None and people.has_news(world, rules, world.get(person, Fixture).kind)
    return fits.get(name, not foes and world.stats["kills"] > 0)
