"""From triangles to the cells on which an agent can stand. A column of the grid may have several."""

import math
from typing import NamedTuple

import numpy as np

from engine.kernel import Array, kernel

STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))  # in x and z; a cell's `links` are in this order


class Floors(NamedTuple):
    """Cells, sorted by z, then x, then height."""

    x: Array
    z: Array
    y: Array
    links: Array  # (n, 4): the cell that can be walked to on each side, or -1


@kernel(lean=True)
def _clip(points: Array, count: int, axis: int, limit: float, side: float, kept: Array) -> int:
    """Keep the part of a polygon that lies on one side of a plane. Returns how many corners that has."""
    size = 0
    for n in range(count):
        after = (n + 1) % count
        here, there = (points[n, axis] - limit) * side, (points[after, axis] - limit) * side
        if here >= 0.0:
            kept[size, 0], kept[size, 1], kept[size, 2] = points[n, 0], points[n, 1], points[n, 2]
            size += 1
        if here * there < 0.0:
            for k in range(3):
                kept[size, k] = points[n, k] + (points[after, k] - points[n, k]) * here / (here - there)
            size += 1
    return size


@kernel
def rasterize(triangles: Array, gentle: Array, width: int, most: int) -> Array:
    """For each triangle in each column: the column, its lowest and highest point, and whether it is gentle.

    The triangles' x and z are counted in cells. It stops once it has found more than `most`.
    """
    spans, count = np.empty((1024, 4)), 0
    strip = np.empty((12, 3))
    piece = np.empty((12, 3))
    spare = np.empty((12, 3))
    for n in range(len(triangles)):
        corners = triangles[n]
        for z in range(int(corners[:, 2].min()), int(corners[:, 2].max()) + 1):
            size = _clip(spare, _clip(corners, 3, 2, float(z), 1.0, spare), 2, z + 1.0, -1.0, strip)
            if size < 3:
                continue
            for x in range(int(strip[:size, 0].min()), int(strip[:size, 0].max()) + 1):
                left = _clip(spare, _clip(strip, size, 0, float(x), 1.0, spare), 0, x + 1.0, -1.0, piece)
                if left >= 3:
                    if count == len(spans):
                        spans = np.concatenate((spans, spans))
                    spans[count, 0], spans[count, 3] = z * width + x, gentle[n]
                    spans[count, 1], spans[count, 2] = piece[:left, 1].min(), piece[:left, 1].max()
                    count += 1
            if count > most:
                return spans[:count]
    return spans[:count]


@kernel
def standing_room(spans: Array, height: float, step: float, slack: float) -> Array:
    """Rows of column, floor and ceiling, where there is room to stand. `spans` are sorted by column and height."""
    found = np.empty((len(spans), 3))
    count = 0
    n = 0
    below = -np.inf
    while n < len(spans):
        column = spans[n, 0]
        top = spans[n, 2]
        gentle = spans[n, 2] if spans[n, 3] else -np.inf
        n += 1
        while n < len(spans) and spans[n, 0] == column and spans[n, 1] <= top + slack:  # one solid with it
            top, gentle = max(top, spans[n, 2]), max(gentle, spans[n, 2] if spans[n, 3] else -np.inf)
            n += 1
        ceiling = spans[n, 1] if n < len(spans) and spans[n, 0] == column else np.inf
        below = max(below, gentle)  # a steep thing that is only a step above a floor, such as a kerb's side, will do
        if top - below <= step and ceiling - top >= height:
            found[count, 0], found[count, 1], found[count, 2] = column, top, ceiling
            count += 1
        below = below if ceiling < np.inf else -np.inf
    return found[:count]


@kernel
def link(room: Array, width: int, height: float, climb: float) -> Array:
    columns, links = room[:, 0].astype(np.int64), np.full((len(room), 4), -1, np.int32)
    for side, offset in enumerate((1, width)):
        first = 0
        for n in range(len(room)):
            while first < len(room) and columns[first] < columns[n] + offset:
                first += 1
            other = first
            while other < len(room) and columns[other] == columns[n] + offset:
                shared = min(room[n, 2], room[other, 2]) - max(room[n, 1], room[other, 1])
                if abs(room[other, 1] - room[n, 1]) <= climb and shared >= height:
                    links[n, side], links[other, side + 2] = other, n
                other += 1
    return links


@kernel
def clearances(links: Array) -> Array:
    """For each cell, how many cells it is from one at an edge."""
    distance = np.full(len(links), np.inf)
    for _ in range(2):  # twice, since a way between floors can double back
        for backward in (False, True):
            for k in range(len(links)):
                n = len(links) - 1 - k if backward else k
                for side in range(4):
                    beside = links[n, side]
                    corner = links[beside, (side + 1) % 4] if beside >= 0 else -1
                    if corner < 0:
                        distance[n] = 0.0
                    else:
                        distance[n] = min(distance[n], distance[beside] + 1.0, distance[corner] + math.sqrt(2.0))
    return distance


def kept(floors: Floors, keep: Array) -> Floors:
    numbers = np.append(np.where(keep, np.cumsum(keep) - 1, -1), -1).astype(np.int32)
    return Floors(floors.x[keep], floors.z[keep], floors.y[keep], numbers[floors.links[keep]])
