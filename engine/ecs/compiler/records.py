"""Calls of classes. A plain dataclass or named tuple is only its fields' values, until something needs the object."""

import dataclasses
import inspect
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from engine.ecs.compiled import portable
from engine.ecs.compiled.naming import is_literal
from engine.ecs.compiler.attributes import Attributes, can_be_compiled, defined_in
from engine.ecs.compiler.boxes import Keywords
from engine.ecs.compiler.values import Instance, Items, Maybe, Object, Outside, Unsupported, Value, all_within, constant
from engine.ecs.windows import has_own_setter, is_generated

Call = Callable[[Value, list[Value], Keywords, bool], Value]


class Records:
    def __init__(self, attributes: Attributes, call: Call) -> None:
        self.attributes = attributes
        self.call = call
        self.boxes = attributes.boxes
        self.inputs = attributes.inputs
        self.emitter = attributes.emitter

    def make(self, cls: type, arguments: list[Value], keywords: Keywords, site: Hashable) -> Value:
        self.inputs.constant(cls)
        if issubclass(cls, tuple) and hasattr(cls, "_fields") and cls.__new__.__module__.startswith("namedtuple"):
            given = self._bound(cls.__new__, [constant(None), *arguments], keywords)
            defaults = cls._field_defaults  # type: ignore[attr-defined]
            return Items([given.get(name) or self._default(defaults[name]) for name in cls._fields], cls=cls)
        if type(cls).__call__ is not type.__call__ or defined_in(cls, "__new__") is not vars(object)["__new__"]:
            raise Unsupported(f"a {cls.__name__} is made")
        init = defined_in(cls, "__init__")
        if not (dataclasses.is_dataclass(cls) and is_generated(init)):
            return self._by_its_init(cls, init, arguments, keywords)
        fields = dataclasses.fields(cls)
        given = self._bound(init, [constant(None), *arguments], keywords)
        if len(inspect.signature(init).parameters) != 1 + sum(field.init for field in fields):
            raise Unsupported(f"{cls.__name__} has an InitVar")
        values = {field.name: given.get(field.name) or self._default_of(field) for field in fields}
        frozen = cls.__dataclass_params__.frozen  # type: ignore[attr-defined]
        is_plain = not hasattr(cls, "__post_init__") and all(field.init for field in fields)
        if not is_plain or (has_own_setter(cls) and not frozen):
            return self._with_post_init(cls, values)
        record = Instance(
            [value for value in values.values() if value], cls=cls, sites=frozenset([] if frozen else [site])
        )
        record.depth = self.emitter.depth
        if site in self.emitter.findings.real:
            return Object(self.boxes.construct(cls, record.items, "yes"), self.boxes.examples_of(record), fresh=True)
        return record

    def _bound(self, function: Any, arguments: list[Value], keywords: Keywords) -> dict[str, Value]:
        try:
            return dict(inspect.signature(function).bind(*arguments, **keywords).arguments)
        except TypeError:
            raise Unsupported from None

    def _default(self, value: Any) -> Value:
        return constant(value) if is_literal(value) else self.boxes.input(self.inputs.constant(value))

    def _default_of(self, field: Any) -> Value | None:
        if field.default_factory is not dataclasses.MISSING:
            return self.call(Outside(field.default_factory), [], {}, False)
        return None if field.default is dataclasses.MISSING else self._default(field.default)

    def _blank(self, cls: type) -> Object:
        made = self.boxes.call(self.inputs.address(object.__new__), [Outside(cls)])
        return Object(made.pointer, [object.__new__(cls)], fresh=True)

    def _run(self, function: Any, arguments: list[Value], keywords: Keywords) -> None:
        """Python calls these itself, and not by way of a portable copy."""
        if not can_be_compiled(function) or (portable.is_makers(function) and is_generated(function)):
            raise Unsupported(f"{function.__qualname__} is called")
        self.call(Outside(function), arguments, keywords, False)

    def _by_its_init(self, cls: type, init: Any, arguments: list[Value], keywords: Keywords) -> Value:
        if hasattr(cls, "__del__"):
            raise Unsupported(f"{cls.__name__} has a __del__")
        self._run(init, [made := self._blank(cls), *arguments], keywords)
        return made

    def _with_post_init(self, cls: type, values: dict[str, Value | None]) -> Value:
        made = self._blank(cls)
        for name, value in values.items():
            if value:
                self.attributes.set(made, name, value)
        if hasattr(cls, "__post_init__"):
            self._run(cls.__post_init__, [made], {})
        return made

    def with_field(self, variable: str, name: str, value: Value) -> bool:
        """Set a field of the record in a variable, if nothing else can see that record."""
        e = self.emitter
        held = e.variables.get(variable)
        record = held.value if isinstance(held, Maybe) else held
        if not isinstance(record, Instance) or not record.sites:
            return False
        names = [field.name for field in dataclasses.fields(record.cls)]
        holders = [
            one for one in (*e.in_hand(), *all_within(value)) if isinstance(one, Instance) and one.sites & record.sites
        ]
        if name not in names or len(holders) > 1 or held is None:
            return False
        e.definite(held)
        items = [value if own == name else item for own, item in zip(names, record.items)]
        e.variables[variable] = replace(record, items=items)
        return True

    def becomes(self, record: Instance, value: Value) -> None:
        """It has been spawned or emitted, so whatever holds it must from now on see this."""
        e = self.emitter
        holders = [one for one in e.in_hand() if isinstance(one, Instance) and one.sites & record.sites]
        names = [name for name, held in e.variables.items() if held is record]
        if len(holders) > len(names) or (names and record.depth != e.depth):
            raise Unsupported(f"a {record.cls.__name__} is spawned or emitted while it is held; make it in the call")
        e.variables |= dict.fromkeys(names, value)
