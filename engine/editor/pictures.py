"""The height maps, paints and masks that are being painted: as their files have them, and as they are shown."""

import io
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from engine.content import Assets, find, images, meshes, read_data, write_atomically
from engine.content.assets import stamp_of
from engine.content.images import as_stored
from engine.content.terrain import TerrainMesh
from engine.content.terrain_files import SUFFIX, TerrainFile, read_heights
from engine.errors import EngineError
from engine.kernel import Array

# Each is known by the name of its PNG file, but heights by that of their terrain. None is ever changed in place.
Painted = Mapping[str, Array]
WHITE = 65535  # in a height map


def is_terrain(name: str) -> bool:
    return name.lower().endswith(SUFFIX)


def as_png(pixels: Array) -> bytes:
    Image.fromarray(pixels).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def _file_of(name: str) -> Path:
    return find(read_data(name, TerrainFile).heights if is_terrain(name) else name)


class Pictures:
    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self._first: dict[str, Array] = {}  # as they were before any stroke
        self._saved: dict[str, Array] = {}
        self._shown: dict[str, Array] = {}
        self._files: dict[str, Path] = {}
        self._stamps: dict[str, object] = {}

    def __getitem__(self, name: str) -> Array:
        """Heights have 16 bits, and the others are RGB."""
        if name not in self._shown:
            with self._assets:
                file = _file_of(name)
                if file.suffix.lower() != ".png":
                    raise EngineError(f"{file.name}: only a PNG file can be painted")
                if is_terrain(name):
                    pixels = np.round(read_heights(file) * WHITE).astype(np.uint16)
                else:
                    pixels = np.asarray(as_stored(name).convert("RGB"))
            self._first[name] = self._saved[name] = self._shown[name] = pixels
            self._files[name], self._stamps[name] = file, stamp_of(file)
        return self._shown[name]

    @property
    def unsaved(self) -> dict[str, Array]:
        return {name: pixels for name, pixels in self._shown.items() if pixels is not self._saved[name]}

    def show(self, painted: Painted) -> None:
        """Those that are left out go back to how they first were. The game sees them too."""
        for name in painted.keys() | self._shown.keys():
            shown = self[name]
            if (pixels := painted.get(name, self._first[name])) is not shown:
                self._put(name, pixels)

    def _put(self, name: str, pixels: Array) -> None:
        self._shown[name] = pixels
        with self._assets:
            if is_terrain(name):
                file, was = read_data(name, TerrainFile), meshes(name)
                heights = file.metres(pixels / WHITE)
                mesh = TerrainMesh.of(heights, (file.size, file.size), "white", was.parts[0].material)
                meshes.replace(name, replace(meshes.files[name], item=mesh))
            else:
                images(name)
                images.replace(name, replace(images.files[name], item=Image.fromarray(pixels).convert("RGBA")))

    def changed_outside(self) -> list[str]:
        return [name for name, file in self._files.items() if stamp_of(file) != self._stamps[name]]

    def forget(self, name: str) -> None:
        """Show it as its file now has it."""
        for table in (self._first, self._saved, self._shown, self._files, self._stamps):
            del table[name]
        with self._assets:
            (meshes if is_terrain(name) else images).forget(name, self._assets)

    def save(self) -> None:
        for name, pixels in self.unsaved.items():
            write_atomically(self._files[name], as_png(pixels))
            self._saved[name], self._stamps[name] = pixels, stamp_of(self._files[name])

    def close(self) -> None:
        for name in list(self._shown):
            self.forget(name)
