"""A glTF file's default scene: its tree of nodes, with their skins, cameras, lights and custom properties."""

import functools
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from engine import math3d
from engine.content.gltf.clips import read_clips
from engine.content.gltf.document import Document, extension
from engine.content.gltf.surfaces import Surfaces
from engine.content.mesh import MAX_TRIANGLES, Part
from engine.content.rig import MAX_JOINTS, Skeleton
from engine.content.tree import Joints, NodeData, NodeTree
from engine.errors import suggest
from engine.kernel import Array

MAX_INSTANCES = 50_000
_LIGHTS, _INSTANCES = "KHR_lights_punctual", "EXT_mesh_gpu_instancing"
_PLAIN = {"translation": (0.0, 0.0, 0.0), "rotation": (0.0, 0.0, 0.0, 1.0), "scale": (1.0, 1.0, 1.0)}


def read_gltf(path: Path, data: bytes, scene: str = "") -> NodeTree:
    """`scene` is the name or the number of one other than the default."""
    document = Document(path, data)
    _add_instances(document)
    parents = _parents(document, scene)
    numbers = {index: n for n, index in enumerate(parents)}
    surfaces = Surfaces(document)
    nodes = []
    places = []
    triangles = 0
    _check_size(document, parents)
    for index in parents:
        spec = document.item("nodes", index)
        nodes.append(_node(document, spec, surfaces, numbers))
        places.append(_place(spec, _describe(document, index)))
        if (triangles := triangles + sum(len(part.faces) for part in nodes[-1].parts)) > MAX_TRIANGLES:
            raise ValueError(f"it has more than {MAX_TRIANGLES:,} triangles")
    names = [str(document.item("nodes", index).get("name") or f"node{index}") for index in parents]
    morphs = [_morphs(document, index, node) for index, node in zip(parents, nodes)]
    clips = read_clips(document, numbers, [len(targets) for targets in morphs])
    skeleton = Skeleton.of(names, [numbers.get(parent, -1) for parent in parents.values()], places, morphs, clips)
    return NodeTree(str(path), skeleton, nodes)


def _check_size(document: Document, nodes: Iterable[int]) -> None:
    """From the counts that the file declares, before any array is made."""

    @functools.cache
    def size_of(mesh: int) -> tuple[int, int]:
        vertices = triangles = 0
        for primitive in document.item("meshes", mesh)["primitives"]:
            if "POSITION" in primitive["attributes"]:
                points = primitive["attributes"]["POSITION"]
                corners = max(document.item("accessors", primitive.get("indices", points))["count"], 0)
                vertices += max(document.item("accessors", points)["count"], 0)
                triangles += corners // 3 if primitive.get("mode", 4) == 4 else corners
        return vertices, triangles

    meshes = [spec["mesh"] for index in nodes if "mesh" in (spec := document.item("nodes", index))]
    vertices, triangles = (sum(int(size_of(mesh)[n]) for mesh in meshes) for n in range(2))
    if triangles > MAX_TRIANGLES or vertices > 3 * MAX_TRIANGLES:
        raise ValueError(f"it has more than {MAX_TRIANGLES:,} triangles, or {3 * MAX_TRIANGLES:,} vertices")


def _describe(document: Document, index: int) -> str:
    name = document.item("nodes", index).get("name")
    return f"node {index}" + (f" ({name})" if name else "")


def _add_instances(document: Document) -> None:
    """Give a node that has instances a child for each, in place of its mesh."""
    nodes = document.all("nodes")
    for spec in [spec for spec in nodes if "mesh" in spec and extension(spec, _INSTANCES)]:
        given = extension(spec, _INSTANCES)["attributes"]
        places = {key: document.accessor(given[key.upper()]) for key in _PLAIN if key.upper() in given}
        count = max((document.item("accessors", number)["count"] for number in given.values()), default=0)
        if len(nodes) + count > MAX_INSTANCES:
            raise ValueError(f"it has more than {MAX_INSTANCES:,} instances; strew so many with a Scattering")
        spec["children"], mesh = [*spec.get("children", ()), *range(len(nodes), len(nodes) + count)], spec.pop("mesh")
        nodes += [{"mesh": mesh} | {key: values[n].tolist() for key, values in places.items()} for n in range(count)]


def _scene(document: Document, wanted: str) -> list[int]:
    """Its root nodes. If none is named and the default is empty, it is the first that is not."""
    scenes = document.all("scenes")
    if wanted:
        named = {str(n): one for n, one in enumerate(scenes)} | {one["name"]: one for one in scenes if "name" in one}
        if wanted not in named:
            raise ValueError(f"it has no scene {wanted!r}: {suggest(wanted, named)}")
        return named[wanted].get("nodes", [])
    default = document.item("scenes", document.root.get("scene", 0))
    return next((one["nodes"] for one in (default, *scenes) if one.get("nodes")), [])


def _parents(document: Document, scene: str) -> dict[int, int]:
    """Each node of the scene, after its parent, with that parent or -1. Joints that lie outside the scene come too."""
    above: dict[int, int] = {}
    for index, node in enumerate(document.all("nodes")):
        for child in node.get("children", ()):
            if child in above:
                raise ValueError(f"{_describe(document, child)} has two parents or is its own ancestor")
            above[child] = index
    every = _walk(document, [index for index in range(len(document.all("nodes"))) if index not in above])
    if circle := sorted(above.keys() - every.keys()):
        raise ValueError(f"{_describe(document, circle[0])} is in a circle of nodes, and so is its own ancestor")
    if not document.all("scenes"):
        return every
    found = _walk(document, _scene(document, scene))
    skins = {node["skin"] for index in found if "skin" in (node := document.item("nodes", index))}
    for joint in (joint for skin in sorted(skins) for joint in document.item("skins", skin)["joints"]):
        chain = []
        while joint in every and joint not in found:
            chain.append(joint)
            joint = every[joint]
        found |= {index: every[index] for index in reversed(chain)}
    return found


def _walk(document: Document, roots: list[int]) -> dict[int, int]:
    found, pending = dict[int, int](), [(index, -1) for index in reversed(roots)]
    while pending:
        index, parent = pending.pop()
        if index in found:
            raise ValueError(f"{_describe(document, index)} has two parents or is its own ancestor")
        found[index] = parent
        pending += [(child, index) for child in reversed(document.item("nodes", index).get("children", ()))]
    return found


def _node(document: Document, spec: dict[str, Any], surfaces: Surfaces, numbers: dict[int, int]) -> NodeData:
    node = NodeData(properties=extras if isinstance(extras := spec.get("extras"), dict) else {})
    if "mesh" in spec:
        name = str(document.item("meshes", spec["mesh"]).get("name", ""))
        node = replace(node, parts=surfaces.mesh(spec["mesh"]), mesh=spec["mesh"], mesh_name=name)
        if "skin" in spec and any(part.skin for part in node.parts):
            node = replace(node, joints=_joints(document, spec["skin"], node.parts, numbers))
    if "camera" in spec:
        node = replace(node, camera=document.item("cameras", spec["camera"]))
    if light := extension(spec, _LIGHTS):
        node = replace(node, light=extension(document.root, _LIGHTS)["lights"][light["light"]])
    return node


def _joints(document: Document, index: int, parts: list[Part], numbers: dict[int, int]) -> Joints:
    spec, place = document.item("skins", index), f"skins[{index}]"
    count = len(spec["joints"])
    if count > MAX_JOINTS:
        raise ValueError(f"{place}: it has {count:,} joints; the limit is {MAX_JOINTS:,}")
    if missing := [joint for joint in spec["joints"] if joint not in numbers]:
        raise ValueError(f"{place}: its joint {missing[0]} is not a node of the file")
    for used in (part.skin.joints for part in parts if part.skin and len(part.positions)):
        if not 0 <= used.min() <= used.max() < count:
            joint = used.max() if used.max() >= count else used.min()
            raise ValueError(f"{place}: a vertex follows joint {joint}, which is out of range: there are {count}")
    matrices = np.tile(np.eye(4), (count, 1, 1))
    if "inverseBindMatrices" in spec:
        matrices = document.accessor(spec["inverseBindMatrices"]).astype(np.float64)
        if matrices.shape[1] != 16 or len(matrices) < count or not np.isfinite(matrices).all():
            raise ValueError(f"{place}: it needs an inverse bind matrix for each of its {count} joints, with no NaN")
        matrices = matrices[:count].reshape(-1, 4, 4).transpose(0, 2, 1)
    return Joints(np.array([numbers[joint] for joint in spec["joints"]]), matrices[:, :3])


def _morphs(document: Document, index: int, node: NodeData) -> list[tuple[str, float]]:
    """The names and resting weights of the node's morph targets."""
    counts = {part.skin.target_count if part.skin else 0 for part in node.parts}
    if not any(counts):
        return []
    mesh, count = document.item("meshes", node.mesh), max(counts)
    weights = document.item("nodes", index).get("weights") or mesh.get("weights") or [0.0] * count
    if len(weights) != count or not np.isfinite(weights).all():
        raise ValueError(f"{_describe(document, index)}: it needs a finite weight for each of {count} morph targets")
    names = extras.get("targetNames", []) if isinstance(extras := mesh.get("extras"), dict) else []
    return [(str(names[n] if n < len(names) else n), float(weights[n])) for n in range(count)]


def _place(spec: dict[str, Any], place: str) -> Array:
    """Position, rotation and scale, as ten numbers."""
    if "matrix" in spec:
        numbers = _decomposed(np.array(spec["matrix"], np.float64).reshape(4, 4).T)
    else:
        parts = [np.array(spec.get(key, plain), np.float64).reshape(len(plain)) for key, plain in _PLAIN.items()]
        numbers = np.concatenate([parts[0], parts[1] / math3d.length(parts[1]), parts[2]])
    if not np.isfinite(numbers).all():
        raise ValueError(f"{place}: its place holds NaN, or a rotation that is all zeros")
    return numbers


def _decomposed(matrix: Array) -> Array:
    x, y, z = axes = matrix[:3, :3].T
    scale = math3d.length(axes) * (-1 if math3d.dot(x, math3d.cross(y, z)) < 0 else 1, 1, 1)
    top, back = y if y.any() else math3d.cross(z, x), z if z.any() else math3d.cross(x, y)
    return np.concatenate([matrix[:3, 3], math3d.look_rotation(-back, top), scale])
