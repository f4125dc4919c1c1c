"""Fighters who follow a routine of moves, which a player can learn."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import Array, Body, Entity, Model, Transform, World, math3d, system
from engine.ai import Brain
from engine.animation import Animator
from engine.collision import Collider, Contact, Solid
from engine.ecs import NOBODY, Events, Name, With, Without
from engine.kits.combat import Gunner, GunnerPlugin, Health, Hit, Stealth, Target, TargetPlugin, Team, Turret, Weapon
from engine.kits.flight import Hover, HoverPilot
from engine.scene import Cue, Hidden, Jumped, Light, Parent
from games.krk.craft import Alien, Exposed, Marked, spawn_alien
from games.krk.data import ALIENS, FENCE, GUARDS, SCENERY, Data
from games.krk.skirmish import Skirmisher, pursuit
from games.krk.tournament.data import Fighter, Move
from games.krk.tournament.entrances import Entering
from games.krk.tournament.hazards import safe_radius
from games.krk.tournament.pickups import Pickup, Scavenger
from games.krk.tournament.tricks import Trick

_SHOWN = 0.8  # seconds for which a hit breaks a cloak
_REACH = 320.0  # metres within which it fires


@dataclass
class Routine:
    """Where a fighter is in its moves."""

    kind: Name = ""
    step: int = -1
    left: float = 0.0  # seconds of this move
    wounded: bool = False
    way: float = 1.0  # 1 to orbit leftward, or -1
    guard: Entity = NOBODY


@dataclass
class Guard:
    """A shield on a child of a fighter. It is up while its Model is visible."""

    all_round: bool = False


@dataclass
class Launch:
    """Event: a fighter sends out another."""

    kind: str
    parent: Entity


def move_of(routine: Routine, fighters: Mapping[str, Fighter]) -> Move:
    fighter = fighters[routine.kind]
    moves = fighter.wounded if routine.wounded and fighter.wounded else fighter.moves
    return moves[routine.step % len(moves)]


def spawn_fighter(
    world: World, data: Data, kind: str, fighter: Fighter, place: Array, heading: float, side: int = 1
) -> int:
    craft = spawn_alien(world, data, fighter, place, heading, side)
    if fighter.animated:
        world.add(craft, Animator("cruise", fade=0.35))
    if fighter.champion:
        world.add(craft, Light(fighter.exhaust, 1.2, 45))
    if fighter.turret:
        gun = Weapon(fighter.turret, muzzle=(1.4, -4, -10), mask=world.get(craft, Weapon).mask, owner=craft)
        mount = Parent(craft, (0, 4.4, 0)), Model(fighter.turret_model), Turret(arc=np.pi, turn_rate=1.1, range=190)
        world.spawn(Transform(place), gun, *mount)
    if fighter.hive:
        world.add(craft, Marked())
        world.get(craft, Solid).mass = 0.0
    if moves := fighter.moves + fighter.wounded:
        world.remove(craft, Brain, Skirmisher)
        world.add(craft, Routine(kind, guard=_guard(world, craft, fighter, moves)), Stealth())
        world.get(craft, Gunner).range = _REACH
    if any(move.steer == "scavenge" for move in moves):
        world.add(craft, Scavenger())
    return craft


def _guard(world: World, craft: int, fighter: Fighter, moves: list[Move]) -> int:
    pose, radius = Transform(world.get(craft, Transform).position), fighter.radius + 7
    if fighter.warded:
        bubble = Model("sphere", "#ffb03c50", additive=True, shadow=False, visible=False)
        return world.spawn(pose, Parent(craft, scale=2 * radius), bubble, Collider(layers=0), Guard(True))
    if not any(move.guard for move in moves):
        return NOBODY
    wall = Model("krk/tournament/guard.glb", "#3c9cff40", 0, additive=True, shadow=False, visible=False)
    plate = Collider(1 / max(radius, 18), (0.85, 12 / 18, 1 / radius), layers=0)
    return world.spawn(pose, Parent(craft, (0, 0, 2 - radius), scale=(radius, 18, radius)), wall, plate, Guard())


@system(phase="animation")
def spread_wings(gunner: Gunner, animator: Animator, _: With[Skirmisher]) -> None:
    animator.clip = "attack" if gunner.free else "cruise"


@system(phase="ai", formerly="RoutineSystem")
def land_rams(contacts: Events[Contact], world: World, fighters: Mapping[str, Fighter], force: float) -> None:
    """`force` multiplies the damage to whoever is rammed."""

    def ram(craft: Entity, struck: Entity, point: Array) -> None:
        if not (world.has(craft, Routine) and world.alive(struck)):
            return
        routine = world.get(craft, Routine)
        damage = move_of(routine, fighters).damage
        if not damage or routine.left <= 0:
            return
        routine.left = 0.0
        if world.has(struck, Team):
            world.emit(Hit(struck, damage * force, craft, point, side=world.get(craft, Team).side))
        else:
            world.emit(Hit(craft, 2 * damage))
        world.emit(Cue("crash", point))

    for contact in contacts:
        if contact.speed >= 20:
            ram(contact.entity, contact.other, contact.point)
            ram(contact.other, contact.entity, contact.point)


@system(phase="ai", formerly="RoutineSystem")
def deflect_shots(hits: Events[Hit], world: World) -> None:
    for hit in hits:
        if world.has(hit.target, Guard):
            world.emit(Cue("deflect", hit.point))


@system(phase="ai", after=(TargetPlugin, land_rams), before=GunnerPlugin)
def follow_routines(
    routine: Routine,
    _: Without[Entering],
    health: Health,
    cloak: Stealth,
    pose: Transform,
    craft: Entity,
    world: World,
    dt: float,
    fighters: Mapping[str, Fighter],
    reach: float,
) -> None:
    fighter, bound = fighters[routine.kind], min(safe_radius(world) - 12, reach - 30)
    routine.left -= dt
    if fighter.wounded and not routine.wounded and health.hull < health.max_hull / 2:
        routine.wounded = True
        routine.step = -1
        routine.left = 0.0
        world.emit(Cue("enrage", pose.position.copy()))
    is_starting = routine.left <= 0
    if is_starting:
        routine.step += 1
        routine.way = world.rng.choice((-1.0, 1.0))
    move = move_of(routine, fighters)
    if is_starting:
        routine.left = move.seconds
        _begin(world, craft, fighter, move, bound)
    if cloak.on != (move.cloak and health.since_hit > _SHOWN):
        _switch_cloak(world, craft, cloak)
    if routine.guard != NOBODY:
        is_up = len(world.rows(Marked, Alien)) > 0 if fighter.warded else move.guard
        world.get(routine.guard, Collider).layers = GUARDS if is_up else 0
        world.get(routine.guard, Model).visible = is_up
    way, throttle = _course(world, craft, move, routine.way, bound)
    if move.steer != "ram" and math3d.length(pose.position) > bound:
        way, throttle = -pose.position, max(throttle, 0.6)
    world.get(craft, HoverPilot).heading = math3d.bearing(way)
    world.get(craft, Hover).throttle = throttle


def _begin(world: World, craft: Entity, fighter: Fighter, move: Move, bound: float) -> None:
    hover, gunner, weapon = world.get(craft, Hover), world.get(craft, Gunner), world.get(craft, Weapon)
    gunner.free = bool(move.weapon)
    gunner.cone = move.cone
    if weapon.kind != (kind := move.weapon or fighter.weapon):
        weapon.kind, weapon.cooldown = kind, 0.0
    boost, ramming = max(move.throttle, 1.0), move.steer == "ram"
    hover.top_speed = fighter.top_speed * boost
    hover.acceleration = 70 * boost
    hover.lift = float(move.hop)
    hover.turn_rate = fighter.turn_rate * (0.2 if ramming else 1.0)
    world.get(craft, HoverPilot).mask = 0 if ramming or fighter.hive else SCENERY | FENCE | ALIENS
    if fighter.animated:
        world.get(craft, Animator).clip = "attack" if move.weapon or move.warning or ramming else "cruise"
    if move.blink:
        _blink(world, craft, move.range, bound)
    if move.launch:
        world.emit(Launch(move.launch, craft))
    if move.trick:
        world.emit(Trick(move.trick, craft, move.harm, move.seconds))
    if move.exposed:
        world.add(craft, Exposed())
    else:
        world.remove(craft, Exposed)
    if move.effect:
        world.emit(Cue(move.effect, world.get(craft, Transform).position.copy(), tint=fighter.exhaust))


def _switch_cloak(world: World, craft: Entity, cloak: Stealth) -> None:
    cloak.on = not cloak.on
    if cloak.on:
        world.add(craft, Hidden())
    else:
        world.remove(craft, Hidden)
    world.emit(Cue("shimmer", world.get(craft, Transform).position.copy()))


def _blink(world: World, craft: Entity, distance: float, bound: float) -> None:
    pose, enemy = world.get(craft, Transform), world.get(craft, Target).entity
    if not world.alive(enemy):
        return
    there = world.get(enemy, Transform).position * (1, 0, 1)
    place = there + math3d.forward(math3d.euler(world.rng.uniform(0, math.tau))) * distance
    world.emit(Cue("warp", pose.position.copy()))
    pose.position = math3d.clamp_length(place, bound) + (0.0, world.get(craft, Hover).height, 0.0)
    pose.rotation = math3d.euler(math3d.bearing(there - pose.position))
    world.get(craft, Body).velocity = 0, 0, 0
    world.emit(Jumped(craft))
    world.emit(Cue("warp", pose.position.copy()))


def _course(world: World, craft: Entity, move: Move, turn: float, bound: float) -> tuple[Array, float]:
    """The way that a move leads, and the throttle. `turn` is 1 to orbit leftward, or -1."""
    here, enemy = world.get(craft, Transform).position, world.get(craft, Target).entity
    throttle = min(move.throttle, 1.0)
    if move.steer == "parade":
        return _round(-here, move.range, 1.0), throttle
    if move.steer == "scavenge" and world.first(Pickup):
        offsets = [lying.position - here for _, (_, lying) in world.query(Pickup, Transform)]
        return min(offsets, key=math3d.length), throttle
    if not world.alive(enemy):  # cloaked, so it searches
        return _round(-here, bound / 2, turn), throttle / 2
    pose = world.get(enemy, Transform)
    offset = pose.position - here
    match move.steer:
        case "flank":
            return offset - math3d.forward(pose.rotation) * move.range, throttle
        case "orbit" | "scavenge":
            return _round(offset, move.range, turn), throttle
        case "flee" if math3d.length(here) < 0.8 * bound:
            return -offset, throttle
        case "flee":
            return _round(-here, 0.8 * bound, _side(here, offset)), throttle
        case "attack":
            throttle *= min(max(2 * (math3d.length(offset) / move.range - 1), -0.4), 1.0)
        case "hold":
            throttle = 0.0
    has_aim = world.get(craft, Gunner).aim.any()
    return pursuit(world, craft, enemy, math3d.length(offset)) if has_aim else offset, throttle


def _side(here: Array, offset: Array) -> float:
    """Which way round the arena's centre leads away from what lies at `offset`."""
    return 1.0 if here[0] * offset[2] - here[2] * offset[0] < 0 else -1.0


def _round(offset: Array, radius: float, way: float) -> Array:
    """The direction that leads onto a circle about the point at `offset`, and along it."""
    x, _, z = offset
    inward = min(max(3 * (math.sqrt(x * x + z * z) / radius - 1), -1.5), 1.5)
    return np.array([x * inward + z * way, 0.0, z * inward - x * way])
