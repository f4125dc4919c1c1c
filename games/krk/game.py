"""The whole game: a match, with its cockpit and its screens."""

from engine import World
from engine.ui import Canvas, Screen
from games.krk import menus
from games.krk.hud import Cockpit
from games.krk.match import KrkMatch


class KillOrBeKilled(KrkMatch):
    def hud(self, canvas: Canvas, world: World) -> None:
        Cockpit(canvas, world, self.data, self.mech, self.app.player).draw()

    def first_screen(self) -> Screen:
        return menus.opening(self)

    def title_screen(self) -> Screen:
        return menus.title(self)
