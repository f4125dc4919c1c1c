"""What the tactical view draws. It has shapes in place of labels: a sign for each squad, and an arc for its front."""

# portable: ignore file, since this is only drawn

import numpy as np

from engine import Array, Camera, Transform, World, math3d
from engine.ecs import NOBODY, code, row_of
from engine.kits.combat import Formation, Team
from engine.scene import OrbitCamera
from engine.ui import Box, Canvas, faded
from games.squad.data import Data
from games.squad.fleet import Command, Fighter, Squad
from games.squad.gunnery import ARC
from games.squad.leaders import flank_radius, way_round
from games.squad.mission_data import SQUAD_SIZE
from games.squad.signs import COLORS, PAINTS, draw_signs
from games.squad.tactical import CROWD, Chart, selection, side_of, signs, task_at
from games.squad.vessels import BLIND, Vessel

_TASKS = {"move": "#7dffa8", "hold": "#7dffa8", "attack": "#ffc857", "flank": "#ffc857", "guard": "#c9a8ff"}
_MOST_DOTS = 3000
_CIRCLE = np.linspace(-np.pi, np.pi, 49)
_HULL = np.array([(0, -1.2), (1, -0.6), (1.3, 0.9), (0.8, 1), (-0.8, 1), (-1.3, 0.9), (-1, -0.6), (0, -1.2)])


def draw_field(canvas: Canvas, world: World, data: Data, command: Command) -> None:
    canvas.rect(canvas.window, "#06122cb4")
    level = _rings(canvas, world.get(command.camera, OrbitCamera))
    ships = world.rows(Fighter)
    ships = ships[:: len(ships) // _MOST_DOTS + 1]
    points, depth = canvas.project(world.columns(Transform).position[ships])
    canvas.dots(points[depth > 0], 1.2, PAINTS[world.columns(Team).side[ships[depth > 0]]] * (1, 1, 1, 0.55))
    _vessels(canvas, world, data)

    ids, points = signs(world, command.camera)
    points = _on_canvas(canvas, world, command, points)
    is_seen = (np.abs(points - canvas.window.at()) < (canvas.window.w / 2, canvas.window.h / 2)).all(axis=1)
    shown = is_seen & world.has(ids, Squad)
    rows = row_of(ids[shown])
    size = 9 if len(ids) <= CROWD else 6 if len(ids) <= 500 else 4
    _tasks(canvas, world, data, command, ids, points)
    squad = world.columns(Squad)
    is_selected = squad.selected[rows] & (squad.side[rows] == command.side)
    canvas.dots(points[shown][is_selected], size * 1.8, "#ffffff38")
    if len(ids) <= CROWD:
        _fronts(canvas, world, rows, points[shown], 2.3 * size)
        _reaches(canvas, world, command, rows[is_selected], level)
    draw_signs(canvas, world, data, rows, points[shown], size)
    canvas.dots(points[ids == command.squad], size / 3, canvas.theme.text)
    for point in points[ids == world.get(command.camera, Chart).hover]:
        canvas.circle(point, 3 * size, outline=1)


def _flat_arc(middle: Array, radius: float, yaws: Array) -> Array:
    """Segments round a place, on its level."""
    points = middle + radius * np.column_stack([-np.sin(yaws), np.zeros(len(yaws)), -np.cos(yaws)])
    return np.stack([points[:-1], points[1:]], axis=1)


def _rings(canvas: Canvas, orbit: OrbitCamera) -> float:
    """Circles and spokes round the middle of the field, on the level that the camera looks at, which it returns."""
    step = 500 * 2.0 ** round(np.log2(orbit.distance / 2000))
    middle = orbit.centre * (0, 1, 0)
    rings = [_flat_arc(middle, step * number, _CIRCLE) for number in range(1, 6)]
    spokes = np.stack([rings[0][::4, 0], rings[-1][::4, 0]], axis=1)
    canvas.segments(np.concatenate([*rings, spokes]), "#6f9cff40", 1)
    return float(middle[1])


def _on_canvas(canvas: Canvas, world: World, command: Command, points: Array) -> Array:
    """From the cursor's units. It goes by the camera, since the player may have widened the view."""
    camera, pose = world.get(command.camera, Camera), world.get(command.camera, Transform)
    eye, way = camera.ray(pose, (0, 1))
    top, middle = canvas.project(np.array([eye + way * 5000, eye + math3d.forward(pose.rotation) * 5000]))[0]
    return canvas.window.at() + points * (1, -1) * np.hypot(*(top - middle))


def _fronts(canvas: Canvas, world: World, rows: Array, points: Array, radius: float) -> None:
    """An arc on the side that each formation faces, unless it has no shields. A bar shows how many ships it has."""
    squad = world.columns(Squad)
    paints = PAINTS[squad.side[rows]]
    noses = math3d.forward(world.columns(Formation).frame[rows])
    x, y = (canvas.project(squad.centre[rows] + 30 * noses)[0] - canvas.project(squad.centre[rows])[0]).T
    for row, point, angle, paint in zip(rows, points, np.arctan2(x, -y), paints):
        if not squad.is_spent[row] and 2 * squad.loose[row] < squad.strength[row]:
            width = 5 if squad.task[row] == code("hold") else 2.5
            canvas.arc(point, radius + width / 2, angle - np.arccos(ARC), angle + np.arccos(ARC), paint, width)
    left = points + (-radius / 2, 0.7 * radius)
    canvas.lines(left, left + squad.strength[rows, None] / SQUAD_SIZE * (radius, 0), paints, 2)


def _reaches(canvas: Canvas, world: World, command: Command, selected: Array, level: float) -> None:
    """How far the guns reach, and the height, of a squad that is selected alone and of the one under the cursor."""
    squad = world.columns(Squad)
    hover = world.get(command.camera, Chart).hover
    rows = selected.tolist() if len(selected) == 1 else []
    if world.has(hover, Squad):
        rows.append(row_of(hover))
    for row in rows:
        if world.alive(senior := squad.senior.item(row)):
            reach = world.get(senior, Fighter).range * squad.reach[row]
            centre = squad.centre[row]
            stalk = np.array([[centre, (centre[0], level, centre[2])]])
            lines = np.concatenate([_flat_arc(centre, reach, _CIRCLE), stalk])
            canvas.segments(lines, faded(COLORS[squad.side.item(row)], 0.4), 1)


def _vessels(canvas: Canvas, world: World, data: Data) -> None:
    """Each hull at its true size, and the reach of its guns, which is open astern."""
    for _, (vessel, team, pose) in world.query(Vessel, Team, Transform):
        kind, color = data.vessels[vessel.type], COLORS[team.side]
        half_width, _, half_length = np.add(kind.box, kind.radius)
        corners = pose.position + math3d.rotate(pose.rotation, np.insert(_HULL * (half_width, half_length), 1, 0, 1))
        canvas.segments(np.stack([corners[:-1], corners[1:]], axis=1), color, 2)
        if kind.guns:
            covered = np.pi - np.arccos(BLIND)
            arc = _flat_arc(pose.position, kind.range, math3d.heading(pose.rotation) + _CIRCLE * covered / np.pi)
            edges = np.array([(pose.position, arc[0, 0]), (pose.position, arc[-1, 1])])
            canvas.segments(np.concatenate([arc, edges]), faded(color, 0.35), 1)


def _tasks(canvas: Canvas, world: World, data: Data, command: Command, ids: Array, points: Array) -> None:
    """A line from each of the player's squads to its mark or its point; or the way by which it is going round."""
    squad = world.columns(Squad)
    rows = row_of(ids)
    order = np.argsort(ids)
    own = world.has(ids, Squad) & (squad.side[rows] == command.side) & (np.abs(points) < 1e5).all(axis=1)
    for task, color in _TASKS.items():
        these = own & (squad.task[rows] == code(task))
        if task == "flank" and these.sum() <= CROWD:
            for row in rows[these]:
                _route(canvas, world, data, squad.centre[row], squad.mark.item(row), squad.point[row])
        elif these.any():
            marks, (goals, depth) = squad.mark[rows[these]], canvas.project(squad.point[rows[these]])
            marked = order[np.searchsorted(ids[order], marks).clip(0, len(ids) - 1)]
            goals = np.where((marks == NOBODY)[:, None], goals, points[marked])
            shown = np.where(marks == NOBODY, depth > 0, ids[marked] == marks) & (np.abs(goals) < 1e5).all(axis=1)
            canvas.lines(points[these][shown], goals[shown], faded(color, 0.5), 1.2)
            canvas.dots(goals[shown], 2.5, color)
    chart = world.get(command.camera, Chart)
    if chart.dragging == "flank" and chart.side.any():
        for row in row_of(selection(world, command.side))[:CROWD]:
            _route(canvas, world, data, squad.centre[row], chart.mark, chart.side)


def _route(canvas: Canvas, world: World, data: Data, start: Array, mark: int, side: Array) -> None:
    if not world.alive(mark):
        return
    middle = world.get(mark, Transform).position
    radius = flank_radius(world, mark, data.battle)
    first = math3d.normalize(way_round(start - middle, side, radius))
    curve = math3d.normalize(np.linspace(first, side, 14)) * radius + middle
    places = np.vstack([start, curve, middle + side * 60])
    canvas.segments(np.stack([places[:-1], places[1:]], axis=1), faded(_TASKS["flank"], 0.75), 1.5)
    canvas.dots(canvas.project(places[-1:])[0], 3.5, _TASKS["flank"])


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
    words, color = _meaning(world, command, chart)
    if words:
        canvas.text(words, (x + 30, y - 22), 14, color)


def _meaning(world: World, command: Command, chart: Chart) -> tuple[str, str | None]:
    """The one label of the view, and its colour: what sending would do, and to which vessel."""
    if chart.dragging == "flank":
        return "From this side" if chart.side.any() else "Drag to pick a side", _TASKS["flank"]
    if chart.dragging == "send":
        return "Drag for height", _TASKS["move"]
    name = world.get(chart.hover, Vessel).name if world.has(chart.hover, Vessel) else ""
    if chart.dragging or not len(chosen := selection(world, command.side)):
        return name, None
    task = task_at(world, command, chosen)
    return f"{task.title()} {name}".strip(), _TASKS[task]
