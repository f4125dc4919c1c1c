"""Craft and their shots keep their height over the ground as it rises and falls, so aiming is only turning."""

from dataclasses import dataclass

from engine import Array, Body, Entity, Transform, World, math3d, system
from engine.ecs import With, Without
from engine.kits.combat import Gunner, GunnerPlugin, Homing, Projectile, Target, Weapon
from engine.kits.flight import Hover, HoverPlugin
from engine.physics import Terrain
from engine.scene import BlobShadow, RideCamera, RideCameraPlugin
from games.krk.craft import HEIGHT, LOOK_DOWN, Pilot

SIGHTED = 110.0  # metres ahead at which the sight meets a torpedo's path


@dataclass
class Ground:
    """Marks a world whose floor has relief. A match that was saved on level ground has none, and stays level."""


def height_at(world: World, floor: Terrain, place: Array) -> float:
    return float(floor.height_at(place[0], place[2])) if world.first(Ground) else 0.0


def on_ground(world: World, floor: Terrain, place: Array) -> Array:
    """The point of the ground that is under or over a place."""
    return place * (1, 0, 1) + (0.0, height_at(world, floor, place), 0.0)


@system(phase="drive", after=HoverPlugin)
def ride_ground(
    hover: Hover, pose: Transform, body: Body, shadow: BlobShadow | None, world: World, dt: float, floor: Terrain
) -> None:
    ground = height_at(world, floor, pose.position + body.velocity * dt)
    pose.position[1] += ground + HEIGHT - hover.height
    hover.height = ground + HEIGHT
    if shadow is not None:
        shadow.floor = ground + 0.8  # so that a slope hides less of it


@system(phase="drive")
def skim_ground(
    _: With[Projectile],
    _guided: Without[Homing],
    pose: Transform,
    body: Body,
    world: World,
    dt: float,
    floor: Terrain,
) -> None:
    ahead = height_at(world, floor, pose.position + body.velocity * dt)
    pose.position[1] += ahead - height_at(world, floor, pose.position)


@system(phase="ai", after=GunnerPlugin)
def aim_along_ground(
    gunner: Gunner, target: Target, weapon: Weapon, hover: Hover, pose: Transform, world: World
) -> None:
    """A slope between a gunner and its target does not spoil its aim, though the target's hop does."""
    if not world.has(target.entity, Hover):
        return
    above = world.get(target.entity, Transform).position[1] - world.get(target.entity, Hover).height
    rise = above - (pose.position[1] - hover.height)
    gunner.aim = math3d.normalize(math3d.normalize(gunner.aim * (1, 0, 1)) * target.distance + (0.0, rise, 0.0))
    is_lined_up = math3d.dot(math3d.forward(pose.rotation), gunner.aim) >= math3d.cos(gunner.cone)
    weapon.trigger = gunner.free and target.distance <= gunner.range and is_lined_up


@system(phase="camera", before=RideCameraPlugin)
def look_along_ground(
    pilot: Pilot, _: With[Hover], pose: Transform, entity: Entity, world: World, dt: float, floor: Terrain
) -> None:
    """The view tilts with the ground ahead."""
    if not world.has(pilot.eye, RideCamera):  # the oldest saves name no eye
        return
    ride = world.get(pilot.eye, RideCamera)
    if ride.target == entity:
        ahead = height_at(world, floor, pose.position + math3d.forward(pose.rotation) * SIGHTED)
        slope = (ahead - height_at(world, floor, pose.position)) / SIGHTED
        ride.pitch += (slope - LOOK_DOWN - ride.pitch) * math3d.ease(0.25, dt)
