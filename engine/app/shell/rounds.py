"""A game at one screen: from the title to a round, its results and the next."""

from engine.app.loop.app import App
from engine.app.shell import menus
from engine.app.shell.campaign import CampaignMode
from engine.app.shell.game_flow import PAUSE_KEYS, GameFlow
from engine.app.shell.hooks import GameHooks
from engine.app.shell.preferences import Preferences
from engine.app.shell.saves import Saves
from engine.ecs import TICK
from engine.errors import EngineError
from engine.runner import Outcome, Round, Runner
from engine.runner.round_session import RoundSession
from engine.ui import Item, Menu, Screen

_SEEKING = {"left": -10, "right": 10, "pad:left": -10, "pad:right": 10}  # seconds, in a replay


class RoundFlow(GameFlow):
    def __init__(self, app: App, game: GameHooks, runner: Runner, preferences: Preferences) -> None:
        super().__init__(app, game, runner, preferences)
        self.session = RoundSession(runner, app.controls)
        self.campaign = CampaignMode(app, game, runner, preferences.remembered, self.play, self.to_title)
        self.saves = Saves(app, game, runner, preferences.remembered, self.campaign)
        self.restarts = False  # whether a new round follows each one, in place of the results

    def enter(self) -> None:
        """Become the app's flow."""
        self.app.session, self.app.flow = self.session, self

    @property
    def teaching(self) -> bool:
        """Whether somebody is at the controls of a round of their own."""
        runner = self.runner
        unattended = self.restarts or runner.autoplay or runner.playing_back
        return self.app.flow is self and not unattended and not runner.outcome

    def play(self, played: Round | None = None) -> None:
        """Fade into a round. If it cannot be made, say why and stay."""
        self.app.screens.fade(lambda: self._begin(played))

    def _begin(self, played: Round | None) -> None:
        try:
            with self.preferences.remembered.lending():
                self.runner.begin(played)
        except EngineError as error:
            self.app.tell(str(error))
        else:
            if played is None:
                self.preferences.save()

    def to_title(self, over_it: Screen | None = None) -> None:
        """Fade to the main menu, or to a screen that lies over it."""
        screens = self.app.screens

        def swap() -> None:
            self.runner.leave()
            screens.all.clear()
            self.app.music = ""
            self.campaign.leave()
            self.preferences.remembered.take_back()
            screens.push(self.game.title_screen())
            if over_it:
                screens.push(over_it)

        screens.fade(swap)

    def round_began(self) -> None:
        self.session.campaign_over = False
        self.session.seat_left = None
        self.campaign.round_began()

    def before_tick(self) -> None:
        runner = self.runner
        if not (self.app.playing and not runner.playing_back and runner.round_over and runner.outcome):
            return
        if not self.restarts:
            self._end_round(runner.outcome)
        elif self.campaign.active and not self.campaign.next_for_bot():
            self.session.campaign_over = True
        else:
            runner.begin()

    def after_step(self) -> None:
        super().after_step()
        if self.teaching:
            self.preferences.teacher.after_tick(self.app.world)

    def after_tick(self) -> None:
        self.campaign.after_tick()

    def press(self, name: str) -> bool:
        playback = self.runner.playback
        if playback and name in _SEEKING:
            self.session.seek(playback.tick + round(_SEEKING[name] / TICK))
            return True
        if playback and name not in PAUSE_KEYS:
            return False
        return super().press(name)

    def pause_menu(self) -> Menu:
        items = [Item("Resume", self.app.screens.pop), *self.game.pause_items()]
        if self.game.named_saves:
            items += self.saves.save_items() + self.saves.load_items()
        items += self.preferences.items()
        ways_out = [
            Item("Start again", self._start_again),
            Item("Main menu", self.to_title),
            Item("Quit", self.app.quit),
        ]
        items += map(self._asking_first, ways_out)
        return Menu("Paused", items, self.app.title)

    def _start_again(self) -> None:
        def begin() -> None:
            self.game.before_starting_again(self.app.world)
            self._begin(None)

        self.app.screens.fade(begin)

    def _asking_first(self, way_out: Item) -> Item:
        """The same line, which asks before it gives up a round that the player has under way."""
        if not self.teaching or self.game.saves_on_leaving:
            return way_out
        screens, question = self.app.screens, "Whatever is not saved will be lost."
        return Item(way_out.label, lambda: screens.push(menus.confirm("Leave?", question, way_out, screens.pop)))

    def _end_round(self, outcome: Outcome) -> None:
        self.runner.leave()
        items = self.game.result_items(outcome)
        if self.campaign.active:
            items = [self.campaign.result_item(outcome), *items]
        else:
            items = [*items, Item("Play again", self.play)]
        self.show_results(outcome, items, earned=self._is_earned(outcome))

    def _is_earned(self, outcome: Outcome) -> bool:
        """A lost round has a score too, as an endless one must, but not if it is a failed stage or scored nothing."""
        if self.runner.bot_has_played:
            return False
        return outcome.won or (bool(outcome.score) and not self.campaign.active)
