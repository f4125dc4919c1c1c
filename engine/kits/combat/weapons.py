"""Guns and launchers, described by data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from engine import math3d
from engine.content import Degrees, Positive, Range, Ref, Unsigned
from engine.ecs import NOBODY, Color, Entity, Lifetime, Name, Plugin, Size3, System, Vec3, code, name_of, row_of
from engine.errors import EngineError, suggest
from engine.kernel import Array, kernel
from engine.kits.combat.energy import Energy
from engine.kits.combat.health import Team
from engine.kits.combat.projectiles import Homing, Projectile, ProjectilePlugin
from engine.physics import Body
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


@kernel(lean=True)
def _cool(rows: Array, cooldown: Array, trigger: Array, ammo: Array, dt: float, ready: Array) -> int:
    count = 0
    for row in rows:
        cooldown[row] = max(cooldown[row] - dt, 0.0)
        if trigger[row] and cooldown[row] < 1e-9 and ammo[row] != 0:
            ready[count], count = row, count + 1
    return count


class WeaponSystem(System, phase="late"):
    """Fires each `Weapon`, once its entity is in its final place, so that a new shot first moves from the muzzle."""

    def __init__(self, catalogue: Mapping[str, WeaponType]) -> None:
        self.catalogue = catalogue

    def process(self, dt: float) -> None:
        rows, weapon = self.world.rows(Weapon, Transform), self.world.columns(Weapon)
        ready = np.empty(len(rows), np.int64)
        if not (count := _cool(rows, weapon.cooldown, weapon.trigger, weapon.ammo, dt, ready)):
            return
        ready = ready[:count]
        for name in sorted(map(name_of, set(weapon.kind[ready].tolist()))):
            if name not in self.catalogue:
                raise EngineError(f"unknown weapon {name!r}: {suggest(name, self.catalogue)}")
            rows = ready[weapon.kind[ready] == code(name)]
            owners = np.where(weapon.owner[rows] == NOBODY, self.world.ids[rows], weapon.owner[rows])
            able = self._pay(name, owners)
            if able.any():
                self._fire(name, rows[able], owners[able])

    def _pay(self, name: str, owners: Array) -> Array:
        """Which of the owners may fire. They are charged one by one, since one may own several weapons."""
        world, kind = self.world, self.catalogue[name]
        able = world.alive(owners)
        if kind.limit or kind.energy:
            shots, shot = world.rows(Projectile), world.columns(Projectile)
            flying = shot.owner[shots[shot.kind[shots] == code(name)]]
            for n, owner in enumerate(owners.tolist()):
                out = (flying == owner).sum() + kind.count * (able[:n] & (owners[:n] == owner)).sum()
                if kind.limit and out + kind.count > kind.limit:
                    able[n] = False
                elif world.has(owner, Energy):
                    able[n] = world.get(owner, Energy).spend(kind.energy)
        return able

    def _fire(self, name: str, rows: Array, owners: Array) -> None:
        world, kind = self.world, self.catalogue[name]
        weapon, pose = world.columns(Weapon), world.columns(Transform)
        rotation = pose.rotation[rows]
        muzzles = pose.position[rows] + math3d.rotate(rotation, weapon.muzzle[rows])
        if (focus := weapon.focus[rows]).any():
            (x, y, _), toed = weapon.muzzle[rows].T, focus > 0
            rotation = math3d.multiply(
                rotation, math3d.euler(math3d.atan2(x, focus) * toed, math3d.atan2(-y, focus) * toed)
            )
        nose = math3d.forward(rotation)
        carried = world.columns(Body).velocity[row_of(owners)] * world.has(owners, Body)[:, None]
        weapon.cooldown[rows] = kind.interval
        weapon.ammo[rows] -= weapon.ammo[rows] > 0
        weapon.muzzle[rows, 0] *= -1
        world.emit(Fired(name, owners.tolist()))
        if kind.fire_effect:
            world.emit(Cue(kind.fire_effect, muzzles, nose, carried))
        if kind.inherit != "all":
            carried = nose * np.maximum(math3d.dot(carried, nose), 0)[:, None] * (kind.inherit == "forward")

        each = np.repeat(np.arange(len(rows)), kind.count)
        rows = rows[each]
        owners = owners[each]
        rotation = rotation[each]
        nose = nose[each]
        if kind.spread:
            angle, size = world.rng.uniform(0, 2 * np.pi, len(each)), np.sqrt(world.rng.random(len(each)))
            tilt = np.column_stack([math3d.cos(angle), math3d.sin(angle), 0 * angle])
            rotation = math3d.multiply(rotation, math3d.axis_angle(tilt, size * kind.spread))
            nose = math3d.forward(rotation)
        sides = np.where(world.has(owners, Team), world.columns(Team).side[row_of(owners)], -1)
        parts = [
            Transform(muzzles[each], rotation, kind.scale),
            Body(carried[each] + nose * kind.speed, nose * kind.spin),
            Model(kind.model, kind.tint, kind.glow, additive=kind.additive, shadow=False),
            Projectile(name, kind.damage, kind.radius, owners, sides, weapon.mask[rows], kind.hit_effect),  # type: ignore[arg-type]
            Lifetime(kind.life),
        ]
        if kind.homing:
            parts.append(Homing(weapon.target[rows], kind.homing, kind.top_speed, kind.arming))  # type: ignore[arg-type]
        if kind.halo:
            parts.append(Sprite("glow", kind.halo / np.array(kind.scale[:2]), kind.tint, 0.5, blend="add"))
        if kind.light:
            parts.append(Light(kind.tint, 2.0, kind.light))
        if kind.trail:
            parts.append(Emitter(kind.trail))
        world.spawn_batch(len(each), *parts)


class WeaponPlugin(Plugin):
    """Serves `Weapon`, with these kinds of weapon by name."""

    requires = (ProjectilePlugin,)
    serves = {Weapon: WeaponSystem}

    def __init__(self, catalogue: Mapping[str, WeaponType]) -> None:
        self.catalogue = catalogue

    def systems(self) -> list[System]:
        return [WeaponSystem(self.catalogue)]
