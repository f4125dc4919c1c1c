"""One view of the models: which are in it, and their instances."""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.content.mesh import Mesh
from engine.errors import EngineError
from engine.kernel import Array, in_parallel
from engine.render import packing
from engine.render.batches import Batch
from engine.render.packing import MODES
from engine.render.programs import MAX_VALUES, value_fields
from engine.render.state import RenderState
from engine.render.view import View
from engine.scene import Model

Draws = list[tuple[Batch, int, Array]]  # each with its mode and its instances


def catalogue_of(codes: list[int], known: list[Mesh]) -> packing.Catalogue:
    counts = np.array([1 + len(mesh.levels) for mesh in known], np.int64)
    return packing.Catalogue(
        np.array(codes, np.int64),
        np.array([(*mesh.bounds[0], mesh.bounds[1]) for mesh in known]).reshape(-1, 4),
        np.cumsum(counts) - counts,
        counts,
        int(counts.sum()),
    )


class ChosenLevels(NamedTuple):
    batches: Array  # each row's
    counts: Array  # how many each batch has
    counts_by_part: tuple[Array, ...]  # the same for each of the slices that `in_parallel` makes of the rows


class Sight:
    def __init__(self, state: RenderState, view: View, planes: Array, casters: bool) -> None:
        world = state.world
        if view.index not in state.levels:
            state.levels[view.index] = np.zeros(world.max_entities, np.int8)
        self.poses = state.pose_columns(view.alpha)
        self.looks, self.levels = packing.Looks(**vars(world.columns(Model))), state.levels[view.index]
        self.world = world
        self.camera = view.camera
        self.eye = view.origin
        self.planes = planes
        self.casters = casters
        lens = view.camera
        self.focus = 0.0 if lens.height else view.pixels[3] / 2 / math.tan(math.radians(lens.fov) / 2)  # in pixels

    def near(self, rows: Array, known: packing.Catalogue) -> Array:
        sight = self.poses, self.looks.mesh, known, self.eye, self.planes, self.camera.magnify
        return np.concatenate(in_parallel(lambda part: packing.near_view(rows[part], *sight), len(rows), 16384))

    def choose(self, rows: Array, known: packing.Catalogue, spheres: Array) -> ChosenLevels | None:
        """None if a mesh is not `known`."""
        chosen = np.empty(len(rows), np.int32)
        sight = (self.eye, self.planes, self.camera.layers, self.camera.magnify, self.casters)

        def choose(part: slice) -> tuple[int, Array]:
            counts, own = np.zeros(known.levels * MODES, np.int64), (spheres[part], self.levels, chosen[part])
            return packing.choose(rows[part], self.poses, self.looks, known, *sight, *own, counts), counts

        unknown, counts = zip(*in_parallel(choose, len(rows)))
        return None if any(unknown) else ChosenLevels(chosen, functools.reduce(np.add, counts), counts)

    def pack(self, rows: Array, choice: ChosenLevels, batches: Sequence[Batch], instances: Array) -> Draws:
        chosen = choice.batches
        counts = choice.counts
        ends = choice.counts.cumsum()
        places = list(itertools.accumulate(choice.counts_by_part[:-1], initial=ends - counts))

        def pack(part: slice) -> None:
            own = chosen[part], places[round(part.start * len(places) / max(len(rows), 1))], part.start
            packing.pack(rows[part], self.poses, self.looks, self.eye, self.camera.magnify, *own, instances)

        in_parallel(pack, len(rows))
        draws, used = Draws(), counts.nonzero()[0]
        for n, count, end in zip(used.tolist(), counts[used].tolist(), ends[used].tolist()):
            batch, own = batches[n // MODES], instances[end - count : end]
            if batch.values:
                own = self._with_values(own, batch.values, rows[chosen == n])
            draws.append((batch, n % MODES, own))
        return draws

    def _with_values(self, instances: Array, cls: type, rows: Array) -> Array:
        if not (has := self.world.present(cls)[rows]).all():
            lacking = self.world.ids[rows[has.argmin()]]
            raise EngineError(f"entity {lacking} has no {cls.__name__}, which its material reads")
        columns, start = vars(self.world.columns(cls)), instances.shape[1]
        wider = np.zeros((len(rows), start + MAX_VALUES), np.float32)
        wider[:, :start] = instances
        for name, size in value_fields(cls).items():
            wider[:, start : start + size] = columns[name][rows].reshape(-1, size)
            start += size
        return wider
