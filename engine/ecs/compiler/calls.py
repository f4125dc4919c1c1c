"""Calls. A function that is written in Python is compiled in place, so a maker's helpers cost nothing."""

import bisect
import collections
import contextlib
import dataclasses
import enum
import functools
import heapq
import inspect
import itertools
import math
from collections.abc import Callable, Hashable
from types import FunctionType
from typing import Any, Protocol

import numpy as np

from engine import math3d
from engine.ecs.compiled import lookups, portable, randomness
from engine.ecs.compiled.naming import is_literal
from engine.ecs.compiler import examples, recipes
from engine.ecs.compiler.attributes import can_be_compiled, defined_in, is_steady
from engine.ecs.compiler.boxes import CACHED_FUNCTION, Keywords
from engine.ecs.compiler.chance import Chance
from engine.ecs.compiler.findings import ITEMS
from engine.ecs.compiler.instructions import known
from engine.ecs.compiler.kernels import Kernels
from engine.ecs.compiler.library import Library
from engine.ecs.compiler.marks import Marks
from engine.ecs.compiler.methods import Methods
from engine.ecs.compiler.records import Records
from engine.ecs.compiler.scalars import as_numpys, real
from engine.ecs.compiler.values import (
    DOUBLE,
    FALSE,
    THE_NONE,
    UNKNOWN,
    Choice,
    Closure,
    Component,
    Generator,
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
    is_iterator,
    is_sequence,
)  # fmt: skip
from engine.ecs.compiler.worlds import Worlds, is_world
from engine.ecs.runtime import loading
from engine.kernel.marks import mark_of
from engine.math3d.ufuncs import LAYOUTS, ufuncs

# Python calls these for the machine code, since they have no effects. So it does those of `math`, and most of numpy's.
PURE: frozenset[Any] = frozenset([
    abs, ascii, bin, bool, bytes, callable, chr, complex, divmod, float, format, hex, int, isinstance, issubclass, len,
    max, min, oct, ord, pow, range, repr, round, slice, sorted, str, sum, type, bisect.bisect_left, bisect.bisect_right,
    heapq.nlargest, heapq.nsmallest,
])  # fmt: skip
_MAKE_CONTAINERS = (
    list, tuple, dict, set, frozenset, sorted, collections.deque, collections.Counter, collections.defaultdict,
)  # fmt: skip
_GO_THROUGH_THEIR_FIRST = (*_MAKE_CONTAINERS, math.fsum, math.prod, min, max)
_CHANGE_THEIR_FIRST = (heapq.heappush, heapq.heappop, heapq.heapify, heapq.heapreplace, bisect.insort)
_MAKE_ITERATORS = (itertools.product, itertools.combinations, itertools.permutations, itertools.pairwise)
_NUMPYS_EFFECTS = ("copyto", "put", "place", "fill_diagonal", "save", "load", "set", "from", "gen", "memmap", "info")
_UFUNCS = Value()  # what `ufuncs()` gives the compiler
_BY_NAME = {function.__name__[1:]: function for function in LAYOUTS}


class Inliner(Protocol):
    def inline(self, callee: Any, arguments: list[Value], keywords: Keywords, rewritten: bool) -> Value: ...


def _module_of(function: Any) -> str:
    return "numpy" if isinstance(function, np.ufunc) else getattr(function, "__module__", "") or ""


def _is_pure(function: Any, arguments: list[Value], keywords: Keywords) -> bool:
    module = _module_of(function)
    if any(isinstance(one, Closure) for one in (*arguments, *keywords.values())) or {"key", "out"} & keywords.keys():
        return False
    if module.partition(".")[0] == "numpy":
        gives_an_output = len(arguments) > getattr(function, "nin", len(arguments))
        runs_a_function = any(isinstance(constant_of(one), FunctionType) for one in arguments)
        has_effects = module.startswith("numpy.random") or function.__name__.startswith(_NUMPYS_EFFECTS)
        return not (gives_an_output or runs_a_function or has_effects or "copy" in keywords)
    if function is type and len(arguments) != 1:
        return False
    is_built_in = module == "math" or function in PURE or function in _MAKE_CONTAINERS
    return is_built_in or isinstance(function, enum.EnumType) or module.startswith("engine.math3d")


class Calls:
    def __init__(self, library: Library, inliner: Inliner) -> None:
        self.library = library
        self.inliner = inliner
        self.operators = library.operators
        self.containers = library.containers
        self.attributes = library.containers.attributes
        self.members = library.containers.members
        self.boxes = library.boxes
        self.inputs = library.boxes.inputs
        self.arrays = library.arrays
        self.scalars = library.scalars
        self.emitter = library.emitter
        self.records = Records(self.attributes, self.call)
        self.worlds = Worlds(self.records)
        self.methods = Methods(self.containers)
        self.kernels = Kernels(self.containers)
        self.marks = Marks(self.operators)
        self.site: Hashable = None  # of the present call
        self._looping: dict[Any, Callable[..., Value | None]] = {
            sum: functools.partial(self._recipe, recipes.total),
            any: functools.partial(self._recipe, recipes.any_of),
            all: functools.partial(self._recipe, recipes.all_of),
            min: functools.partial(self._extreme, True),
            max: functools.partial(self._extreme, False),
            next: self._next,
            list: self._list,
            sorted: self._sorted,
        }

    def call(self, callee: Value, arguments: list[Value], keywords: Keywords, rewritten: bool) -> Value:
        """`rewritten` says whether Python would make this call from a portable copy of the calling function."""
        if isinstance(callee, Choice):
            return self.emitter.over(callee, lambda option: self.call(option, arguments, keywords, rewritten))
        if isinstance(callee, Closure):
            return self.inliner.inline(callee, arguments, keywords, rewritten)
        if isinstance(callee, Method):
            return self._method(callee, arguments, keywords, rewritten)
        if (own := self._called_object(callee, arguments, keywords)) is not None:
            return own
        function = constant_of(callee)
        if not callable(function):
            raise Unsupported(f"{describe(callee)} is called; choose among the functions with `if` or a dict")
        looping = self._looping.get(function) if rewritten or function is not sum else None
        if looping and (result := self._checked(looping, function.__name__, arguments, keywords)):
            return result
        if (mark := mark_of(function)) and (mark == "later" or not hasattr(function, "py_func")):
            marked = self.marks.call(mark, function, arguments, keywords)
            return marked or self._function(function, arguments, keywords, False)
        if rewritten and (drawn := randomness.meaning_of(function)):
            generator = self.boxes.input(self.inputs.attribute(loading.WORLD, "_rng"))
            return self.call(Outside(drawn), [generator, *arguments], keywords, False)
        return self._function(function, arguments, keywords, rewritten)

    def _called_object(self, callee: Value, arguments: list[Value], keywords: Keywords) -> Value | None:
        cls = self.attributes.class_of(callee)
        if cls is None or keywords or constant_of(callee) is not UNKNOWN:
            return None
        return self.attributes.special(callee, "__call__", *arguments)

    def _function(self, function: Any, arguments: list[Value], keywords: Keywords, rewritten: bool) -> Value:
        if (function in portable.MEANINGS or function is sum) and not rewritten:
            raise Unsupported(f"a property calls {function.__name__}; use math3d's, or make it a method")
        is_pure = _is_pure(function, arguments, keywords)
        if is_pure or function in self.library.of_objects:
            arguments = [self._settled(one, function) for one in arguments]
            keywords = {name: self._settled(one, function) for name, one in keywords.items()}
        if is_pure and not keywords and function in (float, int, str, len, ord, chr) and _are_literal(arguments):
            with contextlib.suppress(ValueError, TypeError):
                return constant(function(*map(constant_of, arguments)))
        if not is_pure:
            return self._natively(function, arguments, keywords, rewritten)
        if function in _GO_THROUGH_THEIR_FIRST and arguments and isinstance(arguments[0], Generator):
            arguments = [self._listed(arguments[0]), *arguments[1:]]
        effects = self.emitter.effects
        if function in self.library.of_objects or all(map(self._suits_arithmetic, (*arguments, *keywords.values()))):
            try:
                return self._natively(function, arguments, keywords, rewritten)
            except Unsupported:
                if self.emitter.effects != effects:
                    raise
        return self._by_python(portable.stand_in(function) if rewritten else function, function, arguments, keywords)

    def _settled(self, value: Value, function: Any) -> Value:
        """A value that may be None is an error to most functions."""
        if not isinstance(value, Maybe):
            return value
        takes_none = function in (isinstance, type, bool, str, repr, format, slice, dict)
        return (
            Object(self.boxes.pointer(value), self.boxes.examples_of(value))
            if takes_none
            else self.emitter.definite(value)
        )

    def _suits_arithmetic(self, value: Value) -> bool:
        if isinstance(value, Object | Choice) or (isinstance(value, Outside) and value.register is not None):
            is_short = self.emitter.may_guess and examples.short_length(self.boxes.examples_of(value))
            return bool(is_short) or not self.boxes.is_no_number(value) or _is_generator(value)
        if isinstance(value, Items):
            return not any(self.boxes.is_no_number(item) and constant_of(item) is UNKNOWN for item in value.items)
        return not isinstance(value, Table | Text | Series)

    def _by_python(self, stand_in: Any, function: Any, arguments: list[Value], keywords: Keywords) -> Value:
        if function in _GO_THROUGH_THEIR_FIRST and arguments and is_iterator(arguments[0]):
            arguments = [self._listed(arguments[0]), *arguments[1:]]
        self.members.note_read(ITEMS)
        if function not in _MAKE_CONTAINERS:
            return self.boxes.pure_call(stand_in, arguments, keywords)
        given = [
            Items(one.items, one.type, one.cls) if isinstance(one, Items) and is_sequence(one) else one
            for one in arguments
        ]
        given = [one if isinstance(one, Vector) else self.boxes.object(one) for one in given]
        result = self.boxes.call(
            self.inputs.address(function), given, {name: self.boxes.object(one) for name, one in keywords.items()}
        )
        return Object(result.pointer, self.boxes.tried(function, arguments, keywords), fresh=function is not tuple)

    def _natively(self, function: Any, arguments: list[Value], keywords: Keywords, rewritten: bool) -> Value:
        module = _module_of(function)
        if module.partition(".")[0] == "numpy" and function is not np.ndim:
            if any(map(is_iterator, arguments)):
                raise Unsupported("numpy is given an iterator")
            if function in portable.MEANINGS:
                arguments = list(map(self.scalars.wide, arguments))
            return as_numpys(self._lowered(function, arguments, keywords, rewritten))
        result = self._lowered(function, arguments, keywords, rewritten)
        return as_numpys(result, FALSE) if module == "math" else result

    def _lowered(self, function: Any, arguments: list[Value], keywords: Keywords, rewritten: bool) -> Value:
        name = getattr(function, "__name__", "it")
        if function in portable.MEANINGS:
            if name == "dot" and all(self._may_be_whole(one) for one in arguments):
                raise Unsupported("a dot product is of whole numbers")
            if inspect.isbuiltin(function) and function.__module__ == "math" and name != "dist":
                arguments = [self.scalars.number(one) for one in arguments]
            function = portable.MEANINGS[function]
        if function is portable.power:
            return self._checked(functools.partial(self.operators.binary, "**"), "pow", arguments, keywords)
        if lowering := self.library.functions.get(function) or self.library.of_objects.get(function):
            return self._checked(lowering, name, arguments, keywords)
        if function is ufuncs:
            return _UFUNCS
        if function in _CHANGE_THEIR_FIRST and arguments and not keywords:
            result = self.containers.change(function, arguments[0], arguments[1:])
            for value in arguments[1:]:
                self.containers.add_example(arguments[0], value)
            return self.boxes.settle(
                result.pointer, examples.of_items(self.boxes.examples_of(arguments[0])) if "pop" in name else []
            )
        if function in _MAKE_ITERATORS:
            made = self._by_python(function, function, arguments, keywords)
            listed = lambda *given, **named: list(itertools.islice(function(*given, **named), 5))  # noqa: E731
            return self.containers.series_of_iterator(
                self.boxes.pointer(made), self.boxes.tried(listed, arguments, keywords)
            )
        if function is dataclasses.replace and len(arguments) == 1 and (cls := self.attributes.class_of(arguments[0])):
            kept = {one.name: self.attributes.get(arguments[0], one.name) for one in dataclasses.fields(cls)}
            values = kept | dict(keywords)
            if isinstance(arguments[0], Component):  # which gives its copy vectors of its own
                values = {name: self.arrays.copied(value) for name, value in values.items()}
            return self.records.make(cls, [], values, self.site)
        if isinstance(function, type) and not _is_pure(function, [], {}):
            return self.records.make(function, arguments, keywords, self.site)
        return self._in_python(function, arguments, keywords, rewritten)

    def _in_python(self, function: Any, arguments: list[Value], keywords: Keywords, rewritten: bool) -> Value:
        """One that is written in Python."""
        plain = getattr(function, "py_func", function)
        if _module_of(plain).startswith(("engine.math3d", portable.__name__)):
            arguments = [one if _is_generator(one) else self.operators.operand(one) for one in arguments]
        elif plain is not function and mark_of(function) != "in place":
            return self.kernels.call(function, arguments, keywords)
        if isinstance(function, CACHED_FUNCTION):  # a second call of it has no effects
            return self.marks.pure(function, arguments, keywords)
        if not can_be_compiled(plain):
            name = getattr(function, "__qualname__", "something")
            raise Unsupported(f"{name} is called, which may have effects; if it has none, call it in a @pure helper")
        return self.inliner.inline(plain, arguments, keywords, rewritten and portable.is_makers(plain))

    def _may_be_whole(self, value: Value) -> bool:
        if not isinstance(value, Items):
            return not isinstance(value, Vector)
        return known(self.scalars.are_whole(*map(self.scalars.number, value.items))) != 0

    def _checked(self, lowering: Callable[..., Any], name: str, arguments: list[Value], keywords: Keywords) -> Any:
        try:
            inspect.signature(lowering).bind(*arguments, **keywords)
        except TypeError:
            raise Unsupported(f"{name} is called with these arguments") from None
        return lowering(*arguments, **keywords)

    # The built-in functions that loop. Each gives None if it has nothing to add to the function itself.

    def _recipe(self, recipe: Callable[..., Any], *arguments: Value, **keywords: Value) -> Value:
        return self.inliner.inline(recipe, list(arguments), keywords, False)

    def _listed(self, values: Value) -> Value:
        return self._recipe(recipes.listed, values)

    def _list(self, values: Value | None = None) -> Value | None:
        return (
            self._listed(values) if isinstance(values, Generator | Series) or (values and is_iterator(values)) else None
        )

    def _extreme(
        self, least: bool, *values: Value, key: Value = THE_NONE, default: Value | None = None
    ) -> Value | None:
        values = tuple(map(self.emitter.definite, values))
        among = values[0] if len(values) == 1 else Items(list(values))
        is_plain = self.containers.has_fixed_length(among) and key is THE_NONE and default is None
        is_plain &= len(values) == 1 or not any(map(is_sequence, values))
        if is_plain and not is_iterator(among) and all(map(self._suits_arithmetic, values)):
            return None
        defaults = Items([default] if default else [])
        return self._recipe(recipes.extreme, among, key, defaults, constant(least))

    def _next(self, values: Value, *default: Value) -> Value | None:
        return self._recipe(recipes.first_of, values, Items(list(default))) if isinstance(values, Generator) else None

    def _sorted(self, values: Value, *, key: Value = THE_NONE, reverse: Value | None = None) -> Value | None:
        if constant_of(key) is None:
            return None
        items = self._listed(values)
        given = [items, self._recipe(recipes.ranks, items, key), reverse or constant(False)]
        result = self.boxes.call(self.inputs.address(lookups.in_order), given)
        return Object(result.pointer, self.boxes.examples_of(items), fresh=True)

    # Methods.

    def _method(self, method: Method, arguments: list[Value], keywords: Keywords, rewritten: bool) -> Value:
        owner, name = method.owner, method.name
        sample = getattr(owner, "sample", None)
        if isinstance(owner, Choice):
            bound = lambda option: self.call(self.attributes.get(option, name), arguments, keywords, rewritten)  # noqa: E731
            return self.emitter.over(owner, bound)
        if owner is _UFUNCS:
            return self._ufunc(_BY_NAME[name], arguments)
        if is_world(owner):
            return self._of_world(method, arguments, keywords)
        if method.function and name in getattr(sample, "_steady", ()) and not keywords:
            beforehand = self.marks.steady_method(method, arguments)
            return beforehand or self.call(Outside(method.function), [owner, *arguments], {}, False)
        if method.function and (can_be_compiled(method.function) or not isinstance(owner, Outside)):
            return self.call(Outside(method.function), [owner, *arguments], keywords, rewritten)
        if isinstance(owner, Outside) and _is_generator(owner):
            if name == "normal" and rewritten:
                return self.call(Outside(math3d.normal), [owner, *arguments], keywords, rewritten)
            return Chance(self.containers, owner).call(name, arguments, keywords)
        if name in ("join", "extend", "update"):
            arguments = [
                self._listed(one) if isinstance(one, Generator) or is_iterator(one) else one for one in arguments
            ]
        if name == "dot" and self.containers.is_an_array(owner):
            return self.call(Outside(np.dot), [owner, *arguments], keywords, rewritten)
        if is_array(owner) and name in self.library.array_methods and not keywords:
            result = self._checked(self.library.array_methods[name], name, [owner, *arguments], keywords)
            if name == "tolist":
                return self.boxes.new_list(result.items, self.site)
            return result if name == "fill" else as_numpys(result)
        if isinstance(owner, Number) and name == "item" and not arguments and not keywords:
            self.emitter.bail_if(self.emitter.negation(owner.numpy))
            return as_numpys(owner, FALSE)
        if name == "sort" and "key" in keywords and not arguments:
            in_order = self._checked(self._sorted, name, [owner], keywords) or owner
            self.containers.set_item(owner, constant(slice(None)), in_order)
            return THE_NONE
        if not isinstance(owner, Object):
            return self.methods.call(owner, name, arguments, keywords)

        def own(narrowed: Object, cls: type) -> Value:
            if cls.__dictoffset__ and not is_steady(cls.__module__):
                reason = f"{name} is set on the object itself"
                self.emitter.ask("has_its_classes_method", narrowed.pointer, self.inputs.address(name), reason=reason)
            return self.call(self.attributes.of_class(narrowed, cls, name) or THE_NONE, arguments, keywords, rewritten)

        owner = self.attributes.with_strangers(owner, name)
        classes = [type(one) for one in owner.examples if can_be_compiled(defined_in(type(one), name))]
        others = Object(owner.pointer, [one for one in owner.examples if type(one) not in classes], owner.fresh)
        return self.attributes.by_class(
            owner, classes, own, lambda: self.methods.call(others, name, arguments, keywords)
        )

    def _of_world(self, method: Method, arguments: list[Value], keywords: Keywords) -> Value:
        assert isinstance(method.owner, Outside)
        if method.owner.sample is not self.inputs.system.world:
            raise Unsupported("the world is not the system's own")
        self.inputs.step(loading.SAME, 0, self.members.register(method.owner), loading.WORLD)
        if method.name.startswith("_") or not hasattr(self.worlds, method.name):
            raise Unsupported(f"world.{method.name} is called")
        arguments = [self.emitter.definite(one) for one in arguments]
        return self._checked(getattr(self.worlds, method.name), method.name, arguments, keywords)

    def _ufunc(self, function: Any, arguments: list[Value]) -> Value:
        """One turn of one of `math3d`'s compiled loops."""
        axes, _, result = LAYOUTS[function].partition("->")
        if not axes.strip("(),") and any(isinstance(one, Vector | Items) for one in arguments):
            return self.arrays.each(lambda *numbers: self._ufunc(function, list(numbers)), *arguments)
        lengths, given = {"()": 1}, list[Value]()
        for axis, argument in zip(axes.split(","), arguments):
            if isinstance(marker := constant_of(argument), np.ndarray):
                argument = constant(tuple(marker.tolist()))
            if axis == "()":
                given.append(real(self.scalars.float_of(argument)))
                continue
            floats = self.arrays.floats(self.operators.operand(argument))
            if lengths.setdefault(axis, len(floats)) != len(floats):
                raise Unsupported("a vector has the wrong length")
            given.append(Items([real(one) for one in floats]))
        out = self.emitter.new_vector([DOUBLE(0.0)] * lengths[result])
        changes = len(self.arrays.changes)
        self.inliner.inline(function, [*given, out], {}, False)
        del self.arrays.changes[changes:]  # nothing else has seen it yet
        return self.arrays.element(out, 0) if result == "()" else out


def _are_literal(values: list[Value]) -> bool:
    return all(is_literal(constant_of(value)) for value in values)


def _is_generator(value: Value) -> bool:
    return isinstance(value, Outside) and type(value.sample) is np.random.Generator
