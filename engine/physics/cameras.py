"""Cameras for characters, and the arm that keeps any camera out of walls. None of it needs Rapier."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from engine import math3d
from engine.collision import prepare_sweeps, sweep
from engine.ecs import Entity, Plugin, System, Vec3
from engine.scene import Jumped, Transform
from engine.scene.ride import RideCameraSystem
from engine.scene.rigs import CameraRigSystem

_STEEPEST = 1.5  # radians up or down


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


@dataclass
class ThirdPersonCamera(FirstPersonCamera):
    """The same, from `distance` behind. It gains a `SpringArm`, and so never enters a wall."""

    height: float = 1.4
    pitch: float = -0.3
    distance: float = 5.0


@dataclass
class SpringArm:
    """Beside any camera rig, draws the camera in toward its target whenever something lies between the two."""

    target: Entity
    pivot: Vec3 = (0.0, 0.0, 0.0)  # the arm's start, from the target's position
    radius: float = 0.25  # keep it above the distance to the corners of the camera's near plane
    mask: int = -1
    recovery: float = 0.3  # seconds in which it lets out again
    share: float = 1.0  # of its full length, just now


class PersonCameraSystem(System, phase="camera"):
    """Places first-person and third-person cameras. One whose target is gone stays where it is."""

    def process(self, dt: float) -> None:
        world, jumped = self.world, {event.entity for event in self.world.events(Jumped)}
        for entity, (rig, pose) in world.query(FirstPersonCamera, Transform) + world.query(
            ThirdPersonCamera, Transform
        ):
            if not world.has(rig.target, Transform):
                continue
            x, y, z = world.get(rig.target, Transform).position.tolist()
            if not rig.settled or rig.target in jumped:
                rig.level, rig.settled = y, True
                world.emit(Jumped(entity))
            lag = (rig.level - y) * float(math3d.exp(-dt / max(rig.smoothing, 1e-9)))
            rig.level = y + min(max(lag, -0.4 * rig.height), 0.05)  # so that the eye stays within the capsule
            rig.pitch = min(max(rig.pitch, -_STEEPEST), _STEEPEST)
            pose.position, pose.rotation = (x, rig.level + rig.height, z), math3d.euler(rig.yaw, rig.pitch)
            if isinstance(rig, ThirdPersonCamera):
                pose.position -= math3d.forward(pose.rotation) * rig.distance
                if not world.has(entity, SpringArm):
                    world.add(entity, SpringArm(rig.target))
                arm = world.get(entity, SpringArm)
                arm.target, arm.pivot = rig.target, (0.0, rig.level + rig.height - y, 0.0)


class SpringArmSystem(System, phase="camera", after=(PersonCameraSystem, CameraRigSystem, RideCameraSystem)):
    """Shortens each `SpringArm` at once, and lengthens it gently."""

    def prepare(self) -> None:
        prepare_sweeps(self.world)

    def process(self, dt: float) -> None:
        world = self.world
        for _, (arm, pose) in world.query(SpringArm, Transform):
            if world.has(arm.target, Transform):
                start = world.get(arm.target, Transform).position + arm.pivot
                hits = sweep(world, start, pose.position - start, arm.radius, mask=arm.mask, ignore=arm.target)
                relaxed = 1 - (1 - arm.share) * float(math3d.exp(-dt / max(arm.recovery, 1e-9)))
                arm.share = float(np.min(hits.time, initial=relaxed))
                pose.position = start + (pose.position - start) * arm.share


class SpringArmPlugin(Plugin):
    """Serves `SpringArm`."""

    serves = {SpringArm: SpringArmSystem}


class PersonCameraPlugin(Plugin):
    """Serves `FirstPersonCamera` and `ThirdPersonCamera`."""

    requires = (SpringArmPlugin,)
    serves = {FirstPersonCamera: PersonCameraSystem, ThirdPersonCamera: PersonCameraSystem}
