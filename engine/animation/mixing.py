"""Clips into poses: blends, cross-fades and layers."""

from typing import NamedTuple

import numpy as np

from engine.animation.joints import inverse
from engine.animation.motions import Blend, MotionTable, motion_of, phase_of, weight_of
from engine.animation.playheads import Playheads, blend_of, share_of
from engine.content.posing import between, put_rotation, quat_at, sample
from engine.content.rig import NODE_FLOATS, POSITION, ROTATION, SCALE
from engine.kernel import Array, kernel
from engine.math3d import compiled as m


class _Work(NamedTuple):
    under: Array  # the pose that clips are laid over
    additive: bool
    spares: Array  # four poses


@kernel
def _mix(pose: Array, other: Array, share: float, first: int, beyond: int) -> None:
    """Move the nodes from `first` up to `beyond` a share of the way to the other pose."""
    for at in range(first * NODE_FLOATS, beyond * NODE_FLOATS, NODE_FLOATS):
        for k in (POSITION, POSITION + 1, POSITION + 2, SCALE, SCALE + 1, SCALE + 2):
            pose[at + k] += (other[at + k] - pose[at + k]) * share
        put_rotation(pose, at + ROTATION, between(quat_at(pose, at + ROTATION), quat_at(other, at + ROTATION), share))


@kernel
def _mix_all(pose: Array, other: Array, share: float, nodes: int) -> None:
    _mix(pose, other, share, 0, nodes)
    for k in range(nodes * NODE_FLOATS, len(pose)):
        pose[k] += (other[k] - pose[k]) * share


@kernel(lean=True)
def _copy(source: Array, target: Array) -> None:
    for k in range(len(source)):
        target[k] = source[k]


@kernel
def _clip(table: MotionTable, clip: int, phase: float, work: _Work, pose: Array) -> None:
    """`pose` becomes the one under it, with whatever the clip moves."""
    under, first = work.under, work.spares[3]
    _copy(under, pose)
    sample(table.keys, clip, phase * table.keys.durations[clip], pose)
    if work.additive:
        _copy(under, first)
        sample(table.keys, clip, 0.0, first)
        for k in range(len(pose)):
            if k >= len(table.parents) * NODE_FLOATS or not ROTATION <= k % NODE_FLOATS < SCALE:
                pose[k] += under[k] - first[k]
        for at in range(ROTATION, len(table.parents) * NODE_FLOATS, NODE_FLOATS):
            change = m.multiply(inverse(quat_at(first, at)), quat_at(pose, at))
            put_rotation(pose, at, m.multiply(quat_at(under, at), change))


@kernel
def _motion(table: MotionTable, code: int, time: float, looping: bool, blend: Blend, work: _Work, pose: Array) -> None:
    motion, total = motion_of(table, code), 0.0
    phase = phase_of(time, table.lengths[motion], looping)
    for n in range(table.starts[motion], table.starts[motion + 1]):
        weight = weight_of(table, motion, n, blend)
        if weight > 0.0:
            _clip(table, table.clips[n], phase, work, work.spares[2] if total else pose)
            if total:
                _mix_all(pose, work.spares[2], weight / (total + weight), len(table.parents))
            total += weight
    if not total:
        _copy(work.under, pose)


@kernel
def _play(table: MotionTable, p: Playheads, row: int, back: float, work: _Work, pose: Array) -> None:
    """One player's pose, `back` seconds before the end of the last tick."""
    blend, other, third = blend_of(p, row), work.spares[0], work.spares[1]
    if p.age[row] < 0.0:
        _motion(table, p.clip[row], p.time[row], p.loop[row], blend, work, pose)
        return
    _motion(table, p.playing[row], p.time[row] - p.rate[row] * back, p.looping[row], blend, work, pose)
    age = max(p.age[row] - back, 0.0)
    share = share_of(age, p.fading[row])
    if share < 1.0:
        time = p.previous_time[row] + p.previous_rate[row] * age
        _motion(table, p.previous[row], time, p.previous_looping[row], blend, work, other)
        if p.previous_share[row] < 1.0:
            _motion(table, p.older[row], p.older_time[row], False, blend, work, third)
            _mix_all(other, third, 1.0 - p.previous_share[row], len(table.parents))
        _mix_all(pose, other, 1.0 - share, len(table.parents))


@kernel
def play_animators(table: MotionTable, animator: Playheads, rows: Array, back: float, poses: Array) -> None:
    work = _Work(table.rest, False, np.empty((4, len(table.rest))))
    for n, row in enumerate(rows):
        if row >= 0:
            _play(table, animator, row, back, work, poses[n])
        else:
            _copy(table.rest, poses[n])


class Layers(NamedTuple):
    """One row for each layer, in the order in which they are laid."""

    rows: Array
    poses: Array  # which pose each goes over
    weights: Array
    additive: Array
    masks: Array  # which numbers of that pose it may change


@kernel
def play_layers(table: MotionTable, player: Playheads, layers: Layers, back: float, poses: Array) -> None:
    spares, over, nodes = np.empty((4, len(table.rest))), np.empty(len(table.rest)), len(table.parents)
    for n in range(len(layers.rows)):
        pose, weight = poses[layers.poses[n]], layers.weights[n]
        if weight > 0.0:
            _play(table, player, layers.rows[n], back, _Work(pose, layers.additive[n], spares), over)
            for node in range(nodes):
                if layers.masks[n, node * NODE_FLOATS]:
                    _mix(pose, over, weight, node, node + 1)
            for k in range(nodes * NODE_FLOATS, len(pose)):
                pose[k] += (over[k] - pose[k]) * weight * layers.masks[n, k]
