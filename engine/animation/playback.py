"""Runs animators' clocks, and tells of marked times, ends and root motion."""

import math
from dataclasses import dataclass, field

import numpy as np

from engine import math3d
from engine.animation.adjusting import CONTROLS
from engine.animation.animator import NOT_STARTED, AnimationLayer, Animator, RootMotion
from engine.animation.controls import BonePose, LookAt, Reach
from engine.animation.motions import Motions, MotionTable, motion_of, survey
from engine.animation.playheads import Playheads, blend_of, players, share_of
from engine.animation.poses import below, groups, poser_of
from engine.animation.root_motion import root_moves
from engine.animation.states import AnimationStates, AnimationStateSystem
from engine.content.files import naming
from engine.ecs import Entity, System, name_of, row_of
from engine.errors import EngineError
from engine.kernel import Array, kernel
from engine.scene import Away, Transform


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
            duration = survey(table, motion, blend_of(p, row))[1]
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


def _of_these(rows: Array, models: Array, wanted: Array) -> Array:
    """The rows whose models are among the `wanted`, which are in order."""
    return rows[wanted.take(wanted.searchsorted(models), mode="clip") == models] if len(rows) else rows


class AnimationSystem(System, phase="animation", after=AnimationStateSystem):
    """Runs each `Animator` and `AnimationLayer`. No pose is worked out here, so a crowd costs little."""

    def process(self, dt: float) -> None:
        world = self.world
        for cls in (AnimationLayer, *CONTROLS):
            if len(world.rows(cls)):
                self._check_models(cls)
        if not len(world.rows(Animator)):
            return
        poser = poser_of(world)
        layers, models = self._with_their_models(AnimationLayer)
        controls = [(cls, *self._with_their_models(cls)) for cls in (BonePose, LookAt, Reach) if len(world.rows(cls))]
        for skeleton, rows in poser.skeletons(world, world.rows(Animator)):
            own_layers = _of_these(layers, models, rows)
            motions = poser.motions_of(world, skeleton, rows, own_layers)
            for cls, having, their_models in controls:
                self._check_bones(motions, cls, _of_these(having, their_models, rows), "bone")
            self._run(motions, Animator, rows, dt)
            if len(own_layers):
                self._check_bones(motions, AnimationLayer, own_layers, "bone", "without")
                self._run_layers(motions, own_layers, dt)
            if len(world.rows(RootMotion)):
                self._carry(motions, rows[world.has(world.ids[rows], RootMotion)], dt)

    def _check_models(self, cls: type) -> None:
        """One whose model has gone goes too, with its entity if that has nothing else."""
        world, ids = self.world, self.world.entities(cls)
        named = getattr(world.columns(cls), "model", world.ids)[world.rows(cls)]
        models = np.where(named != 0, named, ids)
        for entity, model in zip(*(some[~world.has(models, Animator)].tolist() for some in (ids, models))):
            if not world.alive(model):
                world.remove(entity, cls, AnimationStates)
                if not world.types_of(entity):
                    world.despawn(entity)
            elif not world.has(model, Away):
                raise EngineError(f"entity {entity}: its {cls.__name__} needs an Animator beside it, or on its `model`")

    def _with_their_models(self, cls: type) -> tuple[Array, Array]:
        """The rows that have the component, and the row of the model that each is for."""
        rows = self.world.rows(cls)
        if not len(rows):
            return rows, rows
        named = self.world.columns(cls).model[rows]
        return rows, np.where(named != 0, row_of(named), rows)

    def _check_bones(self, motions: Motions, cls: type, rows: Array, *fields: str) -> None:
        """Here, so that a misspelt one is not first met when its model comes into view."""
        for codes in (getattr(self.world.columns(cls), name)[rows] for name in fields):
            for code in set(codes.tolist()) - motions.known_bones:
                with naming(f"entity {self.world.ids[rows[codes == code][0]]}: {cls.__name__}"):
                    below(motions.skeleton, name_of(code))
                motions.known_bones.add(code)

    def _run_layers(self, motions: Motions, rows: Array, dt: float) -> None:
        layer = self.world.columns(AnimationLayer)
        starts_anew = layer.restart[rows] | (layer.clip[rows] != layer.playing[rows])
        fresh = rows[starts_anew & (layer.presence[rows] == 0)]  # there is nothing to fade from
        layer.age[fresh], layer.time[fresh], layer.fading[fresh] = NOT_STARTED, 0.0, 0.0
        self._run(motions, AnimationLayer, rows, dt)
        change = np.where(layer.finished[rows] & ~layer.hold[rows], -dt, dt) / np.maximum(layer.fade[rows], 1e-9)
        layer.presence[rows] = np.clip(layer.presence[rows] + change, 0, 1)

    def _run(self, motions: Motions, cls: type, rows: Array, dt: float) -> None:
        world, player = self.world, players(self.world, cls)
        began, ended = _advance(motions.table, player, rows, dt)
        if len(world.rows(Marks)) or ended.any():
            named = world.columns(AnimationLayer).model[rows] if cls is AnimationLayer else 0 * rows
            models = np.where(named != 0, named, world.ids[rows])
            for n in np.flatnonzero(world.has(models, Marks)).tolist():
                self._pass_marks(motions, player, int(rows[n]), int(models[n]), float(began[n]), bool(ended[n]), dt)
            for row, model in zip(rows[ended].tolist(), models[ended].tolist()):
                world.emit(AnimationEnded(model, name_of(player.clip.item(row))))

    def _pass_marks(
        self, motions: Motions, player: Playheads, row: int, model: int, began: float, ended: bool, dt: float
    ) -> None:
        table = motions.table
        rate = player.rate.item(row)
        marks = self.world.get(model, Marks).marks
        for mark in marks:
            motions.add_clip(mark.clip)
        if not rate:
            return
        motion = motion_of(table, player.clip[row])
        name, clip = list(motions.clips.items())[survey(table, motion, (player.blend[row], player.blend_y[row]))[2]]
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
            self.world.emit(AnimationMark(model, name, mark_name))

    def _carry(self, motions: Motions, rows: Array, dt: float) -> None:
        root, pose = self.world.columns(RootMotion), self.world.columns(Transform)
        for bone, these in groups(root.bone[rows]):
            here, node = rows[these], motions.skeleton.node(name_of(bone))
            moves = root_moves(motions.table, players(self.world, Animator), here, node, root.turns, dt)
            root.turn_rate[here] = moves[:, 1] / dt
            moves = math3d.rotate(pose.rotation[here], moves * (1, 0, 1) * pose.scale[here])
            root.velocity[here] = moves / dt
            pose.position[here] += moves * (root.apply[here] & ~root.is_walked[here])[:, None]
            root.is_walked[here] = False
            if len(turning := here[root.apply[here] & root.turns[here]]):
                pose.rotation[turning] = math3d.multiply(
                    pose.rotation[turning], math3d.euler(root.turn_rate[turning] * dt)
                )
