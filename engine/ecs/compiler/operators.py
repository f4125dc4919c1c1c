"""Operators, comparisons and truth, for a value of any type."""

import enum
import functools
import operator
from collections.abc import Callable
from types import UnionType
from typing import Any

import numpy as np

from engine.ecs.compiled import portable
from engine.ecs.compiler import examples
from engine.ecs.compiler.attributes import can_be_compiled, defined_in
from engine.ecs.compiler.containers import Containers
from engine.ecs.compiler.emitter import is_none
from engine.ecs.compiler.findings import ITEMS
from engine.ecs.compiler.scalars import ARITHMETIC, COMPARISONS, is_number
from engine.ecs.compiler.values import (
    BIT,
    FALSE,
    IS_NONE,
    NULL,
    THE_NONE,
    TRUE,
    UNKNOWN,
    Choice,
    Closure,
    Component,
    Instance,
    Items,
    Maybe,
    Method,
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
from engine.ecs.runtime.helpers.common import YES
from engine.ecs.runtime.layout import BOOL, NONE
from engine.kernel.layouts import TYPE

_BY_PYTHON: dict[str, Callable[..., Any]] = ARITHMETIC | {"**": portable.power}
_NAMES = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow", "&": "and",
    "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift", "@": "matmul",
}  # fmt: skip
_UNARY: dict[str, Callable[..., Any]] = {"-": operator.neg, "+": operator.pos, "~": operator.invert}
_UNCHANGING = (str, bytes, tuple, frozenset, int, float, enum.Enum, np.generic, type(None))
_CONTAINERS = (list, dict, set, frozenset, tuple, range)


def _is_only_itself(thing: Any) -> bool:
    """Whether it equals no other of its class."""
    return isinstance(thing, enum.Enum) and type(thing).__eq__ in (object.__eq__, str.__eq__)


def _refuse_unknown(value: Value) -> None:
    """An attribute that is not understood is taken for a method, which is right only if it is then called."""
    if isinstance(value, Method) and not value.function:
        raise Unsupported(f"{value.name} is not plain data")


class Operators:
    def __init__(self, containers: Containers) -> None:
        self.containers = containers
        self.attributes = containers.attributes
        self.members = containers.members
        self.boxes = containers.boxes
        self.inputs = containers.inputs
        self.arrays = containers.arrays
        self.scalars = containers.scalars
        self.emitter = containers.emitter
        self.builder = containers.builder

    def operand(self, value: Value) -> Value:
        """For numpy: a short sequence that is an object, as the floats that are in it now."""
        is_loose = isinstance(value, Object | Outside | Choice) and self.emitter.may_guess
        if not is_loose or not (count := examples.short_length(self.boxes.examples_of(value))):
            return value
        self.members.note_read(ITEMS)
        return self.arrays.numbers_in(Object(self.boxes.pointer(value)), count)

    def _suits_arrays(self, a: Value, b: Value) -> bool:
        def suits(value: Value, other: Value) -> bool:
            if is_sequence(value):
                return not any(map(self.boxes.is_no_number, value.inner()))
            if isinstance(value, Vector) or not self.boxes.is_no_number(value):
                return True
            is_loose = isinstance(value, Object | Outside | Choice) and self.emitter.may_guess
            return is_loose and isinstance(other, Vector) and bool(examples.short_length(self.boxes.examples_of(value)))

        return (is_array(a) or is_array(b)) and suits(a, b) and suits(b, a)

    def binary(self, op: str, a: Value, b: Value) -> Value:
        if not self.boxes.is_no_number(a) and not self.boxes.is_no_number(b):
            return self.scalars.arithmetic(op, a, b)
        classes = constant_of(a), constant_of(b)
        if op == "|" and all(isinstance(one, type | UnionType) for one in classes):
            return constant(classes[0] | classes[1])
        if (own := self._own(a, f"__{_NAMES[op]}__", b)) is not None:
            return own
        if self._suits_arrays(a, b):
            return self.arrays.arithmetic(op, self.operand(a), self.operand(b))
        if op == "+" and isinstance(a, Items) and isinstance(b, Items) and a.type == b.type == "tuple" and not a.cls:
            return Items(a.items + b.items)
        if is_number(a) and (own := self._own(b, f"__r{_NAMES[op]}__", a)) is not None:
            return own
        return self._by_python(_BY_PYTHON[op], a, b)

    def _by_python(self, function: Callable[..., Any], *operands: Value) -> Value:
        """A sum or a product of lists holds what they held."""
        holds = any(isinstance(one, Items) and one.type != "array" for one in operands)
        is_numpys = any(map(self.containers.is_an_array, operands))
        given = [self._copy_of(one) for one in operands] if holds and not is_numpys else list(operands)
        result = self.boxes.pure_call(function, given, {})
        if isinstance(result, Object) and any(isinstance(one, Items) and one.type == "list" for one in operands):
            result.fresh = not is_numpys
        return result

    def _copy_of(self, value: Value) -> Value:
        if isinstance(value, Items) and is_sequence(value):
            return self.boxes.object(Items(value.items, value.type, value.cls))
        return value

    def _own(self, owner: Value, name: str, *others: Value) -> Value | None:
        result = self.attributes.special(owner, name, *others)
        if result is not None and constant_of(result) is NotImplemented:
            raise Unsupported(f"{name} gives NotImplemented")
        if isinstance(result, Object):
            self.emitter.bail_if(self.builder.icmp_unsigned("==", result.pointer, self.inputs.address(NotImplemented)))
        return result

    def in_place(self, op: str, old: Value, value: Value) -> Value:
        """`+=` and its like. It gives `old` itself if that has been changed."""
        e = self.emitter
        if isinstance(old, Vector):
            new = self.binary(op, old, value)
            if isinstance(new, Items) or is_number(new):
                raise Unsupported
            self.arrays.fill(old, new)
            return old
        if (own := self._own(old, f"__i{_NAMES[op]}__", value)) is not None:
            return own
        if isinstance(old, Items) and old.type in ("list", "array"):
            self.boxes.needs_identity(old)
        found = self.boxes.examples_of(old)
        if not isinstance(old, Object | Outside | Choice | Table) or not self.boxes.is_no_number(old):
            return self.binary(op, old, value)
        if all(isinstance(one, _UNCHANGING) or not hasattr(one, f"__i{_NAMES[op]}__") for one in found):
            changes = e.ask("has_method", self.boxes.pointer(old), self.inputs.address(f"__i{_NAMES[op]}__"))
            e.bail_if(e.is_equal(changes, YES), "an object is changed in place", e.lesson)
            return self.binary(op, old, value)
        if op in ("**", "@"):
            raise Unsupported(f"{op}= is used on {describe(old)}; assign the result of {op} instead")
        result = self.containers.change(getattr(operator, f"__i{_NAMES[op]}__"), old, [value])
        if isinstance(old, Object):
            e.bail_if(self.builder.icmp_unsigned("!=", result.pointer, old.pointer))
        return old

    def unary(self, op: str, value: Value) -> Value:
        n = self.scalars
        function = {"~": n.invert, "-": n.negative, "+": n.positive}[op]
        if is_array(value):
            return self.arrays.each(function, value)
        if not self.boxes.is_no_number(value):
            return function(value)
        own = self._own(value, f"__{_UNARY[op].__name__}__")
        return own or self.boxes.pure_call(_UNARY[op], [value], {})

    def truth(self, value: Value) -> Any:
        e = self.emitter
        _refuse_unknown(value)
        if isinstance(value, Maybe):
            e.bail_if(e.is_unset(value))
            inner = lambda: self.scalars.boolean(self.truth(value.value))  # noqa: E731
            return self.truth(e.branch(e.is_equal(value.state, IS_NONE), lambda: constant(False), inner))
        if is_number(value):
            return self.scalars.truth(self.scalars.number_or_none(value))
        if isinstance(value, Text):
            return self.builder.icmp_signed("!=", value.code, NULL)
        if isinstance(value, Choice):
            return self.truth(e.over(value, lambda option: self.scalars.boolean(self.truth(option))))
        if (answer := self.attributes.special(value, "__bool__")) is not None:
            number = self.scalars.number(answer)
            e.bail_if(e.either(e.negation(e.is_equal(number.kind, BOOL)), number.numpy))
            return self.truth(number)
        cls = self.attributes.class_of(value)
        if isinstance(value, Closure) or (cls and not hasattr(cls, "__bool__") and not hasattr(cls, "__len__")):
            return TRUE
        has_own_length = cls and can_be_compiled(getattr(cls, "__len__", None)) and not hasattr(cls, "__bool__")
        if has_own_length or isinstance(value, Series) or (is_sequence(value) and not is_array(value)):
            return self.truth(self.containers.length(value))
        if cls not in _CONTAINERS:
            self.boxes.note_opaque(value)
        return self._yes(e.ask("truth", self.boxes.pointer(value)))

    def _yes(self, answer: Any) -> Any:
        return self.emitter.is_equal(answer, YES)

    def compare(self, op: str, a: Value, b: Value) -> Value:
        e = self.emitter
        if op in ("is not", "not in"):
            return self.scalars.boolean(e.negation(self.truth(self.compare(op.replace("not", "").strip(), a, b))))
        if op == "is":
            return self.scalars.boolean(self._identical(a, b))
        if op in ("==", "!=") and any(isinstance(one, Maybe) for one in (a, b)):
            return self._equality_of_unsure(op, a, b)
        a, b = e.definite(a), e.definite(b)
        if op == "in":
            return self.scalars.boolean(self._contains(b, a))
        if self._suits_arrays(a, b):
            return self.arrays.each(functools.partial(self.scalars.comparison, op), self.operand(a), self.operand(b))
        if op in ("==", "!="):
            return self._equality(op, a, b)
        if not self.boxes.is_no_number(a) and not self.boxes.is_no_number(b):
            return self.scalars.comparison(op, a, b)
        if self._are_tuples(a, b) and all(map(is_number, a.inner() + b.inner())):
            return self._in_order(op, a.inner(), b.inner())
        return self.boxes.pure_call(COMPARISONS[op], [a, b], {})

    def _equality_of_unsure(self, op: str, a: Value, b: Value) -> Value:
        """Of which one or both may be None, as any variable may that a loop sets."""
        e, inner = self.emitter, [one.value if isinstance(one, Maybe) else one for one in (a, b)]
        if not all(isinstance(one, Number | Text) for one in inner):
            a, b = (Object(self.boxes.pointer(one)) if isinstance(one, Maybe) else one for one in (a, b))
            return self.boxes.pure_call(COMPARISONS[op], [a, b], {})
        unsure, other = (a, b) if isinstance(a, Maybe) else (b, a)
        assert isinstance(unsure, Maybe)
        e.bail_if(e.is_unset(unsure))
        as_none = functools.partial(self.compare, op, THE_NONE, other)
        found: Value = e.branch(
            e.is_equal(unsure.state, IS_NONE), as_none, lambda: self.compare(op, unsure.value, other)
        )
        return found

    def _are_tuples(self, a: Value, b: Value) -> bool:
        """Or lists, whose comparisons are Python's own."""
        if not (isinstance(a, Items) and isinstance(b, Items) and a.type == b.type in ("tuple", "list")):
            return False
        names = [f"__{function.__name__}__" for function in COMPARISONS.values()]
        return all(defined_in(cls, name) is vars(tuple)[name] for cls in (a.cls, b.cls) if cls for name in names)

    def _in_order(self, op: str, first: list[Value], second: list[Value]) -> Value:
        if not first or not second:
            return constant(COMPARISONS[op](len(first), len(second)))
        rest = lambda: self._in_order(op, first[1:], second[1:])  # noqa: E731
        decided = lambda: self.scalars.comparison(op, first[0], second[0])  # noqa: E731
        return self.emitter.branch(self._same_item(first[0], second[0]), rest, decided)

    def _equality(self, op: str, a: Value, b: Value) -> Value:
        e = self.emitter
        if is_number(a) and is_number(b):
            x, y = self.scalars.number_or_none(a), self.scalars.number_or_none(b)
            nones = e.is_equal(x.kind, NONE), e.is_equal(y.kind, NONE)
            alike = lambda: self.scalars.boolean(e.both(*nones) if op == "==" else e.negation(e.both(*nones)))  # noqa: E731
            return e.branch(e.either(*nones), alike, lambda: self.scalars.comparison(op, x, y))
        equal = self._plain_equality(a, b)
        if equal is None:
            equal = self._plain_equality(b, a)
        if equal is None:
            return self.boxes.pure_call(COMPARISONS[op], [a, b], {})
        return self.scalars.boolean(equal if op == "==" else e.negation(equal))

    def _plain_equality(self, a: Value, b: Value) -> Any:
        """None unless the answer is sure to be one of Python's own booleans."""
        e, fixed = self.emitter, constant_of(b)
        if isinstance(a, Text) and isinstance(b, Text):
            return self.builder.icmp_signed("==", a.code, b.code)
        if isinstance(a, Text) and isinstance(b, Number):
            return FALSE
        if self._are_tuples(a, b) and not any(map(is_array, a.inner() + b.inner())):
            return functools.reduce(
                e.both, map(self._same_item, a.inner(), b.inner()), BIT(len(a.inner()) == len(b.inner()))
            )
        is_plain = isinstance(b, Text) or fixed is None or (isinstance(b, Outside) and _is_only_itself(b.sample))
        if isinstance(a, Object) and isinstance(b, Object) and a.examples and e.may_guess:
            if not all(isinstance(one, str | enum.Enum | None) for one in a.examples + b.examples):
                return None
            self.boxes.note_opaque(a, b)
            return self._yes(e.ask("equal", a.pointer, b.pointer, reason="== gives no bool", lesson=e.lesson))
        if (
            not is_plain
            or not isinstance(a, Object | Outside | Choice)
            or self.containers.is_an_array(a)
            or not e.may_guess
        ):
            return None
        first, second = self.boxes.pointer(a), self.boxes.pointer(b)

        def asked() -> Value:
            return self.scalars.boolean(
                self._yes(e.ask("equal", first, second, reason="== gives no bool", lesson=e.lesson))
            )

        same = self.builder.icmp_unsigned("==", first, second)
        if isinstance(b, Outside):
            alike = self.builder.icmp_unsigned("==", e.peek(first, TYPE), self.inputs.address(type(b.sample)))
            return self.truth(e.branch(alike, lambda: self.scalars.boolean(same), asked))
        return self.truth(e.branch(same, lambda: constant(True), asked))

    def _same_item(self, a: Value, b: Value) -> Any:
        """In a container, even NaN equals itself, which is for Python to tell."""
        for one in (a, b):
            if isinstance(one, Number) and one.constant is UNKNOWN:
                self.emitter.bail_if(self.builder.fcmp_unordered("uno", one.value, one.value))
        if any(isinstance(one, Text | Outside) or is_number(one) or is_sequence(one) for one in (a, b)):
            return self.truth(self.compare("==", a, b))
        return self._yes(self.emitter.ask("contains", self.boxes.pointer(Items([b])), self.boxes.pointer(a)))

    def _identical(self, a: Value, b: Value) -> Any:
        e = self.emitter
        a, b = (b, a) if is_none(a) or (type(constant_of(a)) is bool and not is_none(b)) else (a, b)
        if isinstance(a, Maybe):
            e.bail_if(e.is_unset(a))
            absent = lambda: self.scalars.boolean(self._identical(constant(None), b))  # noqa: E731
            inner = lambda: self.scalars.boolean(self._identical(a.value, b))  # noqa: E731
            return self.truth(e.branch(e.is_equal(a.state, IS_NONE), absent, inner))
        if isinstance(b, Maybe):
            return self._identical(b, a)
        _refuse_unknown(a)
        if is_none(b) and not isinstance(a, Object):
            return e.is_equal(a.kind, NONE) if isinstance(a, Number) else FALSE
        if isinstance(a, Component) and isinstance(b, Component):
            self.attributes.components.check_still_there(a)
            self.attributes.components.check_still_there(b)
            return self.builder.icmp_signed("==", a.row, b.row) if a.type is b.type else FALSE
        if isinstance(a, Number) and type(fixed := constant_of(b)) is bool:
            is_bool = e.both(e.is_equal(a.kind, BOOL), e.negation(a.numpy))
            return e.both(is_bool, e.is_equal(a.word, int(fixed)))
        if isinstance(a, Outside) and isinstance(b, Outside) and a.register is None and b.register is None:
            return BIT(a.sample is b.sample)
        if any(isinstance(one, Object | Outside | Choice | Table) for one in (a, b)):
            is_single = any(isinstance(constant_of(one), enum.Enum | bool | None | type) for one in (a, b))
            if is_single or not any(isinstance(one, Number | Text | Vector | Items) for one in (a, b)):
                return self.builder.icmp_unsigned("==", self.boxes.pointer(a), self.boxes.pointer(b))
        for one in (a, b):
            if isinstance(one, Items) and one.sites:
                self.boxes.needs_identity(one)
        raise Unsupported(f"`is` is used on {describe(a)}; use == instead")

    def _contains(self, container: Value, item: Value) -> Any:
        e = self.emitter
        if (own := self.attributes.special(container, "__contains__", item)) is not None:
            return self.truth(own)
        if is_sequence(container) and not is_array(container) and not isinstance(item, Vector | Instance):
            found: Value = constant(False)
            for one in container.inner():
                look = functools.partial(lambda one: self.scalars.boolean(self._same_item(one, item)), one)
                found = e.branch(self.truth(found), lambda: constant(True), look)
            return self.truth(found)
        self.members.note_read(ITEMS)
        if not (isinstance(container, Outside) and isinstance(container.sample, dict | set | frozenset)):
            self.boxes.note_opaque(container)
        self.boxes.note_opaque(item)
        reason = "`in` is asked of an iterator, or of a class of your own"
        pointer = self.boxes.pointer(container)

        def looked_up() -> Any:
            with self.boxes.as_a_key(item) as boxed:
                return e.ask("contains", pointer, boxed, reason=reason)

        if isinstance(item, Text) and item.is_only_a_code:
            return self._yes(e.ask_quickly("contains_code", [pointer, item.code], looked_up))
        return self._yes(looked_up())
