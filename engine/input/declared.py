"""Matches what a system asks about to its game's actions, and warns of one that the game does not have."""

import functools
import warnings
from collections.abc import Collection
from contextvars import ContextVar

from engine.content.data import match_name
from engine.errors import suggest
from engine.kernel.marks import settled

# The actions of the game whose tick is running. They are no part of the state.
declared: ContextVar[Collection[str]] = ContextVar("declared", default=())


@settled
def is_plain(action: str) -> bool:
    """Whether it is the first player's, and spelt as its game spells it."""
    names = _declared_now()
    return "@" not in action and (not names or action in names)


@settled
def _declared_now() -> Collection[str]:
    return declared.get()


def as_declared(action: str) -> str:
    """The action as its game spells it, since letter case in a file makes no difference."""
    return action if not (names := declared.get()) or action in names else _respelt(action, tuple(names))


@functools.lru_cache(1024)
def _respelt(action: str, names: tuple[str, ...]) -> str:
    own = [name.partition("@")[0] for name in names]  # only a further player may have it
    if (found := match_name(action, own)) is None:
        problem = f"a system asks about the action {action!r}, which is not in controls.toml or given to bind"
        warnings.warn(f"{problem}: {suggest(action, names)}", stacklevel=1)
    return found or action
