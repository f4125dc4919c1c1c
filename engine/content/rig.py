"""What moves a model: a skeleton of nodes, clips that pose it, and how each vertex follows it.

A pose is one flat array: ten numbers for each node (position, rotation and scale in its parent's frame), and then
the weight of each morph target.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.errors import EngineError, suggest
from engine.kernel import Array

MAX_JOINTS = 1024  # in one skin
MAX_TARGETS = 256  # in one mesh
MAX_MORPH_NUMBERS = 1 << 22  # one part's targets times its vertices
MAX_KEYS = 10_000_000  # in all of a file's clips

STEP, LINEAR, CUBIC = range(3)
POSITION, ROTATION, SCALE, NODE_FLOATS = 0, 3, 7, 10  # where a node's numbers lie in a pose
_OFFSETS = {"translation": POSITION, "rotation": ROTATION, "scale": SCALE}


class Channel(NamedTuple):
    node: int
    path: str  # "translation", "rotation", "scale" or "weights"
    interpolation: int
    times: Array
    values: Array  # flat; a cubic key is its in-tangent, its value and its out-tangent


@dataclass(frozen=True, eq=False)
class AnimationClip:
    """One animation in a model's file: its `name`, which is its number if the file gives none, and its `duration`."""

    name: str
    duration: float
    channels: list[Channel] = field(repr=False)

    def renumbered(self, by: int) -> "AnimationClip":
        """The same, for a skeleton that has this many more nodes in front."""
        return replace(self, channels=[channel._replace(node=channel.node + by) for channel in self.channels])


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The nodes of a file, each after its parent."""

    names: list[str]
    parents: Array  # -1 for none
    rest: Array  # a pose
    first_weights: Array  # where each node's morph weights start in a pose, and where the last one's end
    target_names: list[str]
    clips: list[AnimationClip]
    unfitted: "Skeleton | None" = None  # the file's own, if this has a node in front that turns or scales it

    @staticmethod
    def of(
        names: list[str],
        parents: list[int],
        places: Sequence[Array],
        morphs: list[list[tuple[str, float]]],
        clips: list[AnimationClip],
    ) -> "Skeleton":
        targets = [target for node in morphs for target in node]
        rest = np.concatenate([*places, [weight for _, weight in targets]])
        firsts = len(names) * NODE_FLOATS + np.cumsum([0, *map(len, morphs)])
        return Skeleton(names, np.array(parents, np.int64), rest, firsts, [name for name, _ in targets], clips)

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The first node of each name."""
        return {name: n for n, name in reversed(list(enumerate(self.names)))}

    @cached_property
    def paths(self) -> list[str]:
        """Each node's names from the top down, as "Armature/Hips/Spine". Twins gain a number, so no two are alike."""
        paths: list[str] = []
        taken: dict[str, int] = {}
        for name, parent in zip(self.names, self.parents.tolist()):
            path = name if parent < 0 else f"{paths[parent]}/{name}"
            taken[path] = taken.get(path, 0) + 1
            paths.append(path if taken[path] == 1 else f"{path} ({taken[path]})")
        return paths

    def node(self, name: str) -> int:
        """The node with this name or path."""
        if name in self.numbers:
            return self.numbers[name]
        if name not in self._by_path:
            ends = (n for n, path in enumerate(self.paths) if f"/{path}".endswith(f"/{name}"))
            if (found := next(ends, None)) is None:
                raise EngineError(f"unknown node {name!r}: {suggest(name, self.names)}")
            self._by_path[name] = found
        return self._by_path[name]

    @cached_property
    def _by_path(self) -> dict[str, int]:
        """Those that have been asked for."""
        return {}

    def clip(self, name: str | int) -> AnimationClip:
        """The clip with this name or number."""
        by_name = {str(n): clip for n, clip in enumerate(self.clips)}
        if isinstance(name, str):
            by_name |= {clip.name: clip for clip in self.clips}
        if str(name) not in by_name:
            raise EngineError(f"unknown clip {name!r}: {suggest(str(name), [clip.name for clip in self.clips])}")
        return by_name[str(name)]

    def span(self, node: int, path: str) -> tuple[int, int]:
        """Where in a pose a channel's numbers start, and how many there are."""
        if path == "weights":
            return int(self.first_weights[node]), int(self.first_weights[node + 1] - self.first_weights[node])
        return node * NODE_FLOATS + _OFFSETS[path], 4 if path == "rotation" else 3


@dataclass(frozen=True, eq=False)
class Skin:
    """How a part's vertices follow a rig. Each is first moved by the morph targets, and then by up to eight bones."""

    positions: Array  # before either
    normals: Array
    joints: Array  # (n, 4) or (n, 8): which bones
    weights: Array  # likewise, strongest first
    moves: Array  # (n, targets, 2, 3): what each target adds to the position and to the normal
    first_weight: int = 0  # which of the skeleton's targets is this part's first
    faceted: bool = False  # it has no normals, so each triangle is flat

    @staticmethod
    def rigid(positions: Array, normals: Array) -> "Skin":
        """All on bone 0."""
        count, whole = len(positions), np.array([1.0, 0, 0, 0])
        joints, weights = np.broadcast_to(np.int32(0), (count, 4)), np.broadcast_to(whole, (count, 4))
        return Skin(positions, normals, joints, weights, np.zeros((count, 0, 2, 3), np.float32))

    @property
    def target_count(self) -> int:
        return self.moves.shape[1]

    @property
    def arrays(self) -> tuple[Array, Array, Array, Array, Array]:
        return self.positions, self.normals, self.joints, self.weights, self.moves

    def picked(self, vertices: Array) -> "Skin":
        positions, normals, joints, weights, moves = (array[vertices] for array in self.arrays)
        return replace(self, positions=positions, normals=normals, joints=joints, weights=weights, moves=moves)

    def deformed(self, bones: Array, weights: Array) -> tuple[Array, Array]:
        """Positions and normals under these bone matrices (n, 3, 4), and the weights of all the skeleton's targets."""
        positions, normals = self.positions, self.normals
        for n, weight in enumerate(weights[self.first_weight :][: self.target_count].tolist()):
            if weight:
                positions, normals = positions + self.moves[:, n, 0] * weight, normals + self.moves[:, n, 1] * weight
        mixed = bones[self.joints[:, 0]] * self.weights[:, 0, None, None]
        for n in range(1, self.joints.shape[1]):
            if self.weights[:, n].any():
                mixed += bones[self.joints[:, n]] * self.weights[:, n, None, None]
        linear = mixed[:, :, :3]
        cofactors = math3d.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
        cofactors *= np.sign(math3d.dot(linear[:, 0], cofactors[:, 0]))[:, None, None]
        positions = math3d.dot(linear, positions[:, None]) + mixed[:, :, 3]
        return positions, math3d.normalize(math3d.dot(cofactors, normals[:, None]))


@dataclass(frozen=True, eq=False)
class Rig:
    """A skeleton, and a model's bones. Each bone is a node, with the matrix that takes a vertex into its frame."""

    skeleton: Skeleton
    bone_nodes: Array
    inverse_binds: Array  # (n, 3, 4)
    anchor: int = -1  # the node in whose frame the model is drawn, or -1 for the file's own
