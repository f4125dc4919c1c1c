"""A clip from one skeleton, remade for another."""

import itertools
import math
import warnings
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.animation.humanoid import ARM, LEG, SIDES, ancestors, is_humanoid, parts_of, with_trunk
from engine.animation.joints import inverse, move_to, place_of, swing, turn_to
from engine.content.posing import Keys, pack_clips, sample
from engine.content.rig import LINEAR, NODE_FLOATS, ROTATION, SCALE, AnimationClip, Channel, Skeleton
from engine.errors import EngineError
from engine.kernel import Array, kernel
from engine.math3d import compiled as m

_KEYS_A_SECOND = 30
_MOST_KEYS = 20_000
_Parts = dict[str, int]


def retarget(
    name: str, clip: AnimationClip, source: Skeleton, own: Skeleton, bones: Mapping[str, str]
) -> AnimationClip:
    """`bones` pairs names in the source with its own, ahead of what names alone would tell."""
    if source.unfitted:
        return retarget(name, clip.renumbered(-1), source.unfitted, own, bones)
    if own.unfitted:
        return retarget(name, clip, source, own.unfitted, bones).renumbered(1)
    given = {source.node(theirs): own.node(ours) for theirs, ours in bones.items()}
    pairs = {n: own.numbers[node] for n, node in enumerate(source.names) if node in own.numbers} | given
    theirs, ours = parts_of(source), parts_of(own)
    if given:
        back = {mine: node for node, mine in given.items()}
        ours = with_trunk(own, ours | {part: given[node] for part, node in theirs.items() if node in given})
        theirs = with_trunk(source, theirs | {part: back[node] for part, node in ours.items() if node in back})
    if is_humanoid(theirs) and is_humanoid(ours) and not _is_same_rig(source, own, theirs, pairs):
        return _remade(clip, _Person(source, theirs), _Person(own, ours), pairs, given)
    return _copied(name, clip, source, own, pairs)


def _rest(skeleton: Skeleton, node: int) -> tuple[Array, Array, float]:
    position, rotation, size = place_of(skeleton.parents, skeleton.rest, int(node))
    return np.array(position), np.array(rotation), size


def _is_same_rig(source: Skeleton, own: Skeleton, parts: _Parts, pairs: dict[int, int]) -> bool:
    """Whether each bone lies in its parent as the other's does, so that the clip's numbers mean the same."""
    for node in set(parts.values()) - {parts["hips"]}:
        if node not in pairs or pairs.get(int(source.parents[node])) != own.parents[pairs[node]]:
            return False
        theirs, ours = source.rest[node * NODE_FLOATS :][:3], own.rest[pairs[node] * NODE_FLOATS :][:3]
        if math3d.length(theirs - ours) > 0.02 * math3d.length(ours) + 1e-6:
            return False
    return True


def _copied(name: str, clip: AnimationClip, source: Skeleton, own: Skeleton, pairs: dict[int, int]) -> AnimationClip:
    channels, missing = [], set()
    moved = {channel.node for channel in clip.channels if channel.path != "weights"}
    for channel in clip.channels:
        node = pairs.get(channel.node, -1)
        if node < 0 or own.span(node, channel.path)[1] != source.span(channel.node, channel.path)[1]:
            missing.add(source.names[channel.node])
        elif channel.path == "weights" or moved & pairs.keys() & set(ancestors(source, channel.node)[1:]):
            channels.append(channel._replace(node=node))
        else:
            frames = _rest(source, source.parents[channel.node]), _rest(own, own.parents[node])
            channels.append(channel._replace(node=node, values=_reframed(channel, *frames)))
    listed = ", ".join(sorted(missing)[:6])
    if missing and not channels:
        advice = "pair them with its own in `borrowed`"
        raise EngineError(f"{name} is for another skeleton: this one has none of its nodes, such as {listed}; {advice}")
    if missing:
        warnings.warn(f"{name} moves nodes that this skeleton lacks, which are left out: {listed}", stacklevel=2)
    return AnimationClip(clip.name, clip.duration, channels)


def _reframed(channel: Channel, theirs: tuple[Array, Array, float], ours: tuple[Array, Array, float]) -> Array:
    """The values of a topmost node, under a parent that is turned or scaled otherwise."""
    turn, gain = math3d.multiply(math3d.conjugate(ours[1]), theirs[1]), theirs[2] / ours[2] if ours[2] else 1.0
    if channel.path == "rotation":
        return math3d.multiply(turn, channel.values.reshape(-1, 4)).ravel()
    if channel.path == "translation":
        return math3d.rotate(turn, channel.values.reshape(-1, 3) * gain).ravel()
    return channel.values * gain


class _Person(NamedTuple):
    skeleton: Skeleton
    parts: _Parts

    def span(self, start: str, end: str) -> Array:
        """From one part to another, at rest."""
        return _rest(self.skeleton, self.parts[end])[0] - _rest(self.skeleton, self.parts[start])[0]

    @property
    def heading(self) -> float:
        return float(math3d.bearing(math3d.cross((0, 1, 0), self.span("left upper leg", "right upper leg"))))

    @property
    def height(self) -> float:
        """Of its shoulders over its knees, and half a leg."""
        return float(self.span("left lower leg", "left upper arm")[1]) + self.leg_length / 2

    @property
    def leg_length(self) -> float:
        joints = [f"left {part}" for part in LEG if f"left {part}" in self.parts]
        return (
            float(math.fsum(math3d.length(self.span(*ends)) for ends in itertools.pairwise(joints)))
            * 2
            / (len(joints) - 1)
        )


class _Plan(NamedTuple):
    source_parents: Array
    source_rest: Array
    parents: Array
    rest: Array
    pairs: Array  # rows of its own node, the source's, and the bone that a loose foot belongs to or -1; parents first
    straightening: Array  # for each of those, the turn that lays it as the source's lies at rest
    facing: m.Q  # which turns the source to face the same way
    ratio: float  # of their legs
    height_ratio: float
    is_foot: Array  # for each of the pairs
    is_body: Array


def _remade(
    clip: AnimationClip, source: _Person, own: _Person, named: dict[int, int], given: dict[int, int]
) -> AnimationClip:
    angle = math3d.wrap_angle(own.heading - source.heading)
    square = round(angle / (math.pi / 2)) * math.pi / 2
    facing = math3d.euler(square if abs(angle - square) < 0.3 else angle)  # a rest pose may stand a little askew
    hips, taken = own.parts["hips"], {*own.parts.values()}
    follows = {  # what is not a part of the body, such as a cape, goes by its name
        ours: theirs
        for theirs, ours in named.items()
        if hips in ancestors(own.skeleton, ours) and ours not in taken and theirs not in source.parts.values()
    }
    follows |= {node: source.parts[part] for part, node in own.parts.items() if part in source.parts}
    follows |= {ours: theirs for theirs, ours in given.items() if ours > hips}
    turns, loose = _straightening(source, own, facing)
    nodes = sorted(
        follows,
        key=lambda node: (
            node != hips,
            node in loose or not loose.keys().isdisjoint(ancestors(own.skeleton, node)),
            node,
        ),
    )
    plan = _Plan(
        source.skeleton.parents,
        source.skeleton.rest,
        own.skeleton.parents,
        own.skeleton.rest,
        np.array([(node, follows[node], loose.get(node, -1)) for node in nodes], np.int64),
        np.array(
            [next((turns[n] for n in ancestors(own.skeleton, node) if n in turns), (0, 0, 0, 1)) for node in nodes],
            np.float64,
        ),
        tuple(facing.tolist()),
        own.leg_length / max(source.leg_length, 1e-9),
        own.height / max(source.height, 1e-9),
        np.isin(nodes, [node for part, node in own.parts.items() if part.endswith(("foot", "toes"))]),
        np.isin(nodes, list(taken)),
    )
    times = np.linspace(0, clip.duration, min(math.ceil(clip.duration * _KEYS_A_SECOND), _MOST_KEYS) + 1)
    poses = _poses(plan, pack_clips(source.skeleton, [clip]), times)
    channels = []
    for node in nodes:
        place = poses[:, node * NODE_FLOATS :]
        channels.append(Channel(node, "rotation", LINEAR, times, place[:, ROTATION:SCALE].ravel()))
        if node == hips or node in loose:
            channels.append(Channel(node, "translation", LINEAR, times, place[:, :ROTATION].ravel()))
    return AnimationClip(clip.name, clip.duration, channels)


def _straightening(source: _Person, own: _Person, facing: Array) -> tuple[dict[int, m.Q], dict[int, int]]:
    """One may rest with its arms out and the other with them down. Also, the ends of limbs that hang elsewhere."""
    turns, loose = {}, {}
    for limb in ([f"{side} {part}" for part in parts] for parts in (ARM, LEG) for side in SIDES):
        for bone, end in itertools.pairwise(limb):
            if all(bone in one.parts and end in one.parts for one in (source, own)):
                theirs = math3d.rotate(facing, source.span(bone, end))
                turns[own.parts[bone]] = swing(tuple(own.span(bone, end).tolist()), tuple(theirs.tolist()))
                if own.parts[bone] not in ancestors(own.skeleton, own.parts[end]):
                    loose[own.parts[end]] = own.parts[bone]
        if limb[2].endswith("foot") and limb[2] in own.parts:
            turns[own.parts[limb[2]]] = (0.0, 0.0, 0.0, 1.0)  # both stand flat at rest
    return turns, loose


@kernel
def _poses(plan: _Plan, keys: Keys, times: Array) -> Array:
    poses, source = np.empty((len(times), len(plan.rest))), plan.source_rest.copy()
    lifted = np.empty((len(plan.pairs), 3))
    for key in range(len(times)):
        pose = poses[key]
        for k in range(len(pose)):
            pose[k] = plan.rest[k]
        sample(keys, 0, times[key], source)
        for n in range(len(plan.pairs)):
            node, theirs, holder = plan.pairs[n, 0], plan.pairs[n, 1], plan.pairs[n, 2]
            at, turn, _ = place_of(plan.source_parents, source, theirs)
            was_at, was_turned, _ = place_of(plan.source_parents, plan.source_rest, theirs)
            home, rest, _ = place_of(plan.parents, plan.rest, node)
            change = m.multiply(m.multiply(plan.facing, turn), inverse(m.multiply(plan.facing, was_turned)))
            turn_to(plan.parents, pose, node, m.multiply(change, m.multiply(m.quat(plan.straightening, n), rest)))
            if n == 0:
                move_to(plan.parents, pose, node, m.along(home, m.rotate(plan.facing, m.sub(at, was_at)), plan.ratio))
            elif holder >= 0:
                origin, lying, _ = place_of(plan.parents, plan.rest, holder)
                knee, bent, _ = place_of(plan.parents, pose, holder)
                move_to(plan.parents, pose, node, m.add(knee, m.rotate(bent, m.unrotate(lying, m.sub(home, origin)))))
        theirs_over = _clearance(plan, plan.source_parents, plan.source_rest, source, 1)
        lift = theirs_over * plan.height_ratio - _clearance(plan, plan.parents, plan.rest, pose, 0)
        for n in range(len(plan.pairs)):
            if n == 0 or plan.pairs[n, 2] >= 0:
                lifted[n, 0], lifted[n, 1], lifted[n, 2] = m.add(
                    place_of(plan.parents, pose, plan.pairs[n, 0])[0], (0.0, lift, 0.0)
                )
        for n in range(len(plan.pairs)):
            if n == 0 or plan.pairs[n, 2] >= 0:
                move_to(plan.parents, pose, plan.pairs[n, 0], m.vec(lifted, n))
    return poses


@kernel(lean=True)
def _clearance(plan: _Plan, parents: Array, rest: Array, pose: Array, side: int) -> float:
    """How high the lowest part of a body is over the ground on which it stands at rest.

    The other's is made to match, or long legs would sink it into the floor as it sat, or leave it lying in the air.
    """
    ground = least = np.inf
    for n in range(len(plan.pairs)):
        if plan.is_body[n]:
            ground = min(ground, place_of(parents, rest, plan.pairs[n, side])[0][1])
    for n in range(len(plan.pairs)):
        if plan.is_body[n]:
            node = plan.pairs[n, side]
            least = min(
                least,
                place_of(parents, pose, node)[0][1]
                - (place_of(parents, rest, node)[0][1] if plan.is_foot[n] else ground),
            )
    return least
