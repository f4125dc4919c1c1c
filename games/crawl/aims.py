"""What keeps a map's stairs sealed."""

from collections import Counter

from engine import World
from games.crawl.combat import Combatant
from games.crawl.rules import Rules
from games.crawl.spawning import Fixture


def tasks(world: World, rules: Rules) -> list[str]:
    """Those still to do, as "Light the beacons: 2 left"."""
    kinds = Counter(world.columns(Fixture).kind[world.rows(Fixture)].tolist())
    return [f"{task}: {kinds[kind]} left" for kind, task in rules.tasks.items() if kinds[kind]]


def master(world: World, rules: Rules) -> str:
    """The name of a boss that lives, or ""."""
    kinds = world.columns(Combatant).kind[world.rows(Combatant)].tolist()
    return next((rules.bosses[kind].label for kind in kinds if kind in rules.bosses), "")


def aim(world: World, rules: Rules) -> str:
    """What to do next, in a few words."""
    if left := tasks(world, rules):
        return left[0]
    boss = master(world, rules)
    return f"Slay {boss}" if boss else "Find the stairs down"
