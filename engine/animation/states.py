"""Which clip plays when, as data."""

import functools
import operator
import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from engine import math3d
from engine.animation.animator import AnimationLayer, Animator, Player
from engine.animation.poses import poser_of
from engine.content.files import naming
from engine.ecs import Name, System, World, code, row_of
from engine.ecs.fields import kinds
from engine.errors import EngineError, suggest

_FIELD = r"\w+\.\w+(?:\[\d\])?"
_TEST = re.compile(rf"(not\s+)?(finished|{_FIELD})\s*(?:(<=|>=|==|!=|<|>)\s*(.+))?")
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


@dataclass(frozen=True)
class AnimationState:
    """A clip and how to play it. `blend` and `blend_y` name the fields that a blend follows, as in "Hero.pace"."""

    clip: str
    _: KW_ONLY
    loop: bool = True
    speed: float = 1.0
    blend: str = ""
    blend_y: str = ""


@dataclass(frozen=True)
class AnimationTransition:
    """From the state `source`, or with "*" any other, to the state `to`.

    `when` is tests with "and" between, as in "Character.velocity > 0.1 and not Hero.hurt". The word "finished" tests
    whether the clip has ended. A vector counts as its length.
    """

    source: str
    to: str
    when: str = "finished"
    fade: float = 0.2

    def __post_init__(self) -> None:
        _tests(self.when)


@dataclass
class AnimationStates:
    """Chooses the clips of the `Animator` beside it, or else of the `AnimationLayer`.

    In each tick it takes the first transition whose tests hold. Set `state` to go to one at once.
    """

    states: dict[str, AnimationState]
    transitions: list[AnimationTransition] = field(default_factory=list)
    state: Name = ""  # at first, the first of `states`
    entered: Name = ""  # written by the engine: the state that is playing


@functools.lru_cache(1024)
def _tests(when: str) -> list[tuple[bool, str, Callable[[Any, Any], Any] | None, float | str]]:
    """For each: whether it is negated, the field, and any comparison with its value."""
    tests: list[tuple[bool, str, Callable[[Any, Any], Any] | None, float | str]] = []
    for words in re.split(r"\s+and\s+", when.strip()):
        found = _TEST.fullmatch(words)
        text = (found and found[4]) or "0"
        is_name = re.fullmatch(r"""(["'])[^"']*\1""", text) and found and found[3] in ("==", "!=")
        if not found or not (is_name or re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", text)):
            example = 'write tests such as "Hero.pace > 0.5 and not Character.grounded"; for "or", use two transitions'
            raise EngineError(f"the condition {when!r} cannot be read: {example}")
        tests.append((bool(found[1]), found[2], _COMPARE.get(found[3]), text[1:-1] if is_name else float(text)))
    return tests


def _value(world: World, entity: int, path: str) -> Any:
    if not re.fullmatch(_FIELD, path):
        raise EngineError(f'{path!r} is not a component and a field, as in "Hero.pace"')
    type_name, name, *index = re.findall(r"\w+", path)
    types = {cls.__name__: cls for cls in world.types_of(entity)}
    if type_name not in types:
        raise EngineError(f"{path}: entity {entity} has no {type_name}; {suggest(type_name, types)}")
    if name not in kinds(types[type_name]):
        raise EngineError(f"{path}: there is no such field; {suggest(name, kinds(types[type_name]))}")
    value = getattr(world.get(entity, types[type_name]), name)
    if index and not (isinstance(value, np.ndarray) and int(index[0]) < len(value)):
        raise EngineError(f"{path}: {name} has no part {index[0]}")
    return value[int(index[0])] if index else math3d.length(value) if isinstance(value, np.ndarray) else value


class AnimationStateSystem(System, phase="animation", needs=(AnimationStates,)):
    """Runs each `AnimationStates`."""

    def process(self, dt: float) -> None:
        world = self.world
        for entity, machine in world.each(AnimationStates):
            if world.has(entity, Animator):
                self._run(machine, world.get(entity, Animator), entity)
            elif not world.has(entity, AnimationLayer):
                raise EngineError(f"entity {entity} has AnimationStates, which needs an Animator or a layer beside it")
            elif world.alive(model := (layer := world.get(entity, AnimationLayer)).model or entity):
                self._run(machine, layer, model)

    def _run(self, machine: AnimationStates, player: Player, model: int) -> None:
        name = machine.state or next(iter(machine.states), "")
        if name != machine.entered:
            for known in (name, *(end for one in machine.transitions for end in (one.source, one.to) if end != "*")):
                if known not in machine.states:
                    raise EngineError(f"unknown animation state {known!r}: {suggest(known, machine.states)}")
            if not machine.entered:
                self._check_clips(machine, model)
        else:
            for one in machine.transitions:
                leaves = one.source == name or (one.source == "*" and one.to != name)
                if leaves and self._holds(one.when, player, model):
                    name, player.fade, machine.entered = one.to, one.fade, ""
                    break
        state = machine.states[name]
        if name != machine.entered:
            player.play(state.clip, loop=state.loop, speed=state.speed, restart=bool(player.playing) and not state.loop)
            machine.state = machine.entered = name
        if state.blend:
            player.blend = _value(self.world, model, state.blend)
        if state.blend_y:
            player.blend_y = _value(self.world, model, state.blend_y)

    def _check_clips(self, machine: AnimationStates, model: int) -> None:
        """At the start, and not when a state is first entered."""
        poser = poser_of(self.world)
        for skeleton, rows in poser.skeletons(self.world, np.array([row_of(model)])):
            motions = poser.motions(self.world, skeleton, rows[:0])
            for name, state in machine.states.items():
                with naming(f"entity {model}: the animation state {name!r}"), self.world.assets:
                    if code(state.clip) not in motions.table.codes:
                        motions.learn(code(state.clip))

    def _holds(self, when: str, player: Player, model: int) -> bool:
        for negated, path, compare, other in _tests(when):
            value = player.finished if path == "finished" else _value(self.world, model, path)
            if bool(compare(value, other) if compare else value) == negated:
                return False
        return True
