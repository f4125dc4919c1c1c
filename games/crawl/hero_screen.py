"""A panel over the waiting world, which changes it by commands."""

from engine.app import GameApp
from engine.ui import Canvas, Panel, PanelScreen


class HeroScreen(PanelScreen):
    """`closed_by` is the action that opens it, whose keys close it again."""

    def __init__(self, app: GameApp, panel: Panel, *, closed_by: str) -> None:
        self.app = app
        self.closed_by = closed_by
        super().__init__(panel)
        panel.keeps_focus = True
        self.refresh()

    def refresh(self) -> None:
        """Suit the widgets to the world as it is now."""

    def send(self, command: object) -> None:
        self.stack.sound("accept")
        self.app.send(command)

    def press(self, name: str) -> None:
        if name in self.app.controls.inputs(self.closed_by):
            self.command("back")
            return
        super().press(name)
        if name.startswith("mouse:"):  # a click takes the focus away, and the wheel moves what is pointed at
            self._focus_what_is_pointed_at()

    def point(self) -> None:
        super().point()
        self._focus_what_is_pointed_at()

    def _focus_what_is_pointed_at(self) -> None:
        for widget in self.interface.widgets():
            if widget.focusable and widget.shown_box.contains(self.stack.pointer):
                self.interface.focus = widget

    def update(self, dt: float) -> None:
        self.refresh()
        super().update(dt)

    def draw(self, canvas: Canvas) -> None:
        self.refresh()
        super().draw(canvas)
