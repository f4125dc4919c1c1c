"""Picks out the models that are animated or skewed, and works out the bones of those that may be in view."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.animation import Animator, BonePose, MorphWeights
from engine.animation.adjusting import applied_to
from engine.animation.poses import groups, poser_of, set_morph_weights
from engine.content.mesh import Mesh
from engine.ecs import TICK, World
from engine.kernel import Array, frozen
from engine.render.batches import mirrors_the_sky
from engine.render.deformed import DeformedMesh, fill
from engine.render.gpu import Gpu, NumberTexture
from engine.render.packing import FLOATS, SOLID, Catalogue
from engine.render.programs import MAX_VALUES
from engine.render.sight import ChosenLevels, Draws, Sight, catalogue_of
from engine.scene import Model, Transform
from engine.scene.hierarchy import skews

_CROWD = 8  # copies of a model, for which simpler levels are worth making
_FEW = 32  # copies, which cost less to pose than to sort out for each view
_PIXELS = 1.0  # by which one of those may differ
_NO_SKEWS = np.zeros((0, 3, 4))


@dataclass
class _Copies:
    """Those of one mesh, in one frame."""

    code: int
    rows: Array
    animators: Array
    morphs: Array
    known: Catalogue
    in_any_pose: Catalogue | None = None  # with a sphere that holds every pose
    spheres: Array | None = None  # round each, once they are posed


class PosedModels:
    def __init__(self, gpu: Gpu, mesh_of: Callable[[int], Mesh]) -> None:
        self.gpu = gpu
        self.reflective = False
        self._mesh_of = mesh_of
        # By the code of their names, since each has its own numbers.
        self._meshes: dict[int, tuple[Mesh, DeformedMesh]] = {}
        self._sorted_for: object = None
        self._still: Array = np.zeros(0, np.int64)
        self._groups: list[_Copies] = []

    def collect(self, world: World, sight: Sight, rows: Array) -> tuple[Array, Draws]:
        """The rows that are left to be drawn as still meshes, and the draws for the others."""
        skewed, axes = skews(world)
        if not (len(skewed) or len(world.rows(Animator)) or len(world.rows(MorphWeights))):
            return rows, []
        if (moment := (self.gpu.frame, id(world), world.tick, sight.poses.alpha, rows.tobytes())) != self._sorted_for:
            self._sort(world, sight, rows, skewed, axes)
            self._sorted_for = moment
        return self._still, [draw for copies in self._groups for draw in self._in_view(world, sight, copies)]

    def _sort(self, world: World, sight: Sight, rows: Array, skewed: Array, axes: Array) -> None:
        """Once for all the views of a frame: its cameras, shadows and mirrors."""
        animators, morphs = (poser_of(world).owners(world, rows, cls) for cls in (Animator, MorphWeights))
        leaning = np.isin(rows, skewed) if len(skewed) else np.zeros(len(rows), np.bool_)
        candidates = np.flatnonzero(leaning | (animators >= 0) | (morphs >= 0))
        still, self._groups = np.ones(len(rows), np.bool_), []
        for code, members in groups(sight.looks.mesh[rows[candidates]]):
            mesh, these = self._mesh_of(code), candidates[members]
            if not mesh.rig:
                these = these[leaning[these]]
            if not len(these):
                continue
            still[these] = False
            copies = _Copies(code, rows[these], animators[these], morphs[these], catalogue_of([code], [mesh]))
            if leaning[these].any():
                copies.spheres = self._pose(world, sight, copies, _skew_matrices(world, copies.rows, skewed, axes))
            self._groups.append(copies)
        self._still = frozen(rows[still])

    def _in_view(self, world: World, sight: Sight, copies: _Copies) -> Draws:
        """A few are posed together, for the whole frame. Of a crowd, each view poses those that it may see."""
        if copies.spheres is None:
            near = self._near(world, sight, copies)
            if not len(near):
                return []
            if len(copies.rows) > _FEW:
                these = np.searchsorted(copies.rows, near)
                copies = _Copies(
                    copies.code, copies.rows[these], copies.animators[these], copies.morphs[these], copies.known
                )
            copies.spheres = self._pose(world, sight, copies, _NO_SKEWS)
        choice = self._choose(sight, copies, copies.spheres)
        if not choice or not choice.counts.any():
            return []
        held = self._held(copies.code)[1]
        instances = np.empty((choice.counts.sum(), FLOATS + 1), np.float32)
        draws = sight.pack(copies.rows, choice, held.batches, instances)
        for _, _, own in draws:
            own[:, FLOATS] *= held.stride // 4
        return draws

    def warm(self, code: int, scene: frozenset[str]) -> None:
        """Draw a speck of an animated mesh, so that its kernel and shaders are compiled before it comes into view."""
        if not self._mesh_of(code).rig:  # the name has been given to another since this was planned
            return
        mesh, held = self._held(code)
        assert mesh.rig and held.bones
        fill(
            held.bones, mesh.rig.skeleton.rest[None], _NO_SKEWS, held.stride, numbers := NumberTexture.room(held.stride)
        )
        held.numbers.write(numbers)
        for batch in held.batches:
            batch.draw(np.zeros((1, FLOATS + 1 + MAX_VALUES), np.float32), SOLID, scene)

    def _held(self, code: int) -> tuple[Mesh, DeformedMesh]:
        mesh = self._mesh_of(code)
        if code not in self._meshes or self._meshes[code][0] is not mesh:
            self._meshes[code] = mesh, DeformedMesh(self.gpu, mesh)
            self.reflective |= any(mirrors_the_sky(part.material) for part in mesh.parts)
        return self._meshes[code]

    def _near(self, world: World, sight: Sight, copies: _Copies) -> Array:
        """Those that some pose could bring into view."""
        rows, animators = copies.rows, copies.animators
        if copies.in_any_pose is None:
            mesh, held = self._held(copies.code)
            assert mesh.rig
            reach = held.reach(poser_of(world).motions(world, mesh.rig.skeleton, animators[animators >= 0]).extents)
            copies.in_any_pose = copies.known._replace(spheres=np.array([(0, 0, 0, reach)]))
        near = sight.near(frozen(rows), copies.in_any_pose)
        if len(world.rows(BonePose)):  # which can put a bone anywhere
            return np.union1d(near, rows[applied_to(world, BonePose, world.ids[animators] * (animators >= 0)).poses])
        return near

    def _choose(self, sight: Sight, copies: _Copies, spheres: Array) -> ChosenLevels | None:
        held, looks, known = self._held(copies.code)[1], sight.looks, copies.known
        if held.distant and sight.focus:
            known = known._replace(counts=np.array([len(held.batches)]), levels=len(held.batches))
            gain = held.distant.error * sight.focus / _PIXELS / Model.detail
            sight.looks = looks._replace(detail=looks.detail[: copies.rows[-1] + 1] * gain)
        choice = sight.choose(copies.rows, known, spheres)
        sight.looks = looks
        return choice

    def _pose(self, world: World, sight: Sight, copies: _Copies, bends: Array) -> Array:
        """Put their bones on the GPU, and give a sphere round each."""
        mesh, held = self._held(copies.code)
        numbers = NumberTexture.room(len(copies.rows) * held.stride)
        if mesh.rig and held.bones:
            poses = poser_of(world).poses(world, mesh.rig.skeleton, copies.animators, (1 - sight.poses.alpha) * TICK)
            set_morph_weights(world, mesh.rig.skeleton, copies.morphs, poses)
            spheres = fill(held.bones, poses, bends, held.stride, numbers)
        else:
            numbers[: bends.size], (centre, radius) = bends.ravel(), mesh.bounds
            stretch = np.linalg.norm(bends[:, :, :3], 2, axis=(1, 2))
            spheres = np.column_stack([bends[:, :, :3] @ centre, radius * stretch])
        if held.bones and held.distant is None and not mesh.levels and len(copies.rows) >= _CROWD:
            held.add_distant_levels(self.gpu, mesh)
        held.numbers.write(numbers)
        return spheres


def _skew_matrices(world: World, rows: Array, skewed: Array, axes: Array) -> Array:
    """For each row, the 3x4 matrix that skews a vertex before its Transform's scale is applied."""
    matrices, leaning = np.tile(np.eye(4)[:3], (len(rows), 1, 1)), np.isin(rows, skewed)
    scale = world.columns(Transform).scale[rows[leaning]]
    scale[scale == 0] = 1e-9
    after_scale = axes[np.searchsorted(skewed, rows[leaning])].transpose(0, 2, 1)
    matrices[leaning, :, :3] = after_scale * scale[:, None, :] / scale[:, :, None]
    return matrices
