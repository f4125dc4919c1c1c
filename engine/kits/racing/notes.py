"""What a co-driver calls, worked out from the road's curves: each bend with its grade, and each jump."""

import bisect
import math
from typing import NamedTuple

import numpy as np

from engine.kernel import Array
from engine.kits.racing.course import Course
from engine.kits.racing.road import Road, smoothed

_STRAIGHT = 1 / 200  # radians a metre; anything gentler is no bend
_KINK = math.radians(15)  # a bend that turns less is not called
_HAIRPIN = math.radians(150)  # one of grade 1 or 2 that turns more is a hairpin
_GRADES = (30.0, 40.0, 55.0, 80.0, 120.0)  # the racing line's radius, in metres, from which a bend is a 2, a 3...
_LONG = 75.0  # metres


class PaceNote(NamedTuple):
    """A bend, from `grade` 1, the slowest, to 6, the fastest; or a jump, with neither `turn` nor `grade`."""

    start: float  # metres along the road
    length: float = 0.0
    turn: float = 0.0  # radians in all; positive is left
    grade: int = 0

    @property
    def words(self) -> str:
        """Such as "Left 4", "Right 3 long", "Hairpin left" or "Jump"."""
        if not self.grade:
            return "Jump"
        side = "Left" if self.turn > 0 else "Right"
        if self.grade <= 2 and abs(self.turn) > _HAIRPIN:
            return f"Hairpin {side.lower()}"
        return f"{side} {self.grade}" + (" long" if self.length > _LONG else "")


def pace_notes(course: Course) -> list[PaceNote]:
    """The notes for a lap, in order from the start line."""
    road = course.road
    bends = [_bend(road, samples) for samples in _stretches(road)]
    jumps = [PaceNote(float(road.pieces[piece - 1])) for piece in course.track.jumps]
    return sorted([bend for bend in bends if abs(bend.turn) > _KINK] + jumps)


def _stretches(road: Road) -> list[Array]:
    """The samples of each stretch that curves one way throughout."""
    curvatures = smoothed(road.curvatures, 1.5, road.loop)
    ways = np.sign(curvatures) * (np.abs(curvatures) > _STRAIGHT)
    starts = np.flatnonzero(ways != np.roll(ways, 1)).tolist() or [0]  # a circle is all one bend
    ends = [*starts[1:], starts[0] + len(ways)]
    return [np.arange(start, end) % len(ways) for start, end in zip(starts, ends) if ways[start]]


def _bend(road: Road, samples: Array) -> PaceNote:
    turn, radius = road.curvatures[samples].sum() * road.spacing, 1 / np.abs(road.line_curvatures[samples]).max()
    grade = 1 + bisect.bisect(_GRADES, radius)
    return PaceNote(float(road.alongs[samples[0]]), len(samples) * road.spacing, float(turn), grade)
