"""Tweens of any numeric field, alone or as steps in a sequence."""

import copy
import dataclasses
import re
from dataclasses import dataclass
from typing import Annotated, Any, get_args

import numpy as np

from engine import math3d
from engine.animation.easing import eased
from engine.animation.timers import Timer, run_timers
from engine.content.data import Unsigned
from engine.ecs import NOBODY, Entity, Label, Plugin, System, World, row_of
from engine.ecs.fields import Id, Kind, Number, Rotation, Vector, annotations, kinds
from engine.errors import EngineError, suggest
from engine.scene import Away, Movable, Parent, Transform
from engine.scripts import PENDING, Awaited

_FIELD = re.compile(r"(\w+)\.(\w+)(?:\[(\d)\])?")
_SLACK = 1e-9  # sixty sixtieths fall short of 1


def _parts(field: str) -> tuple[Any, ...]:
    if not (match := _FIELD.fullmatch(field)):
        raise EngineError(f"a field to tween is written like 'Transform.position[1]', not {field!r}")
    return match.groups()


@dataclass
class Tween:
    """Takes a `field`, such as "Model.tint" or "Transform.position[1]", to the value `to`.

    The field is of the entity's component, or else of the world's resource. As a component a tween removes itself at
    its end, and emits `TweenFinished`. It takes the place of one of the same field, and runs beside those of others.
    It can also be a step in a `Sequence`.
    """

    field: str
    to: Any
    seconds: Unsigned = 1.0
    easing: Annotated[str, Label(lambda name: eased(name, 0.0))] = "linear"
    start: Any = None  # by default, the value that the field has when the tween begins
    relative: bool = False  # `to` is added to the start
    entity: Entity = NOBODY  # whose field it is, if not its own entity's
    elapsed: float = 0.0
    # The entity's earlier ones, still running.
    beside: list[Any] = dataclasses.field(default_factory=list, kw_only=True)

    def __post_init__(self) -> None:
        eased(self.easing, 0.0)
        _parts(self.field)

    def _take_over(self, earlier: "Tween") -> None:
        if earlier is not self:
            running = [*earlier.beside, dataclasses.replace(earlier, beside=[])]
            self.beside = [one for one in running if one.entity != self.entity or not _overlap(one.field, self.field)]


def _overlap(field: str, other: str) -> bool:
    """Whether they are the same, or one is a part of the other."""
    (*name, index), (*other_name, other_index) = _parts(field), _parts(other)
    return name == other_name and (index == other_index or None in (index, other_index))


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
    """Event: the entity's `Tween` of this `field`, or its `Sequence`, has ended."""

    entity: Entity
    field: str = dataclasses.field(default="", compare=False)


@dataclass
class WaitForTweens(Awaited[None]):
    entity: Entity
    field: str

    def result(self, world: World) -> Any:
        if world.has(self.entity, Away) or (world.has(self.entity, Sequence) and not self.field):
            return PENDING
        if not world.has(self.entity, Tween):
            return None
        newest = world.get(self.entity, Tween)
        is_running = not self.field or any(_overlap(one.field, self.field) for one in (newest, *newest.beside))
        return PENDING if is_running else None


def tween_end(entity: int, field: str = "") -> Awaited[None]:
    """For a script: wait until the entity has no `Tween` or `Sequence` left, or no `Tween` of this field."""
    if field:
        _parts(field)
    return WaitForTweens(entity, field)


def _resource_named(world: World, entity: int, type_name: str) -> Any:
    """None if the world has none, or if the entity has a component of that name."""
    if any(cls.__name__ == type_name for cls in world.types_of(entity)):
        return None
    return next((one for one in world._resources.values() if type(one).__name__ == type_name), None)


def _is_optional_float(hint: Any) -> bool:
    choices = [getattr(choice, "__origin__", choice) for choice in get_args(hint)]  # without their marks
    return choices == [float, type(None)]


def _target(world: World, entity: int, field: str, resource: Any) -> tuple[Any, Any, Kind]:
    """The column, the place in it, and the kind of value that lies there. A resource's is a copy with one row."""
    type_name, name, index = _parts(field)
    types = {cls.__name__: cls for cls in world.types_of(entity)}
    if (cls := types.get(type_name) if resource is None else type(resource)) is None:
        problem = f"entity {entity} has no {type_name}, and the world no such resource"
        raise EngineError(f"{field} cannot be tweened: {problem}; {suggest(type_name, types)}")
    if (kind := kinds(cls).get(name)) is None:
        raise EngineError(f"{field} cannot be tweened: there is no such field; {suggest(name, kinds(cls))}")
    if _is_optional_float(annotations(cls)[name]):
        if getattr(world.get(entity, cls) if resource is None else resource, name) is None:
            raise EngineError(f"{field} cannot be tweened while it is None; give it a number first")
        kind = Number(np.float64, float)
    if not isinstance(kind, Number | Vector) or isinstance(kind, Id) or kind.dtype is np.bool_:
        raise EngineError(f"{field} cannot be tweened: it is not a number or a vector")
    if cls is Transform and world.has(entity, Parent) and not world.has(entity, Movable):
        raise EngineError(f"{field} cannot be tweened: entity {entity} follows its Parent; tween Parent.{name}")
    if resource is None:
        column, row = getattr(world.columns(cls), name), row_of(entity)
    else:
        column, row = np.array([kind.one(getattr(resource, name))], kind.dtype), 0
    if index is None:
        return column, row, kind
    if isinstance(kind, Rotation) or not kind.shape or int(index) >= kind.shape[0]:
        raise EngineError(f"{field} cannot be tweened: {name} has no part {index} that can be set alone")
    return column, (row, int(index)), Number(np.float64, float)


def _apply(world: World, owner: int, tween: Tween, start: Any, elapsed: float) -> Any:
    """Write the tween's value. Returns the one that it starts from, to be given again."""
    entity = tween.entity or owner
    if not world.alive(entity) or world.has(entity, Away):
        return start
    type_name, name, _ = _parts(tween.field)
    resource = _resource_named(world, entity, type_name)
    column, place, kind = _target(world, entity, tween.field, resource)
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
        column[place] = np.round(value) if column.dtype.kind == "i" else value.tolist()
    if resource is not None:
        setattr(resource, name, tuple(column[0].tolist()) if column.ndim > 1 else column.item(0))
    return round(start) if column.dtype.kind == "i" else start


def _tweens_in(step: Any) -> list[Tween]:
    return step.tweens if isinstance(step, Together) else [step] if isinstance(step, Tween) else []


class TweenSystem(System, phase="animation"):
    """Runs each `Tween` and `Sequence`."""

    def process(self, dt: float) -> None:
        world = self.world
        for entity, tween in world.each(Tween):
            tween.beside = [one for one in tween.beside if self._advance(entity, one, dt)]
            if not self._advance(entity, tween, dt):
                others = tween.beside
                world.remove(entity, Tween)
                if others:
                    world.add(entity, dataclasses.replace(others[-1], beside=others[:-1]))
                elif not world.types_of(entity) and _resource_named(world, entity, _parts(tween.field)[0]):
                    world.despawn(entity)  # which was there only to carry it
        for entity, sequence in world.each(Sequence):
            sequence.elapsed += dt
            self._run(entity, sequence)

    def _advance(self, entity: int, tween: Tween, dt: float) -> bool:
        """Whether it goes on."""
        tween.elapsed += dt
        tween.start = _apply(self.world, entity, tween, tween.start, tween.elapsed)
        if tween.elapsed < tween.seconds - _SLACK:
            return True
        self.world.emit(TweenFinished(entity, tween.field))
        return False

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
            sequence.step += 1
            sequence.elapsed -= seconds
            sequence.starts = None
            idle = 0 if seconds > 0 else idle + 1
            if sequence.step == len(sequence.steps) and sequence.repeat != 1:
                sequence.step, sequence.repeat = 0, max(sequence.repeat - 1, 0)
                if idle >= len(sequence.steps):  # one that takes no time goes round once in each tick
                    sequence.elapsed = 0.0
                    return
        self.world.remove(entity, Sequence)
        self.world.emit(TweenFinished(entity))


class TweenPlugin(Plugin):
    """Serves `Tween`, `Sequence` and `Timer`."""

    serves = {Tween: TweenSystem, Sequence: TweenSystem, Timer: run_timers}
