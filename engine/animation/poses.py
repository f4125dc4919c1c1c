"""From animators to poses. It only reads the world, so a tick and a frame between ticks can both use it."""

from collections.abc import Iterator

import numpy as np

from engine import math3d
from engine.animation.adjusting import CONTROLS, Adjusting, applied_to
from engine.animation.animator import AnimationLayer, Animator, MorphWeights, RootMotion
from engine.animation.mixing import Layers, play_animators, play_layers
from engine.animation.motions import Motions, MotionTable, motion_of
from engine.animation.playheads import Playheads, players, unknown_motion
from engine.animation.root_motion import hold_in_place
from engine.content.library import meshes, trees
from engine.content.mesh import Mesh, bind_spheres
from engine.content.posing import bone_matrices
from engine.content.rig import NODE_FLOATS, Skeleton
from engine.ecs import World, name_of
from engine.ecs.entities import per_world
from engine.errors import EngineError, suggest
from engine.kernel import Array, frozen, kernel
from engine.scene import Model, SceneNode, SceneRoot
from engine.scene.hierarchy import inherited


@kernel(lean=True)
def _mark_moved(table: MotionTable, p: Playheads, rows: Array, which: Array, moved: Array) -> None:
    keys = table.keys
    for row, n in zip(rows, which):
        for code in (p.playing[row], p.previous[row], p.older[row]):
            motion = motion_of(table, code)
            for clip in table.clips[table.starts[motion] : table.starts[motion + 1]]:
                for place in keys.channels[keys.clips[clip] : keys.clips[clip + 1], 0]:
                    if place < moved.shape[1] * NODE_FLOATS:
                        moved[n, place // NODE_FLOATS] = True


def below(skeleton: Skeleton, bones: str) -> Array:
    inside = np.zeros(len(skeleton.names), np.bool_)
    for bone in [bones] if bones in skeleton.numbers else filter(None, map(str.strip, bones.split(","))):
        inside[skeleton.node(bone)] = True
    for node, parent in enumerate(skeleton.parents.tolist()):
        inside[node] |= parent >= 0 and inside[parent]
    return inside


def _mask(skeleton: Skeleton, bones: str, without: str) -> Array:
    inside = (below(skeleton, bones) | (not bones)) & ~below(skeleton, without)
    return np.concatenate([np.repeat(inside, NODE_FLOATS), np.repeat(inside, np.diff(skeleton.first_weights))])


def groups(codes: Array) -> Iterator[tuple[int, Array]]:
    """Each different code, with the places where it is."""
    if len(codes) and (codes == codes[0]).all():
        yield int(codes[0]), np.arange(len(codes))
    else:
        yield from ((code, np.flatnonzero(codes == code)) for code in np.unique(codes).tolist())


class Poser:
    """Works out poses. What it keeps is made from files alone, and so is not state."""

    def __init__(self) -> None:
        self._version = meshes.version, trees.version
        self._motions: dict[Skeleton, Motions] = {}
        self._masks: dict[tuple[Skeleton, int, int], Array] = {}

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Poser, ()

    @staticmethod
    def owners(world: World, rows: Array, cls: type) -> Array:
        """For each row, the one whose component it follows: its own, or if it is a node that of an ancestor; or -1."""
        ids = world.ids[rows]
        own = np.where(world.has(ids, cls), rows, -1)
        if not len(world.rows(cls)) or not (nodes := world.has(ids, SceneNode) & (own < 0)).any():
            return own
        tops = np.concatenate([world.rows(cls), world.rows(SceneRoot)])  # a scene ends at its root
        above = inherited(world, tops)[rows]
        return np.where(nodes & (above >= 0) & world.has(world.ids[above], cls), above, own)

    def skeletons(self, world: World, rows: Array) -> Iterator[tuple[Skeleton, Array]]:
        """The rows in groups, by the skeleton of the scene that they head or are a node of, or else of their Model."""
        ids = world.ids[rows]
        files = np.where(world.has(ids, SceneNode), world.columns(SceneNode).file[rows], 0)
        files = np.where(world.has(ids, SceneRoot), world.columns(SceneRoot).file[rows], files)
        models = world.columns(Model).mesh[rows] * world.has(ids, Model)
        for code, these in groups(np.where(files != 0, files, -models)):
            if code > 0:
                yield trees(name_of(code), world.assets).skeleton, rows[these]
            elif code and (rig := meshes(name_of(-code), world.assets).rig):
                yield rig.skeleton, rows[these]
            else:
                why = f"{name_of(-code)} has no nodes that can move" if code else "it has no Model, and heads no scene"
                raise EngineError(f"entity {ids[these[0]]} cannot be animated: {why}")

    def motions(self, world: World, skeleton: Skeleton, rows: Array) -> Motions:
        """The skeleton's motions, with all that the animators and layers in these rows name."""
        layers = self._players_for(world, AnimationLayer, rows)[0] if len(world.rows(AnimationLayer)) else rows[:0]
        return self.motions_of(world, skeleton, self._players_for(world, Animator, rows)[0], layers)

    def motions_of(self, world: World, skeleton: Skeleton, animators: Array, layers: Array) -> Motions:
        """The same, for rows that are known to have each."""
        if self._version != (meshes.version, trees.version):
            self.__init__()  # type: ignore[misc]
        if skeleton not in self._motions:
            self._motions[skeleton] = Motions(skeleton)
        motions = self._motions[skeleton]
        for cls, having in ((Animator, animators), (AnimationLayer, layers)):
            if len(having):
                player = players(world, cls)
                while code := unknown_motion(motions.table, player, having):
                    with world.assets:
                        motions.learn(code)
        return motions

    @staticmethod
    def _players_for(world: World, cls: type, rows: Array) -> tuple[Array, Array]:
        """The rows of the animators or of the layers of these rows, and which of those each is for."""
        if cls is AnimationLayer:
            return applied_to(world, cls, world.ids[rows])
        having = np.flatnonzero(world.has(world.ids[rows], cls))
        return rows[having], having

    def moved(self, world: World, skeleton: Skeleton, rows: Array) -> Array:
        """For each row of an `Animator`, which nodes its clips and controls move, or did until the last cross-fade."""
        table, moved = self.motions(world, skeleton, rows).table, np.zeros((len(rows), len(skeleton.names)), np.bool_)
        for cls in (Animator, AnimationLayer):
            _mark_moved(table, players(world, cls), *self._players_for(world, cls, rows), moved)
        Adjusting(world, skeleton, world.ids[rows], np.zeros(0)).moved_nodes(moved)
        return moved

    def poses(
        self, world: World, skeleton: Skeleton, rows: Array, back: float = 0.0, *, adjusted: bool = True
    ) -> Array:
        """A pose for each row of an `Animator`, `back` seconds before the end of the last tick. Row -1 is at rest."""
        table, ids = self.motions(world, skeleton, rows[rows >= 0]).table, world.ids[rows] * (rows >= 0)
        poses = np.empty((len(rows), len(table.rest)))
        play_animators(table, players(world, Animator), frozen(rows), back, poses)
        if len(world.rows(AnimationLayer)) and (layers := self._layers(world, skeleton, ids)):
            play_layers(table, players(world, AnimationLayer), layers, back, poses)
        if len(world.rows(RootMotion)):
            root, having = world.columns(RootMotion), np.flatnonzero(world.has(ids, RootMotion))
            for bone, these in groups(root.bone[rows[having]]):
                hold_in_place(
                    table, skeleton.node(name_of(bone)), having[these], root.turns[rows[having[these]]], poses
                )
        if adjusted and any(len(world.rows(cls)) for cls in CONTROLS):
            Adjusting(world, skeleton, ids, poses).run()
        return poses

    def _layers(self, world: World, skeleton: Skeleton, ids: Array) -> Layers | None:
        layer, (rows, which) = world.columns(AnimationLayer), applied_to(world, AnimationLayer, ids)
        if not len(rows):
            return None
        order = np.lexsort((layer.model[rows] != 0, layer.order[rows]))
        rows, which = rows[order], which[order]
        names = list(zip(layer.bone[rows].tolist(), layer.without[rows].tolist()))
        for bones, without in names:
            if (skeleton, bones, without) not in self._masks:
                self._masks[skeleton, bones, without] = _mask(skeleton, name_of(bones), name_of(without))
        masks, presence = np.array([self._masks[skeleton, *pair] for pair in names]), layer.presence[rows]
        weights = np.clip(layer.weight[rows], 0, 1) * presence * presence * (3 - 2 * presence)
        return Layers(rows, which, weights, layer.additive[rows], masks)

    def reaches(self, world: World, mesh: Mesh, rows: Array) -> Array:
        """For each row of an `Animator`, or -1, a distance from the origin that holds the mesh in its present pose."""
        assert mesh.rig
        poses = self.poses(world, mesh.rig.skeleton, rows)
        moves = np.array([bone_matrices(mesh.rig, pose) for pose in poses])
        spheres = bind_spheres(mesh)
        centres = math3d.dot(moves[..., :3], spheres[:, None, :3]) + moves[..., 3]
        stretch = math3d.length(moves[..., :3].swapaxes(2, 3)).max(axis=2)
        reaches = math3d.length(centres) + 2 * spheres[:, 3] * stretch  # twice, for morph targets and skews
        return reaches[:, spheres[:, 3] >= 0].max(axis=1, initial=0)

    def posed_mesh(self, world: World, row: int) -> Mesh:
        """A row's Model as it is drawn at the end of the last tick."""
        mesh, rows = meshes(name_of(world.columns(Model).mesh.item(row)), world.assets), np.array([row])
        animators, morphs = (self.owners(world, rows, cls) for cls in (Animator, MorphWeights))
        if not mesh.rig or max(animators[0], morphs[0]) < 0:
            return mesh
        skeleton = mesh.rig.skeleton
        set_morph_weights(world, skeleton, morphs, poses := self.poses(world, skeleton, animators))
        bones, weights = bone_matrices(mesh.rig, poses[0]), poses[0, skeleton.first_weights[0] :]
        return Mesh([part.deformed(bones, weights) for part in mesh.parts])


def set_morph_weights(world: World, skeleton: Skeleton, rows: Array, poses: Array) -> None:
    """Lay the `MorphWeights` in each of `rows`, or with -1 none, over the pose in the same place."""
    names, first = skeleton.target_names, skeleton.first_weights[0]
    for n in np.flatnonzero(rows >= 0).tolist():
        for name, weight in world.columns(MorphWeights).weights[rows[n]].items():
            if name not in names:
                raise EngineError(f"unknown morph target {name!r}: {suggest(name, set(names))}")
            poses[n, first + np.flatnonzero(np.equal(names, name))] = weight


@per_world
def poser_of(world: World) -> Poser:
    """The one that all of a world's systems share, so that each clip is packed and retargeted once."""
    return Poser()
