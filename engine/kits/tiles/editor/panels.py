"""What the editor shows round the map: its toolbar, palette, properties, list of maps and checks."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Protocol

from PIL.Image import Image

from engine.kits.tiles.editor.draft import Cell, Draft
from engine.kits.tiles.editor.forms import Form
from engine.kits.tiles.editor.palette import Brush
from engine.kits.tiles.editor.review import Review
from engine.kits.tiles.tilemap import Properties
from engine.ui import Box, faded, widgets

TOOLS = {"Paint": "b", "Rectangle": "r", "Fill": "f", "Erase": "e", "Select": "v"}
TOP, LEFT, RIGHT, BOTTOM = 44, 208, 236, 30  # the panels' depths
_ROW, _LISTED = 26, 6


class _Editor(Protocol):
    draft: Draft
    form: Form
    review: Review
    tool: str
    brush: Brush
    group: str
    selected: Cell | None

    @property
    def cell(self) -> Cell: ...
    def choose(self, brush: Brush) -> None: ...
    def icon(self, brush: Brush) -> Image: ...
    def open(self, name: str) -> None: ...
    def look_at(self, cell: Cell | None) -> None: ...
    def add(self) -> None: ...
    def save(self) -> object: ...
    def play(self) -> None: ...
    def leave(self) -> None: ...


def draw_panels(editor: _Editor, window: Box) -> None:
    canvas = editor.form.canvas
    sides = window.place("left", LEFT, window.h), window.place("right", RIGHT, window.h)
    for box in (*sides, window.place("top", window.w, TOP), window.place("bottom", window.w, BOTTOM)):
        canvas.rect(box, faded(canvas.theme.panel, 9))
    _toolbar(editor, Box(8, 8, window.w - 16, TOP - 16))
    _palette(editor, Box(8, TOP + 4, LEFT - 16, window.h - TOP - BOTTOM))
    room = Box(window.w - RIGHT + 8, TOP, RIGHT - 16, window.h - TOP - BOTTOM)
    rows = iter([row._replace(h=_ROW - 3) for row in room.rows(int(room.h // _ROW))])
    _campaign(editor, rows)
    _properties(editor, rows)
    _checks(editor, rows)
    help_text = "Right-drag or arrows: pan   ·   Wheel: zoom   ·   P: play from the cell under the pointer"
    left, right = window.at("bottom left", 10, -BOTTOM / 2), window.at("bottom right", -10, -BOTTOM / 2)
    place = canvas.text(
        f"{editor.cell}   {editor.draft.path.name}{' *' if editor.draft.unsaved else ''}",
        right,
        14,
        None,
        "right",
        width=300,
    )
    canvas.text(editor.form.hint or help_text, left, 14, canvas.theme.dim, face="regular", width=place.x - 24)


def _toolbar(editor: _Editor, room: Box) -> None:
    for (tool, key), box in zip(TOOLS.items(), room._replace(w=420).columns(len(TOOLS), 4)):
        editor.form.button(
            tool, box, partial(setattr, editor, "tool", tool), editor.tool == tool, f"Key: {key.upper()}"
        )
    commands = {
        "Undo": (editor.draft.undo, "Ctrl+Z"),
        "Redo": (editor.draft.redo, "Ctrl+Y"),
        "Save": (editor.save, f"Ctrl+S: save to {editor.draft.path}"),
        "Play": (editor.play, "Save, then play this map from its start"),
        "Leave": (editor.leave, "Esc"),
    }
    for (label, (action, hint)), box in zip(commands.items(), room.place("right", 380, room.h).columns(5, 4)):
        editor.form.button(label, box, action, hint=hint)


def _palette(editor: _Editor, room: Box) -> None:
    form, brushes = editor.form, editor.draft.palette.brushes
    groups = list(dict.fromkeys(brush.group for brush in brushes))
    for n, group in enumerate(groups):
        box = room._replace(y=room.y + n // 2 * 28, h=24).columns(2, 4)[n % 2]
        form.button(group, box, partial(setattr, editor, "group", group), editor.group == group)
    top = room.y + (len(groups) + 1) // 2 * 28 + 14
    widgets.caption(form.canvas, editor.brush.label, (room.x, top), color=form.canvas.theme.accent)
    for n, brush in enumerate(brush for brush in brushes if brush.group == editor.group):
        box = Box(room.x + n % 4 * 49, top + 16 + n // 4 * 49, 45, 45)
        form.area(brush.label, box, partial(editor.choose, brush), brush is editor.brush, brush.label)
        icon = editor.icon(brush)
        scale = min(39 / max(icon.size), 2)
        form.canvas.image(icon, box.place("center", icon.width * scale, icon.height * scale), pixelated=True)


def _heading(editor: _Editor, rows: Iterator[Box], text: str) -> None:
    if row := next(rows, None):
        widgets.caption(editor.form.canvas, text, row.at("left", dy=4), color=editor.form.canvas.theme.accent)


def _campaign(editor: _Editor, rows: Iterator[Box]) -> None:
    form = editor.form
    draft = editor.draft
    names = list(editor.draft.campaign.maps)

    def change(field: str, value: str) -> None:
        draft.remember(to_map=False)
        setattr(draft.campaign, field, value)

    _heading(editor, rows, "Campaign")
    form.field("Name", next(rows), draft.campaign.title, partial(change, "title"))
    form.field("Ending", next(rows), draft.campaign.ending, partial(change, "ending"))
    first = max(min(names.index(draft.name) - _LISTED // 2, len(names) - _LISTED), 0)
    for n, name in list(enumerate(names, 1))[first : first + _LISTED]:
        form.line(f"{n}.  {name}", next(rows), partial(editor.open, name), name == draft.name)
    order = "Maps are played in this order, unless an exit links to another"
    actions: dict[str, tuple[Callable[[], object], str]] = {
        "Add": (editor.add, "Add a new map, or one that is not on the list"),
        "Drop": (draft.remove_map, "Take this map off the list. Its file stays, with your changes"),
        "Up": (partial(draft.move_map, -1), order),
        "Down": (partial(draft.move_map, 1), order),
    }
    for (label, (action, hint)), box in zip(actions.items(), next(rows).columns(4, 4)):
        form.button(label, box, action, hint=hint)


def _properties(editor: _Editor, rows: Iterator[Box]) -> None:
    form = editor.form
    draft = editor.draft
    palette = editor.draft.palette
    choices = {"to": ["", *draft.campaign.maps], **palette.choices}

    def fields(defaults: Properties, values: Properties, cell: tuple[int, int] | None) -> None:
        def change(name: str, value: Any) -> None:
            draft.remember()
            (draft.object_at(cell) or draft.map).properties[name] = value

        for (name, default), row in zip(defaults.items(), rows):
            form.field(name.title(), row, values.get(name, default), partial(change, name), choices.get(name, ()))

    _heading(editor, rows, "Map")
    form.field("Width", next(rows), draft.map.width, lambda width: draft.resize(width, draft.map.height))
    form.field("Height", next(rows), draft.map.height, lambda height: draft.resize(draft.map.width, height))
    fields(palette.properties, draft.map.properties, None)
    if found := draft.object_at(editor.selected):
        _heading(editor, rows, f"{found.kind.replace('_', ' ')[:16]} {found.cell}")
        fields(next((b.properties for b in palette.brushes if b.kind == found.kind), {}), found.properties, found.cell)


def _checks(editor: _Editor, rows: Iterator[Box]) -> None:
    review, color = editor.review, editor.form.canvas.theme.danger

    def turn_to(name: str, cell: Cell | None) -> None:
        editor.open(name)
        editor.look_at(cell)

    _heading(editor, rows, review.verdict)
    lines = [(str(problem), partial(editor.look_at, problem.cell)) for problem in review.here]
    lines += [(f"{name}: {problem}", partial(turn_to, name, problem.cell)) for name, problem in review.elsewhere]
    for (text, action), row in zip(lines, rows):
        editor.form.line(text, row, action, color=color)
