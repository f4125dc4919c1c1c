"""The dungeon's tileset: floors and walls whose textures span 4x4 tiles, and the trimmings that give them height."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image
from scipy import ndimage

from engine import Array
from engine.kits.tiles import Tile, Tileset
from engine.kits.tiles.relief import NEIGHBOURS
from tools.crawl.sprites import drawings, outlined
from tools.painting import noise, picture, ramp

TILE, SIDE, COLUMNS = 16, 64, 32
Rng = np.random.Generator
Y, X = np.indices((SIDE, SIDE))
SHADE = np.array([0.05, 0.04, 0.13])
DEEP = 0.42  # how much of that covers a wall's top, away from its rim
BORDERS = {"hems": "carpet", "banks": "water lava"}

WALLS = {  # from dark to light, and what grows on it
    "Castle": (["#232238", "#4a4a66", "#74738c", "#a9a4b2"], "#5c7a48"),
    "Crypt": (["#14282e", "#2f5560", "#55848a", "#9cc0b8"], "#4f8a58"),
    "Cave": (["#221a34", "#4a3866", "#74588e", "#b08cb8"], "#3f9488"),
    "Forge": (["#301c28", "#683e48", "#98625a", "#c89c80"], "#584448"),
    "Palace": (["#1c1838", "#403c78", "#6c64a8", "#b4a8d8"], "#8a5aa8"),
}


def _courses(rng: Rng, height: int, widths: Sequence[int]) -> Array:
    """A number for each stone, in rows of blocks that wrap round."""
    stones = np.zeros((SIDE, SIDE), np.int64)
    for row in range(SIDE // height):
        ends = np.cumsum(rng.choice(widths, SIDE))
        line = np.searchsorted(ends[ends <= SIDE - min(widths)], np.arange(SIDE), side="right")
        stones[row * height : (row + 1) * height] = np.roll(line, rng.integers(SIDE)) + row * 32
    return stones


def _cobbles(rng: Rng, count: int, squash: float = 1.2) -> Array:
    grid = (np.indices((count, count)).reshape(2, -1).T + rng.uniform(0.1, 0.9, (count * count, 2))) * SIDE / count
    down, across = ((axis[..., None] - grid[:, n] + SIDE / 2) % SIDE - SIDE / 2 for n, axis in enumerate((Y, X)))
    return np.hypot(down * squash, across).argmin(axis=2)


def _flags(rng: Rng) -> Array:
    """Square slabs, some of them in halves or quarters."""
    split = rng.choice(4, (4, 4), p=(0.4, 0.2, 0.2, 0.2))[Y // 16, X // 16]
    return (Y // 16 * 4 + X // 16) * 4 + (X // 8 % 2 + Y // 8 % 2 * 2 & split)


def _carved(rng: Rng, stones: Array, depth: float = 0.3, variety: float = 0.09) -> Array:
    """Lightness from 0 to 1: each stone has its own, a lit top and left edge, and mortar below and to the right."""
    above, left, below, right = (stones != np.roll(stones, step, axis) for step in (1, -1) for axis in (0, 1))
    mortar = below | right
    light = 0.56 + rng.uniform(-variety, variety, stones.max() + 1)[stones] + (noise(rng, X.shape, 9) - 0.5) * 0.2
    light += (
        0.13 * above
        + 0.06 * left
        - 0.07 * np.roll(below, -1, 0)
        + 0.08 * rng.choice((-1, 0, 1), X.shape, p=(0.04, 0.93, 0.03))
    )
    return np.where(mortar | (above & left), 0.52 - depth, light)


def _painted(light: Array, colors: Sequence[str]) -> Array:
    return ramp(np.round(light * 14) / 14, colors)


def _overgrown(rng: Rng, pixels: Array, color: str, amount: Array | float) -> Array:
    patches = noise(rng, X.shape, 14, 0.75) + (0.5 - pixels[..., 1]) * 0.5 > 1.02 - amount
    growth = ramp(pixels[..., 1] + rng.uniform(0.35, 0.55, X.shape), ["#000000", color])
    return np.where(patches[..., None], growth, pixels)


def _carpet(rng: Rng, colors: Sequence[str]) -> Array:
    diamond = np.abs(X % 16 - 7.5) + np.abs(Y % 16 - 7.5)
    return _painted(
        0.45 + 0.2 * (diamond == 7) + 0.3 * (diamond < 2.5) - 0.1 * (diamond > 11) + 0.14 * noise(rng, X.shape, 20),
        colors,
    )


def _liquid(rng: Rng, colors: Sequence[str]) -> Array:
    cells = _cobbles(rng, 5, 1.7)
    veins = (cells != np.roll(cells, 1, 0)) | (cells != np.roll(cells, 1, 1))
    glow = ndimage.gaussian_filter(veins * 1.0, 1.6, mode="wrap")
    return _painted(0.15 + 0.9 * glow + 0.35 * veins * noise(rng, X.shape, 16) + 0.25 * noise(rng, X.shape, 24), colors)


def _floors(rng: Rng) -> dict[str, tuple[str, Array]]:
    sand, slate = ["#33283a", "#6c5a58", "#9c8570", "#d0b890"], ["#1c2c38", "#40606c", "#6a8f92", "#a8c8bc"]
    earth, iron = ["#241e2c", "#50424a", "#7c6660", "#a8907c"], ["#201a26", "#484050", "#70646c", "#a89890"]
    marble, checks = ["#201c3a", "#4c4878", "#8480ac", "#d0cce4"], (X // 16 + Y // 16) % 2 * 0.2 - 0.1
    slabs, lozenges = Y // 16 * 4 + X // 16, (X + Y) // 16 % 4 * 4 + (X - Y) // 16 % 4
    return {
        "Flagstones": ("floor", _painted(_carved(rng, _flags(rng)), sand)),
        "Cobbles": ("floor", _overgrown(rng, _painted(_carved(rng, _cobbles(rng, 7)), sand), "#6c9048", 0.26)),
        "Planks": (
            "floor",
            _painted(_carved(rng, _courses(rng, 4, (20, 28, 36)), 0.26), ["#2c1c20", "#6c4430", "#a06c40", "#d09c5c"]),
        ),
        "Slate": ("floor", _overgrown(rng, _painted(_carved(rng, _flags(rng)), slate), "#58a068", 0.22)),
        "Mosaic": (
            "floor",
            _painted(_carved(rng, lozenges, 0.24) + (lozenges + lozenges // 4) % 2 * 0.12 - 0.06, slate),
        ),
        "Earth": (
            "floor",
            _overgrown(rng, _painted(_carved(rng, _cobbles(rng, 5), 0.13, 0.05), earth), "#50907c", 0.3),
        ),
        "Moss": ("floor", _overgrown(rng, _painted(_carved(rng, _cobbles(rng, 8), 0.2), earth), "#5c9c74", 0.52)),
        "Basalt": ("floor", _painted(_carved(rng, _cobbles(rng, 5)), iron)),
        "Brick": (
            "floor",
            _painted(_carved(rng, _courses(rng, 8, (12, 16))), ["#201c28", "#48424c", "#726a6c", "#a89c8c"]),
        ),
        "Marble": ("floor", _painted(_carved(rng, slabs, 0.2, 0.03) + checks, marble)),
        "Inlay": ("floor", _painted(_carved(rng, lozenges, 0.22, 0.05), marble)),
        "Red carpet": ("carpet", _carpet(rng, ["#38101e", "#761e30", "#a8343c", "#e0904c"])),
        "Blue carpet": ("carpet", _carpet(rng, ["#141a40", "#243a7c", "#3858a8", "#90b0e0"])),
        "Water": ("water", _liquid(rng, ["#102c50", "#1c5c88", "#3898b8", "#b8f0f0"])),
        "Lava": ("lava", _liquid(rng, ["#781418", "#d8401a", "#ff9428", "#fff0a0"])),
    }


def _wall(rng: Rng, name: str) -> list[Array]:
    """Its top, its faces, and its top as it looks far from any rim."""
    colors, growth = WALLS[name]
    top = _painted(_carved(rng, _cobbles(rng, 6), 0.2, 0.08) + 0.06, colors)
    stones = _cobbles(rng, 6, 0.5) if name == "Cave" else _courses(rng, 8 if name == "Palace" else 4, (7, 9, 12))
    if name in ("Castle", "Crypt"):
        stones = np.where((Y >= 24) & (Y < 32), _courses(rng, 8, (14, 18)) + 999, stones)
    row, height = np.where(Y < 32, Y, Y % 16), np.where(Y < 32, 32, 16)
    light = _carved(rng, stones, 0.3, 0.11) + 0.1 - 0.24 * row / height - 0.2 * (row == 3) - 0.1 * (row == 4)
    if name != "Cave":  # a pilaster every four tiles
        light = np.where(X < 8, 0.72 - 0.2 * row / height - 0.045 * X - 0.2 * (row % 8 == 3), light - 0.2 * (X < 10))
    light = np.select(
        [row == 0, row < 3, row == height - 1], [0.1, 0.92 - 0.08 * row - 0.25 * (X % 8 == 7), 0.08], light
    )
    deep = top.copy()
    deep[..., :3] += (SHADE - deep[..., :3]) * DEEP
    return [top, _overgrown(rng, _painted(light, colors), growth, 0.34 * row / height), deep]


def _distances(bits: int, reach: Callable[[int, int], float] = lambda dx, dy: 1.0) -> Array:
    """For each pixel of a tile, how many lie between it and the nearest of these neighbours, over their `reach`."""
    y, x = np.indices((TILE, TILE))
    nearest = np.full((TILE, TILE), 99.0)
    for bit, (dx, dy) in enumerate(NEIGHBOURS):
        if bits >> bit & 1:
            gaps = [{-1: along, 0: 0 * along, 1: TILE - 1 - along}[step] for along, step in ((x, dx), (y, dy))]
            nearest = np.minimum(nearest, np.maximum(*gaps) / reach(dx, dy))
    return nearest


def _bands(distances: Array, colors: Sequence[Sequence[float]]) -> Array:
    return np.array(colors)[np.minimum(distances.astype(int), len(colors) - 1)]


def _rim(bits: int) -> Array:
    lit, (y, x) = (1, 0.95, 0.88), np.indices((TILE, TILE))
    bands = [(*SHADE, 0.85), (*lit, 0.4), *[(*lit, 0.18)] * 3, (*SHADE, 0.8), (*SHADE, 0.65), (*SHADE, DEEP)]
    pixels, far = _bands(_distances(bits), bands), _distances(bits)
    along = np.where(np.gradient(far, axis=0) != 0, x, y)
    pixels[(far > 0) & (far < 5) & (along % 8 == 7)] = (*SHADE, 0.4)
    return pixels


def _shadow(bits: int) -> Array:
    distances = _distances(bits, lambda dx, dy: 0.5 if dy > 0 else 1.8 if dy < 0 or dx < 0 else 1.0)
    return _bands(distances, [(*SHADE, opacity) for opacity in (0.5, 0.38, 0.26, 0.14, 0.06, 0)])


def _hem(bits: int) -> Array:
    gold = (0.9, 0.68, 0.3)
    return _bands(_distances(bits), [(*SHADE, 0.7), (*gold, 1), (*SHADE, 0.4), (*gold, 0.6), (0, 0, 0, 0)])


def _bank(bits: int) -> Array:
    kerb = [(0.2, 0.19, 0.26, 1), (0.62, 0.6, 0.62, 1), (0.45, 0.43, 0.5, 1), (*SHADE, 0.9)]
    pixels = _bands(_distances(bits), [*kerb, (1, 1, 0.9, 0.25), (0, 0, 0, 0)])
    drop = (_distances(bits & 0b111) < 8) & (_distances(bits) > 2) & bool(bits & 2)
    pixels[drop] = (*SHADE * 2, 0.7)
    return pixels


def tileset() -> tuple[Image.Image, Tileset]:
    rng, image, tiles = np.random.default_rng(7), Image.new("RGBA", (COLUMNS * TILE, 53 * TILE)), []

    def put(index: int, pixels: Array, kind: str, brush: str = "") -> None:
        image.paste(picture(pixels), (index % COLUMNS * TILE, index // COLUMNS * TILE))
        side = range(len(pixels) // TILE)
        for y, x in itertools.product(side, side) if kind else ():
            tiles.append(
                Tile(index + y * COLUMNS + x, kind, properties={"brush": brush} if brush and x == y == 0 else {})
            )

    for n, (name, (kind, pixels)) in enumerate(_floors(rng).items()):
        put(n // 8 * 4 * COLUMNS + n % 8 * 4, pixels, kind, name)
    for n, name in enumerate(WALLS):
        first = (8 + n // 2 * 4) * COLUMNS + n % 2 * 12
        for part, (pixels, kind) in enumerate(zip(_wall(rng, name), ("wall", "", ""))):
            put(first + part * 4, pixels, kind, f"{name} wall")
    for n, (kind, draw) in enumerate({"rims": _rim, "shadows": _shadow, "hems": _hem, "banks": _bank}.items()):
        for bits in range(256):
            put((20 + 8 * n) * COLUMNS + bits, draw(bits), "" if bits else kind)
        if kind in BORDERS:
            tiles[-1].properties["borders"] = BORDERS[kind]
    for n, decal in enumerate(found for found in drawings() if "decal" in found.options):
        down, across = (TILE - side for side in decal.letters.shape)
        pixels = np.pad(decal.pixels, ((down // 2, down - down // 2), (across // 2, across - across // 2), (0, 0)))
        put(52 * COLUMNS + n, outlined(pixels, 0.3) * (1, 1, 1, 0.85), "decal", decal.name.title())
    return image, Tileset("dungeon", 1, "crawl/dungeon.png", columns=COLUMNS, count=53 * COLUMNS, tiles=tiles)
