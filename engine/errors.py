"""The exception that means "the caller or the user made a mistake", and a helper for its messages."""

import difflib
from collections.abc import Iterable

__all__ = ["EngineError", "suggest"]


class EngineError(ValueError):
    """Bad use or bad input. The message is one line that names the place and the cause."""


class FullWorldError(EngineError):
    """A world has no room for some entities."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The likely fix for a misspelt `word`, worded to end an error message."""
    names = sorted(known)
    folded = {name.casefold(): name for name in names}
    if close := difflib.get_close_matches(word.casefold(), folded, n=1):
        return f"did you mean {folded[close[0]]!r}?"
    return f"choose from {', '.join(names[:12])}" if names else "none are defined"
