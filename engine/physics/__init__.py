"""Things that move: a `Body` by its velocity alone, a `RigidBody` by Rapier's solver, and a `Character` by walking."""

from engine.collision.bodies import Body, Character, RigidBody, Trigger, Visitor, velocity_of
from engine.physics.body import MovementPlugin
from engine.physics.cameras import FirstPersonCamera, PersonCameraPlugin, SpringArm, SpringArmPlugin, ThirdPersonCamera
from engine.physics.events import TriggerEntered, TriggerLeft
from engine.physics.joints import Joint, JointBroken
from engine.physics.level import static_triangles
from engine.physics.plugin import Physics, apply_impulse
from engine.physics.terrain import Terrain

__all__ = [
    "Body", "Character", "FirstPersonCamera", "Joint", "JointBroken", "MovementPlugin", "PersonCameraPlugin", "Physics",
    "RigidBody", "SpringArm", "SpringArmPlugin", "Terrain", "ThirdPersonCamera", "Trigger", "TriggerEntered",
    "TriggerLeft", "Visitor", "apply_impulse", "static_triangles", "velocity_of",
]  # fmt: skip
