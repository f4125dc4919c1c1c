"""The menus of a campaign, and the file in which it keeps itself."""

import copy
from collections.abc import Callable
from typing import Any

from engine.app.loop.app import App
from engine.app.shell import menus
from engine.app.shell.hooks import GameHooks
from engine.app.shell.records import Progress
from engine.app.shell.remembered import RememberedOptions
from engine.content import Phrase
from engine.content.files import naming
from engine.ecs import World
from engine.errors import EngineError
from engine.runner import DIFFICULTIES, Difficulty, Outcome, Runner
from engine.runner.campaign import has_campaign, has_difficulties, start_campaign
from engine.runner.options import are_alike, options_with, set_options
from engine.ui import Item, Screen

FILE = "progress.json"


class CampaignMode:
    """The `campaign` of a game's app. It is stored as a stage starts and as soon as one ends, unless a bot played."""

    def __init__(
        self,
        app: App,
        game: GameHooks,
        runner: Runner,
        remembered: RememberedOptions,
        play: Callable[[], object],
        to_title: Callable[[Screen | None], object],
    ) -> None:
        self.app = app
        self.game = game
        self.runner = runner
        self._remembered = remembered
        self.play = play  # starts a stage; a host puts its own in place of this and the next
        self.to_title = to_title
        self.easiest: Difficulty | None = None  # the easiest difficulty on which any of its stages was played
        self._ended: World | None = None  # the last round whose end was stored
        self._briefing: tuple[Screen | None, Any] | None = None  # with the progress before it, until a round begins

    @property
    def active(self) -> bool:
        """Whether the present round, or the coming one, is a stage of it."""
        return has_campaign(self.game) and self.game.options.progress is not None

    @property
    def times_finished(self) -> int:
        """How often the player has come to its end. It reads a file."""
        return self._stored().times_finished

    def items(self) -> list[Item]:
        """The title's lines: "Continue" if a campaign is under way, and "New campaign"."""
        screens = self.app.screens

        def begin_anew() -> None:
            self._start()
            self._brief(None)

        def replace() -> None:
            screens.pop()
            if not self._can_use(self._stored()):
                self.game.storage.keep_refused(FILE)
            begin_anew()

        def ask() -> None:
            if (stored := self._stored()).stage is not None:
                question = Phrase("This replaces the campaign that you are in: {stage}.", stage=stored.label)
                screens.push(menus.confirm("New campaign", question, Item("Start anew", replace), screens.pop))
            else:
                begin_anew()

        stored = self._stored()
        under_way = [] if stored.stage is None else [Item("Continue", self.resume, stored.label)]
        return [*under_way, Item("New campaign", ask, "It saves itself after each stage.")]

    def resume(self, *, brief: bool = True) -> None:
        """Go on with the stored campaign, or start one if there is none."""
        try:
            if not self.runner.autoplay and (stored := self._stored()).stage is not None:
                chosen = {"difficulty": stored.difficulty} if stored.difficulty and has_difficulties(self.game) else {}
                with naming(self.game.storage.place(FILE)), self._remembered.lending():
                    set_options(self.game.options, {"progress": stored.stage, **chosen})
                self.easiest = stored.easiest
            else:
                self._start()
        except EngineError as error:
            if not brief:
                raise
            return self.app.tell(str(error))
        if brief:
            return self._brief(None)
        if self.runner.autoplay:
            self.game.bot_briefing()
        return self.runner.begin()

    def before_loading(self, progress: Any, load: Callable[[], object]) -> None:
        """Call `load`; but ask first if a save with this progress would take the place of the stored campaign."""
        stored, screens = self._stored(), self.app.screens
        if progress is not None and stored.stage is not None and not self._is_at(stored, progress):
            words = "When its stage ends, this save replaces the campaign that you are in: {stage}."
            question = Phrase(words, stage=stored.label)
            screens.push(menus.confirm("Load game", question, Item("Load it", load), screens.pop))
        else:
            load()

    def leave(self) -> None:
        """Rounds from now on are not stages."""
        self._briefing, self.runner.bot_has_played = None, False
        if self.active:
            self.game.options.progress = None

    def round_began(self) -> None:
        """The app calls this, and the three that follow."""
        self._briefing = None

    def after_tick(self) -> None:
        """Store a stage's end, and notice a briefing that was left."""
        if not self.notice_going_back() and self.app.playing and self.active and self.runner.outcome:
            self._end_stage(self.app.world)

    def notice_going_back(self) -> bool:
        """If the player has left a briefing, the progress is again what it was."""
        screens = self.app.screens
        if self._briefing and self._briefing[0] not in screens.all and not screens.fading:
            self.game.options.progress, self._briefing = self._briefing[1], None
            return True
        return False

    def _end_stage(self, world: World) -> None:
        if world is not self._ended:
            self._ended = world
            self._note_difficulty()
            self._store(self.game.after_stage(world))

    def next_for_bot(self) -> bool:
        """Make the options those of the next stage, and say whether there is one."""
        self.game.options.progress = self.game.after_stage(self.app.world)
        if self.active:
            self.game.bot_briefing()
        return self.active

    def result_item(self, outcome: Outcome) -> Item:
        """The line that leads on from the results."""
        self._end_stage(self.app.world)
        following = self.game.after_stage(self.app.world)
        if following is None:
            return Item("Finish", self._show_ending)
        self._store(following)  # the world has run on since its outcome was set
        retry = not outcome.won and self._label_of(following) == self.game.progress_label()

        def go_on() -> None:
            before, self.game.options.progress = self.game.options.progress, copy.deepcopy(following)
            self._brief(before)

        return Item("Try again" if retry else "Next", go_on, self._label_of(following))

    def _brief(self, before: Any) -> None:
        def start() -> None:
            self._store(self.game.options.progress)
            self.play()

        briefing = self.game.briefing(start)
        self._briefing = briefing, before
        if briefing:
            self.app.screens.push(briefing)
        else:
            start()

    def _show_ending(self) -> None:
        """The game is told of the easiest difficulty that was played, since that is what the campaign was won on."""
        with self._remembered.lending():
            if self.easiest:
                self.game.options.difficulty = self.easiest
        self.to_title(self.game.ending())

    def _start(self) -> None:
        start_campaign(self.game)
        self.easiest = None

    def _note_difficulty(self) -> None:
        if has_difficulties(self.game) and (played := self.runner.round):
            difficulty = played.options["difficulty"]
            self.easiest = min(self.easiest or difficulty, difficulty, key=DIFFICULTIES.index)

    def _can_use(self, stored: Progress) -> bool:
        try:
            options_with(self.game.options, {"progress": stored.stage})
        except EngineError:
            return False
        return True

    def _is_at(self, stored: Progress, progress: Any) -> bool:
        return self._can_use(stored) and are_alike(
            options_with(self.game.options, {"progress": stored.stage}).progress, progress
        )

    def _label_of(self, progress: Any) -> str:
        options, present = self.game.options, self.game.options.progress
        options.progress = progress
        try:
            return self.game.progress_label()
        finally:
            options.progress = present

    def _store(self, progress: Any) -> None:
        def change(stored: Progress) -> None:
            stored.times_finished += progress is None
            stored.stage, stored.easiest = progress, self.easiest
            stored.difficulty = self.game.options.difficulty if has_difficulties(self.game) else None
            stored.label = "" if progress is None else self._label_of(progress)

        runner = self.runner
        if not (runner.autoplay or runner.bot_has_played or runner.playing_back):
            self.game.storage.update(FILE, Progress, change)

    def _stored(self) -> Progress:
        return self.game.storage.read(FILE, Progress) or Progress()
