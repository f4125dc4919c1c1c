"""The screen before a mission."""

from collections.abc import Sequence

from engine import World
from engine.ui import Box, Canvas, Column, Item, Menu, RichText, Text, Widget, escaped, widgets

_PADDING, _TITLE, _GAP = 12.0, 20.0, 10.0


class Briefing(Menu):
    """A menu with the mission's `story` beside it, followed by `notes` of a heading and a few words each.

    `details` are widgets to be read, on a second plate. With a `backdrop` that goes to the foot of the screen, so that
    what is in the middle can be seen.
    """

    def __init__(
        self,
        title: str,
        items: Sequence[Item],
        subtitle: str = "",
        *,
        story: str,
        notes: Sequence[tuple[str, str]] = (),
        details: Sequence[Widget] = (),
        backdrop: World | None = None,
        music: str = "",
    ) -> None:
        super().__init__(title, items, subtitle, backdrop=backdrop, music=music, aside=self._draw_plates)
        self._story = Column(Text(story, size=18))
        if notes:
            lines = [f"[color=accent][b]{escaped(heading)}[/b][/color]  {escaped(words)}" for heading, words in notes]
            self._story.children.append(RichText("\n".join(lines), size=16))
        self._details = Column(*details)

    def _draw_plates(self, canvas: Canvas, room: Box) -> None:
        room = room.inset(0, -28)  # a menu leaves more above and below than a long story can spare
        width = room.w - 2 * _PADDING
        upper = room._replace(h=self._story.height(canvas, width) + 2 * _PADDING + _TITLE)
        _draw_plate(canvas, upper, self._story, "Briefing")
        if not self._details.children:
            return
        lower = room.place("bottom", room.w, self._details.height(canvas, width) + 2 * _PADDING)
        if self.backdrop is None:
            lower = lower._replace(y=upper.y + upper.h + _GAP)
        _draw_plate(canvas, lower, self._details)


def _draw_plate(canvas: Canvas, plate: Box, contents: Column, title: str = "") -> None:
    contents.place(canvas, widgets.panel(canvas, plate, title))
    contents.draw_all(canvas, None, None)
