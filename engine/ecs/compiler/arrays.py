"""numpy's indexing and arithmetic, on vectors and on larger arrays."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from llvmlite import ir

from engine.ecs.compiler import examples
from engine.ecs.compiler.findings import NARROW
from engine.ecs.compiler.instructions import known
from engine.ecs.compiler.scalars import Scalars, as_numpys, is_number, real
from engine.ecs.compiler.values import (
    BYTE,
    DOUBLE,
    NARROW_TYPES,
    NULL,
    POINTER,
    TRUE,
    UNKNOWN,
    WORD,
    Component,
    Items,
    Number,
    Object,
    Table,
    Unsupported,
    Value,
    Vector,
    constant_of,
    describe,
    is_sequence,
)  # fmt: skip
from engine.ecs.runtime.layout import BOOL, FLOAT, INT, array_traits
from engine.kernel import layouts

_DTYPES = [np.dtype(name) for name in ("f8", "f4", "i8", "i4", "i2", "i1", "u4", "u2", "u1", "?")]


def is_plain_array(thing: Any) -> bool:
    """Whether machine code can read its numbers itself. Python reads any other for it."""
    return type(thing) is np.ndarray and thing.ndim > 0 and thing.dtype in _DTYPES


def traits_code(sample: Any) -> int:
    dtype, axes, writeable, last_size = examples.traits_of(sample)
    return array_traits(dtype, axes, writeable=writeable, last_size=last_size)


def _cell_type(dtype: Any) -> Any:
    if dtype.kind == "f":
        return DOUBLE if dtype.itemsize == 8 else ir.FloatType()
    return ir.IntType(8 * dtype.itemsize)


class Arrays:
    def __init__(self, scalars: Scalars) -> None:
        self.scalars = scalars
        self.emitter = scalars.emitter
        self.builder = scalars.builder
        self.written: set[tuple[type, str]] = set()  # the fields that it writes to
        self.changes: list[bool] = []  # for each change in place to what may be a loose vector: whether in a loop

    def table_at(self, array: Any, sample: Any, peek: Callable[[Any, int], Any]) -> Table:
        """Of the object at this address, which has the traits of the sample. `peek` is one of the emitter's."""
        dtype, axes, writeable, last_size = examples.traits_of(sample)
        starts = peek(array, layouts.ARRAY_SHAPE), peek(array, layouts.ARRAY_STRIDES)
        sizes, strides = ([peek(start, 8 * n) for n in range(axes)] for start in starts)
        data = self.emitter.pointer_at(peek(array, layouts.ARRAY_DATA))
        return Table(data, sizes, strides, dtype, writeable, last_size, source=array)

    def numbers_in(self, thing: Object, count: int) -> Items:
        """The floats that numpy would make of a list, a tuple or an array."""
        e, memory = self.emitter, self.emitter.local(DOUBLE, count)
        e.ask("floats_in", thing.pointer, memory, count, reason=f"this is not {count} numbers", lesson=e.lesson)
        return Items([real(e.load(e.at(memory, DOUBLE, n), DOUBLE)) for n in range(count)], "list")

    def element(self, vector: Vector, n: int) -> Number:
        return as_numpys(real(self.emitter.load(self.emitter.at(vector.pointer, DOUBLE, n * vector.step), DOUBLE)))

    def elements(self, value: Value) -> list[Value]:
        if isinstance(value, Vector):
            return [self.element(value, n) for n in range(value.length)]
        if not isinstance(value, Items) or not is_sequence(value):
            raise Unsupported(f"{describe(value)} is used as a short vector")
        return value.items

    def floats(self, value: Value, count: int | None = None) -> list[Any]:
        """`count` is how many are expected."""
        if isinstance(value, Object) and (count := count or examples.short_length(value.examples)):
            value = self.numbers_in(value, count)
        if isinstance(value, Table) and count and len(value.sizes) == 1:
            self.emitter.bail_if(self.builder.icmp_signed("!=", value.sizes[0], WORD(count)))
            value = Items([self.item(value, self.scalars.whole(WORD(n))) for n in range(count)])
        return [self.scalars.float_of(element) for element in self.elements(value)]

    def copied(self, value: Value) -> Value:
        """Anything but a vector stays as it is."""
        return self.emitter.new_vector(self.floats(value)) if isinstance(value, Vector) else value

    def array_of(self, elements: list[Value]) -> Value:
        """As `np.array`, whose type follows from its elements'."""
        numbers = [self.scalars.number(self.scalars.wide(element)) for element in elements]
        if not numbers:
            raise Unsupported("an array is empty")
        kinds = {known(number.kind) for number in numbers}
        if kinds in ({INT}, {BOOL}):
            return Items(list(map(as_numpys, numbers)), "array")
        if FLOAT not in kinds:
            self.emitter.bail_if(
                self.scalars.are_whole(*numbers), "an array is made of whole numbers only; write one as a float"
            )
        return self.emitter.new_vector(list(map(self.scalars.float_of, numbers)))

    def each(self, function: Callable[..., Value], *operands: Value) -> Value:
        """A function of numbers, for numbers or arrays or a mix of them."""
        lists = [
            None if is_number(one) or isinstance(one, Object) else self.elements(self._as_array(one))
            for one in operands
        ]
        if not (lengths := {len(found) for found in lists if found is not None}):
            return function(*operands)
        if len(lengths) > 1:
            raise Unsupported("arrays of different lengths are combined")
        columns = [[one] * max(lengths) if found is None else found for one, found in zip(operands, lists)]
        return self.array_of(list(map(function, *columns)))

    def _as_array(self, value: Value) -> Value:
        mixed = isinstance(value, Items) and any(known(getattr(item, "kind", None)) == FLOAT for item in value.items)
        if isinstance(value, Items) and value.type != "array" and not mixed:
            return Items([as_numpys(self.scalars.wide(item)) for item in value.items], value.type)
        return self.array_of(self.elements(value)) if mixed else value

    def arithmetic(self, op: str, a: Value, b: Value) -> Value:
        def function(x: Value, y: Value) -> Value:
            if op == "**":  # numpy's ints are not raised to negative powers
                self.emitter.bail_if(
                    self.scalars.are_whole(self.scalars.number(x), self.scalars.number(y)),
                    "an array of ints has a power",
                )
            return self.scalars.arithmetic(op, x, y)

        return self.each(function, a, b)

    def index(self, key: Value, size: Any, of_array: bool = True) -> Any:
        """A checked place from 0 up to `size`."""
        key = self.scalars.number(key)
        word = self.scalars.word_of(key)
        if of_array:  # to numpy a bool is a mask
            self.emitter.bail_if(self.emitter.is_equal(key.kind, BOOL), "an array is indexed by a bool")
        word = self.builder.select(self.builder.icmp_signed("<", word, WORD(0)), self.builder.add(word, size), word)
        self.emitter.bail_if(self.builder.icmp_unsigned(">=", word, size))
        return word

    def item(self, array: Vector | Table, key: Value) -> Value:
        if isinstance(array, Table):
            inner = self._within(array, key)
            return self.settled(inner) if inner.sizes else self._load(inner)
        part = self._part(array, key)
        return part if isinstance(part, Vector) else as_numpys(real(self.emitter.load(part, DOUBLE)))

    def set_item(self, array: Vector | Table, key: Value, value: Value) -> None:
        if isinstance(array, Vector):
            part = self._part(array, key)
            if isinstance(part, Vector):
                self.fill(part, value)
            else:
                self._store(array, self.scalars.float_of(value), part)
            return
        inner = self._within(array, key)
        if isinstance(row := self.settled(inner), Vector):
            self.fill(row, value)
        elif inner.sizes or not array.writeable:
            raise Unsupported(f"an array of {array.dtype} is written to in this way")
        else:
            self.changes.append(self.emitter.depth > 0)
            self.emitter.store(self._cell_value(array, self.scalars.number(value)), inner.pointer)

    def _cell_value(self, array: Table, value: Number) -> Any:
        """The array may be a column, so Python writes whatever is not finite, and the world then looks it over."""
        e, b = self.emitter, self.builder
        if array.dtype.kind == "b":
            return b.zext(self.scalars.truth(value), BYTE)
        if array.dtype.kind in "iu":
            word, limits = self.scalars.word_of(self.scalars.rounded("trunc", value)), np.iinfo(array.dtype)
            e.bail_if(b.or_(b.icmp_signed("<", word, WORD(limits.min)), b.icmp_signed(">", word, WORD(limits.max))))
            return b.trunc(word, _cell_type(array.dtype))
        number = self.scalars.float_of(value)
        if array.dtype != np.float64:
            self.scalars.finite(b.fpext(single := b.fptrunc(number, ir.FloatType()), DOUBLE))
            return single
        if len(array.sizes) > 1:
            return self.scalars.finite(number)
        e.bail_if(b.fcmp_unordered("uno", number, number))
        return number

    def fill(self, vector: Vector, value: Value, *, checked: bool = False) -> None:
        is_one = is_number(value) or (isinstance(value, Object) and not examples.short_length(value.examples))
        floats = [self.scalars.float_of(value)] * vector.length if is_one else self.floats(value, vector.length)
        if len(floats) != vector.length:
            raise Unsupported("arrays of different lengths are combined")
        for n, one in enumerate(floats):
            self._store(vector, one, self.emitter.at(vector.pointer, DOUBLE, n * vector.step), checked)

    def settled(self, table: Table) -> Value:
        """A short row is a vector, and takes part in arithmetic."""
        if len(table.sizes) != 1 or table.last_size is None or table.dtype not in (np.float64, np.int64):
            return table
        if table.writeable and table.dtype != np.float64:
            return table
        if table.writeable:
            source = NULL if table.indices else table.source
            return Vector(table.pointer, table.last_size, POINTER(None), BYTE(0), source=source)
        cells = [replace(table, pointer=self.emitter.at(table.pointer, WORD, n)) for n in range(table.last_size)]
        return Items([self._load(cell) for cell in cells], "array")

    def _store(self, vector: Vector, value: Any, pointer: Any, checked: bool = False) -> None:
        if not vector.field_of:
            self.changes.append(self.emitter.depth > 0)
        if vector.scratch:
            self.builder.store(value, pointer)
            return
        own = bool(vector.field_of and self.note_write(*vector.field_of))
        self.emitter.store(value if checked else self.scalars.finite(value), pointer, own=own)

    def note_write(self, component: Component, name: str) -> bool:
        """Whether it is to the present entity's own field."""
        self.written.add((component.type, name))
        return component.row is self.emitter.row

    def _part(self, vector: Vector, key: Value) -> Any:
        """A vector for a slice, or else the pointer to one element."""
        if isinstance(key, Items) and key.type == "tuple" and len(key.items) == 2 and constant_of(key.items[0]) is ...:
            key = key.items[1]
        if isinstance(cut := constant_of(key), slice):
            if not (kept := range(vector.length)[cut]):
                raise Unsupported("a slice is empty")
            pointer = self.emitter.at(vector.pointer, DOUBLE, kept.start * vector.step)
            return replace(
                vector, pointer=pointer, length=len(kept), step=kept.step * vector.step, cut=TRUE, source=NULL
            )
        if cut is not UNKNOWN and type(cut) is int and -vector.length <= cut < vector.length:
            return self.emitter.at(vector.pointer, DOUBLE, cut % vector.length * vector.step)
        return self.emitter.at(
            vector.pointer, DOUBLE, self.builder.mul(self.index(key, WORD(vector.length)), WORD(vector.step))
        )

    def _within(self, table: Table, key: Value) -> Table:
        keys = key.items if isinstance(key, Items) and key.type == "tuple" else [key]
        if len(keys) > len(table.sizes):
            raise Unsupported("an array has too many indices")
        pointer, indices = table.pointer, list(table.indices)
        for one, size, stride in zip(keys, table.sizes, table.strides):
            indices.append(self.index(one, size))
            pointer = self.emitter.at(pointer, BYTE, self.builder.mul(indices[-1], stride))
        rest = slice(len(keys), None)
        return replace(table, pointer=pointer, sizes=table.sizes[rest], strides=table.strides[rest], indices=indices)

    def _load(self, cell: Table) -> Value:
        number = as_numpys(self._widened(cell))
        if cell.dtype not in NARROW_TYPES:
            return number
        self.emitter.findings.lessons.add(NARROW)
        return replace(number, narrow=BYTE(NARROW_TYPES.index(cell.dtype) + 1))

    def _widened(self, cell: Table) -> Value:
        value, kind = self.emitter.load(cell.pointer, _cell_type(cell.dtype)), cell.dtype.kind
        if kind == "f":
            return real(self.builder.fpext(value, DOUBLE))
        if kind == "b":
            return self.scalars.boolean(self.builder.icmp_unsigned("!=", value, BYTE(0)))
        return self.scalars.whole((self.builder.sext if kind == "i" else self.builder.zext)(value, WORD))
