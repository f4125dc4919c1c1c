"""Models whose vertices the GPU moves: those that are animated, and children that a stretched parent skews.

Each instance has a run of numbers in a texture: three texels for each bone, and then its morph weights. A skew is
folded into the bones, and a mesh with no rig has just one.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from engine import math3d
from engine.content.mesh import Mesh, Part, bind_spheres
from engine.content.posing import axis_of, bind, compose, multiply
from engine.content.rig import Rig
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.render.batches import Batch
from engine.render.distant import Distant, distant_levels
from engine.render.gpu import Gpu, NumberTexture, set_uniforms
from engine.render.packing import DEFORMED_LAYOUT


class SkewedBatch(Batch):
    layouts = Batch.layouts[0], DEFORMED_LAYOUT

    def __init__(self, gpu: Gpu, mesh: Mesh, numbers: NumberTexture) -> None:
        self.numbers = numbers
        super().__init__(gpu, mesh)
        self.is_still = False

    def _own_flags(self, part: Part) -> frozenset[str]:
        return frozenset(["DEFORMED"])

    def _bind(self, n: int, program: Any) -> None:
        self.numbers.use("pose_map")


class SkinnedBatch(SkewedBatch):
    layouts = Batch.layouts[0] + " joints:4 weights:4", DEFORMED_LAYOUT

    def __init__(self, gpu: Gpu, mesh: Mesh, numbers: NumberTexture, bones: int) -> None:
        super().__init__(gpu, mesh, numbers)
        self._bones = bones
        self._morphs = [_morph_map(gpu, part) for part in self._parts]

    def _prepared(self, part: Part) -> Part:
        """Its vertices before skinning. Flat triangles get their normals in the shader, and so can share corners."""
        assert part.skin
        skin = part.skin
        if not skin.faceted:
            return replace(part, positions=skin.positions, normals=skin.normals)
        part = replace(part, positions=skin.positions, normals=np.ones_like(skin.positions))
        table = np.hstack([*self._all_columns(part), skin.moves.reshape(len(skin.positions), -1)])
        _, firsts, twins = np.unique(table, axis=0, return_index=True, return_inverse=True)
        order = np.argsort(firsts)  # as the triangles meet them, which suits a vertex cache
        return part.picked(firsts[order], np.argsort(order)[twins.ravel()][part.faces])

    def _columns(self, part: Part) -> tuple[Array, ...]:
        assert part.skin
        joints, weights = part.skin.joints, part.skin.weights
        return *part.vertex_arrays, joints[:, :4], weights[:, :4], joints[:, 4:], weights[:, 4:]

    def _layout(self, part: Part) -> str:
        assert part.skin
        return self.layouts[0] + " more_joints:4 more_weights:4" * (part.skin.joints.shape[1] > 4)

    def _own_flags(self, part: Part) -> frozenset[str]:
        assert part.skin
        wanted = {
            "TWO_JOINTS": part.skin.weights[:, 1].any(),
            "FOUR_JOINTS": part.skin.weights[:, 2].any(),
            "EIGHT_JOINTS": part.skin.joints.shape[1] > 4,
            "MORPHED": part.skin.target_count,
            "FACETED": part.skin.faceted,
        }
        return frozenset(["DEFORMED", "SKINNED", *(flag for flag, on in wanted.items() if on)])

    def _bind(self, n: int, program: Any) -> None:
        super()._bind(n, program)
        if (skin := self._parts[n].skin) and (morphs := self._morphs[n]):
            morphs.use("morph_map")
            set_uniforms(program, morphs=(skin.target_count, 3 * self._bones, skin.first_weight))


def _morph_map(gpu: Gpu, part: Part) -> NumberTexture | None:
    if not part.skin or not part.skin.target_count:
        return None
    moves, texture = part.skin.moves.reshape(-1, 3), NumberTexture(gpu)
    numbers = NumberTexture.room(4 * len(moves))
    numbers.reshape(-1, 4)[: len(moves), :3] = moves
    texture.write(numbers)
    return texture


class Bones(NamedTuple):
    parents: Array
    nodes: Array
    inverse_binds: Array
    anchor: int
    spheres: Array  # round the vertices that each bone moves, before skinning; a negative radius for none
    first_weight: int
    target_reach: Array  # the furthest that each morph target moves a vertex


def bones_of(mesh: Mesh, rig: Rig) -> Bones:
    skins = [part.skin for level in (mesh, *mesh.levels) for part in level.parts if part.skin]
    reach = np.zeros(len(rig.skeleton.target_names))
    for skin in skins:
        own = reach[skin.first_weight :][: skin.target_count]
        own[:] = np.maximum(own, math3d.length(skin.moves[:, :, 0]).max(axis=0))
    spheres = bind_spheres(mesh)
    first_weight = int(rig.skeleton.first_weights[0])
    return Bones(rig.skeleton.parents, rig.bone_nodes, rig.inverse_binds, rig.anchor, spheres, first_weight, reach)


def widest_reach(bones: Bones, far: Array, gain: Array) -> float:
    """How far from its origin the model can get, given how far each node can be and how much it can be enlarged."""
    if bones.anchor >= 0 or len(bones.target_reach):
        return np.inf  # no useful bound is known before the pose is
    linear, shift = bones.inverse_binds[:, :, :3], bones.inverse_binds[:, :, 3]
    stretch = np.linalg.norm(linear, 2, axis=(1, 2))
    own = math3d.length(math3d.dot(linear, bones.spheres[:, None, :3]) + shift) + stretch * bones.spheres[:, 3]
    return float((far[bones.nodes] + own * gain[bones.nodes])[bones.spheres[:, 3] >= 0].max())


def stride_of(bones: Bones) -> int:
    """The floats for one instance."""
    return 12 * len(bones.nodes) + 4 * -(-len(bones.target_reach) // 4)


@kernel
def fill(bones: Bones, poses: Array, skews: Array, stride: int, numbers: Array) -> Array:
    """Write each pose's run of `numbers`, and return a sphere round each. `skews` has a matrix for each, or none."""
    nodes, matrices = np.empty((len(bones.parents) + 1, 3, 4)), np.empty_like(bones.inverse_binds)
    spheres, placed = np.empty((len(poses), 4)), np.empty((len(matrices), 4))
    for n in range(len(poses)):
        pose = poses[n]
        start = n * stride
        swell = 0.0
        compose(bones.parents, pose, nodes)
        bind(nodes, bones.nodes, bones.inverse_binds, bones.anchor, matrices)
        for target in range(len(bones.target_reach)):
            numbers[start + matrices.size + target] = pose[bones.first_weight + target]
            swell += abs(pose[bones.first_weight + target]) * bones.target_reach[target]
        low, high = (np.inf, np.inf, np.inf), (-np.inf, -np.inf, -np.inf)
        for bone in range(len(matrices)):
            if len(skews):
                multiply(skews, n, matrices, bone, matrices, bone)
            for row in range(3):
                for column in range(4):
                    numbers[start + 12 * bone + 4 * row + column] = matrices[bone, row, column]
            if bones.spheres[bone, 3] >= 0.0:
                at, widest = axis_of(matrices, bone, 3), 0.0
                for axis in range(3):
                    way = axis_of(matrices, bone, axis)
                    at, widest = m.along(at, way, bones.spheres[bone, axis]), max(widest, m.dot(way, way))
                r = (bones.spheres[bone, 3] + swell) * np.sqrt(widest * (3.0 if len(skews) else 1.0))
                placed[bone, 0], placed[bone, 1], placed[bone, 2], placed[bone, 3] = at[0], at[1], at[2], r
                low = min(low[0], at[0] - r), min(low[1], at[1] - r), min(low[2], at[2] - r)
                high = max(high[0], at[0] + r), max(high[1], at[1] + r), max(high[2], at[2] + r)
        centre, radius = m.scale(m.add(low, high), 0.5), 0.0
        for bone in range(len(matrices)):
            if bones.spheres[bone, 3] >= 0.0:
                radius = max(radius, m.length(m.sub(m.vec(placed, bone), centre)) + placed[bone, 3])
        spheres[n, 0], spheres[n, 1], spheres[n, 2], spheres[n, 3] = centre[0], centre[1], centre[2], radius
    return spheres


class DeformedMesh:
    """One mesh and its levels of detail, for instances that are posed or skewed."""

    def __init__(self, gpu: Gpu, mesh: Mesh) -> None:
        self.numbers, levels = NumberTexture(gpu), [mesh, *mesh.levels]
        self.bones = bones_of(mesh, mesh.rig) if mesh.rig else None
        self.stride = stride_of(self.bones) if self.bones else 12
        self.batches = [
            SkinnedBatch(gpu, level, self.numbers, len(self.bones.nodes))
            if self.bones
            else SkewedBatch(gpu, level, self.numbers)
            for level in levels
        ]
        self._reach: tuple[object, float] = None, np.inf
        self.distant: Distant | None = None

    def add_distant_levels(self, gpu: Gpu, mesh: Mesh) -> None:
        assert self.bones
        self.distant = distant_levels(mesh)
        self.batches += [SkinnedBatch(gpu, level, self.numbers, len(self.bones.nodes)) for level in self.distant.levels]

    def reach(self, extents: tuple[Array, Array]) -> float:
        if self.bones and self._reach[0] is not extents:
            self._reach = extents, widest_reach(self.bones, *extents)
        return self._reach[1]
