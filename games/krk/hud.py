"""The cockpit: a panel with two screens, and a head-up display over the view."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from engine import Array, Body, Outcome, Transform, World, math3d
from engine.collision import Collider
from engine.ecs import code, rgba
from engine.kits.combat import DamageZones, Energy, Health, Projectile, Stealth, WaveProgress
from engine.kits.flight import sights
from engine.kits.missions import countdown
from engine.ui import Box, Canvas, faded, widgets
from games.krk.arena import BARRIERS, CORNERS, CYAN, GREEN, VIOLET
from games.krk.console import plate
from games.krk.craft import Pilot, craft_of
from games.krk.data import Arena, Craft, Data
from games.krk.judge import Watched
from games.krk.riding import SIGHTED, height_at
from games.krk.rivals import COLORS, KILLS_TO_WIN, SECONDS, Contest, standings
from games.krk.rules import docked, marked, repairing, station
from games.krk.sensors import in_sight, rivals_of

BLUE, GOLD, RED, METAL, GLASS = "#4aa8ff", "#ffe08a", "#ff5d5d", "#1a1c28", "#07120f"
EDGE = "#0a060c"  # round whatever is drawn straight over the view
SCANNER_RANGE, SCANNER_RADIUS = 330.0, 66.0  # metres, and canvas units
BLIP_COLORS = np.array([rgba(color) for color in (GREEN, VIOLET, CYAN, "#ffffffc0", RED)])
BLIP_SIZES = np.array([2, 3, 5, 1.3, 3.4])  # barriers, telepods, the station, shots, aliens
TUBES = 6
KEYS = [
    ("forward slide_left reverse slide_right", "Drive"),
    ("Mouse", "Aim"),
    ("fire", "Fire"),
    ("hop", "Hop"),
    ("cloak", "Cloak"),
]
# Parts of a picture, by left, top, right and bottom.
ZONES = {"Front": (0, 0, 1, 0.4), "Right": (0.5, 0.4, 1, 0.7), "Rear": (0, 0.7, 1, 1), "Left": (0, 0.4, 0.5, 0.7)}
RIM = [(0, 0, 1, 0.2), (0, 0.2, 0.18, 0.8), (0.82, 0.2, 1, 0.8), (0, 0.8, 1, 1)]


class Cockpit:
    """Draws one frame's instruments."""

    def __init__(self, canvas: Canvas, world: World, data: Data, mech: Craft, arena: Arena, number: int = 1) -> None:
        self.arena = arena
        self.canvas = canvas
        self.theme = canvas.theme
        self.world = world
        self.data = data
        self.mech = mech
        self.player, self.progress = craft_of(world, number), world.resource(WaveProgress)
        self.pilot, self.pose = world.get(self.player, Pilot), world.get(self.player, Transform)
        self.health, self.energy = world.get(self.player, Health), world.get(self.player, Energy)
        self.places, self.aliens = world.columns(Transform).position, rivals_of(world, self.player)
        self.contest = world.find_resource(Contest)
        self.shots, self.nose = world.rows(Projectile), math3d.forward(self.pose.rotation)
        self.speed = math3d.dot(world.get(self.player, Body).velocity, self.nose) if self.health.hull > 0 else 0.0
        self.panel = canvas.area.place("bottom", min(canvas.area.w, 1120) - 28, 142, dy=14)
        self.left, self.right = self.panel.place("left", 212, 142), self.panel.place("right", 212, 142)

    def draw(self) -> None:
        if self.health.hull > 0:
            if (wash := 1 - self.health.since_hit / 0.45) > 0:
                for crop in RIM:  # its middle is clear, and would cost a software renderer as much as the rest
                    self._part(self.data.match.plasma, self.canvas.window, crop, faded("white", 0.65 * wash))
            self._sights()
            if self.pilot.head_up:
                self._head_up()
            self._instruments()
        self._announcements()

    def _kept(self, draw: Callable[..., object], *values: object) -> None:
        """Draw something that depends only on the values."""
        self.canvas.cached((draw.__name__, values), partial(draw, *values))

    def _part(self, image: str, box: Box, crop: tuple[float, ...], tint: object) -> None:
        left, top, right, bottom = crop
        part = Box(box.x + left * box.w, box.y + top * box.h, (right - left) * box.w, (bottom - top) * box.h)
        self.canvas.image(image, part, tint, crop=crop)

    def _sights(self) -> None:
        canvas = self.canvas
        world = self.world
        rows = self.aliens
        health = self.world.columns(Health)
        centre = self._sighted(self.nose)
        offsets = self.places[rows] - self.pose.position
        sizes = np.clip(world.columns(Collider).radius[rows] * 850 / (math3d.length(offsets) + 1), 12, 120)
        widgets.markers(canvas, self.places[rows], EDGE, sizes, width=5)
        points, seen = widgets.markers(canvas, self.places[rows], self.theme.text, sizes, width=2.2)
        self._crosshair(centre)
        if not seen.any():
            return
        left = (health.hull + health.shield)[rows[seen]] / (health.max_hull + health.max_shield)[rows[seen]]
        starts, widths = points[seen] - sizes[seen, None] * (0.6, 1), sizes[seen, None] * (1.2, 0)
        canvas.lines(starts, starts + widths, faded(METAL, 0.7), 6)
        canvas.lines(starts, starts + widths * left[:, None], GOLD, 3)
        n = np.argmin(np.where(seen, math3d.length(points - centre), np.inf))
        speed = self.data.weapons[self.mech.weapon].speed + max(self.speed, 0)
        drift = world.columns(Body).velocity[rows[n]]
        sights.lead_marker(canvas, self.pose.position, self.places[rows[n]], drift, speed, GOLD)

    def _sighted(self, way: Array) -> Array:
        """Where a torpedo that is fired this way will be seen, at the range of the enemy that lies that way."""
        here, floor = self.pose.position, self.arena.floor
        offsets = self.places[self.aliens] - here
        ranges = math3d.length(offsets)
        weights = np.maximum(math3d.dot(offsets, way) / (ranges + 1e-9) - 0.93, 0) / 0.004  # so that it never jumps
        there = here + way * (SIGHTED + (weights * ranges).sum()) / (1 + weights.sum())
        there[1] += height_at(self.world, floor, there) - height_at(self.world, floor, here)
        return self.canvas.project(there)[0]

    def _crosshair(self, centre: Array) -> None:
        """White on a dark edge, so that one or the other shows against sky, sand, fire and plasma."""
        canvas, ticks = self.canvas, np.array([(-1, 0), (1, 0), (0, 1), (0, 0)])
        mark = self._sighted(math3d.rotate(math3d.euler(self.pilot.aim), self.nose))
        for color, spread in ((EDGE, 5.0), ("white", 0.0)):
            canvas.lines(centre + ticks * 10, centre + ticks * 22, color, 3 + spread)
            if abs(mark[0] - centre[0]) > 4:
                canvas.circle(mark, 7 + spread / 2, color, outline=2 + spread)

    def _figures(self) -> list[tuple[str, str]]:
        stats, progress = self.world.stats, self.progress
        wave = f"{max(progress.number, 1)}" + ("" if progress.endless else f" / {len(self.data.match.waves)}")
        figures = [("Wave", wave), ("Aliens", str(len(self.aliens) + len(progress.waiting)))]
        if self.contest is None:
            figures += [("Kills", str(stats["kills"])), ("Score", f"{stats['score']:,}")]
        else:
            if not self.contest.together:
                figures = [("Time", countdown(SECONDS - self.world.time)), ("To win", str(KILLS_TO_WIN))]
            last = ("Lives", max(self.contest.lives, 0)) if self.contest.together else ("Lost", self.pilot.falls)
            figures += [("Kills", str(self.pilot.kills)), (last[0], str(last[1]))]
        return figures

    def _head_up(self) -> None:
        canvas = self.canvas
        self._kept(self._tally, *self._figures())
        if self.contest:
            self._players()
        heading, (x, y) = -np.degrees(math3d.bearing(self.nose)), canvas.area.at("top")
        marks = (np.arange(-4, 6) + heading // 10) * 10
        tops = np.column_stack([x + (marks - heading) * 3.2, np.full(len(marks), y)])
        canvas.lines(tops, tops + np.outer(np.where(marks % 30, 4, 10), (0, 1)), faded(self.theme.accent, 0.8))
        canvas.text(f"{round(heading) % 360:03}°", (x, y + 24), 20, self.theme.accent, "center")
        position = "    ".join(f"{axis} {round(value)}" for axis, value in zip("XYZ", self.pose.position))
        widgets.caption(canvas, position, (x, y + 49), "center")

    def _tally(self, *figures: tuple[str, str]) -> None:
        canvas, area = self.canvas, self.canvas.area
        canvas.rect(area.place("top", 250, 52, dy=10), faded(self.theme.panel, 0.7), radius=self.theme.radius)
        for side, dx in (("left", -10), ("right", 10)):
            canvas.rect(area.place(f"top {side}", 226, 60, dx, -9), faded(self.theme.panel, 0.7))
        for (label, value), (side, dx) in zip(figures, (("left", 0), ("left", 120), ("right", -140), ("right", 0))):
            widgets.readout(canvas, label, value, area.at(f"top {side}", dx), side)

    def _players(self) -> None:
        """The standings, and a name over each other player who is not cloaked."""
        canvas, world = self.canvas, self.world
        order = standings(world)
        table = canvas.area.place("top right", 250, 24 * len(order) + 10, dy=68)
        canvas.rect(table, self.theme.panel, radius=self.theme.radius)
        for row, (name, pilot) in zip(table.inset(10, 5).rows(len(order)), order):
            color = COLORS[pilot.number - 1]
            canvas.text(name, row.at("left"), 17, color, width=row.w - 28)
            canvas.text(str(pilot.kills), row.at("right"), 17, color, "right")
            craft = craft_of(world, pilot.number)
            point, depth = canvas.project(world.get(craft, Transform).position + np.array([0, 12, 0]))
            if craft != self.player and depth > 1 and not world.get(craft, Stealth).on:
                canvas.text(name, point - (0, 12), 15, color, "bottom")

    def _instruments(self) -> None:
        pilot = self.pilot
        health = self.health
        hint = self.canvas.controls.hint
        theme = self.theme
        titles = "Scanner" if pilot.scanner else "Off", ("Meters", "Hull", "Off")[pilot.display]
        self._kept(self._frame, titles, (hint("scanner"), hint("display")))
        if pilot.scanner:
            self._scanner(self.left.at("right", -72))
        if pilot.display == 0:
            rows = [self.right.place("top", 188, 8, dy=53 + 36 * n) for n in range(3)]
            self._meter(rows[0], "Speed", self.speed, self.mech.top_speed, RED if self.speed < -0.5 else BLUE)
            self._meter(rows[1], "Damage", health.max_hull - health.hull, health.max_hull, RED)
            self._meter(rows[2], "Energy", self.energy.level, self.energy.capacity, theme.warning)
        elif pilot.display == 1:
            self._kept(self._hull, *(self.world.get(self.player, DamageZones).lost / health.max_hull).round(2))
        shield, tubes, hull = self.panel.place("bottom", self.panel.w - 532, 12, dy=-10).columns(3, 22)
        self._meter(shield, "Shield", health.shield, max(health.max_shield, 1), BLUE)
        self._meter(hull, "Hull", max(health.hull, 1), health.max_hull, RED if self._failing else theme.good)
        shot = self.world.columns(Projectile)
        flying = np.count_nonzero(
            (shot.owner[self.shots] == self.player) & (shot.kind[self.shots] == code(self.mech.weapon))
        )
        torpedo = self.data.weapons[self.mech.weapon]
        self._kept(self._tubes, tubes, (self.energy.level >= torpedo.energy) * (1 - flying / (torpedo.limit or np.inf)))

    def _frame(self, titles: tuple[str, str], keys: tuple[str, str]) -> None:
        canvas = self.canvas
        accent = self.theme.accent
        x, y = self.panel.at("bottom")
        wing = np.array([(64, canvas.window.h + 2 - y), (24, -140), (4, -158), (-218, -158), (-278, -58)])
        wing += (self.panel.w / 2, 0)
        outline = np.vstack([wing * (-1, 1), wing[::-1]]) + (x, y)
        canvas.polygon(outline, METAL)
        canvas.path(outline + (0, 4), "#2e3346", 8)
        canvas.path(outline, "#78829c", 2)
        for box, title, key, corner in zip((self.left, self.right), titles, keys, ("bottom left", "top right")):
            canvas.gradient(box, GLASS, "#0c241c")
            canvas.path(
                [box.at(c) for c in ("top left", "top right", "bottom right", "bottom left")], "#2f6248", closed=True
            )
            canvas.text(title.upper(), box.at("top left", 10, 10), 12, accent, "top left", spacing=0.08)
            widgets.keycap(canvas, key, box.inset(6).at(corner), corner)
        if self.pilot.scanner:
            widgets.radar(canvas, centre := self.left.at("right", -72), SCANNER_RADIUS)
            canvas.polygon(np.array([(0, -7), (5, 5), (0, 2), (-5, 5)]) + centre, BLUE)

    def _scanner(self, centre: tuple[float, float]) -> None:
        arena = self.arena
        fixed = BARRIERS * arena.reach, CORNERS * arena.telepods, np.zeros((int(arena.station), 3))
        groups = *fixed, self.places[in_sight(self.world, self.player, self.shots)], self.places[self.aliens]
        kinds = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        spots = self._blips(np.vstack(groups), centre)
        self.canvas.dots(spots, BLIP_SIZES[kinds], BLIP_COLORS[kinds])
        if charge := station(self.world).charge:
            self.canvas.arc(spots[kinds == 2][0], 9, 0, math.tau * charge, CYAN, 2)

    def _blips(self, places: Array, centre: tuple[float, float]) -> Array:
        """Where places are on the scanner."""
        offsets = math3d.unrotate(self.pose.rotation, places - self.pose.position)[..., ::2] / SCANNER_RANGE
        return math3d.clamp_length(offsets, 1) * (SCANNER_RADIUS - 4) + centre

    def _meter(self, box: Box, label: str, value: float, full: float, color: str) -> None:
        shown = round(value)
        self._kept(widgets.bar, self.canvas, box, abs(shown) / full, color, label, str(shown))

    def _hull(self, *lost: float) -> None:
        for n, ((zone, crop), share) in enumerate(zip(ZONES.items(), lost)):
            color = self.theme.good if not share else self.theme.warning if share < 0.2 else RED
            self._part(self.mech.plan, self.right.place("bottom left", 108, 108, 8, -8), crop, color)
            words = f"{zone} -{share:.0%}" if share else f"{zone} OK"
            self.canvas.text(words, self.right.at("top right", -12, 48 + n * 24), 15, color, "right")

    def _tubes(self, box: Box, ready: float) -> None:
        widgets.caption(self.canvas, "Torpedoes", box.at("top", dy=-6), "bottom")
        for n, tube in enumerate(box.columns(TUBES, 4)):
            self.canvas.rect(tube, faded(GOLD, 1 if n < round(ready * TUBES) else 0.18), radius=2)

    def _announcements(self) -> None:
        canvas = self.canvas
        world = self.world
        foot = Box(*self.canvas.area.at("bottom", dy=-82), 0, 0)
        if outcome := world.find_resource(Outcome):
            widgets.banner(canvas, outcome.title, 1, "" if self.contest else self._verdict(outcome.won))
            return
        if alarm := self._alarm():
            self._draw_alarm(alarm)
        else:
            self._banner()
        if status := self._status():
            canvas.rect(foot.place("center", canvas.measure(status[0], 16) + 28, 28), self.theme.panel, radius=14)
            canvas.text(status[0], foot.at(), 16, status[1], "center")
        elif self.contest and world.time < 15:  # a network match has no lessons
            keys = partial(widgets.hints, canvas, KEYS, foot.at(), "center", plate=True)
            canvas.cached((foot, canvas.controls.device), keys)

    def _verdict(self, won: bool) -> str:
        return "The judge finds for your world" if won else "Your world has lost its claim"

    def _alarm(self) -> str:
        seconds = marked(self.world, self.player)
        if not seconds:
            return ""
        has_stayed = self.world.get(self.player, Watched).stayed >= self.data.match.judge.patience
        return f"The judge strikes in {math.ceil(seconds)}: {'move' if has_stayed else 'stop circling'}!"

    def _banner(self) -> None:
        if number := self.progress.number:
            waves = self.data.match.waves
            title = waves[number - 1].title if number <= len(waves) else "They grow stronger"
            widgets.banner(self.canvas, f"Wave {number}", self.world.time - self.progress.began, title, seconds=3)

    def _draw_alarm(self, words: str) -> None:
        """Words in a frame, under the compass."""
        canvas, words = self.canvas, self.canvas.translated(words).upper()
        box = canvas.area.place("top", min(canvas.measure(words, 22) + 48, 600), 40, dy=74)
        plate(canvas, box, faded(METAL, 0.9), RED, cut=10)
        canvas.text(words, box.at(), 22, None, "center", width=box.w - 32)

    @property
    def _failing(self) -> bool:
        return self.health.hull < 0.4 * self.health.max_hull

    def _status(self) -> tuple[str, str] | None:
        if self.world.get(self.player, Stealth).on:
            return "Cloaked", BLUE
        charge = station(self.world).charge
        if repairing(self.world, self.player):
            return f"Repairing and recharging: {charge:.0%} left", CYAN
        if docked(self.world, self.player):
            return "No repairs under fire" if charge else "The station is drained: leave it to refill", RED
        if self._failing and not self.arena.station:
            return "Hull failing: find a green cross", RED
        if self._failing:
            return f"Hull failing: get to the station ({charge:.0%} charged)", RED
        return ("Energy low", self.theme.warning) if self.energy.level < 10 else None
