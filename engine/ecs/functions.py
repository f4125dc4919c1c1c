"""`@system`: a plain function as a system, run for each entity that has the components which it names."""

import copy
import functools
import importlib
import inspect
import math
import sys
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any, Self, overload

import esper

from engine.ecs import membership, switches
from engine.ecs.compiled import plan, portable, source
from engine.ecs.compiled.driver import Driver, Programs, Usage
from engine.ecs.compiled.fallback import Fallback
from engine.ecs.compiled.plan import Plan
from engine.ecs.compiled.program import WORTH_A_THREAD, Program
from engine.ecs.parameters import Parameter, Query, parameters_of
from engine.ecs.processor import System
from engine.ecs.schedule import Others, Phase
from engine.ecs.stored import stored_name
from engine.ecs.timetable import ONCE, Ticket
from engine.errors import EngineError, suggest
from engine.kernel import Array

_last_version = membership.last_version.data
_OF_ITS_RUNS = (
    "arguments",
    "odd_rows",
    "memos",
    "_driver",
    "_fallback",
    "_ticket",
    "_events",
)  # which a copy starts anew


def _translate(system: "FunctionSystem", query: Query, lessons: set[str]) -> Plan:
    from engine.ecs.compiler.translation import translate  # which a start with all in the cache never needs

    return translate(system, query, lessons)


class _Version:
    """All that is known of one version of a function's code, shared by the worlds that run it."""

    def __init__(
        self, function: FunctionType, scope: dict[str, Any], given: frozenset[str], serves: tuple[type, ...]
    ) -> None:
        self.code, self.edition = function.__code__, switches.edition
        self.parameters = parameters_of(function, scope, given)
        either = [one.type for one in self.parameters if one.role in ("either", "optional either")]
        self.unsettled = [cls for cls in either if cls not in serves]
        self.unsettled_names = frozenset(map(stored_name, self.unsettled))
        self.defaults = {name: one.default for name, one in inspect.signature(function).parameters.items()}
        self.programs: dict[tuple[type, ...], Programs] = {}  # by which of the unsettled types are resources


class FunctionSystem(System):
    """What `@system` makes. One can be added to any number of worlds, and calling it calls the function."""

    function: Any
    _compiled = True
    _checks_itself = True
    _preparations: tuple[Callable[[Any], object], ...] = ()
    _scope: dict[str, Any]
    _versions: dict[frozenset[str], _Version]

    def __init__(self) -> None:
        self.settings: dict[str, Any] = {}
        self.arguments: dict[str, Any] = {}  # those of the present run that are the same for every entity
        self.odd_rows: list[int] = []  # of entities that held what the machine code did not expect
        self.memos: dict[Program, tuple[int, Array]] = {}
        self._driver = Driver()
        self._fallback: Fallback | None = None
        self._changes_seen = 0
        self._ticket: Ticket | None = None
        self._events: list[Any] = []  # each kind that it takes, followed by those of the present run

    @property
    def usage(self) -> Usage:
        """What share of its work has run as Python in its world, and at which lines."""
        self._driver.count_turns(self._ticket)
        return self._driver.usage

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return portable.stand_in(self.function)(*arguments, **self.settings | keywords)

    def __repr__(self) -> str:
        return f"<system {self._name}>"

    def __copy__(self) -> Self:
        other = type(self)()
        vars(other).update({name: value for name, value in vars(self).items() if name not in _OF_ITS_RUNS})
        return other

    def __deepcopy__(self, copies: dict[int, Any]) -> Self:
        other = copies[id(self)] = copy.copy(self)
        vars(other).pop("world", None)  # a world gives itself to its systems as it runs them
        return other

    def __reduce__(self) -> tuple[Any, ...]:
        state = {name: value for name, value in vars(self).items() if name not in (*_OF_ITS_RUNS, "world", "_given_as")}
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
        for preparation in self._preparations:
            preparation(self.world)
        version, programs = self._programs()
        is_compiled = self._compiled and not switches.is_compiling_off()
        if (
            is_compiled
            and not plan.is_kept(self.function, programs.query)
            and all(self._is_there(one) for one in programs.query.shared)
        ):
            self._gather(version, programs.query, keep_events=True)
            programs.run(self, ONCE, 0, 0, 0.0)

    def process(self, dt: float) -> None:
        version, programs = self._programs()
        world, query = self.world, programs.query
        if len(rows := world.rows(*query.required, without=query.absent) if query.required else ONCE):
            self._gather(version, query)
            self._changes_seen = _last_version[0]
            self._driver.run(self, programs, rows, dt)
        self._end_turn(version, programs, has_run=len(rows) > 0)

    def _take_ticket(self, ticket: Ticket) -> None:
        if self._ticket:
            self._driver.count_turns(self._ticket)
            self._ticket.cancel()
        self._ticket = ticket

    def _finish_turn(self, rows: Array, start: int, dt: float) -> None:
        assert self._ticket
        self._driver.count_turns(self._ticket)
        self._driver.usage.turns += len(rows)
        if start < len(rows):
            version, programs = self._programs()
            self._gather(version, programs.query, keep_events=True)
            self._changes_seen = -1
            self._driver.run_stretch(self, programs, rows, start, len(rows), dt)
            self._end_turn(version, programs, has_run=True)

    def _end_turn(self, version: _Version, programs: Programs, *, has_run: bool) -> None:
        """Have the world look over what Python has written, and let machine code give the next turns if it can."""
        world, query, ticket = self.world, programs.query, self._ticket
        if world._guard.watching:
            world._guard.end(world._top, world.tick, self._name)
        if ticket is None or not ticket.is_for(world):
            return
        is_both = any(stored_name(one.type) in world._stores for one in query.shared if one.type in version.unsettled)
        is_for_python = self._driver.is_resting or not self._compiled or switches.is_compiling_off()
        program = programs.all[0] if has_run and programs.all and not is_for_python else None
        if is_both or (is_for_python and not query.required):
            ticket.cancel()
        elif self._version() is version and self._programs()[1] is programs:
            may_gain = program and (program.plan.is_independent or program.plan.gains_by_reading_ahead)
            most_seconds = 2 * WORTH_A_THREAD if may_gain else math.inf
            rows = world._query((query.required, query.absent)).address if query.required else 0
            memo, gather = program.memo_for(self) if program else 0, functools.partial(self._gather_events, query)
            world._unsettled_names |= version.unsettled_names
            ticket.issue(program, memo, rows, self._events, gather, most_seconds)

    def in_python(self, query: Query, rows: Array, dt: float) -> None:
        """Run the function for these rows, and have the world look over what it writes."""
        guard = self.world._guard
        if not guard.watching:
            guard.watching = guard.reached = True
            for name, role, _ in query.shared:
                if role == "resource":
                    guard.resources[id(self.arguments[name])] = self.arguments[name]
        if self._fallback is None or not self._fallback.suits(self.world, query):
            self._fallback = Fallback(self.function, self.world, query)
        self._fallback.run(rows.tolist(), self.arguments, dt, self._changes_seen)

    def _version(self) -> _Version:
        given = frozenset(self.settings)
        version = self._versions.get(given)
        if version is None or version.code is not self.function.__code__ or version.edition != switches.edition:
            version = self._versions[given] = _Version(self.function, self._scope, given, self._serves)
        return version

    def _programs(self) -> tuple[_Version, Programs]:
        version, find = self._version(), self.world.find_resource
        resources = tuple([cls for cls in version.unsettled if find(cls) is not None])
        for cls in resources:
            if stored_name(cls) in self.world._stores and len(self.world.rows(cls)):
                name = cls.__name__
                raise EngineError(
                    f"the system {self._name} takes a {name}, which is both a resource and a component in this world: "
                    f"write Resource[{name}] or With[{name}]"
                )
        if resources not in version.programs:
            version.programs[resources] = Programs(self.function, Query(version.parameters, resources), _translate)
        return version, version.programs[resources]

    def _is_there(self, parameter: Parameter) -> bool:
        return parameter.role != "resource" or self.world.find_resource(parameter.type) is not None

    def _gather(self, version: _Version, query: Query, *, keep_events: bool = False) -> None:
        world = self.world
        for name, role, cls in query.shared:
            if role == "given":
                self._give(name, self.settings.get(name, version.defaults[name]))
            elif role == "resource":
                self.arguments[name] = world.resource(cls)
            elif role != "events":
                self.arguments[name] = world if role == "world" else world.rng
        if not keep_events:
            self._gather_events(query)
        elif len(self._events) != 2 * len(query.events):
            self._events.clear()
            for _, cls in query.events:
                self._events += stored_name(cls), []
        for (name, _), events in zip(query.events, self._events[1::2]):
            self.arguments[name] = events

    def _give(self, name: str, value: object) -> None:
        if self.arguments.get(name, self) is not value:
            self.arguments[name] = value
            for _, memo in self.memos.values():
                memo[0] = 0  # since it holds the last one

    def _gather_events(self, query: Query) -> None:
        self._events.clear()
        for _, cls in query.events:
            self._events += stored_name(cls), self.world.events(cls)

    def _for_world(self) -> Self:
        self._version()  # so that a mistake in its parameters shows now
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
    needs: type | Sequence[type] = (),
    prepare: Callable[[Any], object] | None = None,
    compiled: bool = True,
    formerly: str | Sequence[str] = (),
) -> Callable[[Callable[..., object]], FunctionSystem]: ...
def system(
    function: Callable[..., object] | None = None,
    /,
    *,
    phase: Phase | None = None,
    before: Others = (),
    after: Others = (),
    serves: type | Sequence[type] = (),
    needs: type | Sequence[type] = (),
    prepare: Callable[[Any], object] | None = None,
    compiled: bool = True,
    formerly: str | Sequence[str] = (),
) -> Any:
    """Make a function a system, compiled to a loop over the entities that have the components which it names.

    Its parameters are components and resources, by their types, and as needed `dt`, `entity`, `world` and `rng`.
    With no component among them, it runs once in each tick. It is skipped while no entity has all that it `needs`.
    `compiled=False` keeps it as Python.
    `prepare` is called with the world before play, to load what would otherwise cause a pause.
    `formerly` gives the names that it had in earlier releases, so that it gets the events which a save holds for it.
    """

    def declare(function: Any, depth: int = 1) -> FunctionSystem:
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            raise EngineError(f"a system cannot wait: mark {function.__name__} with @script, and call world.start")
        if not isinstance(function, FunctionType) or inspect.isgeneratorfunction(function):
            raise EngineError(f"@system takes a plain function, not {function!r}")
        caller = sys._getframe(depth)
        named_in_text = any(isinstance(hint, str) for hint in function.__annotations__.values())
        scope = dict(caller.f_locals) if named_in_text and caller.f_locals is not caller.f_globals else {}
        portable.note_system(function)
        source.note_text(function)
        members = {
            "function": staticmethod(function), "__module__": function.__module__ or "", "__doc__": function.__doc__,
            "_name": function.__name__, "_compiled": compiled, "_scope": scope, "_versions": {},
            "_preparations": (prepare,) if prepare else (),
            "_formerly": (formerly,) if isinstance(formerly, str) else tuple(formerly),
        }  # fmt: skip
        cls = type(
            function.__name__,
            (FunctionSystem,),
            members,
            phase=phase,
            before=before,
            after=after,
            serves=serves,
            needs=needs,
        )
        return cls()

    return declare if function is None else declare(function, 2)
