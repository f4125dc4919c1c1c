"""Carriers and freighters: their hulls, their guns and their ends."""

from dataclasses import dataclass

import numpy as np

from engine import Array, Body, Entity, Model, System, Transform, Vec3, World, math3d, system
from engine.collision import Collider, Solid
from engine.ecs import NOBODY, Name, row_of
from engine.kernel import kernel
from engine.kits.combat import Formation, Gunner, Health, Target, Team, Weapon
from engine.math3d import compiled as m
from engine.scene import Cue
from games.squad.data import Data, VesselType
from games.squad.fleet import ALLIES, VESSELS, Fighter, announce, launch, shot_mask

_GUN_TURN = 12.0  # the share of its error that a gun corrects each second
_BOUNCE = 0.5
_BLASTS = 5  # along a wreck


@dataclass
class Vessel:
    """A large ship that takes part in the battle."""

    type: Name = ""
    name: Name = ""
    bulk: float = 0.0  # attackers keep this much further from its middle than from a fighter's
    planned: int = -1  # its place among its mission's vessels
    launched: int = 0  # squads


@dataclass
class Gun:
    vessel: Entity = NOBODY
    mount: Vec3 = (0.0, 0.0, 0.0)


def moor(world: World, kind: VesselType, side: int, pose: Transform) -> int:
    """A hull that stops ships and shots, and does nothing else."""
    return world.spawn(pose, Model(kind.models[side]), Collider(kind.radius, kind.box, VESSELS), Solid())


def commission(world: World, data: Data, hull: int, type_name: str, side: int, name: str) -> None:
    """Make a moored hull a vessel of one side, which can be shot at and may shoot back."""
    kind, pose = data.vessels[type_name], world.get(hull, Transform)
    world.add(hull, Vessel(type_name, name, 0.6 * max(kind.box)), Team(side), Health(kind.hull, kind.hull), Body())
    if not kind.weapons:
        return
    for mount in kind.guns:
        world.spawn(
            Transform(pose.position + math3d.rotate(pose.rotation, mount), pose.rotation.copy()),
            *(Model(kind.turret), Team(side), Gun(hull, mount), Target(range=kind.range), Gunner(0.12, kind.range)),
            Weapon(kind.weapons[side], muzzle=(1.5, 0, -10), mask=shot_mask(side), owner=hull),
        )


def launch_from(world: World, data: Data, carriers: Array, squads: Array) -> None:
    """Fill each of these squads of one side with ships, which come out of the bay of the carrier given for it."""
    pose = world.columns(Transform)
    rows = row_of(squads)
    decks = row_of(carriers)
    bay = data.vessels[world.get(int(carriers[0]), Vessel).type].bay
    pose.position[rows] = pose.position[decks] + math3d.rotate(pose.rotation[decks], bay)
    pose.rotation[rows] = world.columns(Formation).frame[rows] = pose.rotation[decks]
    launch(world, data, squads, spread=0.4)


@system(phase="drive")
def training_guns(gun: Gun, gunner: Gunner, pose: Transform, entity: Entity, world: World, dt: float) -> None:
    """A gun rides on its vessel and swings toward its aim. The kit's Turret would look at every ship for each gun."""
    if not world.alive(gun.vessel):
        world.despawn(entity)
        return
    deck = world.get(gun.vessel, Transform)
    pose.position = deck.position + math3d.rotate(deck.rotation, gun.mount)
    if math3d.length(gunner.aim) > 0:
        pose.rotation = math3d.slerp(pose.rotation, math3d.look_rotation(gunner.aim), min(_GUN_TURN * dt, 1.0))


@kernel
def _block(ships: Array, hulls: Array, at: Array, rotation: Array, velocity: Array, box: Array, radius: Array) -> None:
    for hull in hulls:
        middle = m.vec(at, hull)
        facing = m.quat(rotation, hull)
        half = m.vec(box, hull)
        reach = m.length(half) + radius[hull] + 20.0
        for row in ships:
            offset = m.sub(m.vec(at, row), middle)
            if m.dot(offset, offset) > reach * reach:
                continue
            x, y, z = m.unrotate(facing, offset)
            nearest = min(max(x, -half[0]), half[0]), min(max(y, -half[1]), half[1]), min(max(z, -half[2]), half[2])
            out = m.sub((x, y, z), nearest)
            depth = radius[hull] + radius[row] - m.length(out)
            if depth <= 0.0:
                continue
            if out == m.ZERO:  # it came into being inside: it leaves by the top
                out, depth = (0.0, 1.0, 0.0), depth + half[1] - y
            normal = m.rotate(facing, m.unit(out))
            m.put(at, row, m.along(m.vec(at, row), normal, depth))
            closing = min(m.dot(m.vec(velocity, row), normal), 0.0)
            m.put(velocity, row, m.along(m.vec(velocity, row), normal, -(1 + _BOUNCE) * closing))


class HullSystem(System, phase="collision", serves=Solid):
    """Bounces fighters off the few large hulls, which is much quicker than making each fighter a Solid."""

    def process(self, dt: float) -> None:
        world = self.world
        pose = self.world.columns(Transform)
        shape = self.world.columns(Collider)
        ships = world.rows(Fighter)
        hulls = world.rows(Solid, without=Fighter)
        velocity = world.columns(Body).velocity
        _block(ships, hulls, pose.position, pose.rotation, velocity, shape.box, shape.radius)


class WreckSystem(System):
    """Blows up each vessel that is destroyed, from stem to stern."""

    def process(self, dt: float) -> None:
        world = self.world
        for entity in world.entities(Vessel)[world.columns(Health).hull[world.rows(Vessel)] <= 0].tolist():
            pose, half = world.get(entity, Transform), world.get(entity, Collider).box[2]
            along = np.linspace(-half, half, _BLASTS)[:, None] * math3d.forward(pose.rotation)
            world.emit(Cue("wreck", pose.position + along, scale=min(half / 100, 1.0)))
            whose = "Allied" if world.get(entity, Team).side == ALLIES else "Enemy"
            announce(world, f"{whose} vessel destroyed: {world.get(entity, Vessel).name}")
