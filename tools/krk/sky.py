"""The layers of the sky: moons, clouds and two ranges of mountains; and the plasma that washes over them."""

from pathlib import Path

import numpy as np

from engine import Array
from tools.painting import mountains, noise, ramp, save_image, smoothstep


def _heavens(rng: np.random.Generator) -> Array:
    """Clouds over a ringed giant, two moons and the second sun: one band, since each costs a pass over the sky."""
    y, x = np.mgrid[:196, :4096]
    pixels, bands = np.zeros((196, 4096, 4)), noise(rng, (512,), 40)

    def paint(color: Array, cover: Array) -> None:
        pixels[...] += (color - pixels) * np.clip(cover, 0, 1)[..., None]

    for across, down, radius in ((2330, 96, 80), (1000, 80, 44), (3500, 110, 58)):
        u, v = (x - across) / radius, (y - down) / radius
        reach, tilted = np.hypot(u, v), v + 0.3 * u
        lit = smoothstep(-0.35, 0.8, -0.75 * u - 0.2 * v + 0.45 * np.sqrt(np.maximum(1 - reach**2, 0)))
        stripes = np.interp(tilted + 0.15 * u * u, np.linspace(-1.5, 1.5, 512), bands)
        paint(ramp(lit * (0.7 + 0.3 * stripes), ["#8e3440", "#e58a6c", "#ffe3c0"]), (1 - reach) * radius)
        if radius >= 80:
            ring = np.hypot((u - 0.3 * v) / 2.1, tilted / 0.36)
            cover = smoothstep(0.66, 0.7, ring) * smoothstep(1.0, 0.96, ring) * (0.8 + 0.2 * np.sin(ring * 42))
            paint(ramp(ring, ["#ffd9b0", "#ffd9b0"]), cover * ((tilted > 0) | (reach > 1)))
    reach = np.hypot(x - 250, y - 100)
    paint(ramp(reach, ["#fff4e4", "#fff4e4"]), np.maximum(13 - reach, 0.6 * np.maximum(1 - reach / 90, 0) ** 3))
    clouds = np.tile(_clouds(rng), (1, 2, 1))
    paint(clouds * (1, 1, 1, 0) + (0, 0, 0, 1), clouds[..., 3])
    pixels[..., :3] /= np.maximum(pixels[..., 3:], 1e-6)
    return pixels


def _clouds(rng: np.random.Generator) -> Array:
    """Long streaks, lit from below."""
    height = np.linspace(0, 1, 196)[:, None]
    density = noise(rng, (196 * 7, 2048), 300, 0.42)[::7] * np.sin(np.pi * height) ** 0.35
    underside = np.clip(0.5 + (density - np.roll(density, -3, axis=0)) * 7, 0, 1)
    pixels = ramp(underside * 0.65 + height * 0.35, ["#8a3040", "#e2704e", "#ffcf96"])
    pixels[..., 3] = smoothstep(0.56, 0.68, density) * 0.75
    return pixels


def _aurora(rng: np.random.Generator) -> Array:
    """Curtains of green that turn violet as they fade upward, among stars."""
    shape = 200, 1536
    up = np.linspace(1, 0, shape[0])[:, None]
    light, heights = np.zeros(shape), np.zeros(shape)
    for foot in (0.12, 0.36):
        above = up - foot - 0.34 * noise(rng, shape[1:], 330, 0.2)
        rays = (0.45 + 0.55 * noise(rng, shape[1:], 14, 0.7)) * smoothstep(0.2, 0.6, noise(rng, shape[1:], 420, 0.3))
        curtain = smoothstep(-0.03, 0.02, above) * np.exp(-np.maximum(above, 0) / 0.2) * rays
        light, heights = light + curtain, heights + curtain * above
    pixels = ramp(heights / (light + 1e-6), ["#b8ffd8", "#30f0a0", "#6060f0"], [0, 0.1, 0.42])
    pixels[..., 3] = np.round(np.clip(light, 0, 0.9) * smoothstep(1.0, 0.8, up) * 64) / 64
    pixels[pixels[..., 3] == 0, :3] = 0
    pixels[rng.random(shape) < 0.0012] = 1, 1, 1, 0.7
    return pixels


def _plasma(rng: np.random.Generator) -> Array:
    """Green fire that licks in from the edges of the view."""
    y, x = np.mgrid[-1:1:270j, -1:1:480j]
    edge = smoothstep(0.68, 1.35, (np.abs(x) ** 3 + np.abs(y) ** 3) ** (1 / 3) + (noise(rng, x.shape, 70) - 0.5) * 0.4)
    arcs = np.exp(-(((noise(rng, x.shape, 90, 0.45) - 0.5) / 0.02) ** 2))
    pixels = ramp(np.maximum(arcs, edge * 0.5), ["#00e060", "#30ff70", "#e0ffd0"])
    pixels[..., 3] = edge * 0.65 + arcs * np.minimum(edge * 5, 0.9)
    pixels[..., 3] *= smoothstep(0.64, 0.78, np.maximum(np.abs(x), np.abs(y)))
    return pixels


def generate(folder: Path) -> None:
    rng = np.random.default_rng(5)
    save_image(folder / "clouds.png", _heavens(rng))
    save_image(folder / "far-range.png", mountains(rng, (2048, 180), 26, "#e2805a", "#b9544a", "#d9714f"))
    # Older saves name this one.
    save_image(folder / "near-range.png", mountains(rng, (2048, 120), 34, "#b04e3c", "#7c3036", "#8a3a34"))
    save_image(folder / "plasma.png", _plasma(rng))
    save_image(folder / "tournament" / "aurora.png", _aurora(rng))
