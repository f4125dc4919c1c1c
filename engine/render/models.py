"""Every Model in view, with one instanced draw for each mesh and material."""

import copy
import functools
import sys
import weakref
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from engine.content.library import meshes
from engine.content.materials import materials
from engine.content.mesh import LiveMesh, Mesh
from engine.ecs import code, name_of
from engine.kernel import Array
from engine.render import packing
from engine.render.batches import GLASS, ON_SCENE, OPAQUE, Batch, LiveBatch, look_in, mirrors_the_sky
from engine.render.gpu import Gpu
from engine.render.layering import DepthLayer
from engine.render.packing import ADDED, SEE_THROUGH, SOLID, WIRE
from engine.render.programs import MAX_VALUES
from engine.render.scatters import Scatters
from engine.render.sight import Draws, Sight, catalogue_of
from engine.render.state import RenderState
from engine.render.view import View
from engine.scene import MaterialOverride, Model, Scattering
from engine.scene.hierarchy import shown_rows, skews

if TYPE_CHECKING:
    from engine.render.posed import PosedModels

_MIXERS = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D
_OWN_BOUNDS = np.zeros((0, 4))
_WORTH_A_FIRST_PASS = 1000  # models


class _Wardrobe:
    """Meshes on the GPU. One in a `MaterialOverride` goes by a code of its own, made from the three names' codes."""

    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self.batches: dict[Mesh, Batch] = {}
        self._outfits: dict[int, tuple[int, int, int]] = {}
        self._dressed: weakref.WeakKeyDictionary[Mesh, dict[tuple[int, int], tuple[object, Mesh]]]
        self._dressed = weakref.WeakKeyDictionary()
        self._instances = np.empty((0, packing.FLOATS), np.float32)
        self._posed: PosedModels | None = None
        self.catalogue(set())

    @property
    def posed(self) -> "PosedModels":
        if self._posed is None:
            from engine.render.posed import PosedModels  # late, since it brings all of `engine.animation`

            self._posed = PosedModels(self.gpu, self.mesh_of)
        return self._posed

    @property
    def reflective(self) -> bool:
        return self._still_ones_reflect or bool(self._posed and self._posed.reflective)

    def mesh_of(self, number: int) -> Mesh:
        own, material, texture = self._outfits.get(number, (number, 0, 0))
        mesh = meshes(name_of(own))
        return self._dress(mesh, material, texture) if material or texture else mesh

    def _dress(self, mesh: Mesh, material: int, texture: int) -> Mesh:
        worn, known = materials(name_of(material)) if material else None, self._dressed.setdefault(mesh, {})
        if (material, texture) not in known or known[material, texture][0] is not worn:
            looks = [worn or part.material for part in mesh.parts]
            looks = [replace(look, diffuse_map=name_of(texture) or look.diffuse_map) for look in looks]
            parts = [replace(part, material=look) for part, look in zip(mesh.parts, looks)]
            dressed = copy.copy(mesh) if isinstance(mesh, LiveMesh) else Mesh(parts, rig=mesh.rig)
            dressed.parts = parts if isinstance(mesh, LiveMesh) else dressed.parts  # which shares its arrays
            dressed.levels = [self._dress(level, material, texture) for level in mesh.levels]
            known[material, texture] = worn, dressed
        return known[material, texture][1]

    def dress_up(self, sight: Sight) -> None:
        """Put each outfit's code in place of its mesh's."""
        world, own = sight.world, sight.world.columns(MaterialOverride)
        rows, codes = world.rows(MaterialOverride, Model), sight.looks.mesh[: world._top].copy()
        outfits = np.column_stack([codes[rows], own.material[rows], own.texture[rows]])
        codes[rows] += outfits[:, 1] * _MIXERS[0] + outfits[:, 2] * _MIXERS[1]
        numbers, firsts = np.unique(codes[rows], return_index=True)
        for n in (n for n, number in enumerate(numbers.tolist()) if number not in self._outfits):
            self._outfits[numbers.item(n)] = tuple(outfits[firsts[n]].tolist())
        sight.looks = sight.looks._replace(mesh=codes)

    def catalogue(self, codes: set[int]) -> None:
        self.codes, self._version = codes, (meshes.version, materials.version)
        known = [self.mesh_of(number) for number in sorted(codes)]
        levels = [level for mesh in known for level in (mesh, *mesh.levels)]
        self.batches = {mesh: self.batches.get(mesh) or self._batch(mesh) for mesh in levels}
        self._levels = [self.batches[mesh] for mesh in levels]
        self._live = [(n, batch) for n, mesh in enumerate(known) if isinstance(batch := self.batches[mesh], LiveBatch)]
        self._still_ones_reflect = any(mirrors_the_sky(part.material) for mesh in levels for part in mesh.parts)
        self.has_mirrors = any("MIRRORS" in batch.needs for batch in self._levels)
        self._known = catalogue_of(sorted(codes), known)

    def _batch(self, mesh: Mesh) -> Batch:
        if not isinstance(mesh, LiveMesh):
            return Batch(self.gpu, mesh)
        vars(mesh).pop("bounds", None)
        return LiveBatch(self.gpu, mesh)

    def collect(self, sight: Sight, rows: Array) -> Draws:
        if self._version != (meshes.version, materials.version):  # a file, or a name within one, may have gone
            loaded = {code(name) for name in meshes.items if "#" not in name}
            self.catalogue(self.codes & (loaded | set(np.unique(sight.looks.mesh[rows]).tolist())))
        for n, batch in self._live:
            if batch.follow(part := batch.mesh.parts[0]):
                low, high = part.positions.min(axis=0), part.positions.max(axis=0)
                batch.mesh.bounds = (low + high) / 2, float(np.linalg.norm(high - low)) / 2 + part.material.reach
                self._known.spheres[n] = *batch.mesh.bounds[0], batch.mesh.bounds[1]
        draws: Draws = []
        if "engine.animation" in sys.modules or len(skews(sight.world)[0]):  # or else nothing can be posed
            rows, draws = self.posed.collect(sight.world, sight, rows)
        rows = sight.near(rows, self._known) if len(rows) > _WORTH_A_FIRST_PASS else rows.copy()
        while (choice := sight.choose(rows, self._known, _OWN_BOUNDS)) is None:
            self.catalogue(self.codes | set(sight.looks.mesh[rows].tolist()))
        if len(self._instances) < len(rows):
            self._instances = np.empty((2 * len(rows), packing.FLOATS), np.float32)
        return draws + sight.pack(rows, choice, self._levels, self._instances)


class ModelPass:
    def __init__(self, gpu: Gpu, scatter_share: float = 1.0) -> None:
        self.gpu, self._plain = gpu, _Wardrobe(gpu)
        self._scatter_share = scatter_share
        self._scatters: Scatters | None = None

    @property
    def reflective(self) -> bool:
        """Whether any material mirrors the sky."""
        return self._plain.reflective or bool(self._scatters and self._scatters.reflective)

    @property
    def has_mirrors(self) -> bool:
        return self._plain.has_mirrors

    def preload(self, names: set[str]) -> None:
        """Put exactly these meshes on the GPU."""
        self._plain.catalogue(set(map(code, names)))

    def warm_ups(self, scenes: list[frozenset[str]]) -> list[Callable[[], object]]:
        """Each loads pictures, or draws a speck of one kind of material in one way. The likeliest come first."""
        speck, batches = np.zeros((1, packing.FLOATS + MAX_VALUES), np.float32), self._plain.batches.values()
        unlike = {batch.manner: batch for batch in batches}.values()
        animated = [number for number in self._plain.codes if self._plain.mesh_of(number).clips]

        def draws(these: Iterable[Batch], mode: int) -> list[Callable[[], object]]:
            return [functools.partial(batch.draw, speck, mode, scene) for batch in these for scene in scenes]

        return [
            *draws(unlike, SOLID),
            *(functools.partial(batch.load_pictures, scenes[0]) for batch in batches if batch.has_pictures),
            *(functools.partial(self._plain.posed.warm, number, scene) for number in animated for scene in scenes),
            *draws(unlike, ADDED),
            *draws(unlike, SEE_THROUGH),
            *draws(sorted(batches, key=lambda batch: sum(len(part.faces) for part in batch.mesh.parts))[:1], WIRE),
        ]

    def collect(
        self, state: RenderState, view: View, planes: Array, casters: bool = False, numbered: bool = False
    ) -> Draws:
        """The instances within `planes`, which hold until the next call. If `numbered`, each glow is 1 + its row."""
        world = state.world
        sight = Sight(state, view, planes, casters)
        if numbered:
            sight.looks = sight.looks._replace(glow=np.arange(1.0, world._top + 1))
        draws = self.collect_rows(sight, shown_rows(state.world, Model))
        if len(world.rows(Scattering)) and not numbered:
            self._scatters = self._scatters or Scatters(self.gpu, self._scatter_share)
            draws += self._scatters.collect(sight, is_main=view.index >= 0)
        return draws

    def collect_rows(self, sight: Sight, rows: Array) -> Draws:
        if len(sight.world.rows(MaterialOverride)):
            self._plain.dress_up(sight)
        return self._plain.collect(sight, rows)

    def draw_solid(self, draws: Draws, scene: frozenset[str] | None) -> None:
        # Small things first: they tend to stand in front of the ground, whose hidden pixels then cost little.
        for batch, mode, instances in sorted(draws, key=lambda draw: draw[0].mesh.bounds[1]):
            if mode < WIRE:
                batch.draw(instances, mode, scene, OPAQUE)

    def on_scene(self, draws: Draws, scene: frozenset[str]) -> Draws:
        """Those that read what is behind them: decals, and then such as water."""
        found = [draw for draw in draws if ON_SCENE in draw[0].layers and draw[1] != WIRE]
        found = [
            draw for draw in found if any(look_in(part.material, scene) != "hidden" for part in draw[0].mesh.parts)
        ]
        return sorted(found, key=lambda draw: not draw[0].mesh.parts[0].material.projected)

    def draw_wires(self, draws: Draws, scene: frozenset[str]) -> None:
        for batch, mode, instances in draws:
            if mode == WIRE:
                batch.draw(instances, mode, scene)

    def layers(self, draws: Draws, scene: frozenset[str]) -> list[DepthLayer]:
        """Models that are faded or only add light, and the see-through parts of the others."""
        found = []
        for batch, mode, instances in draws:
            if mode > WIRE or (mode < WIRE and GLASS in batch.layers):
                draw = functools.partial(batch.draw, mode=mode, scene=scene, layer=GLASS if mode < WIRE else None)
                (centre, radius), spheres = batch.mesh.bounds, np.empty((len(instances), 4))
                mirrored = packing.spheres_of(instances, tuple(centre.tolist()), float(radius), spheres)
                if 0 < mirrored < len(instances):
                    flipped = instances[:, 8:11].prod(axis=1) < 0
                    groups = [(instances[these], spheres[these]) for these in (~flipped, flipped)]
                else:
                    groups = [(instances, spheres)]
                found += [DepthLayer(draw, own, at[:, :3], at[:, 3], mode == ADDED) for own, at in groups]
        return found
