"""The screen before each mission, on which the ship and its weapons are chosen."""

from collections.abc import Callable

import numpy as np

from engine import Body, Camera, Transform, World, math3d
from engine.animation import AnimationPlugin
from engine.kits.flight import Cruise
from engine.kits.missions import Briefing
from engine.runner import default_plugins
from engine.scene import CameraRigPlugin, OrbitCamera
from engine.ui import Canvas, Item, Widget, choice, widgets
from games.spacecombat import deployment
from games.spacecombat.campaign import Progress, fitted, on_offer, operation_of
from games.spacecombat.data import WIRES, Data
from games.spacecombat.spawning import spawn_ship

_FIGURES = (("Hull", "hull"), ("Shield", "shield"), ("Speed", "top_speed"), ("Turning", "turn_rate"))


class ShipFigures(Widget):
    """Bars for the chosen ship, each against the best that any has."""

    def __init__(self, data: Data, progress: Progress) -> None:
        self.data = data
        self.progress = progress

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        ship = self.data.ships[self.progress.ship]
        others = [other for other in self.data.ships.values() if other.about]
        columns = self.box.place("bottom", self.box.w, 7).columns(len(_FIGURES), 16)
        for (label, figure), column in zip(_FIGURES, columns):
            best = max(1e-9, *(getattr(other, figure) for other in [ship, *others]))
            widgets.bar(canvas, column, getattr(ship, figure) / best, None, label)


class MissionBriefing(Briefing):
    """It changes `progress` as the player chooses. Behind it, the chosen ship waits where the mission will start."""

    def __init__(self, data: Data, progress: Progress, start: Callable[[], object]) -> None:
        self.data = data
        self.progress = progress
        self.operation = operation_of(progress, data)
        self.ships, guns, missiles = on_offer(progress, data)
        self.hangar, self.shown = World(4, 4096), 0
        self._build_hangar()
        labels = {data.ships[name].label: name for name in self.ships}
        items = [
            Item("Launch", start, self._news()),
            choice("Ship", progress, "ship", labels, lambda: data.ships[progress.ship].about, self._show_ship),
            self._weapon("First gun", "first_gun", guns),
            self._weapon("Second gun", "second_gun", guns),
            self._weapon("First rack", "first_rack", missiles),
            self._weapon("Second rack", "second_rack", missiles),
        ]
        place = f"Mission {progress.mission + 1} of {len(data.campaign)}  ·  {data.difficulty}"
        if progress.score:
            place += f"  ·  Score {progress.score:,}"
        super().__init__(
            self.operation.title,
            items,
            place,
            story=self.operation.briefing,
            details=[ShipFigures(data, progress)],
            backdrop=self.hangar,
            music="spacecombat/calm.ogg",
        )

    def _news(self) -> str:
        ships, weapons = self.data.ships, self.data.weapons
        new = [
            (ships.get(name) or weapons[name]).label or name for name in self.operation.grants if self.progress.mission
        ]
        away = [ships[name].label for name in self.operation.wingmen if name in self.progress.resting]
        lines = [f"New: {', '.join(new)}."] if new else []
        return " ".join(lines + [f"{name} was shot down, and misses this mission." for name in away])

    def _weapon(self, label: str, slot: str, names: list[str]) -> Item:
        def figures() -> str:
            kind = self.data.weapons[name := getattr(self.progress, slot)]
            if kind.homing:
                rounds = dict(fitted(self.progress, self.data).missiles)[name]
                return f"{rounds} aboard, of {kind.damage * kind.count:.0f} damage each."
            rate = kind.damage * kind.count / kind.interval
            return f"Up to {rate:.0f} damage a second, out to {kind.speed * kind.life:,.0f} m."

        return choice(
            label, self.progress, slot, {self.data.weapons[name].label or name: name for name in names}, figures
        )

    def _build_hangar(self) -> None:
        world = self.hangar
        deployment.spawn_operation_field(world, self.data, self.operation)
        for group in self.operation.wards:
            deployment.spawn_wards(world, self.data, group)
        world.spawn(Transform(), Camera(50, 2, 9000, layers=~WIRES), OrbitCamera(0, 46, 0.0, -0.2))
        world.warn_of_unserved = False  # nobody flies here
        world.add_plugins(AnimationPlugin(), CameraRigPlugin(), defaults=default_plugins())
        self._show_ship()

    def _show_ship(self) -> None:
        world, start = self.hangar, np.array(self.operation.start)
        if world.alive(self.shown):
            world.despawn(self.shown)
        self.shown = spawn_ship(world, fitted(self.progress, self.data), start, self.operation.toward - start, 0)
        world.remove(self.shown, Cruise)
        world.get(self.shown, Body).spin = 0, 0.3, 0
        orbit, pose = world.get(world.first(OrbitCamera), OrbitCamera), world.get(self.shown, Transform)
        orbit.yaw = float(math3d.heading(pose.rotation))
        orbit.centre = start + math3d.rotate(math3d.euler(orbit.yaw), (-15, 2.5, 0))
        pose.rotation = math3d.euler(orbit.yaw + 2.3)
