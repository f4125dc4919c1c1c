"""Which floors lie inside a closed solid."""

import math

import numpy as np

from engine.kernel import Array, kernel

_ASIDE = 0.50037, 0.50071  # where a cell is sampled: off its middle, through which edges tend to run


def within_solids(triangles: Array, room: Array, width: int, above: float) -> Array:
    """For each row of column and floor, whether the point `above` that is within a closed mesh that faces outward.

    Open sheets have no inside, and a closed mesh that faces inward is a room.
    """
    points = np.ascontiguousarray(np.round(triangles.reshape(-1, 3), 4) + 0.0)
    corners = np.unique(points.view("V24").ravel(), return_inverse=True)[1].reshape(-1, 3)
    starts, ends = corners.ravel(), corners[:, [1, 2, 0]].ravel()
    pieces = _pieces(starts, ends)
    _, firsts, edges = np.unique(np.minimum(starts, ends) << 32 | np.maximum(starts, ends), True, True)
    is_open = np.bincount(edges, np.sign(starts - ends)) != 0  # in a closed one, each edge is run along both ways
    closed = triangles[~np.isin(pieces[corners[:, 0]], pieces[starts[firsts[is_open]]])]
    return _windings(closed, room[:, 0].astype(np.int64), room[:, 1] + above, width) > 0


@kernel
def _pieces(starts: Array, ends: Array) -> Array:
    """For each vertex, one that stands for all that edges join it to."""
    roots = np.arange(len(starts))
    for n in range(len(starts)):
        a, b = starts[n], ends[n]
        while roots[a] != roots[b]:
            a, b = (a, b) if roots[a] > roots[b] else (b, a)
            above = roots[a]
            roots[a], a = roots[b], above
    for n in range(len(roots)):
        roots[n] = roots[roots[n]]
    return roots


@kernel
def _windings(triangles: Array, columns: Array, heights: Array, width: int) -> Array:
    """Over each point, the triangles that face up, less those that face down."""
    windings = np.zeros(len(columns), np.int64)
    for t in triangles:
        ax, az = t[0, 0], t[0, 2]
        bx, bz, cx, cz = t[1, 0] - ax, t[1, 2] - az, t[2, 0] - ax, t[2, 2] - az
        area = bz * cx - bx * cz
        if abs(area) < 1e-9:
            continue
        left, right = math.floor(ax + min(0.0, bx, cx)), math.floor(ax + max(0.0, bx, cx))
        for z in range(math.floor(az + min(0.0, bz, cz)), math.floor(az + max(0.0, bz, cz)) + 1):
            n = np.searchsorted(columns, z * width + left)
            while n < len(columns) and columns[n] <= z * width + right:
                px, pz = columns[n] - z * width + _ASIDE[0] - ax, z + _ASIDE[1] - az
                u, v = (pz * cx - px * cz) / area, (bz * px - bx * pz) / area
                top = t[0, 1] + u * (t[1, 1] - t[0, 1]) + v * (t[2, 1] - t[0, 1])
                if min(u, v, 1 - u - v) >= 0.0 and top > heights[n]:
                    windings[n] += 1 if area > 0.0 else -1
                n += 1
    return windings
