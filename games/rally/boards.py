"""The boards in the top corners of a race: the place and the order on the left, and the clocks on the right.

Each is as wide as its words, so they hold at any size of text.
"""

import math
from functools import partial
from typing import NamedTuple

from engine import World
from engine.kits.racing import Ghost, Race, Racer
from engine.ui import Box, Canvas, widgets
from games.rally.data import Stage
from games.rally.livery import CREAM, INK, RED, slanted, stripes
from games.rally.medals import earned, next_medal
from games.rally.rules import Livery, ordinal, standings

BEAT = 3  # ticks for which figures stand, since laying them out costs more than the rest of a frame's preparation
_HEAD, _ROW = 54.0, 25.0  # the heights of a board's first line and of each other
_METALS = {"Gold": "#ffd23c", "Silver": "#d4dae4", "Bronze": "#d98a4e"}


class _Gaps(NamedTuple):
    """Where the figures go that change all the time."""

    clock: Box
    lap: Box
    order: list[Box]


def draw_boards(canvas: Canvas, area: Box, world: World, car: int, stage: Stage) -> None:
    racer = world.get(car, Racer)
    places = [other.place for _, other in world.each(Racer)]

    def boards() -> _Gaps:
        """All that changes only at a checkpoint or a pass."""
        _place(canvas, area, world, racer, has_laps=stage.road.loop)
        clock, lap = _clocks(canvas, area, world, racer, stage)
        return _Gaps(clock, lap, _order(canvas, area, world, car))

    gaps = canvas.cached((world, area, len(racer.splits), *places), boards)
    canvas.cached((area, world.tick // BEAT), partial(_figures, canvas, gaps, world, racer, stage))


def _caption_width(canvas: Canvas, words: str) -> float:
    return canvas.measure(canvas.translated(words).upper(), 13, spacing=0.1)


def _place(canvas: Canvas, area: Box, world: World, racer: Racer, *, has_laps: bool) -> None:
    left, laps = area.x + 6, world.resource(Race).laps
    if len(world.rows(Racer)) > 1:
        slanted(canvas, plate := Box(left, area.y, 104, _HEAD), CREAM)
        face = canvas.theme.heading_face
        canvas.text(ordinal(racer.place), plate.at(), 34, INK, "center", face=face, shadow=False, width=plate.w - 12)
        left += plate.w
    counts = {"Check": f"{racer.checkpoints if racer.finished else racer.checkpoint}/{racer.checkpoints}"}
    if has_laps:
        counts["Lap"] = f"{min(len(racer.lap_starts), laps)}/{laps}"
    for label, count in counts.items():
        plate = Box(left, area.y, max(_caption_width(canvas, label), 40) + 24, _HEAD)
        slanted(canvas, plate, canvas.theme.panel)
        widgets.caption(canvas, label, plate.at("top", 2, 15), "center")
        canvas.text(count, plate.at("bottom", -2, -17), 22, None, "center", face="italic")
        left += plate.w + 2


def _order(canvas: Canvas, area: Box, world: World, me: int) -> list[Box]:
    order = standings(world)
    if len(order) == 1:
        return []
    width = max(canvas.measure(racer.name, 16) for _, racer, _ in order) + canvas.measure("+888.8", 16) + 34
    rows = Box(area.x + 2, area.y + _HEAD + 4, width, _ROW * len(order) - 2).rows(len(order), gap=2)
    for row, (car, racer, _) in zip(rows, order):
        slanted(canvas, row, RED if car == me else canvas.theme.panel)
        slanted(canvas, row._replace(w=7), world.get(car, Livery).color.tolist())
        canvas.text(racer.name, row.at("left", 16), 16, shadow=False)
    return rows


def _clocks(canvas: Canvas, area: Box, world: World, racer: Racer, stage: Stage) -> tuple[Box, Box]:
    """Returns the plates for the race's time, and for the lap's or the distance that is left."""
    ghosts = [ghost.best.seconds for _, ghost in world.each(Ghost) if ghost.best]
    best = min(racer.lap_times + ghosts, default=math.inf)
    lines = {"Lap" if stage.road.loop else "To go": ""}
    if best < math.inf:
        lines["Best"] = widgets.clock(best)
    if world.first(Ghost):
        medal = next_medal(stage.medals, best) or stage.medals[0]
        lines[medal.name] = "Won" if medal == earned(stage.medals, best) else widgets.clock(medal.seconds)

    width = max(max(_caption_width(canvas, label) for label in lines) + canvas.measure("88:88.88", 17) + 34, 200)
    head = area.place("top right", width, _HEAD, dx=-6)
    slanted(canvas, head, canvas.theme.panel)
    stripes(canvas, head._replace(x=head.x - 15, w=15))
    rows = Box(head.x - 8, head.y + _HEAD + 4, width, _ROW * len(lines) - 2).rows(len(lines), gap=2)
    for row, (label, value) in zip(rows, lines.items()):
        slanted(canvas, row, canvas.theme.panel)
        widgets.caption(canvas, label, row.at("left", 12), color=_METALS.get(label))
        canvas.text(value, row.at("right", -12), 17, None, "right", shadow=False)
    return head, rows[0]


def _figures(canvas: Canvas, gaps: _Gaps, world: World, racer: Racer, stage: Stage) -> None:
    time = world.resource(Race).clock(world)
    now = racer.splits[-1] if racer.finished else max(time, 0.0)
    canvas.text(widgets.clock(now), gaps.clock.at(), 36, None, "center", face="italic", shadow=False)
    if stage.road.loop:
        second = widgets.clock(racer.lap_times[-1] if racer.finished else max(now - racer.lap_starts[-1], 0.0))
    else:
        second = f"{0.0 if racer.finished else (stage.road.lap - racer.progress) / 1000:.1f} km"
    canvas.text(second, gaps.lap.at("right", -12), 17, None, "right", shadow=False)
    if time > 0:
        for row, (_, _, gap) in zip(gaps.order[1:], standings(world)[1:]):
            canvas.text(f"+{gap:.1f}", row.at("right", -10), 16, None, "right", face="regular", shadow=False)
