"""What the cockpit shows in a bout, beyond what it shows in any match."""

import math

import numpy as np

from engine import Array, Transform, World, math3d
from engine.ecs import rgba
from engine.kits.combat import Health, Stealth, WaveProgress, Weapon
from engine.kits.missions import HealthBar, ObjectiveStatus, countdown, draw_announcement, draw_objectives
from engine.ui import Box, Canvas, faded, widgets
from games.krk.arena import Vent
from games.krk.console import BLACK, PHOSPHOR, chevrons
from games.krk.hud import BLUE, EDGE, GOLD, METAL, RED, SCANNER_RADIUS, SCANNER_RANGE, Cockpit
from games.krk.tournament.beacons import Beacon
from games.krk.tournament.bouts import BoutState, Stage, time_left
from games.krk.tournament.entrances import ARRIVES, Entering, on_show
from games.krk.tournament.hazards import safe_radius
from games.krk.tournament.opponents import Routine, move_of
from games.krk.tournament.pickups import Pickup, Rack

_ANNOUNCED = 3.0  # seconds for which the aim of a new wave is called out
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_CIRCLE = math3d.forward(math3d.euler(np.linspace(0, math.tau, 33)))


def announcing(world: World) -> bool:
    """Whether the name of a bout, or the aim of a new wave, is in the middle of the view."""
    progress = world.resource(WaveProgress)
    return not progress.number or world.time - progress.began < _ANNOUNCED


class BoutCockpit(Cockpit):
    def __init__(self, canvas: Canvas, world: World, stage: Stage) -> None:
        super().__init__(canvas, world, stage.data, stage.mech, stage.arena)
        self.stage, self.rack = stage, world.get(self.player, Rack)
        self.fighters, self.kinds = stage.tournament.fighters, stage.tournament.pickups
        self.envoy = world.resource(BoutState).envoy

    def draw(self) -> None:
        if entering := on_show(self.world):
            self._name_card(entering)
        else:
            super().draw()

    def _name_card(self, entering: Entering) -> None:
        """Black bars, with the champion's boast in the upper one and the name in the lower."""
        canvas, fighter, age = self.canvas, self.fighters[entering.kind], self.world.time - entering.began
        closed = min(age / 0.25, 1.0)
        upper, lower = (
            canvas.window.place("top", canvas.window.w, 84 * closed),
            canvas.window.place("bottom", canvas.window.w, 124 * closed),
        )
        canvas.rect(upper, BLACK)
        canvas.rect(lower, BLACK)
        canvas.rect(lower._replace(h=3), entering.color)
        if closed == 1 and fighter.boast:
            boast = f"“{canvas.translated(fighter.boast)}”"
            canvas.text(boast, upper.at(), 26, None, "center", face="italic", width=canvas.area.w)
        if age >= ARRIVES:
            name = widgets.heading(canvas, fighter.label, lower.at("top", dy=48), 46, width=canvas.area.w - 230)
            chevrons(canvas, name.at("left", -24), way=-1)
            chevrons(canvas, name.at("right", 24), way=1)
            canvas.text(
                canvas.translated(fighter.tactic), lower.at("top", dy=96), 19, PHOSPHOR, "center", width=canvas.area.w
            )

    def _figures(self) -> list[tuple[str, str]]:
        stage, stats = self.stage, self.world.stats
        return [
            ("Bout", f"{stage.number} / {len(stage.rules.bouts)}"),
            ("Time", countdown(time_left(self.world, stage))),
            ("Kills", str(stats["kills"])),
            ("Score", f"{stage.progress.score + stats['score']:,}"),
        ]

    def _head_up(self) -> None:
        super()._head_up()
        world, bars = self.world, []
        if announcing(world):
            return
        for _, (routine, health) in world.query(Routine, Health):
            if (fighter := self.fighters[routine.kind]).champion:
                bars.append(HealthBar.of(fighter.label, health, RED))
        if world.alive(self.envoy):
            bars.append(HealthBar.of("Your envoy", world.get(self.envoy, Health), BLUE))
        aim = ObjectiveStatus(self.stage.phase(self.progress.number).title)
        place, row = self.canvas.area.place("top left", 310, 0, dx=-10, dy=60), self.canvas.line_height(15) + 12
        plate = draw_objectives(self.canvas, place, [aim], color=GOLD, footer=row * len(bars))
        for n, bar in enumerate(bars):  # each under its whole name
            box = plate.place("bottom", plate.w - 24, 6, dy=-12 - row * (len(bars) - 1 - n))
            self.canvas.text(bar.label, box.at("top left", dy=-6), 15, bar.color, "bottom left", width=box.w)
            widgets.bar(self.canvas, box, bar.share, bar.color)

    def _sights(self) -> None:
        canvas, world = self.canvas, self.world
        for _, (pickup, pose) in world.query(Pickup, Transform):
            kind, (point, depth) = self.kinds[pickup.kind], canvas.project(pose.position + np.array([0, 9, 0]))
            if depth > 25:
                self._tag(kind.label, point - (0, 8), kind.color)
        for _, (beacon, pose) in world.query(Beacon, Transform):
            self._pointer(pose.position + np.array([0, 16, 0]), "Beacon", beacon.held)
        if world.alive(self.envoy):
            self._pointer(world.get(self.envoy, Transform).position + np.array([0, 20, 0]), "Envoy", 0.0)
        super()._sights()

    def _tag(self, words: str, at: Array, color: str) -> None:
        plate = Box(at[0], at[1], 0, 0).place(
            "bottom", self.canvas.measure(words, 13) + 14, self.canvas.line_height(14)
        )
        room = self.canvas.area.inset(0, 160)  # between the instruments
        if room.contains(plate.at("left")) and room.contains(plate.at("right")):
            self.canvas.rect(plate, faded(EDGE, 0.7), radius=9)
            self.canvas.text(words, plate.at(), 13, color, "center", shadow=False)

    def _pointer(self, place: Array, words: str, share: float) -> None:
        """A ring, which no enemy has, over a place; or at the side of the view toward which to turn."""
        canvas, (point, depth) = self.canvas, self.canvas.project(place)
        room, offset = canvas.area.inset(70, 190), math3d.unrotate(self.pose.rotation, place - self.pose.position)
        if depth <= 0 or not room.x < point[0] < room.x + room.w:
            point = np.array(room.at("right" if offset[0] > 0 else "left", dy=-50))
        point[1] = max(point[1], room.y)
        canvas.circle(point, 14, EDGE, outline=7)
        canvas.circle(point, 12, BLUE, outline=3)
        canvas.arc(point, 13, 0, math.tau * share, "white", 6)
        self._tag(f"{words} {math3d.length(offset):.0f} m", point - (0, 18), "white")

    def _scanner(self, centre: tuple[float, float]) -> None:
        canvas, world = self.canvas, self.world
        if (radius := safe_radius(world)) < math.inf:
            canvas.path(self._blips(_CIRCLE * radius, centre), "#ff4070")
        if self.pilot.sight < SCANNER_RANGE:
            canvas.circle(centre, self.pilot.sight / SCANNER_RANGE * (SCANNER_RADIUS - 4), "#ffffff20")
        if len(vents := world.rows(Vent)):
            sizes = world.columns(Vent).radius[vents] / SCANNER_RANGE * (SCANNER_RADIUS - 4)
            colors = np.where(world.columns(Vent).hot[vents, None], rgba("#ff8020c0"), rgba("#ffffff18"))
            canvas.dots(self._blips(self.places[vents], centre), sizes, colors)
        super()._scanner(centre)
        for _, (pickup, pose) in world.query(Pickup, Transform):
            canvas.polygon(self._blips(pose.position, centre) + _SQUARE * 3, self.kinds[pickup.kind].color)
        for friend in [*world.entities(Beacon).tolist(), *([self.envoy] if world.alive(self.envoy) else [])]:
            canvas.circle(self._blips(world.get(friend, Transform).position, centre), 6, "white", outline=2)

    def _instruments(self) -> None:
        super()._instruments()
        if ammo := self.world.get(self.rack.launcher, Weapon).ammo:
            kind = self.kinds[self.rack.loaded]
            self._kept(self._rack, kind.label, kind.color, ammo, self.canvas.controls.hint("secondary"))

    def _rack(self, label: str, color: str, ammo: int, key: str) -> None:
        canvas, plate = self.canvas, self.right.place("top right", 250, 32, dy=-58)
        canvas.rect(plate, faded(METAL, 0.92), radius=6)
        canvas.rect(plate, color, radius=6, outline=1.5)
        cap = widgets.keycap(canvas, key, plate.at("left", 7))
        canvas.text(label, plate.at("left", cap.w + 14), 16, color, width=plate.w - cap.w - 54)
        canvas.text(str(ammo), plate.at("right", -10), 20, None, "right")

    def _banner(self) -> None:
        if not self.progress.number:
            widgets.banner(self.canvas, self.stage.bout.title, self.world.time, self.stage.arena.label, seconds=3)
        else:
            place = self.canvas.area.place("top", 620, 40, dy=74)
            aim, age = self.stage.phase(self.progress.number).title, self.world.time - self.progress.began
            draw_announcement(self.canvas, place, aim, age, seconds=_ANNOUNCED, color=GOLD)

    def _alarm(self) -> str:
        if math3d.length(self.pose.position) > safe_radius(self.world):
            return "Get back inside the ring!"
        for _, (vent, pose) in self.world.query(Vent, Transform):
            if vent.hot and math3d.length((pose.position - self.pose.position)[::2]) < vent.radius:
                return "Get off the vent!"
        moves = (move_of(routine, self.fighters) for _, routine in self.world.each(Routine) if routine.step >= 0)
        return super()._alarm() or next((move.warning for move in moves if move.warning), "")

    def _verdict(self, won: bool) -> str:
        if won:
            return "The judge finds for your world" if self.stage.final else "The bout is yours"
        return "Your world may appeal"

    def _status(self) -> tuple[str, str] | None:
        world = self.world
        if world.time - self.rack.taken_at < 2:
            return self.kinds[self.rack.taken].label, self.kinds[self.rack.taken].color
        for _, (beacon, pose) in world.query(Beacon, Transform):
            if math3d.length(pose.position - self.pose.position) < beacon.radius:
                cloaked = world.has(self.player, Stealth) and world.get(self.player, Stealth).on
                return (
                    ("The beacon must see you", RED) if cloaked else (f"Lighting the beacon: {beacon.held:.0%}", BLUE)
                )
        return super()._status()
