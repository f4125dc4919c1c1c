"""One call of a script: where it stands, its variables, and what it waits for."""

from contextvars import ContextVar
from dataclasses import dataclass
from types import CellType
from typing import Any, ClassVar

from engine.ecs.values import NotPlainData
from engine.errors import EngineError
from engine.scripts.agenda import Agenda
from engine.scripts.definitions import START, STOP, Definition, definition_named
from engine.scripts.keeping import UNSET, Cells, Keeper, KeptByName, Reviver, fit, is_unset
from engine.scripts.syntax import essence
from engine.scripts.translation import Place, Translation
from engine.scripts.waits import PENDING, Awaited, Waiter, as_awaited

MAX_DEPTH = 20  # scripts that await one another, since a snapshot can be nested only so deep
_NOT_BEGUN, _OVER, _TO_START, _TO_STOP = 0, -1, -2, -3  # in place of the number of an await
_depth: ContextVar[int] = ContextVar("depth", default=0)


class _Stop(BaseException):
    """Raised at the await of a script that is stopped, so that its `finally` runs."""


class _Step:
    """What passes between a translated script and its caller, from one await to the next."""

    __slots__ = ("_error", "_value", "awaited", "paused_at")

    def __init__(self, value: Any, error: BaseException | None) -> None:
        self._value, self._error = value, error
        self.paused_at = 0

    def pause(self, number: int, thing: object) -> None:
        self.awaited = as_awaited(thing)
        self.paused_at = number

    def outcome(self) -> Any:
        if self._error is not None:
            raise self._error
        return self._value


@dataclass
class ScriptCall(Awaited[Any]):
    script: str
    variables: dict[str, Any]  # its arguments, until it begins; then as `Keeper` has kept them
    number: int = _NOT_BEGUN  # of the await at which it stands
    at: str = ""  # that await's text
    marks: tuple[str, ...] = ()
    awaited: Any = None
    _not_hashed: ClassVar = ("number", "at", "marks")  # so that a replay outlasts an edit that changes no play

    def revive(self, agenda: Agenda, kept: Any) -> Any:
        return self._cells(agenda)[1].revive(kept)

    def _cells(self, agenda: Agenda) -> tuple[Cells, Reviver]:
        cells = {name: CellType() for name in definition_named(self.script).translation.variables}
        (reviver := Reviver(agenda.world, cells)).fill(cells, self.variables)
        return cells, reviver

    def _begin(self, agenda: Agenda) -> Any:
        if self.number != _NOT_BEGUN:
            raise EngineError(f"this call of {self._short_name} has been awaited already; call the script again")
        return self._run(agenda, _Step(None, None))

    def _poll(self, agenda: Agenda, waiter: Waiter) -> Any:
        if self.number == _TO_STOP:
            return None
        if self.number == _TO_START:
            self.number = _NOT_BEGUN
            return self._run(agenda, _Step(None, None))
        token = _depth.set(_depth.get() + 1)
        try:
            value = self.awaited._poll(agenda, self)
            if value is PENDING:
                return PENDING
            step = _Step(value, None)
        except Exception as error:
            step = _Step(None, error)
        finally:
            _depth.reset(token)
        return self._run(agenda, step)

    def _cancel(self, agenda: Agenda) -> None:
        if self.number > 0:
            self.awaited._cancel(agenda)
            try:
                self._run(agenda, _Step(None, _Stop()), may_wait=False)
            except _Stop:
                return

    def _run(self, agenda: Agenda, step: _Step, *, may_wait: bool = True) -> Any:
        """From its await, up to one that really has to wait or to its end."""
        translation, (cells, _) = definition_named(self.script).translation, self._cells(agenda)
        function, number = translation.function(cells), self.number
        self.number, self.variables, self.awaited = _OVER, {}, None
        token = _depth.set(_depth.get() + 1)
        try:
            while True:
                result = function(number, step)
                if not (number := step.paused_at):
                    return result
                place, awaited = translation.places[number - 1], step.awaited
                if not may_wait:
                    raise _error(translation, place, "the script was stopped, so it cannot wait again")
                try:
                    if _depth.get() > MAX_DEPTH:
                        raise _error(translation, place, f"scripts may await one another {MAX_DEPTH} deep at most")
                    step = _Step(awaited._begin(agenda), None)
                except Exception as error:
                    step = _Step(None, error)
                if step._value is PENDING:
                    self._stand_at(agenda, translation, place, cells, awaited)
                    return PENDING
        finally:
            _depth.reset(token)

    def _stand_at(
        self, agenda: Agenda, translation: Translation, place: Place, cells: Cells, awaited: Awaited[Any]
    ) -> None:
        keeper, kept, name = Keeper(agenda.world, cells), {}, "what it waits for"
        keeper.also_read += place.live
        try:
            awaited._keep(keeper)
            for name in keeper.also_read:  # the list grows as it is walked
                if name not in kept:
                    kept[name] = keeper.content(cells[name])
        except (NotPlainData, RecursionError) as error:
            awaited._cancel(agenda)
            words = f"{translation.words_for.get(name, name)} cannot be saved while the script waits here: {error}"
            raise _error(translation, place, words) from None
        self.variables, self.awaited = dict(sorted(kept.items())), awaited
        self.number, self.at, self.marks = place.number, place.text, place.marks

    def _due(self) -> float:
        return self.awaited._due() if self.number > 0 else super()._due()

    def _lone_condition(self) -> Awaited[Any] | None:
        return self.awaited._lone_condition() if self.number > 0 else None

    def _keep(self, keeper: Keeper) -> None:
        """It has seen to that itself."""

    def _enter(self, agenda: Agenda) -> None:
        if self.number > 0:
            self.awaited._enter(agenda)

    def _suits(self, old_text: str, new_text: str) -> bool:
        return True

    def _set_paused(self, agenda: Agenda, *, paused: bool) -> None:
        if self.number > 0:
            self.awaited._set_paused(agenda, paused=paused)

    @property
    def _short_name(self) -> str:
        return self.script.rpartition(".")[2]

    def _fit(self) -> None:
        definition = definition_named(self.script)
        self.script = definition.name
        if self.number <= 0:
            return
        places = definition.translation.places
        if self.number <= len(places) and places[self.number - 1].marks == self.marks:
            found = [places[self.number - 1]]
        else:
            found = [place for place in places if set(place.marks).intersection(self.marks)]
        if len(found) != 1:
            place = self._migrated(definition, "which can no longer be recognised")
        elif essence(found[0].text) != essence(self.at) and not self.awaited._suits(self.at, found[0].text):
            place = self._migrated(definition, f"which has become `await {found[0].text}`")
        elif missing := [name for name in found[0].live if name not in self.variables]:
            name = definition.translation.words_for.get(missing[0], missing[0])
            place = self._migrated(definition, f"after which it now needs {name}")
        else:
            place = found[0]
        if place:
            as_awaited(self.awaited)._fit()
            self.number, self.at, self.marks = place.number, place.text, place.marks
        for kept in self.variables.values():
            fit(kept)

    def _migrated(self, definition: Definition, problem: str) -> Place | None:
        """Where the script's own `migrate` puts it, unless that is at its start or its end."""
        situation = f"the script {self._short_name} waits at `await {self.at}`"
        if definition.migrate is None:
            raise ValueError(f"{situation}, {problem}; give it a `migrate`, with @script")
        variables = {name: kept for name, kept in self.variables.items() if not is_unset(kept)}
        try:
            answer = definition.migrate(self.at, variables)
        except Exception as error:  # it is the game's own code, and may raise anything
            raise ValueError(f"{situation}, and its `migrate` failed: {error!r}") from error
        place = None if answer in (START, STOP) else _place_named(definition, answer, situation)
        needed = place.live if place else definition.parameters if answer == START else ()
        if "world" in needed:
            variables.setdefault("world", KeptByName("world"))
        if missing := [name for name in needed if name not in variables and name not in self.variables]:
            raise ValueError(f"{situation}, and its `migrate` must add the variable {missing[0]!r}")
        self.variables = dict(sorted((dict.fromkeys(needed, UNSET) | variables).items()))
        if place is None:
            self.number, self.awaited = _TO_START if answer == START else _TO_STOP, None
        return place


def _place_named(definition: Definition, answer: object, situation: str) -> Place:
    wanted = essence(str(answer).removeprefix("await "))
    found = [place for place in definition.translation.places if essence(place.text) == wanted]
    if len(found) != 1:
        raise ValueError(f"{situation}, and its `migrate` gave {answer!r}, which is the text of {len(found)} awaits")
    return found[0]


def _error(translation: Translation, place: Place, words: str) -> EngineError:
    return EngineError(f"{translation.original.co_filename}:{place.line}: {words}")
