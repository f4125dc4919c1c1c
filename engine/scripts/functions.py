"""`@script`: an `async def` whose place and variables are part of the world's state."""

import functools
import inspect
from collections.abc import Callable, Coroutine, Sequence
from types import CodeType, FunctionType
from typing import Any, Generic, ParamSpec, TypeVar, overload

from engine.ecs import World
from engine.errors import EngineError
from engine.scripts.calls import ScriptCall
from engine.scripts.definitions import Definition, Migration, definition_named
from engine.scripts.running import ScriptHandle, runner_of
from engine.scripts.waits import Awaited

P = ParamSpec("P")
T = TypeVar("T")


@functools.lru_cache(256)
def _signature(function: FunctionType, _: CodeType) -> inspect.Signature:
    """By its code too, which live code may change."""
    return inspect.signature(function)


class Script(Definition, Generic[P, T]):
    """What `@script` makes. Start it with `world.start`, or call it in another script and await that."""

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> Awaited[T]:
        latest = definition_named(self.name).function
        if latest is not self.function and latest.__code__ is self.function.__code__:
            advice = "define it once, and give it what differs as arguments"
            raise EngineError(f"two scripts are called {self.name}, so a save could not tell them apart; {advice}")
        try:
            bound = _signature(latest, latest.__code__).bind(*arguments, **keywords)
        except TypeError as error:
            raise TypeError(f"{self.function.__name__}(): {error}") from None
        bound.apply_defaults()
        return ScriptCall(self.name, bound.arguments)

    def __repr__(self) -> str:
        return f"<script {self.function.__name__}>"

    def _start_in(self, world: World, arguments: Sequence[Any], keywords: dict[str, Any], owner: int) -> ScriptHandle:
        if self.function.__code__.co_varnames[:1] == ("world",):
            if arguments and arguments[0] is world:
                raise EngineError(f"world.start gives {self.function.__name__} its world, so leave that argument out")
            arguments = world, *arguments
        call = self(*arguments, **keywords)
        assert isinstance(call, ScriptCall)
        return runner_of(world).start(call, owner)


@overload
def script(function: Callable[P, Coroutine[Any, Any, T]], /) -> Script[P, T]: ...
@overload
def script(
    *, formerly: str | Sequence[str] = (), migrate: Migration | None = None
) -> Callable[[Callable[P, Coroutine[Any, Any, T]]], Script[P, T]]: ...
def script(function: Any = None, /, *, formerly: str | Sequence[str] = (), migrate: Migration | None = None) -> Any:
    """Make an `async def` a script, which waits in game time and is saved, replayed and rolled back with its world.

    `formerly` gives the names that it had in earlier releases, as "module.function". `migrate(at, variables)` is called
    for one that waits at an await which an edit has left unrecognisable, with that await's text and a dict that it may
    change. It returns the text of one of today's awaits, or `START` or `STOP`.
    """

    def declare(function: Any) -> Script[..., Any]:
        if not isinstance(function, FunctionType) or not inspect.iscoroutinefunction(function):
            raise EngineError(f"@script takes an `async def` that does not yield, not {function!r}")
        made: Script[..., Any] = Script(function, (formerly,) if isinstance(formerly, str) else formerly, migrate)
        functools.update_wrapper(made, function, updated=())
        return made

    return declare if function is None else declare(function)
