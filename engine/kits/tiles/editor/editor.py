"""The editor's screen: the view of the map, and what the mouse and keys do to it."""

import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL.Image import Image

from engine.content import StrPath
from engine.ecs import World
from engine.errors import EngineError
from engine.kits.tiles.editor.draft import Cell, Draft
from engine.kits.tiles.editor.forms import Form
from engine.kits.tiles.editor.palette import Brush, Palette
from engine.kits.tiles.editor.panels import BOTTOM, LEFT, RIGHT, TOOLS, TOP, draw_panels
from engine.kits.tiles.painter import Painter
from engine.kits.tiles.relief import spanning
from engine.kits.tiles.scrolling import ElasticCamera, ElasticCameraSystem, overhead_camera
from engine.kits.tiles.tilemap import Layer, TileMap
from engine.scene import Camera
from engine.ui import Box, Canvas, Item, Menu, Screen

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
        self.draft, self.form, self._play, self._leave, self._quit = Draft(path, palette), Form(), play, leave, quit
        self.tool, self.brush, self.group = "Paint", palette.brushes[0], palette.brushes[0].group
        self.selected: Cell | None = None
        self.backdrop = World(max_entities=4)
        self.backdrop.set_systems([ElasticCameraSystem()])
        camera = overhead_camera(self.backdrop, 20)
        self._lens, self._view = self.backdrop.get(camera, Camera), self.backdrop.get(camera, ElasticCamera)
        self._window = Box(0, 0, 1280, 720)
        self._icons: dict[int, Image] = {}
        self._stroke: Cell | None = None  # where the left button went down, or has painted to
        self._grip: tuple[float, float] | None = None  # the point of the map that is being dragged
        self.open(self.draft.name)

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
            painter, gid = (
                Painter(TileMap(2, 2, brush.tileset.size[0], [brush.tileset])),
                brush.tileset.first + brush.tile,
            )
            block = [Layer("", spanning(gid, brush.tileset.columns, (2, 2)))]
            picture = painter.picture(layers=block) if brush.spans else painter.tile(gid)
            self._icons[id(brush)] = picture.crop(picture.getbbox())
        return self._icons[id(brush)]

    def choose(self, brush: Brush) -> None:
        """Take up a brush, and a tool that uses one."""
        self.brush, self.tool = brush, "Paint" if self.tool in ("Erase", "Select") else self.tool

    def open(self, name: str) -> None:
        """Turn to one of the campaign's maps, and fit it in the view."""
        self.draft.name, self.selected = name, None
        self._fit()
        self._refresh()

    def look_at(self, cell: Cell | None) -> None:
        """Bring a cell to the middle, and select it."""
        if cell:
            self._view.centre, self.selected = np.add(cell, 0.5), cell

    def save(self) -> None:
        """Write what has changed."""
        self.draft.save()
        self.stack.notify(f"Saved {self.draft.path}")

    def play(self, cell: Cell | None = None) -> None:
        """Save, and play the map in hand. If any map has a problem, turn to that instead."""
        self.draft.save()
        for name in sorted(self.draft.campaign.maps, key=lambda name: name != self.draft.name):
            for problem in self.draft.palette.check(self.draft.campaign, name):
                self.open(name)
                raise EngineError(f"{name}: {problem}")
        self._play(self.draft.path, self.draft.name, cell)

    def leave(self, then: Callable[[], object] | None = None) -> None:
        """Go, after asking what to do with any unsaved work."""
        go = then or self._leave

        def save_first() -> None:
            self.stack.pop()
            with self._editing():
                self.save()
                go()

        if self.draft.unsaved:
            items = [
                Item("Keep editing", self.stack.pop),
                Item("Save and leave", save_first),
                Item("Leave without saving", go),
            ]
            self.stack.push(Menu("Unsaved work", items, self.draft.path.name))
        else:
            go()

    def may_close(self) -> bool:
        with self._editing():
            self.form.finish()
        if self.draft.unsaved and getattr(self.stack.top, "name", "") != "Unsaved work":
            self.leave(self._quit)
        return not self.draft.unsaved

    def update(self, dt: float) -> None:
        for key, way in _PANS.items():
            if self.stack.controls.held(key) and not self.form.typing:
                self._view.centre += np.multiply(way, self._lens.height * dt)

    def type(self, text: str) -> None:
        self.form.type(text)

    def press(self, name: str) -> None:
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
        if self._stroke and not self.stack.controls.held("mouse:left"):  # it was let go in another window
            self._stroke = None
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
        self._refresh()

    def _fit(self) -> None:
        size, room = np.array([self.draft.map.width, self.draft.map.height]), self._room
        self._lens.height = min(max(size / room[2:]) * self._window.h * 1.02, _FURTHEST)
        self._view.centre = size / 2 + np.subtract(self._window.at(), room.at()) * self._lens.height / self._window.h

    def _refresh(self) -> None:
        self.backdrop.set_resource(self.draft.map)
        if self._stroke is None:
            self.problems = self.draft.problems()

    def _point_on_map(self) -> tuple[float, float]:
        x, y = (
            self._view.centre + np.subtract(self.stack.pointer, self._window.at()) * self._lens.height / self._window.h
        )
        return x, y

    def _zoom(self, factor: float) -> None:
        before = self._point_on_map()
        self._lens.height = min(max(self._lens.height * factor, _CLOSEST), _FURTHEST)
        self._view.centre += np.subtract(before, self._point_on_map())

    def _key(self, name: str) -> None:
        draft, held = self.draft, self.stack.controls.held
        keys: dict[str, Callable[[], object]] = {
            "p": lambda: self.play(self.cell),
            "escape": self.leave,
            "pad:b": self.leave,
        }
        if held("lctrl") or held("rctrl"):
            keys = {"s": self.save, "y": draft.redo, "z": draft.redo if held("lshift") else draft.undo}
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
