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
BORDERS = {"hems": "carpet", "banks": "water lava chasm", "shores": "ice mire"}
FIRST_DEEP_ROW, ROWS = 53, 89  # of tiles. Saves and maps hold their numbers, so new ones go at the bottom

WALLS = {  # from dark to light, and what grows on it
    "Castle": (["#232238", "#4a4a66", "#74738c", "#a9a4b2"], "#5c7a48"),
    "Crypt": (["#14282e", "#2f5560", "#55848a", "#9cc0b8"], "#4f8a58"),
    "Cave": (["#221a34", "#4a3866", "#74588e", "#b08cb8"], "#3f9488"),
    "Forge": (["#301c28", "#683e48", "#98625a", "#c89c80"], "#584448"),
    "Palace": (["#1c1838", "#403c78", "#6c64a8", "#b4a8d8"], "#8a5aa8"),
}
DEEP_WALLS = {
    "Timber": (["#2c2024", "#6c5444", "#b09c80", "#e8dcc0"], "#6c7c48"),
    "Root": (["#141c14", "#34402c", "#5c6440", "#989868"], "#78a040"),
    "Comb": (["#38200c", "#84501c", "#c08c30", "#f0d070"], "#e09020"),
    "Glacier": (["#182c54", "#3c68a0", "#80b0d8", "#e0f4ff"], "#f0f8ff"),
    "Oak": (["#201418", "#503028", "#805438", "#b88c58"], "#406050"),
    "Brass": (["#201c1c", "#54483c", "#907848", "#d8c080"], "#409080"),
    "Sandstone": (["#402c28", "#8c6848", "#c4a070", "#f0dca8"], "#3880a0"),
    "Night": (["#0c0a1c", "#282050", "#504088", "#9078c8"], "#c050a0"),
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


def _hexagons() -> Array:
    middles = np.array([(16 * row, 16 * column + 8 * (row % 2)) for row in range(4) for column in range(4)])
    down, across = ((axis[..., None] - middles[:, n] + SIDE / 2) % SIDE - SIDE / 2 for n, axis in enumerate((Y, X)))
    return np.hypot(down * 0.87, across + 0.1).argmin(axis=2)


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


def _deep_floors(rng: Rng) -> dict[str, tuple[str, Array]]:
    street, peat = ["#242430", "#505060", "#80808c", "#b8b4b0"], ["#1c1c14", "#44402c", "#686040", "#948c60"]
    wax, snow = ["#30200c", "#6c4c20", "#9c7434", "#c8a458"], ["#485878", "#8094b4", "#b0c0d8", "#dce8f4"]
    wood, steel = ["#241818", "#54382c", "#80583c", "#b08858"], ["#181c24", "#3c4450", "#646c78", "#9ca4a8"]
    sand, night = ["#483424", "#887048", "#b09868", "#d8c490"], ["#100c20", "#342c54", "#585080", "#9088b8"]
    slabs, lozenges = Y // 16 * 4 + X // 16, (X + Y) // 16 % 4 * 4 + (X - Y) // 16 % 4
    parquet = slabs * 4 + np.where((X // 16 + Y // 16) % 2, X // 4 % 4, Y // 4 % 4)
    rivets = 0.3 * ((X % 32 % 25 == 3) & (Y % 32 % 25 == 3))
    dunes = 0.55 + 0.07 * np.sin((Y + 14 * noise(rng, X.shape, 30)) * np.pi / 4) + 0.06 * rng.random(X.shape)
    drifts = 0.4 + 0.3 * noise(rng, X.shape, 18) + 0.2 * (rng.random(X.shape) < 0.02)
    gleams = _carved(rng, _cobbles(rng, 3), -0.25, 0.04) + 0.16 * ((X + Y) % 32 < 3)
    stars = 0.05 + 0.2 * noise(rng, X.shape, 24) + 0.8 * (rng.random(X.shape) < 0.008)
    return {
        "Setts": ("floor", _painted(_carved(rng, _courses(rng, 8, (8, 10)), 0.2), street)),
        "Peat": ("floor", _overgrown(rng, _painted(_carved(rng, _cobbles(rng, 4), 0.08, 0.04), peat), "#688838", 0.4)),
        "Bog": ("mire", _liquid(rng, ["#243828", "#38583c", "#507850", "#98c078"])),
        "Wax": ("floor", _painted(_carved(rng, _hexagons(), 0.22), wax)),
        "Honey": ("mire", _liquid(rng, ["#98801c", "#b8a028", "#d0c040", "#f0f0a0"])),
        "Snow": ("floor", _painted(drifts, snow)),
        "Ice": ("ice", _painted(gleams, ["#184870", "#3078a8", "#58a8d0", "#d0f4ff"])),
        "Parquet": ("floor", _painted(_carved(rng, parquet, 0.18, 0.07), wood)),
        "Green carpet": ("carpet", _carpet(rng, ["#0c2420", "#184838", "#28684c", "#c0b060"])),
        "Plates": ("floor", _painted(_carved(rng, Y // 32 * 2 + X // 32, 0.3, 0.05) + rivets, steel)),
        "Grating": ("floor", _painted(np.where((X % 4 == 0) | (Y % 8 == 0), 0.6, 0.22), wax)),
        "Sand": ("floor", _painted(dunes, sand)),
        "Glazed tiles": ("floor", _overgrown(rng, _painted(_carved(rng, lozenges, 0.2), sand), "#3888a0", 0.3)),
        "Quicksand": ("mire", _liquid(rng, ["#584028", "#705434", "#886c44", "#b09868"])),
        "Obsidian": ("floor", _painted(_carved(rng, _cobbles(rng, 4), 0.22), night)),
        "Runes": ("floor", _painted(_carved(rng, _hexagons(), -0.3, 0.04) - 0.1, night)),
        "Black water": ("chasm", _liquid(rng, ["#081418", "#102828", "#1c4440", "#508878"])),
        "Chasm": ("chasm", _painted(stars, ["#020208", "#100c28", "#504890", "#e0e0ff"])),
    }


def _wall(rng: Rng, name: str) -> list[Array]:
    """Its top, its faces, and its top as it looks far from any rim."""
    colors, growth = (WALLS | DEEP_WALLS)[name]
    is_natural = name in ("Cave", "Root", "Comb", "Glacier")
    top = _painted(_carved(rng, _cobbles(rng, 6), 0.2, 0.08) + 0.06, colors)
    if name == "Comb":
        stones = _hexagons()
    elif is_natural:
        stones = _cobbles(rng, 6, 0.5)
    elif name in ("Timber", "Oak", "Brass"):  # upright panels
        stones = Y // 16 * 8 + X // (8 if name == "Oak" else 16)
    else:
        stones = _courses(rng, 4 if name in ("Castle", "Crypt", "Forge") else 8, (7, 9, 12))
    if name in ("Castle", "Crypt"):
        stones = np.where((Y >= 24) & (Y < 32), _courses(rng, 8, (14, 18)) + 999, stones)
    row, height = np.where(Y < 32, Y, Y % 16), np.where(Y < 32, 32, 16)
    light = _carved(rng, stones, 0.3, 0.11) + 0.1 - 0.24 * row / height - 0.2 * (row == 3) - 0.1 * (row == 4)
    if not is_natural:  # a pilaster every four tiles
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


def _shore(bits: int) -> Array:
    y, x = np.indices((TILE, TILE))
    ragged = np.maximum(_distances(bits) - 1.2 * (1 + np.sin((x + y) * np.pi / 4)), 0)
    return _bands(ragged, [(*SHADE, 0.45), (1, 1, 1, 0.35), (1, 1, 1, 0.12), (0, 0, 0, 0)])


def tileset() -> tuple[Image.Image, Tileset]:
    rng, image, tiles = np.random.default_rng(7), Image.new("RGBA", (COLUMNS * TILE, ROWS * TILE)), []

    def put(index: int, pixels: Array, kind: str, brush: str = "") -> None:
        image.paste(picture(pixels), (index % COLUMNS * TILE, index // COLUMNS * TILE))
        side = range(len(pixels) // TILE)
        for y, x in itertools.product(side, side) if kind else ():
            tiles.append(
                Tile(index + y * COLUMNS + x, kind, properties={"brush": brush} if brush and x == y == 0 else {})
            )

    def put_overlays(first: int, kind: str, draw: Callable[[int], Array]) -> None:
        for bits in range(256):
            put(first + bits, draw(bits), "" if bits else kind)
        if kind in BORDERS:
            tiles[-1].properties["borders"] = BORDERS[kind]

    def put_wall(first: int, name: str) -> None:
        for part, (pixels, kind) in enumerate(zip(_wall(rng, name), ("wall", "", ""))):
            put(first + part * 4, pixels, kind, f"{name} wall")

    for n, (name, (kind, pixels)) in enumerate(_floors(rng).items()):
        put(n // 8 * 4 * COLUMNS + n % 8 * 4, pixels, kind, name)
    for n, name in enumerate(WALLS):
        put_wall((8 + n // 2 * 4) * COLUMNS + n % 2 * 12, name)
    for n, (kind, draw) in enumerate({"rims": _rim, "shadows": _shadow, "hems": _hem, "banks": _bank}.items()):
        put_overlays((20 + 8 * n) * COLUMNS, kind, draw)
    for n, decal in enumerate(found for found in drawings() if "decal" in found.options):
        down, across = (TILE - side for side in decal.letters.shape)
        pixels = np.pad(decal.pixels, ((down // 2, down - down // 2), (across // 2, across - across // 2), (0, 0)))
        put(52 * COLUMNS + n, outlined(pixels, 0.3) * (1, 1, 1, 0.5), "decal", decal.name.title())
    for n, (name, (kind, pixels)) in enumerate(_deep_floors(rng).items()):
        put((FIRST_DEEP_ROW + n // 8 * 4) * COLUMNS + n % 8 * 4, pixels, kind, name)
    for n, name in enumerate(DEEP_WALLS):
        put_wall((FIRST_DEEP_ROW + 12 + n // 2 * 4) * COLUMNS + n % 2 * 12, name)
    put_overlays((ROWS - 8) * COLUMNS, "shores", _shore)
    return image, Tileset("dungeon", 1, "crawl/dungeon.png", columns=COLUMNS, count=ROWS * COLUMNS, tiles=tiles)
