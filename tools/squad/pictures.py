"""The sky of a skirmish, with its landmarks, and the frames of an explosion."""

from pathlib import Path

import numpy as np
from scipy import ndimage

from engine import Array, math3d
from tools.painting import nebula, noise, noise_at, picture, ramp, save_image, sky_directions, smoothstep, stars

WIDTH = 4096
SUN = math3d.normalize((-0.78, 0.42, 0.2))  # in the heart of the large nebula, and as in skies.toml


def clouds(rng: np.random.Generator) -> Array:
    """A glowing band round the sky, the large nebula at -X and the small one at +X."""
    ways = sky_directions(WIDTH // 4)
    warp = np.stack([noise_at(rng, ways * 1.8, 5) - 0.5 for _ in range(3)], axis=-1)
    height = math3d.normalize(ways + warp * 0.4) @ math3d.normalize((0.22, 1.0, 0.12))
    wisps = noise_at(rng, (ways + warp * 0.5) * (2.5, 6.0, 2.5), 6, 0.6)
    band = np.exp(-((height / 0.45) ** 2)) * (0.16 + 0.5 * wisps) + 0.1 + 0.36 * wisps**2
    cool = ramp(band, ["#030616", "#081438", "#0e2a5c", "#14467c", "#2a74a4"])
    warm = ramp(band, ["#06041a", "#160c3c", "#301656", "#52206c", "#843488"])
    sky = (cool + (warm - cool) * smoothstep(0.1, -0.95, ways[..., :1] + warp[..., :1]))[..., :3]
    grain = 0.62 + 0.75 * noise_at(rng, (ways + warp * 0.12) * 9, 5, 0.72)[..., None]
    for light in (
        nebula(rng, ways, (-1, 0.2, 0), 0.52, ["#160620", "#481040", "#b8484c", "#ffd890"]) * grain,
        ramp(np.exp((ways @ SUN - 1) * 14), ["#000000", "#602818", "#c88048"])[..., :3],
        nebula(rng, ways, (1, 0, 0), 0.27, ["#032824", "#0a6c58", "#40c898", "#d8ffe0"]) * grain,
        ramp(np.exp((ways @ math3d.normalize((1, -1, 1)) - 1) * 60), ["#000000", "#182450", "#4860a0"])[..., :3],
    ):
        sky = 1 - (1 - sky) * (1 - light.clip(0, 1))
    return ndimage.zoom(sky, (4, 4, 1), order=1, mode="grid-wrap", grid_mode=True)


def with_planet(rng: np.random.Generator, sky: Array, toward: Array, radius: float) -> Array:
    """A banded giant with rings, at unit distance."""
    ways, pole = sky_directions(WIDTH), math3d.normalize((0.34, 1.0, 0.06))
    near = ways @ toward > np.cos(radius * 2.9)
    rays, color, pixel = ways[near], sky[near], 2 * np.pi / WIDTH
    along = rays @ toward
    miss = np.sqrt(1 - along**2)
    depth = along - np.sqrt(np.maximum(radius**2 - miss**2, 0))
    normal = math3d.normalize(rays * depth[:, None] - toward)
    latitude = normal @ pole
    belts = noise_at(rng, normal * 0.9 + np.outer(latitude * 7, pole), 5)
    day = smoothstep(-0.05, 0.95, normal @ SUN)[:, None]
    ground = ramp(belts, ["#2c4c84", "#5484b0", "#a8c4d0", "#e8d4b8"])[:, :3] * (
        day * (0.86, 0.78, 0.76) + (0.07, 0.09, 0.18)
    )
    color += (ground - color) * smoothstep(pixel, -pixel, miss - radius)[:, None]
    air = np.exp(-np.abs(miss - radius) / np.where(miss < radius, 0.014, 0.005))[:, None]
    color += air * (0.18, 0.36, 0.62) * (0.2 + day * 0.8)

    reach = (toward @ pole) / (rays @ pole)
    point = rays * reach[:, None] - toward
    out = math3d.length(point) / radius
    grooves = np.interp(out, np.linspace(1.3, 2.2, 48), ndimage.gaussian_filter1d(rng.random(48), 0.7))
    cover = (
        smoothstep(1.3, 1.42, out) * smoothstep(2.2, 2.1, out) * smoothstep(0.01, 0.04, np.abs(out - 1.83)) * grooves
    )
    cover *= np.where(reach < depth, 1.0, smoothstep(-pixel, pixel, miss - radius)) * (reach > 0)
    shadow = (point @ SUN < 0) * smoothstep(1.03, 0.97, math3d.length(math3d.cross(point, SUN)) / radius)
    color += (np.outer(1 - 0.85 * shadow, (0.86, 0.76, 0.74)) - color) * cover[:, None] * 0.9
    sky[near] = color
    return sky


def sky(rng: np.random.Generator) -> Array:
    cluster = math3d.normalize((1, -1, 1)) + rng.normal(size=(2600, 3)) * rng.uniform(0.015, 0.11, (2600, 1))
    lit = clouds(rng) + stars(rng, WIDTH, np.concatenate([math3d.random_directions(rng, 16000), cluster]))
    return with_planet(rng, lit, math3d.normalize((0.52, -0.24, -1.0)), 0.26)


def explosion(rng: np.random.Generator, side: int = 128) -> Array:
    """Four by four frames of a ball of fire that swells, cools and tears apart."""
    y, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    billows, frames = noise(rng, (side, side), 22, 0.62), []
    for age in np.linspace(0.03, 1, 16):
        size = 0.3 + 0.55 * age**0.5
        rough = ndimage.map_coordinates(billows, np.array([y, x]) / size * 40 + 64 + age * 9, order=1, mode="grid-wrap")
        body = 1 - np.hypot(x, y) / size + (rough - 0.55) * 0.8
        heat = np.clip(body * 1.5, 0, 1) * (1.2 - age) + (rough - 0.5) * age * 0.8
        frame = ramp(heat, ["#501418", "#c83410", "#ff8c20", "#ffdc78", "#ffffff"])
        frame[..., 3] = (
            smoothstep(0, 0.22, body) * smoothstep(age - 0.45, age, rough) * smoothstep(1, 0.9, np.hypot(x, y))
        )
        frames.append(frame)
    return np.vstack([np.hstack(frames[row : row + 4]) for row in range(0, 16, 4)])


def generate(folder: Path) -> None:
    picture(sky(np.random.default_rng(7))).save(folder / "sky.jpg", quality=92, subsampling=0)
    save_image(folder / "explosion.png", explosion(np.random.default_rng(2)))
