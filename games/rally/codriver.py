"""Shows the pace notes for the road ahead."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine import math3d
from engine.kits.racing import PaceNote, Road
from engine.ui import Box, Canvas
from games.rally.livery import slanted

_NOTICE, _LEAST_NOTICE = 3.2, 60.0  # a note is called this many seconds ahead, or this many metres if that is more
_LINKED = 30.0  # metres; a note that follows another more closely is shown with it
_COLORS = ("#7cc8ff", "#ff5a48", "#ff5a48", "#ffc23c", "#ffc23c", "#7fe08a", "#7fe08a")  # a jump, then by grade
_JUMP = np.array([(-1, 0.5), (-0.6, 0.4), (-0.2, -0.3), (0.2, -0.5), (0.6, -0.2), (1, 0.4)])


def calls(notes: Sequence[PaceNote], road: Road, along: float, speed: float) -> list[PaceNote]:
    """The next note, once it is near, and the one after if that comes at once. A bend stays up until its middle."""
    coming = sorted(notes, key=lambda note: (note.start + note.length / 2 - along) % road.length)[:2]
    if not coming or road.ahead(coming[0].start, along) > max(_NOTICE * speed, _LEAST_NOTICE):
        return []
    linked = abs(road.ahead(coming[-1].start, coming[0].start + coming[0].length)) < _LINKED
    return coming if linked else coming[:1]


def draw_calls(canvas: Canvas, row: Box, notes: Sequence[PaceNote]) -> None:
    """The first in the middle of the row, and the second smaller beside it."""
    if notes:
        canvas.cached((row, *notes), partial(_cards, canvas, row, notes))


def _cards(canvas: Canvas, row: Box, notes: Sequence[PaceNote]) -> None:
    widths = [canvas.measure(note.words, size, "italic") + 3.2 * size for note, size in zip(notes, (26, 18))]
    left = row.at()[0] - (sum(widths) + 6 * (len(notes) - 1)) / 2
    for note, size, width in zip(notes, (26, 18), widths):
        card = Box(left, row.at()[1] - size, width, 2 * size)
        slanted(canvas, card, canvas.theme.panel)
        _arrow(canvas, note, card.at("left", 1.2 * size), 0.6 * size)
        canvas.text(note.words, card.at("left", 2.5 * size), size, face="italic")
        left += width + 6


def _arrow(canvas: Canvas, note: PaceNote, centre: tuple[float, float], radius: float) -> None:
    """The bend seen from above, turning as far as it does; or a jump seen from the side."""
    points = _JUMP
    if note.grade:
        headings = np.concatenate([np.zeros(4), np.linspace(0, 1, 10), np.ones(3)]) * np.clip(note.turn, -np.pi, np.pi)
        points = np.cumsum(-np.column_stack([math3d.sin(headings), math3d.cos(headings)]), axis=0)
    low, high = points.min(axis=0), points.max(axis=0)
    points = (points - (low + high) / 2) * 2 * radius / (high - low).max() + centre
    back = math3d.normalize(points[-2] - points[-1]) * radius * 0.45
    barbs = points[-1] + back + np.outer((1, -1), (back[1], -back[0]))
    canvas.path(points, _COLORS[note.grade], radius / 3.5)
    canvas.path([barbs[0], points[-1], barbs[1]], _COLORS[note.grade], radius / 3.5)
