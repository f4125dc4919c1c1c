"""Writes the steps by which a system's inputs are found before each run: constants, globals, resources and the like.

The machine code holds none of them. Whatever it does assume of them, such as a type, is a step that checks it.
"""

import enum
import operator
import sys
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from engine.ecs import fields
from engine.ecs.compiled import lookups
from engine.ecs.compiled.naming import is_literal
from engine.ecs.compiled.plan import Step
from engine.ecs.compiler.emitter import Emitter
from engine.ecs.compiler.regions import Regions
from engine.ecs.compiler.values import WORD
from engine.ecs.entities import Entities
from engine.ecs.events import EventQueue
from engine.ecs.processor import System
from engine.ecs.queries import KeptQuery
from engine.ecs.runtime import layout, loading
from engine.ecs.store import Columns, Store
from engine.kernel.marks import mark_of

MISSING: Any = object()  # the sample of a register whose step has failed
MOST_OPERANDS = loading.WIDTH - 2
# By the class of their owner, the attributes that change only when a world's stamp does.
_LASTING: dict[type, tuple[str, ...]] = {
    Entities: (
        "_store_of", "_store", "ids", "_ids_address", "_last_ids_address", "max_entities", "_names", "_name_of",
        "_queries", "_query", "_resources", "_events", "_clock_address", "_free", "_rng",
    ),
    Store: ("type", "addresses", "header_address", "windows", "columns", "has", "kinds", "_window_type"),
    KeptQuery: ("words",),
    EventQueue: ("address",),
    System: ("arguments", "_events"),
    np.random.Generator: ("bit_generator",),
    np.random.BitGenerator: ("ctypes",),
    tuple: ("state_address",),
}  # fmt: skip
_FINDERS: dict[int, Callable[..., Any]] = {
    loading.ATTRIBUTE: getattr,
    loading.ITEM: operator.getitem,
    loading.CALL: operator.call,
    loading.ITEM_OR_NONE: dict.get,
    loading.DATA: lambda array: array.ctypes.data,
    loading.CACHED: lambda table, key, make: table[key] if key in table else make(key),
}
_NEVER_LAST = (loading.CALL, loading.ROWS, loading.ENTITIES)
_READ_ONE_VALUE = (len, tuple, fields.code, fields.rgba)  # functions that read nothing but their one argument


class Life(enum.IntEnum):
    """For how long what a step has found holds. The first two are *settled*, and are followed first."""

    CONSTANT = 0  # it starts from globals alone
    GIVEN = 1  # or from given arguments too
    RUN = 2  # it is found for each
    LASTING = 3  # while the world's stamp is the same; these are followed before all others


class Inputs:
    """An object is named by the number of its register. `samples` has what each holds at the time of compiling."""

    def __init__(self, emitter: Emitter, system: Any) -> None:
        self.emitter = emitter
        self.system = system
        self.samples: list[Any] = [system.world, system]
        self.constants: dict[int, Any] = {}
        self.steps: dict[Life, list[Step]] = {life: [] for life in Life}
        self.given: list[int] = []  # the registers of the given arguments
        self._lives = {loading.WORLD: Life.LASTING, loading.SYSTEM: Life.LASTING}  # by register, but for constants
        self.in_memo: list[int] = []  # each slot that lasts and that the code reads, or for a register its `~`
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

    def lasting_call(self, function: Any) -> int:
        """Of one that takes the world, and gives something that the world holds for good."""
        return self._find(loading.CALL, self.constant(function), loading.WORLD, lasts=True)

    def query(self, what: int, key: Any) -> int:
        """The `ROWS` or the `ENTITIES` that fit it."""
        find = self.system.world.rows if what == loading.ROWS else self.system.world.entities
        words = self._find(loading.DATA, self.attribute(self.cached("_queries", key, "_query"), "words"))
        return self._find(what, words, finder=lambda _: find(*key[0], without=key[1]))

    def cached(self, table: str, key: Any, method: str) -> int:
        """From one of the world's dicts, or else from its method."""
        world = loading.WORLD
        return self._find(
            loading.CACHED, self.attribute(world, table), self.constant(key), self.attribute(world, method)
        )

    def given_argument(self, name: str) -> int:
        register = self._find(
            loading.ITEM, self.attribute(loading.SYSTEM, "arguments"), self.constant(name), lasts=True
        )
        if register not in self.given:
            self.given.append(register)
        return register

    def remembered(self, passing: list[Step]) -> list[int]:
        """The registers that lasting steps fill for these other steps."""
        read = set(self.given).union(*(step[2:] for step in passing))
        return [register for register in self._finders if self._lives[register] is Life.LASTING and register in read]

    def _find(self, what: int, *operands: int, lasts: bool = False, finder: Any = None) -> int:
        def make() -> int:
            given = [self.samples[operand] for operand in operands]
            try:
                sample = MISSING if any(one is MISSING for one in given) else (finder or _FINDERS[what])(*given)
            except Exception:  # which is no error yet: no entity may reach it
                sample = MISSING
            self.samples.append(sample)
            register = len(self.samples) - 1
            is_lasting = lasts or self._lasts(what, *operands)
            self._lives[register] = Life.LASTING if is_lasting else self._life_of_finder(what, sample, *operands)
            self._finders[register] = what, register, *operands
            self.steps[self._lives[register]].append(self._finders[register])
            return register

        return self._used(self.once((what, *operands), make))

    def _used(self, register: int) -> int:
        if register in self._finders:
            self.regions.note(self._finders[register])
        return register

    def _lasts(self, what: int, owner: int, *others: int) -> bool:
        if self._lives.get(owner) is not Life.LASTING or owner in self.given or what in _NEVER_LAST:
            return False
        changing = self.system.world._resources, self.system.arguments, self.system._events
        if any(self.samples[owner] is table for table in changing):
            return False  # these last, and their items do not
        if what != loading.ATTRIBUTE or isinstance(thing := self.samples[owner], Columns):
            return True
        return any(isinstance(thing, cls) and self.samples[others[0]] in names for cls, names in _LASTING.items())

    def _life_of_finder(self, what: int, found: Any, *operands: int) -> Life:
        function, argument = self.samples[operands[0]], self.samples[operands[-1]]
        if what == loading.CALL and function is lookups.is_handed_out:  # which an array of one's own never becomes
            return self._life_after(operands[-1])
        is_plain = type(argument) in (str, tuple, dict) and any(function is one for one in _READ_ONE_VALUE)
        is_plain = is_plain or mark_of(function) == "settled"
        if (what == loading.CALL and not is_plain) or self._changes_unseen(found):
            return Life.RUN
        return self._life_after(*operands)

    def _changes_unseen(self, thing: Any) -> bool:
        """Whether the engine changes it in every tick."""
        world = self.system.world
        return isinstance(thing, Entities) or any(thing is one for one in (world.stats, *world._resources.values()))

    def _life_after(self, *registers: int) -> Life:
        """Of a step that does not last, and reads these."""
        lives = [Life.CONSTANT]
        for register in registers:
            if register in self.given:
                lives.append(Life.RUN if self._changes_unseen(self.samples[register]) else Life.GIVEN)
            elif register not in self.constants:
                lives.append(min(self._lives[register], Life.RUN))
        return max(lives)

    def is_settled(self, register: int) -> bool:
        """Whether it is found from globals and given arguments alone."""
        return self._life_after(register) < Life.RUN

    def step(self, what: int, target: int, *operands: int) -> None:
        """One that checks or saves."""
        if what == loading.SAME and operands[0] == operands[1]:
            return
        life = Life.RUN if what >= loading.SAVE_ATTRIBUTE else self._life_after(*operands)
        is_fixed = what in (loading.SAME, loading.INSTANCE) and operands[1] in self.constants
        if is_fixed and self._lives.get(operands[0]) is Life.LASTING:
            life = Life.LASTING
        if what == loading.ARRAY and self._lives.get(operands[0]) is Life.LASTING and operands[0] not in self.given:
            life = Life.LASTING
            self.emitter.is_sociable = True  # since it is a column, through which a turn may see another's
        self.once(("step", what, target, *operands), lambda: self.steps[life].append((what, target, *operands)))
        self.regions.note((what, target, *operands))

    def check_same(self, register: int) -> None:
        self.step(loading.SAME, 0, register, self.constant(self.samples[register]))

    def check_equal(self, register: int) -> None:
        self.step(loading.EQUAL, 0, register, self.constant(self.samples[register]))

    def check_class(self, register: int) -> None:
        self.step(loading.INSTANCE, 0, register, self.constant(type(self.samples[register])))

    def slots(self, what: int, register: int, count: int = 1) -> int:
        """The first of those that a step fills from the register."""

        def make() -> int:
            life = self._life_after(register)
            if what == loading.WORD and self._lives.get(register) is Life.LASTING:
                life = Life.LASTING
            self.steps[life].append((what, self.size, register))
            self.size += count
            return self.size - count

        first = self.once(("slots", what, register), make)
        self.regions.note((what, first, register))
        return first

    def flag(self, key: Hashable) -> Any:
        """Memory for a word that is 0 at the start of each run."""

        def make() -> Any:
            self.emitter.entry.store(WORD(0), memory := self.emitter.local(WORD))
            return memory

        return self.once(("flag", key), make)

    def method(self, register: int, name: str) -> Any:
        """The address of one that is bound to the object. It is looked up only if the code gets here."""
        return self.emitter.ask("plain_attribute", self.pointer(register), self.address(name))

    def word(self, register: int, kind: Any = WORD) -> Any:
        """A whole number or an address."""
        number = self.slots(loading.WORD, register)
        is_lasting = self._lives.get(register) is Life.LASTING
        return self._from_memo(number, kind) if is_lasting else self.emitter.fixed(number, kind)

    def pointer(self, register: int) -> Any:
        """The object's address."""
        is_lasting = self._used(register) in self._finders and self._lives[register] is Life.LASTING
        return self._from_memo(~register, WORD) if is_lasting else self.emitter.fixed(~register)

    def _from_memo(self, source: int, kind: Any) -> Any:
        if source not in self.in_memo:
            self.in_memo.append(source)
        if not self.emitter.is_seldom:
            self.regions.note_memo_word(self.in_memo.index(source))
        return self.emitter.fixed(1 + self.in_memo.index(source), kind, in_memo=True)

    def address(self, value: Any) -> Any:
        """That of a constant."""
        return self.pointer(self.constant(value))
