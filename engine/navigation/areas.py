"""Obstacles, doors and dear ground. Each is cut into just those rectangles of the mesh that it covers."""

import hashlib
import weakref
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.ecs import Vec3, World
from engine.errors import EngineError
from engine.kernel import Array
from engine.kernel.marks import pure
from engine.navigation import floors, routes, tiling
from engine.navigation.navmesh import NavMesh
from engine.navigation.walkable import Walkable
from engine.scene import Transform


@dataclass
class NavObstacle:
    """A box that agents go round. It turns about Y and scales with the entity, and by default fits `Model("cube")`."""

    box: Vec3 = (0.5, 0.5, 0.5)  # half of each side
    _: KW_ONLY
    centre: Vec3 = (0.0, 0.0, 0.0)  # in the entity's frame
    active: bool = True


@dataclass
class NavArea:
    """A box, as that of a `NavObstacle`, in which each metre counts as `cost` metres.

    Only an agent that shares one of its `layers` enters. Of two that overlap, the higher cost counts.
    """

    box: Vec3 = (0.5, 0.5, 0.5)
    cost: float = 1.0
    layers: int = -1
    _: KW_ONLY
    centre: Vec3 = (0.0, 0.0, 0.0)
    active: bool = True


class _Cut(NamedTuple):
    """One rectangle in pieces."""

    rectangles: Array
    costs: Array
    owners: Array  # for each of its cells, the piece, or -1
    portals: Array  # between the pieces


class Carved(Walkable):
    """A mesh with some boxes cut into it. It depends on nothing else, so it is not state."""

    def __init__(self, mesh: NavMesh, boxes: Array, earlier: "Carved | None") -> None:
        self.origin, self.cell, self.reach = mesh.origin, mesh.cell, mesh.reach
        self.boxes = boxes
        self.cuts: dict[tuple[int, bytes], _Cut] = {}
        self.number = int.from_bytes(hashlib.sha256(mesh._digest + boxes.tobytes()).digest()[:7], "little")
        cuts, known = {}, earlier.cuts if earlier else {}
        for n, near in _covered(mesh._tables, boxes).items():
            key = n, boxes[near].tobytes()
            cuts[n] = self.cuts[key] = known.get(key) or _cut(mesh._tables, n, boxes[near])
        self._tables = _joined(mesh, cuts) if cuts else mesh._tables


_carved: weakref.WeakKeyDictionary[World, tuple[NavMesh, dict[int, Carved]]] = weakref.WeakKeyDictionary()


@pure
def walkable_in(world: World, layers: int = 1) -> Walkable:
    """The world's `NavMesh` with its obstacles and areas as they stand, for an agent with these layers."""
    return carved(world, layers)


def carved(world: World, layers: int) -> Carved:
    mesh = world.resource(NavMesh)
    if world not in _carved or _carved[world][0] is not mesh:
        _carved[world] = mesh, {}
    kept, boxes = _carved[world][1], _boxes(world, mesh, layers)
    if layers not in kept or not np.array_equal(kept[layers].boxes, boxes):
        kept[layers] = Carved(mesh, boxes, kept.get(layers))
    return kept[layers]


def _boxes(world: World, mesh: NavMesh, layers: int) -> Array:
    """In cells: rows of x, z, half sides, heading's cosine and sine, lowest and highest floor, margin and cost.

    They are rounded, so that a crate which only trembles changes nothing.
    """
    found, pose = [np.zeros((0, 10))], world.columns(Transform)
    for cls in (NavObstacle, NavArea):
        own, rows = world.columns(cls), world.rows(cls, Transform)
        if not len(rows := rows[own.active[rows]]):
            continue
        costs = np.full(len(rows), np.inf)
        if cls is NavArea:
            if not ((given := own.cost[rows]) > 0).all():
                raise EngineError(f"entity {world.ids[rows[~(given > 0)][0]]}: its NavArea.cost must be above 0")
            costs = np.where(own.layers[rows] & layers, given, np.inf)
        turns, is_closed = pose.rotation[rows], costs == np.inf
        centres = pose.position[rows] + math3d.rotate(turns, own.centre[rows] * pose.scale[rows]) - mesh.origin
        axes = math3d.rotate(turns[:, None], np.eye(3) * (own.box[rows] * pose.scale[rows])[:, None])
        flattest = np.abs(math3d.normalize(axes)[:, :, 1]).argmin(axis=1)  # so a crate on its side is no larger
        way = math3d.rotate(turns, np.eye(3)[flattest])
        heading = np.round(math3d.atan2(way[:, 2], way[:, 0]) * 64 / np.pi) * np.pi / 64
        cos, sin = math3d.cos(heading), math3d.sin(heading)
        wide = np.abs(axes[:, :, 0] * cos[:, None] + axes[:, :, 2] * sin[:, None]).sum(axis=1)
        deep = np.abs(axes[:, :, 2] * cos[:, None] - axes[:, :, 0] * sin[:, None]).sum(axis=1)
        tall, (x, y, z) = np.abs(axes[:, :, 1]).sum(axis=1), centres.T
        sizes = np.column_stack(
            [x, z, wide, deep, y - tall - mesh.height, y + tall + mesh.cell * np.where(is_closed, -1, 1)]
        )
        sizes = np.round(sizes / mesh.cell * 2) / 2 + 0.0
        found.append(
            np.column_stack([sizes[:, :4], cos, sin, sizes[:, 4:], is_closed * mesh.radius / mesh.cell, costs])
        )
    return np.concatenate(found)


def _covered(mesh: routes.Tables, boxes: Array) -> dict[int, list[int]]:
    """For each rectangle that some may cover, which those are."""
    found: dict[int, list[int]] = {}
    left, top, width, depth = mesh.rectangles[:, :4].T
    for k, (x, z, wide, deep, cos, sin, _, _, margin, _) in enumerate(boxes.tolist()):
        across, down = wide * abs(cos) + deep * abs(sin) + margin + 1, wide * abs(sin) + deep * abs(cos) + margin + 1
        near = (left <= x + across) & (left + width >= x - across) & (top <= z + down) & (top + depth >= z - down)
        for n in np.flatnonzero(near).tolist():
            found.setdefault(n, []).append(k)
    return dict(sorted(found.items()))


def _cut(mesh: routes.Tables, n: int, boxes: Array) -> _Cut:
    left, top, width, depth, first, _ = mesh.rectangles[n].tolist()
    z, x = np.divmod(np.arange(width * depth), width)
    heights, costs = mesh.heights[first : first + width * depth], np.zeros(width * depth)
    for at_x, at_z, wide, deep, cos, sin, low, high, margin, cost in boxes.tolist():
        dx, dz = x + (left + 0.5 - at_x), z + (top + 0.5 - at_z)
        out_x, out_z = (
            np.maximum(np.abs(dx * cos + dz * sin) - wide, 0),
            np.maximum(np.abs(dz * cos - dx * sin) - deep, 0),
        )
        reach = margin + 0.5 * (cost == np.inf)
        inside = (out_x * out_x + out_z * out_z <= reach * reach) & (heights >= low) & (heights <= high)
        costs[inside] = np.maximum(costs[inside], cost)
    costs[costs == 0] = 1.0
    links = np.column_stack([
        np.where((x + dx >= 0) & (x + dx < width) & (z + dz >= 0) & (z + dz < depth), (z + dz) * width + x + dx, -1)
        for dx, dz in floors.STEPS
    ])  # fmt: skip
    is_open = costs < np.inf
    cells, costs = floors.kept(floors.Floors(x + left, z + top, heights.copy(), links), is_open), costs[is_open]
    alike = np.where(costs[cells.links] == costs[:, None], cells.links, np.int32(-1))
    pieces, order, kept_owners = tiling.rectangles(cells._replace(links=alike))
    starts = first + (pieces[:, 1] - top) * width + pieces[:, 0] - left
    owners = np.full(width * depth, -1)
    owners[is_open] = kept_owners
    rectangles = np.column_stack([pieces[:, :4], starts, np.full(len(pieces), width)])
    return _Cut(rectangles, costs[order[pieces[:, 4]]], owners, tiling.portals(cells, kept_owners))


def _joined(mesh: NavMesh, cuts: dict[int, _Cut]) -> routes.Tables:
    """The pieces come after the mesh's own rectangles, of which those that were cut are closed."""
    base, count = mesh._tables, len(mesh.rectangles)
    numbers = count + np.cumsum([0, *(len(cut.costs) for cut in cuts.values())])
    owners = np.concatenate([np.where(cut.owners < 0, -1, cut.owners + n) for cut, n in zip(cuts.values(), numbers)])
    firsts = np.full(count, -1)
    firsts[list(cuts)] = np.cumsum([0, *(len(cut.owners) for cut in cuts.values())])[:-1]

    def piece_at(rectangles: Array, places: Array) -> Array:
        box = mesh.rectangles[rectangles]
        x, z = np.clip(np.floor(places).astype(np.int64) - box[:, :2], 0, box[:, 2:4] - 1).T
        is_cut = firsts[rectangles] >= 0
        return np.where(is_cut, owners[(firsts[rectangles] + z * box[:, 2] + x) * is_cut], rectangles)

    portals = mesh.portals.astype(np.int64)
    is_changed = (firsts[portals[:, :2]] >= 0).any(axis=1)
    old = portals[is_changed]
    lengths = np.abs(old[:, 4:] - old[:, 2:4]).sum(axis=1)
    which = np.repeat(np.arange(len(old)), lengths)  # for each cell's width of them
    step = np.sign(old[which, 4:] - old[which, 2:4])
    lefts = old[which, 2:4] + step * (np.arange(len(which)) - (np.cumsum(lengths) - lengths)[which])[:, None]
    onward = step[:, ::-1] * (0.5, -0.5)
    ends = [piece_at(old[which, side], lefts + step / 2 + onward * (2 * side - 1)) for side in range(2)]
    keys = np.column_stack([*ends, which])
    begins = np.flatnonzero(np.diff(keys, axis=0, prepend=-2).any(axis=1))
    lasts = np.append(begins[1:], len(keys))[: len(begins)] - 1
    split = np.column_stack([keys[begins, :2], lefts[begins], lefts[lasts] + step[lasts]])
    inner = [cut.portals + (n, n, 0, 0, 0, 0) for cut, n in zip(cuts.values(), numbers)]
    links = mesh.links.copy()
    for side in range(2):
        links[:, side] = piece_at(mesh.links[:, side].astype(np.int64), mesh.links[:, 2 + 2 * side :][:, :2])
    return routes.tables_of(
        np.concatenate([base.rectangles, *(cut.rectangles for cut in cuts.values())]),
        base.heights,
        np.concatenate([portals[~is_changed], split[(split[:, :2] >= 0).all(axis=1)], *inner]),
        links[(links[:, :2] >= 0).all(axis=1)],
        np.concatenate([np.where(firsts < 0, 1.0, np.inf), *(cut.costs for cut in cuts.values())]),
    )
