"""Wavefront OBJ with MTL. Lines and points are passed over."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import mapbox_earcut
import numpy as np

from engine.content.assets import art_of
from engine.content.files import read_bytes
from engine.content.images import decode_image
from engine.content.mesh import Material, Mesh, Part, to_linear
from engine.errors import EngineError
from engine.kernel import Array

MAX_BYTES = 64 << 20
_MAPS = {
    "map_kd": "diffuse_map", "map_ks": "specular_map", "map_ke": "emission_map", "norm": "normal_map",
    "map_refl": "reflection_map",
}  # fmt: skip
_MAP_OPTIONS = re.compile(r"^(-[a-z]+(\s+(on|off|[rgbmlz]|[-+.\d]+))+\s+)*", re.IGNORECASE)


@dataclass
class _Look:
    color: list[float] = field(default_factory=lambda: [0.8, 0.8, 0.8])
    emission: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    alpha: float = 1.0
    material: dict[str, Any] = field(default_factory=dict)


def _statements(path: Path) -> Iterator[tuple[int, str, str]]:
    """Line number, keyword and the rest. Comments and names come in any encoding; the numbers are ASCII."""
    text = read_bytes(path, MAX_BYTES).decode("utf-8-sig", "replace")
    if "\0" in text.rstrip("\0"):
        raise ValueError("it is not UTF-8 text")
    carried = ""
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        line = carried + re.sub(r"(^|\s)#.*", "", line).strip()
        carried = line[:-1] + " " if line.endswith("\\") else ""
        if line and not carried:
            keyword, *rest = line.split(None, 1)
            yield number, keyword.lower(), "".join(rest)


def _number(word: str) -> float:
    if not abs(number := float(word)) < 1e9:
        raise ValueError(f"{word!r} is not a number under a billion")
    return number


def _read_mtl(path: Path) -> dict[str, _Look]:
    looks: dict[str, _Look] = {}
    look = _Look()
    for number, keyword, rest in _statements(path):
        try:
            if keyword == "newmtl":
                look = looks[rest] = _Look()
            elif keyword in ("kd", "ke", "ks"):
                color = ([_number(word) for word in rest.split()] * 3)[:3]
                if keyword == "ks":
                    look.material["specular"] = max(color)
                else:
                    setattr(look, "color" if keyword == "kd" else "emission", np.reshape(color, 3).tolist())
            elif keyword == "ns":
                look.material["shininess"] = max(_number(rest), 4.0)
            elif keyword == "d":
                look.alpha = _number(rest.split()[-1])
            elif keyword in _MAPS:
                image = art_of(path, _MAP_OPTIONS.sub("", rest).strip('"'))
                look.material[_MAPS[keyword]] = decode_image(read_bytes(image), image)
        except (ValueError, IndexError) as error:
            warnings.warn(f"{path}: line {number} is left out: {error}", stacklevel=2)
    return looks


def _read_libraries(path: Path, names: str) -> dict[str, _Look]:
    """One line may name several libraries, and a name may hold spaces."""
    looks: dict[str, _Look] = {}
    for name in re.split(r"(?<=\.mtl)\s+", names.replace('"', ""), flags=re.IGNORECASE):
        try:
            looks |= _read_mtl(art_of(path, name))
        except EngineError as error:
            warnings.warn(f"{error}; plain materials are used", stacklevel=2)
    return looks


def triangulate(polygon: Array) -> Array:
    """Corner numbers (n, 3) that cover a flat polygon, concave or not, and face the same way."""
    if len(polygon) == 3:
        return np.array([(0, 1, 2)])
    centred = polygon - polygon.mean(axis=0)
    normal = np.cross(centred, np.roll(centred, -1, axis=0)).sum(axis=0)
    flat = np.delete(centred, np.abs(normal).argmax(), axis=1)
    faces = mapbox_earcut.triangulate_float64(np.ascontiguousarray(flat), np.array([len(flat)], np.uint32))
    faces = faces.reshape(-1, 3).astype(np.int64)
    a, b, c = (polygon[corner] for corner in faces.T)
    return faces[:, ::-1] if np.cross(b - a, c - a).sum(axis=0) @ normal < 0 else faces


def _corner(word: str, counts: tuple[int, int, int]) -> list[int]:
    """Position, uv and normal, counted from 1, with 0 for none. A negative index counts from the end so far."""
    corner = [int(text or 0) for text in (word + "//").split("/")[:3]]
    if corner[0] == 0 or any(-index >= count for index, count in zip(corner, counts)):
        raise ValueError(f"the corner {word!r} refers to nothing")
    return [index + count if index < 0 else index for index, count in zip(corner, counts)]


def read_obj(path: Path) -> Mesh:
    points, uvs, normals = [[0.0] * 6], [[0.0] * 2], [[0.0] * 3]  # index 0 stands for none
    looks: dict[str, _Look] = {}
    polygons: dict[str, list[tuple[int, list[list[int]]]]] = {}
    using = ""
    for number, keyword, rest in _statements(path):
        try:
            if keyword in ("v", "vt", "vn"):
                values = [float(word) for word in rest.split()]
                if keyword == "vt":
                    uvs.append([values[0], 1 - [*values, 0.0][1]])
                elif len(values) < 3:
                    raise ValueError("it needs three numbers")
                elif keyword == "vn":
                    normals.append(values[:3])
                else:
                    points.append(values[:6] if len(values) >= 6 else [*values[:3], -1, -1, -1])
            elif keyword == "f":
                corners = [_corner(word, (len(points), len(uvs), len(normals))) for word in rest.split()]
                if len(corners) < 3:
                    raise ValueError("a face needs three corners")
                polygons.setdefault(using, []).append((number, corners))
            elif keyword == "usemtl":
                using = rest
            elif keyword == "mtllib":
                looks |= _read_libraries(path, rest)
            elif keyword == "surf":
                warnings.warn(f"{path}: line {number}: free-form surfaces are left out", stacklevel=2)
        except (ValueError, IndexError) as error:
            raise ValueError(f"line {number}: {error}") from None
    tables = np.array(points), np.array(uvs), np.array(normals)
    looks = {name.casefold(): look for name, look in looks.items()} | looks
    used = {name: looks.get(name) or looks.get(name.casefold()) for name in polygons}
    for name in (name for name, look in used.items() if name and looks and not look):
        warnings.warn(f"{path}: the material {name!r} is not defined; a plain one is used", stacklevel=2)
    return Mesh([_part(faces, tables, used[name] or _Look()) for name, faces in polygons.items()])


def _part(polygons: list[tuple[int, list[list[int]]]], tables: tuple[Array, ...], look: _Look) -> Part:
    triangles, sizes = [], [len(table) for table in tables]
    for number, polygon in polygons:
        if any(index >= size for corner in polygon for index, size in zip(corner, sizes)):
            raise ValueError(f"line {number}: a corner refers to a vertex that is not there")
        corners = np.array(polygon)
        triangles.append(corners[triangulate(tables[0][corners[:, 0], :3]).ravel()])
    points, uvs, normals = (table[index] for table, index in zip(tables, np.concatenate(triangles).T))
    painted = points[:, 3:] / (255 if tables[0][:, 3:].max() > 1.001 else 1)
    colors = np.where(painted >= 0, painted, 1.0 if "diffuse_map" in look.material else look.color)
    material = Material(**look.material, blend=look.alpha < 1, two_sided=True)  # OBJ has no rule on winding
    part = Part.of(points[:, :3], color=np.insert(colors, 3, look.alpha, axis=1), uvs=uvs, material=material)
    emission = 1.0 if material.emission_map and not any(look.emission) else to_linear(look.emission)
    given = np.linalg.norm(normals, axis=1, keepdims=True)
    smooth = np.where(given > 0, normals / np.maximum(given, 1e-12), part.normals)
    return replace(part, normals=smooth, emission=part.emission + emission)
