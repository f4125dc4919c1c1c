"""Pieces of a HUD, in the canvas's theme."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from engine.ecs import Color
from engine.kernel import Array, column, kernel
from engine.ui.canvas import Canvas
from engine.ui.layout import Box, shares
from engine.ui.theme import faded

__all__ = [
    "banner", "bar", "bars_over", "blips", "caption", "clock", "gauge", "heading", "hints", "keycap", "markers",
    "panel", "radar", "readout",
]  # fmt: skip


F = TypeVar("F", bound=Callable[..., Any])


def _kept(draw: F) -> F:
    """Repeat what the widget drew in the last frame, when it is called just as it was then."""

    @functools.wraps(draw)
    def widget(canvas: Canvas, *arguments: Any, **keywords: Any) -> Any:
        try:
            hash(key := (draw, arguments, *keywords.items()))
        except TypeError:  # such as a place that is an array
            return draw(canvas, *arguments, **keywords)
        return canvas.cached(key, lambda: draw(canvas, *arguments, **keywords))

    return cast(F, widget)


@_kept
def panel(canvas: Canvas, box: Box, title: str = "") -> Box:
    """A backing plate. Returns the room inside it, below its title."""
    theme, inside = canvas.theme, box.inset(12)
    if theme.panel_skin:
        canvas.nine_slice(theme.panel_skin, box)
    else:
        canvas.rect(box, theme.panel, radius=theme.radius)
        canvas.rect(box, faded(theme.text, 0.12), radius=theme.radius, outline=1)
    if not title:
        return inside
    caption(canvas, title, inside.at("top left"), "top left")
    return Box(inside.x, inside.y + 18, inside.w, inside.h - 18)


def caption(canvas: Canvas, text: str, at: Any, anchor: str = "left", color: Color = None) -> Box:
    """Small spaced capitals that name something."""
    return canvas.text(
        canvas.translated(text).upper(), at, 13, canvas.theme.dim if color is None else color, anchor, spacing=0.1
    )


def heading(
    canvas: Canvas,
    text: str,
    at: Any,
    size: float = 48,
    color: Color = None,
    anchor: str = "center",
    width: float = 900,
) -> Box:
    """Large capitals in the theme's heading face."""
    face, spacing = canvas.theme.heading_face, canvas.theme.heading_spacing
    return canvas.text(
        canvas.translated(text).upper(), at, size, color, anchor, face=face, spacing=spacing, width=width
    )


@_kept
def readout(canvas: Canvas, label: str, value: str, at: Any, align: str = "left", color: Color = None) -> None:
    """A caption with a large figure under it, 44 units high from `at` down."""
    caption(canvas, label, at, f"top {align}")
    canvas.text(value, (at[0], at[1] + 18), 30, color, f"top {align}")


@_kept
def bar(canvas: Canvas, box: Box, share: float, color: Color = None, label: str = "", value: str = "") -> None:
    """A bar filled from the left. Its label and value go just above the box."""
    color = canvas.theme.accent if color is None else color
    canvas.rect(box, faded(color, 0.2), radius=2)
    canvas.rect(box._replace(w=box.w * min(max(share, 0.0), 1.0)), color, radius=2)
    if label:
        caption(canvas, label, box.at("top left", dy=-6), "bottom left")
    if value:
        canvas.text(value, box.at("top right", dy=-6), 15, None, "bottom right")


def bars_over(
    canvas: Canvas, places: ArrayLike, shares: ArrayLike, color: Color = None, *, width: float = 44, view: int = 0
) -> None:
    """A small bar at each of these places in the world that is in view, filled to its share, as for health."""
    points, depths = canvas.project(np.reshape(places, (-1, 3)), view)
    x, y, wide, tall = canvas.viewport(view)
    filled = np.broadcast_to(np.clip(shares, 0.0, 1.0), depths.shape)
    seen = (depths > 0) & (points >= (x, y)).all(axis=1) & (points < (x + wide, y + tall)).all(axis=1)
    starts, filled = points[seen] - (width / 2, 0), filled[seen]
    canvas.lines(starts, starts + np.array([width, 0]), (0, 0, 0, 0.65), 8)
    starts, ends = starts[filled > 0], (starts + np.outer(filled, (width, 0)))[filled > 0]
    canvas.lines(starts, ends, canvas.theme.good if color is None else color, 5)


@_kept
def gauge(
    canvas: Canvas, centre: Any, radius: float, share: float, color: Color = None, label: str = "", value: str = ""
) -> None:
    """A round dial, open at the bottom."""
    color, reach = canvas.theme.accent if color is None else color, 2.3
    canvas.arc(centre, radius, -reach, reach, faded(color, 0.2), radius / 7)
    canvas.arc(centre, radius, -reach, reach * (2 * min(max(share, 0.0), 1.0) - 1), color, radius / 7)
    canvas.text(value, centre, round(radius * 0.62), None, "center")
    caption(canvas, label, (centre[0], centre[1] + radius * 0.85), "center")


@_kept
def radar(canvas: Canvas, centre: Any, radius: float) -> None:
    """The face of a radar, for `blips`."""
    (x, y), faint = centre, faded(canvas.theme.accent, 0.22)
    canvas.circle(centre, radius, canvas.theme.panel)
    canvas.circle(centre, radius / 2, faint, outline=1)
    canvas.lines([(x - radius, y), (x, y - radius)], [(x + radius, y), (x, y + radius)], faint, 1)
    canvas.circle(centre, radius, faded(canvas.theme.accent, 0.7), outline=1.5)


def blips(
    canvas: Canvas, centre: Any, radius: float, offsets: ArrayLike, color: Color, size: float = 3, *, pin: bool = False
) -> None:
    """Dots for offsets in the viewer's own frame, where 1 is the rim. Those beyond are left out, or pinned to it."""
    flat = np.reshape(offsets, (-1, 3))[:, ::2]
    distance = np.hypot(*flat.T)
    flat = flat / np.maximum(distance, 1)[:, None] if pin else flat[distance <= 1]
    canvas.dots(flat * (radius - size) + centre, size, color)


@kernel(lean=True)
def _marks(
    points: Array, depth: Array, sizes: Array, box: Array, room: Array, style: Array, seen: Array, table: Array
) -> int:
    """Fill rows of start, end, width and colour, move the unseen points to their arrows, and return how many rows."""
    count = 0
    centre_x = box[0] + box[2] / 2
    centre_y = box[1] + box[3] / 2
    for n in range(len(points)):
        x = points[n, 0]
        y = points[n, 1]
        reach = sizes[n]
        seen[n] = depth[n] > 0 and room[0] < x < room[0] + room[2] and room[1] < y < room[1] + room[3]
        dx, dy = x - centre_x, y - centre_y + 1e-6
        dx, dy = dx / math.hypot(dx, dy), dy / math.hypot(dx, dy)
        if not seen[n]:
            far = 0.4 / math.hypot(dx / box[2], dy / box[3])
            x = points[n, 0] = min(max(centre_x + dx * far, room[0] + 12), room[0] + room[2] - 12)
            y = points[n, 1] = min(max(centre_y + dy * far, room[1] + 12), room[1] + room[3] - 12)
        for k in range(8 if seen[n] else 2):
            across = k % 2 * 2.0 - 1
            down = k // 2 % 2 * 2.0 - 1
            arm = min(reach * 0.5, 10.0)
            if seen[n]:
                left, top = x + across * reach, y + down * reach
                line = left, top, left - across * arm * (k < 4), top - down * arm * (k >= 4), style[0]
            else:
                line = x, y, x - dx * 10 + dy * 7 * across, y - dy * 10 - dx * 7 * across, style[0] + 1
            for place, value in enumerate((*line, style[1], style[2], style[3], style[4])):
                table[count, place] = value
            count += 1
    return count


def markers(
    canvas: Canvas,
    places: ArrayLike,
    color: Color,
    size: ArrayLike = 14,
    view: int = 0,
    width: float = 1.5,
    *,
    within: Box | None = None,
) -> tuple[Array, Array]:
    """Brackets round places in view, and arrows toward the rest. Returns the points and which are in view.

    `within` keeps them to the part of the view that nothing covers.
    """
    points, depth = canvas.project(np.reshape(places, (-1, 3)), view)
    box = canvas.viewport(view)
    seen = np.empty(len(points), np.bool_)
    table = np.empty((8 * len(points), 9))
    numbers = np.array([*box, *(within or box), width, *canvas._color(color)], float)
    count = _marks(points, depth, column(size, depth.shape), numbers[:4], numbers[4:8], numbers[8:], seen, table)
    canvas._strokes(table[:count])
    return points, seen


@_kept
def keycap(canvas: Canvas, text: str, at: Any, anchor: str = "left", color: Color = None) -> Box:
    """The name of a key, in a small frame."""
    box = Box(at[0], at[1], 0, 0).place(anchor, max(canvas.measure(text, 13) + 12, 22), 20)
    canvas.rect(box, canvas.theme.panel, radius=4)
    canvas.rect(box, faded(canvas.theme.dim if color is None else color, 0.7), radius=4, outline=1)
    canvas.text(text, box.at(), 13, color, "center", shadow=False)
    return box


def _merged(keys: list[str]) -> list[str]:
    """The ways of one stick or pad share a cap: "D-pad ←→" for two, and "D-pad" for all four."""
    parts, _, ways = zip(*(key.rpartition(" ") for key in keys or [""]))
    if len(keys) < 2 or len(set(parts)) > 1 or not parts[0] or not set(ways) <= set("←→↑↓"):
        return keys
    return [parts[0] if len(keys) == 4 else f"{parts[0]} {''.join(ways)}"]


def hints(
    canvas: Canvas, entries: Sequence[tuple[str, str]], at: Any, anchor: str = "left", *, plate: bool = False
) -> None:
    """A row of keys and what they do. Each entry is actions with spaces between (or a key's own name), and words."""
    controls = canvas.controls
    named = tuple(
        (tuple([controls.hint(a) if a in controls.bindings else a for a in row.split()]), canvas.translated(words))
        for row, words in entries
    )
    _hints(canvas, named, at, anchor, plate)


@_kept
def _hints(canvas: Canvas, entries: Sequence[tuple[Sequence[str], str]], at: Any, anchor: str, plate: bool) -> None:
    keys = [_merged(list(names)) for names, _ in entries]
    widths = [
        sum(max(canvas.measure(key, 13) + 12, 22) + 3 for key in names) + canvas.measure(words, 15, "regular") + 22
        for names, (_, words) in zip(keys, entries)
    ]
    across, down = shares(anchor)
    left, y = at[0] - (sum(widths) - 18) * across, at[1] + 10 - 20 * down
    if plate:
        canvas.rect(Box(left - 10, y - 16, sum(widths) + 4, 32), canvas.theme.panel, radius=canvas.theme.radius)
    for names, (_, words), width in zip(keys, entries, widths):
        x = left
        for key in names:
            x += keycap(canvas, key, (x, y)).w + 3
        canvas.text(words, (x + 4, y), 15, face="regular")
        left += width


def banner(canvas: Canvas, text: str, age: float, detail: str = "", color: Color = None, seconds: float = 2.5) -> None:
    """An announcement that fades in and out over `seconds`. `age` is how long ago it was made."""
    if 0 <= age < seconds:
        before = canvas.opacity
        canvas.opacity *= min(age / 0.15, (seconds - age) / 0.5, 1.0)
        x, y = canvas.window.at("top", dy=170 + 16 * math.exp(-age * 9))
        width = max(canvas.measure(text.upper(), 48), canvas.measure(detail, 20)) + 300
        canvas.image("blob", Box(x - width / 2, y - 62, width, 170), faded(canvas.theme.panel, 0.9))
        heading(canvas, text, (x, y), 48, color)
        canvas.text(detail, (x, y + 44), 20, None, "center", face="regular", width=900)
        canvas.opacity = before


def clock(seconds: float) -> str:
    """A time as 1:07.25."""
    rounded = round(seconds * 100)
    minutes, hundredths = divmod(abs(rounded), 6000)
    sign = "-" if rounded < 0 else ""
    return f"{sign}{minutes}:{hundredths / 100:05.2f}"
