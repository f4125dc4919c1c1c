"""Turns the drawings in drawings.txt and deep_drawings.txt into shaded, outlined and animated frames on one sheet."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from engine import Array
from engine.ecs.fields import rgba
from engine.kits.tiles import Tile, Tileset
from tools.painting import picture, ramp

WIDTH, HEIGHT, GROUND, COLUMNS = 32, 40, 35, 16  # of a frame; feet stand on the row above GROUND
PALETTE = {
    "k": "#1c1626", "K": "#1c1626", "d": "#4a5068", "s": "#8c98b0", "w": "#e6edf5", "W": "#c4cedd", "n": "#4e3024",
    "b": "#86532f", "t": "#c08a52", "f": "#f5c096", "F": "#c98262", "r": "#d23a3e", "R": "#822236", "o": "#f5862e",
    "y": "#ffd35a", "Y": "#bf8a2a", "g": "#66b548", "G": "#33703e", "l": "#b4e05a", "u": "#4a78e0", "U": "#2d3e8e",
    "c": "#7ae8f2", "C": "#329eb0", "p": "#9256cc", "P": "#52307e", "m": "#f590c8", "e": "#ece3c6", "E": "#a89c80",
    "a": "#aeaab4", "A": "#7a778a", "z": "#4b495e", "Z": "#4b495e", **dict.fromkeys(".*+", "#00000000"),
}  # fmt: skip
RIM = (1.0, 0.62, 0.5, 0.9)  # round a foe's dark outline: one of the two stands out from any floor
FLAME_SIZES = {"torch": 3.0, "brazier": 4.4, "ghost_fire": 4.4, "lit_beacon": 6.5}
FLAMES = {"*": ["#d8401e", "#ff9a2e", "#ffe27a", "#fffbe0"], "+": ["#2d5ad0", "#38b8e8", "#9af4ff", "#ffffff"]}


@dataclass
class Drawing:
    name: str
    options: dict[str, int]
    letters: Array

    @property
    def pixels(self) -> Array:
        """Its colours, lit from the top left."""
        colors = np.array([[rgba(PALETTE[letter]) for letter in row] for row in self.letters])
        solid = np.pad(colors[..., 3], 1)
        light = 1 + 0.16 * (1 - solid[:-2, 1:-1]) - 0.16 * (1 - solid[1:-1, 2:]) - 0.1 * (1 - solid[2:, 1:-1])
        colors[..., :3] *= (light * np.linspace(1.1, 0.9, colors.shape[1]))[..., None]
        return colors


def drawings() -> list[Drawing]:
    found = []
    texts = [(Path(__file__).parent / name).read_text() for name in ("drawings.txt", "deep_drawings.txt")]
    for entry in [entry for text in texts for entry in text.split("\n= ")[1:]]:
        head, *rows = entry.strip().splitlines()
        name, *words = head.split()
        options = {key: int(value or 1) for key, _, value in (word.partition("=") for word in words)}
        width = max(map(len, rows))
        if "half" in options:
            rows = [
                row.rjust(width, ".") + row[::-1].replace("*", ".").replace("+", ".").ljust(width, ".") for row in rows
            ]
        found.append(Drawing(name, options, np.array([list(row.ljust(width, ".")) for row in rows])))
    return found


def outlined(pixels: Array, opacity: float = 1.0) -> Array:
    solid = pixels[..., 3] > 0
    return np.where((ndimage.binary_dilation(solid) & ~solid)[..., None], (0.08, 0.06, 0.12, opacity), pixels)


def _rimmed(pixels: Array) -> Array:
    solid = pixels[..., 3] > 0
    return np.where((ndimage.binary_dilation(solid) & ~solid)[..., None], RIM, pixels)


def _corner(shape: tuple[int, ...], options: dict[str, int]) -> tuple[int, int]:
    bottom = GROUND - 2 + shape[0] // 2 if "flat" in options else GROUND - options.get("lift", 0)
    return min(bottom, HEIGHT - 1) - shape[0], (WIDTH - shape[1]) // 2


def _framed(pixels: Array, options: dict[str, int]) -> Array:
    frame, (top, left) = np.zeros((HEIGHT, WIDTH, 4)), _corner(pixels.shape, options)
    frame[top : top + pixels.shape[0], left : left + pixels.shape[1]] = pixels
    return frame


def _moved(frame: Array, part: tuple[slice, slice], down: int, across: int = 0) -> Array:
    piece, rest = np.zeros_like(frame), frame.copy()
    piece[part], rest[part] = frame[part], 0
    piece = np.roll(piece, (down, across), (0, 1))
    return np.where(piece[..., 3:] > 0, piece, rest)


def _poses(drawing: Drawing) -> list[Array]:
    """Two of standing, four of walking, one of striking and one of lying dead."""
    frame, options, everything = _framed(drawing.pixels, drawing.options), drawing.options, slice(None)
    height, feet = len(drawing.letters), GROUND - options.get("lift", 0)
    hips, neck, middle = feet - (options["legs"] or height // 3), feet - height // 2, WIDTH // 2
    body, head = (slice(hips), everything), (slice(neck), everything)
    if "flies" in options:
        wings = [(everything, slice(middle - 5)), (everything, slice(middle + 5, None))]
        beats = [np.roll(_moved(_moved(frame, wings[0], n), wings[1], n), -(n > 0), 0) for n in (0, 1, 2, 1)]
        poses = [beats[0], beats[2], *beats]
    elif options["legs"]:
        legs = (slice(hips, None), slice(middle)), (slice(hips, None), slice(middle, None))
        steps = [step for leg in legs for step in (_moved(frame, leg, -2), _moved(frame, body, 1))]
        poses = [frame, _moved(frame, body, 1), *(_moved(step, head, 0, 1) for step in steps)]
    else:
        poses = [frame, _moved(frame, body, 1), _moved(frame, body, 2), *(np.roll(frame, -n, 0) for n in (2, 4, 1))]
    fallen = np.rot90(drawing.pixels)[::2] if options["legs"] > 1 and height > 13 else drawing.pixels[::2]
    corpse = _framed(fallen * (0.7, 0.62, 0.68, 1), {"flat": 1})
    return [*poses, _moved(_moved(frame, body, 1, 1), head, 0, 1), corpse]


def _flame(frame: Array, x: float, y: int, size: float, phase: int, colors: list[str]) -> None:
    down, across = np.indices(frame.shape[:2])
    up = (y + 0.5 - down) / (size * (2.7 + 0.35 * np.sin(phase * 2.4 + x)))
    width = size * np.sqrt(np.clip(1 - up, 0, 1)) * np.clip(0.75 + up * 2, 0, 1) * (1 - 0.4 * up)
    heat = 1 - np.abs(across - x - np.sin(up * 4 - phase * np.pi / 2) * up * size * 0.45) / (width + 1e-6)
    burning = (heat > 0) & (up > 0) & (up < 1)
    frame[burning] = ramp(np.round(heat * (1.15 - up) * 3.4) / 3, colors)[burning]


def _frames(drawing: Drawing) -> list[Image.Image]:
    options, fires = drawing.options, np.argwhere(np.isin(drawing.letters, list(FLAMES))).tolist()
    frames = _poses(drawing) if "figure" in options else [_framed(drawing.pixels, options)] * (4 if fires else 1)
    finished, (top, left) = [], _corner(drawing.letters.shape, options)
    for phase, plain in enumerate(frames):
        frame = outlined(plain, 0.5 if "flat" in options else 1.0)
        if "foe" in options and phase < 7:
            frame = _rimmed(frame)
        for y, x in fires:
            size = FLAME_SIZES.get(drawing.name, 1.3)
            _flame(frame, left + x + 0.5 * ("half" in options), top + y, size, phase, FLAMES[drawing.letters[y, x]])
        ground, half = Image.new("RGBA", (WIDTH, HEIGHT)), options.get("shadow", 0) / 2
        if half and phase < 7:
            ImageDraw.Draw(ground).ellipse((15.5 - half, GROUND - 3, 16 + half, GROUND + 2), (10, 6, 24, 105))
        finished.append(Image.alpha_composite(ground, picture(frame)))
    return finished


def sheet() -> tuple[Image.Image, Tileset]:
    """Every drawing but the decals. The first frame of each is a tile of its name's class."""
    frames: list[Image.Image] = []
    tiles = []
    for drawing in drawings():
        if "decal" not in drawing.options:
            own = _frames(drawing)
            tiles.append(Tile(len(frames), drawing.name))
            if len(own) == 4:
                tiles[-1].properties |= {"frames": 4, "rate": 9}
            if "glow" in drawing.options:
                tiles[-1].properties["glow"] = 0.15
            frames += own
    image = Image.new("RGBA", (COLUMNS * WIDTH, -(-len(frames) // COLUMNS) * HEIGHT))
    for n, frame in enumerate(frames):
        image.paste(frame, (n % COLUMNS * WIDTH, n // COLUMNS * HEIGHT))
    offset = 0, HEIGHT - GROUND + 2
    return image, Tileset(
        "things", 1, "crawl/things.png", (WIDTH, HEIGHT), 0, 0, offset, COLUMNS, len(frames), "", "bottom", tiles
    )


def slash() -> Array:
    """Four frames of a blade's arc, which points up."""
    y, x = np.mgrid[-1:1:48j, -1:1:48j]
    radius, angle, frames = np.hypot(x, y), np.arctan2(x, -y), []
    for reached in (-0.2, 0.8, 1.4, 1.9):
        behind = (reached - angle) / 2.0
        inside = (behind > 0) & (np.abs(angle) < 1.35) & (radius < 0.95)
        alpha = inside * (radius > 0.95 - 0.42 * (1 - behind) * np.cos(angle)) * np.clip(1.15 - behind, 0, 1)
        frames.append(np.dstack([np.ones((48, 48, 3)), np.round(alpha * 4) / 4]))
    return np.hstack(frames)


def orb() -> Array:
    """A spell's missile, for a tint to colour."""
    radius = np.hypot(*np.mgrid[-1:1:11j, -1:1:11j])
    light = np.select([radius < 0.45, radius < 0.75], [1.0, 0.8], 0.55)
    return np.dstack([light, light, light, np.select([radius < 0.75, radius < 1.05], [1.0, 0.6], 0.0)])


def arrow() -> Array:
    pixels = next(drawing.pixels for drawing in drawings() if drawing.name == "arrow")
    return outlined(np.pad(pixels, ((1, 1), (4, 4), (0, 0))), 0.6)
