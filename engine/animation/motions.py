"""What each name in an animator means for one skeleton: a clip, a blend of clips, or a clip from another file."""

import json
import math
import warnings
from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.content.library import split_name, trees
from engine.content.posing import Keys, pack_clips
from engine.content.rig import CUBIC, NODE_FLOATS, POSITION, ROTATION, SCALE, AnimationClip, Skeleton
from engine.ecs import name_of
from engine.errors import EngineError
from engine.kernel import Array, kernel


class MotionTable(NamedTuple):
    """The motions that have been met, sorted by their names' codes. The first is "", which has no clips."""

    codes: Array
    starts: Array  # where each one's clips start in the next two, and where the last one's end
    clips: Array
    marks: Array  # the value of `blend` at which each of those plays alone
    lengths: Array  # the duration of each one's longest clip
    keys: Keys
    parents: Array
    rest: Array


class Motions:
    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton = skeleton
        self.clips: dict[str, AnimationClip] = {}
        self._motions: dict[int, list[tuple[int, float]]] = {}
        self.learn(0)

    def learn(self, code: int) -> None:
        """Add the motion whose name has this code to `table`."""
        mix = _mix(name_of(code))
        for name in mix:
            if name not in self.clips:
                self.clips[name] = self.find(name)
        self._motions[code] = [(list(self.clips).index(name), mark) for name, mark in mix.items()]
        codes, keys = sorted(self._motions), pack_clips(self.skeleton, list(self.clips.values()))
        motions = [self._motions[known] for known in codes]
        self.table = MotionTable(
            np.array(codes, np.int64),
            np.cumsum([0, *map(len, motions)], dtype=np.int64),
            np.array([clip for motion in motions for clip, _ in motion], np.int64),
            np.array([mark for motion in motions for _, mark in motion], np.float64),
            np.array([max((keys.durations[clip] for clip, _ in motion), default=0.0) for motion in motions]),
            keys,
            self.skeleton.parents,
            self.skeleton.rest,
        )
        self.extents = self._extents()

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
        if not (elsewhere := split_name(name)):
            return self.skeleton.clip(name)
        own, other = self.skeleton, trees(elsewhere[0]).skeleton
        clip = other.clip(elsewhere[1])
        channels = []
        missing = set()
        for channel in clip.channels:
            node = own.numbers.get(other.names[channel.node], -1)
            if node >= 0 and own.span(node, channel.path)[1] == other.span(channel.node, channel.path)[1]:
                channels.append(channel._replace(node=node))
            else:
                missing.add(other.names[channel.node])
        listed = ", ".join(sorted(missing)[:6])
        if missing and not channels:
            raise EngineError(f"{name} is for another skeleton: this one has none of its nodes, such as {listed}")
        if missing:
            warnings.warn(f"{name} moves nodes that this skeleton lacks, which are left out: {listed}", stacklevel=2)
        return AnimationClip(clip.name, clip.duration, channels)


def _mix(name: str) -> dict[str, float]:
    if not name.startswith("{"):
        return {name: 0.0} if name else {}
    try:
        mix = {clip: float(mark) for clip, mark in json.loads(name).items()}
    except (ValueError, TypeError):
        mix = {}
    if not mix or len(set(mix.values())) < len(mix) or not all(map(math.isfinite, mix.values())):
        raise EngineError(f"the blend {name} needs at least one clip, and a different number for each")
    return dict(sorted(mix.items(), key=lambda item: item[1]))


@kernel(lean=True)
def motion_of(table: MotionTable, code: int) -> int:
    """Its place in the table, or -1."""
    place = np.searchsorted(table.codes, code)
    return int(place) if place < len(table.codes) and table.codes[place] == code else -1


@kernel(lean=True)
def chosen(table: MotionTable, motion: int, blend: float) -> tuple[int, int, float]:
    """The two clips that `blend` lies between, and the second one's share. The motion must have a clip."""
    n, last = table.starts[motion], table.starts[motion + 1] - 1
    while n < last and table.marks[n + 1] <= blend:
        n += 1
    if n == last or blend <= table.marks[n]:
        return table.clips[n], table.clips[n], 0.0
    return table.clips[n], table.clips[n + 1], (blend - table.marks[n]) / (table.marks[n + 1] - table.marks[n])


@kernel(lean=True)
def phase_of(time: float, length: float, looping: bool) -> float:
    """How far through a motion a time is, from 0 to 1."""
    if length <= 0.0:
        return 0.0
    return time % length / length if looping else min(max(time / length, 0.0), 1.0)
