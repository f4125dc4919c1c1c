"""The options and results menus that every game shares."""

from collections.abc import Callable

from engine.app.loop.app import App
from engine.app.loop.comfort import Comfort
from engine.app.shell.records import Scores, Settings
from engine.runner import Outcome, Storage
from engine.ui import Box, Canvas, Item, Menu, choice, slider, widgets

_MARGINS = {"None": 8.0, "Normal": 24.0, "Wide": 48.0, "Widest": 72.0}
_FIELDS_OF_VIEW = {"Narrow": 0.85, "Normal": 1.0, "Wide": 1.2, "Widest": 1.45}
_TEXT_SIZES = {"Normal": 1.0, "Large": 1.2, "Largest": 1.4}
_MOUSE_SPEEDS = {f"{speed:g}×": speed for speed in (0.25, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0)}
_COLOR_VISIONS = {"Usual": "usual", "Green-weak": "deutan", "Red-weak": "protan", "Blue-weak": "tritan"}


def confirm(title: str, question: str, yes: Item, no: Callable[[], object]) -> Menu:
    """The safe answer is the one that is selected."""
    return Menu(title, [Item("Go back", no, question), Item(yes.label, yes.action, question)])


def mouse_items(comfort: Comfort) -> list[Item]:
    return [
        choice("Mouse sensitivity", comfort, "mouse_sensitivity", _MOUSE_SPEEDS),
        choice("Invert mouse", comfort, "inverts_mouse", hint="Pushing the mouse away looks down."),
    ]


def comfort_items(comfort: Comfort, changed: Callable[[], object]) -> list[Item]:
    colors = "Shifts the colours that a colour-blind player would confuse."
    return [
        choice(
            "Field of view", comfort, "field_of_view", _FIELDS_OF_VIEW, "How much of the world the camera takes in."
        ),
        slider("Shake", comfort, "shake", "How hard blasts and blows shake the camera."),
        choice("Text size", comfort, "text_size", _TEXT_SIZES),
        choice("Colours", comfort, "color_vision", _COLOR_VISIONS, colors, changed),
    ]


def options(
    app: App, settings: Settings, own_items: list[Item], more_items: list[Item], save: Callable[[], None]
) -> Menu:
    def apply_quality() -> None:
        app.display.choose(None if settings.quality == "auto" else settings.quality)

    def apply_screen() -> None:
        settings.fullscreen, app.canvas.margin = app.fullscreen, settings.margin

    def close() -> None:
        save()
        app.screens.pop()

    picture = "Low suits a machine with no graphics card. Medium and high add shadows, bloom and smooth edges."
    items = [
        *own_items,
        choice("Picture", settings, "quality", ("auto", "low", "medium", "high"), picture, apply_quality),
        choice("Full screen", app, "fullscreen", changed=apply_screen),
        choice("Screen margins", settings, "margin", _MARGINS, "Keeps the HUD away from the edges.", apply_screen),
        slider("Volume", settings.volumes, "master"),
        slider("Music", settings.volumes, "music"),
        slider("Effects", settings.volumes, "effects"),
        *more_items,
        Item("Back", close),
    ]
    return Menu("Options", items, back=close)


def results(
    outcome: Outcome, title: str, items: list[Item], back: Callable[[], None], storage: Storage, *, earned: bool
) -> Menu:
    """Making this menu enters the outcome's score, if the player earned it."""
    places: list[int | None] = [None]
    if (score := outcome.score) is not None and earned:
        lower_is_better = outcome.is_time or outcome.lower_is_better
        storage.update(
            "scores.json", Scores, lambda kept: places.append(kept.add(outcome.table, score, lower_is_better))
        )
    scores, place = storage.read("scores.json", Scores) or Scores(), places[-1]
    best = scores.tables.get(outcome.table, []) if outcome.score is not None else []

    def table(canvas: Canvas, box: Box, title: str, rows: list[tuple[str, str]], marked: int | None) -> None:
        inside = widgets.panel(canvas, box, title).inset(8, 0)
        for n, (row, (label, value)) in enumerate(zip(inside.rows(len(rows)), rows)):
            color, label = canvas.theme.accent if n == marked else None, canvas.translated(label)
            right = canvas.text(value, row.at("right"), 20, color, "right", width=row.w * 0.6)
            canvas.text(
                label, row.at("left"), 18, color or canvas.theme.dim, face="regular", width=row.w - right.w - 12
            )

    def aside(canvas: Canvas, room: Box) -> None:
        shown = [widgets.clock(entry.value) if outcome.is_time else f"{entry.value:,.0f}" for entry in best]
        ranks = [(f"{n}.  {entry.date}", text) for n, (entry, text) in enumerate(zip(best, shown), 1)]
        step = min(32.0, (room.h - 120) / max(len(outcome.lines) + len(ranks), 1))
        y = room.y + 20
        for heading, rows, marked in (
            ("Result", outcome.lines, None),
            ("New best" if place == 0 else "Best", ranks, place),
        ):
            if rows:
                box = Box(room.x, y, min(room.w, 440), 44 + step * len(rows))
                table(canvas, box, heading, rows, marked)
                y += box.h + 14

    return _Results(outcome.title, items, title, back=back, aside=aside)


class _Results(Menu):
    def press(self, name: str) -> None:
        if self.age > 0.5:  # the player may still be hammering the fire key
            super().press(name)
