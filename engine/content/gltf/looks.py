"""A glTF file's materials and their textures."""

import math
import warnings
from typing import Any

import numpy as np
from PIL.Image import Image

from engine.content.gltf.document import Document, extension
from engine.content.gltf.specular import from_specular, light_of, pictures_of
from engine.content.images import shared_image
from engine.content.materials import Material, Sampler, Wrap
from engine.errors import EngineError

_WRAPS: dict[int, Wrap] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_NEAREST, _LINEAR = 9728, 9729
_OLD, _COAT, _GLASS = "KHR_materials_pbrSpecularGlossiness", "KHR_materials_clearcoat", "KHR_materials_transmission"
_KNOWN = {
    _OLD,
    _COAT,
    _GLASS,
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_specular",
    "KHR_materials_unlit",
}
_MODES = ("OPAQUE", "MASK", "BLEND")


class Looks:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._images: dict[tuple[int, str], Image | None] = {}
        self._converted: dict[int, dict[str, Any]] = {}

    def metallic(self, spec: dict[str, Any]) -> dict[str, Any]:
        """A material of specular and glossiness, as one of metal and roughness."""
        if not (old := extension(spec, _OLD)):
            return spec
        if id(spec) not in self._converted:
            infos = old.get("diffuseTexture"), old.get("specularGlossinessTexture")
            factors = (
                old.get("diffuseFactor", (1, 1, 1, 1)),
                (*old.get("specularFactor", (1, 1, 1)), old.get("glossinessFactor", 1)),
            )
            pictures = [self._image(info) for info in infos]
            size = max((picture.size for picture in pictures if picture), default=(1, 1))
            self.document.reserve(100 * size[0] * size[1] // 4)
            color, rough, metal = from_specular(
                *(light_of(picture, factor, size) for picture, factor in zip(pictures, factors))
            )
            pbr = {
                "baseColorFactor": color[0, 0].tolist(),
                "roughnessFactor": rough[0, 0],
                "metallicFactor": metal[0, 0],
            }
            if any(pictures):
                info = next(info for info, picture in zip(infos, pictures) if info and picture)
                maps = dict(zip(("baseColorTexture", "metallicRoughnessTexture"), pictures_of(color, rough, metal)))
                pbr = {name: info | {"picture": picture} for name, picture in maps.items()}
            self._converted[id(spec)] = spec | {"pbrMetallicRoughness": pbr}
        return self._converted[id(spec)]

    def material(self, spec: dict[str, Any]) -> tuple[Material, list[int]]:
        """The material, and the one or two sets of texture coordinates that it reads."""
        pbr, shine = spec.get("pbrMetallicRoughness", {}), extension(spec, "KHR_materials_specular")
        infos = {
            "diffuse_map": pbr.get("baseColorTexture"),
            "normal_map": spec.get("normalTexture"),
            "emission_map": spec.get("emissiveTexture"),
            "metallic_roughness_map": pbr.get("metallicRoughnessTexture"),
            "occlusion_map": spec.get("occlusionTexture"),
            "specular_map": shine.get("specularTexture"),
        }
        infos = {name: info for name, info in infos.items() if info}
        sets = list(dict.fromkeys(map(_set_of, infos.values()))) or [0]
        self._warn_of_what_is_left_out(spec, shine, sets)
        if (mode := spec.get("alphaMode", "OPAQUE")) not in _MODES:
            raise ValueError(f"the alphaMode {mode!r} is not one of {', '.join(_MODES)}")
        roughness, metallic = float(pbr.get("roughnessFactor", 1)), float(pbr.get("metallicFactor", 1))
        ior, factor = extension(spec, "KHR_materials_ior").get("ior", 1.5), float(shine.get("specularFactor", 1))
        maps: dict[str, Any] = {
            name: self._image(info, "A" if name == "specular_map" else "") for name, info in infos.items()
        }
        return Material(
            **maps,
            roughness=roughness,
            metallic=metallic,
            reflectance=factor * (ior - 1) * (ior - 1) / ((ior + 1) * (ior + 1) * 0.04),
            normal_scale=float(infos.get("normal_map", {}).get("scale", 1)),
            occlusion_strength=float(infos.get("occlusion_map", {}).get("strength", 1)),
            samplers={name: self._sampler(info, sets) for name, info in infos.items()},
            two_sided=bool(spec.get("doubleSided")),
            unlit="KHR_materials_unlit" in spec.get("extensions", ()),
            blend=mode == "BLEND",
            cutoff=float(spec.get("alphaCutoff", 0.5)) if mode == "MASK" else 0.0,
            transmission=float(extension(spec, _GLASS).get("transmissionFactor", 0)),
            clearcoat=float(extension(spec, _COAT).get("clearcoatFactor", 0)),
            clearcoat_roughness=float(extension(spec, _COAT).get("clearcoatRoughnessFactor", 0)),
            # The nearest that a plain material comes, for a program that changes one of these four.
            specular=(1 - roughness) * factor,
            shininess=2 ** (8 - 6 * roughness),
            reflection=(1 - roughness) * metallic,
            reflection_map=self._image(infos.get("metallic_roughness_map"), "B"),
        ), sets[:2]

    def _warn_of_what_is_left_out(self, spec: dict[str, Any], shine: dict[str, Any], sets: list[int]) -> None:
        lacking = sorted(spec.get("extensions", {}).keys() - _KNOWN)
        if "specularColorTexture" in shine or len(set(shine.get("specularColorFactor", [1]))) > 1:
            lacking.append("a specular colour")
        lacking += [
            f"its {key}" for name in (_COAT, _GLASS) for key in extension(spec, name) if key.endswith("Texture")
        ]
        if len(sets) > 2:
            lacking.append("a third set of texture coordinates")
        if lacking:
            self.document.warn(f"the material {spec.get('name', '')!r} is drawn without {' or '.join(lacking)}")

    def _sampler(self, info: dict[str, Any], sets: list[int]) -> Sampler:
        texture, change = self.document.item("textures", info["index"]), extension(info, "KHR_texture_transform")
        spec = self.document.item("samplers", texture["sampler"]) if "sampler" in texture else {}
        sin, cos = math.sin(change.get("rotation", 0)), math.cos(change.get("rotation", 0))
        (wide, tall), (left, top) = change.get("scale", (1, 1)), change.get("offset", (0, 0))
        return Sampler(
            wrap=(_WRAPS[spec.get("wrapS", 10497)], _WRAPS[spec.get("wrapT", 10497)]),
            pixelated=spec.get("magFilter") == _NEAREST,
            mipmaps=spec.get("minFilter") not in (_NEAREST, _LINEAR),
            second_uvs=sets.index(_set_of(info)) == 1,
            transform=tuple(np.array([wide * cos, -wide * sin, tall * sin, tall * cos, left, top], float).tolist()),
        )

    def _image(self, info: dict[str, Any] | None, channel: str = "") -> Image | None:
        if info and isinstance(made := info.get("picture"), Image):
            return made.getchannel(channel) if channel else made
        texture = self.document.item("textures", info["index"]) if info else {}
        if (source := extension(texture, "EXT_texture_webp").get("source", texture.get("source"))) is None:
            if info:
                self.document.warn(f"textures[{info['index']}] has no picture that can be read, and is left out")
            return None
        if (source, channel) not in self._images:
            spec = self.document.item("images", source)
            try:
                data = self.document.fetch(spec["uri"]) if "uri" in spec else self.document.view(spec["bufferView"])
                self._images[source, channel] = shared_image(data, self.document.path, channel)
            except EngineError as error:
                if not any(known == source for known, _ in self._images):
                    warnings.warn(f"{error}; that texture is left out", stacklevel=2)
                self._images[source, channel] = None
        return self._images[source, channel]


def _set_of(info: dict[str, Any]) -> int:
    return extension(info, "KHR_texture_transform").get("texCoord", info.get("texCoord", 0))
