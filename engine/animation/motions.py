"""What each name in an animator means for one skeleton: a clip, a blend of clips, or a clip from another file."""

from typing import NamedTuple

import msgspec
import numpy as np

from engine import math3d
from engine.content.library import split_name, trees
from engine.content.posing import Keys, pack_clips
from engine.content.rig import CUBIC, NODE_FLOATS, POSITION, ROTATION, SCALE, AnimationClip, Skeleton
from engine.ecs import name_of
from engine.errors import EngineError
from engine.kernel import Array, kernel

Blend = tuple[float, float]


class MotionTable(NamedTuple):
    """The motions that have been met, sorted by their names' codes. The first is "", which has no clips."""

    codes: Array
    starts: Array  # where each one's clips start in the next two, and where the last one's end
    clips: Array
    marks: Array  # the values of `blend` and `blend_y` at which each of those plays alone
    lengths: Array  # the duration of each one's longest clip
    keys: Keys
    parents: Array
    rest: Array


class Motions:
    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton = skeleton
        self.known_bones: set[int] = set()  # the codes of names that have been checked
        self.clips: dict[str, AnimationClip] = {}
        self._motions: dict[int, list[tuple[int, tuple[float, float]]]] = {}
        self.learn(0)

    def learn(self, code: int) -> None:
        """Add the motion whose name has this code to `table`."""
        mix = _mix(name_of(code))
        for name in mix:
            self.add_clip(name)
        self._motions[code] = [(list(self.clips).index(name), mark) for name, mark in mix.items()]
        codes, keys = sorted(self._motions), pack_clips(self.skeleton, list(self.clips.values()))
        motions = [self._motions[known] for known in codes]
        self.table = MotionTable(
            np.array(codes, np.int64),
            np.cumsum([0, *map(len, motions)], dtype=np.int64),
            np.array([clip for motion in motions for clip, _ in motion], np.int64),
            np.array([mark for motion in motions for _, mark in motion], np.float64).reshape(-1, 2),
            np.array([max((keys.durations[clip] for clip, _ in motion), default=0.0) for motion in motions]),
            keys,
            self.skeleton.parents,
            self.skeleton.rest,
        )
        self.extents = self._extents()

    def add_clip(self, name: str) -> None:
        """To `clips`, unless it is there already. A misspelt one is refused."""
        if name not in self.clips:
            self.clips[name] = self.find(name)

    def _extents(self) -> tuple[Array, Array]:
        """In any mix of the clips: how far each node can be from the origin, and how much it can be enlarged."""
        places = self.skeleton.rest[: len(self.skeleton.names) * NODE_FLOATS].reshape(-1, NODE_FLOATS)
        far, gain = math3d.length(places[:, POSITION:ROTATION]), np.abs(places[:, SCALE:]).max(axis=1)
        for channel in (channel for clip in self.clips.values() for channel in clip.channels):
            if channel.path in ("translation", "scale"):
                values, slack = channel.values.reshape(-1, 3), 0.0
                if channel.interpolation == CUBIC:  # a curve can overshoot its keys by this much
                    steepest = np.abs(values.reshape(-1, 3, 3)[:, ::2]).max()
                    values, slack = values[1::3], steepest * np.diff(channel.times).max(initial=0) / 2
                most, sizes = (far, math3d.length(values)) if channel.path == "translation" else (gain, np.abs(values))
                most[channel.node] = max(most[channel.node], sizes.max() + slack)
        for node, parent in enumerate(self.skeleton.parents.tolist()):
            if parent >= 0:
                far[node], gain[node] = far[parent] + far[node] * gain[parent], gain[parent] * gain[node]
        return far, gain

    def find(self, name: str) -> AnimationClip:
        name, bones = _borrowing(name)
        if not (elsewhere := split_name(name)):
            return self.skeleton.clip(name)
        from engine.animation.retargeting import retarget

        other = trees(elsewhere[0]).skeleton
        return retarget(name, other.clip(elsewhere[1]), other, self.skeleton, bones)


def _borrowing(name: str) -> tuple[str, dict[str, str]]:
    """The clip and the pairs of bones, in what `borrowed` returns."""
    try:
        return msgspec.json.decode(name, type=tuple[str, dict[str, str]]) if name.startswith('["') else (name, {})
    except msgspec.DecodeError:
        return name, {}


def _mix(name: str) -> dict[str, tuple[float, float]]:
    if not name.startswith("{"):
        return {name: (0.0, 0.0)} if name else {}
    try:
        places = msgspec.json.decode(name, type=dict[str, float | tuple[float, float]])
    except msgspec.DecodeError:
        places = {}
    mix = {clip: at if isinstance(at, tuple) else (at, 0.0) for clip, at in places.items()}
    if not mix or len(set(mix.values())) < len(mix):
        raise EngineError(f"the blend {name} needs at least one clip, and a different number for each")
    return dict(sorted(mix.items(), key=lambda item: item[1]))


@kernel(lean=True)
def motion_of(table: MotionTable, code: int) -> int:
    """Its place in the table, or -1."""
    place = np.searchsorted(table.codes, code)
    return int(place) if place < len(table.codes) and table.codes[place] == code else -1


@kernel(lean=True)
def weight_of(table: MotionTable, motion: int, n: int, blend: Blend) -> float:
    """That of the nth of the table's clips, before they are scaled to add up to one.

    It falls from 1 at the clip's own mark to 0 at whichever other is in that direction: gradient band interpolation.
    """
    weight, x, y = 1.0, table.marks[n, 0], table.marks[n, 1]
    for other in range(table.starts[motion], table.starts[motion + 1]):
        if other != n:
            dx, dy = table.marks[other, 0] - x, table.marks[other, 1] - y
            weight = min(weight, 1 - ((blend[0] - x) * dx + (blend[1] - y) * dy) / (dx * dx + dy * dy))
    return max(weight, 0.0)


@kernel(lean=True)
def survey(table: MotionTable, motion: int, blend: Blend) -> tuple[float, float, int]:
    """The sum of the weights, the clips' mean duration by them, and the strongest clip. The motion must have one."""
    total = duration = most = 0.0
    strongest = 0
    for n in range(table.starts[motion], table.starts[motion + 1]):
        weight = weight_of(table, motion, n, blend)
        total, duration = total + weight, duration + weight * table.keys.durations[table.clips[n]]
        if weight > most:
            most, strongest = weight, table.clips[n]
    return total, duration / total, strongest


@kernel(lean=True)
def phase_of(time: float, length: float, looping: bool) -> float:
    """How far through a motion a time is, from 0 to 1."""
    if length <= 0.0:
        return 0.0
    return time % length / length if looping else min(max(time / length, 0.0), 1.0)
