"""The panel that shows what scripts say."""

from functools import partial
from typing import Protocol

from engine.ecs import World
from engine.ui.canvas import Canvas
from engine.ui.containers import Panel
from engine.ui.controls import ROW, TEXT, Button, Words
from engine.ui.rich_text import RichText


class _Sender(Protocol):
    """An `App`."""

    @property
    def world(self) -> World: ...
    @property
    def player(self) -> int: ...
    def send(self, action: object, *, player: int = 1) -> None: ...


class _Choice(Button):
    """A button whose words are wrapped."""

    def height(self, canvas: Canvas, width: float) -> float:
        lines = canvas.wrap(self.shown_name(canvas), width - 16, TEXT, "bold")
        return ROW + (len(lines) - 1) * canvas.line_height(TEXT)

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        color, words = self._plate(canvas, focused, hovered), self.box.inset(8, (ROW - canvas.line_height(TEXT)) / 2)
        canvas.paragraph(self.shown_name(canvas), words, TEXT, color, "center", face="bold")


class DialogueBox(Panel):
    """Shows the line that a script has said to this app's player, with a button for each choice, and takes the focus.

    `go_on` is the label of the button for a line with no choices. On a shared screen, give each `player` a box.
    """

    keeps_focus = True

    def __init__(
        self, app: _Sender, *, go_on: Words = "Continue", anchor: str = "bottom", width: float = 640, player: int = 0
    ) -> None:
        super().__init__(anchor=anchor, width=width)
        self.visible = False
        self._app, self._go_on, self._player = app, go_on, player
        self._line: object = None

    def refresh(self) -> None:
        from engine.scripts import Answer, Dialogue  # late, so that a program with no scripts never loads them

        dialogue = self._app.world.find_resource(Dialogue)
        line = dialogue.line_for(self._player or self._app.player) if dialogue else None
        self.visible = line is not None
        if line is not None and line != self._line:
            self.label, self.offset = line.speaker, 0.0
            send = partial(self._app.send, player=self._player or 1)
            choices = enumerate(line.choices or [self._go_on])
            buttons = [_Choice(label, partial(send, Answer(line.number, number))) for number, label in choices]
            self.children = [RichText(line.text, size=20), *buttons]
        self._line = line
