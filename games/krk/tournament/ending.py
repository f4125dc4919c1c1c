"""The ending: dawn on the Summit, where the judge comes down to the last craft, and the beaten are struck off."""

# portable: ignore file, since this is only drawn

import math
from collections.abc import Callable

import numpy as np

from engine import Body, Camera, Model, Transform, World, math3d
from engine.collision import Solid
from engine.kits.combat import Supply
from engine.runner import default_plugins
from engine.scene import BlinkPlugin, BlobShadow, CameraRigPlugin, Emitter, OrbitCamera
from engine.ui import Box, Canvas, Screen, faded
from games.krk import arena
from games.krk.console import BLACK, BLOOD, PHOSPHOR, masthead, plate
from games.krk.craft import HEIGHT
from games.krk.tournament.bouts import Stage

_NAME_SECONDS = 0.7  # from the striking of one name to the next
_LINE_SECONDS = 1.2


class Coronation(Screen):
    name = "Champion"

    def __init__(self, stage: Stage, done: Callable[[], object], music: str) -> None:
        self.done = done
        self.music = music
        self.beaten = [stage.tournament.fighters[bout.opponent].label for bout in stage.rules.bouts]
        self.lines = stage.rules.ending.splitlines()
        self.backdrop = _court(stage)

    def command(self, command: str) -> None:
        if command in ("accept", "back"):
            self.done()

    def draw(self, canvas: Canvas) -> None:
        masthead(canvas, "Champion", "The Curr Rah Tak is over", self.age)
        self._draw_roll(canvas, canvas.area.place("left", 330, min(34 * len(self.beaten) + 32, 480)))
        verdict = canvas.area.place("bottom right", min(620, canvas.area.w - 350), 32 * len(self.lines) + 32, dy=-40)
        plate(canvas, verdict, faded(BLACK, 0.75), faded(PHOSPHOR, 0.55))
        for n, (line, row) in enumerate(zip(self.lines, verdict.inset(24, 16).rows(max(len(self.lines), 1)))):
            shown = min(max(self.age - n * _LINE_SECONDS, 0.0), 1.0)
            canvas.text(canvas.translated(line), row.at(), 20, faded(PHOSPHOR, shown), "center", width=row.w)
        self.draw_hints(canvas, ("accept", "Go on"))

    def _draw_roll(self, canvas: Canvas, box: Box) -> None:
        plate(canvas, box, faded(BLACK, 0.75), faded(BLOOD, 0.7))
        for n, (label, row) in enumerate(zip(self.beaten, box.inset(24, 16).rows(len(self.beaten)))):
            struck = min(max((self.age - 1 - n * _NAME_SECONDS) / 0.2, 0.0), 1.0)
            words = canvas.text(label, row.at("left"), 19, faded("white", 1 - 0.3 * struck), width=row.w)
            if struck:
                canvas.line(words.at("left", -6), words.at("left", (words.w + 12) * struck - 6), BLOOD, 2.5)


def _court(stage: Stage) -> World:
    world = World(3, 8192)
    arena.build(world, stage.data, stage.arena)
    for entity in {*world.entities(Solid).tolist(), *world.entities(Supply).tolist()}:  # nothing fights here
        world.remove(entity, Solid, Supply)
    x, z = stage.data.match.start
    place = np.array([x, float(stage.arena.floor.height_at(x, z)), z])
    world.spawn(
        Transform(place + (0, HEIGHT, 0), math3d.euler(2.6)), Model(stage.mech.model), BlobShadow(12, 0, place[1])
    )
    world.spawn(Transform(place + (0, 19, -6), scale=0.7), Model("krk/judge.glb"), Body(spin=(0, 0.3, 0)))
    for way in math3d.forward(math3d.euler(np.arange(6) * math.tau / 6)):
        world.spawn(Transform(place + way * 22), Emitter("fountain"))
    orbit = OrbitCamera(centre=place + (0, 10, 0), distance=52, yaw=0.35, pitch=-0.04, turn_rate=0.05)
    world.spawn(Transform(), Camera(50, 1.0, 2600), orbit)
    world.add_plugins(BlinkPlugin(), CameraRigPlugin(), defaults=default_plugins())
    return world
