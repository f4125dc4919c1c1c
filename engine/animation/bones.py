"""Entities that follow an animation: the nodes of a scene, and things that are fixed to a bone."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.animation.animator import Animator
from engine.animation.playback import AnimationSystem
from engine.animation.poses import groups, poser_of
from engine.content.library import trees
from engine.content.posing import compose
from engine.content.rig import NODE_FLOATS, POSITION, ROTATION, SCALE
from engine.ecs import Name, Quat, System, Vec3, name_of, row_of
from engine.ecs.fields import Size3
from engine.errors import EngineError
from engine.kernel import Array, kernel
from engine.scene import Parent, SceneNode


@dataclass
class Bone:
    """Beside a `Parent`, holds the entity at a place in one bone of that parent's Model, as a sword is in a hand."""

    name: Name
    position: Vec3 = (0.0, 0.0, 0.0)
    rotation: Quat = (0.0, 0.0, 0.0, 1.0)
    scale: Size3 = (1.0, 1.0, 1.0)


@kernel
def _matrices(parents: Array, poses: Array, bone: int) -> Array:
    found, nodes = np.empty((len(poses), 3, 4)), np.empty((bone + 1, 3, 4))
    for n in range(len(poses)):
        compose(parents[: bone + 1], poses[n], nodes)
        found[n] = nodes[bone]
    return found


class BoneSystem(System, phase="animation", after=AnimationSystem):
    """Poses the nodes of animated scenes, and each `Bone`, by writing their `Parent`s."""

    def process(self, dt: float) -> None:
        world = self.world
        if len(world.rows(Animator)) and len(nodes := world.rows(SceneNode, Parent)):
            self._pose_nodes(nodes)
        if len(loose := world.rows(Bone, without=Parent)):
            raise EngineError(f"entity {world.ids[loose[0]]} has a Bone, which needs a Parent beside it")
        if len(rows := world.rows(Bone)):
            self._attach(rows[world.alive(world.columns(Parent).entity[rows])])

    def _pose_nodes(self, rows: Array) -> None:
        world = self.world
        node = self.world.columns(SceneNode)
        local = self.world.columns(Parent)
        owners = poser_of(world).owners(world, rows, Animator)
        rows, owners = rows[owners >= 0], owners[owners >= 0]
        for file, these in groups(node.file[rows]):
            skeleton, here = trees(name_of(file), world.assets).skeleton, rows[these]
            animators, which = np.unique(owners[these], return_inverse=True)
            moved = poser_of(world).moved(world, skeleton, animators)[which, node.number[here]]
            poses, here = poser_of(world).poses(world, skeleton, animators), here[moved]
            places = poses[which[moved, None], node.number[here, None] * NODE_FLOATS + np.arange(NODE_FLOATS)]
            local.position[here], local.rotation[here] = places[:, POSITION:ROTATION], places[:, ROTATION:SCALE]
            local.scale[here] = places[:, SCALE:]

    def _attach(self, rows: Array) -> None:
        world = self.world
        bone = self.world.columns(Bone)
        local = self.world.columns(Parent)
        holders = row_of(local.entity[rows])
        for skeleton, owners in poser_of(world).skeletons(world, np.unique(holders)):
            held = rows[np.isin(holders, owners)]
            for name, these in groups(bone.name[held]):
                here, ids = held[these], local.entity[held[these]]
                poses = poser_of(world).poses(world, skeleton, np.where(world.has(ids, Animator), row_of(ids), -1))
                matrices = _matrices(skeleton.parents, poses, skeleton.node(name_of(name)))
                x, y, z = axes = matrices[:, :, :3].transpose(2, 0, 1)
                scale = math3d.length(axes).T
                scale[math3d.dot(x, math3d.cross(y, z)) < 0, 0] *= -1
                local.position[here] = math3d.dot(matrices[:, :, :3], bone.position[here, None]) + matrices[:, :, 3]
                local.rotation[here] = math3d.multiply(math3d.look_rotation(-z, y), bone.rotation[here])
                local.scale[here] = scale * bone.scale[here]
