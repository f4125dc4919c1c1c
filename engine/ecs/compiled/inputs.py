"""What a system reads besides its components: constants, globals, resources and the like.

They are read afresh into slots before each run of the loop, so the machine code holds none of them. Whatever it does
assume of them, such as a type or a length, is checked at the same time.
"""

import enum
import operator
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from engine.ecs.compiled.arrays import Arrays
from engine.ecs.compiled.emitter import FIRST_INPUT
from engine.ecs.compiled.values import (
    BIT,
    BOOL,
    BYTE,
    DOUBLE,
    EXACT,
    FLAG,
    FLOAT,
    INT,
    INT_ENUM,
    NONE,
    POINTER,
    UNKNOWN,
    UNREADABLE,
    WORD,
    Component,
    Getter,
    Items,
    Number,
    Outside,
    Table,
    Text,
    Unsupported,
    Value,
    kind_of,
)  # fmt: skip
from engine.ecs.fields import code
from engine.ecs.views import is_live

SHORT = 4  # an array of up to this many numbers is a vector
_LONGEST_TUPLE = 16
_FIXED = (FunctionType, BuiltinFunctionType, ModuleType, type, np.ufunc, type(np.clip))  # told apart by identity
_NUMPYS = 256  # in the slot of a number's kind, says that it is one of numpy's scalars
_MAKERS: dict[int, Callable[[float], object]] = {
    FLOAT: float, INT: int, BOOL: bool, NONE: lambda _: None,
    FLOAT + _NUMPYS: np.float64, INT + _NUMPYS: np.int64, BOOL + _NUMPYS: np.bool_,
}  # fmt: skip
_DTYPES = [np.dtype(name) for name in ("f8", "f4", "i8", "i4", "i2", "i1", "u4", "u2", "u1", "?")]
MISSING: Any = object()


class Slots(NamedTuple):
    """One array, seen as integers and as floats, and the objects whose addresses are in it."""

    words: Any
    floats: Any
    held: dict[int, object]


Loader = Callable[[Any, Slots], bool]  # False if the machine code does not fit what is there now
Saver = Callable[[Any, Slots], None]


@dataclass
class Findings:
    """What an earlier try at compiling a function has shown, which the next must allow for from its first line."""

    has_narrow: bool = False  # it reads an array of a narrow type
    shared: set[int] = field(default_factory=set)  # the id() of each object that it changes and reaches in two ways
    changes: set[object] = field(default_factory=set)  # what it writes to: "lists", "anything", and objects by id()


def _getter(owner: Outside) -> Getter:
    return owner.get or (lambda _: owner.sample)


def identity(owner: Outside) -> Hashable:
    """Two ways to an object are two things, even if they led to the same one when the function was compiled."""
    return owner if owner.get else id(owner.sample)


def attempt(get: Getter, system: Any) -> Any:
    """A read that fails is no error yet: no entity may reach it."""
    try:
        return get(system)
    except Exception:
        return MISSING


class Inputs:
    def __init__(self, arrays: Arrays, system: Any, findings: Findings) -> None:
        self.arrays = arrays
        self.scalars = arrays.scalars
        self.emitter = arrays.emitter
        self.system = system
        self.findings = findings
        self._relied_on: set[object] = set()  # what answers that were worked out before the loop depend on
        self._changes: set[object] = set()
        self._owners: dict[Hashable, dict[Hashable, Outside]] = {}  # by the name of a number that is read from them
        self._written: set[Hashable] = set()  # those of the names that are written to
        self._first_ways: dict[int, Outside] = {}  # to each of `findings.shared`
        self.loaders: list[Loader] = []
        self.savers: list[Saver] = []
        self.spelt: dict[str, None] = {}  # the strings that the function has spelt out so far
        self.size = FIRST_INPUT
        self._made: dict[Hashable, Any] = {}

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def reserve(self, count: int) -> int:
        self.size += count
        return self.size - count

    def guard(self, get: Getter, holds: Callable[[Any], bool]) -> None:
        self.loaders.append(lambda system, _: holds(attempt(get, system)))

    def may_rely_on(self, *things: object) -> bool:
        """Whether an answer can be worked out before the loop, if it depends on these among `Findings.changes`."""
        self._relied_on.update(things)
        return self.findings.changes.isdisjoint(things)

    def note_use(self, owner: Outside, name: Hashable, *, written: bool) -> None:
        """The machine code keeps its own copy of this part of the object while it runs."""
        self._owners.setdefault(name, {})[identity(owner)] = owner
        if written:
            self._written.add(name)

    def finish(self) -> bool:
        """Add the last checks. It is False if the function must be compiled again, with what is now in `findings`."""
        findings, good = self.findings, True
        if self.arrays.writes_tables:
            self._changes.add("anything")
        if (self._changes & self._relied_on) - findings.changes:
            findings.changes |= self._changes
            good = False
        if self.arrays.reads_narrow and not findings.has_narrow:
            findings.has_narrow, good = True, False
        for name, by_identity in self._owners.items():
            if name in self._written and len(owners := list(by_identity.values())) > 1:
                ids = [id(owner.sample) for owner in owners]
                if twice := {one for one in ids if ids.count(one) > 1} - findings.shared:
                    findings.shared |= twice
                    good = False
                self._guard_apart(list(map(_getter, owners)))
        return good

    def _guard_apart(self, getters: list[Getter]) -> None:
        def are_apart(system: Any, _: Slots) -> bool:
            objects = [attempt(get, system) for get in getters]
            return len(set(map(id, objects))) == len(objects)

        self.loaders.append(are_apart)

    def _outside(self, sample: Any, get: Getter) -> Outside:
        if id(sample) not in self.findings.shared:
            return Outside(sample, get)
        first = self._first_ways.setdefault(id(sample), Outside(sample, get))
        if first.get is not get:
            self.loaders.append(lambda system, _: attempt(get, system) is attempt(_getter(first), system))
        return first

    def word(self, key: Hashable, get: Getter, kind: Any = WORD) -> Any:
        """An integer or an address."""

        def make() -> int:
            def load(system: Any, slots: Slots) -> bool:
                slots.words[slot] = get(system)
                return True

            slot = self.reserve(1)
            self.loaders.append(load)
            return slot

        return self.emitter.fixed(self.once(key, make), kind)

    def value(self, key: Hashable, get: Getter) -> Value:
        """Whatever `get` gives. Reads with one key are of one thing."""
        sample = self.once(("sample", key), lambda: attempt(get, self.system))
        if sample is MISSING or kind_of(sample) is not None:
            slot = self._number_slot(key, get)
            b, kind = self.emitter.builder, self.emitter.read(slot + 1)
            numpy = b.trunc(b.udiv(kind, WORD(_NUMPYS)), BIT)
            number = Number(self.emitter.read(slot, DOUBLE), b.trunc(kind, BYTE), UNKNOWN, numpy)
            self.emitter.bail_if(self.emitter.is_equal(number.kind, UNREADABLE))
            return number
        cls = type(sample)
        if isinstance(sample, _FIXED) or hasattr(sample, "py_func"):
            bytecode = getattr(sample, "__code__", None)  # which live code swaps

            def same(now: Any) -> bool:
                return now is sample and (bytecode is None or now.__code__ is bytecode)

            self.once(key, lambda: self.guard(get, same))
            return Outside(sample)
        if cls is np.ndarray and sample.ndim and sample.dtype in _DTYPES:
            return self.arrays.settled(self._table(key, get, sample))
        if hasattr(cls, "_declared_type"):
            return self._window(key, get, sample)
        self.once(key, lambda: self.guard(get, lambda now: type(now) is cls))
        if isinstance(sample, str) and not isinstance(sample, enum.Enum):
            return Text(self.word(("text", key), lambda system: code(get(system))), get=get)
        outside = self.once(("outside", key), lambda: self._outside(sample, get))
        if cls is tuple and len(sample) <= _LONGEST_TUPLE:
            return Items([self.child(outside, n, operator.getitem) for n in range(self.length(outside))])
        return outside

    def child(self, owner: Outside, name: Any, read: Callable[[Any, Any], Any] = getattr) -> Value:
        """An attribute, or with another `read` an item."""
        get = _getter(owner)
        self.note_use(owner, (read, name), written=False)
        return self.value((identity(owner), read, name), lambda system: read(get(system), name))

    def length(self, owner: Outside) -> int:
        """The code will be for this many items only."""
        count = len(owner.sample)
        if owner.get:
            self.once(("length", owner), lambda: self.guard(owner.get or len, lambda now: len(now) == count))
        return count

    def set_child(self, owner: Outside, name: Any, value: Value, is_item: bool) -> None:
        """Only a number in place of a number. It is written to the object when the loop stops."""
        read, write = (operator.getitem, operator.setitem) if is_item else (getattr, setattr)
        get, key = _getter(owner), (identity(owner), read, name)
        if not isinstance(value, Number) or not isinstance(self.child(owner, name, read), Number):
            raise Unsupported
        slot = self._number_slot(key, get)

        def save(system: Any, slots: Slots) -> None:
            if slots.words[slot + 2]:
                write(get(system), name, _MAKERS[slots.words[slot + 1]](slots.floats[slot]))

        self.once(("saver", key), lambda: self.savers.append(save))
        self.note_use(owner, (read, name), written=True)
        self._changes |= {"anything", id(owner.sample), *(["lists"] if isinstance(owner.sample, list) else [])}
        e, b = self.emitter, self.emitter.builder
        e.bail_if(e.either(e.is_equal(value.kind, INT_ENUM), e.is_equal(value.kind, FLAG)))
        e.bail_if(b.fcmp_unordered("uno", value.value, value.value))
        self.scalars.wide(value)
        kind = b.add(b.zext(value.kind, WORD), e.select(value.numpy, WORD(_NUMPYS), WORD(0)))
        for n, part in enumerate([value.value, kind, WORD(1)]):
            self.emitter.store(part, self.emitter.slot(slot + n))

    def _number_slot(self, key: Hashable, get: Getter) -> int:
        """Three: its value, its kind, and whether it has been written to."""

        def make() -> int:
            def load(system: Any, slots: Slots) -> bool:
                value = attempt(get, system)
                kind = FLOAT if type(value) is float else UNREADABLE if value is MISSING else kind_of(value)
                if kind is None:
                    return False
                if kind in (INT, INT_ENUM, FLAG) and not -EXACT < value < EXACT:
                    kind = UNREADABLE
                slots.floats[slot] = 0.0 if kind >= NONE else float(value)
                slots.words[slot + 1] = kind + _NUMPYS if isinstance(value, np.generic) else kind
                slots.words[slot + 2] = 0
                return True

            slot = self.reserve(3)
            self.loaders.append(load)
            return slot

        return self.once(key, make)

    def _table(self, key: Hashable, get: Getter, sample: Any) -> Table:
        def traits(array: Any) -> tuple[Any, ...]:
            short = 0 < array.shape[-1] <= SHORT and array.strides[-1] == array.itemsize
            varies = array.ndim == 1 and array.dtype != np.float64  # such as a list of entities
            return array.ndim, array.dtype, array.flags.writeable, array.shape[-1] if short and not varies else None

        ndim, *expected = wanted = traits(sample)

        def make() -> int:
            def load(system: Any, slots: Slots) -> bool:
                array = attempt(get, system)
                if type(array) is not np.ndarray or not array.ndim or traits(array) != wanted:
                    return False
                if slots.held.get(slot) is not array or array.base is not slots.held.get(-slot):
                    slots.held[slot], slots.held[-slot], slots.words[slot] = array, array.base, array.ctypes.data
                if is_live(array) and system.world._guard.views.is_out(array):
                    slots.held[slot], slots.words[slot] = None, 0  # an assignment may yet detach it, so it is Python's
                for n, number in enumerate(array.shape + array.strides, slot + 1):
                    slots.words[n] = number
                return True

            slot = self.reserve(1 + 2 * ndim)
            self.loaders.append(load)
            return slot

        slot = self.once(key, make)
        self.emitter.bail_if(self.emitter.builder.icmp_signed("==", self.emitter.fixed(slot), WORD(0)))
        words = [self.emitter.read(slot + 1 + n) for n in range(2 * ndim)]
        return Table(self.emitter.read(slot, POINTER), words[:ndim], words[ndim:], *expected)

    def _window(self, key: Hashable, get: Getter, sample: Any) -> Component:
        """A component that the maker has kept hold of, which the loop may well change by another way."""
        cls = sample._declared_type

        def row(system: Any) -> int:
            window, store = attempt(get, system), system.world._store(cls)
            return store.row_of_window(window) if type(window) is store._window_type else -1

        found = self.word(key, row)
        self.emitter.bail_if(
            self.emitter.builder.icmp_signed("<", found, WORD(0)), f"the {cls.__name__} is not in this world"
        )
        return Component(cls, found)
