"""`@system`: a plain function as a system, run for each entity that has the components which it names."""

import copy
import importlib
import inspect
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any, Self, overload

import esper

from engine.ecs import views
from engine.ecs.compiled import portable, source
from engine.ecs.parameters import Parameter, Query, parameters_of
from engine.ecs.processor import System
from engine.ecs.schedule import Others, Phase
from engine.ecs.stored import stored_name
from engine.errors import EngineError, suggest
from engine.kernel import Array

if TYPE_CHECKING:
    from engine.ecs.compiled.program import Program

_MOST_PROGRAMS = 12  # for one function, whose inputs keep changing their types


class _Variants:
    """All that is known of one version of a function's code, shared by the worlds that run it."""

    def __init__(self, function: FunctionType, scope: dict[str, Any], given: frozenset[str]) -> None:
        self.code, self.edition = function.__code__, source.edition
        self.parameters = parameters_of(function, scope, given)
        self.unsettled = [one.type for one in self.parameters if one.role in ("either", "optional either")]
        self.defaults = {name: one.default for name, one in inspect.signature(function).parameters.items()}
        self.queries: dict[tuple[type, ...], Query] = {}  # by which of the unsettled types are resources
        self.programs: list[Program] = []  # the latest to be used comes first


class FunctionSystem(System):
    """What `@system` makes. One can be added to any number of worlds, and calling it calls the function."""

    function: Any
    _compiled = True
    _checks_itself = True
    _scope: dict[str, Any]
    _variants: dict[frozenset[str], _Variants]
    _told: set[object]

    def __init__(self) -> None:
        self.settings: dict[str, Any] = {}
        self.arguments: dict[str, Any] = {}  # those of the present run that are the same for every entity

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._twin()(*arguments, **self.settings | keywords)

    def __repr__(self) -> str:
        return f"<system {self._name}>"

    def __copy__(self) -> Self:
        other = type(self)()
        vars(other).update(vars(self), arguments={})
        return other

    def __deepcopy__(self, copies: dict[int, Any]) -> Self:
        other = copies[id(self)] = copy.copy(self)
        vars(other).pop("world", None)  # a world gives itself to its systems as it runs them
        return other

    def __reduce__(self) -> tuple[Any, ...]:
        state = {name: value for name, value in vars(self).items() if name not in ("world", "arguments", "_given_as")}
        if "<locals>" in self.function.__qualname__:
            raise EngineError(
                f"the system {self._name} cannot go to another process: define it at a module's top level"
            )
        return _imported, (self.function.__module__, self.function.__qualname__), state

    def given(self, **settings: Any) -> Self:
        """A copy that passes these values for the parameters of the same names, such as data read from a file."""
        names = inspect.signature(self.function).parameters
        if unknown := settings.keys() - names.keys():
            name = min(unknown)
            raise EngineError(f"the system {self._name} has no parameter {name!r}: {suggest(name, names)}")
        other = copy.copy(self)
        other.settings = self.settings | settings
        return other

    def placed(self, phase: Phase | None = None, *, before: Others = (), after: Others = ()) -> Self:
        """A copy with another phase, or more systems to run before or after."""
        return System.placed(copy.copy(self), phase, before=before, after=after)

    def paced(self, every: int, offset: int = 0) -> Self:
        """A copy that runs on one tick in `every` only, with a `dt` that much longer."""
        return System.paced(copy.copy(self), every, offset)

    def prepare(self) -> None:
        variants, query = self._query()
        if query.required and all(self._is_there(parameter) for parameter in query.shared):
            self._gather(variants, query)
            self._program(variants, query)

    def process(self, dt: float) -> None:
        variants, query = self._query()
        world = self.world
        if not query.required:
            self._gather(variants, query)
            self._watch(query)
            self._twin()(**self._common(query, dt))
            views.slices.clear()
        elif len(rows := world.rows(*query.required, without=query.absent)):
            self._gather(variants, query)
            self._run(variants, query, rows, dt)
        if world._guard.watching:
            world._guard.end(world._top, world.tick, self._name)

    def _watch(self, query: Query) -> None:
        """Have the world look over what Python is about to write."""
        guard = self.world._guard
        if not guard.watching:
            guard.watching = guard.reached = True
            for name, role, _ in query.shared:
                if role == "resource":
                    guard.resources[id(self.arguments[name])] = self.arguments[name]

    def _run(self, variants: _Variants, query: Query, rows: Array, dt: float) -> None:
        start, batch = 0, 1
        while start < len(rows):
            if (program := self._program(variants, query)) is None:
                self._in_python(query, rows[start:], dt)
                return
            if (stop := program.run(self, rows, start, dt)) == len(rows):
                return
            place, reason = program.reason
            batch = 2 * batch if stop == start else 1  # where one after another needs Python, give it more at a time
            start = stop + max(batch // 4, 1)
            self._in_python(query, rows[stop:start], dt)
            if reason:  # and it was not an error, which would have been raised by now
                self._tell(place, f"runs as Python for the entities that reach this line, which is slower: {reason}")

    def _in_python(self, query: Query, rows: Array, dt: float) -> None:
        world = self.world
        function = self._twin()
        keywords = self._common(query, dt)
        self._watch(query)
        tests = [(world._store(cls).has.data, cls in query.required) for cls in query.required + query.absent]
        stores = [
            (one.name, world._store(one.type)) for one in query.parameters if one.role in ("component", "optional")
        ]
        ids = [one.name for one in query.parameters if one.role == "entity"]
        for row in rows.tolist():
            for has, wanted in tests:  # an earlier entity's turn may have added or removed components
                if has[row] != wanted:
                    break
            else:
                for name, store in stores:
                    keywords[name] = store.window(row) if store.has[row] else None
                for name in ids:
                    keywords[name] = world.ids.item(row)
                function(**keywords)
                views.slices.clear()

    def _twin(self) -> FunctionType:
        return portable.twin_of(self.function) if portable.is_makers(self.function) else self.function

    def _common(self, query: Query, dt: float) -> dict[str, Any]:
        return {one.name: dt if one.role == "dt" else None for one in query.parameters} | self.arguments

    def _known(self) -> _Variants:
        given = frozenset(self.settings)
        variants = self._variants.get(given)
        if variants is None or variants.code is not self.function.__code__ or variants.edition != source.edition:
            variants = self._variants[given] = _Variants(self.function, self._scope, given)
        return variants

    def _query(self) -> tuple[_Variants, Query]:
        variants, find = self._known(), self.world.find_resource
        resources = tuple([cls for cls in variants.unsettled if find(cls) is not None])
        for cls in resources:
            if stored_name(cls) in self.world._stores and len(self.world.rows(cls)):
                name = cls.__name__
                raise EngineError(
                    f"the system {self._name} takes a {name}, which is both a resource and a component in this world: "
                    f"write Resource[{name}] or With[{name}]"
                )
        if resources not in variants.queries:
            variants.queries[resources] = Query(variants.parameters, resources)
        return variants, variants.queries[resources]

    def _is_there(self, parameter: Parameter) -> bool:
        return parameter.role != "resource" or self.world.find_resource(parameter.type) is not None

    def _gather(self, variants: _Variants, query: Query) -> None:
        world, self.arguments = self.world, {}
        for name, role, cls in query.shared:
            if role == "given":
                self.arguments[name] = self.settings.get(name, variants.defaults[name])
            elif role in ("resource", "events"):
                self.arguments[name] = world.resource(cls) if role == "resource" else world.events(cls)
            else:
                self.arguments[name] = world if role == "world" else world.rng

    def _program(self, variants: _Variants, query: Query) -> "Program | None":
        """One that is loaded and ready to run."""
        if not self._compiled or os.environ.get("CENTARI_UNCOMPILED", "0") not in ("", "0"):
            return None
        programs = variants.programs
        for n, program in enumerate(programs):
            if program.query is query and program.load(self):
                programs.insert(0, programs.pop(n))
                return program
        if len(programs) < _MOST_PROGRAMS:
            from engine.ecs.compiled.program import Program

            programs.insert(0, Program(self, query))
            if programs[0].load(self):
                return programs[0]
        place = variants.code.co_filename, variants.code.co_firstlineno
        self._tell(place, "runs as Python, which is slower: what it reads keeps changing its type or its length")
        return None

    def _tell(self, place: tuple[str, int], words: str) -> None:
        if (key := (self.function.__code__, place)) not in self._told:
            self._told.add(key)
            message = f"{place[0]}:{place[1]}: the system {self._name} {words}"
            warnings.warn_explicit(message, UserWarning, *place, module=self.function.__module__ or "__main__")

    def _for_world(self) -> Self:
        self._known()  # so that a mistake in its parameters shows now
        kept = copy.copy(self)
        kept._given_as = self
        return kept

    def _is(self, other: object) -> bool:
        return type(other) is type(self)

    def _redefines(self, other: esper.Processor) -> bool:
        """Closures from one definition share its code, and so are different systems."""
        if not isinstance(other, FunctionSystem) or self.function.__name__ == "<lambda>":
            return False
        new, old = self.function, other.function
        return (new.__module__, new.__qualname__) == (
            old.__module__,
            old.__qualname__,
        ) and new.__code__ is not old.__code__


def _imported(module: str, qualname: str) -> FunctionSystem:
    found: Any = importlib.import_module(module)
    for name in qualname.split("."):
        found = getattr(found, name)
    return copy.copy(found if isinstance(found, FunctionSystem) else system(found))


@overload
def system(function: Callable[..., object], /) -> FunctionSystem: ...
@overload
def system(
    *,
    phase: Phase | None = None,
    before: Others = (),
    after: Others = (),
    serves: type | Sequence[type] = (),
    compiled: bool = True,
) -> Callable[[Callable[..., object]], FunctionSystem]: ...
def system(
    function: Callable[..., object] | None = None,
    /,
    *,
    phase: Phase | None = None,
    before: Others = (),
    after: Others = (),
    serves: type | Sequence[type] = (),
    compiled: bool = True,
) -> Any:
    """Make a function a system, compiled to a loop over the entities that have the components which it names.

    Its parameters are components and resources, by their types, and as needed `dt`, `entity`, `world` and `rng`.
    With no component among them, it runs once in each tick. `compiled=False` keeps it as Python, with no warning.
    """

    def declare(function: Any, depth: int = 1) -> FunctionSystem:
        if not isinstance(function, FunctionType) or inspect.isgeneratorfunction(function):
            raise EngineError(f"@system takes a plain function, not {function!r}")
        caller = sys._getframe(depth)
        named_in_text = any(isinstance(hint, str) for hint in function.__annotations__.values())
        scope = dict(caller.f_locals) if named_in_text and caller.f_locals is not caller.f_globals else {}
        portable.note_system(function)
        source.note_text(function)
        members = {
            "function": staticmethod(function), "__module__": function.__module__ or "", "__doc__": function.__doc__,
            "_name": function.__name__, "_compiled": compiled, "_scope": scope, "_variants": {}, "_told": set(),
        }  # fmt: skip
        cls = type(
            function.__name__, (FunctionSystem,), members, phase=phase, before=before, after=after, serves=serves
        )
        return cls()

    return declare if function is None else declare(function, 2)
