"""Wavefront MTL files: the materials of an OBJ model."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageChops

from engine import math3d
from engine.content.assets import art_of
from engine.content.files import read_bytes
from engine.content.images import decode_image
from engine.content.materials import Material, Sampler
from engine.errors import EngineError

MAX_BYTES = 64 << 20
_MAPS = {
    "map_kd": "diffuse_map", "map_ks": "specular_map", "map_ke": "emission_map", "map_refl": "reflection_map",
    "norm": "normal_map", "map_kn": "normal_map", "bump": "normal_map", "map_bump": "normal_map",
    "map_d": "alpha", "map_pr": "roughness", "map_pm": "metallic", "map_ka": "ambient",
}  # fmt: skip
_OPTION = re.compile(r"-([a-z]+)((?:\s+(?:on|off|[rgbmlz]|[-+.\d]+)(?=\s))+)\s+", re.IGNORECASE)
_HINTS = ("blendu", "blendv", "boost", "cc", "texres")  # options that say only how finely to read a picture
_EVERYWHERE = ("ka", "ni", "sharpness", "map_aat")  # written by every exporter; with no ray tracing they do nothing
_NEUTRAL = {"tf": 1.0, "ps": 0.0, "pc": 0.0, "aniso": 0.0, "anisor": 0.0}  # unsupported, but harmless at these values


def statements(path: Path) -> Iterator[tuple[int, str, str]]:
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


def _does_nothing(keyword: str, rest: str) -> bool:
    if keyword in _NEUTRAL:
        return set(map(_number, rest.split())) == {_NEUTRAL[keyword]}
    return keyword in (*_EVERYWHERE, "pcr")


@dataclass
class Look:
    """One `newmtl`, as it was written."""

    numbers: dict[str, list[float]] = field(default_factory=dict)  # by statement; three of each
    maps: dict[str, Image.Image] = field(default_factory=dict)
    samplers: dict[str, Sampler] = field(default_factory=dict)

    @property
    def color(self) -> list[float]:
        """With a picture, black can only be an exporter's way to say that the picture is all."""
        color = self.numbers.get("kd", [0.0] * 3 if "diffuse_map" in self.maps else [0.8] * 3)
        return color if any(color) or "diffuse_map" not in self.maps else [1.0] * 3

    @property
    def alpha(self) -> float:
        return self._one("d", 1 - self._one("tr", 0.0))

    @property
    def emission(self) -> list[float]:
        glow = self.numbers.get("ke", [0.0] * 3)
        return glow if any(glow) or "emission_map" not in self.maps else [1.0] * 3

    @property
    def material(self) -> Material:
        maps = dict(self.maps)
        samplers = dict(self.samplers)
        model = self._one("illum", 2)
        if "alpha" in maps:
            mask, base = maps["alpha"], maps.get("diffuse_map") or Image.new("RGBA", maps["alpha"].size, "white")
            mask = mask.getchannel("A") if mask.getchannel("A").getextrema() != (255, 255) else mask.convert("L")
            maps["diffuse_map"] = Image.merge("RGBA", [*base.split()[:3], mask.resize(base.size)])
            samplers.setdefault("diffuse_map", samplers["alpha"])
        settings: dict[str, Any] = {name: image for name, image in maps.items() if name.endswith("_map")}
        if {"pr", "pm"} & self.numbers.keys() or {"roughness", "metallic"} & maps.keys():
            settings["roughness"] = self._one("pr", 1.0 if "roughness" in maps else 0.5)
            settings["metallic"] = self._one("pm", float("metallic" in maps))
            if given := [name for name in ("roughness", "metallic") if name in maps]:
                white = Image.new("L", maps[given[0]].size, 255)
                bands = [maps.get(name, white).convert("L").resize(white.size) for name in ("roughness", "metallic")]
                settings["metallic_roughness_map"] = Image.merge("RGB", [white, *bands])
                samplers["metallic_roughness_map"] = samplers[given[0]]
        gloss = max(self.numbers.get("ks", [float("specular_map" in maps)])) * (model >= 2)
        return Material(
            **settings,
            specular=gloss,
            shininess=max(self._one("ns", 32.0), 4.0),
            reflection=min(gloss, 1.0) * (model in (3, 5, 8)) or float("reflection_map" in maps),
            unlit=model == 0,
            normal_scale=self._one("bm", 1.0),
            samplers={name: sampler for name, sampler in samplers.items() if name.endswith("_map")},
            blend=self.alpha < 1 or "alpha" in maps,
            two_sided=True,  # OBJ has no rule on winding
        )

    def _one(self, statement: str, default: float) -> float:
        return self.numbers.get(statement, [default])[0]

    def take(self, path: Path, keyword: str, rest: str) -> None:
        if keyword in _MAPS:
            self._take_map(path, _MAPS[keyword], rest)
        elif keyword in ("kd", "ke", "ks", "ns", "d", "tr", "illum", "pr", "pm"):
            numbers = [_number(word) for word in rest.lower().removeprefix("-halo").split()]
            self.numbers[keyword] = np.reshape((numbers * 3)[:3], 3).tolist()
        elif not _does_nothing(keyword, rest):
            raise ValueError(f"{keyword} is not supported")

    def _take_map(self, path: Path, name: str, rest: str) -> None:
        options: dict[str, list[str]] = {}
        while found := _OPTION.match(rest):
            options[found[1].lower()], rest = found[2].lower().split(), rest[found.end() :]
        file = art_of(path, rest.strip('"'))
        image = decode_image(read_bytes(file), file)
        if name == "ambient":  # exporters repeat the diffuse picture here
            return
        if channel := options.pop("imfchan", [""])[0].replace("m", "a").upper().strip("LZ"):
            image = image.getchannel(channel).convert("RGBA")
        if name == "normal_map":
            image, self.numbers["bm"] = _as_normals(image), [_number(options.pop("bm", ["1"])[0])]
        wide, tall = [*map(_number, options.pop("s", [])), 1.0, 1.0][:2]
        left, bottom = [*map(_number, options.pop("o", [])), 0.0, 0.0][:2]
        sampler = Sampler(transform=(wide, 0.0, 0.0, tall, left, 1 - tall - bottom))  # our v runs downward
        self.maps[name] = image
        self.samplers[name] = (
            sampler._replace(wrap=("clamp", "clamp")) if options.pop("clamp", "") == ["on"] else sampler
        )
        if unknown := sorted(options.keys() - {*_HINTS, "bm"}):
            warnings.warn(f"{path}: the option -{unknown[0]} of {file.name} is left out", stacklevel=2)


def _as_normals(image: Image.Image) -> Image.Image:
    """`bump` means heights, but Blender writes normal maps there. Only a grey picture can be heights."""
    red, _, blue, _ = image.split()
    if ImageChops.difference(red, blue).getbbox():
        return image
    heights = np.asarray(red) / 255 * 2
    across, down = (np.roll(heights, -1, axis) - np.roll(heights, 1, axis) for axis in (1, 0))
    normals = math3d.normalize(np.dstack([-across, down, np.ones_like(heights)]))
    return Image.fromarray(np.round(normals * 127.5 + 127.5).astype(np.uint8))


def read_libraries(path: Path, names: str) -> dict[str, Look]:
    """One line of an OBJ file may name several libraries, and a name may hold spaces."""
    looks: dict[str, Look] = {}
    for name in re.split(r"(?<=\.mtl)\s+", names.replace('"', ""), flags=re.IGNORECASE):
        try:
            looks |= _read_mtl(art_of(path, name))
        except EngineError as error:
            warnings.warn(f"{error}; plain materials are used", stacklevel=2)
    return looks


def _read_mtl(path: Path) -> dict[str, Look]:
    looks, look = dict[str, Look](), Look()
    for number, keyword, rest in statements(path):
        try:
            if keyword == "newmtl":
                look = looks[rest] = Look()
            else:
                look.take(path, keyword, rest)
        except (ValueError, IndexError) as error:
            warnings.warn(f"{path}: line {number} is left out: {error}", stacklevel=2)
    return looks
