"""Every Model in view, with one instanced draw for each mesh and material."""

import numpy as np

from engine import math3d
from engine.content.library import meshes
from engine.content.mesh import Mesh
from engine.ecs import code, name_of
from engine.kernel import Array
from engine.render import packing
from engine.render.batches import Batch
from engine.render.gpu import Gpu
from engine.render.packing import ADDED, MODES, SEE_THROUGH, SOLID, WIRE
from engine.render.state import RenderState
from engine.render.view import View
from engine.scene import Model, Transform

Draws = list[tuple[Batch, int, Array]]  # each with its mode and its instances


class ModelPass:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self.reflective = False  # whether any material mirrors the sky
        self._batches: dict[Mesh, Batch] = {}
        self._instances = np.empty((0, packing.FLOATS), np.float32)
        self._catalogue_meshes(set())

    def _catalogue_meshes(self, names: set[str]) -> None:
        self._names, self._version = names, meshes.version
        known = [meshes(name) for name in sorted(names, key=code)]
        levels = [level for mesh in known for level in (mesh, *mesh.levels)]
        self._batches = {mesh: self._batches.get(mesh) or Batch(self.gpu, mesh) for mesh in levels}
        self._levels = [self._batches[mesh] for mesh in levels]
        self.reflective = any(part.material.reflection for mesh in levels for part in mesh.parts)
        counts = np.array([1 + len(mesh.levels) for mesh in known], np.int64)
        self._known = packing.Catalogue(
            np.array(sorted(map(code, names)), np.int64),
            np.array([(*mesh.bounds[0], mesh.bounds[1]) for mesh in known]).reshape(-1, 4),
            np.cumsum(counts) - counts,
            counts,
            np.array([any(part.material.blend for part in mesh.parts) for mesh in known], np.bool_),
        )

    def preload(self, names: set[str]) -> None:
        """Put exactly these meshes on the GPU."""
        self._catalogue_meshes(names)

    def warm(self, scene: frozenset[str]) -> None:
        """Draw a speck of each kind of material, since drivers compile a shader only when it is first used."""
        speck = np.zeros((1, packing.FLOATS), np.float32)
        for batch in {tuple(part.material for part in mesh.parts): b for mesh, b in self._batches.items()}.values():
            for mode in (SOLID, SEE_THROUGH, ADDED):
                batch.draw(speck, mode, scene)

    def collect(self, state: RenderState, view: View, planes: Array, casters: bool = False) -> Draws:
        """The instances within `planes`. They hold until the next call."""
        if self._version != meshes.version:
            self._catalogue_meshes(self._names)
        world, camera, eye = state.world, view.camera, tuple(view.eye)
        rows, pose, model = world.rows(Model, Transform), world.columns(Transform), world.columns(Model)
        old = state.old_ids, state.old_positions, state.old_rotations
        poses = packing.Poses(world.ids, pose.position, pose.rotation, pose.scale, *old, float(view.alpha))
        looks = packing.Looks(**vars(model))
        if view.index not in state.levels:
            state.levels[view.index] = np.zeros(world.max_entities, np.int8)
        rows = packing.near_view(rows, poses, model.mesh, self._known, eye, planes, camera.magnify)
        chosen = np.empty(len(rows), np.int32)
        while True:
            counts = np.zeros(len(self._levels) * MODES, np.int64)
            sight = eye, planes, camera.layers, camera.magnify, casters
            if not packing.choose(rows, poses, looks, self._known, *sight, state.levels[view.index], chosen, counts):
                break
            self._catalogue_meshes(self._names | set(map(name_of, np.unique(model.mesh[rows]).tolist())))
        if len(self._instances) < counts.sum():
            self._instances = np.empty((2 * counts.sum(), packing.FLOATS), np.float32)
        ends = np.cumsum(counts) - counts
        packing.pack(rows, poses, looks, eye, camera.magnify, chosen, ends, self._instances)
        return [
            (self._levels[n // MODES], n % MODES, self._instances[ends[n] - counts[n] : ends[n]])
            for n in np.flatnonzero(counts).tolist()
        ]

    def draw_solid(self, draws: Draws, scene: frozenset[str] | None) -> None:
        # Small things first: they tend to stand in front of the ground, whose hidden pixels then cost little.
        for batch, mode, instances in sorted(draws, key=lambda draw: draw[0].mesh.bounds[1]):
            if mode < WIRE:
                batch.draw(instances, mode, scene)

    def draw_blended(self, draws: Draws, scene: frozenset[str]) -> None:
        """Lines, then see-through models from far to near, then those that only add light."""
        for batch, mode, instances in draws:
            if mode == WIRE:
                batch.draw(instances, mode, scene)
        if sheer := [draw for draw in draws if draw[1] == SEE_THROUGH]:
            instances = np.concatenate([draw[2] for draw in sheer])
            owners = np.repeat(np.arange(len(sheer)), [len(draw[2]) for draw in sheer])
            order = np.argsort(-math3d.length(instances[:, :3]), kind="stable")
            kinds = owners[order] * 2 + (instances[order, 8:11].prod(axis=1) < 0)
            for run in np.split(order, np.flatnonzero(np.diff(kinds)) + 1):
                sheer[owners[run[0]]][0].draw(instances[run], SEE_THROUGH, scene)
        for batch, mode, instances in draws:
            if mode == ADDED:
                batch.draw(instances, mode, scene)
