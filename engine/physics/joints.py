"""Joints between rigid bodies, as data."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from engine import math3d
from engine.ecs import NOBODY, Entity, Quat, Vec3, World
from engine.kernel import Array
from engine.scene import Transform
from engine.scene.visuals import one_of


@dataclass
class Joint:
    """Joins a rigid body to `other`, or with `NOBODY` to the world, as the two stand when the joint is first met.

    `anchor` and `axis` are in the body's own frame, in metres. Limits, `rest` and `speed` count from that first pose:
    in radians for a hinge or a ball, and in metres for a slider.
    """

    kind: Annotated[str, one_of("fixed", "hinge", "slider", "ball", "spring")] = "fixed"
    other: Entity = NOBODY
    anchor: Vec3 = (0.0, 0.0, 0.0)
    axis: Vec3 = (0.0, 1.0, 0.0)
    _: KW_ONLY
    body: Entity = NOBODY  # the body that is joined, if the joint is on an entity of its own
    low: float = -math.inf  # for a ball, about each of three axes; for a spring, the least and the most length
    high: float = math.inf
    speed: float = 0.0  # at which the motor drives it along or about `axis`
    strength: float = 0.0  # the motor's most force or torque; with 0 there is none
    stiffness: float = 0.0  # of a spring toward `rest`, in N/m or N m/rad
    damping: float = 0.0
    rest: float = 0.0  # for the kind "spring", its length
    collide: bool = False  # whether the two still touch each other
    other_anchor: Vec3 = (0.0, 0.0, 0.0)  # in the other's frame: given for a spring, and else written by the engine
    other_rotation: Quat = (0.0, 0.0, 0.0, 1.0)
    joined: bool = False  # set it to False to join them again as they stand

    _served_in = "engine.physics.plugin"

    def debug_lines(self, world: World, entity: int) -> list[list[Array]]:
        """From the body's centre through both anchors, for F3."""
        if not world.has(self.body or entity, Transform):
            return []
        pose = world.get(self.body or entity, Transform)
        other = world.get(self.other, Transform) if world.has(self.other, Transform) else Transform()
        anchor = pose.position + math3d.rotate(pose.rotation, self.anchor)
        return [[pose.position, anchor], [anchor, other.position + math3d.rotate(other.rotation, self.other_anchor)]]


@dataclass
class JointBroken:
    """Event: one of the two bodies has gone, and so the entity's `Joint` has been removed."""

    entity: Entity
