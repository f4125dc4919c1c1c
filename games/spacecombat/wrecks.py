"""What is left of a ship: its own pieces, which fly apart and cool. Whatever has no pieces leaves a burnt hulk."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import Array, Body, Entity, Model, Transform, Vec3, World, math3d, script, system
from engine.collision import Collider, CollisionMesh, SolidMesh, radius_of
from engine.content import Material, register_material
from engine.ecs import uncompiled
from engine.kits.combat import Dissolve, shatter
from engine.scene import Cue, Emitter, Light, MaterialOverride, Parent
from engine.scripts import wait
from games.spacecombat.data import CAPITAL, ROCKS, SCENERY, Data, Ship
from games.spacecombat.fracture import Fragment

THROES = 2.4  # seconds for which blasts run through a capital ship before it breaks
_BURNT = "spacecombat burnt"
_LARGE = 45.0  # metres of radius
_BLASTS = 20


@dataclass
class Grave:
    """Where a capital ship was destroyed."""

    radius: float = CAPITAL


def register_burnt() -> None:
    register_material(_BURNT, Material(roughness=0.55, metallic=0.4, shader="spacecombat/burnt.glsl", values=Dissolve))


@system(phase="animation")
def cool_fragments(fragment: Fragment, entity: Entity, world: World, dt: float) -> None:
    fragment.heat = max(fragment.heat - fragment.cooling * dt, 0.0)
    if fragment.burns_up and fragment.heat == 0:
        world.despawn(entity)


@uncompiled
def wreck(world: World, data: Data, entity: int) -> None:
    pose, radius = world.get(entity, Transform), radius_of(world, entity)
    drift = world.get(entity, Body).velocity.copy() if world.has(entity, Body) else np.zeros(3)
    model = world.get(entity, Model) if world.has(entity, Model) else None
    pieces = data.pieces.get(model.mesh) if model else None
    if model and pieces and radius > CAPITAL:
        place = Transform(pose.position, pose.rotation, pose.scale)
        hull = world.spawn(place, Body(drift * 0.3, drag=0.3), Model(model.mesh, model.tint, layers=SCENERY))
        world.add(hull, Grave(radius))
        world.start(founder, hull, pieces, owner=hull)
        return
    world.emit(Cue("blast", pose.position.copy(), velocity=drift, scale=math3d.power(radius / 14, 0.7)))
    shatter(world, entity, "spacecombat/shard.glb", 6, speed=4 * min(radius, 40), seconds=2.6, trail="embers")
    if pieces:
        _burst(world, entity, pieces, radius, drift)
    elif model:
        _leave_hulk(world, entity, radius, drift)


def _spawn_piece(world: World, ship: int, mesh: str, centre: Vec3) -> tuple[int, Array]:
    """A piece just where it was in its ship, and its place from that ship's centre."""
    pose = world.get(ship, Transform)
    offset = math3d.rotate(pose.rotation, pose.scale * centre)
    model = Model(mesh, world.get(ship, Model).tint, layers=SCENERY)
    return world.spawn(Transform(pose.position + offset, pose.rotation, pose.scale), model), offset


def _burst(world: World, ship: int, pieces: Mapping[str, Vec3], radius: float, drift: Array) -> None:
    """The pieces tumble apart, and burn up."""
    is_large = radius > _LARGE
    for mesh, centre in pieces.items():
        piece, offset = _spawn_piece(world, ship, mesh, centre)
        velocity = drift * 0.8 + math3d.normalize(offset) * world.rng.uniform(12, 24)
        spin = math3d.random_directions(world.rng, 1)[0] * (0.3 if is_large else 2.4)
        world.add(piece, Body(velocity, spin, drag=0.25), Fragment(cooling=0.1 if is_large else 0.28))
        world.add(piece, Emitter("burning", 0.5, scale=radius / 7))


@script
async def founder(world: World, hull: Entity, pieces: dict[str, Vec3]) -> None:
    """Blasts run through a capital ship, ever faster, until it breaks."""
    centres = list(pieces.values())
    for number in range(_BLASTS):
        _blast(world, hull, centres[number % len(centres)])
        await wait(THROES * 2 * (_BLASTS - number) / (_BLASTS * (_BLASTS + 1)))
    world.emit(Cue("sunder", world.get(hull, Transform).position.copy(), scale=world.get(hull, Grave).radius / 80))
    break_up(world, hull, pieces)


def _blast(world: World, hull: int, near: Vec3) -> None:
    pose, radius = world.get(hull, Transform), world.get(hull, Grave).radius
    aside = math3d.random_directions(world.rng, 1)[0] * radius * 0.2
    world.emit(
        Cue("rupture", pose.position + math3d.rotate(pose.rotation, pose.scale * near) + aside, scale=radius / 60)
    )


def break_up(world: World, hull: int, pieces: Mapping[str, Vec3]) -> None:
    """Put a capital ship's pieces in place of its model. They drift apart, on fire where they were joined, and stay."""
    radius = world.get(hull, Grave).radius
    for mesh, centre in pieces.items():
        piece, offset = _spawn_piece(world, hull, mesh, centre)
        velocity = offset * 0.14 + math3d.random_directions(world.rng, 1)[0] * radius * 0.025
        spin = math3d.random_directions(world.rng, 1)[0] * world.rng.uniform(0.05, 0.11)
        world.add(piece, Body(velocity, spin, drag=0.22), Fragment(cooling=0.02, burns_up=0.0))
        wound = Parent(piece, np.multiply(centre, -0.3))
        world.spawn(Transform(world.get(piece, Transform).position), wound, Emitter("wound", scale=radius / 150))
    world.remove(hull, Model)
    world.add(hull, Light("#ff8030", intensity=2.2, radius=radius * 1.1))


def _leave_hulk(world: World, entity: int, radius: float, drift: Array) -> None:
    pose, is_large = world.get(entity, Transform), radius > _LARGE
    spin = math3d.random_directions(world.rng, 1)[0] * min(_LARGE / radius, 3.0) / (3 if is_large else 1)
    world.spawn(
        Transform(pose.position, pose.rotation, pose.scale),
        Body(drift * 0.8, spin, drag=0.25),
        Model(world.get(entity, Model).mesh, layers=SCENERY),
        MaterialOverride(_BURNT),
        Dissolve(7.0 if is_large else 4.0),
        Emitter("inferno", scale=radius / 100) if is_large else Emitter("burning", scale=radius / 4),
    )


def spawn_derelict(world: World, kind: Ship, place: Vec3) -> None:
    """A ship long dead, which turns slowly and stops shots and ships as a rock does."""
    shape, rng = CollisionMesh.beside(kind.model), world.rng
    world.spawn(
        Transform(place, math3d.normal(rng, size=4), kind.scale),
        Body(spin=math3d.random_directions(rng, 1)[0] * 5 / (shape.reach * kind.scale)),
        Model(kind.model, "#6c625e", layers=SCENERY),
        Collider(shape.reach, layers=ROCKS),
        shape,
        SolidMesh(),
    )
