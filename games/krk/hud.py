"""The cockpit: a panel with two screens, and a head-up display over the view."""

import numpy as np

from engine import Array, Body, Transform, World, math3d
from engine.collision import Collider
from engine.gameplay import Cloak, DamageZones, Energy, Health, Outcome, Projectile, WaveProgress
from engine.ui import Box, Canvas, faded, widgets
from games.krk.arena import BARRIERS, CORNERS, CYAN, GREEN, VIOLET
from games.krk.craft import Alien, Pilot
from games.krk.data import Craft, Data
from games.krk.rules import docked

BLUE, GOLD, METAL, GLASS = "#4aa8ff", "#ffe08a", "#1a1c28", "#07120f"
SCANNER_RANGE = 330.0  # metres
ZONES = {"Front": (0, 0, 1, 0.38), "Right": (0.5, 0.38, 1, 0.68), "Rear": (0, 0.68, 1, 1), "Left": (0, 0.38, 0.5, 0.68)}
KEYS = [("forward reverse left right", "Drive"), ("fire", "Fire"), ("hop", "Hop"), ("cloak", "Cloak")]


class Cockpit:
    """Draws one frame's instruments."""

    def __init__(self, canvas: Canvas, world: World, data: Data, mech: Craft) -> None:
        self.canvas, self.theme, self.world, self.data, self.mech = canvas, canvas.theme, world, data, mech
        self.player = world.first(Pilot)
        self.pilot, self.pose = world.get(self.player, Pilot), world.get(self.player, Transform)
        self.health, self.energy = world.get(self.player, Health), world.get(self.player, Energy)
        self.places, self.aliens = world.columns(Transform).position, world.rows(Alien)

    def draw(self) -> None:
        if self.health.hull > 0:
            self.speed = math3d.dot(self.world.get(self.player, Body).velocity, math3d.forward(self.pose.rotation))
            if (left := 1 - self.health.since_hit / 0.45) > 0:
                flicker = (0, 0, 1, 1) if self.world.tick // 4 % 2 else (1, 0, 0, 1)
                self.canvas.image("krk/plasma.png", self.canvas.window, (1, 1, 1, left), crop=flicker)
            self._sights()
            if self.pilot.head_up:
                self._head_up()
            self._panel()
        self._announcements()

    def _sights(self) -> None:
        canvas, world, rows = self.canvas, self.world, self.aliens
        centre = canvas.project(self.pose.position + math3d.forward(self.pose.rotation) * 130)[0]
        ticks = np.array([(-1, 0), (1, 0), (0, 1)])
        canvas.lines(centre + ticks * 9, centre + ticks * 20, self.theme.accent, 2)
        canvas.circle(centre, 2, self.theme.accent)
        if not len(rows):
            return
        places, health = self.places[rows], world.columns(Health)
        offsets = places - self.pose.position
        sizes = np.clip(world.columns(Collider).radius[rows] * 850 / (math3d.length(offsets) + 1), 12, 120)
        points, seen = widgets.markers(canvas, places, self.theme.text, sizes)
        left = (health.hull + health.shield)[rows[seen]] / (health.max_hull + health.max_shield)[rows[seen]]
        starts, widths = points[seen] - sizes[seen, None] * (0.6, 1), sizes[seen, None] * (1.2, 0)
        canvas.lines(starts, starts + widths, faded(METAL, 0.7), 6)
        canvas.lines(starts, starts + widths * left[:, None], GOLD, 3)
        if seen.any():
            n = np.argmin(np.where(seen, math3d.length(points - centre), np.inf))
            speed = self.data.weapons[self.mech.weapon].speed + max(self.speed, 0)
            lead = self.pose.position + math3d.intercept(offsets[n], world.columns(Body).velocity[rows[n]], speed)
            point, depth = canvas.project(lead)
            if depth > 0:
                canvas.path(point + np.array([(0, -7), (7, 0), (0, 7), (-7, 0)]), GOLD, 2, closed=True)

    def _head_up(self) -> None:
        canvas, area, progress = self.canvas, self.canvas.area, self.world.resource(WaveProgress)
        canvas.gradient(canvas.window._replace(h=area.y + 80), faded(self.theme.panel, 0.7), faded(self.theme.panel, 0))
        of = "" if progress.endless else f" / {len(self.data.match.waves)}"
        widgets.readout(canvas, "Wave", f"{max(progress.number, 1)}{of}", area.at("top left"))
        widgets.readout(canvas, "Aliens", str(len(self.aliens) + len(progress.waiting)), area.at("top left", 110))
        widgets.readout(canvas, "Kills", str(self.world.stats["kills"]), area.at("top right", -130), "right")
        widgets.readout(canvas, "Score", f"{self.world.stats['score']:,}", area.at("top right"), "right")
        heading, (x, y) = -np.degrees(math3d.heading(self.pose.rotation)), area.at("top")
        marks = (np.arange(-4, 6) + heading // 10) * 10
        tops = np.column_stack([x + (marks - heading) * 3.2, np.full(len(marks), y)])
        canvas.lines(tops, tops + np.outer(np.where(marks % 30, 4, 10), (0, 1)), faded(self.theme.accent, 0.8))
        canvas.text(f"{round(heading) % 360:03}°", (x, y + 25), 20, self.theme.accent, "center")
        position = "    ".join(f"{axis} {round(value)}" for axis, value in zip("XYZ", self.pose.position))
        widgets.caption(canvas, position, (x, y + 47), "center")

    def _panel(self) -> None:
        canvas = self.canvas
        x, y = canvas.area.at("bottom", dy=14)
        half, foot = min(canvas.area.w / 2, 560), canvas.window.h + 2
        wing = np.array(
            [(half + 50, foot - y), (half + 10, -140), (half - 10, -158), (half - 232, -158), (half - 292, -58)]
        )
        outline = np.vstack([wing * (-1, 1), wing[::-1]]) + (x, y)
        canvas.polygon(outline, METAL)
        canvas.path(outline + (0, 4), "#2e3346", 8)
        canvas.path(outline, "#78829c", 2)
        screens = Box(x - half + 14, y - 142, 2 * half - 28, 142)
        left, right = screens.place("left", 212, 142), screens.place("right", 212, 142)
        self._screen(left, "scanner", "Scanner" if self.pilot.scanner else "Off")
        self._screen(right, "display", ("Meters", "Hull", "Off")[self.pilot.display])
        if self.pilot.scanner:
            self._scanner(left.at("right", -72), 66)
        if self.pilot.display < 2:
            (self._meters, self._hull)[self.pilot.display](right.inset(12, 8))
        self._console(Box(x - half + 280, y - 22, 2 * half - 560, 12))

    def _screen(self, box: Box, action: str, title: str) -> None:
        self.canvas.rect(box, GLASS, radius=6)
        self.canvas.rect(box, faded(self.theme.accent, 0.35), radius=6, outline=1)
        self.canvas.text(title.upper(), box.at("top left", 10, 10), 12, self.theme.accent, "top left", spacing=0.08)
        corner = "bottom left" if action == "scanner" else "top right"
        widgets.keycap(self.canvas, self.canvas.controls.hint(action), box.inset(6).at(corner), corner)

    def _scanner(self, centre: tuple[float, float], radius: float) -> None:
        canvas, arena, shots = self.canvas, self.data.arena, self.world.rows(Projectile)
        widgets.radar(canvas, centre, radius)
        sweep = self.world.time * 3
        canvas.arc(centre, radius - 2, sweep, sweep + 0.7, faded(self.theme.accent, 0.12), radius - 2)
        frame, own = math3d.euler(math3d.heading(self.pose.rotation)), self.world.columns(Projectile).side[shots] == 0
        layers: list[tuple[Array, str, float, bool]] = [
            (BARRIERS * arena.reach, GREEN, 2, True),
            (CORNERS * arena.telepods, VIOLET, 3, True),
            (np.zeros(3), CYAN, 5, True),
            (self.places[shots[own]], GOLD, 1.3, False),
            (self.places[shots[~own]], "#c8ffb0", 1.5, False),
            (self.places[self.aliens], self.theme.danger, 3.4, True),
        ]
        for places, color, size, pin in layers:
            offsets = math3d.unrotate(frame, places - self.pose.position) / SCANNER_RANGE
            widgets.blips(canvas, centre, radius, offsets, color, size, pin=pin)
        canvas.polygon(np.array([(0, -7), (5, 5), (0, 2), (-5, 5)]) + centre, BLUE)

    def _meters(self, box: Box) -> None:
        theme, damage = self.theme, 1 - self.health.hull / self.health.max_hull
        meters = [
            ("Speed", abs(self.speed) / self.mech.top_speed, theme.danger if self.speed < -0.5 else BLUE, self.speed),
            ("Damage", damage, theme.danger, damage * 100),
            ("Energy", self.energy.level / self.energy.capacity, theme.warning, self.energy.level),
        ]
        for n, (label, share, color, value) in enumerate(meters):
            widgets.bar(self.canvas, Box(box.x, box.y + 45 + n * 36, box.w, 8), share, color, label, str(round(value)))

    def _hull(self, box: Box) -> None:
        plan, theme = box.place("bottom left", 108, 108, -4), self.theme
        lost = self.world.get(self.player, DamageZones).lost / self.health.max_hull
        for n, ((zone, (left, top, right, bottom)), share) in enumerate(zip(ZONES.items(), lost)):
            color = theme.good if share < 0.01 else theme.warning if share < 0.2 else theme.danger
            part = Box(plan.x + left * plan.w, plan.y + top * plan.h, (right - left) * plan.w, (bottom - top) * plan.h)
            self.canvas.image(self.mech.plan, part, color, crop=(left, top, right, bottom))
            self.canvas.text(f"{zone} {share:.0%}", box.at("top right", dy=40 + n * 24), 15, color, "right")

    def _console(self, box: Box) -> None:
        """What a pilot must know even with both screens off."""
        canvas, health, theme = self.canvas, self.health, self.theme
        shield, tubes, hull = box.columns(3, 22)
        widgets.bar(canvas, shield, health.shield / max(health.max_shield, 1), BLUE, "Shield", f"{health.shield:.0f}")
        share = health.hull / health.max_hull
        widgets.bar(
            canvas, hull, share, theme.good if share > 0.4 else theme.danger, "Hull", f"{np.ceil(health.hull):.0f}"
        )
        torpedo, slots = self.data.weapons[self.mech.weapon], 6
        flying = (self.world.columns(Projectile).owner[self.world.rows(Projectile)] == self.player).sum()
        ready = (torpedo.limit or slots + flying) - flying if self.energy.level >= torpedo.energy else 0
        widgets.caption(canvas, "Torpedoes", tubes.at("top", dy=-6), "bottom")
        for n, tube in enumerate(tubes.columns(slots, 4)):
            canvas.rect(tube, faded(GOLD, 1 if n < ready else 0.18), radius=2)

    def _announcements(self) -> None:
        canvas, world, progress = self.canvas, self.world, self.world.resource(WaveProgress)
        waves, foot = self.data.match.waves, canvas.area.at("bottom", dy=-72)
        if outcome := world.find_resource(Outcome):
            detail = "The judge finds for your world" if outcome.won else "Your world has lost its claim"
            widgets.banner(canvas, outcome.title, 1, detail, GOLD if outcome.won else None)
            return
        if progress.number:
            title = waves[progress.number - 1].title if progress.number <= len(waves) else "They grow stronger"
            widgets.banner(canvas, f"Wave {progress.number}", world.time - progress.began, title, seconds=3)
        if status := self._status():
            box = Box(*foot, 0, 0).place("bottom", canvas.measure(status[0], 16) + 28, 28)
            canvas.rect(box, self.theme.panel, radius=14)
            canvas.text(status[0], box.at(), 16, status[1], "center")
        elif world.time < 12:
            canvas.rect(Box(*foot, 0, 0).place("bottom", 400, 32, dy=6), self.theme.panel, radius=8)
            widgets.hints(canvas, KEYS, foot, "bottom")

    def _status(self) -> tuple[str, str] | None:
        if self.world.get(self.player, Cloak).on:
            return "Cloaked", BLUE
        if docked(self.world, self.player):
            return "Repairing and recharging", CYAN
        if self.health.hull < 0.4 * self.health.max_hull:
            return "Hull failing: get to the station", self.theme.danger
        return ("Energy low", self.theme.warning) if self.energy.level < 10 else None
