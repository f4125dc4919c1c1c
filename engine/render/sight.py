"""One view of the models: which are in it, and their instances."""

from collections.abc import Sequence

import numpy as np

from engine.content.mesh import Mesh
from engine.kernel import Array
from engine.render import packing
from engine.render.batches import Batch
from engine.render.packing import MODES
from engine.render.state import RenderState
from engine.render.view import View
from engine.scene import Model, Transform

Draws = list[tuple[Batch, int, Array]]  # each with its mode and its instances


def catalogue_of(codes: list[int], known: list[Mesh]) -> packing.Catalogue:
    counts = np.array([1 + len(mesh.levels) for mesh in known], np.int64)
    return packing.Catalogue(
        np.array(codes, np.int64),
        np.array([(*mesh.bounds[0], mesh.bounds[1]) for mesh in known]).reshape(-1, 4),
        np.cumsum(counts) - counts,
        counts,
        np.array([any(part.material.blend for part in mesh.parts) for mesh in known], np.bool_),
    )


class Sight:
    def __init__(self, state: RenderState, view: View, planes: Array, casters: bool) -> None:
        world, pose = state.world, state.world.columns(Transform)
        old = state.old_ids, state.old_positions, state.old_rotations
        if view.index not in state.levels:
            state.levels[view.index] = np.zeros(world.max_entities, np.int8)
        self.poses = packing.Poses(world.ids, pose.position, pose.rotation, pose.scale, *old, float(view.alpha))
        self.looks, self.levels = packing.Looks(**vars(world.columns(Model))), state.levels[view.index]
        self.camera, self.eye, self.planes, self.casters = view.camera, tuple(view.eye), planes, casters

    def near(self, rows: Array, known: packing.Catalogue) -> Array:
        return packing.near_view(rows, self.poses, self.looks.mesh, known, self.eye, self.planes, self.camera.magnify)

    def choose(self, rows: Array, known: packing.Catalogue, spheres: Array) -> tuple[Array, Array] | None:
        """Each row's batch, and how many each batch has; or None if a mesh is not `known`."""
        chosen, counts = np.empty(len(rows), np.int32), np.zeros(known.counts.sum() * MODES, np.int64)
        sight = self.eye, self.planes, self.camera.layers, self.camera.magnify, self.casters
        unknown = packing.choose(rows, self.poses, self.looks, known, *sight, spheres, self.levels, chosen, counts)
        return None if unknown else (chosen, counts)

    def pack(self, rows: Array, chosen: Array, counts: Array, batches: Sequence[Batch], instances: Array) -> Draws:
        ends = np.cumsum(counts) - counts
        packing.pack(rows, self.poses, self.looks, self.eye, self.camera.magnify, chosen, ends, instances)
        return [
            (batches[n // MODES], n % MODES, instances[ends[n] - counts[n] : ends[n]])
            for n in np.flatnonzero(counts).tolist()
        ]
