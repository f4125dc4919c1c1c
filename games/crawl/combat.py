"""Fights on a map by the rules of a d20 game, in real time: blows, arrows, and missiles that can be dodged."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine import Array, Body, Entity, Transform, World, math3d, system
from engine.ai import Brain
from engine.collision import Slider, Walls
from engine.ecs import NOBODY, Events, Lifetime, Name, Vec2, stored
from engine.kernel import kernel, pure
from engine.kits.combat import Health, Hit, Team
from engine.kits.tiles import STRIKING, Darkness, Figure, Held, above, on_map
from engine.math3d import normalize
from engine.navigation import ChaserPlugin, can_see
from engine.scene import Cue, Emitter, Light, Sprite
from games.crawl.attacks import Attack
from games.crawl.dice import Check, modifier, roll

_CHEST = 0.45  # cells above the feet at which attacks are drawn
_GRAZE = 0.55  # cells between the middles of a missile and one whom it strikes
_SWING, _FLASH = 0.2, 0.16  # seconds
DARK = 5  # is added to a monster's roll against a hero in the dark, and taken from the hero's against one that is
_GUARD = 4  # a shield divides damage by this
_IN_THE_LIGHT = 0.04  # any glow draws a sprite in its own colours, whatever light falls on the floor


@stored(formerly=["engine.tiles.combat.Combatant"])
@dataclass
class Combatant:
    """One who fights. It also needs a `Team`, `Health`, `Slider`, `Figure` and `Sprite`."""

    kind: Name = ""
    abilities: dict[str, int] = field(default_factory=dict)  # scores; 10 for those left out
    level: int = 1
    armour: int = 10
    attack: Name = ""
    power: Name = ""  # a second attack, with a cooldown of its own
    recoil: float = 7.0  # the speed that a hit gives it
    magic: int = 0  # added to all its rolls
    weapon: Entity = NOBODY  # a `Held` entity
    cooldown: float = 0.0
    power_cooldown: float = 0.0
    shove: Vec2 = (0.0, 0.0)
    damage: int = 0  # added to its blows, besides `bonus`
    haste: int = 0  # per cent more attacks in a given time
    lit: bool = True  # whether it stands in the light
    guards: bool = False  # with a shield
    shrouded: bool = False  # nothing wounds it in the dark

    def bonus(self, ability: str) -> int:
        """What it adds to damage."""
        return modifier(self.abilities.get(ability, 10)) + self.magic

    def skill(self, ability: str) -> int:
        """What it adds to a saving throw. An attack roll gets 2 more."""
        return self.bonus(ability) + self.level // 2


@stored(formerly=["engine.tiles.combat.Attacked"])
@dataclass
class Attacked:
    """Event: a combatant lets fly along a unit vector. That starts the attack's cooldown."""

    entity: Entity
    attack: str
    way: Vec2


@stored(formerly=["engine.tiles.combat.Blow"])
@dataclass
class Blow:
    """An attack on its way. As a component it flies; as an event, such as a trap's, it lands on `target` at once."""

    attack: Name
    by: Name = ""  # the attacker's kind
    side: int = -1
    skill: int = 0  # added to the roll, or to the save's 10
    bonus: int = 0  # added to the damage
    target: Entity = NOBODY


@stored(formerly=["engine.tiles.combat.Rolled"])
@dataclass
class Rolled:
    """Event: the attack roll or saving throw for a blow, and the damage that came of it."""

    blow: Blow
    victim: int
    check: Check
    damage: int
    foiled: str = ""  # what took some or all of the damage away: "Blocked" or "Shrouded"


def opaque_cells(world: World) -> Array:
    """Without a `Darkness`, all `Walls` are opaque."""
    darkness = world.find_resource(Darkness)
    return darkness.opaque if darkness else world.resource(Walls).solid


def in_sight(world: World, start: Array, end: Array) -> bool:
    """Whether nothing opaque lies between two points."""
    return can_see(opaque_cells(world), start[0], start[1], end[0], end[1])


@pure
@kernel
def _find_foes(rows: Array, columns: Any, side: int, x: float, y: float, reach: float) -> NDArray[np.int64]:
    ids, sides, hull, position, opaque = columns
    foes, gaps, count = np.empty(len(rows), np.int64), np.empty(len(rows)), 0
    for row in rows:
        dx, dy = position[row, 0] - x, position[row, 2] - y
        gap = math.sqrt(dx * dx + dy * dy)
        is_foe = gap <= reach and sides[row] != side and hull[row] > 0
        if is_foe and can_see(opaque, x, y, position[row, 0], position[row, 2]):
            foes[count] = ids[row]
            gaps[count] = gap
            count += 1
    return foes[:count] if count < 2 else foes[np.argsort(gaps[:count], kind="mergesort")]


def foes_in_sight(world: World, side: int, at: Any, reach: float) -> list[int]:
    """The living combatants who are not of this side and can be seen within `reach`, nearest first."""
    return array_of_foes(world, side, at, reach).tolist()


def array_of_foes(world: World, side: int, at: Any, reach: float) -> Array:
    rows, position = world.rows(Combatant, Slider), world.columns(Transform).position
    columns = world.ids, world.columns(Team).side, world.columns(Health).hull, position, opaque_cells(world)
    return _find_foes(rows, columns, side, float(at[0]), float(at[1]), float(reach))


def is_exposed(world: World, entity: Entity) -> bool:
    """Whether missiles, traps and marks can strike it: it is neither dead nor in a dash."""
    return world.has(entity, Slider) and world.get(entity, Slider).mask != 0


@system(phase="drive", after=ChaserPlugin)
def fly_shots(
    blow: Blow, body: Body, sprite: Sprite, entity: Entity, world: World, dt: float, attacks: Mapping[str, Attack]
) -> None:
    """An arrow follows its target. Any other shot ends at the first foe or wall that it meets."""
    attack, at = attacks[blow.attack], on_map(world, entity)
    if world.has(blow.target, Slider):
        offset = on_map(world, blow.target) - (0, _CHEST) - at
        way = normalize(offset)
        body.velocity[::2] = way * attack.speed
        sprite.roll = math3d.atan2(-way[0], -way[1])
        if math3d.length(offset) >= max(_GRAZE, attack.speed * dt):
            return
        struck = [blow.target]
    else:
        struck = [foe for foe in foes_in_sight(world, blow.side, at, _GRAZE) if is_exposed(world, foe)][:1]
        if not struck and in_sight(world, at, at + body.velocity[::2] * dt):
            return
    world.despawn(entity)
    if attack.end_effect:
        world.emit(Cue(attack.end_effect, above(at, _CHEST), tint=attack.color, scale=attack.blast or 1))
    for foe in foes_in_sight(world, blow.side, at, attack.blast) if attack.blast else struck:
        _land(world, blow, attack, foe, normalize(body.velocity[::2]))


@system(phase="drive", after=fly_shots, formerly="CombatSystem")
def carry_out_attacks(
    blows: Events[Blow], attacked: Events[Attacked], world: World, attacks: Mapping[str, Attack]
) -> None:
    for blow in blows:
        _land(world, blow, attacks[blow.attack], blow.target, np.zeros(2))
    for event in attacked:
        if world.alive(event.entity):  # a boss can fall in the tick that a spiral's next shot is called for
            _attack(world, event, attacks[event.attack])


@system(phase="drive", after=carry_out_attacks)
def recover(own: Combatant, slider: Slider, health: Health, sprite: Sprite, dt: float) -> None:
    """Shoves, cooldowns and the flash of a wound all wear off."""
    slider.velocity += own.shove
    for axis in range(2):
        own.shove[axis] *= 0.85 if abs(own.shove[axis]) > 0.4 else 0.0
    own.cooldown -= dt
    own.power_cooldown -= dt
    sprite.glow = max(1.5 * (1 - health.since_hit / _FLASH), _IN_THE_LIGHT if own.lit else 0.0)


def blow_by(attacker: Combatant, side: int, name: str, attack: Attack) -> Blow:
    skill, bonus = attacker.skill(attack.ability) + 2, attacker.bonus(attack.ability) + attacker.damage
    return Blow(name, attacker.kind, side, skill, bonus)


def _attack(world: World, event: Attacked, attack: Attack) -> None:
    attacker, figure = world.get(event.entity, Combatant), world.get(event.entity, Figure)
    at, angle = on_map(world, event.entity), math3d.atan2(event.way[1], event.way[0])
    blow = blow_by(attacker, world.get(event.entity, Team).side, event.attack, attack)
    figure.facing = event.way
    figure.pose = STRIKING
    figure.posing = _SWING
    cooldown = attack.cooldown / max(1 + attacker.haste / 100, 0.2)
    if event.attack == attacker.power:
        attacker.power_cooldown = cooldown
    else:
        attacker.cooldown = cooldown
    if world.has(attacker.weapon, Held):
        world.get(attacker.weapon, Held).swing = -2.2 if attack.kind == "melee" else -0.6
    if attack.effect:
        world.emit(Cue(attack.effect, above(at, _CHEST), tint=attack.color))
    if attack.kind == "melee":
        _strike(world, blow, attack, at, angle)
    elif attack.kind == "arrow":
        for foe in foes_in_sight(world, blow.side, at, attack.reach + 2)[: attack.count] or [NOBODY]:
            _launch(world, replace(blow, target=foe), attack, at, angle)
    elif attack.kind == "missile":
        for n in range(attack.count):
            _launch(world, replace(blow), attack, at, angle + attack.arc * ((n + 0.5) / attack.count - 0.5))


def _strike(world: World, blow: Blow, attack: Attack, at: Array, angle: float) -> None:
    arcs = max(round(attack.arc / 2), 1)
    for n in range(arcs):
        arc = Sprite(attack.image, 2 * attack.reach, attack.color, 0.3, sheet=(4, 1), frames=4, pixelated=True)
        arc.roll = math.tau * n / arcs - angle - math.pi / 2
        arc.rate = 3.8 / _SWING
        arc.start = world.time
        world.spawn(Transform(above(at, _CHEST)), arc, Lifetime(_SWING))
    way = math3d.cos(angle), math3d.sin(angle)
    for foe in foes_in_sight(world, blow.side, at, attack.reach + 0.3):
        outward = normalize(on_map(world, foe) - at)
        if not outward.any() or math3d.dot(outward, way) >= math3d.cos(min(attack.arc / 2, math.pi)) - 1e-9:
            _land(world, blow, attack, foe, outward)


def _launch(world: World, blow: Blow, attack: Attack, at: Array, angle: float) -> None:
    pose = Transform(above(at, _CHEST if blow.target else 0.0))
    body = Body((math3d.cos(angle) * attack.speed, 0, math3d.sin(angle) * attack.speed))
    shot = world.spawn(pose, body, blow, Lifetime(1.6 * attack.reach / attack.speed))
    if attack.kind == "arrow":
        look = Sprite(attack.image, attack.size, glow=0.2, roll=-angle - math.pi / 2, pixelated=True)
        world.add(shot, look, Emitter(attack.trail, tint=attack.color))
    else:  # it keeps to the floor, where the walls are, and is only drawn higher
        pivot = 0.5, 0.5 - _CHEST / attack.size
        look = Sprite(attack.image, attack.size, attack.color, glow=0.6, pivot=pivot, pixelated=True)
        trail = Emitter(attack.trail, tint=attack.color, offset=(0, 0, -_CHEST), scale=attack.size * 1.4)
        world.add(shot, look, trail, Light(attack.color, 0.8, 2.8 + attack.blast))


def _is_guarded(world: World, attack: Attack, victim: int, way: Array) -> bool:
    """Whether its shield is up, and between it and a blow that is no power."""
    if attack.energy or not world.get(victim, Combatant).guards:
        return False
    is_busy = world.get(victim, Brain).state in ("wind_up", "strike")
    return not is_busy and math3d.dot(way, world.get(victim, Figure).facing) < 0


def _land(world: World, blow: Blow, attack: Attack, victim: int, way: Array) -> None:
    """End a blow with a roll, and with a `Hit` if it does harm."""
    defender = world.get(victim, Combatant)
    skill, foiled = blow.skill, ""
    if not defender.lit:
        skill += DARK if blow.side else -DARK
    if attack.is_saved_against:
        check = Check(roll(world.rng, "d20"), defender.skill(attack.save), 10 + skill)
        damage = max((roll(world.rng, attack.dice) + blow.bonus) // (1 + check.passed), 1)
    else:
        check = Check(roll(world.rng, "d20"), skill, defender.armour)
        damage = check.passed * max(roll(world.rng, attack.dice, 1 + (check.natural == 20)) + blow.bonus, 1)
    if defender.shrouded and not defender.lit:
        damage, foiled = 0, "Shrouded"
    elif damage and _is_guarded(world, attack, victim, way):
        damage, foiled = max(damage // _GUARD, 1), "Blocked"
    world.emit(Rolled(replace(blow), victim, check, damage, foiled))
    if damage:
        world.emit(Hit(victim, damage, side=blow.side, weapon=blow.attack))
        defender.shove = way * defender.recoil
