"""The score, the squad, the instruments, the sights, and the keys of the present mode."""

# portable: ignore file, since this is only drawn

from functools import partial

import numpy as np

from engine import Body, Outcome, Transform, World, math3d
from engine.ai import Brain
from engine.ecs import TimeScale, code, row_of
from engine.input import Players
from engine.kits.combat import Formation, Health, Target, Team, Weapon
from engine.kits.flight import sights
from engine.kits.missions import HealthBar, countdown, draw_announcement, draw_objectives
from engine.scene import ChaseCamera, Environment, OrbitCamera
from engine.ui import Box, Canvas, faded, widgets
from games.squad import tactical_hud
from games.squad.data import Data, Level
from games.squad.fleet import (
    ALLIES,
    ENEMIES,
    Command,
    Fighter,
    Squad,
    battle_time,
    chief_order,
    commands,
    player_of,
    rival_of,
)
from games.squad.missions import Mission, statuses
from games.squad.modes import MODES
from games.squad.orders import listeners
from games.squad.tactical import SPEEDS, Chart
from games.squad.tactical_hud import COLORS
from games.squad.vessels import Vessel

_STATES = {"formation": "#5fd0ff", "pursue": "#ffc857", "attack": "#ff9a5d", "retreat": "#ff5d8f", "lost": "#b4bdd470"}
_MARKED = 9  # the nearest enemies
_RADAR_RANGE, _BLIPS = 700.0, 60  # metres to its rim, and the most ships that it shows
_NEWS = 4.0  # seconds for which it shows
_REFRESH = 8  # ticks between readings: figures that change in every frame cannot be read


def draw(canvas: Canvas, world: World, data: Data, level: Level, side: int = ALLIES) -> None:
    command = commands(world)[side]
    ship = player_of(world, side)
    tick = world.tick
    flying = command.mode != "tactical"
    if not flying:
        tactical_hud.draw_field(canvas, world, data, command)
    if outcome := world.find_resource(Outcome):
        widgets.banner(canvas, outcome.title, world.time - command.ends, f"Score {_points(world, command):,}")
    elif not world.alive(ship):
        mission = world.find_resource(Mission)
        words = f"Take a new ship ({mission.spare_ships} left)" if mission else "Revive your squad"
        box = widgets.panel(canvas, canvas.area.place("top", 320, 100, dy=120))
        widgets.heading(canvas, "Shot down", box.at("top", dy=6), 44, canvas.theme.danger, "top")
        widgets.hints(canvas, [("revive", words)], box.at("bottom"), "bottom")
    if command.hud:
        if flying:
            _markers(canvas, world, command)
        if world.alive(ship) and not world.has(command.camera, OrbitCamera):
            _sights(canvas, world, command, ship, data)
        panels = (_score, _roster, _aims, _instruments if flying else tactical_hud.draw_details)
        for n, panel in enumerate(panels):  # in turn, so that no frame redraws them all
            reading = n, (tick + 2 * n) // _REFRESH, command.news_time, flying
            canvas.cached(reading, partial(panel, canvas, world, command, data))
        if flying and world.alive(ship):
            canvas.cached(("radar", (tick + 1) // 4), partial(_radar, canvas, world, command, ship))
        reading_of_orders = "orders", (tick + 1) // (60 if flying else _REFRESH), command.news_time, flying
        canvas.cached(reading_of_orders, partial(_orders, canvas, world, command, data, level))
        _keys(canvas, world, command, data)
    if not flying:
        tactical_hud.draw_cursor(canvas, world, command)


def _points(world: World, command: Command) -> int:
    return world.stats["score"] * (1 if command.side == ALLIES else -1)


def _score(canvas: Canvas, world: World, command: Command, data: Data) -> None:
    top = widgets.panel(canvas, canvas.area.place("top", min(canvas.area.w - 416, 480), 64))
    squad, rows = world.columns(Squad), world.rows(Squad)
    full = np.bincount(squad.side[rows], squad.size[rows], minlength=2)
    left = np.bincount(world.columns(Team).side[world.rows(Fighter)], minlength=2)
    names = Players.of(world) or {1: "Allies", 2: "Enemies"}
    for side, name, anchor in ((ALLIES, names[1], "left"), (ENEMIES, names[2], "right")):
        box = top.place(anchor, top.w / 2 - 78, 5, dy=10)
        widgets.bar(canvas, box, left[side] / max(full[side], 1), COLORS[side], name, f"{left[side]:,}")
    canvas.text(f"{_points(world, command):+,}".replace("+0", "0"), top.at("top"), 34, None, "top", width=150)
    shown = command.ends - world.time if command.ends else battle_time(world)
    speed = time.scale if (time := world.find_resource(TimeScale)) else 1.0
    words, color = ("Score", None) if speed == 1 else (SPEEDS[speed], canvas.theme.warning)
    widgets.caption(canvas, f"{words}  ·  {countdown(shown)}", top.at("top", dy=32), "top", color)
    if (age := world.time - command.news_time) < _NEWS:
        draw_announcement(canvas, top.place("top", top.w, 30, dy=57), command.news, age, seconds=_NEWS)
    elif not (any(map(world.find_resource, (Mission, Players, Outcome))) or world.alive(rival_of(world))):
        offer = [("respawn", "Enemy leader down: respawn his squad")]
        widgets.hints(canvas, offer, top.at("top", dy=66), "top", plate=True)


def _roster(canvas: Canvas, world: World, command: Command, data: Data) -> None:
    squad = world.get(command.squad, Squad)
    fighter = world.columns(Fighter)
    rows = world.rows(Fighter, Brain)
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
    pose = world.get(ship, Transform)
    health = world.get(ship, Health)
    theme = canvas.theme
    way = "none"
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


def _radar(canvas: Canvas, world: World, command: Command, ship: int) -> None:
    """Friends are small, enemies large and vessels larger. Each stands on a stalk from the plane of the wings."""
    pose = world.get(ship, Transform)
    at = world.columns(Transform).position
    rows = world.rows(Fighter)
    centre = canvas.area.at("top right", -100, 262)
    if len(rows) > _BLIPS:
        rows = rows[np.argpartition(math3d.length(at.take(rows, 0) - pose.position), _BLIPS)[:_BLIPS]]
    rows, ships = np.concatenate([rows, world.rows(Vessel)]), len(rows)
    offsets = math3d.unrotate(pose.rotation, at.take(rows, 0) - pose.position) / _RADAR_RANGE
    offsets /= np.sqrt(np.maximum(math3d.length(offsets), 1e-9))[:, None]  # so that a dogfight is not one blot
    sides = world.columns(Team).side[rows]
    sizes = np.where(sides == command.side, 1.7, 3.0)
    sizes[ships:] = 6
    sights.radar_3d(canvas, centre, 74)
    sights.stalks(canvas, centre, 74, offsets, tactical_hud.PAINTS[sides], sizes)


def _aims(canvas: Canvas, world: World, command: Command, data: Data) -> None:
    """A mission's aims, and the hulls of the vessels in it."""
    if not (mission := world.find_resource(Mission)):
        return
    plan = data.missions[mission.name]
    vessels = world.query(Vessel, Health, Team)
    bars = [HealthBar.of(vessel.name, health, COLORS[team.side]) for _, (vessel, health, team) in vessels]
    place = canvas.area.place("top right", 200, 0, dy=352)
    draw_objectives(canvas, place, statuses(world, plan), bars, title=plan.title, size=14)


def _orders(canvas: Canvas, world: World, command: Command, data: Data, level: Level) -> None:
    """The enemy's order, and one's own with their quick keys and what each is good for."""
    theme = canvas.theme
    pad = canvas.controls.device != "key"
    theirs = chief_order(world, 1 - command.side)
    rows = row_of(listeners(world, command))
    given = {*world.columns(Squad).order[rows].tolist(), *world.columns(Formation).shape[rows].tolist()}
    beaten = {name: f"beats {order.label.split()[0]}" for name, order in data.orders.items()}
    lines = [(name, order.label, beaten.get(order.beats, "")) for name, order in data.orders.items()]
    lines += [(name, shape.label, shape.hint) for name, shape in data.formations.items()]
    box = widgets.panel(canvas, canvas.area.place("top left", 200, 52 + 22 * (len(lines) + pad), dy=182))
    widgets.caption(canvas, "Enemy", box.at("top left", dy=6))
    label = data.orders[theirs].label if theirs else "none"
    canvas.text(label, box.at("top right", dy=6), 17, COLORS[1 - command.side], "right")
    write = partial(canvas.text, shadow=False)
    for n, (name, label, note) in enumerate(lines):
        row = Box(box.x - 6, box.y + 21 + 22 * n + 6 * (n >= len(data.orders)), box.w + 12, 22)
        answers = level.advice and data.answers.get(theirs) == name
        if code(name) in given:
            canvas.rect(row, "#6a3cc8e0", radius=4)
        if answers:
            canvas.rect(row, theme.good, radius=4, outline=1.5)
        if not pad and f"quick_{name}" in canvas.controls.bindings:
            write(canvas.controls.hint(f"quick_{name}"), row.at("left", 6), 14, theme.dim, width=14)
        write(label, row.at("left", 6 if pad else 21), 14, width=80)
        write(note, row.at("right", -5), 13, theme.good if answers else theme.dim, "right", face="regular", width=96)
    if pad:
        widgets.hints(canvas, [("next_order", "Next; hold: formation")], box.at("bottom left", dy=4), "bottom left")


def _markers(canvas: Canvas, world: World, command: Command) -> None:
    rows = world.rows(Fighter, Brain)
    at = world.columns(Transform).position
    fighter = world.columns(Fighter)
    own, enemies = rows[fighter.squad[rows] == command.squad], rows[world.columns(Team).side[rows] != command.side]
    for row, (x, y), depth in zip(own, *canvas.project(at[own])):
        if depth > 40:
            canvas.text(str(fighter.number[row]), (x, y - 8 - 1600 / depth), 13, COLORS[command.side], "bottom")
    distances = math3d.length(at.take(enemies, 0) - world.get(command.squad, Transform).position)
    near = np.argpartition(distances, _MARKED)[:_MARKED] if len(distances) > _MARKED else np.arange(len(distances))
    sizes = 4200 / distances[near].clip(105, 460)
    above_keys = canvas.window._replace(h=canvas.area.at("bottom")[1] - 95)
    widgets.markers(canvas, at[enemies[near]], faded(COLORS[1 - command.side], 0.8), sizes, within=above_keys)


def _sights(canvas: Canvas, world: World, command: Command, ship: int, data: Data) -> None:
    pose = world.get(ship, Transform)
    target = world.get(ship, Target)
    reach = world.get(ship, Fighter).range
    ahead = pose.position + math3d.forward(pose.rotation) * min(target.distance, reach)
    sights.crosshair(canvas, ahead, canvas.theme.warning if world.time - command.kill_time < 0.4 else None)
    if world.alive(target.entity) and target.distance < 1.5 * reach:
        place, drift = world.get(target.entity, Transform).position, world.get(target.entity, Body).velocity
        speed, own = data.weapons[world.get(ship, Weapon).kind].speed, world.get(ship, Body).velocity
        sights.lead_marker(canvas, pose.position, place, drift - own, speed, canvas.theme.warning)
        (x, y), depth = canvas.project(place)
        if depth > 0 and world.has(target.entity, Fighter):
            squad = world.get(world.get(target.entity, Fighter).squad, Squad)
            words = data.kinds[squad.kind].label + ("  ·  leader" if squad.leader == target.entity else "")
            canvas.text(words, (x, y + 46), 13, COLORS[squad.side], "top")


def _keys(canvas: Canvas, world: World, command: Command, data: Data) -> None:
    def show() -> None:
        theme, foot = canvas.theme, canvas.area.place("bottom", 700, 66)
        rows = widgets.panel(canvas, foot).inset(0, -3).rows(2, 6)
        for entries, row in zip(_key_lines(world, command, data, pad=pad), rows):
            widgets.hints(canvas, entries, row.at(), "center")
        for mode, tab in zip((*MODES, "hud"), foot.place("top", 700, 26, dy=-29).columns(6, 4)):
            canvas.rect(tab, "#6a3cc8e0" if mode == command.mode else theme.panel, radius=theme.radius)
            entry = ("hud", "Hide") if mode == "hud" else (f"{mode}_mode", mode.title())
            widgets.hints(canvas, [("←←", "Tactical") if mode == "tactical" and pad else entry], tab.at(), "center")

    air, lag = world.resource(Environment), world.get(command.camera, ChaseCamera).lag
    pad, speed = canvas.controls.device != "key", command.mode == "tactical" and world.get(command.camera, Chart).speed
    switches = command.assist, command.mouse, air.skybox, air.textures, air.lighting, lag, speed
    canvas.cached((command.mode, switches, pad), show)


def _key_lines(world: World, command: Command, data: Data, *, pad: bool) -> list[list[tuple[str, str]]]:
    """Two lines of the present mode's actions, with their words."""

    def switch(action: str, words: str, on: object) -> tuple[str, str]:
        return action, f"{words} {'on' if on else 'off'}"

    air, lag = world.resource(Environment), world.get(command.camera, ChaseCamera).lag
    if command.mode == "tactical":
        select, send = ("select", "send") if pad else ("Click select", "R-click send")
        time = f"Time: {SPEEDS[world.get(command.camera, Chart).speed].lower()}"
        view = [("pan_up pan_left pan_down pan_right", "Pan"), ("closer further", "Zoom")]
        return [
            [(select, "Select; drag a box"), (send, "Send or attack"), ("select_all", "All"), ("recall", "Call back")],
            [("time", time), *view, *([("spin_left spin_right", "Turn")] if not pad else []), ("flight_mode", "Fly")],
        ]
    return {
        "flight": [
            [("pitch_up pitch_down", "Pitch"), ("yaw_left yaw_right", "Yaw"), ("roll_left roll_right", "Roll"),
             ("fire", "Fire"), switch("assist", "Assist", command.assist), switch("mouse", "Mouse", command.mouse)],
            [("fore aft", "Fore, aft"), ("port starboard", "Sideways"), ("up down", "Up, down"), ("stop", "Full stop"),
             *([("my_target", "Attack my target")] if not pad else [])],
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
