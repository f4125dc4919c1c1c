"""Indexing, looping over and changing containers, for a value of any type."""

import collections
import dataclasses
import enum
import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from engine.ecs.compiled import lookups
from engine.ecs.compiled.plan import MANY
from engine.ecs.compiler import examples
from engine.ecs.compiler.attributes import Attributes
from engine.ecs.compiler.boxes import Keep
from engine.ecs.compiler.emitter import give_up
from engine.ecs.compiler.findings import ITEMS
from engine.ecs.compiler.members import ITEM
from engine.ecs.compiler.scalars import is_number
from engine.ecs.compiler.values import (
    NULL,
    UNKNOWN,
    WORD,
    Choice,
    Instance,
    Items,
    Lazy,
    Number,
    Object,
    Outside,
    Series,
    Table,
    Text,
    Unsupported,
    Value,
    Vector,
    constant,
    constant_of,
    describe,
    is_array,
    is_sequence,
)  # fmt: skip
from engine.ecs.fields import code
from engine.ecs.runtime.helpers.common import ENDED
from engine.kernel import layouts

DICTS = (dict, collections.Counter, collections.OrderedDict)  # of which reading a key changes nothing
_MOST_OPTIONS = 64  # in a dict for whose keys the code is written out
_MOST_WRITTEN_OUT = 16  # items
TOO_LARGE = "a large container or array is changed in a way that could not be undone quickly"


def _sequence_class(found: list[Any]) -> type | None:
    """`list` or `tuple`, if an example is just that."""
    return next((type(one) for one in found if type(one) in (list, tuple)), None)


class Containers:
    def __init__(self, attributes: Attributes) -> None:
        self.attributes = attributes
        self.members = attributes.members
        self.boxes = attributes.boxes
        self.inputs = attributes.inputs
        self.arrays = attributes.arrays
        self.scalars = attributes.scalars
        self.emitter = attributes.emitter
        self.builder = attributes.builder

    # Items.

    def item(self, owner: Value, key: Value) -> Value:
        if isinstance(owner, Choice):
            return self.emitter.over(owner, lambda option: self.item(option, key))
        if (own := self.attributes.special(owner, "__getitem__", key)) is not None:
            return own
        if isinstance(owner, Vector | Table) and self._is_plain_index(owner, key):
            return self.arrays.item(owner, key)
        if isinstance(owner, Number) and constant_of(key) == (..., None):  # a number spreads over a vector as it is
            return owner
        if isinstance(owner, Items) and is_sequence(owner) and (found := self._item_of_few(owner, key)):
            return found
        if isinstance(owner, Series) and owner.count is not None and not owner.is_iterator and is_number(key):
            return owner.item(self.arrays.index(key, owner.count, of_array=False))
        if isinstance(owner, Outside) and isinstance(owner.sample, enum.EnumType):
            return self.boxes.pure_call(operator.getitem, [owner, key], {})

        def read(name: Any) -> Value:
            assert isinstance(owner, Outside)
            return self.members.get(owner, ITEM, name)

        return self._by_key(owner, key, read, lambda: self._item_of_any(owner, key))

    def _is_plain_index(self, array: Vector | Table, key: Value) -> bool:
        keys = key.items if isinstance(key, Items) and key.type == "tuple" else [key]
        if isinstance(array, Table):
            return not any(map(self.boxes.is_no_number, keys))
        last = keys[1] if len(keys) == 2 and constant_of(keys[0]) is ... else key
        if isinstance(cut := constant_of(last), slice):
            return bool(range(array.length)[cut])
        return not self.boxes.is_no_number(last)

    def _item_of_few(self, owner: Items, key: Value) -> Value | None:
        if isinstance(cut := constant_of(key), slice):
            return Items(owner.items[cut], owner.type) if owner.type == "tuple" else None
        if type(cut) is int and -len(owner.items) <= cut < len(owner.items):
            return owner.items[cut]
        if self.boxes.is_no_number(key) or len(owner.items) > _MOST_OPTIONS:
            return None
        index = self.arrays.index(key, WORD(len(owner.items)), owner.type == "array")
        return self.emitter.switch(index, {n: owner.items[n : n + 1].pop for n in range(len(owner.items))}, give_up)

    def _item_of_any(self, owner: Value, key: Value) -> Value:
        e, found = self.emitter, self.boxes.examples_of(owner)
        if isinstance(owner, Vector | Table | Items) or any(isinstance(one, np.ndarray | str) for one in found):
            self.members.note_read(ITEMS)
            return self.boxes.pure_call(operator.getitem, [owner, key], {})
        self.members.note_read(self.members.item_key(key))
        pointer, fixed = self.boxes.pointer(owner), constant_of(key)
        if any(isinstance(one, slice) for one in self.boxes.examples_of(key)):
            return Object(e.ask("item", pointer, self.boxes.pointer(key)), found)
        if (
            type(fixed) is int
            and found
            and all(isinstance(one, tuple) and -len(one) <= fixed < len(one) for one in found)
        ):
            inner = self._examples_at(found, fixed)
        else:
            inner = examples.of_items(found, values=True)

        def looked_up() -> Any:
            with self.boxes.as_a_key(key) as boxed:
                reason = "a key is missing, or a class of your own is indexed; use `in` or `.get`"
                return e.ask("item", pointer, boxed, reason=reason)

        def asked() -> Object:
            if isinstance(key, Text) and key.is_only_a_code and any(type(one) is dict for one in found):
                return Object(e.ask_quickly("item_by_code", [pointer, key.code], looked_up))
            return Object(looked_up())

        if any(type(one) is collections.defaultdict for one in found):
            self.members.note_change(ITEMS, owner)
        if not is_number(key) or any(isinstance(one, dict) for one in found):
            return self.boxes.settle(asked().pointer, inner)
        return self.boxes.settle(self._in_list(pointer, key, self._list_item, asked).pointer, inner)

    def _examples_at(self, tuples: list[Any], place: int) -> list[Any]:
        found = []
        for one in tuples:
            names = getattr(one, "_fields", None)
            found += examples.of_attribute([one], names[place]) if names else [one[place]]
        return examples.distinct(found)

    def _list_item(self, owner: Any, index: Any) -> Object:
        e = self.emitter
        return Object(e.load(e.at(e.pointer_at(e.peek(owner, layouts.LIST_ITEMS)), WORD, index), WORD))

    def _in_list(self, owner: Any, key: Value, action: Callable[[Any, Any], Any], otherwise: Callable[[], Any]) -> Any:
        """The action with a checked index, if the object is a plain list."""

        def in_place() -> Any:
            return action(owner, self.arrays.index(key, self.emitter.peek(owner, layouts.SIZE), False))

        return self._if_it_is_a(list, owner, in_place, otherwise)

    def _by_key(self, owner: Value, key: Value, action: Callable[[Any], Any], otherwise: Callable[[], Any]) -> Any:
        """For a container from outside: the action, written out once for each key that it could be."""
        if not isinstance(owner, Outside):
            return otherwise()
        sample, fixed = owner.sample, constant_of(key)
        if isinstance(sample, tuple) and type(fixed) is int:
            return action(fixed)
        if type(sample) not in DICTS or ITEMS in self.members.direct:
            return otherwise()
        if fixed is not UNKNOWN and isinstance(fixed, str | int | enum.Enum):
            return action(fixed)
        names = list(sample)
        if not 0 < len(names) <= _MOST_OPTIONS or "dicts" in self.emitter.findings.lessons:
            return otherwise()
        if MANY not in self.emitter.findings.lessons and any(map(dataclasses.is_dataclass, sample.values())):
            self.emitter.gains_by_reading_ahead = True  # for few entities, it is quicker to read only what each needs
            return otherwise()
        if isinstance(key, Text) and all(type(name) is str for name in names):
            numbers, word = list(map(code, names)), key.code
        elif isinstance(key, Object) and all(isinstance(one, enum.Enum) and not isinstance(one, int) for one in names):
            numbers, word = list(range(len(names))), WORD(-1)
            for n, name in enumerate(names):
                is_it = self.builder.icmp_unsigned("==", key.pointer, self.inputs.address(name))
                word = self.builder.select(is_it, WORD(n), word)
        elif isinstance(key, Number) and all(isinstance(name, int) and abs(name) < 1 << 62 for name in names):
            numbers, word = list(map(int, names)), self.scalars.word_of(key)
        else:
            return otherwise()
        self.members.rely_on_keys(owner)
        arms: dict[int, Any] = {number: functools.partial(action, name) for number, name in zip(numbers, names)}
        return self.emitter.switch(word, arms, otherwise if type(sample) is collections.Counter else give_up)

    def item_or(self, owner: Value, key: Value, default: Value) -> Value:
        """`dict.get`."""
        e = self.emitter
        self.members.note_read(self.members.item_key(key))
        pointer, otherwise = self.boxes.pointer(owner), self.boxes.pointer(default, keep="yes")
        with self.boxes.as_a_key(key) as boxed:
            given = pointer, boxed, otherwise
            look_up = functools.partial(e.ask, "item_or", *given, reason="this is not a dict", lesson=e.lesson)
            found = e.ask_quickly("item_or_in_place", given, look_up) if type(constant_of(key)) is str else look_up()
        inner = examples.of_items(self.boxes.examples_of(owner), values=True)
        return self.boxes.settle(found, examples.distinct(inner + self.boxes.examples_of(default)) if inner else [])

    def set_item(self, owner: Value, key: Value, value: Value, *, in_place: bool = False) -> None:
        """`in_place` says that it is being given the very object that it has."""
        e = self.emitter
        if isinstance(owner, Choice):
            e.over(owner, lambda option: self.set_item(option, key, value, in_place=in_place))
        elif self.attributes.special(owner, "__setitem__", key, value) is not None:
            pass
        elif isinstance(owner, Vector | Table) and self._is_plain_index(owner, key) and self._fits(owner, key):
            self.arrays.set_item(owner, key, self.boxes.loosened(e.definite(value)))
        elif isinstance(owner, Items):
            self.boxes.needs_identity(owner)
        elif isinstance(owner, Outside) and type(owner.sample) in DICTS and type(constant_of(key)) is str:
            if not in_place:
                self.members.set(owner, ITEM, constant_of(key), value)
        elif self.is_an_array(owner) or any(isinstance(one, slice) for one in self.boxes.examples_of(key)):
            self.change(operator.setitem, owner, [key, value])
        else:
            self._set_item_of_any(owner, key, value)

    def _fits(self, array: Vector | Table, key: Value) -> bool:
        """Whether the key names one number or one short row."""
        count = len(key.items) if isinstance(key, Items) else 1
        if isinstance(array, Vector) or count == len(array.sizes):
            return True
        return count == len(array.sizes) - 1 and array.last_size is not None and array.dtype == np.float64

    def _set_item_of_any(self, owner: Value, key: Value, value: Value) -> None:
        e, pointer, item = self.emitter, self.boxes.pointer(owner), self.boxes.pointer(value, keep="yes")
        self.members.note_change(self.members.item_key(key), owner)
        found = self.boxes.examples_of(owner)

        def asked() -> None:
            reason = "an item is set, of something that is not a list or a dict"
            e.ask("set_item", pointer, self.boxes.pointer(key, keep="yes"), item, reason=reason, lesson=e.lesson)

        def in_list(_: Any, index: Any) -> None:
            e.ask("set_list_item", pointer, index, item)

        if is_number(key) and not any(isinstance(one, dict) for one in found):
            self._in_list(pointer, key, in_list, asked)
        else:
            asked()
        self.add_example(owner, value, key)

    def add_example(self, owner: Value, value: Value, key: Value | None = None) -> None:
        """A container that the function has made itself has examples that are free to change."""
        for example in owner.examples if isinstance(owner, Object) and owner.fresh else ():
            keys = self.boxes.examples_of(key) if key else []
            for part in self.boxes.examples_of(value):
                if isinstance(example, list | collections.deque):
                    example.append(part)
                elif isinstance(example, set) and isinstance(part, int | float | str):
                    example.add(part)
                elif isinstance(example, dict) and keys and isinstance(keys[0], int | float | str | enum.Enum | tuple):
                    example[keys[0]] = part

    def is_an_array(self, value: Value) -> bool:
        return any(isinstance(one, np.ndarray) for one in self.boxes.examples_of(value))

    def before_change(self, owner: Value) -> Any:
        """Make ready to undo whatever Python does to it. It gives the object's address."""
        e = self.emitter
        if isinstance(owner, Items):
            self.boxes.needs_identity(owner)
        if isinstance(owner, Vector):
            raise Unsupported("a vector is changed in this way; assign to its numbers instead")
        pointer = self.boxes.pointer(owner)
        self.members.note_change(ITEMS, owner)
        if self.is_an_array(owner):
            self.arrays.changes.append(e.depth > 0)
            e.log_array(pointer, TOO_LARGE)
        elif not (isinstance(owner, Object) and owner.fresh):
            e.ask("before_change", pointer, self.inputs.address(lookups.put_back), reason=TOO_LARGE, lesson=e.lesson)
        return pointer

    def after_change(self, owner: Value, pointer: Any) -> None:
        if self.is_an_array(owner):
            self.emitter.ask("is_sound", pointer, reason="an array that is changed as a whole holds infinity")

    def change(self, function: Callable[..., Any], owner: Value, arguments: list[Value]) -> Object:
        """Call one that changes its first argument and nothing else."""
        pointer = self.before_change(owner)
        keep: Keep = "no" if self.is_an_array(owner) else "yes"
        result = self.boxes.call(self.inputs.address(function), [Object(pointer), *arguments], keep=keep)
        self.after_change(owner, pointer)
        return result

    # Loops.

    def items(self, value: Value, count: int | None = None) -> list[Value]:
        """All the items of something whose length is fixed, or is expected to be `count`."""
        e = self.emitter
        if isinstance(value, Lazy):
            return [value.item(n) for n in range(value.count)]
        if isinstance(value, Table) and count is not None:
            e.bail_if(self.builder.icmp_signed("!=", value.sizes[0], WORD(count)))
            return [self.arrays.item(value, constant(n)) for n in range(count)]
        if isinstance(value, Outside) and isinstance(value.sample, enum.EnumType):
            self.inputs.constant(value.sample)
            return list(map(constant, value.sample))
        if not isinstance(value, Object | Outside | Choice | Series):
            return self.arrays.elements(value)
        found = self.boxes.examples_of(value)
        if count is None and (not e.may_guess or (count := examples.short_length(found, _MOST_WRITTEN_OUT)) is None):
            raise Unsupported(f"the length of {describe(value)} is not known here; index it instead", e.lesson)
        self.members.note_read(ITEMS)
        pointer, fitting = (
            self.boxes.pointer(value),
            [one for one in found if isinstance(one, tuple) and len(one) == count],
        )
        may_be_another = [
            not isinstance(one, list | tuple | None) or isinstance(one, examples.AnyVector) for one in found
        ]
        if any(may_be_another) or not e.may_guess:
            pointer = self.boxes.call(self.inputs.address(tuple), [Object(pointer)], opaque=False).pointer
        start = e.ask("items_of", pointer, count, reason=f"this does not have {count} items", lesson=e.lesson)
        pointers = [e.peek(start, 8 * n) for n in range(count)]
        inner = [self._examples_at(fitting, n) if fitting else examples.of_items(found) for n in range(count)]
        return list(map(self.boxes.settle, pointers, inner))

    def has_fixed_length(self, value: Value) -> bool:
        if isinstance(value, Outside):
            return isinstance(value.sample, enum.EnumType) and len(value.sample) <= _MOST_WRITTEN_OUT
        if isinstance(value, Items):
            return is_sequence(value) and (len(value.items) <= _MOST_WRITTEN_OUT or constant_of(value) is UNKNOWN)
        return isinstance(value, Vector | Lazy)

    def lazily(self, value: Value) -> Lazy:
        """An iterator over something that `has_fixed_length`, which reads each item only in its turn."""
        if isinstance(value, Lazy):
            return value
        if isinstance(value, Vector):
            return Lazy(value.length, functools.partial(self.arrays.element, value), [value])
        return Lazy(len(items := self.items(value)), items.__getitem__, [value])

    def series(self, value: Value) -> Series:
        if isinstance(value, Series):
            return value
        if isinstance(value, Table):
            return Series(value.sizes[0], lambda index: self.arrays.item(value, self.scalars.whole(index)))
        if isinstance(value, Lazy | Vector) or (isinstance(value, Items) and constant_of(value) is UNKNOWN):
            few = self.lazily(value)
            arms: dict[int, Any] = {n: functools.partial(few.item, n) for n in range(few.count)}
            return Series(WORD(few.count), lambda index: self.emitter.switch(index, arms, give_up))
        self.members.note_read(ITEMS)
        found = self.boxes.examples_of(value)
        if any(type(one).__name__ in ("dict_items", "dict_values") for one in found):
            self.boxes.note_opaque(value)
        reason = "a loop is over an iterator, or over a class of your own; loop over a list instead"
        pointer = self.boxes.pointer(value)

        def iterator() -> Value:
            return Object(self.emitter.ask("iterate", pointer, reason=reason))

        cls = _sequence_class(found)
        made = self._if_it_is_a(cls, pointer, lambda: Object(pointer), iterator)
        return self.series_of_iterator(made.pointer, found, cls)

    def series_of_iterator(self, iterator: Any, found: list[Any], cls: type | None = None) -> Series:
        """For one that the function has just made. The examples are of what it goes over.

        A list or a tuple stands for its own iterator, and `cls` says which of them is likely.
        """
        e, b, current = self.emitter, self.builder, self.emitter.local(WORD)

        def in_place(index: Any) -> Value:
            def item() -> Value:
                if cls is list:
                    b.store(self._list_item(iterator, index).pointer, current)
                else:
                    b.store(e.peek(b.add(iterator, b.mul(index, WORD(8))), layouts.TUPLE_ITEMS), current)
                return constant(True)

            return e.branch(b.icmp_signed("<", index, e.peek(iterator, layouts.SIZE)), item, lambda: constant(False))

        def asked(index: Any) -> Value:
            b.store(item := e.ask("next_item", iterator, index), current)
            return self.scalars.boolean(b.icmp_signed("!=", item, WORD(ENDED)))

        def goes_on(index: Any) -> Any:
            return self.scalars.truth(self._if_it_is_a(cls, iterator, lambda: in_place(index), lambda: asked(index)))

        return Series(None, lambda _: self.boxes.settle(e.load(current, WORD), examples.of_items(found)), True, goes_on)

    def _if_it_is_a(self, cls: type | None, thing: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        if cls is None:
            return otherwise()
        is_one = self.builder.icmp_unsigned("==", self.emitter.peek(thing, layouts.TYPE), self.inputs.address(cls))
        return self.emitter.branch(is_one, then, otherwise)

    def goes_on(self, series: Series, index: Any) -> Any:
        return series.goes_on(index) if series.goes_on else self.builder.icmp_signed("<", index, series.count)

    def length(self, value: Value) -> Value:
        if (answer := self.attributes.special(value, "__len__")) is not None:
            word = self.scalars.word_of(answer)
            self.emitter.bail_if(self.builder.icmp_signed("<", word, NULL))
            return self.scalars.whole(word)
        if isinstance(value, Table) or (isinstance(value, Series) and not value.is_iterator):
            return self.scalars.whole(value.count if isinstance(value, Series) else value.sizes[0])
        if is_array(value) or is_sequence(value):
            return constant(len(self.arrays.elements(value)))
        if isinstance(value, Lazy | Series | Instance):
            raise Unsupported
        if isinstance(constant_of(value), enum.EnumType):
            return self.boxes.pure_call(len, [value], {})
        e, pointer = self.emitter, self.boxes.pointer(value)

        def asked() -> Value:
            more = e.ask("length", pointer, reason="len is asked of a class of your own")
            return self.scalars.whole(self.builder.sub(more, WORD(1)))

        cls = _sequence_class(self.boxes.examples_of(value))
        found: Value = self._if_it_is_a(cls, pointer, lambda: self.scalars.whole(e.peek(pointer, layouts.SIZE)), asked)
        return found
