"""The pause, options and results menus that every game shares."""

from typing import TYPE_CHECKING

from engine.app.records import Scores
from engine.gameplay import Outcome
from engine.ui import Box, Canvas, Item, Menu, choice, slider, widgets

if TYPE_CHECKING:
    from engine.app.game_app import GameApp

_MARGINS = {"None": 8.0, "Normal": 24.0, "Wide": 48.0, "Widest": 72.0}


def pause(app: "GameApp") -> Menu:
    items = [
        Item("Resume", app.screens.pop),
        *app.game.pause_items(),
        *app.settings_items(),
        Item("Start again", app.play),
        Item("Main menu", app.to_title),
        Item("Quit", app.quit),
    ]
    return Menu("Paused", items, app.title)


def options(app: "GameApp") -> Menu:
    settings = app.settings

    def apply_quality() -> None:
        app.display.choose(None if settings.quality == "auto" else settings.quality)

    def apply_screen() -> None:
        settings.fullscreen, app.canvas.margin = app.fullscreen, settings.margin

    def close() -> None:
        app.save_settings()
        app.screens.pop()

    picture = "Low suits a machine with no graphics card. Medium and high add shadows, bloom and smooth edges."
    items = [
        *app.game.option_items(),
        choice("Picture", settings, "quality", ("auto", "low", "medium", "high"), picture, apply_quality),
        choice("Full screen", app, "fullscreen", changed=apply_screen),
        choice("Screen margins", settings, "margin", _MARGINS, "Keeps the HUD away from the edges.", apply_screen),
        slider("Volume", settings.volumes, "master"),
        slider("Music", settings.volumes, "music"),
        slider("Effects", settings.volumes, "effects"),
        Item("Back", close),
    ]
    return Menu("Options", items, back=close)


def results(app: "GameApp", outcome: Outcome) -> Menu:
    """Making this menu enters the outcome's score, if the player earned it."""
    scores, place = app.storage.read("scores.json", Scores) or Scores(), None
    if outcome.score is not None and not app.autoplay:
        place = scores.add(outcome.table, outcome.score, outcome.is_time or outcome.lower_is_better)
        app.storage.write("scores.json", scores)
    best = scores.tables.get(outcome.table, []) if outcome.score is not None else []

    def table(canvas: Canvas, box: Box, title: str, rows: list[tuple[str, str]], marked: int | None) -> None:
        inside = widgets.panel(canvas, box, title).inset(8, 0)
        for n, (row, (label, value)) in enumerate(zip(inside.rows(len(rows)), rows)):
            color = canvas.theme.accent if n == marked else None
            right = canvas.text(value, row.at("right"), 20, color, "right", width=row.w * 0.6)
            canvas.text(
                label, row.at("left"), 18, color or canvas.theme.dim, face="regular", width=row.w - right.w - 12
            )

    def aside(canvas: Canvas, room: Box) -> None:
        shown = [widgets.clock(entry.value) if outcome.is_time else f"{entry.value:,.0f}" for entry in best]
        ranks = [(f"{n}.  {entry.date}", text) for n, (entry, text) in enumerate(zip(best, shown), 1)]
        step = min(32.0, (room.h - 120) / max(len(outcome.lines) + len(ranks), 1))
        y = room.y + 20
        for title, rows, marked in (
            ("Result", outcome.lines, None),
            ("New best" if place == 0 else "Best", ranks, place),
        ):
            if rows:
                box = Box(room.x, y, min(room.w, 440), 44 + step * len(rows))
                table(canvas, box, title, rows, marked)
                y += box.h + 14

    items = [*app.game.result_items(outcome), Item("Play again", app.play), Item("Main menu", app.to_title)]
    return _Results(outcome.title, items, app.title, back=app.to_title, aside=aside)


class _Results(Menu):
    def press(self, name: str) -> None:
        if self.age > 0.5:  # the player may still be hammering the fire key
            super().press(name)
