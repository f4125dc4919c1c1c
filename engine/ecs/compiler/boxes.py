"""Between the machine code's own values and Python's objects: boxing, unboxing, and calls of what has no effects."""

import contextlib
import dataclasses
import enum
import functools
import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, Literal

import numpy as np

from engine.ecs import fields
from engine.ecs.compiled import lookups, randomness
from engine.ecs.compiler import examples
from engine.ecs.compiler.arrays import Arrays, is_plain_array, traits_code
from engine.ecs.compiler.examples import AnyVector, Window
from engine.ecs.compiler.findings import FLOATS, PINNED
from engine.ecs.compiler.inputs import MISSING
from engine.ecs.compiler.instructions import known
from engine.ecs.compiler.scalars import is_number
from engine.ecs.compiler.values import (
    DOUBLE,
    IS_NONE,
    NARROW_TYPES,
    NULL,
    UNKNOWN,
    WORD,
    Choice,
    Component,
    Instance,
    Items,
    Maybe,
    Number,
    Object,
    Outside,
    Series,
    Table,
    Text,
    Unsupported,
    Value,
    Vector,
    all_within,
    constant_of,
    describe,
    kind_of,
)  # fmt: skip
from engine.ecs.runtime import layout, loading
from engine.ecs.runtime.layout import BOOL, FLAG, FLOAT, INT_ENUM, NONE
from engine.kernel import layouts
from engine.kernel.kernels import Kernel

# What becomes of a box. It is only read; or it is kept, with a copy in place of any view, as an event is; or kept with
# a copy in place of any component's vector, as a resource is; or kept as it is.
Keep = Literal["no", "copy", "detach", "yes"]
_IN_PART = -1  # in place of the array that a vector is kept as
Keywords = Mapping[str, Value]
_LONGEST_TUPLE = 16
CACHED_FUNCTION = type(functools.cache(abs))
# These are told apart by identity.
_FIXED = (FunctionType, BuiltinFunctionType, ModuleType, type, np.ufunc, type(np.clip), CACHED_FUNCTION)
_INERT = (str, bytes, enum.Enum, type, slice, np.ndarray, np.dtype, frozenset, range, int, type(...))


def is_fixed(thing: Any) -> bool:
    owner = getattr(thing, "__self__", None) if callable(thing) else None
    return isinstance(thing, _FIXED) or hasattr(thing, "py_func") or randomness.is_shared_generator(owner)


class Boxes:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.scalars = arrays.scalars
        self.inputs = arrays.scalars.inputs
        self.emitter = arrays.emitter
        self.builder = arrays.builder
        self.emitter.box = self.object
        self.is_opaque = False  # whether Python is handed objects, through which it may read any of the inputs
        self.escapes: list[tuple[int, bool]] = []  # of vectors: after how many changes, and whether in a loop
        self.before_passing: Callable[[Value], None] = lambda value: None
        self._lent: list[Any] = []  # copies that Python may read but not keep

    def store_register(self, cls: type) -> int:
        """The code is for worlds whose stores have the same definition of the class."""
        register = self.inputs.cached("_store_of", cls, "_store")
        if self.inputs.samples[register] is MISSING:
            raise Unsupported
        self.inputs.check_same(self.inputs.attribute(register, "type"))
        return register

    # From Python's objects.

    def input(self, register: int, hint: Any = None) -> Value:
        """What the register holds."""
        inputs, sample = self.inputs, self.inputs.samples[register]
        if type(sample) is float and inputs.is_settled(register) and FLOATS not in self.emitter.findings.lessons:
            return self.scalars.float_in_slots(register)
        if sample is MISSING or kind_of(sample) is not None:
            return self.scalars.in_slots(register)
        if is_fixed(sample):
            is_bound = isinstance(sample, BuiltinFunctionType) and not isinstance(sample.__self__, ModuleType | None)
            (inputs.check_equal if is_bound else inputs.check_same)(register)  # as `dict.fromkeys` is new each time
            return Outside(sample)
        if hasattr(sample, "_declared_type"):
            return self._kept_component(register, sample._declared_type)
        if is_plain_array(sample):
            return self._array_input(register, sample)
        inputs.check_class(register)
        if type(sample) is int:  # which has more than 64 bits
            inputs.check_equal(register)
            return Outside(sample)
        if type(sample) is str:
            return Text(inputs.word(inputs.call(inputs.constant(fields.code), register)), register=register)
        if type(sample) is tuple and len(sample) <= _LONGEST_TUPLE and "tuples" not in self.emitter.findings.lessons:
            inputs.check_equal(inputs.call(inputs.constant(len), register))
            items = [self.input(inputs.item(register, n)) for n in range(len(sample))]
            return Items(items, source=register)
        return inputs.once(("outside", register), lambda: Outside(sample, register, hint))

    def array_of_rows(self, register: int) -> Table:
        """One that the engine has made, and that needs no check."""
        table = self._table_in(register, self.inputs.samples[register])
        assert isinstance(table, Table)
        return table

    def _array_input(self, register: int, sample: Any) -> Value:
        inputs = self.inputs
        inputs.step(loading.ARRAY, traits_code(sample), register)
        if sample.ndim == 1 and sample.dtype == np.float64 and len(sample) <= examples.SHORT:
            handed_out = inputs.call(inputs.constant(lookups.is_handed_out), loading.WORLD, register)
            reason = "a component's vector is kept outside; keep the component, or a copy"
            self.emitter.bail_if(self.builder.icmp_signed("!=", inputs.word(handed_out), NULL), reason)
        return self._table_in(register, sample)

    def _table_in(self, register: int, sample: Any) -> Value:
        table = self.arrays.table_at(self.inputs.pointer(register), sample, self.emitter.peek_fixed)
        return self.arrays.settled(table)

    def _kept_component(self, register: int, cls: type) -> Component:
        """One that the maker has kept hold of, which the loop may well change by another way."""
        inputs = self.inputs
        row = inputs.word(inputs.call(inputs.constant(lookups.row_of_window), self.store_register(cls), register))
        self.emitter.bail_if(self.builder.icmp_signed("<", row, NULL), f"the {cls.__name__} is not in this world")
        return Component(cls, row)

    def settle(self, pointer: Any, found: list[Any], *, fresh: bool = False) -> Value:
        """An object as the kind of value that its examples suggest. If it proves not to be, the line has its lesson."""
        e, thing = self.emitter, Object(pointer, found, fresh)
        e.uses_objects = True
        if not e.may_guess or all(one is None for one in found):
            return thing
        if all(kind_of(one) is not None for one in found):
            return self.scalars.number_or_none(thing)
        if all(map(is_plain_array, found)) and len({traits_code(one) for one in found}) == 1:
            e.ask("own_array_fits", pointer, traits_code(found[0]), reason="an array changes its type", lesson=e.lesson)
            return self.arrays.settled(self.arrays.table_at(pointer, found[0], e.peek))
        if len(found) == 1 and isinstance(found[0], Window) and not self._store(found[0].type).slotted:
            return self._component(pointer, found[0].type)
        return thing

    def _store(self, cls: type) -> Any:
        return self.inputs.samples[self.store_register(cls)]

    def _component(self, pointer: Any, cls: type) -> Component:
        e, inputs = self.emitter, self.inputs
        window_type = inputs.pointer(inputs.attribute(self.store_register(cls), "_window_type"))
        other = self.builder.icmp_unsigned("!=", e.peek(pointer, layouts.TYPE), window_type)
        e.bail_if(other, f"this is not a {cls.__name__} of this world", e.lesson)
        row = Object(e.ask("plain_attribute", pointer, inputs.address("_row")))
        return Component(cls, self.scalars.word_of(row))

    def text(self, value: Value) -> Text:
        if isinstance(value, Text):
            return value
        more = self.emitter.ask("code_of", self.inputs.address(fields.code), self.pointer(value))
        return Text(self.builder.sub(more, WORD(1)))

    def is_no_number(self, value: Value) -> bool:
        """Whether it is an object that should not be taken for one."""
        if not isinstance(value, Object):
            return not is_number(value)
        return not self.emitter.may_guess or any(kind_of(one) is None for one in value.examples)

    def loosened(self, value: Value) -> Value:
        """An object from outside as any other."""
        return self.object(value) if isinstance(value, Outside | Choice) else value

    # To Python's objects.

    def object(self, value: Value, keep: Keep = "yes") -> Value:
        if isinstance(value, Object):
            return value
        if isinstance(value, Maybe):  # it stays unset where it is
            e = self.emitter
            absent = lambda: Object(self.inputs.address(None))  # noqa: E731
            boxed = e.branch(e.is_unset(value, or_none=True), absent, lambda: self.object(value.value, keep))
            return Maybe(boxed, value.state, value.meetings)
        return Object(self.pointer(value, keep), self.examples_of(value))

    def pointer(self, value: Value, keep: Keep = "no") -> Any:
        e, inputs = self.emitter, self.inputs
        e.uses_objects = True
        if isinstance(value, Object):
            return value.pointer
        if (fixed := constant_of(value)) is not UNKNOWN:
            return inputs.address(fixed)
        if isinstance(value, Outside | Text) and value.register is not None:
            return inputs.pointer(value.register)
        if isinstance(value, Maybe):
            e.bail_if(e.is_unset(value))
            absent = lambda: Object(inputs.address(None))  # noqa: E731
            return e.branch(e.is_equal(value.state, IS_NONE), absent, lambda: self.object(value.value, keep)).pointer
        if isinstance(value, Choice):
            return e.over(value, lambda option: Object(self.pointer(option))).pointer
        if isinstance(value, Number):
            return self._number(value)
        if isinstance(value, Text):
            return e.ask("text_of", inputs.address(fields.NAMES), value.code)
        if isinstance(value, Vector):
            return self._vector(value, keep)
        if isinstance(value, Items):
            return self._items(value, keep)
        if isinstance(value, Table):
            indices = [self._number(self.scalars.whole(index)) for index in value.indices]
            return e.ask("item", value.source, self.tuple_of(indices)) if indices else value.source
        if isinstance(value, Component):
            self.before_passing(value)
            window = inputs.method(self.store_register(value.type), "window")
            return self.call(window, [self.scalars.whole(value.row)], opaque=False).pointer
        if isinstance(value, Series) and value.real:
            return self.pointer(value.real())
        raise Unsupported(f"{describe(value)} is kept or passed on; make a list of it, or use it where it is made")

    def _number(self, number: Number) -> Any:
        e, b = self.emitter, self.builder
        code = self.scalars.code_of(number)
        boxed = e.ask("box_number", number.value, number.word, code, number.origin)
        if known(number.narrow) == 0:
            return boxed

        def narrowed(dtype: Any) -> Callable[[], Value]:
            return lambda: self.call(self.inputs.address(dtype.type), [Object(boxed)], opaque=False)

        arms = {n: narrowed(dtype) for n, dtype in enumerate(NARROW_TYPES, 1)}
        key = b.zext(number.narrow, WORD) if known(number.narrow) is None else WORD(known(number.narrow))
        return e.switch(key, arms, lambda: Object(boxed)).pointer

    def _vector(self, vector: Vector, keep: Keep) -> Any:
        e, b = self.emitter, self.builder

        def copied() -> Value:
            in_hand = any(isinstance(one, Vector) and one.base is vector.base for one in e.in_hand())
            is_named = in_hand or getattr(getattr(vector.base, "pointer", None), "opname", "") != "alloca"
            if keep == "yes" and not vector.scratch:
                raise Unsupported("a component's vector is kept in a container; keep a .copy() of it")
            if keep == "detach" and not (vector.scratch or vector.field_of):
                raise Unsupported("a vector that may be a part of another array is kept; keep a .copy() of it")
            if keep != "no" and is_named and not vector.field_of:
                self.escapes.append((len(self.arrays.changes), e.depth > 0))
                if PINNED in e.findings.lessons:
                    raise Unsupported("a vector is kept, and may be changed afterwards; keep a .copy() of it")
            array = e.ask("new_vector", vector.length)
            data = e.pointer_at(e.peek(array, layouts.ARRAY_DATA))
            for n, number in enumerate(self.arrays.floats(vector)):
                b.store(number, e.at(data, DOUBLE, n))
            if keep == "no" and is_named:
                b.store(array, lent)
            return Object(array)

        def once() -> Value:
            """Two places that are given one array share it."""
            word = e.kept_as(vector.base)
            earlier = e.load(word, WORD)
            is_new = e.is_equal(earlier, 0)
            shares_a_part = e.both(e.negation(is_new), e.either(vector.cut, e.is_equal(earlier, _IN_PART)))
            e.bail_if(shares_a_part, "a vector and a slice of it are both kept; keep a .copy() of one")
            array = e.branch(is_new, copied, lambda: Object(earlier))
            b.store(e.select(vector.cut, WORD(_IN_PART), array.pointer), word)
            return array

        def made() -> Value:
            if keep == "no" or not vector.scratch:
                return copied()
            return e.branch(vector.cut, copied, once) if keep == "copy" else once()

        if keep == "no":
            b.store(NULL, lent := e.counter(WORD))
            self._lent.append(lent)
        has_source = e.negation(e.is_equal(vector.source, 0))
        return e.branch(has_source, lambda: Object(vector.source), made).pointer

    def _items(self, value: Items, keep: Keep) -> Any:
        e = self.emitter
        if value.source is not None:
            return self.inputs.pointer(value.source)
        is_named = any(isinstance(one, Items) and one.sites & value.sites for one in e.in_hand())
        if is_named and keep != "no":
            self.needs_identity(value)
        if isinstance(value, Instance):
            made = self.construct(value.cls, value.items, keep)
        elif value.type == "range":
            raise Unsupported("a range is kept or passed on; make a list of it")
        else:
            pointers = [self.pointer(item, keep) for item in value.items]
            made = self.tuple_of(pointers) if value.type == "tuple" else self.list_of(pointers)
        if value.type == "array":
            return self.call(self.inputs.address(np.array), [Object(made)], opaque=False).pointer
        if value.type == "tuple" and value.cls:
            given = [Outside(value.cls), Object(made)]
            return self.call(self.inputs.address(tuple.__new__), given, opaque=False).pointer
        if is_named:
            self.builder.store(made, lent := e.counter(WORD))
            self._lent.append(lent)
        return made

    def new_list(self, items: list[Value], site: Hashable) -> Value:
        """It is a real one only if that has proved to be needed."""
        if items and site not in self.emitter.findings.real:
            return Items(items, "list", sites=frozenset([site]))
        made = self.list_of([self.pointer(item, keep="yes") for item in items])
        return Object(made, self.examples_of(Items(items, "list")), fresh=True)

    def needs_identity(self, value: Items) -> None:
        """The next try makes a real object of it."""
        self.emitter.findings.real |= value.sites
        raise Unsupported(f"{describe(value)} is changed in this way")

    def construct(self, cls: type, values: Sequence[Value], keep: Keep) -> Any:
        """A dataclass whose `__init__` only sets its fields."""
        pointers = [self.pointer(value, keep) for value in values]
        names = tuple(field.name for field in dataclasses.fields(cls))
        by_name = any(field.kw_only for field in dataclasses.fields(cls))
        how = (0, self.inputs.address(names)) if by_name else (len(names), NULL)
        return self.emitter.ask("call", self.inputs.address(cls), self.emitter.words(pointers), *how)

    @contextlib.contextmanager
    def as_a_key(self, value: Value) -> Iterator[Any]:
        """Its address, for a look-up. A box of numbers is freed straight afterwards, since a loop may make many."""
        e = self.emitter
        if constant_of(value) is not UNKNOWN or not all(
            isinstance(one, Number) or type(one) is Items for one in all_within(value)
        ):
            yield self.pointer(value, keep="copy")
            return
        first, pointer = e.read(layout.JOURNAL_COUNT), self.pointer(value)
        end = e.read(layout.JOURNAL_COUNT)
        yield pointer
        e.call("drop", e.slots, first, end)

    def tuple_of(self, pointers: list[Any]) -> Any:
        return self.emitter.ask("new_tuple", self.emitter.words(pointers), len(pointers))

    def list_of(self, pointers: list[Any]) -> Any:
        return self.emitter.ask("new_list", self.emitter.words(pointers), len(pointers))

    # Calls.

    def note_opaque(self, *values: Value) -> None:
        """Python is about to look into these."""
        for inner in (inner for value in values for inner in all_within(value)):
            self.before_passing(inner)
            if isinstance(inner, Outside):
                self.is_opaque |= not isinstance(inner.sample, _INERT)
            else:
                self.is_opaque |= isinstance(inner, Object | Choice | Component) or bool(getattr(inner, "cls", None))

    def call(
        self,
        function: Any,
        arguments: Sequence[Value],
        keywords: Keywords | None = None,
        *,
        opaque: bool = True,
        keep: Keep = "no",
    ) -> Object:
        """Of the object at this address, which must have no effects."""
        return self._calling(["call", function], arguments, keywords or {}, opaque, keep, "")

    def call_kernel(self, kernel: Kernel, arguments: Sequence[Value], keywords: Keywords) -> Object:
        return self._calling(["call_kernel", self.inputs.address(kernel)], arguments, keywords, False, "no", "")

    def call_method(
        self, classes: frozenset[type], name: str, arguments: Sequence[Value], keywords: Keywords, keep: Keep
    ) -> Object:
        """On the first argument, if it is of one of the classes."""
        start = ["call_method", self.inputs.address(classes), self.inputs.address(name)]
        return self._calling(start, arguments, keywords, True, keep, f"{name} is called on an object of another class")

    def _calling(
        self, start: list[Any], arguments: Sequence[Value], keywords: Keywords, opaque: bool, keep: Keep, reason: str
    ) -> Object:
        e, b, given = self.emitter, self.builder, [*arguments, *keywords.values()]
        if opaque:
            self.note_opaque(*given)
        outer, self._lent = self._lent, []
        pointers = e.words([self.pointer(value, keep) for value in given])
        lent, self._lent = [e.load(memory, WORD) for memory in self._lent], outer
        before = [e.call("references", copy) for copy in lent]
        names = self.inputs.address(tuple(keywords)) if keywords else NULL
        result = e.ask(*start, pointers, len(arguments), names, reason=reason, lesson=e.lesson if reason else "")
        for copy, count in zip(lent, before):
            shared = b.icmp_signed("!=", e.call("references", copy), count)
            e.bail_if(shared, "a call gives back a view of a vector, or a list that it was given; give it a copy")
        return Object(result)

    # Examples.

    def examples_of(self, value: Value) -> list[Any]:
        if isinstance(value, Object):
            return value.examples
        if (fixed := constant_of(value)) is not UNKNOWN:
            return [fixed]
        if isinstance(value, Outside):
            return examples.joined([value.sample], examples.of_annotation(value.hint))
        if isinstance(value, Choice):
            return examples.distinct(option.sample for option in value.options)
        if isinstance(value, Maybe):
            return self.examples_of(value.value)
        if isinstance(value, Number):
            kind = known(value.kind)
            plain = {FLOAT: 1.0, BOOL: True, NONE: None, INT_ENUM: 1, FLAG: 1}.get(kind, examples.SHORT + 1)
            return [np.asarray(plain)[()] if known(value.numpy) else plain]
        if isinstance(value, Vector):
            return [np.ones(value.length)]
        if isinstance(value, Table):
            shape = [examples.SHORT + 2] * (len(value.sizes) - 1) + [value.last_size or examples.SHORT + 2]
            return [np.ones(shape, value.dtype)]
        if isinstance(value, Items):
            return self._example_of_items(value)
        if isinstance(value, Component):
            return [Window(value.type)]
        return ["a"] if isinstance(value, Text) else []

    def _example_of_items(self, value: Items) -> list[Any]:
        parts = [next(iter(self.examples_of(item)), examples.NOTHING) for item in value.items]
        if isinstance(value, Instance):
            made: Any = object.__new__(value.cls)
            for field, part in zip(dataclasses.fields(value.cls), parts):
                object.__setattr__(made, field.name, part)
            return [made]
        if value.cls:
            return [tuple.__new__(value.cls, parts)]
        makers: dict[str, Callable[[Any], Any]] = {"tuple": tuple, "array": np.array}
        return [makers.get(value.type, list)(parts)]

    def tried(self, function: Callable[..., Any], arguments: Sequence[Value], keywords: Keywords) -> list[Any]:
        """Examples of what a function with no effects gives, found by giving it examples."""
        choices = [self.examples_of(value) for value in (*arguments, *keywords.values())]
        choices = [[np.array(one) if isinstance(one, AnyVector) else one for one in some] for some in choices]
        found = []
        for n in range(max(map(len, choices), default=1) if all(choices) else 0):
            given = [some[n % len(some)] for some in choices]
            with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                found.append(function(*given[: len(arguments)], **dict(zip(keywords, given[len(arguments) :]))))
        return examples.distinct(found)

    def pure_call(self, function: Callable[..., Any], arguments: Sequence[Value], keywords: Keywords) -> Value:
        """Python works it out."""
        result = self.call(self.inputs.address(function), arguments, keywords)
        return self.settle(result.pointer, self.tried(function, arguments, keywords))
