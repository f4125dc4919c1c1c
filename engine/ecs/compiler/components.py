"""Reads and writes of components' fields, with the checks that `engine.ecs.fields` makes."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np
from llvmlite import ir

from engine.ecs import fields
from engine.ecs.compiler import examples
from engine.ecs.compiler.boxes import Boxes
from engine.ecs.compiler.instructions import known
from engine.ecs.compiler.scalars import is_number, real
from engine.ecs.compiler.values import (
    BYTE,
    DOUBLE,
    FALSE,
    NULL,
    POINTER,
    UNKNOWN,
    WORD,
    Component,
    Items,
    Maybe,
    Object,
    Text,
    Unsupported,
    Value,
    Vector,
    constant,
    vectors_in,
)  # fmt: skip
from engine.ecs.runtime import loading
from engine.ecs.windows import has_own_setter

_KINDS = (
    fields.Number, fields.Bounded, fields.Id, fields.Label, fields.Vector, fields.Size, fields.Rotation, fields.Paint,
    fields.Kind, fields.Single,
)  # fmt: skip
_LOOKED_AT = 64  # rows, for examples
SEVERAL = -1  # in `replaced`


class Components:
    def __init__(self, boxes: Boxes) -> None:
        self.boxes = boxes
        self.inputs = boxes.inputs
        self.arrays = boxes.arrays
        self.scalars = boxes.scalars
        self.emitter = boxes.emitter
        self.builder = boxes.builder
        self.read_of_others: set[tuple[type, str]] = set()  # fields
        self._spelt: dict[str, None] = {}  # the strings that the function has spelt out so far

    def store(self, cls: type) -> Any:
        """The sample world's."""
        return self.inputs.samples[self.boxes.store_register(cls)]

    def column(self, cls: type, name: str) -> Any:
        """With "", the one that says which rows have the component."""
        addresses = self.inputs.attribute(self.boxes.store_register(cls), "addresses")
        return self.inputs.word(self.inputs.item(addresses, name), POINTER)

    def has(self, cls: type, row: Any) -> Any:
        cell = self.emitter.at(self.column(cls, ""), BYTE, row)
        return self.builder.icmp_unsigned("!=", self.emitter.load(cell, BYTE), BYTE(0))

    def id_at(self, row: Any) -> Any:
        ids = self.inputs.word(self.inputs.attribute(loading.WORLD, "_ids_address"), POINTER)
        return self.emitter.load(self.emitter.at(ids, WORD, row), WORD)

    def replaced(self, cls: type) -> Any:
        """Memory that holds 1 + the row whose component of this type the entity's turn has replaced, or `SEVERAL`."""
        return self.inputs.once(("replaced", cls), lambda: self.emitter.counter(WORD))

    def check_still_there(self, component: Component) -> None:
        """One that has been removed or replaced is a plain object again, which only Python can give."""
        if component.type in self.emitter.findings.removed:
            b, replaced = self.builder, self.emitter.load(self.replaced(component.type), WORD)
            stale = b.or_(
                b.icmp_signed("==", replaced, b.add(component.row, WORD(1))), b.icmp_signed("<", replaced, NULL)
            )
            reason = f"a {component.type.__name__} is used after one was removed or replaced; use it before"
            self.emitter.bail_if(b.or_(stale, b.not_(self.has(component.type, component.row))), reason)

    def _cell(self, component: Component, name: str) -> tuple[Any, Any]:
        kind = self.store(component.type).kinds[name]
        if type(kind) not in _KINDS:
            raise Unsupported(f"{component.type.__name__}.{name} has a kind of its own")
        size = np.dtype(kind.dtype).itemsize * (kind.shape[0] if kind.shape else 1)
        offset = self.builder.mul(component.row, WORD(size))
        return kind, self.emitter.at(self.column(component.type, name), BYTE, offset)

    def _vector(self, component: Component, name: str) -> Vector:
        kind, cell = self._cell(component, name)
        return Vector(cell, kind.shape[0], cell, BYTE(0), field_of=(component, name))

    def field(self, component: Component, name: str) -> Value:
        e = self.emitter
        self.check_still_there(component)
        if component.row is not e.row:
            self.read_of_others.add((component.type, name))
        kind, cell = self._cell(component, name)
        if kind.shape:
            return self._vector(component, name)
        if kind.dtype is object:
            return self.boxes.settle(e.load(cell, WORD), self._examples(component.type, name))
        if isinstance(kind, fields.Label):
            return Text(e.load(cell, WORD))
        if kind.dtype is np.bool_:
            return self.scalars.boolean(self.builder.icmp_unsigned("!=", e.load(cell, BYTE), BYTE(0)))
        return real(e.load(cell, DOUBLE)) if kind.dtype is np.float64 else self.scalars.whole(e.load(cell, WORD))

    def _examples(self, cls: type, name: str) -> list[Any]:
        store, system = self.store(cls), self.inputs.system
        rows = store.occupied(system.world._top)
        rows = [*rows[:: len(rows) // _LOOKED_AT + 1], *(row for row in system.odd_rows if store.has[row])]
        return examples.joined(store.arrays[name][rows].tolist(), examples.of_annotation(fields.annotations(cls)[name]))

    def set_field(self, component: Component, name: str, value: Value, *, in_place: bool = False) -> None:
        """`in_place` says that a vector is being given its own view, as after `+=`."""
        store = self.store(component.type)
        if name not in store.kinds or has_own_setter(store.type):
            raise Unsupported(f"{component.type.__name__}.{name} is not set as a plain field is")
        self.check_still_there(component)
        checked = self.checked(component.type, name, value, held_by=component)
        if store.kinds[name].shape and not in_place:
            self._let_go(self._vector(component, name), value)
        self.write(component, name, checked)

    def checked(self, cls: type, name: str, value: Value, *, held_by: Component | None = None) -> list[Any]:
        """The numbers that the field's column would hold, for a new component or else for this one."""
        kind = self.store(cls).kinds[name]
        if kind.shape:
            return self._checked_vector(kind, self.emitter.definite(value))
        if kind.dtype is object:
            return [self.boxes.pointer(value, keep="detach")]
        value = self.emitter.definite(value)
        if isinstance(kind, fields.Label):
            return [self._checked_name(cls, name, value, held_by)]
        if kind.dtype is np.int64:
            return [self.scalars.word_of(value)]
        number = self.scalars.number(value)
        self.emitter.bail_if(self.builder.fcmp_unordered("uno", number.value, number.value))
        if kind.dtype is np.bool_:
            return [self.builder.zext(self.scalars.truth(number), BYTE)]
        if isinstance(kind, fields.Bounded):
            self.scalars.finite(number.value)
        return [self.scalars.float_of(number)]

    def write(self, component: Component, name: str, checked: list[Any], *, vacant: bool = False) -> None:
        """Nothing need be undone in a row that is `vacant`, but for the objects that it holds."""
        e, (kind, cell) = self.emitter, self._cell(component, name)
        own = self.arrays.note_write(component, name)
        if kind.dtype is object:
            e.effects += 1
            e.ask("set_cell", cell, *checked)
            return
        for n, number in enumerate(checked):
            if vacant:
                self.builder.store(number, e.at(cell, number.type, n))
            else:
                e.store(number, e.at(cell, number.type, n), own=own)

    def _checked_name(self, cls: type, name: str, value: Value, held_by: Component | None) -> Any:
        """Python looks up one that must be that of a file, once, unless the component has it already."""
        e, code = self.emitter, self.boxes.text(value).code
        if self.store(cls).kinds[name].check:
            last = self.inputs.flag((cls, name, id(code)))
            kind = self.inputs.item(self.inputs.attribute(self.boxes.store_register(cls), "kinds"), name)

            def look_up() -> None:
                self.boxes.call(self.inputs.method(kind, "check_once"), [value], opaque=False)
                self.builder.store(self.builder.add(code, WORD(1)), last)

            is_new = self.builder.icmp_signed("!=", self.builder.add(code, WORD(1)), e.load(last, WORD))
            if held_by:
                is_new = e.both(
                    is_new, self.builder.icmp_signed("!=", code, e.load(self._cell(held_by, name)[1], WORD))
                )
            e.branch(is_new, look_up, lambda: None)
        return code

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
                return replace(held, items=list(map(moved, held.items)))
            if not isinstance(held, Vector) or known(hit := e.both(replaced, holds_it(held))) == 0:
                return held
            e.bail_if(e.both(hit, held.cut), "a vector is assigned while a variable holds a slice of it")
            if (held.length, held.step) != (old.length, 1):
                return held
            return held.rebuilt(iter([e.select(hit, new, kept) for new, kept in zip(copy().parts(), held.parts())]))

        for name, held in e.variables.items():
            if any(not vector.scratch for vector in vectors_in(held)):
                e.variables[name] = moved(held)

    def _checked_vector(self, kind: Any, value: Value) -> list[Any]:
        b, length = self.builder, kind.shape[0]
        if isinstance(kind, fields.Paint) and not isinstance(value, Vector | Items) and not self._is_numbers(value):
            value = self._color(value)
        if isinstance(kind, fields.Size) and is_number(value):
            floats = [self.scalars.float_of(value)] * length
        else:
            value = self.boxes.loosened(value)
            floats = self.arrays.floats(value, None if isinstance(kind, fields.Paint) else length)
        if isinstance(kind, fields.Paint) and len(floats) == 3:
            floats.append(DOUBLE(1.0))
        if len(floats) != length:
            raise Unsupported
        if isinstance(kind, fields.Rotation):
            return self._at_length_one(floats)
        self.scalars.finite(functools.reduce(b.fadd, floats))
        return floats

    def _at_length_one(self, floats: list[Any]) -> list[Any]:
        e, b = self.emitter, self.builder
        square = functools.reduce(b.fadd, [b.fmul(one, one) for one in floats])

        def is_near_one(number: Any, margin: float) -> Any:
            return b.fcmp_ordered("<", e.intrinsic("fabs", b.fsub(number, DOUBLE(1.0))), DOUBLE(margin))

        def scaled() -> Value:
            size = e.intrinsic("sqrt", self.scalars.finite(square))
            e.bail_if(b.fcmp_ordered("<", size, DOUBLE(1e-9)))
            is_unit = is_near_one(size, 1e-6)
            return Items([real(b.select(is_unit, one, b.fdiv(one, size))) for one in floats])

        found = e.branch(is_near_one(square, 1e-6), lambda: Items(list(map(real, floats))), scaled)
        return [number.value for number in found.items]

    def note_text(self, text: str) -> None:
        self._spelt[text] = None

    def _is_numbers(self, value: Value) -> bool:
        """Whether a colour has been met, and was of numbers. Its annotation alone would allow a name too."""
        found = self.boxes.examples_of(value) if isinstance(value, Object) and self.emitter.may_guess else []
        return not any(isinstance(one, examples.AnyVector) for one in found) and examples.short_length(found) in (3, 4)

    def _color(self, value: Value) -> Value:
        """A colour's name is first looked for among those that the function spells out."""

        def by_python() -> Value:
            convert = fields.parse_color if isinstance(value, Text) else fields.rgba
            found = self.boxes.call(self.inputs.address(convert), [value], opaque=not isinstance(value, Text))
            return Items(self.arrays.numbers_in(found, 4).items)

        if not isinstance(value, Text):
            return by_python()
        if value.register is not None:
            return self.boxes.input(self.inputs.call(self.inputs.constant(fields.rgba), value.register))
        arms: dict[int, Any] = {}
        for name in [value.constant] if value.constant is not UNKNOWN else self._spelt:
            try:
                arms[fields.code(name)] = functools.partial(constant, fields.rgba(name))
            except ValueError:
                continue
        return self.emitter.switch(value.code, arms, by_python)
