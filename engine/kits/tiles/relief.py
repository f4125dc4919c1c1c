"""Textures that span 4x4 cells, and the faces, rims and shadows that give walls height."""

import functools

import numpy as np

from engine.kernel import Array
from engine.kits.tiles.tilemap import TileMap, Tileset, usable_tiles

SPAN = 4  # cells on a side of a texture
NEIGHBOURS = ((-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1))  # (x, y) for each bit, from 1 up
_LEFT_AND_RIGHT = 0b00011000


def spanning(gid: int, columns: int, shape: tuple[int, ...]) -> Array:
    """For each cell of a map, its tile of the 4x4 block that starts at `gid`, in a tileset of so many columns."""
    y, x = np.indices(shape)
    return (gid + y % SPAN * columns + x % SPAN).astype(np.uint32)


def _shifted(cells: Array, dx: int, dy: int, beyond: bool) -> Array:
    padded = np.full((cells.shape[0] + 2, cells.shape[1] + 2), beyond, cells.dtype)
    padded[1:-1, 1:-1] = cells
    return padded[1 + dy :, 1 + dx :][: cells.shape[0], : cells.shape[1]]


def _neighbourhood(cells: Array, beyond: bool) -> Array:
    return np.sum([_shifted(cells, dx, dy, beyond) * (1 << bit) for bit, (dx, dy) in enumerate(NEIGHBOURS)], axis=0)


def _faces(walls: Array, blocks: dict[int, Array], columns: int) -> Array:
    """Gids for the sides of `walls` that face the viewer, else 0. They lie beside the textures that `_walls` gives."""
    foot = walls & ~_shifted(walls, 0, 1, True)
    top = walls & _shifted(foot, 0, 1, False)
    y, x = np.indices(walls.shape)
    rows = np.select([top, _shifted(top, 0, -1, False)], [0, 1], 2 + y % 2)
    within_block = SPAN + rows * columns + x % SPAN
    gids = functools.reduce(np.add, [(first + within_block) * cells for first, cells in blocks.items()])
    return np.where(top | foot, gids, 0).astype(np.uint32)


def _shading(walls: Array, faces: Array, rims: int, shadows: int) -> Array:
    """Gids for the rims of the walls' tops, and for the shadows on all that is lower."""
    tops = walls & (faces == 0)
    higher = np.where(walls, _neighbourhood(tops, True) & _LEFT_AND_RIGHT, _neighbourhood(walls, True))
    return np.where(tops, rims + _neighbourhood(~tops, False), (shadows + higher) * (higher > 0)).astype(np.uint32)


def _walls(tilemap: TileMap, tileset: Tileset) -> dict[int, Array]:
    """For each of the tileset's textures of wall, by its first gid, the cells that have it."""
    left = {tileset.first + tile.id for tile in usable_tiles(tilemap, tileset) if tile.kind == "wall"}
    found, ground = {}, tilemap.layer("ground").tiles
    present = set(np.unique(ground).tolist())
    while left:
        first = min(left)
        block = {first + y * tileset.columns + x for y in range(SPAN) for x in range(SPAN)}
        found[first] = np.isin(ground, list(block)) if block & present else np.zeros(np.shape(ground), np.bool_)
        left -= block
    return found


def dress(tilemap: TileMap) -> int:
    """Fill the layers "edges", "faces" and "shading" from "ground", if a tileset has tiles of the class "rims".

    Returns the gid of the commonest wall's bedrock, for `Darkness.veil`, or 0.
    """
    tileset = next((own for own in tilemap.tilesets if any(tile.kind == "rims" for tile in own.tiles)), None)
    if tileset is None:
        return 0
    copies = [own for own in tilemap.tilesets if own.name == tileset.name]  # one that has grown is listed again
    tileset = copies[-1]
    blocks = {first: cells for own in copies for first, cells in _walls(tilemap, own).items()}
    if not blocks:
        return 0
    edges, _, faces, shading = (tilemap.layer(name) for name in ("edges", "decals", "faces", "shading"))
    walls, edges.tiles = tilemap.where("wall"), np.zeros_like(edges.tiles)
    faces.tiles = _faces(walls, blocks, tileset.columns)
    shading.tiles = _shading(walls, faces.tiles, tileset.gid("rims"), tileset.gid("shadows"))
    for run in (tile for tile in usable_tiles(tilemap, tileset) if "borders" in tile.properties):
        cells = tilemap.where(*str(run.properties["borders"]).split())
        outside = _neighbourhood(~cells, False) * cells
        edges.tiles[outside > 0] = tileset.first + run.id + outside[outside > 0]
    return max(blocks, key=lambda first: blocks[first].sum()) + 2 * SPAN
