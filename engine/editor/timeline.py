"""A run that can be put at any of its ticks, since it is its inputs, its edits, and now and then its whole state."""

import copy
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import zstandard

from engine.ecs import World
from engine.input import advance

_SPACING = 15  # ticks between the states that are kept, at first
_MOST_BYTES = 128 << 20  # of those; then every second one goes


@dataclass(frozen=True)
class Field:
    """Of one entity's component. That goes by name, since its class may be edited meanwhile."""

    entity: int
    component: str
    name: str

    def holder(self, world: World) -> Any:
        types = world.types_of(self.entity) if world.alive(self.entity) else ()
        return next((world.get(self.entity, cls) for cls in types if cls.__name__ == self.component), None)

    def read(self, world: World) -> Any:
        """None if it is not there."""
        value = getattr(self.holder(world), self.name, None)
        return value.tolist() if isinstance(value, np.ndarray) else copy.deepcopy(value)


class Timeline:
    def __init__(self, world: World, actions: Collection[str], tape: list[dict[str, float]] | None = None) -> None:
        self.world = world
        self.tape = tape or []  # each tick's actions
        self.edits: dict[int, dict[Field, Any]] = {}  # made after so many ticks
        self.tick = 0  # how many of the tape's the world has run
        self.exact_from = 0  # the ticks before this one were run by code that has since been changed
        self._actions = actions
        self._spacing = _SPACING
        self._states: dict[int, bytes] = {}  # each before its tick's edits
        self._is_torn = False  # by an error in the middle of a tick
        self._arrive()

    @property
    def size(self) -> int:
        """Of the states that are kept, in bytes."""
        return sum(map(len, self._states.values()))

    def play(self, actions: Mapping[str, float]) -> None:
        """Run a new tick. Whatever had come after this one is dropped."""
        if self.tick < len(self.tape):
            del self.tape[self.tick :]
            self.edits = {tick: edits for tick, edits in self.edits.items() if tick <= self.tick}
            self.forget_after(self.tick)
        self.tape.append({name: float(value) for name, value in actions.items() if value > 0})
        self.step()

    def step(self, each_system: Callable[[], None] | None = None) -> None:
        """Run the tape's next tick. If a system fails, the world is put back to before it."""
        try:
            advance(self.world, self.tape[self.tick], self._actions, step=each_system)
        except Exception:
            if not self._is_torn:
                self._is_torn = True
                self.seek(self.tick)
            raise
        self.tick += 1
        self._arrive()

    def _arrive(self) -> None:
        if self.tick % self._spacing == 0 and self.tick not in self._states:
            self._states[self.tick] = zstandard.compress(self.world.snapshot(), 1)
            if len(self._states) > 2 and self.size > _MOST_BYTES:
                self._spacing *= 2
                kept = [tick for tick in self._states if tick % self._spacing == 0 or tick == self.exact_from]
                self._states = {tick: self._states[tick] for tick in kept}
        self._apply_edits()

    def _apply_edits(self) -> None:
        for field, value in self.edits.get(self.tick, {}).items():
            if (holder := field.holder(self.world)) is not None:
                setattr(holder, field.name, copy.deepcopy(value))

    def seek(self, tick: int) -> None:
        tick = min(max(tick, 0), len(self.tape))
        kept = max(one for one in self._states if one <= tick)
        if tick < self.exact_from:  # so the new code runs from further back
            self.exact_from = kept
            self.forget_after(kept)
        if self._is_torn or not kept <= self.tick <= tick:
            self.world.restore(zstandard.decompress(self._states[kept]))
            self.tick = kept
            self._apply_edits()
        while self.tick < tick:
            self.step()
        self._is_torn = False

    def forget_after(self, tick: int) -> None:
        """What follows it will be simulated again."""
        self._states = {one: state for one, state in self._states.items() if one <= tick}

    def code_changed(self) -> None:
        """The present stays as it is, and what follows will be simulated again."""
        self.exact_from = self.tick
        self.forget_after(self.tick)
        self._states[self.tick] = zstandard.compress(self.world.snapshot(), 1)

    def edit(self, field: Field, value: Any) -> None:
        setattr(field.holder(self.world), field.name, copy.deepcopy(value))
        self.edits.setdefault(self.tick, {})[field] = value
        self.forget_after(self.tick)

    def history(self, fields: Collection[Field], start: int, stop: int) -> dict[Field, list[Any]]:
        """Their values at each tick from `start` to `stop`, or as far as the run goes."""
        present, values = self.tick, {field: list[Any]() for field in fields}
        try:
            for tick in range(max(start, self.exact_from), min(stop, len(self.tape)) + 1):
                if tick == self.tick + 1:
                    self.step()
                else:
                    self.seek(tick)
                for field, seen in values.items():
                    seen.append(field.read(self.world))
        finally:
            self.seek(present)
        return values

    def writers(self, field: Field) -> list[tuple[str, Any]]:
        """Each system that changed the field in the last tick, and the value that it left."""
        if self.tick == self.exact_from:
            return []
        self.seek(self.tick - 1)
        found, running = [("", field.read(self.world))], "a script"

        def hand_over(to: str) -> None:
            nonlocal running
            if (value := field.read(self.world)) != found[-1][1]:
                found.append((running, value))
            running = to

        def one_by_one() -> None:
            self.world.step(before_each=hand_over)
            hand_over("your edit")

        self.step(one_by_one)
        hand_over("")
        return found[1:]
