"""Searches of a navigation mesh. Here x and z are counted in cells from its corner, and so is y."""

import heapq
import math
from typing import NamedTuple

import numpy as np

from engine.kernel import Array, kernel
from engine.math3d import compiled as m

P = tuple[float, float]  # x and z
_SLACK = 1e-7
_GRAZE = 0.25
BUCKET = 32  # cells on a side


class Tables(NamedTuple):
    rectangles: Array  # x, z, width, depth, where its heights start, and how far apart their rows are
    heights: Array
    starts: Array  # where each rectangle's ways out start in the next three, and where the last one's end
    targets: Array  # the rectangle that each leads to
    ends: Array  # x and z of an edge's left and right end; or of a jump's take-off and landing
    jumps: Array
    costs: Array  # of crossing each rectangle, for each metre
    cheapest: float
    buckets: Array  # for each square of a coarse grid, where its rectangles start in `filed`, and where they end
    filed: Array


def tables_of(rectangles: Array, heights: Array, portals: Array, links: Array, costs: Array) -> Tables:
    """A rectangle whose cost is infinite is closed, and nothing may lead to it."""
    ways = np.concatenate([portals, links])
    order = np.argsort(ways[:, 0], kind="stable")
    starts = np.searchsorted(ways[order, 0], np.arange(len(rectangles) + 1))
    targets, ends = ways[order, 1].astype(np.int64), np.array(ways[order, 2:], np.float64, order="C")
    rectangles, jumps = np.array(rectangles, order="C"), order >= len(portals)
    cheapest = float(costs.min(initial=1.0))
    return Tables(rectangles, heights, starts, targets, ends, jumps, costs, cheapest, *_file(rectangles, costs))


@kernel
def _file(boxes: Array, costs: Array) -> tuple[Array, Array]:
    wide = deep = 1
    for n in range(len(boxes)):
        wide, deep = (
            max(wide, (boxes[n, 0] + boxes[n, 2]) // BUCKET + 1),
            max(deep, (boxes[n, 1] + boxes[n, 3]) // BUCKET + 1),
        )
    buckets, filed = np.zeros((deep, wide, 2), np.int64), np.zeros(0, np.int64)
    for is_filling in (False, True):
        for n in range(len(boxes)):
            for z in range(
                boxes[n, 1] // BUCKET, (boxes[n, 1] + boxes[n, 3]) // BUCKET + 1 if costs[n] < np.inf else 0
            ):
                for x in range(boxes[n, 0] // BUCKET, (boxes[n, 0] + boxes[n, 2]) // BUCKET + 1):
                    if is_filling:
                        filed[buckets[z, x, 1]] = n
                    buckets[z, x, 1] += 1
        if not is_filling:
            total = 0
            for z in range(deep):
                for x in range(wide):
                    count = buckets[z, x, 1]
                    buckets[z, x, 0] = buckets[z, x, 1] = total
                    total += count
            filed = np.zeros(total, np.int64)
    return buckets, filed


@kernel(lean=True)
def clamped(mesh: Tables, n: int, x: float, z: float) -> m.V:
    """The point of rectangle `n` that is nearest on the level."""
    left = mesh.rectangles[n, 0]
    top = mesh.rectangles[n, 1]
    width = mesh.rectangles[n, 2]
    depth = mesh.rectangles[n, 3]
    x, z = min(max(x, float(left)), float(left + width)), min(max(z, float(top)), float(top + depth))
    u, v = min(max(x - left - 0.5, 0.0), width - 1.0), min(max(z - top - 0.5, 0.0), depth - 1.0)
    first = mesh.rectangles[n, 4] + int(v) * mesh.rectangles[n, 5] + int(u)
    across = int(int(u) + 1 < width)
    down = mesh.rectangles[n, 5] * int(int(v) + 1 < depth)
    u = u % 1
    v = v % 1
    near = mesh.heights[first] * (1 - u) + mesh.heights[first + across] * u
    far = mesh.heights[first + down] * (1 - u) + mesh.heights[first + down + across] * u
    return x, near * (1 - v) + far * v, z


@kernel(lean=True)
def nearest(mesh: Tables, point: m.V, within: float) -> tuple[int, m.V]:
    """The rectangle, or -1, and the point on it."""
    best = -1
    found = point
    deep, wide = mesh.buckets.shape[:2]
    left, right = (
        int(m.clip((point[0] - within) / BUCKET, 0.0, wide - 1.0)),
        int(m.clip((point[0] + within) / BUCKET, 0.0, wide - 1.0)),
    )
    top, bottom = (
        int(m.clip((point[2] - within) / BUCKET, 0.0, deep - 1.0)),
        int(m.clip((point[2] + within) / BUCKET, 0.0, deep - 1.0)),
    )
    for z in range(top, bottom + 1):
        for k in range(mesh.buckets[z, left, 0], mesh.buckets[z, right, 1]):
            n = mesh.filed[k]
            on = clamped(mesh, n, point[0], point[2])
            distance = m.length(m.sub(on, point))
            if distance < within or (distance == within and n < best):
                best, found, within = n, on, distance
    return best, found


@kernel(lean=True)
def trace(mesh: Tables, n: int, start: P, end: P, dearest: float) -> tuple[int, float, int]:
    """Walk a straight line: the rectangle reached, the share of the line, and the axis of the wall met or -1.

    A rectangle that costs more than `dearest` counts as a wall.
    """
    share, axis = 1.0, -1
    way, before = (end[0] - start[0], end[1] - start[1]), -1
    for _ in range(len(mesh.rectangles) + 1):
        share, axis = 1.0, -1
        for k in range(2):
            if way[k] != 0.0:
                leaves = (mesh.rectangles[n, k] + mesh.rectangles[n, 2 + k] * (way[k] > 0.0) - start[k]) / way[k]
                if leaves < share and (1 - leaves) * abs(way[k]) > _SLACK:
                    share, axis = leaves, k
        if axis < 0:
            break
        x = start[0] + way[0] * share
        z = start[1] + way[1] * share
        through = -1
        beside = -1
        for out in range(mesh.starts[n], mesh.starts[n + 1]):
            x0, z0, x1, z1 = m.quat(mesh.ends, out)
            if mesh.jumps[out] or max(min(x0, x1) - x, x - max(x0, x1), min(z0, z1) - z, z - max(z0, z1)) > _SLACK:
                continue
            if mesh.costs[mesh.targets[out]] > dearest:
                continue
            across = ((z1 - z0) * way[0] - (x1 - x0) * way[1]) / (abs(x1 - x0) + abs(z1 - z0))
            if across > _SLACK:
                through = mesh.targets[out]
            elif across >= -_SLACK and mesh.targets[out] != before:  # the line runs along this edge
                beside = mesh.targets[out]
        if through < 0 and beside < 0:
            return n, max(share, 0.0), axis
        n, before = through if through >= 0 else beside, n
    return n, share, axis


@kernel(lean=True)
def slide(mesh: Tables, n: int, start: P, end: P) -> tuple[int, m.V]:
    """Move as far toward `end` as the mesh allows, along any wall."""
    for _ in range(3):
        n, share, axis = trace(mesh, n, start, end, np.inf)
        x, _, z = clamped(mesh, n, start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share)
        start = x, z
        if axis < 0:
            break
        for aside in (_GRAZE, -_GRAZE):  # one that has only caught the very end of a wall slips past it
            by = (0.0, aside) if axis == 0 else (aside, 0.0)
            beside, share, _ = trace(mesh, n, start, (x + by[0], z + by[1]), np.inf)
            if share == 1.0:
                beyond, share, _ = trace(mesh, beside, (x + by[0], z + by[1]), (end[0] + by[0], end[1] + by[1]), np.inf)
                if share == 1.0:
                    return beyond, clamped(mesh, beyond, end[0] + by[0], end[1] + by[1])
        end = (x, end[1]) if axis == 0 else (end[0], z)
    return n, clamped(mesh, n, start[0], start[1])


@kernel(lean=True)
def _apart(a: P, b: P) -> float:
    return math.sqrt((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]))


@kernel(lean=True)
def _turn(a: P, b: P, c: P) -> float:
    """Above 0 if `c` is to the right of the line from `a` to `b`."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


@kernel
def _crossing(mesh: Tables, out: int, start: P, goal: P) -> P:
    """The point of an edge by which the way from `start` to `goal` is shortest."""
    x0, z0, x1, z1 = m.quat(mesh.ends, out)
    near, far = abs(_turn((x0, z0), (x1, z1), start)), abs(_turn((x0, z0), (x1, z1), goal))
    share = near / (near + far) if near > 0.0 else 0.0
    x, z = start[0] + (goal[0] - start[0]) * share, start[1] + (goal[1] - start[1]) * share
    return min(max(x, min(x0, x1)), max(x0, x1)), min(max(z, min(z0, z1)), max(z0, z1))


@kernel
def _corridor(mesh: Tables, first: int, start: P, last: int, end: m.V) -> list[int]:
    """A*, over the ways out of rectangles. It returns those taken, and then -1.

    If there is no way to `last`, they lead to the rectangle that comes nearest to `end`.
    """
    count, goal = len(mesh.targets), (end[0], end[2])
    estimates = np.full(count, np.inf)
    costs = np.empty(count)
    parents = np.empty(count, np.int64)
    places = np.empty((count, 2))
    queue, done = [(0.0, -1)], np.zeros(count + 1, np.bool_)
    best, least = -1, np.inf
    while queue:
        _, came = heapq.heappop(queue)
        if done[came]:
            continue
        done[came] = True
        n, cost, at = (
            (first, 0.0, start) if came < 0 else (mesh.targets[came], costs[came], (places[came, 0], places[came, 1]))
        )
        short = m.length(m.sub(clamped(mesh, n, goal[0], goal[1]), end))
        if n == last or short < least - _SLACK:
            best, least = came, short
        if n == last:
            break
        for out in range(mesh.starts[n], mesh.starts[n + 1]):
            if mesh.jumps[out]:
                x0, z0, x1, z1 = m.quat(mesh.ends, out)
                to, total = (x1, z1), cost + _apart(at, (x0, z0)) * mesh.costs[n] + _apart((x0, z0), (x1, z1))
            else:
                to = _crossing(mesh, out, at, goal)
                total = cost + _apart(at, to) * mesh.costs[n]
            estimate = total + _apart(to, goal) * (mesh.costs[last] if mesh.targets[out] == last else mesh.cheapest)
            if not done[out] and estimate < estimates[out]:
                costs[out], parents[out], places[out, 0], places[out, 1] = total, came, to[0], to[1]
                estimates[out] = estimate
                heapq.heappush(queue, (estimate, out))
    taken = [-1]
    while best >= 0:
        taken.append(best)
        best = parents[best]
    return taken[::-1]


@kernel
def _pull(mesh: Tables, edges: list[int], first: int, start: P, last: int, goal: P) -> list[tuple[int, P]]:
    """The funnel algorithm: the corners of a string pulled tight through the edges, each with its rectangle."""
    corners = [(first, start)]
    apex = start
    n = 0
    left = start
    right = start
    left_at = -1
    right_at = -1
    while n <= len(edges):
        x0, z0, x1, z1 = m.quat(mesh.ends, edges[n]) if n < len(edges) else (goal[0], goal[1], goal[0], goal[1])
        bend = -1
        if _turn(apex, right, (x1, z1)) <= 0.0:
            if apex == right or _turn(apex, left, (x1, z1)) >= 0.0:
                right, right_at = (x1, z1), n
            else:
                apex, bend = left, left_at
        if bend < 0 and _turn(apex, left, (x0, z0)) >= 0.0:
            if apex == left or _turn(apex, right, (x0, z0)) <= 0.0:
                left, left_at = (x0, z0), n
            else:
                apex, bend = right, right_at
        if 0 <= bend < len(edges):
            corners.append((mesh.targets[edges[bend]], apex))
            left = apex
            right = apex
            n = bend
        n += 1
    corners.append((last, goal))
    return corners


@kernel
def route(mesh: Tables, first: int, start: P, last: int, aim: m.V) -> tuple[Array, bool]:
    """Rows of x, y, z and whether that corner is reached by a jump; and whether they reach `last`."""
    taken = _corridor(mesh, first, start, last, aim)
    reached = mesh.targets[taken[-2]] if len(taken) > 1 else first
    x, _, z = clamped(mesh, reached, aim[0], aim[2])
    goal, dearest = (x, z), mesh.costs[first]
    for out in taken[:-1]:
        dearest = min(dearest, mesh.costs[mesh.targets[out]])
    found = np.zeros((2 * len(taken) + 2, 4))
    count = 0
    begin = 0
    for end, out in enumerate(taken):
        if out >= 0 and not mesh.jumps[out]:
            continue
        here = mesh.targets[taken[end - 1]] if end else first
        corners = _pull(
            mesh, taken[begin:end], first, start, here, goal if out < 0 else (mesh.ends[out, 0], mesh.ends[out, 1])
        )
        found[count, 3], n = begin > 0, 0
        while True:
            rectangle, at = corners[n]
            m.put(found, count, clamped(mesh, rectangle, at[0], at[1]))
            count += 1
            if n == len(corners) - 1:
                break
            further = len(corners) - 1  # the edges that A* chose may not be the best, so cut any corner that can be
            while further > n + 1 and not _in_sight(mesh, rectangle, at, corners[further], dearest):
                further -= 1
            n = further
        if out >= 0:
            first = mesh.targets[out]
            start = (mesh.ends[out, 2], mesh.ends[out, 3])
            begin = end + 1
    return found[:count], reached == last


@kernel(lean=True)
def _in_sight(mesh: Tables, first: int, start: P, corner: tuple[int, P], dearest: float) -> bool:
    last, end = corner
    reached, share, _ = trace(mesh, first, start, end, dearest)
    if share < 1.0:
        return False
    same = reached == last
    for out in range(mesh.starts[reached], mesh.starts[reached + 1]):  # a corner lies on the edge of several
        same |= mesh.targets[out] == last and not mesh.jumps[out]
    return same
