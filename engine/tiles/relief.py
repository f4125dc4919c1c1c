"""Tiles that follow from others: textures that span 4x4 cells, and the faces, rims and shadows that give walls height."""

from dataclasses import dataclass

import numpy as np

from engine.kernel import Array

SPAN = 4  # cells on a side of a texture
NEIGHBOURS = ((-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1))  # (x, y) for each bit, from 1 up


def spanning(gid: int, columns: int, shape: tuple[int, ...]) -> Array:
    """For each cell of a map, its tile of the 4x4 block that starts at `gid`, in a tileset of so many columns."""
    y, x = np.indices(shape)
    return (gid + y % SPAN * columns + x % SPAN).astype(np.uint32)


def _shifted(cells: Array, dx: int, dy: int, beyond: bool) -> Array:
    return np.pad(cells, 1, constant_values=beyond)[1 + dy :, 1 + dx :][: cells.shape[0], : cells.shape[1]]


def _neighbourhood(cells: Array, beyond: bool) -> Array:
    return np.sum([_shifted(cells, dx, dy, beyond) * (1 << bit) for bit, (dx, dy) in enumerate(NEIGHBOURS)], axis=0)


def edging(cells: Array, first: int) -> Array:
    """Gids for a border inside `cells`, from a run of 256 tiles: one for each set of neighbours that are outside."""
    outside = _neighbourhood(~cells, False)
    return np.where(cells & (outside > 0), first + outside, 0).astype(np.uint32)


@dataclass
class Relief:
    """Where a tileset keeps its trimmings. `rims` and `shadows` start runs of 256 tiles, one for each set of neighbours."""

    rims: int  # over the top of a wall, by which neighbours are lower
    shadows: int  # over the floor and faces, by which neighbours are higher
    columns: int

    def faces(self, walls: Array, block: int) -> Array:
        """Gids for the sides of `walls` that face the viewer, else 0.

        The rows of the 4x4 `block` are the top and foot of a face two cells high, then two kinds of one cell high.
        """
        foot = walls & ~_shifted(walls, 0, 1, True)
        top = walls & _shifted(foot, 0, 1, False)
        y, x = np.indices(walls.shape)
        rows = np.select([top, _shifted(top, 0, -1, False)], [0, 1], 2 + y % 2)
        return np.where(top | foot, block + rows * self.columns + x % SPAN, 0).astype(np.uint32)

    def shading(self, walls: Array, faces: Array) -> Array:
        """Gids for the rims of the walls' tops, and for the shadows on all that is lower."""
        tops = walls & (faces == 0)
        rims, shadows = _neighbourhood(~tops, False), _neighbourhood(walls, True)
        beside = _neighbourhood(tops, True) & 0b00011000  # a face is shaded only by the walls to its left and right
        shadows = np.where(walls, beside, shadows)
        return np.where(tops, self.rims + rims, (self.shadows + shadows) * (shadows > 0)).astype(np.uint32)
