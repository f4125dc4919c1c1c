"""People: what they sell and buy, and their quests."""

from dataclasses import dataclass, field

from engine import World, math3d
from engine.collision import Slider
from engine.ecs import uncompiled
from engine.kits.tiles import on_map
from games.crawl.battle import GOOD, tell
from games.crawl.combat import Combatant, in_sight
from games.crawl.dice import modifier
from games.crawl.entries import Quest
from games.crawl.gear import suits
from games.crawl.hero import give
from games.crawl.inventory import Inventory
from games.crawl.rules import Rules
from games.crawl.spawning import Fixture, Hero

_EARSHOT = 2.0  # cells
_CHARM, _RESALE = 6, 35  # per cent off for each point of the charisma modifier, and of its price that an item fetches


@dataclass
class Quests:
    """A resource: by the person who gave it, whether each quest that was taken is done."""

    done: dict[str, bool] = field(default_factory=dict)


def quests(world: World) -> dict[str, bool]:
    return (world.find_resource(Quests) or Quests()).done


def within_earshot(world: World, rules: Rules) -> int | None:
    """The nearest person whom a living hero can talk to."""
    hero, people = world.first(Hero), everyone(world, rules)
    if not (people and world.has(hero, Slider)):
        return None
    at = on_map(world, hero)
    near = [(math3d.hypot(*(on_map(world, person) - at).tolist()), person) for person in people]
    return next((one for gap, one in sorted(near) if gap < _EARSHOT and in_sight(world, at, on_map(world, one))), None)


def stock(world: World, rules: Rules, person: str) -> list[str]:
    return [
        name for name in rules.people[person].sells if suits(rules, name, world.get(world.first(Hero), Combatant), 1)
    ]


def cost(world: World, rules: Rules, item: str) -> int:
    charm = modifier(world.get(world.first(Hero), Combatant).abilities["cha"])
    return max(rules.items[item].price * (100 - _CHARM * charm) // 100, 1)


def offers(world: World, rules: Rules) -> dict[str, int]:
    """What would be paid for each thing in the pack that can be spared."""
    pack = world.get(world.first(Hero), Inventory)
    spare = (name for name in rules.items if pack.spare(name))
    return {name: paid for name in spare if (paid := rules.items[name].price * _RESALE // 100)}


def progress(world: World, quest: Quest) -> int:
    """Monsters count from the adventure's start, so that none is used up before the quest is taken."""
    entity, hero = world.each(Hero)[0]
    if quest.slay:
        return min(hero.slain.get(quest.slay, 0), quest.count)
    if quest.use:
        return min(hero.used.get(quest.use, 0), quest.count)
    return min(world.get(entity, Inventory).count(quest.bring), quest.count)


def has_news(world: World, rules: Rules, person: str) -> bool:
    """Whether this one has a quest to give, or a reward."""
    quest = rules.people[person].quest
    if quest is None or quests(world).get(person):
        return False
    return person not in quests(world) or progress(world, quest) == quest.count


def everyone(world: World, rules: Rules) -> list[int]:
    """The people on this map."""
    rows = world.rows(Fixture)
    return world.ids[rows[rules.are(world.columns(Fixture).kind[rows], "person")]].tolist()


def told(world: World, rules: Rules, quest: Quest) -> str:
    """As "Slay: Rat, 3 of 8"."""
    if quest.slay:
        aim = f"Slay: {rules.monsters[quest.slay].label}"
    elif quest.use:
        aim = f"{'Light' if rules.role(quest.use) == 'cold' else 'Open'}: {rules.label(quest.use)}"
    else:
        aim = f"Bring: {rules.items[quest.bring].label}"
    return f"{aim}, {progress(world, quest)} of {quest.count}"


def _listener(world: World, rules: Rules) -> str:
    """The name of the person beside the hero, or ""."""
    entity = within_earshot(world, rules)
    return world.get(entity, Fixture).kind if entity else ""


@uncompiled
def buy(world: World, rules: Rules, item: str) -> None:
    """From the person beside the hero, if that one sells it and the hero can pay."""
    hero, person = world.first(Hero), _listener(world, rules)
    if not person or item not in stock(world, rules, person):
        return
    paid = cost(world, rules, item)
    if world.get(hero, Inventory).take("gold", paid):
        give(world, rules, item)
        tell(world, on_map(world, hero), "coin", "", f"Bought: {rules.items[item].label}, for {paid} gold")


@uncompiled
def sell(world: World, rules: Rules, item: str) -> None:
    """To the person beside the hero, if that one trades and it can be spared."""
    hero, person = world.first(Hero), _listener(world, rules)
    paid = offers(world, rules).get(item, 0)
    if person and rules.people[person].sells and paid:
        pack = world.get(hero, Inventory)
        pack.take(item)
        pack.add("gold", paid)
        tell(world, on_map(world, hero), "coin", "", f"Sold: {rules.items[item].label}, for {paid} gold")


@uncompiled
def take_quest(world: World, rules: Rules) -> None:
    person = _listener(world, rules)
    quest = rules.people[person].quest if person else None
    if quest and person not in quests(world):
        world.set_resource(Quests(quests(world) | {person: False}))
        tell(world, on_map(world, world.first(Hero)), "item", "", told(world, rules, quest))


@uncompiled
def finish_quest(world: World, rules: Rules) -> None:
    person = _listener(world, rules)
    quest = rules.people[person].quest if person else None
    is_under_way = quests(world).get(person) is False
    if not (quest and is_under_way and progress(world, quest) == quest.count):
        return
    entity, hero = world.each(Hero)[0]
    world.resource(Quests).done[person] = True
    hero.experience += quest.experience
    world.stats["quests_done"] += 1
    if quest.bring:
        world.get(entity, Inventory).take(quest.bring, quest.count)
    given = [rules.items[name].label for name in quest.reward if give(world, rules, name)]
    reward = ", ".join([f"{quest.experience} experience", *given])
    tell(world, on_map(world, entity), "chest", "Quest done", reward, GOOD)
