"""Attributes, items, operators and comparisons, for a value of any type."""

import collections
import dataclasses
import enum
import functools
import inspect
import operator
from collections.abc import Callable
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any

import numpy as np

from engine.ecs.compiled.arrays import is_array
from engine.ecs.compiled.components import Components
from engine.ecs.compiled.inputs import identity
from engine.ecs.compiled.scalars import COMPARISONS
from engine.ecs.compiled.values import (
    BIT,
    BOOL,
    FALSE,
    IS_NONE,
    NONE,
    TRUE,
    UNKNOWN,
    UNSET,
    WORD,
    Choice,
    Component,
    Getter,
    Items,
    Lazy,
    Maybe,
    Method,
    Number,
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
)  # fmt: skip
from engine.ecs.fields import code
from engine.ecs.windows import has_own_setter, is_generated

_MOST_OPTIONS = 64  # in a list or a dict that is indexed by a value that varies
_DICTS = (dict, collections.Counter, collections.OrderedDict)
_TUPLE_FIELD = type(vars(collections.namedtuple("Sample", "field"))["field"])
_UNCHANGING = (enum.Enum, type, str, bytes, int, float, frozenset, type(None))
_STEADY_MODULES = ("math", "numpy", "builtins", "engine")


def is_steady(module: str) -> bool:
    """Whether the names in a module keep their values."""
    return module.partition(".")[0] in _STEADY_MODULES


def _equality_is_fixed(value: Any) -> bool:
    cls: Any = type(value)
    return isinstance(value, _UNCHANGING) or cls.__eq__ is object.__eq__


def _is_plain(value: Any, depth: int = 8) -> bool:
    """Whether it is compared by what it holds alone, and holds no component."""
    if _equality_is_fixed(value):
        return True
    if type(value) in (list, tuple, set, *_DICTS):
        parts = list(value.values() if isinstance(value, dict) else value)
    elif dataclasses.is_dataclass(value) and not hasattr(value, "_declared_type") and is_generated(type(value).__eq__):
        parts = [getattr(value, field.name) for field in dataclasses.fields(value)]
    else:
        return isinstance(value, tuple)
    return depth > 0 and all(_is_plain(part, depth - 1) for part in parts)


def _give_up() -> Value:
    raise Unsupported


def _identity(value: Value) -> object:
    """Equal for two values that Python would find to be the same before the loop starts."""
    return identity(value) if isinstance(value, Outside) else getattr(value, "get", None) or repr(constant_of(value))


class Objects:
    """`read_property` compiles a call of a property's function."""

    def __init__(self, components: Components, read_property: Callable[[Any, Value], Value]) -> None:
        self.components = components
        self.inputs = components.inputs
        self.arrays = components.arrays
        self.scalars = components.scalars
        self.emitter = components.emitter
        self.builder, self._read_property = components.builder, read_property

    def over(self, value: Value, action: Callable[[Value], Any]) -> Any:
        """The action for whichever object a choice falls on."""
        if not isinstance(value, Choice):
            return action(value)
        arms: dict[int, Any] = {n: functools.partial(action, option) for n, option in enumerate(value.options)}
        return self.emitter.switch(value.index, arms, _give_up)

    def getter(self, value: Value) -> Getter | None:
        """How Python can find a value before the loop starts, if it can."""
        if (fixed := constant_of(value)) is not UNKNOWN:
            return lambda _: fixed
        return getattr(value, "get", None)

    def hoisted(self, function: Callable[..., Any], *arguments: Value) -> Value | None:
        """A call that is made once for all entities; or None, if its arguments vary among them."""
        getters = [get for argument in arguments if (get := self.getter(argument))]
        if len(getters) < len(arguments):
            return None
        return self.inputs.value(
            (function, *map(_identity, arguments)), lambda system: function(*[get(system) for get in getters])
        )

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Choice):
            return self.over(owner, lambda option: self.attribute(option, name))
        if isinstance(owner, Component):
            if name in (store := self.components.store(owner.type)).kinds:
                return self.components.field(owner, name)
            return self._of_class(owner, store.type, name) or self.inputs.child(Outside(store.type), name)
        if isinstance(owner, Outside):
            return self._of_object(owner, name)
        if name == "shape":
            if isinstance(owner, Table):
                return Items([self.scalars.whole(size) for size in owner.sizes])
            if is_array(owner):
                return constant((len(self.arrays.elements(owner)),))
        return Method(owner, name)

    def _of_class(self, owner: Value, cls: type, name: str) -> Value | None:
        """A method or a property, or None for plain data."""
        found = inspect.getattr_static(cls, name, None)
        if isinstance(found, property):
            if not is_steady(getattr(found.fget, "__module__", "") or ""):
                self.inputs.once(
                    (cls, name, property),
                    lambda: self.inputs.guard(lambda _: getattr(cls, name), lambda now: now is found),
                )
            return self._read_property(found.fget, owner)
        if isinstance(found, FunctionType):
            if not is_steady(found.__module__):
                self.inputs.child(Outside(cls), name)  # so that a change to it is noticed
            return Method(owner, name, found)
        plain = staticmethod | MemberDescriptorType | _TUPLE_FIELD | enum.property
        return Method(owner, name) if hasattr(found, "__get__") and not isinstance(found, plain) else None

    def _of_object(self, owner: Outside, name: str) -> Value:
        sample = owner.sample
        if isinstance(sample, ModuleType) and is_steady(sample.__name__) and hasattr(sample, name):
            return constant(getattr(sample, name))
        if isinstance(sample, ModuleType | type) or name in getattr(sample, "__dict__", ()):
            return self.inputs.child(owner, name)
        if hasattr(type(sample), "__getattr__") and not isinstance(sample, enum.Enum):
            raise Unsupported(f"{describe(owner)} works its attributes out")
        return self._of_class(owner, type(sample), name) or self.inputs.child(owner, name)

    def set_attribute(self, owner: Value, name: str, value: Value, *, in_place: bool = False) -> None:
        if isinstance(owner, Component):
            self.components.set_field(owner, name, value, in_place=in_place)
        elif isinstance(owner, Choice):
            self.over(owner, lambda option: self.set_attribute(option, name, value))
        elif isinstance(owner, Outside) and not has_own_setter(type(owner.sample)):
            found = getattr(type(owner.sample), name, None)
            if hasattr(found, "__set__") and not isinstance(found, MemberDescriptorType):
                raise Unsupported(f"{name} is not set as a plain attribute is")
            self._set_child(owner, name, value, is_item=False)
        else:
            raise Unsupported(f"an attribute of {describe(owner)} is set")

    def _set_child(self, owner: Outside, name: Any, value: Value, is_item: bool) -> None:
        old = self.inputs.child(owner, name, operator.getitem if is_item else getattr)
        if isinstance(old, Vector) and isinstance(value, Vector) and old.length == value.length:  # as after +=
            self.emitter.bail_if(
                self.builder.icmp_unsigned("!=", old.pointer, value.pointer) if old.step == value.step else TRUE
            )
        else:
            self.inputs.set_child(owner, name, value, is_item)

    def item(self, owner: Value, key: Value) -> Value:
        if isinstance(owner, Vector | Table):
            return self.arrays.item(owner, key)
        if isinstance(owner, Choice):
            return self.over(owner, lambda option: self.item(option, key))
        if isinstance(owner, Outside):
            return self._by_key(owner, key, lambda name: self.inputs.child(owner, name, operator.getitem), _give_up)
        if isinstance(owner, Number) and constant_of(key) == (..., None):  # a number spreads over a vector as it is
            return owner
        if not isinstance(owner, Items):
            raise Unsupported(f"{describe(owner)} is indexed")
        if isinstance(cut := constant_of(key), slice) and owner.type != "array":
            return Items(owner.items[cut], owner.type)
        if type(cut) is int and -len(owner.items) <= cut < len(owner.items):
            return owner.items[cut]
        index = self.arrays.index(key, WORD(len(owner.items)), owner.type == "array")
        return self.emitter.switch(index, {n: owner.items[n : n + 1].pop for n in range(len(owner.items))}, _give_up)

    def set_item(self, owner: Value, key: Value, value: Value) -> None:
        if isinstance(owner, Vector | Table):
            self.arrays.set_item(owner, key, value)
        elif isinstance(owner, Outside) and type(owner.sample) in (list, *_DICTS):

            def write(name: Any) -> None:
                if isinstance(owner.sample, dict):  # a new key's place in the order is for Python to give
                    self.emitter.bail_if(self.emitter.negation(self._contains(owner, constant(name))))
                self._set_child(owner, name, value, is_item=True)

            self._by_key(owner, key, write, _give_up)
        else:
            raise Unsupported(f"an item of {describe(owner)} is set")

    def get_item(self, owner: Outside, key: Value, default: Value) -> Value:
        """`dict.get`."""

        def read(name: Any) -> Value:
            present = self._contains(owner, constant(name))
            return self.emitter.branch(
                present, lambda: self.inputs.child(owner, name, operator.getitem), lambda: default
            )

        return self._by_key(owner, key, read, lambda: default)

    def _by_key(self, owner: Outside, key: Value, action: Callable[[Any], Any], absent: Callable[[], Any]) -> Any:
        """The action, with the key as a Python object: written out once for each key that it could be."""
        sample, fixed = owner.sample, constant_of(key)
        if not (type(sample) in _DICTS or isinstance(sample, list | tuple)) or isinstance(fixed, slice):
            raise Unsupported(f"{describe(owner)} is indexed in this way")
        if fixed is not UNKNOWN and isinstance(sample, dict):
            return action(fixed)
        if len(sample) > _MOST_OPTIONS and fixed is UNKNOWN:
            raise Unsupported(f"{describe(owner)} of over {_MOST_OPTIONS} items is indexed; use an array")
        if not isinstance(sample, dict):
            count = self.inputs.length(owner)
            if type(fixed) is int and -count <= fixed < count:
                return action(fixed % count)
            index = self.arrays.index(key, WORD(count), of_array=False)
            return self.emitter.switch(index, {n: functools.partial(action, n) for n in range(count)}, absent)
        names, wanted = list(sample), str if isinstance(key, Text) else int
        if not all(isinstance(name, wanted) for name in names):
            raise Unsupported("a dict's keys are not all text or all whole numbers")
        self.inputs.once(
            ("keys", owner), lambda: self.inputs.guard(owner.get or (lambda _: sample), lambda now: [*now] == names)
        )
        arms: dict[int, Any] = {
            code(name) if wanted is str else int(name): functools.partial(action, name) for name in names
        }
        return self.emitter.switch(key.code if isinstance(key, Text) else self.scalars.word_of(key), arms, absent)

    def items(self, value: Value) -> list[Value]:
        """All the items of something whose length is fixed."""
        if isinstance(value, Lazy):
            return [value.item(n) for n in range(value.count)]
        if isinstance(value, Outside) and isinstance(value.sample, list | tuple) and len(value.sample) <= _MOST_OPTIONS:
            return [self.inputs.child(value, n, operator.getitem) for n in range(self.inputs.length(value))]
        return self.arrays.elements(value)

    def lazily(self, value: Value) -> Lazy:
        """An iterator over it, which reads each item only in its turn."""
        if isinstance(value, Lazy):
            return value
        return Lazy(len(self.items(value)), lambda n: self.item(value, constant(n)), [value])

    def own_method(self, value: Value, name: str) -> Value | None:
        """The result of a special method, such as `__len__`, if the object's class has written its own."""
        if not isinstance(value, Outside | Component) or isinstance(getattr(value, "sample", None), enum.Enum | type):
            return None
        cls = type(value.sample) if isinstance(value, Outside) else value.type
        found = next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), None)
        if not isinstance(found, FunctionType):
            return None
        self._of_class(value, cls, name)
        return self._read_property(found, value)

    def operand(self, value: Value) -> Value:
        """A list from outside as the numbers that are in it now."""
        is_sequence = isinstance(value, Outside) and isinstance(value.sample, list | tuple)
        return Items(self.items(value), "list") if is_sequence else value

    def series(self, value: Value) -> Series | None:
        if not isinstance(value, Table):
            return value if isinstance(value, Series) else None
        return Series(value.sizes[0], lambda index: self.arrays.item(value, self.scalars.whole(index)))

    def truth(self, value: Value) -> Any:
        if isinstance(value, Maybe):
            self.emitter.bail_if(
                self.emitter.is_equal(value.state, UNSET), "this is not of one type on every path to here"
            )
            is_none = self.emitter.is_equal(value.state, IS_NONE)
            found = self.emitter.branch(
                is_none, lambda: constant(False), lambda: self.scalars.boolean(self.truth(value.value))
            )
            return self.truth(found)
        if isinstance(value, Number):
            return self.scalars.truth(value)
        if isinstance(value, Text):
            return self.builder.icmp_signed("!=", value.code, WORD(0))
        if isinstance(value, Items) and value.type != "array":
            return BIT(bool(value.items))
        if isinstance(value, Choice):
            return self.truth(self.over(value, lambda option: self.scalars.boolean(self.truth(option))))
        if (answer := self.own_method(value, "__bool__")) is not None:
            self.emitter.bail_if(
                self.emitter.either(
                    self.emitter.negation(self.emitter.is_equal(self.scalars.number(answer).kind, BOOL)),
                    self.scalars.number(answer).numpy,
                )
            )
            return self.truth(answer)
        if not hasattr(type(getattr(value, "sample", 0)), "__bool__") and (size := self.own_method(value, "__len__")):
            return self.truth(self.length(size))
        if isinstance(value, Component) and not (hasattr(value.type, "__bool__") or hasattr(value.type, "__len__")):
            return TRUE
        if (
            isinstance(value, Outside)
            and not isinstance(value.sample, np.ndarray)
            and (known := self.hoisted(bool, value))
        ):
            return self.truth(known)
        raise Unsupported(f"{describe(value)} is tested for truth")

    def length(self, answer: Value) -> Value:
        """What `len` makes of the answer of a `__len__`."""
        word = self.scalars.word_of(answer)
        self.emitter.bail_if(self.builder.icmp_signed("<", word, WORD(0)))
        return self.scalars.whole(word)

    def _may_compare_early(self, *values: Value) -> bool:
        """Whether the loop can change nothing that their equality or order rests on."""
        samples = [value.sample for value in values if isinstance(value, Outside)]
        if all(map(_equality_is_fixed, samples)):
            return not any(isinstance(getattr(type(one), "__lt__", None), FunctionType) for one in samples)
        return all(map(_is_plain, samples)) and self.inputs.may_rely_on("anything")

    def binary(self, op: str, a: Value, b: Value) -> Value:
        if isinstance(a, Number) and isinstance(b, Number):
            return self.scalars.arithmetic(op, a, b)
        if is_array(a) or is_array(b):
            return self.arrays.arithmetic(op, self.operand(a), self.operand(b))
        if op == "+" and isinstance(a, Items) and isinstance(b, Items) and a.type == b.type != "range":
            return Items(a.items + b.items, a.type)
        raise Unsupported(f"{op} is used on {describe(a)} and {describe(b)}")

    def compare(self, op: str, a: Value, b: Value) -> Value:
        if op in ("is not", "not in"):
            return self.scalars.boolean(
                self.emitter.negation(self.truth(self.compare(op.replace("not", "").strip(), a, b)))
            )
        if op == "is":
            return self._identical(a, b)
        a, b = self.emitter.definite(a), self.emitter.definite(b)
        if op == "in":
            return self.scalars.boolean(self._contains(b, a))
        if is_array(a) or is_array(b):
            return self.arrays.each(functools.partial(self.scalars.comparison, op), self.operand(a), self.operand(b))
        if isinstance(a, Outside) and self._may_compare_early(a, b) and (result := self.hoisted(COMPARISONS[op], a, b)):
            return result
        if isinstance(a, Number) and isinstance(b, Number) and None not in (constant_of(a), constant_of(b)):
            return self.scalars.comparison(op, a, b)
        if op in ("==", "!="):
            equal = self._equal(a, b)
            return self.scalars.boolean(equal if op == "==" else self.emitter.negation(equal))
        return self.scalars.boolean(self.scalars.compare(op, a, b))

    def _equal(self, a: Value, b: Value) -> Any:
        if isinstance(a, Text) and isinstance(b, Text):
            return self.builder.icmp_signed("==", a.code, b.code)
        if isinstance(a, Items) and isinstance(b, Items) and a.type == b.type != "array":
            return functools.reduce(
                self.emitter.both, map(self._equal, a.items, b.items), BIT(len(a.items) == len(b.items))
            )
        if None in (constant_of(a), constant_of(b)):
            if any(is_array(one) or isinstance(one, Table | Outside | Component) for one in (a, b)):
                raise Unsupported("an object is compared with None by ==; use `is`")
            return self.truth(self._identical(a, b))
        return self.scalars.compare("==", a, b)

    def _identical(self, a: Value, b: Value) -> Value:
        a, b = (b, a) if constant_of(a) is None else (a, b)
        if constant_of(b) is None:
            inner = a.value if isinstance(a, Maybe) else a
            found = self.emitter.is_equal(inner.kind, NONE) if isinstance(inner, Number) else FALSE
            if isinstance(a, Maybe):
                self.emitter.bail_if(
                    self.emitter.is_equal(a.state, UNSET), "this is not of one type on every path to here"
                )
                found = self.emitter.select(self.emitter.is_equal(a.state, IS_NONE), TRUE, found)
            return self.scalars.boolean(found)
        if isinstance(a, Component) and isinstance(b, Component):
            return self.scalars.boolean(self.builder.icmp_signed("==", a.row, b.row) if a.type is b.type else FALSE)
        if isinstance(a, Outside) and isinstance(b, Outside) and (result := self.hoisted(operator.is_, a, b)):
            return result
        if isinstance(a, Number) and type(constant_of(b)) is bool:
            is_bool = self.emitter.both(self.emitter.is_equal(a.kind, BOOL), self.emitter.negation(a.numpy))
            return self.scalars.boolean(
                self.emitter.both(is_bool, self.builder.fcmp_ordered("==", a.value, self.scalars.float_of(b)))
            )
        raise Unsupported(f"`is` is used on {describe(a)}")

    def _contains(self, container: Value, item: Value) -> Any:
        is_steady = isinstance(container, Outside) and self._may_search_early(container.sample, item)
        if is_steady and (result := self.hoisted(operator.contains, container, item)):
            return self.truth(result)
        if isinstance(container, Outside) and isinstance(container.sample, dict):
            return self.truth(self._by_key(container, item, lambda _: constant(True), lambda: constant(False)))
        return functools.reduce(self.emitter.either, [self._equal(item, one) for one in self.items(container)], FALSE)

    def _may_search_early(self, container: Any, item: Value) -> bool:
        """The loop adds and removes no keys, but it may write to a list's items, or to the objects among them."""
        if type(container) in (*_DICTS, collections.defaultdict, set, frozenset, range):
            return True
        if type(container) not in (list, tuple, collections.deque):
            return False
        return self.inputs.may_rely_on("lists") and self._may_compare_early(item)
