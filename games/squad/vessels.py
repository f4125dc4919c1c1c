"""Carriers and freighters: their hulls, their guns and their ends."""

from dataclasses import dataclass

import numpy as np

from engine import Array, Body, Entity, Model, Transform, Vec3, World, math3d, system
from engine.collision import Collider, Solid
from engine.ecs import NOBODY, Name, Without, row_of
from engine.kits.combat import Formation, Gunner, Health, ProjectilePlugin, Target, Team, Weapon
from engine.scene import Cue
from games.squad.data import Data, VesselType
from games.squad.fleet import ALLIES, VESSELS, Fighter, announce
from games.squad.launching import launch, shot_mask

_GUN_TURN = 12.0  # the share of its error that a gun corrects each second
BLIND = 0.7  # the cosine of the half angle astern, 45°, in which a vessel's guns cannot fire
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
    gunner.free = math3d.dot(gunner.aim, math3d.forward(deck.rotation)) > -BLIND
    if math3d.length(gunner.aim) > 0:
        pose.rotation = math3d.slerp(pose.rotation, math3d.look_rotation(gunner.aim), min(_GUN_TURN * dt, 1.0))


@system(phase="collision", before=ProjectilePlugin, serves=Solid)
def bounce_fighters(_: Solid, __: Without[Fighter], hull: Collider, deck: Transform, world: World) -> None:
    """Bounces fighters off the few large hulls and rocks, which is much quicker than making each fighter a Solid."""
    radius = hull.radius * deck.scale[0]
    reach = math3d.length(hull.box) + radius + 20.0
    for _ship, (_fighter, pose, body, shape) in world.query(Fighter, Transform, Body, Collider):
        offset = pose.position - deck.position
        if math3d.dot(offset, offset) > reach * reach:
            continue
        place = math3d.unrotate(deck.rotation, offset)
        out = place - np.clip(place, -hull.box, hull.box)
        depth = radius + shape.radius - math3d.length(out)
        if depth <= 0:
            continue
        if not out.any():  # it came into being inside: it leaves by the top
            out, depth = np.array((0.0, 1.0, 0.0)), depth + hull.box[1] - place[1]
        normal = math3d.rotate(deck.rotation, math3d.normalize(out))
        pose.position += normal * depth
        body.velocity -= normal * (1 + _BOUNCE) * min(math3d.dot(body.velocity, normal), 0.0)


@system
def wreck_vessels(vessel: Vessel, health: Health, team: Team, hull: Collider, pose: Transform, world: World) -> None:
    """Blows up a vessel that is destroyed, from stem to stern."""
    if health.hull <= 0:
        half = hull.box[2]
        along = np.linspace(-half, half, _BLASTS)[:, None] * math3d.forward(pose.rotation)
        world.emit(Cue("wreck", pose.position + along, scale=min(half / 100, 1.0)))
        whose = "Allied" if team.side == ALLIES else "Enemy"
        announce(world, f"{whose} vessel destroyed: {vessel.name}")
