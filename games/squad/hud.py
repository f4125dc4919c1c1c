"""The HUD. It shows what a decision needs, and keeps the rest behind one key."""

# portable: ignore file, since this is only drawn

from functools import partial

import numpy as np

from engine import Outcome, World
from engine.ecs import TimeScale
from engine.input import Players
from engine.kits.combat import Health, Team
from engine.kits.missions import HealthBar, countdown, draw_announcement, draw_objectives
from engine.scene import OrbitCamera
from engine.ui import Canvas, widgets
from games.squad import hud_keys, hud_sights, hud_squad, tactical_hud
from games.squad.data import Data
from games.squad.fleet import ALLIES, ENEMIES, Command, Fighter, Squad, battle_time, commands, player_of, rival_of
from games.squad.missions import Mission, statuses
from games.squad.signs import COLORS, draw_arrivals
from games.squad.tactical import SPEEDS
from games.squad.vessels import Vessel

_NEWS = 4.0  # seconds for which it shows
_REFRESH = 8  # ticks between readings: figures that change in every frame cannot be read


def draw(canvas: Canvas, world: World, data: Data, side: int = ALLIES) -> None:
    command = commands(world)[side]
    ship = player_of(world, side)
    is_flying = command.mode != "tactical"
    if not is_flying:
        tactical_hud.draw_field(canvas, world, data, command)
    if outcome := world.find_resource(Outcome):
        widgets.banner(canvas, outcome.title, world.time - command.ends, f"Score {_points(world, command):,}")
    elif not world.alive(ship):
        _offer_a_ship(canvas, world)
    if command.hud:
        if is_flying:
            hud_sights.draw_markers(canvas, world, data, command)
        if world.alive(ship) and not world.has(command.camera, OrbitCamera):
            hud_sights.draw_sights(canvas, world, data, command)
        draw_arrivals(canvas, world, data)
        for number, part in enumerate((_score, _aims, hud_squad.draw)):  # in turn, so that no frame redraws them all
            reading = number, (world.tick + 2 * number) // _REFRESH, command.news_time, command.mode, command.details
            canvas.cached(reading, partial(part, canvas, world, data, command))
        if is_flying and world.alive(ship):
            canvas.cached(("radar", (world.tick + 1) // 4), partial(hud_sights.draw_radar, canvas, world, command))
        hud_keys.draw(canvas, world, data, command)
    if not is_flying:
        tactical_hud.draw_cursor(canvas, world, command)


def _points(world: World, command: Command) -> int:
    return world.stats["score"] * (1 if command.side == ALLIES else -1)


def _offer_a_ship(canvas: Canvas, world: World) -> None:
    mission = world.find_resource(Mission)
    words = f"Take a new ship ({mission.spare_ships} left)" if mission else "Revive your squad"
    box = widgets.panel(canvas, canvas.area.place("top", 360, 100, dy=150))
    widgets.heading(canvas, "Shot down", box.at("top", dy=6), 34, canvas.theme.danger, "top", width=box.w)
    widgets.hints(canvas, [("revive", words)], box.at("bottom"), "bottom")


def _score(canvas: Canvas, world: World, data: Data, command: Command) -> None:
    """The clock and the score, the ships of each side unless a mission's aims count them, and the news."""
    top = canvas.area.place("top", 400, 52)
    shown = command.ends - world.time if command.ends else battle_time(world)
    speed = time.scale if (time := world.find_resource(TimeScale)) else 1.0
    widgets.heading(canvas, countdown(shown), top.at("top"), 26, None, "top")
    points = f"Score {_points(world, command):+,}".replace("+0", "0")
    words, color = (points, None) if speed == 1 else (f"Time {SPEEDS[speed]}", canvas.theme.warning)
    widgets.caption(canvas, words, top.at("top", dy=30), "top", color)
    if not world.find_resource(Mission):
        squad, rows = world.columns(Squad), world.rows(Squad)
        full = np.bincount(squad.side[rows], squad.size[rows], minlength=2)
        left = np.bincount(world.columns(Team).side[world.rows(Fighter)], minlength=2)
        for side, anchor in ((ALLIES, "left"), (ENEMIES, "right")):
            box = top.place(f"top {anchor}", 120, 3, dy=20)
            widgets.bar(canvas, box, left[side] / max(full[side], 1), COLORS[side])
            canvas.text(f"{left[side]:,}", box.at(f"top {anchor}", dy=-6), 17, COLORS[side], f"bottom {anchor}")
            if names := Players.of(world):
                inward = "right" if side == ALLIES else "left"
                canvas.text(names[side + 1], box.at(f"bottom {inward}", dy=8), 13, COLORS[side], f"top {inward}")
    if (age := world.time - command.news_time) < _NEWS:
        draw_announcement(canvas, top.place("top", canvas.area.w - 580, 32, dy=58), command.news, age, seconds=_NEWS)
    elif not (any(map(world.find_resource, (Mission, Players, Outcome))) or world.alive(rival_of(world))):
        offer = [("respawn", "Enemy leader down: respawn his squad")]
        widgets.hints(canvas, offer, top.at("top", dy=66), "top", plate=True)


def _aims(canvas: Canvas, world: World, data: Data, command: Command) -> None:
    """A mission's aims, and the hulls of the vessels in it."""
    if not (mission := world.find_resource(Mission)):
        return
    plan = data.missions[mission.name]
    vessels = world.query(Vessel, Health, Team)
    bars = [HealthBar.of(vessel.name, health, COLORS[team.side]) for _, (vessel, health, team) in vessels]
    draw_objectives(canvas, canvas.area.place("top left", 230, 0), statuses(world, plan), bars, size=14)
