"""The whole game: a race, with its HUD and its screens."""

from collections.abc import Callable
from dataclasses import replace

from engine import Outcome, World
from engine.kits.racing import Race
from engine.ui import Canvas, Item, Screen
from games.rally import coaching, menus, service
from games.rally.hud import draw_hud
from games.rally.match import RallyMatch
from games.rally.podium import Podium
from games.rally.referee import stage_result
from games.rally.replay import ActionReplay


class Rally(RallyMatch):
    """A rally through open country: against opponents, a ghost or a friend."""

    named_saves = True
    lesson_place, lesson_offset = "left", (0.0, 44.0)
    credits = (
        ("After Yaroze Rally, by", "Harvey Cotton"),
        ("His lecturer", "Peter Passmore"),
        ("He thanked", "James Russell\nRobert Swan"),
        ("This game's code, art and music", "The Centari project"),
    )

    def hud(self, canvas: Canvas, world: World) -> None:
        draw_hud(canvas, world, self.data.stage(self.race), self.app.player)

    def music_for(self, world: World) -> str:
        return coaching.tune_for(world)

    def lesson_fits(self, name: str, world: World) -> bool:
        return coaching.lesson_fits(name, world, self.data.stage(self.race))

    def briefing(self, start: Callable[[], object]) -> Screen:
        return service.briefing(self, start)

    def ending(self) -> Screen:
        return Podium(self)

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

    def before_starting_again(self, world: World) -> None:
        """A stage that is given up counts as failed, and is still to be driven."""
        is_under_way = world.resource(Race).clock(world) > 0 and not self.app.runner.round_over
        if self.options.progress is not None and is_under_way:
            failed = self.data.championship.after(self.progress, stage_result(world, has_failed=True))
            self.options.progress = replace(failed, stage=self.progress.stage)
            self.app.screens.notify("Your rivals have scored for the run that you gave up, and your damage stays")

    def _show_replay(self) -> None:
        if played := self.app.runner.round:
            world = self.app.runner.build(played)
            self.app.screens.push(ActionReplay(world, played.actions(), self.data.weather(self.race)))
