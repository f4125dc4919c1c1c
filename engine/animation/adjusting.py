"""Lays `PlantFeet`, `BonePose`, `LookAt` and `Reach` over poses, in that order."""

import math
from typing import Any, NamedTuple

import numpy as np

from engine import math3d
from engine.animation.controls import BonePose, LookAt, PlantFeet, Reach
from engine.animation.humanoid import LEG, SIDES, is_humanoid, limb_ending_at, parts_of
from engine.animation.joints import UNTURNED, inverse, move_to, part_of, place_of, swing, turn_by, turn_to
from engine.content.posing import between
from engine.content.rig import Skeleton
from engine.ecs import World, code, name_of, row_of
from engine.errors import EngineError
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.scene import Transform

CONTROLS = PlantFeet, BonePose, LookAt, Reach
_BONE, _WORLD = code("bone"), code("world")


class Applied(NamedTuple):
    rows: Array  # of the components
    poses: Array  # which pose each is for


def applied_to(world: World, cls: type, ids: Array) -> Applied:
    """The components that are beside one of these entities, or that name one as their `model`."""
    rows = world.rows(cls)
    named = world.columns(cls).model[rows] if cls is not PlantFeet else np.zeros(len(rows), np.int64)
    order, owners = np.argsort(ids, kind="stable"), np.where(named != 0, named, world.ids[rows])
    firsts, lasts = (np.searchsorted(ids[order], owners, side) for side in ("left", "right"))
    counts = lasts - firsts  # an entity may be asked for more than once
    within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return Applied(np.repeat(rows, counts), order[np.repeat(firsts, counts) + within])


@kernel
def _bend(parents: Array, pose: Array, limb: tuple[int, int, int], goal: m.V, pole: m.V, natural: m.V) -> None:
    """Two-bone inverse kinematics. The end keeps its rotation. A straight limb with no `pole` bends to `natural`."""
    upper, lower, end = limb
    root, joint = place_of(parents, pose, upper)[0], place_of(parents, pose, lower)[0]
    tip, facing, _ = place_of(parents, pose, end)
    first, second = m.length(m.sub(joint, root)), m.length(m.sub(tip, joint))
    way, line = m.unit(m.sub(goal, root)), m.unit(m.sub(tip, root))
    if first == 0.0 or second == 0.0 or way == m.ZERO:
        return
    far = m.clip(m.length(m.sub(goal, root)), abs(first - second) + 1e-9, first + second)
    if pole == m.ZERO:
        out = m.along(m.sub(joint, root), line, -m.dot(m.sub(joint, root), line))
        pole = m.rotate(swing(line, way), m.along(out, natural, max(0.05 * first - m.length(out), 0.0)))
    side = m.unit(m.along(pole, way, -m.dot(pole, way)))
    side = side if side != m.ZERO else m.unit(m.cross(way, (0.6, 0.0, 0.8)))
    along = (first * first - second * second + far * far) / (2 * far)
    knee = m.along(m.along(root, way, along), side, math.sqrt(max(first * first - along * along, 0.0)))
    raising = swing(m.sub(joint, root), m.sub(knee, root))
    turn_by(parents, pose, upper, raising)
    turn_by(parents, pose, lower, swing(m.rotate(raising, m.sub(tip, joint)), m.sub(m.along(root, way, far), knee)))
    move_to(parents, pose, end, m.along(root, way, far))
    turn_to(parents, pose, end, facing)


@kernel
def _reach(
    parents: Array, poses: Array, which: Array, limbs: Array, goals: Array, poles: Array, weights: Array
) -> None:
    """A row of `limbs` is three nodes, and then the way along Z that the limb bends of itself."""
    for n in range(len(which)):
        if weights[n] > 0.0:
            pose = poses[which[n]]
            tip = place_of(parents, pose, limbs[n, 2])[0]
            goal = m.along(tip, m.sub(m.vec(goals, n), tip), min(weights[n], 1.0))
            limb = limbs[n, 0], limbs[n, 1], limbs[n, 2]
            _bend(parents, pose, limb, goal, m.vec(poles, n), (0.0, 0.0, float(limbs[n, 3])))


@kernel
def _plant(parents: Array, poses: Array, which: Array, legs: Array, hips: int, lifts: Array, normals: Array) -> None:
    """The hips sink as far as the lower foot does. `normals` has two rows for each pose."""
    goals = np.empty((2, 3))
    for n in range(len(which)):
        pose = poses[which[n]]
        for side in range(2):
            m.put(goals, side, m.add(place_of(parents, pose, legs[side, 2])[0], (0.0, lifts[n, side], 0.0)))
        move_to(parents, pose, hips, m.add(place_of(parents, pose, hips)[0], (0.0, min(lifts[n, 0], lifts[n, 1]), 0.0)))
        for side in range(2):
            limb = legs[side, 0], legs[side, 1], legs[side, 2]
            _bend(parents, pose, limb, m.vec(goals, side), m.ZERO, (0.0, 0.0, -1.0))
            turn_by(parents, pose, limb[2], swing((0.0, 1.0, 0.0), m.vec(normals, 2 * n + side)))


@kernel
def _look(parents: Array, rest: Array, poses: Array, which: Array, bones: Array, goals: Array, settings: Array) -> None:
    """A row of `settings` is a weight and a limit."""
    for n in range(len(which)):
        pose, limit = poses[which[n]], settings[n, 1]
        eye, turn, _ = place_of(parents, pose, bones[n])
        gaze = m.rotate(m.multiply(turn, inverse(place_of(parents, rest, bones[n])[1])), (0.0, 0.0, -1.0))
        way = m.unit(m.sub(m.vec(goals, n), eye))
        angle = m.acos(m.clip(m.dot(gaze, way), -1.0, 1.0))
        if angle > 0.0 and way != m.ZERO:
            letting_go = m.clip((math.pi - angle) / max((math.pi - limit) / 2, 1e-9), 0.0, 1.0)
            share = m.clip(settings[n, 0], 0.0, 1.0) * min(limit / angle, 1.0) * letting_go
            turn_by(parents, pose, bones[n], part_of(swing(gaze, way), share))


@kernel
def _put(parents: Array, poses: Array, which: Array, bones: Array, spaces: Array, places: Array) -> None:
    """A row of `places` is a rotation, a position and a weight."""
    for n in range(len(which)):
        pose, goal, turn = poses[which[n]], (places[n, 4], places[n, 5], places[n, 6]), m.quat(places, n)
        at, facing, _ = place_of(parents, pose, bones[n])
        if spaces[n] == _BONE:
            goal, turn = m.add(at, m.rotate(facing, goal)), m.multiply(facing, turn)
        elif spaces[n] != _WORLD:
            goal, turn = m.add(at, goal), m.multiply(turn, facing)
        weight = m.clip(places[n, 7], 0.0, 1.0)
        move_to(parents, pose, bones[n], m.along(at, m.sub(goal, at), weight))
        turn_to(parents, pose, bones[n], between(facing, turn if turn != (0.0, 0.0, 0.0, 0.0) else UNTURNED, weight))


def legs_of(skeleton: Skeleton, entity: int) -> Array:
    """The three nodes of the left one, and of the right."""
    parts = parts_of(skeleton)
    if not (is_humanoid(parts) and all(f"{side} foot" in parts for side in SIDES)):
        raise EngineError(f"entity {entity}: PlantFeet needs arms, legs and feet with the usual names; use Reach")
    return np.array([[parts[f"{side} {part}"] for part in LEG] for side in SIDES])


class Adjusting:
    """Of some poses of one skeleton. `ids` has the entity of each."""

    def __init__(self, world: World, skeleton: Skeleton, ids: Array, poses: Array) -> None:
        self.world = world
        self.skeleton = skeleton
        self.ids = ids
        self.poses = poses
        self.frames = world.columns(Transform)

    def run(self) -> None:
        for cls, lay in zip(CONTROLS, (self._plant, self._put, self._look, self._reach)):
            if len(self.world.rows(cls)) and len((applied := applied_to(self.world, cls, self.ids)).rows):
                lay(*applied)

    def moved_nodes(self, moved: Array) -> None:
        """Mark the nodes that any of them moves."""
        for cls in CONTROLS:
            if len(self.world.rows(cls)):
                for row, n in zip(*applied_to(self.world, cls, self.ids)):
                    if cls is PlantFeet:
                        moved[n, [*legs_of(self.skeleton, self.ids[n]).ravel(), parts_of(self.skeleton)["hips"]]] = True
                    else:
                        bone = self.skeleton.node(name_of(self.world.columns(cls).bone.item(row)))
                        moved[n, list(self._limb(bone)[:3]) if cls is Reach else bone] = True

    def _bones(self, codes: Array) -> Array:
        return np.array([self.skeleton.node(name_of(one)) for one in codes.tolist()], np.int64)

    def _into_model(self, which: Array, points: Array) -> Array:
        rows = row_of(self.ids[which])
        scale = self.frames.scale[rows]
        turned = math3d.unrotate(self.frames.rotation[rows], points - self.frames.position[rows])
        return turned / np.where(scale == 0, 1.0, scale)

    def _goals(self, cls: type, rows: Array, which: Array) -> tuple[Array, Array]:
        """In each model's frame, and the weights. One whose target has gone has none."""
        own: Any = self.world.columns(cls)
        points, targets = own.point[rows], own.target[rows]
        if (follows := self.world.has(targets, Transform)).any():
            at = row_of(targets[follows])
            offsets = math3d.rotate(self.frames.rotation[at], points[follows] * self.frames.scale[at])
            points[follows] = self.frames.position[at] + offsets
        return self._into_model(which, points), own.weight[rows] * (follows | (targets == 0))

    def _plant(self, rows: Array, which: Array) -> None:
        own, legs = self.world.columns(PlantFeet), legs_of(self.skeleton, self.ids[which[0]])
        weights = np.clip(own.weight[rows], 0, 1)[:, None]
        lifts = np.column_stack([own.left[rows], own.right[rows]]) * weights
        lifts /= np.maximum(np.abs(self.frames.scale[rows, 1:2]), 1e-9)
        normals = np.stack([own.left_normal[rows], own.right_normal[rows]], axis=1)
        normals = math3d.unrotate(self.frames.rotation[rows, None], normals) * weights[:, None]
        normals[:, :, 1] += 1 - weights
        hips = parts_of(self.skeleton)["hips"]
        _plant(self.skeleton.parents, self.poses, which, legs, hips, lifts, normals.reshape(-1, 3))

    def _put(self, rows: Array, which: Array) -> None:
        own = self.world.columns(BonePose)
        order = np.argsort(bones := self._bones(own.bone[rows]), kind="stable")  # parents first
        rows, which = rows[order], which[order]
        turns, places = own.rotation[rows], own.position[rows]
        if (far := own.space[rows] == _WORLD).any():
            places[far] = self._into_model(which[far], places[far])
            turns[far] = math3d.multiply(
                math3d.conjugate(self.frames.rotation[row_of(self.ids[which[far]])]), turns[far]
            )
        table = np.column_stack([turns, places, own.weight[rows]])
        _put(self.skeleton.parents, self.poses, which, bones[order], own.space[rows], table)

    def _look(self, rows: Array, which: Array) -> None:
        own, (goals, weights) = self.world.columns(LookAt), self._goals(LookAt, rows, which)
        order = np.argsort(bones := self._bones(own.bone[rows]), kind="stable")
        settings = np.column_stack([weights, own.limit[rows]])[order]
        _look(self.skeleton.parents, self.skeleton.rest, self.poses, which[order], bones[order], goals[order], settings)

    def _limb(self, end: int) -> tuple[int, int, int, int]:
        if not (limb := limb_ending_at(self.skeleton, end)):
            raise EngineError(f"Reach needs two bones above {self.skeleton.names[end]!r}: name a hand or a foot")
        is_leg = any(parts_of(self.skeleton).get(f"{side} foot") == end for side in SIDES)
        return *limb, -1 if is_leg else 1

    def _reach(self, rows: Array, which: Array) -> None:
        own, (goals, weights) = self.world.columns(Reach), self._goals(Reach, rows, which)
        bones = self._bones(own.bone[rows]).tolist()
        limbs = {bone: self._limb(bone) for bone in set(bones)}
        _reach(
            self.skeleton.parents,
            self.poses,
            which,
            np.array([limbs[one] for one in bones]),
            goals,
            own.pole[rows],
            weights,
        )
