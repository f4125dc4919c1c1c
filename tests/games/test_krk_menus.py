"""The screens of Kill or Be Killed, with no window and in a real one."""

import itertools

import pytest

from engine import Model, Playtest, Transform, math3d
from engine.kits.combat import WaveProgress
from engine.runner import Outcome
from games.krk import KillOrBeKilled
from games.krk.craft import Pilot
from games.krk.tournament.pickups import Drops, take
from tests.net.test_shell import together


def at_title(**settings):
    game = Playtest(KillOrBeKilled(), menus=True, **settings)
    game.press("enter")
    return game


def test_the_opening_runs_by_itself_to_the_title():
    game = Playtest(KillOrBeKilled(), menus=True, size=(320, 180))
    game.step(540)
    assert "CENTARI ALPHA 3, RYLON SYSTEM" in game.texts()
    assert game.until(lambda: game.screen == "Kill or Be Killed", 6)


def test_a_mech_is_shown_in_wireframe_and_is_remembered_only_once_accepted(tmp_path):
    game = at_title(folder=tmp_path)
    game.choose("Select Mech")
    game.press("down")
    shown = [model.mesh for _, model in game.app.screens.top.backdrop.each(Model) if model.wireframe]
    assert shown == ["krk/slider.glb"]
    game.press("escape")
    assert game.app.game.mech.label == "Tallon"
    game.choose("Select Mech")
    game.choose("Slider")
    assert Playtest(KillOrBeKilled(), folder=tmp_path).app.game.mech.label == "Slider"


def test_the_rules_name_the_players_own_keys_and_the_credits_the_author():
    game = at_title(size=(320, 180))
    game.app.controls.changed["fire"] = ["q"]
    game.choose("Rules")
    game.press("right")
    assert "Q fires" in " ".join(game.texts())
    game.press("escape")
    game.choose("Leave Planet")
    assert "André LaMothe" in game.texts()


def test_a_best_score_is_kept_for_each_mode(tmp_path):
    game = at_title(folder=tmp_path)
    game.choose("Endless")
    assert game.world.resource(WaveProgress).endless
    game.world.set_resource(Outcome("Defeat", score=1200, table="endless", delay=0))
    game.step(2)
    game.choose("Main menu")
    assert ["1,200" in item.hint() for item in game.app.screens.top.items[:3]] == [False, False, True]


@pytest.mark.parametrize(("presses", "shown", "expected"), [(0, "Five", (5, "Victory")), (1, "Endless", (6, None))])
def test_the_lobbys_waves_end_a_round_after_the_fifth_or_never(presses, shown, expected):
    game = Playtest(KillOrBeKilled(), menus=True, size=(320, 180))
    game.app.network.host("127.0.0.1:0").show_lobby()
    try:
        for label in ["Fight", *["Waves"] * presses]:
            game.choose(label)
        assert {"Together", shown} <= set(game.texts())
        game.choose("Start")
        together([game], lambda: game.screen == "")
        world = game.app.network.peer.runner.build(game.app.network.peer.runner.round)
    finally:
        game.app.network.leave()
    progress = world.resource(WaveProgress)
    progress.number, progress.delay = 5, 0  # the last of the fifth wave has just fallen
    for _ in range(3):
        world.step()
    outcome = world.find_resource(Outcome)
    assert (world.resource(WaveProgress).number, outcome and outcome.title) == expected


@pytest.mark.parametrize("size", [(400, 300), (640, 270)])
def test_no_text_of_the_cockpit_overlaps_or_leaves_the_window(size):
    game = Playtest(KillOrBeKilled(), size=size)
    game.step(60)
    for _ in range(2):
        game.tap("display")
        game.texts()
        window, boxes = game.app.canvas.window, [box for _, box in game.app.canvas.texts]
        assert all(window.contains(box.at("top left")) and window.contains(box.at("bottom right")) for box in boxes)
        for a, b in itertools.combinations(boxes, 2):
            assert a.x + a.w <= b.x or b.x + b.w <= a.x or a.y + a.h <= b.y or b.y + b.h <= a.y


@pytest.mark.slow
@pytest.mark.parametrize("number", [6, 8, 9])
def test_a_bout_holds_with_the_largest_text(number):
    game = Playtest(KillOrBeKilled(), size=(960, 540), progress={"bout": number, "score": 88_000})
    stage, progress = game.app.game.stage(), game.world.resource(WaveProgress)
    progress.number, progress.delay = len(stage.bout.phases) - 1, 0
    game.world.resource(Drops).due = 1e9
    take(game.world, game.world.first(Pilot), "scatter", stage.tournament.pickups["scatter"])
    names = {stage.tournament.fighters[name].label for name in stage.bout.phases[-1].members} - {"Hive"}
    game.step(100)
    assert_readable(game)
    game.step(216 * len(names))
    for _ in range(2):
        assert names <= set(assert_readable(game))
        game.tap("display")


def assert_readable(game):
    for size in (1.4, 1.5):
        game.app.comfort.text_size = size
        texts, canvas = game.texts(), game.app.canvas
        assert canvas.text_size == size and not [text for text in texts if "…" in text]
        for (one, a), (other, b) in itertools.combinations(canvas.texts, 2):
            assert min(a.overlap(b).w, a.overlap(b).h) <= 0, (one, other)
    return texts


def test_the_cockpit_and_the_ending_hold_with_the_largest_text():
    game = Playtest(KillOrBeKilled(), size=(960, 540), progress={"bout": 9})
    game.step()
    assert_readable(game)
    game.app.screens.push(game.app.game.ending())
    game.app.screens.top.age = 20.0
    assert "Ozmandur the Undefeated" in assert_readable(game)


def test_s_reverses_and_the_original_keys_are_a_preset():
    controls = Playtest(KillOrBeKilled()).app.controls
    assert [controls.inputs(action)[0] for action in ("forward", "slide_left", "reverse", "slide_right")] == [*"wasd"]
    controls.preset = "original"
    assert "s" in controls.inputs("scanner") and "x" in controls.inputs("reverse") and not controls.inputs("slide_left")


def test_an_unknown_mech_is_one_line():
    with pytest.raises(SystemExit, match=r"unknown mech 'talon'.*tallon"):
        KillOrBeKilled().main(["--headless", "--ticks", "1", "--mech", "Talon"])


def test_a_real_window_goes_from_the_opening_into_a_match_and_out_through_the_credits(desktop, tmp_path):
    replay = tmp_path / "match.replay"
    desktop.start("games.krk", "--seed", 1, "--record", replay, size="400x300")

    def choose(keys, screen):
        desktop.keys(*keys.split(), "Return")
        desktop.expect(screen)
        desktop.sync()

    if desktop.screen == "Opening":
        desktop.keys("x")
    desktop.expect("Kill or Be Killed")
    desktop.sync()
    choose("Down", "")
    for key in ("w", "a", "Left"):
        desktop.hold(key, "space", seconds=0.4)
    desktop.keys("Escape")
    desktop.expect("Paused")
    choose("Up Up", "Leave?")
    choose("Down", "Kill or Be Killed")
    desktop.keys("Up", "Return")
    desktop.expect("Credits")
    desktop.keys("Return")
    assert desktop.finish(interrupt=False)["stats"]["shots"] > 0

    game = KillOrBeKilled()
    game.main(["--headless", "--replay", str(replay)])
    assert math3d.heading(game.app.world.get(game.app.world.first(Pilot), Transform).rotation) != 0
