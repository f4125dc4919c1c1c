"""Sorts a plan's steps by the *regions* of the code that need them, so that a branch not taken costs nothing.

A region is code that only some turns reach. One that needs enough steps of its own gets a bit, and begins with a guard,
which notes that it was entered and bails out if its steps have not been followed. `loading.run` then follows all of
them, and runs the entity again.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from llvmlite import ir

from engine.ecs.compiled.plan import Step
from engine.ecs.compiled.program import AGAIN
from engine.ecs.compiler.emitter import Emitter
from engine.ecs.compiler.values import NULL, WORD
from engine.ecs.runtime import layout, loading

_WORTH_A_GUARD = 6  # steps
_MOST_GUARDS = 62


@dataclass(eq=False)
class _Region:
    outer: "_Region | None" = None
    guard: Any = None  # an empty block, at its start
    first: Any = None  # the block that follows that
    steps: set[Step] = field(default_factory=set)
    memo_words: set[int] = field(default_factory=set)
    bit: int = loading.ALWAYS  # its own, or that of the nearest guarded one round it


class Regions:
    def __init__(self, emitter: Emitter) -> None:
        self._emitter = emitter
        self._present = _Region()
        self._all = [self._present]  # each after those round it

    def note(self, step: Step) -> None:
        """The code that is being written rests on it."""
        self._present.steps.add(step)

    def note_memo_word(self, number: int) -> None:
        """The code that is being written reads it."""
        self._present.memo_words.add(number)

    def memo_masks(self, count: int) -> list[int]:
        """After `finish`: for each word of the memo, the bits of the regions that read it."""
        masks = [0] * count
        for region in self._all:
            for number in region.memo_words:
                masks[number] |= region.bit
        return masks

    @contextmanager
    def scope(self) -> Iterator[None]:
        """The regions that begin within it end with it."""
        outer = self._present
        try:
            yield
        finally:
            self._present = outer

    def begin(self) -> None:
        e = self._emitter
        self._present = _Region(self._present, e.block(), e.block())
        self._all.append(self._present)
        e.builder.branch(self._present.guard)
        e.builder.position_at_end(self._present.first)

    def finish(self, steps: list[Step]) -> list[int]:
        """Write the guards. It gives, for each of these steps, the bits of the regions that need it."""
        least = _WORTH_A_GUARD
        while len(guarded := self._guarded(set(steps), least)) > _MOST_GUARDS:
            least *= 2
        for region in self._all[1:]:
            assert region.outer
            region.bit = 2 << guarded.index(region) if region in guarded else region.outer.bit
            self._write_guard(region, region.bit if region in guarded else 0)
        masks = dict.fromkeys(steps, 0)
        for region in self._all:
            for step in region.steps & masks.keys():
                masks[step] |= region.bit
        return _with_their_sources(masks)

    def _guarded(self, steps: set[Step], least: int) -> list[_Region]:
        followed = {self._all[0]: set[Step]()}  # by the time that each is entered
        for region in self._all[1:]:
            assert region.outer
            followed[region] = followed[region.outer] | (region.outer.steps & steps)
        own = {region: region.steps & steps for region in self._all}
        guarded = []
        for region in self._all[:0:-1]:
            assert region.outer
            if sum(map(_cost_of, own[region] - followed[region])) >= least:
                guarded.append(region)
            else:
                own[region.outer] |= own[region]
        return guarded

    def _write_guard(self, region: _Region, bit: int) -> None:
        if not bit:
            ir.IRBuilder(region.guard).branch(region.first)
            return
        e, b = self._emitter, self._emitter.builder
        b.position_at_end(region.guard)
        b.store(b.or_(e.read(layout.ENTERED), WORD(bit)), e.slot(layout.ENTERED))
        e.bail_if(b.icmp_signed("==", b.and_(e.read(layout.LOADED), WORD(bit)), NULL), lesson=AGAIN)
        b.branch(region.first)


def _cost_of(step: Step) -> int:
    """A call of Python is worth a guard by itself."""
    return _WORTH_A_GUARD if step[0] == loading.CALL else 1


def _with_their_sources(masks: dict[Step, int]) -> list[int]:
    """A step that fills a register is followed if any that reads it is. An array is checked whenever it is found."""
    finders = {step[1]: step for step in masks if step[0] <= loading.CACHED}
    for step in reversed(masks):
        for register in step[2:]:
            if register in finders:
                masks[finders[register]] |= masks[step]
    for step in masks:
        if step[0] == loading.ARRAY:
            masks[step] = masks[finders[step[2]]] if step[2] in finders else loading.ALWAYS
    return list(masks.values())
