"""The tactical view: the battle from above, a cursor that selects and sends squads, and slow time.

All of it is worked by ordinary actions, so a replay holds it and a bot can use it.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine import Actions, Array, Camera, Entity, Transform, Vec3, World, math3d
from engine.ecs import NOBODY, TimeScale, Vec2, row_of, uncompiled
from engine.input import Players
from engine.kernel import kernel
from engine.kits.combat import Team
from engine.scene import ChaseCamera, Cue, Jumped, OrbitCamera
from games.squad.data import Data
from games.squad.field import stations
from games.squad.fleet import Command, Squad, announce, give_task, led_squads
from games.squad.orders import acknowledge, describe, listeners
from games.squad.vessels import Vessel

SPEEDS = {0.25: "Slow", 0.0: "Stopped", 1.0: "Running"}  # of time, in the order in which the key steps through them
_PITCH = -0.95
_ZOOM, _OPENING = (200.0, 9000.0), 1100.0  # metres: its limits, and the nearest from which the view opens
CROWD, _MOST_PARTED = 50, 250  # signs: more than the first are drawn smaller
# In half heights of the window:
_PICK = 0.11  # how near to a sign the cursor must be
_APART = 0.125  # between signs
_FRAME = 0.85, 0.62  # what the HUD leaves clear, from the middle
_DRAG = 0.03  # a shorter one is a click
_FLANK_DRAG = 0.08  # a shorter one from an enemy picks no side
_CURSOR_SPEED = 1.1  # each second, by a stick or keys
_CURSOR_REACH = 1.3, 0.96  # which any window has room for


@dataclass
class Chart:
    """On a player's camera. Places on the screen are right and up from its middle, in half heights."""

    cursor: Vec2 = (0.0, 0.0)
    pointer: Vec2 = (0.0, 0.0)  # where the mouse last was; the cursor follows it only when it moves
    dragging: str = ""  # "select", "send" or "flank", while its button is held
    anchor: Vec2 = (0.0, 0.0)  # where the drag began
    foot: Vec3 = (0.0, 0.0, 0.0)  # where a move was pointed, on the level of the squads
    goal: Vec3 = (0.0, 0.0, 0.0)  # and where it leads, once raised or lowered by the drag
    hover: Entity = NOBODY  # the squad or vessel under the cursor
    speed: float = 0.25
    mark: Entity = NOBODY  # the enemy from which a drag began
    side: Vec3 = (0.0, 0.0, 0.0)  # the direction from it that the drag shows; zero for none


def pieces(world: World) -> tuple[Array, Array]:
    """The squads that have ships, and then the vessels: their ids and their places."""
    squad = world.columns(Squad)
    rows = world.rows(Squad)
    vessels = world.rows(Vessel)
    rows = rows[squad.strength[rows] > 0]
    places = np.concatenate([squad.centre[rows], world.columns(Transform).position[vessels]])
    return world.ids[np.concatenate([rows, vessels])], places


def signs(world: World, camera: int) -> tuple[Array, Array]:
    """The ids of the `pieces`, and where their signs are, in the cursor's units.

    Unless there are very many, they are eased apart so that each can be clicked, even in a dogfight.
    """
    pose, spread = world.get(camera, Transform), math3d.tan(math.radians(world.get(camera, Camera).fov) / 2)
    ids, places = pieces(world)
    seen = math3d.unrotate(pose.rotation, places - pose.position)
    points = np.where(seen[:, 2:] < -1, seen[:, :2] / (np.maximum(-seen[:, 2:], 1) * spread), 1e6)  # or far off
    if len(ids) <= _MOST_PARTED:
        _part(points, _APART if len(ids) <= CROWD else 0.6 * _APART)
    return ids, points


@kernel
def _part(points: Array, room: float) -> None:
    for _ in range(12):
        for a in range(len(points)):
            for b in range(a):
                x, y = points[a, 0] - points[b, 0] + 1e-6, points[a, 1] - points[b, 1]
                if x * x + y * y < room * room:
                    push = 0.4 * (room / math.sqrt(x * x + y * y) - 1)
                    points[a, 0], points[a, 1] = points[a, 0] + x * push, points[a, 1] + y * push
                    points[b, 0], points[b, 1] = points[b, 0] - x * push, points[b, 1] - y * push


def side_of(world: World, piece: int) -> int:
    return world.get(piece, Squad).side if world.has(piece, Squad) else world.get(piece, Team).side


def enter(world: World, command: Command) -> None:
    """Look down on the whole battle, from the player's own side of it."""
    ids, places = pieces(world)
    if len(ids) > CROWD / 2:  # a fleet's carriers lie far behind it
        places = places[world.has(ids, Squad)]
    places, yaw = np.vstack([places, world.get(command.squad, Transform).position]), command.side * np.pi
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    x, y, z = math3d.unrotate(math3d.euler(yaw, _PITCH), places - middle).T
    spread = math3d.tan(math.radians(world.get(command.camera, Camera).fov) / 2)
    distance = np.max(z + np.maximum(np.abs(x) / _FRAME[0], np.abs(y) / _FRAME[1]) / spread)
    distance = min(max(distance, _OPENING), _ZOOM[1])
    world.add(command.camera, OrbitCamera(NOBODY, distance, yaw, _PITCH, centre=middle))
    world.emit(Jumped(command.camera))
    if not world.has(command.camera, Chart):
        world.add(command.camera, Chart(speed=1.0 if Players.of(world) else Chart.speed))
    world.set_resource(TimeScale(world.get(command.camera, Chart).speed))


def leave(world: World, command: Command) -> None:
    world.remove(command.camera, OrbitCamera)
    world.get(command.camera, ChaseCamera).settled = False
    world.get(command.camera, Chart).dragging = ""
    world.set_resource(TimeScale(1.0))
    if world.get(command.squad, Squad).task not in ("attack", "flank"):  # his own squad goes where he flies
        give_task(world, np.array([command.squad]), "")


@uncompiled
def operate(world: World, data: Data, command: Command, actions: Actions, dt: float) -> None:
    chart = world.get(command.camera, Chart)
    _move_view(world.get(command.camera, OrbitCamera), actions, dt)
    _move_cursor(chart, actions, dt)
    _set_time(world, command, chart, actions)
    ids, points = signs(world, command.camera)
    gaps = np.sqrt(np.square(points - chart.cursor).sum(axis=1))
    chart.hover = int(ids[gaps.argmin()]) if len(ids) and gaps.min() < _PICK else NOBODY

    if actions.pressed("select"):
        chart.dragging, chart.anchor = "select", chart.cursor
    elif actions.pressed("send"):
        _begin_sending(world, data, command, chart)
    elif chart.dragging == "select" and not actions.held("select"):
        low, high = np.minimum(chart.anchor, chart.cursor), np.maximum(chart.anchor, chart.cursor)
        boxed = ((low <= points) & (points <= high)).all(axis=1)
        if (high - low).max() < _DRAG:  # a click takes his own nearest squad, even from under an enemy's sign
            gaps[~np.isin(ids, led_squads(world, command.side))] = np.inf
            boxed = (gaps == gaps.min(initial=np.inf)) & (gaps < _PICK)
        _select(world, command, ids[boxed], adding=actions.held("add"))
        chart.dragging = ""
    elif chart.dragging == "send":
        _go_on_sending(world, data, command, chart, done=not actions.held("send"))
    elif chart.dragging == "flank":
        _go_on_flanking(world, data, command, chart, done=not actions.held("send"))
    if actions.pressed("select_all"):
        _select(world, command, ids, adding=False)
    if actions.pressed("recall"):
        give_task(world, listeners(world, command), "")
        acknowledge(world, command, "Back to your places")


def _move_view(orbit: OrbitCamera, actions: Actions, dt: float) -> None:
    pan = actions.axis("pan_left", "pan_right"), 0.0, actions.axis("pan_up", "pan_down")
    zoom = 1.5 * dt * actions.axis("closer", "further") + 0.15 * actions.axis("wheel_in", "wheel_out")
    orbit.centre += math3d.rotate(math3d.euler(orbit.yaw), pan) * (0.8 * orbit.distance * dt)
    orbit.yaw += actions.axis("spin_left", "spin_right") * 1.4 * dt
    orbit.distance = np.clip(orbit.distance * math3d.exp(zoom), *_ZOOM)


def _move_cursor(chart: Chart, actions: Actions, dt: float) -> None:
    pointer = np.array([actions.axis("point_left", "point_right"), actions.axis("point_down", "point_up")])
    if pointer.any() and (pointer != chart.pointer).any():
        chart.cursor = chart.pointer = pointer
    stick = np.array([actions.axis("cursor_left", "cursor_right"), actions.axis("cursor_down", "cursor_up")])
    if stick.any():
        chart.cursor = np.clip(chart.cursor + stick * _CURSOR_SPEED * dt, np.negative(_CURSOR_REACH), _CURSOR_REACH)


def _set_time(world: World, command: Command, chart: Chart, actions: Actions) -> None:
    if actions.pressed("time") and Players.of(world):
        announce(world, "Time cannot be slowed in a network match", command)
    elif actions.pressed("time"):
        speeds = list(SPEEDS)
        chart.speed = speeds[(speeds.index(chart.speed) + 1) % len(speeds)]
        world.emit(Cue("switch", player=command.number))
    elif not chart.speed and (actions.pressed("revive") or actions.pressed("respawn")):
        chart.speed = Chart.speed  # nothing can arrive while time stands still
    world.resource(TimeScale).scale = chart.speed


def _select(world: World, command: Command, chosen: Array, *, adding: bool) -> None:
    squad, rows = world.columns(Squad), world.rows(Squad)
    squad.selected[rows[squad.side[rows] == command.side]] &= adding
    squad.selected[row_of(np.intersect1d(chosen, led_squads(world, command.side)))] = True
    world.emit(Cue("switch", player=command.number))


def selection(world: World, side: int) -> Array:
    squads = led_squads(world, side)
    return squads[world.columns(Squad).selected[row_of(squads)]]


def task_at(world: World, command: Command, squads: Array) -> str:
    """What sending these to the cursor means: to attack an enemy, to guard a friend, or else to move."""
    hover = world.get(command.camera, Chart).hover
    if not world.alive(hover) or hover in squads:
        return "move"
    return "guard" if side_of(world, hover) == command.side else "attack"


def _begin_sending(world: World, data: Data, command: Command, chart: Chart) -> None:
    if not len(squads := selection(world, command.side)):
        announce(world, "Select a squad first", command)
    elif (task := task_at(world, command, squads)) == "guard":
        give_task(world, squads, task, mark=chart.hover)
        acknowledge(world, command, f"Guard {describe(world, data, chart.hover)}")
    elif task == "attack":
        chart.dragging, chart.anchor = "flank", chart.cursor
        chart.mark, chart.side = chart.hover, np.zeros(3)
    else:
        eye, way = world.get(command.camera, Camera).ray(world.get(command.camera, Transform), chart.cursor)
        level = min(world.columns(Squad).centre[row_of(squads), 1].mean(), eye[1] - 1)
        chart.foot = chart.goal = eye + way * (level - eye[1]) / min(way[1], -0.05)
        chart.dragging, chart.anchor = "send", chart.cursor


def _go_on_sending(world: World, data: Data, command: Command, chart: Chart, *, done: bool) -> None:
    """Dragging up or down, before letting go, sets the height."""
    rise = math3d.approach(chart.cursor[1] - chart.anchor[1], 0.0, _DRAG)
    chart.goal = chart.foot + (0, rise * math3d.length(chart.foot - world.get(command.camera, Transform).position), 0)
    if done:
        squads, chart.dragging = selection(world, command.side), ""
        give_task(world, squads, "move", point=chart.goal + stations(len(squads), data.battle.squad_spacing))
        acknowledge(world, command, "Moving")


def _go_on_flanking(world: World, data: Data, command: Command, chart: Chart, *, done: bool) -> None:
    """Dragging away from the enemy, before letting go, picks the side from which to come at it."""
    right, up = chart.cursor - chart.anchor
    yaw = world.get(command.camera, OrbitCamera).yaw
    has_side = math3d.hypot(right, up) > _FLANK_DRAG
    way = math3d.rotate(math3d.euler(yaw), (right, 0.0, up / math3d.sin(_PITCH)))
    chart.side = math3d.normalize(way) if has_side else np.zeros(3)
    if not world.alive(chart.mark):
        chart.dragging = ""
    elif done:
        chart.dragging, task = "", "flank" if has_side else "attack"
        give_task(world, selection(world, command.side), task, mark=chart.mark, point=chart.side)
        acknowledge(world, command, f"{task.title()} {describe(world, data, chart.mark)}")
