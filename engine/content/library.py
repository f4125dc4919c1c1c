"""Models by name or path."""

import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from engine.content.assets import AssetCache, find
from engine.content.files import StrPath, reading
from engine.content.gltf import read_gltf
from engine.content.mesh import Mesh
from engine.content.obj import read_obj
from engine.content.plg import read_plg
from engine.content.shapes import SHAPES
from engine.errors import EngineError


def load_mesh(path: StrPath, palette: ArrayLike | None = None) -> Mesh:
    """Read a glTF, GLB, OBJ or PLG file, or make a built-in shape.

    `ship.lod1.glb`, `ship.lod2.glb` and so on beside `ship.glb` become its levels of detail.
    `palette` is 256 RGB colours from 0 to 255, for a PLG file.
    """
    if isinstance(path, str) and path in SHAPES:
        return SHAPES[path]()
    file = find(path)
    mesh = _read(file, palette)
    siblings = (file.with_suffix(f".lod{level}{file.suffix}") for level in itertools.count(1))
    mesh.levels = [_read(sibling, palette) for sibling in itertools.takewhile(Path.is_file, siblings)]
    return mesh


def _read(path: Path, palette: ArrayLike | None) -> Mesh:
    readers: dict[str, Callable[[Path], Mesh]] = {
        ".gltf": read_gltf, ".glb": read_gltf, ".obj": read_obj, ".plg": partial(read_plg, palette=palette)
    }  # fmt: skip
    if path.suffix.lower() not in readers:
        raise EngineError(f"{path}: a model must be one of {', '.join(readers)}")
    with reading(path, "a model"), np.errstate(all="ignore"):
        if not path.stat().st_size:
            raise ValueError("it is empty")
        mesh = readers[path.suffix.lower()](path)
        if not mesh.parts:
            raise ValueError("it holds no triangles")
        if not np.isfinite(mesh.triangles).all():
            raise ValueError("a vertex is not a finite number")
    return mesh


meshes = AssetCache("model", load_mesh, SHAPES)


def register_mesh(name: str, mesh: Mesh) -> str:
    """Let `Model(name)` draw a mesh made by the program, in place of any before it. Returns the name."""
    return meshes.put(name, mesh)
