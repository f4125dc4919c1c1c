"""What a scene is made of, as data: places, cameras, models, sprites, lights, skies and effects."""

from engine.scene.camera import Camera
from engine.scene.effects import AudioSource, Cue, Effect, EffectName, Emitter, Particles
from engine.scene.environment import Environment, Panorama
from engine.scene.ride import RideCamera, RideCameraPlugin, RideCameraSystem
from engine.scene.rigs import CameraRigPlugin, CameraRigSystem, ChaseCamera, OrbitCamera
from engine.scene.trails import Trail
from engine.scene.transform import HierarchyPlugin, HierarchySystem, Jumped, Parent, Transform
from engine.scene.visuals import (
    Blink,
    BlinkPlugin,
    BlinkSystem,
    BlobShadow,
    ImageName,
    Light,
    MaybeImage,
    MaybeMesh,
    MaybeSound,
    MeshName,
    Model,
    Sprite,
)

__all__ = [
    "AudioSource", "Blink", "BlinkPlugin", "BlinkSystem", "BlobShadow", "Camera", "CameraRigPlugin", "CameraRigSystem",
    "ChaseCamera", "Cue", "Effect", "EffectName", "Emitter", "Environment", "HierarchyPlugin", "HierarchySystem",
    "ImageName", "Jumped", "Light", "MaybeImage", "MaybeMesh", "MaybeSound", "MeshName", "Model", "OrbitCamera",
    "Panorama", "Parent", "Particles", "RideCamera", "RideCameraPlugin", "RideCameraSystem", "Sprite", "Trail",
    "Transform",
]  # fmt: skip
