"""What the player asks of the hero from the menus, by actions such as "use:potion"."""

from engine import Actions, World, system
from engine.ecs import uncompiled
from games.crawl import feats, people
from games.crawl.combat import Combatant
from games.crawl.hero import control_hero, use
from games.crawl.rules import Rules
from games.crawl.spawning import Hero


@system(phase="input", before=control_hero)
def obey_orders(actions: Actions, world: World, rules: Rules) -> None:
    for action in sorted(actions.now):
        if (":" in action or action == "drink") and actions.pressed(action):
            _obey(world, rules, "use:potion" if action == "drink" else action)


@uncompiled
def _obey(world: World, rules: Rules, action: str) -> None:
    verb, _, what = action.partition(":")
    if verb == "pace" and what.isdecimal():
        world.get(world.first(Hero), Hero).pace = int(what)
    elif verb == "use" and what in rules.items:
        use(world, rules, what)
    elif verb == "ready" and what in feats.powers(world, rules):
        world.get(world.first(Hero), Combatant).power = what
    elif verb == "learn":
        feats.learn(world, rules, what)
    elif verb in ("buy", "sell", "quest"):
        people.deal(world, rules, verb, what)
