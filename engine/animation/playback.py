"""Runs animators' clocks, and tells of marked times, ends and root motion."""

import math
from dataclasses import dataclass, field

import numpy as np

from engine import math3d
from engine.animation.animator import AnimationLayer, Animator, RootMotion
from engine.animation.motions import Motions, MotionTable, chosen, motion_of, phase_of
from engine.animation.poses import Playheads, Poser, groups, players, prepare_poses, share_of, stand_in
from engine.content.posing import axis_of, compose, sample
from engine.ecs import TICK, Entity, System, name_of
from engine.errors import EngineError
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.scene import Transform


@dataclass(frozen=True)
class Mark:
    """A named moment in a clip, such as a footfall or the instant at which a blow lands."""

    clip: str
    time: float
    name: str


@dataclass
class Marks:
    """Beside an `Animator`: the moments at which to emit `AnimationMark`. In a blend, its strongest clip counts."""

    marks: list[Mark] = field(default_factory=list)


@dataclass
class AnimationMark:
    """Event: the entity's clip has passed one of its `Marks`."""

    entity: Entity
    clip: str
    name: str


@dataclass
class AnimationEnded:
    """Event: the entity's clip, which does not loop, has reached its end."""

    entity: Entity
    clip: str


@kernel(lean=True)
def _hand_over(p: Playheads, row: int, length: float) -> None:
    """Begin the fade to `clip`. Whatever is showing now goes on showing, as it fades out."""
    share = share_of(p.age[row], p.fading[row])
    previous, older = (1 - share) * p.previous_share[row], (1 - share) * (1 - p.previous_share[row])
    if p.older[row] == p.playing[row]:
        share, older = share + older, 0.0
    if previous > older:  # there is room for only one of the two
        p.older[row] = p.previous[row]
        p.older_time[row] = p.previous_time[row] + p.previous_rate[row] * p.age[row]
        if p.previous_looping[row] and length > 0.0:
            p.older_time[row] %= length
    p.previous[row], p.previous_looping[row] = p.playing[row], p.looping[row]
    p.previous_share[row] = share / (share + max(previous, older))
    p.previous_time[row], p.previous_rate[row] = p.time[row], p.rate[row]
    p.age[row], p.fading[row] = 0.0, p.fade[row]


@kernel
def _advance(table: MotionTable, p: Playheads, rows: Array, dt: float) -> tuple[Array, Array]:
    """Returns the time at which each began the tick, and whether it has just ended."""
    began, ended = np.zeros(len(rows)), np.zeros(len(rows), np.bool_)
    for n, row in enumerate(rows):
        motion = motion_of(table, p.clip[row])
        length, started = table.lengths[motion], p.age[row] >= 0.0
        if not started or p.restart[row] or p.clip[row] != p.playing[row]:
            if started:
                _hand_over(p, row, table.lengths[motion_of(table, p.previous[row])])
            if started or p.time[row] == 0.0:
                p.time[row] = length if p.speed[row] < 0.0 and not p.loop[row] else 0.0
            p.playing[row], p.age[row], p.restart[row], p.finished[row] = p.clip[row], 0.0, False, False
        p.age[row], p.looping[row], began[n], rate = p.age[row] + dt, p.loop[row], p.time[row], 0.0
        if length > 0.0:
            first, second, share = chosen(table, motion, p.blend[row])
            duration = table.keys.durations[first] * (1 - share) + table.keys.durations[second] * share
            rate = p.speed[row] * length / duration if duration > 0.0 else 0.0
        time = p.time[row] + rate * dt
        over = p.clip[row] != 0 and not p.loop[row] and (time >= length - 1e-9 if p.speed[row] >= 0.0 else time <= 1e-9)
        if not p.loop[row]:
            time = (length if p.speed[row] >= 0.0 else 0.0) if over else min(max(time, 0.0), length)
            rate = (time - p.time[row]) / dt
        elif length > 0.0:
            time %= length
        ended[n] = over and not p.finished[row]
        p.time[row], p.rate[row], p.finished[row] = time, rate, over
    return began, ended


@kernel
def _place_of(table: MotionTable, clip: int, phase: float, bone: int, nodes: Array) -> m.V:
    pose = table.rest.copy()
    sample(table.keys, clip, phase * table.keys.durations[clip], pose)
    compose(table.parents[: bone + 1], pose, nodes)
    return axis_of(nodes, bone, 3)


@kernel
def _travel(table: MotionTable, code: int, start: float, end: float, looping: bool, blend: float, bone: int) -> m.V:
    """How far a motion carries the bone between two times."""
    motion = motion_of(table, code)
    moved = m.ZERO
    nodes = np.empty((bone + 1, 3, 4))
    length = table.lengths[motion]
    if length > 0.0:
        first, second, share = chosen(table, motion, blend)
        laps = end // length - start // length if looping else 0.0
        ends = (
            (phase_of(end, length, looping), 1.0),
            (phase_of(start, length, looping), -1.0),
            (1.0, laps),
            (0.0, -laps),
        )
        for clip, weight in ((first, 1 - share), (second, share)):
            for phase, times in ends:
                if weight and times:
                    moved = m.along(moved, _place_of(table, clip, phase, bone, nodes), weight * times)
    return moved


@kernel
def _root_moves(table: MotionTable, p: Playheads, rows: Array, bone: int, dt: float) -> Array:
    moves = np.zeros((len(rows), 3))
    for n, row in enumerate(rows):
        start, share = p.time[row] - p.rate[row] * dt, share_of(p.age[row], p.fading[row])
        moved = m.scale(_travel(table, p.playing[row], start, p.time[row], p.looping[row], p.blend[row], bone), share)
        if share < 1.0:
            end = p.previous_time[row] + p.previous_rate[row] * p.age[row]
            start = end - p.previous_rate[row] * dt
            fading = _travel(table, p.previous[row], start, end, p.previous_looping[row], p.blend[row], bone)
            moved = m.along(moved, fading, (1 - share) * p.previous_share[row])
        moves[n, 0], moves[n, 2] = moved[0], moved[2]
    return moves


class AnimationSystem(System, phase="animation"):
    """Runs each `Animator` and `AnimationLayer`. No pose is worked out here, so a crowd costs little."""

    def __init__(self) -> None:
        self._poser = Poser()

    def prepare(self) -> None:
        prepare_poses(self.world)
        table = stand_in()
        player = players(self.world, Animator)
        none = np.zeros(0, np.int64)
        _advance(table, player, none, TICK)
        _root_moves(table, player, none, 0, TICK)

    def process(self, dt: float) -> None:
        world = self.world
        if len(lone := world.rows(AnimationLayer, without=Animator)):
            raise EngineError(f"entity {world.ids[lone[0]]} has an AnimationLayer, which needs an Animator beside it")
        if not len(world.rows(Animator)):
            return
        for skeleton, rows in self._poser.skeletons(world, world.rows(Animator)):
            motions = self._poser.motions(world, skeleton, rows)
            self._run(motions, Animator, rows, dt)
            if len(world.rows(AnimationLayer)):
                self._run(motions, AnimationLayer, rows[world.has(world.ids[rows], AnimationLayer)], dt)
            if len(world.rows(RootMotion)):
                self._carry(motions, rows[world.has(world.ids[rows], RootMotion)], dt)

    def _run(self, motions: Motions, cls: type, rows: Array, dt: float) -> None:
        world, player = self.world, players(self.world, cls)
        began, ended = _advance(motions.table, player, rows, dt)
        if len(world.rows(Marks)):
            for n in np.flatnonzero(world.has(world.ids[rows], Marks)).tolist():
                self._pass_marks(motions, player, int(rows[n]), float(began[n]), bool(ended[n]), dt)
        for row in rows[ended].tolist():
            world.emit(AnimationEnded(world.ids.item(row), name_of(player.clip.item(row))))

    def _pass_marks(self, motions: Motions, player: Playheads, row: int, began: float, ended: bool, dt: float) -> None:
        table = motions.table
        rate = player.rate.item(row)
        marks = self.world.columns(Marks).marks[row]
        for name in {mark.clip for mark in marks} - motions.clips.keys():
            motions.find(name)  # which refuses a misspelt one
        if not rate:
            return
        motion = motion_of(table, player.clip[row])
        first, second, share = chosen(table, motion, player.blend[row])
        name, clip = list(motions.clips.items())[second if share > 0.5 else first]
        length = float(table.lengths[motion])
        way = math.copysign(1, rate)
        passed = []
        start, end = began * way, (began + rate * dt) * way  # so that backward is as forward
        for mark in marks:
            if mark.clip == name:
                at = min(mark.time / max(clip.duration, 1e-9), 1.0) * length * way
                at += math.ceil((start - at) / length - 1e-9) * length * player.looping[row]
                while start - 1e-9 <= at < end + (1e-9 if ended else -1e-9):
                    passed.append((at, mark.name))
                    at += length if player.looping[row] else math.inf
        for _, mark_name in sorted(passed):
            self.world.emit(AnimationMark(self.world.ids.item(row), name, mark_name))

    def _carry(self, motions: Motions, rows: Array, dt: float) -> None:
        root, pose = self.world.columns(RootMotion), self.world.columns(Transform)
        for bone, these in groups(root.bone[rows]):
            here, node = rows[these], motions.skeleton.node(name_of(bone))
            moves = _root_moves(motions.table, players(self.world, Animator), here, node, dt)
            moves = math3d.rotate(pose.rotation[here], moves * pose.scale[here])
            root.velocity[here] = moves / dt
            pose.position[here] += moves * root.apply[here, None]
