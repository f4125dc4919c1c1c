import json
from dataclasses import dataclass, replace

import numpy as np
import pytest

from engine import Camera, EngineError, Outcome, Playtest, Transform
from engine.content import to_linear
from engine.render.color_vision import SEEN_AS
from engine.runner import Difficulty, play_campaign
from engine.scene import Cue, Effect
from engine.ui import Item, Menu
from tests.app.sample import Sample, Walker


@dataclass
class Journey:
    stage: int = 1
    boots: int = 0


@dataclass
class Options:
    goal: float = 1.0
    difficulty: Difficulty = "normal"
    progress: Journey | None = None


class Trek(Sample):
    options = Options()
    remembered = ("difficulty",)
    named_saves = True
    credits = (("First made by", "Its authors"),)

    def new_campaign(self):
        return Journey()

    def after_stage(self, world):
        progress = self.options.progress
        if not world.resource(Outcome).won:
            return progress
        return replace(progress, stage=progress.stage + 1) if progress.stage < 3 else None

    def progress_label(self):
        return f"Stage {self.options.progress.stage}"

    def briefing(self, start):
        return Menu("Briefing", [Item("Start", start), Item("Boots", self.bot_briefing)])

    def bot_briefing(self):
        self.options.progress.boots += 1

    def ending(self):
        return Menu("The end", [])

    def music_for(self, world):
        return "far.ogg" if world.get(world.first(Walker), Transform).position[0] > 0.5 else "near.ogg"


def labels(test):
    return [item.label for item in test.app.screens.top.items]


def win(test):
    test.hold("right")
    assert test.until(lambda: test.outcome)
    test.hold()


def start(folder, line):
    test = Playtest(Trek(), menus=True, folder=folder)
    test.choose(line)
    test.choose("Start")
    return test


def test_a_campaign_goes_on_after_the_program_is_killed_in_the_moment_of_a_win(tmp_path):
    test = Playtest(Trek(), menus=True, folder=tmp_path)
    assert "Continue" not in labels(test)
    for line in ("New campaign", "Boots", "Start"):
        test.choose(line)
    win(test)
    again = start(tmp_path, "Continue")
    assert again.app.runner.round.options["progress"] == Journey(stage=2, boots=1)
    win(again)
    again.choose("Next")
    again.choose("Start")
    win(again)
    again.choose("Finish")
    assert again.screen == "The end"
    again.press("escape")
    assert "Continue" not in labels(again)
    assert again.app.campaign.times_finished == 1
    again.choose("Play")
    assert again.app.runner.round.options["progress"] is None


def test_a_lost_stage_is_tried_again():
    test = start(None, "New campaign")
    test.world.set_resource(Outcome("Lost", delay=0))
    test.choose("Try again")
    test.choose("Start")
    assert test.app.runner.round.options["progress"].stage == 1


def test_a_new_campaign_asks_before_it_replaces_one_and_going_back_changes_nothing(tmp_path):
    win(start(tmp_path, "New campaign"))
    test = Playtest(Trek(), menus=True, folder=tmp_path)
    test.choose("New campaign")
    test.choose("Start anew")
    test.press("escape")
    test.choose("Play")
    assert test.app.runner.round.options["progress"] is None
    assert start(tmp_path, "Continue").app.runner.round.options["progress"].stage == 2


def test_what_a_bot_wins_is_not_stored(tmp_path):
    test = start(tmp_path, "New campaign")
    assert test.autoplay().won
    test.choose("Next")
    assert start(tmp_path, "Continue").app.runner.round.options["progress"].stage == 1


def test_progress_that_the_game_does_not_understand_is_named_and_kept(tmp_path, capsys):
    start(tmp_path, "New campaign")
    file = tmp_path / "progress.json"
    file.write_text(text := file.read_text().replace('"stage": 1', '"stage": "one"'))
    test = Playtest(Trek(), menus=True, folder=tmp_path)
    test.choose("Continue")
    assert "progress.json" in capsys.readouterr().err
    assert (test.screen, file.read_text()) == ("Sample", text)


def test_the_bot_plays_a_whole_campaign(tmp_path):
    played = play_campaign(Trek())
    assert [(one.label, one.outcome.won, one.finished) for one in played] == [
        ("Stage 1", True, False),
        ("Stage 2", True, False),
        ("Stage 3", True, True),
    ]
    assert [one.outcome for one in play_campaign(Trek(), options={"goal": 99}, longest=1)] == [None]
    with pytest.raises(EngineError, match="no campaign"):
        play_campaign(Sample())
    Trek().main(["--campaign", "--autoplay", "--headless", "--difficulty", "HARD", "--report", str(tmp_path / "r")])
    assert json.loads((tmp_path / "r").read_text())["stats"]["wins"] == 3


def save_as(test, name):
    test.press("escape")
    test.choose("Save game")
    test.press(*["backspace"] * 13)
    test.type(name)
    test.press("enter")


def test_named_saves_are_listed_replaced_on_request_and_deleted(tmp_path):
    test, name = start(tmp_path, "New campaign"), "../Zoë: 50%?"
    save_as(test, name)
    test.step(30)
    save_as(test, name.upper())
    tick = test.world.tick
    test.choose("Replace it")
    assert [file.name for file in tmp_path.glob("*.save")] == ["named-..%2FZoë%3A 50%25%3F.save"]
    test = Playtest(Trek(), menus=True, folder=tmp_path)
    test.choose("Load game")
    test.choose(name)
    assert tick <= test.world.tick < tick + 20
    assert test.app.campaign.active
    test.press("escape")
    for line in ("Load game", "Delete a save", name, "Delete it"):
        test.choose(line)
    assert not list(tmp_path.glob("*.save*"))


def test_loading_a_save_from_an_earlier_stage_asks_first(tmp_path):
    save_as(test := start(tmp_path, "New campaign"), "early")
    win(test)
    test = Playtest(Trek(), menus=True, folder=tmp_path)
    for line in ("Load game", "early"):
        test.choose(line)
    assert labels(test) == ["Go back", "Load it"] and "Stage 2" in " ".join(test.texts())
    test.choose("Load it")
    assert test.screen == "" and test.app.game.options.progress.stage == 1


def taught(folder, lessons):
    (folder / "sample").mkdir(exist_ok=True)
    (folder / "sample/lessons.toml").write_text(lessons)
    game = Trek()
    game.asset_folders = [folder]
    return Playtest(game, folder=folder / "player", goal=99)


def test_a_lesson_stays_until_it_is_done_and_is_then_remembered(tmp_path):
    lessons = (
        '[walk]\ntext = "Walk"\nactions = ["left", "Right"]\nseconds = 0.5\n[fire]\ntext = "Shoot"\nactions = ["fire"]'
    )
    test = taught(tmp_path, lessons)
    test.hold("right")
    test.step(90)
    assert "Walk" in test.texts()
    test.hold("left")
    test.step(31)
    assert {"Walk", "Done"} <= set(test.texts())
    test.step(60)
    assert "Shoot" in test.texts()
    test = taught(tmp_path, lessons)
    test.step(2)
    assert "Shoot" in test.texts()
    test.step(21 * 60)
    assert "Shoot" not in test.texts()


@pytest.mark.parametrize(("line", "is_done"), [("", False), ("strength = 0.002", True)])
def test_a_faint_action_counts_only_in_a_lesson_that_asks_for_no_more(tmp_path, line, is_done):
    test = taught(tmp_path, f'[walk]\ntext = "Walk"\nactions = ["left"]\n{line}')
    test.step(2)
    test.hold(left=0.01)
    test.step(2)
    assert ("Done" in test.texts()) == is_done


def test_a_lesson_of_an_unknown_action_is_named(tmp_path, capsys):
    taught(tmp_path, '[walk]\ntext = "Walk"\nactions = ["lefft"]')
    assert "walk.actions: unknown action 'lefft'" in capsys.readouterr().err


def test_music_follows_the_action_and_is_held_for_five_seconds():
    test = Playtest(Trek(), goal=99)
    test.hold("right")
    test.step(4 * 60)
    assert test.app.music == "near.ogg"
    test.step(90)
    assert test.app.music == "far.ogg"


def test_a_wider_field_of_view_still_aims_at_what_is_pointed_at():
    test = Playtest(Trek())
    test.app.comfort.field_of_view = 1.45
    test.texts()
    test.app.point(0.8, 0.3)
    values, camera = test.app.controls._values, test.world.first(Camera)
    aimed = test.world.get(camera, Camera).ray(
        test.world.get(camera, Transform), (values["mouse:x+"], values["mouse:y+"])
    )
    assert np.tan(np.radians(test.app.canvas.views[0].camera.fov / 2)) == pytest.approx(1.45 * np.tan(np.pi / 6))
    assert aimed[1] == pytest.approx(test.app.canvas.ray(test.app.canvas.pointer)[1])


def test_shake_and_text_size_are_the_players_and_are_kept(tmp_path):
    test = Playtest(Trek(), folder=tmp_path)
    test.texts()
    small = test.app.canvas.texts[0][1]
    test.press("escape")
    test.choose("Options")
    test.choose("Text size")
    test.app.comfort.shake = 0.0
    test.choose("Back")
    test = Playtest(Trek(), folder=tmp_path)
    test.app.effects["blast"] = Effect(shake=1.0)
    test.app.stage.render_state(test.app.session).play(Cue("blast"))
    test.step(2)
    test.texts()
    assert test.app.canvas.texts[0][1].w > 1.08 * small.w
    pose = test.world.get(test.world.first(Camera), Transform)
    assert test.app.canvas.views[0].rotation == pytest.approx(pose.rotation)


@pytest.mark.parametrize(("kind", "pair"), [("deutan", ("#b06040", "#788038")), ("protan", ("#c04040", "#506840"))])
def test_colours_that_a_player_confuses_are_moved_apart(kind, pair):
    def gap(setting):
        test.app.comfort.color_vision = setting
        picture = test.screenshot()
        first, second = (SEEN_AS[kind] @ to_linear(np.divide(picture.getpixel((x, 20)), 255)) for x in (10, 110))
        return np.linalg.norm(first - second)

    test = Playtest(Trek(), size=(120, 90))
    test.app.hud = lambda canvas, _: [canvas.rect(*half) for half in zip(canvas.window.columns(2), pair)]
    assert gap(kind) > 2 * gap("usual")
