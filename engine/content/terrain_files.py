"""Height maps, and the `.terrain` file that makes one a model."""

import io
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import numpy as np
from PIL import Image

from engine import math3d
from engine.content.assets import find
from engine.content.data import Degrees, Positive, Range, read_data
from engine.content.files import StrPath, naming, read_bytes, reading
from engine.content.ground import mottled, painted_ground
from engine.content.images import images
from engine.content.terrain import MAX_TERRAIN_SIDE, TerrainMesh
from engine.ecs import Color
from engine.kernel import Array

SUFFIX = ".terrain"


@dataclass(frozen=True)
class GroundLayer:
    """A picture, or else blotches of two colours."""

    picture: str = ""
    color: Color = (0.29, 0.46, 0.19, 1.0)
    other_color: Color = (0.53, 0.63, 0.27, 1.0)

    def image(self, seed: int) -> Image.Image:
        return images(self.picture) if self.picture else mottled(self.color, self.other_color, seed=seed)


@dataclass(frozen=True)
class TerrainFile:
    heights: str  # a grey picture, in which black is `lowest` and white is `highest`
    size: Positive = 100.0
    lowest: float = -16.0
    highest: float = 48.0
    paint: str = ""
    layers: list[GroundLayer] = field(default_factory=lambda: [GroundLayer()])
    cliff: GroundLayer | None = None
    cliff_slope: Degrees = 0.7
    tile: Positive = 8.0
    version: Annotated[int, Range(1, 1)] = 1

    def __post_init__(self) -> None:
        if not self.heights.strip():
            raise ValueError("heights must name a picture")
        if not 0 <= self.cliff_slope <= math.pi / 2:
            raise ValueError("cliff_slope is from 0 to 90 degrees")
        if self.lowest >= self.highest:
            raise ValueError("highest must be above lowest")

    def metres(self, shares: Array) -> Array:
        return self.lowest + shares * (self.highest - self.lowest)

    def mesh(self, shares: Array) -> TerrainMesh:
        """With these heights, from 0 to 1."""
        if self.paint:
            images(self.paint)  # so that a wrong name is refused now
        material = painted_ground(
            [layer.image(seed) for seed, layer in enumerate(self.layers)],
            self.paint or None,
            cliff=self.cliff.image(seed=4) if self.cliff else None,
            tile=self.tile,
            cliff_slope=self.cliff_slope,
        )
        return TerrainMesh.of(self.metres(shares), (self.size, self.size), "white", material)


def read_terrain(path: Path) -> TerrainMesh:
    file = read_data(path, TerrainFile)
    with naming(path):
        return file.mesh(read_heights(file.heights))


def read_heights(path: StrPath) -> Array:
    """From 0 for black to 1 for white, unless the picture is of floats."""
    file = find(path)
    with reading(file, "a height map"), Image.open(io.BytesIO(read_bytes(file))) as image:
        if max(image.size) > MAX_TERRAIN_SIDE:
            raise ValueError(f"it is over the limit of {MAX_TERRAIN_SIDE:,} on a side")
        if image.mode == "F":
            return np.asarray(image, np.float64)
        if image.mode.startswith("I"):
            return np.asarray(image) / 65535
        if any(";16" in str(tile.args) for tile in image.tile):
            return _deep_colors(file)
        return np.asarray(image.convert("L")) / 255


def _deep_colors(file: Path) -> Array:
    """Pillow keeps only the high byte of a 16-bit colour. Told the opposite byte order, it gives the low one."""
    high, low = (Image.open(io.BytesIO(read_bytes(file))) for _ in range(2))
    if high.format != "PNG" or low.tile[0].args not in ("RGB;16B", "RGBA;16B"):
        raise ValueError("its 16 bits cannot be read from this kind of file; save it as a grey PNG with no alpha")
    low.tile = [low.tile[0]._replace(args=f"{low.mode};16L")]
    return math3d.dot(np.asarray(high)[..., :3] * 256.0 + np.asarray(low)[..., :3], (0.299, 0.587, 0.114)) / 65535
