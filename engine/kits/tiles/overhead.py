"""Pieces of a HUD for a game on a tile map."""

from collections.abc import Iterable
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

__all__ = ["boxes", "callouts", "health_bars", "icon", "journal", "minimap"]

_CHART = np.array([(0, 0, 0, 0), (190, 176, 156, 190), (120, 112, 136, 190), (56, 52, 78, 230)], np.uint8)
_CELL = 4  # canvas units on the minimap
_LINE, _READING = 20, 9.0  # a journal line's height, and the seconds for which it shows


def icon(canvas: Canvas, tileset: Tileset, kind: str, box: Box, pixels: int, tint: Color = "white") -> None:
    """A square of a tile, so many pixels wide, that stands on the tile's feet."""
    (row, column), (w, h) = divmod(tileset.gid(kind) - tileset.first, tileset.columns), tileset.size
    middle, foot = (column + 0.5) * w, (row + 1) * h - tileset.offset[1] // 2
    sheet = tileset.columns * w, -(-tileset.count // tileset.columns) * h
    crop = np.divide([(middle - pixels / 2, foot - pixels), (middle + pixels / 2, foot)], sheet).ravel()
    canvas.image(tileset.image, box, tint, crop=crop, pixelated=True)


def journal(canvas: Canvas, world: World, box: Box) -> None:
    """As many of the `Journal`'s latest lines as fit, with the newest at the bottom."""

    def draw(row: Box, text: str, color: str, opacity: float) -> None:
        canvas.rect(
            row._replace(w=min(canvas.measure(text, 15) + 14, row.w)), faded(canvas.theme.panel, opacity * 0.85)
        )
        canvas.text(text, row.at("left", 7), 15, faded(color, opacity), shadow=False, width=row.w - 14)

    lines = (world.find_resource(Journal) or Journal()).lines[::-1][: int(box.h // _LINE)]
    for n, (time, text, color) in enumerate(lines):
        if (opacity := min(_READING - world.time + time, 1.0)) > 0:
            line = box.place("bottom", box.w, _LINE, dy=-n * _LINE), text, color, opacity
            canvas.cached(line, partial(draw, *line))


def callouts(canvas: Canvas, world: World) -> None:
    """Each `Callout`. One that would cover a newer one is lifted clear of it."""
    drawn: list[Box] = []
    for _, (callout, pose, life) in sorted(world.query(Callout, Transform, Lifetime), key=lambda e: -e[1][2].seconds):
        x, y = canvas.project(pose.position)[0]
        box = Box(x, y, 0, 0).place("center", canvas.measure(callout.text, 22, "black"), 20)
        for other in sorted(drawn, key=lambda other: -other.y):
            if other.x - box.w < box.x < other.x + other.w and abs(other.y - box.y) < box.h:
                box = box._replace(y=other.y - box.h)
        drawn.append(box)
        canvas.text(
            callout.text, box.at(), 22, faded(callout.color, min(life.seconds / 0.3, 1)), "center", face="black"
        )


def health_bars(canvas: Canvas, world: World, without: type) -> None:
    """A bar under each wounded slider that lacks a component."""
    rows, health = world.rows(Health, Slider, Transform, without=without), world.columns(Health)
    if len(rows := rows[health.hull[rows] < health.max_hull[rows]]):
        starts = canvas.project(world.columns(Transform).position[rows] + (0, 0, 0.4))[0] - (20, 0)
        canvas.lines(starts, starts + (40, 0), faded(canvas.theme.panel, 2), 7)
        canvas.lines(
            starts, starts + np.outer(health.hull[rows] / health.max_hull[rows], (40, 0)), canvas.theme.danger, 4
        )


def minimap(canvas: Canvas, world: World, box: Box, centre: Any, marks: Iterable[tuple[Any, Color]]) -> None:
    """The explored cells round an (x, y), with dots for those among them of some places in each colour."""
    darkness, size = world.resource(Darkness), np.array([box.w, box.h], int) // _CELL
    known, corner = darkness.explored > 0, np.floor(centre).astype(int) - size // 2
    chart = Image.fromarray(_CHART[known * (1 + world.resource(Walls).solid + darkness.opaque)])
    canvas.image(chart.crop((*corner, *corner + size)), Box(box.x, box.y, *size * _CELL), pixelated=True)
    for spots, color in marks:
        spots = np.reshape(spots, (-1, 2))
        spots = spots[((spots > corner) & (spots < corner + size)).all(axis=1)]
        for point in ((spots[known[tuple(spots.astype(int).T[::-1])]] - corner) * _CELL + box[:2]).tolist():
            canvas.circle(point, 3.5, color)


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
