"""The colours, signs and small pictures that flight and the tactical view share."""

# portable: ignore file, since this is only drawn

import numpy as np

from engine import Array, World
from engine.ecs import code, rgba
from engine.ui import Canvas, faded
from games.squad.data import Data
from games.squad.fleet import ALLIES, ENEMIES, Squad, battle_time
from games.squad.missions import WARNING, Mission, incoming

COLORS = {ALLIES: "#6fd8ff", ENEMIES: "#ff6a4d"}
PAINTS = np.array([rgba(color) for color in COLORS.values()])
EDGE = "#000000b0"  # under a line, so that it shows against a bright sky too


def draw_signs(canvas: Canvas, world: World, data: Data, rows: Array, points: Array, size: float) -> None:
    """The outline of each squad's kind. That of one which is spent, or has no leader, is faint."""
    squad = world.columns(Squad)
    paints = PAINTS[squad.side[rows]]
    paints[squad.is_spent[rows] | ~world.alive(squad.leader[rows]), 3] = 0.45
    for name, kind in data.kinds.items():
        these = squad.kind[rows] == code(name)
        if not these.any():
            continue
        corners = np.array(kind.sign) * size
        starts = points[these, None] + corners
        ends = points[these, None] + np.roll(corners, 1, axis=0)
        if size > 4:
            canvas.lines(starts, ends, EDGE, size / 5 + 2.5)
        canvas.lines(starts, ends, paints[these].repeat(len(corners), axis=0), size / 5)


def draw_arrivals(canvas: Canvas, world: World, data: Data) -> None:
    """A ring that closes on each place where an enemy squad is about to arrive, kept within the window."""
    if not (mission := world.find_resource(Mission)):
        return
    room = canvas.window.inset(60, 110)
    for planned in incoming(world, data.missions[mission.name]):
        point, depth = canvas.project(planned.at)
        offset = point - room.at()
        beyond = max(abs(offset[0]) / room.w, abs(offset[1]) / room.h, 1e-9) * 2
        point = room.at() + offset / (max(beyond, 1.0) if depth > 0 else beyond)
        left = (planned.after - battle_time(world)) / WARNING
        canvas.circle(point, 20 + 14 * (canvas.time % 1), faded(COLORS[ENEMIES], 1 - canvas.time % 1), outline=1.5)
        canvas.arc(point, 20, 0, 2 * np.pi * left, COLORS[ENEMIES], 3)
        canvas.path(np.array(data.kinds[planned.kind].sign) * 8 + point, COLORS[ENEMIES], 1.6, closed=True)
