"""Wavefront OBJ with MTL. Lines and points are left out."""

import warnings
from dataclasses import replace
from pathlib import Path

import mapbox_earcut
import numpy as np

from engine import math3d
from engine.content.mesh import Mesh, Part, to_linear
from engine.content.mtl import Look, read_libraries, statements
from engine.kernel import Array

Polygon = tuple[int, int, list[list[int]]]  # its line, its smoothing group or 0, and its corners

_LEFT_OUT = {"l": "lines and points", "p": "lines and points", "curv": "curves", "surf": "free-form surfaces"}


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
    looks: dict[str, Look] = {}
    polygons: dict[str, list[Polygon]] = {}
    using, group = "", 0
    left_out: dict[str, int] = {}  # with the first line of each kind
    for number, keyword, rest in statements(path):
        try:
            if keyword in ("v", "vt", "vn"):
                values = [float(word) for word in rest.split()]
                if keyword == "vt":
                    uvs.append([values[0], 1 - (values[1] if len(values) > 1 else 0.0)])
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
                polygons.setdefault(using, []).append((number, group, corners))
            elif keyword == "s":
                group = int(rest) if rest.isdecimal() else int(rest.lower() == "on")
            elif keyword == "usemtl":
                using = rest
            elif keyword == "mtllib":
                looks |= read_libraries(path, rest)
            elif keyword in _LEFT_OUT:
                left_out.setdefault(_LEFT_OUT[keyword], number)
        except (ValueError, IndexError) as error:
            raise ValueError(f"line {number}: {error}") from None
    for what, number in left_out.items():
        warnings.warn(f"{path}: line {number}: {what} are left out", stacklevel=2)
    tables = np.array(points), np.array(uvs), np.array(normals)
    looks = {name.casefold(): look for name, look in looks.items()} | looks
    used = {name: looks.get(name) or looks.get(name.casefold()) for name in polygons}
    for name, look in used.items():
        if name and looks and not look:
            warnings.warn(f"{path}: the material {name!r} is not defined; a plain one is used", stacklevel=2)
    tris = [_triangles(faces, tables) for faces in polygons.values()]
    facings = _normals(np.concatenate([np.zeros((0, 4), np.int64), *tris]), tables)
    each = zip(polygons, tris, np.split(facings, np.cumsum([*map(len, tris)])))
    return Mesh([_part(own, facing, tables, used[name] or Look()) for name, own, facing in each])


def _triangles(polygons: list[Polygon], tables: tuple[Array, ...]) -> Array:
    """For each corner of each triangle: its position, uv, normal and smoothing group."""
    triangles, sizes = [], [len(table) for table in tables]
    for number, group, polygon in polygons:
        if any(index >= size for corner in polygon for index, size in zip(corner, sizes)):
            raise ValueError(f"line {number}: a corner refers to a vertex that is not there")
        corners = np.array([[*corner, group] for corner in polygon])
        triangles.append(corners[triangulate(tables[0][corners[:, 0], :3]).ravel()])
    return np.concatenate(triangles)


def _normals(corners: Array, tables: tuple[Array, ...]) -> Array:
    """Those that are given; else the mean of the faces of one smoothing group round a vertex; else its face's."""
    points = tables[0][corners[:, 0], :3].reshape(-1, 3, 3)
    ahead, behind = (math3d.normalize(np.roll(points, turn, axis=1) - points).reshape(-1, 3) for turn in (-1, 1))
    flat = math3d.normalize(math3d.cross(ahead, behind))
    _, shared = np.unique(corners[:, [0, 3]], axis=0, return_inverse=True)
    sums = np.zeros_like(flat)
    np.add.at(sums, shared.ravel(), flat * math3d.acos(math3d.dot(ahead, behind).clip(-1, 1))[:, None])
    smooth, given = sums[shared.ravel()], tables[2][corners[:, 2]]
    found = np.where(((corners[:, 3] > 0) & (math3d.length(smooth) > 1e-6))[:, None], smooth, flat)
    return np.where(given.any(axis=1, keepdims=True), given, found)


def _part(corners: Array, normals: Array, tables: tuple[Array, ...], look: Look) -> Part:
    points, uvs = tables[0][corners[:, 0]], tables[1][corners[:, 1]]
    painted = points[:, 3:] / (255 if tables[0][:, 3:].max() > 1.001 else 1)
    colors = np.insert(np.where(painted >= 0, painted, look.color), 3, look.alpha, axis=1)
    part = Part.of(points[:, :3], color=colors, normals=normals, uvs=uvs, material=look.material)
    return replace(part, emission=part.emission + to_linear(look.emission))
