"""Writes the steps by which a system's inputs are found before each run: constants, globals, resources and the like.

The machine code holds none of them. Whatever it does assume of them, such as a type, is a step that checks it.
"""

import operator
import sys
from collections.abc import Callable, Hashable
from typing import Any

from engine.ecs.compiled.naming import is_literal
from engine.ecs.compiled.plan import Step
from engine.ecs.compiler.emitter import Emitter
from engine.ecs.compiler.regions import Regions
from engine.ecs.compiler.values import POINTER, WORD
from engine.ecs.runtime import layout, loading

MISSING: Any = object()  # the sample of a register whose step has failed
MOST_OPERANDS = loading.WIDTH - 2
# The attributes of a world and of its stores that change only when its stamp does.
_LASTING = (
    "_store_of", "_store", "_ids_address", "_last_ids_address", "max_entities", "type", "addresses", "header_address",
    "windows", "columns", "has", "kinds", "_window_type", "_touch", "_names", "_name_of", "_fresh", "_rows_for",
    "_resources", "_events",
)  # fmt: skip
_FINDERS: dict[int, Callable[..., Any]] = {
    loading.ATTRIBUTE: getattr,
    loading.ITEM: operator.getitem,
    loading.CALL: operator.call,
    loading.ITEM_OR_NONE: dict.get,
    loading.CACHED: lambda table, key, make: table[key] if key in table else make(key),
}


class Inputs:
    """An object is named by the number of its register. `samples` has what each holds at the time of compiling."""

    def __init__(self, emitter: Emitter, system: Any) -> None:
        self.emitter = emitter
        self.system = system
        self.samples: list[Any] = [system.world, system]
        self.constants: dict[int, Any] = {}
        self.lasting_steps: list[Step] = []  # which need not be followed again while the world's stamp is the same
        self.steps: list[Step] = []
        self._lasting = {loading.WORLD}  # registers
        self.folded: dict[tuple[str, str], Any] = {}  # the engine's constants that the code holds, by module and name
        self.size = layout.FIRST_INPUT
        self.regions = Regions(emitter)
        self._made: dict[Hashable, Any] = {}
        self._finders: dict[int, Step] = {}  # by the register that each fills

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def constant(self, value: Any) -> int:
        """Name a class or a function here if the code rests on how it is defined, even if it needs no address."""

        def make() -> int:
            self.constants[len(self.samples)] = sys.intern(value) if type(value) is str else value
            self.samples.append(value)
            return len(self.samples) - 1

        return self.once(repr(value) if is_literal(value) else id(value), make)

    def attribute(self, owner: int, *names: str) -> int:
        for name in names:
            owner = self._find(loading.ATTRIBUTE, owner, self.constant(name))
        return owner

    def item(self, owner: int, key: Any) -> int:
        return self._find(loading.ITEM, owner, self.constant(key))

    def item_or_none(self, table: int, key: Any) -> int:
        return self._find(loading.ITEM_OR_NONE, table, self.constant(key))

    def call(self, function: int, *arguments: int) -> int:
        return self._find(loading.CALL, function, *arguments)

    def cached(self, table: str, key: Any, method: str) -> int:
        """From one of the world's dicts, or else from its method."""
        world = loading.WORLD
        return self._find(
            loading.CACHED, self.attribute(world, table), self.constant(key), self.attribute(world, method)
        )

    def _find(self, what: int, *operands: int) -> int:
        def make() -> int:
            given = [self.samples[operand] for operand in operands]
            try:
                sample = MISSING if any(one is MISSING for one in given) else _FINDERS[what](*given)
            except Exception:  # which is no error yet: no entity may reach it
                sample = MISSING
            self.samples.append(sample)
            if self._lasts(what, *operands):
                self._lasting.add(len(self.samples) - 1)
            register = len(self.samples) - 1
            self._finders[register] = what, register, *operands
            self._list_for(register).append(self._finders[register])
            return register

        return self._used(self.once((what, *operands), make))

    def _used(self, register: int) -> int:
        if register in self._finders:
            self.regions.note(self._finders[register])
        return register

    def _lasts(self, what: int, owner: int, *others: int) -> bool:
        if owner not in self._lasting or what == loading.CALL:
            return False
        if self.samples[owner] is self.system.world._fresh or self.samples[owner] is self.system.world._resources:
            return False  # the dicts last, and their items do not
        return what != loading.ATTRIBUTE or self.samples[others[0]] in _LASTING

    def _list_for(self, register: int) -> list[Step]:
        return self.lasting_steps if register in self._lasting and register != loading.WORLD else self.steps

    def step(self, *words: int) -> None:
        """One that checks or saves."""
        is_lasting = words[0] in (loading.SAME, loading.INSTANCE) and words[3] in self.constants
        self.once(("step", *words), lambda: (self._list_for(words[2]) if is_lasting else self.steps).append(words))
        self.regions.note(words)

    def check_same(self, register: int) -> None:
        self.step(loading.SAME, 0, register, self.constant(self.samples[register]))

    def check_equal(self, register: int) -> None:
        self.step(loading.EQUAL, 0, register, self.constant(self.samples[register]))

    def check_class(self, register: int) -> None:
        self.step(loading.INSTANCE, 0, register, self.constant(type(self.samples[register])))

    def slots(self, what: int, register: int, count: int = 1) -> int:
        """The first of those that a step fills from the register."""

        def make() -> int:
            (self._list_for(register) if what == loading.WORD else self.steps).append((what, self.size, register))
            self.size += count
            return self.size - count

        first = self.once(("slots", what, register), make)
        self.regions.note((what, first, register))
        return first

    def flag(self, key: Hashable) -> int:
        """A slot that is 0 at the start of each run."""
        return self.slots(loading.CLEAR, self.once(("flag", key), lambda: self.constant(f"flag {self.size}")))

    def word(self, register: int, kind: Any = WORD) -> Any:
        """A whole number or an address."""
        return self.emitter.fixed(self.slots(loading.WORD, register), kind)

    def pointer(self, register: int) -> Any:
        """The object's address."""
        entry = self.emitter.entry

        def read() -> Any:
            registers = self.emitter.fixed(layout.REGISTERS, POINTER)
            return entry.load(entry.gep(registers, [WORD(register)], source_etype=WORD), typ=WORD)

        return self.once(("pointer", self._used(register)), read)

    def address(self, value: Any) -> Any:
        """That of a constant."""
        return self.pointer(self.constant(value))
