"""Warns when a system asks about an action that its game does not have."""

import functools
import warnings
from collections.abc import Collection
from contextvars import ContextVar

from engine.errors import suggest

# The actions of the game whose tick is running. They are no part of the state, and change no answer.
declared: ContextVar[Collection[str]] = ContextVar("declared", default=())


def check_declared(action: str) -> None:
    if (names := declared.get()) and action not in names:
        _warn_once(action, tuple(names))


@functools.lru_cache(1024)
def _warn_once(action: str, names: tuple[str, ...]) -> None:
    if not any(name.rpartition("@")[0] == action for name in names):  # only a further player may have it
        problem = f"a system asks about the action {action!r}, which is not in controls.toml or given to bind"
        warnings.warn(f"{problem}: {suggest(action, names)}", stacklevel=1)
