"""Markers and sights over the view, with the mission, the target, the ship and the radar in its corners."""

import numpy as np

from engine import Array, Camera, Model, Outcome, Transform, World, math3d
from engine.ai import Brain
from engine.collision import CollisionMesh, sizes_of
from engine.ecs import row_of
from engine.kits.combat import Energy, Health, WaveProgress, Weapon
from engine.kits.flight import Cruise, sights
from engine.ui import Box, Canvas, faded, widgets
from games.spacecombat.data import Data
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.helm import MOUSE_DEAD, MOUSE_FULL, Inset, straying
from games.spacecombat.instruments import Instruments
from games.spacecombat.mission_hud import FRIEND, WAYPOINT, MissionHud
from games.spacecombat.rules import incoming
from games.spacecombat.spawning import Bounty, Player
from games.spacecombat.victory import is_watching_grave

SHIELD = "#6fdcff"
RADAR_RANGE = 900.0  # metres


def _arc(bearing: float) -> Array:
    """A short piece of the unit circle on the canvas, round a bearing that is clockwise from the top."""
    angles = bearing + np.linspace(-0.3, 0.3, 7)
    return np.column_stack([math3d.sin(angles), -math3d.cos(angles)])


class Hud(Instruments):
    """Draws one frame's instruments."""

    def __init__(self, canvas: Canvas, world: World, data: Data) -> None:
        super().__init__(world, data)
        self.canvas = canvas
        self.theme = canvas.theme
        self.spare = max(canvas.text_size - 1, 0.0)  # the plates grow by this, to hold the player's size of text
        self.missiles = incoming(world)
        self.watching = world.get(world.first(Inset), Camera).active
        self.campaign = MissionHud(canvas, self, self.state) if self.state else None

    def draw(self) -> None:
        area = self.canvas.area
        if is_watching_grave(self.world):
            self._curtain()
            return
        is_over = self.world.find_resource(Outcome) is not None
        if not is_over:
            if self.world.get(self.ship, Player).mouse:
                self._stick()
            self._markers()
            if self.campaign:
                self.campaign.markers()
            self._sights()
        width = 236 + 190 * self.spare
        self._ship(area.place("bottom left", width, 196 + 40 * self.spare))
        self._radar(area.at("bottom right", -92, -92), 86)
        if self.chosen.any():
            self._target(area.place("top right", width, 150 + 50 * self.spare))
        if self.watching:
            self._inset(self.canvas.viewport(1))
        if self.campaign:
            self.campaign.panels(brief=self.watching)
        else:
            self._waves()
        self._announcements()
        if self.campaign and not is_over:
            self.campaign.labels()

    def _curtain(self) -> None:
        """Two black bands round the flagship's end, with the result in the lower."""
        canvas = self.canvas
        lower = canvas.window.place("bottom", canvas.window.w, 72)
        canvas.rect(lower._replace(y=0), "black")
        canvas.rect(lower, "black")
        if outcome := self.world.find_resource(Outcome):
            widgets.heading(canvas, outcome.title, lower.at(), 32, self.theme.accent)

    def _stick(self) -> None:
        """How far the mouse has pushed the stick, from the crosshair to the ring at which the turn is hardest."""
        canvas, stick = self.canvas, self.world.get(self.ship, Player).stick
        if math3d.length(stick) > MOUSE_DEAD:
            centre, unit = canvas.project(self._aim)[0], canvas.window.h / 2
            bearing, tip = float(math3d.atan2(stick[0], stick[1])), centre + stick * (unit, -unit)
            canvas.path(centre + _arc(bearing) * MOUSE_FULL * unit, faded(SHIELD, 0.5), 2)
            canvas.line(centre, tip, faded(SHIELD, 0.35), 2)
            canvas.circle(tip, 5, SHIELD, outline=2)

    @property
    def _aim(self) -> Array:
        """The place in the world that the crosshair covers."""
        distance = self.distances[self.chosen].sum() or 400.0
        return self.pose.position + math3d.forward(self.pose.rotation) * max(distance, 100)

    def _markers(self) -> None:
        canvas, rows = self.canvas, row_of(self.enemies)
        sizes = np.clip(sizes_of(self.world, rows)[0] * 560 / (self.distances + 1), 9, 110)
        others = ~self.chosen & (self.world.has(self.enemies, Dogfighter) | self.marked)
        covered = canvas.viewport(1).at("right")[0] if self.watching else 0
        clear = canvas.window._replace(x=covered, w=canvas.window.w - covered)
        for marked, size, color, width in (
            (self.enemies[others], sizes[others], self.theme.danger, 2.0),
            (self.enemies[self.chosen], sizes[self.chosen] + 5, self.theme.accent, 3.0),
            (self.world.ids[self.missiles], 6, self.theme.text, 1.5),
        ):
            if len(marked):
                widgets.markers(canvas, self.places(marked), color, size, width=width, within=clear)

    def _sights(self) -> None:
        world, distance = self.world, self.distances[self.chosen].sum()
        sights.crosshair(self.canvas, self._aim)
        if self.chosen.any() and self.health.hull > 0 and (gun := self.arsenal.active("gun")):
            kind = self.data.weapons[world.get(gun, Weapon).kind]
            drift = self.velocity(self.target) - self.velocity(self.ship) * (kind.inherit == "all")
            color = self.theme.accent if distance < kind.speed * kind.life else faded(self.theme.dim, 0.6)
            sights.lead_marker(self.canvas, self.pose.position, self.places(self.target), drift, kind.speed, color)

    def _condition(self, box: Box, health: Health) -> None:
        left, right = box.columns(2, 14)
        share, shield = health.hull / health.max_hull, health.shield / max(health.max_shield, 1)
        widgets.bar(self.canvas, left, shield, SHIELD, "Shield", f"{shield:.0%}" if health.max_shield else "–")
        widgets.bar(
            self.canvas, right, share, self.theme.good if share > 0.4 else self.theme.danger, "Hull", f"{share:.0%}"
        )

    def _ship(self, frame: Box) -> None:
        canvas = self.canvas
        world = self.world
        box = frame.inset(12)
        weapons = {
            group: world.get(held, Weapon) for group in self.arsenal.groups if (held := self.arsenal.active(group))
        }
        rows = tuple((canvas.controls.hint(f"switch_{group}"), own.kind, own.ammo) for group, own in weapons.items())

        def plate() -> None:
            widgets.panel(canvas, frame)
            for (switch, kind, ammo), row in zip(rows, box._replace(h=60).rows(2)):
                key = widgets.keycap(canvas, switch, row.at("left", dy=-3))
                canvas.text(self.data.weapons[kind].label or kind, key.at("right", 9), 18, width=row.w - 76)
                if ammo >= 0:
                    color = self.theme.accent if ammo else self.theme.danger
                    canvas.text(f"×{ammo}", row.at("right", dy=-3), 18, color, "right")

        canvas.cached(("weapons", rows, self.theme.danger), plate)
        energy, drive = world.get(self.ship, Energy), world.get(self.ship, Cruise)
        speed, power, condition = box.place("bottom", box.w, 86 + 28 * self.spare).rows(3, 32 + 14 * self.spare)
        widgets.bar(
            canvas, speed, drive.speed / max(drive.top_speed, 1), self.theme.text, "Speed", f"{drive.speed:.0f} m/s"
        )
        widgets.bar(canvas, power, energy.level / energy.capacity, None, "Energy", f"{energy.level:.0f}")
        self._condition(condition, self.health)

    def _target(self, frame: Box) -> None:
        canvas = self.canvas
        world = self.world
        box = widgets.panel(self.canvas, frame, "Target")
        label = world.get(self.target, Bounty).label
        canvas.text(
            label, box.at("top left", dy=2 + 10 * self.spare), 22, self.theme.accent, "top left", width=box.w - 64
        )
        readings = (
            f"{self.distances[self.chosen][0]:,.0f} m away",
            f"{math3d.length(self.velocity(self.target)):.0f} m/s",
        )
        for n, reading in enumerate(readings):
            canvas.text(reading, box.at("left", dy=canvas.line_height(15) * n - 16), 16, face="regular", shadow=False)
        if world.has(self.target, Model):
            seen = math3d.multiply(math3d.conjugate(self.pose.rotation), world.get(self.target, Transform).rotation)
            own = world.get(self.target, Model).mesh
            shape = world.get(self.target, CollisionMesh).mesh if world.has(self.target, CollisionMesh) else own
            sights.hologram(canvas, frame.at("top right", -46, 60), 42, shape, seen, faded(self.theme.accent, 0.6))
        self._condition(box.place("bottom", box.w, 7), world.get(self.target, Health))

    def _radar(self, centre: tuple[float, float], radius: float) -> None:
        canvas = self.canvas
        canvas.cached("radar", lambda: sights.radar_3d(canvas, centre, radius))
        if self.campaign:
            if len(friends := self.campaign.friends):  # hollow, so that they differ from raiders by shape too
                offsets = self._on_radar(self.places(friends))
                sights.stalks(canvas, centre, radius, offsets, FRIEND, 4.5)
                sights.stalks(canvas, centre, radius, offsets, "#04141a", 2.8)
            if (waypoint := self.waypoint) is not None:
                for color, size in ((WAYPOINT, 7), ("#04141a", 5)):
                    sights.stalks(canvas, centre, radius, self._on_radar(waypoint[None]), color, size)
        offsets = self._on_radar(self.places(np.append(self.enemies, self.world.ids[self.missiles])))
        palette = np.array([faded(color, 1) for color in (self.theme.danger, self.theme.accent, self.theme.text)])
        kinds = np.append(self.chosen, np.full(len(self.missiles), 2))
        sights.stalks(canvas, centre, radius, offsets, palette[kinds], np.array([3, 4.5, 2])[kinds])
        canvas.circle(centre, 2.5, SHIELD)

    def _on_radar(self, places: Array) -> Array:
        """Offsets in the ship's frame, with the near ones spread out."""
        offsets = math3d.unrotate(self.pose.rotation, places - self.pose.position)
        return offsets / np.sqrt(np.maximum(math3d.length(offsets), 1e-9) * RADAR_RANGE)[:, None]

    def _inset(self, box: Box) -> None:
        canvas, world = self.canvas, self.world
        canvas.rect(box, self.theme.accent, outline=1.5)
        canvas.rect(box.place("top", box.w, 30), self.theme.panel)
        widgets.caption(canvas, "Debug camera", box.at("top left", 10, 15))
        widgets.hints(canvas, [("zoom_in zoom_out", "Zoom"), ("meshes", "Meshes")], box.at("bottom", dy=-8), "bottom")
        if world.has(self.target, Brain):
            doing = f"{world.get(self.target, Bounty).label}: {world.get(self.target, Brain).state}"
            canvas.text(
                doing,
                box.at("top right", -10, 15),
                17,
                self.theme.accent,
                "right",
                width=box.w - 150 - 110 * self.spare,
            )
            widgets.markers(canvas, self.places(self.target), self.theme.accent, 20, view=1)

    def _waves(self) -> None:
        world, progress = self.world, self.world.resource(WaveProgress)
        wave = f"{max(progress.number, 1)} / {len(self.data.waves)}"
        left = len(world.rows(Dogfighter)) + len(progress.waiting)
        readings = ("Wave", wave), ("Raiders", str(left)), ("Score", f"{world.stats['score']:,}")

        def plate() -> None:
            box = widgets.panel(self.canvas, self.canvas.area.place("top left", 280 + 130 * self.spare, 64))
            for n, (label, value) in enumerate(readings):
                widgets.readout(self.canvas, label, value, box.at("top left", (82 + 50 * self.spare) * n))

        self.canvas.cached(readings, plate)

    def _announcements(self) -> None:
        canvas = self.canvas
        world = self.world
        note = self.canvas.area.at("top", dy=76)
        if outcome := world.find_resource(Outcome):
            color = self.theme.accent if outcome.won else self.theme.danger
            widgets.banner(canvas, outcome.title, 1, f"Score {world.stats['score']:,}", color)
        elif self.health.hull <= 0 and not self.campaign:
            since = world.time - world.get(self.ship, Player).died
            widgets.banner(canvas, "Ship lost", since, "Fly on as a ghost, or start again", self.theme.danger, 4)
            widgets.hints(canvas, [("restart", "See your score and start again")], note, "top", plate=True)
        elif straying(world, self.data.mission):
            widgets.caption(canvas, "Leaving the field: turning back", note, "top", self.theme.warning)
        elif (since := world.time - world.get(self.ship, Player).hunted) < 4:
            widgets.banner(canvas, "Hunters", since, "They come for a pilot who lands no hits.", self.theme.danger, 4)
        elif len(self.missiles):
            widgets.heading(
                canvas, "Missile incoming", note, 22, self.theme.warning if world.tick % 30 < 15 else None, "top"
            )
        elif self.campaign:
            self.campaign.announce()
        elif (
            (progress := world.resource(WaveProgress)).number
            and not len(world.rows(Dogfighter))
            and not progress.waiting
        ):
            widgets.heading(canvas, "Wave cleared: repaired and rearmed", note, 20, self.theme.good, "top")
        elif progress.number and not self.watching:
            title = self.data.waves[progress.number - 1].title
            widgets.banner(canvas, f"Wave {progress.number}", world.time - progress.began, title, seconds=4.5)
