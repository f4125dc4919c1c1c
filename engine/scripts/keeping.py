"""A waiting script's variables as plain data, and back.

Most values are plain data already. These records stand for the few others that scripts need.
"""

import ast
import collections
import contextlib
import dis
import functools
import gc
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from types import CellType, CodeType, FunctionType
from typing import Any, ClassVar

import numpy as np

from engine.ecs import World
from engine.ecs.copying import UNCHANGING
from engine.ecs.stored import field_names, find_type, module_name, stored_name
from engine.ecs.values import Encoder, NotPlainData
from engine.ecs.views import is_live, without_views
from engine.scripts.definitions import Definition, definition_named
from engine.scripts.translation import ORIGIN, InnerFunction

Cells = dict[str, CellType]
_DEQUE: collections.deque[None] = collections.deque()
_ITERATORS: dict[str, Any] = {
    "iter": iter, "reversed": reversed, "enumerate": enumerate, "zip": zip, "count": itertools.count,
    "deque": type(iter(_DEQUE)), "reversed deque": type(reversed(_DEQUE)),
}  # fmt: skip
_MAKERS = {maker: name for name, maker in _ITERATORS.items()}
_OF_DICTS = {type(iter(getattr({}, view)())): view for view in ("keys", "values", "items")}


@dataclass(frozen=True)
class KeptByName:
    """Something that the program or the world has."""

    kind: str  # "unset", "world", "rng", "stats", "resource", "class" or "script"
    name: str = ""

    def __deepcopy__(self, _: object) -> "KeptByName":
        return self


@dataclass
class KeptIterator:
    maker: str  # in `_ITERATORS`, or a dict's view
    parts: list[Any]
    state: Any = None


@dataclass
class KeptError:
    cls: str
    arguments: list[Any]
    attributes: dict[str, Any]


@dataclass
class KeptFunction:
    """One that a script has defined. `variables` are those that it reads, but for the waiting script's own."""

    script: str
    marks: tuple[str, ...]
    variables: dict[str, Any]
    defaults: list[Any]
    keyword_defaults: dict[str, Any]
    _not_hashed: ClassVar = ("marks",)

    def number_today(self) -> int:
        """Among the functions of its script."""
        inner = definition_named(self.script).translation.inner
        for mark in self.marks:
            found = [number for number, one in enumerate(inner) if mark in one.marks]
            if len(found) == 1 or (found and mark == self.marks[0]):  # which is that of its whole text
                return found[0]
        raise ValueError(f"it holds a function that the script {self.script} no longer defines")


UNSET = KeptByName("unset")


def is_unset(kept: Any) -> bool:
    """Whether it stands for a variable that has no value."""
    return type(kept) is KeptByName and kept.kind == "unset"


class Keeper:
    """Makes plain data of values that belong to a script with these cells. It raises NotPlainData for the rest."""

    def __init__(self, world: World, cells: Cells) -> None:
        self.also_read: list[str] = []  # the script's variables that a kept function reads
        self._world, self._cells = world, cells
        self._kept: dict[int, tuple[object, Any]] = {}  # by id(), each with its original

    def content(self, cell: CellType) -> Any:
        try:
            value = cell.cell_contents
        except ValueError:
            return UNSET
        return self.keep(value)

    def keep(self, value: Any) -> Any:
        if type(value) in UNCHANGING or type(value) is range:
            return value
        if id(value) not in self._kept:
            self._kept[id(value)] = value, self._by_name(value) or self._in_parts(value)
        return self._kept[id(value)][1]

    def _by_name(self, value: Any) -> KeptByName | None:
        world = self._world
        for kind, own in (("world", world), ("rng", world.rng), ("stats", world.stats)):
            if value is own:
                return KeptByName(kind)
        if isinstance(value, Definition):
            return KeptByName("script", value.name)
        if isinstance(value, type) and field_names(value) is not None:
            return KeptByName("class", stored_name(value))
        if any(value is resource for resource in world._resources.values()):
            return KeptByName("resource", stored_name(type(value)))
        return None

    def _in_parts(self, value: Any) -> Any:
        if type(value) is np.ndarray and is_live(value):
            raise NotPlainData("it is a live view of a vector; keep a .copy() of it, or keep its component")
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, BaseException):
            attributes = {name: self.keep(one) for name, one in vars(value).items()}
            return KeptError(_name_of_class(type(value)), list(map(self.keep, value.args)), attributes)
        if isinstance(value, Iterator):
            return self._iterator(value)
        Encoder(row_of=self._world._row_of_window).encode(value)
        return without_views(value, set())

    def _function(self, function: FunctionType) -> KeptFunction:
        inner: InnerFunction
        code, inner = vars(function).get(ORIGIN, (None, None))
        if code is not function.__code__:
            raise NotPlainData("a function can be kept only if a script defines it; call it from a lambda there")
        kept = KeptFunction(inner.script, inner.marks, {}, [], {})
        self._kept[id(function)] = function, kept  # now, since it may call itself
        translation = definition_named(inner.script).translation
        for name, cell in sorted(zip(code.co_freevars, function.__closure__ or ()), key=lambda pair: pair[0]):
            if cell is self._cells.get(name):
                self.also_read.append(name)
            elif name in translation.variables and name in _assigned_by(code):
                raise NotPlainData(f"it assigns to another script's {name}; return the value instead")
            elif name not in translation.outer_cells:
                kept.variables[name] = self.content(cell)
        kept.defaults = list(map(self.keep, function.__defaults__ or ()))
        kept.keyword_defaults = {name: self.keep(one) for name, one in (function.__kwdefaults__ or {}).items()}
        return kept

    def _iterator(self, iterator: Any) -> KeptIterator:
        if type(iterator) in _OF_DICTS:
            mapping = next((one for one in gc.get_referents(iterator) if isinstance(one, dict)), {})
            done = len(mapping) - iterator.__length_hint__()
            return KeptIterator(_OF_DICTS[type(iterator)], [self.keep(mapping)], (done, len(mapping)))
        if type(iterator) is itertools.count:
            numbers = ast.literal_eval(f"[{repr(iterator).removeprefix('count(').removesuffix(')')}]")
            return KeptIterator("count", numbers)
        is_built_in = type(iterator).__module__ in ("builtins", "collections", "_collections")
        if is_built_in and "__reduce__" in vars(type(iterator)):
            maker, parts, *rest = iterator.__reduce__()
            state = rest[0] if rest else None
            if type(parts[0]) is range:  # which Pythons describe in different ways
                parts, state = [parts[0][state:]], None
            if maker in _MAKERS:
                return KeptIterator(_MAKERS[maker], list(map(self.keep, parts)), state)
        raise NotPlainData(
            f"a {type(iterator).__name__} cannot be saved part of the way through; put list(...) round it"
        )


class Reviver:
    """The other way. Functions that it makes read the script's variables from `cells`."""

    def __init__(self, world: World, cells: Cells) -> None:
        self._world, self._cells = world, cells
        self._made: dict[int, Any] = {}

    def fill(self, cells: Cells, variables: dict[str, Any]) -> None:
        for name, kept in variables.items():
            if name in cells and not is_unset(kept):
                cells[name].cell_contents = self.revive(kept)

    def revive(self, kept: Any) -> Any:
        cls = type(kept)
        if cls is KeptByName:
            return self._named(kept)
        if cls not in (KeptIterator, KeptError, KeptFunction):
            return kept
        if id(kept) not in self._made:
            make = {KeptIterator: self._iterator, KeptError: self._error, KeptFunction: self._function}[cls]
            self._made[id(kept)] = make(kept)  # type: ignore[operator]
        return self._made[id(kept)]

    def _named(self, kept: KeptByName) -> Any:
        world = self._world
        if kept.kind == "resource":
            return world.resource(find_type(kept.name, ()))
        if kept.kind in ("class", "script"):
            return find_type(kept.name, ()) if kept.kind == "class" else definition_named(kept.name)
        return {"world": world, "rng": world.rng, "stats": world.stats}[kept.kind]

    def _iterator(self, kept: KeptIterator) -> Iterator[Any]:
        parts = list(map(self.revive, kept.parts))
        if kept.maker in _OF_DICTS.values():
            done, size = kept.state
            if len(parts[0]) != size:
                return _changed_in_size()
            iterator = iter(getattr(parts[0], kept.maker)())
            collections.deque(itertools.islice(iterator, done), maxlen=0)
            return iterator
        iterator = _ITERATORS[kept.maker](*parts)
        if kept.state is not None:
            iterator.__setstate__(kept.state)
        return iterator

    def _error(self, kept: KeptError) -> BaseException:
        classes: list[type[BaseException]] = [BaseException]
        for cls in classes:  # the list grows as it is walked
            classes += cls.__subclasses__()
        cls = next((one for one in reversed(classes) if _name_of_class(one) == kept.cls), Exception)
        built_in: Any = next(base for base in cls.__mro__ if base.__module__ == "builtins")
        error: BaseException = built_in.__new__(cls)  # so that none of the class's own code runs
        error.args = tuple(map(self.revive, kept.arguments))
        vars(error).update({name: self.revive(one) for name, one in kept.attributes.items()})
        return error

    def _function(self, kept: KeptFunction) -> FunctionType:
        own = {name: CellType() for name in kept.variables}
        translation = definition_named(kept.script).translation
        shared = {name: cell for name, cell in self._cells.items() if name in translation.variables}
        function = self._made[id(kept)] = translation.inner_function(kept.number_today(), shared | own)
        self.fill(own, kept.variables)
        function.__defaults__ = tuple(map(self.revive, kept.defaults))
        function.__kwdefaults__ = {name: self.revive(one) for name, one in kept.keyword_defaults.items()}
        return function


@functools.lru_cache(1024)
def _assigned_by(code: CodeType) -> frozenset[str]:
    """The variables round a function that it, or one within it, assigns to."""
    own = {step.argval for step in dis.get_instructions(code) if step.opname in ("STORE_DEREF", "DELETE_DEREF")}
    inner = (_assigned_by(one) for one in code.co_consts if isinstance(one, CodeType))
    return frozenset(own.union(*inner).intersection(code.co_freevars))


def check_reads_only(condition: Any) -> None:
    """It is asked while its script's variables are kept as plain data, so what it did to those would be lost."""
    functions = [condition]
    for function in functions:  # the list grows as it is walked
        if isinstance(function, FunctionType) and ORIGIN in vars(function):
            if names := _assigned_by(function.__code__):
                raise NotPlainData(f"a condition cannot assign to {min(names)}; write a loop with `await wait()`")
            for cell in function.__closure__ or ():
                with contextlib.suppress(ValueError):  # it has no value as yet
                    if isinstance(value := cell.cell_contents, Iterator):
                        raise NotPlainData("a condition cannot use an iterator; write a loop with `await wait()`")
                    if isinstance(value, FunctionType) and value not in functions:
                        functions.append(value)


def fit(kept: Any) -> None:
    """Suit a kept value to today's code. It raises ValueError for one that names what the program no longer has."""
    if type(kept) is KeptFunction:
        kept.marks = definition_named(kept.script).translation.inner[kept.number_today()].marks
    elif type(kept) is KeptByName and kept.kind == "script":
        definition_named(kept.name)
    elif type(kept) is KeptByName and kept.kind in ("class", "resource"):
        find_type(kept.name, ())


def _name_of_class(cls: type) -> str:
    return f"{module_name(cls)}.{cls.__qualname__}"


def _changed_in_size() -> Iterator[Any]:
    """An iterator that raises what Python's does."""
    mapping = {0: 0}
    iterator = iter(mapping)
    mapping.clear()
    return iterator
