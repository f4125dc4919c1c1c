"""For each arena, a picture of its relief and a picture of its surface that repeats."""

from pathlib import Path

import numpy as np
from scipy.spatial import cKDTree

from engine import Array
from tools.painting import noise, picture, ramp, save_image, smoothstep

_POINTS = 41  # across a relief
_SIDE = 512  # pixels across a surface
_DOWN, _ACROSS = np.mgrid[:_SIDE, :_SIDE] / _SIDE


def _reliefs(rng: np.random.Generator) -> dict[str, Array]:
    z, x = np.mgrid[-1 : 1 : _POINTS * 1j, -1 : 1 : _POINTS * 1j]
    out = np.hypot(x, z)

    def clouds(feature: float) -> Array:
        return noise(rng, x.shape, feature * 0.85, 0.0)

    craters = 0.62 + 0.25 * (clouds(14) - 0.5)
    for n in range(9):
        angle, distance, radius = n * 2.4, 0.34 + 0.06 * n, rng.uniform(0.17, 0.25)
        within = np.hypot(x - distance * np.cos(angle), z - distance * np.sin(angle)) / radius
        craters += 0.24 * np.exp(-(((within - 1) / 0.3) ** 2)) - 0.55 * smoothstep(1.0, 0.2, within)
    return {
        "dunes": 0.5 + 0.36 * np.sin(11 * x + 9 * z + 7 * clouds(22)) + 0.4 * (clouds(10) - 0.5),
        "craters": craters,
        "floes": 0.5 * smoothstep(0.35, 0.65, clouds(16)) + 0.25 * (1 + np.sin(13 * z + 5 * clouds(24))),
        "hummocks": smoothstep(0.1, 0.9, clouds(11)),
        "bowl": 0.85 * smoothstep(0.1, 0.85, out) + 0.22 * clouds(10),
        "rings": 0.6 - 0.55 * smoothstep(0.18, 0.36, out) + 0.9 * smoothstep(0.54, 0.76, out),
    }


def _cells(rng: np.random.Generator, side: int, jitter: float = 0.45, wobble: float = 0.012) -> tuple[Array, Array]:
    """For each pixel, its distance in pixels from a crack, and its plate's own number from 0 to 1."""
    seeds = (np.array(list(np.ndindex(side, side))) + 0.5 + rng.uniform(-jitter, jitter, (side * side, 2))) / side
    places = np.dstack([axis + wobble * (noise(rng, axis.shape, 30) - 0.5) for axis in (_DOWN, _ACROSS)])
    distances, nearest = cKDTree(seeds % 1, boxsize=1).query(places % 1, k=2)
    return (distances[..., 1] - distances[..., 0]) * _SIDE / 2, rng.random(len(seeds))[nearest[..., 0]]


def _lined(pixels: Array, gaps: Array, width: float | Array, color: str, cover: float = 1.0) -> Array:
    """The pixels, with this colour wherever the gap is less than the width."""
    share = cover * smoothstep(width + 0.8, width - 0.8, gaps)[..., None]
    return pixels + (ramp(gaps, [color, color]) - pixels) * share


def _grain(rng: np.random.Generator, feature: float, roughness: float = 0.7) -> Array:
    return noise(rng, (_SIDE, _SIDE), feature, roughness)


def _salt(rng: np.random.Generator) -> Array:
    gaps, plate = _cells(rng, 6)
    shade = 0.3 * plate + 0.45 * _grain(rng, 50) + 0.25 * np.exp(-gaps / 6)
    pixels = _lined(ramp(shade, ["#b45434", "#d67646", "#f4b078"]), _cells(rng, 17)[0], 0.3, "#9c4630", 0.4)
    return _lined(pixels, gaps, 0.6 + 1.6 * _grain(rng, 60), "#6c2c24")


def _sand(rng: np.random.Generator) -> Array:
    ripples = (_DOWN * 15 + _ACROSS * 6 + 3.2 * _grain(rng, 150, 0.1)) % 1
    shade = 0.5 * np.minimum(ripples / 0.75, (1 - ripples) / 0.25) + 0.5 * _grain(rng, 30, 0.9)
    return ramp(shade, ["#a8603f", "#d0925c", "#f0c088"])


def _ice(rng: np.random.Generator) -> Array:
    gaps, plate = _cells(rng, 3, wobble=0.004)
    pixels = ramp(0.3 * plate + 0.7 * _grain(rng, 120, 0.55), ["#4c8cc0", "#88c0e0", "#e0f4ff"])
    return _lined(_lined(pixels, _cells(rng, 9)[0], 0.2, "#e8f8ff", 0.4), gaps, 0.9, "#ffffff", 0.9)


def _moss(rng: np.random.Generator) -> Array:
    pixels = ramp(0.6 * _grain(rng, 90) + 0.4 * _grain(rng, 7), ["#14203c", "#28485c", "#3c7c6c"])
    roots = _cells(rng, 4, wobble=0.14)[0]
    return _lined(pixels, roots, 3.2 * _grain(rng, 110, 0.3) - 0.9, "#38e0c0")


def _basalt(rng: np.random.Generator) -> Array:
    gaps, plate = _cells(rng, 10, jitter=0.34)
    heat = smoothstep(0.45, 0.75, _grain(rng, 170, 0.2))
    pixels = _lined(ramp(0.5 * plate + 0.5 * _grain(rng, 16), ["#342a30", "#52444a", "#726060"]), gaps, 1.3, "#1c1418")
    return _lined(_lined(pixels, gaps, 6 * heat - 1, "#78280e", 0.6), gaps, 2.4 * heat - 0.9, "#ff7a1c")


def _marble(rng: np.random.Generator) -> Array:
    across, down = (_ACROSS + _DOWN) * 2 % 1, (_ACROSS - _DOWN) * 2 % 1
    is_pale = (np.floor((_ACROSS + _DOWN) * 2) + np.floor((_ACROSS - _DOWN) * 2)) % 2
    veins = np.exp(-(((_grain(rng, 140, 0.55) * 6 % 1 - 0.5) / 0.06) ** 2))
    pixels = ramp(0.42 * is_pale + 0.36 * _grain(rng, 70) + 0.16 * veins, ["#40385c", "#6c6088", "#a498b4"])
    gaps = np.minimum(np.minimum(across, 1 - across), np.minimum(down, 1 - down)) * _SIDE / 2.8
    return _lined(_lined(pixels, np.abs(gaps - 12), 0.4, "#ffc45e", 0.5), gaps, 1.4, "#ffc45e")


def generate(folder: Path) -> None:
    rng = np.random.default_rng(17)
    for name, greys in _reliefs(rng).items():
        save_image(folder / "land" / f"{name}.png", greys)
    surfaces = {"salt": _salt, "sand": _sand, "ice": _ice, "moss": _moss, "basalt": _basalt, "marble": _marble}
    for name, paint in surfaces.items():
        picture(paint(rng)[..., :3]).save(folder / "land" / f"{name}.jpg", quality=86, subsampling=0, optimize=True)
