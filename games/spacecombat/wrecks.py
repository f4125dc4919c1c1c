"""What is left of a ship: a burnt hulk that tumbles away as it cools, among its fragments."""

import numpy as np

from engine import Body, Model, Transform, Vec3, World, math3d
from engine.collision import Collider, CollisionMesh, SolidMesh, radius_of
from engine.content import Material, register_material
from engine.ecs import uncompiled
from engine.kits.combat import Dissolve, shatter
from engine.scene import Cue, Emitter, MaterialOverride
from games.spacecombat.data import ROCKS, SCENERY, Ship

_BURNT = "spacecombat burnt"


def register_materials() -> None:
    register_material(_BURNT, Material(roughness=0.55, metallic=0.4, shader="spacecombat/burnt.glsl", values=Dissolve))
    register_material("spacecombat ice", Material(roughness=0.22, reflectance=4.0))
    register_material("spacecombat ore", Material(roughness=0.42, metallic=0.55))


@uncompiled
def wreck(world: World, entity: int) -> None:
    pose, radius = world.get(entity, Transform), radius_of(world, entity)
    drift = world.get(entity, Body).velocity.copy() if world.has(entity, Body) else np.zeros(3)
    world.emit(Cue("blast", pose.position.copy(), velocity=drift, scale=math3d.power(radius / 14, 0.7)))
    shatter(world, entity, "spacecombat/shard.glb", 9, speed=4 * min(radius, 40), seconds=2.6, trail="embers")
    if not world.has(entity, Model):
        return
    large = radius > 45
    world.spawn(
        Transform(pose.position, pose.rotation, pose.scale),
        Body(drift * 0.8, math3d.random_directions(world.rng, 1)[0] * min(45 / radius, 3.0) / (1 + 2 * large), 0.25),
        Model(world.get(entity, Model).mesh, layers=SCENERY),
        MaterialOverride(_BURNT),
        Dissolve(7.0 if large else 4.0),
        Emitter("inferno", scale=radius / 100) if large else Emitter("burning", scale=radius / 4),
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
