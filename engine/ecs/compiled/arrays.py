"""numpy's indexing and arithmetic, on vectors and on larger arrays."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from llvmlite import ir

from engine.ecs.compiled.emitter import known
from engine.ecs.compiled.scalars import Scalars, as_numpys, real
from engine.ecs.compiled.values import (
    BOOL,
    BYTE,
    DOUBLE,
    FLOAT,
    INT,
    NARROW_TYPES,
    POINTER,
    TRUE,
    UNKNOWN,
    WORD,
    Items,
    Number,
    Table,
    Unsupported,
    Value,
    Vector,
    constant_of,
    describe,
)  # fmt: skip


def is_array(value: Value) -> bool:
    return isinstance(value, Vector) or (isinstance(value, Items) and value.type == "array")


def _cell_type(dtype: Any) -> Any:
    if dtype.kind == "f":
        return DOUBLE if dtype.itemsize == 8 else ir.FloatType()
    return ir.IntType(8 * dtype.itemsize)


class Arrays:
    def __init__(self, scalars: Scalars) -> None:
        self.scalars = scalars
        self.emitter = scalars.emitter
        self.builder = scalars.builder
        self.reads_narrow = self.writes_tables = False

    def vector_at(self, pointer: Any, length: int) -> Vector:
        return Vector(pointer, length, pointer, BYTE(0))

    def element(self, vector: Vector, n: int) -> Number:
        return as_numpys(real(self.emitter.load(self.emitter.at(vector.pointer, DOUBLE, n * vector.step), DOUBLE)))

    def elements(self, value: Value) -> list[Value]:
        if isinstance(value, Vector):
            return [self.element(value, n) for n in range(value.length)]
        if not isinstance(value, Items):
            raise Unsupported(f"{describe(value)} is used as a short vector")
        return value.items

    def floats(self, value: Value) -> list[Any]:
        return [self.scalars.float_of(element) for element in self.elements(value)]

    def array_of(self, elements: list[Value]) -> Value:
        """As `np.array`, whose type follows from its elements'."""
        numbers = [self.scalars.number(self.scalars.wide(element)) for element in elements]
        kinds = {known(number.kind) for number in numbers}
        if kinds in ({INT}, {BOOL}):
            return Items(list(map(as_numpys, numbers)), "array")
        if FLOAT not in kinds:
            self.emitter.bail_if(
                self.scalars.are_whole(*numbers), "an array is made of whole numbers only; write one as a float"
            )
        return self.emitter.new_vector([number.value for number in numbers])

    def each(self, function: Callable[..., Value], *operands: Value) -> Value:
        """A function of numbers, for numbers or arrays or a mix of them."""
        lists = [None if isinstance(one, Number) else self.elements(self._as_array(one)) for one in operands]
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
        word = self.scalars.word_of(key)
        if of_array:  # to numpy a bool is a mask
            self.emitter.bail_if(
                self.emitter.is_equal(self.scalars.number(key).kind, BOOL), "an array is indexed by a bool"
            )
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
        self.writes_tables = True
        inner = self._within(array, key)
        if isinstance(row := self.settled(inner), Vector):
            self.fill(row, value)
        elif inner.sizes or not array.writeable or array.dtype not in (np.float64, np.int64, np.bool_):
            raise Unsupported(f"an array of {array.dtype} is written to in this way")
        elif array.dtype == np.bool_:
            self.emitter.store(self.builder.zext(self.scalars.truth(self.scalars.number(value)), BYTE), inner.pointer)
        else:
            self.emitter.store(self._cell_value(array, value), inner.pointer)

    def _cell_value(self, array: Table, value: Value) -> Any:
        """The array may be a column, so Python writes whatever is not finite, and the world then looks it over."""
        if array.dtype != np.float64:
            return self.scalars.word_of(value)
        number = self.scalars.float_of(value)
        if len(array.sizes) > 1:
            return self.scalars.finite(number)
        self.emitter.bail_if(self.builder.fcmp_unordered("uno", number, number))
        return number

    def fill(self, vector: Vector, value: Value, *, checked: bool = False) -> None:
        floats = [self.scalars.float_of(value)] * vector.length if isinstance(value, Number) else self.floats(value)
        if len(floats) != vector.length:
            raise Unsupported("arrays of different lengths are combined")
        for n, one in enumerate(floats):
            self._store(vector, one, self.emitter.at(vector.pointer, DOUBLE, n * vector.step), checked)

    def settled(self, table: Table) -> Value:
        """A short row is a vector, and takes part in arithmetic."""
        if len(table.sizes) != 1 or table.last_size is None or table.dtype not in (np.float64, np.int64):
            return table
        if table.dtype == np.float64 and table.writeable:
            return Vector(table.pointer, table.last_size, POINTER(None), BYTE(0))
        cells = [replace(table, pointer=self.emitter.at(table.pointer, WORD, n)) for n in range(table.last_size)]
        return Items([self._load(cell) for cell in cells], "array") if not table.writeable else table

    def _store(self, vector: Vector, value: Any, pointer: Any, checked: bool = False) -> None:
        if vector.scratch:
            self.builder.store(value, pointer)
            return
        self.writes_tables |= not checked
        self.emitter.store(value if checked else self.scalars.finite(value), pointer)

    def _part(self, vector: Vector, key: Value) -> Any:
        """A vector for a slice, or else the pointer to one element."""
        if isinstance(key, Items) and key.type == "tuple" and len(key.items) == 2 and constant_of(key.items[0]) is ...:
            key = key.items[1]
        if isinstance(cut := constant_of(key), slice):
            if not (kept := range(vector.length)[cut]):
                raise Unsupported("a slice is empty")
            pointer = self.emitter.at(vector.pointer, DOUBLE, kept.start * vector.step)
            return replace(vector, pointer=pointer, length=len(kept), step=kept.step * vector.step, cut=TRUE)
        if cut is not UNKNOWN and type(cut) is int and -vector.length <= cut < vector.length:
            return self.emitter.at(vector.pointer, DOUBLE, cut % vector.length * vector.step)
        return self.emitter.at(
            vector.pointer, DOUBLE, self.builder.mul(self.index(key, WORD(vector.length)), WORD(vector.step))
        )

    def _within(self, table: Table, key: Value) -> Table:
        keys = key.items if isinstance(key, Items) and key.type == "tuple" else [key]
        if len(keys) > len(table.sizes):
            raise Unsupported("an array has too many indices")
        pointer = table.pointer
        for one, size, stride in zip(keys, table.sizes, table.strides):
            pointer = self.emitter.at(pointer, BYTE, self.builder.mul(self.index(one, size), stride))
        return replace(table, pointer=pointer, sizes=table.sizes[len(keys) :], strides=table.strides[len(keys) :])

    def _load(self, cell: Table) -> Value:
        number = as_numpys(self._widened(cell))
        if cell.dtype not in NARROW_TYPES:
            return number
        self.reads_narrow = True
        return replace(number, narrow=BYTE(NARROW_TYPES.index(cell.dtype) + 1))

    def _widened(self, cell: Table) -> Value:
        value, kind = self.emitter.load(cell.pointer, _cell_type(cell.dtype)), cell.dtype.kind
        if kind == "f":
            return real(self.builder.fpext(value, DOUBLE))
        if kind == "b":
            return self.scalars.boolean(self.builder.icmp_unsigned("!=", value, BYTE(0)))
        return self.scalars.whole((self.builder.sext if kind == "i" else self.builder.zext)(value, WORD))
