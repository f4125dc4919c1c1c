"""Lines that show for a while. The game keeps the words and the time at which they were said, and gives their age."""

from collections.abc import Callable, Hashable

from engine.ui import Box, Canvas, widgets

_FADE = 0.5  # seconds
_RADIO_TEXT = 17


def draw_announcement(
    canvas: Canvas, place: Box, text: str, age: float, *, seconds: float = 4.0, color: str | None = None
) -> None:
    """One line on a plate in the middle of `place`, if it was said less than `seconds` ago."""

    def draw() -> None:
        plate = place.place("center", min(canvas.measure(text, 20) + 32, place.w), place.h)
        canvas.rect(plate, canvas.theme.panel, radius=canvas.theme.radius)
        canvas.text(text, plate.at(), 20, color, "center", width=place.w - 16)

    if text:
        _show_for(canvas, age, seconds, ("announcement", place, text, color), draw)


def draw_radio(canvas: Canvas, place: Box, line: str, age: float, *, seconds: float = 7.0) -> None:
    """A line such as "Juno: On your wing.", on a plate that has the speaker's name, from the top of `place` down."""

    def draw() -> None:
        speaker, words = line.split(": ", 1) if ": " in line else ("Radio", line)
        lines = canvas.wrap(words, place.w - 24, _RADIO_TEXT)
        plate = place._replace(h=42 + len(lines) * canvas.line_height(_RADIO_TEXT))
        canvas.paragraph(words, widgets.panel(canvas, plate, speaker), _RADIO_TEXT)

    if line:
        _show_for(canvas, age, seconds, ("radio", place, line), draw)


def _show_for(canvas: Canvas, age: float, seconds: float, key: Hashable, draw: Callable[[], None]) -> None:
    """It comes at once, since the world may stand still just after it was said, and fades at the end."""
    if 0 <= age < seconds:
        before = canvas.opacity
        canvas.opacity *= min((seconds - age) / _FADE, 1.0)
        canvas.cached(key, draw)
        canvas.opacity = before
