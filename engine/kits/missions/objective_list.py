"""The HUD's plate of objectives, with bars for the health of whoever matters to them."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.kits.combat import Health
from engine.kits.missions.objectives import ObjectiveStatus
from engine.ui import Box, Canvas, widgets

_PADDING, _TITLE, _GAP = 12.0, 20.0, 4.0
_SMALL_TEXT = 14


@dataclass(frozen=True)
class HealthBar:
    """A line under the objectives, for one to protect or to destroy."""

    label: str
    share: float
    color: str
    is_alarmed: bool = False  # its label is shown as a danger, with a "!"

    @classmethod
    def of(cls, label: str, health: Health, color: str, *, is_alarmed: bool = False) -> "HealthBar":
        """For a hull, to the nearest hundredth, so that the plate is not drawn anew for each scratch."""
        return cls(label, round(health.hull / health.max_hull, 2), color, is_alarmed)


def draw_objectives(
    canvas: Canvas,
    place: Box,
    objectives: Sequence[ObjectiveStatus],
    bars: Sequence[HealthBar] = (),
    *,
    title: str = "",
    size: float = 15,
    color: str | None = None,
    footer: float = 0.0,
) -> Box:
    """Draw a plate from the top of `place` down, as tall as it needs to be, and return it.

    `size` and `color` are those of an open objective's words. `footer` is room to leave at its foot.
    """

    def draw() -> Box:
        width = place.w - 2 * _PADDING
        heights = [_height(canvas, objective, width, size) for objective in objectives]
        bar_height = canvas.line_height(_SMALL_TEXT)
        height = sum(heights) + bar_height * len(bars) + footer + (_TITLE if title else 0.0)
        plate = place._replace(h=height + 2 * _PADDING - _GAP)
        widgets.panel(canvas, plate, title)
        left, top = plate.x + _PADDING, plate.y + _PADDING + (_TITLE if title else 0.0) - _GAP / 2
        for objective, own_height in zip(objectives, heights):
            _draw_objective(canvas, Box(left, top, width, own_height - _GAP), objective, size, color)
            top += own_height
        for bar in bars:
            _draw_bar(canvas, Box(left, top, width, bar_height), bar)
            top += bar_height
        return plate

    key = "objectives", place, tuple(objectives), tuple(bars), title, size, color, footer, canvas.theme.danger
    return canvas.cached(key, draw)


def _height(canvas: Canvas, objective: ObjectiveStatus, width: float, size: float) -> float:
    lines = len(canvas.wrap(objective.text, width, size, "bold"))
    if objective.progress or objective.clock:
        lines += 1
    return lines * canvas.line_height(size) + _GAP


def _draw_objective(canvas: Canvas, box: Box, objective: ObjectiveStatus, size: float, color: str | None) -> None:
    theme = canvas.theme
    colors = {"open": color, "met": theme.good, "failed": theme.danger}
    canvas.paragraph(objective.text, box, size, colors[objective.state], face="bold")
    figures, room = box.place("bottom", box.w, canvas.line_height(size)), box.w
    if objective.clock:
        clock_color = theme.danger if objective.is_urgent else theme.text
        room -= canvas.text(objective.clock, figures.at("right"), size * 1.2, clock_color, "right").w + _PADDING
    if objective.progress:
        canvas.text(objective.progress, figures.at("left"), size * 0.9, face="regular", shadow=False, width=room)


def _draw_bar(canvas: Canvas, row: Box, bar: HealthBar) -> None:
    label, color = (f"{bar.label} !", canvas.theme.danger) if bar.is_alarmed else (bar.label, bar.color)
    canvas.text(label, row.at("left"), _SMALL_TEXT, color, shadow=False, width=row.w * 0.52)
    widgets.bar(canvas, row.place("right", row.w * 0.45, 6), bar.share, bar.color)
