"""Tweens of any numeric field, alone or as steps in a sequence."""

import copy
import re
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from engine import math3d
from engine.animation.easing import eased
from engine.animation.timers import Timer, run_timers
from engine.content.data import Unsigned
from engine.ecs import NOBODY, Entity, Label, Plugin, System, World, row_of
from engine.ecs.fields import Id, Kind, Number, Rotation, Vector, kinds
from engine.errors import EngineError, suggest
from engine.scene import Movable, Parent, Transform

_FIELD = re.compile(r"(\w+)\.(\w+)(?:\[(\d)\])?")
_SLACK = 1e-9  # sixty sixtieths fall short of 1


def _parts(field: str) -> tuple[Any, ...]:
    if not (match := _FIELD.fullmatch(field)):
        raise EngineError(f"a field to tween is written like 'Transform.position[1]', not {field!r}")
    return match.groups()


@dataclass
class Tween:
    """Takes a `field`, such as "Model.tint" or "Transform.position[1]", to the value `to`.

    As a component it removes itself at its end, and emits `TweenFinished`. It can also be a step in a `Sequence`.
    """

    field: str
    to: Any
    seconds: Unsigned = 1.0
    easing: Annotated[str, Label(lambda name: eased(name, 0.0))] = "linear"
    start: Any = None  # by default, the value that the field has when the tween begins
    relative: bool = False  # `to` is added to the start
    entity: Entity = NOBODY  # whose field it is, if not its own entity's
    elapsed: float = 0.0

    def __post_init__(self) -> None:
        eased(self.easing, 0.0)
        _parts(self.field)


@dataclass(frozen=True)
class Wait:
    """A step that lets time pass."""

    seconds: float


@dataclass(frozen=True)
class Emit:
    """A step that emits a copy of `event`."""

    event: Any


@dataclass(frozen=True)
class Despawn:
    """A step that despawns the sequence's own entity."""


@dataclass(frozen=True)
class Together:
    """A step in which several tweens run at once. It lasts as long as the longest."""

    tweens: list[Tween]


@dataclass
class Sequence:
    """Takes its `steps` one after another, `repeat` times, or with 0 for ever. Then it ends as a `Tween` does."""

    steps: list[Any]
    repeat: int = 1
    step: int = 0
    elapsed: float = 0.0  # in that step
    starts: Any = None  # the values from which that step's tweens began

    def __post_init__(self) -> None:
        for step in self.steps:
            if not isinstance(step, Tween | Wait | Emit | Despawn | Together):
                raise EngineError(f"a step is a Tween, Wait, Emit, Despawn or Together, not {step!r}")


@dataclass
class TweenFinished:
    """Event: the entity's `Tween` or `Sequence` has ended."""

    entity: Entity


def _target(world: World, entity: int, field: str) -> tuple[Any, Any, Kind]:
    """The column, the place in it, and the kind of value that lies there."""
    type_name, name, index = _parts(field)
    types = {cls.__name__: cls for cls in world.types_of(entity)}
    if (cls := types.get(type_name)) is None:
        raise EngineError(f"{field} cannot be tweened: entity {entity} has no {type_name}; {suggest(type_name, types)}")
    if (kind := kinds(cls).get(name)) is None:
        raise EngineError(f"{field} cannot be tweened: there is no such field; {suggest(name, kinds(cls))}")
    if not isinstance(kind, Number | Vector) or isinstance(kind, Id) or kind.dtype is np.bool_:
        raise EngineError(f"{field} cannot be tweened: it is not a number or a vector")
    if cls is Transform and world.has(entity, Parent) and not world.has(entity, Movable):
        raise EngineError(f"{field} cannot be tweened: entity {entity} follows its Parent; tween Parent.{name}")
    column = getattr(world.columns(cls), name)
    if index is None:
        return column, row_of(entity), kind
    if isinstance(kind, Rotation) or not kind.shape or int(index) >= kind.shape[0]:
        raise EngineError(f"{field} cannot be tweened: {name} has no part {index} that can be set alone")
    return column, (row_of(entity), int(index)), Number(np.float64, float)


def _apply(world: World, owner: int, tween: Tween, start: Any, elapsed: float) -> Any:
    """Write the tween's value. Returns the one that it starts from, to be given again."""
    if not world.alive(entity := tween.entity or owner):
        return start
    column, place, kind = _target(world, entity, tween.field)
    try:
        start = np.asarray(column[place] if start is None else kind.one(start), np.float64).tolist()
        goal = np.asarray(kind.one(tween.to), np.float64)
    except (TypeError, ValueError) as error:
        raise EngineError(f"{tween.field} cannot be tweened to {tween.to!r}: {error}") from None
    share = eased(tween.easing, 1.0 if elapsed >= tween.seconds - _SLACK else elapsed / tween.seconds)
    if isinstance(kind, Rotation):
        column[place] = math3d.slerp(start, math3d.multiply(goal, start) if tween.relative else goal, share)
    else:
        value = np.multiply(start, 1 - share) + (goal + start if tween.relative else goal) * share
        column[place] = np.round(value) if column.dtype.kind == "i" else value
    return round(start) if column.dtype.kind == "i" else start


def _tweens_in(step: Any) -> list[Tween]:
    return step.tweens if isinstance(step, Together) else [step] if isinstance(step, Tween) else []


class TweenSystem(System, phase="animation"):
    """Runs each `Tween` and `Sequence`."""

    def process(self, dt: float) -> None:
        world = self.world
        for entity, tween in world.each(Tween):
            tween.elapsed += dt
            tween.start = _apply(world, entity, tween, tween.start, tween.elapsed)
            if tween.elapsed >= tween.seconds - _SLACK:
                self._finish(entity, Tween)
        for entity, sequence in world.each(Sequence):
            sequence.elapsed += dt
            self._run(entity, sequence)

    def _run(self, entity: int, sequence: Sequence) -> None:
        """Time that is left over from a step goes to the next, so a long sequence does not drift."""
        idle = 0  # steps in a row that took no time
        while sequence.step < len(sequence.steps):
            step = sequence.steps[sequence.step]
            tweens = _tweens_in(step)
            starts = sequence.starts or [tween.start for tween in tweens]
            sequence.starts = [_apply(self.world, entity, *pair, sequence.elapsed) for pair in zip(tweens, starts)]
            seconds = step.seconds if isinstance(step, Wait) else max((tween.seconds for tween in tweens), default=0.0)
            if sequence.elapsed < seconds - _SLACK:
                return
            if isinstance(step, Emit):
                self.world.emit(copy.deepcopy(step.event))
            elif isinstance(step, Despawn):
                self.world.despawn(entity)
            sequence.step = sequence.step + 1
            sequence.elapsed = sequence.elapsed - seconds
            sequence.starts = None
            idle = 0 if seconds > 0 else idle + 1
            if sequence.step == len(sequence.steps) and sequence.repeat != 1:
                sequence.step, sequence.repeat = 0, max(sequence.repeat - 1, 0)
                if idle >= len(sequence.steps):  # one that takes no time goes round once in each tick
                    sequence.elapsed = 0.0
                    return
        self._finish(entity, Sequence)

    def _finish(self, entity: int, cls: type) -> None:
        self.world.remove(entity, cls)
        self.world.emit(TweenFinished(entity))


class TweenPlugin(Plugin):
    """Serves `Tween`, `Sequence` and `Timer`."""

    serves = {Tween: TweenSystem, Sequence: TweenSystem, Timer: run_timers}
