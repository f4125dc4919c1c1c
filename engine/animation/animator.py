"""What a model is playing, as plain data."""

import json
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from engine.ecs import Entity, Name, Vec3, World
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


@dataclass
class AnimationLayer(Player):
    """Beside an `Animator`, plays another clip on `bone` and all below it, such as a wave of the arm during a walk."""

    _: KW_ONLY
    bone: Name = ""  # with none, the whole skeleton
    weight: float = 1.0


@dataclass
class MorphWeights:
    """Sets morph targets by name, over whatever clips do to them, on the entity's Model and its descendants'."""

    weights: dict[str, float] = field(default_factory=dict)


@dataclass
class RootMotion:
    """Beside an `Animator`: `bone` stays over its resting spot, and the entity travels as the clips would carry it."""

    bone: Name
    apply: bool = True  # whether to move the Transform; without it, only `velocity` is written
    velocity: Vec3 = (0.0, 0.0, 0.0)  # in the world, over the last tick


def blended(clips: Mapping[str, float]) -> str:
    """A name for `Animator.clip` that mixes these clips, in step with each other.

    Each clip plays alone when `Animator.blend` is its number, as in `blended({"Idle": 0, "Walk": 1.5, "Run": 5})`.
    """
    return json.dumps({name: float(at) for name, at in sorted(clips.items(), key=lambda item: item[1])})


@dataclass
class WaitForClip(Awaited[None]):
    entity: Entity
    clip: str | None = None  # the one that was playing when the wait began

    def result(self, world: World) -> Any:
        if not world.has(self.entity, Animator):
            return PENDING if world.has(self.entity, Away) else None
        animator = world.get(self.entity, Animator)
        if self.clip is None:
            if animator.loop:
                raise EngineError(f"the clip {animator.clip!r} loops, so it never ends; play it with loop=False")
            self.clip = animator.clip
        has_ended = animator.finished and animator.playing == animator.clip
        return None if has_ended or animator.clip != self.clip else PENDING


def clip_end(entity: int) -> Awaited[None]:
    """For a script: wait until the entity's clip has played to its end, or another has taken its place."""
    return WaitForClip(entity)
