"""The pictures that lie on roads and cars: gravel, earth, snow and tarmac, grime, and a billow of dust."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial import cKDTree

from engine import Array
from tools.painting import noise, picture, ramp, save_image, smoothstep

Rng = np.random.Generator
SIZE = 512
ACROSS = np.linspace(-1.3, 1.3, SIZE)[None, :]  # the road's edges are at -1 and 1


def _streaks(rng: Rng, width: float, stretch: int) -> Array:
    """Noise that is drawn out along the road."""
    short = np.tile(noise(rng, (SIZE // stretch, SIZE), width, 0.7), (3, 1)).astype(np.float32)
    return np.asarray(Image.fromarray(short).resize((SIZE, 3 * SIZE), Image.Resampling.BICUBIC))[SIZE : 2 * SIZE]


def _ruts(rng: Rng, pairs: list[tuple[float, float]], width: float) -> Array:
    """How deeply wheels have cut, from 0 to 1. Each pair of tracks is its middle and its depth, and wanders."""
    cut = np.zeros((SIZE, SIZE))
    for middle, depth in pairs:
        wander = (noise(rng, (SIZE,), 300, 0.1)[:, None] - 0.5) * 0.07
        for wheel in (-0.15, 0.15):
            fading = 0.6 + 0.4 * noise(rng, (SIZE,), 120)[:, None]
            cut = np.maximum(cut, depth * fading * np.exp(-(((ACROSS - middle - wheel - wander) / width) ** 4)))
    return cut


def _stones(rng: Rng, share: Array) -> Array:
    """Pale stones, each with a shadow: what to add to the brightness. `share` of the pixels start one."""
    seeds = (rng.random((SIZE, SIZE)) < share) * rng.uniform(0.4, 1.0, (SIZE, SIZE))
    stones = np.maximum(seeds, np.roll(seeds, 1, axis=1))
    return stones - 0.9 * np.roll(stones, -1, axis=0)


def _loose(rng: Rng, colors: list[str], stoniness: float) -> Array:
    """Swept hard in the ruts, and loose between them and toward the edges."""
    ruts = _ruts(rng, [(0.0, 1.0), (-0.52, 0.6), (0.55, 0.55)], width=0.055)
    edge = smoothstep(0.8, 1.15, np.abs(ACROSS) + 0.25 * (noise(rng, (SIZE, SIZE), 24) - 0.5))
    level = 0.68 - 0.42 * ruts + 0.4 * (_streaks(rng, 7, 16) - 0.5) + 0.25 * (noise(rng, (SIZE, SIZE), 50, 0.7) - 0.5)
    level += (rng.random((SIZE, SIZE)) - 0.5) * 0.2 * (1 - 0.7 * ruts) - 0.12 * edge
    level += 0.4 * _stones(rng, stoniness * (1 - ruts) ** 3 * (1 + 2 * edge))
    return ramp(level, colors)


def _snow(rng: Rng) -> Array:
    """Packed to blue ice in the ruts, and worn through to the grit in the deepest."""
    ruts = _ruts(rng, [(0.0, 1.0), (-0.5, 0.65), (0.54, 0.7), (0.2, 0.35), (-0.27, 0.3)], width=0.05)
    driven = 1 - smoothstep(0.75, 1.0, np.abs(ACROSS))
    level = 1 - driven * (0.1 + 0.3 * _streaks(rng, 5, 32)) - ruts * (0.3 + 0.45 * _streaks(rng, 6, 4))
    level += (rng.random((SIZE, SIZE)) - 0.5) * 0.08 + 0.3 * _stones(rng, 0.012 * driven)
    return ramp(level, ["#6e6670", "#98a4c0", "#c8d4ea", "#ffffff"])


def _tarmac(rng: Rng) -> Array:
    """Chippings, darker where tyres run, with cracks and patches."""
    level = 0.76 - 0.17 * _ruts(rng, [(0.0, 1.0), (-0.5, 0.6), (0.5, 0.6)], width=0.08)
    level += (rng.random((SIZE, SIZE)) - 0.5) * 0.2 + 0.2 * (_streaks(rng, 14, 8) - 0.5)
    cracks = np.abs(noise(rng, (SIZE, SIZE), 150, 0.6) - 0.5) < 0.005
    level -= 0.3 * cracks * smoothstep(0.45, 0.6, noise(rng, (SIZE, SIZE), 200))
    for top, left, length, width in ((60, 110, 70, 70), (330, 300, 44, 95)):
        level[top : top + length, left : left + width] -= 0.13
    return ramp(level, ["#606068", "#ffffff"])


def _grime(rng: Rng, size: int = 128) -> Array:
    """Red is splashes. Green and blue are level within each facet of a crumpled panel."""
    places = np.stack(np.meshgrid(np.arange(size), np.arange(size)), axis=-1)
    facets = cKDTree(rng.uniform(0, size, (110, 2)), boxsize=size).query(places)[1]
    return np.dstack([noise(rng, (size, size), 22, 0.9), rng.random((110, 2))[facets]])


def _billow(rng: Rng, size: int = 64) -> Array:
    x, y = np.meshgrid(*[np.linspace(-1, 1, size)] * 2)
    lumps = noise(rng, (size, size), 22, 0.6)
    cover = smoothstep(1.0, 0.15, np.hypot(x, y)) * (0.45 + 0.55 * lumps)
    return np.dstack([*[0.86 + 0.14 * lumps] * 3, cover])


def generate(folder: Path) -> None:
    rng = np.random.default_rng(21)
    roads = {
        "gravel": _loose(rng, ["#74685e", "#c4bab0", "#ffffff"], stoniness=0.035),
        "earth": _loose(rng, ["#80605a", "#d0bab0", "#ffffff"], stoniness=0.012),
        "snow": _snow(rng),
        "tarmac": _tarmac(rng),
    }
    for name, pixels in roads.items():
        save_image(folder / f"{name}.png", picture(pixels[..., :3]).quantize(48))
    save_image(folder / "grime.png", _grime(rng))
    save_image(folder / "billow.png", _billow(rng))
