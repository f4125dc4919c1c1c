"""The score, the squad, the instruments, the sights, and the keys of the present mode."""

import math
from functools import partial

import numpy as np

from engine import Body, Outcome, Transform, World, math3d
from engine.ai import Brain
from engine.input import Players
from engine.kits.combat import Formation, Health, Target, Team, Weapon
from engine.kits.flight import sights
from engine.scene import ChaseCamera, Environment, OrbitCamera
from engine.ui import Box, Canvas, faded, widgets
from games.squad.data import Data
from games.squad.fleet import ALLIES, ENEMIES, Command, Fighter, Squad, commands, player_of, rival_of
from games.squad.helm import MODES

_COLORS = {ALLIES: "#5fd0ff", ENEMIES: "#ff6a4d"}
_STATES = {"formation": "#5fd0ff", "pursue": "#ffc857", "attack": "#ff9a5d", "retreat": "#ff5d8f", "lost": "#b4bdd470"}
_MARKED = 9  # the nearest enemies
_REFRESH = 8  # ticks between readings: figures that change in every frame cannot be read


def draw(canvas: Canvas, world: World, data: Data, side: int = ALLIES) -> None:
    command, ship = commands(world)[side], player_of(world, side)
    if outcome := world.find_resource(Outcome):
        widgets.banner(canvas, outcome.title, world.time - command.ends, f"Score {_points(world, command):,}")
    elif not world.alive(ship):
        box = widgets.panel(canvas, canvas.area.place("top", 320, 100, dy=120))
        widgets.heading(canvas, "Shot down", box.at("top", dy=6), 44, canvas.theme.danger, "top")
        widgets.hints(canvas, [("revive", "Revive your squad")], box.at("bottom"), "bottom")
    if not command.hud:
        return
    _markers(canvas, world, command)
    if world.alive(ship) and not world.has(command.camera, OrbitCamera):
        _sights(canvas, world, command, ship, data)
    for n, panel in enumerate((_score, _roster, _instruments)):  # in turn, so that no frame redraws them all
        reading = n, (world.tick + 3 * n) // _REFRESH, command.news_time
        canvas.cached(reading, partial(panel, canvas, world, command, data))
    _keys(canvas, world, command, data)


def _points(world: World, command: Command) -> int:
    return world.stats["score"] * (1 if command.side == ALLIES else -1)


def _score(canvas: Canvas, world: World, command: Command, data: Data) -> None:
    top = widgets.panel(canvas, canvas.area.place("top", min(canvas.area.w - 416, 480), 64))
    full = world.columns(Squad).size[world.rows(Squad)]
    left = np.bincount(world.columns(Team).side[world.rows(Fighter)], minlength=2)
    names = Players.of(world) or {1: "Allies", 2: "Enemies"}
    for side, name, anchor in ((ALLIES, names[1], "left"), (ENEMIES, names[2], "right")):
        box = top.place(anchor, top.w / 2 - 78, 5, dy=10)
        widgets.bar(canvas, box, 2 * left[side] / full.sum(), _COLORS[side], name, f"{left[side]:,}")
    canvas.text(f"{_points(world, command):+,}".replace("+0", "0"), top.at("top"), 34, None, "top", width=150)
    minutes, seconds = divmod(math.ceil(max(command.ends - world.time, 0) if command.ends else world.time), 60)
    widgets.caption(canvas, f"Score  ·  {minutes}:{seconds:02}", top.at("top", dy=32), "top")
    if world.time - command.news_time < 4:
        canvas.text(command.news, top.at("top", dy=72), 20, None, "center", width=top.w)
    elif not (world.alive(rival_of(world)) or Players.of(world) or world.find_resource(Outcome)):
        offer = [("respawn", "Enemy leader down: respawn his squad")]
        widgets.hints(canvas, offer, top.at("top", dy=66), "top", plate=True)


def _roster(canvas: Canvas, world: World, command: Command, data: Data) -> None:
    squad, fighter, rows = world.get(command.squad, Squad), world.columns(Fighter), world.rows(Fighter, Brain)
    ships = {fighter.number.item(row): world.ids.item(row) for row in rows[fighter.squad[rows] == command.squad]}
    title = f"{data.formations[world.get(command.squad, Formation).shape].label}  ·  {data.orders[squad.order].label}"
    box = widgets.panel(canvas, canvas.area.place("top left", 200, 38 + 17 * (squad.size - 1)), title)
    for number, row in enumerate(box._replace(h=box.h + 4).rows(squad.size - 1), 1):
        state = world.get(ships[number], Brain).state if number in ships else "lost"
        canvas.text(f"{number}   {state.title()}", row.at("left"), 14, _STATES.get(state), shadow=False)
        if number in ships:
            health = world.get(ships[number], Health)
            canvas.rect(row.place("right", 64, 4)._replace(w=64 * health.hull / health.max_hull), _STATES.get(state))


def _instruments(canvas: Canvas, world: World, command: Command, data: Data) -> None:
    if not world.alive(ship := player_of(world, command.side)):
        return
    pose, health, theme, way = world.get(ship, Transform), world.get(ship, Health), canvas.theme, "none"
    box, hull = widgets.panel(canvas, canvas.area.place("top right", 200, 174)), health.hull / health.max_hull
    widgets.bar(canvas, box.place("top", box.w, 5, dy=17), health.shield / max(health.max_shield, 1), None, "Shield")
    widgets.bar(canvas, box.place("top", box.w, 5, dy=47), hull, theme.good if hull > 0.4 else theme.danger, "Hull")
    if world.alive(rival := rival_of(world, command.side)):
        x, y, z = math3d.unrotate(pose.rotation, math3d.normalize(world.get(rival, Transform).position - pose.position))
        way = "  ".join(str(round(100 * part)) for part in (-z, -x, y))
    speed, place = math3d.length(world.get(ship, Body).velocity), "  ".join(str(round(x)) for x in pose.position)
    readings = {"Speed": f"{speed:.0f} m/s", "At": place, "Enemy": way}
    for row, (label, value) in zip(Box(box.x, box.y + 60, box.w, 72).rows(3), readings.items()):
        widgets.caption(canvas, label, row.at("left"))
        canvas.text(value, row.at("right"), 15, None, "right", shadow=False, width=140)
    canvas.text("fore  port  above", box.at("bottom right", dy=-4), 13, theme.dim, "bottom right", face="regular")


def _markers(canvas: Canvas, world: World, command: Command) -> None:
    rows, at, fighter = world.rows(Fighter, Brain), world.columns(Transform).position, world.columns(Fighter)
    own, enemies = rows[fighter.squad[rows] == command.squad], rows[world.columns(Team).side[rows] != command.side]
    for row, (x, y), depth in zip(own, *canvas.project(at[own])):
        if depth > 40:
            canvas.text(str(fighter.number[row]), (x, y - 8 - 1600 / depth), 13, _COLORS[command.side], "bottom")
    distances = math3d.length(at.take(enemies, 0) - world.get(command.squad, Transform).position)
    near = np.argsort(distances)[:_MARKED]
    sizes = 4200 / distances[near].clip(105, 460)
    above_keys = canvas.window._replace(h=canvas.area.at("bottom")[1] - 95)
    widgets.markers(canvas, at[enemies[near]], faded(_COLORS[1 - command.side], 0.8), sizes, within=above_keys)


def _sights(canvas: Canvas, world: World, command: Command, ship: int, data: Data) -> None:
    pose, target, reach = world.get(ship, Transform), world.get(ship, Target), data.battle.gun_range
    ahead = pose.position + math3d.forward(pose.rotation) * min(target.distance, reach)
    sights.crosshair(canvas, ahead, canvas.theme.warning if world.time - command.kill_time < 0.4 else None)
    if world.alive(target.entity) and target.distance < 1.5 * reach:
        place, drift = world.get(target.entity, Transform).position, world.get(target.entity, Body).velocity
        speed, own = data.weapons[world.get(ship, Weapon).kind].speed, world.get(ship, Body).velocity
        sights.lead_marker(canvas, pose.position, place, drift - own, speed, canvas.theme.warning)


def _keys(canvas: Canvas, world: World, command: Command, data: Data) -> None:
    def switch(action: str, words: str, on: object) -> tuple[str, str]:
        return action, f"{words} {'on' if on else 'off'}"

    def show() -> None:
        theme = canvas.theme
        foot = canvas.area.place("bottom", 700, 66)
        for entries, row in zip(lines, widgets.panel(canvas, foot).inset(0, -3).rows(2, 6)):
            widgets.hints(canvas, entries, row.at(), "center")
        for mode, tab in zip((*MODES, "hud"), foot.place("top", 700, 26, dy=-29).columns(5, 4)):
            canvas.rect(tab, "#6a3cc8e0" if mode == command.mode else theme.panel, radius=theme.radius)
            entry = ("hud", "Hide") if mode == "hud" else (f"{mode}_mode", mode.title())
            widgets.hints(canvas, [entry], tab.at(), "center")

    air, lag = world.resource(Environment), world.get(command.camera, ChaseCamera).lag
    lines = {
        "flight": [
            [("pitch_up pitch_down", "Pitch"), ("yaw_left yaw_right", "Yaw"), ("roll_left roll_right", "Roll"),
             ("fire", "Fire"), switch("assist", "Assist", command.assist), switch("mouse", "Mouse", command.mouse)],
            [("fore aft", "Fore, aft"), ("port starboard", "Sideways"), ("up down", "Up, down"), ("stop", "Full stop")],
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
    canvas.cached((repr(lines), canvas.controls.device), show)
