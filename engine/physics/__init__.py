"""Things that move: a `Body` by its velocity alone, a `RigidBody` by Rapier's solver, and a `Character` by walking."""

from typing import TYPE_CHECKING

from engine.collision.bodies import Body, Character, Ragdoll, RigidBody, Trigger, Visitor, velocity_of
from engine.lazy import lazy_names
from engine.physics.body import MovementPlugin

if TYPE_CHECKING:
    from engine.physics.cameras import (
        FirstPersonCamera,
        PersonCameraPlugin,
        SpringArm,
        SpringArmPlugin,
        ThirdPersonCamera,
    )
    from engine.physics.events import TriggerEntered, TriggerLeft
    from engine.physics.feet import PlantFeetPlugin
    from engine.physics.joints import Joint, JointBroken
    from engine.physics.level import static_triangles
    from engine.physics.plugin import Physics, apply_impulse
    from engine.physics.ragdolls import RagdollPlugin
    from engine.physics.terrain import Terrain
else:
    __getattr__ = lazy_names(__name__, {
        "engine.physics.cameras": [
            "FirstPersonCamera", "PersonCameraPlugin", "SpringArm", "SpringArmPlugin", "ThirdPersonCamera",
        ],
        "engine.physics.events": ["TriggerEntered", "TriggerLeft"],
        "engine.physics.feet": ["PlantFeetPlugin"],
        "engine.physics.joints": ["Joint", "JointBroken"],
        "engine.physics.level": ["static_triangles"],
        "engine.physics.plugin": ["Physics", "apply_impulse"],
        "engine.physics.ragdolls": ["RagdollPlugin"],
        "engine.physics.terrain": ["Terrain"],
    })  # fmt: skip

__all__ = [
    "Body", "Character", "FirstPersonCamera", "Joint", "JointBroken", "MovementPlugin", "PersonCameraPlugin", "Physics",
    "PlantFeetPlugin", "Ragdoll", "RagdollPlugin", "RigidBody", "SpringArm", "SpringArmPlugin", "Terrain",
    "ThirdPersonCamera", "Trigger", "TriggerEntered", "TriggerLeft", "Visitor", "apply_impulse", "static_triangles",
    "velocity_of",
]  # fmt: skip
