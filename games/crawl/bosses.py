"""Bosses' patterns: the order of their moves in each phase, and the moves that take time."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from engine import Array, Entity, Transform, World, math3d, script, system
from engine.collision import Slider, Walls
from engine.ecs import NOBODY, Events, Lifetime, Name, Vec2, Without
from engine.kits.combat import Health
from engine.kits.tiles import CROUCHING, Figure, above, on_map
from engine.math3d import length, normalize
from engine.scene import Cue, Sprite
from engine.scripts import ScriptHandle, first_of, until, wait
from games.crawl.attacks import Attack
from games.crawl.battle import BAD, gain_levels, tell
from games.crawl.combat import Attacked, Blow, Combatant, blow_by, in_sight, is_exposed, recover
from games.crawl.prowling import Prowler
from games.crawl.rules import Rules
from games.crawl.spawning import FLAT, Hero

_POWER_REACH = 7.0  # cells from which a boss begins a move
_STEP = 0.09  # seconds between the shots of a spiral, and between the marks of an eruption
_DAZE = 1.6  # seconds for which a charge into a wall stops it
_SCATTER = 3.2  # cells from the hero, at most, of an eruption's other marks


@dataclass
class Boss:
    """Any monster that has phases, whether or not it seals the stairs."""

    phase: int = -1
    step: int = 0  # in that phase's moves
    move: Name = ""  # the one that is under way
    age: float = 0.0  # seconds since it began
    way: Vec2 = (0.0, 0.0)
    dazed: float = 0.0  # seconds left
    speed: float = 0.0  # cells a second, along `way`
    script: ScriptHandle = field(default_factory=ScriptHandle)  # that of the move


@dataclass
class Mark:
    """A ring on the floor that fills as its time comes. Then `attack`, if it has one, strikes a hero who is in it."""

    radius: float
    fuse: float  # seconds in all
    attack: Name = ""
    by: Name = ""
    skill: int = 0
    bonus: int = 0
    age: float = 0.0
    fill: Entity = NOBODY


@system(after=gain_levels)
def crown_bosses(
    prowler: Prowler, own: Combatant, _: Without[Boss], entity: Entity, world: World, kinds: frozenset[str]
) -> None:
    """`kinds` are the monsters that have phases."""
    if own.kind in kinds:
        world.add(entity, Boss())
        prowler.power_reach = _POWER_REACH


@system(after=crown_bosses, formerly="PatternSystem")
def choose_moves(
    boss: Boss, own: Combatant, health: Health, attacked: Events[Attacked], entity: Entity, world: World, rules: Rules
) -> None:
    """Give a boss its next move as its power, once it has used the last or has come to a new phase."""
    phases = rules.monsters[own.kind].phases
    if not phases:  # it was saved under other rules
        return
    if any(event.entity == entity and event.attack == own.power for event in attacked):
        boss.step += 1
    now = max(sum(health.hull <= phase.below * health.max_hull for phase in phases) - 1, 0)
    if now != boss.phase and health.hull > 0:
        boss.phase, boss.step = now, 0
        if cry := phases[now].cry:
            tell(world, on_map(world, entity), "notice", cry, cry, BAD)
    own.power = phases[now].moves[boss.step % len(phases[now].moves)]


@system(phase="drive", after=recover)
def burn_marks(mark: Mark, entity: Entity, world: World, dt: float, rules: Rules) -> None:
    mark.age += dt
    world.get(mark.fill, Sprite).size = 2 * mark.radius * mark.age / mark.fuse
    if mark.age < mark.fuse:
        return
    world.despawn(entity)
    world.despawn(mark.fill)
    if mark.attack:
        attack, at, hero = rules.attacks[mark.attack], on_map(world, entity), world.first(Hero)
        world.emit(Cue(attack.end_effect, above(at), tint=attack.color, scale=mark.radius))
        if _can_strike(world, hero, at, mark.radius):
            world.emit(Blow(mark.attack, mark.by, 1, mark.skill, mark.bonus, hero))


def _can_strike(world: World, hero: Entity, at: Array, radius: float) -> bool:
    return is_exposed(world, hero) and length(on_map(world, hero) - at) < radius


@system(phase="drive", after=burn_marks, formerly="MoveSystem")
def begin_moves(
    boss: Boss, own: Combatant, attacked: Events[Attacked], entity: Entity, world: World, rules: Rules
) -> None:
    """Begin a charge or a spiral, and mark the floor for a charge or an eruption."""
    for event in attacked:
        if event.entity != entity:
            continue
        attack, at, prey = rules.attacks[event.attack], on_map(world, entity), on_map(world, world.first(Hero))
        way = normalize(prey - at)
        if attack.kind in ("charge", "spiral"):
            boss.move = event.attack
            boss.age = 0.0
            boss.way = way
        if attack.kind == "charge":  # its marks only show where it will run
            for cells in np.arange(1.0, attack.reach, attack.blast):
                lay_mark(world, at, at + way * cells, Mark(attack.blast, attack.warning + cells / attack.speed), attack)
        elif attack.kind == "eruption":
            _erupt(world, blow_by(own, 1, event.attack, attack), attack, at, prey)


def _erupt(world: World, blow: Blow, attack: Attack, at: Array, prey: Array) -> None:
    """With an arc its marks are scattered round the prey, and otherwise they run toward it."""
    for n in range(attack.count):
        mark = Mark(attack.blast, attack.warning + n * _STEP, blow.attack, blow.by, blow.skill, blow.bonus)
        if attack.arc:
            lay_mark(world, prey, prey + world.rng.uniform(-_SCATTER, _SCATTER, 2) * (n > 0), mark, attack)
        else:
            lay_mark(world, at, at + normalize(prey - at) * attack.reach * (n + 1) / attack.count, mark, attack)


def lay_mark(world: World, origin: Array, at: Array, mark: Mark, attack: Attack) -> None:
    """None is made behind a wall."""
    if in_sight(world, origin, at):
        place = at[0], FLAT / 4, at[1]
        mark.fill = world.spawn(Transform(place), Sprite("disc", 0, attack.color, 0.6), Lifetime(mark.fuse + 0.1))
        world.get(mark.fill, Sprite).tint[3] = 0.35
        world.spawn(Transform(place), Sprite("ring", 2.3 * mark.radius, attack.color, 0.8), mark)


@system(phase="drive", after=begin_moves)
def make_moves(
    boss: Boss, own: Combatant, slider: Slider, entity: Entity, world: World, dt: float, rules: Rules
) -> None:
    """During a charge or a spiral, and while it is dazed, a boss does nothing else.

    A move's script goes by `age`, so it can take up a move from a save that has no script for it.
    """
    if boss.move and not boss.script.is_running(world):
        attack = rules.attacks[boss.move]
        move = charging if attack.kind == "charge" else spiralling
        boss.script = world.start(move, entity, boss, attack, owner=entity)
    if boss.move or boss.dazed > 0:
        slider.velocity = boss.way * boss.speed
        boss.age += dt
        boss.dazed = max(boss.dazed - dt, 0)
        own.cooldown, own.power_cooldown = max(own.cooldown, 0.4), max(own.power_cooldown, 0.4)


@script
async def charging(world: World, entity: Entity, boss: Boss, attack: Attack) -> None:
    """Crouch, then run until the hero, a wall or the end of its reach."""
    figure = world.get(entity, Figure)
    figure.pose, figure.posing = CROUCHING, attack.warning - boss.age
    await wait(attack.warning - boss.age)
    boss.speed = attack.speed
    ending, _ = await first_of(
        until(lambda: _can_strike(world, world.first(Hero), on_map(world, entity) + boss.way * 0.4, attack.blast)),
        until(lambda: _is_solid(world, on_map(world, entity) + boss.way * 0.75)),
        wait(attack.warning + attack.reach / attack.speed - boss.age),
    )
    if ending == 0:
        world.emit(replace(blow_by(world.get(entity, Combatant), 1, boss.move, attack), target=world.first(Hero)))
    elif ending == 1:
        boss.dazed = _DAZE
        tell(world, on_map(world, entity), attack.end_effect, "Dazed")
    boss.move = ""
    boss.speed = 0.0


def _is_solid(world: World, at: Array) -> bool:
    solid, x, y = world.resource(Walls).solid, math.floor(at[0]), math.floor(at[1])
    return not (0 <= x < solid.shape[1] and 0 <= y < solid.shape[0]) or bool(solid[y, x])


@script
async def spiralling(world: World, entity: Entity, boss: Boss, attack: Attack) -> None:
    """Shoot all round, one shot after another."""
    for shot in range(int(boss.age / _STEP) + 1, attack.count + 1):
        await wait(shot * _STEP - boss.age)
        angle = math3d.atan2(boss.way[1], boss.way[0]) + attack.arc * shot / attack.count
        world.emit(Attacked(entity, attack.shot, (math3d.cos(angle), math3d.sin(angle))))
    boss.move = ""
