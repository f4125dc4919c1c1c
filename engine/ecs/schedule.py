"""The order in which systems run: by phase, then by what each says it runs before or after, then by name."""

import inspect
import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self, get_args

import esper

from engine.errors import EngineError, suggest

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
Others = Any  # a system's class or a system, or a tuple of them


def _several(others: Others) -> tuple[Any, ...]:
    return tuple(others) if isinstance(others, tuple | list) else (others,)


@dataclass(frozen=True)
class Placement:
    phase: Phase = "update"
    before: tuple[Any, ...] = ()
    after: tuple[Any, ...] = ()
    chosen: bool = False  # whether the game's maker declared any of it, and not only the engine

    def changed(self, phase: Phase | None, before: Others, after: Others, *, chosen: bool) -> "Placement":
        """A new phase starts afresh. Without one, `before` and `after` add to those that were declared."""
        if phase is not None and phase not in PHASES:
            raise EngineError(f"unknown phase {phase!r}: {suggest(str(phase), PHASES)}")
        for other in (*_several(before), *_several(after)):
            if not (
                isinstance(other, esper.Processor) or (isinstance(other, type) and issubclass(other, esper.Processor))
            ):
                raise EngineError(
                    f"{other!r} is not a system or a system's class, so nothing can run before or after it"
                )
        if phase is None and not before and not after:
            return self
        base = self if phase in (None, self.phase) else Placement(phase or self.phase)
        return replace(base, before=base.before + _several(before), after=base.after + _several(after), chosen=chosen)


class Scheduled(esper.Processor):
    """A processor that knows its place in a tick, and how often it runs."""

    _placement = Placement()
    _every, _phase = 1, 0
    _serves: tuple[type, ...] = ()
    _name = ""  # if not its class's
    _checks_itself = False  # for NaN

    def __init_subclass__(
        cls, phase: Phase | None = None, before: Others = (), after: Others = (), serves: Others = (), **rest: Any
    ) -> None:
        super().__init_subclass__(**rest)
        cls._placement = cls._placement.changed(phase, before, after, chosen=not cls.__module__.startswith("engine."))
        cls._serves = cls._serves + _several(serves)

    def placed(self, phase: Phase | None = None, *, before: Others = (), after: Others = ()) -> Self:
        """Give this one system another phase, or more systems to run before or after."""
        self._placement = self._placement.changed(phase, before, after, chosen=True)
        return self

    def paced(self, every: int, phase: int = 0) -> Self:
        """Run on one tick in `every` only, with a `dt` that much longer. Unlike phases spread the load."""
        if every < 1:
            raise EngineError(f"a system cannot run every {every} ticks: give 1 or more")
        self._every, self._phase = every, phase % every
        return self

    def _before_despawns(self) -> None:
        """Called at the end of a tick in which entities were despawned, just before they go."""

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


def _means(other: Any, system: esper.Processor) -> bool:
    if isinstance(other, type):
        return isinstance(system, other) or redefines(type(system), other)
    return system._is(other) or system._redefines(other) if isinstance(system, Scheduled) else system is other


def _placement_of(system: esper.Processor) -> Placement:
    return system._placement if isinstance(system, Scheduled) else Placement()


class ScheduleSlot(NamedTuple):
    """A system as a tick runs it."""

    system: esper.Processor
    name: str
    reader: str  # its name, made unique, under which its place among the events is kept
    takes_dt: bool
    phase: Phase = "update"
    watched: bool = True  # whether the world looks over what it has written


@dataclass(eq=False)
class _Entry:
    system: esper.Processor
    rank: int  # its phase's
    tie: tuple[str, ...]
    by_hand: bool  # such entries keep their order among themselves, and what they declare is not looked at
    ahead_of: "_Entry | None" = None


class Schedule:
    """A world's systems. Printing it lists them in order, by phase."""

    def __init__(self) -> None:
        self.slots: tuple[ScheduleSlot, ...] = ()
        self._entries: list[_Entry] = []  # in order

    def __str__(self) -> str:
        lines, last = [], None
        for entry in self._entries:
            system = entry.system
            pace = f" (every {system._every} ticks)" if isinstance(system, Scheduled) and system._every > 1 else ""
            lines.append(f"{PHASES[entry.rank] if entry.rank != last else '':10} {name_of_system(system)}{pace}")
            last = entry.rank
        return "\n".join(lines)

    def add(self, systems: Iterable[esper.Processor], replacing: Sequence[esper.Processor] = ()) -> None:
        """Put each system where it says that it belongs."""
        systems = list(systems)
        entries = [
            entry for entry in self._without_earlier(systems) if not any(entry.system is old for old in replacing)
        ]
        for system in systems:
            tie = name_of_system(system), type(system).__module__
            entries.append(_Entry(system, PHASES.index(_placement_of(system).phase), tie, by_hand=False))
        self._arrange(entries)

    def insert(self, system: esper.Processor, before: Any = None) -> None:
        """Put a system ahead of another; or else after those inserted so far, and ahead of the late ones."""
        entries = self._without_earlier([system])
        earlier = [n for n, entry in enumerate(self._entries) if entry not in entries and entry.by_hand]
        if before is None and earlier:
            entries.insert(earlier[0], replace(self._entries[earlier[0]], system=system))
        elif before is None:
            late = [getattr(e.system, "late", False) or (not e.by_hand and e.rank > _UPDATE) for e in entries]
            entries.insert([*late, True].index(True), _Entry(system, _UPDATE, ("\U0010ffff",), by_hand=True))
        else:
            place = next((n for n, entry in enumerate(entries) if _means(before, entry.system)), None)
            if place is None:
                name = before.__name__ if isinstance(before, type) else name_of_system(before)
                raise EngineError(f"there is no {name} system to run before")
            entries.insert(place, _Entry(system, entries[place].rank, entries[place].tie, True, entries[place]))
        self._arrange(entries)

    def fix(self, systems: Iterable[esper.Processor]) -> None:
        """Run exactly these, in this order. Their phases say only where systems that are added later fit in."""
        entries, rank = [], 0
        for system in systems:
            if _placement_of(system) != Placement():
                rank = PHASES.index(_placement_of(system).phase)
            entries.append(_Entry(system, rank, (), by_hand=True))
        self._arrange(entries)

    def _without_earlier(self, systems: list[esper.Processor]) -> list[_Entry]:
        """The entries, less those of which these systems are new definitions."""
        return [entry for entry in self._entries if not any(_redefines(new, entry.system) for new in systems)]

    def _arrange(self, entries: list[_Entry]) -> None:
        """Take up a new set of entries. If they cannot be ordered, the old ones stay."""
        self._entries = _sorted(entries)
        slots, met = [], Counter[str]()
        for entry in self._entries:
            met[name := name_of_system(entry.system)] += 1
            takes_dt = bool(inspect.signature(entry.system.process).parameters)
            reader = name if met[name] == 1 else f"{name} {met[name]}"
            watched = not type(entry.system).__module__.startswith("engine.") and not _checks_itself(entry.system)
            slots.append(ScheduleSlot(entry.system, name, reader, takes_dt, PHASES[entry.rank], watched))
        self.slots = tuple(slots)


def _predecessors(entries: list[_Entry]) -> dict[_Entry, list[_Entry]]:
    earlier: dict[_Entry, list[_Entry]] = {entry: [] for entry in entries}
    by_hand = [entry for entry in entries if entry.by_hand]
    for first, second in itertools.pairwise(by_hand):
        earlier[second].append(first)
    for entry in entries:
        if entry.ahead_of in earlier:
            earlier[entry.ahead_of].append(entry)
        placement = Placement() if entry.by_hand else _placement_of(entry.system)
        others = [other for other in entries if other is not entry]
        pairs = [(entry, other) for wanted in placement.before for other in others if _means(wanted, other.system)]
        pairs += [(other, entry) for wanted in placement.after for other in others if _means(wanted, other.system)]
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
