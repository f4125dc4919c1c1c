"""Writes a mesh as a GLB file: the inverse of engine/content/gltf."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from engine import Array
from engine.content import Material, Mesh, Part
from engine.content.gltf.writer import GlbWriter
from tools.modelling import Shape


class Writer(GlbWriter):
    def __init__(self) -> None:
        super().__init__("Centari tools")
        self.textures: dict[tuple[int, str], int] = {}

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

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.packed())


def save_model(path: Path, *levels: Mesh | Shape) -> None:
    """Write `ship.glb`, and any simpler levels as `ship.lod1.glb` and so on."""
    for level, model in enumerate(levels):
        writer, mesh = Writer(), model.mesh if isinstance(model, Shape) else model
        writer.add("nodes", {"mesh": writer.mesh(mesh.parts)})
        writer.save(path.with_suffix(f".lod{level}.glb") if level else path)
