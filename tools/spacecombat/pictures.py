"""The insides of three nebulas, each with a moon; and a cloud for fire and smoke."""

from pathlib import Path

import numpy as np
from scipy import ndimage

from engine import Array, math3d
from tools.painting import noise, noise_at, picture, ramp, save_image, sky_directions, smoothstep, stars

WIDTH = 4096
SUN = math3d.normalize((0.8, 0.42, -0.25))  # as in mission.toml
# The colours of a nebula's gas from dark to bright: away from the sun, and toward it.
Palette = tuple[list[str], list[str]]
VERDIGRIS = (
    ["#030d16", "#07242f", "#11484c", "#2f7c6c", "#9cc898"],
    ["#0c0c16", "#2e2226", "#68402c", "#b87838", "#f8d490"],
)
FROST = ["#02040e", "#06122c", "#102c5c", "#3464a0", "#a8ccec"], ["#060818", "#142444", "#38608c", "#88b4d0", "#f0f8ff"]
DUSK = ["#06040e", "#160c28", "#30204c", "#5c447c", "#b898c8"], ["#0e0812", "#30182c", "#6c3440", "#c06c48", "#f8d098"]


def clouds(rng: np.random.Generator, palette: Palette) -> tuple[Array, Array]:
    """The light of the gas, and how clear the sky is for stars."""
    ways = sky_directions(WIDTH // 2)
    warp = np.stack([noise_at(rng, ways * 1.7, 4) - 0.5 for _ in range(3)], axis=-1)
    bent = math3d.normalize(ways + warp * 0.45)
    gas, sunward = noise_at(rng, bent * 2.1, 6, 0.56), bent @ SUN
    glow = 0.08 + 0.6 * gas**1.3 + 0.26 * np.exp(-((bent[..., 1] / 0.4) ** 2)) + 0.3 * np.exp((sunward - 1) * 3)
    cool, warm = (ramp(glow, colors) for colors in palette)
    embers = np.exp((bent @ math3d.normalize((-0.7, -0.25, 0.65)) - 1) * 7)
    sky = cool + (warm - cool) * smoothstep(0.5, 1.0, np.maximum(sunward + (gas - 0.5) * 0.6, embers))[..., None]

    # Banks of dark dust in front, whose edges catch the light on the side toward the sun.
    dust, beyond = noise_at(rng, np.stack([bent, math3d.normalize(bent + SUN * 0.035)]) * 2.6, 7, 0.56)
    cover = smoothstep(0.55, 0.68, dust)[..., None]
    rim = (np.clip((dust - beyond) * 13, 0, 1) * smoothstep(0.78, 0.56, dust))[..., None]
    sky += (sky * (0.42 + rim * (1.15, 0.9, 0.7, 0)) + rim * (0.1, 0.06, 0.01, 0) - sky) * cover
    sky += np.exp((ways @ SUN - 1) * 70)[..., None] * (0.6, 0.48, 0.3, 0)
    layers = np.concatenate([sky[..., :3], 1 - cover], axis=-1)
    layers = ndimage.zoom(layers, (2, 2, 1), order=1, mode="nearest", grid_mode=True)
    return layers[..., :3], layers[..., 3:]


def with_moon(rng: np.random.Generator, sky: Array, toward: Array, radius: float) -> Array:
    """A pale, scarred moon at unit distance, half lost in the gas."""
    ways, pixel = sky_directions(WIDTH), 2 * np.pi / WIDTH
    near = ways @ toward > np.cos(np.arcsin(radius) * 1.3)
    rays, behind = ways[near], sky[near]
    miss = np.sqrt(1 - (rays @ toward) ** 2)
    normal = math3d.normalize(rays * (rays @ toward - np.sqrt(np.maximum(radius**2 - miss**2, 0)))[:, None] - toward)
    land, sunward = noise_at(rng, np.stack([normal, normal + SUN * 0.012]) * 2.4, 7, 0.62)
    day = smoothstep(-0.05, 0.8, normal @ SUN + (land - sunward) * 5)[:, None]
    ground = ramp(land, ["#5c6460", "#8c8870", "#e4cc98", "#fff0cc"])[:, :3] * day * 0.85 + (0.035, 0.13, 0.16)
    air = np.exp(-np.abs(miss - radius) / 0.006)[:, None] * (0.1 + day * 0.5) * (0.6, 0.8, 0.7)
    sky[near] = behind + (ground - behind) * smoothstep(pixel, -pixel, miss - radius)[:, None] + air
    return sky


def sky(rng: np.random.Generator, palette: Palette, moon: tuple[float, float, float], radius: float) -> Array:
    gas, clear = clouds(rng, palette)
    lit = gas + stars(rng, WIDTH, math3d.random_directions(rng, 7000)) * clear * 0.8
    return with_moon(rng, lit, math3d.normalize(moon), radius)


def billow(rng: np.random.Generator, side: int = 128) -> Array:
    """A lumpy cloud, lit from within, for fire and smoke."""
    out = np.hypot(*np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j])
    lumps = noise(rng, (side, side), 26, 0.6)
    body = 1 - out + (lumps - 0.6) * 0.75
    pixels = ramp(body * 0.7 + lumps * 0.5, ["#584840", "#b8a090", "#ffffff"])
    pixels[..., 3] = smoothstep(0.08, 0.42, body) * smoothstep(1, 0.85, out)
    return pixels


def generate(folder: Path) -> None:
    home = sky(np.random.default_rng(11), VERDIGRIS, (-0.55, 0.26, -1.0), 0.2)
    picture(home).save(folder / "sky.jpg", quality=86, subsampling=0)
    picture(sky(np.random.default_rng(12), FROST, (-0.9, 0.1, 0.3), 0.34)).save(folder / "frost.jpg", quality=78)
    picture(sky(np.random.default_rng(13), DUSK, (-0.3, -0.3, -1.0), 0.1)).save(folder / "dusk.jpg", quality=78)
    save_image(folder / "billow.png", billow(np.random.default_rng(4)))
