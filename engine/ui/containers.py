"""Widgets that lay out others: columns, rows, grids, tabs, a part that scrolls, and the panel that holds them all."""

import math
from collections.abc import Iterator, Mapping
from functools import partial

from engine.errors import EngineError
from engine.ui.canvas import Canvas
from engine.ui.controls import Button, Widget, Words
from engine.ui.layout import Box
from engine.ui.widgets import panel

_GAP, _PADDING, _TITLE = 8.0, 12.0, 18.0
_RAIL = 12.0  # the room that a scroll bar takes
_LINE = 22.0  # by which it scrolls


class Column(Widget):
    """Widgets one under another. `children` may be changed at any time."""

    focusable = False

    def __init__(self, *children: Widget) -> None:
        self.children = list(children)

    @property
    def _shown(self) -> list[Widget]:
        return [child for child in self.children if child.visible]

    def leaves(self) -> Iterator[Widget]:
        for child in self._shown:
            yield from child.leaves()

    def height(self, canvas: Canvas, width: float) -> float:
        return max(sum(child.height(canvas, width) + _GAP for child in self._shown) - _GAP, 0.0)

    def place(self, canvas: Canvas, box: Box) -> None:
        self.box, top = box, box.y
        for child in self._shown:
            self._put(canvas, child, box._replace(y=top, h=child.height(canvas, box.w)))
            top += child.box.h + _GAP

    def _put(self, canvas: Canvas, child: Widget, box: Box) -> None:
        child.within = self
        child.place(canvas, box)

    def draw_all(self, canvas: Canvas, focus: Widget | None, hovered: Widget | None) -> None:
        for child in self._shown:
            if child.shown_box.h > 0:
                child.draw_all(canvas, focus, hovered)


class Row(Column):
    """Widgets side by side, each as wide as the others."""

    def height(self, canvas: Canvas, width: float) -> float:
        boxes = Box(0, 0, width, 0).columns(len(self._shown), _GAP)
        return max((child.height(canvas, box.w) for child, box in zip(self._shown, boxes)), default=0.0)

    def place(self, canvas: Canvas, box: Box) -> None:
        self.box = box
        for child, own in zip(self._shown, box.columns(len(self._shown), _GAP)):
            self._put(canvas, child, own._replace(h=child.height(canvas, own.w)))


class Grid(Column):
    """Widgets in rows of so many `columns`. Each row is as tall as the tallest in it."""

    def __init__(self, *children: Widget, columns: int) -> None:
        if columns < 1:
            raise EngineError(f"a grid has at least one column, not {columns}")
        super().__init__(*children)
        self.columns = columns

    def _cells(self, canvas: Canvas, box: Box) -> Iterator[tuple[Widget, Box]]:
        shown, top, columns = self._shown, box.y, box.columns(self.columns, _GAP)
        for start in range(0, len(shown), self.columns):
            row = shown[start : start + self.columns]
            tallest = max(child.height(canvas, columns[0].w) for child in row)
            yield from ((child, cell._replace(y=top, h=tallest)) for child, cell in zip(row, columns))
            top += tallest + _GAP

    def height(self, canvas: Canvas, width: float) -> float:
        return max((cell.y + cell.h for _, cell in self._cells(canvas, Box(0, 0, width, 0))), default=0.0)

    def place(self, canvas: Canvas, box: Box) -> None:
        self.box = box
        for child, cell in self._cells(canvas, box):
            self._put(canvas, child, cell)


class Tabs(Column):
    """A row of labels, over the page of the one that is `chosen`."""

    def __init__(self, pages: Mapping[str, Widget]) -> None:
        if not pages:
            raise EngineError("Tabs needs at least one page")
        self.pages = dict(pages)
        self.chosen = next(iter(pages))
        self._labels = Row(*(Button(label, partial(setattr, self, "chosen", label)) for label in pages))
        super().__init__(self._labels)

    @property
    def _shown(self) -> list[Widget]:
        return [self._labels, self.pages[self.chosen]]

    def draw_all(self, canvas: Canvas, focus: Widget | None, hovered: Widget | None) -> None:
        super().draw_all(canvas, focus, hovered)
        chosen = self._labels.children[list(self.pages).index(self.chosen)].box
        canvas.rect(chosen.place("bottom", chosen.w - 12, 3), canvas.theme.accent, radius=1.5)


class Scroll(Column):
    """A column that is at most `height` tall. It scrolls by the wheel, by its bar, and to wherever the focus goes."""

    def __init__(self, *children: Widget, height: float) -> None:
        super().__init__(*children)
        self.tallest = height
        self.offset = 0.0  # how far down it is scrolled
        self._view = self.box
        self._overflow = 0.0

    @property
    def shown_box(self) -> Box:
        return self._view if self.within is None else self._view.overlap(self.within.shown_box)

    @property
    def rail(self) -> Box:
        """Where its bar moves. It has no size while everything fits."""
        return self._view.place("right", _RAIL if self._overflow else 0.0, self._view.h)

    def height(self, canvas: Canvas, width: float) -> float:
        return min(super().height(canvas, width), self.tallest)

    def place(self, canvas: Canvas, box: Box) -> None:
        is_too_tall = Column.height(self, canvas, box.w) > box.h + 0.5
        width = box.w - _RAIL if is_too_tall else box.w
        self._overflow = max(Column.height(self, canvas, width) - box.h, 0.0) if is_too_tall else 0.0
        self.scroll(0)
        super().place(canvas, Box(box.x, box.y - self.offset, width, box.h + self._overflow))
        self.box = self._view = box

    def scroll(self, lines: int) -> bool:
        self.offset = min(max(self.offset + lines * _LINE, 0.0), self._overflow)
        return self._overflow > 0

    def drag(self, point: tuple[float, float]) -> None:
        share = (point[1] - self._view.y) / max(self._view.h, 1)
        self.offset = share * (self._view.h + self._overflow) - self._view.h / 2
        self.scroll(0)

    def reveal(self, box: Box) -> None:
        shift = min(max(box.y + box.h - self._view.y - self._view.h, 0.0), box.y - self._view.y)
        self.offset += shift
        super().reveal(box._replace(y=box.y - shift))

    def draw_all(self, canvas: Canvas, focus: Widget | None, hovered: Widget | None) -> None:
        if not self._overflow:
            super().draw_all(canvas, focus, hovered)
            return
        with canvas.clipped(self._view):
            super().draw_all(canvas, focus, hovered)
        rail, whole = self.rail.place("right", 5, self._view.h), self._view.h + self._overflow
        thumb = rail._replace(y=rail.y + rail.h * self.offset / whole, h=rail.h * rail.h / whole)
        canvas.rect(thumb, canvas.theme.dim, radius=2.5)


class Panel(Scroll):
    """A column on a plate, at an anchor of the window. It is as tall as it needs to be, or else it scrolls."""

    keeps_focus = False  # whether one of its widgets has the focus for as long as it shows

    def __init__(self, *children: Widget, title: Words = "", anchor: str = "center", width: float = 340) -> None:
        super().__init__(*children, height=math.inf)
        self.label = title
        self.anchor = anchor
        self.width = width

    def refresh(self) -> None:
        """Called before each use of it, even while it is not `visible`. Override it to follow the world."""

    def lay_out(self, canvas: Canvas) -> None:
        """Work out where it and its widgets are."""
        head, width = _TITLE if self.name else 0.0, self.width - 2 * _PADDING
        height = min(self.height(canvas, width), canvas.area.h - head - 2 * _PADDING)
        plate = canvas.area.place(self.anchor, self.width, height + head + 2 * _PADDING)
        self.place(canvas, Box(plate.x + _PADDING, plate.y + _PADDING + head, width, height))
        self.box = plate

    def draw_all(self, canvas: Canvas, focus: Widget | None, hovered: Widget | None) -> None:
        panel(canvas, self.box, self.name)
        super().draw_all(canvas, focus, hovered)
