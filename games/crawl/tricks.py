"""What monsters do besides striking: they mend, blink, call, snuff, split, burst and lie in ambush."""

from dataclasses import dataclass

from engine import Array, Entity, Transform, World, script, system
from engine.ai import Brain
from engine.collision import Slider
from engine.ecs import Events, Lifetime, Name, Vec2, uncompiled
from engine.kits.combat import Destroyed, Health
from engine.kits.tiles import Journal, above, on_map
from engine.math3d import length
from engine.scene import Cue, Jumped, Sprite
from engine.scripts import wait
from games.crawl.attacks import Attack
from games.crawl.battle import BAD, GOOD, cry_out, settle_fights, summon, tell
from games.crawl.bosses import Mark, lay_mark
from games.crawl.combat import Attacked, Combatant, blow_by, foes_in_sight
from games.crawl.dice import roll
from games.crawl.prowling import Prowler
from games.crawl.rules import Rules
from games.crawl.spawning import FLAT, Hero, places_round, spawn_creature
from games.crawl.torches import dim_torch, snuff_braziers

AMBUSH = "Something has heard you"
_WARNING = 1.3  # seconds for which the places of an ambush are marked
_BEHIND = 2.0  # cells from the hero at which a blink ends


@dataclass
class Woken:
    """Event: a monster of an ambush is due."""

    kind: Name
    at: Vec2


@system(after=settle_fights)
def play_tricks(attacked: Events[Attacked], woken: Events[Woken], world: World, rules: Rules) -> None:
    for event in attacked:
        if rules.attacks[event.attack].is_trick and world.alive(event.entity):
            _play(world, rules, event.entity, rules.attacks[event.attack])
    for due in woken:
        _wake(world, rules, due.kind, due.at)


@uncompiled
def _play(world: World, rules: Rules, entity: Entity, attack: Attack) -> None:
    at, hero = on_map(world, entity), world.first(Hero)
    match attack.kind:
        case "mend":
            _mend(world, entity, attack)
        case "call":
            for place in places_round(world, at, 2.0)[: attack.count]:
                summon(world, rules, attack.monster, place)
        case "snuff":
            snuff_braziers(world, rules, at, attack.reach)
            if length(on_map(world, hero) - at) < attack.reach:
                dim_torch(world, 1.0)
        case "blink":
            places = places_round(world, on_map(world, hero), _BEHIND)
            x, y = places[length(places - at).argmax()].tolist()
            _ring(world, (x, y), attack.color, attack.warning)
            world.start(blinking, entity, x, y, attack.warning, owner=entity)


def _mend(world: World, entity: Entity, attack: Attack) -> None:
    for friend in foes_in_sight(world, 0, on_map(world, entity), attack.reach):
        health = world.get(friend, Health)
        if friend != entity and health.hull < health.max_hull:
            healed = min(roll(world.rng, attack.dice), health.max_hull - health.hull)
            health.hull += healed
            tell(world, on_map(world, friend), "drink", f"+{healed:.0f}", color=GOOD)


def _ring(world: World, at: Vec2, color: str, seconds: float) -> None:
    world.spawn(Transform((at[0], FLAT / 4, at[1])), Sprite("star", 1.8, color, 0.8), Lifetime(seconds))


@script
async def blinking(world: World, entity: Entity, x: float, y: float, seconds: float) -> None:
    await wait(seconds)
    if world.has(entity, Slider):
        world.emit(Cue("dash", above(on_map(world, entity), 0.4)))
        world.get(entity, Transform).position = (x, 0, y)
        world.emit(Jumped(entity))


@script
async def ambushing(world: World, x: float, y: float, kinds: list[str]) -> None:
    """Mark places round a point, and then bring a monster to each in turn."""
    Journal.write(world, AMBUSH, BAD)
    due = list(zip(kinds, places_round(world, (x, y), 6.0).tolist()))
    for number, (_, place) in enumerate(due):
        _ring(world, place, BAD, _WARNING + 0.4 * number)
    await wait(_WARNING)
    for kind, place in due:
        world.emit(Woken(kind, (place[0], place[1])))
        await wait(0.4)


@uncompiled
def _wake(world: World, rules: Rules, kind: str, at: Array | Vec2) -> None:
    entity = spawn_creature(world, rules, kind, at)
    world.add(entity, Brain("notice"))
    world.get(entity, Prowler).prey = world.first(Hero)
    tell(world, at, "death", tint=rules.monsters[kind].color)


@system(after=cry_out, before=settle_fights)
def leave_remains(deaths: Events[Destroyed], world: World, rules: Rules) -> None:
    for death in deaths:
        breed = rules.breeds[world.get(death.entity, Combatant).kind]
        if breed.splits or breed.bursts:
            _split_or_burst(world, rules, death.entity)


@uncompiled
def _split_or_burst(world: World, rules: Rules, entity: Entity) -> None:
    own, at = world.get(entity, Combatant), on_map(world, entity).copy()
    breed = rules.breeds[own.kind]
    if breed.splits:
        for place in places_round(world, at, 1.5)[:2]:
            _wake(world, rules, breed.splits, place)
    if breed.bursts:
        attack = rules.attacks[breed.bursts]
        blow = blow_by(own, 1, breed.bursts, attack)
        lay_mark(
            world, at, at, Mark(attack.blast, attack.warning, blow.attack, blow.by, blow.skill, blow.bonus), attack
        )
