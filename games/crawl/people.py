"""People: what they sell and buy, and their quests."""

from dataclasses import dataclass, field

from engine import World, math3d
from engine.collision import Slider
from engine.kits.tiles import on_map
from games.crawl.battle import GOOD, tell
from games.crawl.combat import Combatant, in_sight
from games.crawl.dice import modifier
from games.crawl.gear import suits
from games.crawl.hero import give
from games.crawl.inventory import Inventory
from games.crawl.rules import Quest, Rules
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
    hero, rows = world.first(Hero), world.rows(Fixture)
    people = world.ids[rows[rules.are(world.columns(Fixture).kind[rows], "person")]].tolist()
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
    spare = (name for name in rules.items if pack.count(name) > (name in pack.worn.values()))
    return {name: paid for name in spare if (paid := rules.items[name].price * _RESALE // 100)}


def progress(world: World, quest: Quest) -> int:
    """Monsters count from the adventure's start, so that none is used up before the quest is taken."""
    entity, hero = world.each(Hero)[0]
    return min(
        hero.slain.get(quest.slay, 0) if quest.slay else world.get(entity, Inventory).count(quest.bring), quest.count
    )


def told(world: World, rules: Rules, quest: Quest) -> str:
    """As "Slay: Rat, 3 of 8"."""
    aim = f"Slay: {rules.monsters[quest.slay].label}" if quest.slay else f"Bring: {rules.items[quest.bring].label}"
    return f"{aim}, {progress(world, quest)} of {quest.count}"


def deal(world: World, rules: Rules, verb: str, what: str) -> None:
    """Buy or sell an item, or "take" or "finish" a quest, if the hero is beside a person."""
    if entity := within_earshot(world, rules):
        name = world.get(entity, Fixture).kind
        if verb == "quest" and (quest := rules.people[name].quest):
            _quest(world, rules, name, quest, what)
        elif rules.people[name].sells:
            _trade(world, rules, name, verb, what)


def _trade(world: World, rules: Rules, person: str, verb: str, item: str) -> None:
    hero = world.first(Hero)
    pack, at = world.get(hero, Inventory), on_map(world, hero)
    if verb == "buy" and item in stock(world, rules, person) and pack.take("gold", paid := cost(world, rules, item)):
        give(world, rules, item)
        tell(world, at, "coin", "", f"Bought: {rules.items[item].label}, for {paid} gold")
    elif verb == "sell" and (paid := offers(world, rules).get(item, 0)):
        pack.take(item)
        pack.add("gold", paid)
        tell(world, at, "coin", "", f"Sold: {rules.items[item].label}, for {paid} gold")


def _quest(world: World, rules: Rules, person: str, quest: Quest, step: str) -> None:
    entity, hero = world.each(Hero)[0]
    done, at = (world.find_resource(Quests) or world.set_resource(Quests())).done, on_map(world, entity)
    if step == "take" and person not in done:
        done[person] = False
        tell(world, at, "item", "", told(world, rules, quest))
    elif step == "finish" and done.get(person) is False and progress(world, quest) == quest.count:
        done[person], hero.experience = True, hero.experience + quest.experience
        world.stats["quests_done"] += 1
        if quest.bring:
            world.get(entity, Inventory).take(quest.bring, quest.count)
        given = [rules.items[name].label for name in quest.reward if give(world, rules, name)]
        tell(world, at, "chest", "Quest done", ", ".join([f"{quest.experience} experience", *given]), GOOD)
