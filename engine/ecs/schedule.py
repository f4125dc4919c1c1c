"""The order in which systems run: by phase, then by what each says it runs before or after, then by name."""

import inspect
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Literal, NamedTuple, Self, TypeVar, get_args

import esper

from engine.ecs.stored import module_name
from engine.errors import EngineError, suggest

T = TypeVar("T")

# The part of a tick in which a system runs.
Phase = Literal[
    "input",  # actions become commands
    "ai",  # computer players choose theirs
    "drive",  # commands become velocities
    "movement",
    "collision",
    "response",  # damage and the like follow from what touched what
    "update",  # a game's own rules; the default
    "animation",
    "camera",
    "transform",  # children follow their parents
    "late",  # what needs every entity in its final place
    "cleanup",
]
PHASES: tuple[Phase, ...] = get_args(Phase)  # all of them, in their order
_UPDATE = PHASES.index("update")
_LAST = ("\U0010ffff",)  # sorts after every name


class SystemGroup:
    """Whatever brings several systems and can stand for them all. `Plugin` is the one kind."""


Other = esper.Processor | SystemGroup | type  # a system or a plugin, or the class of either
Others = Other | Sequence[Other]


def _several(things: T | Sequence[T]) -> tuple[T, ...]:
    return tuple(things) if isinstance(things, Sequence) and not isinstance(things, str) else (things,)


def _is_a(other: object, kind: type) -> bool:
    """Whether it is an instance of the class, or a subclass."""
    return issubclass(other, kind) if isinstance(other, type) else isinstance(other, kind)


@dataclass(frozen=True)
class Placement:
    """Where a system has declared that it runs."""

    phase: Phase | None = None
    before: tuple[Other, ...] = ()
    after: tuple[Other, ...] = ()

    def changed(self, phase: Phase | None, before: Others, after: Others) -> "Placement":
        """A new phase starts afresh. Without one, `before` and `after` add to those that were declared."""
        if phase is not None and phase not in PHASES:
            raise EngineError(f"unknown phase {phase!r}: {suggest(str(phase), PHASES)}")
        for other in (*_several(before), *_several(after)):
            if isinstance(other, str) and other in PHASES:
                raise EngineError(f"`before` and `after` take a system or a plugin; for a phase, write phase={other!r}")
            if not (_is_a(other, esper.Processor) or _is_a(other, SystemGroup)):
                raise EngineError(f"{other!r} is not a system or a plugin, so nothing can run before or after it")
        kept = self if phase in (None, self.phase or "update") else Placement()
        return Placement(phase or self.phase, kept.before + _several(before), kept.after + _several(after))


class Dependents(NamedTuple):
    """The entities that have all the `types`, and that go when the one in the first type's `field` does."""

    types: tuple[type, ...]
    field: str
    despawn: Callable[[Any], None]  # it is given the world just before a tick's despawns take effect


class Scheduled(esper.Processor):
    """A processor that knows its place in a tick, and how often it runs."""

    _paces_set = 0  # on any system, so that a world notices when one of its own is paced anew
    _placement = Placement()
    _every, _offset = 1, 0
    _serves: tuple[type, ...] = ()
    _needs: tuple[type, ...] = ()
    _name = ""  # if not its class's
    _formerly: tuple[str, ...] = ()  # names under which a save may hold its place among the events
    _given_as: "Scheduled | None" = None  # the system that a world was given, if it keeps a copy
    _is_self_contained = False  # for one of the engine's classes that can never call a maker's code
    _checks_itself = False  # for NaN
    _dependents: "Dependents | None" = None  # only the system that serves `Parent` has any

    def __init_subclass__(
        cls,
        phase: Phase | None = None,
        before: Others = (),
        after: Others = (),
        serves: type | Sequence[type] = (),
        needs: type | Sequence[type] = (),
        **rest: Any,
    ) -> None:
        super().__init_subclass__(**rest)
        cls._placement = cls._placement.changed(phase, before, after)
        cls._serves = cls._serves + _several(serves)
        cls._needs = _several(needs) or cls._needs

    def placed(self, phase: Phase | None = None, *, before: Others = (), after: Others = ()) -> Self:
        """Give this one system another phase, or more systems or plugins to run before or after."""
        self._placement = self._placement.changed(phase, before, after)
        return self

    def paced(self, every: int, offset: int = 0) -> Self:
        """Run on one tick in `every` only, with a `dt` that much longer. Different offsets spread the load."""
        if not (isinstance(every, Integral) and isinstance(offset, Integral) and every >= 1):
            raise EngineError(f"a system cannot run every {every} ticks: give 1 or more, and only whole numbers")
        self._every, self._offset = every, offset % every
        Scheduled._paces_set += 1
        return self

    def _take_ticket(self, ticket: Any) -> None:
        """With this `Ticket`, a compiled system has machine code give it its turns."""

    def _finish_turn(self, rows: Any, start: int, dt: float) -> None:
        """Go on with a turn that machine code has begun."""

    def _for_world(self) -> Self:
        """The system that a world is to keep, when it is given this one."""
        return self

    def _is(self, other: object) -> bool:
        """Whether `other`, which is not a class, means this system."""
        return self is other

    def _redefines(self, other: esper.Processor) -> bool:
        """Whether it comes from running the other's definition again, as in a notebook."""
        return redefines(type(self), type(other))


def redefines(new: type, old: type) -> bool:
    same_place = (new.__module__, new.__qualname__) == (old.__module__, old.__qualname__)
    return same_place and new is not old and "<locals>" not in new.__qualname__


def _redefines(new: esper.Processor, old: esper.Processor) -> bool:
    return new._redefines(old) if isinstance(new, Scheduled) else redefines(type(new), type(old))


def _checks_itself(system: esper.Processor) -> bool:
    return isinstance(system, Scheduled) and system._checks_itself


def name_of_system(system: esper.Processor) -> str:
    return (system._name if isinstance(system, Scheduled) else "") or type(system).__name__


def _placement_of(system: esper.Processor) -> Placement:
    return system._placement if isinstance(system, Scheduled) else Placement()


def pace_of(system: esper.Processor) -> tuple[int, int]:
    """Once in how many ticks it runs, and on which of them."""
    return (system._every, system._offset) if isinstance(system, Scheduled) else (1, 0)


def declares_a_place(system: esper.Processor) -> bool:
    return _placement_of(system) != Placement()


def means(other: Other, thing: esper.Processor | SystemGroup | None) -> bool:
    """Whether naming `other` names this system or plugin."""
    if isinstance(other, type):
        return isinstance(thing, other) or redefines(type(thing), other)
    if isinstance(thing, Scheduled) and isinstance(other, esper.Processor):
        return thing._is(other) or thing._redefines(other)
    return thing is other


class ScheduleSlot(NamedTuple):
    """A system as a tick runs it."""

    system: esper.Processor
    name: str
    reader: str  # its name, made unique, under which its place among the events is kept
    takes_dt: bool
    phase: Phase = "update"
    watched: bool = True  # whether the world looks over what it has written

    def run(self, dt: float) -> None:
        if self.takes_dt:
            self.system.process(dt)
        else:
            self.system.process()


@dataclass(eq=False)
class _Entry:
    system: esper.Processor
    rank: int  # its phase's
    tie: tuple[str, ...]
    by_hand: bool  # such entries keep their order among themselves, and what they declare is ignored
    ahead_of: "_Entry | None" = None
    plugin: SystemGroup | None = None  # the one that brought it

    @property
    def placement(self) -> Placement:
        return Placement() if self.by_hand else _placement_of(self.system)

    def is_named_by(self, other: Other) -> bool:
        return means(other, self.system) or means(other, self.plugin)


class Schedule:
    """A world's systems. Printing it lists them in order, by phase."""

    def __init__(self) -> None:
        self.slots: tuple[ScheduleSlot, ...] = ()
        self._entries: list[_Entry] = []  # in order

    def __str__(self) -> str:
        lines, last = [], None
        for slot, entry in zip(self.slots, self._entries):
            owner = f", of {type(entry.plugin).__name__}" if entry.plugin else ""
            every, _ = pace_of(slot.system)
            pace = f" (every {every} ticks)" if every > 1 else ""
            lines.append(f"{slot.phase if slot.phase != last else '':10} {slot.name}{pace}{owner}")
            last = slot.phase
        return "\n".join(lines)

    def add(
        self, systems: Sequence[tuple[esper.Processor, SystemGroup | None]], replacing: Sequence[SystemGroup] = ()
    ) -> None:
        """Put each system where it says that it belongs. Each comes with the plugin that brings it, if any."""
        entries = self._without_earlier([system for system, _ in systems])
        entries = [entry for entry in entries if not any(entry.plugin is old for old in replacing)]
        for system, plugin in systems:
            tie = name_of_system(system), module_name(type(system))
            entries.append(_Entry(system, _UPDATE, tie, by_hand=False, plugin=plugin))
        self._arrange(entries)

    def insert(self, system: esper.Processor, before: Other | None = None) -> None:
        """Put a system ahead of another; or else at the end of the phase "update"."""
        entries = self._without_earlier([system])
        earlier = [n for n, entry in enumerate(self._entries) if entry not in entries and entry.by_hand]
        if before is None and earlier:
            entries.insert(earlier[0], replace(self._entries[earlier[0]], system=system))
        elif before is None:
            place = next((n for n, entry in enumerate(entries) if entry.rank > _UPDATE), len(entries))
            entries.insert(place, _Entry(system, _UPDATE, _LAST, by_hand=True))
        else:
            follower = next((entry for entry in entries if entry.is_named_by(before)), None)
            if follower is None:
                raise EngineError(f"there is no {_name_of(before)} to run before")
            entries.insert(entries.index(follower), _Entry(system, follower.rank, follower.tie, True, follower))
        self._arrange(entries)

    def remove(self, other: Other) -> bool:
        """Take out the systems that it names, and say whether there were any."""
        exact = [
            entry for entry in self._entries if isinstance(entry.system, Scheduled) and entry.system._given_as is other
        ]
        kept = [entry for entry in self._entries if not (entry in exact if exact else entry.is_named_by(other))]
        found = len(kept) < len(self._entries)
        self._arrange(kept)
        return found

    def fix(self, systems: Iterable[esper.Processor]) -> None:
        """Run exactly these, in this order. Their phases say only where systems that are added later fit in."""
        entries, rank = [], 0
        for system in systems:
            if declares_a_place(system):
                rank = PHASES.index(_placement_of(system).phase or "update")
            entries.append(_Entry(system, rank, (), by_hand=True))
        self._arrange(entries)

    def _without_earlier(self, systems: list[esper.Processor]) -> list[_Entry]:
        """The entries, less those of which these systems are new definitions."""
        return [entry for entry in self._entries if not any(_redefines(new, entry.system) for new in systems)]

    def _arrange(self, entries: list[_Entry]) -> None:
        """Take up a new set of entries. If they cannot be ordered, the old ones stay."""
        ranks = {entry: entry.rank for entry in entries}
        try:
            _choose_phases(entries)
            self._entries = _sorted(entries)
        except EngineError:
            for entry, rank in ranks.items():
                entry.rank = rank
            raise
        slots, met = [], Counter[str]()
        for entry in self._entries:
            met[name := name_of_system(entry.system)] += 1
            takes_dt = bool(inspect.signature(entry.system.process).parameters)
            reader = name if met[name] == 1 else f"{name} {met[name]}"
            watched = not type(entry.system).__module__.startswith("engine.") and not _checks_itself(entry.system)
            slots.append(ScheduleSlot(entry.system, name, reader, takes_dt, PHASES[entry.rank], watched))
        self.slots = tuple(slots)


def _name_of(other: Other) -> str:
    if isinstance(other, esper.Processor):
        return name_of_system(other)
    return other.__name__ if isinstance(other, type) else type(other).__name__


def _named(entry: _Entry, wanted: Iterable[Other], entries: list[_Entry]) -> list[_Entry]:
    """Those that an entry's `before` or `after` means. Of a plugin, it is those in its own phase, if there are any."""
    found = []
    for other in wanted:
        named = [one for one in entries if one is not entry and one.is_named_by(other)]
        beside = [one for one in named if PHASES[one.rank] == entry.placement.phase]
        found += beside if beside and _is_a(other, SystemGroup) else named
    return found


def _choose_phases(entries: list[_Entry]) -> None:
    """A system that declares no phase has the one nearest to "update" that its `before` and `after` allow."""
    declared = [entry for entry in entries if not entry.by_hand]
    for entry in declared:
        entry.rank = PHASES.index(entry.placement.phase or "update")
    floating = [entry for entry in declared if entry.placement.phase is None and entry.placement != Placement()]
    for _ in floating:  # as often as the longest chain of them could need
        ranks = [entry.rank for entry in floating]
        for entry in floating:
            earliest = max((one.rank for one in _named(entry, entry.placement.after, entries)), default=0)
            latest = min((one.rank for one in _named(entry, entry.placement.before, entries)), default=len(PHASES))
            entry.rank = min(max(_UPDATE, earliest), latest)
        if ranks == [entry.rank for entry in floating]:
            break


def _predecessors(entries: list[_Entry]) -> dict[_Entry, list[_Entry]]:
    earlier: dict[_Entry, list[_Entry]] = {entry: [] for entry in entries}
    by_hand = [entry for entry in entries if entry.by_hand]
    for first, second in itertools.pairwise(by_hand):
        earlier[second].append(first)
    for entry in entries:
        if entry.ahead_of in earlier:
            earlier[entry.ahead_of].append(entry)
        pairs = [(entry, other) for other in _named(entry, entry.placement.before, entries)]
        pairs += [(other, entry) for other in _named(entry, entry.placement.after, entries)]
        for first, second in pairs:
            if first.rank > second.rank and not (first.by_hand or second.by_hand):
                a, b = (f"{name_of_system(e.system)} (in the phase {PHASES[e.rank]!r})" for e in (first, second))
                raise EngineError(f"{a} cannot run before {b}: put them in one phase")
            earlier[second].append(first)
    return earlier


def _sorted(entries: list[_Entry]) -> list[_Entry]:
    earlier, order = _predecessors(entries), []
    keys = {entry: (entry.rank, entry.tie, not entry.by_hand, n) for n, entry in enumerate(entries)}
    while earlier:
        ready = [entry for entry, waits in earlier.items() if not any(other in earlier for other in waits)]
        if not ready:
            raise EngineError(f"systems wait for each other in a circle: {_circle(earlier)}")
        order.append(min(ready, key=keys.__getitem__))
        del earlier[order[-1]]
    return order


def _circle(earlier: dict[_Entry, list[_Entry]]) -> str:
    path = [next(iter(earlier))]
    while path[-1] not in path[:-1]:
        path.append(next(other for other in earlier[path[-1]] if other in earlier))
    return " runs after ".join(name_of_system(entry.system) for entry in path[path.index(path[-1]) :])
