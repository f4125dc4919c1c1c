"""What every ship is built with: plating in five maps, common fittings, and a collision shape from its main blocks."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from engine import math3d
from engine.content import Material
from tools.glb import Writer, save_model
from tools.modelling import Shape, box, fuselage, hull, strut
from tools.painting import noise, normal_map, picture

Point = tuple[float, float, float]
GLASS = Material(specular=1.0, shininess=60, reflection=0.55)
_SIDE = 256
_WAYS = math3d.normalize([way for way in itertools.product((-1, 0, 1), repeat=3) if np.count_nonzero(way) in (1, 3)])


class Livery(NamedTuple):
    plate: str
    paint: str
    dark: str
    light: str
    steel: str = "#8d949c"


class Design(NamedTuple):
    blocks: Sequence[Shape]  # the main masses, each of which becomes one convex piece of the collision shape
    trim: Shape
    canopy: Shape = Shape()
    swept: Shape = Shape()  # more of the collision shape, for the room through which its parts turn


@functools.cache
def plating(windows: float) -> Material:
    """Riveted panels with vents, wear and, on a share `windows` of them, rows of lights."""
    rng = np.random.default_rng(3)
    shade, height, gloss, lights = np.ones((4, _SIDE, _SIDE)) * np.reshape((1, 1, 1, 0), (4, 1, 1))
    rows = np.cumsum([0, 40, 24, 48, 32, 24, 56, 32])
    for top, bottom in itertools.pairwise(rows):
        cuts = np.sort(rng.choice(np.arange(0, _SIDE, 32), 4, replace=False))
        for left, right in itertools.pairwise([*cuts, cuts[0] + _SIDE]):
            down, across = np.arange(top, bottom), np.arange(left, right) % _SIDE
            panel, kind = np.ix_(down, across), rng.random()
            shade[panel], gloss[panel], height[panel] = rng.uniform((0.8, 0.3, 0.7), (1, 1, 1.5))
            if kind < windows:
                for start in range(6, len(across) - 8, 8):
                    pane = np.ix_(down[9:13], across[start : start + 5])
                    shade[pane], lights[pane] = 0.3, rng.random() < 0.75
            elif kind > 0.82:
                vent = np.ix_(down[6:-6][np.arange(len(down) - 12) % 4 < 2], across[7:25])
                shade[vent], height[vent], gloss[vent] = 0.42, -0.5, 0
            rivets = np.ix_(down[[4, -4]], across[4::8])
            shade[rivets], height[rivets] = 0.66, 2.5
            for seam in (np.ix_(down[:2], across), np.ix_(down, across[:2])):
                shade[seam], height[seam], gloss[seam] = 0.52, -1, 0
    wear = np.round(noise(rng, (_SIDE, _SIDE), 50, 0.7) * 6) / 6  # in steps, which a PNG packs well
    bumps = normal_map(np.round(ndimage.gaussian_filter(height, 0.7, mode="wrap") * 6) / 6)
    maps = shade * (0.86 + 0.16 * wear), gloss * (0.5 + wear / 2), bumps, lights, gloss**2
    diffuse, specular, normal, emission, reflection = map(picture, maps)
    return Material(diffuse, specular, normal, emission, reflection, specular=0.6, shininess=24, reflection=0.2)


def wing(root: tuple[Point, float], tip: tuple[Point, float], thickness: float, color: str) -> Shape:
    """From the leading edge and chord of each end. It is ridged like a blade, and thins toward the tip."""
    section = np.array([(0, 0, 0), (0, 0.5, 0.25), (0, -0.5, 0.25), (0, 0.5, 0.75), (0, -0.5, 0.75), (0, 0, 1)])
    ends = [edge + section * (1, thickness * thin, chord) for (edge, chord), thin in ((root, 1), (tip, 0.7))]
    return hull(np.vstack(ends), color)


def tube(stations: Sequence[tuple[float, float]], color: str | list[str], glow: float = 0.0, sides: int = 8) -> Shape:
    """A round body along Z, from pairs of z and radius."""
    return fuselage([(z, radius, radius, 0) for z, radius in stations], sides, color, glow)


def nozzle(radius: float, paint: Livery) -> Shape:
    """A ring of petals round a hot core. Its mouth is at the origin."""
    petal = box((0.74, 0.2, 1.1), paint.dark).turned(pitch=9).moved(0, 0.9, -0.3)
    ring = sum((petal.turned(roll=45 * n) for n in range(8)), tube([(-1.2, 1.05), (-0.7, 1.05)], paint.steel))
    core = tube([(-0.7, 0.85), (-0.3, 0.8)], paint.light, 1.6) + tube([(-0.3, 0.5), (0.1, 0.2)], "#ffffff", 2.5)
    return (ring + core).scaled(radius)


def cannon(length: float, radius: float, paint: Livery) -> Shape:
    """It points along -Z from the origin."""
    stations = [(0, 2.0), (-0.4, 2.0), (-0.44, 1.0), (-0.86, 1.0), (-0.88, 1.5), (-1, 1.5)]
    colors = [paint.dark, paint.dark, paint.steel, paint.dark, paint.dark]
    return tube([(z * length, r * radius) for z, r in stations], colors, sides=6)


def lamp(start: Point, end: Point, radius: float, paint: Livery) -> Shape:
    return strut(start, end, radius, paint.light, 1.2)


def glazed(shape: Shape) -> Shape:
    return Shape(tuple(replace(part, material=GLASS) for part in shape.parts))


def both(*shapes: Shape) -> list[Shape]:
    """Each shape and its mirror image, kept apart."""
    return [side for shape in shapes for side in (shape, shape.scaled((-1, 1, 1)))]


def plated(shape: Shape, metres: float, windows: float, light: Point = (1.6, 1.2, 0.7)) -> Shape:
    skin = plating(windows)
    parts = shape.textured(skin, metres).parts
    return Shape(tuple(replace(p, emission=p.emission + light) if p.material is skin else p for p in parts))


def _envelope(block: Shape, margin: float) -> Shape:
    points = block.mesh.triangles.reshape(-1, 3)
    squared = (points - points.mean(axis=0)) / np.ptp(points, axis=0)
    corners = points[np.unique((squared @ _WAYS.T).argmax(axis=0))]
    away = corners - corners.mean(axis=0)
    return hull(corners + math3d.normalize(away / np.ptp(points, axis=0)) * margin, "#ffffff")


def launch(path: Path, design: Design, metres: float, windows: float = 0.05, margin: float = 0.4) -> None:
    """Write the model, a bare one for the distance, and the collision shape."""
    body = sum(design.blocks, Shape())
    save_model(path, plated(body + design.trim, metres, windows) + glazed(design.canopy), body + design.canopy)
    save_model(path.with_suffix(".collision.glb"), sum((_envelope(block, margin) for block in design.blocks), Shape()))


class Hinge(NamedTuple):
    """A part that turns. Each clip gives its yaw, pitch and roll in degrees, at keys that are evenly spaced."""

    shape: Shape  # about its own pivot
    pivot: Point
    clips: dict[str, list[Point]]


def rotor(shape: Shape, pivot: Point = (0, 0, 0), axis: Point = (1, 0, 0)) -> Hinge:
    """It goes once round in the clip "Turn". `axis` picks yaw, pitch or roll."""
    return Hinge(shape, pivot, {"Turn": [(axis[0] * a, axis[1] * a, axis[2] * a) for a in range(0, 361, 90)]})


def flaps(shape: Shape, pivot: Point, slow: Point, fast: Point) -> list[Hinge]:
    """A flap and its mirror image, with a pose for each of the clips "Slow" and "Fast"."""
    return [
        Hinge(
            shape.scaled((side, 1, 1)),
            (side * pivot[0], pivot[1], pivot[2]),
            {
                name: [(side * yaw, pitch, side * roll)] * 2
                for name, (yaw, pitch, roll) in (("Slow", slow), ("Fast", fast))
            },
        )
        for side in (1, -1)
    ]


def save_rigged(path: Path, body: Shape, hinges: Sequence[Hinge], seconds: float) -> None:
    """Write a model whose parts move. Each clip lasts `seconds`."""
    writer = Writer()
    if body.parts:
        writer.add("nodes", {"mesh": writer.mesh(body.mesh.parts)})
    channels: dict[str, list[tuple[int, str, ArrayLike, ArrayLike]]] = {}
    for hinge in hinges:
        node = writer.add("nodes", {"mesh": writer.mesh(hinge.shape.mesh.parts), "translation": list(hinge.pivot)})
        for name, keys in hinge.clips.items():
            turns = math3d.euler(*np.radians(keys).T)
            channels.setdefault(name, []).append((node, "rotation", np.linspace(0, seconds, len(keys)), turns))
    for name, moves in channels.items():
        writer.clip(name, moves)
    writer.save(path)


def launch_rigged(
    path: Path, design: Design, hinges: Sequence[Hinge], metres: float, *, seconds: float = 1.0, windows: float = 0.05
) -> None:
    """Write a model with moving parts, and its collision shape."""
    body = plated(sum(design.blocks, design.trim), metres, windows) + glazed(design.canopy)
    save_rigged(path, body, [hinge._replace(shape=plated(hinge.shape, metres, windows)) for hinge in hinges], seconds)
    rough = sum((_envelope(block, 0.2) for block in design.blocks), design.swept)
    save_model(path.with_suffix(".collision.glb"), rough)
