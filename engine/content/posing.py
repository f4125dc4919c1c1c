"""From clips to poses, and from a pose to matrices. The kernels work on one pose, for other kernels to call."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.content.rig import CUBIC, NODE_FLOATS, POSITION, ROTATION, SCALE, STEP, AnimationClip, Rig, Skeleton
from engine.kernel import Array, kernel
from engine.math3d import compiled as m


class Keys(NamedTuple):
    """Clips packed for kernels."""

    clips: Array  # where each one's channels start, and where the last one's end
    durations: Array
    channels: Array  # for each: its place in a pose, width, interpolation, is-a-rotation, first time, keys, first value
    times: Array
    values: Array


def pack_clips(skeleton: Skeleton, clips: Sequence[AnimationClip]) -> Keys:
    channels = [channel for clip in clips for channel in clip.channels]
    table = []
    times = 0
    values = 0
    for one in channels:
        place, width = skeleton.span(one.node, one.path)
        table.append((place, width, one.interpolation, one.path == "rotation", times, len(one.times), values))
        times, values = times + len(one.times), values + len(one.values)
    return Keys(
        np.cumsum([0, *(len(clip.channels) for clip in clips)], dtype=np.int64),
        np.array([clip.duration for clip in clips], np.float64),
        np.array(table, np.int64).reshape(-1, 7),
        np.concatenate([np.zeros(0), *(one.times for one in channels)]),
        np.concatenate([np.zeros(0), *(one.values for one in channels)]),
    )


@kernel(lean=True)
def quat_at(numbers: Array, at: int) -> m.Q:
    return numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]


@kernel(lean=True)
def put_rotation(pose: Array, at: int, q: m.Q) -> None:
    empty = q[0] == 0.0 and q[1] == 0.0 and q[2] == 0.0 and q[3] == 0.0
    pose[at], pose[at + 1], pose[at + 2], pose[at + 3] = (0.0, 0.0, 0.0, 1.0) if empty else m.unit_quat(q)


@kernel
def between(a: m.Q, b: m.Q, share: float) -> m.Q:
    """The rotation that is a share of the short way from `a` to `b`, not yet of length one."""
    cosine = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
    p, q = 1.0 - share, share
    if abs(cosine) < 0.995:  # for nearer ones the chord is within a ten-thousandth of a radian of the arc
        angle = m.acos(abs(cosine))
        p, q = m.sin(p * angle), m.sin(q * angle)
    q = math.copysign(q, cosine)
    return a[0] * p + b[0] * q, a[1] * p + b[1] * q, a[2] * p + b[2] * q, a[3] * p + b[3] * q


@kernel
def sample(keys: Keys, clip: int, time: float, pose: Array) -> None:
    """Write into `pose` all that the clip animates."""
    channels = keys.channels
    times = keys.times
    values = keys.values
    for n in range(keys.clips[clip], keys.clips[clip + 1]):
        place = channels[n, 0]
        width = channels[n, 1]
        interpolation = channels[n, 2]
        turns = channels[n, 3]
        first, count = channels[n, 4], channels[n, 5]
        key, beyond = 0, count
        while beyond - key > 1:
            middle = (key + beyond) // 2
            key, beyond = (middle, beyond) if times[first + middle] <= time else (key, middle)
        stride = 3 * width if interpolation == CUBIC else width
        here = channels[n, 6] + key * stride + (width if interpolation == CUBIC else 0)
        if interpolation == STEP or key == count - 1 or time <= times[first]:
            for k in range(width):
                pose[place + k] = values[here + k]
        else:
            span = times[first + key + 1] - times[first + key]
            t, there = (time - times[first + key]) / span, here + stride
            if interpolation == CUBIC:
                rise = t * t * (3 - 2 * t)
                leave = span * t * (t - 1) * (t - 1)
                arrive = span * t * t * (t - 1)
                for k in range(width):
                    tangents = leave * values[here + width + k] + arrive * values[there - width + k]
                    pose[place + k] = (1 - rise) * values[here + k] + rise * values[there + k] + tangents
            elif turns:
                turn = between(quat_at(values, here), quat_at(values, there), t)
                pose[place], pose[place + 1], pose[place + 2], pose[place + 3] = turn
            else:
                for k in range(width):
                    pose[place + k] = values[here + k] + (values[there + k] - values[here + k]) * t
        if turns:
            put_rotation(pose, place, quat_at(pose, place))


@kernel(lean=True)
def multiply(a: Array, i: int, b: Array, j: int, out: Array, k: int) -> None:
    """`out[k]` becomes `a[i]` after `b[j]`. Each is a 3x4 matrix, and `out[k]` may be `b[j]`."""
    for column in range(4):
        x, y, z = b[j, 0, column], b[j, 1, column], b[j, 2, column]
        for row in range(3):
            shift = a[i, row, 3] if column == 3 else 0.0
            out[k, row, column] = a[i, row, 0] * x + a[i, row, 1] * y + a[i, row, 2] * z + shift


@kernel(lean=True)
def axis_of(matrices: Array, n: int, column: int) -> m.V:
    return matrices[n, 0, column], matrices[n, 1, column], matrices[n, 2, column]


@kernel(lean=True)
def invert(matrices: Array, n: int, out: Array, k: int) -> None:
    """The inverse of one that has flattened space is taken to be all zeros."""
    x, y, z = axis_of(matrices, n, 0), axis_of(matrices, n, 1), axis_of(matrices, n, 2)
    shift, volume = axis_of(matrices, n, 3), m.dot(x, m.cross(y, z))
    for row, across in enumerate((m.cross(y, z), m.cross(z, x), m.cross(x, y))):
        scaled = m.scale(across, 1 / volume if volume else 0.0)
        out[k, row, 0], out[k, row, 1], out[k, row, 2] = scaled
        out[k, row, 3] = -m.dot(scaled, shift)


@kernel(lean=True)
def compose(parents: Array, pose: Array, nodes: Array) -> None:
    """Fill `nodes` with each node's 3x4 matrix, in the frame of the whole file."""
    for n in range(len(parents)):
        at = n * NODE_FLOATS
        x, y, z, w = quat_at(pose, at + ROTATION)
        wide = pose[at + SCALE]
        high = pose[at + SCALE + 1]
        deep = pose[at + SCALE + 2]
        across = m.scale((1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)), wide)
        up = m.scale((2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)), high)
        back = m.scale((2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)), deep)
        for row in range(3):
            nodes[n, row, 0], nodes[n, row, 1], nodes[n, row, 2] = across[row], up[row], back[row]
            nodes[n, row, 3] = pose[at + POSITION + row]
        if parents[n] >= 0:
            multiply(nodes, parents[n], nodes, n, nodes, n)


@kernel(lean=True)
def bind(nodes: Array, bone_nodes: Array, inverse_binds: Array, anchor: int, bones: Array) -> None:
    """Fill `bones` with the matrices that move vertices. `nodes` has one spare at its end."""
    if anchor >= 0:
        invert(nodes, anchor, nodes, len(nodes) - 1)
    for n in range(len(bone_nodes)):
        multiply(nodes, bone_nodes[n], inverse_binds, n, bones, n)
        if anchor >= 0:
            multiply(nodes, len(nodes) - 1, bones, n, bones, n)


def node_matrices(skeleton: Skeleton, pose: Array) -> Array:
    compose(skeleton.parents, pose, nodes := np.zeros((len(skeleton.parents) + 1, 3, 4)))
    return nodes


def bone_matrices(rig: Rig, pose: Array) -> Array:
    bones = np.empty_like(rig.inverse_binds)
    bind(node_matrices(rig.skeleton, pose), rig.bone_nodes, rig.inverse_binds, rig.anchor, bones)
    return bones


def pose_at(skeleton: Skeleton, clip: AnimationClip, seconds: float) -> Array:
    sample(pack_clips(skeleton, [clip]), 0, float(seconds), pose := skeleton.rest.copy())
    return pose
