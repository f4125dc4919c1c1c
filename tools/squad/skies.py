"""A sky for each mission. All keep the landmarks: a large nebula at -X, a small one at +X, and a cluster of stars."""

import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from engine import Array, math3d
from engine.content import ASSETS
from tools.painting import nebula, noise_at, picture, ramp, sky_directions, smoothstep, stars

WIDTH = 3072
_COARSE = 4  # clouds are painted this many times smaller
_PIXEL = 2 * np.pi / WIDTH
_CLUSTER = math3d.normalize((1, -1, 1))
Generator = np.random.Generator


class Palette(NamedTuple):
    band: list[str]  # from the darkest
    pole: tuple[float, float, float]  # of the band
    thickness: float
    large: list[str]  # the nebula at -X, from the faintest
    stars: int


def lighten(sky: Array, light: Array) -> Array:
    return 1 - (1 - sky) * (1 - light[..., :3].clip(0, 1))


def clouds(rng: Generator, palette: Palette, sun: Array) -> Array:
    ways = sky_directions(WIDTH // _COARSE)
    warp = np.stack([noise_at(rng, ways * 1.8, 4) - 0.5 for _ in range(3)], axis=-1)
    height = math3d.normalize(ways + warp * 0.35) @ math3d.normalize(palette.pole)
    wisps = noise_at(rng, (ways + warp * 0.5) * (2.5, 7.0, 2.5), 6, 0.62)
    lanes = smoothstep(0.45, 0.75, noise_at(rng, (ways + warp * 0.3) * (3, 12, 3), 5, 0.6))
    band = np.exp(-((height / palette.thickness) ** 2)) * (0.3 + 0.7 * wisps) * (1 - 0.55 * lanes) + 0.3 * wisps**2
    sky = ramp(band, palette.band)[..., :3]
    sky = lighten(sky, nebula(rng, ways, (-1, 0.15, 0), 0.45, palette.large))
    sky = lighten(sky, nebula(rng, ways, (1, 0, 0), 0.2, ["#032824", "#0a6c58", "#40c898", "#d8ffe0"]))
    sky = lighten(sky, ramp(np.exp((ways @ sun - 1) * 22), ["#000000", palette.large[1], palette.large[2]]))
    sky = lighten(sky, ramp(np.exp((ways @ _CLUSTER - 1) * 60), ["#000000", "#182450", "#4860a0"]))
    return ndimage.zoom(sky, (_COARSE, _COARSE, 1), order=1, mode="grid-wrap", grid_mode=True)


def globe(sky: Array, toward: Array, radius: float, paint: Callable[[Array], Array], air: Array) -> None:
    """A ball at unit distance. `paint` gives the colour for each normal, and `air` is the glow at its rim."""
    ways = sky_directions(WIDTH)
    near = ways @ toward > np.cos(np.arcsin(radius) + 0.12)
    rays, color = ways[near], sky[near]
    along = rays @ toward
    miss = np.sqrt(1 - along**2)
    depth = along - np.sqrt(np.maximum(radius**2 - miss**2, 0))
    ground = paint(math3d.normalize(rays * depth[:, None] - toward))
    color += (ground - color) * smoothstep(_PIXEL / 2, -_PIXEL / 2, miss - radius)[:, None]
    glow = np.exp(-np.abs(miss - radius) / np.where(miss < radius, 0.016, 0.006))
    sky[near] = lighten(color, glow[:, None] * air)


def flat_places(toward: Array, tilt: float, reach: float) -> tuple[Array, Array, Array]:
    """The pixels within `reach` radians of a direction, and how far along and across each is from it."""
    ways = sky_directions(WIDTH)
    near = ways @ toward > np.cos(reach)
    frame = math3d.multiply(math3d.look_rotation(toward), math3d.euler(roll=tilt))
    return near, ways[near] @ math3d.right(frame), ways[near] @ math3d.up(frame)


def lit(colors: Array, normal: Array, sun: Array, night: Sequence[float]) -> Array:
    return colors[:, :3] * (0.9 * smoothstep(-0.15, 0.7, normal @ sun)[:, None] + night)


def home_world(rng: Generator, sky: Array, sun: Array) -> None:
    """Seas and clouds, far below."""

    def paint(normal: Array) -> Array:
        colors = ["#0a3470", "#10589c", "#2c94b0", "#5c8c58", "#a09868"]
        land = ramp(noise_at(rng, normal * 7, 6, 0.6), colors, [0, 0.45, 0.56, 0.58, 0.8])
        swirl = noise_at(rng, normal * 6, 2)[:, None]
        cloud = smoothstep(0.48, 0.75, noise_at(rng, normal * (9, 9, 18) + 2 * swirl, 6, 0.66))[:, None]
        return lit(land + (0.95 - land) * cloud, normal, sun, (0.16, 0.22, 0.32))

    globe(sky, math3d.normalize((0.25, -1, -0.42)), 0.8, paint, np.array((0.35, 0.7, 1.0)))


def moon(rng: Generator, sky: Array, sun: Array, toward: Array, radius: float, colors: list[str]) -> None:
    def paint(normal: Array) -> Array:
        shade = noise_at(rng, normal * 2.5, 6, 0.62)
        for middle, size in zip(math3d.random_directions(rng, 120), 0.03 + 0.16 * rng.random(120) ** 3):
            out = math3d.length(normal - middle) / size
            slope = (normal - middle) @ sun / size
            shade += 0.1 * np.exp(-(((out - 1) * 7) ** 2)) - (0.08 + 0.22 * slope) * smoothstep(1, 0.85, out)
        return lit(ramp(shade, colors), normal, sun, (0.06, 0.08, 0.09))

    globe(sky, math3d.normalize(toward), radius, paint, np.zeros(3))


def twin_moons(rng: Generator, sky: Array, sun: Array) -> None:
    moon(rng, sky, sun, np.array((0.62, 0.3, -1)), 0.11, ["#4c3020", "#a07850", "#e8d0a0"])
    moon(rng, sky, sun, np.array((0.36, 0.37, -1)), 0.035, ["#504040", "#a09080", "#e8e0d0"])


def cratered_world(rng: Generator, sky: Array, sun: Array) -> None:
    moon(rng, sky, sun, np.array((0.66, 0.32, -1)), 0.27, ["#2c3838", "#687c74", "#c0ccb8"])


def eclipse(rng: Generator, sky: Array, sun: Array) -> None:
    """A black world before the sun, in a ring of streamers."""
    radius = 0.13
    near, x, y = flat_places(sun, 0.0, 0.9)
    out = np.maximum(np.hypot(x, y), 1e-6)
    streamers = noise_at(rng, np.stack([x / out * 3, y / out * 3, out], axis=-1), 4, 0.6)
    corona = np.exp(-np.maximum(out - radius, 0) / (0.015 + 0.11 * streamers**2)) * smoothstep(0.78, 0.5, out)
    sky[near] = lighten(sky[near], ramp(corona, ["#000000", "#482078", "#b060b8", "#ffc8c0", "#fffaf0"]))
    globe(sky, sun, radius, lambda normal: np.full_like(normal, 0.02), np.array((0.25, 0.1, 0.25)))


def comet(rng: Generator, sky: Array, sun: Array) -> None:
    near, x, y = flat_places(math3d.normalize((0.1, 0.3, -1)), 0.2, 1.2)
    along = x + 0.5
    for bend, spread, colors in ((0.0, 0.035, ["#2858c0", "#a0d8ff"]), (0.16, 0.13, ["#687888", "#fff8e8"])):
        behind = np.maximum(along, 0)
        across = (y + bend * behind**2) / (0.008 + spread * behind)
        streaks = noise_at(rng, np.stack([across * 1.6, along * 1.5, along * 0], axis=-1), 3)
        length = np.where(
            along > 0, np.exp(-behind * 1.3) * smoothstep(1.38, 0.8, along), np.exp(-((along / 0.012) ** 2))
        )
        sky[near] = lighten(sky[near], ramp(np.exp(-(across**2)) * length * (0.5 + streaks), ["#000000", *colors]))
    sky[near] = lighten(sky[near], ramp(np.exp(-np.hypot(along, y) / 0.025), ["#000000", "#60b0d0", "#ffffff"]))


def galaxy(rng: Generator, sky: Array, sun: Array) -> None:
    near, x, y = flat_places(math3d.normalize((0.3, 0.26, -1)), -0.3, 0.95)
    y = y / 0.36
    out = np.maximum(np.hypot(x, y), 1e-4)
    grain = noise_at(rng, np.stack([x, y, x * 0], axis=-1) * 12, 5, 0.7)
    arms = (0.5 + 0.5 * np.cos(2 * np.arctan2(y, x) - 6.5 * np.log(out) + 2.5 * grain)) ** 2
    disc = np.exp(-out / 0.36) * (0.3 + 1.7 * arms * grain) * smoothstep(0.8, 0.5, out)
    sky[near] = lighten(sky[near], ramp(disc, ["#000000", "#303c90", "#7c98e0", "#e8e8ff"]))
    sky[near] = lighten(sky[near], ramp(np.exp(-out / 0.1), ["#000000", "#a06838", "#ffd8a0", "#ffffff"]))


_WARM = ["#160620", "#481040", "#b8584c", "#ffd890"]
_COLD = ["#060c20", "#183060", "#5890c0", "#e0f4ff"]
_GOLD = ["#1c0e04", "#583010", "#c88838", "#fff0c0"]
SKIES: dict[str, tuple[Palette, Callable[[Generator, Array, Array], None]]] = {
    "dawn": (Palette(["#02050e", "#061428", "#0c2c48", "#185068"], (0.1, 1, 0.3), 0.4, _GOLD, 9000), home_world),
    "amber": (
        Palette(["#0c0808", "#302014", "#5c4020", "#8c6434", "#c09858"], (-0.2, 1, 0.1), 0.42, _GOLD, 4000),
        twin_moons,
    ),
    "belt": (
        Palette(["#020a0a", "#0a2420", "#164838", "#3c7858", "#8cb080"], (0.35, 1, 0), 0.4, _COLD, 8000),
        cratered_world,
    ),
    "eclipse": (Palette(["#040210", "#100828", "#24144c", "#3c2470"], (-0.4, 1, 0), 0.5, _WARM, 9000), eclipse),
    "comet": (
        Palette(["#060c18", "#142840", "#2c4c6c", "#48708c", "#7ca0b8"], (0.1, 1, -0.35), 0.5, _COLD, 6000),
        comet,
    ),
    "galaxy": (Palette(["#020208", "#08081c", "#141434", "#302850"], (0.3, 1, 0.2), 0.3, _COLD, 16000), galaxy),
}


def generate(folder: Path) -> None:
    lights = tomllib.loads((ASSETS / "squad/skies.toml").read_text("utf-8"))
    for seed, (name, (palette, add_landmark)) in enumerate(SKIES.items()):
        rng, sun = np.random.default_rng(seed + 20), math3d.normalize(lights[name]["sun"])
        cluster = _CLUSTER + rng.normal(size=(1800, 3)) * rng.uniform(0.015, 0.11, (1800, 1))
        directions = np.concatenate([math3d.random_directions(rng, palette.stars), cluster])
        sky = clouds(rng, palette, sun) + 0.8 * stars(rng, WIDTH, directions)
        add_landmark(rng, sky, sun)
        picture(sky).save(folder / f"sky_{name}.jpg", quality=87, subsampling=1, optimize=True)
