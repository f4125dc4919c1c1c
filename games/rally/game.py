"""The whole game: a race, with its HUD and its screens."""

from engine import Outcome, World
from engine.ui import Canvas, Item, Screen
from games.rally import menus
from games.rally.hud import draw_hud
from games.rally.match import RallyMatch
from games.rally.replay import ActionReplay


class Rally(RallyMatch):
    """A rally through open country: against opponents, a ghost or a friend."""

    def hud(self, canvas: Canvas, world: World) -> None:
        draw_hud(canvas, world, self.data.stage(self.options), self.app.player)

    def title_screen(self) -> Screen:
        return menus.title(self)

    def option_items(self) -> list[Item]:
        return menus.option_items(self)

    def lobby_items(self) -> list[Item]:
        return menus.lobby_items(self)

    def pause_items(self) -> list[Item]:
        return [Item(ActionReplay.name, self._show_replay)]

    def result_items(self, outcome: Outcome) -> list[Item]:
        return self.pause_items()

    def _show_replay(self) -> None:
        if played := self.app.round:
            chosen = vars(self.options).copy()
            world = self.app.build(played)
            vars(self.options).update(chosen)  # building went back to the round's own options
            self.app.screens.push(ActionReplay(world, played.actions(), self.data.weather(self.options)))
