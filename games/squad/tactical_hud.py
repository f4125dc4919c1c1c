"""What the tactical view draws: a grid, a sign for each squad, their tasks, and the cursor."""

# portable: ignore file, since this is only drawn

from collections import Counter

import numpy as np

from engine import Array, Camera, Transform, World, math3d
from engine.ecs import NOBODY, code, name_of, rgba, row_of
from engine.kits.combat import Formation, Health, Team
from engine.scene import OrbitCamera
from engine.ui import Box, Canvas, faded, widgets
from games.squad.data import Data
from games.squad.fleet import ALLIES, ENEMIES, Command, Fighter, Squad
from games.squad.mission_data import SQUAD_SIZE
from games.squad.tactical import CROWD, Chart, selection, side_of, signs, task_at
from games.squad.vessels import Vessel

COLORS = {ALLIES: "#5fd0ff", ENEMIES: "#ff6a4d"}
PAINTS = np.array([rgba(color) for color in COLORS.values()])
_TASKS = {"move": "#7dffa8", "hold": "#7dffa8", "attack": "#ffc857", "guard": "#c9a8ff"}
_STALKED = 100  # with more squads than this, none stands on a stalk
_LABELLED = 8  # with more enemy squads than this, their orders show only under the cursor
_MOST_DOTS = 3000
_CROSS = np.array([[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]]) * 0.3


def draw_field(canvas: Canvas, world: World, data: Data, command: Command) -> None:
    canvas.rect(canvas.window, "#030614a8")
    level = _grid(canvas, world.get(command.camera, OrbitCamera))
    ships = world.rows(Fighter)
    ships = ships[:: len(ships) // _MOST_DOTS + 1]
    points, depth = canvas.project(world.columns(Transform).position[ships])
    canvas.dots(points[depth > 0], 1.3, PAINTS[world.columns(Team).side[ships[depth > 0]]] * (1, 1, 1, 0.75))
    squad, rows = world.columns(Squad), world.rows(Squad)
    rows = rows[squad.strength[rows] > 0]
    if len(rows) <= _STALKED:
        feet = squad.centre[rows] * (1, 0, 1) + (0, level, 0)
        canvas.segments(np.stack([squad.centre[rows], feet], axis=1), "#b4bdd448", 1)
    ids, points = signs(world, command.camera)
    points, squads = _on_canvas(canvas, world, command, points), world.has(ids, Squad)
    seen = (np.abs(points - canvas.window.at()) < (canvas.window.w / 2, canvas.window.h / 2)).all(axis=1)
    size = 11 if len(ids) <= CROWD else 7 if len(ids) <= 500 else 4
    _tasks(canvas, world, command, ids, points)
    _vessels(canvas, world, ids[seen & ~squads], points[seen & ~squads])
    _signs(canvas, world, data, command, row_of(ids[seen & squads]), points[seen & squads], size)
    for point in points[ids == world.get(command.camera, Chart).hover]:
        canvas.circle(point, 2 * size, outline=1.5)
    speed = world.get(command.camera, Chart).speed
    if speed != 1:
        canvas.rect(canvas.window.inset(5), faded(canvas.theme.accent, 0.35 if speed else 0.9), radius=8, outline=2)


def _grid(canvas: Canvas, orbit: OrbitCamera) -> float:
    """Squares on the level that the camera looks at, which it returns."""
    step = 250 * 2 ** np.round(np.log2(orbit.distance / 2000))
    middle, marks = np.round(orbit.centre / step) * step, np.arange(-14, 15) * step
    ends = np.zeros((len(marks), 2, 3))
    ends[..., 0], ends[..., 2] = marks[:, None], marks[[0, -1]]
    middle[1] = orbit.centre[1]
    canvas.segments(np.concatenate([ends, ends[..., ::-1]]) + middle, "#6f8cff26", 1)
    return float(middle[1])


def _on_canvas(canvas: Canvas, world: World, command: Command, points: Array) -> Array:
    """From the cursor's units. It goes by the camera, since the player may have widened the view."""
    camera, pose = world.get(command.camera, Camera), world.get(command.camera, Transform)
    eye, way = camera.ray(pose, (0, 1))
    top, middle = canvas.project(np.array([eye + way * 5000, eye + math3d.forward(pose.rotation) * 5000]))[0]
    return canvas.window.at() + points * (1, -1) * np.hypot(*(top - middle))


def _tasks(canvas: Canvas, world: World, command: Command, ids: Array, points: Array) -> None:
    """A line from each of the player's squads to its mark or its point."""
    squad = world.columns(Squad)
    rows = row_of(ids)
    order = np.argsort(ids)
    own = world.has(ids, Squad) & (squad.side[rows] == command.side) & (np.abs(points) < 1e5).all(axis=1)
    for task, color in _TASKS.items():
        if (these := own & (squad.task[rows] == code(task))).any():
            marks, (goals, depth) = squad.mark[rows[these]], canvas.project(squad.point[rows[these]])
            marked = order[np.searchsorted(ids[order], marks).clip(0, len(ids) - 1)]
            goals = np.where((marks == NOBODY)[:, None], goals, points[marked])
            shown = np.where(marks == NOBODY, depth > 0, ids[marked] == marks) & (np.abs(goals) < 1e5).all(axis=1)
            canvas.lines(points[these][shown], goals[shown], faded(color, 0.7), 1.5)
            canvas.dots(goals[shown], 3.5, color)


def _vessels(canvas: Canvas, world: World, ids: Array, points: Array) -> None:
    for entity, (x, y) in zip(ids.tolist(), points):
        vessel = world.get(entity, Vessel)
        health = world.get(entity, Health)
        side = world.get(entity, Team).side
        color, half = COLORS[side], 10 + vessel.bulk / 6
        canvas.rect(Box(x - half, y - 7, 2 * half, 14), color, radius=7 if side == ALLIES else 0, outline=2)
        canvas.rect(Box(x - half + 5, y - 2, (2 * half - 10) * health.hull / health.max_hull, 4), color)
        canvas.text(vessel.name, (x, y + 12), 13, color, "top")


def _signs(canvas: Canvas, world: World, data: Data, command: Command, rows: Array, points: Array, size: float) -> None:
    """The outline tells the kind. A friend's has a dot in it, and an enemy's a cross."""
    squad = world.columns(Squad)
    own = squad.side[rows] == command.side
    paints = PAINTS[squad.side[rows]]
    paints[~world.alive(squad.leader[rows]), 3] = 0.5
    canvas.dots(points[own & squad.selected[rows]], size * 1.6, "#ffffff48")
    for name, kind in data.kinds.items():
        these, corners = squad.kind[rows] == code(name), np.array(kind.sign) * size
        starts, ends = points[these, None] + corners, points[these, None] + np.roll(corners, 1, axis=0)
        if size > 4:
            canvas.lines(starts, ends, "#000000b0", 4.5)
        canvas.lines(starts, ends, paints[these].repeat(len(corners), axis=0), size / 5)
    canvas.dots(points[own], size / 4.5, paints[own])
    crosses = points[~own, None, None] + _CROSS * size
    canvas.lines(crosses[:, :, 0], crosses[:, :, 1], paints[~own].repeat(2, axis=0), 1.5)
    if size > 4:
        left = points + (-size, size * 1.7)
        canvas.lines(left, left + squad.strength[rows, None] / SQUAD_SIZE * (2 * size, 0), paints, 2.5)
    if np.count_nonzero(~own) <= _LABELLED:
        for order, (x, y) in zip(squad.order[rows[~own]].tolist(), points[~own]):
            canvas.text(data.orders[name_of(order)].label, (x, y + size * 1.7 + 6), 13, COLORS[1 - command.side], "top")
    for x, y in points[rows == row_of(command.squad)]:
        canvas.text("You", (x, y - size - 8), 14, canvas.theme.accent, "bottom")


def draw_cursor(canvas: Canvas, world: World, command: Command) -> None:
    chart = world.get(command.camera, Chart)
    (x, y), (left, top) = _on_canvas(canvas, world, command, np.array([chart.cursor, chart.anchor]))
    if chart.dragging == "select":
        box = Box(min(x, left), min(y, top), abs(x - left), abs(y - top))
        canvas.rect(box, "#ffffff18")
        canvas.rect(box, "#ffffffc0", outline=1)
    elif chart.dragging == "send":
        canvas.segments([[chart.foot, chart.goal]], _TASKS["move"], 2)
        canvas.dots(canvas.project(np.array([chart.foot, chart.goal]))[0], (3, 6), _TASKS["move"])
    color = COLORS[side_of(world, chart.hover)] if world.alive(chart.hover) else canvas.theme.text
    ticks = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
    canvas.lines(ticks * 4 + (x, y), ticks * 11 + (x, y), color, 2)
    if len(chosen := selection(world, command.side)) and chart.dragging != "select":  # what sending would do
        task = "move" if chart.dragging else task_at(world, command, chosen)
        words = "Drag for height" if chart.dragging else task.title()
        canvas.text(words, (x + 16, y - 14), 14, _TASKS[task])


def draw_details(canvas: Canvas, world: World, command: Command, data: Data) -> None:
    """What is selected, what is under the cursor, and what counters what."""
    theme = canvas.theme
    chosen = row_of(selection(world, command.side))
    hover = world.get(command.camera, Chart).hover
    box = widgets.panel(canvas, canvas.area.place("top right", 200, 62 + 40 * len(data.kinds)), "Selected")
    counts = Counter(map(name_of, world.columns(Squad).kind[chosen].tolist()))
    for n, (name, kind) in enumerate(data.kinds.items()):
        y = box.y + 14 + 40 * n
        color = COLORS[command.side] if counts[name] else theme.dim
        canvas.path(np.array(kind.sign) * 9 + (box.x + 10, y + 6), color, 1.8, closed=True)
        canvas.text(kind.label, (box.x + 30, y), 15, color)
        canvas.text(str(counts[name] or ""), (box.x + box.w, y), 15, color, "right")
        prey = data.kinds[kind.counters].label.lower() + (", carriers" if kind.siege > 1 else "")
        canvas.text(f"beat {prey}", (box.x + 30, y + 16), 13, theme.dim, face="regular", width=box.w - 30)
    whom = "Orders go to these" if len(chosen) else "Orders go to all"
    canvas.text(whom, box.at("bottom left"), 13, theme.dim, "bottom left", face="regular")
    if not world.alive(hover):
        return
    if world.has(hover, Vessel):
        vessel, health = world.get(hover, Vessel), world.get(hover, Health)
        lines = [vessel.name, f"Hull {health.hull / health.max_hull:.0%}"]
    else:
        squad, shape = world.get(hover, Squad), data.formations[world.get(hover, Formation).shape]
        lines = [
            f"{data.kinds[squad.kind].label}, {squad.strength}",
            f"{shape.label}  ·  {data.orders[squad.order].label}",
        ]
        lines.append({"": "", "move": "Moving", "hold": "Holding"}.get(squad.task, f"{squad.task.title()}ing"))
        if not world.alive(squad.leader):
            lines[-1] = "No leader"
    box = widgets.panel(canvas, canvas.area.place("top right", 200, 80, dy=70 + 40 * len(data.kinds)))
    for n, line in enumerate(lines):
        color = theme.text if n else COLORS[side_of(world, hover)]
        canvas.text(line, box.at("top left", dy=7 + 21 * n), 14 if n else 17, color, width=box.w)
