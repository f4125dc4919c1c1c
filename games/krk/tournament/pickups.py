"""What falls in the clearings: repairs, energy and secondary weapons. It never falls near the player."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import Actions, Array, Body, Entity, Model, Transform, World, math3d, system
from engine.ecs import NOBODY, Lifetime, Name, uncompiled
from engine.kits.combat import Energy, Health, Weapon
from engine.physics import Terrain
from engine.scene import Blink, Cue, Emitter, Parent
from games.krk.craft import HEIGHT, Pilot
from games.krk.data import ALIENS, GUARDS, SCENERY
from games.krk.looks import beam
from games.krk.riding import on_ground
from games.krk.sensors import rivals_of
from games.krk.tournament.data import PickupType, Rules
from games.krk.tournament.hazards import safe_radius

_REACH = 15.0  # metres within which one is taken
_FADING = 5.0  # seconds before its end at which it starts to blink
_LOCK = 0.6  # radians off the nose within which a seeker finds its target


@dataclass
class Pickup:
    kind: Name = ""


@dataclass
class Scavenger:
    """A fighter who takes pick-ups, and mends its hull with each."""

    repair: float = 40.0


@dataclass
class Rack:
    """Beside a `Pilot`. Its launcher holds one kind of secondary weapon at a time."""

    launcher: Entity = NOBODY
    ammo: float = 1.0  # the upgrades' factors for what is picked up
    repair: float = 1.0
    loaded: Name = ""  # the pick-up whose weapon it holds
    taken: Name = ""  # the last pick-up
    taken_at: float = -np.inf


@dataclass
class Drops:
    """A resource."""

    due: float = 6.0  # seconds
    count: int = 0


def fit_rack(world: World, player: int, ammo: float, repair: float) -> None:
    weapon = Weapon(owner=player, ammo=0)
    world.add(player, Rack(world.spawn(Transform(), Parent(player), weapon), ammo, repair))


def take(world: World, player: int, name: str, kind: PickupType) -> None:
    rack = world.get(player, Rack)
    health = world.get(player, Health)
    energy = world.get(player, Energy)
    health.hull = min(health.hull + kind.repair * rack.repair, health.max_hull)
    if kind.recharge:
        energy.level, health.shield = energy.capacity, health.max_shield
    if kind.weapon:
        weapon = world.get(rack.launcher, Weapon)
        weapon.ammo = weapon.ammo * (weapon.kind == kind.weapon) + round(kind.ammo * rack.ammo)
        weapon.kind, rack.loaded = kind.weapon, name
        weapon.muzzle, weapon.mask = ((0, -2, 9), ALIENS) if kind.laid else ((0, -0.5, -9), SCENERY | ALIENS | GUARDS)
    rack.taken, rack.taken_at = name, world.time


def spawn_pickup(world: World, name: str, kind: PickupType, place: Array, seconds: float) -> int:
    token = Model(kind.model, kind.color, 0.9), Body(spin=(0, 2, 0)), Emitter("motes", tint=kind.color, scale=0.5)
    pickup = world.spawn(Transform(place + (0, HEIGHT + 1, 0), scale=1.3), *token, Pickup(name), Lifetime(seconds))
    world.spawn(Transform(place), Parent(pickup, (0, -4.6, 0), scale=(1.8, 70, 1.8)), *beam(kind.color, glow=0.5))
    world.emit(Cue("drop", place, tint=kind.color))
    return pickup


@uncompiled
def clearing_for(world: World, clearings: Array, least: float, taken: Array) -> Array:
    """One of the three nearest that are at least so far from the player, safe, and have nothing in them."""
    distance = math3d.length(clearings - world.get(world.first(Pilot), Transform).position)
    used = (math3d.length(clearings[:, None] - taken) < 20).any(axis=1)
    unsafe = math3d.length(clearings) > safe_radius(world)
    flaws = (distance < least) + 2 * unsafe + 4 * used
    best = np.flatnonzero(flaws == flaws.min())
    return clearings[world.rng.choice(best[np.argsort(distance[best], kind="stable")][:3])].copy()


@system(phase="input")
def fire_secondary(rack: Rack, health: Health, entity: Entity, actions: Actions, world: World) -> None:
    weapon = world.get(rack.launcher, Weapon)
    weapon.trigger = actions.held("secondary") and health.hull > 0
    if weapon.trigger and weapon.ammo:
        weapon.target = locked(world, entity)


def locked(world: World, player: int) -> int:
    """The enemy that a seeker would follow: the one on the instruments that is nearest to the sights."""
    rows, pose = rivals_of(world, player), world.get(player, Transform)
    offsets = math3d.unrotate(pose.rotation, world.columns(Transform).position[rows] - pose.position)
    turns = np.abs(math3d.bearing(offsets))
    return int(world.ids[rows[turns.argmin()]]) if len(rows) and turns.min() < _LOCK else NOBODY


@system
def drop_pickups(
    drops: Drops,
    world: World,
    dt: float,
    kinds: Mapping[str, PickupType],
    order: list[str],
    clearings: Array,
    rules: Rules,
    every: float,
    floor: Terrain,
) -> None:
    """Each of `order` in turn."""
    drops.due -= dt
    if drops.due <= 0 and order:
        name = order[drops.count % len(order)]
        lying = world.columns(Transform).position[world.rows(Pickup)]
        place = clearing_for(world, clearings, rules.drop_distance, lying)
        spawn_pickup(world, name, kinds[name], on_ground(world, floor, place), rules.drop_lasts)
        drops.due = every
        drops.count += 1


@system(after=drop_pickups)
def hand_out_pickups(
    pickup: Pickup, pose: Transform, life: Lifetime, entity: Entity, world: World, kinds: Mapping[str, PickupType]
) -> None:
    if life.seconds < _FADING and not world.has(entity, Blink):
        world.add(entity, Blink(0.3, 0.6))
    taker = _taker_at(world, pose.position)
    if taker == NOBODY:
        return
    if world.has(taker, Rack):
        take(world, taker, pickup.kind, kinds[pickup.kind])
        world.stats["pickups"] += 1
    else:
        health = world.get(taker, Health)
        health.hull = min(health.hull + world.get(taker, Scavenger).repair, health.max_hull)
    world.emit(Cue("pick_up", pose.position.copy(), tint=kinds[pickup.kind].color))
    world.despawn(entity)


def _taker_at(world: World, place: Array) -> Entity:
    """The player comes before a scavenger."""
    for player, (_, health, pose) in world.query(Rack, Health, Transform):
        if health.hull > 0 and math3d.length(pose.position - place) < _REACH:
            return player
    for fighter, (_scavenger, pose) in world.query(Scavenger, Transform):
        if math3d.length(pose.position - place) < _REACH:
            return fighter
    return NOBODY
