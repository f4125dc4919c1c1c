"""How far clips would carry and turn a bone, and the pose with that taken out."""

import math

import numpy as np

from engine.animation.joints import inverse, move_to, place_of, turn_by
from engine.animation.motions import Blend, MotionTable, motion_of, survey, weight_of
from engine.animation.playheads import Playheads, blend_of, share_of
from engine.content.posing import sample
from engine.kernel import Array, kernel
from engine.math3d import compiled as m


@kernel
def _heading(table: MotionTable, pose: Array, bone: int) -> float:
    """How far the bone is turned about Y from its rest."""
    turn = m.multiply(place_of(table.parents, pose, bone)[1], inverse(place_of(table.parents, table.rest, bone)[1]))
    return 2 * m.atan2(math.copysign(1.0, turn[3]) * turn[1], abs(turn[3]))


@kernel
def _stride(table: MotionTable, clip: int, start: float, end: float, bone: int, turns: bool) -> tuple[m.V, float]:
    """Between two shares of one clip. With `turns`, the move is as the bone faces at the start."""
    pose, duration = table.rest.copy(), table.keys.durations[clip]
    sample(table.keys, clip, start * duration, pose)
    origin, heading = place_of(table.parents, pose, bone)[0], _heading(table, pose, bone) if turns else 0.0
    sample(table.keys, clip, end * duration, pose)
    move = m.sub(place_of(table.parents, pose, bone)[0], origin)
    if not turns:
        return move, 0.0
    turned = (_heading(table, pose, bone) - heading + math.pi) % (2 * math.pi) - math.pi
    return m.rotate(m.euler(-heading, 0.0, 0.0), move), turned


@kernel
def _travel(
    table: MotionTable, code: int, start: float, end: float, looping: bool, blend: Blend, bone: int, turns: bool
) -> tuple[m.V, float]:
    """Between two times in a motion."""
    motion = motion_of(table, code)
    moved, turned, length = m.ZERO, 0.0, table.lengths[motion]
    if length > 0.0:
        total = survey(table, motion, blend)[0]
        first, last = (int(min(start, end) // length), int(max(start, end) // length)) if looping else (0, 0)
        for n in range(table.starts[motion], table.starts[motion + 1]):
            weight = weight_of(table, motion, n, blend) / total
            for lap in range(first, last + 1 if weight else first):
                a, b = m.clip(start / length - lap, 0.0, 1.0), m.clip(end / length - lap, 0.0, 1.0)
                move, turn = _stride(table, table.clips[n], a, b, bone, turns)
                moved, turned = m.along(moved, move, weight), turned + turn * weight
    return moved, turned


@kernel
def root_moves(table: MotionTable, p: Playheads, rows: Array, bone: int, turns: Array, dt: float) -> Array:
    """For each animator in the last tick: X, the turn about Y, and Z."""
    moves = np.zeros((len(rows), 3))
    for n, row in enumerate(rows):
        start, share, blend = p.time[row] - p.rate[row] * dt, share_of(p.age[row], p.fading[row]), blend_of(p, row)
        moved, turned = _travel(table, p.playing[row], start, p.time[row], p.looping[row], blend, bone, turns[row])
        m.put(moves, n, m.scale((moved[0], turned, moved[2]), share))
        if share < 1.0:
            end = p.previous_time[row] + p.previous_rate[row] * p.age[row]
            start, loops = end - p.previous_rate[row] * dt, p.previous_looping[row]
            moved, turned = _travel(table, p.previous[row], start, end, loops, blend, bone, turns[row])
            m.put(moves, n, m.along(m.vec(moves, n), (moved[0], turned, moved[2]), (1 - share) * p.previous_share[row]))
    return moves


@kernel
def hold_in_place(table: MotionTable, bone: int, which: Array, turns: Array, poses: Array) -> None:
    """Keep the bone over the spot where it rests, and for those that `turns` marks, facing as it does there."""
    home = place_of(table.parents, table.rest, bone)[0]
    for k, n in enumerate(which):
        pose = poses[n]
        move_to(table.parents, pose, bone, (home[0], place_of(table.parents, pose, bone)[0][1], home[2]))
        if turns[k]:
            turn_by(table.parents, pose, bone, m.euler(-_heading(table, pose, bone), 0.0, 0.0))
