"""A file's tree of nodes, and the meshes that are made of it: one for the whole, or one for a node."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from engine import math3d
from engine.content.files import naming
from engine.content.mesh import Mesh, Part
from engine.content.posing import bone_matrices, node_matrices
from engine.content.rig import MAX_JOINTS, POSITION, ROTATION, SCALE, Rig, Skeleton, Skin
from engine.errors import EngineError
from engine.kernel import Array


class Joints(NamedTuple):
    nodes: Array
    inverse_binds: Array


@dataclass(frozen=True)
class NodeData:
    """What a node holds. Cameras and lights are as glTF describes them."""

    parts: list[Part] = field(default_factory=list, repr=False)
    mesh: int = -1  # nodes with the same number have the same parts
    mesh_name: str = ""
    joints: Joints | None = field(default=None, repr=False)
    camera: dict[str, Any] | None = None
    light: dict[str, Any] | None = None
    properties: dict[str, Any] = field(default_factory=dict)

    @property
    def deforms(self) -> bool:
        return self.joints is not None or any(part.skin and part.skin.target_count for part in self.parts)


@dataclass(eq=False)
class NodeTree:
    file: str
    skeleton: Skeleton
    nodes: list[NodeData]
    _pieces: dict[str, Mesh] = field(default_factory=dict)

    def whole(self) -> Mesh:
        """Every node's triangles as one mesh. It has a rig if any clip, its own or another file's, could move it."""
        drawn, skeleton = [n for n, node in enumerate(self.nodes) if node.parts], self.skeleton
        if skeleton.clips or 1 < len(drawn) <= MAX_JOINTS or any(node.deforms for node in self.nodes):
            return self._rigged(drawn, anchor=-1)
        if len(self.nodes) == 1:  # spares a game that has only plain models the compiling of a kernel
            position, rotation, scale = np.split(skeleton.rest[POSITION:], [ROTATION, SCALE])
            matrices = np.column_stack([math3d.to_matrix(rotation) * scale, position])[None]
        else:
            matrices = node_matrices(skeleton, skeleton.rest)
        return Mesh(
            [part.transformed(matrices[n, :, :3], matrices[n, :, 3]) for n in drawn for part in self.nodes[n].parts]
        )

    @cached_property
    def piece_names(self) -> list[str]:
        """For each node, what follows "#" in the name of its mesh. Nodes that share a rigid mesh share its name."""
        names, taken = [], dict[str, int]()
        for node, path in zip(self.nodes, self.skeleton.paths):
            if not any(len(part.faces) for part in node.parts):
                names.append("")
            elif node.deforms:
                names.append(f"/{path}")
            else:
                own = node.mesh_name and taken.setdefault(node.mesh_name, node.mesh) == node.mesh
                names.append(node.mesh_name if own else f"mesh {node.mesh}")
        return names

    def piece(self, name: str) -> Mesh:
        """One of `piece_names`, or else all that is under the node with this name or path, in that node's frame."""
        if name not in self._pieces:
            with naming(self.file):
                is_own = bool(name) and name in self.piece_names
                n = self.piece_names.index(name) if is_own else self.skeleton.node(name)
                if not (drawn := [n] if is_own else [below for below in self._under(n) if self.nodes[below].parts]):
                    raise EngineError(f"the node {name!r} has no mesh, and nor has any under it")
            if any(self.nodes[below].deforms for below in drawn):
                self._pieces[name] = self._rigged(drawn, anchor=n)
            else:
                self._pieces[name] = Mesh(self.nodes[n].parts if drawn == [n] else self._in_frame_of(n, drawn))
        return self._pieces[name]

    def _under(self, top: int) -> list[int]:
        found = {top}
        for n, parent in enumerate(self.skeleton.parents.tolist()):
            if parent in found:
                found.add(n)
        return sorted(found)

    def _in_frame_of(self, top: int, drawn: list[int]) -> list[Part]:
        rig = Rig(self.skeleton, np.array(drawn), np.tile(np.eye(4)[:3], (len(drawn), 1, 1)), top)
        matrices = bone_matrices(rig, self.skeleton.rest)
        return [
            part.transformed(own[:, :3], own[:, 3]) for n, own in zip(drawn, matrices) for part in self.nodes[n].parts
        ]

    def _rigged(self, drawn: list[int], anchor: int) -> Mesh:
        skeleton, parts = self.skeleton, []
        bones: dict[tuple[int, bytes], int] = {}
        for n in drawn:
            node, own_frame = self.nodes[n], Joints(np.array([n]), np.eye(4)[None, :3])
            for part in node.parts:
                skin = part.skin or Skin.rigid(part.positions, part.normals)
                joints = node.joints if node.joints and part.skin else own_frame
                followed = skin.joints * (joints is node.joints)
                numbers = np.zeros(len(joints.nodes), np.int32)
                for joint in np.flatnonzero(np.bincount(followed.ravel())).tolist():
                    key = int(joints.nodes[joint]), joints.inverse_binds[joint].tobytes()
                    numbers[joint] = bones.setdefault(key, len(bones))
                first_weight = int(skeleton.first_weights[n] - skeleton.first_weights[0]) * bool(skin.target_count)
                parts.append(replace(part, skin=replace(skin, joints=numbers[followed], first_weight=first_weight)))
        inverse_binds = np.array([np.frombuffer(matrix) for _, matrix in bones]).reshape(-1, 3, 4)
        rig = Rig(skeleton, np.array([node for node, _ in bones], np.int64), inverse_binds, anchor)
        matrices, weights = bone_matrices(rig, skeleton.rest), skeleton.rest[skeleton.first_weights[0] :]
        return Mesh([_facing_out(part, matrices).deformed(matrices, weights) for part in parts], rig=rig)


def _facing_out(part: Part, bones: Array) -> Part:
    """Under a node that mirrors it, a part's triangles must be listed the other way round."""
    assert part.skin
    linear = bones[part.skin.joints[:1, 0], :, :3]
    mirrored = (math3d.dot(linear[:, 0], math3d.cross(linear[:, 1], linear[:, 2])) < 0).any()
    return replace(part, faces=part.faces[:, ::-1]) if mirrored else part
