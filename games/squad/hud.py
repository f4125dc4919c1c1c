"""The score, the squad, the instruments, the sights, and the keys of the present mode."""

import math

import numpy as np

from engine import Body, Transform, World, math3d
from engine.ai import Brain, Formation, Gunner, Target
from engine.gameplay import Health, Outcome, Team
from engine.scene import ChaseCamera, Environment, OrbitCamera
from engine.ui import Box, Canvas, faded, widgets
from games.squad.data import Data
from games.squad.fleet import ALLIES, ENEMIES, Command, Fighter, Squad, player_of
from games.squad.helm import MODES

COLORS = {ALLIES: "#5fd0ff", ENEMIES: "#ff6a4d"}
_STATE_COLORS = {"formation": COLORS[ALLIES], "pursue": "#ffc857", "attack": "#ff9a5d", "retreat": "#ff5d8f"}
_MARKED = 9  # the nearest of each side


def draw(canvas: Canvas, world: World, data: Data) -> None:
    command, ship = world.resource(Command), player_of(world)
    if outcome := world.find_resource(Outcome):
        widgets.banner(canvas, outcome.title, world.time - command.ends, f"Score {outcome.score:,.0f}")
    elif not world.alive(ship):
        widgets.heading(canvas, "Shot down", canvas.window.at("top", dy=190), 44, canvas.theme.danger)
        widgets.hints(canvas, [("revive", "Revive your squad")], canvas.window.at("top", dy=230), "top")
    if not command.hud:
        return
    _markers(canvas, world, command)
    if world.alive(ship):
        _instruments(canvas, world, command, ship)
        if not world.has(command.camera, OrbitCamera):
            _sights(canvas, world, command, ship, data)
    _score(canvas, world, command)
    _roster(canvas, world, command, data)
    _keys(canvas, world, command, data)


def _score(canvas: Canvas, world: World, command: Command) -> None:
    top, rows, squad = widgets.panel(canvas, canvas.area.place("top", 480, 64)), world.rows(Squad), world.columns(Squad)
    left = np.bincount(world.columns(Team).side[world.rows(Fighter)], minlength=2)
    for side, name, anchor in ((ALLIES, "Allies", "left"), (ENEMIES, "Enemies", "right")):
        share = left[side] / (squad.size[rows].sum() / 2)
        widgets.bar(canvas, top.place(anchor, 150, 5, dy=10), share, COLORS[side], name, f"{left[side]:,}")
    canvas.text(f"{world.stats['score']:+,}".replace("+0", "0"), top.at("top"), 34, None, "top", width=150)
    minutes, seconds = divmod(math.ceil(max(command.ends - world.time, 0) if command.ends else world.time), 60)
    widgets.caption(canvas, f"Score  ·  {minutes}:{seconds:02}", top.at("top", dy=32), "top")
    if not world.alive(world.get(world.get(command.squad, Squad).rival, Squad).leader):
        widgets.hints(canvas, [("respawn", "Enemy leader down: respawn his squad")], top.at("top", dy=62), "top")
    canvas.opacity = min(max(4.0 - world.time + command.news_time, 0.0), 1.0)
    canvas.text(command.news, top.at("top", dy=112), 22, None, "center")
    canvas.opacity = 1.0


def _roster(canvas: Canvas, world: World, command: Command, data: Data) -> None:
    squad, fighter, rows = world.get(command.squad, Squad), world.columns(Fighter), world.rows(Fighter, Brain)
    ships = {fighter.number.item(row): world.ids.item(row) for row in rows[fighter.squad[rows] == command.squad]}
    title = f"{data.formations[world.get(command.squad, Formation).shape].label}  ·  {data.orders[squad.order].label}"
    box = widgets.panel(canvas, canvas.area.place("top left", 200, 38 + 17 * (squad.size - 1)), title)
    for number, row in enumerate(box._replace(h=box.h + 4).rows(squad.size - 1), 1):
        state = world.get(ships[number], Brain).state if number in ships else "lost"
        color = _STATE_COLORS.get(state, canvas.theme.text if number in ships else faded(canvas.theme.dim, 0.5))
        canvas.text(f"{number}   {state.title()}", row.at("left"), 14, color, shadow=False)
        if number in ships:
            health = world.get(ships[number], Health)
            canvas.rect(row.place("right", 64, 4)._replace(w=64 * health.hull / health.max_hull), color)


def _instruments(canvas: Canvas, world: World, command: Command, ship: int) -> None:
    pose, health, theme = world.get(ship, Transform), world.get(ship, Health), canvas.theme
    box = widgets.panel(canvas, canvas.area.place("top right", 200, 174))
    rows = box.rows(5)
    widgets.bar(
        canvas, rows[0].place("bottom", box.w, 5, dy=-8), health.shield / max(health.max_shield, 1), None, "Shield"
    )
    sound = health.hull / health.max_hull
    widgets.bar(
        canvas, rows[1].place("bottom", box.w, 5, dy=-8), sound, theme.good if sound > 0.4 else theme.danger, "Hull"
    )
    rival, way = world.get(world.get(command.squad, Squad).rival, Squad).leader, "none"
    if world.alive(rival):
        x, y, z = math3d.normalize(math3d.unrotate(pose.rotation, world.get(rival, Transform).position - pose.position))
        way = "  ".join(str(round(100 * part)) for part in (-z, -x, y))
    readings = {
        "Speed": f"{math3d.length(world.get(ship, Body).velocity):.0f} m/s",
        "At": "  ".join(str(round(part)) for part in pose.position),
        "Enemy": way,
    }
    for row, (label, value) in zip(Box(box.x, rows[2].y, box.w, 72).rows(3), readings.items()):
        widgets.caption(canvas, label, row.at("left"))
        canvas.text(value, row.at("right"), 15, None, "right", shadow=False, width=130)
    canvas.text("fore  port  above", box.at("bottom right", dy=-4), 13, theme.dim, "bottom right", face="regular")


def _markers(canvas: Canvas, world: World, command: Command) -> None:
    rows, at = world.rows(Fighter, Brain), world.columns(Transform).position
    fighter, here = world.columns(Fighter), world.get(command.squad, Transform).position
    own, enemies = rows[fighter.squad[rows] == command.squad], rows[world.columns(Team).side[rows] == ENEMIES]
    points, depth = canvas.project(at[own] + 7 * math3d.up(world.get(command.camera, Transform).rotation))
    for row, point in zip(own[depth > 40], points[depth > 40]):
        canvas.text(str(fighter.number[row]), point, 13, COLORS[ALLIES], "bottom")
    enemies = enemies[np.argsort(math3d.length(at.take(enemies, 0) - here))[:_MARKED]]
    sizes = (4200 / np.maximum(math3d.length(at[enemies] - here), 1)).clip(9, 40)
    widgets.markers(canvas, at[enemies], faded(COLORS[ENEMIES], 0.8), sizes)


def _sights(canvas: Canvas, world: World, command: Command, ship: int, data: Data) -> None:
    pose, target, reach = world.get(ship, Transform), world.get(ship, Target), data.battle.gun_range
    ways = np.array([math3d.forward(pose.rotation), world.get(ship, Gunner).aim])
    (centre, lead), depth = canvas.project(pose.position + ways * min(target.distance, reach))
    for start in (math.pi / 2, 3 * math.pi / 2):
        canvas.arc(centre, 17, start - 0.8, start + 0.8, None, 2)
    canvas.circle(centre, 1.8)
    if world.time - command.kill_time < 0.35:
        corners = np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)])
        canvas.lines(centre + corners * 14, centre + corners * 24, canvas.theme.warning, 3)
    if target.distance < 1.5 * reach and depth[1] > 0:
        canvas.path(lead + np.array([(0, -7), (7, 0), (0, 7), (-7, 0)]), canvas.theme.warning, 2, closed=True)


def _keys(canvas: Canvas, world: World, command: Command, data: Data) -> None:
    def switch(action: str, words: str, on: object) -> tuple[str, str]:
        return action, f"{words} {'on' if on else 'off'}"

    air, lag = world.resource(Environment), world.get(command.camera, ChaseCamera).lag
    lines = {
        "flight": [
            [("pitch_up pitch_down", "Pitch"), ("yaw_left yaw_right", "Yaw"), ("roll_left roll_right", "Roll"),
             ("fire", "Fire"), switch("assist", "Assist", command.assist), switch("mouse", "Mouse", command.mouse)],
            [("fore aft", "Fore, aft"), ("port starboard", "Port, starboard"), ("up down", "Up, down"),
             ("stop", "Full stop")],
        ],
        "squad": [[(name, entry.label) for name, entry in table.items()] for table in (data.formations, data.orders)],
        "camera": [
            [("look_up look_down", "Pitch"), ("look_left look_right", "Yaw"), ("tilt_left tilt_right", "Roll")],
            [("zoom_in zoom_out", "Zoom in, out")],
        ],
        "options": [
            [switch("walls", "Wall textures", air.skybox), switch("textures", "Ship textures", air.textures)],
            [switch("lag", "Camera lag", lag), switch("lighting", "Lighting", air.lighting)],
        ],
    }[command.mode]  # fmt: skip
    foot, theme = canvas.area.place("bottom", 740, 66), canvas.theme
    for entries, row in zip(lines, widgets.panel(canvas, foot).inset(0, -3).rows(2, 6)):
        widgets.hints(canvas, entries, row.at(), "center")
    for mode, tab in zip((*MODES, "hud"), foot.place("top", 580, 26, dy=-29).columns(5, 4)):
        canvas.rect(tab, "#6a3cc8e0" if mode == command.mode else theme.panel, radius=theme.radius)
        key = canvas.controls.hint(mode if mode == "hud" else f"{mode}_mode")
        widgets.caption(canvas, f"{key}  {mode}", tab.at(), "center", theme.text if mode == command.mode else None)
