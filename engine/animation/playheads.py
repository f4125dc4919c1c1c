"""The clocks of animators and layers, as kernels see them."""

import operator
from typing import NamedTuple

from engine.animation.motions import Blend, MotionTable, motion_of
from engine.ecs import World
from engine.kernel import Array, kernel


class Playheads(NamedTuple):
    """The columns of `Animator` or of `AnimationLayer`."""

    clip: Array
    speed: Array
    loop: Array
    time: Array
    fade: Array
    blend: Array
    blend_y: Array
    finished: Array
    restart: Array
    playing: Array
    looping: Array
    age: Array
    fading: Array
    rate: Array
    previous: Array
    previous_time: Array
    previous_rate: Array
    previous_looping: Array
    previous_share: Array
    older: Array
    older_time: Array


_in_order = operator.itemgetter(*Playheads._fields)


def players(world: World, cls: type) -> Playheads:
    return Playheads._make(_in_order(vars(world.columns(cls))))


@kernel(lean=True)
def unknown_motion(table: MotionTable, player: Playheads, rows: Array) -> int:
    """The code of a name that one of the rows uses and that the table lacks, or 0."""
    for row in rows:
        for code in (player.clip[row], player.playing[row], player.previous[row], player.older[row]):
            if motion_of(table, code) < 0:
                return code
    return 0


@kernel(lean=True)
def share_of(age: float, fading: float) -> float:
    """How far a cross-fade has come. It starts and ends gently."""
    t = min(max(age / fading, 0.0), 1.0) if fading > 0.0 else 1.0
    return t * t * (3 - 2 * t)


@kernel(lean=True)
def blend_of(p: Playheads, row: int) -> Blend:
    return p.blend[row], p.blend_y[row]
