"""What code does to a pose after the clips: reaching, looking, planting the feet, and moving a bone outright.

Each goes beside an `Animator`. For more than one of a kind, put each on an entity of its own, and name the `model`.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from engine.ecs import NOBODY, Entity, Name, Quat, Vec3
from engine.scene.visuals import one_of


@dataclass
class Reach:
    """Bends the arm or leg that ends in `bone`, so that the bone comes to `point`, or as near as it can."""

    bone: Name
    point: Vec3 = (0.0, 0.0, 0.0)  # in the world; or with a `target`, in that one's frame
    weight: float = 1.0
    _: KW_ONLY
    target: Entity = NOBODY
    pole: Vec3 = (0.0, 0.0, 0.0)  # where the elbow or knee points, in the model's frame; with none, as the clip has it
    model: Entity = NOBODY


@dataclass
class LookAt:
    """Turns `bone` toward `point`. The bone is taken to look along the model's -Z at rest."""

    bone: Name
    point: Vec3 = (0.0, 0.0, 0.0)  # in the world; or with a `target`, in that one's frame
    weight: float = 1.0
    _: KW_ONLY
    target: Entity = NOBODY
    limit: float = 1.2  # the most radians by which it turns; it lets go of what is well behind it
    model: Entity = NOBODY


@dataclass
class BonePose:
    """Turns and moves `bone` by this much from where the clips have it, in the model's frame.

    With `space="bone"` it is in the bone's own frame. With `space="world"`, the bone is put at just this place.
    """

    bone: Name
    rotation: Quat = (0.0, 0.0, 0.0, 1.0)
    position: Vec3 = (0.0, 0.0, 0.0)
    weight: float = 1.0
    _: KW_ONLY
    space: Annotated[str, one_of("model", "bone", "world")] = "model"
    model: Entity = NOBODY


@dataclass
class PlantFeet:
    """Keeps a humanoid's feet on stairs and slopes. Clips are taken to be made for level ground."""

    reach: float = 0.45  # the most metres by which a foot is raised or lowered
    weight: float = 1.0
    _: KW_ONLY
    mask: int = -1  # the layers that count as ground
    smoothing: float = 0.04  # seconds
    left: float = 0.0  # this and the rest are written by the engine: the height of the ground under each foot
    right: float = 0.0
    left_normal: Vec3 = (0.0, 1.0, 0.0)
    right_normal: Vec3 = (0.0, 1.0, 0.0)
    level: float = 0.0  # the entity's own height, from which those count
