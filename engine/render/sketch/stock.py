"""Puts meshes, pictures and skies into the tables from which sketches are drawn."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from engine.content import ground
from engine.content.images import array_of, as_stored, images
from engine.content.materials import Material, Sampler
from engine.content.mesh import LiveMesh, Mesh, Part, to_linear, to_srgb
from engine.content.rig import Skin
from engine.kernel import Array, lanes
from engine.render.sketch import tables
from engine.render.sketch.tables import Shelves, StockedMesh, Table

_SPARE_BYTES = 16 << 20
_GLASS_CLEARNESS = 0.7
_WRAPS = {"clamp": tables.CLAMP, "repeat": tables.REPEAT, "mirror": tables.MIRROR}
_CARD = Part.of(
    [(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)],
    [(0, 1, 2), (0, 2, 3)],
    normals=[(0, 0, 1)] * 4,
    uvs=[(0, 1), (1, 1), (1, 0), (0, 0)],
)


class Stock:
    """Each thing is put in when it is first drawn, and one that can change in place is put in for each pass."""

    _first_size: int  # after the first pass
    _version: int

    def __init__(self) -> None:
        self._empty()

    def begin_pass(self) -> None:
        """What has gone out of use is dropped by starting afresh, whenever the whole has doubled."""
        size = sum(table.count * table.array.strides[0] for table in self._tables)
        self._first_size = self._first_size or size
        if size > 2 * self._first_size + _SPARE_BYTES or self._version != images.version:
            self._empty()
        self._for_this_pass.clear()

    def shelves(self) -> Shelves:
        *others, texels = (table.array for table in self._tables)
        return Shelves(*others, texels.view(np.int32).reshape(-1))  # type: ignore[call-arg]

    def mesh(self, mesh: Mesh, *, is_posed: bool) -> StockedMesh:
        key = mesh, is_posed
        return self._kept.get(key) or self._for_this_pass.get(key) or self._add_mesh(mesh, is_posed=is_posed)

    def _add_mesh(self, mesh: Mesh, *, is_posed: bool) -> StockedMesh:
        shown = [part for part in mesh.parts if _is_shown(part.material)]
        rows = [self._part(part, is_posed=is_posed) for part in shown]
        first, (x, y, z) = self.parts.add(np.reshape(rows, (-1, tables.PART_WIDTH))), mesh.bounds[0].tolist()
        added, is_live = StockedMesh(first, len(rows), (x, y, z)), any(_is_live(part.material) for part in shown)
        self._keep((mesh, is_posed), added, is_live=is_live or isinstance(mesh, LiveMesh))
        return added

    def card(self, image: str | Image.Image, *, is_cutout: bool, pixelated: bool) -> int:
        """The number of the part for a sprite."""
        if found := self._find(key := (image if isinstance(image, str) else id(image), is_cutout, pixelated)):
            return int(found[0])
        material = Material(
            diffuse_map=image,
            samplers={"diffuse_map": Sampler(("clamp", "clamp"), pixelated)},
            two_sided=True,
            unlit=True,
            blend=not is_cutout,
            cutoff=0.5 if is_cutout else 0.0,
        )
        number = self.parts.add([self._part(replace(_CARD, material=material), is_posed=False)])
        self._keep(key, (number, image), is_live=_is_live(material))
        return number

    def sky(self, looks: Hashable, draw: Callable[[], Array]) -> int:
        """The number of a picture with a cube map's faces, one below another. `draw` gives their linear light."""
        if (found := self._kept.get(looks)) is None:
            faces = draw()
            light = faces.reshape(-1, *faces.shape[2:]).astype(np.float32).clip(0, 1)
            texels = to_srgb(light) * 255 + 0.5
            first = self._texels.add(texels.reshape(-1, 4))
            row = tables.CLAMP, tables.CLAMP, 0, faces.shape[2] * len(light), faces.shape[2], len(light), first
            found = self._kept[looks] = self._levels.add([row])
        return int(found)

    def _empty(self) -> None:
        self._points, self._skins = Table(tables.POINT_WIDTH, np.float32), Table(8, np.float32)
        self._vertices = Table(tables.VERTEX_WIDTH, np.float32)
        self._faces, self.parts = Table(tables.FACE_WIDTH, np.int32), Table(tables.PART_WIDTH, np.int32)
        self._levels, self._texels = Table(tables.LEVEL_WIDTH, np.int32), Table(4, np.uint8)
        self._tables = self._points, self._skins, self._vertices, self._faces, self.parts, self._levels, self._texels
        self._kept: dict[Hashable, Any] = {}  # if a key has an id, its value holds the object
        self._for_this_pass: dict[Hashable, Any] = {}
        self._first_size, self._version = 0, images.version

    def _find(self, key: Hashable) -> Any:
        return self._kept.get(key) or self._for_this_pass.get(key)

    def _keep(self, key: Hashable, value: object, *, is_live: bool) -> None:
        (self._for_this_pass if is_live else self._kept)[key] = value

    def _part(self, part: Part, *, is_posed: bool) -> list[int]:
        """Its row. Corners that are in the same place become one point, which is then placed only once."""
        material, columns = part.material, [part.positions]
        if is_posed:
            skin = part.skin or Skin.rigid(part.positions, part.normals)
            columns = [skin.positions, skin.joints[:, :4], skin.weights[:, :4] / skin.weights[:, :4].sum(1)[:, None]]
        points = np.ascontiguousarray(np.hstack(columns), np.float32)
        _, firsts, twins = np.unique(points.view(f"V{points.strides[0]}"), return_index=True, return_inverse=True)

        sampler = material.sampler("diffuse_map")
        uvs = part.second_uvs if sampler.second_uvs and part.second_uvs is not None else part.uvs
        moving = np.reshape(sampler.transform, (3, 2))
        uvs, alphas = uvs @ moving[:2] + moving[2], part.colors[:, 3:] * (1 - _GLASS_CLEARNESS * material.transmission)
        colors = part.colors[:, :3]
        if material.shader == ground.SHADER:
            colors = colors * to_linear(ground.plain_colors(material, part.normals, part.uvs))
        first_vertex = self._vertices.add(np.hstack([colors, alphas, part.emission, uvs]))
        traits = {
            tables.TWO_SIDED: material.two_sided,
            tables.UNLIT: material.unlit,
            tables.SHEER: material.blend or material.transmission,
            tables.EMITS: part.emission.any(),
        }
        points = points[np.resize(firsts, len(firsts) + -len(firsts) % lanes.COUNT)]
        faces = np.hstack([twins.ravel()[part.faces], first_vertex + part.faces])
        faces = np.pad(faces, ((0, -len(faces) % lanes.COUNT), (0, 0)))
        return [
            self._picture(material, "diffuse_map"),
            self._picture(material, "emission_map"),
            sum(trait for trait, has in traits.items() if has),
            round(material.cutoff * tables.CUTOFF_STEPS),
            self._points.add(points[:, :3]),
            len(points),
            self._skins.add(points[:, 3:]) if is_posed else 0,
            self._faces.add(faces),
            len(faces),
        ]

    def _picture(self, material: Material, name: str) -> int:
        if not getattr(material, name):
            return -1
        has_holes = bool(material.blend or material.cutoff) and name == "diffuse_map"
        return self.picture(as_stored(getattr(material, name)), material.sampler(name), has_holes=has_holes)

    def picture(self, image: Image.Image, sampler: Sampler, *, has_holes: bool) -> int:
        """The number of its row of `levels`."""
        if found := self._find(key := (id(image), sampler.wrap, sampler.pixelated, has_holes)):
            return int(found[0])
        array = array_of(image)
        whole = (image if array is None else Image.fromarray(array)).convert("RGBA")
        sizes = [whole if has_holes else Image.frombytes("RGBX", whole.size, whole.tobytes())]  # alpha weighs no colour
        while not sampler.pixelated and sizes[-1].size != (1, 1):
            sizes.append(sizes[-1].reduce(2))
        wraps = [_WRAPS[wrap] for wrap in sampler.wrap]
        firsts = [self._texels.add(np.frombuffer(one.tobytes(), np.uint8).reshape(-1, 4)) for one in sizes]
        rows = [
            (*wraps, len(sizes) - 1 - n, one.width * one.height, *one.size, firsts[n]) for n, one in enumerate(sizes)
        ]
        number = self._levels.add(rows)
        self._keep(key, (number, image), is_live=array is not None)
        return number


def _is_shown(material: Material) -> bool:
    """What is unlit and has a shader owes all its looks to that."""
    return not (material.projected or (material.unlit and material.shader) or material.on_low == "hidden")


def _is_live(material: Material) -> bool:
    return any(array_of(as_stored(one)) is not None for one in (material.diffuse_map, material.emission_map) if one)
