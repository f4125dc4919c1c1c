"""The shape of an arena's ground: relief inside the fence, and the country that rises or falls beyond it."""

import functools
import itertools
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from engine import Array, math3d
from engine.content import Material, Mesh, Part, Positive, Range, Unsigned, grid_faces, images
from engine.ecs import rgba
from engine.physics import Terrain
from engine.scene import ImageName

BEYOND = np.array([16.0, 34.0, 58.0, 92.0, 140.0, 210.0, 320.0])  # metres past the fence, for each of `Land.rim`
_CELLS = 40  # across the arena
_PIECES = 4  # along each side, so that what is behind the camera is not drawn
_TILE = 52.0  # metres across the ground's picture
_BLEND = 34.0  # metres over which a level place meets the relief round it

Circle = tuple[float, float, float]  # x, z and radius
Height = Annotated[float, Range(-400, 400)]


@dataclass(frozen=True)
class Land:
    relief: ImageName  # a grey picture over the whole arena, with -Z at its top
    heights: tuple[Annotated[float, Range(-30, 0)], Annotated[float, Range(0, 30)]]  # of its black and its white
    surface: ImageName  # repeats over the ground
    tints: tuple[str, str]  # multiply that, in the hollows and on the crests
    rim: tuple[Height, Height, Height, Height, Height, Height, Height]
    strata: tuple[str, ...]  # the colours of the rim, from the fence outward
    glow: Unsigned = 0.0  # of the bright lines in the surface, on medium and high
    roughness: Annotated[Positive, Range(0.01, 1)] = 1.0

    def __post_init__(self) -> None:
        if not self.strata:
            raise ValueError("strata needs at least one colour")
        for color in (*self.tints, *self.strata):
            rgba(color)


@functools.cache
def floor_of(land: Land, reach: float, pads: tuple[Circle, ...], terraces: tuple[Circle, ...]) -> Terrain:
    """The ground inside the fence. It is level at 0 on a pad and at the fence, and at its own height on a terrace."""
    x, z = np.meshgrid(*[np.arange(_CELLS + 1) * (2 * reach / _CELLS) - reach] * 2)
    greys = np.asarray(images(land.relief).convert("L"), float) / 255
    rows, columns = (np.arange(_CELLS + 1) * (side - 1) // _CELLS for side in greys.shape)
    low, high = land.heights
    heights = low + (high - low) * greys[np.ix_(rows, columns)]
    heights *= _eased((reach - np.maximum(np.abs(x), np.abs(z))) / (2 * _BLEND))
    cell = 2 * reach / _CELLS
    for circle in (*terraces, *pads):
        distance = math3d.hypot(x - circle[0], z - circle[1])
        level = 0.0 if circle in pads else heights.flat[distance.argmin()]
        blend = _BLEND if circle in pads else _BLEND / 3
        heights = level + (heights - level) * _eased((distance - circle[2] - cell) / blend)
    return Terrain(f"{land.relief} over {reach:g} m", heights, size=2 * reach)


def _eased(share: Array) -> Array:
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


@functools.cache
def pieces_of(land: Land, floor: Terrain, reach: float) -> list[Mesh]:
    """What is drawn: the floor and the rim, in facets."""
    points = _grid(land, floor, reach)
    corners = points.reshape(-1, 3)[grid_faces(*points.shape[:2])]
    normals = math3d.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    corners = np.where(normals[:, 1, None, None] < 0, corners[:, ::-1], corners)
    middles = corners.mean(axis=1)
    past = np.abs(middles[:, ::2]).max(axis=1) - reach
    squares = np.clip((middles[:, ::2] / reach + 1) / 2 * _PIECES, 0, _PIECES - 1).astype(int)
    ground = Material(
        diffuse_map=land.surface,
        shader="krk/shaders/ground.glsl",
        textures={"surface_map": land.surface},
        uniforms={"veins": land.glow},
        specular=1 - land.roughness,
        shininess=90,
        on_low="plain",
    )
    cliff = Material(shader="krk/shaders/cliff.glsl", on_low="plain")
    pieces = []
    for square in itertools.product(range(_PIECES), repeat=2):
        here = (squares == square).all(axis=1)
        inside, outside = here & (past < BEYOND[0]), here & (past >= BEYOND[0])
        parts = [_floor_part(land, corners[inside], ground)]
        if outside.any():
            parts.append(_rim_part(land, corners[outside], past[outside], cliff))
        pieces.append(Mesh(parts))
    return pieces


def _grid(land: Land, floor: Terrain, reach: float) -> Array:
    """The floor's points, within rings of rougher and ever wider cells."""
    axis = np.concatenate([-reach - BEYOND[::-1], np.linspace(-reach, reach, _CELLS + 1), reach + BEYOND])
    x, z = np.meshgrid(axis, axis)
    past = np.maximum(np.maximum(np.abs(x), np.abs(z)) - reach, 0)
    swell = 0.22 * math3d.sin(x / 47 + z / 31) + 0.2 * math3d.sin(x / 83 - z / 101) + 0.14 * (_speckle(x, z) - 0.5)
    heights = floor.height_at(x, z) + np.interp(past, [0, *BEYOND], [0, *land.rim]) * (1 + swell)
    outward = 1 + np.minimum(past, 60) / reach * (0.35 * (_speckle(z, x) - 0.5) + swell / 2)
    return np.dstack([x * outward, heights, z * outward])


def _speckle(x: Array, z: Array) -> Array:
    """A number from 0 to 1 for each place, unlike its neighbours'."""
    return math3d.sin(x * 12.9898 + z * 78.233) * 43758.5453 % 1


def _floor_part(land: Land, corners: Array, material: Material) -> Part:
    points, (low, high) = corners.reshape(-1, 3), land.heights
    share = np.clip((points[:, 1:2] - low) / max(high - low, 1), 0, 1)
    colors = np.array(rgba(land.tints[0])) * (1 - share) + np.array(rgba(land.tints[1])) * share
    return Part.of(points, color=colors, uvs=points[:, ::2] / _TILE, material=material)


def _rim_part(land: Land, corners: Array, past: Array, material: Material) -> Part:
    layers = np.searchsorted(BEYOND, past) % len(land.strata)
    colors = np.array([rgba(color) for color in land.strata])[layers]
    colors[:, :3] *= 0.88 + 0.12 * _speckle(corners[:, :, 0].sum(axis=1), corners[:, :, 2].sum(axis=1))[:, None]
    return Part.of(corners.reshape(-1, 3), color=np.repeat(colors, 3, axis=0), material=material)
