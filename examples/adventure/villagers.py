"""Small talk, chests, sheep and the smith's stall."""

from dataclasses import dataclass, field
from typing import NamedTuple

from engine import Entity, Model, Transform, Vec3, World, math3d, script, system
from engine.animation import Tween
from engine.ecs import Events
from engine.kits.combat import Health
from engine.navigation import NavAgent
from engine.scene import Cue
from engine.scripts import next_event, say

from .fighting import Fighter
from .heroes import Hero, reaching
from .quest import Chest, Story, Usable, Used, Wanted

MOST_HEARTS, MOST_POTIONS, KEEN = 8, 5, 1.5


class Ware(NamedTuple):
    title: str
    price: int
    words: str


WARES = {
    "potion": Ware("Red cordial", 6, "Fills all your hearts."),
    "heart": Ware("Hearty stew", 14, "One more heart, for good."),
    "blade": Ware("A keen edge", 24, "Your sword bites half as deep again."),
}


@dataclass
class Villager:
    """They say each of their lines in turn, when the story has nothing for them."""

    name: str
    lines: list[str] = field(default_factory=lambda: ["Good evening."])
    said: int = 0
    keeps_shop: bool = False


@dataclass
class Sheep:
    pasture: Entity


@dataclass
class Buy:
    ware: str
    player: int = 1


@dataclass
class LeaveShop:
    player: int = 1


def face(world: World, villager: int, place: Vec3) -> None:
    way = place - world.get(villager, Transform).position
    world.add(villager, Tween("Transform.rotation", math3d.euler(math3d.bearing(way)), seconds=0.3))


@script
async def chatting(world: World, villager: Villager, hero: Hero) -> None:
    villager.said += 1
    line = villager.lines[(villager.said - 1) % len(villager.lines)]
    if not villager.keeps_shop:
        await say(villager.name, line, player=hero.player)
    elif await say(villager.name, line, ["Show me your wares.", "Not now."], player=hero.player) == 0:
        await shopping(world, hero)


@script
async def shopping(world: World, hero: Hero) -> None:
    try:
        hero.is_shopping = True
        await next_event(LeaveShop, player=hero.player)
    finally:  # as when the other player opens the vault, and takes both along
        hero.is_shopping = False


@system(after=reaching)  # so that it comes before the story has answered
def answering(uses: Events[Used], story: Story, world: World) -> None:
    for use in uses:
        hero = world.get(use.hero, Hero)
        if world.has(use.entity, Chest) and world.has(use.entity, Usable):
            chest = world.get(use.entity, Chest)
            story.coins += chest.coins
            hero.potions = min(hero.potions + chest.potions, MOST_POTIONS)
            world.remove(use.entity, Usable)
            world.get(use.entity, Model).tint = (0.45, 0.45, 0.45, 1.0)
            world.emit(Cue("found", world.get(use.entity, Transform).position))
            world.stats["chests"] += 1
        elif world.has(use.entity, Villager):
            face(world, use.entity, world.get(use.hero, Transform).position)
            if not world.has(use.entity, Wanted) and not hero.talk.is_running(world):
                hero.talk = world.start(chatting, world.get(use.entity, Villager), hero)


def has_room_for(ware: str, hero: Hero, health: Health, fighter: Fighter) -> bool:
    if ware == "potion":
        return hero.potions < MOST_POTIONS
    if ware == "heart":
        return health.max_hull < MOST_HEARTS
    return ware == "blade" and fighter.damage < KEEN


@system
def trading(hero: Hero, health: Health, fighter: Fighter, purchases: Events[Buy], story: Story, world: World) -> None:
    for buy in purchases:
        if buy.player != hero.player or not hero.is_shopping or not has_room_for(buy.ware, hero, health, fighter):
            continue
        if story.coins >= WARES[buy.ware].price:
            story.coins -= WARES[buy.ware].price
            world.emit(Cue("coin"))
            if buy.ware == "potion":
                hero.potions += 1
            elif buy.ware == "heart":
                health.max_hull += 1
                health.hull = health.max_hull
            else:
                fighter.damage = KEEN


@system(phase="ai")
def grazing(sheep: Sheep, agent: NavAgent, world: World, dt: float) -> None:
    if world.rng.random() < dt / 7:
        offset = (world.rng.uniform(-6, 6), 0, world.rng.uniform(-6, 6))
        agent.goal = world.get(sheep.pasture, Transform).position + offset
