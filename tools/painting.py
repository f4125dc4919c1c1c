"""Pictures as arrays of sRGB numbers from 0 to 1: noise, colour ramps, mountains and nebulae."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy import ndimage

from engine import Array, math3d
from engine.ecs.fields import rgba


def _stretched(values: Array) -> Array:
    return (values - values.min()) / np.ptp(values)


def noise(rng: np.random.Generator, shape: tuple[int, ...], feature: float, roughness: float = 0.5) -> Array:
    """Clouds from 0 to 1 that tile on every axis. The largest blobs are about `feature` cells across."""
    frequency = np.sqrt(sum(axis**2 for axis in np.meshgrid(*map(np.fft.fftfreq, shape), indexing="ij"))) * feature
    gain = (1 + (2 * frequency) ** 2) ** -((len(shape) / 2 + 2 * (1 - roughness)) / 2)
    return _stretched(np.fft.ifftn(np.fft.fftn(rng.normal(size=shape)) * gain).real)


def noise_at(rng: np.random.Generator, points: Array, octaves: int = 5, roughness: float = 0.55) -> Array:
    """Clouds from 0 to 1 at any points in space, with blobs about one unit across."""
    lattice, total = rng.random((32, 32, 32)), np.zeros(points.shape[:-1])
    for octave in range(octaves):
        places = np.moveaxis(points * 2.03**octave + rng.uniform(0, 32, 3), -1, 0)
        total += ndimage.map_coordinates(lattice, places, order=3, mode="grid-wrap") * roughness**octave
    return _stretched(total)


def ramp(values: Array, colors: Sequence[Any], stops: Sequence[float] | None = None) -> Array:
    """RGBA for each value, from colours at evenly spaced or given stops."""
    places = np.linspace(0, 1, len(colors)) if stops is None else stops
    return np.stack([np.interp(values, places, band) for band in zip(*map(rgba, colors))], axis=-1)


def smoothstep(low: Any, high: Any, values: Array) -> Array:
    share = np.clip((values - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def picture(pixels: Array) -> Image.Image:
    """From grey, RGB or RGBA."""
    return Image.fromarray((np.clip(pixels, 0, 1) * 255).round().astype(np.uint8))


def save_image(path: Path, pixels: Array | Image.Image) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    (pixels if isinstance(pixels, Image.Image) else picture(pixels)).save(path, optimize=True)


def normal_map(heights: Array) -> Array:
    """From heights in pixels, which tile."""
    down, across = ((np.roll(heights, -1, axis) - np.roll(heights, 1, axis)) / 2 for axis in (0, 1))
    return math3d.normalize(np.stack([-across, down, np.ones_like(heights)], axis=-1)) / 2 + 0.5


def mountains(
    rng: np.random.Generator, size: tuple[int, int], peaks: int, lit: Any, shaded: Any, foot: Any, snow: Any = None
) -> Array:
    """A faceted range for a `Panorama`, which fades down to the colour `foot` and joins at its ends."""
    width, height = size
    up, x = np.meshgrid(np.linspace(1, 0, height), np.arange(width), indexing="ij")
    pixels = np.zeros((height, width, 4))
    for top in np.sort(rng.uniform(0.25, 0.96, peaks) ** 1.3)[::-1]:
        away = (x - rng.uniform(0, width) + width / 2) % width - width / 2
        slope = rng.uniform(0.45, 0.8) / height
        crags, spine = (
            np.interp(np.arange(n), np.linspace(0, n, k), rng.normal(size=k)) for n, k in ((width, 140), (height, 9))
        )
        depth = top - np.abs(away) * slope + crags * np.minimum(np.abs(away) * slope * 0.25, 0.022) - up
        side = np.clip(away + spine[:, None] * (top - up) * height * 0.22 + 0.5, 0, 1)[..., None]
        color = np.array(rgba(lit)) * (1 - side) + np.array(rgba(shaded)) * side
        if snow is not None:
            color = np.where((up > 0.6 + 0.03 * crags)[..., None], np.array(rgba(snow)) * (1 - 0.22 * side), color)
        color += (np.array(rgba(foot)) - color) * np.clip(1 - up / (top * 0.9), 0, 1)[..., None] ** 1.5
        cover = np.clip(depth * height, 0, 1)[..., None]
        color[..., 3] = 1.0
        pixels += (color - pixels) * cover
    pixels[..., :3] /= np.maximum(pixels[..., 3:], 1e-6)
    return pixels


def sky_directions(width: int) -> Array:
    """The direction of each pixel of a skybox."""
    turn, rise = np.meshgrid(
        np.linspace(-np.pi, np.pi, width, endpoint=False), np.linspace(1, -1, width // 2) * np.pi / 2
    )
    return np.stack([np.sin(turn) * np.cos(rise), np.sin(rise), -np.cos(turn) * np.cos(rise)], axis=-1)


def nebula(rng: np.random.Generator, directions: Array, toward: Any, spread: float, colors: Sequence[Any]) -> Array:
    """RGB light to add to a skybox: a cloud round one direction, `spread` radians in radius, faintest colour first."""
    warp = np.stack([noise_at(rng, directions * 2.2, 4) - 0.5 for _ in range(3)], axis=-1)
    bent = math3d.normalize(directions + warp * 0.55)
    angle = np.arccos(np.clip(bent @ math3d.normalize(toward), -1, 1))
    density = np.exp(-((angle / spread) ** 2)) * (0.25 + noise_at(rng, bent * 3.5, 6) ** 1.5)
    density *= 1 - 0.7 * smoothstep(0.52, 0.78, noise_at(rng, bent * 4.5, 5))  # lanes of dust
    return ramp(density / density.max(), ["#000000", *colors])[..., :3]


def stars(rng: np.random.Generator, width: int, directions: Array) -> Array:
    """RGB light to add to a skybox: a star in each direction."""
    x, y, z = math3d.normalize(directions).T
    column = ((np.arctan2(x, -z) / (2 * np.pi) + 0.5) * width).astype(int) % width
    row = ((0.5 - np.arcsin(y) / np.pi) * (width // 2 - 1)).astype(int)
    light, colors = np.zeros((width // 2, width, 3)), ramp(rng.random(len(x)), ["#9db8ff", "#ffffff", "#ffd9ae"])
    np.add.at(light, (row, column), colors[:, :3] * (0.16 + 1.6 * rng.random((len(x), 1)) ** 9))
    return ndimage.gaussian_filter(light, (0.42, 0.42, 0))
