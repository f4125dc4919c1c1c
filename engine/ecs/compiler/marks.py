"""Calls of the functions that have a mark from `engine/kernel/marks.py`. None means: compile it as any other."""

import functools
import inspect
import typing
from typing import Any

from engine.ecs.compiled.plan import MANY
from engine.ecs.compiler import examples
from engine.ecs.compiler.attributes import is_steady
from engine.ecs.compiler.boxes import Keywords
from engine.ecs.compiler.emitter import give_up
from engine.ecs.compiler.findings import ITEMS, STEADY
from engine.ecs.compiler.inputs import MOST_OPERANDS
from engine.ecs.compiler.operators import Operators
from engine.ecs.compiler.values import (
    THE_NONE,
    UNKNOWN,
    WORD,
    Method,
    Outside,
    Table,
    Unsupported,
    Value,
    constant,
    constant_of,
)
from engine.ecs.compiler.worlds import is_world
from engine.ecs.runtime import layout, loading


class Marks:
    def __init__(self, operators: Operators) -> None:
        self.operators = operators
        self.members = operators.members
        self.boxes = operators.boxes
        self.inputs = operators.inputs
        self.scalars = operators.scalars
        self.emitter = operators.emitter

    def _register_of(self, value: Value) -> int | None:
        """If it can be found before the loop starts."""
        if (fixed := constant_of(value)) is not UNKNOWN:
            return self.inputs.constant(fixed)
        return getattr(value, "register", None)

    def _before_the_loop(self, function: Any, arguments: list[Value]) -> Value | None:
        registers = [register for one in arguments if (register := self._register_of(one)) is not None]
        if len(registers) < len(arguments) or len(registers) >= MOST_OPERANDS or STEADY in self.members.direct:
            return None
        self.members.steady += [one.sample for one in arguments if isinstance(one, Outside) and not is_world(one)]
        return self.boxes.input(self.inputs.call(self.inputs.constant(function), *registers))

    def steady_method(self, method: Method, arguments: list[Value]) -> Value | None:
        """A method whose answer does not change while the loop runs. For many entities, it is asked beforehand."""
        is_worth_it = MANY in self.emitter.findings.lessons
        self.emitter.gains_by_reading_ahead |= not is_worth_it
        if is_worth_it and (result := self._before_the_loop(method.function, [method.owner, *arguments])):
            return result
        choices = method.owner.sample._steady[method.name]  # type: ignore[attr-defined]
        if not (is_worth_it and choices) or len(arguments) != 1 or STEADY in self.members.direct:
            return None
        arms: dict[int, Any] = {
            number: functools.partial(self._before_the_loop, method.function, [method.owner, constant(number)])
            for number in choices
        }
        found: Value = self.emitter.switch(self.scalars.word_of(arguments[0]), arms, give_up)
        return found

    def call(self, mark: str, function: Any, arguments: list[Value], keywords: Keywords) -> Value | None:
        if mark == "uncompiled":
            raise Unsupported(f"{function.__name__} is marked as uncompiled")
        if mark == "lasting" and [getattr(one, "register", None) for one in arguments] == [loading.WORLD]:
            register = self.inputs.lasting_call(function)
            return Outside(self.inputs.samples[register], register)
        if mark == "later":
            bound = inspect.signature(function).bind(*arguments, **keywords)
            bound.apply_defaults()
            given = [one if isinstance(one, Value) else constant(one) for one in bound.args]
            copies = [self.operators.arrays.copied(self.operators.operand(one)) for one in given]
            is_engines = is_steady(function.__module__ or "")  # whose read-only arrays are rows, which never change
            if any(isinstance(one, Table) and (one.writeable or not is_engines) for one in copies):
                raise Unsupported(f"{function.__name__} is given a long array")
            self.emitter.effects += 1
            if not is_engines:
                self.emitter.builder.store(WORD(1), self.emitter.slot(layout.UNSETTLES))
            pointers = self.boxes.tuple_of([self.boxes.pointer(one) for one in copies])
            self.emitter.ask("call_later", self.inputs.address(function), pointers)
            return THE_NONE
        if mark == "settled" and None in map(self._register_of, arguments):
            return None
        if mark in ("steady", "settled") and not keywords:
            for one in arguments:
                self.boxes.before_passing(one)
            if result := self._before_the_loop(function, arguments):
                return result
        return self.pure(function, arguments, keywords)

    def pure(self, function: Any, arguments: list[Value], keywords: Keywords) -> Value:
        self.members.note_read(ITEMS)
        result = self.boxes.call(self.inputs.address(function), arguments, keywords)
        hint = function if isinstance(function, type) else _result_of(function)
        return self.boxes.settle(result.pointer, examples.of_annotation(hint))


def _result_of(function: Any) -> Any:
    try:
        return typing.get_type_hints(function).get("return")
    except NameError:
        return None
