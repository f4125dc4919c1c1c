"""The one loop over every model in a frame: interpolate, cull, choose a level of detail, and pack by batch."""

import math
from typing import Any, NamedTuple

import numpy as np

from engine.kernel import Array, kernel
from engine.kernel.memory import prefetch
from engine.math3d import compiled as m
from engine.render.tints import decoded

SOLID, MIRRORED, WIRE, ADDED, SEE_THROUGH = range(5)
MODES = 5
LAYOUT = "i_place:4 i_turn:4 i_scale:3 i_tint:4/i"
FLOATS = 15
DEFORMED_LAYOUT = LAYOUT.replace("/i", " i_pose:1/i")
_AHEAD = 12  # rows; in a large world they lie far apart, and waiting for memory is most of the work
LEVEL_STEP = 2.5  # each level of detail starts this many times further away than the last
HYSTERESIS = 0.1  # and is kept until the distance is this share past the boundary


class Catalogue(NamedTuple):
    """The meshes that are on the GPU, sorted by their name's code."""

    codes: Array
    spheres: Array  # centre and radius
    firsts: Array  # the number of its full-detail level; the simpler ones follow
    counts: Array
    levels: int  # in all


class Poses(NamedTuple):
    ids: Array
    positions: Array
    rotations: Array
    scales: Array
    old_ids: Array
    old_positions: Array
    old_rotations: Array
    alpha: float


class Looks(NamedTuple):
    mesh: Array
    tint: Array
    glow: Array
    visible: Array
    wireframe: Array
    additive: Array
    shadow: Array
    far: Array
    detail: Array
    layers: Array


@kernel(lean=True, inline=True)
def place_of(poses: Poses, row: int, eye: m.V) -> m.V:
    at = m.vec(poses.positions, row)
    if poses.alpha < 1.0 and poses.old_ids[row] == poses.ids[row]:
        at = m.along(at, m.sub(m.vec(poses.old_positions, row), at), 1.0 - poses.alpha)
    return m.sub(at, eye)


@kernel(lean=True, inline=True)
def turn_of(poses: Poses, row: int) -> m.Q:
    q = m.quat(poses.rotations, row)
    if poses.alpha < 1.0 and poses.old_ids[row] == poses.ids[row]:
        old, a = m.quat(poses.old_rotations, row), poses.alpha
        b = math.copysign(1.0 - a, q[0] * old[0] + q[1] * old[1] + q[2] * old[2] + q[3] * old[3])
        q = m.unit_quat((q[0] * a + old[0] * b, q[1] * a + old[1] * b, q[2] * a + old[2] * b, q[3] * a + old[3] * b))
    return q


@kernel(lean=True, inline=True)
def _prefetch_pose(poses: Poses, row: int) -> None:
    for vectors in (poses.positions, poses.old_positions, poses.scales):
        prefetch(vectors, row)
    for ids in (poses.ids, poses.old_ids):
        prefetch(ids, row)


@kernel(lean=True)
def list_poses(rows: Array, poses: Poses, places: Array, turns: Array) -> None:
    for n, row in enumerate(rows):
        m.put(places, n, place_of(poses, row, m.ZERO))
        m.put_quat(turns, n, turn_of(poses, row))


@kernel(threads=True)
def near_view(
    rows: Array, poses: Poses, codes: Array, known: Catalogue, eye: m.V, planes: Array, magnify: float
) -> Array:
    """The rows that may reach within the four side planes, or whose mesh is not known: a rough, quick first pass."""
    kept = np.empty(len(rows) + 1, np.int64)
    count = 0
    code = 0
    reach = np.inf
    positions = poses.positions
    old_positions = poses.old_positions
    scales = poses.scales
    ids = poses.ids
    old_ids = poses.old_ids
    left = m.quat(planes, 0)
    bottom = m.quat(planes, 1)
    right = m.quat(planes, 3)
    top = m.quat(planes, 4)
    for signed in rows:
        row: Any = np.uint64(signed)  # spares each lookup its check for a negative index
        if codes[row] != code:
            code, reach = codes[row], np.inf
            mesh = np.searchsorted(known.codes, code)
            if mesh < len(known.codes) and known.codes[mesh] == code:
                reach = (m.length(m.vec(known.spheres, mesh)) + known.spheres[mesh, 3]) * magnify
        at = m.vec(positions, row)
        if poses.alpha < 1.0:
            at = m.along(at, m.sub(m.vec(old_positions, row), at), (1.0 - poses.alpha) * (old_ids[row] == ids[row]))
        x, y, z = m.sub(at, eye)
        outside = 0.0
        for a, b, c, d in (left, bottom, right, top):
            outside = max(outside, -(a * x + b * y + c * z + d))
        kept[count] = signed  # no branch: it would be guessed wrong too often
        count += outside <= reach * max(abs(scales[row, 0]), abs(scales[row, 1]), abs(scales[row, 2]), 1e-300)
    return kept[:count]


@kernel(lean=True, threads=True)
def choose(
    rows: Array,
    poses: Poses,
    looks: Looks,
    known: Catalogue,
    eye: m.V,
    planes: Array,
    layers: int,
    magnify: float,
    casters: bool,
    spheres: Array,
    levels: Array,
    batches: Array,
    counts: Array,
) -> int:
    """Set each row's batch (level * MODES + mode, or -1) and count them. Returns a code not in `known`, or 0.

    `spheres` is empty, or has for each row the bounds to use in place of its mesh's.
    """
    code, mesh = 0, 0
    for n, row in enumerate(rows):
        batches[n], soon = -1, rows[min(n + _AHEAD, len(rows) - 1)]
        _prefetch_pose(poses, soon)
        for numbers in (looks.far, looks.detail):
            prefetch(numbers, soon)
        for codes in (looks.mesh, looks.layers):
            prefetch(codes, soon)
        prefetch(looks.tint, soon)
        if looks.mesh[row] != code:
            code = looks.mesh[row]
            mesh = np.searchsorted(known.codes, code)
            if mesh == len(known.codes) or known.codes[mesh] != code:
                return code
        x, y, z, radius = m.quat(spheres, n) if len(spheres) else m.quat(known.spheres, mesh)
        size, centre = m.vec(poses.scales, row), (x, y, z)
        at = place_of(poses, row, eye)
        radius *= max(abs(size[0]), abs(size[1]), abs(size[2])) * magnify
        if centre != m.ZERO:
            centre = centre[0] * size[0], centre[1] * size[1], centre[2] * size[2]
            at = m.along(at, m.rotate(m.quat(poses.rotations, row), centre), magnify)
        inside = True
        for plane in range(6):
            inside &= m.dot(m.vec(planes, plane), at) + planes[plane, 3] >= -radius
        if not inside or not looks.visible[row] or not looks.layers[row] & layers:
            continue
        distance, alpha = m.length(at), looks.tint[row, 3]
        if distance - radius > looks.far[row] or alpha <= 0.0:
            continue
        if casters and (not looks.shadow[row] or alpha < 0.5 or looks.wireframe[row] or looks.additive[row]):
            continue
        level = 0
        if known.counts[mesh] > 1:
            level, start = min(levels[row], known.counts[mesh] - 1), looks.detail[row] * radius
            while level + 1 < known.counts[mesh] and distance > start * LEVEL_STEP**level * (1 + HYSTERESIS):
                level += 1
            while level > 0 and distance < start * LEVEL_STEP ** (level - 1) * (1 - HYSTERESIS):
                level -= 1
            levels[row] = level
        mode = MIRRORED if size[0] * size[1] * size[2] < 0.0 else SOLID
        if casters:
            mode = SOLID
        elif looks.wireframe[row]:
            mode = WIRE
        elif looks.additive[row]:
            mode = ADDED
        elif alpha < 1.0:
            mode = SEE_THROUGH
        batches[n] = (known.firsts[mesh] + level) * MODES + mode
        counts[batches[n]] += 1
    return 0


@kernel(lean=True, threads=True)
def pack(
    rows: Array,
    poses: Poses,
    looks: Looks,
    eye: m.V,
    magnify: float,
    batches: Array,
    places: Array,
    first: int,
    out: Array,
) -> None:
    """Write each chosen row's instance at `places[batch]`, which moves on by one each time.

    If `out` has a spare column, that gets the row's place in `rows`, counted from `first`.
    """
    for n, row in enumerate(rows):
        soon = rows[min(n + _AHEAD, len(rows) - 1)]
        _prefetch_pose(poses, soon)
        for vectors in (poses.rotations, poses.old_rotations, looks.tint):
            prefetch(vectors, soon)
        prefetch(looks.glow, soon)
        if batches[n] < 0:
            continue
        place = places[batches[n]]
        places[batches[n]] += 1
        out[place, 0], out[place, 1], out[place, 2] = place_of(poses, row, eye)
        out[place, 3] = looks.glow[row]
        out[place, 4], out[place, 5], out[place, 6], out[place, 7] = turn_of(poses, row)
        for axis in range(3):
            size, c = poses.scales[row, axis] * magnify, looks.tint[row, axis]
            out[place, 8 + axis] = size if size != 0.0 else 1e-9  # the shader divides normals by it
            out[place, 11 + axis] = decoded(c)
        out[place, 14] = looks.tint[row, 3]
        if out.shape[1] > FLOATS:
            out[place, FLOATS] = first + n


@kernel(lean=True)
def spheres_of(instances: Array, centre: m.V, radius: float, spheres: Array) -> int:
    """Place a mesh's bounds at each of its instances, and count those that are mirrored."""
    mirrored = 0
    for n in range(len(instances)):
        x, y, z = instances[n, 8], instances[n, 9], instances[n, 10]
        turn = instances[n, 4], instances[n, 5], instances[n, 6], instances[n, 7]
        m.put(spheres, n, m.add(m.vec(instances, n), m.rotate(turn, (centre[0] * x, centre[1] * y, centre[2] * z))))
        spheres[n, 3], mirrored = radius * max(abs(x), abs(y), abs(z)), mirrored + (x * y * z < 0)
    return mirrored
