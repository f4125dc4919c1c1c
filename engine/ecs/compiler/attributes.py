"""Reads and sets attributes, for a value of any type."""

import collections
import dataclasses
import enum
import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any

from engine.ecs.compiled import portable, strangers
from engine.ecs.compiler import examples
from engine.ecs.compiler.components import Components
from engine.ecs.compiler.members import ATTRIBUTE, GLOBAL, Members
from engine.ecs.compiler.values import (
    Choice,
    Component,
    Instance,
    Items,
    Method,
    Number,
    Object,
    Outside,
    Table,
    Unsupported,
    Value,
    constant,
    describe,
    is_array,
)  # fmt: skip
from engine.ecs.runtime import layout, loading
from engine.ecs.stored import field_names
from engine.ecs.windows import has_own_setter
from engine.kernel.layouts import TYPE

_TUPLE_FIELD = type(vars(collections.namedtuple("Sample", "field"))["field"])
_DATA = MemberDescriptorType | _TUPLE_FIELD | GetSetDescriptorType
_STEADY_MODULES = ("math", "numpy", "builtins", "engine")
_OF_A_MEMBER = {"value": "_value_", "name": "_name_"}  # of an enum
Inline = Callable[[Any, list[Value]], Value]


def is_steady(module: str) -> bool:
    """Whether the names in a module keep their values."""
    return module.partition(".")[0] in _STEADY_MODULES


def defined_in(cls: type, name: str) -> Any:
    """What the class has under a name, as it was written."""
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), None)


def can_be_compiled(function: Any) -> bool:
    return isinstance(function, FunctionType) and (portable.is_engines(function) or portable.is_makers(function))


class Attributes:
    """`inline` compiles a call of a property's function, or of a special method."""

    def __init__(self, components: Components, members: Members, inline: Inline) -> None:
        self.components = components
        self.members = members
        self.inline = inline
        self.boxes = components.boxes
        self.inputs = components.inputs
        self.arrays = components.arrays
        self.scalars = components.scalars
        self.emitter = components.emitter
        self.builder = components.builder

    def steady_name(self, module: str, name: str, value: Any) -> Value:
        self.inputs.folded[module, name] = value
        return constant(value)

    def class_of(self, value: Value) -> type | None:
        """If it is sure."""
        if isinstance(value, Component):
            return self.components.store(value.type).type
        return type(value.sample) if isinstance(value, Outside) else getattr(value, "cls", None)

    def get(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Choice):
            return self.emitter.over(owner, lambda option: self.get(option, name))
        if isinstance(owner, Outside):
            return self._of_outside(owner, name)
        if isinstance(owner, Object):
            return self._of_object(owner, name)
        if cls := self.class_of(owner):
            if name in (names := field_names(cls) or ()):
                if isinstance(owner, Component):
                    return self.components.field(owner, name)
                return owner.inner()[names.index(name)]
            if isinstance(owner, Component) and not hasattr(cls, name):
                raise Unsupported(f"{name} is not a field of {cls.__name__}; declare it as one")
            return self.of_class(owner, cls, name) or self.members.get(Outside(cls), ATTRIBUTE, name)
        if isinstance(owner, Number) and name in _OF_A_MEMBER:
            member = self.boxes.pointer(owner)
            return Object(self.emitter.ask("attribute", member, self.inputs.address(_OF_A_MEMBER[name])))
        return self._of_array(owner, name) or Method(owner, name)

    def _of_array(self, owner: Value, name: str) -> Value | None:
        if not (isinstance(owner, Table) or is_array(owner)):
            return None
        sizes: list[Value] = [self.scalars.whole(size) for size in owner.sizes] if isinstance(owner, Table) else []
        sizes = sizes or [constant(len(self.arrays.elements(owner)))]
        if name in ("shape", "ndim"):
            return Items(list(sizes)) if name == "shape" else constant(len(sizes))
        if name in ("size", "T", "dtype"):
            return self.boxes.pure_call(getattr, [owner, constant(name)], {})
        return None

    def of_class(self, owner: Value, cls: type, name: str) -> Value | None:
        """A method or a property, or None for plain data."""
        found = inspect.getattr_static(cls, name, None) if issubclass(cls, type) else defined_in(cls, name)
        self.inputs.constant(cls)
        if isinstance(found, property | FunctionType) and not is_steady(getattr(found, "fget", found).__module__ or ""):
            own = self.inputs.attribute(self.inputs.constant(cls), name)  # so that a change to it is noticed
            self.inputs.check_same(self.inputs.attribute(own, "fget") if isinstance(found, property) else own)
        if isinstance(found, property):
            return self.inline(found.fget, [owner])
        if isinstance(found, FunctionType):
            return Method(owner, name, found)
        if isinstance(found, classmethod) and isinstance(found.__func__, FunctionType):
            return Method(Outside(cls), name, found.__func__)
        if isinstance(found, staticmethod):
            return self.members.get(Outside(cls), ATTRIBUTE, name)
        return (
            Method(owner, name) if hasattr(found, "__get__") and not isinstance(found, _DATA | enum.property) else None
        )

    def _of_outside(self, owner: Outside, name: str) -> Value:
        sample = owner.sample
        if name == "tick" and owner.register == loading.WORLD:
            clock = self.inputs.word(self.inputs.attribute(loading.WORLD, "_clock_address"))
            return self.scalars.whole(self.emitter.peek(clock, 8 * layout.TICK))
        if isinstance(sample, ModuleType) and is_steady(sample.__name__) and hasattr(sample, name):
            return self.steady_name(sample.__name__, name, getattr(sample, name))
        if isinstance(sample, enum.EnumType) and name in sample.__members__:
            return constant(sample[name])
        if isinstance(sample, type) and isinstance(defined_in(sample, name), classmethod):
            return self.of_class(owner, sample, name) or Method(owner, name)
        if isinstance(sample, ModuleType) and name in vars(sample):
            return self.members.get(Outside(vars(sample)), GLOBAL, name)
        if isinstance(sample, ModuleType | type) or name in getattr(sample, "__dict__", ()):
            return self.members.get(owner, ATTRIBUTE, name)
        if hasattr(type(sample), "__getattr__") and not isinstance(sample, enum.Enum):
            raise Unsupported(f"{describe(owner)} works its attributes out")
        found = self.of_class(owner, type(sample), name)
        is_makers = isinstance(found, Method) and found.function and not is_steady(type(sample).__module__)
        if is_makers and owner.register is not None and hasattr(sample, "__dict__"):  # which could gain the name
            self.inputs.check_same(self.inputs.attribute(owner.register, name, "__func__"))
        return found or self.members.get(owner, ATTRIBUTE, name)

    def _of_object(self, owner: Object, name: str) -> Value:
        e, owner = self.emitter, self.with_strangers(owner, name)
        found = owner.examples
        if name in _OF_A_MEMBER and any(isinstance(one, enum.Enum) for one in found):
            members = [member for one in found if isinstance(one, enum.Enum) for member in type(one)]
            self.members.note_read((ATTRIBUTE, name))
            value = e.ask("attribute", owner.pointer, self.inputs.address(_OF_A_MEMBER[name]), lesson=e.lesson)
            return self.boxes.settle(value, examples.distinct(getattr(member, name) for member in members))

        def plain() -> Value:
            self.members.note_read((ATTRIBUTE, name))
            given = owner.pointer, self.inputs.address(name)

            def looked_up() -> Any:
                value = e.call("attribute", e.slots, *given)
                with self.builder.if_then(e.is_equal(value, 0), likely=False):
                    reason = f"{name} is neither plain data nor a property that can be compiled"
                    e.bail(reason, self.lesson_of_class(owner))
                return value

            value = e.ask_quickly("recalled_attribute", given, looked_up)
            data = [one for one in found if not isinstance(defined_in(type(one), name), property)]
            return self.boxes.settle(value, examples.of_attribute(data, name))

        classes = [type(one) for one in found if isinstance(defined_in(type(one), name), property)]
        return self.by_class(owner, classes, lambda one, cls: self.of_class(one, cls, name), plain)

    def with_strangers(self, owner: Object, name: str) -> Object:
        """With an example of each class that a lesson names, and that has a method or a property of this name."""
        learnt = filter(None, map(strangers.class_of, sorted(self.emitter.findings.lessons)))
        fitting = [cls for cls in learnt if isinstance(defined_in(cls, name), FunctionType | property)]
        met = {type(one) for one in owner.examples}
        more = [example for cls in fitting if cls not in met for example in examples.of_annotation(cls)[:1]]
        return replace(owner, examples=owner.examples + more) if more else owner

    def lesson_of_class(self, owner: Object) -> str:
        """For bailing out at an object whose class was not foreseen."""
        self.builder.store(self.emitter.peek(owner.pointer, TYPE), self.emitter.slot(layout.STRANGER))
        return strangers.STRANGER

    def by_class(
        self,
        owner: Object,
        classes: Iterable[type],
        action: Callable[[Object, type], Any],
        otherwise: Callable[[], Any],
    ) -> Any:
        """The action for whichever of the classes the object is of."""
        if not (distinct := list(dict.fromkeys(classes))):
            return otherwise()
        cls, *others = distinct
        is_it = self.builder.icmp_unsigned("==", self.emitter.peek(owner.pointer, TYPE), self.inputs.address(cls))
        narrowed = replace(owner, examples=[one for one in owner.examples if type(one) is cls])
        rest = lambda: self.by_class(owner, others, action, otherwise)  # noqa: E731
        return self.emitter.branch(is_it, lambda: action(narrowed, cls), rest)

    def special(self, owner: Value, name: str, *arguments: Value) -> Value | None:
        """The result of a special method, such as `__len__`, if the value's class is sure and has written its own."""
        cls = self.class_of(owner)
        if cls is None or issubclass(cls, enum.Enum | type) or not can_be_compiled(found := defined_in(cls, name)):
            return None
        if found.__code__.co_filename == "<string>":  # `dataclass` wrote it
            return None
        self.of_class(owner, cls, name)
        return self.inline(found, [owner, *arguments])

    def set(self, owner: Value, name: str, value: Value, *, in_place: bool = False) -> None:
        """`in_place` says that it is being given the very object that it has, as after `+=` on an array."""
        cls = self.class_of(owner)
        found = defined_in(cls, name) if cls else None
        if isinstance(found, property) and can_be_compiled(found.fset) and cls and not has_own_setter(cls):
            self.inputs.constant(cls)
            self.inline(found.fset, [owner, value])
        elif isinstance(owner, Component):
            self.components.set_field(owner, name, value, in_place=in_place)
        elif isinstance(owner, Choice):
            self.emitter.over(owner, lambda option: self.set(option, name, value, in_place=in_place))
        elif isinstance(owner, Instance):
            self.boxes.needs_identity(owner)
        elif isinstance(owner, Outside) and isinstance(owner.sample, ModuleType) and name in vars(owner.sample):
            if not in_place:
                self.members.set(Outside(vars(owner.sample)), GLOBAL, name, value)
        elif isinstance(owner, Outside):
            if has_own_setter(type(owner.sample)) or (hasattr(found, "__set__") and not isinstance(found, _DATA)):
                raise Unsupported(f"{name} is not set as a plain attribute is")
            if not in_place:
                self.members.set(owner, ATTRIBUTE, name, value)
        elif isinstance(owner, Object):
            self._set_of_object(owner, name, value)
        else:
            raise Unsupported(f"an attribute of {describe(owner)} is set")

    def _set_of_object(self, owner: Object, name: str, value: Value) -> None:
        self.members.note_change((ATTRIBUTE, name), owner)
        given = owner.pointer, self.inputs.address(name), self.boxes.pointer(value, keep="yes")
        self.emitter.ask("set_attribute", *given, reason=f"{name} is not set as a plain attribute is")
        for example in owner.examples if owner.fresh else ():
            for part in self.boxes.examples_of(value)[:1]:
                if hasattr(example, "__dict__") and not dataclasses.is_dataclass(example):
                    vars(example)[name] = part
