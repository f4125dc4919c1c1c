"""What a scene is made of, as data: places, cameras, models, sprites, lights, skies and effects."""

from engine.scene.camera import Camera
from engine.scene.effects import Cue, Effect, EffectName, Emitter, Hum, Particles
from engine.scene.environment import Environment, Panorama
from engine.scene.ride import RideCamera, Riding
from engine.scene.rigs import CameraRigs, ChaseCamera, OrbitCamera
from engine.scene.trails import Trail
from engine.scene.transform import Hierarchy, Jumped, Parent, Transform
from engine.scene.visuals import (
    Blink,
    Blinking,
    BlobShadow,
    ImageName,
    Light,
    MaybeImage,
    MaybeMesh,
    MeshName,
    Model,
    Sprite,
)

__all__ = [
    "Blink", "Blinking", "BlobShadow", "Camera", "CameraRigs", "ChaseCamera", "Cue", "Effect", "EffectName", "Emitter",
    "Environment", "Hierarchy", "Hum", "ImageName", "Jumped", "Light", "MaybeImage", "MaybeMesh", "MeshName", "Model",
    "OrbitCamera", "Panorama", "Parent", "Particles", "RideCamera", "Riding", "Sprite", "Trail", "Transform",
]  # fmt: skip
