"""Reads and writes of components' fields, with the checks that `engine.ecs.fields` makes, and the world's methods."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np
from llvmlite import ir

from engine.ecs import fields
from engine.ecs.compiled.emitter import DOOMED, DOOMED_COUNT, known
from engine.ecs.compiled.inputs import Inputs
from engine.ecs.compiled.scalars import real
from engine.ecs.compiled.values import (
    BYTE,
    DOUBLE,
    FALSE,
    POINTER,
    TRUE,
    UNKNOWN,
    WORD,
    Component,
    Items,
    Maybe,
    Number,
    Series,
    Table,
    Text,
    Unsupported,
    Value,
    Vector,
    constant,
    constant_of,
    describe,
    vectors_in,
)  # fmt: skip
from engine.ecs.entities import ROW_MASK
from engine.ecs.windows import has_own_setter

MOST_DOOMED = 4096  # despawns that wait for the loop to stop
_KINDS = (
    fields.Number, fields.Bounded, fields.Id, fields.Label, fields.Vector, fields.Size, fields.Rotation, fields.Paint,
)  # fmt: skip


class Components:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.arrays = inputs.arrays
        self.scalars = inputs.scalars
        self.emitter = inputs.emitter
        self.builder = inputs.emitter.builder

    def store(self, cls: type) -> Any:
        """The sample world's. The code is for worlds whose stores have the same definition of the class."""
        store = self.inputs.system.world._store(cls)
        defined = store.type
        self.inputs.once(
            cls, lambda: self.inputs.guard(lambda system: system.world._store(cls).type, lambda now: now is defined)
        )
        return store

    def _column(self, cls: type, name: str) -> Any:
        self.store(cls)
        return self.inputs.word((cls, name), lambda system: system.world._store(cls).addresses[name], POINTER)

    def has(self, cls: type, row: Any) -> Any:
        return self.builder.icmp_unsigned(
            "!=", self.emitter.load(self.emitter.at(self._column(cls, ""), BYTE, row), BYTE), BYTE(0)
        )

    def id_at(self, row: Any) -> Any:
        ids = self.inputs.word("ids", lambda system: system.world._ids_address, POINTER)
        return self.emitter.load(self.emitter.at(ids, WORD, row), WORD)

    def _cell(self, component: Component, name: str) -> tuple[Any, Any]:
        kind = self.store(component.type).kinds[name]
        if type(kind) not in _KINDS:
            raise Unsupported(f"{component.type.__name__}.{name} is not a number, a vector or a Name")
        size = np.dtype(kind.dtype).itemsize * (kind.shape[0] if kind.shape else 1)
        return kind, self.emitter.at(
            self._column(component.type, name), BYTE, self.builder.mul(component.row, WORD(size))
        )

    def field(self, component: Component, name: str) -> Value:
        kind, cell = self._cell(component, name)
        if kind.shape:
            return self.arrays.vector_at(cell, kind.shape[0])
        if isinstance(kind, fields.Label):
            return Text(self.emitter.load(cell, WORD))
        if kind.dtype is np.bool_:
            return self.scalars.boolean(self.builder.icmp_unsigned("!=", self.emitter.load(cell, BYTE), BYTE(0)))
        return (
            real(self.emitter.load(cell, DOUBLE))
            if kind.dtype is np.float64
            else self.scalars.whole(self.emitter.load(cell, WORD))
        )

    def set_field(self, component: Component, name: str, value: Value, *, in_place: bool = False) -> None:
        """`in_place` says that a vector is being given its own view, as after `+=`."""
        store = self.store(component.type)
        if name not in store.kinds or has_own_setter(store.type):
            raise Unsupported(f"{component.type.__name__}.{name} is not set as a plain field is")
        kind, cell = self._cell(component, name)
        if kind.shape:
            old, numbers = self.arrays.vector_at(cell, kind.shape[0]), self._checked_vector(kind, value)
            if not in_place:
                self._let_go(old, value)
            self.arrays.fill(old, numbers, checked=True)
        elif isinstance(kind, fields.Label):
            if not isinstance(value, Text):
                raise Unsupported(f"{describe(value)} is used as a Name")
            if kind.check:  # Python must look a new name up
                self.emitter.bail_if(self.builder.icmp_signed("!=", value.code, self.emitter.load(cell, WORD)))
            self.emitter.store(value.code, cell)
        elif kind.dtype is np.int64:
            self.emitter.store(self.scalars.word_of(value), cell)
        else:
            number = self.scalars.number(value)
            self.emitter.bail_if(self.builder.fcmp_unordered("uno", number.value, number.value))
            if isinstance(kind, fields.Bounded):
                self.scalars.finite(number.value)
            self.emitter.store(
                self.builder.zext(self.scalars.truth(number), BYTE) if kind.dtype is np.bool_ else number.value, cell
            )

    def _let_go(self, old: Vector, value: Value) -> None:
        """Before a field is given a new vector: the variables that hold the old one get a copy of it."""
        e, b = self.emitter, self.builder

        def holds_it(vector: Vector) -> Any:
            if vector.scratch or isinstance(vector.base, ir.Constant):
                return FALSE
            return b.icmp_unsigned("==", vector.base, old.base)

        is_itself = e.both(holds_it(value), e.negation(value.cut)) if isinstance(value, Vector) else FALSE
        replaced = e.negation(is_itself)
        for vector in (vector for held in e.held[: e.held_outside] for vector in vectors_in(held)):
            e.bail_if(e.both(replaced, holds_it(vector)), "a vector is assigned while a caller or a loop holds it")

        @functools.cache
        def copy() -> Vector:
            return e.new_vector(self.arrays.floats(old))

        def moved(held: Value) -> Value:
            if isinstance(held, Maybe):
                return replace(held, value=moved(held.value))
            if isinstance(held, Items):
                return Items(list(map(moved, held.items)), held.type)
            if not isinstance(held, Vector) or known(hit := e.both(replaced, holds_it(held))) == 0:
                return held
            e.bail_if(e.both(hit, held.cut), "a vector is assigned while a variable holds a slice of it")
            if (held.length, held.step) != (old.length, 1):
                return held
            return held.rebuilt(iter([e.select(hit, new, kept) for new, kept in zip(copy().parts(), held.parts())]))

        for name, held in e.variables.items():
            if any(not vector.scratch for vector in vectors_in(held)):
                e.variables[name] = moved(held)

    def _checked_vector(self, kind: Any, value: Value) -> Value:
        b, length = self.builder, kind.shape[0]
        if isinstance(kind, fields.Paint) and isinstance(value, Text):
            value = self._color(value)
        is_size = isinstance(kind, fields.Size) and isinstance(value, Number)
        floats = [self.scalars.float_of(value)] * length if is_size else self.arrays.floats(value)
        if isinstance(kind, fields.Paint) and len(floats) == 3:
            floats.append(DOUBLE(1.0))
        if len(floats) != length:
            raise Unsupported
        self.scalars.finite(functools.reduce(b.fadd, floats))
        if isinstance(kind, fields.Rotation):
            size = self.emitter.intrinsic("sqrt", functools.reduce(b.fadd, [b.fmul(one, one) for one in floats]))
            self.emitter.bail_if(b.fcmp_ordered("<", size, DOUBLE(1e-9)))
            is_unit = b.fcmp_ordered("<", self.emitter.intrinsic("fabs", b.fsub(size, DOUBLE(1.0))), DOUBLE(1e-6))
            floats = [b.select(is_unit, one, b.fdiv(one, size)) for one in floats]
        return Items([real(one) for one in floats])

    def _color(self, text: Text) -> Value:
        """A colour's name is looked up among those that the function spells out."""
        if get := text.get:
            return self.inputs.value(("color", get), lambda system: fields.rgba(get(system)))
        arms: dict[int, Any] = {}
        for name in [text.constant] if text.constant is not UNKNOWN else self.inputs.spelt:
            try:
                arms[fields.code(name)] = functools.partial(constant, fields.rgba(name))
            except ValueError:
                continue
        return self.emitter.switch(text.code, arms, lambda: self.emitter.bail_if(TRUE, "a colour is a Name"))

    def _row_of(self, entity: Value) -> tuple[Any, Any]:
        """Whether it is alive, and its row if so."""
        word = self.scalars.word_of(entity)
        row, top = self.builder.and_(word, WORD(ROW_MASK)), self.inputs.word("top", lambda system: system.world._top)
        row = self.builder.select(self.builder.icmp_signed("<", row, top), row, WORD(0))
        there = self.builder.icmp_signed("==", self.id_at(row), word)
        return self.builder.and_(there, self.builder.icmp_signed("!=", word, WORD(0))), row

    def _type(self, value: Value) -> type:
        if not isinstance(cls := constant_of(value), type) or not hasattr(cls, "__dataclass_fields__"):
            raise Unsupported(f"{describe(value)} is used as a component's type")
        return cls

    # These stand for the world's methods of the same names.

    def world_alive(self, entity: Value) -> Value:
        return self.scalars.boolean(self._row_of(entity)[0])

    def world_has(self, entity: Value, cls: Value) -> Value:
        alive, row = self._row_of(entity)
        return self.scalars.boolean(self.builder.and_(alive, self.has(self._type(cls), row)))

    def world_get(self, entity: Value, cls: Value) -> Value:
        alive, row = self._row_of(entity)
        self.emitter.bail_if(self.builder.not_(self.builder.and_(alive, self.has(self._type(cls), row))))
        return Component(self._type(cls), row)

    def world_despawn(self, entities: Value) -> Value:
        if not isinstance(entities, Number):
            raise Unsupported
        count = self.emitter.read(DOOMED_COUNT)
        full = self.builder.icmp_signed(">=", count, WORD(MOST_DOOMED))
        self.emitter.bail_if(self.builder.or_(full, self.builder.not_(self._row_of(entities)[0])))
        self.builder.store(
            self.scalars.word_of(entities), self.emitter.at(self.emitter.read(DOOMED, POINTER), WORD, count)
        )
        self.emitter.store(self.builder.add(count, WORD(1)), self.emitter.slot(DOOMED_COUNT))
        return constant(None)

    def world_query(self, *types: Value, without: Value | None = None) -> Series:
        classes = tuple(map(self._type, types))
        absent = tuple(map(self._type, without.items if isinstance(without, Items) else [without] if without else []))
        rows = self.inputs.value(("rows", classes, absent), lambda system: system.world.rows(*classes, without=absent))
        assert isinstance(rows, Table)

        def item(index: Any) -> Value:
            row = self.emitter.load(self.emitter.at(rows.pointer, WORD, index), WORD)
            return Items([self.scalars.whole(self.id_at(row)), Items([Component(cls, row) for cls in classes])])

        return Series(rows.sizes[0], item)

    def world_each(self, cls: Value, without: Value | None = None) -> Value:
        query = self.world_query(cls, without=without)

        def item(index: Any) -> Value:
            entity, parts = self.arrays.elements(query.item(index))
            return Items([entity, *self.arrays.elements(parts)])

        return Series(query.count, item)
