"""Cameras for characters, and the arm that keeps any camera out of walls. None of it needs Rapier."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from engine import math3d
from engine.collision import Colliders, raycast
from engine.collision.bodies import Character, Limb, Visitor
from engine.ecs import Entity, Events, Plugin, Vec3, World, system
from engine.kernel.marks import pure
from engine.scene import CameraRigPlugin, Jumped, Parent, RideCameraPlugin, Transform
from engine.scene.transform import has_jumped

_STEEPEST = 1.5  # radians up or down
_DEEPEST = 256  # parents


@dataclass
class FirstPersonCamera:
    """Looks out from `height` above its target's feet. Change `yaw` and `pitch` to look about."""

    target: Entity
    height: float = 1.6
    yaw: float = 0.0
    pitch: float = 0.0
    _: KW_ONLY
    smoothing: float = 0.08  # seconds over which it follows a step up or down
    level: float = 0.0  # the height of the feet, as far as it has caught up
    settled: bool = False
    stoop: float = 0.0  # how far it has followed a crouch


@dataclass
class ThirdPersonCamera(FirstPersonCamera):
    """The same, from `distance` behind. It gains a `SpringArm`, and so never enters a wall."""

    height: float = 1.4
    pitch: float = -0.3
    distance: float = 5.0


@dataclass
class SpringArm:
    """Beside any camera rig, draws the camera in toward its target whenever something lies between the two.

    It looks through the target's own children, and through characters and agents with theirs.
    """

    target: Entity
    pivot: Vec3 = (0.0, 0.0, 0.0)  # the arm's start, from the target's position
    radius: float = 0.25  # keep it above the distance to the corners of the camera's near plane
    mask: int = -1
    recovery: float = 0.3  # seconds in which it lets out again
    share: float = 1.0  # of its full length, just now


@system(phase="camera", formerly="PersonCameraSystem")
def place_first_person_cameras(
    rig: FirstPersonCamera, pose: Transform, jumps: Events[Jumped], entity: Entity, world: World, dt: float
) -> None:
    """One whose target is gone stays where it is."""
    if world.has(rig.target, Transform):
        _put_at_the_eyes(rig, pose, jumps, entity, world, dt)


@system(phase="camera", formerly="PersonCameraSystem")
def place_third_person_cameras(
    rig: ThirdPersonCamera, pose: Transform, jumps: Events[Jumped], entity: Entity, world: World, dt: float
) -> None:
    if not world.has(rig.target, Transform):
        return
    _put_at_the_eyes(rig, pose, jumps, entity, world, dt)
    if not world.has(entity, SpringArm):
        world.add(entity, SpringArm(rig.target))
    arm = world.get(entity, SpringArm)
    arm.target = rig.target
    arm.pivot = pose.position - world.get(rig.target, Transform).position
    pose.position -= math3d.forward(pose.rotation) * rig.distance


def _put_at_the_eyes(
    rig: FirstPersonCamera, pose: Transform, jumps: list[Jumped], entity: Entity, world: World, dt: float
) -> None:
    x, y, z = world.get(rig.target, Transform).position
    is_walker = world.has(rig.target, Character)
    lowered = world.get(rig.target, Character).crouched_by if is_walker else 0.0
    rig.stoop += (lowered - rig.stoop) * math3d.ease(rig.smoothing, dt)
    if not rig.settled or has_jumped(rig.target, jumps):
        rig.level, rig.settled = y, True
        world.emit(Jumped(entity))
    lag = (rig.level - y) * (1 - math3d.ease(rig.smoothing, dt))
    rig.level = y + np.clip(lag, -0.4 * rig.height, 0.05)  # so that the eye stays within the capsule
    rig.pitch = np.clip(rig.pitch, -_STEEPEST, _STEEPEST)
    pose.position = x, rig.level + rig.height - rig.stoop, z
    pose.rotation = math3d.euler(rig.yaw, rig.pitch)


@system(
    phase="camera", after=(place_first_person_cameras, place_third_person_cameras, CameraRigPlugin, RideCameraPlugin)
)
def shorten_spring_arms(arm: SpringArm, pose: Transform, world: World, dt: float) -> None:
    """At once, and it lets them out again gently."""
    if world.has(arm.target, Transform):
        start = world.get(arm.target, Transform).position + arm.pivot
        reach = pose.position - start
        arm.share += (1 - arm.share) * math3d.ease(arm.recovery, dt)
        length = math3d.length(reach)
        if hit := raycast(world, start, reach, length, radius=arm.radius, mask=arm.mask, ignore=arm.target):
            free = hit.distance / length if length else 0.0
            if _is_seen_through(world, hit.entity, arm.target):
                free = _free_share(world, start, reach, arm.radius, arm.mask, arm.target)
            arm.share = min(arm.share, free)
        pose.position = start + reach * arm.share


def _is_seen_through(world: World, entity: Entity, target: Entity) -> bool:
    """Whether it is the target, a character or an agent, or belongs to one."""
    for _ in range(_DEEPEST):
        if entity == target or world.has(entity, Character) or world.has(entity, Visitor):
            return True
        if world.has(entity, Limb):
            return True
        if not world.has(entity, Parent):
            break
        entity = world.get(entity, Parent).entity
    return False


@pure
def _free_share(world: World, start: Vec3, reach: Vec3, radius: float, mask: int, target: Entity) -> float:
    touches = Colliders(world).all_along(start, reach, radius, mask=mask)
    return next((share for entity, share in touches if not _is_seen_through(world, entity, target)), 1.0)


class SpringArmPlugin(Plugin):
    """Serves `SpringArm`."""

    serves = {SpringArm: shorten_spring_arms}


class PersonCameraPlugin(Plugin):
    """Serves `FirstPersonCamera` and `ThirdPersonCamera`."""

    requires = (SpringArmPlugin,)
    serves = {FirstPersonCamera: place_first_person_cameras, ThirdPersonCamera: place_third_person_cameras}
