"""The action replay: the round is driven again from its recorded actions, and filmed by a director."""

from collections.abc import Iterator, Mapping

from engine import Camera, Transform, World
from engine.input import advance
from engine.kits.racing import Director, Race, Weather
from engine.ui import Canvas, Screen, widgets
from games.rally.hud import draw_rain
from games.rally.rules import Player
from games.rally.see_through import COMMON, ONLOOKER


class ActionReplay(Screen):
    name = "Action replay"

    def __init__(self, world: World, actions: Iterator[Mapping[str, float]], weather: Weather) -> None:
        self.backdrop = self.world = world
        self.actions = actions
        self.weather = weather
        self.director = Director(world.first(Player))
        own = world.get(world.first(Camera), Camera)
        self.eye = world.spawn(Transform(), Camera(near=own.near, far=own.far, layers=COMMON | ONLOOKER), self.director)
        self._film_alone()

    def _film_alone(self) -> None:
        for entity, camera in self.world.each(Camera):
            camera.active = entity == self.eye

    def step_backdrop(self) -> None:
        if (held := next(self.actions, None)) is not None:
            advance(self.world, held)
            self._film_alone()  # the driver may have called up a mirror
        elif self.stack.top is self:
            self.stack.pop()

    def command(self, command: str) -> None:
        if command in ("left", "right", "accept"):
            self.director.cut(-1 if command == "left" else 1)
        else:
            super().command(command)

    def draw(self, canvas: Canvas) -> None:
        draw_rain(canvas, canvas.window, self.weather, self.world.time, 0.1)
        top = canvas.window.place("top", canvas.window.w, 34 + canvas.margin)
        for bar in (top, canvas.window.place("bottom", top.w, top.h)):
            canvas.rect(bar, "#0c0d10")
        y, time = top.h / 2, max(self.world.resource(Race).clock(self.world), 0.0)
        widgets.heading(canvas, "Replay", (canvas.area.x, y), 24, canvas.theme.accent, "left")
        widgets.caption(canvas, self.director.title, top.at(), "center")
        canvas.text(widgets.clock(time), (canvas.area.x + canvas.area.w - 80, y), 24)
        self.draw_hints(canvas, ("← →", "Camera"), ("back", "Back"))
