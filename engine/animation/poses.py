"""From animators to poses. It only reads the world, so a tick and a frame between ticks can both use it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.animation.animator import AnimationLayer, Animator, MorphWeights, RootMotion
from engine.animation.motions import Motions, MotionTable, chosen, motion_of, phase_of
from engine.content.library import meshes, trees
from engine.content.posing import axis_of, between, compose, invert, put_rotation, quat_at, sample
from engine.content.rig import NODE_FLOATS, POSITION, ROTATION, SCALE, Skeleton
from engine.ecs import World, name_of
from engine.errors import EngineError, suggest
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.scene import Model, SceneNode, SceneRoot
from engine.scene.hierarchy import inherited


class Playheads(NamedTuple):
    """The columns of `Animator` or of `AnimationLayer`."""

    clip: Array
    speed: Array
    loop: Array
    time: Array
    fade: Array
    blend: Array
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


def players(world: World, cls: type) -> Playheads:
    columns = vars(world.columns(cls))
    return Playheads(*(columns[name] for name in Playheads._fields))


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
def _motion(
    table: MotionTable, code: int, time: float, looping: bool, blend: float, under: Array, pose: Array, spare: Array
) -> None:
    """`pose` becomes `under`, with whatever the motion moves."""
    _copy(under, pose)
    if code:
        motion = motion_of(table, code)
        first, second, share = chosen(table, motion, blend)
        phase = phase_of(time, table.lengths[motion], looping)
        sample(table.keys, first, phase * table.keys.durations[first], pose)
        if share:
            _copy(under, spare)
            sample(table.keys, second, phase * table.keys.durations[second], spare)
            _mix_all(pose, spare, share, len(table.parents))


@kernel
def _play(table: MotionTable, p: Playheads, row: int, back: float, under: Array, pose: Array, spares: Array) -> None:
    """One player's pose, `back` seconds before the end of the last tick."""
    blend = p.blend[row]
    nodes = len(table.parents)
    other = spares[0]
    third = spares[1]
    spare = spares[2]
    if p.age[row] < 0.0:
        _motion(table, p.clip[row], p.time[row], p.loop[row], blend, under, pose, spare)
        return
    _motion(table, p.playing[row], p.time[row] - p.rate[row] * back, p.looping[row], blend, under, pose, spare)
    age = max(p.age[row] - back, 0.0)
    share = share_of(age, p.fading[row])
    if share < 1.0:
        time = p.previous_time[row] + p.previous_rate[row] * age
        _motion(table, p.previous[row], time, p.previous_looping[row], blend, under, other, spare)
        if p.previous_share[row] < 1.0:
            _motion(table, p.older[row], p.older_time[row], False, blend, under, third, spare)
            _mix_all(other, third, 1.0 - p.previous_share[row], nodes)
        _mix_all(pose, other, 1.0 - share, nodes)


@kernel
def _poses(table: MotionTable, animator: Playheads, rows: Array, back: float, poses: Array) -> None:
    spares = np.empty((3, len(table.rest)))
    for n, row in enumerate(rows):
        if row >= 0:
            _play(table, animator, row, back, table.rest, poses[n], spares)
        else:
            _copy(table.rest, poses[n])


@kernel
def _add_layers(
    table: MotionTable,
    layer: Playheads,
    weights: Array,
    rows: Array,
    which: Array,
    mask: Array,
    back: float,
    poses: Array,
) -> None:
    """`mask` says which numbers of a pose the layer may change."""
    spares = np.empty((3, len(table.rest)))
    over = np.empty(len(table.rest))
    nodes = len(table.parents)
    for n in which:
        pose, weight = poses[n], min(max(weights[rows[n]], 0.0), 1.0)
        _play(table, layer, rows[n], back, pose, over, spares)
        for node in range(nodes):
            if mask[node * NODE_FLOATS]:
                _mix(pose, over, weight, node, node + 1)
        for k in range(nodes * NODE_FLOATS, len(pose)):
            pose[k] += (over[k] - pose[k]) * weight * mask[k]


@kernel
def _hold_in_place(table: MotionTable, bone: int, which: Array, poses: Array) -> None:
    """Keep the bone over the spot where it rests."""
    nodes = np.empty((len(table.parents) + 1, 3, 4))
    spare = len(table.parents)
    parent = table.parents[bone]
    compose(table.parents[: bone + 1], table.rest, nodes)
    home = axis_of(nodes, bone, 3)
    for n in which:
        compose(table.parents[: bone + 1], poses[n], nodes)
        x, _, z = m.sub(home, axis_of(nodes, bone, 3))
        shift = x, 0.0, z
        if parent >= 0:
            invert(nodes, parent, nodes, spare)
            shift = m.along(m.scale(axis_of(nodes, spare, 0), x), axis_of(nodes, spare, 2), z)
        for axis in range(3):
            poses[n, bone * NODE_FLOATS + POSITION + axis] += shift[axis]


@kernel(lean=True)
def _mark_moved(table: MotionTable, p: Playheads, rows: Array, which: Array, moved: Array) -> None:
    keys = table.keys
    for n in which:
        for code in (p.playing[rows[n]], p.previous[rows[n]], p.older[rows[n]]):
            motion = motion_of(table, code)
            for clip in table.clips[table.starts[motion] : table.starts[motion + 1]]:
                for place in keys.channels[keys.clips[clip] : keys.clips[clip + 1], 0]:
                    if place < moved.shape[1] * NODE_FLOATS:
                        moved[n, place // NODE_FLOATS] = True


def _mask(skeleton: Skeleton, bone: str) -> Array:
    inside = np.full(len(skeleton.names), not bone)
    if bone:
        inside[skeleton.node(bone)] = True
        for node, parent in enumerate(skeleton.parents.tolist()):
            inside[node] |= parent >= 0 and inside[parent]
    return np.concatenate([np.repeat(inside, NODE_FLOATS), np.repeat(inside, np.diff(skeleton.first_weights))])


def groups(codes: Array) -> Iterator[tuple[int, Array]]:
    """Each different code, with the places where it is."""
    if len(codes) and (codes == codes[0]).all():
        yield int(codes[0]), np.arange(len(codes))
    else:
        yield from ((code, np.flatnonzero(codes == code)) for code in np.unique(codes).tolist())


def stand_in() -> MotionTable:
    """The table of a skeleton with one node and no clips, with which to compile kernels ahead of play."""
    return Motions(Skeleton.of([""], [-1], [np.ones(NODE_FLOATS)], [[]], [])).table


def prepare_poses(world: World) -> None:
    table = stand_in()
    player = players(world, Animator)
    none = np.zeros(0, np.int64)
    poses = np.zeros((0, 0))
    unknown_motion(table, player, none)
    _poses(table, player, none, 0.0, poses)
    _add_layers(table, player, np.zeros(0), none, none, np.zeros(0, np.bool_), 0.0, poses)
    _hold_in_place(table, 0, none, poses)
    _mark_moved(table, player, none, none, np.zeros((0, 0), np.bool_))


class Poser:
    """Works out poses. What it keeps is made from files alone, and so is not state."""

    def __init__(self) -> None:
        self._version = meshes.version, trees.version
        self._motions: dict[Skeleton, Motions] = {}
        self._masks: dict[tuple[Skeleton, int], Array] = {}

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Poser, ()

    @staticmethod
    def owners(world: World, rows: Array, cls: type) -> Array:
        """For each row, the one whose component it follows: its own, or if it is a node that of an ancestor; or -1."""
        ids = world.ids[rows]
        own = np.where(world.has(ids, cls), rows, -1)
        if not len(world.rows(cls)) or not (nodes := world.has(ids, SceneNode) & (own < 0)).any():
            return own
        tops = np.concatenate([world.rows(cls), world.rows(SceneRoot)])  # a scene ends at its root
        above = inherited(world, tops)[rows]
        return np.where(nodes & (above >= 0) & world.has(world.ids[above], cls), above, own)

    def skeletons(self, world: World, rows: Array) -> Iterator[tuple[Skeleton, Array]]:
        """The rows in groups, by the skeleton of the scene that they head or are a node of, or else of their Model."""
        ids = world.ids[rows]
        files = np.where(world.has(ids, SceneNode), world.columns(SceneNode).file[rows], 0)
        files = np.where(world.has(ids, SceneRoot), world.columns(SceneRoot).file[rows], files)
        models = world.columns(Model).mesh[rows] * world.has(ids, Model)
        for code, these in groups(np.where(files != 0, files, -models)):
            if code > 0:
                yield trees(name_of(code), world.assets).skeleton, rows[these]
            elif code and (rig := meshes(name_of(-code), world.assets).rig):
                yield rig.skeleton, rows[these]
            else:
                why = f"{name_of(-code)} has no nodes that can move" if code else "it has no Model, and heads no scene"
                raise EngineError(f"entity {ids[these[0]]} cannot be animated: {why}")

    def motions(self, world: World, skeleton: Skeleton, rows: Array) -> Motions:
        """The skeleton's motions, with all that the animators and layers in these rows name."""
        if self._version != (meshes.version, trees.version):
            self.__init__()  # type: ignore[misc]
        if skeleton not in self._motions:
            self._motions[skeleton] = Motions(skeleton)
        motions = self._motions[skeleton]
        for cls in (Animator, AnimationLayer):
            if len(world.rows(cls)):
                having, player = rows[world.has(world.ids[rows], cls)], players(world, cls)
                while code := unknown_motion(motions.table, player, having):
                    with world.assets:
                        motions.learn(code)
        return motions

    def moved(self, world: World, skeleton: Skeleton, rows: Array) -> Array:
        """For each row of an `Animator`, which nodes its clips move, or did until the last cross-fade."""
        table, moved = self.motions(world, skeleton, rows).table, np.zeros((len(rows), len(skeleton.names)), np.bool_)
        for cls in (Animator, AnimationLayer):
            having = np.flatnonzero(world.has(world.ids[rows], cls))
            _mark_moved(table, players(world, cls), rows, having, moved)
        return moved

    def poses(self, world: World, skeleton: Skeleton, rows: Array, back: float = 0.0) -> Array:
        """A pose for each row of an `Animator`, `back` seconds before the end of the last tick. Row -1 is at rest."""
        table, ids = self.motions(world, skeleton, rows[rows >= 0]).table, world.ids[rows] * (rows >= 0)
        poses = np.empty((len(rows), len(table.rest)))
        _poses(table, players(world, Animator), rows, back, poses)
        if len(world.rows(AnimationLayer)):
            layer, having = world.columns(AnimationLayer), np.flatnonzero(world.has(ids, AnimationLayer))
            for bone, these in groups(layer.bone[rows[having]]):
                if (skeleton, bone) not in self._masks:
                    self._masks[skeleton, bone] = _mask(skeleton, name_of(bone))
                mask = self._masks[skeleton, bone]
                _add_layers(table, players(world, AnimationLayer), layer.weight, rows, having[these], mask, back, poses)
        if len(world.rows(RootMotion)):
            having = np.flatnonzero(world.has(ids, RootMotion))
            for bone, these in groups(world.columns(RootMotion).bone[rows[having]]):
                _hold_in_place(table, skeleton.node(name_of(bone)), having[these], poses)
        return poses


def set_morph_weights(world: World, skeleton: Skeleton, rows: Array, poses: Array) -> None:
    """Lay the `MorphWeights` in each of `rows`, or with -1 none, over the pose in the same place."""
    names, first = skeleton.target_names, skeleton.first_weights[0]
    for n in np.flatnonzero(rows >= 0).tolist():
        for name, weight in world.columns(MorphWeights).weights[rows[n]].items():
            if name not in names:
                raise EngineError(f"unknown morph target {name!r}: {suggest(name, set(names))}")
            poses[n, first + np.flatnonzero(np.equal(names, name))] = weight
