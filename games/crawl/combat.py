"""Fights on a map by the rules of a d20 game, in real time: blows, arrows, and missiles that can be dodged."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

import numpy as np

from engine import Array, Body, Color, Entity, System, Transform, World, math3d
from engine.collision import Slider, Walls
from engine.content import Degrees, Positive, Range, Ref, Unsigned
from engine.ecs import NOBODY, Lifetime, Name, Vec2, stored
from engine.kernel import kernel
from engine.kits.combat import Health, Hit, Team
from engine.kits.tiles import STRIKING, Darkness, Figure, Held, above, on_map
from engine.math3d import normalize
from engine.navigation import ChaserPlugin, can_see, line_of_sight
from engine.scene import Cue, EffectName, Emitter, ImageName, Light, Sprite
from games.crawl.dice import Check, Dice, mean, modifier, roll

Ability = Annotated[str, Ref("ability")]
_CHEST = 0.45  # cells above the feet at which attacks are drawn
_GRAZE = 0.55  # cells between the middles of a missile and one whom it strikes
_SWING, _FLASH = 0.2, 0.16  # seconds


@stored(formerly=["engine.tiles.combat.Attack"])
@dataclass
class Attack:
    """An entry in a catalogue. Melee and arrows roll against armour class. Whoever another strikes saves for half.

    An eruption, a charge and a spiral are for bosses: attacks.toml says what their fields mean.
    """

    label: str
    kind: Literal["melee", "arrow", "missile", "eruption", "charge", "spiral"] = "melee"
    dice: Dice = "d4"
    ability: Ability = "str"
    save: Ability = "dex"
    reach: Positive = 1.4  # cells
    arc: Degrees = 2.6  # of a blow, or of a fan of missiles
    count: Annotated[int, Range(1, 64)] = 1  # missiles, or targets for arrows
    speed: Positive = 16.0
    blast: Unsigned = 0.0  # the radius round a missile's end
    cooldown: Positive = 1.0
    energy: Unsigned = 0.0  # what a player pays for it
    image: ImageName = "glow"  # pointing up; for melee, four frames side by side
    size: Positive = 0.7  # of a shot
    color: Color = "#ffffff"
    effect: EffectName = ""
    trail: EffectName = ""
    end_effect: EffectName = ""
    warning: Positive = 0.8  # seconds for which a boss's move is marked on the floor
    shot: str = ""  # the missile that a spiral is made of

    @property
    def average(self) -> float:
        """The damage of its dice, if all of it strikes."""
        return mean(self.dice) * self.count

    @property
    def is_saved_against(self) -> bool:
        return self.kind not in ("melee", "arrow")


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


def opaque_cells(world: World) -> Array:
    """Without a `Darkness`, all `Walls` are opaque."""
    darkness = world.find_resource(Darkness)
    return darkness.opaque if darkness else world.resource(Walls).solid


def in_sight(world: World, start: Any, ends: Any) -> Array:
    """Whether nothing opaque lies between points."""
    return line_of_sight(~opaque_cells(world), start, ends)


@kernel(lean=True)
def _find_foes(rows: Array, columns: Any, side: int, x: float, y: float, reach: float, gaps: Array) -> int:
    """Give each its distance, or infinity if it is not a foe in sight. Returns how many are."""
    (sides, hull, position, opaque), count = columns, 0
    for n, row in enumerate(rows):
        dx, dy = position[row, 0] - x, position[row, 2] - y
        gap, gaps[n] = math.sqrt(dx * dx + dy * dy), np.inf
        foe = gap <= reach and sides[row] != side and hull[row] > 0
        if foe and can_see(opaque, x, y, position[row, 0], position[row, 2]):
            gaps[n], count = gap, count + 1
    return count


def foes_in_sight(world: World, side: int, at: Any, reach: float) -> list[int]:
    """The living combatants who are not of this side and can be seen within `reach`, nearest first."""
    rows, position = world.rows(Combatant, Slider), world.columns(Transform).position
    columns = world.columns(Team).side, world.columns(Health).hull, position, opaque_cells(world)
    count = _find_foes(rows, columns, side, float(at[0]), float(at[1]), float(reach), gaps := np.empty(len(rows)))
    return world.ids[rows[gaps.argsort(kind="stable")[:count]]].tolist() if count else []


@kernel(lean=True)
def _recover(rows: Array, combatant: Any, velocity: Array, since_hit: Array, glow: Array, dt: float) -> None:
    """Shoves, cooldowns and the flash of a wound all wear off."""
    shove, cooldown, power_cooldown = combatant
    for row in rows:
        for axis in range(2):
            velocity[row, axis] += shove[row, axis]
            shove[row, axis] *= 0.85 * (abs(shove[row, axis]) > 0.4)
        cooldown[row] -= dt
        power_cooldown[row] -= dt
        glow[row] = 4 * max(1 - since_hit[row] / _FLASH, 0.0)


class CombatSystem(System, phase="drive", after=ChaserPlugin):
    """Carries out each `Attacked`, ends each `Blow` with a roll and a `Hit`, and makes the wounded reel.

    Missiles go through a slider whose mask is 0.
    """

    def __init__(self, attacks: Mapping[str, Attack]) -> None:
        self.attacks = attacks

    def prepare(self) -> None:
        foes_in_sight(self.world, 0, (0, 0), 0)

    def process(self, dt: float) -> None:
        world = self.world
        for shot, (blow, body) in world.query(Blow, Body):
            self._fly(shot, blow, body, dt)
        for blow in world.events(Blow):
            self._land(blow, blow.target, (0, 0))
        for event in world.events(Attacked):
            if world.alive(event.entity):  # a boss can fall in the tick that a spiral's next shot is called for
                self._attack(event, world.get(event.entity, Combatant), self.attacks[event.attack])
        own, velocity = world.columns(Combatant), world.columns(Slider).velocity
        columns = (own.shove, own.cooldown, own.power_cooldown), velocity, world.columns(Health).since_hit
        _recover(world.rows(Combatant, Slider), *columns, world.columns(Sprite).glow, dt)

    def _attack(self, event: Attacked, attacker: Combatant, attack: Attack) -> None:
        world = self.world
        at = on_map(self.world, event.entity)
        side = self.world.get(event.entity, Team).side
        skill, bonus = attacker.skill(attack.ability) + 2, attacker.bonus(attack.ability) + attacker.damage
        blow = Blow(event.attack, attacker.kind, side, skill, bonus)
        cooldown = attack.cooldown / max(1 + attacker.haste / 100, 0.2)
        figure, angle = world.get(event.entity, Figure), math3d.atan2(event.way[1], event.way[0])
        figure.facing = event.way
        figure.pose = STRIKING
        figure.posing = _SWING
        setattr(attacker, "power_cooldown" if event.attack == attacker.power else "cooldown", cooldown)
        if world.has(attacker.weapon, Held):
            world.get(attacker.weapon, Held).swing = -2.2 if attack.kind == "melee" else -0.6
        if attack.effect:
            world.emit(Cue(attack.effect, above(at, _CHEST), tint=attack.color))
        if attack.kind == "melee":
            self._strike(blow, attack, at, angle)
        elif attack.kind == "arrow":
            for foe in foes_in_sight(world, side, at, attack.reach + 2)[: attack.count] or [NOBODY]:
                self._launch(replace(blow, target=foe), attack, at, angle)
        elif attack.kind == "missile":
            for n in range(attack.count):
                self._launch(replace(blow), attack, at, angle + attack.arc * ((n + 0.5) / attack.count - 0.5))

    def _strike(self, blow: Blow, attack: Attack, at: Array, angle: float) -> None:
        world, way = self.world, (math3d.cos(angle), math3d.sin(angle))
        for turn in np.linspace(0, math.tau, max(round(attack.arc / 2), 1), endpoint=False):
            arc = Sprite(attack.image, 2 * attack.reach, attack.color, 0.3, roll=turn - angle - math.pi / 2)
            arc.sheet = (4, 1)
            arc.frames = 4
            arc.rate = 3.8 / _SWING
            arc.start = world.time
            arc.pixelated = True
            world.spawn(Transform(above(at, _CHEST)), arc, Lifetime(_SWING))
        for foe in foes_in_sight(world, blow.side, at, attack.reach + 0.3):
            outward = normalize(on_map(world, foe) - at)
            if not outward.any() or math3d.dot(outward, way) >= math3d.cos(min(attack.arc / 2, math.pi)) - 1e-9:
                self._land(blow, foe, outward)

    def _launch(self, blow: Blow, attack: Attack, at: Array, angle: float) -> None:
        look = Sprite(attack.image, attack.size, glow=0.2, pixelated=True)
        trail = Emitter(attack.trail, tint=attack.color)
        parts: list[object] = [look, trail, blow, Lifetime(1.6 * attack.reach / attack.speed)]
        if attack.kind == "arrow":
            look.roll = -angle - math.pi / 2
        else:  # it keeps to the floor, where the walls are, and is only drawn higher
            look.tint = attack.color
            look.glow = 0.6
            look.pivot = (0.5, 0.5 - _CHEST / attack.size)
            trail.offset, trail.scale = (0, 0, -_CHEST), attack.size * 1.4
            parts.append(Light(attack.color, 0.8, 2.8 + attack.blast))
        velocity = math3d.cos(angle) * attack.speed, 0, math3d.sin(angle) * attack.speed
        self.world.spawn(Transform(above(at, _CHEST * bool(blow.target))), Body(velocity), *parts)

    def _fly(self, shot: int, blow: Blow, body: Body, dt: float) -> None:
        world = self.world
        attack = self.attacks[blow.attack]
        at = on_map(self.world, shot)
        if world.has(blow.target, Slider):
            way = normalize(offset := on_map(world, blow.target) - (0, _CHEST) - at)
            body.velocity[::2], world.get(shot, Sprite).roll = way * attack.speed, math3d.atan2(-way[0], -way[1])
            struck = [blow.target] if math3d.hypot(*offset) < max(_GRAZE, attack.speed * dt) else []
            if not struck:
                return
        else:
            struck = [foe for foe in foes_in_sight(world, blow.side, at, _GRAZE) if world.get(foe, Slider).mask][:1]
            if not struck and in_sight(world, at, at + body.velocity[::2] * dt):
                return
        world.despawn(shot)
        if attack.end_effect:
            world.emit(Cue(attack.end_effect, above(at, _CHEST), tint=attack.color, scale=attack.blast or 1))
        for foe in foes_in_sight(world, blow.side, at, attack.blast) if attack.blast else struck:
            self._land(blow, foe, normalize(body.velocity[::2]))

    def _land(self, blow: Blow, victim: int, way: Any) -> None:
        world = self.world
        attack = self.attacks[blow.attack]
        defender = self.world.get(victim, Combatant)
        if attack.is_saved_against:
            check = Check(roll(world.rng, "d20"), defender.skill(attack.save), 10 + blow.skill)
            damage = max((roll(world.rng, attack.dice) + blow.bonus) // (1 + check.passed), 1)
        else:
            check = Check(roll(world.rng, "d20"), blow.skill, defender.armour)
            damage = check.passed * max(roll(world.rng, attack.dice, 1 + (check.natural == 20)) + blow.bonus, 1)
        world.emit(Rolled(replace(blow), victim, check, damage))
        if damage:
            world.emit(Hit(victim, damage, side=blow.side, weapon=blow.attack))
            defender.shove = np.multiply(way, defender.recoil)
