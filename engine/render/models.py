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
from engine.render.packing import ADDED, SEE_THROUGH, SOLID, WIRE
from engine.render.posed import PosedModels
from engine.render.sight import Draws, Sight, catalogue_of
from engine.render.state import RenderState
from engine.render.view import View
from engine.scene import Model
from engine.scene.hierarchy import shown_rows

_OWN_BOUNDS = np.zeros((0, 4))


class ModelPass:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self._batches: dict[Mesh, Batch] = {}
        self._instances = np.empty((0, packing.FLOATS), np.float32)
        self._posed = PosedModels(gpu)
        self._catalogue_meshes(set())

    def _catalogue_meshes(self, names: set[str]) -> None:
        self._names, self._version = names, meshes.version
        known = [meshes(name) for name in sorted(names, key=code)]
        levels = [level for mesh in known for level in (mesh, *mesh.levels)]
        self._batches = {mesh: self._batches.get(mesh) or Batch(self.gpu, mesh) for mesh in levels}
        self._levels = [self._batches[mesh] for mesh in levels]
        self._reflective = any(part.material.reflection for mesh in levels for part in mesh.parts)
        self._known = catalogue_of(sorted(map(code, names)), known)

    @property
    def reflective(self) -> bool:
        """Whether any material mirrors the sky."""
        return self._reflective or self._posed.reflective

    def preload(self, names: set[str]) -> None:
        """Put exactly these meshes on the GPU."""
        self._catalogue_meshes(names)

    def warm(self, scene: frozenset[str]) -> None:
        """Draw a speck of each kind of material, since drivers compile a shader only when it is first used."""
        speck = np.zeros((1, packing.FLOATS), np.float32)
        for batch in {tuple(part.material for part in mesh.parts): b for mesh, b in self._batches.items()}.values():
            for mode in (SOLID, SEE_THROUGH, ADDED):
                batch.draw(speck, mode, scene)
        for name in self._names:
            if meshes(name).clips:
                self._posed.warm(name, scene)

    def collect(self, state: RenderState, view: View, planes: Array, casters: bool = False) -> Draws:
        """The instances within `planes`. They hold until the next call."""
        world, sight = state.world, Sight(state, view, planes, casters)
        rows = shown_rows(world, Model)
        if self._version != meshes.version:  # a name within a file may have gone, so those that are unused are dropped
            used = set(map(name_of, np.unique(sight.looks.mesh[rows]).tolist()))
            self._catalogue_meshes({name for name in self._names if name in used or "#" not in name})
        rows, draws = self._posed.collect(world, sight, rows)
        rows = sight.near(rows, self._known)
        while (choice := sight.choose(rows, self._known, _OWN_BOUNDS)) is None:
            self._catalogue_meshes(self._names | set(map(name_of, np.unique(sight.looks.mesh[rows]).tolist())))
        if len(self._instances) < choice[1].sum():
            self._instances = np.empty((2 * choice[1].sum(), packing.FLOATS), np.float32)
        return draws + sight.pack(rows, *choice, self._levels, self._instances)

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
            instances = np.concatenate([draw[2][:, : packing.FLOATS] for draw in sheer])
            starts = np.cumsum([0, *(len(draw[2]) for draw in sheer)])
            owners = np.repeat(np.arange(len(sheer)), [len(draw[2]) for draw in sheer])
            order = np.argsort(-math3d.length(instances[:, :3]), kind="stable")
            kinds = owners[order] * 2 + (instances[order, 8:11].prod(axis=1) < 0)
            for run in np.split(order, np.flatnonzero(np.diff(kinds)) + 1):
                batch, _, own = sheer[owners[run[0]]]
                batch.draw(own[run - starts[owners[run[0]]]], SEE_THROUGH, scene)
        for batch, mode, instances in draws:
            if mode == ADDED:
                batch.draw(instances, mode, scene)
