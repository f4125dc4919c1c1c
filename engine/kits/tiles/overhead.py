"""Pieces of a HUD for a game on a tile map."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from engine.collision import Slider, Walls
from engine.ecs import Color, Lifetime, World
from engine.kits.combat import Health
from engine.kits.tiles.darkness import Darkness
from engine.kits.tiles.journal import Callout, Journal
from engine.kits.tiles.places import above, on_map
from engine.kits.tiles.tilemap import Tileset
from engine.scene import Transform
from engine.ui import Box, Canvas, faded

__all__ = ["boxes", "callouts", "chart", "giving_way", "health_bars", "icon", "journal", "minimap"]

_CHART = np.array([(0, 0, 0, 0), (190, 176, 156, 190), (120, 112, 136, 190), (56, 52, 78, 230)], np.uint8)
_CELL = 4  # canvas units on the minimap
_LARGEST = 22.0  # canvas units for a cell of the chart
_FAINTEST, _NEAR = 0.2, 30.0  # the opacity of what lies over a figure, and the canvas units over which it fades to that
_LINE, _READING = 20, 9.0  # a journal line's height, and the seconds for which it shows


def icon(canvas: Canvas, tileset: Tileset, kind: str, box: Box, pixels: int, tint: Color = "white") -> None:
    """A square of a tile, so many pixels wide, that stands on the tile's feet."""
    (row, column), (w, h) = divmod(tileset.gid(kind) - tileset.first, tileset.columns), tileset.size
    middle, foot = (column + 0.5) * w, (row + 1) * h - tileset.offset[1] // 2
    sheet = tileset.columns * w, -(-tileset.count // tileset.columns) * h
    crop = np.divide([(middle - pixels / 2, foot - pixels), (middle + pixels / 2, foot)], sheet).ravel()
    canvas.image(tileset.image, box, tint, crop=crop, pixelated=True)


def _clearance(box: Box, clear: Iterable[Box]) -> float:
    """From 0, where the box touches one of the others, to 1, where none is near."""
    (left, top, width, height), least = box, _NEAR
    for x, y, w, h in clear:
        if -least - w < x - left < width + least and -least - h < y - top < height + least:
            least = max(x - left - width, left - x - w, y - top - height, top - y - h)
    return max(least / _NEAR, 0.0)


@contextmanager
def giving_way(canvas: Canvas, box: Box, clear: Iterable[Box]) -> Iterator[None]:
    """What is drawn inside the block turns faint as `box` comes near any of the boxes that must be kept `clear`."""
    share, before = _clearance(box, clear), canvas.opacity
    canvas.opacity *= _FAINTEST + (1 - _FAINTEST) * round(share * 4) / 4  # in steps, so that `cached` still helps
    try:
        yield
    finally:
        canvas.opacity = before


def journal(canvas: Canvas, world: World, box: Box, clear: Sequence[Box] = ()) -> None:
    """As many of the `Journal`'s latest lines as fit, with the newest at the bottom. Each gives way to `clear`."""

    def draw(row: Box, text: str, color: str, opacity: float) -> None:
        canvas.rect(row, faded(canvas.theme.panel, opacity * 0.85))
        canvas.text(text, row.at("left", 7), 15, faded(color, opacity), shadow=False, width=box.w - 14)

    def draw_all() -> None:
        for n, (text, color, opacity) in enumerate(shown):
            row = box.place("bottom left", min(canvas.measure(text, 15) + 14, box.w), _LINE, dy=-n * _LINE)
            with giving_way(canvas, row, clear):
                canvas.cached((row, text, color, opacity), partial(draw, row, text, color, opacity))

    lines = (world.find_resource(Journal) or Journal()).lines[::-1][: int(box.h // _LINE)]
    oldest = world.time - _READING
    shown = [(text, color, min(time - oldest, 1.0)) for time, text, color in lines if time > oldest]
    if _clearance(box, clear) < 1:
        draw_all()
    elif shown:
        canvas.cached((box, *shown), draw_all)


def callouts(canvas: Canvas, world: World) -> None:
    """Each `Callout`. One that would cover a newer one is lifted clear of it."""
    if not len(rows := world.rows(Callout, Transform, Lifetime)):
        return
    drawn: list[tuple[float, float, float]] = []  # the y, x and width of each
    points, lives = canvas.project(world.columns(Transform).position[rows])[0], world.columns(Lifetime).seconds[rows]
    for life, entity, (x, y) in sorted(zip(lives.tolist(), world.ids[rows].tolist(), points.tolist()), reverse=True):
        callout = world.get(entity, Callout)
        width = canvas.measure(text := callout.text, 22, "black")
        for other_y, other_x, other_width in sorted(drawn, reverse=True):
            if abs(other_x - x) < (other_width + width) / 2 and abs(other_y - y) < _LINE:
                y = other_y - _LINE
        drawn.append((y, x, width))
        canvas.text(text, (x, y), 22, faded(callout.color, min(life / 0.3, 1)), "center", face="black")


def health_bars(canvas: Canvas, world: World, without: type) -> None:
    """A bar under each wounded slider that lacks a component."""
    rows, health = world.rows(Health, Slider, Transform, without=without), world.columns(Health)
    if len(rows := rows[health.hull[rows] < health.max_hull[rows]]):
        starts = canvas.project(world.columns(Transform).position[rows] + (0, 0, 0.4))[0] - (20, 0)
        canvas.lines(starts, starts + (40, 0), faded(canvas.theme.panel, 2), 7)
        canvas.lines(
            starts, starts + np.outer(health.hull[rows] / health.max_hull[rows], (40, 0)), canvas.theme.danger, 4
        )


def _explored_cells(world: World, window: Any = ...) -> Image.Image:
    """A pixel for each cell: clear, floor, what stops only feet, or wall."""
    darkness = world.resource(Darkness)
    kinds = 1 + world.resource(Walls).solid[window] + darkness.opaque[window]
    return Image.fromarray(_CHART.take((darkness.explored[window] > 0) * kinds, axis=0))


def chart(canvas: Canvas, world: World, box: Box) -> Callable[[Any], tuple[float, float]]:
    """All the explored cells, fitted into a box. Returns a function from an (x, y) to its point on the canvas."""
    cells = _explored_cells(world)
    left, top, right, bottom = bounds = cells.getbbox() or (0, 0, 1, 1)
    scale = min(box.w / (right - left), box.h / (bottom - top), _LARGEST)
    drawn = box.place("center", (right - left) * scale, (bottom - top) * scale)
    canvas.image(cells.crop(bounds), drawn, pixelated=True)
    return lambda at: (drawn.x + (at[0] - left) * scale, drawn.y + (at[1] - top) * scale)


def minimap(canvas: Canvas, world: World, box: Box, centre: Any, marks: Iterable[tuple[Any, Color]]) -> None:
    """The explored cells round an (x, y), with dots for those among them of some places in each colour."""
    explored = world.resource(Darkness).explored
    w = int(box.w) // _CELL
    h = int(box.h) // _CELL
    left, top = math.floor(centre[0]) - w // 2, math.floor(centre[1]) - h // 2
    x0, y0 = max(left, 0), max(top, 0)
    x1, y1 = min(left + w, explored.shape[1]), min(top + h, explored.shape[0])
    if x0 >= x1 or y0 >= y1:
        return
    drawn = Box(box.x + (x0 - left) * _CELL, box.y + (y0 - top) * _CELL, (x1 - x0) * _CELL, (y1 - y0) * _CELL)
    canvas.image(_explored_cells(world, np.s_[y0:y1, x0:x1]), drawn, pixelated=True)
    for spots, color in marks:
        for x, y in np.asarray(spots).reshape(-1, 2).tolist():
            if x0 < x < x1 and y0 < y < y1 and explored[int(y), int(x)] > 0:
                canvas.circle((box.x + (x - left) * _CELL, box.y + (y - top) * _CELL), 3.5, color)


def boxes(canvas: Canvas, world: World) -> None:
    """For F3: the solid cells in the middle of the view, and each slider's least corner and last blocked axis."""
    if not (canvas.views and (walls := world.find_resource(Walls))):
        return
    cells = np.argwhere(walls.solid)[:, ::-1]
    rings = cells[np.abs(cells + 0.5 - canvas.views[0].eye[::2]).max(axis=1) < 5, None] + [
        (0, 0),
        (1, 0),
        (1, 1),
        (0, 1),
    ]
    corners = canvas.project(np.insert(rings, 1, 0, axis=2))[0]
    canvas.lines(corners, np.roll(corners, 1, axis=1), faded(canvas.theme.danger, 0.6), 1)
    for entity, slider in world.each(Slider):
        x, y = on_map(world, entity) - slider.size / 2
        if canvas.window.contains(point := canvas.project(above(on_map(world, entity), -0.7))[0]):
            canvas.text(f"{x:.4f}, {y:.4f} {' xy'[slider.last_blocked]}", point, 13, canvas.theme.good, "center")
