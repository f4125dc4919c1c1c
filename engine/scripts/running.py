"""The scripts that a world is running, and their turns at the start of each tick."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar

from engine.ecs import NOBODY, Entity, World, switches
from engine.ecs.compiled import randomness
from engine.errors import EngineError
from engine.scripts.agenda import NEVER, Agenda
from engine.scripts.calls import ScriptCall
from engine.scripts.waits import PENDING, Awaited

_NO_EVENTS = "a script cannot read a tick's events, since it does not run in each; await next_event(...) instead"


@dataclass(frozen=True)
class ScriptHandle(Awaited[None]):
    """What `world.start` gives. It is plain data, so a component can hold it. Another script can await its end."""

    number: int = 0
    runs_unawaited: ClassVar[bool] = True

    def is_running(self, world: World) -> bool:
        """Whether the script has yet to end."""
        scripts = world.find_resource(RunningScripts)
        return scripts is not None and self.number in scripts.tasks

    def stop(self, world: World) -> None:
        """End the script where it waits, and run its `finally` blocks. One that has ended is left alone."""
        if self.is_running(world):
            runner_of(world).stop(self.number)

    def result(self, world: World) -> Any:
        return PENDING if self.is_running(world) else None


@dataclass
class ScriptTask:
    call: ScriptCall
    owner: Entity = NOBODY
    paused: bool = False  # while its owner's level is away


@dataclass
class RunningScripts:
    """The resource that holds them."""

    tasks: dict[int, ScriptTask] = field(default_factory=dict)  # by number
    started: int = 0
    clock: float = 0.0  # in ticks of game time
    _holds_no_views: ClassVar[bool] = True  # since each script is looked over as it begins to wait

    def _check_loaded(self) -> None:
        for task in self.tasks.values():
            task.call._fit()

    def _runner_for(self, world: World) -> "ScriptRunner":
        return ScriptRunner(world, self)


class ScriptRunner:
    """A world's, for as long as it has the same `RunningScripts`."""

    def __init__(self, world: World, scripts: RunningScripts) -> None:
        self.world, self.scripts = world, scripts
        self._under_way: dict[int, bool] = {}  # those whose code is running, with whether each is to be stopped
        self._edition = _edition()  # of the code that the waiting scripts have been fitted to
        self._plan()

    def _plan(self) -> None:
        self.agenda = Agenda(self.world, self.scripts.clock)
        self.world._events.listeners.clear()
        for number, task in self.scripts.tasks.items():
            self.agenda.current = number
            self.agenda.set_owner(number, task.owner or None)
            if not task.paused:
                task.call._enter(self.agenda)
                self.agenda.look_at(number, task.call._due())

    @property
    def is_busy(self) -> bool:
        """Whether a script's code is running."""
        return bool(self._under_way)

    def set_paused(self, owners: Collection[int], *, paused: bool) -> None:
        """Those of these entities. A paused one is not asked, hears nothing, and has no time pass."""
        for task in self.scripts.tasks.values():
            if task.owner in owners and task.paused != paused:
                task.paused = paused
                task.call._set_paused(self.agenda, paused=paused)
        self._plan()

    def _follow_edits(self) -> None:
        """One that cannot go on in the new code is dropped, so that its error comes only once."""
        if self._edition == _edition() or self._under_way:
            return
        problems = []
        for number, task in list(self.scripts.tasks.items()):
            try:
                task.call._fit()
            except ValueError as error:
                problems.append(str(error))
                task.call._set_paused(self.agenda, paused=True)
                del self.scripts.tasks[number]
        self._edition = _edition()
        self._plan()
        if problems:
            raise EngineError(problems[0])

    def start(self, call: ScriptCall, owner: int) -> ScriptHandle:
        self._follow_edits()
        number = self.scripts.started = self.scripts.started + 1
        self.scripts.tasks[number] = ScriptTask(call, owner)
        self.agenda.set_owner(number, owner or None)
        with self._as_scripts():
            self._give_turn(number, call._begin)
        return ScriptHandle(number)

    def stop(self, number: int) -> None:
        """One whose code is running stops at its next wait."""
        if number in self._under_way:
            self._under_way[number] = True
        else:
            self._follow_edits()
            task = self.scripts.tasks[number]
            if task.paused:
                task.call._enter(self.agenda)  # which cancelling undoes
            with self._as_scripts():
                self._give_turn(number, task.call._cancel)

    def tick(self, scale: float) -> None:
        self._follow_edits()
        scripts, agenda, guard = self.scripts, self.agenda, self.world._guard
        scripts.clock = agenda.clock = scripts.clock + scale
        for number in agenda.orphans():
            if number in scripts.tasks:
                self.stop(number)
        with self._as_scripts():
            for number in agenda.take_due():
                key = agenda.lone_conditions.get(number, 0)
                if condition := agenda.conditions.get(key):  # asked here, since a turn costs thirty times as much
                    try:
                        if not (answer := condition()):
                            continue
                    except Exception:  # which its turn will raise at its await
                        answer = None
                    agenda.conditions[key] = partial(_given, answer) if answer else condition
                if task := scripts.tasks.get(number):
                    guard.watching = True
                    self._give_turn(number, partial(task.call._poll, waiter=task.call))
                    guard.end(self.world._top, self.world.tick, f"the script {task.call._short_name}")

    @contextmanager
    def _as_scripts(self) -> Iterator[None]:
        """Within it, `random` means the world's generator, and events cannot be read."""
        events, token = self.world._events, randomness.generator.set(self.world.rng)
        before, events.refusal = events.refusal, _NO_EVENTS
        try:
            yield
        finally:
            events.refusal = before
            randomness.generator.reset(token)

    def _give_turn(self, number: int, turn: Callable[[Agenda], Any]) -> None:
        agenda, call = self.agenda, self.scripts.tasks[number].call
        outer = agenda.current, agenda.unread
        agenda.current, agenda.unread = number, {}
        agenda.has_had_its_turn(number)
        self._under_way[number], result = False, None
        try:
            result = turn(agenda)
            if result is PENDING and self._under_way[number]:
                result = None
                call._cancel(agenda)
        finally:
            agenda.current, agenda.unread = outer
            del self._under_way[number]
            agenda.lone_conditions.pop(number, None)
            if result is not PENDING:
                del self.scripts.tasks[number]
                agenda.set_owner(number, None)
            elif lone := call._lone_condition():
                agenda.lone_conditions[number] = id(lone)
            agenda.look_at(number, call._due() if result is PENDING else NEVER)


def _edition() -> tuple[int, int]:
    """It changes whenever a script's code may have."""
    return switches.edition, switches.script_edition


def _given(answer: object) -> object:
    return answer


def runner_of(world: World) -> ScriptRunner:
    if world.find_resource(RunningScripts) is None:
        world.set_resource(RunningScripts())
    runner = world._script_runner()
    assert isinstance(runner, ScriptRunner)
    return runner
