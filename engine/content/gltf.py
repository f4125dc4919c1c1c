"""glTF 2.0 and GLB: the default scene's triangles, with node transforms applied."""

import base64
import json
import struct
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from PIL.Image import Image

from engine import math3d
from engine.content.files import beside, read_bytes
from engine.content.images import decode_image
from engine.content.mesh import MAX_TRIANGLES, Material, Mesh, Part
from engine.errors import EngineError
from engine.kernel import Array
from engine.math3d.quaternions import to_matrix

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
_SUPPORTED = {
    "KHR_materials_emissive_strength", "KHR_materials_specular", "KHR_materials_unlit",
    "KHR_mesh_quantization", "KHR_texture_transform",
}  # fmt: skip
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_NEAREST = 9728


def _split(data: bytes) -> tuple[bytes, bytes]:
    """The JSON and the binary chunk."""
    if data[:4] != b"glTF":
        return data, b""
    if len(data) < 20 or struct.unpack_from("<I", data, 8)[0] > len(data):
        raise ValueError("it is cut off")
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    return data[20:end], data[end + 8 :]


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        text, self.binary = _split(read_bytes(path))
        try:
            self.root = json.loads(text)
        except ValueError as error:
            raise ValueError(f"it is cut off, damaged or not glTF at all ({error})") from None
        self.buffers: dict[int, bytes] = {}
        self.images: dict[tuple[int, str], Image | None] = {}
        self.meshes: dict[int, list[Part]] = {}

    def warn(self, problem: str) -> None:
        warnings.warn(f"{self.path}: {problem}", stacklevel=2)

    def item(self, kind: str, index: int) -> Any:
        if not 0 <= index < len(self.root.get(kind, ())):
            raise ValueError(f"it refers to {kind}[{index}], which it does not have")
        return self.root[kind][index]

    def fetch(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return read_bytes(beside(self.path, unquote(uri)))

    def view(self, index: int) -> bytes:
        view = self.item("bufferViews", index)
        if view["buffer"] not in self.buffers:
            buffer = self.item("buffers", view["buffer"])
            self.buffers[view["buffer"]] = self.fetch(buffer["uri"]) if "uri" in buffer else self.binary
        start = view.get("byteOffset", 0)
        data = self.buffers[view["buffer"]][start : start + view["byteLength"]]
        if len(data) != view["byteLength"]:
            raise ValueError("its binary data is cut off")
        return data

    def numbers(self, source: dict[str, Any], dtype: str, count: int, width: int) -> Array:
        size = np.dtype(dtype).itemsize
        stride = self.item("bufferViews", source["bufferView"]).get("byteStride") or size * width
        data = self.view(source["bufferView"])
        return np.ndarray((count, width), dtype, data, source.get("byteOffset", 0), (stride, size)).copy()

    def accessor(self, index: int) -> Array:
        spec = self.item("accessors", index)
        dtype, count, width = _TYPES[spec["componentType"]], spec["count"], _WIDTHS[spec["type"]]
        if count > 3 * MAX_TRIANGLES:
            raise ValueError(f"it has more than {MAX_TRIANGLES:,} triangles")
        values = self.numbers(spec, dtype, count, width) if "bufferView" in spec else np.zeros((count, width), dtype)
        if sparse := spec.get("sparse"):
            rows = self.numbers(sparse["indices"], _TYPES[sparse["indices"]["componentType"]], sparse["count"], 1)
            values[rows[:, 0]] = self.numbers(sparse["values"], dtype, sparse["count"], width)
        return np.maximum(values / np.iinfo(dtype).max, -1.0) if spec.get("normalized") else values

    def image(self, info: dict[str, Any] | None, channel: str = "") -> Image | None:
        if not info or "source" not in (texture := self.item("textures", info["index"])):
            return None
        key = texture["source"], channel
        if key not in self.images:
            spec = self.item("images", key[0])
            try:
                data = self.fetch(spec["uri"]) if "uri" in spec else self.view(spec["bufferView"])
                image = decode_image(data, self.path)
                self.images[key] = image.getchannel(channel) if channel else image
            except EngineError as error:
                warnings.warn(f"{error}; that texture is left out", stacklevel=2)
                self.images[key] = None
        return self.images[key]

    def material(self, spec: dict[str, Any]) -> Material:
        pbr, extensions = spec.get("pbrMetallicRoughness", {}), spec.get("extensions", {})
        smooth, base = 1 - pbr.get("roughnessFactor", 1.0), pbr.get("baseColorTexture")
        shine = extensions.get("KHR_materials_specular", {})
        sampler = self.item("textures", base["index"]).get("sampler") if base else None
        return Material(
            diffuse_map=self.image(base),
            specular_map=self.image(shine.get("specularTexture"), "A"),
            normal_map=self.image(spec.get("normalTexture")),
            emission_map=self.image(spec.get("emissiveTexture")),
            reflection_map=self.image(pbr.get("metallicRoughnessTexture"), "B"),
            specular=smooth * shine.get("specularFactor", 1.0),
            shininess=2 ** (2 + 6 * smooth),
            reflection=smooth * pbr.get("metallicFactor", 1.0),
            two_sided=bool(spec.get("doubleSided")),
            unlit="KHR_materials_unlit" in extensions,
            blend=spec.get("alphaMode") == "BLEND",
            cutoff=float(spec.get("alphaCutoff", 0.5)) if spec.get("alphaMode") == "MASK" else 0.0,
            pixelated=sampler is not None and self.item("samplers", sampler).get("magFilter") == _NEAREST,
        )

    def uvs(self, attributes: dict[str, int], info: dict[str, Any]) -> Array | None:
        if (name := f"TEXCOORD_{info.get('texCoord', 0)}") not in attributes:
            return None
        change = info.get("extensions", {}).get("KHR_texture_transform", {})
        sin, cos = np.sin(change.get("rotation", 0)), np.cos(change.get("rotation", 0))
        scaled = self.accessor(attributes[name]) * change.get("scale", 1.0)
        return scaled @ np.array([(cos, -sin), (sin, cos)]) + change.get("offset", 0.0)

    def primitive(self, spec: dict[str, Any]) -> Part:
        attributes, mode = spec["attributes"], spec.get("mode", _TRIANGLES)
        positions = self.accessor(attributes["POSITION"])
        order = self.accessor(spec["indices"]).ravel() if "indices" in spec else np.arange(len(positions))
        if mode != _TRIANGLES:
            n = np.arange(len(order) - 2)
            corners = (n, n + 1 + n % 2, n + 2 - n % 2) if mode == _STRIP else (n + 1, n + 2, 0 * n)
            order = order[np.column_stack(corners)]
        if order.size and not 0 <= order.min() <= order.max() < len(positions):
            raise ValueError("a triangle refers to a vertex that is not there")
        if "targets" in spec:
            self.warn("morph targets are not supported; the base shape is used")
        look = self.item("materials", spec["material"]) if "material" in spec else {}
        pbr = look.get("pbrMetallicRoughness", {})
        normals = self.accessor(attributes["NORMAL"]) if "NORMAL" in attributes else np.zeros(positions.shape)
        uvs = self.uvs(attributes, pbr.get("baseColorTexture", {}))
        part = Part.of(positions, order, normals=normals, uvs=uvs, material=self.material(look))
        colors = part.colors * pbr.get("baseColorFactor", 1.0)
        if "COLOR_0" in attributes:
            painted = self.accessor(attributes["COLOR_0"])
            colors[:, : painted.shape[1]] *= painted
        strength = look.get("extensions", {}).get("KHR_materials_emissive_strength", {})
        emission = np.multiply(look.get("emissiveFactor", 0.0), strength.get("emissiveStrength", 1.0))
        part = replace(part, colors=colors, emission=part.emission + emission)
        if len({len(array) for array in part.vertex_arrays}) > 1:
            raise ValueError("its vertex attributes differ in length")
        return part if "NORMAL" in attributes else part.flat()

    def mesh(self, index: int) -> list[Part]:
        if index not in self.meshes:
            primitives = self.item("meshes", index)["primitives"]
            solid = [spec for spec in primitives if spec.get("mode", _TRIANGLES) in (_TRIANGLES, _STRIP, _FAN)]
            self.meshes[index] = [self.primitive(spec) for spec in solid]
        return self.meshes[index]

    def read(self) -> Mesh:
        if not str(self.root["asset"]["version"]).startswith("2"):
            raise ValueError("only glTF 2.0 is supported")
        if unsupported := sorted(set(self.root.get("extensionsRequired", ())) - _SUPPORTED):
            raise ValueError(f"it needs {', '.join(unsupported)}, which is not supported; export it without")
        nodes = self.root.get("nodes", [])
        if self.root.get("scenes"):
            roots = self.item("scenes", self.root.get("scene", 0)).get("nodes", [])
        else:
            roots = sorted(set(range(len(nodes))) - {c for node in nodes for c in node.get("children", ())})
        parts, seen, total = [], set(), 0
        pending = [(index, np.eye(4)) for index in reversed(roots)]
        while pending:
            index, parent = pending.pop()
            if index in seen:
                raise ValueError(f"node {index} has two parents or is its own ancestor")
            seen.add(index)
            node = self.item("nodes", index)
            matrix = math3d.dot(parent[:, None], _local_matrix(node).T)
            pending += [(child, matrix) for child in reversed(node.get("children", ()))]
            if "skin" in node:
                self.warn("skinning is not supported; the rest pose is used")
                matrix = np.eye(4)  # a skinned mesh ignores its node's transform
            if "EXT_mesh_gpu_instancing" in node.get("extensions", ()):
                self.warn("EXT_mesh_gpu_instancing is not supported; one copy is used")
            for part in self.mesh(node["mesh"]) if "mesh" in node else ():
                if (total := total + len(part.faces)) > MAX_TRIANGLES:
                    raise ValueError(f"it has more than {MAX_TRIANGLES:,} triangles")
                parts.append(part.transformed(matrix[:3, :3], matrix[:3, 3]))
        return Mesh(parts)


def _local_matrix(node: dict[str, Any]) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], np.float64).reshape(4, 4).T
    matrix = np.eye(4)
    matrix[:3, :3] = to_matrix(node.get("rotation", (0, 0, 0, 1))) * node.get("scale", 1.0)
    matrix[:3, 3] = node.get("translation", 0.0)
    return matrix


def read_gltf(path: Path) -> Mesh:
    return _Reader(path).read()
