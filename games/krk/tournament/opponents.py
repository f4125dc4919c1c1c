"""Fighters who follow a routine of moves, which a player can learn."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import Array, Body, Entity, Model, System, Transform, World, math3d, system
from engine.ai import Brain, StateMachine
from engine.animation import Animator
from engine.collision import Collider, Contact, Solid
from engine.ecs import NOBODY, Name, With
from engine.kits.combat import Gunner, Health, Hit, Stealth, Target, Team, Turret, Weapon
from engine.kits.flight import Hover, HoverPilot
from engine.scene import Cue, Hidden, Jumped, Light, Parent
from games.krk.craft import HEIGHT, Alien, Marked, spawn_alien
from games.krk.data import ALIENS, FENCE, GUARDS, SCENERY, Data
from games.krk.skirmish import Skirmisher
from games.krk.tournament.data import Fighter, Move
from games.krk.tournament.hazards import safe_radius
from games.krk.tournament.pickups import Pickup, Scavenger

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
        return world.spawn(pose, Parent(craft, scale=2 * radius), bubble, Collider(radius, layers=0), Guard(True))
    if not any(move.guard for move in moves):
        return NOBODY
    wall = Model("krk/tournament/guard.glb", "#3c9cff68", 0, additive=True, shadow=False, visible=False)
    plate = Collider(1, (radius * 0.85, 12, 1), layers=0)
    return world.spawn(pose, Parent(craft, (0, 0, 2 - radius), scale=(radius, 18, radius)), wall, plate, Guard())


@system(phase="animation")
def spread_wings(gunner: Gunner, animator: Animator, _: With[Skirmisher]) -> None:
    animator.clip = "attack" if gunner.free else "cruise"


class RoutineSystem(System, phase="ai", after=StateMachine):
    """Makes each `Routine`'s moves."""

    def __init__(self, fighters: Mapping[str, Fighter], reach: float, damage: float) -> None:
        """`damage` multiplies that of a ram."""
        self.fighters = fighters
        self.reach = reach
        self.damage = damage

    def process(self, dt: float) -> None:
        world = self.world
        for contact in world.events(Contact):
            self._ram(contact.entity, contact.other, contact)
            self._ram(contact.other, contact.entity, contact)
        for hit in world.events(Hit):
            if world.has(hit.target, Guard):
                world.emit(Cue("deflect", hit.point))
        bound = min(safe_radius(world) - 12, self.reach - 30)
        for craft, (routine, health, cloak) in world.query(Routine, Health, Stealth):
            routine.left -= dt
            if not routine.wounded and health.hull < health.max_hull / 2 and self.fighters[routine.kind].wounded:
                routine.wounded = True
                routine.step = -1
                routine.left = 0.0
                world.emit(Cue("enrage", world.get(craft, Transform).position.copy()))
            if routine.left <= 0:
                self._begin(craft, routine, bound)
            move = move_of(routine, self.fighters)
            if cloak.on != (hidden := move.cloak and health.since_hit > _SHOWN):
                self._cloak(craft, hidden)
            if routine.guard != NOBODY:
                up = len(world.rows(Marked, Alien)) > 0 if self.fighters[routine.kind].warded else move.guard
                world.get(routine.guard, Collider).layers, world.get(routine.guard, Model).visible = GUARDS * up, up
            self._steer(craft, routine, move, bound)

    def _begin(self, craft: int, routine: Routine, bound: float) -> None:
        world, fighter = self.world, self.fighters[routine.kind]
        routine.step, routine.way = routine.step + 1, world.rng.choice((-1.0, 1.0))
        move = move_of(routine, self.fighters)
        hover = world.get(craft, Hover)
        gunner = world.get(craft, Gunner)
        routine.left = move.seconds
        gunner.free = bool(move.weapon)
        gunner.cone = move.cone
        if (weapon := world.get(craft, Weapon)).kind != (kind := move.weapon or fighter.weapon):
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
            self._blink(craft, move.range, bound)
        if move.launch:
            world.emit(Launch(move.launch, craft))
        if move.effect:
            world.emit(Cue(move.effect, world.get(craft, Transform).position.copy(), tint=fighter.exhaust))

    def _cloak(self, craft: int, on: bool) -> None:
        world = self.world
        world.get(craft, Stealth).on = on
        if on:
            world.add(craft, Hidden())
        else:
            world.remove(craft, Hidden)
        world.emit(Cue("shimmer", world.get(craft, Transform).position.copy()))

    def _blink(self, craft: int, distance: float, bound: float) -> None:
        world = self.world
        pose = self.world.get(craft, Transform)
        enemy = self.world.get(craft, Target).entity
        if not world.alive(enemy):
            return
        there = world.get(enemy, Transform).position * (1, 0, 1)
        place = there + math3d.forward(math3d.euler(world.rng.uniform(0, math.tau))) * distance
        world.emit(Cue("warp", pose.position.copy()))
        pose.position = math3d.clamp_length(place, bound) + (0, HEIGHT, 0)
        pose.rotation = math3d.euler(math3d.bearing(there - pose.position))
        world.get(craft, Body).velocity = 0, 0, 0
        world.emit(Jumped(craft))
        world.emit(Cue("warp", pose.position.copy()))

    def _ram(self, craft: int, struck: int, contact: Contact) -> None:
        world = self.world
        if contact.speed < 20 or not (world.has(craft, Routine) and world.alive(struck)):
            return
        routine = world.get(craft, Routine)
        if not (damage := move_of(routine, self.fighters).damage) or routine.left <= 0:
            return
        routine.left = 0.0
        if world.has(struck, Team):
            world.emit(Hit(struck, damage * self.damage, craft, contact.point, side=world.get(craft, Team).side))
        else:
            world.emit(Hit(craft, 2 * damage))
        world.emit(Cue("crash", contact.point))

    def _steer(self, craft: int, routine: Routine, move: Move, bound: float) -> None:
        world, here = self.world, self.world.get(craft, Transform).position
        enemy, throttle = world.get(craft, Target).entity, min(move.throttle, 1.0)
        if move.steer == "parade":
            way = _round(-here, move.range, 1.0)
        elif move.steer == "scavenge" and len(lying := world.rows(Pickup)):
            offsets = world.columns(Transform).position[lying] - here
            way = offsets[math3d.length(offsets).argmin()]
        elif not world.alive(enemy):  # cloaked, so it searches
            way, throttle = _round(-here, bound / 2, routine.way), throttle / 2
        else:
            pose = world.get(enemy, Transform)
            offset = pose.position - here
            distance = math3d.length(offset)
            if move.steer == "flank":
                way = offset - math3d.forward(pose.rotation) * move.range
            elif move.steer in ("orbit", "scavenge"):
                way = _round(offset, move.range, routine.way)
            elif move.steer == "flee":
                way = -offset if math3d.length(here) < 0.8 * bound else _round(-here, 0.8 * bound, _side(here, offset))
            else:  # a pilot trails a moving heading by its response time, so it is sent that far ahead of the aim
                moving = world.get(enemy, Body).velocity if world.has(enemy, Body) else 0.0
                drift = (moving - world.get(craft, Body).velocity) * HoverPilot.RESPONSE
                aim = world.get(craft, Gunner).aim
                way = aim * distance + drift if aim.any() else offset
                if move.steer != "ram":
                    throttle *= (move.steer == "attack") * min(max(2 * (distance / move.range - 1), -0.4), 1.0)
        if move.steer != "ram" and math3d.length(here) > bound:
            way, throttle = -here, max(throttle, 0.6)
        world.get(craft, HoverPilot).heading, world.get(craft, Hover).throttle = math3d.bearing(way), throttle


def _side(here: Array, offset: Array) -> float:
    """Which way round the arena's centre leads away from what lies at `offset`."""
    return 1.0 if here[0] * offset[2] - here[2] * offset[0] < 0 else -1.0


def _round(offset: Array, radius: float, way: float) -> Array:
    """The direction that leads onto a circle about the point at `offset`, and along it."""
    x, _, z = offset.tolist()
    inward = min(max(3 * (math.sqrt(x * x + z * z) / radius - 1), -1.5), 1.5)
    return np.array([x * inward + z * way, 0.0, z * inward - x * way])
