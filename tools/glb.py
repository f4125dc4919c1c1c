"""Writes a mesh as a GLB file: the inverse of engine/content/gltf."""

import io
import json
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from engine import Array
from engine.content import Material, Mesh, Part
from tools.modelling import Shape


class Writer:
    def __init__(self) -> None:
        self.binary = bytearray()
        self.root: dict[str, Any] = {"asset": {"version": "2.0", "generator": "Centari tools"}}
        self.textures: dict[tuple[int, str], int] = {}

    def add(self, kind: str, item: Any) -> int:
        self.root.setdefault(kind, []).append(item)
        return len(self.root[kind]) - 1

    def view(self, data: bytes) -> int:
        index = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)})
        self.binary += data + bytes(-len(data) % 4)
        return index

    def accessor(self, values: Array) -> int:
        kind = "SCALAR" if values.ndim == 1 else "MAT4" if values.shape[1] == 16 else f"VEC{values.shape[1]}"
        component = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}[values.dtype.name]
        spec = {"bufferView": self.view(values.tobytes()), "componentType": component, "count": len(values)}
        table, bounded = values.reshape(len(values), -1), kind == "VEC3" or (kind, component) == ("SCALAR", 5126)
        bounds = {"min": table.min(axis=0).tolist(), "max": table.max(axis=0).tolist()} if bounded else {}
        return self.add("accessors", spec | bounds | {"type": kind})

    def texture(self, image: Image.Image, channel: str = "") -> dict[str, int]:
        """With `channel`, the picture's grey goes into that one, and the others are white."""
        if (id(image), channel) not in self.textures:
            packed, white = image, Image.new("L", image.size, 255)
            if channel:
                packed = Image.merge("RGBA", [image.convert("L") if band == channel else white for band in "RGBA"])
            packed.save(png := io.BytesIO(), "PNG", optimize=True)
            source = self.add("images", {"bufferView": self.view(png.getvalue()), "mimeType": "image/png"})
            self.textures[id(image), channel] = self.add("textures", {"source": source})
        return {"index": self.textures[id(image), channel]}

    def material(self, material: Material, emission: Array) -> int:
        smooth = np.clip((np.log2(material.shininess) - 2) / 6, 0.01, 1) * bool(
            material.specular or material.reflection
        )
        smooth = max(smooth, material.specular, material.reflection)  # glTF's factors cannot pass 1
        pbr: dict[str, Any] = {"roughnessFactor": 1 - smooth, "metallicFactor": smooth and material.reflection / smooth}
        shine: dict[str, Any] = {"specularFactor": smooth and material.specular / smooth}
        extensions: dict[str, Any] = {"KHR_materials_specular": shine} if smooth else {}
        spec: dict[str, Any] = {"pbrMetallicRoughness": pbr, "doubleSided": material.two_sided}
        for holder, key, image, channel in (
            (pbr, "baseColorTexture", material.diffuse_map, ""),
            (pbr, "metallicRoughnessTexture", material.reflection_map, "B"),
            (shine, "specularTexture", material.specular_map, "A"),
            (spec, "normalTexture", material.normal_map, ""),
            (spec, "emissiveTexture", material.emission_map, ""),
        ):
            if isinstance(image, Image.Image):
                holder[key] = self.texture(image, channel)
        if emission.any():
            spec["emissiveFactor"] = (emission / emission.max()).tolist()
            extensions["KHR_materials_emissive_strength"] = {"emissiveStrength": float(emission.max())}
        if material.unlit:
            extensions["KHR_materials_unlit"] = {}
        if material.blend or material.cutoff:
            spec |= {"alphaMode": "BLEND"} if material.blend else {"alphaMode": "MASK", "alphaCutoff": material.cutoff}
        if extensions:
            spec["extensions"] = extensions
            self.root["extensionsUsed"] = sorted({*self.root.get("extensionsUsed", ()), *extensions})
        return self.add("materials", spec)

    def primitives(self, part: Part) -> list[dict[str, Any]]:
        """One for each colour of glow, since glTF keeps that in the material."""
        found, glows = [], part.emission[part.faces[:, 0]].round(4)
        for glow in np.unique(glows, axis=0):
            corners = part.faces[(glows == glow).all(axis=1)].ravel()
            arrays = {"POSITION": part.positions, "NORMAL": part.normals, "COLOR_0": part.colors}
            arrays |= {"TEXCOORD_0": part.uvs} if part.uvs.any() else {}
            arrays |= {"JOINTS_0": part.skin.joints, "WEIGHTS_0": part.skin.weights} if part.skin else {}
            table = np.hstack(list(arrays.values()))[corners].round(5)
            _, first, indices = np.unique(table, axis=0, return_index=True, return_inverse=True)
            attributes = {
                name: self.accessor(array[corners[first]].astype("u1" if name == "JOINTS_0" else "<f4"))
                for name, array in arrays.items()
            }
            faces, material = self.accessor(indices.astype("<u4")), self.material(part.material, glow)
            found.append({"attributes": attributes, "indices": faces, "material": material})
        return found

    def mesh(self, parts: Iterable[Part], **more: Any) -> int:
        return self.add("meshes", {"primitives": [one for part in parts for one in self.primitives(part)]} | more)

    def clip(self, name: str, channels: Iterable[tuple[int, str, ArrayLike, ArrayLike]], how: str = "LINEAR") -> None:
        """Each channel is a node, a path such as "rotation", the times of its keys, and their values."""
        samplers, targets = [], []
        for n, (node, path, times, values) in enumerate(channels):
            keys = [self.accessor(np.asarray(numbers, "<f4")) for numbers in (times, values)]
            samplers.append({"input": keys[0], "output": keys[1], "interpolation": how})
            targets.append({"sampler": n, "target": {"node": node, "path": path}})
        self.add("animations", {"name": name, "samplers": samplers, "channels": targets})

    def save(self, path: Path) -> None:
        """Write a GLB file, whose scene is all the nodes."""
        children = {child for node in self.root["nodes"] for child in node.get("children", ())}
        scenes = [{"nodes": [n for n in range(len(self.root["nodes"])) if n not in children]}]
        root = self.root | {"scenes": scenes, "buffers": [{"byteLength": len(self.binary)}], "scene": 0}
        text = json.dumps(root, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.binary), b"BIN")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body) + len(self.binary)) + body + self.binary)


def save_model(path: Path, *levels: Mesh | Shape) -> None:
    """Write `ship.glb`, and any simpler levels as `ship.lod1.glb` and so on."""
    for level, model in enumerate(levels):
        writer, mesh = Writer(), model.mesh if isinstance(model, Shape) else model
        writer.add("nodes", {"mesh": writer.mesh(mesh.parts)})
        writer.save(path.with_suffix(f".lod{level}.glb") if level else path)
