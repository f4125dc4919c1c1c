"""Models by name or path."""

import itertools
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from engine.content.assets import AssetCache, find
from engine.content.files import StrPath, naming, read_bytes, reading
from engine.content.fitting import Fit, split_fit
from engine.content.mesh import Mesh, per_mesh
from engine.content.rig import Rig
from engine.content.shapes import SHAPES
from engine.content.tree import NodeTree
from engine.ecs.assets import Assets
from engine.errors import EngineError

T = TypeVar("T")
WITH_NODES = (".gltf", ".glb", ".fbx")


def load_mesh(path: StrPath, palette: ArrayLike | None = None) -> Mesh:
    """Read a glTF, GLB, FBX, OBJ, PLG or terrain file, or make a built-in shape.

    `ship.lod1.glb`, `ship.lod2.glb` and so on beside `ship.glb` become its levels of detail.
    `pack.glb#Tree` is just the mesh or node of that name. `palette` is 256 RGB colours from 0 to 255, for a PLG file.
    """
    if isinstance(path, str) and (shape := split_fit(path))[0] in SHAPES:
        return Fit.read(shape[1]).on_mesh(SHAPES[shape[0]]()) if shape[1] else SHAPES[path]()
    if isinstance(path, str) and (piece := split_name(path)):
        return trees(piece[0]).piece(piece[1])
    name, settings = split_fit(os.fspath(path))
    return _load(find(name), settings, palette)


def _load(file: Path, settings: str = "", palette: ArrayLike | None = None) -> Mesh:
    mesh = _read(file, palette, settings)
    siblings = (file.with_suffix(f".lod{level}{file.suffix}") for level in itertools.count(1))
    for sibling in itertools.takewhile(Path.is_file, siblings):
        level = _read(sibling, palette, settings, is_level=True)
        with naming(sibling):
            _add_level(mesh, level)
    return mesh


def split_name(name: str) -> tuple[str, str] | None:
    """The glTF file and the thing within it, if the name is like "pack.glb#Tree"."""
    marks = [
        n for n, letter in enumerate(name) if letter == "#" and split_fit(name[:n])[0].lower().endswith(WITH_NODES)
    ]
    return (name[: marks[0]], name[marks[0] + 1 :]) if marks else None


def _add_level(mesh: Mesh, level: Mesh) -> None:
    """The level's bones join the model's own, so that one pose serves both."""
    own, other = mesh.rig, level.rig
    if own and (own.skeleton.clips or any(part.skin and part.skin.weights[:, 1].any() for part in mesh.parts)):
        if not other:
            raise EngineError("a level of detail of an animated model needs that model's skeleton")
        nodes = [own.skeleton.node(other.skeleton.names[node]) for node in other.bone_nodes.tolist()]
        binds = np.concatenate([own.inverse_binds, other.inverse_binds])
        mesh.rig, parts = Rig(own.skeleton, np.concatenate([own.bone_nodes, nodes]), binds), []
        for part in level.parts:
            assert part.skin
            same_targets = other.skeleton.target_names == own.skeleton.target_names
            moves = part.skin.moves if same_targets else part.skin.moves[:, :0]
            parts.append(
                replace(part, skin=replace(part.skin, joints=part.skin.joints + len(own.bone_nodes), moves=moves))
            )
        level = Mesh(parts, rig=mesh.rig)
    else:
        mesh.rig = None
    mesh.levels.append(level)


def _read_tree(path: Path, settings: str = "", *, is_level: bool = False) -> NodeTree:
    from engine.content.fbx import converted
    from engine.content.gltf.nodes import read_gltf

    if path.suffix.lower() not in WITH_NODES:
        raise EngineError(f"{path}: a scene or a clip must be in a {' or '.join(WITH_NODES)} file")
    with reading(path, "a model"), np.errstate(all="ignore"):
        if not path.stat().st_size:
            raise ValueError("it is empty")
        data = converted(path).read_bytes() if path.suffix.lower() == ".fbx" else read_bytes(path)
        tree = read_gltf(path, data, Fit.read(settings).scene)
        if not all(np.isfinite(part.positions).all() for node in tree.nodes for part in node.parts):
            raise ValueError("a vertex is not a finite number")
    with naming(path):
        return Fit.read(settings).on_tree(tree, is_level=is_level) if settings else tree


def _read(path: Path, palette: ArrayLike | None, settings: str, *, is_level: bool = False) -> Mesh:
    from engine.content.obj import read_obj
    from engine.content.plg import read_plg
    from engine.content.terrain_files import SUFFIX, read_terrain

    readers: dict[str, Callable[[Path], Mesh]]
    readers = dict.fromkeys(WITH_NODES, lambda file: _read_tree(file, settings, is_level=is_level).whole())
    readers |= {".obj": read_obj, ".plg": partial(read_plg, palette=palette), SUFFIX: read_terrain}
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
    with naming(path):
        return Fit.read(settings).on_mesh(mesh) if settings and path.suffix.lower() not in WITH_NODES else mesh


@per_mesh
def _fits_of(mesh: Mesh) -> dict[str, Mesh]:
    return {}


class _Fitted(AssetCache[T]):
    """Of files whose names may end in the settings that `fitted` writes."""

    def split(self, name: str) -> tuple[str, str]:
        return split_fit(name)


class _Meshes(_Fitted[Mesh]):
    def __call__(self, name: str, assets: Assets | None = None) -> Mesh:
        if "#" in name and name not in self.registered and (piece := split_name(name)):
            return trees(piece[0], assets).piece(piece[1])
        if "?" in name and name not in self.registered:
            plain, settings = split_fit(name)
            if plain in self.registered or plain in self.built_in:
                if settings not in (fits := _fits_of(self(plain))):
                    fits[settings] = Fit.read(settings).on_mesh(self(plain))
                return fits[settings]
        return super().__call__(name, assets)


meshes = _Meshes("model", _load, SHAPES)  # `meshes(name)` gives the mesh with this name, and loads it once
trees = _Fitted[NodeTree]("scene", _read_tree, {})


def register_mesh(name: str, mesh: Mesh) -> str:
    """Let `Model(name)` draw a mesh made by the program, in place of any before it. Returns the name."""
    if not isinstance(mesh, Mesh):
        raise EngineError(f"{name}: it must be a Mesh, such as Mesh([part]), and not a {type(mesh).__name__}")
    return meshes.put(name, mesh)
