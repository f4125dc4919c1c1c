"""What a script can wait for. Each is plain data, which is part of the world's state while a script waits for it."""

import dataclasses
import inspect
import math
from collections.abc import Callable, Generator, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from engine.ecs import TICK, World
from engine.ecs.stored import find_type, stored_name
from engine.errors import EngineError, suggest
from engine.scripts.agenda import EACH_TICK, NEVER, Agenda
from engine.scripts.keeping import Keeper, KeptFunction, check_reads_only, fit

T = TypeVar("T")
PENDING: Any = object()  # what `Awaited.result` gives until the wait is over
_SLACK = 1e-6  # ticks; sixty sixtieths fall short of 1


class Waiter(Protocol):
    """The script that waits."""

    def revive(self, agenda: Agenda, kept: Any) -> Any: ...


class Awaited(Generic[T]):
    """The base of all that a script can await. For a wait of your own, make a dataclass of it and write `result`."""

    def result(self, world: World) -> T:
        """What the `await` gives, or `PENDING` to go on waiting. It is asked at once, and then in each tick."""
        raise NotImplementedError

    def __await__(self) -> Generator[Any, None, T]:
        raise EngineError("this can be awaited only in a function that is marked with @script")

    def _begin(self, agenda: Agenda) -> T:
        return self.result(agenda.world)

    def _poll(self, agenda: Agenda, waiter: Waiter) -> T:
        return self.result(agenda.world)

    def _cancel(self, agenda: Agenda) -> None:
        """It has begun, and will not be asked again."""

    def _due(self) -> float:
        """The time on the scripts' clock before which it need not be asked, unless an event wakes it."""
        return EACH_TICK

    def _lone_condition(self) -> "Awaited[Any] | None":
        """The `until` within it, if that is all that it waits for."""
        return None

    def _keep(self, keeper: Keeper) -> None:
        """Make plain data of all that it holds."""
        keeper.keep(self)

    def _fit(self) -> None:
        """Suit it to today's code, or raise ValueError."""

    def _suits(self, old_text: str, new_text: str) -> bool:
        """Whether its result still means the same, now that the text of its `await` has been edited."""
        return False

    def _set_paused(self, agenda: Agenda, *, paused: bool) -> None:
        """Its script is being put aside, or taken up again."""

    def _enter(self, agenda: Agenda) -> None:
        """Into a new agenda, when it has begun already."""


def as_awaited(thing: object) -> Awaited[Any]:
    if isinstance(thing, Awaited):
        return thing
    if inspect.iscoroutine(thing):
        thing.close()
        raise EngineError(f"a script can await {thing.__name__} only if that is marked with @script")
    raise EngineError(f"a script cannot await {thing!r:.60}; it awaits another script, or a wait such as wait(1)")


@dataclass
class WaitForTime(Awaited[None]):
    seconds: float
    until: float = 0.0

    def _begin(self, agenda: Agenda) -> Any:
        self.until = agenda.clock + self.seconds / TICK - _SLACK
        return PENDING

    def _poll(self, agenda: Agenda, waiter: Waiter) -> Any:
        return None if agenda.clock >= self.until else PENDING

    def _due(self) -> float:
        return self.until

    def _keep(self, keeper: Keeper) -> None:
        pass

    def _suits(self, old_text: str, new_text: str) -> bool:
        return True

    def _set_paused(self, agenda: Agenda, *, paused: bool) -> None:
        self.until += -agenda.clock if paused else agenda.clock


def wait(seconds: float = 0.0) -> Awaited[None]:
    """Wait for seconds of game time, which `TimeScale` stretches. The least that it waits is until the next tick."""
    if math.isnan(seconds):
        raise EngineError("a script cannot wait for nan seconds")
    return WaitForTime(float(seconds))


@dataclass
class WaitUntil(Awaited[Any]):
    condition: Any

    def _begin(self, agenda: Agenda) -> Any:
        return self.condition() or PENDING

    def _poll(self, agenda: Agenda, waiter: Waiter) -> Any:
        condition = agenda.conditions.pop(id(self), None) or waiter.revive(agenda, self.condition)
        if answer := condition():
            return answer
        agenda.conditions[id(self)] = condition
        return PENDING

    def _cancel(self, agenda: Agenda) -> None:
        agenda.conditions.pop(id(self), None)

    def _lone_condition(self) -> Awaited[Any]:
        return self

    def _keep(self, keeper: Keeper) -> None:
        if type(self.condition) is not KeptFunction:
            check_reads_only(self.condition)
            self.condition = keeper.keep(self.condition)

    def _suits(self, old_text: str, new_text: str) -> bool:
        return True

    def _fit(self) -> None:
        fit(self.condition)


def until(condition: Callable[[], T]) -> Awaited[T]:
    """Wait until a lambda gives something true, and give that. It is asked at once, and then once in each tick."""
    if not callable(condition):
        raise EngineError(f"until takes a function, as in until(lambda: hero.hull <= 0), not {condition!r:.60}")
    return WaitUntil(condition)


@dataclass
class WaitForEvent(Awaited[Any]):
    kind: str
    fields: dict[str, Any]
    heard: list[Any] = field(default_factory=list)

    def _key(self) -> Hashable:
        return self.kind, *self.fields.items()

    def _begin(self, agenda: Agenda) -> Any:
        if unread := agenda.unread.get(self._key()):
            return unread.pop(0)
        self._enter(agenda)
        return PENDING

    def _poll(self, agenda: Agenda, waiter: Waiter) -> Any:
        if not self.heard:
            return PENDING
        self._cancel(agenda)
        return agenda.unread[self._key()].pop(0)

    def _cancel(self, agenda: Agenda) -> None:
        agenda.stop_listening(self.kind, self.fields, self.heard)
        agenda.unread[self._key()], self.heard = self.heard, []

    def _due(self) -> float:
        return EACH_TICK if self.heard else NEVER

    def _fit(self) -> None:
        self.kind = stored_name(find_type(self.kind, ()))

    def _enter(self, agenda: Agenda) -> None:
        agenda.listen(self.kind, self.fields, self.heard)


def next_event(cls: type[T], /, **fields: Hashable) -> Awaited[T]:
    """Wait for an event of this type whose fields have these values, as in `next_event(Died, entity=boss)`.

    A script that waits for it again at once is given the next of the same tick, so a loop misses none.
    """
    if not (isinstance(cls, type) and dataclasses.is_dataclass(cls)):
        raise EngineError(f"next_event takes the dataclass of an event, not {cls!r:.60}")
    names = [one.name for one in dataclasses.fields(cls)]
    for name, value in fields.items():
        if name not in names:
            raise EngineError(f"{cls.__name__} has no field {name!r}: {suggest(name, names)}")
        if not isinstance(value, Hashable) or callable(value):
            raise EngineError(f"next_event compares {name} with a number, text or the like, not with {value!r:.60}")
    return WaitForEvent(stored_name(cls), dict(sorted(fields.items())))


@dataclass
class WaitForSeveral(Awaited[Any]):
    parts: list[Any]
    needs_all: bool
    results: dict[int, Any] = field(default_factory=dict)  # of the parts that are over, by their places

    def _waiting(self) -> list[Awaited[Any]]:
        return [part for n, part in enumerate(self.parts) if n not in self.results]

    def _begin(self, agenda: Agenda) -> Any:
        self.results = {}
        return self._ask(agenda, lambda part: part._begin(agenda), have_begun=False)

    def _poll(self, agenda: Agenda, waiter: Waiter) -> Any:
        return self._ask(agenda, lambda part: part._poll(agenda, waiter), have_begun=True)

    def _ask(self, agenda: Agenda, ask: Callable[[Awaited[Any]], Any], *, have_begun: bool) -> Any:
        for n, part in enumerate(self.parts):
            if n in self.results:
                continue
            try:
                result = ask(part)
            except Exception:
                self._cancel_others(agenda, n, have_begun=have_begun)
                raise
            if result is PENDING:
                continue
            if not self.needs_all:
                self._cancel_others(agenda, n, have_begun=have_begun)
                return n, result
            self.results[n] = result
        if len(self.results) < len(self.parts):
            return PENDING
        return [self.results[n] for n in range(len(self.parts))]

    def _cancel_others(self, agenda: Agenda, place: int, *, have_begun: bool) -> None:
        for n, part in enumerate(self.parts if have_begun else self.parts[:place]):
            if n != place and n not in self.results:
                part._cancel(agenda)

    def _cancel(self, agenda: Agenda) -> None:
        for part in self._waiting():
            part._cancel(agenda)

    def _due(self) -> float:
        return min(part._due() for part in self._waiting())

    def _keep(self, keeper: Keeper) -> None:
        for part in self.parts:
            part._keep(keeper)

    def _fit(self) -> None:
        for part in self._waiting():
            as_awaited(part)._fit()

    def _enter(self, agenda: Agenda) -> None:
        for part in self._waiting():
            part._enter(agenda)

    def _set_paused(self, agenda: Agenda, *, paused: bool) -> None:
        for part in self._waiting():
            part._set_paused(agenda, paused=paused)


def _several(waits: Sequence[object], *, needs_all: bool) -> WaitForSeveral:
    if len(set(map(id, waits))) < len(waits):
        raise EngineError("one wait is given twice; make a new one for each place")
    return WaitForSeveral(list(map(as_awaited, waits)), needs_all)


def first_of(*waits: Awaited[Any]) -> Awaited[tuple[int, Any]]:
    """Wait for whichever ends first, and stop the others. It gives that one's place among them, and its result."""
    if not waits:
        raise EngineError("first_of needs something to wait for")
    return _several(waits, needs_all=False)


def all_of(*waits: Awaited[Any]) -> Awaited[list[Any]]:
    """Wait for all of these at once, and give their results. If one raises an error, the others are stopped."""
    return _several(waits, needs_all=True)
