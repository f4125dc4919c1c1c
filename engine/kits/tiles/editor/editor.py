"""The editor's screen: the view of the map, and what the mouse and keys do to it."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from PIL.Image import Image

from engine.content import StrPath
from engine.ecs import World
from engine.errors import EngineError
from engine.kits.tiles.editor.draft import Cell, Draft
from engine.kits.tiles.editor.forms import Form
from engine.kits.tiles.editor.keeper import Keeper
from engine.kits.tiles.editor.palette import Brush, Palette, Problem
from engine.kits.tiles.editor.panels import BOTTOM, LEFT, RIGHT, TOOLS, TOP, draw_panels
from engine.kits.tiles.editor.review import Review
from engine.kits.tiles.painter import Painter
from engine.kits.tiles.relief import spanning
from engine.kits.tiles.scrolling import ElasticCamera, overhead_camera, pull_elastic_cameras
from engine.kits.tiles.tilemap import Layer, TileMap
from engine.scene import Camera
from engine.ui import Box, Canvas, Item, Menu, Screen

_Answer = tuple[str, Callable[[], object], str]  # a label, an action and a hint
_PANS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_ZOOMS = {"mouse:wheel+": 0.8, "equal": 0.8, "mouse:wheel-": 1.25, "minus": 1.25}
_CLOSEST, _FURTHEST = 6.0, 200.0  # cells from the top of the window to the bottom


class TileEditor(Screen):
    """Edits the campaign or map at `path`, which need not exist yet.

    To try a map it saves, then calls `play` with the file, the map's name and a cell to start at, or None.
    It calls `leave` when the user has finished, and `quit` when they have closed the window.
    """

    name = "Editor"
    backdrop: World

    def __init__(
        self,
        path: StrPath,
        palette: Palette,
        play: Callable[[Path, str, Cell | None], object],
        leave: Callable[[], object],
        quit: Callable[[], object],
    ) -> None:
        self.draft = Draft(path, palette)
        self.form = Form()
        self._play = play
        self._leave = leave
        self._quit = quit
        self.tool = "Paint"
        self.brush = palette.brushes[0]
        self.group = palette.brushes[0].group
        self.selected: Cell | None = None
        self.backdrop = World(max_entities=4)
        self.backdrop.set_systems([pull_elastic_cameras])
        camera = overhead_camera(self.backdrop, 20)
        self._lens, self._view = self.backdrop.get(camera, Camera), self.backdrop.get(camera, ElasticCamera)
        self._window = Box(0, 0, 1280, 720)
        self._icons: dict[int, Image] = {}
        self._stroke: Cell | None = None  # where the left button went down, or has painted to
        self._grip: tuple[float, float] | None = None  # the point of the map that is being dragged
        self._keeper = Keeper(self.draft)
        self.review = Review(palette, self.draft.campaign, self.draft.name)
        self.open(self.draft.name)

    @property
    def problems(self) -> list[Problem]:
        """Those of the map in hand."""
        return self.review.here

    @property
    def cell(self) -> Cell:
        """The one under the pointer."""
        x, y = self._point_on_map()
        return math.floor(x), math.floor(y)

    def box_of(self, cell: Cell, other: Cell | None = None) -> Box:
        """Where a cell is on the canvas, or the rectangle from it to another."""
        scale, corners = self._window.h / self._lens.height, np.sort([cell, other or cell], axis=0)
        return Box(
            *((corners[0] - self._view.centre) * scale + self._window.at()), *(np.ptp(corners, axis=0) + 1) * scale
        )

    def icon(self, brush: Brush) -> Image:
        """A brush's picture."""
        if id(brush) not in self._icons:
            painter = Painter(TileMap(2, 2, brush.tileset.size[0], [brush.tileset]))
            gid = brush.tileset.first + brush.tile
            block = [Layer("", spanning(gid, brush.tileset.columns, (2, 2)))]
            picture = painter.picture(layers=block) if brush.spans else painter.tile(gid)
            self._icons[id(brush)] = picture.crop(picture.getbbox())
        return self._icons[id(brush)]

    def choose(self, brush: Brush) -> None:
        """Take up a brush, and a tool that uses one."""
        self.brush, self.tool = brush, "Paint" if self.tool in ("Erase", "Select") else self.tool

    def open(self, name: str) -> None:
        """Turn to one of the campaign's maps, and fit it in the view."""
        self.draft.open(name)
        self.selected = None
        self._fit()
        self._refresh()

    def look_at(self, cell: Cell | None) -> None:
        """Bring a cell to the middle, and select it."""
        if cell:
            self._view.centre, self.selected = np.add(cell, 0.5), cell

    def add(self) -> None:
        """Add a new map. If any were dropped, or lie in the campaign's folder unlisted, offer those too."""

        def add(name: str) -> None:
            self.draft.add_map(name)
            self.open(self.draft.name)

        if names := self.draft.files.unlisted(self.draft.work):
            answers = [(name, partial(add, name), "Put it on the list.") for name in names]
            self._ask("Add a map", [("A new map", partial(add, ""), ""), *answers], self.draft.path.name)
        else:
            add("")

    def save(self) -> None:
        """Write what has changed."""
        self._save(lambda: self.stack.notify(f"Saved {self.draft.path}"))

    def play(self, cell: Cell | None = None) -> None:
        """Save, and play the map in hand. If any map has a problem, turn to that instead."""
        self._save(partial(self._play_if_sound, cell))

    def leave(self, then: Callable[[], object] | None = None) -> None:
        """Go, after asking what to do with any unsaved work."""

        def go() -> None:
            self._keeper.close()
            (then or self._leave)()

        if self.draft.unsaved:
            answers: list[_Answer] = [
                ("Keep editing", lambda: None, ""),
                ("Save and leave", partial(self._save, go), ""),
                ("Leave without saving", go, ""),
            ]
            self._ask("Unsaved work", answers, self.draft.path.name)
        else:
            go()

    def may_close(self) -> bool:
        with self._editing():
            self.form.finish()
        if self.draft.unsaved and getattr(self.stack.top, "name", "") != "Unsaved work":
            self.leave(self._quit)
        elif not self.draft.unsaved:
            with self._editing():
                self._keeper.close()
        return not self.draft.unsaved

    def update(self, dt: float) -> None:
        for key, way in _PANS.items():
            if self.stack.controls.held(key) and not self.form.typing:
                self._view.centre += np.multiply(way, self._lens.height * dt)
        self._end_lost_stroke()
        self.review.go_on()
        if self._stroke is None and not self.form.typing:
            with self._editing():
                self._keeper.update(dt)

    def type(self, text: str) -> None:
        self.form.type(text)

    def press(self, name: str) -> None:
        if self.form.typing and self._holding("ctrl") and name in ("s", "y", "z"):
            with self._editing():  # on its own, so that a value which is refused does not stop the rest being saved
                self.form.finish()
        with self._editing():
            if name == "mouse:left":
                self._click()
            elif name in ("mouse:right", "mouse:middle"):
                self._grip = self._point_on_map()
            elif self.form.typing:
                self.form.press(name)
            elif name in _ZOOMS:
                self._zoom(_ZOOMS[name])
            elif self._stroke is None:
                self._key(name)

    def release(self, name: str) -> None:
        if name in ("mouse:right", "mouse:middle"):
            self._grip = None
        elif name == "mouse:left" and (corner := self._stroke):
            self._stroke = None
            with self._editing():
                if self.tool == "Rectangle":
                    self.draft.paint(self.brush, self.draft.area(corner, self.cell))

    def point(self) -> None:
        if self._grip:
            self._view.centre += np.subtract(self._grip, self._point_on_map())
        self._end_lost_stroke()
        if self._stroke and self._stroke != self.cell and self.tool in ("Paint", "Erase"):
            with self._editing():
                self._draw_to(self._stroke, self.cell)

    def draw(self, canvas: Canvas) -> None:
        theme, tilemap = canvas.theme, self.draft.map
        if self._window != canvas.window:
            self._window = canvas.window
            self._fit()
        whole = self.box_of((0, 0), (tilemap.width - 1, tilemap.height - 1))
        if whole.w / tilemap.width > 14:
            xs, ys = (
                np.linspace(whole.x, whole.x + whole.w, tilemap.width + 1),
                np.linspace(whole.y, whole.y + whole.h, tilemap.height + 1),
            )
            starts = [*((x, whole.y) for x in xs), *((whole.x, y) for y in ys)]
            canvas.lines(starts, [*((x, ys[-1]) for x in xs), *((xs[-1], y) for y in ys)], (1, 1, 1, 0.08), 1)
        marks = [(problem.cell, theme.danger) for problem in self.problems[:50]] + [(self.selected, theme.good)]
        for cell, color in marks:
            if cell:
                canvas.rect(self.box_of(cell), color, outline=2)
        if self._room.contains(self.stack.pointer):
            canvas.rect(
                self.box_of(self.cell, self._stroke if self.tool == "Rectangle" else None), theme.accent, outline=2
            )
        self.form.begin(canvas, self.stack.pointer)
        draw_panels(self, canvas.window)

    @property
    def _room(self) -> Box:
        return Box(LEFT, TOP, self._window.w - LEFT - RIGHT, self._window.h - TOP - BOTTOM)

    @contextmanager
    def _editing(self) -> Iterator[None]:
        """Tell the user of what cannot be done, and show what was."""
        try:
            yield
        except EngineError as error:
            self.stack.notify(str(error), 6.0)
        while self._keeper.news:
            self.stack.notify(self._keeper.news.pop(0), 8.0)
        self._refresh()

    def _end_lost_stroke(self) -> None:
        if self._stroke and not self.stack.controls.held("mouse:left"):  # it was let go in another window
            self._stroke = None
            self._refresh()

    def _ask(self, title: str, answers: Sequence[_Answer], about: str) -> None:
        """Push a menu. Each answer comes back here first."""

        def answer(action: Callable[[], object]) -> None:
            self.stack.pop()
            with self._editing():
                action()

        self.stack.push(Menu(title, [Item(label, partial(answer, act), hint) for label, act, hint in answers], about))

    def _save(self, then: Callable[[], object]) -> None:
        """Save and go on, after asking what to do with any file that was changed both here and outside."""

        def keep_mine() -> None:
            self._keeper.save(over=conflicts)
            then()

        if not (conflicts := self._keeper.conflicts()):
            keep_mine()
            return
        answers: list[_Answer] = [
            ("Keep editing", lambda: None, "Nothing is saved."),
            ("Keep mine", keep_mine, "Save yours. The other is kept beside it, as NAME.outside-1."),
            ("Take theirs", partial(self._keeper.take_in, conflicts), "Undo brings yours back."),
        ]
        more = " and more" if len(conflicts) > 3 else ""
        self._ask("Changed outside", answers, ", ".join(conflicts[:3]) + more)

    def _play_if_sound(self, cell: Cell | None) -> None:
        for name in sorted(self.draft.campaign.maps, key=lambda name: name != self.draft.name):
            if problems := self.draft.palette.check(self.draft.campaign, name):
                problem = problems[0]
                self.open(name)
                raise EngineError(f"{name}: {problem}")
        self._play(self.draft.path, self.draft.name, cell)

    def _fit(self) -> None:
        size, room = np.array([self.draft.map.width, self.draft.map.height]), self._room
        self._lens.height = min(max(size / room[2:]) * self._window.h * 1.02, _FURTHEST)
        self._view.centre = size / 2 + np.subtract(self._window.at(), room.at()) * self._lens.height / self._window.h

    def _refresh(self) -> None:
        draft = self.draft
        if self._stroke is None:
            draft.settle()
            if self.review.campaign is not draft.campaign or self.review.name != draft.name:
                self.review = Review(draft.palette, draft.campaign, draft.name)
        self.backdrop.set_resource(draft.map)

    def _point_on_map(self) -> tuple[float, float]:
        x, y = (
            self._view.centre + np.subtract(self.stack.pointer, self._window.at()) * self._lens.height / self._window.h
        )
        return x, y

    def _zoom(self, factor: float) -> None:
        before = self._point_on_map()
        self._lens.height = min(max(self._lens.height * factor, _CLOSEST), _FURTHEST)
        self._view.centre += np.subtract(before, self._point_on_map())

    def _holding(self, key: str) -> bool:
        """Whether "ctrl" or "shift" is down, on either side."""
        return any(self.stack.controls.held(side + key) for side in "lr")

    def _key(self, name: str) -> None:
        draft = self.draft
        keys: dict[str, Callable[[], object]] = {
            "p": lambda: self.play(self.cell),
            "escape": self.leave,
            "pad:b": self.leave,
        }
        if self._holding("ctrl"):
            keys = {"s": self.save, "y": draft.redo, "z": draft.redo if self._holding("shift") else draft.undo}
        elif name in TOOLS.values():
            self.tool = next(tool for tool, key in TOOLS.items() if key == name)
        elif name == "delete" and self.selected:
            draft.remember()
            draft.erase(draft.area(self.selected, self.selected))
        if name in keys:
            keys[name]()

    def _click(self) -> None:
        draft, cell = self.draft, self.cell
        if self.form.click(self.stack.pointer):
            self.stack.sound("move")
        elif self._room.contains(self.stack.pointer) and draft.area(cell, cell).any():
            self.selected = cell if self.tool == "Select" or (self.brush.kind and self.tool == "Paint") else None
            if self.tool == "Select":
                return
            draft.remember()
            if self.tool == "Fill":
                draft.paint(self.brush, draft.region(cell))
            elif self.tool == "Rectangle":
                self._stroke = cell
            else:
                self._draw_to(cell, cell)

    def _draw_to(self, start: Cell, end: Cell) -> None:
        """Paint or erase a line, since the pointer can cross many cells between two reports."""
        self._stroke, cells = end, self.draft.area(end, end)
        line = np.linspace(start, end, max(map(abs, np.subtract(end, start))) + 1).round().astype(int).tolist()
        for one, other in itertools.pairwise(line):
            cells |= self.draft.area(one, (other[0], one[1]))  # with no diagonal steps, which nobody could walk
        if self.tool == "Erase":
            self.draft.erase(cells)
        else:
            self.draft.paint(self.brush, cells)
