"""Rectangles in canvas units, placed by anchors such as "top left", "bottom" or "center"."""

import functools
from typing import Any, NamedTuple

from engine.errors import EngineError, suggest

_WORDS = ("left", "right", "top", "bottom", "center")


@functools.cache
def shares(anchor: str) -> tuple[float, float]:
    """How far across and down a box the anchor is."""
    words = anchor.split()
    for word in words:
        if word not in _WORDS:
            raise EngineError(f"unknown anchor {word!r}: {suggest(word, _WORDS)}")
    return (1 + ("right" in words) - ("left" in words)) / 2, (1 + ("bottom" in words) - ("top" in words)) / 2


class Box(NamedTuple):
    """A rectangle, from its top left corner. Y runs down."""

    x: float
    y: float
    w: float
    h: float

    def at(self, anchor: str = "center", dx: float = 0.0, dy: float = 0.0) -> tuple[float, float]:
        """A point of the box, moved right by `dx` and down by `dy`."""
        across, down = shares(anchor)
        return self.x + self.w * across + dx, self.y + self.h * down + dy

    def place(self, anchor: str, w: float, h: float, dx: float = 0.0, dy: float = 0.0) -> "Box":
        """A box of this size inside this one, against the anchor."""
        across, down = shares(anchor)
        return Box(self.x + (self.w - w) * across + dx, self.y + (self.h - h) * down + dy, w, h)

    def inset(self, x: float, y: float | None = None) -> "Box":
        """The box with a margin taken off each side."""
        y = x if y is None else y
        return Box(self.x + x, self.y + y, self.w - 2 * x, self.h - 2 * y)

    def rows(self, count: int, gap: float = 0.0) -> list["Box"]:
        """The box cut into equal rows."""
        step = (self.h + gap) / max(count, 1)
        return [Box(self.x, self.y + n * step, self.w, step - gap) for n in range(count)]

    def columns(self, count: int, gap: float = 0.0) -> list["Box"]:
        """The box cut into equal columns."""
        step = (self.w + gap) / max(count, 1)
        return [Box(self.x + n * step, self.y, step - gap, self.h) for n in range(count)]

    def overlap(self, other: "Box") -> "Box":
        """The part that lies in both, which may have no size."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.x + self.w, other.x + other.w), min(self.y + self.h, other.y + other.h)
        return Box(x, y, max(right - x, 0.0), max(bottom - y, 0.0))

    def contains(self, point: Any) -> bool:
        """Whether the point is inside."""
        return bool(self.x <= point[0] < self.x + self.w and self.y <= point[1] < self.y + self.h)
