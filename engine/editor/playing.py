"""The game as it is played in the editor: its app, on a timeline in place of its rounds and menus."""

import itertools
import traceback
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import engine
from engine.app.loop.flow import Flow
from engine.app.shell.game_app import GameApp
from engine.editor.level_editing import LevelEditing
from engine.editor.timeline import Field, Timeline
from engine.errors import EngineError
from engine.levels import Levels, add_level, change_level
from engine.levels.files import stand_in
from engine.runner import Outcome, Replay, Round
from engine.runner.session import Session

_REACH = 240  # ticks before and after the present, over which a path and a plot are drawn


class Playing(Session):
    """A round in this level, with its unsaved changes; or the last round of a replay."""

    takes_any_command = False

    def __init__(self, app: GameApp, level: LevelEditing | None, replay: Replay | None = None) -> None:
        runner, self.is_replay = app.runner, replay is not None
        self._entering: list[str] = []  # the lines with which a test enters the level, if the game does not
        runner.playback = None
        stand_in(runner.assets, {str(level.document.file): level.document.table} if level and not replay else {})
        if replay:
            runner.play_back(replace(replay, rounds=replay.rounds[-1:]), "the replay", strict=False)
        else:
            runner.begin(Round(runner.seed, {}))
        levels = runner.world.find_resource(Levels)
        if level and not replay and levels and level.name not in [one.level for one in levels.requests]:
            if arrivals := [one.at for one in levels.requests if one.what == "change"]:
                at = next((name for name in (*arrivals, "start") if name in level.shown.entities), "")
                change_level(runner.world, level.name, at=at, remember=False)
                self._entering = [f"change_level(runner.world, {level.name!r}, at={at!r}, remember=False)"]
            else:  # the game adds its level to what it has spawned, and so this one is added in place of that
                levels.requests.clear()
                add_level(runner.world, level.name)
                self._entering = [
                    "runner.world.resource(Levels).requests.clear()",
                    f"add_level(runner.world, {level.name!r})",
                ]
        super().__init__(runner.world, app.controls)
        self.timeline = Timeline(self.world, runner.bindings, list(replay.rounds[-1].actions()) if replay else None)
        self.is_paused = self.is_replay
        self.problem = ""  # that paused it, until that has been shown
        self.entity = 0  # that is selected
        self.plotted: Field | None = None
        self.path: list[list[float]] = []
        self.old_path: list[list[float]] = []
        self.plot: list[object] = []
        self.plot_start = 0
        self.writers: list[tuple[str, object]] = []
        self._studied: object = None
        app.session, app.flow = self, Flow()

    @property
    def running(self) -> bool:
        return not self.is_paused

    def step(self, actions: Mapping[str, float] | None, *, at_controls: bool = True) -> None:
        try:
            self.timeline.play(self._sent.added_to(self.controls.sample() if actions is None else actions))
        except Exception as error:  # whatever the game's code raises
            self.problem, self.is_paused = described(error), True

    def seek(self, tick: int) -> None:
        self.is_paused, self.jumps = True, self.jumps + 1
        self.timeline.seek(tick)

    def step_once(self) -> None:
        """Along the run, or at its end, a new tick."""
        if self.timeline.tick < len(self.timeline.tape):
            self.seek(self.timeline.tick + 1)
        else:
            self.is_paused = True
            self.step(None)

    def edit(self, field: Field, value: object) -> None:
        self.is_paused = True
        self.timeline.edit(field, value)
        self._will_differ()

    def code_changed(self) -> None:
        self.timeline.code_changed()
        self._will_differ()

    def _will_differ(self) -> None:
        if self._studied:
            self.old_path = self.path
        self._studied = None

    def select(self, entity: int) -> None:
        self.entity, self.plotted, self.old_path = entity, None, []

    def study(self) -> None:
        """Work out the selected entity's path, the plot, and who wrote its field, unless they are known."""
        timeline, place = self.timeline, Field(self.entity, "Transform", "position")
        if self.entity and self._studied != (wanted := (self.entity, self.plotted, timeline.tick, len(timeline.tape))):
            self._studied, self.plot_start = wanted, max(timeline.tick - _REACH, timeline.exact_from)
            self.path, self.plot = [], []  # in case a system fails on the way
            self.writers = timeline.writers(self.plotted) if self.plotted else []
            values = timeline.history({place, self.plotted or place}, self.plot_start, timeline.tick + _REACH)
            self.path, self.plot = list(filter(None, values[place])), values[self.plotted or place]

    def as_a_test(self, module: str, game: str) -> str:
        """The source of a pytest file that plays the run so far, and checks what has come of it."""
        timeline = self.timeline
        if self.is_replay or timeline.exact_from or any(tick <= timeline.tick for tick in timeline.edits):
            raise EngineError("a test is made of a run that was played here, with nothing edited on the way")
        held = [(len(list(same)), actions) for actions, same in itertools.groupby(timeline.tape[: timeline.tick])]
        outcome, place = self.world.find_resource(Outcome), Field(self.entity, "Transform", "position").read(self.world)
        lines = ["import pytest", f"from {module} import {game}", "", "from engine import Playtest, Transform"]
        if self._entering:
            lines.append("from engine.levels import Levels, add_level, change_level")
        lines += [
            "",
            "HELD = [  # for so many ticks, these actions",
            *(f"    {run!r}," for run in held),
            "]",
            "",
            "",
            "def test_the_run_goes_as_it_did():",
            f"    runner = Playtest({game}()).app.runner",
            *(f"    {line}" for line in self._entering),
            "    for ticks, actions in HELD:",
            "        for _ in range(ticks):",
            "            runner.step(actions)",
            f"    assert runner.outcome{f'.won == {outcome.won}' if outcome else ' is None'}",
            *(f"    assert runner.world.stats[{name!r}] == {count}" for name, count in self.world.stats.items()),
        ]
        if place:
            here = f"runner.world.get({self.entity}, Transform).position"
            lines.append(f"    assert {here} == pytest.approx({[round(one, 4) for one in place]}, abs=1e-3)")
        return "\n".join(lines) + "\n"


def described(error: Exception) -> str:
    """With the last line of the maker's own that led to it."""
    ours = str(Path(engine.__file__).parent)
    frames = [one for one in traceback.extract_tb(error.__traceback__) if one.filename.endswith(".py")]
    own = [one for one in frames if not one.filename.startswith(ours) and "site-packages" not in one.filename]
    words = str(error) if isinstance(error, EngineError) else f"{type(error).__name__}: {error}"
    own = [one for one in own if Path(one.filename).name != "contextlib.py"]
    return f"{Path(own[-1].filename).name}:{own[-1].lineno}: {words}" if own else words
