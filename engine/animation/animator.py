"""What a model is playing, as plain data."""

import json
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from engine.ecs import NOBODY, Entity, Name, Vec3, World, stored
from engine.errors import EngineError
from engine.scene import Away
from engine.scripts import PENDING, Awaited

NOT_STARTED = -1.0


@dataclass
class Player:
    """The fields of `Animator` and `AnimationLayer`. Those from `finished` on are written by the engine."""

    clip: Name = ""  # a clip's name, "file.glb#Clip", or what `blended` returns. Changing it starts a cross-fade
    speed: float = 1.0  # below 0 it plays backward
    loop: bool = True
    time: float = 0.0  # seconds into the clip; in a blend, into its longest
    fade: float = 0.2  # the seconds that a cross-fade takes
    blend: float = 0.0  # the number by which a blend chooses among its clips
    _: KW_ONLY
    blend_y: float = 0.0  # the second number, for a blend in two dimensions
    finished: bool = False  # a clip that does not loop has reached its end
    restart: bool = False
    playing: Name = ""  # `clip`, as of the last tick
    looping: bool = True
    age: float = NOT_STARTED  # the seconds since it began to fade in
    fading: float = 0.0  # `fade`, as it was then
    rate: float = 0.0  # how fast `time` ran in the last tick
    previous: Name = ""  # the clip that is fading out, with its clock as it was when the fade began
    previous_time: float = 0.0
    previous_rate: float = 0.0
    previous_looping: bool = True
    previous_share: float = 1.0  # below 1, that had itself yet to take over from `older`
    older: Name = ""
    older_time: float = 0.0

    def play(self, clip: str, *, loop: bool = True, speed: float = 1.0, restart: bool = False) -> None:
        """Fade to a clip. If it is playing already it goes on, unless `restart` is set."""
        self.finished = self.finished and clip == self.clip and not restart
        self.clip = clip
        self.loop = loop
        self.speed = speed
        self.restart = restart


@dataclass
class Animator(Player):
    """Plays clips on the entity's Model, or on the scene or the part of one that lies under the entity."""


def _before_it_faded_out(fields: dict[str, Any], version: int) -> dict[str, Any]:
    return fields | {"hold": True}


@stored(version=2, migrate=_before_it_faded_out)
@dataclass
class AnimationLayer(Player):
    """Plays another clip on `bone` and all below it, over an `Animator`'s, such as a wave of the arm during a walk.

    Put it beside the animator. For more than one, put each on an entity of its own, and name the `model`.
    """

    _: KW_ONLY
    bone: Name = ""  # or several, with commas between; with none, the whole skeleton
    without: Name = ""  # bones that are left out again, with all below them
    weight: float = 1.0
    additive: bool = False  # it adds how the clip differs from its own first moment, and replaces nothing
    hold: bool = False  # a clip that has ended keeps its last pose, and does not fade out
    order: int = 0  # a higher one goes over a lower
    model: Entity = NOBODY
    presence: float = 1.0  # written by the engine: it falls to 0 as the layer fades out


@dataclass
class MorphWeights:
    """Sets morph targets by name, over whatever clips do to them, on the entity's Model and its descendants'."""

    weights: dict[str, float] = field(default_factory=dict)


@dataclass
class RootMotion:
    """Beside an `Animator`: `bone` stays over its resting spot, and the entity travels as the clips would carry it."""

    bone: Name
    apply: bool = True  # whether to move the Transform, or walk the Character; without it, the rates are only written
    velocity: Vec3 = (0.0, 0.0, 0.0)  # in the world, over the last tick
    _: KW_ONLY
    turns: bool = False  # the bone also keeps its resting heading, and the entity turns as it would have
    turn_rate: float = 0.0  # rad/s about Y, over the last tick
    is_walked: bool = False  # written by the engine: a Character is making this move


def blended(clips: Mapping[str, float] | Mapping[str, tuple[float, float]]) -> str:
    """A name for `Animator.clip` that mixes these clips, in step with each other.

    Each clip plays alone when `Animator.blend` is its number, as in `blended({"Idle": 0, "Walk": 1.5, "Run": 5})`.
    With two numbers for each, the second is that of `Animator.blend_y`.
    """
    places = {name: np.asarray(at, float).tolist() for name, at in clips.items()}
    return json.dumps(dict(sorted(places.items(), key=lambda item: np.ravel(item[1]).tolist())))


def borrowed(clip: str, bones: Mapping[str, str]) -> str:
    """A name for another file's clip, such as "moves.glb#Walk", with the model's own bone for each of that file's.

    It is needed only for bones whose names are not recognised.
    """
    return json.dumps([clip, dict(sorted(bones.items()))])


@dataclass
class WaitForClip(Awaited[None]):
    entity: Entity
    clip: str | None = None  # the one that was playing when the wait began

    def result(self, world: World) -> Any:
        cls = Animator if world.has(self.entity, Animator) else AnimationLayer
        if not world.has(self.entity, cls):
            return PENDING if world.has(self.entity, Away) else None
        animator = world.get(self.entity, cls)
        if self.clip is None:
            if animator.loop:
                raise EngineError(f"the clip {animator.clip!r} loops, so it never ends; play it with loop=False")
            self.clip = animator.clip
        has_ended = animator.finished and animator.playing == animator.clip
        return None if has_ended or animator.clip != self.clip else PENDING


def clip_end(entity: int) -> Awaited[None]:
    """For a script: wait until the entity's clip has played to its end, or another has taken its place."""
    return WaitForClip(entity)
