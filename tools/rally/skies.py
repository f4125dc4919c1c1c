"""The panoramas round each country: clouds, a far range and a near one; and the night sky."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from engine import Array
from tools.painting import mountains, noise, ramp, save_image, smoothstep

Rng = np.random.Generator
WIDTH, HEIGHT = 2048, 256


def _clouds(rng: Rng) -> Image.Image:
    """Flat-bottomed heaps, smaller toward the horizon."""
    picture = Image.new("RGBA", (2 * WIDTH, 2 * HEIGHT), (255, 255, 255, 0))
    for x in np.linspace(220, 2 * WIDTH - 420, 12) + rng.uniform(-60, 60, 12):
        base = rng.uniform(150, 2 * HEIGHT - 8)
        size = np.interp(base, (150, 2 * HEIGHT), (62, 24)) * rng.uniform(0.75, 1.1)
        cloud = Image.new("RGBA", (round(size * 9), round(size * 2.2)), (255, 255, 255, 0))
        pen = ImageDraw.Draw(cloud)
        heaps = [
            (u, size * (0.45 + 0.75 * np.sin(np.pi * u) ** 2) * rng.uniform(0.7, 1.1))
            for u in np.linspace(0.16, 0.84, 7)
        ]
        for shift, color in ((0.0, (226, 230, 242)), (0.2, (255, 255, 255))):
            for u, radius in heaps:
                middle = u * cloud.width - shift * radius * 0.5, cloud.height - radius * (0.35 + shift * 1.6)
                pen.regular_polygon((*middle, radius * (1 - shift)), 9, rng.uniform(0, 40), color)
        picture.alpha_composite(cloud, (max(round(x - cloud.width / 2), 0), round(base - cloud.height)))
    return picture.resize((WIDTH, HEIGHT), Image.Resampling.BOX)


def _ridge(tops: Array, high: str, low: str) -> Array:
    """Land below a skyline, shading down to the colour of the haze."""
    up = np.linspace(1, 0, HEIGHT)[:, None]
    pixels = ramp(up / tops.max() + 0 * tops, [low, high])
    pixels[..., 3] = np.clip((tops - up) * HEIGHT, 0, 1)
    return pixels


def _rolling(rng: Rng, low: float, high: float, feature: float) -> Array:
    return low + (high - low) * noise(rng, (WIDTH,), feature, 0.0)


def _inselbergs(rng: Rng) -> Array:
    """Bare domes of rock that stand alone on a plain."""
    x, tops = np.arange(WIDTH), _rolling(rng, 0.2, 0.32, 300)
    for middle, half, height in (
        (260, 130, 0.92),
        (470, 70, 0.55),
        (1050, 190, 0.66),
        (1560, 95, 0.8),
        (1700, 110, 0.5),
    ):
        tops = np.maximum(tops, height * np.maximum(1 - np.abs((x - middle) / half) ** 3.2, 0) ** 0.6)
    corners = np.sort(rng.choice(WIDTH, 260, replace=False))
    tops = np.interp(x, corners, tops[corners], period=WIDTH)
    pixels = _ridge(tops, "#b9786a", "#f0c08e")
    pixels[..., :3] *= (
        1 + np.clip(np.gradient(tops) * 14, -0.07, 0.07)[:, None] * np.linspace(1.3, 0, HEIGHT)[:, None, None]
    )
    return pixels


def _night(rng: Rng) -> Array:
    """Stars, behind a curtain of northern lights."""
    up, width = np.linspace(1, 0, HEIGHT)[:, None], WIDTH // 2
    above = up - (0.16 + 0.3 * noise(rng, (width,), 330, 0.15))
    rays = 0.45 + 0.55 * noise(rng, (width,), 14, 0.5)
    glow = smoothstep(-0.05, 0.02, above) * np.exp(-np.maximum(above, 0) / (0.24 * rays)) * rays
    glow *= smoothstep(0.15, 0.7, noise(rng, (width,), 420, 0.0)) * smoothstep(1.0, 0.75, up)
    pixels = ramp(above, ["#60ffb0", "#38d8c0", "#8060e8"], (0.0, 0.15, 0.45))
    stars = (rng.random(glow.shape) < 0.0035) * rng.random(glow.shape) ** 2 * smoothstep(0.05, 0.3, up)
    pixels[stars > glow, :3] = 1.0
    pixels[..., 3] = np.maximum(0.85 * glow, stars)
    return pixels


def generate(folder: Path) -> None:
    rng = np.random.default_rng(9)
    spruce = np.abs((np.arange(WIDTH) / 8) % 1 - 0.5) * np.repeat(rng.uniform(0.06, 0.16, WIDTH // 8), 8)
    pictures: dict[str, Array | Image.Image] = {
        "clouds": _clouds(rng),
        "canada_far": mountains(rng, (WIDTH, HEIGHT), 22, "#93a6c8", "#6c80ac", "#c4d8e8", "#ffffff"),
        "canada_near": _ridge(_rolling(rng, 0.45, 0.95, 420) - spruce, "#6c98a4", "#b4cedc"),
        "england_far": _ridge(_rolling(rng, 0.45, 0.98, 500), "#9dbcc8", "#d8e8e6"),
        "england_near": _ridge(_rolling(rng, 0.4, 0.95, 380), "#8fbb96", "#c4dcc8"),
        "nigeria_far": _inselbergs(rng),
        "nigeria_near": _ridge(_rolling(rng, 0.45, 0.9, 400), "#d09a68", "#f0c08e"),
        "night": _night(rng),
    }
    for name, pixels in pictures.items():
        save_image(folder / f"{name}.png", pixels)
