"""Finds the ground under the feet of each entity that has `PlantFeet`."""

import numpy as np

from engine import math3d
from engine.animation import AnimationPlugin, Animator, PlantFeet
from engine.animation.adjusting import legs_of
from engine.animation.bones import BoneSystem
from engine.animation.joints import place_of
from engine.animation.playback import AnimationSystem
from engine.animation.poses import poser_of
from engine.collision import sweep
from engine.collision.bodies import Character, Ragdoll
from engine.ecs import Plugin, System
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.scene import Transform

_STEEPEST = 0.6  # the least y of a normal that a foot lies along
_SOLE = 0.04  # the radius of what feels for the ground


@kernel
def _ankles(parents: Array, poses: Array, legs: Array) -> Array:
    found = np.empty((2 * len(poses), 3))
    for n in range(len(found)):
        m.put(found, n, place_of(parents, poses[n // 2], legs[n % 2, 2])[0])
    return found


class PlantFeetSystem(System, phase="animation", after=AnimationSystem, before=BoneSystem, needs=(PlantFeet,)):
    """Writes the heights and slopes that the pose is then bent to."""

    def process(self, dt: float) -> None:
        world, poser = self.world, poser_of(self.world)
        for skeleton, rows in poser.skeletons(world, world.rows(PlantFeet, Animator, Transform)):
            poses = poser.poses(world, skeleton, rows, adjusted=False)
            self._feel(rows, _ankles(skeleton.parents, poses, legs_of(skeleton, world.ids[rows[0]])), dt)

    def _feel(self, rows: Array, ankles: Array, dt: float) -> None:
        world, both = self.world, np.repeat(rows, 2)
        feet, pose, ids = world.columns(PlantFeet), world.columns(Transform), world.ids[both]
        reach, level = feet.reach[both], pose.position[both, 1]
        starts = pose.position[both] + math3d.rotate(pose.rotation[both], ankles * pose.scale[both])
        starts[:, 1] = level + reach + _SOLE
        hits = sweep(world, starts, np.outer(2 * reach, (0, -1, 0)), _SOLE, mask=feet.mask[both], ignore=ids)
        is_standing = ~world.has(ids, Ragdoll) & (world.columns(Character).grounded[both] | ~world.has(ids, Character))
        counts = is_standing[hits.sweep] & (hits.time > 0) & ~world.has(hits.entity, Character)
        heights, normals = np.zeros(len(both)), np.tile((0.0, 1.0, 0.0), (len(both), 1))
        heights[hits.sweep[counts]] = hits.point[counts, 1] - level[hits.sweep[counts]]
        gentle = counts & (hits.normal[:, 1] >= _STEEPEST)
        normals[hits.sweep[gentle]] = hits.normal[gentle]
        ease, risen = math3d.ease(feet.smoothing[rows], dt), (level - feet.level[both])[::2] * is_standing[::2]
        for side, (height, normal) in enumerate(((feet.left, feet.left_normal), (feet.right, feet.right_normal))):
            before = np.clip(height[rows] - risen, -reach[::2], reach[::2])  # a foot stays put as the body steps up
            before = np.where(np.abs(risen) > reach[::2], heights[side::2], before)
            height[rows] = before + (heights[side::2] - before) * ease
            normal[rows] += (normals[side::2] - normal[rows]) * ease[:, None]
        feet.level[rows] = level[::2]


class PlantFeetPlugin(Plugin):
    """Serves `PlantFeet`. It needs no `Physics`."""

    requires = (AnimationPlugin,)
    serves = {PlantFeet: PlantFeetSystem}
