"""What the player asks of the hero from the menus. Any values may arrive in a command, so each is checked."""

from dataclasses import dataclass

from engine import Actions, World, system
from engine.ecs import Events, uncompiled
from games.crawl import feats, people
from games.crawl.hero import control_hero, use
from games.crawl.rules import Rules
from games.crawl.spawning import Hero


@dataclass
class Use:
    """Drink an item, or put it on."""

    item: str


@dataclass
class Buy:
    item: str


@dataclass
class Sell:
    item: str


@dataclass
class TakeQuest:
    """That of the person beside the hero."""


@dataclass
class FinishQuest:
    """That of the person beside the hero."""


@dataclass
class Learn:
    feat: str


@dataclass
class Ready:
    """Make a spell that is known, or the class's own power, the one in use."""

    power: str


COMMANDS = [Use, Buy, Sell, TakeQuest, FinishQuest, Learn, Ready]

# The replays of releases 0.1 and 0.2 hold these commands as actions, such as "use:potion".
_RECORDED_VERBS = {"use": Use, "buy": Buy, "sell": Sell, "learn": Learn, "ready": Ready}
_RECORDED_ACTIONS = {"quest:take": TakeQuest, "quest:finish": FinishQuest}


@system(phase="input")
def read_orders(actions: Actions, world: World) -> None:
    """Those that come as actions: the key for a potion, the walking speed, and what a replay holds."""
    if actions.pressed("drink"):
        world.emit(Use("potion"))
    if any(":" in action for action in actions.now):
        for action in sorted(actions.now):
            if ":" in action and actions.pressed(action):
                _read_order(world, action)


@uncompiled
def _read_order(world: World, action: str) -> None:
    verb, _, what = action.partition(":")
    if verb == "pace" and what.isdecimal():
        world.get(world.first(Hero), Hero).pace = int(what)
    elif verb in _RECORDED_VERBS:
        world.emit(_RECORDED_VERBS[verb](what))
    elif action in _RECORDED_ACTIONS:
        world.emit(_RECORDED_ACTIONS[action]())


@system(phase="input", after=read_orders)
def choose_feats(learnt: Events[Learn], readied: Events[Ready], world: World, rules: Rules) -> None:
    for learn in learnt:
        feats.learn(world, rules, learn.feat)
    for ready in readied:
        feats.make_ready(world, rules, ready.power)


@system(phase="input", after=choose_feats)
def deal_with_people(
    purchases: Events[Buy],
    sales: Events[Sell],
    taken: Events[TakeQuest],
    finished: Events[FinishQuest],
    world: World,
    rules: Rules,
) -> None:
    for purchase in purchases:
        people.buy(world, rules, purchase.item)
    for sale in sales:
        people.sell(world, rules, sale.item)
    if taken:
        people.take_quest(world, rules)
    if finished:
        people.finish_quest(world, rules)


@system(phase="input", after=deal_with_people, before=control_hero)
def use_items(uses: Events[Use], world: World, rules: Rules) -> None:
    for asked in uses:
        if asked.item in rules.items:
            use(world, rules, asked.item)
