"""Every Model in view, with one instanced draw for each mesh and material."""

import functools
import weakref
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.content.library import meshes
from engine.content.materials import materials
from engine.content.mesh import Mesh
from engine.ecs import code, name_of
from engine.kernel import Array
from engine.render import packing
from engine.render.batches import Batch, mirrors_the_sky
from engine.render.gpu import Gpu
from engine.render.layering import DepthLayer
from engine.render.packing import ADDED, SEE_THROUGH, SOLID, WIRE
from engine.render.posed import PosedModels
from engine.render.programs import MAX_VALUES
from engine.render.sight import Draws, Sight, catalogue_of
from engine.render.state import RenderState
from engine.render.view import View
from engine.scene import MaterialOverride, Model
from engine.scene.hierarchy import shown_rows

_OWN_BOUNDS = np.zeros((0, 4))
_WORTH_A_FIRST_PASS = 1000  # models


class _Wardrobe:
    """Meshes on the GPU, as they are or in one `MaterialOverride`."""

    def __init__(self, gpu: Gpu, material: str = "", texture: str = "") -> None:
        self.gpu = gpu
        self.material = materials(material) if material else None
        self.texture = texture
        self.batches: dict[Mesh, Batch] = {}
        self._dressed: weakref.WeakKeyDictionary[Mesh, Mesh] = weakref.WeakKeyDictionary()
        self._instances = np.empty((0, packing.FLOATS), np.float32)
        self.posed = PosedModels(gpu, self.mesh_of)
        self.catalogue(set())

    def mesh_of(self, name: str) -> Mesh:
        return self._dress(meshes(name)) if self.material or self.texture else meshes(name)

    def _dress(self, mesh: Mesh) -> Mesh:
        if mesh not in self._dressed:
            looks = [self.material or part.material for part in mesh.parts]
            looks = [replace(look, diffuse_map=self.texture or look.diffuse_map) for look in looks]
            parts = [replace(part, material=look) for part, look in zip(mesh.parts, looks)]
            self._dressed[mesh] = Mesh(parts, list(map(self._dress, mesh.levels)), mesh.rig)
        return self._dressed[mesh]

    def catalogue(self, names: set[str]) -> None:
        self.names, self._version = names, meshes.version
        known = [self.mesh_of(name) for name in sorted(names, key=code)]
        levels = [level for mesh in known for level in (mesh, *mesh.levels)]
        self.batches = {mesh: self.batches.get(mesh) or Batch(self.gpu, mesh) for mesh in levels}
        self._levels = [self.batches[mesh] for mesh in levels]
        self.reflective = any(mirrors_the_sky(part.material) for mesh in levels for part in mesh.parts)
        self._known = catalogue_of(sorted(map(code, names)), known)

    def collect(self, sight: Sight, rows: Array) -> Draws:
        if self._version != meshes.version:  # a file, or a name within one, may have gone
            used = set(map(name_of, np.unique(sight.looks.mesh[rows]).tolist()))
            self.catalogue(used & self.names | {name for name in self.names & meshes.items.keys() if "#" not in name})
        rows, draws = self.posed.collect(sight.world, sight, rows)
        rows = sight.near(rows, self._known) if len(rows) > _WORTH_A_FIRST_PASS else rows.copy()
        while (choice := sight.choose(rows, self._known, _OWN_BOUNDS)) is None:
            self.catalogue(self.names | set(map(name_of, np.unique(sight.looks.mesh[rows]).tolist())))
        if len(self._instances) < len(rows):
            self._instances = np.empty((2 * len(rows), packing.FLOATS), np.float32)
        return draws + sight.pack(rows, choice, self._levels, self._instances)


class ModelPass:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu, self._plain = gpu, _Wardrobe(gpu)
        self._surfaces: dict[tuple[int, int], _Wardrobe] = {}  # by the codes of a material and a texture

    @property
    def reflective(self) -> bool:
        """Whether any material mirrors the sky."""
        return any(one.reflective or one.posed.reflective for one in (self._plain, *self._surfaces.values()))

    def preload(self, names: set[str]) -> None:
        """Put exactly these meshes on the GPU."""
        self._plain.catalogue(names)

    def warm_ups(self, scene: frozenset[str]) -> list[Callable[[], object]]:
        """Each draws a speck of one kind of material in one way."""
        speck, batches = np.zeros((1, packing.FLOATS + MAX_VALUES), np.float32), self._plain.batches
        unlike = {tuple(part.material for part in mesh.parts): batch for mesh, batch in batches.items()}
        ways = [(batch, mode) for batch in unlike.values() for mode in (SOLID, SEE_THROUGH, ADDED)]
        if batches:
            ways.append((min(batches.values(), key=lambda batch: len(batch.mesh.triangles)), WIRE))
        animated = [name for name in self._plain.names if meshes(name).clips]
        return [
            *(functools.partial(batch.draw, speck, mode, scene) for batch, mode in ways),
            *(functools.partial(self._plain.posed.warm, name, scene) for name in animated),
        ]

    def collect(
        self, state: RenderState, view: View, planes: Array, casters: bool = False, numbered: bool = False
    ) -> Draws:
        """The instances within `planes`, which hold until the next call. If `numbered`, each glow is 1 + its row."""
        world = state.world
        sight = Sight(state, view, planes, casters)
        if numbered:
            sight.looks = sight.looks._replace(glow=np.arange(1.0, world._top + 1))
        rows = shown_rows(state.world, Model)
        if not len(world.rows(MaterialOverride)):
            return self._plain.collect(sight, rows)
        surface = world.columns(MaterialOverride)
        dressed = world.present(MaterialOverride)[rows]
        materials_worn, textures_worn = surface.material[rows] * dressed, surface.texture[rows] * dressed
        draws = Draws()
        for material, texture in {(0, 0), *zip(materials_worn[dressed].tolist(), textures_worn[dressed].tolist())}:
            these = rows[(materials_worn == material) & (textures_worn == texture)]
            these.flags.writeable = False  # as the world's own are, or each kernel would be compiled twice
            draws += self._wardrobe(material, texture).collect(sight, these)
        return draws

    def _wardrobe(self, material: int, texture: int) -> _Wardrobe:
        if not (material or texture):
            return self._plain
        known = self._surfaces.get((material, texture))
        if not known or (material and known.material is not materials(name_of(material))):
            known = self._surfaces[material, texture] = _Wardrobe(self.gpu, name_of(material), name_of(texture))
        return known

    def draw_solid(self, draws: Draws, scene: frozenset[str] | None) -> None:
        # Small things first: they tend to stand in front of the ground, whose hidden pixels then cost little.
        for batch, mode, instances in sorted(draws, key=lambda draw: draw[0].mesh.bounds[1]):
            if mode < WIRE:
                batch.draw(instances, mode, scene, glass=False)

    def draw_wires(self, draws: Draws, scene: frozenset[str]) -> None:
        for batch, mode, instances in draws:
            if mode == WIRE:
                batch.draw(instances, mode, scene)

    def layers(self, draws: Draws, scene: frozenset[str]) -> list[DepthLayer]:
        """Models that are faded or only add light, and the see-through parts of the others."""
        found = []
        for batch, mode, instances in draws:
            if mode > WIRE or (mode < WIRE and batch.has_glass):
                draw = functools.partial(batch.draw, mode=mode, scene=scene, glass=mode < WIRE or None)
                (centre, radius), spheres = batch.mesh.bounds, np.empty((len(instances), 4))
                mirrored = packing.spheres_of(instances, tuple(centre.tolist()), float(radius), spheres)
                if 0 < mirrored < len(instances):
                    flipped = instances[:, 8:11].prod(axis=1) < 0
                    groups = [(instances[these], spheres[these]) for these in (~flipped, flipped)]
                else:
                    groups = [(instances, spheres)]
                found += [DepthLayer(draw, own, at[:, :3], at[:, 3], mode == ADDED) for own, at in groups]
        return found
