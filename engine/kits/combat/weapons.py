"""Guns and launchers, described by data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from engine import math3d
from engine.content import Degrees, Positive, Range, Ref, Unsigned
from engine.ecs import NOBODY, Color, Entity, Lifetime, Name, Plugin, Size3, System, Vec3, World, system
from engine.errors import EngineError, suggest
from engine.kernel import Array
from engine.kits.combat.energy import Energy
from engine.kits.combat.health import Team
from engine.kits.combat.projectiles import Homing, Projectile, ProjectilePlugin
from engine.physics import Body, velocity_of
from engine.scene import Cue, EffectName, Emitter, Light, MeshName, Model, Sprite, Transform

WeaponName = Annotated[str, Ref("weapon")]  # in a data file, the name of a known weapon


@dataclass
class WeaponType:
    """One kind of weapon and its shots: an entry in a catalogue."""

    label: str = ""
    damage: Unsigned = 10.0
    speed: Positive = 100.0
    life: Positive = 2.0  # seconds
    interval: Positive = 0.25  # seconds between shots
    radius: Unsigned = 0.1
    energy: Unsigned = 0.0  # taken from the owner at each pull of the trigger
    limit: Annotated[int, Range(0)] = 0  # it holds fire while the owner has this many in flight; 0 for no limit
    count: Annotated[int, Range(1, 64)] = 1  # shots at once
    spread: Degrees = 0.0
    inherit: Literal["all", "forward", "none"] = "all"  # of the owner's velocity; "forward" ignores reversing
    homing: Unsigned = 0.0  # a missile's top acceleration
    top_speed: Positive = 100.0  # and its top speed
    arming: Unsigned = 0.0  # seconds before it starts to home
    model: MeshName = "sphere"
    scale: Size3 = (1.0, 1.0, 1.0)
    tint: Color = (1.0, 1.0, 1.0, 1.0)
    glow: Unsigned = 1.0
    additive: bool = False
    spin: Degrees = 0.0  # about its path, each second
    halo: Unsigned = 0.0  # the size of a glow round it
    light: Unsigned = 0.0  # the radius of the light that it throws
    fire_effect: EffectName = ""
    hit_effect: EffectName = ""
    trail: EffectName = ""


@dataclass
class Weapon:
    """Fires along its entity's nose while `trigger` is set.

    For several on one ship, put each on a child entity and name the ship as `owner`.
    """

    kind: Name = ""
    trigger: bool = False
    muzzle: Vec3 = (0.0, 0.0, 0.0)  # x changes side after each shot, for twin barrels
    mask: int = -1  # the collider layers that its shots hit
    owner: Entity = NOBODY  # whose team, velocity and energy it uses, if not its own entity's
    target: Entity = NOBODY  # for shots that home
    ammo: int = -1  # pulls of the trigger left; -1 is endless
    focus: float = 0.0  # above 0, shots from a muzzle off the nose's line cross that line this far on
    cooldown: float = 0.0


@dataclass
class Fired:
    """Event: these owners each fired one kind of weapon."""

    weapon: str
    owners: list[int]


def kind_of(weapon: Weapon, kinds: Mapping[str, WeaponType]) -> WeaponType:
    try:
        return kinds[weapon.kind]
    except KeyError:
        raise EngineError(f"unknown weapon {weapon.kind!r}: {suggest(weapon.kind, kinds)}") from None


@system(phase="late")
def fire_weapons(
    weapon: Weapon, pose: Transform, entity: Entity, world: World, dt: float, kinds: Mapping[str, WeaponType]
) -> None:
    """It runs once each entity is in its final place, so that a new shot first moves from the muzzle."""
    weapon.cooldown = max(weapon.cooldown - dt, 0.0)
    if not weapon.trigger or weapon.cooldown >= 1e-9 or weapon.ammo == 0:
        return
    kind, owner = kind_of(weapon, kinds), weapon.owner or entity
    if not world.alive(owner) or (kind.limit and _in_flight(world, owner, weapon.kind) + kind.count > kind.limit):
        return
    if kind.energy and world.has(owner, Energy) and not world.get(owner, Energy).spend(kind.energy):
        return
    muzzle, rotation = pose.position + math3d.rotate(pose.rotation, weapon.muzzle), pose.rotation
    if weapon.focus > 0:
        yaw, pitch = math3d.atan2(weapon.muzzle[0], weapon.focus), math3d.atan2(-weapon.muzzle[1], weapon.focus)
        rotation = math3d.multiply(rotation, math3d.euler(yaw, pitch))
    nose, carried = math3d.forward(rotation), velocity_of(world, owner)
    weapon.cooldown = kind.interval
    if weapon.ammo > 0:
        weapon.ammo -= 1
    weapon.muzzle[0] *= -1
    world.emit(Fired(weapon.kind, [owner]))
    if kind.fire_effect:
        world.emit(Cue(kind.fire_effect, muzzle, nose, carried))
    if kind.inherit != "all":
        carried = nose * (max(math3d.dot(carried, nose), 0.0) if kind.inherit == "forward" else 0.0)
    for _ in range(kind.count):
        aim = math3d.multiply(rotation, _stray(world.rng, kind.spread)) if kind.spread else rotation
        _spawn_shot(world, weapon, kind, owner, Transform(muzzle, aim, kind.scale), carried)


def _in_flight(world: World, owner: Entity, kind: str) -> int:
    count = 0
    for _, shot in world.each(Projectile):
        count += shot.owner == owner and shot.kind == kind
    return count


def _stray(rng: np.random.Generator, spread: float) -> Array:
    """A turn of the nose to a random place in a cone."""
    angle, share = rng.uniform(0, math.tau), math.sqrt(rng.random())
    return math3d.axis_angle((math3d.cos(angle), math3d.sin(angle), 0.0), share * spread)


def _spawn_shot(world: World, weapon: Weapon, kind: WeaponType, owner: Entity, pose: Transform, carried: Array) -> None:
    nose = math3d.forward(pose.rotation)
    side = world.get(owner, Team).side if world.has(owner, Team) else -1
    shot = world.spawn(
        pose,
        Body(carried + nose * kind.speed, nose * kind.spin),
        Model(kind.model, kind.tint, kind.glow, additive=kind.additive, shadow=False),
        Projectile(weapon.kind, kind.damage, kind.radius, owner, side, weapon.mask, kind.hit_effect),
        Lifetime(kind.life),
    )
    if kind.homing:
        world.add(shot, Homing(weapon.target, kind.homing, kind.top_speed, kind.arming))
    if kind.halo:
        world.add(shot, Sprite("glow", kind.halo / pose.scale[:2], kind.tint, 0.5, blend="add"))
    if kind.light:
        world.add(shot, Light(kind.tint, 2.0, kind.light))
    if kind.trail:
        world.add(shot, Emitter(kind.trail))


class WeaponPlugin(Plugin):
    """Serves `Weapon`, with these kinds of weapon by name."""

    requires = (ProjectilePlugin,)
    serves = {Weapon: fire_weapons}

    def __init__(self, catalogue: Mapping[str, WeaponType]) -> None:
        self.catalogue = catalogue

    def systems(self) -> list[System]:
        return [fire_weapons.given(kinds=self.catalogue)]
