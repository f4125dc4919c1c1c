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


class Tables(NamedTuple):
    rectangles: Array  # x, z, width, depth, and where its heights start
    heights: Array
    starts: Array  # where each rectangle's ways out start in the next three, and where the last one's end
    targets: Array  # the rectangle that each leads to
    ends: Array  # x and z of an edge's left and right end; or of a jump's take-off and landing
    jumps: Array


@kernel(lean=True)
def clamped(mesh: Tables, n: int, x: float, z: float) -> m.V:
    """The point of rectangle `n` that is nearest on the level."""
    left = mesh.rectangles[n, 0]
    top = mesh.rectangles[n, 1]
    width = mesh.rectangles[n, 2]
    depth = mesh.rectangles[n, 3]
    x, z = min(max(x, float(left)), float(left + width)), min(max(z, float(top)), float(top + depth))
    u, v = min(max(x - left - 0.5, 0.0), width - 1.0), min(max(z - top - 0.5, 0.0), depth - 1.0)
    first = mesh.rectangles[n, 4] + int(v) * width + int(u)
    across = int(int(u) + 1 < width)
    down = width * int(int(v) + 1 < depth)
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
    boxes = mesh.rectangles
    for n in range(len(boxes)):
        across = max(boxes[n, 0] - point[0], point[0] - boxes[n, 0] - boxes[n, 2])
        if across <= within and max(boxes[n, 1] - point[2], point[2] - boxes[n, 1] - boxes[n, 3]) <= within:
            on = clamped(mesh, n, point[0], point[2])
            if m.length(m.sub(on, point)) < within:
                best = n
                found = on
                within = m.length(m.sub(on, point))
    return best, found


@kernel(lean=True)
def trace(mesh: Tables, n: int, start: P, end: P) -> tuple[int, float, int]:
    """Walk a straight line: the rectangle reached, the share of the line, and the axis of the wall met or -1."""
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
        n, share, axis = trace(mesh, n, start, end)
        x, _, z = clamped(mesh, n, start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share)
        start = x, z
        if axis < 0:
            break
        for aside in (_GRAZE, -_GRAZE):  # one that has only caught the very end of a wall slips past it
            by = (0.0, aside) if axis == 0 else (aside, 0.0)
            beside, share, _ = trace(mesh, n, start, (x + by[0], z + by[1]))
            if share == 1.0:
                beyond, share, _ = trace(mesh, beside, (x + by[0], z + by[1]), (end[0] + by[0], end[1] + by[1]))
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
def _corridor(mesh: Tables, first: int, start: P, last: int, goal: P) -> list[int]:
    """A*, over the ways out of rectangles. It returns those taken, and then -1; or nothing if there is no way."""
    count = len(mesh.targets)
    costs = np.full(count, np.inf)
    parents = np.empty(count, np.int64)
    places = np.empty((count, 2))
    queue, done = [(0.0, -1)], np.zeros(count + 1, np.bool_)
    while queue:
        _, came = heapq.heappop(queue)
        if done[came]:
            continue
        done[came] = True
        n, cost, at = (
            (first, 0.0, start) if came < 0 else (mesh.targets[came], costs[came], (places[came, 0], places[came, 1]))
        )
        if n == last:
            taken = [-1]
            while came >= 0:
                taken.append(came)
                came = parents[came]
            return taken[::-1]
        for out in range(mesh.starts[n], mesh.starts[n + 1]):
            if mesh.jumps[out]:
                x0, z0, x1, z1 = m.quat(mesh.ends, out)
                to, total = (x1, z1), cost + _apart(at, (x0, z0)) + _apart((x0, z0), (x1, z1))
            else:
                to = _crossing(mesh, out, at, goal)
                total = cost + _apart(at, to)
            estimate = total + _apart(to, goal)
            if not done[out] and (
                costs[out] == np.inf or estimate < costs[out] + _apart((places[out, 0], places[out, 1]), goal)
            ):
                costs[out], parents[out], places[out, 0], places[out, 1] = total, came, to[0], to[1]
                heapq.heappush(queue, (estimate, out))
    return [0][:0]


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
def route(mesh: Tables, first: int, start: P, last: int, goal: P) -> Array:
    """Rows of x, y, z and whether that corner is reached by a jump. There are none if there is no way."""
    taken = _corridor(mesh, first, start, last, goal)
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
            while further > n + 1 and not _in_sight(mesh, rectangle, at, corners[further][0], corners[further][1]):
                further -= 1
            n = further
        if out >= 0:
            first = mesh.targets[out]
            start = (mesh.ends[out, 2], mesh.ends[out, 3])
            begin = end + 1
    return found[:count]


@kernel(lean=True)
def _in_sight(mesh: Tables, first: int, start: P, last: int, end: P) -> bool:
    reached, share, _ = trace(mesh, first, start, end)
    if share < 1.0:
        return False
    same = reached == last
    for out in range(mesh.starts[reached], mesh.starts[reached + 1]):  # a corner lies on the edge of several
        same |= mesh.targets[out] == last and not mesh.jumps[out]
    return same
