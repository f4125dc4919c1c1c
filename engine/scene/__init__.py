"""What a scene is made of, as data: places, cameras, models, sprites, lights, skies and effects."""

from typing import TYPE_CHECKING

from engine.lazy import lazy_names
from engine.scene import gizmos
from engine.scene.camera import Camera, CameraLimits, PixelScale
from engine.scene.effects import AudioSource, Cue, Effect, EffectName, Emitter, Particles
from engine.scene.environment import CameraEnvironment, Environment, LightProbe, Panorama
from engine.scene.hierarchy import HierarchyPlugin, descendants, set_parent
from engine.scene.trails import Trail
from engine.scene.transform import Away, Hidden, Jumped, Movable, Parent, Transform
from engine.scene.visuals import (
    Blink,
    BlinkPlugin,
    BlobShadow,
    ImageName,
    Light,
    MaterialOverride,
    MaybeImage,
    MaybeMesh,
    MaybeSound,
    MeshName,
    Model,
    Outline,
    Sprite,
    Sun,
    Text3D,
)

if TYPE_CHECKING:
    from engine.scene.blueprints import Node, find_node, find_nodes
    from engine.scene.prefabs import Prefab, read_prefabs, spawn_prefab
    from engine.scene.ride import RideCamera, RideCameraPlugin
    from engine.scene.rigs import CameraRigPlugin, ChaseCamera, OrbitCamera
    from engine.scene.scatter import Scattering, scattered
    from engine.scene.scenes import SceneNode, SceneRoot, spawn_scene
else:
    __getattr__ = lazy_names(__name__, {
        "engine.scene.blueprints": ["Node", "find_node", "find_nodes"],
        "engine.scene.prefabs": ["Prefab", "read_prefabs", "spawn_prefab"],
        "engine.scene.ride": ["RideCamera", "RideCameraPlugin"],
        "engine.scene.rigs": ["CameraRigPlugin", "ChaseCamera", "OrbitCamera"],
        "engine.scene.scatter": ["Scattering", "scattered"],
        "engine.scene.scenes": ["SceneNode", "SceneRoot", "spawn_scene"],
    })  # fmt: skip

__all__ = [
    "AudioSource",
    "Away",
    "Blink",
    "BlinkPlugin",
    "BlobShadow",
    "Camera",
    "CameraEnvironment",
    "CameraLimits",
    "CameraRigPlugin",
    "ChaseCamera",
    "Cue",
    "Effect",
    "EffectName",
    "Emitter",
    "Environment",
    "Hidden",
    "HierarchyPlugin",
    "ImageName",
    "Jumped",
    "Light",
    "LightProbe",
    "MaterialOverride",
    "MaybeImage",
    "MaybeMesh",
    "MaybeSound",
    "MeshName",
    "Model",
    "Movable",
    "Node",
    "OrbitCamera",
    "Outline",
    "Panorama",
    "Parent",
    "Particles",
    "PixelScale",
    "Prefab",
    "RideCamera",
    "RideCameraPlugin",
    "Scattering",
    "SceneNode",
    "SceneRoot",
    "Sprite",
    "Sun",
    "Text3D",
    "Trail",
    "Transform",
    "descendants",
    "find_node",
    "find_nodes",
    "gizmos",
    "read_prefabs",
    "scattered",
    "set_parent",
    "spawn_prefab",
    "spawn_scene",
]  # fmt: skip
