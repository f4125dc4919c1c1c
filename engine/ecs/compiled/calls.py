"""Calls. A function that is written in Python is compiled in place, so a maker's helpers cost nothing."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

from engine import math3d
from engine.ecs.compiled import portable
from engine.ecs.compiled.arrays import is_array
from engine.ecs.compiled.chance import Chance
from engine.ecs.compiled.emitter import known
from engine.ecs.compiled.library import Library
from engine.ecs.compiled.scalars import as_numpys, real
from engine.ecs.compiled.values import (
    DOUBLE,
    FALSE,
    TRUE,
    Choice,
    Items,
    Method,
    Number,
    Outside,
    Unsupported,
    Value,
    constant,
    constant_of,
    describe,
    is_iterator,
)  # fmt: skip
from engine.ecs.entities import Entities
from engine.math3d.ufuncs import LAYOUTS, ufuncs

Keywords = dict[str, Value]
Inline = Callable[[FunctionType, list[Value], Keywords, bool], Value]
_WORLD_EFFECTS = frozenset(["emit", "spawn", "spawn_batch", "add", "remove", "set_resource", "remove_resource"])
_WORLD_READS = frozenset(["first", "entities", "rows", "columns", "resource", "find_resource"])


class Calls:
    def __init__(self, library: Library, inline: Inline) -> None:
        self.library, self.inline = library, inline
        self.objects = library.objects
        self.arrays = library.arrays
        self.scalars = library.scalars
        self.emitter = library.emitter

    def refuse_effects(self, callee: Value) -> None:
        """Events and entities are Python objects, so Python makes them. Their arguments need not be compiled."""
        if isinstance(callee, Method) and self._is_world(callee.owner) and callee.name in _WORLD_EFFECTS:
            raise Unsupported
        if isinstance(callee, Outside) and dataclasses.is_dataclass(callee.sample):
            raise Unsupported

    def call(self, callee: Value, arguments: list[Value], keywords: Keywords, rewritten: bool) -> Value:
        """`rewritten` says whether Python would make this call from a portable copy of the calling function."""
        if isinstance(callee, Method):
            return self._method(callee, arguments, keywords, rewritten)
        if isinstance(callee, Choice):
            return self.objects.over(callee, lambda option: self.call(option, arguments, keywords, rewritten))
        function = constant_of(callee)
        if not callable(function):
            raise Unsupported(f"{describe(callee)} is called")
        module = "numpy" if isinstance(function, np.ufunc) else getattr(function, "__module__", "") or ""
        if module.partition(".")[0] == "numpy" and function is not np.ndim:
            if any(map(is_iterator, arguments)):
                raise Unsupported("numpy is given an iterator")
            if function in portable.MEANINGS:
                arguments = list(map(self.scalars.wide, arguments))
            return as_numpys(self._function(function, callee, arguments, keywords, rewritten))
        result = self._function(function, callee, arguments, keywords, rewritten)
        return as_numpys(result, FALSE) if module == "math" else result

    def _function(
        self, function: Any, callee: Value, arguments: list[Value], keywords: Keywords, rewritten: bool
    ) -> Value:
        if function in portable.MEANINGS:
            if not rewritten:
                raise Unsupported(f"a property calls {function.__name__}; use math3d's, or make it a method")
            if function.__name__ == "dot" and all(self._all_whole(one) for one in arguments):
                raise Unsupported("a dot product is of whole numbers")
            if inspect.isbuiltin(function) and function.__module__ == "math" and function.__name__ != "dist":
                arguments = [self.scalars.number(one) for one in arguments]
            function = portable.MEANINGS[function]
        if function is portable.power:
            return self._built_in(functools.partial(self.objects.binary, "**"), "pow", arguments, keywords)
        if function in self.library.functions:
            return self._built_in(self.library.functions[function], function.__name__, arguments, keywords)
        if function is ufuncs:
            return Outside(_Ufuncs)
        if function in LAYOUTS:
            return self._ufunc(function, arguments)
        plain = getattr(function, "py_func", function)
        if isinstance(plain, FunctionType) and (
            portable.is_engines(plain) or (plain is function and portable.is_makers(plain))
        ):
            return self.inline(plain, arguments, keywords, rewritten and portable.is_makers(plain))
        raise Unsupported(f"{describe(callee)} is called")

    def _all_whole(self, value: Value) -> bool:
        return isinstance(value, Items) and known(self.scalars.are_whole(*map(self.scalars.number, value.items))) != 0

    def _built_in(self, function: Callable[..., Value], name: str, arguments: list[Value], keywords: Keywords) -> Value:
        try:
            return function(*arguments, **keywords)
        except (TypeError, ValueError):
            raise Unsupported(f"{name} is called with these arguments") from None

    def _is_world(self, value: Value) -> bool:
        return isinstance(value, Outside) and isinstance(value.sample, Entities)

    def _method(self, method: Method, arguments: list[Value], keywords: Keywords, rewritten: bool) -> Value:
        owner, name = method.owner, method.name
        sample = getattr(owner, "sample", None)
        if isinstance(owner, Choice):
            return self.objects.over(
                owner, lambda one: self.call(self.objects.attribute(one, name), arguments, keywords, rewritten)
            )
        if self._is_world(owner) and hasattr(self.objects.components, f"world_{name}"):
            self.emitter.bail_if(
                self.emitter.negation(self.objects.truth(self._is_own(owner))), "the world is not the system's own"
            )
            return self._built_in(getattr(self.objects.components, f"world_{name}"), name, arguments, keywords)
        steady = _WORLD_READS if self._is_world(owner) else getattr(sample, "_steady", ())
        if method.function and name in steady and not keywords:
            return self._steady(method, arguments)
        if method.function:
            twinned = rewritten and portable.is_makers(method.function)
            return self.inline(method.function, [owner, *arguments], keywords, twinned)
        if isinstance(owner, Outside) and type(sample) is np.random.Generator:
            if name == "normal" and rewritten:
                return self.call(Outside(math3d.normal), [owner, *arguments], keywords, rewritten)
            if name in ("random", "uniform", "integers"):
                return self._built_in(getattr(Chance(self.objects.inputs, owner), name), name, arguments, keywords)
        if isinstance(owner, Outside) and isinstance(sample, dict) and name == "get" and len(arguments) in (1, 2):
            return self.objects.get_item(owner, arguments[0], arguments[1] if len(arguments) > 1 else constant(None))
        if is_array(owner) and name == "dot":
            return self.call(Outside(np.dot), [owner, *arguments], keywords, rewritten)
        if is_array(owner) and name in self.library.array_methods:
            result = self._built_in(self.library.array_methods[name], name, [owner, *arguments], keywords)
            return result if name == "fill" else as_numpys(result)
        if isinstance(owner, Number) and name == "item" and not arguments and not keywords:
            self.emitter.bail_if(self.emitter.negation(owner.numpy))
            return as_numpys(owner, FALSE)
        raise Unsupported(f"{name} is called on {describe(owner)}")

    def _is_own(self, world: Value) -> Value:
        get = self.objects.getter(world)
        assert get
        return self.objects.inputs.value(("own world", get), lambda system: get(system) is system.world)

    def _steady(self, method: Method, arguments: list[Value]) -> Value:
        """A method whose answer does not change while the loop runs, so that it is asked once, beforehand."""
        sample = getattr(method.owner, "sample", None)
        if not self._is_world(method.owner) and not self.objects.inputs.may_rely_on(
            id(sample), *map(id, vars(sample).values())
        ):
            raise Unsupported(f"{method.name} is asked of something that the system also changes")
        if result := self.objects.hoisted(method.function, method.owner, *arguments):
            return result
        steady = getattr(getattr(method.owner, "sample", None), "_steady", {})
        if not steady.get(method.name) or len(arguments) != 1:
            raise Unsupported(f"the arguments of {method.name} are not the same for every entity")
        arms: dict[int, Any] = {
            number: functools.partial(self.objects.hoisted, method.function, method.owner, constant(number))
            for number in steady[method.name]
        }
        return self.emitter.switch(self.scalars.word_of(arguments[0]), arms, lambda: self.emitter.bail_if(TRUE))

    def _ufunc(self, function: Any, arguments: list[Value]) -> Value:
        """One turn of one of `math3d`'s compiled loops."""
        axes, _, result = LAYOUTS[function].partition("->")
        lengths, given = {"()": 1}, list[Value]()
        for axis, argument in zip(axes.split(","), arguments):
            if isinstance(marker := constant_of(argument), np.ndarray):
                argument = constant(tuple(marker.tolist()))
            if axis == "()":
                given.append(real(self.scalars.float_of(argument)))
                continue
            floats = self.arrays.floats(self.objects.operand(argument))
            if lengths.setdefault(axis, len(floats)) != len(floats):
                raise Unsupported("a vector has the wrong length")
            given.append(Items([real(one) for one in floats]))
        out = self.emitter.new_vector([DOUBLE(0.0)] * lengths[result])
        self.inline(function, [*given, out], {}, False)
        return self.arrays.element(out, 0) if result == "()" else out


# What `ufuncs()` gives the compiler: each one's function in Python.
_Ufuncs = type("Ufuncs", (), {function.__name__[1:]: function for function in LAYOUTS})
