"""What is drawn over the battle in flight: signs on squads and ships, the sights, and the radar."""

# portable: ignore file, since this is only drawn

import numpy as np

from engine import Body, Transform, World, math3d
from engine.kits.combat import Health, Target, Team, Weapon
from engine.kits.flight import sights
from engine.ui import Box, Canvas, faded, widgets
from games.squad.data import Data
from games.squad.fleet import ALLIES, Command, Fighter, Squad, player_of
from games.squad.gunnery import EXPOSED, SHIELDED, exposure
from games.squad.signs import COLORS, EDGE, PAINTS, draw_signs
from games.squad.vessels import Vessel

_MARKED_SHIPS, _MARKED_SQUADS = 18, 7  # the nearest
_FAR = 430.0  # metres: a squad further off has one sign, and the ships of a nearer one a mark each
_RADAR_RANGE, _BLIPS = 700.0, 60  # metres to its rim, and the most ships that it shows
_RADAR_RADIUS = 56.0
_CHEVRON = np.array([[(-5, -6), (0, 0)], [(5, -6), (0, 0)]])
_GAUGE, _GAUGE_SWEEP = 74.0, 0.9  # the radius of the arcs beside the crosshair, and their radians


def draw_markers(canvas: Canvas, world: World, data: Data, command: Command) -> None:
    here = world.get(command.squad, Transform).position
    color = COLORS[1 - command.side]
    squad, rows = world.columns(Squad), world.rows(Squad)
    rows = rows[(squad.strength[rows] > 0) & (world.ids[rows] != command.squad)]
    distances = math3d.length(squad.centre[rows] - here)
    is_enemy = squad.side[rows] != command.side
    nearest = np.argsort(distances + 1e6 * ~is_enemy)[:_MARKED_SQUADS]
    rows, distances, is_enemy = rows[nearest], distances[nearest], is_enemy[nearest]
    points, depth = canvas.project(squad.centre[rows])
    is_seen = (depth > 0) & (np.abs(points - canvas.window.at()) < (canvas.window.w / 2, canvas.window.h / 2)).all(1)
    signed = is_seen & (distances > _FAR)
    draw_signs(canvas, world, data, rows[signed], points[signed] - (0, 26), 9)
    if (hidden := is_enemy & ~is_seen).any():
        widgets.markers(canvas, squad.centre[rows[hidden]], color, width=2)

    ships = world.rows(Fighter)
    places = world.columns(Transform).position.take(ships[world.columns(Team).side[ships] != command.side], 0)
    ranges = math3d.length(places - here)
    near = np.flatnonzero(ranges < _FAR)
    points, depth = canvas.project(places[near[np.argsort(ranges[near])[:_MARKED_SHIPS]]])
    tips = points[depth > 20] - np.outer(8 + 2200 / depth[depth > 20], (0, 1))
    lines = tips[:, None, None] + _CHEVRON
    canvas.lines(lines[:, :, 0], lines[:, :, 1], EDGE, 4.5)
    canvas.lines(lines[:, :, 0], lines[:, :, 1], color, 2)


def draw_sights(canvas: Canvas, world: World, data: Data, command: Command) -> None:
    ship = player_of(world, command.side)
    pose = world.get(ship, Transform)
    target = world.get(ship, Target)
    reach = world.get(ship, Fighter).range
    ahead = pose.position + math3d.forward(pose.rotation) * min(target.distance, reach)
    sights.crosshair(canvas, ahead, canvas.theme.warning if world.time - command.kill_time < 0.4 else None)
    _gauges(canvas, world.get(ship, Health))
    if abs(command.yaw_owed) + abs(command.pitch_owed) > 0.01:  # where the mouse has asked the nose to point
        asked = math3d.multiply(pose.rotation, math3d.euler(command.yaw_owed, command.pitch_owed))
        canvas.circle(canvas.project(pose.position + math3d.forward(asked) * reach)[0], 5, outline=1.5)
    if world.alive(target.entity) and target.distance < 1.6 * reach:
        place, drift = world.get(target.entity, Transform).position, world.get(target.entity, Body).velocity
        speed, own = data.weapons[world.get(ship, Weapon).kind].speed, world.get(ship, Body).velocity
        sights.lead_marker(canvas, pose.position, place, drift - own, speed, canvas.theme.warning)
        _target(canvas, world, data, target, pose)


def _gauges(canvas: Canvas, health: Health) -> None:
    """The shield to the left of the middle, and the hull to its right. A full one is faint."""
    theme, centre = canvas.theme, canvas.window.at()
    hull = health.hull / health.max_hull
    arcs = (health.shield / max(health.max_shield, 1), COLORS[ALLIES], -1), (hull, theme.good, 1)
    for share, color, way in arcs:
        foot = way * (np.pi + _GAUGE_SWEEP) / 2
        paint = theme.danger if share < 0.3 else color
        if share < 1:
            canvas.arc(centre, _GAUGE, foot, foot - way * _GAUGE_SWEEP, faded(paint, 0.25), 4)
        canvas.arc(centre, _GAUGE, foot, foot - way * _GAUGE_SWEEP * share, faded(paint, 0.3 if share == 1 else 1), 4)


def _target(canvas: Canvas, world: World, data: Data, target: Target, eye: Transform) -> None:
    """Brackets, a bar for its hull, and a word if the side that it shows is strong or weak."""
    place = world.get(target.entity, Transform).position
    through = exposure(world, target.entity, math3d.normalize(eye.position - place), data.battle, data.vessels)
    words, color = "", COLORS[world.get(target.entity, Team).side]
    if through < SHIELDED:
        words, color = "Armoured" if world.has(target.entity, Vessel) else "Shielded", canvas.theme.text
    elif through >= EXPOSED:
        words, color = "Exposed", canvas.theme.warning
    if world.has(target.entity, Fighter) and world.get(world.get(target.entity, Fighter).squad, Squad).is_spent:
        words = "Spent"
    size = 14 + 2600 / max(target.distance, 70)
    points, is_seen = widgets.markers(canvas, place, color, size, width=2)
    if is_seen[0]:
        x, y = points[0]
        health = world.get(target.entity, Health)
        canvas.rect(Box(x - size, y + size + 5, 2 * size * health.hull / health.max_hull, 3), color)
        widgets.caption(canvas, words, (x, y + size + 15), "top", color)


def draw_radar(canvas: Canvas, world: World, command: Command) -> None:
    """Friends are small, enemies large and vessels larger. Each stands on a stalk from the plane of the wings."""
    pose = world.get(player_of(world, command.side), Transform)
    at = world.columns(Transform).position
    rows = world.rows(Fighter)
    centre = canvas.area.at("bottom right", -_RADAR_RADIUS - 6, -_RADAR_RADIUS - 34)
    if len(rows) > _BLIPS:
        rows = rows[np.argpartition(math3d.length(at.take(rows, 0) - pose.position), _BLIPS)[:_BLIPS]]
    rows, ships = np.concatenate([rows, world.rows(Vessel)]), len(rows)
    offsets = math3d.unrotate(pose.rotation, at.take(rows, 0) - pose.position) / _RADAR_RANGE
    offsets /= np.sqrt(np.maximum(math3d.length(offsets), 1e-9))[:, None]  # so that a dogfight is not one blot
    sides = world.columns(Team).side[rows]
    sizes = np.where(sides == command.side, 1.4, 2.4)
    sizes[ships:] = 5
    sights.radar_3d(canvas, centre, _RADAR_RADIUS)
    sights.stalks(canvas, centre, _RADAR_RADIUS, offsets, PAINTS[sides], sizes)
