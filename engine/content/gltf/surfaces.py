"""A glTF file's meshes: triangles with their materials, joints and morph targets."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.content.gltf.document import Document, extension
from engine.content.gltf.looks import Looks
from engine.content.mesh import Part
from engine.content.rig import MAX_MORPH_NUMBERS, MAX_TARGETS, Skin
from engine.errors import EngineError
from engine.kernel import Array

_POINTS, _LINES, _LOOP, _CHAIN, _TRIANGLES, _STRIP, _FAN = range(7)


class Surfaces:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._looks = Looks(document)
        self._meshes: dict[int, list[Part]] = {}

    def mesh(self, index: int) -> list[Part]:
        """Its parts as the file has them. The `joints` of each one's skin count within the glTF skin that uses it."""
        if index not in self._meshes:
            primitives = self.document.item("meshes", index)["primitives"]
            try:
                self._meshes[index] = [self._primitive(spec) for spec in primitives if "POSITION" in spec["attributes"]]
            except EngineError:
                raise
            except ValueError as error:
                raise ValueError(f"meshes[{index}]: {error}") from None
        return self._meshes[index]

    def _primitive(self, spec: dict[str, Any]) -> Part:
        attributes, indices = self.document.vertices(spec)
        positions = attributes["POSITION"]
        if any(len(array) != len(positions) for array in attributes.values()):
            raise ValueError("its vertex attributes differ in length")
        corners = _corners(np.arange(len(positions)) if indices is None else indices, spec.get("mode", _TRIANGLES))
        if corners.size and not 0 <= corners.min() <= corners.max() < len(positions):
            raise ValueError("a triangle refers to a vertex that is not there")
        look = self.document.item("materials", spec["material"]) if "material" in spec else {}
        normals = attributes.get("NORMAL", np.zeros(positions.shape))
        look = self._looks.metallic(look)
        pbr = look.get("pbrMetallicRoughness", {})
        material, sets = self._looks.material(look)
        if is_thin := spec.get("mode", _TRIANGLES) < _TRIANGLES:
            kind: Any = "points" if spec["mode"] == _POINTS else "lines"
            material = replace(material, primitive=kind, unlit=material.unlit or "NORMAL" not in attributes)
        if material.samplers and (lacking := [n for n in sets if f"TEXCOORD_{n}" not in attributes]):
            self.document.warn(f"a part lacks TEXCOORD_{lacking[0]}, which its material's textures need")
        uvs = [attributes.get(f"TEXCOORD_{n}", np.zeros((len(positions), 2))).astype(np.float64) for n in sets]
        part = Part.of(positions, corners, normals=normals, uvs=uvs[0], material=material)
        part = replace(part, second_uvs=uvs[1]) if len(uvs) > 1 else part
        if material.normal_map and "NORMAL" in attributes and (tangents := attributes.get("TANGENT")) is not None:
            part = replace(part, tangents=tangents.astype(np.float64).reshape(len(positions), 4))
        colors = part.colors * pbr.get("baseColorFactor", 1.0)
        if (painted := attributes.get("COLOR_0")) is not None:
            colors[:, : painted.shape[1]] *= painted
        strength = extension(look, "KHR_materials_emissive_strength").get("emissiveStrength", 1.0)
        emission = part.emission + np.multiply(look.get("emissiveFactor", 0.0), strength)
        part = replace(part, colors=colors, emission=emission, skin=self._skin(part, attributes, spec))
        return part if "NORMAL" in attributes or is_thin else part.flat()

    def _skin(self, part: Part, attributes: dict[str, Array], spec: dict[str, Any]) -> Skin | None:
        targets, count = spec.get("targets", []), len(part.positions)
        if not targets and "JOINTS_0" not in attributes:
            return None
        if len(targets) > MAX_TARGETS:
            raise ValueError(f"it has {len(targets)} morph targets; the limit is {MAX_TARGETS}")
        if len(targets) * count > MAX_MORPH_NUMBERS:
            raise ValueError(f"its morph targets times its vertices are over the limit of {MAX_MORPH_NUMBERS:,}")
        moves = np.zeros((count, len(targets), 2, 3), np.float32)
        for n, target in enumerate(targets):
            for slot, name in enumerate(("POSITION", "NORMAL")):
                if name in target:
                    if len(values := self.document.accessor(target[name])) != count or not np.isfinite(values).all():
                        raise ValueError(f"morph target {n} needs one finite {name} for each vertex")
                    moves[:, n, slot] = values
        skin = replace(Skin.rigid(part.positions, part.normals), moves=moves, faceted="NORMAL" not in attributes)
        if "JOINTS_0" not in attributes:
            return skin
        joints, weights = self._strongest(attributes)
        return replace(skin, joints=joints, weights=weights)

    def _strongest(self, attributes: dict[str, Array]) -> tuple[Array, Array]:
        sets = sorted(name.removeprefix("JOINTS_") for name in attributes if name.startswith("JOINTS_"))
        joints = np.hstack([attributes[f"JOINTS_{n}"] for n in sets]).astype(np.int32)
        weights = np.hstack([attributes[f"WEIGHTS_{n}"] for n in sets]).astype(np.float64)
        if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)).all(axis=1))):
            raise ValueError(f"vertex {bad[0]} has a joint weight that is negative or NaN")
        order = np.argsort(-weights, axis=1, kind="stable")
        joints, weights = np.take_along_axis(joints, order, 1), np.take_along_axis(weights, order, 1)
        if weights[:, 8:].any():
            raise ValueError("some vertices follow more than eight joints; export it with eight at most")
        kept = 8 if weights[:, 4:].any() else 4
        joints, weights = joints[:, :kept], weights[:, :kept]
        weights[weights[:, 0] == 0, 0] = 1.0
        return np.where(weights > 0, joints, joints[:, :1]), weights / weights.sum(axis=1, keepdims=True)


def _corners(order: Array, mode: int) -> Array:
    """Lines and points become triangles with no area."""
    if mode == _TRIANGLES:
        return order
    if mode == _POINTS:
        return order.repeat(3)
    if mode < _TRIANGLES:
        chain = np.append(order, order[:1]) if mode == _LOOP else order
        starts, ends = (chain[:-1:2], chain[1::2]) if mode == _LINES else (chain[:-1], chain[1:])
        return np.column_stack([starts, ends, ends])
    n = np.arange(len(order) - 2)
    return order[np.column_stack((n, n + 1 + n % 2, n + 2 - n % 2) if mode == _STRIP else (n + 1, n + 2, 0 * n))]
